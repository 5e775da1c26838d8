//! Cuts Markdown into units: the smallest parts that can answer a question on their own.

use std::ops::Range;

use notegraph_text::{prose, sentences};
use notegraph_vault::parse::range_in;
use notegraph_vault::{BlockKind, Note, parse_note, strings};

use super::readable::{defused, readable, unwrapped};

/// A list item up to this long is one unit, and a longer one is cut into sentences.
const MAX_ITEM_CHARS: usize = 240;
/// A longer sentence is cut, so that it leaves room for another.
const MAX_SENTENCE_CHARS: usize = 480;
/// The longest line that leads into what follows, and the longest label of a list with no colon.
const MAX_LEAD_CHARS: usize = 160;
const MAX_LABEL_CHARS: usize = 40;
const TAB_COLUMNS: usize = 4;
/// Properties that steer an app or repeat the note's name.
const UNSPOKEN: [&str; 5] = ["title", "tags", "cssclass", "cssclasses", "permalink"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Sentence,
    Item,
    Property,
    /// A row of a table, with its header.
    Row,
    List,
    Table,
    Code,
}

#[derive(Debug, Clone)]
pub(super) struct Unit {
    pub kind: Kind,
    /// Its bytes in the text.
    pub range: Range<usize>,
    /// The bytes of the paragraph, list or table that it is a part of.
    pub block: Range<usize>,
    /// The heading above it, and the line or item that leads into it.
    pub heading: Option<String>,
    pub lead: Option<String>,
    /// As an answer shows it: one line, or for a whole list, table or code block, Markdown.
    pub text: String,
}

impl Unit {
    /// Whether it states nothing yet: an open task, a question, or a line that leads into something.
    pub fn is_open(&self) -> bool {
        self.text.starts_with('☐') || self.text.ends_with(['?', '？', ':', '：'])
    }
}

impl Kind {
    /// Whether it is made of lines that are of no use alone, or of other units.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::List | Self::Table | Self::Code)
    }
}

/// The units of `text`, in order, with its properties last. A list or table follows its parts.
/// In a diary, a short paragraph is one entry and stays whole.
pub(super) fn units(text: &str, is_diary: bool) -> Vec<Unit> {
    let note = parse_note(text);
    let mut reader = Reader {
        text,
        is_diary,
        units: Vec::new(),
        heading: None,
        lead: None,
    };
    let blocks: Vec<_> = note
        .blocks
        .iter()
        .map(|block| Block::new(text, block))
        .collect();
    for run in
        blocks.chunk_by(|a, b| a.shape == b.shape && matches!(a.shape, Shape::Item | Shape::Row))
    {
        let range = run[0].range.clone();
        let lead = match run[0].shape {
            Shape::Heading => reader.read_heading(range),
            Shape::Paragraph => reader.read_paragraph(range),
            Shape::Item => reader.read_list(run),
            Shape::Row => reader.read_table(range.start..run[run.len() - 1].range.end),
            Shape::Code => reader.read_code(range),
            Shape::Opaque => None,
        };
        reader.lead = lead;
    }
    reader.read_properties(&note);
    reader
        .units
        .retain(|unit| unit.text.contains(char::is_alphanumeric));
    reader.units
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Heading,
    Paragraph,
    Item,
    Row,
    Code,
    Opaque,
}

struct Block {
    range: Range<usize>,
    shape: Shape,
    /// In columns.
    indent: usize,
}

impl Block {
    fn new(text: &str, block: &notegraph_vault::Block) -> Self {
        let source = &text[block.range.clone()];
        let inner = source.trim_start_matches([' ', '\t', '>']);
        let shape = match block.kind {
            BlockKind::Heading => Shape::Heading,
            BlockKind::Code => Shape::Code,
            BlockKind::Opaque => Shape::Opaque,
            BlockKind::Text if inner.starts_with('|') => Shape::Row,
            BlockKind::Text if is_item(inner) => Shape::Item,
            BlockKind::Text => Shape::Paragraph,
        };
        let margin = source[..source.len() - inner.len()].chars();
        Self {
            range: block.range.clone(),
            shape,
            indent: margin
                .map(|c| if c == '\t' { TAB_COLUMNS } else { 1 })
                .sum(),
        }
    }
}

fn is_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = match after_number.len() < line.len() {
        true => &['.', ')'],
        false => &['-', '*', '+'],
    };
    let rest = after_number.strip_prefix(marks);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

/// Each `read_…` method returns the line that leads into what comes next, if there is one.
struct Reader<'a> {
    text: &'a str,
    is_diary: bool,
    units: Vec<Unit>,
    heading: Option<String>,
    lead: Option<String>,
}

