//! The grammar of a single period: "yesterday", "last May", "three weeks ago", "14 December".

use std::ops::RangeInclusive;

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::calendar::{Part, QUARTER_MONTHS, Unit, day_of_week, weekday_from};
use super::cursor::Cursor;
use super::meaning::{Language, Meaning};
use super::written::{self, Written};
use super::{Days, Order};

/// How many days "recently" reaches back.
const RECENT_DAYS: i32 = 14;
/// In running text, four digits on their own are a year only within these.
const LIKELY_YEARS: RangeInclusive<i16> = 1900..=2100;
/// How far off the nearest 29 February can be.
const MAX_YEARS_AWAY: i16 = 8;

/// What a period is read against.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub today: Date,
    pub order: Order,
    /// Whether "on Friday" is the coming Friday, and not the last.
    pub looks_ahead: bool,
    /// Whether the words before it announce a date.
    pub is_expected: bool,
}

impl Context {
    pub fn expecting(self) -> Self {
        Self {
            is_expected: true,
            ..self
        }
    }

    pub fn as_of(self, today: Date) -> Self {
        Self { today, ..self }
    }
}

/// How well the words fix the days, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    /// "Recently".
    Vague,
    /// "Last week".
    FromToday,
    /// "14 December".
    AnyYear,
    /// "14 December 2030".
    Stated,
}

#[derive(Debug, Clone)]
pub(super) struct Period {
    pub days: Days,
    pub precision: Precision,
    /// What people also mean by it.
    pub loosely: Option<Days>,
}

impl Period {
    pub fn new(days: Days, precision: Precision) -> Self {
        Self {
            days,
            precision,
            loosely: None,
        }
    }

    fn from_today(days: Days) -> Self {
        Self::new(days, Precision::FromToday)
    }
}

type Rule = fn(&mut Cursor, Context) -> Option<Period>;

/// Where two fit, the one that reads more comes first.
const RULES: [Rule; 11] = [
    numbered,
    yearly,
    counted,
    trailing,
    in_week,
    relative,
    weekday,
    weekend,
    year,
    recently,
    day_of_this_month,
];

pub(super) fn period(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let mut rules = RULES.iter();
    rules.find_map(|rule| cursor.attempt(|cursor| rule(cursor, context)))
}

/// Something that comes once a year.
#[derive(Clone, Copy)]
struct Yearly {
    first: Written,
    length: Unit,
}

impl Yearly {
    fn read(cursor: &mut Cursor, context: Context) -> Option<Self> {
        let first = |month, day| Written {
            year: None,
            month,
            day,
        };
        if let Some(first) = written::written(cursor, context.order, context.is_expected) {
            let length = first.day.map_or(Unit::Month, |_| Unit::Day);
            return Some(Self { first, length });
        }
        let (mut first, length) = cursor.take(|meaning| match meaning {
            Meaning::Feast(month, day) => Some((first(month, Some(day)), Unit::Day)),
            Meaning::Season(month) => Some((first(month, None), Unit::Quarter)),
            _ => None,
        })?;
        first.year = cursor.attempt(|cursor| {
            cursor.skip_fillers();
            written::year(cursor)
        });
        Some(Self { first, length })
    }

    fn days_in(self, year: i16) -> Option<Days> {
        let first = Date::new(year, self.first.month, self.first.day.unwrap_or(1));
        self.length.starting(first.ok()?)
    }

    /// The first that is `wanted`, going from `today` back or ahead.
    fn nearest(self, today: Date, ahead: bool, wanted: impl Fn(&Days) -> bool) -> Option<Days> {
        let step = if ahead { 1 } else { -1 };
        let years = (-1..=MAX_YEARS_AWAY).map(|away| today.year() + step * away);
        years.filter_map(|year| self.days_in(year)).find(wanted)
    }
}

