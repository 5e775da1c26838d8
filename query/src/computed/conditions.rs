//! Properties as a question can name them, and the conditions of `find` that test them.

use jiff::civil::Date;
use notegraph_text::dates::{self, Days};
use notegraph_vault::Dating;
use serde_json::Value;

use super::question::Question;
use super::vocabulary::{Meaning, meanings_of};
use super::words::{Form, Word, split};

/// Properties that say how a note is filed or shown, and nothing of its subject.
const HOUSEKEEPING: [&str; 5] = ["tags", "aliases", "alias", "cssclasses", "title"];

/// How a question names a property, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mention {
    /// By a word such as "date", which it may use in passing.
    InPassing,
    ByMeaning,
    ByName,
}

/// A property, with the values that some notes have for it.
pub(super) struct Property<'a> {
    pub name: &'a str,
    words: Vec<Word>,
    /// The items of lists count one by one. None is empty.
    pub values: Vec<&'a Value>,
}

impl<'a> Property<'a> {
    /// The properties among `entries`, the commonest first. Case does not tell two apart.
    pub fn all(entries: impl Iterator<Item = (&'a String, &'a Value)>) -> Vec<Self> {
        let mut by_name = std::collections::BTreeMap::<String, Self>::new();
        for (name, value) in entries {
            let property = by_name.entry(name.to_lowercase()).or_insert_with(|| Self {
                name,
                words: split(&spaced(name)),
                values: Vec::new(),
            });
            flatten(value, &mut property.values);
        }
        by_name.retain(|name, _| {
            let has_operator = name.contains([':', '=', '<', '>', '!', '(', ',', '.']);
            !has_operator && !HOUSEKEEPING.contains(&name.as_str())
        });
        let mut all: Vec<Self> = by_name.into_values().collect();
        all.sort_by_key(|property| std::cmp::Reverse(property.values.len()));
        all
    }

    /// Those of [`all`](Self::all) that have a value somewhere.
    pub fn stated(entries: impl Iterator<Item = (&'a String, &'a Value)>) -> Vec<Self> {
        let mut all = Self::all(entries);
        all.retain(|property| !property.values.is_empty());
        all
    }

    pub fn means(&self, meaning: Meaning) -> bool {
        meanings_of(&self.words).any(|own| own == meaning)
    }

    pub fn meanings(&self) -> Vec<Meaning> {
        meanings_of(&self.words).collect()
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// Uses every word of `question` that stands for this property.
    pub fn take_from(&self, question: &mut Question) -> Option<Mention> {
        // "Recommended by" is asked for as "who recommended".
        let is_particle = |word: &Word| matches!(&*word.folded, "by" | "on" | "at" | "in");
        let name = match self.words.split_last() {
            Some((last, rest)) if is_particle(last) && !rest.is_empty() => rest,
            _ => &self.words,
        };
        let mut mention = None;
        let by_name = question.find(&self.words, Form::Derived);
        if let Some(place) = by_name.or_else(|| question.find(name, Form::Derived)) {
            let meanings: Vec<Meaning> = question.meanings_at(&place).collect();
            // "Reading" has the stem of "read".
            let is_other_state =
                meanings.contains(&Meaning::Active) && !self.means(Meaning::Active);
            if !is_other_state {
                let in_passing = meanings.iter().any(|meaning| meaning.can_be_passed_over());
                mention = Some(if in_passing {
                    Mention::InPassing
                } else {
                    Mention::ByName
                });
                question.take_place(place);
            }
        }
        while let Some(place) = question.find_meaning(&self.words) {
            let in_passing = question
                .meanings_at(&place)
                .any(|meaning| meaning == Meaning::Polite);
            mention = mention.max(Some(if in_passing {
                Mention::InPassing
            } else {
                Mention::ByMeaning
            }));
            question.take_place(place);
        }
        mention
    }

    pub fn holds_numbers(&self) -> bool {
        self.holds(|value| text_of(value).replace(',', ".").parse::<f64>().is_ok())
    }

    /// Whether its values are days, with their year or without.
    pub fn holds_dates(&self, dating: &Dating) -> bool {
        self.holds(|value| {
            let text = text_of(value);
            dating.moment(&text).known().is_some() || dates::day_of_year(&text).is_some()
        })
    }

    fn holds(&self, test: impl Fn(&Value) -> bool) -> bool {
        !self.values.is_empty() && self.values.iter().all(|value| test(value))
    }

    /// How a formula names it.
    pub fn in_formula(&self) -> String {
        match self.name.chars().all(char::is_alphabetic) {
            true => self.name.to_owned(),
            false => format!("note[{}]", quoted(self.name)),
        }
    }
}

/// `dateRead` as two words.
fn spaced(name: &str) -> String {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
}

fn flatten<'a>(value: &'a Value, items: &mut Vec<&'a Value>) {
    match value {
        Value::Array(list) => list.iter().for_each(|item| flatten(item, items)),
        Value::Null => {}
        Value::String(text) if text.trim().is_empty() => {}
        single => items.push(single),
    }
}

/// A value as it is said: a link is the name of its note.
pub(super) fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(", "),
        Value::String(text) => {
            let link = text
                .trim()
                .strip_prefix("[[")
                .and_then(|it| it.strip_suffix("]]"));
            match link.filter(|inner| !inner.contains("]]")) {
                Some(inner) => {
                    let target = inner.split(['|', '#']).next().unwrap_or(inner);
                    notegraph_vault::path::file_name(target).to_owned()
                }
                None => text.split_whitespace().collect::<Vec<_>>().join(" "),
            }
        }
        other => other.to_string(),
    }
}

/// A text in a formula.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// That the date in `column` is one of `days`.
pub(super) fn within(column: &str, days: &Days) -> Vec<String> {
    let (first, last) = (*days.start(), *days.end());
    if first == last {
        return vec![format!("{column}={first}")];
    }
    let from = (first != Date::MIN).then(|| format!("{column}>={first}"));
    let to = (last != Date::MAX).then(|| format!("{column}<={last}"));
    from.into_iter().chain(to).collect()
}

/// That the date in `property` comes round on one of `days`, whatever its year.
pub(super) fn anniversary_within(property: &Property, days: &Days) -> Option<String> {
    let (first, last) = (*days.start(), *days.end());
    let name = property.in_formula();
    if (first, last) == (first.first_of_month(), first.last_of_month()) {
        return Some(format!("{name}.month == {}", first.month()));
    }
    let number = |day: Date| i32::from(day.month()) * 100 + i32::from(day.day());
    let day = format!("{name}.month * 100 + {name}.day");
    let joint = match last.year() - first.year() {
        0 => "&&",
        1 if number(last) < number(first) => "||",
        _ => return None,
    };
    Some(format!(
        "{day} >= {} {joint} {day} <= {}",
        number(first),
        number(last)
    ))
}
