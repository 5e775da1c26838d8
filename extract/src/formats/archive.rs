//! The ZIP archive around an office file or an e-book, unpacked within limits.

use std::io::{Cursor, Read, Write};

use zip::ZipArchive;

use crate::error::{Error, Result};

/// The most bytes that an archive may unpack to.
const UNPACKED_BYTES: u64 = 256 << 20;
/// The most bytes that one file in an archive may unpack to.
const ENTRY_BYTES: u64 = 64 << 20;
/// The most files that an archive may hold.
const ENTRIES: usize = 10_000;

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// How much more may be unpacked.
    room: u64,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(Error::broken)?;
        if zip.len() > ENTRIES {
            return Err(Error::TooLarge(format!(
                "it holds {} files, and the limit is {ENTRIES}",
                zip.len()
            )));
        }
        Ok(Self {
            zip,
            room: UNPACKED_BYTES,
        })
    }

    pub fn paths(&self) -> Vec<String> {
        let names = self.zip.file_names().flatten();
        names.map(|name| name.to_string()).collect()
    }

    pub fn has(&self, path: &str) -> bool {
        self.zip.index_for_name(path).is_some()
    }

    pub fn text(&mut self, path: &str) -> Result<String> {
        let mut bytes = Vec::new();
        self.unpack(path, &mut bytes)?;
        Ok(notegraph_vault::decode(&bytes).0)
    }

    /// Writes the file at `path` to `output`.
    pub fn unpack(&mut self, path: &str, output: &mut impl Write) -> Result<()> {
        let entry = self
            .zip
            .by_name(path)
            .map_err(|_| Error::Broken(format!("`{path}` is missing")))?;
        let limit = self.room.min(ENTRY_BYTES);
        let size = std::io::copy(&mut entry.take(limit + 1), output).map_err(Error::broken)?;
        if size > limit {
            return Err(Error::TooLarge(if limit == ENTRY_BYTES {
                format!("`{path}` unpacks past the limit of {} MiB", limit >> 20)
            } else {
                format!("it unpacks past the limit of {} MiB", UNPACKED_BYTES >> 20)
            }));
        }
        self.room -= size;
        Ok(())
    }
}

/// The path in an archive that `href` names in the file `source`.
pub(super) fn locate(source: &str, href: &str) -> String {
    let href = percent_encoding::percent_decode_str(href).decode_utf8_lossy();
    let source = if href.starts_with('/') { "" } else { source };
    let mut path: Vec<&str> = source.split('/').collect();
    path.pop();
    for step in href.split('/') {
        match step {
            ".." => drop(path.pop()),
            "" | "." => {}
            name => path.push(name),
        }
    }
    path.join("/")
}
