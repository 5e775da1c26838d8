//! Planners that make a file or change its text.

use std::ops::Range;

use notegraph_vault::editing::check_name;
use notegraph_vault::parse::note::heading_key;
use notegraph_vault::parse::split_lines;
use notegraph_vault::path::{self, is_note, nfc};
use notegraph_vault::{BlockKind, Error, Note, Result, line_of, parse_note};
use unicode_normalization::UnicodeNormalization;

use super::text::{LINE_ENDS, Text, splice};
use super::{Draft, Edit, Op, Rewrite};

/// Text files other than notes that [`Draft::create`] knows by their extension. `Node.js` is a note.
const TEXT_EXTENSIONS: [&str; 9] = [
    "canvas", "base", "txt", "csv", "tsv", "json", "yaml", "yml", "svg",
];

impl Draft<'_> {
    /// Makes a new note, and the folders above it. Returns its path, which gains `.md` if need be.
    pub fn create(&mut self, path: &str, text: &str) -> Result<String> {
        let path = path::normalize(path)?;
        check_name(&path)?;
        let has_extension = is_note(&path)
            || TEXT_EXTENSIONS
                .iter()
                .any(|known| path::has_extension(&path, known));
        let path = if has_extension {
            path
        } else {
            format!("{path}.md")
        };
        let line_end = if text.is_empty() || text.ends_with(LINE_ENDS) {
            ""
        } else {
            "\n"
        };
        self.create_bytes(&path, [text, line_end].concat().into_bytes())
    }

    /// Makes a new file of any kind with exactly these bytes. Returns its path.
    ///
    /// Links that its name would capture are repaired, so that they lead where they did.
    pub fn create_bytes(&mut self, path: &str, bytes: Vec<u8>) -> Result<String> {
        let path = self.vacant(path, None)?;
        let op = Op::Write(Rewrite::new(&path, None, Some(bytes))?);
        let repairs = {
            let shift = self.shift(&op);
            let sources = self.contested_sources(&shift);
            self.keep_targets(&shift, &sources, &path)?.rewrites
        };
        self.make_parents(&path);
        self.push(Edit { op, repairs })?;
        Ok(path)
    }

    /// Replaces all of a file's text. Its encoding and line ends stay.
    pub fn overwrite(&mut self, path: &str, text: &str) -> Result<()> {
        self.change(path, |_, file| {
            let line_end =
                if file.text.ends_with(LINE_ENDS) && !text.is_empty() && !text.ends_with(LINE_ENDS)
                {
                    "\n"
                } else {
                    ""
                };
            file.put(0..file.text.len(), &[text, line_end].concat());
            Ok(())
        })
    }

    /// Adds text at the end of a file, or of the section under `heading`.
    pub fn append(&mut self, path: &str, text: &str, heading: Option<&str>) -> Result<()> {
        self.change(path, |_, file| file.append(text, heading))
    }

    /// Adds text at the start of a file, after any properties.
    pub fn prepend(&mut self, path: &str, text: &str) -> Result<()> {
        self.change(path, |_, file| {
            let start = if is_note(&file.path) {
                file.note()?.body_start
            } else {
                0
            };
            let (text, rest) = (file.addition(text)?, &file.text[start..]);
            let opening = if start > 0 && !file.text[..start].ends_with(LINE_ENDS) {
                "\n"
            } else {
                ""
            };
            let is_spaced = rest.is_empty() || rest.starts_with(LINE_ENDS);
            let gap = if is_spaced {
                "\n"
            } else {
                file.gap(text, rest)
            };
            file.put(start..start, &[opening, text, gap].concat());
            Ok(())
        })
    }

    /// Replaces text that stands in the file exactly once, or with `all`, wherever it stands.
    pub fn replace_text(&mut self, path: &str, old: &str, new: &str, all: bool) -> Result<()> {
        self.change(path, |_, file| {
            let spellings = [old.to_owned(), nfc(old).into_owned(), old.nfd().collect()];
            let mut matches = spellings.iter().map(|old| file.find_all(old));
            let Some(places) = matches.find(|places| !places.is_empty()) else {
                return Err(file.refuse(
                    "the text to replace is not there; it must match exactly, spaces included",
                ));
            };
            let count = places.len();
            let new = file.native(new);
            if count > 1 && !all {
                return Err(file.refuse(format!(
                    "the text to replace stands there {count} times; give more of it"
                )));
            }
            if count.saturating_mul(new.len()) as u64 > notegraph_vault::limits::ATTACHMENT_BYTES {
                return Err(file.refuse("it would be far larger than the limit"));
            }
            let changes = places.into_iter().map(|place| (place, new.clone()));
            file.text = splice(&file.text, changes.collect());
            Ok(())
        })
    }

    /// Replaces all under a heading, subsections included. The heading itself stays.
    pub fn replace_section(&mut self, path: &str, heading: &str, text: &str) -> Result<()> {
        self.change(path, |_, file| {
            let note = file.note()?;
            let index = file.heading(&note, heading)?;
            let (own, given) = (&note.headings[index], parse_note(text));
            let repeated = given.headings.first().filter(|first| {
                text[..first.range.start].trim().is_empty()
                    && heading_key(&first.text) == heading_key(&own.text)
            });
            let text = trim_lines(&text[repeated.map_or(0, |first| first.range.end)..]);
            let end = file.prose_end(&note, note.section(index))?;
            let old = &file.text[own.range.end..end];
            let blank = &old[..old.len() - old.trim_start().len()];
            let gap = if line_of(blank, blank.len()) == 2 {
                "\n"
            } else {
                "\n\n"
            };
            let new = if text.is_empty() {
                String::new()
            } else {
                file.native(&[gap, text].concat())
            };
            file.text = splice(&file.text, vec![(own.range.end..end, new)]);
            Ok(())
        })
    }
}

