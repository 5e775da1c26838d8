use std::fs;

use notegraph_vault::{Resolved, Scope, Vault, Visibility};

use crate::fixture::{Fixture, paths, tree, utf16};

const DENY: &str = "---\nai: deny\n---\n";

#[test]
fn ai_deny_hides_however_it_is_typed() {
    let hidden = [
        DENY,
        "---\r\nAI: \"Deny\" # mine\r\n---\r\n",
        "\u{feff}---\n'ai' : 'DENY'\n---",
        "---\ntitle: Jam: plum\nai:deny\n---\n",
        "---\nai:\n  - deny\n---\n",
        "---\nai: [summarise, deny]\n---\n",
        "---\nx: &no deny\nai: *no\n---\n",
        "---\n{\"a\": 1, \"ai\": \"deny\"}\n---\n",
        "\n--- \nai: deny\nnever closed",
        "---\rai: deny\r---\r",
    ];
    let shown = [
        "---\nai: allow\n---\n",
        "---\nbonsai: deny\n---\n",
        "---\nai: denying\n---\n",
    ];
    let f = Fixture::new(&[]);
    for text in hidden.iter().chain(&shown) {
        f.write("n.md", text);
        assert_eq!(f.vault.is_visible("n.md"), shown.contains(text), "{text:?}");
    }
    f.write("n.md", utf16(DENY));
    assert!(f.visible().is_empty());
}

#[test]
fn each_source_of_rules_hides_subfolders_in_any_case_or_form() {
    let sources = [
        ("_notegraph.md", "---\nhide: [areas/PRIVÉ]\n---\n"),
        ("_notegraph.md", "---\nHide: \"[[Privé]]\"\n---\n"),
        (
            ".notegraphignore",
            "\u{feff}# mine\r\n./Areas/Prive\u{301}/\r\n",
        ),
        (".obsiko-ai-ignore", "privé"),
        ("Areas/.notegraphignore", "/Privé"),
        ("../.notegraphignore", "/notes/Areas/Privé"),
        (
            ".obsidian/app.json",
            r#"{"userIgnoreFilters": ["areas/pri"]}"#,
        ),
        (
            ".obsidian/app.json",
            r#"{"userIgnoreFilters": ["/(?<=Areas\\/)PRIVÉ/"]}"#,
        ),
    ];
    for (file, rules) in sources {
        let f = Fixture::new(&[
            ("Areas/Privé/2031/a.md", "marzipan"),
            ("Areas/b.md", ""),
            (".gitignore", "*"),
        ]);
        assert!(f.vault.is_visible("Areas/Privé/2031/a.md"));
        f.write(file, rules);
        assert!(!f.vault.is_visible("Areas/Privé/2031/a.md"), "{rules}");
        assert_eq!(f.visible(), ["Areas/b.md"], "{rules}");
    }
}

#[test]
fn one_source_cannot_undo_another() {
    let rules = [
        (".notegraphignore", "*.md\n!a.md\n!b.md\n!c.md"),
        (".obsiko-ai-ignore", "a.md"),
    ];
    let f = Fixture::new(&[
        rules[0],
        rules[1],
        ("a.md", ""),
        ("b.md", DENY),
        ("c.md", ""),
        ("d.md", ""),
    ]);
    assert_eq!(f.visible(), ["c.md"]);
    assert_eq!(
        f.vault.why("d.md"),
        Visibility::Hidden("`*.md` in .notegraphignore".into())
    );
}

