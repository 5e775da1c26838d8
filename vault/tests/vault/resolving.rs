use notegraph_vault::{Resolver, link_key};

#[test]
fn links_resolve_as_in_obsidian() {
    let cases: &[(&[&str], &str, &str, Option<&str>)] = &[
        (&["N.md", "a/N.md"], "n", "a/s.md", Some("N.md")),
        (&["N.md", "a/N.md"], "./N.md", "a/s.md", Some("a/N.md")),
        (&["N.md", "a/N.md"], "../N", "a/s.md", Some("N.md")),
        (
            &["b/N.md", "zzzz/N.md"],
            "N",
            "zzzz/s.md",
            Some("zzzz/N.md"),
        ),
        (
            &["b/N.md", "zzzz/N.md"],
            "N",
            "zzzz/deep/s.md",
            Some("b/N.md"),
        ),
        (&["a/b/N.md", "zzzz/N.md"], "N", "s.md", Some("a/b/N.md")),
        (&["a/b/N.md"], "b/N", "s.md", Some("a/b/N.md")),
        (&["a/b/N.md"], "/b/N", "s.md", None),
        (&["a/b/N.md"], "c/N", "s.md", None),
        (&["v1.2.md"], "v1.2", "s.md", Some("v1.2.md")),
        (&["p.png"], "p", "s.md", None),
        (&["LOUD.MD"], "loud", "s.md", Some("LOUD.MD")),
        (
            &["Jalapeño.md"],
            "JALAPEN\u{303}O",
            "s.md",
            Some("Jalapeño.md"),
        ),
        (&["ΟΔΟΣ.md"], "οδος", "s.md", Some("ΟΔΟΣ.md")),
        (&["a/s.md", "s.md"], "", "a/s.md", Some("a/s.md")),
    ];
    for &(files, target, source, expected) in cases {
        assert_eq!(
            Resolver::new(files).resolve(target, source),
            expected,
            "[[{target}]] in {source}"
        );
        if let Some(path) = expected.filter(|_| !target.is_empty()) {
            assert_eq!(link_key(target), link_key(path));
        }
    }
}

#[test]
fn a_new_file_can_capture_a_link() {
    let mut resolver = Resolver::new(["deep/N.md"]);
    resolver.insert("N.md");
    assert_eq!(resolver.resolve("N", "deep/s.md"), Some("N.md"));
    resolver.remove("N.md");
    assert_eq!(resolver.resolve("N", "deep/s.md"), Some("deep/N.md"));
}

#[test]
fn the_choice_among_many_namesakes_is_that_of_a_plain_search() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut path = |name: &str| {
        let folders = (0..rng.usize(..4)).map(|_| rng.choice(["a/", "ab/", "b/", "cab/"]).unwrap());
        folders.collect::<String>() + name
    };
    let mut files: Vec<String> = (0..40).map(|_| path("n.png")).collect();
    files.retain(|file| file != "n.png");
    files.sort_by_key(|file| (file.len(), file.clone()));
    let resolver = Resolver::new(&files);
    for _ in 0..2000 {
        let target = path("n.png");
        let source = path("s.md");
        let folder = notegraph_vault::path::parent(&source);
        let mut matching = files.iter().filter(|file| file.ends_with(&target));
        let exact = files.iter().find(|file| **file == target);
        let nearby = matching.clone().find(|file| file.starts_with(folder));
        let expected = exact.or(nearby).or(matching.next()).map(String::as_str);
        assert_eq!(
            resolver.resolve(&target, &source),
            expected,
            "{target} in {source}"
        );
    }
}
