//! The lock under which edits take their turns, across threads and processes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::rc::{Rc, Weak};

use notegraph_vault::{Result, create_private_dir, lock_file};

use super::History;

thread_local! {
    /// The locks that this thread has taken, by path. The system would make a thread wait for itself.
    static TAKEN: RefCell<HashMap<PathBuf, Weak<File>>> = RefCell::default();
}

/// While it lives, no other thread or process edits the vault.
#[must_use = "the lock is released when this is dropped"]
pub struct EditLock {
    _file: Rc<File>,
}

impl History<'_> {
    /// Waits for the edit lock, and settles whatever its last holder left half done.
    ///
    /// Hold it from before a draft is started until its plan is applied, and no other edit can make
    /// the plan stale. The thread that holds it can take it again.
    pub fn lock(&self) -> Result<EditLock> {
        let path = self.lock_file();
        if let Some(file) = TAKEN.with_borrow(|taken| taken.get(&path)?.upgrade()) {
            return Ok(EditLock { _file: file });
        }
        create_private_dir(&self.folder)?;
        let file = Rc::new(lock_file(&path)?);
        TAKEN.with_borrow_mut(|taken| taken.insert(path, Rc::downgrade(&file)));
        self.settle_journal()?;
        Ok(EditLock { _file: file })
    }

    pub(super) fn lock_file(&self) -> PathBuf {
        self.folder.join("lock")
    }
}
