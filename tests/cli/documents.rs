//! Documents that real programs wrote: indexed, skipped and imported.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::Sandbox;

const CLAY: &str = "Reclaimed clay rests in a plaster trough until it stops sticking to the hand";
const GLAZE: &str = "The copper red needs a heavy reduction just before the cones bend";
const KILN: &str = "장작 가마는 사흘 동안 천천히 식혀야 그릇이 깨지지 않는다";
/// The files that hold those three sentences.
const HANDBOOKS: [&str; 10] = [
    "chromium.pdf",
    "libreoffice.pdf",
    "restricted.pdf",
    "handbook.pptx",
    "handbook.epub",
    "handbook.docx",
    "handbook.odt",
    "handbook.html",
    "libreoffice.rtf",
    "pandoc.rtf",
];

pub fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/documents")
        .join(name)
}

fn vault_with(names: &[&str]) -> Sandbox {
    let vault = Sandbox::new(&[("Kiln.md", "A note on kilns.")]);
    names
        .iter()
        .for_each(|name| vault.write(name, std::fs::read(fixture(name)).unwrap()));
    vault
}

/// The heading of each file that has exactly these words.
fn places(vault: &Sandbox, sentence: &str) -> BTreeMap<String, String> {
    let found = vault.json(&[
        "search",
        &format!("\"{sentence}\""),
        "--mode",
        "keyword",
        "-n",
        "50",
    ]);
    texts(&found["hits"], "heading")
}

fn texts(list: &Value, field: &str) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| (text(&item["path"]), text(&item[field])))
        .collect()
}

fn skipped(vault: &Sandbox) -> BTreeMap<String, String> {
    texts(&vault.json(&["index"])["skipped"], "reason")
}

#[test]
fn a_sentence_finds_its_file_and_its_place() {
    let vault = vault_with(&[&HANDBOOKS[..], &["columns.pdf", "stock.xlsx"]].concat());
    let report = vault.json(&["index"]);
    assert_eq!(
        (&report["notes"], &report["documents"]),
        (&1.into(), &12.into()),
        "{report}"
    );
    for (sentence, page, chapter) in [(CLAY, 1, "Clay"), (GLAZE, 2, "Glazes"), (KILN, 3, "가마")]
    {
        let found = places(&vault, sentence);
        for name in HANDBOOKS {
            let place = match name.rsplit('.').next() {
                Some("pdf") => format!("Page {page}"),
                Some("pptx") => format!("Slide {page}: {chapter}"),
                _ => chapter.to_owned(),
            };
            assert!(
                found
                    .get(name)
                    .is_some_and(|found| found.starts_with(&place)),
                "{name}, {place}: {found:?}"
            );
        }
    }
    for (sentence, name, place) in [
        (
            "when the yard was still white with frost and nobody had found the kettle",
            "columns.pdf",
            "Page 1",
        ),
        (
            "wipe the canvas afterwards, because dried crumbs leave dents in the next",
            "columns.pdf",
            "Page 1",
        ),
        (
            "two strong volunteers are wanted to carry the sacks down the cellar steps",
            "columns.pdf",
            "Page 2",
        ),
        ("물레 수업은 매주 목요일", "columns.pdf", "Page 2"),
        ("Wollastonite", "stock.xlsx", "Sheet Stock"),
        ("손잡이 없는 것으로", "stock.xlsx", "Sheet 주문"),
    ] {
        let found = places(&vault, sentence);
        assert!(
            found
                .get(name)
                .is_some_and(|found| found.starts_with(place)),
            "{sentence}: {found:?}"
        );
    }
}

