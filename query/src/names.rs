//! Finds the note that a name given as an argument means.

use notegraph_indexer::{NoteMeta, VisibleNote, keep_best};
use notegraph_text::{fold, name_key};
use notegraph_vault::Resolved;
use notegraph_vault::path::is_note;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::view::View;

impl Engine {
    /// The visible note that `name` means: a path, a link's target, a title or an alias. An unknown
    /// name fails with the closest ones, and a hidden note is as unknown as any.
    pub fn resolve_note(&self, name: &str) -> Result<NoteMeta> {
        let view = View::of(self)?;
        Ok(view.resolve_note(name)?.into_inner().clone())
    }
}

impl View<'_> {
    /// The note and the heading of `Note#Heading`. A note may also have `#` in its name.
    pub fn resolve_section<'n>(
        &self,
        given: &'n str,
    ) -> Result<(VisibleNote<'_>, Option<&'n str>)> {
        if let Some((name, heading)) = given.trim().trim_end_matches("]]").split_once('#') {
            let mut whole_names = [given.to_owned(), format!("{given}.md")].into_iter();
            let is_path = whole_names.any(|path| self.searcher.visible_at(&path).is_some());
            if !is_path
                && !heading.is_empty()
                && let Ok(note) = self.resolve_note(name)
            {
                return Ok((note, Some(heading)));
            }
        }
        Ok((self.resolve_note(given)?, None))
    }

    pub fn resolve_note(&self, given: &str) -> Result<VisibleNote<'_>> {
        let name = given.trim().trim_start_matches("[[").trim_end_matches("]]");
        let name = std::path::Path::new(name)
            .strip_prefix(self.engine.vault().root())
            .ok()
            .and_then(|path| path.to_str())
            .unwrap_or(name);
        let name = name.trim_start_matches("./").replace('\\', "/");
        let at = |path: &str| self.searcher.visible_at(path);
        if let Some(note) = at(&name).or_else(|| at(&format!("{name}.md"))) {
            return Ok(note);
        }
        let stem = name.strip_suffix(".md").unwrap_or(&name);
        let key = name_key(&stem[..stem.floor_char_boundary(400)]);
        let mut named: Vec<_> = self
            .catalog
            .named(&key)
            .iter()
            .filter_map(|&id| self.visible(id))
            .collect();
        // A file's name outranks an alias or a title, as it does in a link.
        let is_stem = |note: &VisibleNote| {
            note.names
                .first()
                .is_some_and(|first| fold(first) == fold(stem))
        };
        if named.iter().any(is_stem) {
            named.retain(is_stem);
        } else if let Resolved::Visible(path) = self.engine.vault().resolve(&name, "")
            && let Some(note) = at(&path)
        {
            return Ok(note);
        }
        // `Report` is the note and not the PDF that it was imported from.
        if named.iter().any(|note| is_note(&note.path)) {
            named.retain(|note| is_note(&note.path));
        }
        let paths =
            |notes: Vec<VisibleNote>| notes.iter().take(8).map(|note| note.path.clone()).collect();
        match named[..] {
            [note] => Ok(note),
            [] => Err(Error::NoteNotFound {
                name: given.to_owned(),
                closest: paths(self.closest_names(stem)),
            }),
            _ => Err(Error::AmbiguousNote {
                name: given.to_owned(),
                paths: paths(named),
            }),
        }
    }

    fn closest_names(&self, path: &str) -> Vec<VisibleNote<'_>> {
        let stem = path.rsplit('/').next().unwrap_or(path);
        let key = name_key(&stem[..stem.floor_char_boundary(100)]);
        let closeness = |name: &String| {
            (strsim::jaro_winkler(&key, name) as f32).max(if name.contains(&key) {
                0.85
            } else {
                0.0
            })
        };
        let best = |note: &NoteMeta| {
            (
                note.id,
                note.name_keys.iter().map(closeness).fold(0.0, f32::max),
            )
        };
        let mut scored: Vec<_> = self
            .catalog
            .notes()
            .map(best)
            .filter(|(_, score)| *score > 0.7)
            .collect();
        keep_best(&mut scored, 12);
        scored
            .into_iter()
            .filter_map(|(id, _)| self.visible(id))
            .take(3)
            .collect()
    }
}
