//! A place among the tokens, from which the grammar reads them in one language.
//!
//! A rule that gives `None` may have moved the cursor. [`Cursor::attempt`] puts it back.

use std::ops::Range;

use super::calendar::Unit;
use super::meaning::{Language, Meaning};
use super::tokens::{Digits, Token, is_hangul};

/// The first syllables of the Korean particles that can follow a date.
const KOREAN_PARTICLES: &str = "에의은는쯤부까이인엔";
/// The most fillers in a row: "of the", "de la".
const MAX_FILLERS: usize = 2;
/// The most digits in a count of days or weeks.
const MAX_COUNT_DIGITS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// The index of the next token.
    pub at: usize,
    pub language: Language,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token], at: usize, language: Language) -> Self {
        Self {
            text,
            tokens,
            at,
            language,
        }
    }

    /// Runs `rule`, and stays in place if that fails.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let found = rule(&mut trial)?;
        *self = trial;
        Some(found)
    }

    /// Takes the next token if `pick` accepts one of its meanings.
    pub fn take<T>(&mut self, pick: impl Fn(Meaning) -> Option<T>) -> Option<T> {
        let senses = self.tokens.get(self.at)?.senses.iter();
        let mut own = senses.filter(|(language, _)| *language == self.language);
        let found = own.find_map(|&(_, meaning)| pick(meaning))?;
        self.at += 1;
        Some(found)
    }

    /// [`take`](Self::take) for a word that follows its date, and must not be the start of a longer one.
    pub fn take_suffix<T>(&mut self, pick: impl Fn(Meaning) -> Option<T>) -> Option<T> {
        self.attempt(|cursor| {
            cursor.skip_fillers();
            let found = cursor.take(pick)?;
            let goes_on = |c| is_hangul(c) && !KOREAN_PARTICLES.contains(c);
            (!cursor.rest().starts_with(goes_on)).then_some(found)
        })
    }

    pub fn expect(&mut self, wanted: Meaning) -> Option<()> {
        self.take(|meaning| (meaning == wanted).then_some(()))
    }

    pub fn eat(&mut self, wanted: Meaning) -> bool {
        self.expect(wanted).is_some()
    }

    /// Whether the next token has this meaning.
    pub fn sees(mut self, meaning: Meaning) -> bool {
        self.eat(meaning)
    }

    /// Whether the token before has this meaning.
    pub fn follows(self, meaning: Meaning) -> bool {
        self.back().is_some_and(|back| back.sees(meaning))
    }

    /// The cursor one token earlier.
    pub fn back(self) -> Option<Self> {
        let at = self.at.checked_sub(1)?;
        Some(Self { at, ..self })
    }

    pub fn skip_fillers(&mut self) {
        for _ in 0..MAX_FILLERS {
            self.eat(Meaning::Filler);
        }
    }

    pub fn digits(&mut self) -> Option<Digits> {
        let digits = self.tokens.get(self.at)?.digits?;
        self.at += 1;
        Some(digits)
    }

    /// A small number, in digits or in words.
    pub fn count(&mut self) -> Option<i32> {
        let small = |cursor: &mut Self| {
            let digits = cursor.digits().filter(|it| it.count <= MAX_COUNT_DIGITS)?;
            digits.value.try_into().ok()
        };
        self.attempt(small).or_else(|| self.spelt_number())
    }

    fn spelt_number(&mut self) -> Option<i32> {
        let word = |cursor: &mut Self| {
            cursor.take(|meaning| match meaning {
                Meaning::Number(number) => Some(i32::from(number)),
                _ => None,
            })
        };
        let mut number = word(self)?;
        // 二十五 is two, ten, five.
        if self.language.is_east_asian() {
            if self.eat(Meaning::Number(10)) {
                number *= 10;
            }
            if number % 10 == 0 {
                number += word(self).unwrap_or(0);
            }
        }
        Some(number)
    }

    pub fn unit(&mut self) -> Option<Unit> {
        self.take(|meaning| match meaning {
            Meaning::Unit(unit) => Some(unit),
            _ => None,
        })
    }

    /// Whether the next token is more often something else than a date.
    pub fn is_doubtful(&self) -> bool {
        let next = self.tokens.get(self.at);
        next.is_some_and(|token| token.can_mean(Meaning::Doubtful))
    }

    /// Whether some word shows the text to be in this language.
    pub fn is_language_shown(&self) -> bool {
        const NEARBY: usize = 12;
        let nearby = self.at.saturating_sub(NEARBY)..self.at + NEARBY;
        let mut cursors = nearby.map(|at| Self { at, ..*self });
        self.tokens.len() == 1 || cursors.any(|cursor| cursor.sees(Meaning::Common))
    }

    /// The next token as it is written, or nothing at the end.
    pub fn word(&self) -> &'a str {
        let next = self.tokens.get(self.at);
        next.map_or("", |token| &self.text[token.range.clone()])
    }

    pub fn is_capitalised(&self) -> bool {
        self.word().starts_with(char::is_uppercase)
    }

    /// Whether the next token is a word or a number, and not a mark or the end.
    pub fn is_at_word(&self) -> bool {
        self.word().starts_with(char::is_alphanumeric) && !self.gap().contains([',', '.'])
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.tokens.len()
    }

    /// The spaces and separators before the next token.
    pub fn gap(&self) -> &'a str {
        let next = self.tokens.get(self.at);
        &self.text[self.offset()..next.map_or(self.text.len(), |token| token.range.start)]
    }

    /// The text after the last token that was taken.
    pub fn rest(&self) -> &'a str {
        &self.text[self.offset()..]
    }

    /// The bytes of the tokens from the one at `start` to the last that was taken.
    pub fn bytes_from(&self, start: usize) -> Range<usize> {
        self.tokens[start].range.start..self.offset()
    }

    fn offset(&self) -> usize {
        self.back().map_or(0, |back| self.tokens[back.at].range.end)
    }
}
