use std::collections::BTreeSet;
use std::fs;

use notegraph_vault::{Home, Relation, Scope, Vault, limits, path};
use rayon::prelude::*;

use crate::fixture::{Fixture, paths, tree, utf16};

#[test]
fn odd_files_read_like_clean_ones() {
    let f = Fixture::new(&[
        ("+.md", "a"),
        ("🌵.MD", "\u{feff}a"),
        ("Jalapen\u{303}o/n\u{303}.md", "a"),
    ]);
    f.write("wide.md", utf16("a"));
    f.write("old.md", b"caf\xe9");
    let before = tree(f.vault.root());
    assert_eq!(
        f.visible(),
        ["+.md", "Jalapeño/ñ.md", "old.md", "wide.md", "🌵.MD"]
    );
    for path in f.visible() {
        let file = f.vault.read(&path).unwrap();
        assert_eq!(
            (&*file.text, file.clean),
            if path == "old.md" {
                ("caf\u{fffd}", false)
            } else {
                ("a", true)
            }
        );
    }
    f.write("Jalapen\u{303}o/e\u{301}.md", "new");
    assert_eq!(f.vault.read("Jalapeño/é.md").unwrap().text, "new");
    f.remove("Jalapen\u{303}o/e\u{301}.md");
    assert_eq!(tree(f.vault.root()), before);
}

#[test]
fn what_cannot_be_read_is_listed_with_its_reason() {
    let f = Fixture::new(&[("binary.md", "PK\0\0"), ("é.md", ""), ("e\u{301}.md", "")]);
    f.write(
        &format!("{}n.md", "d/".repeat(limits::FOLDER_DEPTH + 1)),
        "",
    );
    fs::File::create(f.path("huge.md"))
        .unwrap()
        .set_len(limits::NOTE_BYTES + 1)
        .unwrap();
    let scan = f.vault.scan(Scope::All).unwrap();
    assert_eq!(paths(&scan), ["é.md"]);
    assert_eq!(scan.skipped.len(), 4);
    for (skipped, reason) in scan
        .skipped
        .iter()
        .zip(["binary", "deeper", "Unicode form", "32 MiB"])
    {
        assert!(skipped.reason.contains(reason), "{skipped:?}");
    }
}

#[test]
fn an_offloaded_note_is_neither_opened_nor_dropped() {
    let f = Fixture::new(&[("a.md", "a"), ("b.md", "---\nai: deny\n---\n")]);
    f.visible();
    for name in ["a.md", "b.md"] {
        f.remove(name);
        f.write(&format!(".{name}.icloud"), "stub");
    }
    let scan = f
        .vault
        .scan(Scope::Paths(&[".a.md.icloud".into(), "b.md".into()]))
        .unwrap();
    assert_eq!(
        (paths(&scan), scan.files[0].offloaded),
        (vec!["a.md".to_owned()], true)
    );
    assert_eq!(f.vault.read("a.md").unwrap_err().code(), "offloaded");
}

#[test]
fn a_vanished_vault_is_an_error() {
    let f = Fixture::new(&[("a.md", ""), ("b.md", "")]);
    let hints = f.visible();
    hints.iter().for_each(|path| f.remove(path));
    assert_eq!(
        f.vault.scan(Scope::Paths(&hints)).unwrap_err().code(),
        "vault_emptied"
    );
    assert!(f.vault.scan(Scope::Release).unwrap().files.is_empty());
    fs::remove_dir(f.vault.root()).unwrap();
    assert_eq!(
        f.vault.scan(Scope::Release).unwrap_err().code(),
        "vault_missing"
    );
}

#[test]
fn a_moved_vault_reclaims_its_folders_and_a_copy_does_not() {
    let f = Fixture::new(&[("d/a.md", "some words")]);
    f.visible();
    fs::write(f.vault.cache_dir().join("mine"), "").unwrap();
    let has_cache = |name| {
        Vault::open(&f.dir.path().join(name), f.vault.home())
            .unwrap()
            .cache_dir()
            .join("mine")
            .exists()
    };
    f.write("../copy/d/a.md", "some words");
    assert!(!has_cache("copy"));
    let moved = f.vault.root().with_file_name("moved");
    let id = f.vault.id();
    fs::rename(f.vault.root(), &moved).unwrap();
    assert!(has_cache("moved"));
    assert_eq!(Vault::open(&moved, f.vault.home()).unwrap().id(), id);
    assert_eq!(
        Vault::find(&moved.join("d"), f.vault.home()),
        Some(moved.clone())
    );
    fs::remove_dir_all(moved).unwrap();
    assert!(has_cache("copy"), "as after a move to another disk");
}

