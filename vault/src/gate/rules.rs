//! The files that say what to hide, and the matchers made from them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::file::{Stamp, decode, is_absent};
use crate::parse::{frontmatter, strings, yaml};
use crate::path::{ancestors, beneath, file_name, fold, has_extension, join, nfc, parent};
use crate::{Error, Home, Result, limits};

/// The note whose properties are a vault's own settings.
pub const SETTINGS_NOTE: &str = "_notegraph.md";
const RULE_FILES: [&str; 4] = [
    SETTINGS_NOTE,
    ".notegraphignore",
    ".obsiko-ai-ignore",
    ".obsidian/app.json",
];
/// A rule under a near miss of the name must not be passed over in silence.
const HIDE_PROPERTIES: [&str; 6] = ["hide", "hidden", "exclude", "excluded", "ignore", "deny"];

/// Whether a file of this name holds rules, in whichever folder it lies.
pub(crate) fn is_rule_name(name: &str) -> bool {
    RULE_FILES[..3]
        .iter()
        .any(|rule| rule.eq_ignore_ascii_case(name))
}

/// All rules in force, in the form that is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    sources: Vec<Source>,
    settings: Option<Stamp>,
    /// Whether something was read so soon after it changed that its stamp proves nothing.
    racy: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Source {
    /// As spelt on disk, from the vault's root; it starts with `../` in an enclosing folder.
    file: String,
    /// For an enclosing folder, the way down from there to the root.
    descent: String,
    stamp: Option<Stamp>,
    patterns: Vec<String>,
    /// The file is gone or empty, and these are the patterns that it last held.
    held: bool,
}

impl Rules {
    /// Reads the rule files `found` in the vault, and those at and above its root.
    pub fn load(
        root: &Path,
        home: &Home,
        found: &[String],
        before: &Self,
        release: bool,
    ) -> Result<Self> {
        let settings = Stamp::at(&home.settings_file());
        let switch = home
            .settings()?
            .get("vault.obsidian_excludes")
            .and_then(toml::Value::as_bool);
        let mut files: BTreeSet<_> = found.iter().cloned().collect();
        files.extend(before.sources.iter().map(|source| source.file.clone()));
        let folders =
            outer_folders(root).chain(found.iter().map(|file| folder_of(file).to_owned()));
        files.extend(folders.flat_map(|folder| RULE_FILES.map(|name| join(&folder, name))));

        let mut sources = Vec::new();
        for file in files {
            let descent = descent(root, &file);
            let stamp = stamp_of(&root.join(&file)).map_err(|cause| bad(&file, cause))?;
            let known = before.sources.iter().find(|source| source.file == file);
            let same = known.filter(|k| {
                k.stamp == stamp && !k.held && !before.racy && before.settings == settings
            });
            let (patterns, held) = match (same, stamp) {
                _ if is_obsidian(&file) && switch == Some(false) => (Vec::new(), false),
                (Some(same), _) => (same.patterns.clone(), false),
                (None, Some(stamp)) if stamp.size > 0 => {
                    (read(root, &file).map_err(|c| bad(&file, c))?, false)
                }
                // An editor that saves in place leaves the file empty for a moment.
                _ => known
                    .filter(|_| !release)
                    .map(|known| (known.patterns.clone(), true))
                    .unwrap_or_default(),
            };
            let stub = join(parent(&file), &format!(".{}.icloud", file_name(&file)));
            if stamp.is_none() && !held && root.join(stub).exists() {
                return Err(bad(&file, "it is offloaded to a cloud drive".to_owned()));
            }
            if stamp.is_some() || !patterns.is_empty() {
                let descent = known
                    .filter(|_| held)
                    .map_or(descent, |known| known.descent.clone());
                sources.push(Source {
                    file,
                    descent,
                    stamp,
                    patterns,
                    held,
                });
            }
        }
        let racy = sources
            .iter()
            .filter_map(|source| source.stamp)
            .chain(settings)
            .any(|s| s.is_racy());
        Ok(Self {
            sources,
            settings,
            racy,
        })
    }

    /// Whether a known rule file changed, or a new one appeared at or above the root.
    pub fn are_stale(&self, root: &Path, home: &Home) -> bool {
        self.racy
            || Stamp::at(&home.settings_file()) != self.settings
            || self
                .sources
                .iter()
                .any(|source| stamp_of(&root.join(&source.file)) != Ok(source.stamp))
            || outer_folders(root).any(|folder| self.appeared_in(root, &folder))
    }

