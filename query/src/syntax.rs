//! Splits a query into its text and its operators. Whatever is not a whole operator is text.

use notegraph_bases::Condition;
use notegraph_indexer::NoteId;

use crate::dated::Dated;

/// With this many words outside its operators a query is a sentence, in which quotation marks and
/// square brackets are the writer's punctuation.
const SENTENCE_WORDS: usize = 6;

/// A test that a note must pass, or fail.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    Phrase(String),
    Tag(String),
    Path(String),
    File(String),
    Property(Condition),
    Dated(Dated),
    /// Tests joined by `OR`, each with the result that counts.
    Any(Vec<(Test, bool)>),
}

impl Test {
    /// Whether only a note with certain words passes.
    fn demands_words(&self) -> bool {
        match self {
            Self::Phrase(_) => true,
            Self::Any(choices) => choices
                .iter()
                .all(|(it, wanted)| *wanted && it.demands_words()),
            _ => false,
        }
    }
}

/// A test of a query, with the result that a hit must have.
#[derive(Debug, PartialEq)]
pub(crate) struct Requirement {
    pub test: Test,
    pub wanted: bool,
    /// As the person typed it.
    pub written: String,
}

impl Requirement {
    /// Whether its words are also what hits are ranked by.
    pub fn demands_words(&self) -> bool {
        self.wanted && self.test.demands_words()
    }
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Query {
    /// What to rank by.
    pub text: String,
    pub requirements: Vec<Requirement>,
    /// Phrases quoted in a sentence, which a note is better for having.
    pub quoted: Vec<String>,
    /// The notes that hold as text what looks like an operator, once for each such piece.
    pub holders: Vec<NoteId>,
    /// Whether it has a command's option, such as `--force`.
    pub has_option: bool,
}

/// A word or an operator.
#[derive(Clone)]
pub(crate) struct Token<'a> {
    /// With the space after it.
    raw: &'a str,
    /// Its test and the result that counts, if it is an operator.
    pub test: Option<(Test, bool)>,
}

impl Token<'_> {
    pub fn written(&self) -> &str {
        self.raw.trim_end()
    }

    /// Whether it is `-word`, and taken to exclude that word.
    pub fn excludes_word(&self) -> bool {
        matches!(self.test, Some((Test::Phrase(_), false)))
            && self.raw[1..].starts_with(char::is_alphabetic)
    }

    /// Whether it is text that reads as an option of a command, such as `-i` or `--force`.
    pub fn is_option(&self) -> bool {
        let name = self.raw.trim_start_matches('-');
        self.test.is_none()
            && name.len() < self.raw.len()
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
    }

    fn is_or(&self) -> bool {
        self.written() == "OR"
    }

    /// What it asks for as one side of an `OR`, where a word is a test too.
    fn as_choice(&self) -> Option<(Test, bool)> {
        let is_word = !self.is_or() && self.raw.contains(char::is_alphanumeric);
        let word = || is_word.then(|| (Test::Phrase(self.written().into()), true));
        self.test.clone().or_else(word)
    }
}

