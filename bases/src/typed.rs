//! Numbers and dates as people type them.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime};

/// What a text turns out to be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reading<T> {
    Is(T),
    /// It means one thing in some countries and another elsewhere.
    Ambiguous,
    Other,
}

impl<T> Reading<T> {
    pub fn known(self) -> Option<T> {
        if let Self::Is(value) = self {
            Some(value)
        } else {
            None
        }
    }
}

impl<T> From<Option<T>> for Reading<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Other, Self::Is)
    }
}

/// Reads `4.5`, `4,5`, `1,234.5` and `1.234,5`. A lone point is a decimal point, as it is in YAML.
pub(crate) fn number(text: &str) -> Reading<f64> {
    let text = text.trim();
    let parse = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    if !text.contains(',') {
        return parse(text).into();
    }
    let ungroup = |whole: &str, mark: char| {
        let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
        let leads = groups
            .next()
            .is_some_and(|first| (1..=3).contains(&first.len()) && first != "0");
        (!whole.contains(mark) || (leads && groups.all(|group| group.len() == 3)))
            .then(|| whole.replace(mark, ""))
    };
    let read = |decimal: char, thousands: char| {
        let (whole, fraction) = text.split_once(decimal).unwrap_or((text, "0"));
        parse(&format!("{}.{fraction}", ungroup(whole, thousands)?))
    };
    match (read('.', ','), read(',', '.')) {
        (Some(_), Some(_)) => Reading::Ambiguous,
        (point, comma) => point.or(comma).into(),
    }
}

/// Reads a date with or without a time, and says whether it had one. Times are local.
pub(crate) fn moment(text: &str) -> Reading<(DateTime, bool)> {
    let text = text.trim();
    if !(6..=40).contains(&text.len()) {
        return Reading::Other;
    }
    if text.as_bytes()[4] == b'-' && text.len() > 10 {
        let local =
            |instant: jiff::Timestamp| instant.to_zoned(jiff::tz::TimeZone::system()).datetime();
        if let Ok(at) = text.parse().map(local).or_else(|_| text.parse()) {
            return Reading::Is((at, true));
        }
    }
    let date = |year: &str, month: &str, day: &str| {
        let year = year.parse().ok().filter(|year| *year >= 1000)?;
        let named = || {
            let months = [
                "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
            ];
            Some(
                months
                    .iter()
                    .position(|name| month.to_lowercase().starts_with(name))? as i8
                    + 1,
            )
        };
        let day = day
            .trim_end_matches(['s', 't', 'n', 'd', 'r', 'h'])
            .parse()
            .ok()?;
        Date::new(year, month.parse().ok().or_else(named)?, day)
            .ok()
            .map(|date| (date.into(), false))
    };
    let marks = ['-', '/', '.', ',', ' ', '년', '월', '일', '年', '月', '日'];
    match text
        .split(marks)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()[..]
    {
        [year, month, day] if year.len() == 4 && day.len() <= 2 => date(year, month, day).into(),
        [first, second, year] if year.len() == 4 => {
            match (date(year, first, second), date(year, second, first)) {
                (Some(one), Some(other)) if one != other => Reading::Ambiguous,
                (one, other) => one.or(other).into(),
            }
        }
        [first, second, year] if text.contains('/') && year.len() == 2 => {
            let year = format!("20{year}");
            date(&year, first, second)
                .or(date(&year, second, first))
                .map_or(Reading::Other, |_| Reading::Ambiguous)
        }
        _ => Reading::Other,
    }
}

/// The days of `2024`, `2024-03`, a date, `today`, `yesterday` or `tomorrow`.
pub fn period(text: &str) -> Option<RangeInclusive<Date>> {
    let today = || jiff::Zoned::now().date();
    let day = |date: Date| Some(date..=date);
    let parts: Option<Vec<i16>> = text
        .split(['-', '/'])
        .map(|part| part.parse().ok())
        .collect();
    let first = |year, month: i16| Date::new(year, month.try_into().ok()?, 1).ok();
    match (text, parts.as_deref()) {
        ("today", _) => day(today()),
        ("yesterday", _) => day(today().yesterday().ok()?),
        ("tomorrow", _) => day(today().tomorrow().ok()?),
        (_, Some(&[year @ 1000..=9999])) => {
            first(year, 1).map(|first| first..=first.last_of_year())
        }
        (_, Some(&[year @ 1000..=9999, month])) => {
            first(year, month).map(|first| first..=first.last_of_month())
        }
        _ => day(moment(text).known()?.0.date()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_where_it_can_mean_only_one_thing() {
        for (text, value) in [
            (" 4 ", 4.0),
            ("4,5", 4.5),
            ("0,125", 0.125),
            ("1,234.5", 1234.5),
            ("-1.234,5", -1234.5),
        ] {
            assert_eq!(number(text), Reading::Is(value), "{text}");
        }
        assert_eq!(number("1,234"), Reading::Ambiguous);
        assert!(
            ["nan", "inf", "1,2,3", "", "a,b"]
                .iter()
                .all(|text| number(text) == Reading::Other)
        );
    }

    #[test]
    fn a_date_is_read_where_it_can_mean_only_one_day() {
        let day = Reading::Is((jiff::civil::date(2031, 4, 25).into(), false));
        for text in [
            "2031-04-25",
            "2031/4/25",
            "25.04.2031",
            "4/25/2031",
            "April 25th, 2031",
            "2031년 4월 25일",
        ] {
            assert_eq!(moment(text), day, "{text}");
        }
        assert!(
            ["01/02/2031", "1.2.2031", "01/02/31"]
                .iter()
                .all(|text| moment(text) == Reading::Ambiguous)
        );
        assert!(
            ["1.12.10", "2031-13-40", "a tall vase"]
                .iter()
                .all(|text| moment(text) == Reading::Other)
        );
    }
}
