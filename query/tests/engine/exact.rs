//! Exact search, `OR`, pasted commands, several phrasings and the filters' own messages.

use notegraph_query::{Engine, Filters, Mode, SearchRequest, SearchResults, WhyRequest};

use crate::{by_keyword, indexed, paths, search};

fn request(mode: Mode, query: &str) -> SearchRequest {
    SearchRequest {
        mode,
        ..SearchRequest::new(query)
    }
}

fn lines(results: &SearchResults) -> Vec<String> {
    let hits = results.hits.iter();
    hits.map(|hit| format!("{}:{}:{}", hit.path, hit.line, hit.snippet))
        .collect()
}

fn sorted_paths(engine: &Engine, query: &str) -> Vec<String> {
    let hits = by_keyword(engine, query).into_iter();
    let mut paths: Vec<_> = hits.map(|hit| hit.path).collect();
    paths.sort();
    paths
}

#[test]
fn exact_search_lists_every_line_of_the_visible_notes() {
    let (vault, engine) = indexed(&[
        ("b/two.md", "é a.b(1) and a.b(1)\r\naxb(1)\r\nA.B(1)\r\n"),
        (
            "a.md",
            "---\ncall: a.b(1)\n---\n```\n  a.b(1)\n```\ncafe\u{301}",
        ),
        ("secret.md", "a.b(1)"),
    ]);
    vault.write("secret.md", "---\nai: deny\n---\na.b(1)");
    let literal = request(Mode::Literal, "a.b(1)");
    let found = engine.search(&literal).unwrap();
    let expected = [
        "a.md:2:call: a.b(1)",
        "a.md:5:  a.b(1)",
        "b/two.md:1:é a.b(1) and a.b(1)",
    ];
    assert_eq!(lines(&found), expected);
    assert_eq!(found.hits[2].marks, [[2, 8], [13, 19]]);

    let total = |request: SearchRequest| engine.search(&request).unwrap().total.unwrap();
    assert_eq!(
        total(SearchRequest {
            ignore_case: true,
            ..literal.clone()
        }),
        4
    );
    assert_eq!(total(request(Mode::Regex, r"^a.b\(\d\)$")), 1);
    assert_eq!(total(request(Mode::Literal, "café")), 1);
    let filters = Filters {
        folder: Some("b".into()),
        ..Filters::default()
    };
    assert_eq!(
        total(SearchRequest {
            filters,
            ..literal.clone()
        }),
        1
    );

    let first = engine
        .search(&SearchRequest {
            limit: 1,
            ..literal
        })
        .unwrap();
    assert_eq!(lines(&first), expected[..1]);
    assert_eq!(first.total, Some(3));
}

#[test]
fn a_long_line_is_cut_around_its_match() {
    let text = format!("{0} kiln {0}", "é".repeat(50_000));
    let (_vault, engine) = indexed(&[("long.md", &text)]);
    let found = engine.search(&request(Mode::Literal, "kiln")).unwrap();
    let hit = &found.hits[0];
    let characters: Vec<char> = hit.snippet.chars().collect();
    let [start, end] = hit.marks[0];
    assert_eq!(String::from_iter(&characters[start..end]), "kiln");
    assert!(characters.len() < 1_000 && hit.snippet.starts_with('…') && hit.snippet.ends_with('…'));
}

#[test]
fn a_bad_regular_expression_is_refused_with_its_mistake() {
    let (_vault, engine) = indexed(&[("a.md", &"a".repeat(60))]);
    let refusal = |query| {
        engine
            .search(&request(Mode::Regex, query))
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal("kiln(s"),
        "the regular expression has a mistake:\n    kiln(s\n        ^\nunclosed group"
    );
    assert!(refusal(r"(a)\1").contains("backreferences are not supported"));
    assert!(refusal(r"((a{100}){100}){100}").contains("too large"));
    assert!(refusal(r"a\nb").contains("line end"));
    assert!(refusal("").contains("nothing to search for"));
    let backtracking = engine.search(&request(Mode::Regex, "(a+)+b")).unwrap();
    assert_eq!(backtracking.total, Some(0));
}

#[test]
fn or_joins_tests_phrases_and_words() {
    let (_vault, engine) = indexed(&[
        ("a.md", "#red salt glaze"),
        ("b.md", "#blue raku glaze"),
        ("c.md", "#green glaze with salt"),
    ]);
    for query in [
        "tag:red OR tag:blue",
        "glaze (tag:red OR tag:blue)",
        r#""salt glaze" OR raku"#,
        "tag:red OR raku",
        "glaze red OR blue",
        "tag:red OR -salt",
    ] {
        assert_eq!(sorted_paths(&engine, query), ["a.md", "b.md"], "{query}");
    }
    assert!(
        search(&engine, "raku OR porcelain")
            .iter()
            .all(|hit| !hit.weak)
    );
}

