//! Places where a note names another without linking to it.
//!
//! The words of a name do not always mean its note: "every time" is not the essay "Time". An everyday
//! word counts only if it is written as a name, or stands by itself in a passage on that note's subject.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use notegraph_edit::find_mentions;
use notegraph_indexer::{NoteId, VisibleNote, cosine, normalise};
use notegraph_text::{fold, is_cjk, line_of, name_key, prose, sentence_around};
use notegraph_vault::{Note, parse_note};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::everyday::{is_everyday, is_function_word, share_of_notes};
use crate::bm25::{Terms, key_terms};
use crate::engine::Engine;
use crate::error::Result;
use crate::view::View;

/// The most mentions that are looked into, each way.
const MAX_MENTIONS: usize = 200;
/// The most places of one name in one note that are looked into.
const MAX_PLACES: usize = 20;
/// How much text on each side of a place is its context, within its line.
const CONTEXT_BYTES: usize = 250;
/// How close to a note the passage of an everyday word must be. That grows with the share of all notes
/// that have the word, and if the word before it could make it a thing of its own.
const MIN_CLOSENESS: f32 = 0.27;
const CLOSENESS_PER_SHARE: f32 = 0.5;
const COMPOUND_CLOSENESS: f32 = 0.06;
/// Without vectors: how much of a note's telling words the context must have, by their weight.
const MIN_SHARED: f32 = 0.05;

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
    /// The sentence that it stands in.
    pub sentence: String,
}

impl Engine {
    /// The notes that `note` names without linking to them, then those that so name it.
    pub fn unlinked_mentions(&self, note: &str) -> Result<Vec<Mention>> {
        let view = View::of(self)?;
        let note = view.resolve_note(note)?;
        let finder = MentionFinder::new(&view);
        let mut found = finder.mentions_in(note)?;
        found.extend(finder.mentions_of(note)?);
        let mut seen = FxHashSet::default();
        found.retain(|mention| seen.insert((mention.from.clone(), mention.to.clone())));
        Ok(found)
    }
}

/// A note as it is on disk, where a link would be written.
pub(super) struct Source<'a> {
    note: VisibleNote<'a>,
    text: String,
    parsed: Note,
}

impl<'a> Source<'a> {
    /// `None` for a document, into which no link can be written, and for a note that cannot be read.
    pub fn read(view: &View, note: VisibleNote<'a>) -> Option<Self> {
        let file = (!note.is_document()).then(|| view.engine.vault().read(&note.path));
        let text = file?.ok()?.text;
        let parsed = parse_note(&text);
        Some(Self { note, text, parsed })
    }

    fn links_to(&self, view: &View, path: &str) -> bool {
        let resolver = view.engine.vault().resolver();
        let mut links = self.parsed.links.iter();
        links.any(|link| resolver.resolve(&link.target, &self.note.path) == Some(path))
    }
}

/// Finds the places that mean a note.
pub(super) struct MentionFinder<'a> {
    view: &'a View<'a>,
    telling_words: RefCell<FxHashMap<NoteId, Rc<Terms>>>,
}

