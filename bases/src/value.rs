//! The values of properties and formulas, and how they compare.

use std::cmp::Ordering;
use std::fmt;

use jiff::civil::{Date, DateTime};
use notegraph_text::dates::{Moment, Order};
use notegraph_text::fold;
use notegraph_vault::{link_key, local_moment, path};
use serde_json::Value as Json;

use crate::typed::number;

/// The milliseconds in a day.
pub(crate) const DAY: f64 = 86_400_000.0;
/// The milliseconds in an average month.
pub(crate) const MONTH: f64 = DAY * 146_097.0 / 4800.0;

#[derive(Debug, Clone, Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// Without its `#`.
    Tag(String),
    /// A local time, and whether more than its day was given.
    Date(DateTime, bool),
    /// Months are kept apart, because they differ in length.
    Duration {
        months: f64,
        millis: f64,
    },
    /// `dest` is the file that it leads to, if that is visible.
    Link {
        target: String,
        label: Option<String>,
        dest: Option<String>,
        /// The day that it names in the vault's own format.
        day: Option<Date>,
    },
    /// The path of a visible file.
    File(String),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
    /// A regular expression, and whether it replaces every match.
    Pattern(regex::Regex, bool),
}

/// Orders any two values: numbers, then dates, then text with its digits as numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone)]
pub(crate) enum SortKey {
    Number(i64),
    Date(DateTime),
    Text(String),
}

