//! Finds the period that a text speaks of, with the words around it that narrow or widen it:
//! "since March", "the first week of June", "from 3 to 5 May", "the day before yesterday".

use std::ops::Range;

use jiff::civil::Date;

use super::calendar::{Part, Unit, days_between};
use super::cursor::Cursor;
use super::meaning::{Language, Meaning};
use super::periods::{Context, Period, Precision, length, period, relative_unit};
use super::tokens::{Token, languages, tokens};
use super::{Days, Order, written};

/// A period that a text speaks of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Said {
    /// The days. Without a year they are the latest such that have begun.
    pub days: Days,
    /// The bytes of the words that say so, with their preposition.
    pub range: Range<usize>,
    /// False for "December 14" and "in May", which could be of any year.
    pub has_year: bool,
    /// What people also mean by it: "last week" can be the seven days up to today.
    pub loosely: Option<Days>,
    /// True for "recently", whose days are a guess.
    pub is_vague: bool,
}

impl Said {
    /// How many days `day` lies after the period, or before it if negative, and 0 within it.
    /// If no year was said, the year that brings the period nearest counts.
    pub fn days_off(&self, day: Date) -> i32 {
        let off = |day: Date| {
            let nearest = day.min(*self.days.end()).max(*self.days.start());
            days_between(nearest, day)
        };
        if self.has_year {
            return off(day);
        }
        let apart = i32::from(self.days.start().year()) - i32::from(day.year());
        let moved = (apart - 1..=apart + 1).filter_map(|years| Unit::Year.add(day, years));
        let nearest = moved.map(off).min_by_key(|off| off.abs());
        nearest.unwrap_or_else(|| off(day))
    }
}

/// The period that `text` speaks of. Of several, it is the first of those that are said most exactly.
pub fn period_in(text: &str, today: Date, order: Order) -> Option<Said> {
    best_in(text, today, order, false)
}

/// [`period_in`] for a text about what lies ahead, in which "on Friday" is the coming Friday.
pub fn coming_period_in(text: &str, today: Date, order: Order) -> Option<Said> {
    best_in(text, today, order, true)
}

fn best_in(text: &str, today: Date, order: Order, looks_ahead: bool) -> Option<Said> {
    let context = Context {
        today,
        order,
        looks_ahead,
        is_expected: false,
    };
    let found = all_in(text, &tokens(text), context).into_iter();
    let (range, period) = found.min_by_key(|(_, period)| std::cmp::Reverse(period.precision))?;
    Some(Said {
        days: period.days,
        range,
        has_year: period.precision != Precision::AnyYear,
        loosely: period.loosely,
        is_vague: period.precision == Precision::Vague,
    })
}

/// Every period in `text`, in order, with the bytes of its words.
pub(super) fn all_in(
    text: &str,
    tokens: &[Token],
    context: Context,
) -> Vec<(Range<usize>, Period)> {
    let languages = languages(tokens);
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let may_begin_in = |language: &&Language| {
            token.digits.is_some() || token.senses.iter().any(|sense| sense.0 == **language)
        };
        let readings = languages
            .iter()
            .filter(may_begin_in)
            .filter_map(|language| {
                let mut cursor = Cursor::new(text, tokens, at, *language);
                phrase(&mut cursor, context).map(|period| (cursor, period))
            });
        let Some((end, period)) = readings.min_by_key(|(end, _)| std::cmp::Reverse(end.at)) else {
            at += 1;
            continue;
        };
        let is_habit = at > 0 && tokens[at - 1].can_mean(Meaning::Every);
        if !is_habit {
            found.push((end.bytes_from(at), period));
        }
        at = end.at;
    }
    found
}

/// A period with all the words that belong to it.
pub(super) fn phrase(cursor: &mut Cursor, context: Context) -> Option<Period> {
    cursor
        .attempt(|cursor| range(cursor, context))
        .or_else(|| cursor.attempt(|cursor| announced(cursor, context, offset)))
        .or_else(|| cursor.attempt(|cursor| announced(cursor, context, bounded_after)))
        .or_else(|| cursor.attempt(|cursor| bounded_before(cursor, context)))
}

