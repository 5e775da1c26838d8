//! Which files hold rules, and the rules that each holds, as they were written.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::config::SETTINGS_NOTE;
use crate::file::{decode, read_regular};
use crate::gate::copies::{is_conflict_marker, original_names};
use crate::parse::{frontmatter, yaml};
use crate::path::{file_name, fold, has_extension};
use crate::patterns::{items, pattern, pattern_list};
use crate::{limits, parse_note};

/// The rule files that are looked for in each folder before any text is returned.
pub(super) const RULE_FILES: [&str; 4] = [
    SETTINGS_NOTE,
    ".notegraphignore",
    ".obsiko-ai-ignore",
    ".obsidian/app.json",
];
/// What those files are called when an editor adds an extension, or the name is not quite remembered.
const OTHER_NAMES: [&str; 7] = [
    "_notegraph.md.md",
    "_notegraph.md.txt",
    ".notegraphignore.txt",
    ".notegraphignore.md",
    ".notegraph-ignore",
    "notegraphignore",
    "notegraphignore.txt",
];
/// A rule under a near miss of the name must not be passed over in silence.
const HIDE_PROPERTIES: [&str; 8] = [
    "hide", "hides", "hid", "hidden", "exclude", "excluded", "ignore", "deny",
];

/// Whether a file of this name holds rules, in whichever folder it lies. A conflict copy of a rule
/// file does, since it may be the version with the newest rule.
pub(crate) fn is_rule_name(name: &str) -> bool {
    let has_part = |part: &str| {
        let mut windows = name.as_bytes().windows(part.len());
        windows.any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    };
    // Every file of the vault comes through here, and this rules out nearly all of them.
    if !has_part("notegraph") && !has_part("obsiko") {
        return false;
    }
    let is_known = |name: &str| {
        let mut names = RULE_FILES.iter().chain(&OTHER_NAMES);
        names.any(|known| known.eq_ignore_ascii_case(name))
    };
    is_known(name) || original_names(name).iter().any(|it| is_known(&it.path))
}

pub(super) fn is_obsidian(file: &str) -> bool {
    has_extension(file, "json")
}

/// The rules in `file`, or why they cannot be read.
pub(super) fn read(root: &Path, file: &str) -> Result<Vec<String>, String> {
    let (bytes, _) = fs::canonicalize(root.join(file))
        .and_then(|path| read_regular(&path, limits::RULE_FILE_BYTES))
        .map_err(|error| error.to_string())?;
    let (text, clean) = decode(&bytes);
    if !clean || text.contains('\0') {
        return Err("it is not UTF-8 text".to_owned());
    }
    if is_obsidian(file) {
        return excluded_files(&text);
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if file_name(file).starts_with('_') {
        settings_note(text.trim_start())
    } else {
        Ok(ignore_file(&text))
    }
}

fn excluded_files(json: &str) -> Result<Vec<String>, String> {
    let settings: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let key = "userIgnoreFilters";
    let filters = items(key, &settings[key])?.iter().filter_map(Value::as_str);
    let filters = filters.map(str::trim).filter(|filter| !filter.is_empty());
    Ok(filters.map(str::to_owned).collect())
}

/// In a git conflict the rules of both sides count, and the exceptions of neither.
fn ignore_file(text: &str) -> Vec<String> {
    let mut rules = Vec::new();
    let mut is_in_conflict = false;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if is_conflict_marker(line) {
            is_in_conflict = !line.starts_with('>');
        } else if !(is_in_conflict && line.starts_with('!')) {
            rules.push(line.to_owned());
        }
    }
    rules
}

fn settings_note(text: &str) -> Result<Vec<String>, String> {
    let Some(header) = frontmatter::split(text) else {
        let rules = rules_in_text(text);
        if text.starts_with("---") && !rules.is_empty() {
            return Err("its properties must stand between two `---` lines".to_owned());
        }
        return Ok(rules);
    };
    let properties = &text[header.yaml];
    let mut rules = Vec::new();
    for (key, value) in yaml::properties(properties)? {
        if HIDE_PROPERTIES.contains(&fold(&key).as_str()) {
            rules.extend(pattern_list(&key, &value, properties)?);
        }
    }
    // Below real properties, what stands in a fence is an example.
    let mut start = header.body_start;
    for fence in parse_note(text).fences.iter().filter(|fence| fence.closed) {
        rules.extend(rules_in_text(
            text.get(start..fence.range.start).unwrap_or(""),
        ));
        start = start.max(fence.range.end);
    }
    rules.extend(rules_in_text(&text[start..]));
    Ok(rules)
}

/// The rules after each `hide:` in text that is not YAML.
fn rules_in_text(text: &str) -> Vec<String> {
    let mut rules = Vec::new();
    let mut is_in_list = false;
    let mut follows_blank = false;
    for line in text.lines().filter(|line| !is_conflict_marker(line)) {
        let line = line.trim();
        let item = line.strip_prefix(['-', '*', '+']);
        let item = item.filter(|item| item.starts_with(' '));
        if let Some(value) = hide_setting(line) {
            is_in_list = matches!(value, "" | "|" | ">");
            rules.extend(pattern(value).filter(|_| !is_in_list));
        } else if let Some(item) = item.filter(|_| is_in_list) {
            rules.extend(pattern(item));
        } else if !line.is_empty() && !line.starts_with("# ") {
            let ends_list =
                line.contains(':') || line.starts_with("---") || line.starts_with("```");
            is_in_list &= !follows_blank && !ends_list;
            rules.extend(pattern(line).filter(|_| is_in_list));
        }
        follows_blank = line.is_empty();
    }
    rules
}

/// What follows the colon, if `line` starts with one of the [`HIDE_PROPERTIES`].
fn hide_setting(line: &str) -> Option<&str> {
    let (key, value) = line.split_once([':', '：'])?;
    // In `**Hide:**` the closing marks follow the colon, and are no pattern.
    let value = match key.starts_with("**") && !key.ends_with("**") {
        true => value.trim_start_matches('*'),
        false => value,
    };
    let key = fold(key.trim_matches(|c: char| !c.is_alphanumeric() && c != '`' && c != '#'));
    let value = value.trim_start_matches(':').trim();
    let listed = value
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let listed = listed.filter(|_| !value.starts_with("[["));
    HIDE_PROPERTIES
        .contains(&key.as_str())
        .then_some(listed.unwrap_or(value))
}