/// A copy of an archive in which the entries whose names end so unpack to a byte over 64 MiB.
fn inflated(name: &str, ending: &str) -> Vec<u8> {
    let mut original = zip::ZipArchive::new(std::fs::File::open(fixture(name)).unwrap()).unwrap();
    let mut copy = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for at in 0..original.len() {
        let entry = original.by_index(at).unwrap();
        let name = entry.name().unwrap().to_string();
        if name.ends_with(ending) {
            copy.start_file(
                name,
                zip::write::SimpleFileOptions::default().compression_level(Some(1)),
            )
            .unwrap();
            copy.write_all(&vec![b' '; (64 << 20) + 1]).unwrap();
        } else {
            copy.raw_copy_file(entry).unwrap();
        }
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn each_bad_file_is_skipped_with_its_cause_and_the_rest_is_indexed() {
    let vault = vault_with(&["locked.pdf", "scan.pdf", "photo.png", "handbook.odt"]);
    let cut = [
        "chromium.pdf",
        "handbook.docx",
        "handbook.pptx",
        "handbook.odt",
        "handbook.epub",
        "stock.xlsx",
        "pandoc.rtf",
    ];
    for name in cut {
        let bytes = std::fs::read(fixture(name)).unwrap();
        vault.write(&format!("cut/{name}"), &bytes[..bytes.len() * 2 / 3]);
    }
    vault.write("cut/a.json", "{\"glaze\": [1,");
    vault.write("cut/a.canvas", "{\"nodes\": [{\"id\"");
    vault.write("cut/a.txt", b"\0\x01\x02");
    vault.write(
        "large/a.docx",
        inflated("handbook.docx", "word/document.xml"),
    );
    vault.write("large/a.epub", inflated("handbook.epub", "ch002.xhtml"));
    std::fs::File::create(vault.root().join("large/a.csv"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    let skipped = skipped(&vault);
    assert_eq!(skipped.len(), cut.len() + 8, "{skipped:#?}");
    for (path, reason) in &skipped {
        let cause = match path.split('/').next() {
            Some("cut") => "broken or cut off",
            Some("large") => "too large",
            Some("locked.pdf") => "encrypted",
            _ => "config set documents.ocr true",
        };
        assert!(reason.contains(cause), "{path}: {reason}");
    }
    assert_eq!(
        Vec::from_iter(places(&vault, CLAY).into_keys()),
        ["handbook.odt"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_past_the_memory_limit_is_tried_again_when_it_is_raised() {
    let vault = vault_with(&[]);
    vault.write("long.html", "<p>Soda <b>ash</b></p>".repeat(120_000));
    vault.run(&["config", "set", "documents.memory_mib", "24"]);
    assert!(
        skipped(&vault)["long.html"].contains("24 MiB of memory"),
        "{:?}",
        skipped(&vault)
    );
    vault.run(&["config", "set", "documents.memory_mib", "23"]);
    assert!(skipped(&vault)["long.html"].contains("23 MiB of memory"));
}

/// With stand-ins for poppler and tesseract, which note each call.
#[test]
#[cfg(unix)]
fn ocr_runs_once_for_a_content_and_within_the_time_limit() {
    use std::os::unix::fs::PermissionsExt;
    let vault = vault_with(&["scan.pdf", "photo.png"]);
    let programs = vault.home_dir().join("programs");
    std::fs::create_dir_all(&programs).unwrap();
    let install = |name: &str, script: &str| {
        std::fs::write(
            programs.join(name),
            format!("#!/bin/sh\necho {name} >>\"${{0%/*}}/calls\"\n{script}\n"),
        )
        .unwrap();
        std::fs::set_permissions(programs.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    };
    let index = || {
        let output = vault
            .command(&["index", "--json"])
            .env("PATH", &programs)
            .output()
            .unwrap();
        texts(
            &serde_json::from_slice::<Value>(&output.stdout).unwrap()["skipped"],
            "reason",
        )
    };
    vault.run(&["config", "set", "documents.ocr", "true"]);
    assert!(index()["scan.pdf"].contains("cannot run pdftoppm"));
    install("pdftoppm", "echo picture");
    install("tesseract", "echo Wood ash; echo glaze");
    assert_eq!(index(), BTreeMap::new());
    vault.rename("scan.pdf", "old/scan.pdf");
    vault.write("copy.png", std::fs::read(fixture("photo.png")).unwrap());
    index();
    assert_eq!(
        std::fs::read_to_string(programs.join("calls"))
            .unwrap()
            .lines()
            .count(),
        3
    );
    let found = places(&vault, "wood ash glaze");
    assert_eq!((found.len(), found["old/scan.pdf"].as_str()), (3, "Page 1"));

    install("tesseract", "while :; do :; done");
    vault.run(&["config", "set", "documents.seconds", "1"]);
    vault.write("new.gif", "GIF89a");
    assert!(index()["new.gif"].contains("longer than the limit of 1 s"));
}

#[test]
fn an_import_keeps_tables_and_can_be_undone() {
    let vault = vault_with(&["handbook.docx"]);
    for name in HANDBOOKS {
        vault.json(&[
            "import",
            fixture(name).to_str().unwrap(),
            "--to",
            &format!("In/{name}"),
        ]);
        let note = std::fs::read_to_string(vault.root().join(format!("In/{name}.md"))).unwrap();
        let words = note
            .replace("**", "")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let parts = [CLAY, GLAZE, KILN, "Café crème", "| Oxblood | 9 | 18.75 |"];
        assert!(
            parts.iter().all(|part| words.contains(part)) && !note.contains("Page 1"),
            "{name}: {note}"
        );
    }
    vault.json(&["import", "handbook.docx"]);
    let note = vault.root().join("handbook.md");
    assert!(
        std::fs::read_to_string(&note)
            .unwrap()
            .starts_with("---\nsource: \"[[handbook.docx]]\"\n---\n# Clay\n")
    );
    assert_eq!(vault.run(&["import", "handbook.docx"]).code, 2);
    vault.json(&["undo"]);
    assert!(!note.exists());
    vault.write(".notegraphignore", "*.docx");
    assert_eq!(
        vault
            .run(&[
                "import",
                vault.root().join("handbook.docx").to_str().unwrap()
            ])
            .code,
        2
    );
    assert!(!note.exists());
}

/// The note that `import` makes of a file, without its properties.
fn imported(name: &str, contents: &str) -> String {
    let vault = Sandbox::new(&[(name, contents)]);
    vault.json(&["import", name, "--to", "Note"]);
    let note = std::fs::read_to_string(vault.root().join("Note.md")).unwrap();
    note.splitn(3, "---\n").last().unwrap().to_owned()
}

#[test]
fn an_import_changes_no_cell_of_a_table() {
    let cells = [
        "101,102",
        "1,5",
        "1.018,75",
        "007",
        "12345678901234567890",
        "1.10",
        "1e3",
        "+49 30",
    ];
    let row = format!("| {} |\n", cells.join(" | "));
    let header = ["h"; 8];
    for (name, separator) in [("t.csv", ","), ("t.csv", ";"), ("t.tsv", "\t")] {
        let quoted = cells.map(|cell| format!("\"{cell}\"")).join(separator);
        let lines = [
            header.join(separator),
            quoted,
            ["2,5"; 8].map(|cell| format!("\"{cell}\"")).join(separator),
        ];
        let note = imported(name, &lines.join("\n"));
        assert!(note.contains(&row), "{note}");
    }
}

#[test]
fn an_import_changes_no_value_of_json() {
    let records =
        r#"[{"id": 123456789012345678901234567890, "price": 1.10, "mass": 1E3, "note": null}]"#;
    let table = imported("t.json", records);
    assert!(
        table.ends_with("| 123456789012345678901234567890 | 1.10 | 1E3 | null |\n"),
        "{table}"
    );
    let nested = r#"{"a": -0.0, "a": "say \"2\"\\", "b": [1e999, "> 5"], "c": {}}"#;
    assert_eq!(
        imported("t.json", nested),
        "- a: -0.0\n- a: say \"2\"\\\\\n- b:\n  - 1e999\n  - \\> 5\n- c: {}\n"
    );
}

#[test]
fn a_table_whose_letters_would_be_lost_is_not_imported() {
    let vault = Sandbox::new(&[]);
    vault.write("t.csv", b"Name,Town\nM\xFCller,K\xF6ln\n");
    let refused = vault.run(&["import", "t.csv"]);
    assert!(refused.stderr.contains("not in UTF-8"), "{refused:?}");
    assert!(!vault.root().join("t.md").exists());
}

#[test]
fn all_that_a_reader_sees_is_found() {
    let minutes = ["minutes.docx", "minutes.odt", "minutes.rtf"];
    let sheets = ["shown.ods", "shown.xls", "shown.xlsx"];
    let cases: [(&str, &[&str]); 14] = [
        ("تفتح المكتبة أبوابها", &["arabic.pdf"]),
        (
            "يوم الثلاثاء (الساعة 18) في قاعة Blue Room الكبيرة",
            &["right-to-left.pdf"],
        ),
        ("התנור מגיע אל 1280 מעלות", &["right-to-left.pdf"]),
        ("さくら", &["japanese.pdf"]),
        ("boat: Marigold", &["form.pdf"]),
        ("4711", &["equation.docx"]),
        ("waterproof", &[&minutes[..], &["textbox.docx"]].concat()),
        ("灯台", &[&["furigana.docx"], &minutes[..]].concat()),
        ("とうだい", &[&["furigana.docx"], &minutes[..]].concat()),
        ("thermocouple", &minutes),
        ("electricity", &minutes),
        ("Riverside", &minutes),
        ("Weighed twice", &sheets),
        ("Guesswork", &[]),
    ];
    let vault = vault_with(&cases.map(|(_, files)| files).concat());
    let skipped = skipped(&vault);
    assert_eq!(Vec::from_iter(skipped.keys()), sheets);
    assert!(
        skipped
            .values()
            .all(|reason| reason.contains("sheet Drafts: hidden")),
        "{skipped:?}"
    );
    for (words, files) in cases {
        assert_eq!(
            Vec::from_iter(places(&vault, words).keys()),
            files,
            "{words}"
        );
    }
}

#[test]
fn an_import_shows_cells_and_equations_as_their_program_does() {
    let row = "| 12.5% | 1,234.50 kg | 4 March 2026 |";
    let equation = r"Clay shrinks by $\frac{17}{x^{2}}$ when fired.";
    for (name, shown) in [
        ("percent.xlsx", "| barley | 12.5% |"),
        ("shown.xlsx", row),
        ("shown.xls", row),
        ("shown.ods", row),
        ("minutes.docx", equation),
        ("minutes.odt", equation),
    ] {
        let vault = vault_with(&[name]);
        let ran = vault.run(&["import", name, "--to", "Note"]);
        let note = std::fs::read_to_string(vault.root().join("Note.md")).unwrap();
        assert!(note.contains(shown), "{name}: {note}");
        let said = ran.stdout + &ran.stderr;
        assert_eq!(
            said.contains("sheet Drafts: hidden"),
            shown == row,
            "{said}"
        );
    }
}

#[test]
fn a_word_with_a_hyphen_at_a_lines_end_is_found_in_both_spellings() {
    let vault = Sandbox::new(&[]);
    let form = String::from_utf8(std::fs::read(fixture("form.pdf")).unwrap()).unwrap();
    // Of the same length, so that the file's offsets hold.
    let (line, lines) = (
        "72 700 Td (Name of the boat:) Tj ET",
        "12 TL (A well-) Tj (known boat)' ET",
    );
    vault.write("a.pdf", form.replace(line, lines));
    vault.json(&["index"]);
    for words in ["well-known boat", "wellknown"] {
        assert!(places(&vault, words).contains_key("a.pdf"), "{words}");
    }
}
