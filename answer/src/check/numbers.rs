//! Numbers by their value, so that `1,200`, `1200`, `twelve hundred` and `一千二百` agree.

use std::ops::Range;
use std::sync::LazyLock;

use notegraph_text::dates::month_named;
use notegraph_text::fold;
use regex::Regex;

use super::language::Tongue;
use super::reading::{Reading, Script};

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const KOREAN: &str = "영 한 두 세 네 다섯 여섯 일곱 여덟 아홉 열 열한 열두";
const SINO_KOREAN_DIGITS: &str = "영일이삼사오육칠팔구";
const ROMAN: &str = "- i ii iii iv v vi vii viii ix x";
const HAN_DIGITS: &str = "零一二三四五六七八九";

/// Words that stand for a number without being read as a claim of one.
const IMPLIED: &[(&str, f64)] = &[
    ("once", 1.0),
    ("single", 1.0),
    ("twice", 2.0),
    ("both", 2.0),
    ("pair", 2.0),
    ("double", 2.0),
    ("duo", 2.0),
    ("trio", 3.0),
    ("week", 7.0),
    ("decade", 10.0),
    ("noon", 12.0),
    ("tenner", 10.0),
    ("fiver", 5.0),
    ("fortnight", 14.0),
    ("half", 50.0),
    ("half", 30.0),
    ("media", 30.0),
    ("century", 100.0),
    ("百", 100.0),
    ("千", 1000.0),
    ("하루", 1.0),
    ("이틀", 2.0),
    ("사흘", 3.0),
    ("나흘", 4.0),
];

/// The most words of one number in another language than English, as in "treinta y cinco".
const MAX_NUMBER_WORDS: usize = 4;
/// Up to this, a number in words may be the writer's own count, or no number at all: "one of them".
const MAX_LOOSE: f64 = 10.0;
/// How many words after a number may say what it counts.
const UNIT_REACH: usize = 4;
const JAPANESE_COUNTERS: [char; 13] = [
    '個', '人', '年', '月', '日', '円', '回', '分', '時', '歳', '枚', '本', '度',
];
const CURRENCIES: [&str; 6] = ["$", "£", "€", "¥", "₩", "₹"];

/// A number in a text.
pub(super) struct Mention {
    pub range: Range<usize>,
    /// Each way to read it.
    values: Vec<f64>,
    /// Its parts, if it may be a date or a time such as `16.11.2031`.
    parts: Vec<f64>,
    is_loose: bool,
    /// Whether it stands where a passage has another number, so that it is no count of the writer's.
    pub displaces_another: bool,
}

impl Mention {
    /// The sign of its currency, else the word after it, else nothing.
    pub fn unit<'a>(&self, text: &'a Reading) -> &'a str {
        let before = text.text[..self.range.start].trim_end();
        let after = text.text[self.range.end..].trim_start();
        let sign = CURRENCIES
            .into_iter()
            .find(|sign| before.ends_with(sign) || after.starts_with(sign));
        sign.or(counted(text, self, 1).next()).unwrap_or_default()
    }

    pub fn is_among(&self, values: &[f64]) -> bool {
        let is_there = |ours: &f64| values.iter().any(|theirs| exact(*theirs) == exact(*ours));
        self.values.iter().any(is_there)
            || !self.parts.is_empty() && self.parts.iter().all(is_there)
    }
}

