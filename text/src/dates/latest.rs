//! Whether a question asks for the newest of something.

use std::ops::Range;

use jiff::civil::{Date, date};

use super::Order;
use super::cursor::Cursor;
use super::meaning::{Language, Meaning};
use super::periods::{Context, Precision};
use super::phrases::all_in;
use super::tokens::tokens;

/// Which words belong to a period does not depend on the day.
const ANY_DAY: Date = date(2000, 1, 1);

/// The bytes of the words that ask for the newest of something: "latest", "when did I last",
/// "current", "zuletzt", "最近". The "last" of "last week" and of "last name" does not.
pub fn wants_latest(text: &str) -> Option<Range<usize>> {
    let tokens = tokens(text);
    let mut asking = tokens.iter().enumerate().filter(|(at, token)| {
        let mut senses = token.senses.iter();
        senses.any(|&(language, meaning)| {
            let cursor = Cursor::new(text, &tokens, *at, language);
            match meaning {
                Meaning::Latest => !cursor.is_doubtful() || cursor.is_language_shown(),
                Meaning::Final => language != Language::English || is_adjective_or_adverb(cursor),
                _ => false,
            }
        })
    });
    let first = asking.next()?;
    let context = Context {
        today: ANY_DAY,
        order: Order::Unknown,
        looks_ahead: false,
        is_expected: false,
    };
    let mut periods = all_in(text, &tokens, context);
    periods.retain(|(_, period)| period.precision != Precision::Vague);
    let is_in_period = |words: &Range<usize>| {
        let after = periods.partition_point(|(period, _)| period.start <= words.start);
        after > 0 && periods[after - 1].0.contains(&words.start)
    };
    let asking = std::iter::once(first).chain(asking);
    asking
        .map(|(_, token)| token.range.clone())
        .find(|words| !is_in_period(words))
}

/// Tells "my last haircut" and "when did they last meet" from "how long does it last".
fn is_adjective_or_adverb(last: Cursor) -> bool {
    let mut first = last;
    first.at = 0;
    let mut next = last;
    next.at += 1;
    let begins_phrase = last.at == 0 || last.follows(Meaning::Determiner);
    first.sees(Meaning::When) || begins_phrase && next.is_at_word()
}