impl Query {
    pub fn of(tokens: Vec<Token>) -> Self {
        let is_word = |token: &&Token| token.test.is_none() && !token.is_or();
        let words = tokens.iter().filter(is_word).count();
        let is_question = tokens
            .last()
            .is_some_and(|it| it.written().ends_with(['?', '？']));
        let is_sentence = words >= SENTENCE_WORDS || (words > 1 && is_question);
        let mut query = Self::default();
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let group;
            (group, rest) = rest.split_at(group_length(rest));
            match group {
                [token] => query.add(token, is_sentence),
                _ => query.add_choices(group, is_sentence),
            }
        }
        query.text = query.text.trim().to_owned();
        query
    }

    fn add(&mut self, token: &Token, is_sentence: bool) {
        let is_text = match token.test.clone() {
            None => true,
            Some((Test::Phrase(phrase), true)) if is_sentence => {
                self.quoted.push(phrase);
                true
            }
            Some((Test::Property(_), true))
                if is_sentence && !token.raw.contains([':', '=', '<', '>']) =>
            {
                true
            }
            Some((test, wanted)) => self.require(test, wanted, token.written()),
        };
        if is_text {
            self.text.push_str(token.raw);
        }
    }

    /// Adds a `group` of tokens with an `OR` between each two.
    fn add_choices(&mut self, group: &[Token], is_sentence: bool) {
        let choices = || group.iter().step_by(2);
        let any = Test::Any(choices().filter_map(Token::as_choice).collect());
        let is_prose = is_sentence && choices().all(|choice| choice.test.is_none());
        if is_prose {
            return group.iter().for_each(|token| self.add(token, is_sentence));
        }
        let written: Vec<&str> = group.iter().map(Token::written).collect();
        if self.require(any, true, &written.join(" ")) {
            choices().for_each(|choice| self.text.extend([choice.written(), " "]));
        }
    }

    /// Returns whether the test's words are to be ranked by.
    fn require(&mut self, test: Test, wanted: bool, written: &str) -> bool {
        let requirement = Requirement {
            test,
            wanted,
            written: written.to_owned(),
        };
        let ranks = requirement.demands_words();
        self.requirements.push(requirement);
        ranks
    }

    /// Whether it demands a phrase, or one of several words.
    pub fn is_exact(&self) -> bool {
        self.requirements.iter().any(Requirement::demands_words)
    }

    /// The tags that let a note pass.
    pub fn wanted_tags(&self) -> Vec<&str> {
        let mut tags = Vec::new();
        for requirement in self.requirements.iter().filter(|it| it.wanted) {
            match &requirement.test {
                Test::Tag(tag) => tags.push(tag.as_str()),
                Test::Any(choices) => tags.extend(choices.iter().filter_map(|it| match it {
                    (Test::Tag(tag), true) => Some(tag.as_str()),
                    _ => None,
                })),
                _ => {}
            }
        }
        tags
    }
}

/// How many of the first tokens are joined by `OR`, those words included. It is 1 if none is.
fn group_length(tokens: &[Token]) -> usize {
    let is_choice = |token: &Token| token.as_choice().is_some();
    let pairs = tokens[1..].chunks_exact(2);
    let joined = pairs.take_while(|pair| pair[0].is_or() && is_choice(&pair[1]));
    1 + if is_choice(&tokens[0]) {
        2 * joined.count()
    } else {
        0
    }
}

pub(crate) fn tokens(query: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = query.trim_start();
    while !rest.is_empty() {
        if let Some((choices, after)) = bracketed_choices(rest) {
            tokens.extend(choices);
            rest = after.trim_start();
            continue;
        }
        let negated = rest.strip_prefix('-');
        let (word, after_word) = split_word(negated.unwrap_or(rest));
        let excluded_word = || {
            (negated.is_some() && can_be_excluded(word))
                .then(|| (Test::Phrase(word.into()), after_word))
        };
        let (test, after) = match operator(negated.unwrap_or(rest)).or_else(excluded_word) {
            Some((test, after)) => (Some((test, negated.is_none())), after.trim_start()),
            None => (None, after_word.trim_start()),
        };
        let raw = &rest[..rest.len() - after.len()];
        tokens.push(Token { raw, test });
        rest = after;
    }
    tokens
}

/// One Latin letter, as in `lsof -i`, is an option and no word.
fn can_be_excluded(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && notegraph_text::name_key(word).len() > 1
}

/// The tokens of `(a OR b)` at the start of `text`, and what follows it.
fn bracketed_choices(text: &str) -> Option<(Vec<Token<'_>>, &str)> {
    let (inner, after) = text.strip_prefix('(')?.split_once(')')?;
    let choices = tokens(inner);
    (choices.len() > 1 && group_length(&choices) == choices.len()).then_some((choices, after))
}