/// A day, a month or a season by name, with whatever tells its year.
fn yearly(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let today = context.today;
    let year_before = cursor.attempt(|cursor| {
        let year = relative_year(cursor, today).or_else(|| year_with_unit(cursor))?;
        cursor.skip_fillers();
        cursor.eat(Meaning::In);
        Some(year)
    });
    let shift_before = shift(cursor);
    let is_doubtful = cursor.is_doubtful();
    let is_capitalised = cursor.is_capitalised();
    // "This may help", "Dad's last fall".
    let is_shift_clear = shift_before.is_some() && (!is_doubtful || is_capitalised);
    let is_told = year_before.is_some() || is_shift_clear || trailing_shift_follows(*cursor);
    let named = Yearly::read(
        cursor,
        if is_told {
            context.expecting()
        } else {
            context
        },
    )?;
    let year = named.first.year.or(year_before).or_else(|| {
        cursor.attempt(|cursor| {
            cursor.skip_fillers();
            relative_year(cursor, today)
        })
    });
    if let Some(year) = year {
        return Some(Period::new(named.days_in(year)?, Precision::Stated));
    }
    let shift = trailing_shift(cursor).or(shift_before.filter(|_| is_shift_clear));
    let days = match shift {
        Some(..0) => named.nearest(today, false, |days| *days.end() < today)?,
        Some(0) => named.days_in(today.year()).map(|this_year| {
            let under_way = named.nearest(today, false, |days| days.contains(&today));
            under_way.unwrap_or(this_year)
        })?,
        Some(_) => named.nearest(today, true, |days| *days.start() > today)?,
        // "In the spring" is as often a habit or a plan as a time.
        None if named.length == Unit::Quarter => return None,
        None if context.looks_ahead => named.nearest(today, true, |days| *days.end() >= today)?,
        None => named.nearest(today, false, |days| *days.start() <= today)?,
    };
    let precision = shift.map_or(Precision::AnyYear, |_| Precision::FromToday);
    Some(Period::new(days, precision))
}

fn relative_year(cursor: &mut Cursor, today: Date) -> Option<i16> {
    cursor.attempt(|cursor| match relative_unit(cursor)? {
        (Unit::Year, shift) => Some(today.year() + i16::from(shift)),
        _ => None,
    })
}

/// `2031年`.
fn year_with_unit(cursor: &mut Cursor) -> Option<i16> {
    cursor.attempt(|cursor| {
        let year = written::year(cursor).filter(|_| cursor.language.is_east_asian())?;
        cursor.expect(Meaning::Unit(Unit::Year)).map(|()| year)
    })
}

/// `Q3 2031`, `2031-Q3` and `2031-W14`.
fn numbered(cursor: &mut Cursor, _: Context) -> Option<Period> {
    let year_before = written::year(cursor);
    let unit = cursor.take(|meaning| match meaning {
        Meaning::Numbered(unit) => Some(unit),
        _ => None,
    })?;
    let number: i8 = cursor.digits()?.value.try_into().ok()?;
    let year = year_before.or_else(|| written::year(cursor))?;
    let day = match unit {
        Unit::Week => ISOWeekDate::new(year, number, Weekday::Monday).map(ISOWeekDate::date),
        _ => Date::new(year, number.checked_mul(QUARTER_MONTHS)?, 1),
    };
    Some(Period::new(unit.around(day.ok()?)?, Precision::Stated))
}

/// "Three days ago", "in two weeks".
fn counted(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let leading = cursor.take(|meaning| match meaning {
        Meaning::LeadingAgo => Some(-1),
        Meaning::LeadingHence => Some(1),
        _ => None,
    });
    // "Неделю назад" needs no number.
    let implied = (cursor.language == Language::Russian).then_some(1);
    let (count, unit) = length(cursor, implied)?;
    let trailing = cursor.take_suffix(|meaning| match meaning {
        Meaning::Ago => Some(-1),
        Meaning::Hence => Some(1),
        _ => None,
    });
    let direction = trailing.or(leading)?;
    let days = unit.shifted(context.today, direction * count)?;
    Some(Period::from_today(days))
}

/// "Three days", "a couple of weeks". Without a number the count is `implied`.
pub(super) fn length(cursor: &mut Cursor, implied: Option<i32>) -> Option<(i32, Unit)> {
    let count = cursor.count().or(implied)?;
    if cursor.language == Language::English {
        cursor.eat(Meaning::Filler);
    }
    Some((count, cursor.unit()?))
}

