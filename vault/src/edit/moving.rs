//! Planners that move, rename, delete and restore, and repair the links that this would break.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::relink::{Change, is_portable, relink, retarget};
use super::text::Text;
use super::{Draft, Edit, Op, Rewrite, TRASH, carried, in_trash, permit};
use crate::gate::record::{HAS_QUERY, Kind, key_print};
use crate::gate::walk::parallel;
use crate::note::heading_key;
use crate::parse::QUERY_LANGUAGES;
use crate::path::{self, file_name, fold, has_extension, is_dotted, is_note, join, stem};
use crate::{Error, Link, Result, decode, line_of, parse_note};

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
        permit::check_name(&path)?;
        // A file keeps its kind, or data could be turned into a note that Obsidian runs.
        let extension = file_name(&from)
            .rsplit_once('.')
            .filter(|_| self.nodes[&from].is_file());
        match extension.filter(|(_, extension)| !has_extension(&path, extension)) {
            Some(_) if is_note(&from) && is_note(&path) => {}
            Some((_, extension)) => path = format!("{path}.{extension}"),
            None if self.nodes[&from].is_file() && is_note(&path) != is_note(&from) => {
                return Err(Error::BadPath {
                    path,
                    cause: "a move cannot turn an attachment into a note",
                });
            }
            None => {}
        }
        let to = self.vacant(&path, Some(&from))?;
        if path::beneath(&to, &from).is_some() {
            return Err(Error::BadPath {
                path: to,
                cause: "a folder cannot go into itself",
            });
        }
        self.report_mentions(&from, &to);
        self.relocate(&from, &to, &[], &[])?;
        Ok(to)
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
        let mark = format!("{} {}", jiff::Zoned::now().date(), crate::history::new_id());
        let to = format!(
            "{TRASH}/{} (deleted {mark}){extension}",
            &stem[..stem.floor_char_boundary(180)]
        );
        self.probe(&to);
        self.relocate(&path, &to, &[], &[])
    }

    /// Takes back out of the trash what a run deleted at `path`. Returns the path.
    pub fn restore(&mut self, path: &str) -> Result<String> {
        let path = path::normalize(path)?;
        let is_it = |was: &str| [fold(&path), fold(&format!("{path}.md"))].contains(&fold(was));
        for (was, trash) in self
            .vault
            .history()
            .deletions()?
            .into_iter()
            .filter(|(was, _)| is_it(was))
        {
            self.probe(&trash);
            if self.nodes.contains_key(&trash) {
                let to = self.vacant(&was, None)?;
                return self.relocate(&trash, &to, &[], &[]).map(|()| to);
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
        let words = new.split(|c: char| c.is_whitespace() || ":#|^\\%[]".contains(c));
        let in_link = words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        let resolver = self.resolver.clone();
        let change = |source: &str, link: &Link| {
            let fragment = link
                .fragment
                .as_deref()
                .filter(|fragment| !fragment.starts_with('^'))?;
            resolver
                .resolve(&link.target, source)
                .filter(|found| *found == path)?;
            let part = note
                .heading_trail(fragment)?
                .iter()
                .position(|found| *found == index)?;
            Some(Change::Heading(part, in_link.clone()))
        };
        file.put(note.headings[index].text_range.clone(), new);
        file.text = relink(&path, &file.text, &mut |link| change(&path, link));
        let mut sources = self.linking_to([&path]);
        sources.retain(|source| *source != path);
        let repairs = self.repairs(&sources, &change);
        self.push(Edit {
            op: Op::Write(Rewrite::new(&path, Some(before), Some(file.bytes()))?),
            repairs,
        });
        Ok(())
    }

    /// Moves `from` to the vacant path `to`.
    ///
    /// When a move is taken back or made again, the `known` repairs give the files that nobody has
    /// touched since their very bytes, and the notes to `leave` keep their links as they are.
    pub(super) fn relocate(
        &mut self,
        from: &str,
        to: &str,
        known: &[Rewrite],
        leave: &[String],
    ) -> Result<()> {
        if self.under(from).any(|(_, node)| node.hidden) {
            return Err(permit::off_limits(from));
        }
        self.make_parents(to);
        let files = self.under(from).filter(|(_, node)| node.is_file());
        let moved: HashMap<_, _> = files
            .filter_map(|(path, _)| Some((path.clone(), carried(path, from, to)?)))
            .collect();
        let (mut repairs, mut adopted) = (Vec::new(), Vec::new());
        if !in_trash(from) && !in_trash(to) {
            let untouched = known
                .iter()
                .filter(|repair| self.bytes(&repair.path).ok() == repair.before);
            repairs.extend(untouched.map(|repair| Rewrite {
                hidden: self.nodes[&repair.path].hidden,
                ..repair.clone()
            }));
            let settled: HashSet<_> = repairs
                .iter()
                .map(|repair| &repair.path)
                .chain(leave)
                .cloned()
                .collect();
            let mut sources = self.linking_to(moved.keys().chain(moved.values()));
            sources.extend(moved.keys().filter(|path| has_links(path)).cloned());
            sources.sort_unstable();
            sources.dedup();
            sources.retain(|source| !settled.contains(source));
            let made;
            (made, adopted) = self
                .repairs_for(&moved, &sources)
                .ok_or_else(|| Error::BadPath {
                    path: to.to_owned(),
                    cause: "some link could not be made to lead to the same file afterwards",
                })?;
            repairs.extend(made);
        }
        let op = Op::Move {
            from: from.to_owned(),
            to: to.to_owned(),
            files: moved.len(),
            adopted,
        };
        self.push(Edit { op, repairs });
        Ok(())
    }

    /// The repairs that keep each link in `sources` leading to its file, and the notes it adopts.
    fn repairs_for(
        &mut self,
        moved: &HashMap<String, String>,
        sources: &[String],
    ) -> Option<(Vec<Rewrite>, Vec<String>)> {
        let before = self.resolver.clone();
        let mut after = (*before).clone();
        moved.keys().for_each(|path| after.remove(path));
        moved
            .values()
            .filter(|path| !is_dotted(path))
            .for_each(|path| after.insert(path));
        let (adopted, impossible) = (
            std::sync::Mutex::new(HashSet::new()),
            std::sync::OnceLock::new(),
        );
        let repairs = self.repairs(sources, &|source, link| {
            let now = |path| moved.get(path).map_or(path, String::as_str);
            let was = before.resolve(&link.target, source);
            let is = after.resolve(&link.target, now(source));
            let was_portable =
                was.is_some_and(|was| is_portable(&link.target, link.syntax, source, was));
            let is_portable =
                is.is_some_and(|is| is_portable(&link.target, link.syntax, now(source), is));
            if was.is_some_and(|was| is != Some(now(was))) || (was_portable && !is_portable) {
                let target = retarget(&after, link, was_portable, now(source), now(was?));
                return target
                    .or_else(|| impossible.set(()).ok().and(None))
                    .map(Change::Target);
            }
            if was.is_some() != is.is_some() || was_portable != is_portable {
                adopted.lock().ok()?.insert(source.to_owned());
            }
            None
        });
        let mut adopted = adopted.into_inner().ok()?;
        for repair in &repairs {
            adopted.remove(&repair.path);
        }
        let is_possible = impossible.get().is_none() && repairs.iter().all(keeps_its_links);
        is_possible.then(|| (repairs, adopted.into_iter().collect()))
    }

    /// The notes and canvases, hidden ones too, that may link to a file named like one of `paths`.
    fn linking_to<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> Vec<String> {
        self.with_keys(&paths.into_iter().map(|path| key_print(path)).collect())
    }

    pub(crate) fn with_keys(&self, wanted: &HashSet<u32>) -> Vec<String> {
        let nodes = self.nodes.iter().filter(|(path, node)| {
            let may_link = node
                .keys
                .as_ref()
                .is_none_or(|keys| keys.iter().any(|key| wanted.contains(key)));
            may_link
                && matches!(node.kind, Kind::Note | Kind::Attachment)
                && has_links(path)
                && !is_dotted(path)
        });
        nodes.map(|(path, _)| path.clone()).collect()
    }

    /// Changes the links in each source. One that cannot be rewritten gets a warning instead.
    fn repairs(
        &mut self,
        sources: &[String],
        change: &(dyn Fn(&str, &Link) -> Option<Change> + Sync),
    ) -> Vec<Rewrite> {
        let repair = |source: &String| -> Result<Option<Rewrite>> {
            let before = self.bytes(source)?;
            let text = decode(&before).0;
            let relinked = relink(source, &text, &mut |link| change(source, link));
            if relinked == text {
                return Ok(None);
            }
            let mut file = Text::new(source, &before)?;
            file.text = relinked;
            let hidden = self.nodes[source].hidden;
            Ok(Some(Rewrite {
                path: source.clone(),
                before: Some(before),
                after: Some(file.bytes()),
                hidden,
            }))
        };
        let results: Vec<_> = parallel(|| sources.par_iter().map(repair).collect());
        let repairs = results
            .into_iter()
            .zip(sources)
            .filter_map(|(result, source)| {
                if let (Err(error), false) = (&result, self.nodes[source].hidden) {
                    self.plan
                        .warnings
                        .push(format!("links were not repaired: {error}"));
                }
                result.ok().flatten()
            });
        repairs.collect()
    }

    /// Warns of Bases, queries and bookmarks that name what moves. Only their authors can mend them.
    fn report_mentions(&mut self, from: &str, to: &str) {
        let is_renamed = self.nodes[from].is_file() && stem(from) != stem(to);
        let name = if is_renamed {
            stem(from)
        } else {
            from.trim_end_matches(".md")
        };
        let old = fold(name);
        let names_it = |text: &str| {
            let text = fold(text);
            let mut places = text
                .match_indices(&old)
                .map(|(at, _)| (&text[..at], &text[at + old.len()..]));
            places.any(|(before, after)| {
                !before.ends_with(char::is_alphanumeric)
                    && !after.starts_with(char::is_alphanumeric)
            })
        };
        let mut places = Vec::new();
        let bases = self
            .nodes
            .keys()
            .filter(|path| has_extension(path, "base"))
            .cloned();
        for path in self
            .with_keys(&[HAS_QUERY].into())
            .into_iter()
            .chain(bases)
            .filter(|path| !self.nodes[path].hidden)
        {
            let text = decode(&self.bytes(&path).unwrap_or_default()).0;
            if !names_it(&text) {
                continue;
            }
            let queries = parse_note(&text)
                .fences
                .into_iter()
                .filter(|f| QUERY_LANGUAGES.contains(&&*f.language));
            // A fence's first line is only its language, which may well be some note's name.
            let code = |query: &crate::Fence| {
                text[query.range.clone()]
                    .split_once('\n')
                    .map_or("", |(_, code)| code)
            };
            let lines = queries.filter(|query| names_it(code(query)));
            let lines: Vec<_> = lines
                .take(10)
                .map(|query| line_of(&text, query.range.start).to_string())
                .collect();
            places.extend(
                (!lines.is_empty())
                    .then(|| format!("a query in `{path}`, line {},", lines.join(", "))),
            );
            places.extend(has_extension(&path, "base").then(|| format!("the Base `{path}`")));
        }
        let bookmarks = std::fs::read_to_string(self.vault.root().join(".obsidian/bookmarks.json"));
        places.extend(
            bookmarks
                .is_ok_and(|json| json.contains(&format!("\"{from}")))
                .then(|| "a bookmark".to_owned()),
        );
        self.plan.warnings.extend(
            places
                .iter()
                .map(|place| format!("{place} mentions `{name}` and was not changed")),
        );
    }
}

/// A `` ` `` or `$` in a new name can pair with another, and make code or mathematics of the links between.
fn keeps_its_links(repair: &Rewrite) -> bool {
    let [before, after] =
        [&repair.before, &repair.after].map(|bytes| bytes.as_deref().unwrap_or_default());
    let marks = |bytes| memchr::memchr2_iter(b'`', b'$', bytes).count();
    let links = |bytes| parse_note(&decode(bytes).0).links.len();
    marks(after) <= marks(before) || links(after) >= links(before)
}

fn has_links(path: &str) -> bool {
    is_note(path) || has_extension(path, "canvas")
}
