//! Vault paths: relative, in NFC, with `/` between their parts.

use std::collections::BTreeMap;

pub use notegraph_text::{fold_case as fold, nfc};

use crate::{Error, Result};

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder that holds a path; empty at the vault's root.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of a path without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// `title` without the characters that a file's name or a link to it cannot hold.
pub fn name_from(title: &str) -> String {
    let name = title.replace(
        |c: char| c.is_control() || "#|^:%[]/\\*?\"<>".contains(c),
        " ",
    );
    name.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .trim_matches(['.', ' '])
        .to_owned()
}

/// Whether a path ends in `.extension`, in any case.
pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// Whether a path names a Markdown note.
pub fn is_note(path: &str) -> bool {
    has_extension(path, "md") || has_extension(path, "markdown")
}

/// `name` inside `folder`, which is empty for the root.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        [folder, "/", name].concat()
    }
}

/// What follows `folder` in a path that lies beneath it.
pub fn beneath<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        Some(path)
    } else {
        path.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// The folders above a path, outermost first, without the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// The entry for `path` and those for all beneath it.
pub fn subtree<'a, T>(
    map: &'a BTreeMap<String, T>,
    path: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `0` is the character after `/`.
    map.get_key_value(path)
        .into_iter()
        .chain(map.range(format!("{path}/")..format!("{path}0")))
}

/// Where `path` is after `from` has moved to `to`, if it went along.
pub fn carried(path: &str, from: &str, to: &str) -> Option<String> {
    if path == from {
        Some(to.to_owned())
    } else {
        beneath(path, from).map(|rest| format!("{to}/{rest}"))
    }
}

/// Renames the keys at and beneath `from`.
pub fn move_keys<T>(map: &mut BTreeMap<String, T>, from: &str, to: &str) {
    for path in subtree(map, from)
        .map(|(path, _)| path.clone())
        .collect::<Vec<_>>()
    {
        if let Some((moved, value)) = carried(&path, from, to).zip(map.remove(&path)) {
            map.insert(moved, value);
        }
    }
}

/// Whether any part of a path starts with a dot.
pub fn is_dotted(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
}

/// A path as typed, in the vault's own spelling. One that could leave the vault is refused.
pub fn normalize(path: &str) -> Result<String> {
    let refuse = |cause| {
        Err(Error::BadPath {
            path: path.chars().take(200).collect(),
            cause,
        })
    };
    if path.len() > crate::limits::PATH_BYTES {
        return refuse("it is longer than 4,096 bytes");
    }
    if path.contains('\0') {
        return refuse("it holds a NUL character");
    }
    let separators: &[char] = if cfg!(windows) { &['/', '\\'] } else { &['/'] };
    if path.starts_with(separators) || (cfg!(windows) && path.contains(':')) {
        return refuse("it is absolute");
    }
    let parts: Vec<_> = path
        .split(separators)
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    if parts.contains(&"..") {
        return refuse("`..` could lead out of the vault");
    }
    Ok(nfc(&parts.join("/")).into_owned())
}
