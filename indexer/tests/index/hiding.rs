//! A hidden note leaves nothing in any file of the index.

use notegraph_indexer::testing::Scratch;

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
    assert_eq!(
        vault.home_files_with("marzipan"),
        Vec::<std::path::PathBuf>::new()
    );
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
        reader.set_derived("labels", b"marzipan").unwrap();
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
    let snapshot = index.snapshot().unwrap();
    let note = snapshot.note_at("a.md").unwrap();
    let is_stored = || {
        let vectors = index.vectors(&snapshot).unwrap().unwrap();
        vectors.fetch([note]).unwrap();
        vectors.centroid(note).is_some()
    };
    assert!(is_stored());
    vault.write(".notegraphignore", "a.md");
    vault.index();
    assert!(!is_stored());
}
