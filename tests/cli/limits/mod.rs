//! The limits in docs/limits.md, each met just past its value, under caps on time and memory.
#![cfg(target_os = "linux")]

mod documents;

use rustix::process::Resource;

use crate::harness::Sandbox;

const MIB: usize = 1 << 20;
/// The time is the processor's, so a busy machine fails nothing.
pub const CAPS: [(Resource, u64); 2] = [(Resource::Cpu, 20), (Resource::Data, 512 << 20)];

fn vault() -> Sandbox {
    Sandbox::new(&[
        ("Kiln.md", "Fire the kiln slowly.\n"),
        ("Log.md", "Lit the [[Kiln]].\n"),
    ])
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

#[test]
fn a_request_past_a_limit_is_refused() {
    let s = vault();
    let nested = format!("{}1{} == 1", "(".repeat(97), ")".repeat(97));
    let (query, question) = ("a".repeat(10_001), "a".repeat(100_001));
    let [path, name, deep] = [
        "a/".repeat(2048) + "a",
        "a".repeat(253) + ".md",
        "d/".repeat(65) + "a.md",
    ];
    let cases: [(&[&str], &str); 12] = [
        (&["search", &query], "longer than 10000 characters"),
        (&["search", "kiln", "--limit", "10001"], "1 to 10000"),
        (&["similar", "Kiln", "--limit", "10001"], "1 to 10000"),
        (
            &["similar", "--duplicates", "--limit", "10001"],
            "1 to 10000",
        ),
        (&["ask", "kiln", "--tokens", "99"], "100 to 200000 tokens"),
        (&["find", "'x'.repeat(16777217) == ''"], "too large a value"),
        (&["ask", &question], "longer than 100000 characters"),
        (&["ask", "kiln", "--tokens", "200001"], "to 200000 tokens"),
        (&["find", &nested], "deeper than 96"),
        (&["move", "Kiln", &path], "4,096 bytes"),
        (&["move", "Kiln", &name], "255 bytes"),
        (&["move", "Kiln", &deep], "nest that deep"),
    ];
    cases
        .into_iter()
        .for_each(|(args, told)| check(&s, args, "", told));
}

#[test]
fn a_file_past_a_limit_is_passed_over_with_the_reason() {
    let properties = |yaml: String| format!("---\n{yaml}\n---\n");
    let cards: Vec<_> = (0..20_001)
        .map(|id| format!(r#"{{"id":"{id}","type":"text","text":"a"}}"#))
        .collect();
    let arrows = vec![r#"{"id":"e","fromNode":"0","toNode":"1"}"#; 20_001].join(",");
    let (index, edit): (&[&str], &[&str]) = (&["index"], &["link", "Big", "Kiln", "--as", "up"]);
    let cases: [(&str, String, &[&str], &str); 9] = [
        (
            ".notegraphignore",
            "#".repeat(4 * MIB + 1),
            index,
            "limit of 4 MiB",
        ),
        (
            ".notegraphignore",
            "*a*b\n".repeat(10_001),
            index,
            "limit of 10000 patterns",
        ),
        (
            ".obsidian/app.json",
            "[".repeat(128),
            index,
            "recursion limit",
        ),
        (
            "Big.md",
            properties(format!("a: {}", "b".repeat(MIB - 3))),
            edit,
            "limit of 1 MiB",
        ),
        (
            "Big.md",
            properties(format!("a: {}1{}", "[".repeat(32), "]".repeat(32))),
            edit,
            "limit of 32",
        ),
        (
            "a.json",
            "[".repeat(128) + &"]".repeat(128),
            index,
            "recursion limit",
        ),
        (
            "a.canvas",
            format!(r#"{{"nodes":[{}]}}"#, cards.join(",")),
            index,
            "20000 cards",
        ),
        (
            "a.canvas",
            format!(
                r#"{{"nodes":[{}],"edges":[{arrows}]}}"#,
                cards[..2].join(",")
            ),
            index,
            "arrows",
        ),
        (
            "AGENT/skills/a/SKILL.md",
            "a".repeat(MIB + 1),
            &["agent", "--list"],
            "limit of 1 MiB",
        ),
    ];
    for (path, text, args, told) in cases {
        let s = vault();
        s.write(path, text);
        check(&s, args, "", told);
    }
    let s = vault();
    std::fs::File::create(s.root().join("a.pdf"))
        .unwrap()
        .set_len(256 * MIB as u64 + 1)
        .unwrap();
    check(&s, index, "", "256 MiB");
}

/// Whether a search by keyword, under the caps, finds `path`.
fn finds(s: &Sandbox, query: &str, path: &str) -> bool {
    let ran = s.run_confined(
        &["search", query, "--mode", "keyword", "-n", "200", "--json"],
        "",
        &CAPS,
    );
    assert!(matches!(ran.code, 0 | 1), "{ran:?}");
    ran.stdout.contains(&format!(r#""path":"{path}""#))
}

#[test]
fn a_word_past_the_limit_is_not_searched() {
    let (within, past) = ("k".repeat(64), "z".repeat(65));
    let s = Sandbox::new(&[("Within.md", &within), ("Past.md", &past)]);
    assert!(finds(&s, &within, "Within.md") && !finds(&s, &past, "Past.md"));
}

#[test]
fn a_query_past_the_limit_loses_its_commonest_word() {
    let s = Sandbox::new(&[("One.md", "clay"), ("Two.md", "clay")]);
    let rare: Vec<_> = (0..96).map(|number| format!("w{number}x")).collect();
    rare.iter()
        .zip(0..)
        .for_each(|(word, number)| s.write(&format!("{number}.md"), word));
    let query = |words: usize| format!("clay {}", rare[..words - 1].join(" "));
    assert!(finds(&s, &query(96), "One.md"));
    assert!(finds(&s, &query(97), "95.md") && !finds(&s, &query(97), "One.md"));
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

    s.write(
        "Raku.md",
        format!("---\ntitle: {}\n---\nTongs.\n", "a".repeat(1025)),
    );
    check(&s, &["search", "tongs", "--json"], "", r#""title":"Raku""#);
}
