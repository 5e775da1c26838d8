//! Fills in the variables of a daily note's template, as Obsidian does.

use jiff::Zoned;
use notegraph_text::dates::{Format, offset};

const TIME_FORMAT: &str = "HH:mm";

/// `template` for the note called `title` of the day of `at`. `format` is how the vault writes days.
///
/// What is no known variable stays as it is.
pub(super) fn fill(template: &str, title: &str, at: &Zoned, format: &str) -> String {
    let mut text = String::new();
    let mut rest = template;
    while let Some((before, opened)) = rest.split_once("{{") {
        text += before;
        let variable = opened.split_once("}}");
        match variable.and_then(|(name, after)| Some((value(name, title, at, format)?, after))) {
            Some((value, after)) => {
                text += &value;
                rest = after;
            }
            None => {
                text += "{{";
                rest = opened;
            }
        }
    }
    text + rest
}

/// For `title`, `date`, `time`, `yesterday`, `tomorrow` or `date+1w`, the last five with `:FORMAT` or without.
fn value(variable: &str, title: &str, at: &Zoned, day_format: &str) -> Option<String> {
    let (name, own_format) = match variable.split_once(':') {
        Some((name, format)) => (name, Some(format.trim())),
        None => (variable, None),
    };
    let name = name.replace(' ', "").to_lowercase();
    let (day, format) = match name.as_str() {
        "title" => return Some(title.to_owned()),
        "time" => (at.date(), TIME_FORMAT),
        "date" => (at.date(), day_format),
        "yesterday" => (at.date().yesterday().ok()?, day_format),
        "tomorrow" => (at.date().tomorrow().ok()?, day_format),
        _ => (offset(name.strip_prefix("date")?, at.date())?, day_format),
    };
    let at = at.with().date(day).build().ok()?;
    Some(Format::new(own_format.unwrap_or(format)).write(&at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_and_the_rest_stays() {
        let at = jiff::civil::date(2031, 4, 16)
            .at(9, 5, 0, 0)
            .to_zoned(jiff::tz::TimeZone::UTC)
            .unwrap();
        let template = "{{title}} {{ Date }} {{date:dddd D MMMM}} {{time}} [[{{yesterday}}]] {{date+1w:YYYY-MM-DD}} {{x}} {{";
        assert_eq!(
            fill(template, "Day", &at, "DD-MM-YYYY"),
            "Day 16-04-2031 Wednesday 16 April 09:05 [[15-04-2031]] 2031-04-23 {{x}} {{"
        );
    }
}
