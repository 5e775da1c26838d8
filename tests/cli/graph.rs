//! Walking and exporting the graph.

use serde_json::{Value, json};

use crate::harness::Sandbox;

const NOTES: &[(&str, &str)] = &[
    (
        "Boat.md",
        "---\ntype: project\ndown: \"[[Hull]]\"\n---\nSee [[#Plan]] and ![[plan.png]].\n# Plan",
    ),
    ("Hull.md", "Plank it in larch. Then [[Caulking]] follows."),
    ("Rigging.md", "---\nup: \"[[Boat]]\"\ntags: [rope]\n---\n"),
    (
        "Mast.md",
        "---\ncategories: [\"[[Spar]]\"]\n---\nup:: [[Rigging]]\nneeds:: [[Timber]]",
    ),
    ("Spar.md", "is-a:: [[Fitting]]"),
    (
        "Cleat.md",
        "---\ntype: Fitting\n---\nBolt it to the hull. #Rope",
    ),
    ("Fitting.md", ""),
    ("Timber.md", "needs:: [[Sawmill]]"),
    ("Sawmill.md", ""),
    (
        "Templates/Part.md",
        "---\ntype: Fitting\n---\n[[{{title}}]]",
    ),
    ("plan.png", ""),
];

fn nodes(vault: &Sandbox, args: &[&str]) -> String {
    let graph = vault.json(&[&["graph"], args].concat());
    let paths = graph["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|node| node["path"].as_str().unwrap());
    paths
        .map(|path| path.trim_end_matches(".md"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn everything_under_a_project_is_one_query() {
    let vault = Sandbox::new(NOTES);
    let expected = "Boat.md\n  Hull.md  down →\n  Rigging.md  ← up\n    Mast.md  ← up\n";
    assert_eq!(
        vault
            .run(&["graph", "neighbors", "boat", "--relation", "down"])
            .stdout,
        expected
    );
    assert_eq!(
        nodes(
            &vault,
            &[
                "neighbors",
                "Boat",
                "-r",
                "up",
                "--direction",
                "in",
                "--depth",
                "1"
            ]
        ),
        "Boat Hull Rigging"
    );
    assert_eq!(
        nodes(
            &vault,
            &["neighbors", "Boat", "-r", "descendants", "--class", "spar"]
        ),
        "Boat Mast"
    );
    assert_eq!(
        vault.json(&["graph", "neighbors", "Boat", "--limit", "1"])["truncated"],
        true
    );
}

#[test]
fn the_vault_declares_its_own_relations() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(
        nodes(&vault, &["neighbors", "Mast", "-r", "needs"]),
        "Mast Timber"
    );
    vault.write(
        "_notegraph.md",
        "---\nrelations:\n  - needs / needed-by / transitive\n---\n",
    );
    assert_eq!(
        nodes(&vault, &["neighbors", "Sawmill", "-r", "Needed by"]),
        "Sawmill Timber Mast"
    );
    let needs = json!({ "name": "needs", "inverse": "needed-by", "transitive": true, "links": 2 });
    assert_eq!(vault.json(&["graph", "ontology"])["relations"][0], needs);
}

#[test]
fn a_class_holds_its_subclasses_and_no_template() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(nodes(&vault, &["class", "fitting"]), "Cleat Mast");
    assert_eq!(nodes(&vault, &["class", "Project"]), "Boat");
    let ran = vault.run(&["graph", "class", "projcet"]);
    assert!(
        ran.code == 2 && ran.stderr.contains("closest are `project`"),
        "{ran:?}"
    );
}

#[test]
fn a_cycle_is_reported_and_ends_the_walk() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(vault.run(&["graph", "cycles"]).code, 1);
    vault.write("Boat.md", "up:: [[Mast]]");
    let cycle = json!([{ "relation": "up", "notes": ["Boat.md", "Mast.md", "Rigging.md"] }]);
    assert_eq!(vault.json(&["graph", "cycles"])["cycles"], cycle);
    assert_eq!(
        vault.json(&["graph", "neighbors", "Boat", "-r", "down"])["cycles"],
        cycle
    );
}

#[test]
fn a_path_gives_the_sentence_of_each_step() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(
        nodes(&vault, &["path", "Hull", "Timber"]),
        "Hull Boat Rigging Mast Timber"
    );
    assert_eq!(
        vault
            .run(&["graph", "path", "Hull", "Timber", "--direction", "out"])
            .code,
        1
    );
    assert_eq!(vault.run(&["graph", "path", "Hull", "Hull"]).code, 0);
    assert_eq!(
        nodes(&vault, &["path", "Cleat", "Rigging", "--kind", "tag"]),
        "Cleat #rope Rigging"
    );
    let mention = json!({ "from": "Cleat.md", "to": "Hull.md", "kind": "mention", "sentence": "Bolt it to the hull." });
    assert_eq!(
        vault.json(&["graph", "path", "Hull", "Cleat", "--kind", "mention"])["edges"],
        json!([mention])
    );
}

