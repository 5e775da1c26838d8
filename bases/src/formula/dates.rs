//! Dates and durations in formulas.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Span};
use notegraph_text::dates::{Format, day_of_year};

use crate::value::{DAY, MONTH, Value};

/// Each unit's letter and name, and its months and milliseconds.
const UNITS: [(&str, &str, f64, f64); 8] = [
    ("y", "year", 12.0, 0.0),
    ("M", "month", 1.0, 0.0),
    ("w", "week", 0.0, 7.0 * DAY),
    ("d", "day", 0.0, DAY),
    ("h", "hour", 0.0, 3_600_000.0),
    ("m", "minute", 0.0, 60_000.0),
    ("s", "second", 0.0, 1000.0),
    ("ms", "millisecond", 0.0, 1.0),
];

/// The months and milliseconds of a duration, or of a text such as `1M` or `2 weeks`.
pub(super) fn duration(value: &Value) -> Option<(f64, f64)> {
    let text = match value {
        Value::Duration { months, millis } => return Some((*months, *millis)),
        Value::Text(text) => text.trim(),
        _ => return None,
    };
    let (count, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let count: f64 = count.trim().parse().ok()?;
    let is_unit = |letter: &str, name: &str| {
        unit == letter || unit.to_lowercase().trim_end_matches('s') == name
    };
    let (.., months, millis) = UNITS
        .iter()
        .find(|(letter, name, ..)| is_unit(letter, name))?;
    Some((count * months, count * millis))
}

/// A sum, difference or product that has a date or a duration in it.
pub(super) fn arithmetic(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    let sign = if operator == "-" { -1.0 } else { 1.0 };
    match (operator, left, left.date()) {
        ("*", &Value::Duration { months, millis }, _) => {
            right.number().map(|times| Value::Duration {
                months: months * times,
                millis: millis * times,
            })
        }
        ("+" | "-", &Value::Duration { months, millis }, _) => {
            duration(right).map(|other| Value::Duration {
                months: months + sign * other.0,
                millis: millis + sign * other.1,
            })
        }
        ("+" | "-", _, Some((at, has_time))) => match duration(right) {
            Some((months, millis)) => {
                let at = at
                    .checked_add(
                        Span::new()
                            .try_months((sign * months).trunc() as i64)
                            .ok()?,
                    )
                    .ok()?;
                let millis = sign * (millis + months.fract() * MONTH);
                let at = at
                    .checked_add(SignedDuration::from_millis(millis as i64))
                    .ok()?;
                Some(Value::Date(at, has_time || millis % DAY != 0.0))
            }
            None if operator == "-" => Some(Value::Duration {
                months: 0.0,
                millis: at.duration_since(right.date()?.0).as_millis_f64(),
            }),
            None => None,
        },
        _ => None,
    }
}

/// `date.year`, `duration.days` and the like.
pub(super) fn field(value: &Value, name: &str) -> Option<Value> {
    if let Value::Duration { .. } = value {
        let (.., months, millis) = UNITS
            .iter()
            .find(|(_, unit, ..)| name.strip_suffix('s') == Some(unit))?;
        return Some((value.number()? / (months * MONTH + millis)).into());
    }
    let Some((at, _)) = value.date() else {
        // A birthday is often written without its year.
        let (month, day) = day_of_year(value.spelling()?)?;
        let fields = [("month", month), ("day", day)];
        let (_, number) = fields.into_iter().find(|(field, _)| *field == name)?;
        return Some(f64::from(number).into());
    };
    let number = match name {
        "year" => at.year(),
        "month" => at.month().into(),
        "day" => at.day().into(),
        "hour" => at.hour().into(),
        "minute" => at.minute().into(),
        "second" => at.second().into(),
        "millisecond" => at.millisecond(),
        _ => return None,
    };
    Some(f64::from(number).into())
}

/// Writes a date by a format of Moment.js, in English.
pub(super) fn format(at: DateTime, format: &str) -> Option<Value> {
    let at = at.to_zoned(jiff::tz::TimeZone::system()).ok()?;
    Some(Format::new(format).write(&at).into())
}

/// `3 days ago` or `in 2 months`.
pub(super) fn relative(at: DateTime, now: DateTime) -> String {
    let apart = at.duration_since(now).as_millis_f64();
    let counts = UNITS
        .iter()
        .map(|(_, name, months, millis)| (apart.abs() / (months * MONTH + millis), name));
    let (count, unit) = counts
        .take(7)
        .find(|(count, _)| *count >= 1.0)
        .unwrap_or((0.0, &"second"));
    let span = format!(
        "{count:.0} {unit}{}",
        if count.round() == 1.0 { "" } else { "s" }
    );
    if apart > 0.0 {
        format!("in {span}")
    } else {
        format!("{span} ago")
    }
}
