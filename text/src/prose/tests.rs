use super::*;

fn lines(source: &str) -> Vec<(LineKind, String)> {
    let prose = Prose::of(source, 0..source.len());
    let lines = prose.lines(0..source.len());
    lines.map(|line| (line.kind, line.text())).collect()
}

#[test]
fn keeps_the_words_and_drops_the_rest() {
    let cases = [
        (
            "> - **See** [[a/Kiln|the kiln]], [[b/Glaze]] ![[x.png|9]] and [docs](https://e.org/a_(b)) <b>now</b> ^id1",
            "See the kiln, Glaze and docs now",
        ),
        ("|---|---|", ""),
        ("^block-id", ""),
        ("clay<sup>1</sup>, H<sub>2</sub>O<br>dry", "clay 1, H2O dry"),
        ("- [x] Agree on the shape", "Agree on the shape"),
        ("        - [/] nested deep", "nested deep"),
        ("> [!tip]- Wedge first", "Wedge first"),
        (
            "un*believ*able ==bright== a == b",
            "unbelievable bright a == b",
        ),
        ("Paid %% too much %% today", "Paid today"),
        ("| Cone | [[Kiln\\|hot]] |", "Cone · hot"),
        ("<div>Fire <i>slowly</i></div><!-- draft -->", "Fire slowly"),
        ("See https://e.org/a_b_c for more", "See for more"),
    ];
    for (markdown, expected) in cases {
        assert_eq!(prose(markdown), expected, "{markdown}");
    }
    let image = format!("![](data:image/png;base64,{})", "QUJD".repeat(99));
    assert_eq!(prose(&image), "");
}

#[test]
fn code_and_mathematics_are_kept_as_written() {
    assert_eq!(
        prose("`Vec<String>`, `2**8`, `a[0]`, `%%` and $a*b*c$ or Vec<T>"),
        "Vec<String>, 2**8, a[0], %% and $a*b*c$ or Vec<T>"
    );
    assert_eq!(
        lines("```\n# *not* [[a]] heading\n```"),
        [(LineKind::Code, "# *not* [[a]] heading".into())]
    );
}

#[test]
fn lines_know_what_they_are_part_of() {
    let source = "## Log\nHard\nwrapped.\n\n- one\n  - two\n\n%%\n# gone\n%%\n\n| a | b |\n|-|-|\n| 1 | 2 |\n";
    let expected = [
        (LineKind::Heading(2), "Log"),
        (LineKind::Paragraph, "Hard"),
        (LineKind::Continuation, "wrapped."),
        (LineKind::Item(1), "one"),
        (LineKind::Item(2), "two"),
        (LineKind::TableHead, "a · b"),
        (LineKind::TableRow, "1 · 2"),
    ];
    assert_eq!(
        lines(source),
        expected.map(|(kind, text)| (kind, text.to_owned()))
    );
}

#[test]
fn every_word_is_either_read_or_unread() {
    let pieces = [
        "kiln", " ", "\n", "\n\n", "é", "*", "`", "```", "[[", "]]", "![[", "|", "%%", "==",
        "<div>", "](", ")", "[", "$", "- ", "> ", "\t", "a/", "https://", "\\", "#", "\r\n",
        "|-|\n", "&amp;",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let source: String = (0..14).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let whole = 0..source.len();
        let prose = Prose::of(&source, whole.clone());
        let mut found = prose.text(whole.clone()).matches('k').count();
        for gap in prose.unread(whole.clone()) {
            found += source[gap].matches('k').count();
        }
        assert_eq!(found, source.matches('k').count(), "{source:?}");
        for line in prose.lines(whole) {
            assert!(source.get(line.source).is_some(), "{source:?}");
        }
    }
}
