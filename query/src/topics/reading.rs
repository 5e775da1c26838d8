//! Turns indexed notes into what topics are found in: prose, links and nearest notes.

use std::hash::BuildHasher;
use std::ops::Range;

use notegraph_graph::topics::{Corpus, NEAREST, Nearest, Note};
use notegraph_indexer::{
    BOILERPLATE_NOTES, Catalog, LinkRow, NoteId, NoteMeta, Vectors, VisibleNote, nearest_among,
    normalise,
};
use notegraph_text::{prose, words};
use notegraph_vault::path::is_note;
use notegraph_vault::{BlockKind, Gate, parse_note};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::classes::classes_of;
use crate::error::Result;
use crate::view::View;

/// Long notes lie together, so larger shares would leave one thread working alone.
const NOTES_PER_TASK: usize = 16;

/// The prose of the visible notes, which are numbered by their position.
pub(super) struct Reading {
    pub corpus: Corpus,
    /// For each note, the lines that are its own.
    pub lines: Vec<Vec<Line>>,
}

/// A line of a note, without markup.
pub(super) struct Line {
    pub number: u32,
    pub text: String,
    /// False for a heading, code or a property other than a description.
    pub quotable: bool,
}

/// A note before the lines that it shares with others are known.
struct Page {
    lines: Vec<Line>,
    classes: Vec<String>,
}

/// The visible notes, each read on its own, and the links between them by position.
pub(super) struct Pages {
    pages: Vec<Page>,
    links: Vec<(u32, u32)>,
}

pub(super) fn pages(view: &View, notes: &[VisibleNote]) -> Result<Pages> {
    let gate = view.searcher.gate();
    let rows = view.searcher.links(notes, |link| !link.is_internal())?;
    let shown: FxHashSet<(NoteId, usize)> = rows
        .iter()
        .filter(|link| link.dest.as_deref().is_none_or(is_note))
        .map(|link| (link.source, link.start))
        .collect();
    let page = |note: &VisibleNote| {
        let text = view.searcher.text(*note)?;
        let text = beginning(&text, Corpus::text_limit(notes.len()));
        Ok(page(text, &note.path, gate, |start| {
            shown.contains(&(note.id, start))
        }))
    };
    let pages = notes.par_iter().with_max_len(NOTES_PER_TASK).map(page);
    Ok(Pages {
        pages: pages.collect::<Result<_>>()?,
        links: link_pairs(&view.catalog, notes, &rows),
    })
}

/// Counts the words of all pages, mostly on one thread.
pub(super) fn read(view: &View, notes: &[VisibleNote], Pages { pages, links }: Pages) -> Reading {
    let mut notes_with_line: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
    for (position, page) in pages.iter().enumerate() {
        for line in &page.lines {
            let (count, last) = notes_with_line
                .entry(FxBuildHasher.hash_one(&line.text))
                .or_insert((1, position));
            *count += usize::from(std::mem::replace(last, position) != position);
        }
    }
    let own_prose = |page: Page| {
        let own = page.lines.into_iter().filter(|line| {
            notes_with_line[&FxBuildHasher.hash_one(&line.text)].0 < BOILERPLATE_NOTES
        });
        (own.collect::<Vec<_>>(), page.classes)
    };
    let (lines, classes): (Vec<_>, Vec<_>) = pages.into_par_iter().map(own_prose).unzip();

    let entries = notes.iter().zip(classes).map(|(note, classes)| {
        let hash = blake3::hash(note.path.as_bytes());
        Note {
            key: u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at])),
            path: note.path.clone(),
            title: readable_title(note).clone(),
            tags: note.tags.clone(),
            classes,
            minor: is_minor(view, note),
        }
    });
    let texts = lines.iter().map(|lines| {
        lines
            .iter()
            .flat_map(|line| [line.text.as_str(), "\n"])
            .collect()
    });
    let tokenize = |word: &str| words(word).into_iter().map(|word| word.term).collect();
    let corpus = Corpus::new(entries.collect(), texts, links, tokenize);
    Reading { corpus, lines }
}

/// A note whose file is named by a slug or an id is better known by its heading or an alias.
fn readable_title(note: &NoteMeta) -> &String {
    let is_code = |c: char| matches!(c, '-' | '_' | '0'..='9');
    let is_slug = note.title.contains(is_code)
        && !note.title.contains(|c: char| c == ' ' || c.is_uppercase());
    note.names.last().filter(|_| is_slug).unwrap_or(&note.title)
}

/// At most `limit` bytes of `text`, and never half a link, which would be read as plain words.
fn beginning(text: &str, limit: usize) -> &str {
    let kept = &text[..text.floor_char_boundary(limit)];
    let line = kept.rfind('\n').map_or(0, |at| at + 1);
    kept[line..]
        .find('[')
        .filter(|_| kept.len() < text.len())
        .map_or(kept, |at| &kept[..line + at])
}

