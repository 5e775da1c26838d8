//! Queries, filters and ranking.

use notegraph_query::{Filters, Mode, SearchRequest};

use crate::{built, by_keyword, indexed, paths, search};

#[test]
fn deleted_and_renamed_notes_leave_the_results() {
    let (vault, engine) = indexed(&[("kiln.md", "pottery kiln"), ("glaze.md", "pottery glaze")]);
    vault.remove("kiln.md");
    vault.rename("glaze.md", "slip.md");
    engine.refresh().unwrap();
    assert_eq!(paths(&search(&engine, "pottery")), ["slip.md"]);
}

#[test]
fn a_note_hidden_since_indexing_is_no_hit() {
    let (vault, engine) = indexed(&[("a.md", "marzipan recipe"), ("b.md", "bread recipe")]);
    vault.write("a.md", "---\nai: deny\n---\nmarzipan recipe");
    assert_eq!(paths(&search(&engine, "marzipan recipe")), ["b.md"]);
}

#[test]
fn odd_names_and_bytes_are_found() {
    let (vault, _) = indexed(&[
        ("+.md", "plus sign"),
        ("🌵.md", "desert plant"),
        ("zinc.md", "white metal"),
    ]);
    vault.write("old.md", b"caf\xE9 noir");
    vault.write("broken.md", "---\ntitle: Jam: plum\ntags: [x\n---\ndamson");
    let engine = built(&vault);
    let cases = [
        ("plus", "+.md"),
        ("+", "+.md"),
        ("desert", "🌵.md"),
        ("🌵", "🌵.md"),
        ("noir", "old.md"),
        ("damson", "broken.md"),
    ];
    cases
        .iter()
        .for_each(|(query, path)| assert_eq!(search(&engine, query)[0].path, *path));
}

