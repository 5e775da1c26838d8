//! The kind of thing that a question asks for, where its words say so.

use std::ops::Range;

use jiff::civil::Date;
use notegraph_text::dates::{Order, period_in};
use notegraph_text::{fold, is_cjk};

use crate::evidence::keywords::{find, spaced_key};

/// Each is looked for as whole words, or in Chinese, Japanese and Korean anywhere.
const ASKS_DATE: &str = "when|what date|which date|what day|which day|what year|which year|what time|what month|\
    wann|welchem tag|cuando|que dia|que fecha|quand|quel jour|quelle date|когда|какого числа|\
    언제|며칠|몇 년|いつ|何日|何時|何年|什么时候|何时|哪天|哪一年|哪年|几号";
const ASKS_NUMBER: &str = "how many|how much|how long|how old|how far|how often|how big|how large|how tall|\
    how high|how hot|how cold|how heavy|size|temperature|dose|weight|population|wie viel|wie viele|wie lange|\
    wie hoch|wie alt|cuanto|cuanta|cuantos|cuantas|combien|сколько|몇|얼마나|いくつ|どのくらい|多少|多久|多长|几";
const ASKS_PRICE: &str = "price|cost|costs|pay|paid|charge|charging|fee|rent|kostet|kosten|preis|cuesta|costo|\
    precio|coute|prix|стоит|стоил|стоила|стоили|цена|얼마야|얼마예|얼마였|얼마지|가격|いくら|値段|多少钱|价格";
const ASKS_CODE: &str = "number|code|pin|phone|mobile|combination|nummer|telefonnummer|numero|codigo|telefono|\
    номер|код|телефон|번호|番号|号码";
const CURRENCY_SIGNS: [char; 10] = ['$', '£', '€', '¥', '₩', '₽', '₹', '원', '円', '元'];
const CURRENCIES: &str = "euro|euros|eur|dollars|usd|aud|cad|pounds|quid|gbp|chf|francs|kr|yen|won|rub|руб|рублей|块|free";
const MIN_CODE_DIGITS: usize = 3;
const ASKS_NAME: &str = "who|whom|where|name|called|wer|wen|wo|heisst|quien|donde|llama|qui|appelle|\
    кто|где|зовут|누구|어디|이름|성함|誰|どこ|名前|谁|哪里|名字";
/// Numbers that are written as words, in the same languages.
const NUMBERS: &str = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|\
    twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|dozen|hundred|thousand|once|\
    million|twice|half|zwei|drei|vier|funf|sechs|zehn|dos|tres|cuatro|cinco|seis|deux|trois|quatre|cinq|\
    два|две|три|четыре|пять|两|二|三|四|五|六|七|八|九|十|百|千|万|십|백|천|시간";
const MIN_YEAR_DIGITS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Asked {
    Date,
    Number,
    Price,
    /// A phone, booking or serial number.
    Code,
    Name,
}

impl Asked {
    /// The one whose words come first. "Who" and "when" also open clauses, so they count only at either end.
    pub fn by(question: &str) -> Option<Self> {
        let key = spaced_key(question);
        let kinds = [
            (ASKS_DATE, Self::Date),
            (ASKS_NUMBER, Self::Number),
            (ASKS_CODE, Self::Code),
            (ASKS_NAME, Self::Name),
        ];
        let first_of = |(phrases, kind): (&str, Self)| {
            let opens_clause = |phrase: &str, at: usize| {
                ["who", "where", "when", "qui"].contains(&phrase)
                    && at > 0
                    && !key.trim_end().ends_with(phrase)
            };
            let places = phrases
                .split('|')
                .filter_map(|it| find(&key, it).filter(|&at| !opens_clause(it, at)));
            Some((places.min()?, kind))
        };
        let first = kinds
            .into_iter()
            .filter_map(first_of)
            .min_by_key(|(at, _)| *at);
        let first = first.map(|(_, kind)| kind);
        // "Did I pay?" asks for no price, and "what did I pay?" does.
        let is_open = first == Some(Self::Number) || first.is_none() && !is_yes_or_no(&key);
        let asks_price = is_open && first_of((ASKS_PRICE, Self::Price)).is_some();
        if asks_price { Some(Self::Price) } else { first }
    }

    /// Whether it is written in digits.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Price | Self::Code)
    }

    /// Whether `text` has such a thing that the `question` does not.
    pub fn is_in(self, text: &str, question: &str) -> bool {
        let question = fold(question);
        let is_new = |word: &&str| !question.contains(&*fold(word));
        let date = date_range(text);
        let undated = date.clone().map_or_else(
            || text.to_owned(),
            |it| [&text[..it.start], &text[it.end..]].join(" "),
        );
        let mut numbers = undated.split(|c: char| !c.is_numeric()).filter(is_new);
        let has_one_of = |words: &str| {
            let key = spaced_key(text);
            words.split('|').any(|word| find(&key, word).is_some())
        };
        match self {
            Self::Date => {
                date.is_some()
                    || numbers.any(|number| number.len() == MIN_YEAR_DIGITS)
                    || has_time(text)
            }
            Self::Number => numbers.next().is_some() || has_one_of(NUMBERS),
            Self::Price => {
                text.contains(CURRENCY_SIGNS)
                    || has_one_of(CURRENCIES)
                    || numbers.any(|it| it.len() >= MIN_CODE_DIGITS)
            }
            Self::Code => numbers.map(str::len).sum::<usize>() >= MIN_CODE_DIGITS,
            Self::Name => {
                let mut words = text
                    .split(|c: char| !c.is_alphabetic())
                    .skip(1)
                    .filter(is_new);
                words.any(|word| word.starts_with(|c: char| c.is_uppercase() || is_cjk(c)))
            }
        }
    }
}

/// Where `text` names a day or a period.
pub(super) fn date_range(text: &str) -> Option<Range<usize>> {
    const ANY_DAY: Date = Date::constant(2000, 1, 1);
    Some(period_in(text, ANY_DAY, Order::DayFirst)?.range)
}

fn has_time(text: &str) -> bool {
    let is_time = |it: &[u8]| matches!(it, [hour, b':' | b'.', minute] if hour.is_ascii_digit() && minute.is_ascii_digit());
    text.as_bytes().windows(3).any(is_time)
}

fn is_yes_or_no(key: &str) -> bool {
    ["did", "do", "does", "have", "has", "is", "was"]
        .iter()
        .any(|verb| find(key, verb) == Some(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_question_word_tells_the_kind() {
        let cases = [
            ("¿Cuándo es el cumpleaños de Ida?", Some(Asked::Date)),
            ("Wie viel kostet das?", Some(Asked::Price)),
            ("Did I pay the fine?", None),
            ("How many came when it rained?", Some(Asked::Number)),
            ("会議はどこですか", Some(Asked::Name)),
            ("What does the man who came like?", None),
        ];
        for (question, kind) in cases {
            assert_eq!(Asked::by(question), kind, "{question}");
        }
        assert!(Asked::Number.is_in("It took six weeks", "how long"));
        assert!(!Asked::Code.is_in("His flight lands on 11 February 2027", "flight number"));
        assert!(!Asked::Number.is_in("Room 12 is cold", "how warm is room 12"));
    }
}
