//! Edits in a vault of their own.

use std::collections::BTreeMap;
use std::fs;

use notegraph_edit::Draft;
use notegraph_edit::history::{Access, History};
use notegraph_vault::{Home, Vault, decode};

/// Each file's text by its path.
pub type Texts = BTreeMap<String, String>;

/// The first two lines of an input, in which `¶` is a line end, and the rest.
pub fn arguments(input: &str) -> Option<(String, String, &str)> {
    let (first, rest) = input.split_once('\n')?;
    let (second, rest) = rest.split_once('\n')?;
    Some((first.replace('¶', "\n"), second.replace('¶', "\n"), rest))
}

/// Makes an edit in a new vault, and checks that an undo brings back every byte.
/// Returns what the planner did and the files after the edit, unless it was refused.
pub fn edit<T>(
    files: &[(&str, &str)],
    plan: impl FnOnce(&mut Draft) -> notegraph_vault::Result<T>,
) -> Option<(T, Texts)> {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("notes");
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    let vault = Vault::open(&root, &Home::at(dir.path().join("home"))).unwrap();
    let mut draft = Draft::new(&vault).unwrap();
    let result = plan(&mut draft).ok()?;
    let plan = draft
        .finish()
        .ok()
        .filter(|plan| !plan.is_empty() && plan.warnings().is_empty())?;
    let history = History::of(&vault);
    history
        .apply(&history.start("fuzz", Access::Full).unwrap().id, &plan)
        .unwrap();
    let read = |path: &str| {
        (
            path.to_owned(),
            decode(&fs::read(root.join(path)).unwrap()).0,
        )
    };
    let after = vault.resolver().paths().map(read).collect();
    history.undo(None, None).unwrap();
    for (path, text) in files {
        assert_eq!(
            fs::read_to_string(root.join(path)).unwrap(),
            *text,
            "undo restores `{path}`"
        );
    }
    Some((result, after))
}
