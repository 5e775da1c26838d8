//! Matches paths against a list of rules in gitignore syntax.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use super::readings::{is_links, other_readings, rooted};
use crate::limits;
use crate::path::{ancestors, file_name, fold};

/// Rules that ignore case and Unicode form, each in [all its readings](super::readings).
#[derive(Debug, Clone)]
pub(crate) struct Globs {
    globs: Gitignore,
    written: Vec<String>,
}

/// What the last rule that matches a path says, and that rule's place in the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Verdict {
    place: usize,
    hides: bool,
}

impl Globs {
    /// `folder_name` is the name of the folder that the rules apply to, or empty.
    pub fn new(rules: &[String], folder_name: &str) -> Result<Self, String> {
        if rules.len() > limits::RULE_PATTERNS {
            return Err(format!(
                "it has more than the limit of {} patterns",
                limits::RULE_PATTERNS
            ));
        }
        let folder_name = fold(folder_name);
        let mut builder = GitignoreBuilder::new(".");
        for (place, rule) in rules.iter().enumerate() {
            let rule = fold(rule.trim_start());
            // The library carries a pattern's origin along: here, its place in the list.
            let mut add = |pattern: &str| {
                let origin = Some(place.to_string().into());
                builder.add_line(origin, pattern).map(drop)
            };
            // A Windows path may end in a backslash, which no pattern does.
            if !is_links(&rule)
                && let Err(error) = add(rooted(&rule))
                && !rule.contains('\\')
            {
                return Err(error.to_string());
            }
            for reading in other_readings(&rule, &folder_name) {
                // A reading that is no valid pattern was not the one meant.
                let _ = add(&reading);
            }
        }
        Ok(Self {
            globs: builder.build().map_err(|error| error.to_string())?,
            written: rules.to_vec(),
        })
    }

    /// The rule, as written, that covers a folded path. As in git, `!` cannot reach into a folder
    /// that is covered itself.
    pub fn find(&self, folded: &str, is_folder: bool) -> Option<&str> {
        let folders = ancestors(folded).map(|folder| (folder, true));
        let mut verdicts = folders
            .chain([(folded, is_folder)])
            .filter_map(|(path, is_folder)| self.verdict(path, is_folder));
        let verdict = verdicts.find(|verdict| verdict.hides)?;
        Some(self.written[verdict.place].trim())
    }

    /// Whether an exception names this very path.
    pub fn excepts(&self, folded: &str, is_folder: bool) -> bool {
        let verdict = self.verdict(folded, is_folder);
        verdict.is_some_and(|verdict| !verdict.hides && !self.written[verdict.place].contains('*'))
    }

    /// A file goes by its name with or without the extension, which Obsidian and Windows do not show.
    fn verdict(&self, path: &str, is_folder: bool) -> Option<Verdict> {
        let as_named = verdict_of(self.globs.matched(path, is_folder));
        let extension = file_name(path).rsplit_once('.').map(|(_, found)| found);
        let Some(extension) = extension.filter(|_| !is_folder) else {
            return as_named;
        };
        let bare = &path[..path.len() - extension.len() - 1];
        let as_shown = verdict_of(self.globs.matched(bare, false));
        as_named.max(as_shown.filter(|verdict| verdict.hides))
    }
}

fn verdict_of(found: Match<&Glob>) -> Option<Verdict> {
    Some(Verdict {
        place: found.inner()?.from()?.to_str()?.parse().ok()?,
        hides: found.is_ignore(),
    })
}