impl Reader<'_> {
    fn push(&mut self, kind: Kind, range: Range<usize>, block: Range<usize>, text: String) {
        self.units.push(Unit {
            kind,
            range,
            block,
            heading: self.heading.clone(),
            lead: self.lead.clone(),
            text,
        });
    }

    fn read_heading(&mut self, range: Range<usize>) -> Option<String> {
        self.heading = Some(prose(&self.text[range]));
        None
    }

    fn read_paragraph(&mut self, range: Range<usize>) -> Option<String> {
        // Only a label or a question says what the paragraph after it is about.
        self.lead
            .take_if(|lead| !lead.ends_with([':', '：', '?', '？']));
        let before = self.units.len();
        let source = &self.text[range.clone()];
        match self.is_diary && !source.contains('\n') && source.chars().count() <= MAX_ITEM_CHARS {
            true => self.push(Kind::Sentence, range.clone(), range, readable(source)),
            false => self.read_sentences(range.clone(), range),
        }
        let last = self.units[before..].last()?;
        (last.text.chars().count() <= MAX_LEAD_CHARS).then(|| last.text.clone())
    }

    /// Forgets a lead that is a statement of its own, and no label of the list or table after it.
    fn keep_only_label(&mut self) {
        let is_label = |lead: &str| {
            let is_short =
                lead.chars().count() <= MAX_LABEL_CHARS && !lead.contains([':', '.', '。']);
            is_short || lead.ends_with([':', '：', '?', '？'])
        };
        self.lead.take_if(|lead| !is_label(lead));
    }

    fn read_sentences(&mut self, range: Range<usize>, block: Range<usize>) {
        let source = unwrapped(&self.text[range.clone()]);
        for sentence in sentences(&source) {
            let text = shortened(readable(&source[sentence.clone()]));
            let sentence = range.start + sentence.start..range.start + sentence.end;
            self.push(Kind::Sentence, sentence, block.clone(), text);
        }
    }

    fn read_list(&mut self, items: &[Block]) -> Option<String> {
        let whole = items[0].range.start..items[items.len() - 1].range.end;
        let texts: Vec<String> = items.iter().map(|item| self.one_line(item)).collect();
        self.keep_only_label();
        let list_lead = self.lead.clone();
        // The items that enclose the current one.
        let mut parents: Vec<usize> = Vec::new();
        let mut depths = Vec::new();
        for (at, item) in items.iter().enumerate() {
            parents.retain(|&parent| items[parent].indent < item.indent);
            self.lead = parents
                .last()
                .map(|&parent| texts[parent].clone())
                .or(list_lead.clone());
            match texts[at].chars().count() <= MAX_ITEM_CHARS {
                true => self.push(
                    Kind::Item,
                    item.range.clone(),
                    whole.clone(),
                    texts[at].clone(),
                ),
                false => self.read_sentences(item.range.clone(), item.range.clone()),
            }
            depths.push(parents.len());
            parents.push(at);
        }
        for (at, text) in texts.iter().enumerate().filter(|(at, _)| depths[*at] <= 1) {
            let children = depths[at + 1..]
                .iter()
                .take_while(|&&it| it > depths[at])
                .count();
            self.lead = Some(text.clone());
            self.push_list(items, &texts, &depths, at + 1..at + 1 + children);
        }
        self.lead = list_lead;
        if texts.len() > 1 {
            self.push_list(items, &texts, &depths, 0..items.len());
        }
        texts
            .last()
            .filter(|last| last.ends_with([':', '：']))
            .cloned()
    }

    fn push_list(
        &mut self,
        items: &[Block],
        texts: &[String],
        depths: &[usize],
        part: Range<usize>,
    ) {
        if part.is_empty() {
            return;
        }
        let range = items[part.start].range.start..items[part.end - 1].range.end;
        let line = |at: usize| {
            format!(
                "{}- {}",
                "  ".repeat(depths[at] - depths[part.start]),
                texts[at]
            )
        };
        let lines: Vec<_> = part
            .clone()
            .filter(|&at| !texts[at].is_empty())
            .map(line)
            .collect();
        self.push(Kind::List, range.clone(), range, lines.join("\n"));
    }

    fn one_line(&self, item: &Block) -> String {
        let lines = self.text[item.range.clone()].lines().map(readable);
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        lines.join(" ")
    }

    fn read_table(&mut self, whole: Range<usize>) -> Option<String> {
        self.keep_only_label();
        let source = self.text;
        let is_rule = |line: &str| line.contains('-') && !line.contains(char::is_alphanumeric);
        let has_header = source[whole.clone()].lines().nth(1).is_some_and(is_rule);
        let lines = source[whole.clone()].lines().filter(|line| !is_rule(line));
        let rows: Vec<(&str, Vec<String>)> = lines.map(|line| (line, cells(line))).collect();
        let header = rows
            .first()
            .filter(|_| has_header)
            .map_or(&[][..], |(_, cells)| cells);
        for (line, cells) in rows.iter().skip(usize::from(has_header)) {
            let named = |(at, cell): (usize, &String)| match header.get(at) {
                Some(name) if !name.is_empty() => format!("{name}: {cell}"),
                _ => cell.clone(),
            };
            let filled = cells
                .iter()
                .enumerate()
                .filter(|(_, cell)| !cell.is_empty());
            let text = filled.map(named).collect::<Vec<_>>().join("; ");
            self.push(Kind::Row, range_in(source, line), whole.clone(), text);
        }
        if has_header {
            let mut lines: Vec<_> = rows.iter().map(|(_, cells)| table_line(cells)).collect();
            lines.insert(1, format!("|{}", "---|".repeat(header.len())));
            self.push(Kind::Table, whole.clone(), whole, lines.join("\n"));
        }
        None
    }

    fn read_code(&mut self, range: Range<usize>) -> Option<String> {
        let source = self.text[range.clone()].lines();
        let is_fence = |line: &&str| {
            ["```", "~~~"]
                .iter()
                .any(|it| line.trim_start().starts_with(it))
        };
        let code: Vec<_> = source.filter(|line| !is_fence(line)).collect();
        let text = format!("```\n{}\n```", defused(&code.join("\n")));
        self.push(Kind::Code, range.clone(), range, text);
        None
    }

    fn read_properties(&mut self, note: &Note) {
        (self.heading, self.lead) = (None, None);
        let header = &self.text[..note.body_start];
        for (key, value) in &note.properties {
            let values: Vec<_> = strings(value).iter().map(|it| readable(it)).collect();
            if values.is_empty() || UNSPOKEN.contains(&key.to_lowercase().as_str()) {
                continue;
            }
            let text = shortened(format!("{}: {}", defused(key), values.join(", ")));
            self.push(
                Kind::Property,
                property_range(header, key),
                0..header.len(),
                text,
            );
        }
    }
}

