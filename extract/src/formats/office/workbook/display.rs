//! A cell's value as its number format shows it.

use calamine::Data;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// The digits that a spreadsheet keeps of a number.
const SIGNIFICANT_DIGITS: usize = 15;
/// Stands for the date formats that depend on the reader's country.
const DATE: &str = "yyyy-mm-dd";
const DATE_AND_TIME: &str = "yyyy-mm-dd hh:mm";

/// The number format of each of a workbook's cell styles.
pub(super) struct Formats {
    by_style: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl Formats {
    /// Takes each style's format: its id, and its code if the workbook has one.
    pub fn new<'a>(
        styles: impl Iterator<Item = (u32, Option<&'a str>)>,
        counts_from_1904: bool,
    ) -> Self {
        let parse = |(id, code): (u32, Option<&str>)| {
            let code = match (
                id,
                code.filter(|code| !code.eq_ignore_ascii_case("general")),
            ) {
                (14, _) | (27..=31 | 34..=36 | 50..=58, None) => DATE,
                (22, _) => DATE_AND_TIME,
                (0 | 49, None) | (_, Some("@")) => return None,
                (_, Some(code)) => code,
                (_, None) => ssfmt::format_code_from_id(id)?,
            };
            NumberFormat::parse(code).ok()
        };
        let date_system = if counts_from_1904 {
            DateSystem::Date1904
        } else {
            DateSystem::Date1900
        };
        Self {
            by_style: styles.map(parse).collect(),
            options: FormatOptions {
                date_system,
                ..FormatOptions::default()
            },
        }
    }

    pub fn show(&self, value: &Data, style: usize) -> String {
        let number = match value {
            Data::Int(number) => *number as f64,
            Data::Float(number) => *number,
            Data::DateTime(date) => date.as_f64(),
            Data::Bool(truth) => return truth.to_string().to_uppercase(),
            other => return other.to_string(),
        };
        let format = self.by_style.get(style).and_then(Option::as_ref);
        let shown = format.and_then(|format| format.try_format(number, &self.options).ok());
        let shown = shown.filter(|text| number == 0.0 || !text.trim().is_empty());
        shown.unwrap_or_else(|| match value {
            Data::DateTime(_) => {
                ssfmt::format(number, DATE_AND_TIME, &self.options).unwrap_or_default()
            }
            _ => general(number),
        })
    }
}

/// All of a number's digits, as a column that is wide enough shows them, so that an id stays whole.
fn general(number: f64) -> String {
    let rounded = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1);
    rounded.parse().unwrap_or(number).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_shown_in_its_format() {
        for (id, code, number, shown) in [
            (164, Some("0.0%"), 0.125, "12.5%"),
            (164, Some("#,##0.00\\ [$€-407]"), 1234.5, "1,234.50 €"),
            (164, Some("00000"), 712.0, "00712"),
            (
                164,
                Some("yyyy\"年\"m\"月\"d\"日\""),
                46023.0,
                "2026年1月1日",
            ),
            (46, None, 1.5, "36:00:00"),
            (14, Some("mm-dd-yy"), 46023.0, "2026-01-01"),
            (0, None, 0.1 + 0.2, "0.3"),
            (0, Some("General"), 4006381333931.0, "4006381333931"),
        ] {
            let formats = Formats::new([(id, code)].into_iter(), false);
            assert_eq!(formats.show(&Data::Float(number), 0), shown);
        }
    }
}
