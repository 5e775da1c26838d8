//! Ordinary slips, sync conflicts and templates expose nothing, and hiding does not spread.

use std::time::Duration;

use notegraph_vault::{Scope, UnmatchedRule, denies};

use crate::fixture::{Fixture, paths};

const DENY: &str = "---\nai: deny\n---\n";

/// Checks that `rules` in `file` hide exactly the `hidden` among these files.
#[track_caller]
fn check_rule(file: &str, rules: &str, hidden: &[&str], shown: &[&str]) {
    let f = Fixture::new(&[(file, rules)]);
    for path in hidden.iter().chain(shown) {
        f.write(path, path);
    }
    let mut shown = shown.to_vec();
    shown.sort_unstable();
    assert_eq!(f.visible(), shown, "{rules}");
    assert_eq!(f.vault.unmatched_rules().unwrap(), [], "{rules}");
}

/// Scans once the rules are old enough to be trusted, so that later looks take the partial way.
fn settle(f: &Fixture) {
    std::thread::sleep(Duration::from_millis(20));
    f.vault.scan(Scope::All).unwrap();
}

#[test]
fn a_denial_counts_wherever_it_stands_and_however_it_is_worded() {
    let hidden = [
        "<<<<<<< HEAD\n---\nai: deny\n---\nmine\n=======\n---\ntags: [a]\n---\n>>>>>>> main\n",
        "<<<<<<< HEAD\nmine\n=======\n---\nAI: No\n---\n>>>>>>> main\n",
        "---\n<<<<<<< HEAD\nai: allow\n=======\nai: deny\n>>>>>>> main\n---\n",
        "x\n---\nai: deny\n---\n",
        "x\n---\n\tai: deny\n---\n",
        "x---\nai:\n  - deny\n---\n",
        "<%* tp.file.rename() %>\n---\nai: [summarise, deny]\n---\n",
        "---\ncreated: today\n---\n---\nai: deny\n---\n",
        "```\n---\nai: deny\n---\n```python\nx = 1\n```\n",
        "# Diary\n\nai: deny\n",
        "# Diary\r\rAI: Deny\r",
        "Text\n\nai:: deny",
        "Text [ai:: deny] text",
        "Text\n%% ai: deny %%\n",
        "Text\n<!-- ai: deny -->\n",
        "Text\n- **ai**: deny\n",
        "+++\nai = false\n+++\n",
        "---\nai: false\n---\n",
        "---\nai: denied\n---\n",
        "---\nAI: No # mine\n---\n",
        "---\nai: \"private\"\n---\n",
        "---\nai：禁止\n---\n",
        "---\nai:\u{a0}de\u{200b}ny\n---\n",
        "---\nai: denytags: [a]\n---\n",
    ];
    for text in hidden {
        assert!(denies(text.as_bytes()), "{text:?}");
    }
}

#[test]
fn a_note_that_explains_the_denial_stays_visible() {
    let shown = [
        "Put `ai: deny` in a note.",
        "`ai: deny`\n",
        "Write ai: deny at the top.",
        "ai: deny hides a note.",
        "```yaml\n---\nai: deny\n---\n```\n",
        "````\n```\nai: deny\n```\n````\n",
        "> ~~~\n> ai: deny\n> ~~~\n",
        "Like this:\n\n    ---\n    ai: deny\n    ---\n",
        "<pre>\nai: deny\n</pre>\n",
        "| Write | To |\n|---|---|\n| ai: deny | hide |\n",
        "## ai: deny\n",
        "---\n# ai: deny\n---\n",
        "---\nai: true\n---\n",
        "---\nai: no idea\n---\n",
        "---\nopenai: false\nai-generated: false\n---\n",
        "Me: Is it raining?\nAI: No\n",
        "Me: Is it?\n\n---\n\nAI: No\n\n---\n",
        "Use `[ai:: deny]` in a line.",
    ];
    for text in shown {
        assert!(!denies(text.as_bytes()), "{text:?}");
    }
}