impl Value {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_) | Self::Tag(_) => "string",
            Self::Date(..) => "date",
            Self::Duration { .. } => "duration",
            Self::Link { .. } => "link",
            Self::File(_) => "file",
            Self::List(_) => "list",
            Self::Object(_) => "object",
            Self::Pattern(..) => "regexp",
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.iter().all(|item| matches!(item, Self::Null)),
            Self::Object(fields) => fields.is_empty(),
            _ => false,
        }
    }

    pub fn is_truthy(&self) -> bool {
        !self.is_empty() && !matches!(self, Self::Bool(false) | Self::Number(0.0))
    }

    /// The items of a list, nothing for null, and otherwise itself.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::Null => &[],
            single => std::slice::from_ref(single),
        }
    }

    /// The text that may spell a number or a date. Daily notes make dates of links.
    pub fn spelling(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Link { target, .. } => Some(path::file_name(target)),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Duration { months, millis } => Some(months * MONTH + millis),
            _ => number(self.spelling()?).known(),
        }
    }

    pub fn date(&self) -> Option<Moment> {
        match self {
            Self::Date(at, has_time) => Some((*at, *has_time)),
            Self::Link { day: Some(day), .. } => Some(((*day).into(), false)),
            // What depends on the vault's order became a date when it was read.
            _ => local_moment(self.spelling()?, Order::Unknown).known(),
        }
    }

    /// The file that it is or leads to.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(path)
            | Self::Link {
                dest: Some(path), ..
            } => Some(path),
            _ => None,
        }
    }

    /// `==` in a formula.
    pub fn equals(&self, other: &Self) -> bool {
        use Value::{Bool, File, Link, List, Null, Object, Tag, Text};
        match (self, other) {
            (Null, Null) => true,
            (Bool(a), Bool(b)) => a == b,
            (Text(a), Text(b)) => a == b,
            (Tag(tag), Tag(text) | Text(text)) | (Text(text), Tag(tag)) => {
                fold(tag) == fold(text.trim_start_matches('#'))
            }
            (List(a), List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.equals(b)),
            (Object(_), Object(_)) => self.json() == other.json(),
            (
                Link {
                    target: a,
                    dest: None,
                    ..
                },
                Link {
                    target: b,
                    dest: None,
                    ..
                },
            ) => fold(a) == fold(b),
            (Link { .. } | File(_), Link { .. } | File(_)) => self.file() == other.file(),
            (Link { target: name, .. } | File(name), Text(text))
            | (Text(text), Link { target: name, .. } | File(name)) => {
                link_key(name) == link_key(text.trim_start_matches("[[").trim_end_matches("]]"))
            }
            _ => self.compare(other) == Some(Ordering::Equal),
        }
    }

    /// `<` and `>` in a formula. Values of different kinds have no order.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if let (Some(a), Some(b)) = (self.number(), other.number()) {
            return a.partial_cmp(&b);
        }
        match (self.date(), other.date(), self, other) {
            (Some(a), Some(b), ..) => Some(a.0.cmp(&b.0)),
            (None, None, Self::Text(a), Self::Text(b)) => Some(fold(a).cmp(&fold(b))),
            _ => None,
        }
    }

    /// A key for each item. Values with the same keys belong in one group.
    pub fn sort_keys(&self) -> Vec<SortKey> {
        let key = |item: &Self| match (item.number(), item.date()) {
            // The bits of a float, in the order of its value.
            (Some(number), _) => {
                let bits = (number + 0.0).to_bits() as i64;
                SortKey::Number(if bits < 0 { bits ^ i64::MAX } else { bits })
            }
            (_, Some((at, _))) => SortKey::Date(at),
            _ => SortKey::Text(natural(&item.name())),
        };
        self.items()
            .iter()
            .filter(|item| !item.is_empty())
            .map(key)
            .collect()
    }

    /// Its text, which for a link is the name of its note.
    pub fn name(&self) -> String {
        match self {
            Self::Link { target, .. } | Self::File(target) => short_name(target).to_owned(),
            _ => self.to_string(),
        }
    }

    /// About how much memory it takes, which bounds what a formula may build.
    pub fn weight(&self) -> usize {
        8 + match self {
            Self::Text(text) | Self::Tag(text) | Self::File(text) => text.len(),
            Self::Link { target, label, .. } => {
                target.len() + label.as_ref().map_or(0, String::len)
            }
            // Nesting costs extra, so that it ends long before the stack does.
            Self::List(items) => 256 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Object(fields) => {
                let weights = fields.iter().map(|(key, value)| key.len() + value.weight());
                256 + weights.sum::<usize>()
            }
            _ => 0,
        }
    }

    pub fn json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(truth) => (*truth).into(),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                (*number as i64).into()
            }
            // Twelve decimals hide the noise of binary fractions in a sum.
            Self::Number(number) if (1e-3..1e3).contains(&number.abs()) => {
                ((number * 1e12).round() / 1e12).into()
            }
            Self::Number(number) => (*number).into(),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Object(fields) => fields
                .iter()
                .map(|(key, value)| (key.clone(), value.json()))
                .collect(),
            _ => self.to_string().into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(_) | Self::Number(_) | Self::Object(_) => self.json().fmt(f),
            Self::Text(text) | Self::Tag(text) | Self::File(text) => f.write_str(text),
            Self::Date(at, false) => at.date().fmt(f),
            Self::Date(at, true) => write!(f, "{at:.0}"),
            Self::Duration { .. } => {
                let millis = self.number().unwrap_or_default();
                let units = [(DAY, "days"), (3_600_000.0, "hours"), (60_000.0, "minutes")];
                let (unit, name) = units
                    .into_iter()
                    .find(|(unit, _)| millis.abs() >= *unit)
                    .unwrap_or((1e3, "seconds"));
                write!(f, "{} {name}", (millis / unit * 10.0).round() / 10.0)
            }
            Self::Link {
                target,
                label: None,
                ..
            } => write!(f, "[[{target}]]"),
            Self::Link {
                target,
                label: Some(label),
                ..
            } => write!(f, "[[{target}|{label}]]"),
            Self::List(items) => f.write_str(
                &items
                    .iter()
                    .map(Self::to_string)
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
            Self::Pattern(pattern, _) => write!(f, "/{pattern}/"),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_finite() {
            Self::Number(number)
        } else {
            Self::Null
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// A file's name as Obsidian shows it: a note's has no extension.
pub(crate) fn short_name(file: &str) -> &str {
    if path::is_note(file) {
        path::stem(file)
    } else {
        path::file_name(file)
    }
}

/// Folded text in which `part 9` comes before `part 10`.
fn natural(text: &str) -> String {
    let (folded, mut key) = (fold(text), String::new());
    let mut rest = &*folded;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let end = rest[start..]
            .find(|c: char| !c.is_ascii_digit())
            .map_or(rest.len(), |end| start + end);
        key.extend([&rest[..start], &format!("{:0>12}", &rest[start..end])]);
        rest = &rest[end..];
    }
    key + rest
}
