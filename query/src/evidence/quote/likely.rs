//! Which sentences are likely to hold the answer.
//!
//! The weights are a multinomial logistic regression, fitted to questions whose answers are known.

use std::sync::LazyLock;

use notegraph_text::{is_cjk, name_key};
use regex::Regex;

use super::SOURCES;
use super::reading::{MAX_SENTENCE_CHARS, Sentence};
use crate::evidence::Evidence;
use crate::evidence::subject::Subject;
use crate::view::View;
use crate::{Engine, Result};

/// A sentence this much less likely than the likeliest is padding.
const LEAST_ODDS: f32 = 0.03;

/// What speaks for a sentence, each from 0 to 1.
struct Signs {
    /// How well its passage fits the question.
    fit: f32,
    /// One over its passage's rank.
    rank: f32,
    /// The share of the question that it has.
    words: f32,
    /// The share that it has and its note's title and heading lack.
    own_words: f32,

    /// The share of the question that it has and the best other note lacks.
    missing_words: f32,
    /// Whether it opens its passage.
    opens: f32,
    /// Whether it names another of the best notes.
    leads_on: f32,
    /// Whether another of the best notes names its note, and the question does not.
    led_to: f32,
    /// Whether it has a date, number or name, when the question asks for one.
    has_kind: f32,
    /// Whether it is a scrap, less the share of the question that it has.
    is_scrap: f32,
    /// Its length, against the longest allowed, on a scale of logarithms.
    length: f32,
}

impl Signs {
    fn odds(&self) -> f32 {
        let weighted = [
            7.2 * self.fit,
            0.6 * self.rank,
            -1.5 * self.words,
            4.5 * self.own_words,
            2.2 * self.missing_words,
            0.9 * self.opens,
            -0.7 * self.leads_on,
            1.2 * self.led_to,
            2.3 * self.has_kind,
            1.1 * self.length,
            // Set by hand: the labelled sets are prose, with hardly a scrap to learn from.
            -2.5 * self.is_scrap,
        ];
        weighted.iter().sum::<f32>().exp()
    }
}

impl Engine {
    /// The sentences worth quoting, those that promise most for their length first.
    pub(super) fn likeliest(&self, evidence: &Evidence, all: &[Sentence]) -> Result<Vec<usize>> {
        let subject = Subject::of(&View::of(self)?, &evidence.subject);
        let sources = &evidence.sources[..evidence.sources.len().min(SOURCES)];
        let in_caption: Vec<Vec<bool>> = sources
            .iter()
            .map(|source| subject.held_by(&source.caption()))
            .collect();
        let in_source: Vec<Vec<bool>> = sources
            .iter()
            .map(|source| subject.held_by(&source.text))
            .collect();
        let keys: Vec<String> = sources
            .iter()
            .map(|source| spaced_key(&source.text))
            .collect();
        let names: Vec<String> = sources
            .iter()
            .map(|source| spaced_key(source.title.split(" (").next().unwrap_or_default()))
            .collect();
        let (asked, kind) = (
            spaced_key(&evidence.subject),
            Kind::asked_by(&evidence.subject),
        );
        let weigh = |sentence: &Sentence| {
            let (at, has) = (sentence.source, subject.held_by(&sentence.text));
            let others = || {
                (0..sources.len())
                    .filter(|&other| sources[other].path != sources[at].path)
                    .take(3)
            };
            let own_words = subject.share(|term| has[term] && !in_caption[at][term]);
            let best_other = others().next().map(|other| &in_source[other]);
            let key = spaced_key(&sentence.text);
            let signs = Signs {
                fit: evidence.fit.get(at).copied().unwrap_or_default(),
                rank: 1.0 / (1 + at) as f32,
                words: subject.share(|term| has[term] || in_caption[at][term]),
                own_words,

                missing_words: subject
                    .share(|term| has[term] && best_other.is_none_or(|other| !other[term])),
                opens: f32::from(sentence.position == 0),
                leads_on: f32::from(others().any(|other| {
                    key.contains(&names[other]) && !names[at].contains(&names[other])
                })),
                led_to: f32::from(
                    !asked.contains(&names[at])
                        && others().any(|other| keys[other].contains(&names[at])),
                ),
                has_kind: f32::from(kind.is_some_and(|kind| kind.is_in(&sentence.text, &asked))),
                is_scrap: f32::from(sentence.is_scrap) * (1.0 - own_words),
                length: (sentence.text.chars().count() as f32).ln()
                    / (MAX_SENTENCE_CHARS as f32).ln(),
            };
            signs.odds()
        };
        let odds: Vec<f32> = all.iter().map(weigh).collect();
        let best = odds.iter().copied().fold(0.0, f32::max);
        let promise = |at: usize| {
            if odds[at] == best {
                f32::MAX
            } else {
                odds[at] / (all[at].text.chars().count() + 100) as f32
            }
        };
        let mut order: Vec<usize> = (0..all.len())
            .filter(|&at| odds[at] >= best * LEAST_ODDS)
            .collect();
        order.sort_by(|&a, &b| promise(b).total_cmp(&promise(a)));
        // "To do so:" is no answer without the steps that follow it, nor is a question.
        let with_steps = |at: usize| {
            let steps = (at + 1..all.len()).take_while(move |&next| {
                all[at].text.ends_with([':', '：', '?', '？']) && all[next].source == all[at].source
            });
            std::iter::once(at).chain(steps.take(4))
        };
        Ok(order.into_iter().flat_map(with_steps).collect())
    }
}

