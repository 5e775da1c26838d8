//! What a word can contribute to a date.

use super::calendar::{Part, Unit};

/// A language, a meaning, and the words or phrases that have it, between `|`.
pub(super) type Row = (Language, Meaning, &'static str);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    English,
    German,
    Spanish,
    French,
    Russian,
    Korean,
    Japanese,
    Chinese,
    /// One of which only the months are known. They count with both a day and a year.
    Other,
}

impl Language {
    /// Whether "before", "since" and "the end of" follow their date, and numbers carry their units.
    pub fn is_east_asian(self) -> bool {
        matches!(self, Self::Korean | Self::Japanese | Self::Chinese)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// From 1.
    NamedMonth(i8),
    /// An abbreviation, which counts only beside a number.
    ShortMonth(i8),
    /// From 0 for Monday.
    Weekday(i8),
    /// An abbreviation, which counts only before a whole date.
    ShortWeekday(i8),
    /// A weekday, and how many weeks from this one.
    WeekdayOfWeek(i8, i8),
    /// A season of the northern hemisphere, by its first month.
    Season(i8),
    /// A day with a name, by its month and day.
    Feast(i8, i8),
    Unit(Unit),
    /// "Yesterday", "next week": so many units from this one.
    Relative(Unit, i8),
    /// "Last", "this", "next".
    Shift(i8),
    /// "Past", as in "the past three days".
    Past,
    Recently,
    Number(i8),
    Ordinal(i8),
    /// What makes an ordinal of the number before it.
    OrdinalEnding,
    /// What makes an ordinal of the number after it.
    OrdinalPrefix,
    /// The `Q` of `Q3`, or the `W` of `2031-W14`.
    Numbered(Unit),
    Part(Part),
    /// After a length of time.
    Ago,
    /// Before a length of time.
    LeadingAgo,
    /// The opposite of "ago".
    Hence,
    LeadingHence,
    Before,
    After,
    Since,
    Until,
    /// "From", "between".
    RangeStart,
    /// "To".
    RangeEnd,
    And,
    /// A preposition that announces a date.
    In,
    /// An article or "of", which is passed over.
    Filler,
    /// Asks for the newest of something.
    Latest,
    /// "Last" where it may mean "latest".
    Final,
    /// After these, the English "last" is no verb.
    Determiner,
    When,
    /// Makes a habit of the date after it.
    Every,
    /// Is more often a name, or another word, than a date.
    Doubtful,
    /// Shows that the text is in this language.
    Common,
    /// Holds the word for a date, and is none.
    Idiom,
}
