//! Turns the words of a question into conditions on properties, until none is left.

use jiff::civil::Date;
use notegraph_bases::FindRequest;
use notegraph_text::dates::{Days, coming_period_in, period_in, wants_latest};

use super::values::{self, Choice, STATES};
use crate::computed::Context;
use crate::computed::conditions::{Mention, Property, anniversary_within, within};
use crate::computed::likeness::{MAX_LABELS, alike};
use crate::computed::question::Question;
use crate::computed::vocabulary::Meaning;

const COMPARISONS: [(Meaning, &str); 4] = [
    (Meaning::AtLeast, ">="),
    (Meaning::MoreThan, ">"),
    (Meaning::AtMost, "<="),
    (Meaning::LessThan, "<"),
];

/// The notes that a question is about, before any condition.
pub(super) struct Subject<'a> {
    pub properties: &'a [Property<'a>],
    /// False if they are all notes.
    pub is_class: bool,
    /// Whether the question opens with the class, as in "what books …" and "my books …".
    pub leads: bool,
    /// Whether they may be books or films.
    pub may_be_media: bool,
    /// Whether each of them states a date.
    pub is_dated: bool,
}

pub(super) struct Plan {
    /// If it sorts, only the rows that share the first one's value are wanted.
    pub request: FindRequest,
    pub is_count: bool,
    /// Whether it has conditions besides the class.
    pub is_narrowed: bool,
}

/// `request` has the conditions of the subject, and the words for that are used.
pub(super) fn plan(
    context: &Context,
    subject: &Subject,
    mut question: Question,
    request: FindRequest,
) -> Option<Plan> {
    let is_count = question.take(Meaning::Count);
    let asks_for_list = is_count || subject.leads || question.has(Meaning::List);
    let class_conditions = request.conditions.len();
    let mut planner = Planner {
        context,
        subject,
        question,
        request,
        mentioned: Vec::new(),
        tested: Vec::new(),
        is_count,
    };
    let period = planner.take_period();
    let latest = wants_latest(planner.question.text);
    let has_state = planner.take_state(period.is_some() || latest.is_some());
    let names_finishing = planner.question.has(Meaning::Finished);
    let is_literal = planner.take_mentioned();
    let has_value = planner.take_values()?;
    if let Some(days) = &period {
        planner.add_period(days)?;
    }
    if let Some(latest) = latest {
        planner.add_latest(&latest, has_state);
    }
    let has_number = planner.add_number()?;
    let has_date = planner.mentioned_date().is_some();
    planner.show_mentioned()?;
    planner.pass_over_finishing();
    if is_count {
        planner.question.take(Meaning::Total);
    }

    let Planner {
        question,
        request,
        mentioned,
        ..
    } = planner;
    let is_narrowed = request.conditions.len() > class_conditions;
    // With nothing else to go by, "what did I watch" is not answered by `read`.
    let is_dated_clearly = period.is_some() && (is_literal || !names_finishing);
    let is_sure = match subject.is_class {
        // "What is in the recipe from Nain?" asks for its text.
        true => {
            asks_for_list || has_number || has_date || is_narrowed && question.has(Meaning::Who)
        }
        false => {
            has_state || !mentioned.is_empty() && (has_value || is_dated_clearly) && !has_number
        }
    };
    (is_sure && question.is_used_up()).then_some(Plan {
        request,
        is_count,
        is_narrowed,
    })
}

struct Planner<'a, 'q> {
    context: &'a Context<'a>,
    subject: &'a Subject<'a>,
    question: Question<'q>,
    request: FindRequest,
    /// The properties that the question names.
    mentioned: Vec<&'a Property<'a>>,
    /// The names of those that have a condition.
    tested: Vec<&'a str>,
    is_count: bool,
}

