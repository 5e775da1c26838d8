//! The operators that choose notes by their date: `date:`, `after:`, `since:` and `before:`.

use jiff::civil::Date;
use notegraph_text::dates::{self, Days, Order};

use crate::error::{Error, Result};
use crate::view::View;

/// A comparison and a period, as typed: `>2024-03`, `last week`, `2023..2024`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Dated(String);

impl Dated {
    /// `None` unless `name` is one of these operators, in lower case, and `value` names some days.
    pub fn parse(name: &str, value: &str) -> Option<Self> {
        let comparison = match name {
            "after" => ">",
            "since" => ">=",
            "before" => "<",
            "date" => "",
            _ => return None,
        };
        let dated = Self(format!("{comparison}{value}"));
        dated.read(today(), Order::DayFirst).map(|_| dated)
    }

    /// The days, as this vault writes dates.
    pub fn days(&self, view: &View) -> Result<Days> {
        let days = self.read(today(), view.config.dating.order());
        days.ok_or_else(|| {
            let date = self.0.trim_start_matches(COMPARISONS);
            Error::bad_request(
                format!("the date `{date}` is ambiguous"),
                notegraph_bases::AMBIGUOUS_DATE_HINT,
            )
        })
    }

    fn read(&self, today: Date, order: Order) -> Option<Days> {
        let period = |text: &str| {
            let day = days_back(text, today).map(|day| day..=day);
            day.or_else(|| dates::period(text, today, order).known())
        };
        if let Some((from, to)) = self.0.split_once("..") {
            return Some(*period(from)?.start()..=*period(to)?.end());
        }
        let date = self.0.trim_start_matches(COMPARISONS);
        let (first, last) = period(date)?.into_inner();
        match &self.0[..self.0.len() - date.len()] {
            ">" => Some(last.tomorrow().ok()?..=Date::MAX),
            ">=" => Some(first..=Date::MAX),
            "<" => Some(Date::MIN..=first.yesterday().ok()?),
            "<=" => Some(Date::MIN..=last),
            _ if days_back(date, today).is_some() => Some(first..=today),
            _ => Some(first..=last),
        }
    }
}

const COMPARISONS: [char; 3] = ['<', '>', '='];

fn today() -> Date {
    jiff::Zoned::now().date()
}

/// The day that lies `7d` or `2w` back.
fn days_back(text: &str, today: Date) -> Option<Date> {
    dates::offset(&format!("-{}", text.trim_start_matches('-')), today)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn days_can_be_counted_from_today() {
        let april = |day| date(2031, 4, day);
        for (name, value, expected) in [
            ("after", "7d", april(10)..=Date::MAX),
            ("date", "1w", april(9)..=april(16)),
            ("before", "yesterday", Date::MIN..=april(14)),
            ("date", "last week", april(7)..=april(13)),
            ("since", "gestern", april(15)..=Date::MAX),
            ("date", "2w..1w", april(2)..=april(9)),
        ] {
            let days = Dated::parse(name, value)
                .unwrap()
                .read(april(16), Order::Unknown);
            assert_eq!(days, Some(expected), "{name}:{value}");
        }
    }
}