/// The numbers in `said` that neither `passages` nor `others` have.
pub(super) fn missing(said: &Reading, passages: &[&Reading], others: &[&Reading]) -> Vec<Mention> {
    let mut ours = mentions(said);
    if ours.is_empty() {
        return ours;
    }
    let repeated: Vec<f64> = ours.iter().flat_map(|ours| ours.values.clone()).collect();
    let known = values_in(&[passages, others].concat());
    ours.retain(|ours| !ours.is_among(&known));
    let mut left_out = Vec::new();
    for &passage in passages.iter().filter(|_| !ours.is_empty()) {
        let theirs = mentions(passage).into_iter();
        left_out.extend(
            theirs
                .filter(|it| !it.is_among(&repeated))
                .map(|it| (passage, it)),
        );
    }
    ours.retain_mut(|ours| {
        let counts_the_same = |reach, (passage, theirs): &(&Reading, Mention)| {
            counted(said, ours, reach)
                .any(|unit| counted(passage, theirs, reach).any(|it| it == unit))
        };
        let may_be_translated = |(passage, theirs): &(&Reading, Mention)| {
            said.is_translation_of(passage) && theirs.is_loose && theirs.values[0] > 1.0
        };
        // A small number in words is wrong only where it seems to take the place of another.
        let is_suspect = left_out
            .iter()
            .any(|it| counts_the_same(UNIT_REACH, it) || may_be_translated(it));
        ours.displaces_another = left_out.iter().any(|it| counts_the_same(1, it));
        // "The two of you" counts nothing.
        let counts_something = counted(said, ours, 1).next().is_some();
        !ours.is_loose || ours.values[0] > 1.0 && is_suspect && counts_something
    });
    ours
}

/// The numbers in `said` that `texts` have too, each with its [unit](Mention::unit).
pub(super) fn held<'a>(said: &'a Reading, texts: &[&Reading]) -> Vec<(f64, &'a str)> {
    let known = values_in(texts);
    let mentions = mentions(said).into_iter();
    let held = mentions.filter(|mention| mention.is_among(&known));
    held.map(|mention| (mention.values[0], mention.unit(said)))
        .collect()
}

/// Whether `said` gives a number that a passage would hardly have by chance.
pub(super) fn has_telling_one(said: &Reading) -> bool {
    mentions(said)
        .iter()
        .any(|mention| mention.values[0] > MAX_LOOSE)
}

/// Every number that `texts` give, or that one of their words stands for.
pub(super) fn values_in(texts: &[&Reading]) -> Vec<f64> {
    let mut values = Vec::new();
    for text in texts {
        for mention in mentions(text) {
            values.extend(mention.values.into_iter().chain(mention.parts));
        }
        for token in &text.tokens {
            let is_upper_case = text.surface(token).chars().all(char::is_uppercase);
            let is_implied = |word: &str| token.key == word || token.folded == word;
            let implied = IMPLIED.iter().filter(|(word, _)| is_implied(word));
            values.extend(implied.map(|(_, value)| *value));
            values.extend(month_named(text.surface(token)).map(f64::from));
            values.extend(position(ROMAN, &token.folded).filter(|_| is_upper_case));
        }
    }
    values
}

/// The words just after a number, which say what it counts.
fn counted<'a>(
    text: &'a Reading,
    mention: &Mention,
    reach: usize,
) -> impl Iterator<Item = &'a str> {
    let after = text
        .tokens
        .partition_point(|token| token.range.start < mention.range.end);
    let next = text.tokens[after..]
        .iter()
        .take(reach)
        .filter(|token| token.weight > 0.0 || token.script == Script::Hangul);
    next.map(|token| {
        if token.script == Script::Hangul {
            &token.key[..token.key.ceil_char_boundary(1)]
        } else {
            &token.key
        }
    })
}

fn exact(value: f64) -> i128 {
    (value * 1e6).round() as i128
}

fn position(list: &str, word: &str) -> Option<f64> {
    list.split(' ')
        .position(|known| known == word)
        .map(|at| at as f64)
}

fn scale(word: &str) -> Option<f64> {
    Some(match word {
        "十" | "십" => 10.0,
        "dozen" => 12.0,
        "hundred" | "百" | "백" => 1e2,
        "thousand" | "k" | "千" | "천" => 1e3,
        "万" | "萬" | "만" => 1e4,
        "million" | "m" => 1e6,
        "亿" | "億" | "억" => 1e8,
        "billion" | "bn" => 1e9,
        "trillion" | "조" => 1e12,
        _ => return None,
    })
}

