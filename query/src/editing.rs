//! What editing needs from the index: where links are missing, and catching up after a write.

use notegraph_edit::find_mention;
use notegraph_edit::history::Applied;
use notegraph_indexer::NoteMeta;
use notegraph_vault::path::is_note;
use notegraph_vault::{Note, Scope, line_of, parse_note};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::Result;
use crate::view::View;

/// The most mentions that are looked into, each way.
const MAX_MENTIONS: usize = 200;

/// A place where one note names another without linking to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    /// The note with the words in it.
    pub from: String,
    /// The note that they name.
    pub to: String,
    /// The name as it stands there.
    pub words: String,
    /// Its line, from 1.
    pub line: usize,
}

impl Engine {
    /// Makes an edit searchable by keyword. Its vectors follow with the next refresh.
    pub fn after_edit(&self, applied: &Applied) -> Result<()> {
        self.index()
            .writer()
            .update(Scope::Paths(&applied.touched()))?;
        Ok(())
    }

    /// The notes that `note` names without linking to them, then those that so name it.
    pub fn unlinked_mentions(&self, note: &str) -> Result<Vec<Mention>> {
        let view = View::of(self)?;
        let (note, resolver) = (view.resolve_note(note)?, self.vault().resolver());
        let mention = |from: &NoteMeta, text: &str, parsed: &Note, to: &NoteMeta, words: &str| {
            let mut linked = parsed
                .links
                .iter()
                .filter_map(|link| resolver.resolve(&link.target, &from.path));
            if from.id == to.id || linked.any(|path| path == to.path) {
                return None;
            }
            let range = find_mention(text, parsed, words)?;
            let (line, words) = (line_of(text, range.start), text[range].to_owned());
            Some(Mention {
                from: from.path.clone(),
                to: to.path.clone(),
                words,
                line,
            })
        };
        // A link can lead to a document, but none can be written into one.
        let text = if is_note(&note.path) {
            self.vault().read(&note.path)?.text
        } else {
            String::new()
        };
        let (parsed, mut seen) = (parse_note(&text), FxHashSet::default());
        let named = view
            .catalog
            .names_in(&text)
            .into_iter()
            .filter_map(|named| {
                // A name that several notes share does not say which is meant.
                let &[other] = &*named.notes else { return None };
                Some((view.visible(other)?, &text[named.range]))
                    .filter(|&(_, words)| seen.insert(words))
            });
        let named = named.take(MAX_MENTIONS);
        let mut found: Vec<_> = named
            .filter_map(|(to, words)| mention(&note, &text, &parsed, &to, words))
            .collect();
        // Left out before the cut, or the notes that link to it would use up the limit.
        let linkers: FxHashSet<_> = view
            .searcher
            .links_to(&note.path)?
            .iter()
            .map(|link| link.source)
            .collect();
        for name in note
            .spoken_names()
            .filter(|name| view.catalog.named(name).len() == 1)
        {
            let mentioning = view.keywords.phrase(&name, usize::MAX)?.into_iter();
            let mentioning = mentioning.filter(|id| *id != note.id && !linkers.contains(id));
            for from in mentioning
                .filter_map(|id| view.visible(id))
                .take(MAX_MENTIONS)
            {
                let Some(Ok(file)) = is_note(&from.path).then(|| self.vault().read(&from.path))
                else {
                    continue;
                };
                let parsed = parse_note(&file.text);
                found.extend(
                    note.names
                        .iter()
                        .find_map(|name| mention(&from, &file.text, &parsed, &note, name)),
                );
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|mention| seen.insert((mention.from.clone(), mention.to.clone())));
        Ok(found)
    }
}
