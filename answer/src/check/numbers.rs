//! Numbers by their value, so that `1,200`, `1200`, `twelve hundred` and `一千二百` agree.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use notegraph_text::fold;
use regex::Regex;

use super::reading::{Reading, Script};

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const KOREAN: &str = "영 한 두 세 네 다섯 여섯 일곱 여덟 아홉 열 열한 열두";
const ROMAN: &str = "- i ii iii iv v vi vii viii ix x";
const HAN_DIGITS: &str = "零一二三四五六七八九";
pub(super) const MONTHS: &str =
    "january february march april may june july august september october november december";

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
    ("fortnight", 14.0),
    ("half", 50.0),
    ("half", 30.0),
    ("century", 100.0),
    ("하루", 1.0),
    ("이틀", 2.0),
    ("사흘", 3.0),
    ("나흘", 4.0),
];

struct Mention {
    range: Range<usize>,
    /// Each way to read it.
    values: Vec<f64>,
    /// Small numbers in words are often the writer's own count, or no number at all: "one of them".
    is_loose: bool,
}

/// The numbers in `said` that `passage` lacks, as they were written.
pub(super) fn missing<'a>(said: &'a Reading, passage: &Reading) -> Vec<&'a str> {
    let ours = mentions(said);
    let theirs = mentions(passage);
    let implied = passage.tokens.iter().flat_map(|token| {
        let is_month = |month: &str| token.folded.len() >= 3 && month.starts_with(&token.folded);
        let month = MONTHS
            .split(' ')
            .position(is_month)
            .filter(|_| passage.surface(token).starts_with(char::is_uppercase));
        let roman = position(ROMAN, &token.folded)
            .filter(|_| passage.surface(token).chars().all(char::is_uppercase));
        let words = IMPLIED
            .iter()
            .filter(|(word, _)| token.key == *word || token.folded == *word)
            .map(|(_, value)| *value);
        words
            .chain(month.map(|month| month as f64 + 1.0))
            .chain(roman)
    });
    let values = |mentions: &[Mention]| {
        mentions
            .iter()
            .flat_map(|mention| mention.values.clone())
            .collect::<Vec<_>>()
    };
    let known: HashSet<i128> = values(&theirs)
        .into_iter()
        .chain(implied)
        .map(exact)
        .collect();
    let repeated: HashSet<i128> = values(&ours).into_iter().map(exact).collect();
    let counts_otherwise = |mention: &Mention| {
        let mut others = theirs.iter().filter(|other| {
            !other
                .values
                .iter()
                .any(|value| repeated.contains(&exact(*value)))
        });
        others.any(|other| {
            counted(said, mention, 3)
                .any(|ours| counted(passage, other, 5).any(|theirs| ours == theirs))
        })
    };
    ours.iter()
        .filter(|mention| {
            !mention
                .values
                .iter()
                .any(|value| known.contains(&exact(*value)))
        })
        .filter(|mention| !mention.is_loose || counts_otherwise(mention) && mention.values != [1.0])
        .map(|mention| &said.text[mention.range.clone()])
        .collect()
}

/// Whether `text` has the number that is `written` so, in any form.
pub(super) fn holds(text: &Reading, written: &str) -> bool {
    let value = exact(readings(&fold(written))[0]);
    mentions(text)
        .iter()
        .any(|mention| mention.values.iter().any(|theirs| exact(*theirs) == value))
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
        HAN_DIGITS
            .chars()
            .position(|digit| word.starts_with(digit))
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
        ];
        Regex::new(&format!("(?im){}", patterns.join("|"))).expect("the patterns are valid")
    });
    let mention = |found: regex::Match| {
        let written = found.as_str().trim();
        let before = &text.text[..found.start()];
        let after = &text.text[found.end()..];
        let mut values = readings(&fold(written));
        let hour = values[0];
        let is_time = after.starts_with([':', '시', '点'])
            || ["pm", "p.m"]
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
        let is_loose = !written.starts_with(|c: char| c.is_ascii_digit()) && hour <= 10.0
            || hour == 0.0 && before.ends_with(':');
        let start = found.end() - found.as_str().trim_start().len();
        Mention {
            range: start..start + written.len(),
            values,
            is_loose,
        }
    };
    NUMBER.find_iter(&text.text).map(mention).collect()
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
