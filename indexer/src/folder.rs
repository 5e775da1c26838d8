//! Where an index lies, and what becomes of one that an earlier release left.

use std::path::PathBuf;

use notegraph_vault::Vault;

use crate::error::{Result, at};

/// Change its number whenever the tables, passages or terms change, so that two releases never write
/// in one folder.
const NAME: &str = "index-v2";
const EARLIER_NAME: &str = "index-v1";

pub(crate) fn of(vault: &Vault) -> PathBuf {
    vault.cache_dir().join(NAME)
}

/// The index's folder. If only an earlier release has one, that is taken over, with its vectors.
pub(crate) fn take_over_earlier(vault: &Vault) -> Result<PathBuf> {
    let folder = of(vault);
    let earlier = vault.cache_dir().join(EARLIER_NAME);
    if folder.exists() || !earlier.exists() {
        return Ok(folder);
    }
    match std::fs::rename(&earlier, &folder) {
        // Another process may have been quicker.
        Err(error) if !folder.exists() => Err(at(earlier)(error)),
        _ => Ok(folder),
    }
}

/// Deletes an index that an earlier release has made since, and returns whether there is none now.
pub(crate) fn remove_earlier(vault: &Vault) -> bool {
    let earlier = vault.cache_dir().join(EARLIER_NAME);
    std::fs::remove_dir_all(&earlier).is_ok() || !earlier.exists()
}