#[test]
fn a_link_to_a_missing_heading_or_block_is_broken() {
    let links = "# Own\n[[Hull#Keel]] [[Hull#^plank]] [[#Own]] [[Log#Gone]]\n[[Hull#Mast]]\n[[Hull#^rib]] [[#Gone]]\n";
    let vault = Sandbox::new(&[
        ("Boat.md", links),
        ("Hull.md", "# Keel\nOak. ^plank\n"),
        ("Log.md", "---\nai: deny\n---\n"),
    ]);
    let expected = "Missing headings and blocks\nBoat.md#Gone\n  Boat.md:4\nHull.md#^rib\n  Boat.md:4\nHull.md#Mast\n  Boat.md:3\n";
    assert_eq!(vault.run(&["graph", "broken"]).stdout, expected);
}

#[test]
fn an_export_with_json_is_one_line_of_json() {
    let vault = Sandbox::new(NOTES);
    for more in [
        &[][..],
        &["--format", "dot"],
        &["--format", "canvas"],
        &["-o", "all.dot"],
    ] {
        let printed = vault
            .run(&[&["--json", "graph", "export"], more].concat())
            .stdout;
        assert_eq!(printed.lines().count(), 1, "{more:?}");
        assert!(
            serde_json::from_str::<serde_json::Value>(&printed)
                .unwrap()
                .get("edges")
                .is_some()
        );
    }
}

#[test]
fn an_export_to_an_unknown_extension_lists_the_formats() {
    let vault = Sandbox::new(NOTES);
    for file in ["g.png", "g.SVG", "g.json.gz"] {
        let ran = vault.run(&["graph", "export", "-o", file]);
        assert_eq!(ran.code, 2);
        for format in ["json", "graphml", "dot", "mermaid", "canvas"] {
            assert!(ran.stderr.contains(format), "{ran:?}");
        }
        assert!(!vault.root().join(file).exists());
    }
    for chosen in [&["g.json"][..], &["g"], &["g.txt", "--format", "dot"]] {
        let ran = vault.run(&[&["graph", "export", "-o"], chosen].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
    }
}

#[test]
fn a_link_to_a_missing_heading_has_its_line_whatever_the_line_ends() {
    let vault = Sandbox::new(&[("a.md", "# H\r[[#H]]\r\n\n[[#Gone]]\r[[#^gone]]")]);
    let edges = vault.json(&["graph", "broken"])["edges"].take();
    let lines: Vec<_> = edges
        .as_array()
        .unwrap()
        .iter()
        .map(|edge| &edge["line"])
        .collect();
    assert_eq!(lines, [4, 5]);
}

#[test]
fn a_broken_link_resolves_when_its_note_appears() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(
        vault.run(&["graph", "broken"]).stdout,
        "Missing notes\nCaulking\n  Hull.md:1\n"
    );
    vault.write("jobs/Caulking.md", "");
    assert_eq!(vault.run(&["graph", "broken"]).code, 1);
    assert_eq!(
        vault.run(&["graph", "backlinks", "caulking"]).stdout,
        "Hull.md:1  Then [[Caulking]] follows.\n"
    );
}

#[test]
fn links_backlinks_and_orphans() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(
        vault.run(&["graph", "links", "Boat"]).stdout,
        "Boat.md:3  down → Hull.md\nBoat.md:5  embed → plan.png\n"
    );
    assert_eq!(nodes(&vault, &["backlinks", "plan.png"]), "plan.png Boat");
    assert_eq!(vault.run(&["graph", "orphans"]).stdout, "Cleat.md\n");
    let ran = vault.run(&["graph", "links", "Riging"]);
    assert!(
        ran.code == 2 && ran.stderr.contains("Rigging.md"),
        "{ran:?}"
    );
}

#[test]
fn an_export_takes_its_format_from_the_file_and_replaces_none() {
    let vault = Sandbox::new(NOTES);
    assert_eq!(
        vault
            .run(&["graph", "export", "Boat", "-o", "Boat.canvas"])
            .code,
        0
    );
    let written = std::fs::read_to_string(vault.root().join("Boat.canvas")).unwrap();
    let canvas: Value = serde_json::from_str(&written).unwrap();
    let files: Vec<_> = canvas["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|node| &node["file"])
        .collect();
    assert_eq!(files, ["Boat.md", "Hull.md", "Rigging.md"]);

    assert_eq!(vault.run(&["graph", "export", "-o", "Boat.canvas"]).code, 2);
    assert_eq!(
        std::fs::read_to_string(vault.root().join("Boat.canvas")).unwrap(),
        written
    );
    assert_eq!(
        nodes(&vault, &["export", "--relation", "needs"]),
        "Mast Timber Sawmill"
    );
    assert_eq!(
        nodes(
            &vault,
            &[
                "export",
                "--class",
                "spar",
                "--all-targets",
                "--kind",
                "link,tag"
            ]
        ),
        "Mast"
    );
}