#[test]
fn hints_widen_when_hiding_changed_even_if_someone_else_saw_it_first() {
    let f = Fixture::new(&[("a.md", ""), ("b.md", "")]);
    f.vault.scan(Scope::All).unwrap();
    let hint = ["a.md".to_owned()];
    assert_eq!(
        f.vault.scan(Scope::Paths(&hint)).unwrap().within.unwrap(),
        hint
    );
    f.write("b.md", "---\nai: deny\n---\n");
    assert!(!f.reopen().is_visible("b.md"));
    assert_eq!(f.vault.scan(Scope::Paths(&hint)).unwrap().within, None);
}

#[test]
fn following_hints_equals_a_whole_scan() {
    let names = [
        "a.md",
        "d/a.md",
        "d/e/b.md",
        "Private/c.md",
        "p.png",
        "d/p.png",
        ".notegraphignore",
        "d/.notegraphignore",
    ];
    let texts = [
        "plain",
        "---\nai: deny\n---\n![[p.png]]",
        "![[d/p.png]]",
        "![[p.png]]",
    ];
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let f = Fixture::new(&[("keep.md", "")]);
        let mut known = BTreeSet::from_iter(paths(&f.vault.scan(Scope::All).unwrap()));
        for step in 0..25 {
            let mut hints = vec![rng.choice(names).unwrap().to_owned()];
            match rng.u8(..6) {
                0 => drop(fs::remove_file(f.path(&hints[0]))),
                1 => {
                    hints = rng.choose_multiple(["d", "Private", "z"].map(String::from), 2);
                    let _ = fs::rename(f.path(&hints[0]), f.path(&hints[1]));
                }
                _ if hints[0].ends_with("ignore") => {
                    f.write(&hints[0], rng.choice(["Private/", "e/", "#"]).unwrap())
                }
                _ => f.write(&hints[0], format!("{} {step}", rng.choice(texts).unwrap())),
            }
            let scan = f.vault.scan(Scope::Paths(&hints)).unwrap();
            let within = scan.within.clone().unwrap_or(vec![String::new()]);
            known.retain(|file| {
                !within
                    .iter()
                    .any(|top| file == top || path::beneath(file, top).is_some())
            });
            known.extend(paths(&scan));
            if step % 5 == 4 {
                assert_eq!(
                    Vec::from_iter(known.clone()),
                    paths(&f.vault.scan(Scope::All).unwrap()),
                    "seed {seed}"
                );
            }
        }
        let fresh = Vault::open(f.vault.root(), &Home::at(f.dir.path().join("fresh"))).unwrap();
        assert_eq!(
            f.vault.scan(Scope::Release).unwrap().files,
            fresh.scan(Scope::All).unwrap().files,
            "seed {seed}"
        );
    }
}

#[test]
fn scans_and_reads_can_run_at_once() {
    let f = Fixture::new(&[(".notegraphignore", "x*")]);
    (0..64).into_par_iter().for_each(|n| {
        f.write(&format!("d{}/{n}.md", n % 4), "open");
        f.write(&format!("x{n}.md"), "hidden");
        assert_eq!(
            f.vault.read(&format!("d{}/{n}.md", n % 4)).unwrap().text,
            "open"
        );
        assert!(f.visible().iter().all(|path| path.starts_with('d')));
    });
    assert_eq!(f.visible().len(), 64);
}

#[test]
fn a_vault_has_its_own_settings() {
    let note = "---\ndemote: Archive/\nrelations:\n  - Needs / needed-by / transitive\n  - {name: cites, inverse: cited-by}\n---\n";
    let f = Fixture::new(&[
        ("_notegraph.md", note),
        (".obsidian/templates.json", r#"{"folder": "Meta/Forms/"}"#),
    ]);
    let config = f.vault.config();
    let relation = |name: &str, inverse: &str, transitive| Relation {
        name: name.into(),
        inverse: Some(inverse.into()),
        transitive,
    };
    assert_eq!(
        config.relations,
        [
            relation("needs", "needed-by", true),
            relation("cites", "cited-by", false)
        ]
    );
    assert!(config.is_demoted("archive/a.md") && !config.is_demoted("Archive.md"));
    assert!(config.is_template("Meta/Forms/Day.md") && !config.is_template("Meta/Day.md"));
    assert!(config.is_daily("x/2031-04-02.md") && !config.is_daily("2031-04-02 Kiln repair.md"));
}

#[test]
fn settings_survive_a_save_and_refuse_a_later_format() {
    let f = Fixture::new(&[]);
    let home = f.vault.home();
    let mut settings = home.settings().unwrap();
    settings.set("chat.model", "m".into());
    settings.set("a.b.c", 1.into());
    settings.unset("a.b.c");
    settings.save().unwrap();
    assert_eq!(
        home.settings().unwrap().entries(),
        [("chat.model".to_owned(), &"m".into())]
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(settings.file()).unwrap()) & 0o777,
        0o600
    );
    fs::write(settings.file(), "format = 2").unwrap();
    assert_eq!(home.settings().unwrap_err().code(), "newer_format");
}