impl<'a> MentionFinder<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self {
            view,
            telling_words: RefCell::default(),
        }
    }

    fn mentions_in(&self, note: VisibleNote) -> Result<Vec<Mention>> {
        let Some(source) = Source::read(self.view, note) else {
            return Ok(Vec::new());
        };
        let mut seen = FxHashSet::default();
        let names = self.view.catalog.names_in(&source.text).into_iter();
        let named = names.filter_map(|name| {
            // A name that several notes share does not say which is meant.
            let &[other] = &*name.notes else { return None };
            let words = &source.text[name.range];
            seen.insert(words.to_lowercase())
                .then_some((self.view.visible(other)?, words))
        });
        let mut found = Vec::new();
        for (other, words) in named.take(MAX_MENTIONS) {
            found.extend(self.first(&source, other, words)?);
        }
        Ok(found)
    }

    fn mentions_of(&self, note: VisibleNote) -> Result<Vec<Mention>> {
        let view = self.view;
        // Left out before the cut, or the notes that link to it would use up the limit.
        let links = view.searcher.links_to(&note.path)?;
        let linkers: FxHashSet<NoteId> = links.iter().map(|link| link.source).collect();
        let mut found = Vec::new();
        for name in note
            .names
            .iter()
            .filter(|name| view.catalog.named(&name_key(name)).len() == 1)
        {
            let mentioning = view.keywords.phrase(name, usize::MAX)?.into_iter();
            let unlinked = mentioning.filter(|id| !linkers.contains(id));
            let visible = unlinked
                .filter_map(|id| view.visible(id))
                .take(MAX_MENTIONS);
            for source in visible.filter_map(|from| Source::read(view, from)) {
                found.extend(self.first(&source, note, name)?);
            }
        }
        Ok(found)
    }

    /// The first place where `words` in `source` mean the note `to`, unless it links there.
    pub fn first(&self, source: &Source, to: VisibleNote, words: &str) -> Result<Option<Mention>> {
        let config = &self.view.config;
        let is_template = config.is_template(&source.note.path) || config.is_template(&to.path);
        if source.note.id == to.id || is_template || source.links_to(self.view, &to.path) {
            return Ok(None);
        }
        let text = &source.text;
        let mut places = find_mentions(text, &source.parsed, words);
        places.truncate(MAX_PLACES);
        // A link is made at the first place of a line, so that one decides.
        places.dedup_by(|next, kept| !text[kept.start..next.start].contains(['\n', '\r']));
        for range in places {
            if self.means(source, range.clone(), to)? {
                return Ok(Some(Mention {
                    from: source.note.path.clone(),
                    to: to.path.clone(),
                    line: line_of(text, range.start),
                    sentence: prose(sentence_around(text, range.clone())),
                    words: text[range].to_owned(),
                }));
            }
        }
        Ok(None)
    }

    fn means(&self, source: &Source, range: Range<usize>, note: VisibleNote) -> Result<bool> {
        let place = &Place::new(&source.text, range.clone());
        if !place.is_written_like(&note.names) || place.is_in_longer_name(self.view) {
            return Ok(false);
        }
        if !is_everyday(self.view, place.words) {
            return Ok(true);
        }
        if place.is_in_title() {
            return Ok(false);
        }
        if place.is_capitalised_within_sentence() {
            return Ok(true);
        }
        if place.is_in_compound() {
            return Ok(false);
        }
        let Some(closeness) = self.closeness(source, range.start, note)? else {
            return Ok(!place.may_end_compound() && self.shared_words(place, note)? >= MIN_SHARED);
        };
        let needed = MIN_CLOSENESS
            + CLOSENESS_PER_SHARE * share_of_notes(self.view, place.words)
            + COMPOUND_CLOSENESS * f32::from(place.may_end_compound());
        Ok(closeness >= needed)
    }

    /// How close `note` is to the passage of `source` at `offset` and to all of `source`: the lower of
    /// the two cosines, measured from the vault's mean.
    fn closeness(&self, source: &Source, offset: usize, note: VisibleNote) -> Result<Option<f32>> {
        let view = self.view;
        let Some((vectors, mean)) = view.vectors_of([*source.note, *note])?.zip(view.mean()?)
        else {
            return Ok(None);
        };
        let passages = view.searcher.body(source.note)?.passages;
        let position = passages.iter().position(|it| it.range.contains(&offset));
        let slot = position.and_then(|at| source.note.passages.get(at)?.vector_slot());
        let both = slot
            .and_then(|slot| vectors.vector(slot))
            .zip(vectors.direction(&note, &mean));
        Ok(both.map(|(mut passage, direction)| {
            passage
                .iter_mut()
                .zip(mean.iter())
                .for_each(|(value, mean)| *value -= mean);
            normalise(&mut passage);
            let whole = vectors.direction(&source.note, &mean);
            let whole = whole.map_or(0.0, |whole| cosine(&whole, &direction));
            cosine(&passage, &direction).min(whole)
        }))
    }

    /// The share of the words that tell `note` from others which stand around `place`.
    fn shared_words(&self, place: &Place, note: VisibleNote) -> Result<f32> {
        let known = self.telling_words.borrow().get(&note.id).cloned();
        let terms = match known {
            Some(terms) => terms,
            None => Rc::new(key_terms(self.view, note)?.0),
        };
        self.telling_words
            .borrow_mut()
            .insert(note.id, terms.clone());
        let found_in = |text: &str| -> FxHashSet<usize> {
            terms
                .matches(text)
                .into_iter()
                .map(|(_, term)| term)
                .collect()
        };
        let own = found_in(place.words);
        let around = found_in(&[place.before, place.after].join(" "));
        let is_shared = |term| f32::from(around.contains(&term) && !own.contains(&term));
        Ok(terms.share((0..terms.terms.len()).map(is_shared)))
    }
}

