//! Planners that move, rename, delete and restore, and repair the links that this would break.

use std::collections::BTreeSet;

use notegraph_vault::editing::{Kind, check_name, key_print};
use notegraph_vault::parse::note::heading_key;
use notegraph_vault::path::{self, file_name, fold, has_extension, is_note, join, stem};
use notegraph_vault::{Error, Link, Result};

use super::relink::{Change, has_links, relink};
use super::repair::Verdict;
use super::text::Text;
use super::{Draft, Edit, Op, Rewrite, TRASH, in_trash};

impl Draft<'_> {
    /// Makes a folder and those above it, unless it exists.
    pub fn make_folder(&mut self, path: &str) -> Result<()> {
        match self.vacant(path, None) {
            Ok(path) => self.make_parents(&join(&path, "_")),
            Err(Error::Exists(found)) if self.nodes[&found].kind == Kind::Folder => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Moves or renames a note, attachment or folder, so that every link leads where it did.
    ///
    /// If `to` is a folder, or ends in `/`, it goes in there. Returns its new path.
    pub fn move_to(&mut self, from: &str, to: &str) -> Result<String> {
        let from = self.existing(from)?;
        let mut path = if to == "/" {
            String::new()
        } else {
            path::normalize(to)?
        };
        let is_folder = self
            .find(&path)
            .is_some_and(|(found, node)| node.kind == Kind::Folder && *found != from);
        if is_folder || path.is_empty() || to.ends_with('/') {
            path = join(&path, file_name(&from));
        }
        self.move_exactly(&from, path)
    }

    /// Moves the existing `from` to `path`, which gains its extension if need be.
    fn move_exactly(&mut self, from: &str, mut path: String) -> Result<String> {
        check_name(&path)?;
        // A file keeps its kind, or data could be turned into a note that Obsidian runs.
        let extension = file_name(from)
            .rsplit_once('.')
            .filter(|_| self.nodes[from].is_file());
        match extension.filter(|(_, extension)| !has_extension(&path, extension)) {
            Some(_) if is_note(from) && is_note(&path) => {}
            Some((_, extension)) => path = format!("{path}.{extension}"),
            None if self.nodes[from].is_file() && is_note(&path) != is_note(from) => {
                return Err(Error::BadPath {
                    path,
                    cause: "a move cannot turn an attachment into a note",
                });
            }
            None => {}
        }
        let to = self.vacant(&path, Some(from))?;
        if path::beneath(&to, from).is_some() {
            return Err(Error::BadPath {
                path: to,
                cause: "a folder cannot go into itself",
            });
        }
        self.report_mentions(from, &to);
        self.relocate(from, &to, None)?;
        Ok(to)
    }

    /// Gives a note, attachment or folder a new `name` in the folder that it is in. Returns its new path.
    pub fn rename(&mut self, from: &str, name: &str) -> Result<String> {
        let from = self.existing(from)?;
        if name.contains(['/', '\\']) || path::normalize(name)?.is_empty() {
            return Err(Error::BadPath {
                path: name.to_owned(),
                cause: "a new name must be a name alone, without a folder",
            });
        }
        self.move_exactly(&from, join(path::parent(&from), name))
    }

    /// Moves a file or folder to the vault's trash. Links to it stay as they are.
    pub fn delete(&mut self, path: &str) -> Result<()> {
        let path = self.existing(path)?;
        if self.nodes[&path].kind == Kind::Note {
            self.bytes_as_read(&path)?;
        }
        let name = file_name(&path);
        let (stem, extension) = name.split_at(if self.nodes[&path].is_file() {
            stem(name).len()
        } else {
            name.len()
        });
        // A name that nothing else in the trash will ever have, so that only this can be restored.
        let mark = format!("{} {}", jiff::Zoned::now().date(), crate::id::new_id());
        let to = format!(
            "{TRASH}/{} (deleted {mark}){extension}",
            &stem[..stem.floor_char_boundary(180)]
        );
        self.probe(&to);
        self.relocate(&path, &to, None)
    }

    /// [`restore`](Self::restore), given where each deleted file was and where it lies.
    pub(crate) fn restore_among(
        &mut self,
        path: &str,
        deletions: Vec<(String, String)>,
    ) -> Result<String> {
        let path = path::normalize(path)?;
        let is_it = |was: &str| [fold(&path), fold(&format!("{path}.md"))].contains(&fold(was));
        for (was, trash) in deletions.into_iter().filter(|(was, _)| is_it(was)) {
            self.probe(&trash);
            if self.nodes.contains_key(&trash) {
                let to = self.vacant(&was, None)?;
                return self.relocate(&trash, &to, None).map(|()| to);
            }
        }
        Err(Error::BadEdit {
            path,
            cause: "nothing that notegraph deleted there is in the trash".to_owned(),
        })
    }

    /// Renames a heading, and repairs every link to it.
    pub fn rename_heading(&mut self, path: &str, heading: &str, new: &str) -> Result<()> {
        let path = self.existing(path)?;
        let before = self.bytes_as_read(&path)?;
        let mut file = Text::new(&path, &before)?;
        let (note, new) = (file.note()?, new.trim().trim_start_matches('#').trim());
        let index = file.heading(&note, heading)?;
        if heading_key(new).is_empty() || new.contains(['\n', '\r']) {
            return Err(file.refuse("a heading is one line with some words in it"));
        }
        let mut others = note
            .headings
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != index);
        if others.any(|(_, other)| heading_key(&other.text) == heading_key(new)) {
            return Err(file.refuse(format!(
                "it already has a heading `{new}`, and links could not tell them apart"
            )));
        }
        let in_link = heading_in_link(new);
        let fragments = note.fragments();
        let change = |draft: &Draft, source: &str, link: &Link| {
            let fragment = link.fragment.as_deref()?;
            let is_to_note = draft.resolver.resolve(&link.target, source) == Some(&path);
            if !is_to_note || fragment.starts_with('^') {
                return None;
            }
            let trail = fragments.heading_trail(fragment)?;
            let part = trail.iter().position(|found| *found == index)?;
            Some(Change::Heading(part, in_link.clone()))
        };

        file.put(note.headings[index].text_range.clone(), new);
        let relinked = relink(&path, &file.text, &mut |link| change(self, &path, link));
        self.warn(relinked.warning(&path, false));
        file.text = relinked.text;

        let mut sources = self.with_keys(&[key_print(&path)].into());
        sources.remove(&path);
        let repairs = self.repair(&sources, &|draft, source, link| {
            Ok(change(draft, source, link).map_or(Verdict::Keep, Verdict::Change))
        })?;
        self.push(Edit {
            op: Op::Write(Rewrite::new(&path, Some(before), Some(file.bytes()))?),
            repairs: repairs.rewrites,
        })
    }

    /// Moves `from` to the vacant path `to`. `stored` is the move that this repeats or takes back.
    pub(super) fn relocate(&mut self, from: &str, to: &str, stored: Option<&Edit>) -> Result<()> {
        if self.under(from).any(|(_, node)| node.hidden) {
            return Err(notegraph_vault::editing::off_limits(from));
        }
        self.make_parents(to);
        let files = self.under(from).filter(|(_, node)| node.is_file()).count();
        let op = |adopted| Op::Move {
            from: from.to_owned(),
            to: to.to_owned(),
            files,
            adopted,
        };
        if in_trash(from) || in_trash(to) {
            return self.push(op(Vec::new()).into());
        }

        let shift = self.shift(&op(Vec::new()));
        let mut sources = self.with_keys(&shift.keys());
        sources.extend(shift.moved.keys().filter(|path| has_links(path)).cloned());
        let mut repairs = Vec::new();
        if let Some(stored) = stored {
            repairs = self.reuse_repairs(stored, &mut sources);
        }
        let made = self.keep_targets(&shift, &sources, to)?;
        repairs.extend(made.rewrites);
        // It shares the draft's resolver, which would have to be copied to be changed.
        drop(shift);
        let op = op(made.adopted);
        self.push_replay(Edit { op, repairs }, stored)
    }

    /// The repairs of a stored move that give files their very bytes, since nobody has touched them.
    ///
    /// Takes those files out of `sources`, and also the notes whose links the move adopted.
    fn reuse_repairs(&self, stored: &Edit, sources: &mut BTreeSet<String>) -> Vec<Rewrite> {
        let repairs: Vec<_> = stored
            .repairs
            .iter()
            .filter(|repair| self.bytes(&repair.path).ok() == repair.before)
            .map(|repair| Rewrite {
                hidden: self.nodes[&repair.path].hidden,
                ..repair.clone()
            })
            .collect();
        for repair in &repairs {
            sources.remove(&repair.path);
        }
        if let Op::Move { adopted, .. } = &stored.op {
            for path in adopted {
                sources.remove(path);
            }
        }
        repairs
    }
}

/// A heading as a link names it: without the marks that would end the link or turn it into code.
pub(super) fn heading_in_link(heading: &str) -> String {
    let words = heading.split(|c: char| c.is_whitespace() || ":#|^\\%[]`$".contains(c));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}
