//! Everything that can be worked out from one note alone, so that it runs on all cores.

use std::borrow::Cow;

use notegraph_extract::Format;
use notegraph_text::dates::{Order, date_in};
use notegraph_text::{
    Language, Prose, index_terms, line_ends, name_key, phrases, sentence_around, without_lone_cr,
};
use notegraph_vault::{Note, Stamp, link_key, parse_note};

use crate::passages::{Cut, Layout, Line, Passage, cut};

/// The most bytes of title and headings that go before a passage's embedded text.
const MAX_PREFIX_BYTES: usize = 200;
/// Longer frontmatter with no prose in it is data.
const MAX_UNCUT_HEADER_BYTES: usize = 4096;

/// Tells whether a note's text has changed.
pub(crate) type TextHash = [u8; 16];

pub(crate) fn text_hash(text: &str) -> TextHash {
    let hash = blake3::hash(without_lone_cr(text).as_bytes());
    *hash.as_bytes().first_chunk().expect("it has 32 bytes")
}

/// A parsed note on its way into the stores.
pub(crate) struct Draft {
    pub path: String,
    pub stamp: Stamp,
    pub text: String,
    pub note: Note,
    pub title: String,
    pub names: Vec<String>,
    pub cuts: Vec<Cut>,
    pub keywords: KeywordDoc,
    pub links: Vec<DraftLink>,
    /// The hashes of its lines of prose, sorted and distinct.
    pub lines: Vec<i64>,
}

/// What is stored of a link beyond what the parser gives.
pub(crate) struct DraftLink {
    pub key: String,
    pub line: usize,
    pub sentence: String,
}

/// A note's terms for each field, between spaces.
#[derive(Default)]
pub(crate) struct KeywordDoc {
    pub body: String,
    pub names: String,
    pub phrases: String,
    /// For each passage, the position after its last term.
    pub passage_ends: Vec<u32>,
}

impl KeywordDoc {
    /// A passage's terms are those of its prose, and then those of what a reader does not see, such
    /// as properties, addresses and comments.
    pub fn new<'a>(
        text: &str,
        prose: &Prose,
        names: &[String],
        passages: impl Iterator<Item = &'a Passage>,
    ) -> Self {
        let mut doc = Self::default();
        let language = Language::of(prose.text(0..text.len())).unwrap_or(Language::ENGLISH);
        let mut position = 0;
        for passage in passages {
            // Frontmatter that is in no passage, having no prose, is searchable all the same.
            let is_first =
                doc.passage_ends.is_empty() && passage.range.start < MAX_UNCUT_HEADER_BYTES;
            let range = if is_first { 0 } else { passage.range.start }..passage.range.end;
            position += index_terms(prose.text(range.clone()), language, &mut doc.body);
            for unread in prose.unread(range.clone()) {
                position += index_terms(&text[unread], language, &mut doc.body);
            }
            doc.passage_ends.push(position);
            for (_, key) in phrases(&text[range]) {
                doc.phrases.extend([&key, " "]);
            }
        }
        index_terms(&names.join("\n"), language, &mut doc.names);
        doc
    }
}

impl Draft {
    pub fn new(path: String, stamp: Stamp, text: String) -> Self {
        // With every offset kept, no reader of the index has to know of a third kind of line end.
        let text = match without_lone_cr(&text) {
            Cow::Owned(changed) => changed,
            Cow::Borrowed(_) => text,
        };
        let mut note = parse_note(&text);
        let format = Format::of(&path);
        if format.is_some_and(|format| format != Format::Canvas) {
            // In a document, what looks like a link, a tag or a property is none.
            note = Note {
                headings: note.headings,
                blocks: note.blocks,
                body_start: note.body_start,
                ..Note::default()
            };
        }
        let mut names = note.names(&path);
        names.extend(format.map(|_| notegraph_vault::path::file_name(&path).to_owned()));
        let title = note
            .title
            .clone()
            .filter(|title| title.len() <= notegraph_vault::limits::NAME_BYTES);
        let title = title.or_else(|| names.first().cloned()).unwrap_or_default();
        let prose = Prose::of(&text, note.body_start..text.len());
        let cuts = format.map_or_else(
            || cut(&text, &note, &prose, layout_of(&path)),
            |format| cut_document(&text, &note, &prose, format),
        );
        let keywords = KeywordDoc::new(&text, &prose, &names, cuts.iter().map(|cut| &cut.passage));
        let mut lines: Vec<i64> = cuts
            .iter()
            .flat_map(|cut| cut.headings.iter().chain(&cut.lines))
            .map(|line| line.hash)
            .collect();
        lines.sort_unstable();
        lines.dedup();
        let line_ends: Vec<usize> = line_ends(&text).collect();
        let link = |link: &notegraph_vault::Link| DraftLink {
            key: link_key(&link.target),
            line: 1 + line_ends.partition_point(|&end| end <= link.range.start),
            sentence: sentence_around(&text, link.range.clone()).to_owned(),
        };
        let links = note.links.iter().map(link).collect();
        Self {
            path,
            stamp,
            text,
            note,
            title,
            names,
            cuts,
            keywords,
            links,
            lines,
        }
    }