/// "The past three days", "the next two weeks", "les 3 derniers jours".
fn trailing(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let count_before = cursor
        .count()
        .filter(|_| cursor.language == Language::French);
    let is_calendar_word = shift(&mut { *cursor }).is_some();
    let direction = cursor.take(|meaning| match meaning {
        Meaning::Past | Meaning::Final | Meaning::Shift(-1) => Some(-1),
        Meaning::Shift(1) => Some(1),
        _ => None,
    })?;
    let count = count_before.or_else(|| cursor.count());
    if cursor.language == Language::English {
        cursor.eat(Meaning::Filler);
    }
    let unit = cursor.unit()?;
    // "Last week" is the calendar's, and "the last day" is no date.
    if count.is_none() && (is_calendar_word || unit == Unit::Day) {
        return None;
    }
    let today = context.today;
    let days = match (unit, count) {
        (Unit::Weekend, None) => unit.shifted(today, direction)?,
        _ => {
            let far_end = unit.add(today, direction * count.unwrap_or(1))?;
            today.min(far_end)..=today.max(far_end)
        }
    };
    Some(Period::from_today(days))
}

/// "Monday last week", "先週の月曜日", "지난 주말".
fn in_week(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let as_one_word = cursor.take(|meaning| match meaning {
        Meaning::WeekdayOfWeek(weekday, weeks) => Some((Some(weekday), weeks)),
        _ => None,
    });
    let (weekday, weeks) = as_one_word.or_else(|| {
        let weekday_before = weekday_name(cursor).inspect(|_| cursor.skip_fillers());
        let (_, weeks) = relative_unit(cursor).filter(|(unit, _)| *unit == Unit::Week)?;
        if weekday_before.is_some() {
            return Some((weekday_before, weeks));
        }
        cursor.skip_fillers();
        cursor.eat(Meaning::In);
        let is_end = cursor.language.is_east_asian() && cursor.eat(Meaning::Part(Part::Late));
        match is_end || cursor.eat(Meaning::Unit(Unit::Weekend)) {
            true => Some((None, weeks)),
            false => Some((Some(weekday_name(cursor)?), weeks)),
        }
    })?;
    let in_that_week = Unit::Week.add(context.today, weeks.into())?;
    let days = match weekday {
        Some(weekday) => Unit::Day.around(day_of_week(in_that_week, weekday)?),
        None => Unit::Weekend.around(in_that_week),
    };
    days.map(Period::from_today)
}

/// "Yesterday", "last week", "le mois prochain".
fn relative(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let word = *cursor;
    let (unit, shift) = relative_unit(cursor)?;
    let is_english = cursor.language == Language::English;
    // "USA Today".
    let is_name = is_english && word.is_capitalised() && follows_name(word);
    let is_foreign = word.is_doubtful() && !word.is_language_shown();
    if !context.is_expected && is_name || is_foreign {
        return None;
    }
    let today = context.today;
    let mut period = Period::from_today(unit.shifted(today, shift.into())?);
    if shift == -1 && !matches!(unit, Unit::Day | Unit::Weekend) {
        let up_to_today = unit.add(today, -1)?..=today;
        // "In the last week".
        match is_english && word.follows(Meaning::Filler) && word.back()?.word() == "the" {
            true => period.days = up_to_today,
            false => period.loosely = Some(up_to_today),
        }
    }
    Some(period)
}

/// A unit, and how many of them lie between today's and the one that is meant.
pub(super) fn relative_unit(cursor: &mut Cursor) -> Option<(Unit, i8)> {
    let as_one_word = cursor.take(|meaning| match meaning {
        Meaning::Relative(unit, shift) => Some((unit, shift)),
        _ => None,
    });
    as_one_word.or_else(|| {
        cursor.attempt(|cursor| {
            let shift_before = shift(cursor);
            let unit = cursor.unit().filter(|unit| *unit != Unit::Day)?;
            Some((unit, trailing_shift(cursor).or(shift_before)?))
        })
    })
}

