//! Splits a query into its text and its operators. Whatever is not a whole operator is text.

use notegraph_bases::Condition;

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
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Query {
    /// What to rank by.
    pub text: String,
    /// Each with the result that a hit must have.
    pub tests: Vec<(Test, bool)>,
    /// Phrases quoted in a sentence, which a note is better for having.
    pub quoted: Vec<String>,
}

pub(crate) fn parse(query: &str) -> Query {
    let tokens = tokens(query);
    let words = tokens.iter().filter(|(_, test)| test.is_none()).count();
    let is_sentence =
        words >= SENTENCE_WORDS || (words > 1 && query.trim_end().ends_with(['?', '？']));
    let mut parsed = Query::default();
    for (raw, test) in tokens {
        let is_text = match test {
            None => true,
            Some((Test::Phrase(phrase), true)) if is_sentence => {
                parsed.quoted.push(phrase);
                true
            }
            Some((Test::Property(_), true))
                if is_sentence && !raw.contains([':', '=', '<', '>']) =>
            {
                true
            }
            Some(test) => {
                let ranks = matches!(test, (Test::Phrase(_), true));
                parsed.tests.push(test);
                ranks
            }
        };
        if is_text {
            parsed.text.push_str(raw);
        }
    }
    parsed.text = parsed.text.trim().to_owned();
    parsed
}

/// Each piece of the query with the space after it, and its test if it is an operator.
fn tokens(query: &str) -> Vec<(&str, Option<(Test, bool)>)> {
    let mut tokens = Vec::new();
    let mut rest = query.trim_start();
    while !rest.is_empty() {
        let negated = rest.strip_prefix('-');
        let (word, after_word) = split_word(negated.unwrap_or(rest));
        let excluded_word = || {
            (negated.is_some() && word.starts_with(char::is_alphabetic))
                .then(|| (Test::Phrase(word.into()), after_word))
        };
        let (test, after) = match operator(negated.unwrap_or(rest)).or_else(excluded_word) {
            Some((test, after)) => (Some((test, negated.is_none())), after.trim_start()),
            None => (None, after_word.trim_start()),
        };
        tokens.push((&rest[..rest.len() - after.len()], test));
        rest = after;
    }
    tokens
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
        _ if value.is_empty() => return None,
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
        assert_eq!(query.tests, expected);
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
        assert!(query.tests.is_empty());
        assert_eq!(query.quoted, ["The Kiln Book"]);
    }
}
