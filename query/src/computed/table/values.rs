//! The values of properties that a question names: an author, a genre, a state such as "finished".

use crate::computed::conditions::{Property, quoted, text_of};
use crate::computed::question::{Place, Question};
use crate::computed::vocabulary::{Meaning, meanings_of};
use crate::computed::words::{Form, split};

/// A longer value is a text, which nobody asks for word by word.
const MAX_VALUE_BYTES: usize = 60;

pub(super) const STATES: [Meaning; 3] = [Meaning::Finished, Meaning::Active, Meaning::Planned];

/// Some values of a property, which a question names as one.
pub(super) struct Choice<'a> {
    pub property: &'a Property<'a>,
    values: Vec<String>,
}

impl Choice<'_> {
    pub fn condition(&self) -> String {
        if let [value] = &self.values[..] {
            return format!("{}={value}", self.property.name);
        }
        let values: Vec<String> = self.values.iter().map(|value| quoted(value)).collect();
        let name = self.property.in_formula();
        format!("list({name}).containsAny({})", values.join(", "))
    }
}

/// The vault's own words for a state, in the commonest property that has some.
pub(super) fn of_state<'a>(properties: &'a [Property<'a>], state: Meaning) -> Option<Choice<'a>> {
    properties.iter().find_map(|property| {
        let mut values = texts(property);
        values.retain(|value| meanings_of(&split(value)).any(|meaning| meaning == state));
        (!values.is_empty()).then_some(Choice { property, values })
    })
}

/// The longest place that is a value, with each property that has it.
pub(super) fn longest_in<'a>(
    question: &Question,
    properties: &'a [Property<'a>],
) -> Option<(Place, Vec<Choice<'a>>)> {
    let mut found: Vec<(Place, &Property, String)> = Vec::new();
    for property in properties {
        let holds_people = property.means(Meaning::Author) || property.means(Meaning::Director);
        for value in texts(property) {
            let words = split(&value);
            let family_name = &words[words.len().saturating_sub(1)..];
            let by_family_name = || {
                question
                    .find(family_name, Form::Inflected)
                    .filter(|_| holds_people)
            };
            let place = question
                .find(&words, Form::Inflected)
                .or_else(by_family_name);
            found.extend(place.map(|place| (place, property, value)));
        }
    }
    let places = found.iter().map(|(place, ..)| place.clone());
    let longest = places.max_by_key(Place::len)?;
    found.retain(|(place, ..)| *place == longest);
    let choices = found
        .chunk_by(|a, b| a.1.name == b.1.name)
        .map(|of_one| Choice {
            property: of_one[0].1,
            values: of_one.iter().map(|(.., value)| value.clone()).collect(),
        });
    Some((longest, choices.collect()))
}

/// The distinct short values that have a letter.
fn texts(property: &Property) -> Vec<String> {
    let is_short = |text: &str| text.len() <= MAX_VALUE_BYTES && text.contains(char::is_alphabetic);
    let short = property
        .values
        .iter()
        .filter(|value| value.as_str().is_some_and(is_short));
    let mut texts: Vec<String> = short.map(|value| text_of(value)).collect();
    texts.sort_unstable();
    texts.dedup();
    texts
}
