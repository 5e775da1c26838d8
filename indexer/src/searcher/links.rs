//! Links as they were written, resolved against the vault as it is now.

use notegraph_vault::{Visibility, link_key};
use rusqlite::{Params, Row};
use rustc_hash::FxHashMap;

use super::destinations::Destinations;
use super::{Searcher, VisibleNote};
use crate::error::Result;
use crate::note::NoteId;
use crate::store::rows;

const COLUMNS: &str = "source, target, embed, relation, start, line, sentence, fragment";

/// A link in a visible note. A link to a hidden file is never one of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LinkRow {
    /// The note that holds it.
    pub source: NoteId,
    /// The target as written, without its fragment.
    pub target_text: String,
    /// The heading or block that it names.
    pub fragment: Option<String>,
    /// The note or attachment that it leads to, or `None` if there is none.
    pub dest: Option<String>,
    /// Whether it embeds its target.
    pub embed: bool,
    /// The property or inline field that it is the value of.
    pub relation: Option<String>,
    /// Its first byte in the note.
    pub start: usize,
    /// Its line, from 1.
    pub line: usize,
    /// The sentence that holds it.
    pub sentence: String,
    /// The canvas, if this is an arrow on one. It then stands for the start of its note.
    pub canvas: Option<String>,
}

impl LinkRow {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            source: row.get(0)?,
            target_text: row.get(1)?,
            embed: row.get(2)?,
            relation: row.get(3)?,
            start: row.get::<_, u32>(4)? as usize,
            line: row.get::<_, u32>(5)? as usize,
            sentence: row.get(6)?,
            fragment: row.get(7)?,
            dest: None,
            canvas: None,
        })
    }

    /// Whether it leads to a heading or block of its own note, which it does not name.
    pub fn is_internal(&self) -> bool {
        self.target_text.is_empty()
    }
}

impl Searcher<'_> {
    /// The links in a note to other files, in the order written.
    pub fn links_from(&self, note: VisibleNote) -> Result<Vec<LinkRow>> {
        let filter = "WHERE source = ? AND target != ''";
        let mut links = Resolution::new(self).select(filter, [note.id], |_| true)?;
        links.extend(self.arrows("WHERE source = ?", [&note.path])?);
        Ok(links)
    }

    /// The links that lead to `path`.
    pub fn links_to(&self, path: &str) -> Result<Vec<LinkRow>> {
        let leads_there = |link: &LinkRow| link.dest.as_deref() == Some(path);
        let filter = "WHERE key = ? AND target != ''";
        let mut links = Resolution::new(self).select(filter, [link_key(path)], leads_there)?;
        links.extend(self.arrows("WHERE target = ?", [path])?);
        Ok(links)
    }

    /// Every link of the vault that is `wanted`, [internal](LinkRow::is_internal) ones too, by note
    /// and then in the order written. `passed` are notes that the gate need not be asked about again.
    pub fn links(
        &self,
        passed: &[VisibleNote],
        wanted: impl Fn(&LinkRow) -> bool,
    ) -> Result<Vec<LinkRow>> {
        let mut resolution = Resolution::new(self);
        let verdicts = passed.iter().map(|note| (note.id, true));
        resolution.notes.extend(verdicts);
        let mut links = resolution.select("", [], &wanted)?;
        links.extend(self.arrows("", [])?.into_iter().filter(wanted));
        Ok(links)
    }

    /// Every link of the vault that is the value of a property or a field, or an arrow with a label.
    pub fn typed_links(&self) -> Result<Vec<LinkRow>> {
        let filter = "WHERE relation IS NOT NULL AND target != ''";
        let mut links = Resolution::new(self).select(filter, [], |_| true)?;
        links.extend(self.arrows(filter, [])?);
        Ok(links)
    }

    /// The arrows between visible files on visible canvases, as typed links.
    pub(super) fn arrows(&self, filter: &str, params: impl Params) -> Result<Vec<LinkRow>> {
        let sql = format!(
            "SELECT canvas, source, target, relation, sentence FROM arrows {filter} \
             ORDER BY canvas, rowid"
        );
        let arrows: Vec<(String, String, String, _, _)> = self
            .db
            .read(|db| rows(db, &sql, params, |row| row.try_into()))?;
        let link =
            |(canvas, source, target, relation, sentence): (String, String, String, _, _)| {
                let source = self.visible_at(&source)?;
                let is_shown = self.gate.is_visible(&canvas) && self.gate.is_visible(&target);
                is_shown.then(|| LinkRow {
                    source: source.id,
                    dest: Some(target.clone()),
                    target_text: target,
                    fragment: None,
                    embed: false,
                    relation,
                    start: 0,
                    line: 1,
                    sentence,
                    canvas: Some(canvas),
                })
            };
        Ok(arrows.into_iter().filter_map(link).collect())
    }
}

/// Resolves stored links, asking the gate once about each file.
struct Resolution<'a> {
    searcher: &'a Searcher<'a>,
    destinations: Destinations<'a>,
    notes: FxHashMap<NoteId, bool>,
    other_files: FxHashMap<String, Visibility>,
}

impl<'a> Resolution<'a> {
    fn new(searcher: &'a Searcher<'a>) -> Self {
        Self {
            searcher,
            destinations: Destinations::new(searcher),
            notes: FxHashMap::default(),
            other_files: FxHashMap::default(),
        }
    }

    /// Only what is `wanted` is kept in memory.
    fn select(
        &mut self,
        filter: &str,
        params: impl Params,
        wanted: impl Fn(&LinkRow) -> bool,
    ) -> Result<Vec<LinkRow>> {
        let sql = format!("SELECT {COLUMNS} FROM links {filter}");
        let mut links = Vec::new();
        let searcher = self.searcher;
        searcher.db.read(|db| {
            rows(db, &sql, params, |row| {
                links.extend(self.resolve(LinkRow::read(row)?).filter(&wanted));
                Ok(())
            })
        })?;
        Ok(links)
    }

    /// The link with its `dest`, unless either end is hidden.
    fn resolve(&mut self, link: LinkRow) -> Option<LinkRow> {
        let searcher = self.searcher;
        let source = searcher.catalog.note(link.source)?;
        if !self.is_visible(source.id) {
            return None;
        }
        let note = self.destinations.note(&link.target_text, source.id);
        let dest = match note {
            Some(note) => Some(note.path.clone()),
            None => self
                .destinations
                .other_file(&link.target_text, &source.path),
        };
        let Some(dest) = dest else {
            return Some(link);
        };
        let is_passed = note.is_some_and(|note| self.is_visible(note.id));
        if !is_passed {
            let verdict = self.other_files.entry(dest.clone());
            match verdict.or_insert_with(|| searcher.gate.why(&dest)) {
                Visibility::Hidden(_) | Visibility::Control => return None,
                Visibility::Missing => return Some(link),
                Visibility::Visible | Visibility::Skipped(_) => {}
            }
        }
        Some(LinkRow {
            dest: Some(dest),
            ..link
        })
    }

    fn is_visible(&mut self, id: NoteId) -> bool {
        let searcher = self.searcher;
        let verdict = self.notes.entry(id);
        *verdict.or_insert_with(|| searcher.visible(id).is_some())
    }
}
