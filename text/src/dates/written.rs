//! A day or a month by its place in the calendar: `2031-04-25`, `25.4.2031`, "April 25th", "4月25日".

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::Order;
use super::calendar::Unit;
use super::cursor::Cursor;
use super::meaning::{Language, Meaning};

/// Four digits outside these are some other number.
const YEARS: RangeInclusive<i64> = 1000..=2999;
/// A year in which every day exists.
const LEAP_YEAR: i16 = 2000;
/// What a year of two digits is counted from.
const CENTURY: i64 = 2000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Written {
    pub year: Option<i16>,
    pub month: i8,
    pub day: Option<i8>,
}

impl Written {
    /// The day, if all of it was written.
    pub fn date(self) -> Option<Date> {
        Date::new(self.year?, self.month, self.day?).ok()
    }

    fn checked(year: Option<i16>, month: i8, day: Option<i8>) -> Option<Self> {
        Date::new(year.unwrap_or(LEAP_YEAR), month, day.unwrap_or(1)).ok()?;
        Some(Self { year, month, day })
    }
}

/// `is_expected` says that the words before it announce a date, so that "may" is a month.
pub(super) fn written(cursor: &mut Cursor, order: Order, is_expected: bool) -> Option<Written> {
    let weekday = |meaning| matches!(meaning, Meaning::Weekday(_) | Meaning::ShortWeekday(_));
    let after_weekday = |cursor: &mut Cursor| {
        cursor.take(|meaning| weekday(meaning).then_some(()))?;
        cursor.skip_fillers();
        without_weekday(cursor, order, true).filter(|written| written.day.is_some())
    };
    cursor
        .attempt(|cursor| without_weekday(cursor, order, is_expected))
        .or_else(|| cursor.attempt(after_weekday))
}

fn without_weekday(cursor: &mut Cursor, order: Order, is_expected: bool) -> Option<Written> {
    cursor
        .attempt(with_units)
        .or_else(|| cursor.attempt(year_first))
        .or_else(|| cursor.attempt(|cursor| year_last(cursor, order)))
        .or_else(|| cursor.attempt(compact))
        .or_else(|| cursor.attempt(|cursor| with_month_name(cursor, is_expected)))
}

pub(super) fn year(cursor: &mut Cursor) -> Option<i16> {
    cursor.attempt(|cursor| {
        let digits = cursor.digits()?;
        let is_year = digits.count == 4 && YEARS.contains(&digits.value);
        is_year.then_some(digits.value as i16)
    })
}

/// One digit or two.
fn small(cursor: &mut Cursor) -> Option<i8> {
    cursor.attempt(|cursor| Some(cursor.digits().filter(|it| it.count <= 2)?.value as i8))
}

/// The mark between two numbers of a date.
fn separator<'a>(cursor: &Cursor<'a>) -> Option<&'a str> {
    Some(cursor.gap()).filter(|gap| matches!(*gap, "-" | "/" | "." | "_" | " " | ". "))
}

/// `2031-04-25`, `2031 Apr 25` and `2031-04`.
fn year_first(cursor: &mut Cursor) -> Option<Written> {
    let year = year(cursor)?;
    let mark = separator(cursor)?;
    let is_padded = cursor.word().len() == 2;
    let month = small(cursor).or_else(|| month_name(cursor))?;
    if separator(cursor).is_some()
        && let Some(day) = small(cursor)
    {
        return Written::checked(Some(year), month, Some(day));
    }
    let is_month = is_padded && matches!(mark, "-" | "/");
    Written::checked(Some(year), month, None).filter(|_| is_month)
}

/// `25.04.2031`, `4/25/2031`, `4/25/31` and the German `25.4.`.
fn year_last(cursor: &mut Cursor, order: Order) -> Option<Written> {
    let first = small(cursor)?;
    let mark = separator(cursor).filter(|mark| *mark != " ")?;
    let second = small(cursor)?;
    let has_no_year = cursor.gap().starts_with('.') && { *cursor }.digits().is_none();
    if cursor.language == Language::German && mark == "." && has_no_year {
        return Written::checked(None, second, Some(first));
    }
    separator(cursor).filter(|next| *next == mark)?;
    let short_year = |cursor: &mut Cursor| {
        // With only two digits the year could as well be the first number.
        let is_readable = mark == "/" && order != Order::Unknown;
        let digits = cursor.digits().filter(|it| it.count == 2 && is_readable)?;
        Some((CENTURY + digits.value) as i16)
    };
    let year = Some(year(cursor).or_else(|| short_year(cursor))?);
    let day_first = Written::checked(year, second, Some(first));
    let month_first = Written::checked(year, first, Some(second));
    match order {
        Order::DayFirst => day_first.or(month_first),
        Order::MonthFirst => month_first.or(day_first),
        Order::Unknown if first != second => day_first.xor(month_first),
        Order::Unknown => day_first,
    }
}