    /// What the model reads for each passage: `title > heading`, then its prose less the boilerplate.
    /// A passage with nothing left gets no vector, but a note always gets at least one.
    pub fn embedded_texts(&self, is_boilerplate: impl Fn(i64) -> bool) -> Vec<Option<String>> {
        let mut texts: Vec<_> = self
            .cuts
            .iter()
            .map(|cut| self.embedded(cut, &is_boilerplate))
            .collect();
        if texts.iter().all(Option::is_none) {
            texts = self
                .cuts
                .iter()
                .map(|cut| self.embedded(cut, &|_| false))
                .collect();
        }
        if texts.iter().all(Option::is_none) {
            texts[0] = Some(self.prefix(&self.cuts[0], &|_| false));
        }
        texts
    }

    fn embedded(&self, cut: &Cut, is_boilerplate: &impl Fn(i64) -> bool) -> Option<String> {
        let mut lines = own(&cut.lines, is_boilerplate);
        let mut text = format!("{}\n{}", self.prefix(cut, is_boilerplate), lines.next()?);
        for line in lines {
            // A line break costs a token, and after a full stop it adds nothing.
            text.extend([
                if text.ends_with(['.', '!', '?', '。']) {
                    " "
                } else {
                    "\n"
                },
                line,
            ]);
        }
        Some(text)
    }

    fn prefix(&self, cut: &Cut, is_boilerplate: &impl Fn(i64) -> bool) -> String {
        let title = name_key(&self.title);
        let headings =
            own(&cut.headings, is_boilerplate).filter(|heading| name_key(heading) != title);
        let mut prefix = [self.title.as_str()]
            .into_iter()
            .chain(headings)
            .collect::<Vec<_>>()
            .join(" > ");
        prefix.truncate(prefix.floor_char_boundary(MAX_PREFIX_BYTES));
        prefix
    }
}

/// The name alone decides, so that no setting can change a note's passages.
fn layout_of(path: &str) -> Layout {
    let name = notegraph_vault::path::stem(path);
    let is_day = date_in(name, Order::DayFirst).or_else(|| date_in(name, Order::MonthFirst));
    is_day.map_or(Layout::Subject, |_| Layout::Log)
}

/// A document's passages, each named by its place. Only the first so many are embedded.
fn cut_document(text: &str, note: &Note, prose: &Prose, format: Format) -> Vec<Cut> {
    let embedded = match format {
        _ if format.is_data() => 8,
        Format::Text => 200,
        _ => 2000,
    };
    let layout = match format.has_places() {
        true => Layout::Places,
        false => Layout::Subject,
    };
    let mut cuts = cut(text, note, prose, layout);
    for (number, cut) in cuts.iter_mut().enumerate() {
        if let ([place, _, ..], Some(nearest), true) = (
            &cut.headings[..],
            &mut cut.passage.heading,
            format.has_places(),
        ) {
            *nearest = format!("{} > {nearest}", place.text);
        }
        // A page's number says nothing of its subject.
        cut.headings
            .drain(..cut.headings.len().min(usize::from(format == Format::Pdf)));
        if number >= embedded {
            (cut.headings, cut.lines) = Default::default();
        }
    }
    cuts
}

fn own<'a>(
    lines: &'a [Line],
    is_boilerplate: &impl Fn(i64) -> bool,
) -> impl Iterator<Item = &'a str> {
    lines
        .iter()
        .filter(|line| !is_boilerplate(line.hash))
        .map(|line| line.text.as_str())
}
