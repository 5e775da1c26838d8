//! The operators that choose notes by their date: `date:`, `after:`, `since:` and `before:`.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use notegraph_bases::period;

use crate::error::Result;
use crate::view::View;

/// The days that an operator allows.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Dated(RangeInclusive<Date>);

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
        dates(&format!("{comparison}{value}")).map(Self)
    }

    /// The days, as this vault writes dates.
    pub fn days(&self, _view: &View) -> Result<RangeInclusive<Date>> {
        Ok(self.0.clone())
    }
}

/// `2024`, `2024-03..2024-05`, `>2024-03-01` and the like.
fn dates(text: &str) -> Option<RangeInclusive<Date>> {
    if let Some((from, to)) = text.split_once("..") {
        return Some(*period(from)?.start()..=*period(to)?.end());
    }
    let date = text.trim_start_matches(['<', '>', '=']);
    let (first, last) = period(date)?.into_inner();
    match &text[..text.len() - date.len()] {
        ">" => Some(last.tomorrow().ok()?..=Date::MAX),
        ">=" => Some(first..=Date::MAX),
        "<" => Some(Date::MIN..=first.yesterday().ok()?),
        "<=" => Some(Date::MIN..=last),
        _ => Some(first..=last),
    }
}
