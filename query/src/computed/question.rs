//! A question as spans of words, which a plan uses up one by one.

use std::ops::Range;

use notegraph_text::dates::{self, Said};

use super::vocabulary::{LANGUAGES, Meaning, PHRASES, Phrase, meanings_of};
use super::words::{Form, Word, split};

/// The syllables that Korean particles and verb endings are made of.
const KOREAN_ENDINGS: &str = "은는이가을를의에서도들로으와과야요인까니지나냐어었았했해한하던된돼되있죠줘세게거건며임입랑씨님습예할고다음짜리";

/// A phrase of the vocabulary, or else one word.
#[derive(Debug, Clone)]
struct Span {
    /// Indexes of its words.
    words: Range<usize>,
    meanings: Vec<Meaning>,
    is_grammar: bool,
    is_used: bool,
}

impl Span {
    fn is_left_over(&self) -> bool {
        let is_unsupported = self.meanings.contains(&Meaning::Unsupported);
        let can_be_passed_over = self.meanings.iter().any(|it| it.can_be_passed_over());
        !self.is_used && (is_unsupported || !self.is_grammar && !can_be_passed_over)
    }
}

/// Some neighbouring spans of a question, by their indexes.
pub(super) type Place = Range<usize>;

#[derive(Debug, Clone)]
pub(super) struct Question<'a> {
    pub text: &'a str,
    words: Vec<Word>,
    spans: Vec<Span>,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = split(text);
        let starting: Vec<_> = (0..words.len())
            .map(|at| phrases_at(&words[at..]))
            .collect();
        let language = language(&starting);
        // English nouns turn up in every language, and other scripts cannot be mistaken.
        let is_possible = |phrase: &&&Phrase| {
            phrase.language == language
                || !phrase.words[0].folded.is_ascii()
                || phrase.language == LANGUAGES[0] && !phrase.meaning.can_be_passed_over()
        };
        let mut spans = Vec::new();
        let mut at = 0;
        while at < words.len() {
            let possible = starting[at].iter().filter(is_possible);
            let length = possible.clone().map(|it| it.words.len()).max().unwrap_or(1);
            let longest = possible.filter(|phrase| phrase.words.len() == length);
            let mut meanings: Vec<Meaning> = longest.map(|phrase| phrase.meaning).collect();
            if length == 1 && continues_korean_word(text, &words, at) {
                meanings.clear();
            }
            let is_listed = meanings.contains(&Meaning::Grammar);
            meanings.retain(|meaning| *meaning != Meaning::Grammar);
            spans.push(Span {
                words: at..at + length,
                meanings,
                is_grammar: is_listed
                    || words[at..at + length].iter().all(|it| is_ending(text, it)),
                is_used: false,
            });
            at += length;
        }
        Self { text, words, spans }
    }

    /// Whether a plan has accounted for all of it.
    pub fn is_used_up(&self) -> bool {
        self.left_over().is_empty()
    }

    /// The runs of spans that a plan has yet to account for. Only in CJK has a run more than one.
    pub fn left_over(&self) -> Vec<Place> {
        let mut places: Vec<Place> = Vec::new();
        for (at, span) in self
            .spans
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_left_over())
        {
            let start = self.words[span.words.start].range.start;
            match places.last_mut() {
                Some(last) if self.bytes(last).end == start => last.end = at + 1,
                _ => places.push(at..at + 1),
            }
        }
        places
    }

    /// Whether an unused span has this meaning.
    pub fn has(&self, meaning: Meaning) -> bool {
        self.unused()
            .any(|(_, span)| span.meanings.contains(&meaning))
    }

    /// The meanings of the unused spans.
    pub fn meanings(&self) -> impl Iterator<Item = Meaning> {
        self.unused()
            .flat_map(|(_, span)| span.meanings.iter().copied())
    }

    /// The meanings of the spans at `place`.
    pub fn meanings_at(&self, place: &Place) -> impl Iterator<Item = Meaning> {
        let spans = self.spans[place.clone()].iter();
        spans.flat_map(|span| span.meanings.iter().copied())
    }

    /// Uses every span with this meaning. Returns whether there was one.
    pub fn take(&mut self, meaning: Meaning) -> bool {
        let had = self.has(meaning);
        for span in &mut self.spans {
            span.is_used |= span.meanings.contains(&meaning);
        }
        had
    }

    pub fn take_place(&mut self, place: Place) {
        self.spans[place]
            .iter_mut()
            .for_each(|span| span.is_used = true);
    }

    /// Uses the spans that begin in these bytes.
    pub fn take_bytes(&mut self, bytes: &Range<usize>) {
        for span in &mut self.spans {
            span.is_used |= bytes.contains(&self.words[span.words.start].range.start);
        }
    }

    /// Uses the words of a period, unless some of them are used already.
    pub fn take_period(&mut self, said: Option<Said>) -> Option<Said> {
        let said = said?;
        let starts_within = |span: &&Span| {
            said.range
                .contains(&self.words[span.words.start].range.start)
        };
        if self
            .spans
            .iter()
            .filter(starts_within)
            .any(|span| span.is_used)
        {
            return None;
        }
        self.take_bytes(&said.range);
        Some(said)
    }

    /// Uses the first number, in digits or in a word.
    pub fn take_number(&mut self) -> Option<String> {
        let in_digits = self.unused().find_map(|(at, span)| {
            let rest = &self.text[self.words[span.words.start].range.start..];
            let after =
                rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
            let number = rest[..rest.len() - after.len()].trim_end_matches(['.', ',']);
            (!number.is_empty()).then(|| (at, number.len(), number.to_owned()))
        });
        let (at, length, number) = in_digits.or_else(|| {
            self.unused().find_map(|(at, span)| {
                let word = &self.words[span.words.start];
                let number =
                    dates::spelt_number(&word.folded).filter(|_| span.meanings.is_empty())?;
                // The words for 1 are articles too, and those of Korean are endings.
                let is_number = number > 1 && !word.folded.starts_with(is_hangul);
                is_number.then(|| (at, word.range.len(), number.to_string()))
            })
        })?;
        let start = self.bytes(&(at..at + 1)).start;
        self.take_bytes(&(start..start + length));
        Some(number)
    }

    /// The first unused place that has the words of `label`, and says more than grammar.
    pub fn find(&self, label: &[Word], form: Form) -> Option<Place> {
        self.unused().find_map(|(first, span)| {
            let start = span.words.start;
            if !form.starts_with(&self.words[start..], label) {
                return None;
            }
            let mut following = self.spans[first..].iter();
            let count = following.position(|span| span.words.end == start + label.len())? + 1;
            let spans = &self.spans[first..first + count];
            let is_free = spans.iter().all(|span| !span.is_used);
            (is_free && spans.iter().any(|span| !span.is_grammar)).then_some(first..first + count)
        })
    }

    /// The first unused place that stands for the same thing as `label`, in whichever language.
    pub fn find_meaning(&self, label: &[Word]) -> Option<Place> {
        let same: Vec<Meaning> = meanings_of(label).collect();
        let means_it = |span: &Span| span.meanings.iter().any(|meaning| same.contains(meaning));
        let (at, _) = self.unused().find(|(_, span)| means_it(span))?;
        Some(at..at + 1)
    }

    /// The text at `place`, as it was typed.
    pub fn at(&self, place: &Place) -> &'a str {
        &self.text[self.bytes(place)]
    }

    fn bytes(&self, place: &Place) -> Range<usize> {
        let first = &self.words[self.spans[place.start].words.start];
        let last = &self.words[self.spans[place.end - 1].words.end - 1];
        first.range.start..last.range.end
    }

    fn unused(&self) -> impl Iterator<Item = (usize, &Span)> {
        self.spans
            .iter()
            .enumerate()
            .filter(|(_, span)| !span.is_used)
    }
}