fn small(word: &str) -> Option<f64> {
    let han = || {
        let place = |digits: &str| digits.chars().position(|digit| word.starts_with(digit));
        place(HAN_DIGITS)
            .or(place(SINO_KOREAN_DIGITS))
            .map(|at| at as f64)
    };
    let tens = || position(TENS, word).map(|at| (at + 2.0) * 10.0);
    let variant = || match word {
        "两" | "兩" => Some(2.0),
        "〇" => Some(0.0),
        _ => None,
    };
    [UNITS, ORDINALS, KOREAN]
        .iter()
        .find_map(|list| position(list, word))
        .or_else(tens)
        .or_else(han)
        .or_else(variant)
}

fn mentions(text: &Reading) -> Vec<Mention> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let digits = "[0-9０-９]+(?:[.,][0-9]+)*";
        let word =
            format!("{UNITS} {ORDINALS} {TENS} hundred thousand million billion trillion dozen")
                .replace(' ', "|");
        let patterns = [
            format!(
                "{digits}(?:(?: ?[万萬亿億]|[十百千십백천만억조])[十百千万萬亿億십백천만억조]*(?: ?{digits}[十百千万萬亿億십백천만억]+)*(?:[0-9]+| [0-9]{{3,4}})?| ?(?:thousand|million|billion|trillion|bn|k|m)(?-u:\\b))?"
            ),
            format!("(?-u:\\b)(?:{word})(?-u:\\b)(?:[ -](?:{word})(?-u:\\b))*"),
            format!("[{HAN_DIGITS}〇两兩十][{HAN_DIGITS}〇两兩十百千万萬亿億]*"),
            format!("(?:^| )(?:{}) ", KOREAN.replace(' ', "|")),
            "(?:^| )[일이삼사오육칠팔구][십백천][일이삼사오육칠팔구십백]* ".into(),
        ];
        Regex::new(&format!("(?im){}", patterns.join("|"))).expect("the patterns are valid")
    });
    let mention = |found: regex::Match| {
        let written = found.as_str().trim();
        let before = &text.text[..found.start()];
        let after = &text.text[found.end()..];
        let mut values = readings(&fold(written));
        let hour = values[0];
        let is_time = after.starts_with([':', '시', '点', '時'])
            || ["pm", "p.m", "uhr", "Uhr", "h ", "h,", "h."]
                .iter()
                .any(|mark| after.trim_start().starts_with(mark));
        if is_time && hour <= 24.0 {
            values.push((hour + 12.0) % 24.0);
        }
        // The end of a range of years, as in 1914–18, is the whole year.
        if let Some(start) = before.strip_suffix(['–', '-']).and_then(|before| {
            before
                .get(before.len().checked_sub(4)?..)?
                .parse::<f64>()
                .ok()
        }) {
            values.extend((written.len() == 2).then(|| (start / 100.0).floor() * 100.0 + hour));
        }
        let is_in_words = !written.starts_with(|c: char| c.is_ascii_digit());
        // Japanese names are written with the characters of numbers too.
        let may_be_name = text.tongue == Tongue::JAPANESE && !after.starts_with(JAPANESE_COUNTERS);
        let is_loose = is_in_words && (hour <= MAX_LOOSE || may_be_name)
            || hour == 0.0 && before.ends_with(':');
        let is_date_or_time = match written.matches('.').count() {
            0 => false,
            1 => is_time || text.tongue == Tongue::GERMAN && after.starts_with('.'),
            _ => written
                .rsplit('.')
                .next()
                .is_some_and(|year| year.len() == 4),
        };
        let parts = written.split('.').filter(|_| is_date_or_time);
        let start = found.end() - found.as_str().trim_start().len();
        Mention {
            range: start..start + written.len(),
            values,
            parts: parts.filter_map(|part| part.parse().ok()).collect(),
            is_loose,
            displaces_another: false,
        }
    };
    let mut mentions: Vec<Mention> = NUMBER.find_iter(&text.text).map(mention).collect();
    mentions.extend(in_other_languages(text));
    mentions.sort_by_key(|mention| mention.range.start);
    mentions
}

