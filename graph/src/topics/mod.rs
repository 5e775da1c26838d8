//! Topics: groups of notes that link to each other or say similar things, with names that their
//! author would use.
//!
//! A [`Corpus`] takes the notes in. [`find`] ties each note to those that it links to and those
//! nearest in words and in meaning, splits that network with Leiden, splits the larger parts again,
//! and labels each part. A [`Memory`] of the last result keeps notes and ids in place.

mod corpus;
mod labels;
mod leiden;
mod memory;
mod network;
mod partition;
mod phrases;
mod placing;
mod ties;
mod tree;

pub use corpus::{Corpus, Note};
pub use memory::Memory;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use ties::{NEAREST, Nearest};
pub use tree::find;

/// The topics of a vault.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Topics {
    /// The top-level topics, largest first. No note is in two.
    pub topics: Vec<Topic>,
    /// Notes that are tied to no topic.
    pub unsorted: Vec<String>,
}

/// Three or more notes that belong together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Topic {
    /// `t1`, `t2`…: stays the same while the vault changes, and is never given to another topic.
    pub id: String,
    /// A name, made of the titles, tags and words that set these notes apart.
    pub label: String,
    /// How many notes it has.
    pub size: usize,
    /// The phrases that set it apart, the most telling first.
    pub terms: Vec<String>,
    /// The notes most tied to the rest, the most central first.
    pub central: Vec<String>,
    /// Sentences from the central notes. [`find`] keeps no text, and leaves this to its caller.
    pub overview: Vec<Quote>,
    /// The topics on the same level that this one is most tied to.
    pub bridges: Vec<Bridge>,
    /// The path of every member, those of subtopics too, the most central first.
    pub notes: Vec<String>,
    /// Its parts, largest first.
    pub subtopics: Vec<Topic>,
}

/// A sentence from a note.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    /// The note.
    pub path: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The sentence, without its markup.
    pub text: String,
}

/// Where a topic touches another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bridge {
    /// The other topic's id.
    pub topic: String,
    /// The other topic's label.
    pub label: String,
    /// This topic's end of the strongest tie between the two.
    pub from: String,
    /// The other topic's end of it.
    pub to: String,
}

impl Topics {
    /// Every topic, level by level.
    pub fn all(&self) -> Vec<&Topic> {
        let mut all: Vec<&Topic> = self.topics.iter().collect();
        let mut next = 0;
        while let Some(&topic) = all.get(next) {
            all.extend(&topic.subtopics);
            next += 1;
        }
        all
    }
}