#[test]
fn a_pasted_command_finds_the_note_that_holds_it() {
    let (_vault, engine) = indexed(&[
        (
            "Clean.md",
            "Plenty of other words stand here first.\n\nThen run `rm -rf build`.",
        ),
        (
            "Ports.md",
            "A long list of things.\n```\nlsof -i :3000\n```",
        ),
        ("Docker.md", "Start a shell: docker run --rm -it ubuntu"),
        (
            "Log.md",
            "It printed [Errno 111] Connection refused, and stopped.",
        ),
        (
            "Build.md",
            "build build rm lsof 3000 docker run ubuntu connection refused",
        ),
        ("Gas.md", "The kiln burns gas.\n-gas bill"),
        ("Wood.md", "The kiln burns wood."),
    ]);
    for (query, path) in [
        ("rm -rf build", "Clean.md"),
        ("what does rm -rf do?", "Clean.md"),
        ("what is the meaning of -rf?", "Clean.md"),
        ("lsof -i :3000", "Ports.md"),
        ("docker run -it ubuntu", "Docker.md"),
        ("[Errno 111] Connection refused", "Log.md"),
    ] {
        let hits = search(&engine, query);
        assert_eq!((&*hits[0].path, hits[0].weak), (path, false), "{query}");
    }
    assert_eq!(sorted_paths(&engine, "kiln -gas"), ["Wood.md"]);
    assert_eq!(
        sorted_paths(&engine, r#"rm -"rf""#),
        ["Build.md", "Docker.md"]
    );
}

#[test]
fn a_hidden_note_does_not_turn_an_exclusion_into_an_option() {
    let (vault, engine) = indexed(&[("Gas.md", "kiln gas"), ("Secret.md", "kiln -gas")]);
    vault.write("Secret.md", "---\nai: deny\n---\nkiln -gas");
    assert!(by_keyword(&engine, "kiln -gas").is_empty());
}

#[test]
fn an_unknown_folder_or_tag_is_named_with_the_nearest_visible_one() {
    let (vault, engine) = indexed(&[
        ("Home/Recipes/soup.md", "soup #cooking"),
        ("Recipez/secret.md", "soup #cookinq"),
    ]);
    vault.write("Recipez/secret.md", "---\nai: deny\n---\nsoup #cookinq");
    let warnings = |query: &str, folder: &str| {
        let filters = Filters {
            folder: Some(folder.into()),
            ..Filters::default()
        };
        let request = SearchRequest {
            filters,
            ..SearchRequest::new(query)
        };
        engine.search(&request).unwrap().warnings
    };
    assert!(warnings("soup tag:cooking -tag:nope", "home").is_empty());
    assert_eq!(
        warnings("tag:cookinq OR tag:xyz", "Recipez"),
        [
            "no note is in a folder `Recipez`; the closest is `Home/Recipes`",
            "no note has the tag `cookinq`; the closest is `cooking`",
            "no note has the tag `xyz`",
        ]
    );
}

#[test]
fn phrasings_are_fused_under_the_filters_of_the_query() {
    let (_vault, engine) = indexed(&[
        ("both.md", "#pots kiln oven"),
        ("kiln.md", "#pots kiln and other words"),
        ("oven.md", "#pots oven and other words"),
        ("bread.md", "oven oven"),
    ]);
    let found = engine.search(&SearchRequest {
        also: vec!["oven".into()],
        ..request(Mode::Keyword, "kiln tag:pots")
    });
    let hits = found.unwrap().hits;
    let mut paths = paths(&hits);
    paths.sort_unstable();
    assert_eq!(paths, ["both.md", "kiln.md", "oven.md"]);
    assert_eq!(hits[0].path, "both.md");
}

#[test]
fn why_names_the_filters_that_leave_a_note_out() {
    let (_vault, engine) = indexed(&[("Old/kiln.md", "gas kiln #pots"), ("New/a.md", "kiln")]);
    let why = engine.why(&WhyRequest {
        note: "kiln".into(),
        query: Some("kiln tag:pots -gas tag:a OR tag:b".into()),
        filters: Filters {
            folder: Some("New".into()),
            ..Filters::default()
        },
    });
    let excluded_by = why.unwrap().ranking.unwrap().excluded_by;
    assert_eq!(excluded_by, ["folder New", "-gas", "tag:a OR tag:b"]);
}