/// The words of a name, with the text of their line on each side.
struct Place<'t> {
    before: &'t str,
    words: &'t str,
    after: &'t str,
}

impl<'t> Place<'t> {
    fn new(text: &'t str, range: Range<usize>) -> Self {
        let before =
            &text[text.ceil_char_boundary(range.start.saturating_sub(CONTEXT_BYTES))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + CONTEXT_BYTES)];
        Self {
            before: before.rsplit(['\n', '\r']).next().unwrap_or_default(),
            words: &text[range],
            after: after.split(['\n', '\r']).next().unwrap_or_default(),
        }
    }

    /// "Rest" is not "REST", and "glaze. Firing" is not "Glaze firing".
    fn is_written_like(&self, names: &[String]) -> bool {
        let is_initialism =
            |name: &str| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
        let mut same = names
            .iter()
            .filter(|name| fold(name) == fold(self.words))
            .peekable();
        match same.peek() {
            Some(_) => same.any(|name| !is_initialism(name) || is_initialism(self.words)),
            None => !self
                .words
                .contains(['.', ',', ':', ';', '!', '?', '(', ')', '/']),
        }
    }

    /// Whether it is a part of another note's name, as "Kiln" is of "Kiln log".
    fn is_in_longer_name(&self, view: &View) -> bool {
        let own = self.before.len()..self.before.len() + self.words.len();
        let line = [self.before, self.words, self.after].concat();
        let mut names = view.catalog.names_in(&line).into_iter();
        names.any(|name| {
            name.range.start <= own.start
                && own.end <= name.range.end
                && name.range.len() > own.len()
                && name.notes.iter().any(|&id| view.visible(id).is_some())
        })
    }

    fn is_capitalised_within_sentence(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '*', '_', '"', '“', '(']);
        self.words.starts_with(char::is_uppercase)
            && before.ends_with(|c: char| c.is_alphabetic() || c == ',')
    }

    /// As in "Time Machine" or "Design as Art": it is capitalised, and so is the next content word on one side.
    fn is_in_title(&self) -> bool {
        let ends_phrase =
            |c: char| !c.is_alphanumeric() && !matches!(c, ' ' | '&' | '-' | '\'' | '’');
        let before = self.before.rsplit(ends_phrase).next().unwrap_or_default();
        let after = self.after.split(ends_phrase).next().unwrap_or_default();
        let is_content =
            |word: &&str| word.starts_with(char::is_alphabetic) && !is_function_word(word);
        let neighbours = [
            before.rsplit(' ').find(is_content),
            after.split(' ').find(is_content),
        ];
        let is_capitalised = |word: &str| word.starts_with(char::is_uppercase);
        is_capitalised(self.words) && neighbours.into_iter().flatten().any(is_capitalised)
    }

    /// As in "time complexity" or "real-time", which are things of their own.
    fn is_in_compound(&self) -> bool {
        let is_joined = self.before.ends_with('-') || self.after.starts_with('-');
        is_joined || self.is_content(self.next_word())
    }

    /// As in "running time". The word before may as well be a verb.
    fn may_end_compound(&self) -> bool {
        self.is_content(self.previous_word())
    }

    /// In a script without spaces, a neighbour tells nothing.
    fn is_content(&self, neighbour: Option<&str>) -> bool {
        !self.words.starts_with(is_cjk) && neighbour.is_some_and(|word| !is_function_word(word))
    }

    /// The word before it, if only a space stands between them.
    fn previous_word(&self) -> Option<&str> {
        let mut words = self
            .before
            .strip_suffix(' ')?
            .rsplit(|c: char| !c.is_alphabetic());
        words.next().filter(|word| !word.is_empty())
    }

    fn next_word(&self) -> Option<&str> {
        let mut words = self
            .after
            .strip_prefix(' ')?
            .split(|c: char| !c.is_alphabetic());
        words.next().filter(|word| !word.is_empty())
    }
}
