//! What the Markdown parser takes for text and a reader does not: Obsidian's own marks, addresses,
//! encoded data and the tags in a block of HTML.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A run of so many letters and digits is encoded data.
const MIN_DATA_BYTES: usize = 60;
const ADDRESS_SCHEMES: [&str; 3] = ["https", "http", "obsidian"];
const DATA_SCHEME: &str = "data";
const HIGHLIGHT: &str = "==";

/// The noise in the part of `source` at `range`, in order of its starts.
pub(super) fn in_text(source: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut noise = Vec::new();
    for line in source[range].split(['\n', '\r']) {
        let start = line.as_ptr().addr() - source.as_ptr().addr();
        let found = addresses(line)
            .chain(data(line))
            .chain(highlight_marks(line))
            .chain(opening_marks(line))
            .chain(block_id(line));
        noise.extend(found.map(|it| start + it.start..start + it.end));
    }
    noise.sort_unstable_by_key(|it| it.start);
    noise
}

/// The runs of encoded data in `text`.
pub(super) fn data(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let runs = text.as_bytes().split(move |byte| !is_encoded(byte));
    runs.filter(|run| run.len() >= MIN_DATA_BYTES).map(|run| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        let after = text[start + run.len()..].trim_start_matches('=');
        start..text.len() - after.len()
    })
}

/// The tags, comments and scripts in a block of HTML.
pub(super) fn html_tags(block: &str) -> impl Iterator<Item = Range<usize>> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?s)<!--.*?(?:-->|\z)|<(?:script|style).*?(?:</(?:script|style)>|\z)|</?[a-zA-Z][^<>]*>";
        Regex::new(pattern).expect("the pattern is valid")
    });
    TAG.find_iter(block).map(|found| found.range())
}

fn addresses(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut read_to = 0;
    memchr::memchr_iter(b':', line.as_bytes()).filter_map(move |colon| {
        let before = line.get(read_to..colon)?;
        let after = &line[colon + 1..];
        let scheme = match after.starts_with("//") {
            true => ADDRESS_SCHEMES
                .into_iter()
                .find(|it| before.ends_with(it))?,
            false => Some(DATA_SCHEME).filter(|it| before.ends_with(it) && is_media_type(after))?,
        };
        let ends_it = |c: char| !c.is_ascii_graphic() || "\")<>|`".contains(c);
        read_to = colon + 1 + after.find(ends_it).unwrap_or(after.len());
        Some(colon - scheme.len()..read_to)
    })
}

fn is_media_type(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_lowercase());
    rest.len() < text.len() && rest.starts_with('/')
}

/// Both marks of each `==highlight==`.
fn highlight_marks(line: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word_edge = |c: char| !c.is_whitespace() && c != '=';
    let mut opened = None;
    let pairs = line.match_indices(HIGHLIGHT).filter_map(move |(at, _)| {
        let mark = at..at + HIGHLIGHT.len();
        if opened.is_some() && line[..at].ends_with(is_word_edge) {
            return Some([opened.take()?, mark]);
        }
        let opens = line[mark.end..].starts_with(is_word_edge)
            && !line[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        opened = opens.then_some(mark);
        None
    });
    pairs.flatten()
}

/// A callout's `[!note]`, or a list's bullet with a task's `[x]`.
fn opening_marks(line: &str) -> Option<Range<usize>> {
    let inner = line.trim_start_matches([' ', '\t', '>']);
    let start = line.len() - inner.len();
    if let Some(callout) = inner
        .strip_prefix("[!")
        .filter(|_| line[..start].contains('>'))
    {
        let rest = callout.split_once(']')?.1.trim_start_matches(['+', '-']);
        return Some(start..line.len() - rest.len());
    }
    let numbered = inner.trim_start_matches(|c: char| c.is_ascii_digit());
    let (bullets, is_number): (&[char], _) = match numbered.len() < inner.len() {
        true => (&['.', ')'], true),
        false => (&['-', '*', '+'], false),
    };
    let item = numbered.strip_prefix(bullets)?.strip_prefix(' ')?;
    let after_box = || {
        let mut chars = item.strip_prefix('[')?.chars();
        chars.next()?;
        let rest = chars.as_str().strip_prefix(']')?;
        (rest.is_empty() || rest.starts_with(' ')).then_some(rest)
    };
    let rest = after_box().or((!is_number).then_some(item))?;
    Some(start..line.len() - rest.len())
}

/// The `^id` at the end of a line.
fn block_id(line: &str) -> Option<Range<usize>> {
    let line = line.trim_end();
    let before_id = line.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let before = before_id.strip_suffix('^')?;
    let stands_alone = before.is_empty() || before.ends_with(' ');
    (stands_alone && before_id.len() < line.len()).then_some(before.len()..line.len())
}
