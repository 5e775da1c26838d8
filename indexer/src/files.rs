//! Files that can be made again: which of them have been checked, and how old ones are deleted.
//!
//! They are not flushed as they are written, and a power cut may leave holes in them. So a large
//! one is flushed and checked once, and trusted for as long as its stamp stays the same.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use notegraph_vault::Stamp;

/// A smaller file is checked each time, which is quicker than flushing it.
const LARGE_BYTES: u64 = 128 << 10;
/// The list starts over at this length, since it also names files that are long gone.
const MAX_STAMPS: usize = 512;

/// The list of checked files of one index.
#[derive(Debug, Clone)]
pub(crate) struct CheckedFiles {
    list: PathBuf,
}

impl CheckedFiles {
    pub fn new(index_dir: &Path) -> Self {
        Self {
            list: index_dir.join("checked"),
        }
    }

    /// Whether `file` is whole. `check` reads it through, and is not called if it has been before.
    pub fn is_whole<E>(
        &self,
        file: &Path,
        check: impl FnOnce() -> Result<bool, E>,
    ) -> Result<bool, E> {
        let stamp = file.metadata().map(|metadata| Stamp::of(&metadata));
        let Some(stamp) = stamp.ok().filter(|stamp| stamp.size >= LARGE_BYTES) else {
            return check();
        };
        let listed = std::fs::read(&self.list).unwrap_or_default();
        let (listed, _) = listed.as_chunks();
        if listed.contains(&stamp.to_bytes()) {
            return Ok(true);
        }
        let is_whole = check()?;
        if is_whole && !stamp.is_racy() {
            // If this fails, the next process checks the file again.
            let _ = self.add(file, stamp, listed.len() >= MAX_STAMPS);
        }
        Ok(is_whole)
    }

    fn add(&self, file: &Path, stamp: Stamp, starts_over: bool) -> std::io::Result<()> {
        // Windows flushes no file that is open for reading alone.
        File::options().write(true).open(file)?.sync_data()?;
        if starts_over {
            std::fs::remove_file(&self.list)?;
        }
        let mut list = File::options().create(true).append(true).open(&self.list)?;
        list.write_all(&stamp.to_bytes())
    }
}

/// Deletes the files in `folder` that are `unwanted`, and returns whether they are all gone.
///
/// On Windows a file cannot be deleted while another process has it mapped. It is then left for a
/// later sweep, and nothing depends on its name being free.
pub(crate) fn sweep(folder: &Path, unwanted: impl Fn(&str) -> bool) -> bool {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let unwanted = entries.filter(|entry| unwanted(&entry.file_name().to_string_lossy()));
    let left = unwanted.filter(|entry| std::fs::remove_file(entry.path()).is_err());
    left.filter(|entry| entry.path().exists()).count() == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_checked_once_and_again_when_it_changes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("large");
        let is_whole = |verdict: bool| {
            let checked = CheckedFiles::new(folder.path());
            checked.is_whole(&file, || Ok::<_, ()>(verdict)).unwrap()
        };
        std::fs::write(&file, vec![1; LARGE_BYTES as usize]).unwrap();
        crate::testing::eventually(|| is_whole(true) && is_whole(false));
        std::fs::write(&file, vec![0; LARGE_BYTES as usize]).unwrap();
        assert!(!is_whole(false));
    }
}
