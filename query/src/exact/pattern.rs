//! What an exact search looks for, and the lines of a text that have it.
//!
//! Matching takes time in proportion to the size of the pattern times the length of the text. Both
//! are bounded for one step, and the clock is read between steps.

use std::ops::Range;
use std::time::Instant;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition,
};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

/// The most characters and classes in a regular expression, with its repetitions written out.
const MAX_POSITIONS: usize = 2_000;
/// The most memory for a compiled pattern.
const MAX_COMPILED_BYTES: usize = 32 << 20;
/// How much text one step searches.
const STEP_BYTES: usize = 64 << 10;
/// How far steps overlap inside a line that is longer than one.
const OVERLAP_BYTES: usize = STEP_BYTES / 2;
const LINE_ENDS: [u8; 2] = [b'\n', b'\r'];

/// A compiled pattern. No match of it crosses a line end.
pub(super) struct Pattern(Regex);

impl Pattern {
    /// Matches any line of any of `texts`, with its accents written in either Unicode form.
    pub fn literal<'a>(texts: impl Iterator<Item = &'a str>, ignore_case: bool) -> Result<Self> {
        let lines = texts.flat_map(|text| text.split(['\n', '\r']));
        let mut forms: Vec<String> = lines
            .filter(|line| !line.is_empty())
            .flat_map(|line| [line.into(), line.nfc().collect(), line.nfd().collect()])
            .collect();
        forms.dedup();
        let escaped = forms.iter().map(|form| regex_syntax::escape(form));
        let choices = escaped.map(|form| parse(&form, ignore_case));
        Self::compile(&Hir::alternation(choices.collect::<Result<_>>()?))
    }

    /// Matches what any of the regular `expressions` does.
    pub fn regex<'a>(
        expressions: impl Iterator<Item = &'a str>,
        ignore_case: bool,
    ) -> Result<Self> {
        let choices = expressions.map(|it| within_line(parse(it, ignore_case)?));
        let any = Hir::alternation(choices.collect::<Result<_>>()?);
        if positions(&any) > MAX_POSITIONS {
            return Err(too_large());
        }
        Self::compile(&any)
    }

    fn compile(pattern: &Hir) -> Result<Self> {
        let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let compiled = Regex::builder().configure(config).build_from_hir(pattern);
        compiled.map(Self).map_err(|_| too_large())
    }

    /// The first match in each line that has one. It stops early at the `deadline`.
    pub fn first_matches(&self, text: &str, deadline: Instant) -> Vec<Range<usize>> {
        let mut matches = Vec::new();
        let mut start = 0;
        while start < text.len() && Instant::now() < deadline {
            let (end, next_start) = step(text, start);
            let found = self.0.search(&Input::new(text).span(start..end));
            // An empty match at the end of a step belongs to the next line, if there is one.
            let is_past_step = |at| at == end && LINE_ENDS.contains(&text.as_bytes()[end - 1]);
            match found.filter(|found| !is_past_step(found.start())) {
                Some(found) => {
                    matches.push(found.range());
                    start = next_line(text, found.end());
                }
                None => start = next_start,
            }
        }
        matches
    }

    /// The matches within `range` of `text` that are not empty.
    pub fn matches_in(&self, text: &str, range: Range<usize>) -> Vec<Range<usize>> {
        let matches = self.0.find_iter(Input::new(text).span(range));
        let ranges = matches.map(|found| found.range());
        ranges.filter(|range| !range.is_empty()).collect()
    }
}

/// Where the step from `start` ends, and where the one after it starts.
fn step(text: &str, start: usize) -> (usize, usize) {
    let end = text.floor_char_boundary(start + STEP_BYTES);
    if end == text.len() {
        return (end, end);
    }
    match memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[start..end]) {
        Some(line_end) => {
            let end = next_line(text, start + line_end);
            (end, end)
        }
        None => (end, text.floor_char_boundary(end - OVERLAP_BYTES)),
    }
}

/// Where the line after the one that holds `offset` starts.
fn next_line(text: &str, offset: usize) -> usize {
    let mut ends = notegraph_text::line_ends(&text[offset..]);
    ends.next().map_or(text.len(), |end| offset + end)
}