/// The line of `key` and the indented lines after it, or else the whole `header`.
fn property_range(header: &str, key: &str) -> Range<usize> {
    let Some(start) = header.find(&format!("\n{key}:")).map(|at| at + 1) else {
        return 0..header.trim_end().len();
    };
    let mut lines = header[start..].split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let rest = lines.take_while(|line| line.starts_with([' ', '\t']) || line.starts_with("- "));
    let end = start + first + rest.map(str::len).sum::<usize>();
    start..header[..end].trim_end().len()
}

fn cells(line: &str) -> Vec<String> {
    const ESCAPED_BAR: &str = "\u{FDD0}";
    let line = line
        .trim_start_matches([' ', '\t', '>'])
        .trim_end()
        .replace("\\|", ESCAPED_BAR);
    let inner = line.strip_prefix('|').unwrap_or(&line);
    let cell = |cell: &str| readable(&cell.replace(ESCAPED_BAR, "|"));
    inner.split_terminator('|').map(cell).collect()
}

fn table_line(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |", cells.join(" | "))
}

fn shortened(text: String) -> String {
    let Some((end, _)) = text.char_indices().nth(MAX_SENTENCE_CHARS) else {
        return text;
    };
    let last_space = text[..end].rfind(' ').filter(|&space| space > end / 2);
    format!("{}…", &text[..last_space.unwrap_or(end)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, kind: Kind) -> Vec<String> {
        let found = units(text, false)
            .into_iter()
            .filter(|unit| unit.kind == kind);
        found
            .map(|unit| format!("{}: {}", unit.lead.unwrap_or_default(), unit.text))
            .collect()
    }

    #[test]
    fn a_list_is_a_unit_and_so_is_each_item() {
        let text = "Pack:\n- Tent. The big one\n- Food\n\t- rice\n\t- [x] oil\n";
        assert_eq!(
            texts(text, Kind::Item),
            [
                "Pack:: Tent. The big one",
                "Pack:: Food",
                "Food: rice",
                "Food: ☑ oil"
            ]
        );
        assert_eq!(
            texts(text, Kind::List),
            [
                "Food: - rice\n- ☑ oil",
                "Pack:: - Tent. The big one\n- Food\n  - rice\n  - ☑ oil"
            ]
        );
    }

    #[test]
    fn a_row_has_its_header_and_a_table_stays_one() {
        let text = "| Stage | To |\n|:-|-:|\n| **Warm** | [[Heat\\|600]] |\n";
        assert_eq!(texts(text, Kind::Row), [": Stage: Warm; To: 600"]);
        assert_eq!(
            texts(text, Kind::Table),
            [": | Stage | To |\n|---|---|\n| Warm | 600 |"]
        );
    }

    #[test]
    fn properties_and_code_keep_their_values() {
        let text = "---\nkids:\n  - \"[[Bo]]\"\n  - Cy\nage: 7\n---\nRun:\n~~~sh\n  ls *a*\n~~~\n";
        assert_eq!(texts(text, Kind::Property), [": kids: Bo, Cy", ": age: 7"]);
        assert_eq!(texts(text, Kind::Code), ["Run:: ```\n  ls *a*\n```"]);
    }
}