/// What `rule` reads, after a preposition such as "in" or without one.
fn announced(
    cursor: &mut Cursor,
    context: Context,
    rule: fn(&mut Cursor, Context) -> Option<Period>,
) -> Option<Period> {
    let after_preposition = |cursor: &mut Cursor| {
        cursor.expect(Meaning::In)?;
        cursor.skip_fillers();
        rule(cursor, context.expecting())
    };
    let after_article = |cursor: &mut Cursor| {
        cursor.skip_fillers();
        rule(cursor, context)
    };
    cursor
        .attempt(after_preposition)
        .or_else(|| cursor.attempt(after_article))
}

/// "Between 3 and 5 May", "from March to June", "3月から5月まで".
fn range(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let is_announced = cursor.eat(Meaning::RangeStart);
    let context = if is_announced {
        context.expecting()
    } else {
        context
    };
    cursor.skip_fillers();
    let start = *cursor;
    let day_alone = match narrowed(cursor, context) {
        Some(_) => None,
        None => Some(written::day(cursor).filter(|_| is_announced)?),
    };
    let is_dash = matches!(cursor.gap().trim(), "-" | "–" | "—" | "~" | "〜" | "～");
    if !(is_dash || cursor.eat(Meaning::RangeEnd) || is_announced && cursor.eat(Meaning::And)) {
        return None;
    }
    cursor.skip_fillers();
    let mut last = narrowed(cursor, context.expecting())?;
    cursor.take_suffix(|meaning| (meaning == Meaning::Until).then_some(()));
    let end = *last.days.end();
    let as_of_today = narrowed(&mut { start }, context);
    let first = match (day_alone, as_of_today) {
        (Some(day), _) => Date::new(end.year(), end.month(), day).ok()?,
        // The year of one end is that of the other.
        (_, Some(first)) if first.precision == Precision::AnyYear || first.days.start() > &end => {
            let before_end = Context {
                looks_ahead: false,
                ..context.as_of(end)
            };
            *narrowed(&mut { start }, before_end)?.days.start()
        }
        (_, first) => *first?.days.start(),
    };
    last.days = first..=end;
    last.loosely = None;
    (first <= end).then_some(last)
}

/// "The day before yesterday", "two weeks after 8 May", "the Sunday before Christmas Day".
fn offset(cursor: &mut Cursor, context: Context) -> Option<Period> {
    if cursor.language.is_east_asian() {
        return None;
    }
    let start = *cursor;
    let length = cursor.attempt(|cursor| length(cursor, Some(1)));
    if length.is_none() {
        let named = period(cursor, context.expecting())?;
        Some(()).filter(|()| named.precision == Precision::FromToday)?;
    }
    let looks_ahead = cursor.take(|meaning| match meaning {
        Meaning::Before => Some(false),
        Meaning::After => Some(true),
        _ => None,
    })?;
    cursor.skip_fillers();
    let anchor = narrowed(cursor, context.expecting())?;
    let (edge, direction) = match looks_ahead {
        true => (*anchor.days.end(), 1),
        false => (*anchor.days.start(), -1),
    };
    let beside_edge = Unit::Day.add(edge, direction)?;
    let days = match length {
        Some((count, unit @ (Unit::Day | Unit::Weekend))) => {
            unit.shifted(edge, direction * count)?
        }
        Some((count, unit)) => {
            let near = unit.add(beside_edge, direction * (count - 1).max(0))?;
            let far = unit.add(edge, direction * count)?;
            near.min(far)..=near.max(far)
        }
        None => {
            let today = if looks_ahead { beside_edge } else { edge };
            let from_edge = Context {
                looks_ahead,
                ..context.expecting().as_of(today)
            };
            period(&mut { start }, from_edge)?.days
        }
    };
    Some(Period::new(days, anchor.precision))
}

/// "Before December", "since last week", "seit drei Tagen".
fn bounded_before(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let bound = cursor
        .take(bound)
        .filter(|_| !cursor.language.is_east_asian())?;
    cursor.skip_fillers();
    let since_length = |cursor: &mut Cursor| {
        let (count, unit) = length(cursor, None).filter(|_| bound == Meaning::Since)?;
        let first = unit.add(context.today, -count)?;
        Some(Period::new(first..=first, Precision::FromToday))
    };
    let period = narrowed(cursor, context.expecting()).or_else(|| since_length(cursor))?;
    open_up(period, bound, context.today)
}

