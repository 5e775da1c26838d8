//! The days that a question is about, as said in English, Korean or Chinese.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{Span, ToSpan};
use notegraph_indexer::NoteMeta;
use regex::{Captures, Regex};

use super::keywords::has_subject;

const MONTHS: &str =
    "january|february|march|april|may|june|july|august|september|october|november|december";
const WEEKDAYS: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday";
const COUNTS: &str = "one|two|three|four|five|six|seven|eight|nine|ten";

type Days = RangeInclusive<Date>;
type Reader = fn(&Captures, Date) -> Option<Days>;

pub(super) struct Period {
    days: Days,
    /// "Last week" can also mean the seven days up to today.
    otherwise: Option<Days>,
    /// The question without the words that gave the days.
    pub rest: String,
}

impl Period {
    /// The days meant: the calendar's, unless no note is from then and the looser sense has some.
    pub fn days_among(self, notes: &[&NoteMeta]) -> Days {
        let has_notes = |days: &Days| notes.iter().any(|note| days.contains(&note.date()));
        self.otherwise
            .filter(|days| !has_notes(&self.days) && has_notes(days))
            .unwrap_or(self.days)
    }
}

static READERS: LazyLock<Vec<(Regex, Reader)>> = LazyLock::new(|| {
    let unit = "day|week|month|year";
    let readers: [(String, Reader); 8] = [
        ("(?<year>[0-9]{4})-(?<month>[0-9]{2})(?:-(?<day>[0-9]{2}))?".into(), calendar),
        (
            "(?:(?<year>[0-9]{4}) ?[년年] ?)?(?<month>[0-9]{1,2}) ?[월月](?: ?(?<day>[0-9]{1,2}) ?[일日号])?"
                .into(),
            calendar,
        ),
        (
            format!(
                "(?:in|on|during|from|last|since) (?:(?<day>[0-9]{{1,2}})(?:st|nd|rd|th)? )?(?<month>{MONTHS})(?: (?<late_day>[0-9]{{1,2}})(?:st|nd|rd|th)?)?(?:,? (?<year>[0-9]{{4}}))?"
            ),
            calendar,
        ),
        (
            format!(
                "(?:(?:last|past) |지난 ?|최근 ?|过去|最近)(?<count>[0-9]{{1,3}}|{COUNTS}|few) ?(?<unit>{unit}|일|주|개월|년|天|周|个月|年)s?|(?:the last|past) (?<whole>{unit})|recently|lately|최근|요즘|最近"
            ),
            trailing,
        ),
        (
            format!(
                "(?<count>[0-9]{{1,3}}|{COUNTS}) ?(?<unit>{unit}|일|주|개월|天|周|个月)(?:s? ago| ?전|前)"
            ),
            |found, today| shifted(found, today, count(found)),
        ),
        (
            format!(
                "(?:last |지난 ?|저번 ?|上个?)(?<unit>{unit}|주|달|周|星期|月)|(?<whole>yesterday|어제|昨天|작년|去年)"
            ),
            |found, today| shifted(found, today, 1),
        ),
        (
            format!(
                "(?:this |이번 ?|这个?|本)(?<unit>{unit}|morning|주|달|周|星期|月)|(?<whole>today|오늘|今天|올해|今年)"
            ),
            |found, today| shifted(found, today, 0),
        ),
        (format!("(?:on|last|since) (?<weekday>{WEEKDAYS})"), weekday),
    ];
    let compile = |(source, reader): (String, Reader)| {
        (
            Regex::new(&format!(
                "(?i)(?:^|[^a-z0-9])(?<said>{source})(?:$|[^a-z0-9])"
            ))
            .expect("the pattern is valid"),
            reader,
        )
    };
    readers.into_iter().map(compile).collect()
});

/// The days in a question about the person's own doings. In "who won in May 1994" they are part of
/// the subject, and say nothing of when the note was written.
pub(super) fn period(question: &str, today: Date) -> Option<Period> {
    static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:\b)(?:I|[Ww]e|[Mm]y|[Oo]ur|i)(?-u:\b)|내가|나는|제가|우리|我")
            .expect("the pattern is valid")
    });
    let (found, days) = READERS.iter().find_map(|(pattern, read)| {
        let found = pattern.captures(question)?;
        read(&found, today).map(|days| (found, days))
    })?;
    let said = found.name("said")?;
    let rest = format!("{} {}", &question[..said.start()], &question[said.end()..]);
    if has_subject(&rest) && !PERSONAL.is_match(question) {
        return None;
    }
    let is_open = question[..said.end()].to_lowercase().contains("since ");
    let length = days.start().until(*days.end()).ok()?.get_days();
    let otherwise = (found.name("unit").is_some() && length > 0)
        .then(|| today.saturating_sub((length + 1).days())..=today);
    Some(Period {
        days: if is_open { *days.start()..=today } else { days },
        otherwise,
        rest,
    })
}

