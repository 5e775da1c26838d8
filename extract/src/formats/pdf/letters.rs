//! The letters that a glyph stands for.

use unicode_normalization::UnicodeNormalization;

/// The letters of one glyph. Nearly all glyphs have one, which needs no allocation.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Letters {
    One(char),
    /// None, or several.
    Other(Box<str>),
}

impl From<&str> for Letters {
    fn from(text: &str) -> Self {
        let mut chars = text.chars();
        match (chars.next(), chars.next()) {
            (Some(letter), None) => Self::One(letter),
            _ => Self::Other(text.into()),
        }
    }
}

impl Letters {
    /// `text` with each form that exists only for printing as the letters that a person would type.
    pub fn plain(text: &str) -> Self {
        let mut plain = String::new();
        for letter in text.chars() {
            match letter {
                // Radicals that look like Chinese characters; ligatures; Hebrew, vertical and Arabic forms.
                '\u{2E80}'..='\u{2FDF}' | '\u{FB00}'..='\u{FDFF}' | '\u{FE10}'..='\u{FEFC}' => {
                    plain.extend(letter.nfkc().skip_while(|it| *it == ' '));
                }
                '\u{AD}' | '\u{2010}' | '\u{2011}' => plain.push('-'),
                _ if letter.is_whitespace() => plain.push(' '),
                '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{FEFF}' => {}
                _ if is_meaningless(letter) => {}
                _ => plain.push(letter),
            }
        }
        plain.as_str().into()
    }

    pub fn first(&self) -> Option<char> {
        match self {
            Self::One(letter) => Some(*letter),
            Self::Other(text) => text.chars().next(),
        }
    }

    pub fn starts_with(&self, test: impl Fn(char) -> bool) -> bool {
        self.first().is_some_and(test)
    }

    pub fn is_space(&self) -> bool {
        *self == Self::One(' ')
    }

    pub fn write_to(&self, text: &mut String) {
        match self {
            Self::One(letter) => text.push(*letter),
            Self::Other(letters) => text.push_str(letters),
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.write_to(&mut text);
        text
    }
}

pub(super) fn is_meaningless(letter: char) -> bool {
    let is_control = letter.is_control() && !letter.is_whitespace();
    is_control || matches!(letter, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}'..='\u{FFFF}')
}