#[test]
fn a_rule_hides_what_any_reading_of_it_names() {
    let private = ["Private/Diary.md"];
    let open = ["Open/Plans.md", "Diary notes.md"];
    for rule in [
        "Diary",
        "Private\\Diary",
        "Private\\",
        ".\\Private\\Diary.md",
        "Private/ # mine",
        "\"Private/\"",
        "- Private/",
        "Secrets/, Private/",
        "[[Diary]]",
        "[the diary](Private/Diary.md)",
        "C:\\Users\\Ida\\notes\\Private",
        "~/Documents/Notes/Private/",
        "<<<<<<< HEAD\nPrivate/*\n=======\n!Private/Diary.md\n>>>>>>> main",
    ] {
        check_rule(".notegraphignore", rule, &private, &open);
    }
    for (rule, hidden) in [
        ("[Old] Letters/", "[Old] Letters/a.md"),
        ("!Inbox/", "!Inbox/a.md"),
        ("#Inbox/", "#Inbox/a.md"),
        ("My%20Letters", "My Letters/a.md"),
        ("Scan", "Scan.pdf"),
        ("[[my-diary]]", "a/My-Diary.md"),
    ] {
        check_rule(".notegraphignore", rule, &[hidden], &open);
    }
    let allowed = "*\n!*/\n!*.md\nDiary";
    check_rule(
        ".notegraphignore",
        allowed,
        &["Diary.md", "a.png"],
        &["a/b.md"],
    );
}

#[test]
fn the_settings_note_is_read_as_it_was_typed() {
    for (rules, hidden) in [
        ("---\nhide:\n  - 01\n---\n", "01/a.md"),
        ("---\nhide: [1.10]\n---\n", "1.10/a.md"),
        ("---\nhide: 0x10\n---\n", "0x10.md"),
        ("---\nhide: \"[[./P/Diary]]\"\n---\n", "P/Diary.md"),
        ("---\nhide: \"[[/P/Diary|mine]]\"\n---\n", "P/Diary.md"),
        ("---\nhide: Q, P\n---\n", "P/a.md"),
        ("---\ndemote: [a]\n---\nhide:\n  - P/\n", "P/a.md"),
        ("---\n---\n**Hide:**\n\n- [[Diary]]\n\nOpen\n", "P/Diary.md"),
        ("---\n---\nhide: [Q, P]\n```\nhide: Open\n```\n", "P/a.md"),
        ("x\n---\nhide:\n  - P/\ndemote:\n  - Open\n---\n", "P/a.md"),
        (
            "<<<<<<< HEAD\n---\nhide: P\n---\n=======\n>>>>>>> main",
            "P/a.md",
        ),
        ("---\rhide:\r  - P\r---\r", "P/a.md"),
    ] {
        check_rule("_notegraph.md", rules, &[hidden], &["1/a.md", "Open/a.md"]);
    }
}

#[test]
fn a_rule_file_counts_under_a_near_miss_of_its_name() {
    for (file, rules) in [
        (".notegraphignore.txt", "Private"),
        (
            ".sync-conflict-20310102-101500-ABCDEFG.notegraphignore",
            "Private",
        ),
        ("_notegraph.md.md", "---\nhide: Private\n---\n"),
        ("_notegraph 2.md", "---\nhide: Private\n---\n"),
    ] {
        check_rule(file, rules, &["Private/a.md"], &["notegraph.md"]);
    }
}

#[test]
fn obsidians_filters_are_read_as_obsidian_and_as_the_person_would() {
    let filters = |filter: &str| serde_json::json!({ "userIgnoreFilters": [filter] }).to_string();
    for (filter, hidden) in [
        ("Private\\", "Private/a.md"),
        ("*.secret.md", "a/b.secret.md"),
        (r"/^\W/", "日記.md"),
        (r"/\bpay\b/", "épay.md"),
        (r"/^[[\d]/", "[a].md"),
        (r"/a\_b\-\d{2}/", "a_b-12.md"),
    ] {
        check_rule(
            ".obsidian/app.json",
            &filters(filter),
            &[hidden],
            &["payee.md"],
        );
    }
}

#[test]
fn no_regular_expression_runs_away() {
    let name = format!("{}.md", "a".repeat(50));
    let filters = |filter: &str| serde_json::json!({ "userIgnoreFilters": [filter] }).to_string();
    for filter in [r"/(\w+\s?)+\.pdf$/", r"/^(a|aa)+\.pdf$/"] {
        check_rule(
            ".obsidian/app.json",
            &filters(filter),
            &["aa.pdf"],
            &[&name],
        );
    }
    let backtracking = r"/^(a+)+\1(?=b)/";
    let f = Fixture::new(&[(".obsidian/app.json", &filters(backtracking)), (&name, "")]);
    let error = f.vault.scan(Scope::All).unwrap_err();
    assert_eq!(error.code(), "bad_rule");
    assert!(error.to_string().contains(backtracking), "{error}");
}

