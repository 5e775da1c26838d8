//! Reads postings by note id.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use notegraph_text::{Language, Languages, stem_prefix, words};
use rustc_hash::FxHashMap;
use tantivy::columnar::Column;
use tantivy::postings::{Postings, SegmentPostings};
use tantivy::query::{EnableScoring, PhraseQuery, Query};
use tantivy::schema::{IndexRecordOption, Schema};
use tantivy::{DocId, DocSet, InvertedIndexReader, SegmentReader, TERMINATED, TantivyError, Term};

use super::unflushed::Unflushed;
use super::{Field, generation_of, schema};
use crate::error::Result;
use crate::files::CheckedFiles;
use crate::note::NoteId;

/// Stands for the note of a deleted document. Ids start at 1.
const NO_NOTE: NoteId = 0;
/// How many answers of [`Keywords::mentioning`] are kept.
const MAX_REMEMBERED_NAMES: usize = 8192;

/// The keyword index at one generation.
#[derive(Default)]
pub struct Keywords {
    generation: i64,
    segments: Vec<Segment>,
    mentioning: Mutex<Remembered>,
    languages: OnceLock<Languages>,
}

/// The answers of [`Keywords::mentioning`], by its arguments.
type Remembered = FxHashMap<(String, usize), Arc<[NoteId]>>;

struct Segment {
    reader: SegmentReader,
    fields: [Arc<InvertedIndexReader>; 3],
    ids: Column<u64>,
    /// By document. Like `docs`, it is read when it is first needed.
    notes: OnceLock<Vec<NoteId>>,
    /// The live documents, sorted by note.
    docs: OnceLock<Vec<(NoteId, DocId)>>,
}

impl Segment {
    fn open(reader: SegmentReader) -> Result<Self> {
        let field = |field: Field| reader.inverted_index(field.handle());
        Ok(Self {
            fields: [
                field(Field::Body)?,
                field(Field::Names)?,
                field(Field::Phrases)?,
            ],
            ids: reader.fast_fields().u64("id")?,
            notes: OnceLock::new(),
            docs: OnceLock::new(),
            reader,
        })
    }

    fn notes(&self) -> &[NoteId] {
        self.notes.get_or_init(|| {
            // Every document has exactly one id, so a document's number is that of its value.
            let mut ids = vec![0; self.reader.max_doc() as usize];
            self.ids.values.get_range(0, &mut ids);
            let note = |(id, doc): (u64, DocId)| match self.reader.is_deleted(doc) {
                true => NO_NOTE,
                false => id as NoteId,
            };
            ids.into_iter().zip(0..).map(note).collect()
        })
    }

    fn doc(&self, note: NoteId) -> Option<DocId> {
        let docs = self.docs.get_or_init(|| {
            let docs = self.notes().iter().copied().zip(0..);
            let mut docs: Vec<_> = docs.filter(|&(note, _)| note != NO_NOTE).collect();
            // Notes are added in long runs of rising ids, which this sort is quick at.
            docs.sort();
            docs
        });
        let at = docs.binary_search_by_key(&note, |(note, _)| *note).ok()?;
        Some(docs[at].1)
    }

    fn postings(
        &self,
        field: Field,
        term: &str,
        record: IndexRecordOption,
    ) -> Result<Option<SegmentPostings>> {
        let term = Term::from_field_text(field.handle(), term);
        let postings = self.fields[field as usize].read_postings(&term, record);
        Ok(postings.map_err(TantivyError::from)?)
    }

    fn has_term_from(&self, prefix: &str) -> bool {
        let range = self.fields[Field::Body as usize].terms().range().ge(prefix);
        let terms = range.into_stream();
        terms.is_ok_and(|mut terms| terms.advance() && terms.key().starts_with(prefix.as_bytes()))
    }

    /// Adds the notes of `docs` to `found`, until that has `most`.
    fn collect(&self, mut docs: impl DocSet, most: usize, found: &mut Vec<NoteId>) {
        let notes = self.notes();
        while docs.doc() != TERMINATED && found.len() < most {
            found.extend(Some(notes[docs.doc() as usize]).filter(|&note| note != NO_NOTE));
            docs.advance();
        }
    }
}

impl Keywords {
    pub(super) fn open(dir: &Path, checked: &CheckedFiles) -> Result<Self> {
        let index = tantivy::Index::open(Unflushed::open(dir, checked)?)?;
        // A commit may delete these segments before they are opened, and the caller then tries again.
        let metas = index.load_metas()?;
        let segments = metas.segments.iter().map(|meta| {
            let segment = index.segment(meta.clone());
            Segment::open(SegmentReader::open(&segment)?)
        });
        Ok(Self {
            generation: generation_of(&metas),
            segments: segments.collect::<Result<_>>()?,
            mentioning: Mutex::default(),
            languages: OnceLock::new(),
        })
    }

    /// The generation of the database that it has caught up with.
    pub fn generation(&self) -> i64 {
        self.generation
    }

    /// The languages in which some word has a stem of its own.
    pub fn languages(&self) -> Languages {
        let is_used = |language: &Language| {
            let prefix = stem_prefix(*language);
            self.segments
                .iter()
                .any(|segment| segment.has_term_from(&prefix))
        };
        let stemmed = Language::all().filter(|language| language.has_own_stemmer());
        *self
            .languages
            .get_or_init(|| stemmed.filter(is_used).collect())
    }

