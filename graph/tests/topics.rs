//! Topics of generated vaults whose subjects are known.

use std::collections::HashMap;

use notegraph_graph::topics::{Corpus, Memory, Nearest, Note, Topics, find};

const SUBJECTS: [&str; 6] = ["bread", "sailing", "chess", "tides", "violin", "pottery"];

fn words(text: &str) -> Vec<String> {
    vec![text.to_lowercase()]
}

/// Note `n` is about subject `n % 6`: it names it, and draws two thirds of its words from that subject's own.
fn note(n: u64, seed: u64) -> (Note, String) {
    let mut rng = fastrand::Rng::with_seed(n + seed * 1000);
    let subject = SUBJECTS[n as usize % SUBJECTS.len()];
    let mut text = format!("The {subject} and the {subject}.");
    for _ in 0..30 {
        let source = if rng.u8(..3) == 0 {
            SUBJECTS[rng.u8(..6) as usize]
        } else {
            subject
        };
        text += &format!(
            " {}{}{}",
            &source[..3],
            rng.char('a'..='e'),
            rng.char('a'..='h')
        );
    }
    (
        Note {
            key: n,
            path: format!("{n}.md"),
            title: n.to_string(),
            ..Note::default()
        },
        text,
    )
}

fn topics_of(
    notes: Vec<(Note, String)>,
    links: &[(u32, u32)],
    memory: &Memory,
) -> (Topics, Memory) {
    let nearest: Vec<Nearest> = vec![None; notes.len()];
    let (notes, texts): (Vec<_>, Vec<_>) = notes.into_iter().unzip();
    find(
        &Corpus::new(notes, texts, links.to_vec(), words),
        &nearest,
        memory,
    )
}

fn ids(topics: &Topics) -> HashMap<&String, &String> {
    topics
        .topics
        .iter()
        .flat_map(|topic| topic.notes.iter().map(move |path| (path, &topic.id)))
        .collect()
}

fn vault(len: u64) -> Vec<(Note, String)> {
    (0..len).map(|n| note(n, 0)).collect()
}

#[test]
fn words_alone_find_and_name_the_subjects() {
    let (found, _) = topics_of(vault(180), &[], &Memory::default());
    assert_eq!((found.topics.len(), found.unsorted.len()), (6, 0));
    for topic in &found.topics {
        for path in &topic.notes {
            let n: usize = path.trim_end_matches(".md").parse().unwrap();
            assert_eq!(topic.label.to_lowercase(), SUBJECTS[n % 6], "{path}");
        }
        assert!(
            topic
                .subtopics
                .iter()
                .flat_map(|part| &part.notes)
                .all(|path| topic.notes.contains(path))
        );
    }
    assert_eq!(found, topics_of(vault(180), &[], &Memory::default()).0);
}

#[test]
fn links_alone_find_topics_with_their_centres_and_bridges() {
    let blank = |n: u64| {
        (
            Note {
                title: ["Kettle", "Oven"]
                    .get(n as usize)
                    .unwrap_or(&"")
                    .to_string(),
                ..note(n, 0).0
            },
            String::new(),
        )
    };
    let mut links: Vec<_> = (2..12).flat_map(|n| [(n, n % 2), (n % 2, n)]).collect();
    links.push((0, 3));
    let (found, _) = topics_of((0..13).map(blank).collect(), &links, &Memory::default());
    let [kettle, oven] = &found.topics[..] else {
        panic!("{found:?}")
    };
    assert_eq!(
        (&*kettle.label, &*kettle.central[0], &*oven.label),
        ("Kettle", "0.md", "Oven")
    );
    let bridge = &kettle.bridges[0];
    assert_eq!(
        (&bridge.topic, &*bridge.from, &*bridge.to),
        (&oven.id, "0.md", "3.md")
    );
    assert_eq!(found.unsorted, ["12.md"]);
}

#[test]
fn ids_outlast_edits_and_are_never_given_to_another_subject() {
    let (before, memory) = topics_of(vault(180), &[], &Memory::default());
    // One subject goes, others grow, some notes are rewritten, and the order changes.
    let edited = (0..200)
        .rev()
        .filter(|n| n % 6 != 0)
        .map(|n| note(n, u64::from(n % 10 == 1)));
    let (after, memory) = topics_of(edited.collect(), &[], &memory);
    let (old, new) = (ids(&before), ids(&after));
    assert!(
        new.iter()
            .all(|(path, id)| old.get(path).is_none_or(|was| was == id))
    );

    let (again, _) = topics_of(vault(180), &[], &memory);
    let returned = ids(&again)[&"0.md".to_owned()];
    assert!(
        before
            .all()
            .iter()
            .chain(&after.all())
            .all(|topic| topic.id != *returned)
    );
}

#[test]
fn a_class_names_a_topic_before_its_best_linked_member() {
    let titles = [
        "Blue Train",
        "Albums",
        "Jazz",
        "Coltrane",
        "Kettle",
        "Tea",
        "Cup",
        "Pot",
    ];
    let notes = titles.iter().zip(0..).map(|(title, n)| {
        let classes = Vec::from_iter((n == 0).then(|| "Albums".to_owned()));
        (
            Note {
                title: (*title).to_owned(),
                classes,
                ..note(n, 0).0
            },
            String::new(),
        )
    });
    let links = [(0, 1), (0, 2), (0, 3), (4, 5), (4, 6), (4, 7)];
    let (found, _) = topics_of(notes.collect(), &links, &Memory::default());
    assert!(found.topics[0].label.starts_with("Albums"), "{found:?}");
}

#[test]
fn tiny_vaults_have_no_topics() {
    for len in 0..3 {
        let (found, _) = topics_of(vault(len), &[], &Memory::default());
        assert_eq!(
            (found.topics.len(), found.unsorted.len()),
            (0, len as usize)
        );
    }
}

#[test]
fn text_past_the_limit_is_ignored() {
    let after = |blanks: usize| {
        let notes = vault(60)
            .into_iter()
            .map(|(note, text)| (note, " ".repeat(blanks) + &text));
        topics_of(notes.collect(), &[], &Memory::default())
            .0
            .topics
            .len()
    };
    assert!(after((32 << 10) - 300) > 0 && after(32 << 10) == 0);
    let limits = [4096, 4097, 131_072, 131_073].map(Corpus::text_limit);
    assert_eq!(limits, [32 << 10, (128 << 20) / 4097, 1 << 10, 1 << 10]);
}
