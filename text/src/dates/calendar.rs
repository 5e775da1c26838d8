//! Days, weeks and months as stretches of the calendar. Weeks begin on Monday.

use jiff::Span;
use jiff::civil::Date;

use super::Days;

const SATURDAY: i8 = 5;
/// The months in a quarter or a season.
pub(super) const QUARTER_MONTHS: i8 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Day,
    Weekend,
    Week,
    Month,
    Quarter,
    Year,
}

impl Unit {
    /// The day that lies `count` of these after `day`.
    pub fn add(self, day: Date, count: i32) -> Option<Date> {
        let count = i64::from(count);
        let span = match self {
            Self::Day => Span::new().try_days(count),
            Self::Weekend | Self::Week => Span::new().try_weeks(count),
            Self::Month => Span::new().try_months(count),
            Self::Quarter => Span::new().try_months(count * i64::from(QUARTER_MONTHS)),
            Self::Year => Span::new().try_years(count),
        };
        day.checked_add(span.ok()?).ok()
    }

    /// The whole one that `day` lies in. For a weekend, that of its week.
    pub fn around(self, day: Date) -> Option<Days> {
        let first = match self {
            Self::Day => day,
            Self::Weekend => {
                let saturday = day_of_week(day, SATURDAY)?;
                return Some(saturday..=saturday.tomorrow().ok()?);
            }
            Self::Week => day_of_week(day, 0)?,
            Self::Month => day.first_of_month(),
            Self::Quarter => {
                let month = day.month() - (day.month() - 1) % QUARTER_MONTHS;
                Date::new(day.year(), month, 1).ok()?
            }
            Self::Year => day.first_of_year(),
        };
        self.starting(first)
    }

    /// One of these, from `first` on.
    pub fn starting(self, first: Date) -> Option<Days> {
        Some(first..=self.add(first, 1)?.yesterday().ok()?)
    }

    /// The whole one that lies `count` after that of `day`.
    pub fn shifted(self, day: Date, count: i32) -> Option<Days> {
        self.around(self.add(day, count)?)
    }

    /// The one at `place` in `days`, from 1, or the last for -1. A week is any seven days here.
    pub fn nth_in(self, days: &Days, place: i8) -> Option<Days> {
        let (first, last) = (*days.start(), *days.end());
        let found = match (self, place) {
            (Self::Weekend, -1) => self.shifted(last.tomorrow().ok()?, -1)?,
            (Self::Weekend, _) => self.shifted(first, i32::from(place) - 1)?,
            (_, -1) => self.add(last.tomorrow().ok()?, -1)?..=last,
            _ => self.starting(self.add(first, i32::from(place) - 1)?)?,
        };
        let overlap = first.max(*found.start())..=last.min(*found.end());
        (!overlap.is_empty()).then_some(overlap)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Early,
    Middle,
    Late,
    FirstHalf,
    SecondHalf,
}

impl Part {
    /// That third or half of `days`.
    pub fn of(self, days: &Days) -> Option<Days> {
        let (place, parts) = match self {
            Self::Early => (0, 3),
            Self::Middle => (1, 3),
            Self::Late => (2, 3),
            Self::FirstHalf => (0, 2),
            Self::SecondHalf => (1, 2),
        };
        let length = days_between(*days.start(), *days.end()) + 1;
        let first = length * place / parts;
        let last = (length * (place + 1) / parts - 1).max(first);
        Some(Unit::Day.add(*days.start(), first)?..=Unit::Day.add(*days.start(), last)?)
    }
}

/// Negative if `to` is the earlier.
pub(super) fn days_between(from: Date, to: Date) -> i32 {
    (to - from).get_days()
}

/// A weekday, from 0 for Monday, in the week of `day`.
pub(super) fn day_of_week(day: Date, weekday: i8) -> Option<Date> {
    let ahead = weekday - day.weekday().to_monday_zero_offset();
    Unit::Day.add(day, ahead.into())
}

/// The nearest such weekday before `day` for a negative `shift`, after it for a positive, else in its week.
pub(super) fn weekday_from(day: Date, weekday: i8, shift: i8) -> Option<Date> {
    if shift == 0 {
        return day_of_week(day, weekday);
    }
    let weekday = jiff::civil::Weekday::from_monday_zero_offset(weekday).ok()?;
    day.nth_weekday(shift.into(), weekday).ok()
}