/// The numbers that are spelt out in German, Spanish, French and the like.
fn in_other_languages(text: &Reading) -> Vec<Mention> {
    let language = text2num::get_interpreter_for(text.tongue.0);
    let Some(language) = language.filter(|_| text.tongue != Tongue::ENGLISH) else {
        return Vec::new();
    };
    let value_of = |range: &Range<usize>| {
        let words = text.text[range.clone()].to_lowercase();
        let digits = text2num::text2digits(&words, &language).ok()?;
        // An ordinal keeps its ending. In words it is mostly the writer's own order, and is left out.
        digits.parse::<u64>().ok().map(|value| value as f64)
    };
    let mut mentions: Vec<Mention> = Vec::new();
    for (at, first) in text.tokens.iter().enumerate() {
        let is_taken = mentions
            .last()
            .is_some_and(|last| first.range.start < last.range.end);
        if is_taken || value_of(&first.range).is_none() {
            continue;
        }
        let ends = text.tokens[at..].iter().take(MAX_NUMBER_WORDS).rev();
        let mut ranges = ends.map(|last| first.range.start..last.range.end);
        mentions.extend(ranges.find_map(|range| {
            let value = value_of(&range)?;
            Some(Mention {
                range,
                values: vec![value],
                parts: Vec::new(),
                is_loose: value <= MAX_LOOSE,
                displaces_another: false,
            })
        }));
    }
    mentions
}

/// The values that a folded number may have, the likeliest first.
fn readings(written: &str) -> Vec<f64> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("[0-9][0-9.,]*|[a-z]+|다섯|여섯|일곱|여덟|아홉|열한|열두|[^ -]")
            .expect("the pattern is valid")
    });
    let pieces: Vec<&str> = PIECE
        .find_iter(written)
        .map(|piece| piece.as_str())
        .collect();
    let mut total = 0.0;
    let mut section = 0.0;
    let mut current = 0.0;
    for piece in &pieces {
        if let Some(scale) = scale(piece) {
            let is_bare = section + current == 0.0 || scale < 1e4 && current == 0.0;
            current = if is_bare { 1.0 } else { current };
            // Chinese and Korean group by ten thousands, English by thousands.
            if scale >= 1e4 || piece.is_ascii() && scale >= 1e3 {
                (total, section) = (total + (section + current) * scale, 0.0);
            } else {
                section += current * scale;
            }
            current = 0.0;
        } else {
            let value = small(piece)
                .or_else(|| piece.replace(',', "").parse().ok())
                .unwrap_or_default();
            // Years are written digit by digit: 一九八九.
            current = if piece.is_ascii() {
                current + value
            } else {
                current * 10.0 + value
            };
        }
    }
    let mut values = vec![total + section + current];
    let digits = pieces.first().copied().unwrap_or_default();
    if digits.matches('.').count() > 1 {
        // A version or a date, which agrees only with itself.
        values[0] = digits.split('.').fold(0.0, |value, part| {
            value * 1000.0 + part.parse().unwrap_or(0.0)
        });
    }
    // `1.222,5` is how much of Europe writes 1,222.5, and the `m` in `5 m` may be metres.
    let is_grouped = digits.split('.').skip(1).all(|group| {
        group
            .split(',')
            .next()
            .is_some_and(|group| group.len() == 3)
    });
    if is_grouped && (pieces.len() == 1 || written.ends_with(['m', 'k'])) {
        values.extend(digits.replace('.', "").replace(',', ".").parse::<f64>());
    }
    if written.ends_with(['m', 'k']) {
        values.extend(digits.replace(',', "").parse::<f64>());
    }
    values
}