    /// Whether `folder`, as spelt on disk, holds a rule file that is not known.
    pub fn appeared_in(&self, root: &Path, folder: &str) -> bool {
        let mut files = RULE_FILES.iter().map(|name| join(folder, name));
        files.any(|file| !self.knows(&file) && fs::symlink_metadata(root.join(&file)).is_ok())
    }

    pub fn knows(&self, file: &str) -> bool {
        self.sources.iter().any(|source| source.file == file)
    }

    /// Whether both hide the same paths for the same reasons.
    pub fn say_the_same(&self, other: &Self) -> bool {
        self.content().eq(other.content())
    }

    pub fn content(&self) -> impl Iterator<Item = (&str, &str, &[String], bool)> {
        let sources = self
            .sources
            .iter()
            .filter(|source| !source.patterns.is_empty());
        sources.map(|source| {
            (
                &*source.file,
                &*source.descent,
                &*source.patterns,
                source.held,
            )
        })
    }

    pub fn compile(&self) -> Result<Matchers> {
        let matchers = self.content().map(|(file, descent, patterns, held)| {
            let test = match is_obsidian(file) {
                true => patterns
                    .iter()
                    .map(|filter| Filter::new(filter))
                    .collect::<Result<_, _>>()
                    .map(Test::Filters),
                false => Globs::new(patterns).map(Test::Globs),
            };
            Ok(Matcher {
                origin: if held {
                    format!("{file} (now gone; held until `notegraph index`)")
                } else {
                    file.into()
                },
                folder: if descent.is_empty() {
                    fold(folder_of(file))
                } else {
                    String::new()
                },
                descent: descent.to_owned(),
                test: test.map_err(|cause| bad(file, cause))?,
            })
        });
        Ok(Matchers(matchers.collect::<Result<_>>()?))
    }
}

fn bad(file: &str, mut cause: String) -> Error {
    // It may quote a pattern of any length.
    cause.truncate(cause.floor_char_boundary(400));
    Error::BadRule {
        file: file.to_owned(),
        cause,
    }
}

fn is_obsidian(file: &str) -> bool {
    has_extension(file, "json")
}

/// The folder that a rule file's patterns start from.
fn folder_of(file: &str) -> &str {
    if is_obsidian(file) {
        parent(parent(file))
    } else {
        parent(file)
    }
}

/// The root and the folders above it: ``, `..`, `../..` and so on.
fn outer_folders(root: &Path) -> impl Iterator<Item = String> {
    (0..root.ancestors().count()).map(|up| vec![".."; up].join("/"))
}

fn descent(root: &Path, file: &str) -> String {
    let up = file.split('/').take_while(|part| *part == "..").count();
    let parts: Vec<_> = root.iter().map(|part| part.to_string_lossy()).collect();
    nfc(&parts[parts.len().saturating_sub(up)..].join("/")).into_owned()
}

/// Links are followed, since a rule can only hide more; one that leads nowhere cannot be read.
fn stamp_of(path: &Path) -> Result<Option<Stamp>, String> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(Some(Stamp::of(&metadata))),
        Ok(_) => Err("it is not a regular file".to_owned()),
        Err(error) if is_absent(&error) && !path.is_symlink() => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

fn read(root: &Path, file: &str) -> Result<Vec<String>, String> {
    let read = |path| crate::file::read_regular(&fs::canonicalize(path)?, limits::RULE_FILE_BYTES);
    let (text, clean) = decode(&read(root.join(file)).map_err(|error| error.to_string())?.0);
    if !clean || text.contains('\0') {
        return Err("it is not UTF-8 text".to_owned());
    }
    if is_obsidian(file) {
        let settings: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        return pattern_list("userIgnoreFilters", &settings["userIgnoreFilters"], false);
    }
    if !has_extension(file, "md") {
        return Ok(text
            .split(['\n', '\r'])
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect());
    }
    let text = text.trim_start();
    let Some(header) = frontmatter::split(text) else {
        let names_rule = |key: &str| {
            HIDE_PROPERTIES
                .iter()
                .any(|name| name.eq_ignore_ascii_case(key))
        };
        let stray = text
            .lines()
            .filter_map(|line| line.split_once(':'))
            .any(|(key, _)| names_rule(key));
        return if stray {
            Err("its properties must stand between two `---` lines".to_owned())
        } else {
            Ok(vec![])
        };
    };
    let mut patterns = Vec::new();
    for (key, value) in yaml::properties(&text[header.yaml])? {
        if HIDE_PROPERTIES.contains(&&*fold(&key)) {
            patterns.extend(pattern_list(&key, &value, true)?);
        }
    }
    Ok(patterns)
}

