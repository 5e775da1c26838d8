//! Cuts a note into passages: at headings, then paragraphs, then sentences.
//!
//! A section that is too long is split at the boundary whose following text has the lowest hash, and
//! each half again. The choice depends on the content and not on counting from the top, so an
//! insertion changes the passage that holds it and leaves the others as they were.

use std::ops::Range;

use notegraph_text::{Prose, estimate_tokens, prose, sentences};
use notegraph_vault::{BlockKind, Note, line_of};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The most estimated tokens in a passage. The estimate errs high: this is about 220 of English.
const MAX_TOKENS: usize = 256;
/// The same for a [log](Layout::Log), so that one line is not drowned in the others.
const MAX_LOG_TOKENS: usize = 96;
/// A cut avoids leaving less than one in so many of those on either side.
const MIN_SHARE: usize = 4;
/// A larger opaque block is data, such as a drawing, and is in no passage.
const MAX_OPAQUE_BYTES: usize = 2048;
/// Properties that steer an app or repeat the prefix, and say nothing of the subject.
const UNSPOKEN: [&str; 6] = [
    "title",
    "cssclass",
    "cssclasses",
    "permalink",
    "excalidraw-plugin",
    "kanban-plugin",
];

/// A stretch of a note that is scored, shown and cited as one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// Its bytes in the note's text.
    pub range: Range<usize>,
    /// Its first line, from 1.
    pub line: usize,
    /// Its last line.
    pub end_line: usize,
    /// The nearest heading above it.
    pub heading: Option<String>,
    /// If it begins or ends inside a code block or a comment, its range with all of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Range<usize>>,
}

impl Passage {
    /// How it reads, without any properties. `text` is the note's, whose body begins at `body_start`.
    pub fn prose(&self, text: &str, body_start: usize) -> Prose {
        let range = self.within.as_ref().unwrap_or(&self.range);
        Prose::of(text, range.start.max(body_start).min(range.end)..range.end)
    }
}

/// A line of prose, and the hash by which it is recognised in other notes.
#[derive(Clone)]
pub(crate) struct Line {
    pub text: String,
    pub hash: i64,
}

impl Line {
    fn new(text: String) -> Option<Self> {
        let hash = blake3::hash(text.as_bytes());
        let hash = i64::from_le_bytes(*hash.as_bytes().first_chunk()?);
        text.contains(char::is_alphanumeric)
            .then_some(Self { text, hash })
    }
}

/// A passage with what its embedded text is made from.
pub(crate) struct Cut {
    pub passage: Passage,
    pub headings: Vec<Line>,
    pub lines: Vec<Line>,
}

/// How good a place the start of a unit is for a cut, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Paragraph,
    Item,
    Sentence,
    Anywhere,
}

/// A piece that is never cut.
struct Unit {
    range: Range<usize>,
    boundary: Boundary,
    tokens: usize,
    lines: Vec<Line>,
}

impl Unit {
    fn new(range: Range<usize>, boundary: Boundary, lines: Vec<Line>) -> Self {
        // Markup is not embedded, but a passage of nothing else must still end somewhere.
        let tokens = lines
            .iter()
            .map(|line| estimate_tokens(&line.text))
            .sum::<usize>()
            .max(range.len() / 16);
        Self {
            range,
            boundary,
            tokens,
            lines,
        }
    }

    fn of(prose: &Prose, range: Range<usize>, boundary: Boundary) -> Self {
        let lines = prose.lines(range.clone());
        let lines = lines.filter_map(|line| Line::new(line.text())).collect();
        Self::new(range, boundary, lines)
    }

    /// Taken from the first words alone, so that adding to the unit does not move a cut.
    fn lot(&self) -> u32 {
        let opening = self
            .lines
            .first()
            .map_or("", |line| &line.text)
            .bytes()
            .take(24);
        opening.fold(0, |hash: u32, byte| {
            (hash.rotate_left(5) ^ u32::from(byte)).wrapping_mul(0x9E37_79B1)
        })
    }
}

/// How the parts of a note belong together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// They are on one subject.
    Subject,
    /// It is the note of a day, whose lines have little to do with each other.
    Log,
    /// Each heading of the second level is a page or the like, which no passage runs across.
    Places,
}

