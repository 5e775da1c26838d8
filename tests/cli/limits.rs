//! The limits in docs/limits.md, each met just past its value, under caps on time and memory.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use rustix::process::Resource;
use zip::write::SimpleFileOptions;

use crate::harness::Sandbox;

const MIB: usize = 1 << 20;
const WORD: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
/// The time is the processor's, so a busy machine fails nothing.
const CAPS: [(Resource, u64); 2] = [(Resource::Cpu, 20), (Resource::Data, 512 << 20)];

fn vault() -> Sandbox {
    Sandbox::new(&[("Kiln.md", "Fire the kiln slowly.\n"), ("Log.md", "Lit the [[Kiln]].\n")])
}

/// Runs a command under the caps. It must end by itself, and say `told`.
#[track_caller]
fn check(s: &Sandbox, args: &[&str], input: &str, told: &str) {
    let ran = s.run_confined(args, input, &CAPS);
    let said = ran.stderr + &ran.stdout;
    assert!(
        (0..=2).contains(&ran.code) && said.contains(told),
        "no `{told}`, code {}: {said:.600}",
        ran.code
    );
}

/// The fixture `name` with these entries added or replaced.
fn repacked(name: &str, entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let entries = BTreeMap::from_iter(entries);
    let file = std::fs::File::open(crate::documents::fixture(name)).unwrap();
    let (mut original, mut copy) =
        (zip::ZipArchive::new(file).unwrap(), zip::ZipWriter::new(Cursor::new(Vec::new())));
    for (name, bytes) in &entries {
        copy.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        copy.write_all(bytes).unwrap();
    }
    for at in 0..original.len() {
        let entry = original.by_index(at).unwrap();
        if !entries.contains_key(&*entry.name().unwrap()) {
            copy.raw_copy_file(entry).unwrap();
        }
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn a_request_past_a_limit_is_refused() {
    let s = vault();
    let nested = format!("{}1{} == 1", "(".repeat(97), ")".repeat(97));
    let (query, question) = ("a".repeat(10_001), "a".repeat(100_001));
    let [path, name, deep] = ["a/".repeat(2048) + "a", "a".repeat(253) + ".md", "d/".repeat(65) + "a.md"];
    let cases: [(&[&str], &str); 9] = [
        (&["search", &query], "longer than 10000 characters"),
        (&["search", "kiln", "--limit", "10001"], "1 to 10000"),
        (&["similar", "Kiln", "--limit", "10001"], "1 to 10000"),
        (&["ask", &question], "longer than 100000 characters"),
        (&["ask", "kiln", "--tokens", "200001"], "to 200000 tokens"),
        (&["find", &nested], "deeper than 96"),
        (&["move", "Kiln", &path], "4,096 bytes"),
        (&["move", "Kiln", &name], "255 bytes"),
        (&["move", "Kiln", &deep], "nest that deep"),
    ];
    cases.into_iter().for_each(|(args, told)| check(&s, args, "", told));
}

#[test]
fn a_file_past_a_limit_is_passed_over_with_the_reason() {
    let properties = |yaml: String| format!("---\n{yaml}\n---\n");
    let cards: Vec<_> =
        (0..20_001).map(|id| format!(r#"{{"id":"{id}","type":"text","text":"a"}}"#)).collect();
    let (index, edit): (&[&str], &[&str]) = (&["index"], &["link", "Big", "Kiln", "--as", "up"]);
    let cases: [(&str, String, &[&str], &str); 8] = [
        (".notegraphignore", "#".repeat(4 * MIB + 1), index, "limit of 4 MiB"),
        (".notegraphignore", "*a*b\n".repeat(10_001), index, "limit of 10000 patterns"),
        (".obsidian/app.json", "[".repeat(129), index, "recursion limit"),
        ("Big.md", properties(format!("a: {}", "b".repeat(MIB - 3))), edit, "limit of 1 MiB"),
        ("Big.md", properties(format!("a: {}1{}", "[".repeat(32), "]".repeat(32))), edit, "limit of 32"),
        ("a.json", "[".repeat(129), index, "recursion limit"),
        ("a.canvas", format!(r#"{{"nodes":[{}]}}"#, cards.join(",")), index, "20000 cards"),
        ("AGENT/skills/a/SKILL.md", "a".repeat(MIB + 1), &["agent", "--list"], "limit of 1 MiB"),
    ];
    for (path, text, args, told) in cases {
        let s = vault();
        s.write(path, text);
        check(&s, args, "", told);
    }
    let s = vault();
    std::fs::File::create(s.root().join("a.pdf")).unwrap().set_len(256 * MIB as u64 + 1).unwrap();
    check(&s, index, "", "256 MiB");
}

#[test]
fn a_document_past_a_limit_is_cut_or_refused() {
    // The first row is the header.
    let row = |number| format!(r#"<row r="{number}"><c r="A{number}"><v>1</v></c></row>"#);
    let sheet =
        format!("<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter((1..=50_002).map(row)));
    let parts = (0..5).map(|at| (format!("xl/{at}.xml"), vec![b' '; 52 * MIB]));
    let nested = format!("<w:document xmlns:w='{WORD}'>{}", "<w:tbl>".repeat(256));
    let cases = [
        ("a.txt", [vec![b'a'; 2 * MIB], vec![b'\n']].concat(), "first 2 MiB"),
        ("a.html", [vec![b'a'; 8 * MIB], b"<p>b".into()].concat(), "first 8 MiB"),
        ("a.xlsx", repacked("stock.xlsx", [("xl/worksheets/sheet1.xml".into(), sheet.into())]), "50000"),
        ("a.xlsx", repacked("stock.xlsx", parts), "more than 268435456 bytes"),
        (
            "a.docx",
            repacked("handbook.docx", (0..10_001 - 16).map(|at| (at.to_string(), Vec::new()))),
            "limit is 10000",
        ),
        ("a.docx", repacked("handbook.docx", [("word/document.xml".into(), nested.into())]), "depth 256"),
    ];
    for (path, bytes, told) in cases {
        let s = vault();
        s.write(path, bytes);
        check(&s, &["index"], "", told);
    }
}

/// Each of these once took time in the square of its size.
#[test]
fn an_odd_file_within_the_limits_holds_nothing_up() {
    let long = "kiln a ".repeat(40_000);
    let s = vault();
    s.write("Heading.md", format!("# {long}\n"));
    s.write("Title.md", format!("---\ntitle: {long}\n---\n"));
    s.write("wide.csv", ",".repeat(800_000) + &"a\n".repeat(100_000));
    check(&s, &["search", "kiln"], "", "Kiln.md");

    s.write("Raku.md", format!("---\ntitle: {}\n---\nTongs.\n", "a".repeat(1025)));
    check(&s, &["search", "tongs", "--json"], "", r#""title":"Raku""#);
}