impl<'a> Planner<'a, '_> {
    fn take_period(&mut self) -> Option<Days> {
        let looks_ahead = self.question.has(Meaning::Birthday);
        let read = if looks_ahead {
            coming_period_in
        } else {
            period_in
        };
        let order = self.context.view.config.dating.order();
        let said = read(self.question.text, self.context.today, order);
        let said = self
            .question
            .take_period(said.filter(|said| !said.is_vague));
        said.map(|said| said.days)
    }

    /// `asks_when` leaves "finished" for the property that tells when.
    fn take_state(&mut self, asks_when: bool) -> bool {
        let mut states = STATES.into_iter();
        let Some(state) = states.find(|state| self.question.has(*state)) else {
            return false;
        };
        let properties = self.subject.properties;
        let choice = match state {
            Meaning::Finished if asks_when || !self.subject.is_class => None,
            _ if self.subject.is_class => values::of_state(properties, state),
            // Among all notes "reading" is not the same as "in progress".
            _ => values::longest_in(&self.question, properties).and_then(|(place, mut choices)| {
                let is_state = self
                    .question
                    .meanings_at(&place)
                    .any(|meaning| meaning == state);
                choices.pop().filter(|_| is_state && choices.is_empty())
            }),
        };
        choice.is_some_and(|choice| {
            self.add_choice(&choice);
            self.question.take(state)
        })
    }

    /// Says whether the question has their very names. Of two for the same words, the commoner counts.
    fn take_mentioned(&mut self) -> bool {
        let mut is_literal = true;
        let properties = self.subject.properties.iter();
        let properties = properties.filter(|property| !property.values.is_empty());
        for least in [Mention::ByName, Mention::ByMeaning] {
            for property in properties.clone() {
                let mut rest = self.question.clone();
                if property.take_from(&mut rest) >= Some(least) {
                    self.question = rest;
                    is_literal &= least == Mention::ByName;
                    self.mentioned.push(property);
                }
            }
        }
        if !self.subject.is_class || !self.mentioned.is_empty() {
            return is_literal;
        }
        // "My best films", and the French "note", which is also just a note.
        let has_rating_word = self.question.has(Meaning::Rating);
        let has_digit = self.question.text.contains(char::is_numeric);
        if self.question.has(Meaning::Highest) || has_rating_word && has_digit {
            let rating = properties.clone().find(|it| it.means(Meaning::Rating));
            self.mentioned.extend(rating);
        }
        is_literal
    }

    /// Says whether there was a value. `None` if it is not clear which property's it is.
    fn take_values(&mut self) -> Option<bool> {
        let mut has_value = false;
        while !self.question.is_used_up() {
            let Some((place, mut choices)) =
                values::longest_in(&self.question, self.subject.properties)
            else {
                self.take_alike_property();
                break;
            };
            let is_mentioned = |choice: &Choice| {
                self.mentioned
                    .iter()
                    .any(|it| it.name == choice.property.name)
            };
            if choices.iter().any(is_mentioned) {
                choices.retain(is_mentioned);
            }
            let [choice] = &choices[..] else {
                return None;
            };
            self.add_choice(choice);
            self.question.take_place(place);
            has_value = true;
        }
        Some(has_value)
    }

    /// Only the notes of a class have passed the gate, which the names of their properties must have.
    fn take_alike_property(&mut self) {
        if !self.subject.is_class || !self.mentioned.is_empty() {
            return;
        }
        let properties = self.subject.properties;
        let names: Vec<&str> = properties
            .iter()
            .map(|it| it.name)
            .take(MAX_LABELS)
            .collect();
        if let Some((place, at)) = alike(self.context.view, &self.question, &names) {
            self.question.take_place(place);
            self.mentioned.push(&properties[at]);
        }
    }

    fn add_choice(&mut self, choice: &Choice<'a>) {
        self.test(choice.property, vec![choice.condition()]);
    }

    fn add_period(&mut self, days: &Days) -> Option<()> {
        let years = whole_years(days).filter(|_| self.question.text.contains(char::is_numeric));
        let mut properties = self.subject.properties.iter();
        let release = properties.find(|it| it.means(Meaning::Year) && it.holds_numbers());
        // "My films of 1985" may be those that I saw then.
        let release = release.filter(|release| {
            !self.question.has(Meaning::Me)
                || self.mentioned.iter().any(|it| it.name == release.name)
        });
        match (self.mentioned_date(), release.zip(years.as_ref())) {
            (Some(date), _) if date.means(Meaning::Birthday) && years.is_none() => {
                self.test(date, vec![anniversary_within(date, days)?]);
            }
            (Some(date), _) => self.test(date, within(date.name, days)),
            (None, Some((release, years))) => {
                let conditions = years.iter().map(|test| format!("{}{test}", release.name));
                self.test(release, conditions.collect());
            }
            (None, None) if self.subject.is_class && self.subject.is_dated => {
                self.request.conditions.extend(within("date", days));
            }
            (None, None) => return None,
        }
        Some(())
    }

    /// "Now" adds nothing to a state. Anything else needs a date to be the latest by.
    fn add_latest(&mut self, words: &std::ops::Range<usize>, has_state: bool) {
        let date = self.mentioned_date();
        if has_state || date.is_some() {
            self.question.take_bytes(words);
            self.request
                .sort
                .extend(date.map(|date| format!("-{}", date.name)));
        }
    }

    /// Compares, sorts by or sums up a property of numbers, and says whether it did.
    fn add_number(&mut self) -> Option<bool> {
        let mut untested = self
            .mentioned
            .iter()
            .filter(|it| !self.tested.contains(&it.name));
        let Some(&property) = untested.find(|it| it.holds_numbers()) else {
            return Some(false);
        };
        let name = property.name;
        if let Some(number) = self.question.take_number() {
            let mut comparisons = COMPARISONS.into_iter();
            let operator = match comparisons.find(|(meaning, _)| self.question.take(*meaning)) {
                Some((_, operator)) => operator,
                None if self.question.text.contains(&format!("{number}+")) => ">=",
                None => "=",
            };
            self.test(property, vec![format!("{name}{operator}{number}")]);
        } else if self.question.take(Meaning::Highest) {
            self.request.sort = vec![format!("-{name}")];
        } else if self.question.take(Meaning::Average) {
            self.request.summaries = vec![format!("{name}:average")];
        } else if property.means(Meaning::Rating) {
            // "Which films have I rated?"
            return self.question.has(Meaning::Me).then_some(false);
        } else if self.question.take(Meaning::Total) || self.is_count {
            self.request.summaries = vec![format!("{name}:sum")];
        } else {
            return None;
        }
        Some(true)
    }

    /// Leaves out the notes that lack a property which the question names.
    /// `None` if it is a text and nothing else chooses notes: "who wrote the book?" asks for no list.
    fn show_mentioned(&mut self) -> Option<()> {
        let is_chosen = !self.tested.is_empty() || !self.request.sort.is_empty();
        let dating = &self.context.view.config.dating;
        for property in self.mentioned.clone() {
            let name = property.name;
            let is_box = property.values.iter().all(|value| value.is_boolean());
            if !(is_chosen || is_box || property.holds_numbers() || property.holds_dates(dating)) {
                return None;
            }
            if !self.tested.contains(&name) {
                let condition = if is_box {
                    format!("{name}=true")
                } else {
                    name.to_owned()
                };
                self.test(property, vec![condition]);
            }
        }
        Some(())
    }

    /// Where no note says whether it was read or seen, all of them were.
    fn pass_over_finishing(&mut self) {
        let properties = self.subject.properties;
        let is_tracked = || {
            properties
                .iter()
                .any(|property| property.means(Meaning::Finished))
                || STATES
                    .iter()
                    .any(|state| values::of_state(properties, *state).is_some())
        };
        let is_of_reading = self.question.has(Meaning::Finished) && self.question.has(Meaning::Me);
        if is_of_reading && self.subject.may_be_media && !is_tracked() {
            self.question.take(Meaning::Finished);
        }
    }

    fn mentioned_date(&self) -> Option<&'a Property<'a>> {
        let dating = &self.context.view.config.dating;
        self.mentioned
            .iter()
            .copied()
            .find(|it| it.holds_dates(dating))
    }

    fn test(&mut self, property: &'a Property<'a>, conditions: Vec<String>) {
        self.request.conditions.extend(conditions);
        if !self.tested.contains(&property.name) {
            self.tested.push(property.name);
            self.request.columns.push(property.name.to_owned());
        }
    }
}

/// `>=1985` and `<=1989`, if `days` are whole years.
fn whole_years(days: &Days) -> Option<Vec<String>> {
    let (first, last) = (*days.start(), *days.end());
    if (first, last) != (first.first_of_year(), last.last_of_year()) {
        return None;
    }
    if first.year() == last.year() {
        return Some(vec![format!("={}", first.year())]);
    }
    let from = (first != Date::MIN).then(|| format!(">={}", first.year()));
    let to = (last != Date::MAX).then(|| format!("<={}", last.year()));
    Some(from.into_iter().chain(to).collect())
}
