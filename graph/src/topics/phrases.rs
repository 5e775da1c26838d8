//! The pieces of text that a label may be made of.

use notegraph_text::{Language, is_function_word};

/// The longest phrase, in characters.
const LONGEST: usize = 40;
/// The most words in a run cut from a title.
const RUN_WORDS: usize = 3;

/// Where a phrase was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Title,
    PartOfTitle,
    Word,
    Tag,
    Class,
    Folder,
}

pub(super) struct Phrase {
    pub origin: Origin,
    /// As a label shows it.
    pub text: String,
    /// A note is about the phrase as far as it is about all of these.
    pub terms: Vec<u32>,
    /// The term that it begins with.
    pub head: Option<u32>,
    /// False for dates, numbers, ids and whatever is too long.
    pub is_readable: bool,
    /// The language of the note in which it was first found.
    pub language: Language,
}

impl Phrase {
    pub fn new(origin: Origin, text: &str, language: Language, mut terms: Vec<u32>) -> Self {
        let text = match origin {
            Origin::Folder | Origin::Tag => {
                without_numbering(text.rsplit('/').next().unwrap_or(text))
            }
            _ => text,
        };
        let head = terms.first().copied();
        terms.sort_unstable();
        terms.dedup();
        let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
        let letters = count(char::is_alphabetic);
        let is_readable = !terms.is_empty()
            && letters >= 2
            && letters > 2 * count(char::is_numeric)
            && count(|_| true) <= LONGEST;
        Self {
            origin,
            text: text.to_owned(),
            terms,
            head,
            is_readable,
            language,
        }
    }
}

/// `02.1 - Projects` is known to its owner as `Projects`; `3D printing` keeps its digit.
fn without_numbering(name: &str) -> &str {
    let rest = name.trim_start_matches(|c: char| !c.is_alphabetic());
    if name[..name.len() - rest.len()].ends_with(char::is_numeric) {
        name
    } else {
        rest
    }
}

/// Words as they were written. Inner hyphens, apostrophes and combining marks stay.
pub(super) fn surface_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_break)
        .map(|word| word.trim_matches(['-', '\'', '’']))
        .filter(|word| !word.is_empty())
}

fn is_break(c: char) -> bool {
    match c {
        '-' | '\'' | '’' => false,
        // Marks of alphabetic scripts are not all letters to Rust, but they lie below the symbol blocks.
        '\u{300}'..='\u{1fff}' => c.is_whitespace() || matches!(c, '،' | '؛' | '؟' | '।'),
        _ => !c.is_alphanumeric(),
    }
}

/// The whole of a title, and each short run of its words that neither begins nor ends with a function word.
pub(super) fn runs(title: &str, language: Language) -> Vec<(Origin, &str)> {
    let offset = |word: &str| word.as_ptr().addr() - title.as_ptr().addr();
    let words: Vec<_> = surface_words(title).collect();
    let mut runs = vec![(Origin::Title, title.trim())];
    for run in (1..=RUN_WORDS)
        .filter(|&len| len < words.len())
        .flat_map(|len| words.windows(len))
    {
        let (first, last) = (run[0], run[run.len() - 1]);
        let text = &title[offset(first)..offset(last) + last.len()];
        if !is_function_word(first, language)
            && !is_function_word(last, language)
            && !text.contains(|c| c != ' ' && is_break(c))
        {
            runs.push((Origin::PartOfTitle, text));
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_stop_at_punctuation_and_function_words() {
        let found: Vec<_> = runs("The Theory of Mind: notes", Language::ENGLISH)
            .into_iter()
            .map(|(_, text)| text)
            .collect();
        assert_eq!(
            found,
            [
                "The Theory of Mind: notes",
                "Theory",
                "Mind",
                "notes",
                "Theory of Mind"
            ]
        );
    }

    #[test]
    fn dates_name_nothing_and_folders_lose_their_numbers() {
        let phrase = |origin, text| Phrase::new(origin, text, Language::ENGLISH, vec![0]);
        assert!(!phrase(Origin::Title, "2024-03-01 Mon").is_readable);
        assert_eq!(
            phrase(Origin::Folder, "Work/02.1 - Projects").text,
            "Projects"
        );
        assert_eq!(phrase(Origin::Folder, "3D printing").text, "3D printing");
    }

    #[test]
    fn words_keep_their_marks() {
        assert_eq!(
            surface_words("हिन्दी, peer-to-peer — 'café'").collect::<Vec<_>>(),
            ["हिन्दी", "peer-to-peer", "café"]
        );
    }
}