#[test]
fn a_rule_that_hides_nothing_is_reported_with_the_nearest_path() {
    let f = Fixture::new(&[
        (
            ".notegraphignore",
            "# mine\nPrivat/\n.trash/\nWork/\nWork/Pay.md\n!x\nzzzz",
        ),
        ("_notegraph.md", "---\nhide: \"[[Dairy]]\"\n---\n"),
        ("Private/Diary.md", ""),
        ("Work/Pay.md", ""),
    ]);
    let unmatched = |file: &str, rule: &str, nearest: Option<&str>| UnmatchedRule {
        file: file.to_owned(),
        rule: rule.to_owned(),
        nearest: nearest.map(str::to_owned),
    };
    settle(&f);
    assert_eq!(
        f.vault.unmatched_rules().unwrap(),
        [
            unmatched(".notegraphignore", "Privat/", Some("Private/")),
            unmatched(".notegraphignore", "zzzz", None),
            unmatched("_notegraph.md", "[[Dairy]]", Some("Private/Diary.md")),
        ]
    );
    f.write("zzzz.md", "");
    f.vault.scan(Scope::Paths(&["zzzz.md".into()])).unwrap();
    assert_eq!(f.vault.unmatched_rules().unwrap().len(), 2);
}

#[test]
fn any_mention_in_a_hidden_note_hides_an_attachment() {
    for (mention, file) in [
        ("<a href=\"scan.pdf\">x</a>", "scan.pdf"),
        ("<details>\n![[scan.pdf]]\n</details>", "files/scan.pdf"),
        ("<embed src='files/my%20scan.pdf'>", "files/my scan.pdf"),
        ("<a href=\"R&amp;D.pdf\">x</a>", "R&D.pdf"),
        ("```\ncover: scan.pdf\n```", "scan.pdf"),
        (
            "The results are in Blood test 2031.PDF, page 2.",
            "Blood test 2031.pdf",
        ),
        (
            "[x](file:///C:/Users/Ida/notes/files/scan.pdf)",
            "files/scan.pdf",
        ),
        ("It was at old\\scan.pdf once.", "scan.pdf"),
        ("请看扫描.pdf里的内容", "扫描.pdf"),
    ] {
        let f = Fixture::new(&[("Diary.md", &format!("{DENY}{mention}"))]);
        f.write("old-scan.pdf", "other");
        f.write("can.pdf", "other");
        settle(&f);
        f.write(file, "private");
        assert!(!f.vault.is_visible(file), "{mention}");
        assert_eq!(f.visible(), ["can.pdf", "old-scan.pdf"], "{mention}");
    }
}

#[test]
fn a_mention_hides_no_namesake_and_nothing_that_a_visible_note_shows() {
    let diary = format!("{DENY}my scan.pdf, b/plan.pdf, logo.png, https://example.org/map.png");
    let f = Fixture::new(&[("Diary.md", &diary), ("Open.md", "![[logo.png]]")]);
    let shown = ["Open.md", "a/plan.pdf", "logo.png", "map.png", "scan.pdf"];
    for path in shown[1..].iter().chain(&["my scan.pdf", "b/plan.pdf"]) {
        f.write(path, path);
    }
    assert_eq!(f.visible(), shown);
    settle(&f);
    f.write("Open.md", "No picture.");
    assert!(!f.vault.is_visible("logo.png"));
}

const COPIES: [&str; 14] = [
    "Diary.sync-conflict-20310102-101500-ABCDEFG.md",
    "Diary (Ida's conflicted copy 2031-01-02).md",
    "Diary (Ida's conflicted copy 2031-01-02 (1)).md",
    "Diary (In Konflikt stehende Kopie von Ida 2031-01-02).md",
    "Diary (Conflicted copy Ida's phone 203101021015).md",
    "Diary_conflict-20310102-101500.md",
    "Diary 2.md",
    "Diary 2 2.md",
    "Diary (1).md",
    "Diary-DESKTOP-4F7K2LM.md",
    "Diary-Ida’s MacBook Pro (2).md",
    "Diary-IDAS-PC-2.md",
    "Diary_REMOTE_1234.md",
    "Diary.md.orig",
];

#[test]
fn conflict_copies_are_hidden_with_their_original() {
    let others = [
        "Diary 2031.md",
        "Diary-ideas.md",
        "Diary (travel).md",
        "Plan 2.md",
    ];
    let hidden = [&COPIES[..], &["Diary.md"]].concat();
    check_rule(".notegraphignore", "/Diary.md", &hidden, &others);
    let in_folders = ["Private/a.md", "Private 2/a.md", "Private 2/new/b.png"];
    check_rule(".notegraphignore", "/Private/", &in_folders, &others);
    let excepted = "Diary.md\n!Diary 2.md";
    check_rule(".notegraphignore", excepted, &["Diary.md"], &["Diary 2.md"]);
}