/// The passages of a note, in order. There is always at least one.
pub(crate) fn cut(text: &str, note: &Note, prose: &Prose, layout: Layout) -> Vec<Cut> {
    let mut cutter = Cutter {
        text,
        prose,
        max_tokens: match layout {
            Layout::Log => MAX_LOG_TOKENS,
            Layout::Subject | Layout::Places => MAX_TOKENS,
        },
        cuts: Vec::new(),
        units: Vec::new(),
        wordless: 0,
        trail: Vec::new(),
        counted: (0, 1),
    };
    cutter.add_properties(note);
    let mut headings = note.headings.iter().peekable();
    for (position, block) in note.blocks.iter().enumerate() {
        let range =
            block.range.start..block.range.start + text[block.range.clone()].trim_end().len();
        match block.kind {
            BlockKind::Heading => {
                let heading =
                    std::iter::from_fn(|| headings.next_if(|h| h.range.start < block.range.end))
                        .last();
                let is_title = position == 0 && heading.is_some_and(|heading| heading.level == 1);
                // A heading with nothing under it stays with the next section.
                let is_place =
                    layout == Layout::Places && heading.is_some_and(|heading| heading.level == 2);
                let unseen = cutter.units.get(cutter.wordless..).unwrap_or_default();
                if is_place || (!is_title && unseen.iter().any(|unit| !unit.lines.is_empty())) {
                    cutter.close_section();
                }
                cutter.wordless = if is_title { 0 } else { cutter.units.len() };
                if let Some(heading) = heading {
                    cutter.trail.retain(|(level, _)| *level < heading.level);
                    cutter.trail.push((
                        heading.level,
                        &heading.text[..heading.text.floor_char_boundary(300)],
                    ));
                }
                cutter
                    .units
                    .push(Unit::new(range, Boundary::Paragraph, Vec::new()));
            }
            BlockKind::Opaque if range.len() > MAX_OPAQUE_BYTES => cutter.close_section(),
            BlockKind::Opaque => {
                cutter
                    .units
                    .push(Unit::new(range, Boundary::Paragraph, Vec::new()))
            }
            _ => cutter.add_block(prose, range),
        }
    }
    if cutter.cuts.is_empty() && cutter.units.is_empty() {
        cutter.units.push(Unit::new(
            0..note.body_start,
            Boundary::Paragraph,
            Vec::new(),
        ));
    }
    cutter.close_section();
    cutter.cuts
}

struct Cutter<'a> {
    text: &'a str,
    prose: &'a Prose,
    /// The most tokens of a passage that has several units.
    max_tokens: usize,
    cuts: Vec<Cut>,
    units: Vec<Unit>,
    /// How many of the first units are known to hold no prose.
    wordless: usize,
    /// The headings that enclose the open section, with their levels.
    trail: Vec<(u8, &'a str)>,
    /// The last offset whose line is known, and that line.
    counted: (usize, usize),
}

