//! Damaged index files heal, and a vault that goes away loses nothing.

use std::path::{Path, PathBuf};

use notegraph_indexer::testing::Scratch;
use notegraph_vault::Scope;

const NOTES: &[(&str, &str)] = &[
    ("kiln.md", "Fire the [[glaze]] slowly."),
    ("glaze.md", "Dip it twice."),
];

fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn any_one_file_cut_short_or_lost_heals() {
    let endings = [
        "sqlite",
        "values",
        "signs",
        "heights",
        "scales",
        "meta.json",
        "idx",
        "term",
        "pos",
        "fast",
        "store",
        "fieldnorm",
    ];
    for (ending, lose) in endings
        .into_iter()
        .flat_map(|ending| [(ending, false), (ending, true)])
    {
        let mut vault = Scratch::new(NOTES);
        if ["values", "signs", "heights", "scales"].contains(&ending) {
            vault.store.clear();
        }
        let index = vault.index();
        let (dir, whole) = (index.dir().to_owned(), index.dump().unwrap());
        drop(index);
        let file = files(&dir)
            .into_iter()
            .find(|file| file.to_string_lossy().ends_with(ending))
            .expect(ending);
        if lose {
            std::fs::remove_file(file).unwrap();
        } else {
            std::fs::write(&file, &std::fs::read(&file).unwrap()[..30]).unwrap();
        }
        assert_eq!(vault.index().dump().unwrap(), whole, "{ending}");
    }
}

#[test]
fn a_missing_vault_is_an_error_and_not_a_deletion() {
    let vault = Scratch::new(NOTES);
    let index = vault.index();
    std::fs::rename(vault.root(), vault.root().with_file_name("away")).unwrap();
    assert!(index.writer().update(Scope::All).is_err());
    assert_eq!(index.catalog().unwrap().len(), 2);
}

#[test]
fn another_process_follows_a_rebuild() {
    let vault = Scratch::new(NOTES);
    let server = vault.index();
    server.dump().unwrap();
    vault.index().writer().clear().unwrap();
    vault.remove("kiln.md");
    vault.write("zinc.md", "White.");
    vault.index();
    assert_eq!(server.dump().unwrap(), vault.fresh_dump());
}