#[test]
fn only_the_user_can_switch_off_obsidians_exclusions() {
    let f = Fixture::new(&[
        (".obsidian/app.json", r#"{"userIgnoreFilters": ["a"]}"#),
        ("a.md", ""),
    ]);
    assert!(!f.vault.is_visible("a.md"));
    let mut settings = f.vault.home().settings().unwrap();
    settings.set("vault.obsidian_excludes", false.into());
    settings.save().unwrap();
    assert!(f.vault.is_visible("a.md"));
}

#[test]
fn a_rule_that_cannot_be_read_stops_everything() {
    let broken = [
        ("_notegraph.md", "---\nhide: [a\n---\n"),
        ("_notegraph.md", "---\nhide: a\n"),
        ("_notegraph.md", "---\nhide:\n  - #a\n---\n"),
        (".notegraphignore", "{a"),
        (".obsidian/app.json", "{\"userIgnoreFilters\": ["),
        (".obsidian/app.json", r#"{"userIgnoreFilters": ["/(/"]}"#),
    ];
    for (file, rules) in broken {
        let f = Fixture::new(&[("n.md", "")]);
        f.vault.scan(Scope::All).unwrap();
        f.write(file, rules);
        assert_eq!(
            f.vault.scan(Scope::Release).unwrap_err().code(),
            "bad_rule",
            "{rules}"
        );
        assert_eq!(f.vault.read("n.md").unwrap_err().code(), "bad_rule");
    }
}

#[test]
fn hidden_reads_exactly_as_missing() {
    let f = Fixture::new(&[
        ("a.md", DENY),
        ("x/a.md", ""),
        (".trash/b.md", ""),
        ("_notegraph.md", ""),
    ]);
    assert_eq!(f.vault.resolve("a", "x/s.md"), Resolved::Hidden);
    for path in ["a.md", ".trash/b.md", "_notegraph.md"] {
        let hidden = f.vault.read(path).unwrap_err().to_string();
        f.remove(path);
        assert_eq!(hidden, f.vault.read(path).unwrap_err().to_string());
    }
}

#[test]
fn held_hiding_lasts_until_released() {
    type Accident = fn(&Fixture);
    let accidents: [(Accident, &str); 7] = [
        (|f| f.remove(".notegraphignore"), "Private/a.md"),
        (|f| f.write(".notegraphignore", ""), "Private/a.md"),
        (|f| f.rename("Private/a.md", "b.md"), "b.md"),
        (|f| f.rename("Private", "Open"), "Open/a.md"),
        (
            |f| fs::hard_link(f.path("Private/a.md"), f.path("b.md")).unwrap(),
            "b.md",
        ),
        // As a sync service moves: gone in one scan, back under another name in a later one.
        (
            |f| {
                f.remove("Private/a.md");
                f.visible();
                f.write("b.md", "marzipan")
            },
            "b.md",
        ),
        (
            |f| {
                f.remove("Private/a.md");
                f.write("a.md", "marzipan, edited")
            },
            "a.md",
        ),
    ];
    for (accident, path) in accidents {
        let f = Fixture::new(&[
            (".notegraphignore", "Private/"),
            ("Private/a.md", "marzipan"),
            ("n.md", ""),
        ]);
        // Rules that have only just been saved make every look a scan of everything, which is the easy case.
        std::thread::sleep(std::time::Duration::from_millis(20));
        f.vault.scan(Scope::All).unwrap();
        accident(&f);
        assert!(!f.vault.is_visible(path), "{path}");
        assert_eq!(f.visible(), ["n.md"]);
        assert_eq!(f.reopen().scan(Scope::Release).unwrap().released, [path]);
        assert!(f.vault.is_visible(path));
        assert!(f.vault.scan(Scope::Release).unwrap().released.is_empty());
    }
}

#[test]
fn a_moved_folder_hides_new_files_too() {
    let f = Fixture::new(&[
        (".notegraphignore", "Private/**"),
        ("Private/a.md", "a"),
        ("n.md", ""),
    ]);
    f.visible();
    f.rename("Private", "Open");
    f.visible();
    f.write("Open/new/b.md", "b");
    assert!(!f.vault.is_visible("Open/new/b.md"));
}

#[test]
fn a_note_made_from_a_hidden_template_is_visible() {
    let f = Fixture::new(&[
        (".notegraphignore", "Templates/"),
        ("Templates/Day.md", "## Plan"),
    ]);
    f.visible();
    f.write("Day.md", "## Plan");
    assert_eq!(f.visible(), ["Day.md"]);
}

#[test]
fn an_attachment_follows_the_notes_that_link_to_it() {
    let secret =
        format!("{DENY}![[scan.png]] [x](./both.pdf) <img src=\"tag.png\"> [[board.canvas]]");
    let board = r#"{"nodes": [{"id": "1", "type": "file", "file": "card.png"}]}"#;
    let f = Fixture::new(&[
        ("d/secret.md", &secret),
        ("open.md", "[[d/both.pdf]]"),
        ("board.canvas", board),
    ]);
    [
        "d/scan.png",
        "other/scan.png",
        "d/both.pdf",
        "tag.png",
        "card.png",
    ]
    .iter()
    .for_each(|path| f.write(path, path));
    assert_eq!(f.visible(), ["d/both.pdf", "open.md", "other/scan.png"]);

    f.write("open.md", format!("{DENY}[[d/both.pdf]]"));
    assert!(
        !f.vault.is_visible("d/both.pdf"),
        "without a scan in between"
    );
    f.write("new.md", "![[d/scan.png]]");
    assert!(f.visible().contains(&"d/scan.png".to_owned()));
    f.remove("d/secret.md");
    assert!(!f.visible().contains(&"tag.png".to_owned()));
    assert!(paths(&f.vault.scan(Scope::Release).unwrap()).contains(&"tag.png".to_owned()));
}

#[test]
fn the_gates_own_file_holds_no_word_of_a_hidden_note() {
    let f = Fixture::new(&[
        (
            "a.md",
            &format!("{DENY}marzipan [[marzipan]] ![[marzipan.png]]"),
        ),
        ("b.png", ""),
    ]);
    f.visible();
    let stored: Vec<u8> = tree(&f.dir.path().join("home"))
        .into_values()
        .flatten()
        .flatten()
        .collect();
    assert!(String::from_utf8_lossy(&stored).contains("b.png"));
    assert!(!String::from_utf8_lossy(&stored).contains("marzipan"));
}

#[test]
fn a_damaged_record_fails_closed_until_released() {
    let f = Fixture::new(&[("a.md", "")]);
    f.visible();
    fs::write(f.vault.data_dir().join("gate.bin"), "junk").unwrap();
    assert_eq!(f.reopen().read("a.md").unwrap_err().code(), "gate_damaged");
    assert_eq!(paths(&f.reopen().scan(Scope::Release).unwrap()), ["a.md"]);
}

#[test]
fn a_subfolder_opened_alone_keeps_the_enclosing_rules() {
    let f = Fixture::new(&[
        ("_notegraph.md", "---\nhide: /Work/Pay\n---\n"),
        ("Work/Pay/a.md", ""),
        ("Work/b.md", ""),
    ]);
    let inner = Vault::open(&f.path("Work"), f.vault.home()).unwrap();
    assert_eq!(paths(&inner.scan(Scope::Release).unwrap()), ["b.md"]);
}

#[cfg(unix)]
#[test]
fn no_path_or_link_leads_out_or_around() {
    let f = Fixture::new(&[
        (".notegraphignore", "Private/"),
        ("Private/a.md", "x"),
        ("../outside.md", "x"),
        ("d/a.md", ""),
    ]);
    assert!(f.vault.is_visible("d/a.md"));
    fs::remove_dir_all(f.path("d")).unwrap();
    for (target, link) in [
        ("Private", "d"),
        ("Private/a.md", "in.md"),
        ("../outside.md", "out.md"),
        ("..", "up"),
    ] {
        std::os::unix::fs::symlink(target, f.path(link)).unwrap();
    }
    let outside = f.dir.path().join("outside.md");
    for path in [
        "d/a.md",
        "in.md",
        "out.md",
        "up/outside.md",
        "../outside.md",
        "./Private//a.md",
        outside.to_str().unwrap(),
    ] {
        assert!(f.vault.read(path).is_err(), "{path}");
    }
    let skipped = f.vault.scan(Scope::All).unwrap().skipped;
    assert_eq!(
        skipped
            .iter()
            .map(|skipped| &skipped.path)
            .collect::<Vec<_>>(),
        ["d", "in.md", "out.md", "up"]
    );
}
