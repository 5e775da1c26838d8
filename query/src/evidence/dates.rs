//! The days that a question is about.

use jiff::civil::Date;
use notegraph_indexer::NoteMeta;
use notegraph_text::dates::{Days, Order, Said, period_in};

use super::keywords::{find, has_subject, spaced_key};

/// The first person, in the languages whose dates are understood.
const PERSONAL: &str = "i|we|my|our|ich|wir|mein|meine|meinen|yo|mi|mis|nosotros|je|j|nous|mon|mes|я|мы|мой|моя|мои|\
    내가|나는|제가|우리|私|僕|我";

pub(super) struct Period {
    said: Said,
    /// The question without the words that gave the days.
    pub rest: String,
}

impl Period {
    /// The days meant: the calendar's, unless no note is from then and the looser sense has some.
    pub fn days_among(self, notes: &[&NoteMeta]) -> Days {
        let has_notes = |days: &Days| notes.iter().any(|note| days.contains(&note.date()));
        let Said { days, loosely, .. } = self.said;
        loosely
            .filter(|loosely| !has_notes(&days) && has_notes(loosely))
            .unwrap_or(days)
    }
}

/// The days in a question about the person's own doings. In "who won in May 1994" they are part of
/// the subject, and say nothing of when the note was written.
pub(super) fn period(question: &str, today: Date, order: Order) -> Option<Period> {
    let said = period_in(question, today, order)?;
    let (before, after) = (&question[..said.range.start], &question[said.range.end..]);
    let rest = format!("{before} {after}");
    (!has_subject(&rest) || is_personal(question)).then_some(Period { said, rest })
}

fn is_personal(question: &str) -> bool {
    let key = spaced_key(question);
    PERSONAL.split('|').any(|word| find(&key, word).is_some())
}