/// The operator at the start of `text`, and what follows it.
fn operator(text: &str) -> Option<(Test, &str)> {
    if let Some((phrase, rest)) = quoted(text) {
        return Some((Test::Phrase(phrase.into()), rest));
    }
    if let Some(inner) = text
        .strip_prefix('[')
        .filter(|inner| !inner.starts_with('['))
    {
        let mut depth = 1;
        let end = inner.find(|c| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            depth == 0
        })?;
        let rest = &inner[end + 1..];
        return (!rest.starts_with('('))
            .then_some((Test::Property(Condition::parse(&inner[..end])?), rest));
    }
    let name = split_word(text).0.split_once(':')?.0;
    let argument = &text[name.len() + 1..];
    let (value, rest) = quoted(argument).unwrap_or_else(|| split_word(argument));
    let test = match name.to_ascii_lowercase().as_str() {
        // `file:///home` is an address.
        _ if value.is_empty() || value.starts_with("//") => return None,
        "tag" => Test::Tag(value.into()),
        "path" => Test::Path(value.into()),
        "file" => Test::File(value.into()),
        name => Test::Dated(Dated::parse(name, value)?),
    };
    Some((test, rest))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let quotes = ['"', '“', '”'];
    text.strip_prefix(quotes)?
        .split_once(quotes)
        .filter(|(inner, _)| inner.contains(char::is_alphanumeric))
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(query: &str) -> Query {
        Query::of(tokens(query))
    }

    fn tests(query: &Query) -> Vec<(Test, bool)> {
        let requirements = query.requirements.iter();
        requirements
            .map(|it| (it.test.clone(), it.wanted))
            .collect()
    }

    #[test]
    fn operators_leave_the_text() {
        let query = parse(r#"kiln "salt glaze" -gas -tag:old path:"My notes" before:2024-03"#);
        assert_eq!(query.text, r#"kiln "salt glaze""#);
        let expected = [
            (Test::Phrase("salt glaze".into()), true),
            (Test::Phrase("gas".into()), false),
            (Test::Tag("old".into()), false),
            (Test::Path("My notes".into()), true),
            (Test::Dated(Dated::parse("date", "<2024-03").unwrap()), true),
        ];
        assert_eq!(tests(&query), expected);
    }

    #[test]
    fn or_joins_what_stands_beside_it() {
        let either_tag = vec![
            (Test::Tag("a".into()), true),
            (Test::Tag("b".into()), false),
        ];
        for text in ["kiln tag:a OR -tag:b", "(tag:a OR -tag:b) kiln"] {
            let query = parse(text);
            assert_eq!(query.text, "kiln");
            assert_eq!(tests(&query), [(Test::Any(either_tag.clone()), true)]);
            assert_eq!(query.requirements[0].written, "tag:a OR -tag:b");
        }
        let query = parse(r#"(raku OR "salt glaze") fire"#);
        assert_eq!(query.text, r#"raku "salt glaze" fire"#);
        assert!(query.is_exact());
    }

    #[test]
    fn half_an_operator_is_text() {
        for text in [
            "\"",
            "(",
            "a - b",
            "-5 degrees",
            "--force",
            "tag:",
            "[a",
            "[[Note]]",
            "before:lunch",
            "[x](y)",
            "[]",
            "lsof -i :3000",
            "file:///home/ida",
            "OR",
            "kiln OR",
            "OR OR kiln",
            "kiln or oven",
            "(a b)",
            "is it gas OR wood?",
        ] {
            assert_eq!(
                parse(text),
                Query {
                    text: text.into(),
                    ..Query::default()
                }
            );
        }
    }

    #[test]
    fn a_quotation_in_a_question_is_not_required() {
        let query = parse(r#"who wrote "The Kiln Book"?"#);
        assert!(query.requirements.is_empty());
        assert_eq!(query.quoted, ["The Kiln Book"]);
    }
}