impl Cutter<'_> {
    fn add_properties(&mut self, note: &Note) {
        let spoken = |(key, value): (&String, &Value)| {
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts = items.iter().filter_map(Value::as_str).map(prose);
            let wordy: Vec<_> = texts
                .filter(|text| text.chars().filter(|c| c.is_alphabetic()).nth(1).is_some())
                .collect();
            let wanted = !wordy.is_empty() && !UNSPOKEN.contains(&key.to_lowercase().as_str());
            wanted
                .then(|| Line::new(format!("{key}: {}", wordy.join(", "))))
                .flatten()
        };
        let range = 0..self.text[..note.body_start].trim_end().len();
        let unit = Unit::new(
            range.clone(),
            Boundary::Paragraph,
            note.properties.iter().filter_map(spoken).collect(),
        );
        if unit.tokens > MAX_TOKENS {
            let as_text = Prose::of(self.text, range.clone());
            self.add_block(&as_text, range);
        } else if !unit.lines.is_empty() {
            self.units.push(unit);
        }
    }

    fn add_block(&mut self, prose: &Prose, range: Range<usize>) {
        let gap = self
            .units
            .last()
            .and_then(|last| self.text.get(last.range.end..range.start))
            .unwrap_or_default();
        let has_blank_line = line_of(gap, gap.len()) > 2;
        let mut boundary = if has_blank_line {
            Boundary::Paragraph
        } else {
            Boundary::Item
        };
        let whole = Unit::of(prose, range.clone(), boundary);
        if whole.tokens <= MAX_TOKENS {
            return self.units.push(whole);
        }
        for sentence in sentences(&self.text[range.clone()]) {
            let sentence = range.start + sentence.start..range.start + sentence.end;
            let unit = Unit::of(prose, sentence.clone(), boundary);
            // Long for its encoded data alone, it stays whole: the pieces would not be recognised as data.
            let wordy = unit
                .lines
                .iter()
                .any(|line| estimate_tokens(&line.text) > MAX_TOKENS);
            let finished =
                self.text[sentence.clone()].ends_with(|c: char| !c.is_alphanumeric() && c != ',');
            if wordy {
                self.add_run_on(prose, sentence, boundary);
            } else {
                self.units.push(unit);
            }
            boundary = if finished {
                Boundary::Sentence
            } else {
                Boundary::Anywhere
            };
        }
    }

    /// Cuts a sentence that is longer than a passage, at spaces where it has them.
    fn add_run_on(&mut self, prose: &Prose, mut rest: Range<usize>, mut boundary: Boundary) {
        while !rest.is_empty() {
            let text = &self.text[rest.clone()];
            let piece = &text[..text.floor_char_boundary(MAX_TOKENS)];
            let length = if piece.len() < text.len() {
                piece.rfind(' ').map(|space| space + 1)
            } else {
                None
            };
            let end = rest.start + length.unwrap_or(piece.len());
            self.units.push(Unit::of(prose, rest.start..end, boundary));
            (rest.start, boundary) = (end, Boundary::Anywhere);
        }
    }

    fn close_section(&mut self) {
        let mut units = std::mem::take(&mut self.units);
        self.wordless = 0;
        let headings: Vec<Line> = self
            .trail
            .iter()
            .filter_map(|(_, heading)| Line::new(prose(&format!("# {heading}"))))
            .collect();
        for group in split(&units, self.max_tokens) {
            let range = units[group.start].range.start..units[group.end - 1].range.end;
            let heading = self.trail.last().map(|(_, heading)| (*heading).to_owned());
            let passage = Passage {
                line: self.line_at(range.start),
                end_line: self.line_at(range.end),
                within: Some(self.prose.enclosing(range.clone())).filter(|it| *it != range),
                range,
                heading,
            };
            let lines = units[group]
                .iter_mut()
                .flat_map(|unit| std::mem::take(&mut unit.lines))
                .collect();
            self.cuts.push(Cut {
                passage,
                headings: headings.clone(),
                lines,
            });
        }
    }

    fn line_at(&mut self, offset: usize) -> usize {
        let (from, line) = self.counted;
        let passed = line_of(&self.text[from..], offset.saturating_sub(from)) - 1;
        self.counted = (offset.max(from), line + passed);
        self.counted.1
    }
}

