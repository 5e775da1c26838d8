//! Puts one note among topics that were found without it.

use super::{Topic, Topics};

/// A note stays in its topic while that has this share of the votes that the best one has.
const STAYING_SHARE: f32 = 0.5;
/// A single tie is too little to put a note in a topic.
const MIN_VOTES: usize = 2;

impl Topics {
    /// Puts the note at `path` where most of the `voters` are, on each level. They are the paths of
    /// the notes that it is tied to. A topic keeps its central notes, and its label.
    pub fn place(&mut self, path: &str, voters: &[&str]) {
        let is_sorted = place_among(&mut self.topics, path, voters);
        self.unsorted.retain(|other| other != path);
        if !is_sorted {
            let at = self.unsorted.partition_point(|other| other.as_str() < path);
            self.unsorted.insert(at, path.to_owned());
        }
    }
}

/// Returns whether the note is in one of `topics`.
fn place_among(topics: &mut [Topic], path: &str, voters: &[&str]) -> bool {
    let votes_for = |topic: &Topic| {
        let is_member = |voter: &&&str| topic.notes.iter().any(|member| member == **voter);
        voters.iter().filter(is_member).count()
    };
    let votes: Vec<usize> = topics.iter().map(votes_for).collect();
    let best = (0..topics.len()).rev().max_by_key(|&at| votes[at]);
    let best = best.filter(|&at| votes[at] >= MIN_VOTES);
    let current = topics.iter().position(|topic| has(&topic.notes, path));
    let stays = |&at: &usize| {
        let best_votes = best.map_or(0, |best| votes[best]);
        is_anchor(&topics[at], path) || votes[at] as f32 >= STAYING_SHARE * best_votes as f32
    };
    let Some(chosen) = current.filter(stays).or(best) else {
        return false;
    };
    if current != Some(chosen) {
        if let Some(current) = current {
            remove(&mut topics[current], path);
        }
        topics[chosen].notes.push(path.to_owned());
        topics[chosen].size += 1;
    }
    place_among(&mut topics[chosen].subtopics, path, voters);
    topics.sort_by_key(|topic| std::cmp::Reverse(topic.size));
    true
}

fn has(paths: &[String], path: &str) -> bool {
    paths.iter().any(|other| other == path)
}

/// Whether the topic, or one beneath it, is described by this note.
fn is_anchor(topic: &Topic, path: &str) -> bool {
    has(&topic.central, path)
        || topic.overview.iter().any(|quote| quote.path == path)
        || topic.bridges.iter().any(|bridge| bridge.from == path)
        || topic.subtopics.iter().any(|part| is_anchor(part, path))
}

fn remove(topic: &mut Topic, path: &str) {
    topic.notes.retain(|other| other != path);
    topic.size = topic.notes.len();
    for part in &mut topic.subtopics {
        remove(part, path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn topic(id: &str, notes: &[&str]) -> Topic {
        let notes: Vec<String> = notes.iter().map(|&note| note.to_owned()).collect();
        Topic {
            id: id.to_owned(),
            label: id.to_owned(),
            size: notes.len(),
            terms: Vec::new(),
            central: notes[..1].to_vec(),
            overview: Vec::new(),
            bridges: Vec::new(),
            notes,
            subtopics: Vec::new(),
        }
    }

    #[test]
    fn a_note_goes_where_its_ties_are_unless_its_topic_rests_on_it() {
        let mut topics = Topics {
            topics: vec![topic("t1", &["a", "b", "c"]), topic("t2", &["x", "y", "z"])],
            unsorted: Vec::new(),
        };
        topics.place("new", &["x", "y", "a"]);
        topics.place("loose", &["x"]);
        topics.place("b", &["x", "y", "a"]);
        topics.place("c", &["x", "y", "z", "a"]);
        topics.place("a", &["x", "y", "z"]);
        let expected = [
            topic("t2", &["x", "y", "z", "new", "c"]),
            topic("t1", &["a", "b"]),
        ];
        assert_eq!(topics.topics, expected);
        assert_eq!(topics.unsorted, ["loose"]);
    }
}
