//! A searcher sees one generation, and shortcuts past the gate's record never show a hidden note.

use std::sync::Arc;

use notegraph_indexer::testing::{Scratch, eventually};
use notegraph_indexer::{Field, Index};
use notegraph_vault::{Scope, Vault};

/// The index as a new process opens it, with no scan.
fn reopened(vault: &Scratch) -> Index {
    let opened = Vault::open(&vault.root(), &vault.home()).unwrap();
    Index::open(Arc::new(opened), vault.options()).unwrap()
}

/// Indexes the vault once its files are old enough for their stamps to be trusted.
fn settled(vault: &Scratch) -> Index {
    let index = vault.index();
    eventually(|| {
        let (_, scan) = index.writer().update(Scope::All).unwrap();
        scan.fingerprint.is_some()
    });
    index
}

#[test]
fn a_save_in_the_middle_of_a_question_changes_nothing_that_it_sees() {
    let vault = Scratch::new(&[("a.md", "Old text. [[b]]"), ("b.md", "Other.")]);
    let index = vault.index();
    let searcher = index.searcher().unwrap();
    vault.write("a.md", "## New\nWholly new.\n## Part\nAnd longer.");
    vault.write("c.md", "Old, too. [[b]]");
    index.writer().update(Scope::All).unwrap();

    let note = searcher.visible_at("a.md").unwrap();
    let body = searcher.body(note).unwrap();
    assert_eq!(body.text, "Old text. [[b]]");
    assert_eq!(body.passages.len(), note.passages.len());
    let linkers: Vec<_> = searcher.links_to("b.md").unwrap();
    assert_eq!(
        linkers.iter().map(|link| link.source).collect::<Vec<_>>(),
        [note.id]
    );
    let postings = searcher.keywords().postings(Field::Body, "old").unwrap();
    assert_eq!(postings, [(note.id, 1)]);
    assert_eq!(index.searcher().unwrap().catalog().len(), 3);
}

#[test]
fn a_note_is_withheld_as_soon_as_it_is_hidden_in_any_way() {
    let ways: [fn(&Scratch); 7] = [
        |vault| vault.write("d/a 2.md", "ai: deny"),
        |vault| vault.write("d/a.md", "ai: deny"),
        |vault| vault.write(".notegraphignore", "d/"),
        |vault| vault.write("d/.notegraphignore", "*"),
        |vault| vault.write("_notegraph.md", "---\nhide: d\n---\n"),
        |vault| vault.write(".obsidian/app.json", r#"{"userIgnoreFilters": ["d/"]}"#),
        |vault| vault.rename("d", ".d"),
    ];
    for (number, hide) in ways.into_iter().enumerate() {
        let vault = Scratch::new(&[("d/a.md", "One."), ("d/a 2.md", "Two."), ("n.md", "")]);
        settled(&vault);
        let is_shown = || {
            reopened(&vault)
                .searcher()
                .unwrap()
                .visible_at("d/a 2.md")
                .is_some()
        };
        assert!(is_shown());
        hide(&vault);
        // The second look comes after the gate's record has caught up and the index has not.
        assert!(!is_shown() && !is_shown(), "way {number}");
    }
}

#[test]
fn a_refresh_notices_every_kind_of_change() {
    let changes: [fn(&Scratch); 6] = [
        |vault| vault.write("a.md", "Uno."),
        |vault| vault.write("d/new.md", "New."),
        |vault| vault.remove("d/b.md"),
        |vault| vault.rename("d", "e"),
        |vault| vault.write("d/.notegraphignore", "b"),
        |vault| vault.write("d/.notegraphignore.txt", "b"),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let vault = Scratch::new(&[("a.md", "One."), ("d/b.md", "Two."), ("n.md", "")]);
        let generation = settled(&vault).catalog().unwrap().generation;
        let refreshed = || {
            let index = reopened(&vault);
            index.writer().refresh().unwrap();
            index.catalog().unwrap().generation
        };
        assert_eq!(refreshed(), generation);
        change(&vault);
        assert!(refreshed() > generation, "change {number}");
    }
}

#[test]
fn a_refresh_notices_a_note_that_was_indexed_alone_and_deleted_again() {
    let vault = Scratch::new(&[("a.md", "One.")]);
    let index = settled(&vault);
    vault.write("b.md", "Two.");
    index
        .writer()
        .update(Scope::Paths(&["b.md".into()]))
        .unwrap();
    vault.remove("b.md");
    index.writer().refresh().unwrap();
    assert_eq!(index.catalog().unwrap().len(), 1);
}

#[test]
fn another_process_resolves_links_to_files_that_only_the_watcher_has_seen() {
    let vault = Scratch::new(&[("a.md", "[[b]] ![[c.png]]")]);
    let watching = settled(&vault);
    let new = ["b.md".to_owned(), "c.png".to_owned()];
    new.iter().for_each(|path| vault.write(path, "New."));
    watching.writer().update(Scope::Paths(&new)).unwrap();
    let index = reopened(&vault);
    let searcher = index.searcher().unwrap();
    let links = searcher.links_from(searcher.visible_at("a.md").unwrap());
    let destinations: Vec<_> = links.unwrap().into_iter().map(|link| link.dest).collect();
    assert_eq!(destinations, new.map(Some));
}
