//! The citation check: does each sentence of an answer stand on the passages that it cites?
//!
//! It compares words, numbers, names and negations, in code. It asks no chat model, so an answer
//! cannot talk its way past it; nor can it follow reasoning, so it finds slips and proves nothing.

mod claims;
mod names;
mod negation;
mod numbers;
mod reading;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::sync::LazyLock;

use notegraph_query::evidence::Source;
use notegraph_text::name_key;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::claims::CITATION;
use self::claims::{Claim, claims};
pub use self::claims::{cited_ids, finished_length};
use self::reading::Reading;

/// A sentence with this share of its words in the cited passages is taken to be about them.
const SUPPORTED: f32 = 0.5;
/// Under this share, closeness of meaning cannot make up for it.
const UNRELATED: f32 = 0.2;
/// A passage that was not cited and holds this much more of a sentence is the one that was meant.
const BETTER_BY: f32 = 0.25;
/// The [`Closeness`] of a free paraphrase, and of a translation.
const PARAPHRASED: f32 = 0.53;
const TRANSLATED: f32 = 0.25;

/// What is wrong with a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "CitationProblemKind")]
pub enum ProblemKind {
    /// It cites an id that no passage has.
    UnknownId,
    /// It links a note that does not exist.
    UnknownLink,
    /// It quotes words that the cited passages lack.
    Quotation,
    /// It gives a number that they lack.
    Number,
    /// It gives a name that they lack.
    Name,
    /// They say something else.
    Unsupported,
    /// They say the opposite.
    Negated,
    /// It makes a claim and cites nothing.
    Uncited,
}

/// A fault that the check found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CitationProblem")]
pub struct Problem {
    /// What kind it is.
    pub kind: ProblemKind,
    /// The sentence, as the model wrote it.
    pub sentence: String,
    /// The fault in words.
    pub detail: String,
}

/// An answer after the check.
#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    /// The answer, with `[unverified: …]` after each faulty sentence and no false id or link left.
    pub text: String,
    /// The faults, in order.
    pub problems: Vec<Problem>,
}

/// How close a text is in meaning to the nearest of some others: 0 if unrelated, 1 if the same.
/// `None` if there is no model to ask.
pub type Closeness<'a> = &'a dyn Fn(&str, &[&str]) -> Option<f32>;

/// What an answer is checked against.
pub struct Check<'a> {
    /// The passages that it may cite.
    pub sources: &'a [Source],
    /// What was asked, whose words an answer may repeat.
    pub question: &'a str,
    /// What else the model was told, such as the date. Any sentence may draw on it.
    pub context: &'a str,
    /// Whether a link's target is a visible note.
    pub note_exists: &'a dyn Fn(&str) -> bool,
    /// Asked only about a sentence whose words leave the matter open.
    pub closeness: Closeness<'a>,
    /// Whether a claim with no citation is a fault. It is not in a report of work done.
    pub needs_citations: bool,
}

type Fault = (ProblemKind, String);

impl Check<'_> {
    /// Checks each sentence of `answer`.
    pub fn run(&self, answer: &str) -> Checked {
        let judge = Judge {
            check: self,
            question: Reading::of(self.question),
            passages: OnceCell::new(),
        };
        let mut text = String::new();
        let mut problems = Vec::new();
        let mut copied = 0;
        for claim in claims(answer) {
            let faults = judge.faults(&claim);
            if faults.is_empty() {
                continue;
            }
            let sentence = &answer[claim.range.clone()];
            let details: Vec<&str> = faults.iter().map(|(_, detail)| detail.as_str()).collect();
            let known = |id: &str| self.sources.iter().any(|source| source.id == id);
            text.push_str(&answer[copied..claim.range.start]);
            text.push_str(&claim.disarmed(answer, &known, &|target| judge.link_exists(target)));
            text.push_str(&format!(
                " [unverified: {}]",
                details.join("; ").replace(['[', ']'], "")
            ));
            copied = claim.range.end;
            problems.extend(faults.into_iter().map(|(kind, detail)| Problem {
                kind,
                sentence: sentence.into(),
                detail,
            }));
        }
        Checked {
            text: text + &answer[copied..],
            problems,
        }
    }
}

