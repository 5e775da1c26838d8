//! Obsidian's *Excluded files*: each is `/a regular expression/`, or else the start of a path.

use fancy_regex::{Regex, RegexBuilder};

use crate::path::{fold, nfc};
use crate::patterns::Globs;

/// How many steps back an expression with look-around or back-references may take on one path.
/// Any other expression is matched in linear time.
const BACKTRACK_LIMIT: usize = 100_000;
const WORD_BOUNDARY: &str = "(?:(?<=[[:word:]])(?![[:word:]])|(?<![[:word:]])(?=[[:word:]]))";
const NO_WORD_BOUNDARY: &str = "(?:(?<=[[:word:]])(?=[[:word:]])|(?<![[:word:]])(?![[:word:]]))";

pub(super) struct Filter {
    pub written: String,
    test: Test,
}

enum Test {
    Regex(Regex),
    Start {
        prefix: String,
        /// Obsidian knows no wildcards here, but people type them.
        wildcards: Option<Box<Globs>>,
    },
}

impl Filter {
    pub fn new(written: &str) -> Result<Self, String> {
        let between_slashes = written
            .strip_prefix('/')
            .and_then(|rest| rest.strip_suffix('/'))
            .filter(|source| !source.is_empty());
        let test = match between_slashes {
            Some(source) => RegexBuilder::new(&from_javascript(&nfc(source)))
                .case_insensitive(true)
                .backtrack_limit(BACKTRACK_LIMIT)
                .build()
                .map(Test::Regex)
                .map_err(|error| {
                    format!("`{written}` is not a valid regular expression: {error}")
                })?,
            None => Test::Start {
                prefix: prefix_of(written),
                wildcards: Some(written)
                    .filter(|written| written.contains('*'))
                    .and_then(|written| Globs::new(&[written.to_owned()], "").ok())
                    .map(Box::new),
            },
        };
        Ok(Self {
            written: written.to_owned(),
            test,
        })
    }

    /// Whether it covers a folded path, or why that cannot be told.
    pub fn matches(&self, folded: &str) -> Result<bool, String> {
        match &self.test {
            Test::Regex(regex) => regex.is_match(folded).map_err(|_| {
                format!(
                    "`{}` takes too many steps to match; simplify it",
                    self.written
                )
            }),
            Test::Start { prefix, wildcards } => {
                let by_wildcards = wildcards.as_ref().and_then(|it| it.find(folded, false));
                Ok(folded.starts_with(prefix) || by_wildcards.is_some())
            }
        }
    }
}

fn prefix_of(written: &str) -> String {
    let path = fold(written).replace('\\', "/");
    match path.trim_start_matches("./").trim_start_matches('/') {
        // A lone slash excludes nothing in Obsidian, and an empty prefix would exclude everything.
        "" => path.clone(),
        inside => inside.to_owned(),
    }
}

/// A JavaScript expression in the syntax of Rust's, where the two differ.
fn from_javascript(source: &str) -> String {
    let mut translated = String::new();
    let mut is_in_class = false;
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let mut taken = c.len_utf8();
        match c {
            '\\' if rest.len() > 1 => {
                let escaped = rest[1..].chars().next().unwrap_or(c);
                taken += escaped.len_utf8();
                translated.push_str(&escape_sequence(escaped, is_in_class));
            }
            '[' if !is_in_class && rest.starts_with("[^]") => {
                taken = "[^]".len();
                translated.push_str("(?s:.)");
            }
            // In a class, Rust reads these as nesting and as operations on sets.
            '[' | '&' | '~' if is_in_class => translated.extend(['\\', c]),
            '[' | ']' => {
                is_in_class = c == '[';
                translated.push(c);
            }
            _ => translated.push(c),
        }
        rest = &rest[taken..];
    }
    translated
}

/// In JavaScript, digits and word characters are ASCII, and an unknown escape is the character itself.
fn escape_sequence(escaped: char, is_in_class: bool) -> String {
    match escaped {
        'd' => "[[:digit:]]".to_owned(),
        'D' => "[[:^digit:]]".to_owned(),
        'w' => "[[:word:]]".to_owned(),
        'W' => "[[:^word:]]".to_owned(),
        'b' if !is_in_class => WORD_BOUNDARY.to_owned(),
        'B' if !is_in_class => NO_WORD_BOUNDARY.to_owned(),
        's' | 'S' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'u' | 'k' | 'p' | 'P' | '1'..='9' => {
            format!("\\{escaped}")
        }
        _ => format!("\\x{{{:x}}}", u32::from(escaped)),
    }
}
