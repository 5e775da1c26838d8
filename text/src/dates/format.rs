//! The date formats of Moment.js, in which Obsidian names daily notes and shows dates.
//!
//! Dates are written in English, and read in any language whose months are known.

use std::fmt::Write;

use jiff::Zoned;
use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::Order;
use super::calendar::{QUARTER_MONTHS, Unit, days_between};
use super::cursor::Cursor;
use super::tokens::{languages, tokens};
use super::written::month_name;

/// The formats that stand for others. Each comes before those that it starts with.
const PRESETS: [(&str, &str); 10] = [
    ("LTS", "h:mm:ss A"),
    ("LT", "h:mm A"),
    ("LLLL", "dddd, MMMM D, YYYY h:mm A"),
    ("LLL", "MMMM D, YYYY h:mm A"),
    ("LL", "MMMM D, YYYY"),
    ("L", "MM/DD/YYYY"),
    ("llll", "ddd, MMM D, YYYY h:mm A"),
    ("lll", "MMM D, YYYY h:mm A"),
    ("ll", "MMM D, YYYY"),
    ("l", "M/D/YYYY"),
];

/// The tokens that stand for a number. `DD` has two digits, `D` as few as it needs, and `Do` is an ordinal.
const NUMBERS: [(&str, Field); 18] = [
    ("YYYY YY Y", Field::Year),
    ("gggg gg", Field::WeekYear),
    ("GGGG GG", Field::IsoWeekYear),
    ("Qo Q", Field::Quarter),
    ("Mo MM M", Field::Month),
    ("wo ww w", Field::Week),
    ("Wo WW W", Field::IsoWeek),
    ("DDDD DDDo DDD", Field::DayOfYear),
    ("Do DD D", Field::Day),
    ("do d e", Field::Weekday),
    ("E", Field::IsoWeekday),
    ("HH H", Field::Hour),
    ("hh h", Field::HourOfHalf),
    ("kk k", Field::HourFromOne),
    ("mm m", Field::Minute),
    ("ss s", Field::Second),
    ("X", Field::UnixSecond),
    ("x", Field::UnixMillisecond),
];

/// The other tokens, with their directives for `strftime`.
const WORDS: [(&str, &str); 12] = [
    ("MMMM", "%B"),
    ("MMM", "%b"),
    ("dddd", "%A"),
    ("ddd", "%a"),
    ("dd", "%a"),
    ("SSS", "%3f"),
    ("SS", "%2f"),
    ("S", "%1f"),
    ("A", "%p"),
    ("a", "%P"),
    ("ZZ", "%z"),
    ("Z", "%:z"),
];

/// Moment reads a year of two digits as one of the hundred from this on.
const FIRST_SHORT_YEAR: i64 = 1969;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Field {
    Year,
    WeekYear,
    IsoWeekYear,
    Quarter,
    Month,
    /// Weeks begin on Sunday, and the first holds 1 January.
    Week,
    IsoWeek,
    DayOfYear,
    Day,
    /// From 0 for Sunday.
    Weekday,
    IsoWeekday,
    Hour,
    HourOfHalf,
    HourFromOne,
    Minute,
    Second,
    UnixSecond,
    UnixMillisecond,
}

impl Field {
    fn of(self, at: &Zoned) -> i64 {
        let week_end = saturday(at.date());
        match self {
            Self::Year => at.year().into(),
            Self::WeekYear => week_end.year().into(),
            Self::IsoWeekYear => at.date().iso_week_date().year().into(),
            Self::Quarter => ((at.month() - 1) / QUARTER_MONTHS + 1).into(),
            Self::Month => at.month().into(),
            Self::Week => (days_between(week_end.first_of_year(), week_end) / 7 + 1).into(),
            Self::IsoWeek => at.date().iso_week_date().week().into(),
            Self::DayOfYear => at.day_of_year().into(),
            Self::Day => at.day().into(),
            Self::Weekday => at.weekday().to_sunday_zero_offset().into(),
            Self::IsoWeekday => at.weekday().to_monday_one_offset().into(),
            Self::Hour => at.hour().into(),
            Self::HourOfHalf => ((at.hour() + 11) % 12 + 1).into(),
            Self::HourFromOne => ((at.hour() + 23) % 24 + 1).into(),
            Self::Minute => at.minute().into(),
            Self::Second => at.second().into(),
            Self::UnixSecond => at.timestamp().as_second(),
            Self::UnixMillisecond => at.timestamp().as_millisecond(),
        }
    }

    fn is_year(self) -> bool {
        matches!(self, Self::Year | Self::WeekYear | Self::IsoWeekYear)
    }

