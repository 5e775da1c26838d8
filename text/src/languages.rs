//! The table of languages: each one's stemmer and function words.
//!
//! The stemmers are Snowball's. The function words are the lists of NLTK and, where it has none, of
//! Stopwords ISO, both through the `stop-words` crate.

use std::borrow::Cow;
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::folding::nfc;

/// No function word is longer.
const MAX_FUNCTION_WORD_BYTES: usize = 20;
/// Many languages share words of so few bytes, which therefore tell less.
const SHORT_WORD_BYTES: usize = 2;
const SHORT_WORD_VOTES: u32 = 1;
const WORD_VOTES: u32 = 2;
/// The votes that a language needs from words which are not English too. One word is never enough.
const MIN_VOTES: u32 = 3;
/// How much of a text decides its language.
const SAMPLE_BYTES: usize = 4096;

struct Entry {
    /// ISO 639-1.
    code: &'static str,
    /// Absent where the script alone picks the stemmer, or words are matched by their characters.
    stemmer: Option<Algorithm>,
    /// Whether it writes compounds as one word, and ordinal numbers with a full stop.
    joins_words: bool,
    /// Question words, modal verbs and the like, which the published list lacks.
    more_function_words: &'static str,
}

impl Entry {
    const fn new(code: &'static str) -> Self {
        Self {
            code,
            stemmer: None,
            joins_words: false,
            more_function_words: "",
        }
    }

    const fn stemmed(code: &'static str, stemmer: Algorithm) -> Self {
        Self {
            stemmer: Some(stemmer),
            ..Self::new(code)
        }
    }

    const fn compounding(code: &'static str, stemmer: Algorithm) -> Self {
        Self {
            joins_words: true,
            ..Self::stemmed(code, stemmer)
        }
    }

    const fn and(self, more_function_words: &'static str) -> Self {
        Self {
            more_function_words,
            ..self
        }
    }
}

/// Among languages with equal votes, the first wins.
static TABLE: [Entry; 29] = [
    Entry::new("en").and(
        "according across actually along already also although always among another anything \
         around cannot could either else even ever every get gets got however indeed instead let \
         many might much must neither onto others per please quite rather really shall simply \
         since something still therefore though thus upon us via vs whatever whenever whereas \
         whether whose within would yes yet",
    ),
    Entry::compounding("de", Algorithm::German).and(
        "ab beim darf etwa gibt habt immer mal mehr müssen schon seit sollen viele wann warum wem \
         wen wer wessen wieso wieviel woher wohin worden wurde wurden",
    ),
    Entry::stemmed("fr", Algorithm::French).and(
        "a aussi avoir cela cet cette chez combien comme comment donc dont elles faut leurs où \
         peut plus pourquoi quand quel quelle quelles quels quoi si tous tout très ça être",
    ),
    Entry::stemmed("es", Algorithm::Spanish).and(
        "cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo dónde puede puedo quién quiénes ser si",
    ),
    Entry::stemmed("pt", Algorithm::Portuguese).and("onde porque quais quanto quantos"),
    Entry::stemmed("it", Algorithm::Italian).and("cosa quando"),
    Entry::compounding("nl", Algorithm::Dutch).and("hoeveel waar waarom wanneer welke"),
    Entry::compounding("sv", Algorithm::Swedish),
    Entry::compounding("da", Algorithm::Danish),
    Entry::compounding("no", Algorithm::Norwegian),
    Entry::compounding("fi", Algorithm::Finnish),
    Entry::compounding("hu", Algorithm::Hungarian),
    Entry::stemmed("ca", Algorithm::Catalan),
    Entry::stemmed("ro", Algorithm::Romanian),
    Entry::stemmed("pl", Algorithm::Polish),
    Entry::stemmed("cs", Algorithm::Czech),
    Entry::stemmed("lt", Algorithm::Lithuanian),
    Entry::stemmed("tr", Algorithm::Turkish),
    Entry::stemmed("id", Algorithm::Indonesian),
    Entry::new("ru").and("каким каков какие какое каком какую моего моей моё мои почему сколько это"),
    Entry::stemmed("uk", Algorithm::Ukrainian),
    Entry::new("el"),
    Entry::new("ar"),
    Entry::stemmed("fa", Algorithm::Persian),
    Entry::new("he"),
    Entry::new("hi"),
    Entry::new("ja").and("いくら いつ だれ どう どれ なぜ 誰"),
    Entry::new("ko").and(
        "것은 것이 것을 것입니다 나는 내 내가 누구야 누구인가 누구인가요 대한 됩니다 되었다 된다 몇 \
         무엇인가 무엇인가요 무엇입니까 뭐 뭐야 뭔가요 언제야 언제인가 언제인가요 어디야 어디인가 \
         어디인가요 얼마야 위한 입니다 있는 있습니다 제가 하는 합니다 했다 했습니다",
    ),
    Entry::new("zh").and("什 些 会 可 将 并 所 要 都 中 有 个 们 请"),
];

