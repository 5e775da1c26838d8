//! The input is a question, a value or a file's name. A second line makes it a format and its text.

use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use notegraph_text::dates::{self, Format, Order, Reading};

const TODAY: Date = date(2031, 4, 16);

/// A period has words and days, and an order only settles what was ambiguous without one.
pub fn check(input: &str) {
    for order in [Order::Unknown, Order::MonthFirst] {
        let said =
            [dates::period_in, dates::coming_period_in].map(|read| read(input, TODAY, order));
        for said in said.into_iter().flatten() {
            assert!(!input[said.range.clone()].is_empty());
            assert!(!said.days.is_empty());
            assert_eq!(said.days_off(*said.days.start()), 0);
        }
        if let Some(days) = dates::period(input, TODAY, order).known() {
            assert!(!days.is_empty());
        }
    }
    if let Some(words) = dates::wants_latest(input) {
        assert!(!input[words].is_empty());
    }
    if let Reading::Is(moment) = dates::moment(input, Order::Unknown) {
        assert_eq!(dates::moment(input, Order::DayFirst), Reading::Is(moment));
        assert_eq!(dates::moment(input, Order::MonthFirst), Reading::Is(moment));
    }
    if let Some(day) = dates::date_in(input, Order::DayFirst) {
        assert_eq!(dates::date_in(&day.to_string(), Order::Unknown), Some(day));
    }
    if let Some((format, text)) = input.split_once('\n') {
        let format = Format::new(format);
        if let Some(at) = format
            .read(text)
            .and_then(|day| day.to_zoned(TimeZone::UTC).ok())
        {
            format.read(&format.write(&at));
        }
    }
}