fn position(list: &str, word: &str) -> Option<i8> {
    list.split('|')
        .position(|known| known.eq_ignore_ascii_case(word))
        .map(|at| at as i8)
}

fn count(found: &Captures) -> i64 {
    let Some(count) = found.name("count").map(|count| count.as_str()) else {
        return 1;
    };
    count
        .parse()
        .ok()
        .or(position(COUNTS, count).map(|at| i64::from(at) + 1))
        .unwrap_or(3)
}

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    fn of(found: &Captures) -> Option<Self> {
        Some(
            match found
                .name("unit")
                .or(found.name("whole"))?
                .as_str()
                .to_lowercase()
                .as_str()
            {
                "week" | "주" | "周" | "星期" => Self::Week,
                "month" | "달" | "개월" | "月" | "个月" => Self::Month,
                "year" | "년" | "年" | "작년" | "去年" | "올해" | "今年" => Self::Year,
                _ => Self::Day,
            },
        )
    }

    fn times(self, count: i64) -> Span {
        match self {
            Self::Day => count.days(),
            Self::Week => count.weeks(),
            Self::Month => count.months(),
            Self::Year => count.years(),
        }
    }
}

/// The whole calendar day, week, month or year that lies `back` before this one. Weeks begin on Monday.
fn shifted(found: &Captures, today: Date, back: i64) -> Option<Days> {
    let unit = Unit::of(found)?;
    let day = today.checked_sub(unit.times(back)).ok()?;
    let first = match unit {
        Unit::Day => day,
        Unit::Week => day
            .checked_sub(day.weekday().to_monday_zero_offset().days())
            .ok()?,
        Unit::Month => day.first_of_month(),
        Unit::Year => day.first_of_year(),
    };
    Some(first..=first.checked_add(unit.times(1)).ok()?.yesterday().ok()?)
}

/// So many days, weeks or months up to today. "Recently" is two weeks.
fn trailing(found: &Captures, today: Date) -> Option<Days> {
    let span = Unit::of(found).map_or(2.weeks(), |unit| unit.times(count(found)));
    Some(today.checked_sub(span).ok()?..=today)
}

fn weekday(found: &Captures, today: Date) -> Option<Days> {
    let back =
        (today.weekday().to_monday_zero_offset() - position(WEEKDAYS, &found["weekday"])? - 1)
            .rem_euclid(7)
            + 1;
    let day = today.checked_sub(back.days()).ok()?;
    Some(day..=day)
}

/// A named month or day. Without a year it is the latest that has begun.
fn calendar(found: &Captures, today: Date) -> Option<Days> {
    let month = found["month"]
        .parse()
        .ok()
        .or(position(MONTHS, &found["month"]).map(|at| at + 1))?;
    let day: Option<i8> = found
        .name("day")
        .or(found.name("late_day"))
        .and_then(|day| day.as_str().parse().ok());
    let latest = today.year() - i16::from((month, day.unwrap_or(1)) > (today.month(), today.day()));
    let year = found
        .name("year")
        .and_then(|year| year.as_str().parse().ok())
        .unwrap_or(latest);
    let first = Date::new(year, month, day.unwrap_or(1)).ok()?;
    Some(
        first..=if day.is_some() {
            first
        } else {
            first.last_of_month()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_days_as_people_say_them() {
        let wednesday = jiff::civil::date(2031, 4, 16);
        let cases = [
            ("What did I write last week?", "2031-04-07 2031-04-13"),
            ("지난주에 뭘 썼지?", "2031-04-07 2031-04-13"),
            ("我上周写了什么？", "2031-04-07 2031-04-13"),
            ("what happened yesterday", "2031-04-15 2031-04-15"),
            ("my notes from the past 3 days", "2031-04-13 2031-04-16"),
            ("what did I do two weeks ago", "2031-03-31 2031-04-06"),
            ("what did I write on Wednesday", "2031-04-09 2031-04-09"),
            ("summarise my notes in June", "2030-06-01 2030-06-30"),
            (
                "what did I write on March 3rd, 2029?",
                "2029-03-03 2029-03-03",
            ),
            ("what did I write since March", "2031-03-01 2031-04-16"),
            ("2031년 3월에 무엇을 적었나요?", "2031-03-01 2031-03-31"),
            ("what happened on 2031-04-02", "2031-04-02 2031-04-02"),
        ];
        for (question, expected) in cases {
            let period =
                period(question, wednesday).unwrap_or_else(|| panic!("no days in {question}"));
            assert_eq!(
                format!("{} {}", period.days.start(), period.days.end()),
                expected,
                "{question}"
            );
            assert!(!has_subject(&period.rest), "{question}: {}", period.rest);
        }
        for question in [
            "Who won the cup in May 1994?",
            "Who founded USA Today?",
            "what did I write on 2031-13-45",
        ] {
            assert!(period(question, wednesday).is_none(), "{question}");
        }
    }
}
