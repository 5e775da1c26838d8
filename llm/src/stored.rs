//! What the files of keys, conversations and token counts have in common.

use std::fs::File;
use std::io::{
    Write, {self},
};
use std::path::Path;

pub(crate) use notegraph_vault::read_if_present;
use notegraph_vault::{Error, Result, create_private_dir};
use serde::Serialize;

/// The version of the files of keys, token counts, overviews and recent commands.
pub const FORMAT: u64 = 1;

/// Refuses a file whose format is later than the `latest` that this program knows.
pub fn check_format(file: &Path, found: u64, latest: u64) -> Result<()> {
    if found > latest {
        Err(Error::NewerFormat {
            file: file.to_owned(),
            found,
        })
    } else {
        Ok(())
    }
}

/// Opens a log that only the user can read, making it if need be.
pub fn open_log(file: &Path) -> Result<File> {
    if let Some(folder) = file.parent() {
        create_private_dir(folder)?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows locks no file that is open for appending alone.
    options
        .create(true)
        .read(true)
        .append(true)
        .open(file)
        .map_err(Error::io("open", file))
}

/// Adds a line of JSON. The line break comes first, so that a line torn by a crash spoils no other.
pub fn append_line(mut log: &File, record: &impl Serialize) -> io::Result<()> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, record)?;
    log.write_all(&line)
}

/// The lines of a log that are whole.
pub fn whole_lines<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
}
