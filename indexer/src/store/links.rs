//! Reads links back, and resolves them against the vault as it is now.

use notegraph_vault::{Visibility, link_key};

use super::{rows, value};
use crate::error::Result;
use crate::index::Index;
use crate::snapshot::{NoteId, Snapshot};

/// A link in a visible note. A link to a hidden file is never one of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LinkRow {
    /// The note that holds it.
    pub source: NoteId,
    /// The target as written, without its fragment.
    pub target_text: String,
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

impl Index {
    /// Every link of the vault, by note and then in the order written.
    pub fn links(&self, snapshot: &Snapshot) -> Result<Vec<LinkRow>> {
        Ok([
            self.select_links(snapshot, "", [])?,
            self.arrows(snapshot, "", [])?,
        ]
        .into_iter()
        .flatten()
        .collect())
    }

    /// The links in a note, in the order written.
    pub fn links_from(&self, snapshot: &Snapshot, id: NoteId) -> Result<Vec<LinkRow>> {
        let mut links = self.select_links(snapshot, "WHERE source = ?", [id])?;
        links.extend(self.arrows(
            snapshot,
            "WHERE source = ?",
            [snapshot.note(id).map(|note| &note.path)],
        )?);
        Ok(links)
    }

    /// The links that lead to `path`.
    pub fn links_to(&self, snapshot: &Snapshot, path: &str) -> Result<Vec<LinkRow>> {
        let mut links = self.select_links(snapshot, "WHERE key = ?", [link_key(path)])?;
        links.retain(|link| link.dest.as_deref() == Some(path));
        links.extend(self.arrows(snapshot, "WHERE target = ?", [path])?);
        Ok(links)
    }

    /// For each path, how many notes link to a file of its name, counting no further than `most`.
    pub fn linker_counts(&self, paths: &[&str], most: u32) -> Result<Vec<u32>> {
        let sql =
            "SELECT count(*) FROM (SELECT DISTINCT source FROM links WHERE key = ? LIMIT ? + 0)";
        self.store.read(|db| {
            paths
                .iter()
                .map(|path| Ok(value(db, sql, (link_key(path), most))?.unwrap_or(0)))
                .collect()
        })
    }

    /// The arrows between files on visible canvases, as typed links.
    fn arrows(
        &self,
        snapshot: &Snapshot,
        filter: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<LinkRow>> {
        let sql = format!(
            "SELECT canvas, source, target, relation, sentence FROM arrows {filter} ORDER BY canvas, rowid"
        );
        let arrows: Vec<(String, String, String, _, _)> = self
            .store
            .read(|db| rows(db, &sql, params, |row| row.try_into()))?;
        if arrows.is_empty() {
            return Ok(Vec::new());
        }
        let gate = self.vault().gate()?;
        let links = arrows
            .into_iter()
            .filter(|(canvas, _, target, ..)| gate.is_visible(canvas) && gate.is_visible(target));
        let links = links.filter_map(|(canvas, source, target, relation, sentence)| {
            let (source, dest, canvas) = (
                snapshot.note_at(&source)?.id,
                Some(target.clone()),
                Some(canvas),
            );
            Some(LinkRow {
                source,
                target_text: target,
                dest,
                embed: false,
                relation,
                start: 0,
                line: 1,
                sentence,
                canvas,
            })
        });
        Ok(links.collect())
    }

    fn select_links(
        &self,
        snapshot: &Snapshot,
        filter: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<LinkRow>> {
        let sql = format!(
            "SELECT source, target, embed, relation, start, line, sentence FROM links {filter}"
        );
        let read = |row: &rusqlite::Row| {
            Ok(LinkRow {
                source: row.get(0)?,
                target_text: row.get(1)?,
                dest: None,
                embed: row.get(2)?,
                relation: row.get(3)?,
                start: row.get::<_, u32>(4)? as usize,
                line: row.get::<_, u32>(5)? as usize,
                sentence: row.get(6)?,
                canvas: None,
            })
        };
        let mut links = self.store.read(|db| rows(db, &sql, params, read))?;
        if links.is_empty() {
            return Ok(links);
        }
        let (gate, resolver) = (self.vault().gate()?, self.vault().resolver());
        let mut verdicts = rustc_hash::FxHashMap::default();
        links.retain_mut(|link| {
            let Some(source) = snapshot.note(link.source) else {
                return false;
            };
            let Some(path) = resolver.resolve(&link.target_text, &source.path) else {
                return true;
            };
            // Whoever shows an indexed note asks the gate then. Anything else may be hidden now.
            if snapshot.note_at(path).is_none() {
                match verdicts.entry(path).or_insert_with(|| gate.why(path)) {
                    Visibility::Hidden(_) | Visibility::Control => return false,
                    Visibility::Missing => return true,
                    Visibility::Visible | Visibility::Skipped(_) => {}
                }
            }
            link.dest = Some(path.to_owned());
            true
        });
        Ok(links)
    }
}