struct Judge<'a> {
    check: &'a Check<'a>,
    question: Reading,
    passages: OnceCell<Vec<Reading>>,
}

impl Judge<'_> {
    fn passages(&self) -> &[Reading] {
        self.passages.get_or_init(|| {
            self.check
                .sources
                .iter()
                .map(|source| Reading::of_sources([source], ""))
                .collect()
        })
    }

    fn link_exists(&self, target: &str) -> bool {
        (self.check.note_exists)(target)
    }

    fn cited(&self, ids: &[String]) -> Vec<&Source> {
        self.check
            .sources
            .iter()
            .filter(|source| ids.contains(&source.id))
            .collect()
    }

    fn faults(&self, claim: &Claim) -> Vec<Fault> {
        let cited = self.cited(&claim.ids);
        let unknown = claim
            .ids
            .iter()
            .filter(|id| !cited.iter().any(|source| source.id == **id));
        let mut faults: Vec<Fault> = unknown
            .map(|id| (ProblemKind::UnknownId, format!("there is no source {id}")))
            .collect();
        let dead = claim
            .links
            .iter()
            .filter(|link| !self.link_exists(&link.target));
        faults.extend(dead.map(|link| {
            (
                ProblemKind::UnknownLink,
                format!("there is no note “{}”", link.target),
            )
        }));

        let said = Reading::of(&claim.text);
        if !claim.asserts || said.weight() == 0.0 || self.only_abstains(claim, &said) {
            return faults;
        }
        if !cited.is_empty() {
            faults.extend(self.against(&said, &cited));
        } else if claim.ids.is_empty() && self.check.needs_citations && said.makes_a_claim() {
            // One citation often closes a run of sentences, or opens a list.
            let nearby = self.cited(&claim.nearby_ids);
            let is_covered = if nearby.is_empty() {
                self.restates_context(&said)
            } else {
                self.against(&said, &nearby).is_empty()
            };
            if !is_covered {
                // Naming the likely source makes the repair easy for a small model.
                let likely = self
                    .best_source(&said)
                    .filter(|(share, _)| *share >= SUPPORTED + BETTER_BY);
                let hint = likely
                    .map(|(_, source)| format!("; compare {}", source.id))
                    .unwrap_or_default();
                faults.push((ProblemKind::Uncited, format!("no source is cited{hint}")));
            }
        }
        faults
    }

    /// The source that holds the most of a sentence, and how much.
    fn best_source(&self, said: &Reading) -> Option<(f32, &Source)> {
        let shares = self
            .passages()
            .iter()
            .map(|passage| said.share_in(passage, &self.question));
        shares
            .zip(self.check.sources)
            .rev()
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn restates_context(&self, said: &Reading) -> bool {
        let given = Reading::of(&format!("{}\n{}", self.check.context, self.check.question));
        let adds_nothing =
            numbers::missing(said, &given).is_empty() && names::missing(said, &given).is_empty();
        adds_nothing && said.share_in(&Reading::of(self.check.context), &self.question) >= SUPPORTED
    }

    /// Saying that the notes hold no answer needs no source, unless a fact is slipped in with it.
    fn only_abstains(&self, claim: &Claim, said: &Reading) -> bool {
        static ABSTAINS: LazyLock<Regex> = LazyLock::new(|| {
            let patterns = [
                r"\b(notes?|sources?|vault|passages?|evidence)\b.{0,30}(\bnot\b|n['’]t\b|\bno\b|\bnothing\b).{0,20}\b(say|mention|contain|cover|answer|specif|state|hold|information|provide|address|about|record|indicate)",
                r"\b(no|none|nothing)\b.{0,30}\b(in|of) (the|your|these|those) (provided |given )?(notes|sources|vault)",
                r"\b(not|n['’]t) (mentioned|covered|stated|specified|found|recorded) in (the|your|these) ",
                r"\bI (cannot|can['’]t|could not|couldn['’]t|do not|don['’]t|did not|didn['’]t) (find|know|see|answer|tell|have)",
                r"(노트|메모|자료|출처).*(정보|내용|언급|답|나와|찾을 수).{0,8}(없|않)",
                r"(笔记|资料|来源).{0,8}(没有|未|找不到|无法).{0,4}(提|说|记|找|包含|相关|关于|信息|回答)",
            ];
            Regex::new(&format!("(?i){}", patterns.join("|"))).expect("the patterns are valid")
        });
        (claim.has_no_source || ABSTAINS.is_match(&claim.text))
            && numbers::missing(said, &self.question).is_empty()
            && (said.is_translation_of(&self.question)
                || names::missing(said, &self.question).is_empty())
    }

    fn against(&self, said: &Reading, cited: &[&Source]) -> Vec<Fault> {
        let passage = Reading::of_sources(cited.iter().copied(), self.check.context);
        let ids = cited
            .iter()
            .map(|source| source.id.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let lacks = |kind, what: &str| (kind, format!("“{what}” is not in {ids}"));
        // A sentence may name what the question named, when another passage is the one about it.
        let is_given = |what: &str| {
            let has = |text: &Reading| text.holds_phrase(what);
            let holders = self
                .passages()
                .iter()
                .filter(|passage| has(passage))
                .count();
            holders > 0 && has(&self.question)
                || holders >= 3 && holders * 2 > self.passages().len()
        };
        let mut faults = Vec::new();
        let misquoted = quotations(&said.text).filter(|quote| !passage.holds_phrase(quote));
        let misquoted = misquoted.filter(|quote| !self.question.holds_phrase(quote));
        faults.extend(misquoted.map(|quote| lacks(ProblemKind::Quotation, quote)));
        let numbers = numbers::missing(said, &passage)
            .into_iter()
            .filter(|number| {
                let has = |text: &Reading| numbers::holds(text, number);
                !(has(&self.question) && self.passages().iter().any(has))
            });
        faults.extend(numbers.map(|number| lacks(ProblemKind::Number, number)));
        let names = names::missing(said, &passage)
            .into_iter()
            .filter(|name| !is_given(name));
        faults.extend(names.map(|name| lacks(ProblemKind::Name, name)));
        if !faults.is_empty() {
            return faults;
        }
        if let Some(detail) = self.unsupported(said, &passage, &ids) {
            faults.push((ProblemKind::Unsupported, detail));
        } else if !said.is_translation_of(&passage) && negation::is_reversed(said, &passage) {
            faults.push((
                ProblemKind::Negated,
                format!("{ids} seems to say the opposite"),
            ));
        }
        faults
    }

    fn unsupported(&self, said: &Reading, passage: &Reading, ids: &str) -> Option<String> {
        let closeness = || (self.check.closeness)(&said.text, &passage.windows());
        let share = said.share_in(passage, &self.question);
        let is_supported = if said.is_translation_of(passage) {
            closeness().is_none_or(|closeness| closeness >= TRANSLATED)
        } else {
            let (best, source) = self.best_source(said)?;
            if best >= SUPPORTED && best >= share + BETTER_BY {
                return Some(format!("{} says this, not {ids}", source.id));
            }
            share >= SUPPORTED
                || closeness().map_or(share >= 2.0 * UNRELATED, |closeness| {
                    share >= UNRELATED && closeness >= PARAPHRASED
                })
        };
        (!is_supported).then(|| format!("{ids} does not say this"))
    }
}

/// The stretches that stand in quotation marks, cut where the writer left words out or put some in.
fn quotations(text: &str) -> impl Iterator<Item = &str> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u:\B)"[^"]+"|“[^“”]+”|„[^“”]+[“”]|«[^«»]+»|「[^「」]+」|『[^『』]+』|《[^《》]+》"#)
            .expect("the pattern is valid")
    });
    let pieces = QUOTED.find_iter(text).flat_map(|quote| {
        quote
            .as_str()
            .split("...")
            .flat_map(|piece| piece.split('…'))
    });
    pieces
        .map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|piece| !name_key(piece).is_empty())
}