/// Words that can be looked for in one another, whole.
fn spaced_key(text: &str) -> String {
    let key = name_key(text);
    if key.contains(is_cjk) {
        key
    } else {
        format!(" {key} ")
    }
}

/// The kind of thing that a question asks for, where it says.
#[derive(Clone, Copy)]
enum Kind {
    Date,
    Number,
    Name,
}

impl Kind {
    fn asked_by(question: &str) -> Option<Self> {
        static ASKS: LazyLock<[(Regex, Kind); 3]> = LazyLock::new(|| {
            let asks = [
                (
                    r"^\s*when |when (was|did|is|were|will|do|does) |(what|which) (year|date|day|month|decade|century|time)|언제|몇 년|何时|什么时候|哪一?年",
                    Kind::Date,
                ),
                (
                    r"how (many|much|long|old|far|often|big|large|tall|high|hot)|population|what (number|size|age|temperature)|몇|얼마|多少|多[长大久远]|几",
                    Kind::Number,
                ),
                (
                    r"^\s*(who|where) |(who|whom|where)[\s?]*$|, (who|where) |name of",
                    Kind::Name,
                ),
            ];
            asks.map(|(source, kind)| {
                (
                    Regex::new(&format!("(?i){source}")).expect("the pattern is valid"),
                    kind,
                )
            })
        });
        ASKS.iter()
            .find(|(pattern, _)| pattern.is_match(question))
            .map(|(_, kind)| *kind)
    }

    /// Whether `sentence` has such a thing that the question, given as its `asked` key, does not.
    fn is_in(self, sentence: &str, asked: &str) -> bool {
        static SHAPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let shapes = [
                "[12][0-9]{3}|[0-9]+(?:th|st|nd|rd|:[0-9]{2}| ?[년월일年月日])|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|June|July|August|September|October|November|December",
                r"[0-9][0-9,.]*|(?-u:\b)(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred|thousand|million|twice)(?-u:\b)|[两二三四五六七八九十百千万]",
                r" \p{Lu}\p{Ll}+",
            ];
            shapes.map(|source| Regex::new(source).expect("the pattern is valid"))
        });
        SHAPES[self as usize]
            .find_iter(sentence)
            .any(|found| !asked.contains(&name_key(found.as_str())))
    }
}