/// The phrases of the vocabulary that `words` begin with.
fn phrases_at(words: &[Word]) -> Vec<&'static Phrase> {
    let fits = |phrase: &&Phrase| {
        let first = &phrase.words[0].folded;
        // "Notes" is the plural of "note", but "these" is none of "the".
        let is_invariable = phrase.meaning.can_be_passed_over()
            && (phrase.meaning != Meaning::Polite || first.len() <= 3);
        Form::Inflected.starts_with(words, &phrase.words)
            && (!is_invariable || *first == words[0].folded)
    };
    PHRASES.iter().filter(fits).collect()
}

/// The language in which most words begin a phrase. Of equals, the first counts.
fn language(starting: &[Vec<&Phrase>]) -> &'static str {
    let votes = |language: &&str| {
        let is_known = |phrases: &&Vec<&Phrase>| phrases.iter().any(|it| it.language == *language);
        std::cmp::Reverse(starting.iter().filter(is_known).count())
    };
    LANGUAGES
        .into_iter()
        .min_by_key(votes)
        .unwrap_or(LANGUAGES[0])
}

fn is_hangul(c: char) -> bool {
    matches!(c, '가'..='힣')
}

/// Whether the word at `at` is a Korean syllable that follows another without a space.
fn continues_korean_word(text: &str, words: &[Word], at: usize) -> bool {
    words[at].folded.starts_with(is_hangul) && text[..words[at].range.start].ends_with(is_hangul)
}

/// Whether it is a syllable of a Japanese or Korean particle or ending.
fn is_ending(text: &str, word: &Word) -> bool {
    let (before, after) = (&text[..word.range.start], &text[word.range.end..]);
    if !word.folded.starts_with(is_hiragana) {
        let follows_word = before.ends_with(char::is_alphanumeric);
        return follows_word && word.folded.starts_with(|c| KOREAN_ENDINGS.contains(c));
    }
    // Between two の stands a noun, as in Idaのねこの名前.
    let follows_owner = before
        .chars()
        .rev()
        .take_while(|c| is_hiragana(*c))
        .any(|c| c == 'の');
    let precedes_owned = after
        .chars()
        .take_while(|c| is_hiragana(*c))
        .any(|c| c == 'の');
    !(follows_owner && precedes_owned)
}

fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ん')
}