#[test]
fn punctuation_is_no_error() {
    let (_vault, engine) = indexed(&[
        ("log.md", "tune_loom_speed failed on 2031-05-09, see LM-204"),
        ("loom.md", "A loom, 2031."),
    ]);
    for query in ["tune_loom_speed", "2031-05-09", "LM-204"] {
        assert_eq!(search(&engine, query)[0].path, "log.md");
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces = [
        "it's", "(", "\"", "“", "NOT", "-", "[", "]", ":", "tag:", "date:", "<", "2031", " ", "é",
        "\u{301}", "图", "\0", "..",
    ];
    for _ in 0..300 {
        let query: String = (0..rng.usize(..7))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect();
        assert!(
            engine.search(&SearchRequest::new(&query)).is_ok(),
            "{query:?}"
        );
    }
}

#[test]
fn words_inside_cjk_text_are_found() {
    let (_vault, engine) = indexed(&[
        ("zh.md", "明天去图书馆还书"),
        ("ja.md", "週末に温泉へ行く"),
        ("ko.md", "도서관에서 책을 읽었다"),
    ]);
    for (query, path) in [
        ("图书馆", "zh.md"),
        ("温泉", "ja.md"),
        ("도서관", "ko.md"),
        ("\"书馆还\"", "zh.md"),
    ] {
        assert_eq!(paths(&by_keyword(&engine, query)), [path]);
    }
}

#[test]
fn accents_match_in_any_form_and_stay_in_the_snippet() {
    let (vault, engine) = indexed(&[
        ("Jalapen\u{303}o.md", "A jalapen\u{303}o is hot."),
        ("b.md", "Mild."),
    ]);
    for query in ["jalapeño", "jalapeno"] {
        let hit = by_keyword(&engine, query).remove(0);
        assert_eq!(
            (hit.snippet.as_str(), &hit.marks[..]),
            ("A jalapeño is hot.", &[[2, 10]][..])
        );
        assert!(
            vault
                .root()
                .join(engine.vault().disk_path(&hit.path))
                .exists()
        );
    }
}

#[test]
fn filters_apply_before_the_cut() {
    let (vault, _) = indexed(&[
        ("Work/a.md", "Budget, with compost in passing."),
        ("Work/b.md", "Lunch; some compost talk."),
    ]);
    (0..300).for_each(|n| {
        vault.write(
            &format!("Garden/{n}.md"),
            format!("compost compost heap {n}"),
        )
    });
    let engine = built(&vault);
    for mode in [Mode::Keyword, Mode::Semantic, Mode::Hybrid] {
        let filters = Filters {
            folder: Some("work/".into()),
            ..Filters::default()
        };
        let hits = engine
            .search(&SearchRequest {
                mode,
                filters,
                limit: 2,
                ..SearchRequest::new("compost")
            })
            .unwrap()
            .hits;
        assert!(
            hits.len() == 2 && hits.iter().all(|hit| hit.path.starts_with("Work/")),
            "{mode:?}"
        );
    }
}

#[test]
fn an_exact_name_comes_first() {
    let (vault, _) = indexed(&[("Pump 4.md", "Serviced in May.")]);
    (0..10).for_each(|n| {
        vault.write(
            &format!("log {n}.md"),
            format!("pump 4 pump 4 pump and 4, day {n}"),
        )
    });
    let engine = built(&vault);
    assert_eq!(search(&engine, "pump 4")[0].path, "Pump 4.md");
    assert_eq!(by_keyword(&engine, "pump 4")[0].path, "Pump 4.md");
}

#[test]
fn operators_narrow_the_hits() {
    let (_vault, engine) = indexed(&[
        (
            "a.md",
            "---\nRating: \"5\"\ndate: 2024-03-02\nby: \"[[Ana Lind]]\"\n---\nsalt glaze in a kiln #pots/fired",
        ),
        (
            "old/b.md",
            "---\nrating: 3\ndate: 2021-01-01\n---\nglaze with salt, gas kiln",
        ),
    ]);
    let only_a = [
        "\"salt glaze\"",
        "kiln -gas",
        "kiln tag:#Pots",
        "-path:old kiln",
        "[rating:>=4]",
        "kiln [by:ana lind]",
        "kiln after:2023",
        "date:2024-03",
    ];
    only_a
        .iter()
        .for_each(|query| assert_eq!(paths(&search(&engine, query)), ["a.md"], "{query}"));
    assert_eq!(
        paths(&search(&engine, "kiln before:2024-03-02")),
        ["old/b.md"]
    );
}

#[test]
fn typos_and_half_typed_words_find_the_note() {
    let (_vault, engine) = indexed(&[
        ("a.md", "The configuration of the thermocouple."),
        ("b.md", "Something else."),
    ]);
    for query in [
        "thermocuople",
        "thremocouple configuration",
        "thermoc",
        "configurati",
    ] {
        assert_eq!(paths(&by_keyword(&engine, query)), ["a.md"], "{query}");
    }
}

#[test]
fn a_note_with_no_vector_yet_does_not_sink() {
    let (vault, engine) = indexed(&[
        ("a.md", "kiln shelf"),
        ("b.md", "wood kiln"),
        ("c.md", "tea"),
    ]);
    vault.write("new.md", "raku kiln burner");
    engine.refresh_text().unwrap();
    let results = engine.search(&SearchRequest::new("raku kiln")).unwrap();
    assert_eq!(
        (results.pending, results.hits[0].path.as_str()),
        (1, "new.md")
    );
}

#[test]
fn templates_rank_below_notes() {
    let (vault, _) = indexed(&[
        ("Templates/t.md", "meeting agenda"),
        ("m.md", "meeting agenda for the kiln crew"),
    ]);
    vault.write(".obsidian/templates.json", r#"{"folder": "Templates"}"#);
    assert_eq!(search(&built(&vault), "meeting agenda")[0].path, "m.md");
}

#[test]
fn a_snippet_starts_with_its_sentence_in_wrapped_text() {
    let (_vault, engine) =
        indexed(&[("a.md", "First. Put glazes low,\nand a cone on each shelf.")]);
    let hit = by_keyword(&engine, "cone").remove(0);
    assert_eq!(
        (hit.snippet.as_str(), hit.line),
        ("Put glazes low, and a cone on each shelf.", 2)
    );
}

#[test]
fn reranking_leaves_a_query_in_another_script_alone() {
    let (_vault, engine) = indexed(&[("a.md", "도서관에서 책을 읽었다"), ("b.md", "도서관")]);
    let reranked = engine
        .search(&SearchRequest {
            rerank: true,
            ..SearchRequest::new("도서관 책")
        })
        .unwrap();
    let scores =
        |hits: Vec<notegraph_query::Hit>| hits.iter().map(|hit| hit.score).collect::<Vec<_>>();
    assert_eq!(scores(reranked.hits), scores(search(&engine, "도서관 책")));
}

#[test]
fn a_snippet_keeps_the_items_of_a_list_apart() {
    let (_vault, engine) =
        indexed(&[("jobs.md", "Teapots:\n- [x] Agree on the shape\n- Deliver\n")]);
    assert_eq!(
        search(&engine, "teapots")[0].snippet,
        "Teapots: Agree on the shape · Deliver"
    );
}

#[test]
fn a_hit_has_the_same_line_and_snippet_whatever_the_line_ends() {
    let hits = ["\n", "\r\n", "\r"].map(|line_end| {
        let text = ["# Pots", "", "Wedge the clay.", "Trim the marzipan foot."].join(line_end);
        let (_vault, engine) = indexed(&[("a.md", &text)]);
        let hit = search(&engine, "marzipan").remove(0);
        (hit.line, hit.snippet)
    });
    assert_eq!(hits[0].0, 4);
    assert_eq!([&hits[1], &hits[2]], [&hits[0]; 2]);
}