/// The patterns in a property. In a note, one may also be a `[[link]]` or a line of a longer text.
pub(crate) fn pattern_list(key: &str, value: &Value, in_note: bool) -> Result<Vec<String>, String> {
    let items = match value {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    let mut patterns = Vec::new();
    for item in items {
        if !(item.is_string() || item.is_number()) {
            return Err(format!(
                "`{key}` must be a list of patterns; quote one that starts with `#` or `!`"
            ));
        }
        if !in_note {
            patterns.extend(
                item.as_str()
                    .filter(|filter| !filter.trim().is_empty())
                    .map(|f| f.trim().to_owned()),
            );
            continue;
        }
        for line in strings(item).concat().lines() {
            match line
                .strip_prefix("[[")
                .and_then(|link| link.split(['|', '#', ']']).next())
            {
                Some(name) => patterns.extend([format!("**/{name}"), format!("**/{name}.md")]),
                None if line.starts_with('#') => patterns.push(format!("\\{line}")),
                None => patterns.push(line.to_owned()),
            }
        }
    }
    Ok(patterns)
}

/// Patterns in gitignore syntax that ignore case and Unicode form.
#[derive(Debug, Clone)]
pub(crate) struct Globs {
    globs: Gitignore,
    written: Vec<String>,
}

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        if patterns.len() > limits::RULE_PATTERNS {
            return Err(format!(
                "it has more than the limit of {} patterns",
                limits::RULE_PATTERNS
            ));
        }
        let mut builder = GitignoreBuilder::new(".");
        for (index, pattern) in patterns.iter().enumerate() {
            let folded = fold(pattern.trim_start());
            let folded = folded
                .strip_prefix('.')
                .filter(|rest| rest.starts_with('/'))
                .unwrap_or(&folded);
            // The library carries a pattern's origin along: here, its place in the list.
            builder
                .add_line(Some(index.to_string().into()), folded)
                .map_err(|error| error.to_string())?;
        }
        Ok(Self {
            globs: builder.build().map_err(|error| error.to_string())?,
            written: patterns.to_vec(),
        })
    }

    /// The pattern, as written, that covers a folded path. As in git, `!` cannot reach into a
    /// folder that is covered itself.
    pub fn find(&self, folded: &str, is_folder: bool) -> Option<&str> {
        let mut steps = ancestors(folded)
            .map(|folder| (folder, true))
            .chain([(folded, is_folder)]);
        let found =
            steps.find_map(
                |(path, is_folder)| match self.globs.matched(path, is_folder) {
                    ignore::Match::Ignore(glob) => Some(glob),
                    _ => None,
                },
            )?;
        let index = found
            .from()
            .and_then(|index| index.to_str()?.parse::<usize>().ok());
        Some(index.map_or(found.original(), |index| self.written[index].trim()))
    }
}

/// One of Obsidian's "Excluded files": `/regex/`, or else the start of a path.
struct Filter {
    written: String,
    prefix: String,
    regex: Option<regress::Regex>,
}

impl Filter {
    fn new(written: &str) -> Result<Self, String> {
        let source = written
            .strip_prefix('/')
            .and_then(|rest| rest.strip_suffix('/'))
            .filter(|s| !s.is_empty());
        let regex = source
            .map(|source| regress::Regex::with_flags(&nfc(source), "i"))
            .transpose();
        let regex = regex
            .map_err(|error| format!("`{written}` is not a valid regular expression: {error}"))?;
        Ok(Self {
            written: written.to_owned(),
            prefix: fold(written),
            regex,
        })
    }
}

enum Test {
    Globs(Globs),
    Filters(Vec<Filter>),
}

struct Matcher {
    origin: String,
    folder: String,
    descent: String,
    test: Test,
}

/// The rules, ready to match. Each source is asked apart, so that none can undo another.
#[derive(Default)]
pub(crate) struct Matchers(Vec<Matcher>);

impl Matchers {
    /// The rule that hides a path, in words. A folder is hidden if any new note in it would be.
    pub fn reason(&self, path: &str, is_folder: bool) -> Option<String> {
        if is_folder {
            return self.reason(&join(path, "\u{1}.md"), false);
        }
        self.0.iter().find_map(|matcher| {
            let folded = join(
                &fold(&matcher.descent),
                beneath(&fold(path), &matcher.folder)?,
            );
            let pattern = match &matcher.test {
                Test::Globs(globs) => globs.find(&folded, false)?,
                Test::Filters(filters) => {
                    let matches = |filter: &&Filter| match &filter.regex {
                        Some(regex) => regex.find(&folded).is_some(),
                        None => folded.starts_with(&filter.prefix),
                    };
                    &filters.iter().find(matches)?.written
                }
            };
            Some(format!("`{pattern}` in {}", matcher.origin))
        })
    }
}
