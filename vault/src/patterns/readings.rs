//! The gitignore patterns that one rule may stand for.
//!
//! People write rules as their file manager, their editor or Obsidian shows a name. A rule hides
//! what any of these readings names.

use percent_encoding::percent_decode_str;

use crate::parse_note;

const GLOB_CHARACTERS: &str = "\\[]{}*?!#";
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

/// Whether a rule is made of links, which makes it no gitignore pattern at all.
pub(super) fn is_links(rule: &str) -> bool {
    !rule.starts_with('#') && (rule.contains("[[") || rule.contains("]("))
}

/// The readings of a folded rule, apart from the rule as it is written. None is an exception.
///
/// `folder_name` is the folded name of the folder that the rule applies to, if that is known.
pub(super) fn other_readings(rule: &str, folder_name: &str) -> Vec<String> {
    let mut readings: Vec<String> = link_readings(rule).collect();
    if rule.starts_with(['!', '#']) {
        // Folders are often named so, to sort first.
        readings.push(literal(rule));
        return readings;
    }
    let tidied = tidy(rule);
    let mut names = vec![rule.to_owned(), tidied.clone()];
    if !tidied.contains('{') {
        names.extend(tidied.split([',', ';']).map(tidy));
    }
    for name in names {
        let path = name.replace("\\\\", "/").replace('\\', "/");
        let decoded = percent_decode_str(&path).decode_utf8_lossy().into_owned();
        let inside = inside_folder(&path, folder_name);
        for path in [name, path, decoded].into_iter().chain(inside) {
            let path = rooted(&path);
            readings.push(literal(path));
            readings.push(path.to_owned());
        }
    }
    readings.retain(|reading| {
        let names_something = !reading.trim_matches(['/', '.', ' ']).is_empty();
        names_something && !reading.starts_with('!') && reading != rooted(rule)
    });
    readings.sort_unstable();
    readings.dedup();
    readings
}

/// To gitignore, `./a` names nothing and `/a` is what was meant.
pub(super) fn rooted(rule: &str) -> &str {
    let after_dot = rule.strip_prefix('.');
    after_dot
        .filter(|rest| rest.starts_with('/'))
        .unwrap_or(rule)
}

fn link_readings(rule: &str) -> impl Iterator<Item = String> {
    let links = match is_links(rule) {
        true => parse_note(rule.trim()).links,
        false => Vec::new(),
    };
    let targets = links.into_iter().map(|link| link.target);
    targets.filter(|target| !target.is_empty()).map(|target| {
        let target = target.replace('\\', "/");
        match rooted(&target) {
            from_here if from_here.starts_with('/') => literal(from_here),
            anywhere => format!("**/{}", literal(anywhere)),
        }
    })
}

/// A rule without a list's bullet, a comment after it, and quotes around it.
fn tidy(rule: &str) -> String {
    let rule = rule.trim();
    let rule = rule.strip_prefix("- ").unwrap_or(rule);
    let before_comment = [" #", "\t#", " //"]
        .iter()
        .fold(rule, |rule, mark| rule.split(mark).next().unwrap_or(rule));
    before_comment.trim().trim_matches(QUOTES).to_owned()
}

/// What follows the folder's own name in a path that was copied whole, as `~/Notes/Private`.
fn inside_folder(path: &str, folder_name: &str) -> Option<String> {
    let from_top = format!("/{path}");
    let (_, inside) = from_top.rsplit_once(&format!("/{folder_name}/"))?;
    let is_whole_path = path.starts_with(['/', '~']) || path.contains(":/");
    let starts_at_folder = path.starts_with(&format!("{folder_name}/"));
    // `notes/*` in a vault called Notes means its folder `notes`, and not everything.
    let names_something = inside.contains(char::is_alphanumeric) && !inside.starts_with('*');
    let is_meant = !folder_name.is_empty() && (is_whole_path || starts_at_folder);
    (is_meant && names_something).then(|| format!("/{inside}"))
}

/// The pattern that matches exactly this name.
fn literal(name: &str) -> String {
    let mut pattern = String::new();
    for c in name.chars() {
        if GLOB_CHARACTERS.contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}
