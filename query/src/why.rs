//! Why a file is hidden or skipped, or ranks where it does. For the person alone.

use notegraph_indexer::NoteId;
use notegraph_vault::Visibility;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::Result;
use crate::filter::{Allowed, Filters};
use crate::hit::Via;
use crate::pasted;
use crate::search::{Ranker, SearchRequest, Signals};
use crate::view::View;

/// How far down the ranking a note is looked for.
const DEPTH: usize = 100;

/// A question about one file.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WhyRequest {
    /// The file's path, or a note's name.
    pub note: String,
    /// A query, to learn why the note ranks where it does for it.
    #[serde(default)]
    pub query: Option<String>,
    /// The filters of that search.
    #[serde(flatten)]
    pub filters: Filters,
}

/// What notegraph makes of one file.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// Its path.
    pub path: String,
    /// Whether it is visible, and if not, why.
    #[serde(flatten)]
    pub visibility: Visibility,
    /// How many passages of it the index has.
    pub passages: usize,
    /// How many of them have a vector. Boilerplate gets none.
    pub embedded: usize,
    /// What is malformed in it.
    pub problems: Vec<String>,
    /// How it fares for the query.
    pub ranking: Option<Ranking>,
}

/// How a note fares for a query.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Ranking {
    /// Its place from 1, if it is among the first hundred.
    pub rank: Option<usize>,
    /// Its score.
    pub score: f32,
    /// The first hit and its score.
    pub best: Option<(String, f32)>,
    /// Whether it passes the query's filters.
    pub passes_filters: bool,
    /// The filters that leave it out, each as a query would have it or as `folder`, `tag` or `topic` and a name.
    pub excluded_by: Vec<String>,
    /// Whether it ranks lower as a template or by the vault's settings.
    pub demoted: bool,
    /// What its own score is made of.
    pub signals: Signals,
    /// The query's words that it has.
    pub has: Vec<String>,
    /// The query's words of which it has only a longer word or another spelling.
    pub has_similar: Vec<String>,
    /// The query's words that it lacks.
    pub lacks: Vec<String>,
    /// The step through the graph that raised it.
    pub via: Option<Via>,
}

impl Engine {
    /// Explains a file, even a hidden one.
    pub fn why(&self, request: &WhyRequest) -> Result<Explanation> {
        let (view, vault) = (View::of(self)?, self.vault());
        let path = match view.resolve_note(&request.note) {
            Ok(note) => note.path.clone(),
            Err(unknown) => {
                let linked = vault
                    .resolver()
                    .resolve(&request.note, "")
                    .map(str::to_owned);
                let mut paths = linked.into_iter().chain([request.note.clone()]);
                paths
                    .find(|path| vault.why(path) != Visibility::Missing)
                    .ok_or(unknown)?
            }
        };
        let unread = self
            .index()
            .unread()?
            .into_iter()
            .find(|file| file.path == path);
        let visibility =
            unread.map_or_else(|| vault.why(&path), |file| Visibility::Skipped(file.reason));
        let mut explanation = Explanation {
            path,
            visibility,
            passages: 0,
            embedded: 0,
            problems: Vec::new(),
            ranking: None,
        };
        let Some(note) = view.searcher.visible_at(&explanation.path) else {
            return Ok(explanation);
        };
        explanation.passages = note.passages.len();
        let vectors = view.vectors_of([*note])?;
        explanation.embedded = note
            .slots()
            .filter_map(|slot| vectors?.vector(slot))
            .count();
        explanation.problems = notegraph_vault::parse_note(&view.searcher.text(note)?).diagnostics;
        explanation.ranking = request
            .query
            .as_ref()
            .map(|query| ranking(&view, &note, query, &request.filters))
            .transpose()?;
        Ok(explanation)
    }
}

fn ranking(
    view: &View,
    note: &notegraph_indexer::NoteMeta,
    query: &str,
    filters: &Filters,
) -> Result<Ranking> {
    let request = SearchRequest {
        limit: DEPTH,
        filters: filters.clone(),
        ..SearchRequest::new(query)
    };
    let ranker = Ranker::new(view, &request)?;
    let all = ranker.rank(&request)?;
    let place = all.iter().position(|ranked| ranked.id == note.id);
    let ranked = match place {
        Some(place) => all[place].clone(),
        None => ranker.score(vec![note.id])?.remove(0),
    };
    let mut has = Vec::new();
    let mut has_similar = Vec::new();
    let mut lacks = Vec::new();
    for term in &ranker.terms.terms {
        let word = ranker.text[term.range.clone()].to_owned();
        if term.is_itself_in(view, note.id)? {
            has.push(word);
        } else if term.presence(note.id) > 0.0 {
            has_similar.push(word);
        } else {
            lacks.push(word);
        }
    }
    Ok(Ranking {
        rank: place.map(|place| place + 1),
        score: ranked.score,
        best: all
            .first()
            .and_then(|best| Some((view.catalog.note(best.id)?.path.clone(), best.score))),
        passes_filters: ranker.allowed.contains(note.id),
        excluded_by: excluded_by(view, note.id, &request)?,
        demoted: view.is_demoted(note),
        has,
        has_similar,
        lacks,
        via: ranker.hit(&ranked)?.and_then(|hit| hit.via),
        signals: ranked.signals,
    })
}

/// The filters of `request` that the note does not pass.
fn excluded_by(view: &View, note: NoteId, request: &SearchRequest) -> Result<Vec<String>> {
    let filters = &request.filters;
    let mut names = Vec::new();
    let mut check = |name: String, alone: Filters| -> Result<()> {
        names.extend((!Allowed::new(view, &alone)?.contains(note)).then_some(name));
        Ok(())
    };
    let folders: Vec<String> = filters.all_folders().map(str::to_owned).collect();
    check(
        format!("folder {}", folders.join(" or ")),
        Filters {
            folders,
            ..Filters::default()
        },
    )?;
    if let Some(tag) = &filters.tag {
        check(
            format!("tag {tag}"),
            Filters {
                tag: Some(tag.clone()),
                ..Filters::default()
            },
        )?;
    }
    if let Some(topic) = &filters.topic {
        check(
            format!("topic {topic}"),
            Filters {
                topic: Some(topic.clone()),
                ..Filters::default()
            },
        )?;
    }
    for requirement in pasted::parse(view, &request.query)?.requirements {
        let mut passing = Allowed::default();
        passing.require(view, &requirement.test, requirement.wanted)?;
        names.extend((!passing.contains(note)).then_some(requirement.written));
    }
    Ok(names)
}