/// Groups consecutive units into passages.
fn split(units: &[Unit], max_tokens: usize) -> Vec<Range<usize>> {
    let mut before = vec![0];
    before.extend(units.iter().scan(0, |sum, unit| {
        *sum += unit.tokens;
        Some(*sum)
    }));
    let lots: Vec<u32> = units.iter().map(Unit::lot).collect();
    let mut groups = Vec::new();
    let mut open = Vec::from_iter((!units.is_empty()).then_some(0..units.len()));
    while let Some(Range { start, end }) = open.pop() {
        let rank = |&at: &usize| {
            let smaller = (before[at] - before[start]).min(before[end] - before[at]);
            // Among equal lots the most even cut wins, which keeps repeated text from taking quadratic time.
            (
                (max_tokens / MIN_SHARE).saturating_sub(smaller),
                units[at].boundary,
                lots[at],
                std::cmp::Reverse(smaller),
            )
        };
        let too_long = before[end] - before[start] > max_tokens;
        match too_long
            .then(|| (start + 1..end).min_by_key(rank))
            .flatten()
        {
            Some(at) => open.extend([at..end, start..at]),
            None => groups.push(start..end),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(text: &str) -> Vec<Cut> {
        let note = notegraph_vault::parse_note(text);
        let prose = Prose::of(text, note.body_start..text.len());
        cut(text, &note, &prose, Layout::Subject)
    }

    fn passages(text: &str) -> Vec<&str> {
        cuts(text)
            .into_iter()
            .map(|cut| &text[cut.passage.range])
            .collect()
    }

    #[test]
    fn a_note_of_nothing_but_headings_is_cut_in_linear_time() {
        let text = "## h\n".repeat(100_000);
        assert_eq!(passages(&text).concat().matches('h').count(), 100_000);
    }

    #[test]
    fn cuts_at_headings_and_keeps_bare_ones_with_what_follows() {
        let text = "---\nkind: tea\n---\n# Tea\nLeaves.\n\n## Brewing\n### Water\nHot.\n";
        assert_eq!(
            passages(text),
            [
                "---\nkind: tea\n---\n# Tea\nLeaves.",
                "## Brewing\n### Water\nHot."
            ]
        );
    }

    #[test]
    fn line_ends_change_no_passage() {
        let long = "- The kiln cools overnight. It is opened at noon.\n".repeat(40);
        let text = format!("---\nkind: tea\n---\n# Tea\n> one\n> two\n\n## Log\n{long}\n{long}");
        let outline = |line_end: &str| -> Vec<_> {
            let text = text.replace('\n', line_end);
            cuts(&notegraph_text::without_lone_cr(&text))
                .into_iter()
                .map(|cut| {
                    let lines: Vec<_> = cut.lines.into_iter().map(|line| line.text).collect();
                    (cut.passage.line, cut.passage.end_line, lines)
                })
                .collect()
        };
        assert_eq!(outline("\r"), outline("\n"));
        assert_eq!(outline("\r\n"), outline("\n"));
    }

    #[test]
    fn an_added_sentence_changes_at_most_three_passages() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut word = move || {
            (0..rng.usize(3..9))
                .map(|_| rng.lowercase())
                .collect::<String>()
        };
        let lines: Vec<String> = (0..150)
            .map(|i| {
                format!(
                    "A{}.",
                    (0..8 + i % 9).map(|_| word() + " ").collect::<String>()
                )
            })
            .collect();
        let original = lines.join(" ");
        let before = passages(&original);
        assert!(
            before.len() > 10
                && before
                    .iter()
                    .all(|passage| estimate_tokens(passage) <= MAX_TOKENS + 8)
        );
        for at in (0..lines.len()).step_by(7) {
            let edited = [
                &lines[..at],
                &[format!("Fresh {} here.", word())],
                &lines[at..],
            ]
            .concat()
            .join(" ");
            let changed = passages(&edited)
                .iter()
                .filter(|passage| !before.contains(passage))
                .count();
            assert!(
                changed <= 3,
                "{changed} passages changed after sentence {at}"
            );
        }
    }

    #[test]
    fn a_block_of_data_past_the_limit_is_in_no_passage() {
        let is_kept = |bytes: usize| {
            let text = format!(
                "A drawing.\n\n{:Q<1$}\n```",
                "```compressed-json\n",
                bytes - 4
            );
            passages(&text).concat().contains('Q')
        };
        assert!(is_kept(2048) && !is_kept(2049));
    }

    #[test]
    fn a_passage_inside_a_long_code_block_reads_as_code() {
        let text = format!("```\n{}```\n", "let x = 2**8 * a[0] * *b*;\n".repeat(99));
        let passage = cuts(&text).swap_remove(1).passage;
        let prose = passage.prose(&text, 0);
        assert!(
            prose
                .text(passage.range)
                .starts_with("let x = 2**8 * a[0] * *b*;")
        );
    }

    #[test]
    fn text_with_no_spaces_is_still_cut() {
        assert!(
            passages(&"图书馆".repeat(2000))
                .iter()
                .all(|passage| estimate_tokens(passage) <= MAX_TOKENS)
        );
    }
}
