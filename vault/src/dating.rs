//! The one date that a note has for every command.

use jiff::civil::Date;
use notegraph_text::dates::{self, Format, Moment, Order, Reading};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::parse::strings;
use crate::path::{beneath, fold, stem};

/// Properties that tell when a note was made, the most telling first.
const CREATED_PROPERTIES: [&str; 7] = [
    "created",
    "date created",
    "date_created",
    "created_at",
    "creation date",
    "day",
    "published",
];

/// How a vault names the notes of each day, or of each week, month, quarter or year.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Naming {
    /// A format of Moment.js. Each `/` in it makes a folder.
    pub format: String,
    /// For a period longer than a day, the folded folder of its notes, since `1984` is also a book.
    pub folder: Option<String>,
}

/// How a vault writes dates.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dating {
    namings: Vec<Naming>,
    /// For each of the namings.
    formats: Vec<Format>,
}

impl Dating {
    /// The first of `namings` that puts the day or the month first decides the [`order`](Self::order).
    pub fn new(namings: Vec<Naming>) -> Self {
        let formats = namings.iter().map(|naming| Format::new(&naming.format));
        Self {
            formats: formats.collect(),
            namings,
        }
    }

    /// All that it was made from.
    pub fn namings(&self) -> &[Naming] {
        &self.namings
    }

    /// How the vault reads `01/02/2031`.
    pub fn order(&self) -> Order {
        let of_days = self.named().filter(|(naming, _)| naming.folder.is_none());
        let mut orders = of_days.map(|(_, format)| format.order());
        let told = orders.find(|order| *order != Order::Unknown);
        told.unwrap_or_default()
    }

    /// Reads a text that is one whole date, with or without a time. Times are local.
    pub fn moment(&self, text: &str) -> Reading<Moment> {
        local_moment(text, self.order())
    }

    /// The date of the note at `path`: its `date` property, the day that its name stands for in the
    /// vault's format, a property such as `created`, or any date in its name.
    pub fn of_note(&self, path: &str, properties: &Map<String, Value>) -> Option<Date> {
        let in_property = |name: &str| {
            let mut properties = properties.iter();
            let (_, value) = properties.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
            self.in_text(&strings(value).join(" "))
        };
        in_property("date")
            .or_else(|| self.by_format(path, |_| true))
            .or_else(|| CREATED_PROPERTIES.into_iter().find_map(in_property))
            .or_else(|| dates::date_in(stem(path), self.order()))
    }

    /// The day whose daily note `path` would be, by the vault's format.
    pub fn day_named(&self, path: &str) -> Option<Date> {
        self.by_format(path, |naming| naming.folder.is_none())
    }

    fn in_text(&self, text: &str) -> Option<Date> {
        let whole = self.moment(text).known().map(|(at, _)| at.date());
        whole
            .or_else(|| self.day_named(text.trim_matches(['[', ']'])))
            .or_else(|| dates::date_in(text, self.order()))
    }

    fn by_format(&self, path: &str, is_wanted: impl Fn(&Naming) -> bool) -> Option<Date> {
        let path = path.strip_suffix(".md").unwrap_or(path);
        let mut wanted = self.named().filter(|(naming, _)| is_wanted(naming));
        wanted.find_map(|(naming, format)| {
            if let Some(folder) = naming.folder.as_ref().filter(|folder| !folder.is_empty()) {
                beneath(&fold(path), folder)?;
            }
            let mut slashes = path.rmatch_indices('/');
            let start = slashes.nth(format.slashes()).map_or(0, |(at, _)| at + 1);
            format.read(&path[start..])
        })
    }

    fn named(&self) -> impl Iterator<Item = (&Naming, &Format)> {
        self.namings.iter().zip(&self.formats)
    }
}

/// [`dates::moment`], with a time that has an offset from UTC turned into the local one.
pub fn local_moment(text: &str, order: Order) -> Reading<Moment> {
    match dates::moment(text, order) {
        Reading::Is((written, true)) => {
            let local = |at: jiff::Timestamp| jiff::tz::TimeZone::system().to_datetime(at);
            Reading::Is((text.trim().parse().map_or(written, local), true))
        }
        reading => reading,
    }
}
