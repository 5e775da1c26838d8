//! Right-to-left text, from the order in which it stands on the page to that in which it is read.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::letters::Letters;

const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

pub(super) fn is_right_to_left(letter: char) -> bool {
    letter >= '\u{590}' && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// Whether the words of `letters` are mostly read from the right.
pub(super) fn is_mostly_right_to_left(letters: impl Iterator<Item = char>) -> bool {
    // Latin names are usual in Arabic or Hebrew text, and the reverse is rare.
    let weight = |letter| if is_right_to_left(letter) { 2 } else { -1 };
    letters
        .filter(|it| it.is_alphabetic())
        .map(weight)
        .sum::<i32>()
        > 0
}

/// The text of glyphs that are given from left to right.
///
/// Unicode's algorithm for laying text out also undoes its own work, in all but rare mixtures.
/// It is given one letter for each glyph, so that the letters of a ligature keep their order.
pub(super) fn logical(visual: &[Letters], is_from_right: bool) -> String {
    let stand_ins: String = visual.iter().map(stand_in).collect();
    let base = if is_from_right {
        Level::rtl()
    } else {
        Level::ltr()
    };
    let levels = ParagraphBidiInfo::new(&stand_ins, Some(base))
        .reordered_levels_per_char(0..stand_ins.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);
    let is_word_at =
        |at: Option<&usize>| at.is_some_and(|at| visual[*at].starts_with(char::is_alphanumeric));
    let mut text = String::new();
    for (place, &at) in order.iter().enumerate() {
        // Without a space, a Latin name and the word beside it would be searched as one.
        let meets = |one: char, other: char| is_right_to_left(one) && other.is_ascii_alphabetic();
        if let (Some(last), Some(next)) = (text.chars().next_back(), visual[at].first())
            && (meets(last, next) || meets(next, last))
        {
            text.push(' ');
        }
        let pair = BRACKETS
            .iter()
            .find(|(open, close)| visual[at].starts_with(|it| it == *open || it == *close));
        let Some((open, close)) = pair.filter(|_| levels[at].is_rtl()) else {
            visual[at].write_to(&mut text);
            continue;
        };
        // Some files give a mirrored bracket as it looks, and others as it is meant.
        match (
            is_word_at(order[..place].last()),
            is_word_at(order.get(place + 1)),
        ) {
            (false, true) => text.push(*open),
            (_, false) => text.push(*close),
            (true, true) => visual[at].write_to(&mut text),
        }
    }
    text
}

fn stand_in(letters: &Letters) -> char {
    match letters.first() {
        // As a Hebrew letter, an Arabic one does not part a number from its sign.
        Some(letter) if is_right_to_left(letter) => 'א',
        // The algorithm would pair brackets that face the wrong way.
        Some('(' | ')' | '[' | ']' | '{' | '}') | None => '!',
        Some(letter) => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(visual: &str) -> String {
        let letters: Vec<_> = visual.chars().map(Letters::One).collect();
        logical(&letters, is_mostly_right_to_left(visual.chars()))
    }

    fn reversed(text: &str) -> String {
        text.chars().rev().collect()
    }

    #[test]
    fn numbers_and_latin_words_keep_their_own_order() {
        let visual = format!(
            "{} 12.5% {} Deep Blue {}",
            reversed("ועוד"),
            reversed("עלה"),
            reversed("המחיר של")
        );
        assert_eq!(read(&visual), "המחיר של Deep Blue עלה 12.5% ועוד");
    }

    #[test]
    fn a_word_in_an_english_sentence_is_turned_alone() {
        assert_eq!(
            read(&format!("They say {} at the door", reversed("שלום"))),
            "They say שלום at the door"
        );
    }

    #[test]
    fn brackets_open_before_their_words() {
        for written in ["كتاب (جديد) هنا", "كتاب )جديد( هنا"] {
            assert_eq!(read(&reversed(written)), "كتاب (جديد) هنا");
        }
    }
}
