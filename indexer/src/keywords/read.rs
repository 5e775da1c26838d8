//! Reads postings by note id.

use std::path::Path;
use std::sync::Arc;

use tantivy::postings::{Postings, SegmentPostings};
use tantivy::query::{EnableScoring, PhraseQuery, Query};
use tantivy::schema::IndexRecordOption;
use tantivy::{
    DocId, DocSet, InvertedIndexReader, ReloadPolicy, SegmentReader, TERMINATED, TantivyError, Term,
};

use super::unflushed::Unflushed;
use super::{Field, schema};
use crate::error::Result;
use crate::snapshot::NoteId;
use crate::text::words;

/// The keyword index at one generation.
#[derive(Default)]
pub struct Keywords {
    pub(crate) generation: i64,
    segments: Vec<Segment>,
}

struct Segment {
    reader: SegmentReader,
    fields: [Arc<InvertedIndexReader>; 3],
    /// The note of each document, or `None` for a deleted one.
    notes: Vec<Option<NoteId>>,
    /// The live documents, by note.
    docs: Vec<(NoteId, DocId)>,
}

impl Segment {
    fn open(reader: &SegmentReader) -> Result<Self> {
        let ids = reader.fast_fields().u64("id")?;
        let note = |doc| {
            ids.first(doc)
                .filter(|_| !reader.is_deleted(doc))
                .map(|id| id as NoteId)
        };
        let field = |field: Field| reader.inverted_index(field.handle());
        let notes: Vec<_> = (0..reader.max_doc()).map(note).collect();
        let mut docs: Vec<_> = notes
            .iter()
            .zip(0..)
            .filter_map(|(note, doc)| Some(((*note)?, doc)))
            .collect();
        docs.sort();
        Ok(Self {
            fields: [
                field(Field::Body)?,
                field(Field::Names)?,
                field(Field::Phrases)?,
            ],
            notes,
            docs,
            reader: reader.clone(),
        })
    }

    fn postings(
        &self,
        field: Field,
        term: &str,
        record: IndexRecordOption,
    ) -> Result<Option<SegmentPostings>> {
        let term = Term::from_field_text(field.handle(), term);
        Ok(self.fields[field as usize]
            .read_postings(&term, record)
            .map_err(TantivyError::from)?)
    }

    fn doc(&self, note: NoteId) -> Option<DocId> {
        self.docs
            .binary_search_by_key(&note, |(note, _)| *note)
            .ok()
            .map(|at| self.docs[at].1)
    }

    /// Visits the live documents of `docs` until `visit` returns false.
    fn walk<D: DocSet>(&self, mut docs: D, mut visit: impl FnMut(NoteId, &mut D) -> bool) {
        while docs.doc() != TERMINATED
            && self.notes[docs.doc() as usize].is_none_or(|note| visit(note, &mut docs))
        {
            docs.advance();
        }
    }
}

impl Keywords {
    pub(super) fn open(dir: &Path) -> Result<Self> {
        let index = tantivy::Index::open(Unflushed::open(dir)?)?;
        // Read first: if a commit lands in between, the segments are newer than is claimed, not older.
        let generation = index
            .load_metas()?
            .payload
            .and_then(|payload| payload.parse().ok())
            .unwrap_or(0);
        let reader: tantivy::IndexReader = index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()?;
        let segments = reader
            .searcher()
            .segment_readers()
            .iter()
            .map(Segment::open)
            .collect::<Result<_>>()?;
        Ok(Self {
            generation,
            segments,
        })
    }

    /// The generation of the database that it has caught up with.
    pub fn generation(&self) -> i64 {
        self.generation
    }

    /// Each note that holds `term`, with how often.
    pub fn postings(&self, field: Field, term: &str) -> Result<Vec<(NoteId, u32)>> {
        let mut found = Vec::new();
        for segment in &self.segments {
            let Some(postings) = segment.postings(field, term, IndexRecordOption::WithFreqs)?
            else {
                continue;
            };
            found.reserve(postings.doc_freq() as usize);
            segment.walk(postings, |note, postings| {
                found.push((note, postings.term_freq()));
                true
            });
        }
        Ok(found)
    }

    /// About how many notes hold `term`: their older versions count until segments merge.
    pub fn frequency(&self, field: Field, term: &str) -> u32 {
        let term = Term::from_field_text(field.handle(), term);
        self.segments
            .iter()
            .map(|segment| segment.fields[field as usize].doc_freq(&term).unwrap_or(0))
            .sum()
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
        let mut terms: Vec<Term> = words(phrase)
            .iter()
            .map(|word| Term::from_field_text(Field::Body.handle(), &word.term))
            .collect();
        let query: Box<dyn Query> = match terms.len() {
            0 => return Ok(Vec::new()),
            1 => Box::new(tantivy::query::TermQuery::new(
                terms.remove(0),
                IndexRecordOption::Basic,
            )),
            _ => Box::new(PhraseQuery::new(terms)),
        };
        static SCHEMA: std::sync::LazyLock<tantivy::schema::Schema> =
            std::sync::LazyLock::new(schema);
        let weight = query.weight(EnableScoring::disabled_from_schema(&SCHEMA))?;
        let mut found = Vec::new();
        for segment in &self.segments {
            segment.walk(weight.scorer(&segment.reader, 1.0)?, |note, _| {
                found.push(note);
                found.len() < most
            });
        }
        found.truncate(most);
        Ok(found)
    }

    /// The terms of `field` that start with `prefix`, each with its [`frequency`](Self::frequency).
    pub fn completions(&self, field: Field, prefix: &str) -> Result<Vec<(String, u32)>> {
        let mut found = std::collections::BTreeMap::new();
        for segment in &self.segments {
            let range = segment.fields[field as usize].terms().range().ge(prefix);
            let mut terms = range.into_stream().map_err(TantivyError::from)?;
            while let Some((term, info)) = terms
                .next()
                .filter(|(term, _)| term.starts_with(prefix.as_bytes()))
            {
                *found
                    .entry(String::from_utf8_lossy(term).into_owned())
                    .or_insert(0) += info.doc_freq;
            }
        }
        Ok(found.into_iter().collect())
    }
}
