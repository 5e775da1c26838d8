//! Where a result came from. Hiding and citations rest on this, and never on the text of a result.

use std::any::Any;
use std::borrow::Cow;

use notegraph_answer::Origin;
use notegraph_edit::FileChange;
use notegraph_edit::history::{Applied, Proposal};
use notegraph_graph::NodeKind;
use notegraph_query::evidence::{Evidence, Source};
use notegraph_query::{
    Duplicates, Explanation, Export, Hit, LeftOut, NoteText, SearchResults, SimilarNotes, Subgraph,
    TopicList, VaultOntology,
};
use notegraph_vault::parse_note;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

/// What every result of an operation says of itself.
pub trait Provenance: Any + Send + Sync {
    /// The notes that it was derived from. A count or a label draws on notes that it does not name.
    /// [`Origin::VAULT`] is always safe, at the price of withholding the result when any note is hidden.
    fn origin(&self) -> Origin;

    /// The passages in it that can be cited.
    fn passages(&self) -> Vec<Passage> {
        Vec::new()
    }
}

/// A passage in a result.
pub struct Passage {
    /// What a citation of it stands for.
    pub source: Source,
    /// The JSON pointer of the object that is given its `id`.
    pub pointer: String,
}

impl Passage {
    /// The one passage that a result is.
    pub fn whole(source: Source) -> Vec<Self> {
        vec![Self {
            source,
            pointer: String::new(),
        }]
    }

    /// A passage for each item of the list `field`.
    pub fn listed(field: &str, sources: impl Iterator<Item = Source>) -> Vec<Self> {
        let passage = |(index, source)| Self {
            source,
            pointer: format!("/{field}/{index}"),
        };
        sources.enumerate().map(passage).collect()
    }
}

/// Text from outside the vault, such as a web page, as something to cite.
pub(crate) fn external_source(address: &str, title: &str, text: &str, line: usize) -> Source {
    Source {
        path: address.into(),
        title: title.into(),
        text: text.into(),
        line,
        end_line: line,
        ..Source::default()
    }
}

/// A result whose origin only its request tells. On the wire it is just the value.
#[derive(Serialize)]
#[serde(transparent)]
pub struct WithOrigin<T> {
    /// The result.
    pub value: T,
    /// Where it came from.
    #[serde(skip)]
    pub origin: Origin,
}

impl<T: JsonSchema> JsonSchema for WithOrigin<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl<T: Send + Sync + 'static> Provenance for WithOrigin<T> {
    fn origin(&self) -> Origin {
        self.origin.clone()
    }
}

/// Declares one [`Origin`] for every value of some types.
#[macro_export]
macro_rules! declare_origin {
    ($origin:expr => $($result:ty),+) => {$(
        impl $crate::Provenance for $result {
            fn origin(&self) -> notegraph_answer::Origin {
                $origin
            }
        }
    )+};
}

declare_origin!(Origin::VAULT => TopicList, VaultOntology, Export, LeftOut, Explanation);
declare_origin!(Origin::VAULT => Applied, Proposal, serde_json::Value);
declare_origin!(Origin::VAULT => notegraph_answer::answer::Answer, notegraph_answer::answer::TopicSummary);
declare_origin!(Origin::VAULT => notegraph_answer::conversation::Summary, notegraph_answer::conversation::Transcript);

/// Both ends of each change.
pub(crate) fn changed_paths<'a>(
    files: impl Iterator<Item = &'a FileChange>,
) -> impl Iterator<Item = &'a String> {
    files.flat_map(|file| std::iter::once(&file.path).chain(&file.from))
}

/// A hit, and the note whose link led to it.
fn hit_paths(hit: &Hit) -> impl Iterator<Item = &String> {
    std::iter::once(&hit.path).chain(hit.via.as_ref().map(|via| &via.seed))
}

impl Provenance for SearchResults {
    fn origin(&self) -> Origin {
        // The closest folder or tag, and a count of lines, draw on notes that are not among the hits.
        if !self.warnings.is_empty() || self.total.is_some_and(|total| total > self.hits.len()) {
            return Origin::VAULT;
        }
        Origin::notes(self.hits.iter().flat_map(hit_paths))
    }

    fn passages(&self) -> Vec<Passage> {
        let source = |hit: &Hit| Source {
            path: hit.path.clone(),
            title: hit.title.clone(),
            heading: hit.heading.clone(),
            line: hit.line,
            end_line: hit.line,
            text: hit.snippet.clone(),
            ..Source::default()
        };
        Passage::listed("hits", self.hits.iter().map(source))
    }
}

impl Provenance for SimilarNotes {
    fn origin(&self) -> Origin {
        Origin::notes(self.hits.iter().flat_map(hit_paths).chain([&self.note]))
    }
}

impl Provenance for Duplicates {
    fn origin(&self) -> Origin {
        Origin::notes(self.pairs.iter().flat_map(|pair| &pair.paths))
    }
}

impl Provenance for NoteText {
    fn origin(&self) -> Origin {
        Origin::notes([&self.path])
    }

    fn passages(&self) -> Vec<Passage> {
        let mut headings = parse_note(&self.text).headings.into_iter();
        let opening = headings.find(|heading| self.line > 1 && heading.range.start == 0);
        Passage::whole(Source {
            path: self.path.clone(),
            title: self.title.clone(),
            heading: opening.map(|heading| heading.text),
            line: self.line,
            end_line: self.end_line,
            text: self.text.clone(),
            ..Source::default()
        })
    }
}

impl Provenance for Evidence {
    fn origin(&self) -> Origin {
        let cited = self.sources.iter().map(|source| &source.path);
        Origin::notes(cited.chain(&self.context_notes))
    }

    fn passages(&self) -> Vec<Passage> {
        Passage::listed("sources", self.sources.iter().cloned())
    }
}

impl Provenance for Subgraph {
    fn origin(&self) -> Origin {
        // A link to a hidden note is shown as missing, and must count as that.
        let files = self
            .nodes
            .iter()
            .filter(|node| matches!(node.kind, NodeKind::Note | NodeKind::Attachment));
        let linking = self.edges.iter().map(|edge| &edge.from);
        let looping = self.cycles.iter().flat_map(|cycle| &cycle.notes);
        Origin::notes(files.map(|node| &node.path).chain(linking).chain(looping))
    }
}
