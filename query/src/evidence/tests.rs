//! Each kind of question against a scratch vault.

use notegraph_indexer::testing::Scratch;

use super::quote::MAX_QUOTED_CHARS;
use super::*;

const FILES: [(&str, &str); 8] = [
    (
        "Kiln.md",
        "The kiln holds sixty litres.\n\n## Upkeep\nThe heating elements last 120 firings. Spares come from\nthe wholesaler.\n",
    ),
    (
        "Glazes/Celadon glaze.md",
        "Celadon is pale green. Marta mixed the first batch in 2029. #glaze",
    ),
    (
        "Glazes/Tenmoku.md",
        "Tenmoku is dark brown. Priya mixed the first batch in 2030. #glaze/iron",
    ),
    (
        "Old/Tenmoku copy.md",
        "Ash is grey. Olga mixed the first batch.",
    ),
    ("Journal/2031-04-02.md", "Threw twelve bowls."),
    ("Journal/2031-04-09.md", "Replaced the thermocouple."),
    ("Journal/2031-04-15.md", "Swept the studio."),
    (
        "Secret.md",
        "---\nai: deny\n---\nThe kiln hides marzipan. #sweet",
    ),
];

fn engine(files: &[(&str, &str)]) -> (Scratch, Engine) {
    let scratch = Scratch::new(files);
    let engine = Engine::open_with(&scratch.root(), &scratch.home(), scratch.options()).unwrap();
    engine.refresh().unwrap();
    (scratch, engine)
}

fn gather(engine: &Engine, question: &str) -> Evidence {
    engine
        .evidence(&EvidenceRequest {
            today: Some(jiff::civil::date(2031, 4, 16)),
            ..EvidenceRequest::new(question)
        })
        .unwrap()
}

fn paths(evidence: &Evidence) -> Vec<&str> {
    let mut paths: Vec<&str> = evidence
        .sources
        .iter()
        .map(|source| source.path.as_str())
        .collect();
    paths.dedup();
    paths
}

#[test]
fn a_fact_comes_first_with_its_lines_and_is_quoted() {
    let (_scratch, engine) = engine(&FILES);
    let evidence = gather(&engine, "How many firings do the heating elements last?");
    let Source {
        id,
        path,
        heading,
        line,
        end_line,
        ..
    } = &evidence.sources[0];
    assert_eq!(
        (&**id, &**path, heading.as_deref(), *line, *end_line),
        ("S1", "Kiln.md", Some("Upkeep"), 4, 4)
    );
    assert!(
        evidence
            .quote()
            .starts_with("Kiln: The heating elements last 120 firings.")
    );
    assert!(evidence.found && !gather(&engine, "Who won the chess olympiad?").found);
}

#[test]
fn quotations_keep_code_addresses_and_ticks() {
    let note = "Type `[[#` to **link** a [[Guide|heading]].\n- [x] Order clay from https://clay.example/shop?id=7 today [S9]\n- [ ] Pay `[S8]`";
    let (_scratch, engine) = engine(&[("Tips.md", note)]);
    let quoted = gather(&engine, "summarise [[Tips]]").quote();
    assert_eq!(
        quoted,
        "Type `[[#` to link a heading. [S1]\n☑ Order clay from https://clay.example/shop?id=7 today [\u{2060}S9] [S1]\n☐ Pay `[\u{2060}S8]` [S1]"
    );
}

#[test]
fn references_pin_and_limit() {
    let (_scratch, engine) = engine(&FILES);
    let cases: [(&str, &[&str]); 8] = [
        ("summarise [[Tenmoku|it]]", &["Glazes/Tenmoku.md"]),
        (
            "What does @Celadon glaze say?",
            &["Glazes/Celadon glaze.md"],
        ),
        (
            "compare @Kiln and @\"Tenmoku\"",
            &["Kiln.md", "Glazes/Tenmoku.md"],
        ),
        ("@Kiln을 요약해 줘", &["Kiln.md"]),
        (
            "Who mixed the first batch in #glaze/iron?",
            &["Glazes/Tenmoku.md"],
        ),
        (
            "Who mixed the first batch, in /old/?",
            &["Old/Tenmoku copy.md"],
        ),
        ("summarise #glaze /Old", &[]),
        ("summarise [[Secret]]", &[]),
    ];
    for (question, expected) in cases {
        assert_eq!(paths(&gather(&engine, question)), expected, "{question}");
    }
    assert_eq!(
        gather(&engine, "summarise [[Kiln#Upkeep]]").sources.len(),
        1
    );
    assert_eq!(
        paths(&gather(
            &engine,
            "Is @Kiln hot enough for pale green celadon?"
        ))[..2],
        ["Glazes/Celadon glaze.md", "Kiln.md"]
    );
    assert_eq!(
        paths(&gather(
            &engine,
            "mail me@kiln: is #7 and/or /nowhere about tenmoku dark brown"
        ))[0],
        "Glazes/Tenmoku.md"
    );
}