pub(super) fn is_minor(view: &View, note: &NoteMeta) -> bool {
    view.is_demoted(note) || view.config.is_daily(&note.path)
}

/// The lines of a note that a reader sees. A link that is not `shown` leads to an attachment or a
/// hidden note, and is blanked so that its name cannot reach a label.
fn page(text: &str, path: &str, gate: &Gate, shown: impl Fn(usize) -> bool) -> Page {
    let note = parse_note(text);
    let mut text = text.to_owned();
    let blank = |text: &mut String, range: Range<usize>| {
        let spaces: String = text[range.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
            .collect();
        text.replace_range(range, &spaces);
    };
    for link in note.links.iter().filter(|link| !shown(link.range.start)) {
        blank(&mut text, link.range.clone());
    }

    let mut lines = Vec::new();
    let mut blocks = note.blocks.iter().peekable();
    let mut end = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let start = end;
        end += line.len();
        while blocks.next_if(|block| block.range.end <= start).is_some() {}
        let (line, quotable) = match blocks
            .peek()
            .filter(|block| block.range.start < end)
            .map(|block| block.kind)
        {
            Some(BlockKind::Text) => (line, true),
            Some(BlockKind::Heading) => (line, false),
            None if start < note.body_start => property_value(line),
            _ => continue,
        };
        let line = line.trim();
        if !line.starts_with("%%") && !line.starts_with("<!--") {
            // Compared as prose, since a template's line may differ from note to note in an address.
            lines.extend(
                Some(Line {
                    number,
                    text: prose(line),
                    quotable,
                })
                .filter(|line| !line.text.is_empty()),
            );
        }
    }
    Page {
        lines,
        classes: classes_of(&note.properties, path, gate),
    }
}

/// What a line of frontmatter says about the note's subject, and whether it describes the note.
fn property_value(line: &str) -> (&str, bool) {
    let (key, value) = line
        .split_once(':')
        .filter(|_| !line.trim_start().starts_with('-'))
        .unwrap_or(("", line));
    match key.to_lowercase().as_str() {
        "description" | "summary" => (value.trim().trim_matches(['"', '\'']), true),
        "title" | "permalink" | "cssclasses" | "tags" => ("", false),
        _ => (value, false),
    }
}

fn link_pairs(catalog: &Catalog, notes: &[VisibleNote], rows: &[LinkRow]) -> Vec<(u32, u32)> {
    let mut positions = vec![None; catalog.id_limit()];
    notes
        .iter()
        .zip(0..)
        .for_each(|(note, position)| positions[note.id as usize] = Some(position));
    let pair = |link: &LinkRow| {
        let dest = catalog.note_at(link.dest.as_deref()?)?;
        Some((
            positions[link.source as usize]?,
            positions[dest.id as usize]?,
        ))
    };
    rows.iter().filter_map(pair).collect()
}

/// For each of `notes`, the others nearest to it in meaning.
pub(super) fn nearest(view: &View, notes: &[VisibleNote]) -> Result<Vec<Nearest>> {
    let mut nearest = vec![None; notes.len()];
    let Some(vectors) = view.vectors() else {
        return Ok(nearest);
    };
    // A note's opening says best what it is about, so it counts as much as the whole.
    let direction = |vectors: &Vectors, note: &NoteMeta| {
        let opening = note.slots().find_map(|slot| vectors.vector(slot))?;
        Some(
            vectors
                .centroid(note)?
                .iter()
                .zip(opening)
                .map(|(whole, opening)| whole + opening)
                .collect(),
        )
    };
    let notes: Vec<&NoteMeta> = notes.iter().map(|note| note.into_inner()).collect();
    let directions = view
        .reached(vectors.pass(&notes, direction))?
        .into_iter()
        .flatten()
        .enumerate();
    let (positions, mut directions): (Vec<_>, Vec<Vec<f32>>) = directions
        .filter_map(|(position, direction)| Some((position, direction?)))
        .unzip();
    // What all notes share says nothing of any topic.
    let mut mean = vec![0.0; vectors.model().centre.len()];
    for direction in &directions {
        mean.iter_mut()
            .zip(direction)
            .for_each(|(mean, value)| *mean += value / positions.len() as f32);
    }
    for direction in &mut directions {
        direction
            .iter_mut()
            .zip(&mean)
            .for_each(|(value, mean)| *value -= mean);
        normalise(direction);
    }
    for (&position, found) in positions.iter().zip(nearest_among(&directions, NEAREST)) {
        nearest[position] = Some(
            found
                .into_iter()
                .filter(|(_, cosine)| *cosine > 0.0)
                .map(|(other, _)| positions[other] as u32)
                .collect(),
        );
    }
    Ok(nearest)
}
