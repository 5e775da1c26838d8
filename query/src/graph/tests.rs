//! What holds for the graph and the topics whatever happens to the vault.

use notegraph_graph::EdgeKind;
use notegraph_graph::export::Format;
use notegraph_indexer::testing::Scratch;
use notegraph_vault::Home;

use crate::{EdgeFilter, Engine, ExportRequest, NeighborsRequest, PathRequest, TopicsRequest};

fn open(vault: &Scratch, home: &Home) -> Engine {
    let engine = Engine::open_with(&vault.root(), home, vault.options()).unwrap();
    engine.refresh().unwrap();
    engine
}

fn every_edge() -> EdgeFilter {
    EdgeFilter {
        kinds: EdgeKind::ALL.into(),
        all_targets: true,
        ..EdgeFilter::default()
    }
}

fn export(engine: &Engine, format: Format) -> String {
    engine
        .export_graph(&ExportRequest {
            format,
            edges: every_edge(),
            ..ExportRequest::default()
        })
        .unwrap()
        .text
}

#[test]
fn any_history_of_edits_gives_the_graph_of_a_fresh_build() {
    const NAMES: [&str; 6] = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Oak"];
    let mut rng = fastrand::Rng::with_seed(7);
    let vault = Scratch::new(&[("Always.md", "[[Oak]]")]);
    let live = open(&vault, &vault.home());
    for step in 0..32 {
        let mut name = || NAMES[rng.usize(..NAMES.len())];
        let (path, other) = (format!("{}.md", name()), format!("wood/{}.md", name()));
        let text = format!(
            "up:: [[{}]]\n![[{}]] by the {} in Great {} Forest #{}",
            name(),
            name(),
            name(),
            name(),
            name()
        );
        let exists = vault.root().join(&path).exists();
        match rng.u8(..6) {
            0 if exists => vault.remove(&path),
            1 | 2 if exists => vault.rename(&path, &other),
            3 => vault.write(&other, format!("---\nai: deny\n---\n{text}")),
            _ => vault.write(&path, text),
        }
        live.refresh().unwrap();
        let graph = export(&live, Format::Json);
        if step % 4 == 3 {
            let home = tempfile::tempdir().unwrap();
            let fresh = open(&vault, &Home::at(home.path()));
            assert_eq!(graph, export(&fresh, Format::Json), "step {step}");
            assert_eq!(
                live.ontology().unwrap(),
                fresh.ontology().unwrap(),
                "step {step}"
            );
        }
    }
}

#[test]
fn a_note_hidden_since_the_last_index_is_no_node_step_class_or_word() {
    let member = "---\ncategories: \"[[Marzipan]]\"\n---\nup:: [[Marzipan]]\nAlmonds go into [[Marzipan|marzipan]] cake.";
    let hub = "Marzipan is sugar and almonds, ground together finely. #marzipan [[Cake 1]] [[Nowhere marzipan]]";
    let vault = Scratch::new(&[
        ("Marzipan.md", hub),
        ("Cake 1.md", member),
        ("Cake 2.md", member),
        ("Cake 3.md", member),
    ]);
    let engine = open(&vault, &vault.home());
    // An edge may quote a visible note's sentence, link and all, so sentences are left out here.
    let answers = || {
        let around = NeighborsRequest {
            note: "Cake 1".into(),
            edges: every_edge(),
            depth: Some(3),
            ..Default::default()
        };
        let path = PathRequest {
            from: "Cake 1".into(),
            to: "Cake 2".into(),
            edges: EdgeFilter::default(),
        };
        let graphs = [
            engine.neighbors(&around),
            engine.path(&path),
            engine.links("Cake 1"),
            engine.backlinks("Cake 1"),
            engine.broken_links(),
        ];
        let mut answers: Vec<_> = graphs
            .into_iter()
            .map(|graph| format!("{:?}", graph.unwrap().nodes))
            .collect();
        answers.push(format!(
            "{:?}",
            engine.topics(&TopicsRequest::default()).unwrap()
        ));
        answers.push(format!("{:?}", engine.ontology().unwrap()));
        answers.extend(
            [Format::Dot, Format::Mermaid, Format::Canvas].map(|format| export(&engine, format)),
        );
        answers.into_iter().map(|answer| answer.to_lowercase())
    };
    answers().for_each(|answer| assert!(answer.contains("marzipan"), "{answer}"));
    vault.write("Marzipan.md", format!("---\nai: deny\n---\n{hub}"));
    answers().for_each(|answer| assert!(!answer.contains("marzipan"), "{answer}"));
    engine.refresh().unwrap();
    answers().for_each(|answer| assert!(!answer.contains("marzipan"), "{answer}"));
}
