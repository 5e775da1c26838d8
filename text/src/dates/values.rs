//! Texts that are meant as dates: the value of a property or an operator, and the name of a file.

use jiff::civil::{Date, DateTime, Time};

use super::calendar::Unit;
use super::cldr::CLDR;
use super::cursor::Cursor;
use super::meaning::Meaning;
use super::periods::Context;
use super::phrases::phrase;
use super::tokens::{languages, tokens};
use super::written::{self, written};
use super::{Days, Order, Reading};
use crate::fold;

/// A longer value is a text, whatever dates it holds.
const MAX_VALUE_BYTES: usize = 80;
/// The length of `2031-04-25`.
const ISO_DATE_BYTES: usize = 10;

/// A day with a time, and whether that was given.
pub type Moment = (DateTime, bool);

/// Reads a text that is one whole date, with or without a time. An offset from UTC is ignored.
pub fn moment(text: &str, order: Order) -> Reading<Moment> {
    let text = text.trim();
    // Most values are no dates. Every date has a year of four digits, or slashes.
    let has_year = |digits: &[u8]| digits.iter().all(u8::is_ascii_digit);
    let may_be_date = text.as_bytes().windows(4).any(has_year) || text.contains('/');
    if !may_be_date || text.len() > MAX_VALUE_BYTES || text.bytes().all(|b| b.is_ascii_digit()) {
        return Reading::Other;
    }
    if text.as_bytes().get(4) == Some(&b'-')
        && let Ok(at) = text.trim_end_matches('Z').parse()
    {
        return Reading::Is((at, text.len() > ISO_DATE_BYTES));
    }
    whole(text, order, |cursor, order| {
        let date = written(cursor, order, true)?.date()?;
        match cursor.is_at_end() {
            true => Some((date.into(), false)),
            false => Some((date.to_datetime(time(cursor.rest())?), true)),
        }
    })
}

/// Reads a text that is one whole period: `2031`, `2031-04`, a date, `last week`, `today-7d`.
pub fn period(text: &str, today: Date, order: Order) -> Reading<Days> {
    let text = text.trim();
    if text.len() > MAX_VALUE_BYTES {
        return Reading::Other;
    }
    let from_today = text
        .strip_prefix("today")
        .and_then(|rest| offset(rest, today));
    if let Some(day) = from_today.or_else(|| Some(moment(text, order).known()?.0.date())) {
        return Reading::Is(day..=day);
    }
    whole(text, order, |cursor, order| {
        let context = Context {
            today,
            order,
            looks_ahead: false,
            is_expected: true,
        };
        let days = cursor.attempt(year_or_month);
        let days = days.or_else(|| Some(phrase(cursor, context)?.days));
        days.filter(|_| cursor.is_at_end())
    })
}

/// The month and the day of a text that is a date without a year, such as `14 March`.
pub fn day_of_year(text: &str) -> Option<(i8, i8)> {
    if text.len() > MAX_VALUE_BYTES || !text.contains(char::is_numeric) {
        return None;
    }
    let read = whole(text, Order::DayFirst, |cursor, order| {
        let written = written(cursor, order, true).filter(|_| cursor.is_at_end())?;
        Some((written.month, written.day?)).filter(|_| written.year.is_none())
    });
    read.known()
}

/// The value of a folded word such as "five", "cinq" or "五", up to twelve.
pub fn spelt_number(word: &str) -> Option<i8> {
    CLDR.iter().find_map(|&(_, meaning, words)| match meaning {
        Meaning::Number(number) if words.split('|').any(|known| fold(known) == word) => {
            Some(number)
        }
        _ => None,
    })
}

/// The day that `-7d` or `+2w` leads to from `today`. The units are `d`, `w`, `m` and `y`.
pub fn offset(text: &str, today: Date) -> Option<Date> {
    let text = text.replace(' ', "").to_ascii_lowercase();
    let (count, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let unit = match unit.trim_end_matches('s') {
        "d" | "day" => Unit::Day,
        "w" | "week" => Unit::Week,
        "m" | "mo" | "month" => Unit::Month,
        "y" | "year" => Unit::Year,
        _ => return None,
    };
    unit.add(today, count.parse().ok()?)
}

/// The first date in `text` that has a day, a month and a year.
pub fn date_in(text: &str, order: Order) -> Option<Date> {
    if !text.contains(char::is_numeric) {
        return None;
    }
    let tokens = tokens(text);
    let languages = languages(&tokens);
    (0..tokens.len()).find_map(|at| {
        languages.iter().find_map(|language| {
            written(&mut Cursor::new(text, &tokens, at, *language), order, true)?.date()
        })
    })
}

/// What `rule` makes of the text in some language. It is ambiguous if only an order is lacking.
fn whole<T>(
    text: &str,
    order: Order,
    rule: impl Fn(&mut Cursor, Order) -> Option<T>,
) -> Reading<T> {
    let tokens = tokens(text);
    let languages = languages(&tokens);
    let read = |order| {
        let mut languages = languages.iter();
        languages.find_map(|language| rule(&mut Cursor::new(text, &tokens, 0, *language), order))
    };
    match read(order) {
        None if order == Order::Unknown && read(Order::DayFirst).is_some() => Reading::Ambiguous,
        found => found.into(),
    }
}

/// `1850` and `2031-4`, which in running text would be taken for other numbers.
fn year_or_month(cursor: &mut Cursor) -> Option<Days> {
    let year = written::year(cursor)?;
    let (unit, month) = match cursor.gap() {
        "-" | "/" => (Unit::Month, cursor.digits()?.value.try_into().ok()?),
        _ => (Unit::Year, 1),
    };
    let days = unit.starting(Date::new(year, month, 1).ok()?);
    days.filter(|_| cursor.is_at_end())
}

/// What follows a date, if it is a time: ` 14:30`, `, 2:30:15 pm`, ` at 9:05`.
fn time(text: &str) -> Option<Time> {
    let text = text.to_ascii_lowercase();
    let text = text.trim_start_matches([' ', ',', '.', '-', '_']);
    let mut prefixes = ["at ", "um ", "à ", "t"].iter();
    let text = prefixes
        .find_map(|it| text.strip_prefix(it))
        .unwrap_or(text);
    let (clock, half) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let numbers = clock.trim().split(':').map(|number| number.parse().ok());
    let (hour, minute, second) = match numbers.collect::<Option<Vec<i8>>>()?[..] {
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let hour = match half {
        "" => hour,
        "am" => hour % 12,
        "pm" => hour % 12 + 12,
        _ => return None,
    };
    Time::new(hour, minute, second, 0).ok()
}