/// A period on its own, or "12月以前".
fn bounded_after(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let period = narrowed(cursor, context)?;
    let is_east_asian = cursor.language.is_east_asian();
    match cursor.take_suffix(|meaning| bound(meaning).filter(|_| is_east_asian)) {
        Some(bound) => open_up(period, bound, context.today),
        None => Some(period),
    }
}

fn bound(meaning: Meaning) -> Option<Meaning> {
    use Meaning::{After, Before, Since, Until};
    matches!(meaning, Before | After | Since | Until).then_some(meaning)
}

fn open_up(period: Period, bound: Meaning, today: Date) -> Option<Period> {
    let (first, last) = period.days.into_inner();
    let days = match bound {
        Meaning::Before => Date::MIN..=first.yesterday().ok()?,
        Meaning::Until => Date::MIN..=last,
        Meaning::After => last.tomorrow().ok()?..=Date::MAX,
        _ if first <= today => first..=today,
        _ => first..=Date::MAX,
    };
    let precision = match period.precision {
        Precision::AnyYear => Precision::FromToday,
        precision => precision,
    };
    Some(Period::new(days, precision))
}

/// Some days of a longer period.
#[derive(Clone, Copy)]
enum Share {
    Part(Part),
    /// The place is from 1, or -1 for the last.
    Nth(Unit, i8),
}

impl Share {
    fn read(cursor: &mut Cursor) -> Option<Self> {
        let part = |meaning| match meaning {
            Meaning::Part(part) => Some(Self::Part(part)),
            _ => None,
        };
        let part = match cursor.language.is_east_asian() {
            true => cursor.take_suffix(part),
            false => cursor.take(part),
        };
        part.or_else(|| cursor.attempt(Self::nth)).or_else(|| {
            let (unit, shift) = relative_unit(cursor)?;
            let is_last = shift == -1 && unit != Unit::Day && !cursor.language.is_east_asian();
            is_last.then_some(Self::Nth(unit, -1))
        })
    }

    fn nth(cursor: &mut Cursor) -> Option<Self> {
        let place = cursor.take(|meaning| match meaning {
            Meaning::Ordinal(place) => Some(place),
            Meaning::Final => Some(-1),
            _ => None,
        });
        let place = place.or_else(|| {
            let has_prefix = cursor.eat(Meaning::OrdinalPrefix);
            let place = cursor.count()?.try_into().ok()?;
            let is_ordinal =
                has_prefix || cursor.gap() == ". " || cursor.eat(Meaning::OrdinalEnding);
            is_ordinal.then_some(place)
        })?;
        cursor.skip_fillers();
        Some(Self::Nth(cursor.unit()?, place))
    }

    fn of(self, whole: Period) -> Option<Period> {
        let days = match self {
            Self::Part(part) => part.of(&whole.days)?,
            Self::Nth(unit, place) => unit.nth_in(&whole.days, place)?,
        };
        let is_longer = whole.days.start() < whole.days.end() && days != whole.days;
        is_longer.then(|| Period::new(days, whole.precision))
    }
}

/// A period, or a share of it: "late May", "the first week of June", "6月の第1週".
fn narrowed(cursor: &mut Cursor, context: Context) -> Option<Period> {
    if cursor.language.is_east_asian() {
        let whole = period(cursor, context)?;
        let share = cursor.attempt(|cursor| {
            cursor.skip_fillers();
            Share::read(cursor)?.of(whole.clone())
        });
        return Some(share.unwrap_or(whole));
    }
    let share = cursor.attempt(|cursor| {
        let share = Share::read(cursor)?;
        cursor.eat(Meaning::In);
        cursor.skip_fillers();
        let this_one = |cursor: &mut Cursor| {
            // "The end of the month".
            let days = cursor
                .unit()
                .filter(|unit| *unit != Unit::Day)?
                .around(context.today)?;
            matches!(share, Share::Part(_)).then(|| Period::new(days, Precision::FromToday))
        };
        share.of(period(cursor, context.expecting()).or_else(|| this_one(cursor))?)
    });
    share.or_else(|| period(cursor, context))
}