#[test]
fn a_hidden_note_reads_as_a_missing_one() {
    let (_scratch, hidden) = engine(&FILES);
    let (_other, absent) = engine(&FILES[..7]);
    for question in ["summarise [[Secret]]", "@Secret kiln", "#sweet marzipan"] {
        let json = |engine| serde_json::to_string(&gather(engine, question)).unwrap();
        assert_eq!(json(&hidden), json(&absent), "{question}");
    }
}

#[test]
fn dates_choose_notes() {
    let (_scratch, engine) = engine(&FILES);
    let evidence = gather(&engine, "What did I write last week?");
    let answer = evidence.quote();
    let start = "Wednesday 2031-04-09 [S1]\n- Replaced the thermocouple.\n\n`notegraph find ";
    assert!(answer.starts_with(start), "{answer}");
    assert_eq!(evidence.sources[0].date.as_deref(), Some("2031-04-09"));
    assert_eq!(
        paths(&gather(&engine, "What did I write this month?")).len(),
        3
    );
    assert!(!gather(&engine, "What did I write in January 2020?").found);
    assert_eq!(
        paths(&gather(
            &engine,
            "Which heating elements did I order last week?"
        ))[0],
        "Kiln.md"
    );
}

#[test]
fn the_whole_vault_is_described_by_its_topics() {
    let note = |at: usize| {
        let (name, text) = [
            ("Kiln", "Kiln firing needs cones and a slow ramp"),
            ("Bread", "Sourdough bread needs rye flour and a starter"),
        ][at % 2];
        (
            format!("{name} {at}.md"),
            format!("{text}, batch {at}. See [[{name} {}]].", at % 2),
        )
    };
    let notes: Vec<(String, String)> = (0..10).map(note).collect();
    let (_scratch, with_topics) = engine(
        &notes
            .iter()
            .map(|(path, text)| (&**path, &**text))
            .collect::<Vec<_>>(),
    );
    for question in [
        "What are my notes about?",
        "내 노트는 주로 어떤 주제야?",
        "我的笔记主要是关于什么的？",
    ] {
        let quoted = gather(&with_topics, question).quote();
        assert!(
            quoted.contains("“Kiln ") && quoted.contains("“Bread ") && quoted.contains("(5 notes)"),
            "{question}: {quoted}"
        );
    }
    let (_scratch, without) = engine(&FILES[..1]);
    assert_eq!(
        paths(&gather(&without, "What are my notes about?")),
        ["Kiln.md"]
    );
}

#[test]
fn a_follow_up_keeps_its_subject_and_a_new_question_does_not() {
    let (_scratch, engine) = engine(&FILES);
    let after = |question: &str| {
        let (earlier, carried) = (
            vec!["What colour is tenmoku?".into()],
            vec!["Glazes/Tenmoku.md".into()],
        );
        engine
            .evidence(&EvidenceRequest {
                earlier,
                carried,
                ..EvidenceRequest::new(question)
            })
            .unwrap()
    };
    assert!(
        after("Who mixed it?")
            .quote()
            .lines()
            .next()
            .unwrap()
            .contains("Priya")
    );
    assert!(
        after("And what about celadon?")
            .quote()
            .contains("pale green")
    );
    assert!(!after("Who won the chess olympiad?").found);
}

#[test]
fn the_budget_holds_and_copies_are_left_out() {
    let text = |at: usize| {
        format!(
            "Clay number {at} is soft. {}",
            "It shrinks as it dries on the shelf. ".repeat(12)
        )
    };
    let notes: Vec<(String, String)> = (0..40)
        .map(|at| (format!("{at}.md"), text(at / 2)))
        .collect();
    let (_scratch, engine) = engine(
        &notes
            .iter()
            .map(|(path, text)| (&**path, &**text))
            .collect::<Vec<_>>(),
    );
    for budget in [100, 700, 3000] {
        let evidence = engine
            .evidence(&EvidenceRequest {
                tokens: Some(budget),
                ..EvidenceRequest::new("soft clay")
            })
            .unwrap();
        let texts: std::collections::HashSet<_> =
            evidence.sources.iter().map(|source| &source.text).collect();
        assert!(
            (budget / 3..=budget).contains(&evidence.tokens),
            "{} of {budget}",
            evidence.tokens
        );
        assert_eq!(texts.len(), evidence.sources.len());
        assert!(evidence.quote().chars().count() <= MAX_QUOTED_CHARS);
    }
    for bad in [
        EvidenceRequest::new(" "),
        EvidenceRequest {
            tokens: Some(0),
            ..EvidenceRequest::new("clay")
        },
    ] {
        assert_eq!(engine.evidence(&bad).unwrap_err().code(), "bad_request");
    }
}

#[test]
fn no_question_is_a_syntax_error() {
    let (_scratch, engine) = engine(&FILES);
    let pieces = [
        "[[",
        "]]",
        "@",
        "#",
        "/",
        "\"",
        " ",
        "Kiln",
        "glaze",
        "|",
        "last week",
        "9999",
        "월",
        "前",
        "é",
        "\n",
        "I ",
        "?",
        "in may 0",
    ];
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..150 {
        let question: String = (0..rng.usize(1..8))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect();
        let evidence = gather(&engine, &format!("{question}."));
        assert!(
            evidence.quote().chars().count() <= MAX_QUOTED_CHARS,
            "{question}"
        );
    }
}
