//! Tags that are probably one: a singular and its plural, two ways to join words, or a typo.

use notegraph_text::{fold, stem};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tags::TagCount;

/// The most letters by which two forms of one word differ in length. "Reading" is not "read".
const MAX_ENDING_LETTERS: usize = 2;
/// A shorter tag that is one letter from another is more likely a word of its own.
const MIN_TYPO_LETTERS: usize = 6;
/// A longer one is not looked at for typos.
const MAX_TYPO_LETTERS: usize = 64;
/// A typo is this many times rarer than the tag that was meant, at least.
const TYPO_RARITY: usize = 2;

/// Two tags that are probably one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AlikeTags {
    /// The one that is used less.
    pub tag: TagCount,
    /// The one to merge it into.
    pub into: TagCount,
}

/// For each of `tags`, which come with the most used first, the first earlier one that it is like.
pub(super) fn alike_tags(tags: &[TagCount]) -> Vec<AlikeTags> {
    let keys: Vec<String> = tags
        .iter()
        .map(|it| fold(&it.tag).replace(['-', '_'], ""))
        .collect();
    let mut by_signature: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    let mut pairs = Vec::new();
    for (at, tag) in tags.iter().enumerate() {
        let signatures = signatures(&keys[at]);
        let candidates = signatures
            .iter()
            .filter_map(|it| by_signature.get(it))
            .flatten();
        let is_alike = |&other: &usize| {
            let is_rare = tag.count * TYPO_RARITY <= tags[other].count;
            digits(&tag.tag) == digits(&tags[other].tag)
                && (is_same_word(&keys[at], &keys[other])
                    || (is_rare && is_typo(&keys[at], &keys[other])))
        };
        match candidates.copied().filter(is_alike).min() {
            Some(other) => pairs.push(AlikeTags {
                tag: tag.clone(),
                into: tags[other].clone(),
            }),
            None => signatures
                .into_iter()
                .for_each(|it| by_signature.entry(it).or_default().push(at)),
        }
    }
    pairs
}

/// Texts of which two alike tags share one: its stems, itself, and itself less any one letter.
fn signatures(key: &str) -> Vec<String> {
    let mut signatures = vec![stems(key), key.to_owned()];
    if (MIN_TYPO_LETTERS..=MAX_TYPO_LETTERS).contains(&key.chars().count()) {
        let without = |(at, c): (usize, char)| [&key[..at], &key[at + c.len_utf8()..]].concat();
        signatures.extend(key.char_indices().map(without));
    }
    signatures
}

fn stems(key: &str) -> String {
    key.split('/').map(stem).collect::<Vec<_>>().join("/")
}

fn is_same_word(a: &str, b: &str) -> bool {
    let difference = a.chars().count().abs_diff(b.chars().count());
    difference <= MAX_ENDING_LETTERS && stems(a) == stems(b)
}

/// Only the part that differs counts for length, or `project/a` would be a typo of `project/b`.
fn is_typo(a: &str, b: &str) -> bool {
    let mut differing = a.split('/').zip(b.split('/')).filter(|(a, b)| a != b);
    let is_long =
        |(a, b): (&str, &str)| a.chars().count().max(b.chars().count()) >= MIN_TYPO_LETTERS;
    strsim::osa_distance(a, b) == 1 && differing.all(is_long)
}

/// The numbers in a tag, which are never a slip: `week-1` is not `week-2`, nor `1-12` `11-2`.
fn digits(tag: &str) -> Vec<&str> {
    tag.split(|c: char| !c.is_numeric())
        .filter(|it| !it.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_alike(common: &str, rare: &str) -> bool {
        let tags = [(common, 9), (rare, 1)].map(|(tag, count)| TagCount {
            tag: tag.into(),
            count,
        });
        !alike_tags(&tags).is_empty()
    }

    #[test]
    fn forms_of_one_tag_are_alike() {
        for (common, rare) in [
            ("recipe", "recipes"),
            ("stories", "story"),
            ("to-do", "ToDo"),
            ("café", "cafe"),
            ("meeting", "meetnig"),
            ("books/novel", "book/novel"),
            ("Rezept", "Rezepte"),
            ("книга", "книги"),
        ] {
            assert!(are_alike(common, rare), "{common} {rare}");
        }
    }

    #[test]
    fn different_tags_are_not() {
        for (common, rare) in [
            ("read", "reading"),
            ("book", "cook"),
            ("week-1", "week-2"),
            ("project/a", "project/b"),
            ("work", "home/work"),
        ] {
            assert!(!are_alike(common, rare), "{common} {rare}");
        }
    }
}
