//! The topics of a vault, found once for each state of its index.

mod cache;
mod overview;
mod reading;

use cache::Cached;
use notegraph_graph::topics::{Memory, Topic, Topics, find};
use notegraph_indexer::VisibleNote;
use notegraph_text::name_key;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::view::View;

/// The key of the [`Memory`], which holds no word of any note. The number is its format.
const MEMORY: &str = "topic-memory-1";

/// A request for topics.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TopicsRequest {
    /// Only the topic with this id or label.
    pub topic: Option<String>,
    /// List at most this many notes of each topic, the most central first.
    pub max_notes: Option<usize>,
    /// How many levels to return: 1 leaves out subtopics.
    pub levels: Option<usize>,
    /// Group the notes from nothing, and not starting from their last topics.
    pub fresh: bool,
}

/// The topics of a vault.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TopicList {
    /// Largest first.
    pub topics: Vec<Topic>,
    /// Notes that are tied to no topic.
    pub unsorted: Vec<String>,
    /// How many passages have no vector yet. Notes without any are placed by links and words alone.
    pub pending: usize,
    /// Why meaning played no part, if the store of vectors failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning_missing: Option<String>,
}

impl Engine {
    /// The vault's topics, or one of them.
    pub fn topics(&self, request: &TopicsRequest) -> Result<TopicList> {
        list_topics(&View::of(self)?, request)
    }
}

pub(crate) fn list_topics(view: &View, request: &TopicsRequest) -> Result<TopicList> {
    let mut found = topics(view, request.fresh)?;
    if let Some(name) = &request.topic {
        found = Topics {
            topics: vec![pick(&found, name)?.clone()],
            unsorted: Vec::new(),
        };
    }
    let max_notes = request.max_notes.unwrap_or(usize::MAX);
    shorten(
        &mut found.topics,
        request.levels.unwrap_or(usize::MAX),
        max_notes,
    );
    found.unsorted.truncate(max_notes);
    Ok(TopicList {
        topics: found.topics,
        unsorted: found.unsorted,
        pending: view.pending()?,
        meaning_missing: view.store_failure(),
    })
}

/// The paths of the notes in the topic with this id or label, on any level.
pub(crate) fn topic_members(view: &View, id_or_label: &str) -> Result<Vec<String>> {
    Ok(pick(&topics(view, false)?, id_or_label)?.notes.clone())
}

/// The topics of the notes that the gate lets through now.
pub(crate) fn topics(view: &View, fresh: bool) -> Result<Topics> {
    let notes = view.searcher.visible_notes();
    if !fresh && let Some(topics) = Cached::current(view, &notes)? {
        return Ok(topics);
    }
    let cached = Cached::new(view, &notes, group(view, &notes, fresh)?)?;
    cached.store(view)?;
    Ok(cached.topics)
}

/// Groups all `notes`, starting from their last topics unless the result is to be `fresh`.
fn group(view: &View, notes: &[VisibleNote], fresh: bool) -> Result<Topics> {
    let memory = view.searcher.derived(MEMORY)?;
    let memory = memory.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut memory: Memory = memory.unwrap_or_default();
    if fresh {
        memory.loosen();
    }
    let pages = reading::pages(view, notes)?;
    let (reading, nearest) = rayon::join(
        || reading::read(view, notes, pages),
        || reading::nearest(view, notes),
    );
    let (mut found, memory) = find(&reading.corpus, &nearest?, &memory);
    let paths = notes.iter().map(|note| note.path.as_str());
    let lines = paths.zip(reading.lines.iter().map(Vec::as_slice)).collect();
    found
        .topics
        .par_iter_mut()
        .for_each(|topic| overview::write(topic, &lines));
    // Groups that were found from links and words alone must not outlast a failure of the store.
    if view.store_failure().is_none() {
        let memory = serde_json::to_vec(&memory).expect("numbers have a JSON form");
        view.engine
            .index()
            .writer()
            .set_derived_durable(MEMORY, &memory)?;
    }
    Ok(found)
}

/// The topic with this id or label; failing that, the only one of its level whose label holds these words.
fn pick<'t>(topics: &'t Topics, name: &str) -> Result<&'t Topic> {
    let (all, key) = (topics.all(), name_key(name));
    let by_id = all.iter().find(|topic| topic.id == key);
    if let Some(topic) = by_id.or_else(|| all.iter().find(|topic| name_key(&topic.label) == key)) {
        return Ok(topic);
    }
    let holds =
        |topic: &&Topic| format!(" {} ", name_key(&topic.label)).contains(&format!(" {key} "));
    let mut matches: Vec<_> = topics.topics.iter().filter(holds).collect();
    if matches.is_empty() {
        matches = all.iter().copied().filter(holds).collect();
    }
    if let [topic] = matches[..] {
        return Ok(topic);
    }
    let is_ambiguous = !matches.is_empty();
    if !is_ambiguous {
        let typed = &key[..key.floor_char_boundary(100)];
        matches = all;
        matches.sort_by_cached_key(|topic| {
            ((1.0 - strsim::jaro_winkler(typed, &name_key(&topic.label))) * 1e6) as u32
        });
    }
    let closest: Vec<_> = matches
        .iter()
        .take(5)
        .map(|topic| format!("{} ({})", topic.id, topic.label))
        .collect();
    let problem = if is_ambiguous {
        "several topics match"
    } else {
        "no topic matches"
    };
    let hint = match closest[..] {
        [] => "this vault has no topics yet".to_owned(),
        _ => format!("give an id; the closest are {}", closest.join(", ")),
    };
    Err(Error::bad_request(format!("{problem} `{name}`"), hint))
}

fn shorten(topics: &mut [Topic], levels: usize, max_notes: usize) {
    for topic in topics {
        topic.notes.truncate(max_notes);
        if levels <= 1 {
            topic.subtopics.clear();
        }
        shorten(&mut topic.subtopics, levels.saturating_sub(1), max_notes);
    }
}
