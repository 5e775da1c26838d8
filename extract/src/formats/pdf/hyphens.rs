//! Joins the lines of a paragraph, and decides which hyphens at their ends belong to the word.
//!
//! The file does not say whether `well-` and `known` are one word that was broken. The rest of its
//! text decides, and the other spelling is kept for searches.

use rustc_hash::FxHashSet;

use super::lines::is_unspaced;

/// A document with this many hyphens at lines' ends was hyphenated by a program.
const MANY_BREAKS: usize = 8;

/// The words of a document, in lower case.
pub(super) struct Vocabulary {
    words: FxHashSet<String>,
    is_hyphenated: bool,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '-'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c))
        .filter(|word| !word.is_empty())
}

/// The two parts of a word that a hyphen parts between the lines `above` and `below`.
fn broken_word<'a>(above: &'a str, below: &'a str) -> Option<(&'a str, &'a str)> {
    let head = above
        .strip_suffix('-')?
        .rsplit(|c: char| !c.is_alphanumeric())
        .next()?;
    let tail = below.split(|c: char| !c.is_alphanumeric()).next()?;
    (!head.is_empty() && !tail.is_empty()).then_some((head, tail))
}

impl Vocabulary {
    /// Justified text is nearly always hyphenated too.
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>, is_justified: bool) -> Self {
        let mut whole = FxHashSet::default();
        let mut broken = Vec::new();
        for text in texts {
            let mut above = "";
            for line in text.lines() {
                let parts = broken_word(above, line);
                broken.extend(parts);
                whole.extend(
                    words(line)
                        .skip(parts.iter().count())
                        .filter(|word| !word.ends_with('-')),
                );
                above = line;
            }
        }
        let mut words = FxHashSet::default();
        for word in whole.into_iter().map(str::to_lowercase) {
            if word.contains('-') {
                words.extend(word.split('-').map(String::from));
            }
            words.insert(word);
        }
        let is_known =
            |(head, tail): &(&str, &str)| words.contains(&format!("{head}{tail}").to_lowercase());
        Self {
            is_hyphenated: is_justified
                || broken.len() >= MANY_BREAKS
                || broken.iter().any(is_known),
            words,
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word.to_lowercase())
    }

    /// `text` in one line. The spellings that were not chosen, and may be right, go to `others`.
    pub fn join_lines(&self, text: &str, others: &mut Vec<String>) -> String {
        let mut joined = String::with_capacity(text.len());
        for line in text.lines() {
            match broken_word(&joined, line) {
                Some((head, tail)) => {
                    if !self.keeps_hyphen(head, tail, others) {
                        joined.pop();
                    }
                }
                None => {
                    others.extend(korean_word_across(&joined, line));
                    joined.push_str(gap(&joined, line));
                }
            }
            joined.push_str(line);
        }
        joined
    }

    fn keeps_hyphen(&self, head: &str, tail: &str, others: &mut Vec<String>) -> bool {
        let (closed, hyphenated) = (format!("{head}{tail}"), format!("{head}-{tail}"));
        let is_capitals = !closed.contains(char::is_lowercase);
        let is_one_word = closed.chars().all(char::is_alphabetic)
            && (is_capitals || !tail.starts_with(char::is_uppercase));
        if self.has(&closed) && !self.has(&hyphenated) {
            return false;
        }
        let is_word = |part: &str| part.chars().count() > 2 && self.has(part);
        let keeps = !is_one_word
            || !self.is_hyphenated
            || self.has(&hyphenated)
            || (is_word(head) && is_word(tail));
        others.extend(is_one_word.then_some(if keeps { closed } else { hyphenated }));
        keeps
    }
}

/// The words at a line break as one, if they are Korean, which is broken anywhere without a hyphen.
fn korean_word_across(above: &str, below: &str) -> Option<String> {
    let is_other = |letter| !matches!(letter, '가'..='힣');
    let (head, tail) = (
        above.rsplit(is_other).next()?,
        below.split(is_other).next()?,
    );
    (!head.is_empty() && !tail.is_empty()).then(|| format!("{head}{tail}"))
}

/// What stands between two lines of a paragraph when they are joined.
pub(super) fn gap(above: &str, below: &str) -> &'static str {
    let last_word = above.rsplit(' ').next().unwrap_or_default();
    let is_cut = last_word.ends_with(['/', '_', '='])
        || (last_word.ends_with('.') && !below.starts_with(char::is_uppercase));
    let is_address = below.starts_with("//") || (last_word.contains("://") && is_cut);
    let is_unbroken = above.ends_with(is_unspaced) && below.starts_with(is_unspaced);
    let is_dash = above
        .strip_suffix(['–', '—'])
        .is_some_and(|rest| !rest.ends_with(' '));
    if above.is_empty() || is_address || is_unbroken || is_dash {
        ""
    } else {
        " "
    }
}

#[cfg(test)]
mod tests {
    use super::Vocabulary;

    fn joined(text: &str) -> (String, Vec<String>) {
        let mut others = Vec::new();
        (
            Vocabulary::of([text].into_iter(), false).join_lines(text, &mut others),
            others,
        )
    }

    #[test]
    fn the_rest_of_the_text_decides() {
        let (text, others) =
            joined("A well-known porcelain. The well-\nknown porce-\nlain is trans-\nlucent.");
        assert_eq!(
            text,
            "A well-known porcelain. The well-known porcelain is translucent."
        );
        assert_eq!(others, ["wellknown", "trans-lucent"]);
    }

    #[test]
    fn a_korean_word_may_go_on_in_the_next_line() {
        let (text, others) = joined("물레 수\n업은 목요일");
        assert_eq!(
            (text.as_str(), others.concat().as_str()),
            ("물레 수 업은 목요일", "수업은")
        );
    }

    #[test]
    fn hyphens_stay_where_no_program_made_any() {
        let (text, others) = joined("a well-\nknown Anglo-\nSaxon kiln of 1914-\n18");
        assert_eq!(text, "a well-known Anglo-Saxon kiln of 1914-18");
        assert_eq!(others, ["wellknown"]);
    }
}
