//! Rules that hide nothing. They are most often a slip, which leaves something private in view.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::matchers::Matcher;
use super::{Rules, Source};
use crate::Result;
use crate::gate::record::{Kind, Record};
use crate::path::{beneath, file_name, fold, is_dotted};

/// How many rules of one file get a suggestion. Each costs a pass over all paths.
const MAX_SUGGESTIONS: usize = 20;
/// How alike a rule and a path must be, from 0 to 1, for the path to be suggested.
const MIN_LIKENESS: f64 = 0.4;

/// A rule that matches no file or folder. For the person alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct UnmatchedRule {
    /// The file that holds it.
    pub file: String,
    /// The rule as it is written.
    pub rule: String,
    /// The path that is most like it. A folder's ends in `/`.
    pub nearest: Option<String>,
}

impl fmt::Display for UnmatchedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rule `{}` in {} hides nothing", self.rule, self.file)?;
        match &self.nearest {
            Some(nearest) => write!(f, "; the nearest path is `{nearest}`"),
            None => Ok(()),
        }
    }
}

impl Rules {
    /// The vault's own rules that match none of its `records`. Those above it may mean other folders.
    pub fn unmatched(&self, records: &BTreeMap<String, Record>) -> Result<Vec<UnmatchedRule>> {
        let own = self.sources.iter();
        let mut unmatched = Vec::new();
        for source in own.filter(|source| source.descent.is_empty() && !source.held) {
            let rules = self.unmatched_in(source, records)?.into_iter();
            unmatched.extend(rules.enumerate().map(|(place, rule)| {
                UnmatchedRule {
                    nearest: Some(&rule)
                        .filter(|_| place < MAX_SUGGESTIONS)
                        .and_then(|rule| nearest(rule, source.folder(), records)),
                    file: source.file.clone(),
                    rule,
                }
            }));
        }
        Ok(unmatched)
    }

    fn unmatched_in(
        &self,
        source: &Source,
        records: &BTreeMap<String, Record>,
    ) -> Result<Vec<String>> {
        let mut seen = HashSet::new();
        let mut left: Vec<String> = source
            .patterns
            .iter()
            .map(|rule| rule.trim().to_owned())
            .filter(|rule| is_meant_to_match(rule) && seen.insert(rule.clone()))
            .collect();
        // A matcher names one rule for each path, so those that others overlap take another round.
        while !left.is_empty() {
            let matcher = Matcher::new(source, &left, &self.vault_name)?;
            let mut matched = HashSet::new();
            for (path, record) in records {
                matched.extend(matcher.find(path, record.found.kind == Kind::Folder)?);
            }
            if matched.is_empty() {
                break;
            }
            left.retain(|rule| !matched.contains(rule.as_str()));
        }
        Ok(left)
    }
}

/// Comments and exceptions hide nothing on purpose, and what starts with a dot is hidden anyway.
fn is_meant_to_match(rule: &str) -> bool {
    let path = rule.trim_start_matches("./").trim_start_matches("../");
    let is_regex = rule.starts_with('/') && rule.ends_with('/') && rule.contains(['*', '\\']);
    !rule.starts_with(['#', '!']) && (is_regex || !is_dotted(path))
}

/// The path beneath `folder` that is most like `rule`, whole or by its last part.
fn nearest(rule: &str, folder: &str, records: &BTreeMap<String, Record>) -> Option<String> {
    let wants_folder = rule.ends_with(['/', '\\']);
    let typed = fold(rule).replace('\\', "/").replace(['*', '[', ']'], "");
    let typed = typed.trim_matches(['.', '/']).trim_end_matches(".md");
    let likeness = |path: &str, is_folder: bool| {
        let path = fold(path);
        let path = path.trim_end_matches(".md");
        let whole = strsim::normalized_damerau_levenshtein(typed, path);
        let by_name = strsim::normalized_damerau_levenshtein(file_name(typed), file_name(path));
        // Among equals, the kind that the rule asks for and then the whole path decide.
        (whole.max(by_name), is_folder == wants_folder, whole)
    };
    let scored = records.iter().filter_map(|(path, record)| {
        let is_folder = record.found.kind == Kind::Folder;
        let inside = beneath(path, folder).filter(|_| record.found.kind != Kind::Control)?;
        Some((likeness(inside, is_folder), path, is_folder))
    });
    let (_, path, is_folder) = scored
        .filter(|(likeness, ..)| likeness.0 >= MIN_LIKENESS)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    Some(format!("{path}{}", if is_folder { "/" } else { "" }))
}