/// "On Friday", "last Friday", "vendredi prochain".
fn weekday(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let start = *cursor;
    let shift_before = shift(cursor);
    let weekday = weekday_name(cursor)?;
    let today = context.today;
    let day = match trailing_shift(cursor).or(shift_before) {
        Some(shift) => weekday_from(today, weekday, shift)?,
        None => {
            // Not "Sunday roast" or "Black Friday". Some languages use no preposition.
            let ends_sentence = !cursor.is_at_word() && !follows_name(start);
            let is_date = match cursor.language {
                Language::English | Language::German => context.is_expected || ends_sentence,
                Language::Spanish | Language::Russian => context.is_expected,
                _ => true,
            };
            match context.looks_ahead {
                _ if !is_date => return None,
                true => weekday_from(today.yesterday().ok()?, weekday, 1)?,
                false => weekday_from(today, weekday, -1)?,
            }
        }
    };
    Some(Period::from_today(day..=day))
}

/// "At the weekend".
fn weekend(cursor: &mut Cursor, context: Context) -> Option<Period> {
    cursor.expect(Meaning::Unit(Unit::Weekend))?;
    if !context.is_expected && !cursor.language.is_east_asian() {
        return None;
    }
    let this = Unit::Weekend.around(context.today)?;
    let days = match context.looks_ahead || this.contains(&context.today) {
        true => this,
        false => Unit::Weekend.shifted(context.today, -1)?,
    };
    Some(Period::from_today(days))
}

/// "In 2031".
fn year(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let year = year_with_unit(cursor).or_else(|| {
        let year = written::year(cursor).filter(|_| context.is_expected)?;
        if cursor.language == Language::Russian {
            cursor.eat(Meaning::Unit(Unit::Year));
        }
        // Not the start of a longer number, or of a date that is none.
        let is_alone = cursor.gap().len() != 1 || cursor.gap() == " ";
        (is_alone || { *cursor }.digits().is_none_or(|next| next.count == 4)).then_some(year)
    })?;
    let days = Unit::Year.starting(Date::new(year, 1, 1).ok()?)?;
    LIKELY_YEARS
        .contains(&year)
        .then(|| Period::new(days, Precision::Stated))
}

fn recently(cursor: &mut Cursor, context: Context) -> Option<Period> {
    cursor.expect(Meaning::Recently)?;
    let first = Unit::Day.add(context.today, -RECENT_DAYS)?;
    Some(Period::new(first..=context.today, Precision::Vague))
}

/// "On the 14th".
fn day_of_this_month(cursor: &mut Cursor, context: Context) -> Option<Period> {
    let number: i8 = cursor.digits()?.value.try_into().ok()?;
    cursor.expect(Meaning::OrdinalEnding)?;
    // "On the 3rd floor".
    if !context.is_expected || cursor.is_at_word() {
        return None;
    }
    let today = context.today;
    let months = match context.looks_ahead {
        true => i32::from(number < today.day()),
        false => -i32::from(number > today.day()),
    };
    let month = Unit::Month.add(today, months)?;
    let day = Date::new(month.year(), month.month(), number).ok()?;
    Some(Period::from_today(day..=day))
}

/// Whether the word before has a capital, which in English makes one name of the two.
fn follows_name(cursor: Cursor) -> bool {
    let is_name = |before: Cursor| before.is_capitalised() && before.word().len() > 1;
    cursor.language == Language::English
        && cursor.gap() == " "
        && cursor.back().is_some_and(is_name)
}

fn weekday_name(cursor: &mut Cursor) -> Option<i8> {
    cursor.take(|meaning| match meaning {
        Meaning::Weekday(weekday) => Some(weekday),
        _ => None,
    })
}

fn shift(cursor: &mut Cursor) -> Option<i8> {
    cursor.take(|meaning| match meaning {
        Meaning::Shift(shift) => Some(shift),
        _ => None,
    })
}

/// "Last" or "next" after its noun.
fn trailing_shift(cursor: &mut Cursor) -> Option<i8> {
    let may_follow = matches!(cursor.language, Language::Spanish | Language::French);
    cursor.attempt(|cursor| shift(cursor).filter(|shift| may_follow && *shift != 0))
}

fn trailing_shift_follows(mut cursor: Cursor) -> bool {
    cursor.at += 1;
    trailing_shift(&mut cursor).is_some()
}
