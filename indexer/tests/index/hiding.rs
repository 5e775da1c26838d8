//! A hidden note leaves nothing in any file of the index.

use std::path::PathBuf;

use notegraph_indexer::Index;
use notegraph_indexer::testing::Scratch;
use notegraph_vault::Scope;

const SECRET: &str =
    "---\ntags: [marzipan]\n---\n# About marzipan\nThe marzipan is kept with [[marzipan tin]].\n";

fn vault_with(path: &str) -> Scratch {
    let vault = Scratch::new(&[(path, SECRET)]);
    (0..40).for_each(|n| {
        vault.write(
            &format!("open {n}.md"),
            format!("Plain note {n}, see [[a]]."),
        )
    });
    vault
}

fn assert_no_trace(vault: &Scratch) {
    // Held open, as by a server, so that closing the database cannot be what cleans its log.
    let index = vault.index();
    assert_eq!(vault.home_files_with("marzipan"), Vec::<PathBuf>::new());
    assert!(!index.dump().unwrap().contains("marzipan"));
    assert_eq!(index.dump().unwrap(), vault.fresh_dump());
}

#[test]
fn a_subfolder_of_an_excluded_folder_is_never_read() {
    let vault = vault_with("Areas/Private/2031/a.md");
    vault.write(".notegraphignore", "Areas/Private\n");
    assert_no_trace(&vault);
    assert!(!vault.embedder.take_seen().concat().contains("marzipan"));
}

#[test]
fn hiding_a_note_later_removes_it_and_its_older_versions() {
    let ways: [fn(&Scratch); 4] = [
        |vault| vault.write("Areas/a.md", "---\nai: deny\n---\nNothing now."),
        |vault| vault.write(".notegraphignore", "areas/"),
        |vault| {
            vault.write(
                ".obsidian/app.json",
                r#"{"userIgnoreFilters": ["/^Areas/"]}"#,
            )
        },
        |vault| vault.rename("Areas/a.md", ".private/a.md"),
    ];
    for hide in ways {
        let vault = vault_with("Areas/a.md");
        let reader = vault.index();
        let generation = reader.catalog().unwrap().generation;
        reader
            .writer()
            .set_derived("labels", b"marzipan", generation)
            .unwrap();
        vault.write("Areas/a.md", format!("{SECRET}\nMore marzipan."));
        vault.index();
        assert!(!vault.home_files_with("marzipan").is_empty());
        hide(&vault);
        assert_no_trace(&vault);
    }
}

#[test]
fn the_vector_of_a_hidden_note_is_wiped() {
    let vault = vault_with("a.md");
    let index = vault.index();
    let catalog = index.catalog().unwrap();
    let note = catalog.note_at("a.md").unwrap();
    let is_stored = || {
        let vectors = index.searcher().unwrap().vectors().unwrap().unwrap();
        vectors.fetch([note]).unwrap();
        vectors.centroid(note).is_some()
    };
    assert!(is_stored());
    vault.write(".notegraphignore", "a.md");
    vault.index();
    assert!(!is_stored());
}

/// A vault whose database is too large for a query to rewrite on the way, with a mapped catalog.
fn large_vault() -> (Scratch, Index) {
    let vault = vault_with("a.md");
    (0..150).for_each(|n| vault.write(&format!("more {n}.md"), "Plain."));
    let index = vault.index();
    index
        .writer()
        .set_derived_durable("ballast", &vec![1; 9 << 20])
        .unwrap();
    (vault, index)
}

#[test]
fn a_query_wipes_a_hidden_note_at_once_however_large_the_index() {
    let ways: [fn(&Scratch); 2] = [
        |vault| vault.write("a.md", "ai: deny"),
        |vault| vault.rename("a.md", "Private/b.md"),
    ];
    for hide in ways {
        let (vault, index) = large_vault();
        vault.write(".notegraphignore", "Private/");
        index.writer().refresh().unwrap();
        // As an earlier release would leave it, if it ran again.
        let earlier = index.dir().with_file_name("index-v1");
        std::fs::create_dir(&earlier).unwrap();
        std::fs::write(earlier.join("index.sqlite"), SECRET).unwrap();
        hide(&vault);
        index.writer().refresh().unwrap();
        assert_eq!(vault.home_files_with("marzipan"), Vec::<PathBuf>::new());
    }
}

#[test]
fn a_query_leaves_a_deleted_note_to_the_next_index_until_that_is_overdue() {
    let wipes: [fn(&Index); 2] = [
        |index| drop(index.writer().update(Scope::Release).unwrap()),
        |index| {
            let a_day_ago = "UPDATE meta SET value = value - 86400 WHERE key = 'needs_purge'";
            let db = rusqlite::Connection::open(index.dir().join("index.sqlite")).unwrap();
            db.execute_batch(a_day_ago).unwrap();
            index.writer().refresh().unwrap();
        },
    ];
    for wipe in wipes {
        let (vault, index) = large_vault();
        vault.remove("a.md");
        index.writer().refresh().unwrap();
        assert!(index.catalog().unwrap().note_at("a.md").is_none());
        assert!(!vault.home_files_with("marzipan").is_empty());
        wipe(&index);
        assert_eq!(vault.home_files_with("marzipan"), Vec::<PathBuf>::new());
    }
}