    fn max_digits(self, token: &str) -> usize {
        match self {
            _ if self.is_year() && token.len() != 2 => 4,
            Self::Quarter | Self::Weekday | Self::IsoWeekday => 1,
            Self::DayOfYear => 3,
            Self::UnixSecond | Self::UnixMillisecond => 13,
            _ => 2,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Piece {
    Literal(String),
    Number(&'static str, Field),
    /// A token and its directive.
    Word(&'static str, &'static str),
}

/// A format such as `YYYY-MM-DD` or `gggg-[W]ww`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Format(Vec<Piece>);

impl Format {
    /// Any text is a format: what is no token stands for itself.
    pub fn new(format: &str) -> Self {
        let mut pieces = Vec::new();
        let mut rest = format;
        while !rest.is_empty() {
            let preset = PRESETS.iter().find(|(name, _)| rest.starts_with(name));
            let length = match preset {
                Some((name, format)) => {
                    pieces.extend(Format::new(format).0);
                    name.len()
                }
                None => {
                    let (piece, length) = first_piece(rest);
                    pieces.push(piece);
                    length
                }
            };
            rest = &rest[length..];
        }
        Self(pieces)
    }

    /// Writes a time.
    pub fn write(&self, at: &Zoned) -> String {
        let mut text = String::new();
        for piece in &self.0 {
            // Writing to a string cannot fail.
            let _ = match *piece {
                Piece::Literal(ref literal) => write!(text, "{literal}"),
                Piece::Word("dd", directive) => {
                    write!(text, "{:.2}", at.strftime(directive).to_string())
                }
                Piece::Word(_, directive) => write!(text, "{}", at.strftime(directive)),
                Piece::Number(token, field) => write!(text, "{}", number(token, field, at)),
            };
        }
        text
    }

    /// The day that `text` stands for, or the first day of its week, month, quarter or year.
    pub fn read(&self, text: &str) -> Option<Date> {
        let mut found = Found::default();
        let mut rest = text;
        for piece in &self.0 {
            rest = match *piece {
                Piece::Literal(ref literal) => {
                    let (start, rest) = rest.split_at_checked(literal.len())?;
                    start.eq_ignore_ascii_case(literal).then_some(rest)?
                }
                Piece::Number(token, field) => found.read_number(token, field, rest)?,
                Piece::Word("MMMM" | "MMM", _) => found.read_month(rest)?,
                Piece::Word("SSS" | "SS" | "S" | "ZZ" | "Z", _) => {
                    rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-:".contains(c))
                }
                Piece::Word(..) => after_word(rest)?,
            };
            // In some languages an abbreviation or an ordinal ends in a point.
            let may_have_point = match piece {
                Piece::Literal(_) => false,
                Piece::Number(token, _) => token.ends_with('o'),
                Piece::Word(..) => true,
            };
            if may_have_point && !self.0.contains(&Piece::Literal(".".into())) {
                rest = rest.strip_prefix('.').unwrap_or(rest);
            }
        }
        found.date().filter(|_| rest.is_empty())
    }

    /// How many slashes it writes. In the name of a note each makes a folder.
    pub fn slashes(&self) -> usize {
        let in_piece = |piece: &Piece| match piece {
            Piece::Literal(literal) => literal.matches('/').count(),
            _ => 0,
        };
        self.0.iter().map(in_piece).sum()
    }

    /// Which of the day and the month it puts first. A leading year does not tell.
    pub fn order(&self) -> Order {
        let is_slash = |piece: &Piece| *piece == Piece::Literal("/".into());
        let has_year = |part: &&[Piece]| {
            let mut pieces = part.iter();
            pieces.any(|piece| matches!(piece, Piece::Number(_, field) if field.is_year()))
        };
        // `DD/MM/YYYY` is one date, and `YYYY/DD-MM-YYYY` a folder and a date.
        let name = self.0.rsplit(is_slash).next().filter(has_year);
        let name = name.filter(|name| name.len() > 1).unwrap_or(&self.0);
        let first = name.iter().find_map(|piece| match piece {
            Piece::Number(_, Field::Day) => Some(Order::DayFirst),
            Piece::Number(_, Field::Month) | Piece::Word("MMMM" | "MMM", _) => {
                Some(Order::MonthFirst)
            }
            Piece::Number(_, field) if field.is_year() => Some(Order::Unknown),
            _ => None,
        });
        first.unwrap_or_default()
    }
}

/// The piece at the start of a format, and its length there.
fn first_piece(format: &str) -> (Piece, usize) {
    if let Some((literal, _)) = format.strip_prefix('[').and_then(|it| it.split_once(']')) {
        return (Piece::Literal(literal.into()), literal.len() + "[]".len());
    }
    let numbers = NUMBERS.iter().flat_map(|&(tokens, field)| {
        let tokens = tokens.split(' ');
        tokens.map(move |token| (token, Piece::Number(token, field)))
    });
    let words = WORDS.map(|(token, directive)| (token, Piece::Word(token, directive)));
    let fitting = numbers
        .chain(words)
        .filter(|(token, _)| format.starts_with(token));
    if let Some((token, piece)) = fitting.max_by_key(|(token, _)| token.len()) {
        return (piece, token.len());
    }
    let escape = usize::from(format.starts_with('\\'));
    let end = format.ceil_char_boundary(escape + 1);
    (Piece::Literal(format[escape..end].into()), end)
}

fn number(token: &str, field: Field, at: &Zoned) -> String {
    let value = field.of(at);
    match token {
        _ if token.ends_with('o') => {
            let ending = match (value % 10, value % 100) {
                (_, 11..=13) => "th",
                (1, _) => "st",
                (2, _) => "nd",
                (3, _) => "rd",
                _ => "th",
            };
            format!("{value}{ending}")
        }
        "YY" | "gg" | "GG" => format!("{:02}", value % 100),
        "DDDD" => format!("{value:03}"),
        "DDD" => value.to_string(),
        _ => format!("{value:0width$}", width = token.len()),
    }
}

/// The last day of the week of `day`, where weeks begin on Sunday.
fn saturday(day: Date) -> Date {
    let ahead = day.weekday().until(Weekday::Saturday);
    Unit::Day.add(day, ahead.into()).unwrap_or(day)
}

/// What follows the letters at the start of `text`, if it starts with some.
fn after_word(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(char::is_alphabetic);
    (rest.len() < text.len()).then_some(rest)
}

/// The fields that a text has given. Of one that it gives twice, the last counts.
#[derive(Default)]
struct Found(Vec<(Field, i64)>);

impl Found {
    fn read_number<'t>(&mut self, token: &str, field: Field, text: &'t str) -> Option<&'t str> {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = text.split_at(digits.min(field.max_digits(token)));
        let mut value: i64 = digits.parse().ok()?;
        if field.is_year() && digits.len() != field.max_digits(token) {
            return None;
        }
        if field.is_year() && digits.len() == 2 {
            value = FIRST_SHORT_YEAR + (value - FIRST_SHORT_YEAR).rem_euclid(100);
        }
        self.0.push((field, value));
        let ending = after_word(rest).filter(|_| token.ends_with('o'));
        Some(ending.unwrap_or(rest))
    }

    fn read_month<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        // In Chinese, Japanese and Korean a month's name is its number and a unit.
        if let Some(rest) = self.read_number("M", Field::Month, text) {
            return rest.strip_prefix(['月', '월']);
        }
        let name = &text[..text.len() - after_word(text)?.len()];
        let tokens = tokens(name);
        let (month, length) = languages(&tokens).into_iter().find_map(|language| {
            let mut cursor = Cursor::new(name, &tokens, 0, language);
            Some((month_name(&mut cursor)?, cursor.bytes_from(0).end))
        })?;
        self.0.push((Field::Month, month.into()));
        Some(&text[length..])
    }

    fn get<T: TryFrom<i64>>(&self, wanted: Field) -> Option<T> {
        let (_, value) = self.0.iter().rfind(|(field, _)| *field == wanted)?;
        (*value).try_into().ok()
    }

    fn date(&self) -> Option<Date> {
        let seconds = self.get(Field::UnixSecond);
        let seconds = seconds.or(self.get(Field::UnixMillisecond).map(|ms: i64| ms / 1000));
        if let Some(seconds) = seconds {
            let at = jiff::Timestamp::from_second(seconds).ok()?;
            return Some(jiff::tz::TimeZone::UTC.to_datetime(at).date());
        }
        let week_year = self.get(Field::WeekYear).or(self.get(Field::IsoWeekYear));
        let year: i16 = self.get(Field::Year).or(week_year)?;
        let month = self.get(Field::Month);
        if let Some(day) = self.get(Field::Day) {
            return Date::new(year, month?, day).ok();
        }
        if let Some(day) = self.get(Field::DayOfYear) {
            let first = Date::new(year, 1, 1).ok()?;
            return first.with().day_of_year(day).build().ok();
        }
        let week_year = week_year.unwrap_or(year);
        if let Some(week) = self.get(Field::IsoWeek) {
            let weekday = Weekday::from_monday_one_offset(self.get(Field::IsoWeekday).unwrap_or(1));
            return Some(
                ISOWeekDate::new(week_year, week, weekday.ok()?)
                    .ok()?
                    .date(),
            );
        }
        if let Some(week) = self.get::<i32>(Field::Week) {
            let first_saturday = saturday(Date::new(week_year, 1, 1).ok()?);
            // Monday lies in the week whether that begins on Sunday or on Monday.
            let weekday = self.get::<i32>(Field::Weekday).unwrap_or(1);
            let day = Unit::Day.add(first_saturday, (week - 1) * 7 + weekday - 6);
            return day.filter(|_| (1..=53).contains(&week));
        }
        let quarter = self.get::<i8>(Field::Quarter).unwrap_or(1);
        Date::new(year, month.unwrap_or((quarter - 1) * QUARTER_MONTHS + 1), 1).ok()
    }
}