impl Text {
    pub(super) fn append(&mut self, text: &str, heading: Option<&str>) -> Result<()> {
        let text = self.addition(text)?;
        let end = match (is_note(&self.path), heading) {
            (false, None) => self.text.trim_end().len(),
            _ => {
                let note = self.note()?;
                let section = heading
                    .map(|heading| self.heading(&note, heading))
                    .transpose()?;
                self.prose_end(
                    &note,
                    section.map_or(0..self.text.len(), |index| note.section(index)),
                )?
            }
        };
        if end == 0 {
            self.put(0..0, &[text, "\n"].concat());
            return Ok(());
        }
        // Spaces at the end of the last line are the person's.
        let end = end
            + self.text[end..]
                .find(LINE_ENDS)
                .unwrap_or(self.text.len() - end);
        let closing = if end == self.text.len() { "\n" } else { "" };
        self.put(
            end..end,
            &[self.gap(&self.text[..end], text), text, closing].concat(),
        );
        Ok(())
    }

    /// The index of the one heading that `name` stands for. It may be nested: `Firing#Cones`.
    pub(super) fn heading(&self, note: &Note, name: &str) -> Result<usize> {
        let key = heading_key(name);
        let named: Vec<_> = (0..note.headings.len())
            .filter(|&at| heading_key(&note.headings[at].text) == key)
            .collect();
        match (&named[..], note.find_heading(name)) {
            (&[index], _) | (&[], Some(index)) => Ok(index),
            ([], None) => {
                let names: Vec<_> = note
                    .headings
                    .iter()
                    .take(30)
                    .map(|heading| &heading.text)
                    .collect();
                Err(self.refuse(format!(
                    "it has no heading `{name}`; its headings are {names:?}"
                )))
            }
            _ => Err(self.refuse(format!(
                "it has several headings `{name}`; write `Heading above#{name}`"
            ))),
        }
    }

    /// Where the prose in a range ends. A Kanban board's settings must stay last.
    pub(super) fn prose_end(&self, note: &Note, range: Range<usize>) -> Result<usize> {
        if note.property("excalidraw-plugin").is_some() {
            return Err(Error::Forbidden {
                path: self.path.clone(),
                cause: "it is a drawing",
            });
        }
        let mut opaque = note
            .blocks
            .iter()
            .filter(|block| block.kind == BlockKind::Opaque);
        let settings =
            opaque.find(|block| self.text[block.range.clone()].starts_with("%% kanban:settings"));
        let end = settings
            .map(|block| block.range.start)
            .filter(|at| range.contains(at))
            .unwrap_or(range.end);
        Ok(self.text[..end].trim_end().len())
    }

    fn addition<'a>(&self, text: &'a str) -> Result<&'a str> {
        Some(trim_lines(text))
            .filter(|text| !text.is_empty())
            .ok_or_else(|| self.refuse("the text to add is empty"))
    }

    /// A blank line, unless `below` carries on the list or table that ends `above`.
    fn gap(&self, above: &str, below: &str) -> &'static str {
        let shape = |line: Option<&str>| {
            let line = line?.trim_start();
            let item = line.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_item = ["- ", "* ", "+ ", ". ", ") "]
                .iter()
                .any(|marker| item.starts_with(marker));
            is_item
                .then_some('-')
                .or(line.starts_with('|').then_some('|'))
        };
        let last = shape(split_lines(above).last());
        let first = shape(split_lines(below).next());
        if !is_note(&self.path) || (last.is_some() && last == first) {
            "\n"
        } else {
            "\n\n"
        }
    }
}

/// Without blank lines around it. The first line keeps its indentation.
fn trim_lines(text: &str) -> &str {
    text.trim_start_matches(LINE_ENDS).trim_end()
}
