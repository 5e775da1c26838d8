//! In a large vault, a save is taken into the topics that there are.

use notegraph_graph::topics::Topic;
use notegraph_indexer::testing::Scratch;
use notegraph_query::{Engine, TopicsRequest};

use crate::built;

const SUBJECTS: [&str; 2] = ["kiln", "loom"];

fn about(subject: &str, rng: &mut fastrand::Rng) -> String {
    let words = (0..12).map(|_| format!("{subject}{} ", rng.alphabetic().to_ascii_lowercase()));
    format!("{}.", words.collect::<String>())
}

fn topics(engine: &Engine) -> Vec<Topic> {
    engine.refresh().unwrap();
    engine.topics(&TopicsRequest::default()).unwrap().topics
}

#[test]
fn a_saved_note_is_placed_and_a_hidden_one_leaves() {
    let mut rng = fastrand::Rng::with_seed(1);
    let vault = Scratch::new(&[]);
    for number in 0..1000 {
        let subject = SUBJECTS[number % 2];
        vault.write(&format!("{subject}/{number}.md"), about(subject, &mut rng));
    }
    let engine = built(&vault);
    let before = topics(&engine);
    let holding = |topics: &[Topic], path: &str| {
        let mut holding = topics
            .iter()
            .filter(|it| it.notes.iter().any(|note| note == path));
        holding.next().cloned()
    };

    vault.write("new.md", about("loom", &mut rng));
    let after = topics(&engine);
    let topic = holding(&after, "new.md").unwrap();
    assert!(topic.central.iter().all(|path| path.starts_with("loom/")));
    let old = before.iter().find(|old| old.id == topic.id).unwrap();
    assert_eq!(topic.notes, [&old.notes[..], &["new.md".into()]].concat());

    let quote = &topic.overview[0];
    vault.write(&quote.path, about("loom", &mut rng));
    let topic = holding(&topics(&engine), &quote.path).unwrap();
    assert!(!topic.overview.contains(quote));

    vault.write("new.md", "ai: deny");
    let listed = engine.topics(&TopicsRequest::default()).unwrap().topics;
    assert_eq!(holding(&listed, "new.md"), None);
}