#[test]
fn a_copy_follows_its_original_in_and_out_of_hiding() {
    let f = Fixture::new(&[("Diary.md", "open"), (COPIES[0], "older"), ("n.md", "")]);
    settle(&f);
    f.write("Diary.md", DENY);
    assert!(!f.vault.is_visible(COPIES[0]));
    f.write("Diary.md", "open again");
    assert!(f.vault.is_visible(COPIES[0]));

    f.write("Diary.md", DENY);
    f.visible();
    f.remove("Diary.md");
    assert_eq!(f.visible(), ["n.md"]);
    assert_eq!(
        paths(&f.vault.scan(Scope::Release).unwrap()),
        [COPIES[0], "n.md"]
    );
}

#[test]
fn a_denial_that_was_moved_aside_into_the_copy_still_hides_the_note() {
    let f = Fixture::new(&[
        ("Diary.md", "the other device's version"),
        (COPIES[0], DENY),
        ("Chapter.md", "open"),
        ("Chapter 2.md", DENY),
    ]);
    assert_eq!(f.visible(), ["Chapter.md"]);
}

#[test]
fn a_hidden_note_stays_hidden_whatever_lands_above_it() {
    let headers = [
        "ai: deny",
        "tags: [a]\nAI: \"Deny\" # mine",
        "ai: false\ntitle: Jam",
        "ai:\n  - deny",
    ];
    let bodies = ["marzipan\n", "marzipan\n```sh\nls\n```\n\n---\nmore\n", ""];
    let strays = [
        "",
        " ",
        "x",
        "# Title",
        "---",
        "***",
        "- item",
        "> quote",
        "\u{feff}",
        "%%",
        "<!--",
        "<div>",
        "$$",
        "`",
        "<% tp.date.now() %>",
        "key: value",
        "| a | b |",
        "\tindented",
        "```\ncode\n```",
        "---\ncreated: 2031-01-02\n---",
        "日記",
    ];
    let mut rng = fastrand::Rng::with_seed(17);
    let f = Fixture::new(&[("n.md", "")]);
    for round in 0..3000 {
        let header = rng.choice(headers).unwrap();
        let mut text = format!("---\n{header}\n---\n{}", rng.choice(bodies).unwrap());
        for _ in 0..rng.usize(1..4) {
            text = format!("{}\n{text}", rng.choice(strays).unwrap());
        }
        text = match rng.usize(..6) {
            0 => format!("<<<<<<< HEAD\n{text}=======\ntheirs\n>>>>>>> main\n"),
            1 => format!("<<<<<<< HEAD\nours\n||||||| base\n=======\n{text}>>>>>>> main\n"),
            2 => format!("{}\n{text}", rng.choice(["```", "~~~", "```yaml"]).unwrap()),
            _ => text,
        };
        let text = text.replace('\n', rng.choice(["\n", "\r\n", "\r"]).unwrap());
        assert!(denies(text.as_bytes()), "{text:?}");
        if round % 100 == 0 {
            let copy = rng.choice(COPIES).unwrap();
            f.write("Diary.md", &text);
            f.write(copy, "an older version, with marzipan");
            assert!(!f.vault.is_visible(copy), "{copy}");
            assert_eq!(f.visible(), ["n.md"], "{text:?}");
        }
    }
}

#[test]
fn conflict_copies_of_hidden_commands_and_skills_are_hidden() {
    for folder in notegraph_vault::INSTRUCTION_FOLDERS {
        let at = |name: &str| format!("{folder}/{name}");
        let f = Fixture::new(&[
            (".notegraphignore", "ruled.md\nruled/\n!denied 3.md\n"),
            (&at("denied.md"), DENY),
            (&at("skill/SKILL.md"), DENY),
            (&at("aside (conflicted copy 2031-01-02).md"), DENY),
            (&at("moved.sync-conflict-1/SKILL.md"), DENY),
        ]);
        let hidden = [
            "ruled.md",
            "ruled 2.md",
            "ruled.md.orig",
            "ruled.sync-conflict-20310102-101500-ABCDEFG.md",
            "ruled/SKILL.md",
            "ruled (1)/SKILL.md",
            "denied 2.md",
            "denied (Ida's conflicted copy).md",
            "skill/SKILL-DESKTOP-4F7K2LM.md",
            "skill 2/SKILL.md",
            "aside.md",
            "moved/SKILL.md",
        ];
        let shown = ["open.md", "open 2.md", "denied 3.md"];
        for name in hidden.iter().chain(&shown) {
            f.write(&at(name), format!("The words of {name}."));
        }
        let vault = f.reopen();
        for name in hidden {
            let read = vault.read_instruction(&at(name));
            let is_missing = matches!(read, Err(notegraph_vault::Error::NotFound(_)));
            assert!(is_missing, "{} is read", at(name));
        }
        for name in shown {
            assert!(vault.read_instruction(&at(name)).is_ok(), "{}", at(name));
        }
    }
}
