//! The items of the review that the person has dismissed. The file holds hashes, and no name or text.

use std::collections::BTreeSet;

use notegraph_answer::Result;
use notegraph_vault::{Vault, lock_file, read_if_present, write_private};

const FILE: &str = "dismissed";
const LOCK_FILE: &str = "dismissed.lock";

/// Their ids.
pub(super) fn load(vault: &Vault) -> Result<BTreeSet<String>> {
    let bytes = read_if_present(&vault.data_dir().join(FILE))?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .map(str::to_owned)
        .collect())
}

/// Changes them, and returns how many there are afterwards.
pub(super) fn update(vault: &Vault, change: impl FnOnce(&mut BTreeSet<String>)) -> Result<usize> {
    let _lock = lock_file(&vault.data_dir().join(LOCK_FILE))?;
    let mut ids = load(vault)?;
    change(&mut ids);
    let lines: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
    write_private(&vault.data_dir().join(FILE), lines.as_bytes())?;
    Ok(ids.len())
}