fn parse(expression: &str, ignore_case: bool) -> Result<Hir> {
    let mut parser = ParserBuilder::new()
        .multi_line(true)
        .crlf(true)
        .case_insensitive(ignore_case)
        .build();
    parser.parse(expression).map_err(|error| {
        // The parser's message repeats the expression, with a mark under the mistake.
        let message = error.to_string();
        let pointer = message.trim_start_matches("regex parse error:");
        Error::bad_request(
            format!("the regular expression has a mistake:{pointer}").replace("\nerror: ", "\n"),
            "write `\\` before a symbol that stands for itself, or use a literal search",
        )
    })
}

/// The pattern with line ends taken out of its classes, such as `\s` and `[^a]`.
fn within_line(pattern: Hir) -> Result<Hir> {
    let each = |parts: Vec<Hir>| parts.into_iter().map(within_line).collect::<Result<_>>();
    Ok(match pattern.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Literal(literal) if literal.0.iter().any(|byte| LINE_ENDS.contains(byte)) => {
            return Err(Error::bad_request(
                "the regular expression has a line end in it, and each line is searched alone",
                "write `^` for the start of a line and `$` for its end",
            ));
        }
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            let ends = LINE_ENDS.map(|end| ClassUnicodeRange::new(end.into(), end.into()));
            class.difference(&ClassUnicode::new(ends));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            let ends = LINE_ENDS.map(|end| ClassBytesRange::new(end, end));
            class.difference(&ClassBytes::new(ends));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: Box::new(within_line(*repetition.sub)?),
            ..repetition
        }),
        HirKind::Capture(capture) => within_line(*capture.sub)?,
        HirKind::Concat(parts) => Hir::concat(each(parts)?),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)?),
    })
}

/// How many places a search may have to follow at once.
fn positions(pattern: &Hir) -> usize {
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().count(),
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            positions(&repetition.sub).saturating_mul(copies as usize)
        }
        kind => {
            let parts = kind.subs().iter().map(positions);
            parts.fold(0, usize::saturating_add).max(1)
        }
    }
}

fn too_large() -> Error {
    Error::bad_request(
        "the pattern is too large once its repetitions are written out",
        "shorten it, and write `+` or `*` in place of a count such as `{1,5000}`",
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use notegraph_text::{line_of, split_lines};

    use super::*;

    fn matching_lines(expression: &str, text: &str) -> Vec<usize> {
        let pattern = Pattern::regex([expression].into_iter(), false).unwrap();
        let matches = pattern.first_matches(text, Instant::now() + Duration::from_secs(600));
        let lines = matches.iter().map(|found| line_of(text, found.start));
        lines.collect()
    }

    #[test]
    fn a_text_matches_as_each_of_its_lines_would_alone() {
        let expressions = [
            "a", "^a", "a$", "^$", "^", "$", "b*", r"a\s+b", "[^a]{2}", r"\bé\b", "(?s)a.b", ".",
        ];
        let pieces = ["a", "b", " ", "é", "\n", "\r\n", "\r"];
        let mut rng = fastrand::Rng::with_seed(7);
        for expression in expressions {
            let alone = regex::Regex::new(expression).unwrap();
            for _ in 0..100 {
                let length = rng.usize(0..12);
                let text: String = (0..length).filter_map(|_| rng.choice(pieces)).collect();
                let expected: Vec<usize> = split_lines(&text)
                    .zip(1..)
                    .filter(|(line, _)| alone.is_match(line.trim_end_matches(['\r', '\n'])))
                    .map(|(_, number)| number)
                    .collect();
                let found = matching_lines(expression, &text);
                assert_eq!(found, expected, "{expression} in {text:?}");
            }
        }
    }

    #[test]
    fn a_match_is_found_where_two_steps_meet() {
        for filler in ["x", "x\n"] {
            for shift in 0..8 {
                let before = filler.repeat((STEP_BYTES - shift) / filler.len());
                let text = format!("{before}kiln{}", filler.repeat(STEP_BYTES));
                assert_eq!(matching_lines("kiln", &text).len(), 1);
                assert!(matching_lines("kil$|^$", &text).is_empty());
            }
        }
    }

    #[test]
    fn nothing_is_searched_after_the_deadline() {
        let pattern = Pattern::regex(["a"].into_iter(), false).unwrap();
        assert!(pattern.first_matches("a", Instant::now()).is_empty());
    }
}