/// `20310425`, which a time may follow.
fn compact(cursor: &mut Cursor) -> Option<Written> {
    let digits = cursor.digits()?;
    let date = match digits.count {
        8 => digits.value,
        12 => digits.value / 10_000,
        14 => digits.value / 1_000_000,
        _ => return None,
    };
    let year = Some(date / 10_000).filter(|year| YEARS.contains(year))?;
    let month = date / 100 % 100;
    Written::checked(Some(year as i16), month as i8, Some((date % 100) as i8))
}

/// `2031年4月25日`, `4월 25일` and `四月`.
fn with_units(cursor: &mut Cursor) -> Option<Written> {
    if !cursor.language.is_east_asian() {
        return None;
    }
    let year = cursor.attempt(|cursor| {
        let year = year(cursor)?;
        cursor.expect(Meaning::Unit(Unit::Year))?;
        cursor.skip_fillers();
        Some(year)
    });
    let month = month_name(cursor).or_else(|| {
        let month = small(cursor)?;
        // Other words for "month" count a length of time.
        let is_month = cursor.word().starts_with(['月', '월']);
        cursor.unit().filter(|_| is_month).map(|_| month)
    })?;
    let day = cursor.attempt(|cursor| {
        let day = cursor.count()?;
        cursor.expect(Meaning::Unit(Unit::Day))?;
        day.try_into().ok()
    });
    Written::checked(year, month, day)
}

/// "April", "Apr 25", "25. April 2031" and "the 25th of April, 2031".
fn with_month_name(cursor: &mut Cursor, is_expected: bool) -> Option<Written> {
    let day_before = day(cursor);
    if day_before.is_some() {
        cursor.skip_fillers();
    }
    let name = *cursor;
    let month = month_name(cursor)?;
    let after_name = *cursor;
    let day = day_before.or_else(|| {
        cursor.attempt(|cursor| {
            cursor.skip_fillers();
            let day = day(cursor)?;
            let is_something_else = cursor.rest().starts_with(':') || cursor.unit().is_some();
            (!is_something_else).then_some(day)
        })
    });
    let year = cursor.attempt(|cursor| {
        cursor.skip_fillers();
        year(cursor)
    });
    if year.is_some() && cursor.language == Language::Russian {
        cursor.eat(Meaning::Unit(Unit::Year));
    }
    let is_date = match (day, year) {
        (Some(_), Some(_)) => true,
        _ if cursor.language == Language::Other => false,
        (None, Some(_)) => true,
        // "Which 2 may come?"
        (Some(_), None) if day_before.is_some() && name.word() == "may" => {
            is_expected || !cursor.is_at_word()
        }
        (Some(_), None) => true,
        (None, None) if name.is_doubtful() => is_expected && !is_part_of_name(after_name),
        (None, None) => is_expected || name.sees(Meaning::NamedMonth(month)),
    };
    Written::checked(year, month, day).filter(|_| is_date)
}

/// Whether what follows "June" makes a person of it: "June Carter", "June's".
fn is_part_of_name(next: Cursor) -> bool {
    let is_surname = next.gap() == " " && next.is_capitalised() && next.word().len() > 1;
    let is_possessive = next.gap().starts_with(['\'', '’']);
    // German gives every noun a capital.
    is_possessive || is_surname && next.language != Language::German
}

/// `25`, `25th` or "first".
pub(super) fn day(cursor: &mut Cursor) -> Option<i8> {
    if let Some(day) = small(cursor) {
        if matches!(cursor.gap(), "" | "-") {
            cursor.eat(Meaning::OrdinalEnding);
        }
        return Some(day);
    }
    cursor.take(|meaning| match meaning {
        Meaning::Ordinal(day) => Some(day),
        _ => None,
    })
}

pub(super) fn month_name(cursor: &mut Cursor) -> Option<i8> {
    cursor.take(|meaning| match meaning {
        Meaning::NamedMonth(month) | Meaning::ShortMonth(month) => Some(month),
        _ => None,
    })
}