/// The lists are in lower case and in NFC.
static FUNCTION_WORDS: LazyLock<FxHashMap<&str, Languages>> = LazyLock::new(|| {
    let mut table: FxHashMap<&str, Languages> = FxHashMap::default();
    table.reserve(10_000);
    for language in Language::all() {
        let entry = language.entry();
        // Some lists have digits and signs too.
        let published = stop_words::get(entry.code).iter().copied();
        let published = published.filter(|word| word.contains(char::is_alphabetic));
        for word in published.chain(entry.more_function_words.split_whitespace()) {
            table.entry(word).or_default().0 |= language.bit();
        }
    }
    table
});

/// A language of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Language(u8);

/// A set of languages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Languages(u32);

impl Language {
    /// The language of text whose language cannot be told.
    pub const ENGLISH: Self = Self(0);

    /// Every language of the table.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len() as u8).map(Self)
    }

    /// The language whose function words `text` has most of, unless it has too few to tell.
    pub fn of(text: &str) -> Option<Self> {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let mut votes = [0; TABLE.len()];
        let mut own_votes = [0; TABLE.len()];
        for word in sample.split(|c: char| !c.is_alphanumeric()) {
            let languages = Languages::with_function_word(word);
            let weight = match word.len() {
                ..=SHORT_WORD_BYTES => SHORT_WORD_VOTES,
                _ => WORD_VOTES,
            };
            let is_english = languages.contains(Self::ENGLISH);
            for language in languages.iter() {
                votes[language.index()] += weight;
                if !is_english || language == Self::ENGLISH {
                    own_votes[language.index()] += weight;
                }
            }
        }
        let likely = Self::all().filter(|language| own_votes[language.index()] >= MIN_VOTES);
        likely.min_by_key(|language| std::cmp::Reverse(votes[language.index()]))
    }

    /// Its ISO 639-1 code.
    pub fn code(self) -> &'static str {
        self.entry().code
    }

    /// Whether it writes compounds as one word.
    pub fn joins_words(self) -> bool {
        self.entry().joins_words
    }

    /// Whether it has a stemmer besides the one that its script gives every word.
    pub fn has_own_stemmer(self) -> bool {
        self.entry().stemmer.is_some()
    }

    /// The stem of a word as written, if it [has its own stemmer](Self::has_own_stemmer). A stemmer
    /// needs the accents.
    pub(crate) fn stem(self, word: &str) -> Option<String> {
        let stemmer = Stemmer::new(self.entry().stemmer?);
        Some(stemmer.stem(&nfc(word).to_lowercase()).into_owned())
    }

    fn entry(self) -> &'static Entry {
        &TABLE[self.index()]
    }

    fn index(self) -> usize {
        self.0.into()
    }

    fn bit(self) -> u32 {
        1 << self.0
    }
}

impl Languages {
    /// The languages in which `word`, as written, serves grammar alone.
    pub fn with_function_word(word: &str) -> Self {
        if word.is_empty() || word.len() > MAX_FUNCTION_WORD_BYTES {
            return Self::default();
        }
        let lower: Cow<str> = match word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            true => word.into(),
            false => nfc(word).to_lowercase().into(),
        };
        FUNCTION_WORDS.get(&*lower).copied().unwrap_or_default()
    }

    /// Whether `language` is among them.
    pub fn contains(self, language: Language) -> bool {
        self.0 & language.bit() != 0
    }

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Each of them, in the order of the table.
    pub fn iter(self) -> impl Iterator<Item = Language> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let next = (left != 0).then(|| Language(left.trailing_zeros() as u8))?;
            left &= !next.bit();
            Some(next)
        })
    }
}

impl FromIterator<Language> for Languages {
    fn from_iter<I: IntoIterator<Item = Language>>(languages: I) -> Self {
        Self(languages.into_iter().fold(0, |bits, it| bits | it.bit()))
    }
}

/// Stems a folded word. The script picks the stemmer, so a word stems alike in every note.
pub fn stem(folded: &str) -> Cow<'_, str> {
    let algorithm = match folded.chars().next() {
        Some('a'..='z') if folded.len() > 2 => Algorithm::English,
        Some('а'..='я') => Algorithm::Russian,
        Some('α'..='ω') => Algorithm::Greek,
        Some('\u{621}'..='\u{64A}') => Algorithm::Arabic,
        Some('\u{904}'..='\u{939}') => Algorithm::Hindi,
        _ => return folded.into(),
    };
    match Stemmer::new(algorithm).stem(folded) {
        stem if stem.is_empty() => folded.into(),
        stem => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_language_by_its_function_words() {
        let cases = [
            ("The war of the roses was long", Some("en")),
            ("Was ist in der Kaution enthalten?", Some("de")),
            ("Les chevaux sont dans le pré", Some("fr")),
            ("¿Dónde están las llaves del coche?", Some("es")),
            ("Não sei onde estão as chaves", Some("pt")),
            ("Когда мы были на даче?", Some("ru")),
            ("die hard", None),
            ("| 1 | 2 | 3 | 4 |", None),
            ("kiln schedule", None),
        ];
        for (text, code) in cases {
            assert_eq!(Language::of(text).map(Language::code), code, "{text}");
        }
    }
}