    /// Visits each note that holds `term`, with how often it does.
    pub fn visit_postings(
        &self,
        field: Field,
        term: &str,
        mut visit: impl FnMut(NoteId, u32),
    ) -> Result<()> {
        let term = Term::from_field_text(field.handle(), term);
        for segment in &self.segments {
            let blocks = segment.fields[field as usize]
                .read_block_postings(&term, IndexRecordOption::WithFreqs)
                .map_err(TantivyError::from)?;
            let Some(mut blocks) = blocks else { continue };
            let notes = segment.notes();
            while !blocks.docs().is_empty() {
                for (at, &doc) in blocks.docs().iter().enumerate() {
                    let note = notes[doc as usize];
                    if note != NO_NOTE {
                        visit(
                            note,
                            if field == Field::Body {
                                blocks.freq(at)
                            } else {
                                1
                            },
                        );
                    }
                }
                blocks.advance();
            }
        }
        Ok(())
    }

    /// Each note that holds `term`, with how often it does.
    pub fn postings(&self, field: Field, term: &str) -> Result<Vec<(NoteId, u32)>> {
        let mut found = Vec::new();
        self.visit_postings(field, term, |note, count| found.push((note, count)))?;
        Ok(found)
    }

    /// About how many notes hold `term`: their older versions count until segments merge.
    pub fn frequency(&self, field: Field, term: &str) -> u32 {
        let term = Term::from_field_text(field.handle(), term);
        let in_segment = |segment: &Segment| segment.fields[field as usize].doc_freq(&term);
        self.segments.iter().flat_map(in_segment).sum()
    }

    /// Visits the positions of each of `terms`, by its place among them, in the text of each of `notes`.
    pub fn positions(
        &self,
        terms: &[&str],
        notes: &[NoteId],
        mut visit: impl FnMut(usize, NoteId, &[u32]),
    ) -> Result<()> {
        let mut positions = Vec::new();
        for segment in &self.segments {
            let mut docs: Vec<_> = notes
                .iter()
                .filter_map(|&note| Some((segment.doc(note)?, note)))
                .collect();
            docs.sort_unstable();
            docs.dedup();
            for (place, term) in terms.iter().enumerate().filter(|_| !docs.is_empty()) {
                let record = IndexRecordOption::WithFreqsAndPositions;
                let Some(mut postings) = segment.postings(Field::Body, term, record)? else {
                    continue;
                };
                for &(doc, note) in &docs {
                    if postings.doc() <= doc && postings.seek(doc) == doc {
                        postings.positions(&mut positions);
                        visit(place, note, &positions);
                    }
                }
            }
        }
        Ok(())
    }

    /// Up to `most` notes whose text has the words of `phrase` one after the other.
    pub fn phrase(&self, phrase: &str, most: usize) -> Result<Vec<NoteId>> {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(schema);
        let words = words(phrase);
        let mut found = Vec::new();
        if let [word] = &words[..] {
            for segment in &self.segments {
                let docs = segment.postings(Field::Body, &word.term, IndexRecordOption::Basic)?;
                docs.into_iter()
                    .for_each(|docs| segment.collect(docs, most, &mut found));
            }
        } else if !words.is_empty() {
            let term = |word: &notegraph_text::Word| {
                Term::from_field_text(Field::Body.handle(), &word.term)
            };
            let query = PhraseQuery::new(words.iter().map(term).collect());
            let weight = query.weight(EnableScoring::disabled_from_schema(&SCHEMA))?;
            for segment in &self.segments {
                segment.collect(weight.scorer(&segment.reader, 1.0)?, most, &mut found);
            }
        }
        Ok(found)
    }

    /// [`phrase`](Self::phrase) for a note's name. The answer is kept, since many notes mention the same names.
    pub(crate) fn mentioning(&self, name: &str, most: usize) -> Result<Arc<[NoteId]>> {
        let remembered = || self.mentioning.lock().expect("no panic while remembering");
        let key = (name.to_lowercase(), most);
        if let Some(notes) = remembered().get(&key) {
            return Ok(notes.clone());
        }
        let notes: Arc<[NoteId]> = self.phrase(name, most)?.into();
        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED_NAMES {
            remembered.clear();
        }
        remembered.insert(key, notes.clone());
        Ok(notes)
    }

    /// The terms of `field` that start with `prefix`, each with its [`frequency`](Self::frequency).
    pub fn completions(&self, field: Field, prefix: &str) -> Result<Vec<(String, u32)>> {
        let mut found = BTreeMap::new();
        for segment in &self.segments {
            let range = segment.fields[field as usize].terms().range().ge(prefix);
            let mut terms = range.into_stream().map_err(TantivyError::from)?;
            while let Some((term, info)) = terms.next()
                && term.starts_with(prefix.as_bytes())
            {
                let term = String::from_utf8_lossy(term).into_owned();
                *found.entry(term).or_insert(0) += info.doc_freq;
            }
        }
        Ok(found.into_iter().collect())
    }
}
