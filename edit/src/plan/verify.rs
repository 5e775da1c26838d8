//! The check that every edit passes before it joins a plan, whichever planner made it.
//!
//! - No note is hidden or made visible by its own text.
//! - Properties that were valid stay valid, and repairing a link changes nothing else in them.
//! - In a file whose links are repaired, every link leads where it did, or follows text that has
//!   passed into or out of the edited note.
//! - A link in any other file that comes to lead to another file is reported.
//! - So is a hard link that the edit ends.

use std::collections::HashMap;
use std::path::Path;

use notegraph_vault::editing::parallel;
use notegraph_vault::file::locate;
use notegraph_vault::parse::parse_header;
use notegraph_vault::path::is_note;
use notegraph_vault::{Error, Note, Result, decode};
use rayon::prelude::*;
use serde_json::Value;

use super::relink::links_in;
use super::repair::unlinkable;
use super::shift::Shift;
use super::{Draft, Edit, Rewrite, Warning, in_trash, permit};

impl Draft<'_> {
    /// Refuses an edit that would do harm, and returns warnings of what else it would cause.
    ///
    /// `stored` is the edit from the history that it repeats or takes back. The properties and links
    /// that it gives a file are never refused, since an undo must be able to bring back any text.
    pub(super) fn verify(&self, edit: &Edit, stored: Option<&Edit>) -> Result<Vec<Warning>> {
        let rewrites: Vec<_> = edit.rewrites().collect();
        parallel(|| rewrites.into_par_iter().try_for_each(permit::check_denial))?;

        let shift = self.shift(&edit.op);
        let stored: HashMap<_, _> = stored
            .into_iter()
            .flat_map(Edit::rewrites)
            .filter_map(|rewrite| Some((&rewrite.path, rewrite.after.as_deref()?)))
            .collect();

        if let Some(own) = edit.own_rewrite() {
            let restores_broken = stored
                .get(&own.path)
                .is_some_and(|bytes| parse_header(&decode(bytes).0).properties_error.is_some());
            if !restores_broken && stored.get(&own.path).copied() != own.after.as_deref() {
                keeps_properties_valid(own)?;
            }
        }

        let edited = edit
            .own_rewrite()
            .filter(|own| own.before.is_some() && own.after.is_some());
        let edited = edited.map(|own| own.path.as_str());
        let is_harmful = |repair: &Rewrite| {
            stored.get(&repair.path).copied() != repair.after.as_deref()
                && !is_faithful(repair, &shift, edited)
        };
        if parallel(|| edit.repairs.par_iter().any(is_harmful)) {
            return Err(unlinkable(&edit.files()[0].path));
        }

        let mut untouched = self.contested_sources(&shift);
        for rewrite in edit.rewrites() {
            untouched.remove(&rewrite.path);
        }
        let strayed = |source: &String| self.strayed_link(source, &shift);
        let mut warnings: Vec<_> = parallel(|| untouched.par_iter().filter_map(strayed).collect());
        warnings.extend(
            edit.rewrites()
                .filter_map(|rewrite| self.ended_hard_link(rewrite)),
        );
        Ok(warnings)
    }

    /// A warning of the first link in an unchanged file that will lead to another file.
    fn strayed_link(&self, source: &str, shift: &Shift) -> Option<Warning> {
        if in_trash(shift.new_path(source)) {
            return None;
        }
        let text = decode(&self.bytes(source).ok()?).0;
        links_in(source, &text).iter().find_map(|link| {
            let old_file = shift.before(&link.target, source)?;
            let new_file = shift.after(&link.target, source)?;
            let is_hidden = |path: &&str| self.nodes.get(*path).is_some_and(|node| node.hidden);
            (new_file != shift.new_path(old_file)).then(|| Warning {
                text: format!(
                    "the link to `{}` in `{source}` now leads to `{new_file}`, not to `{old_file}`",
                    link.target
                ),
                hidden: [source, old_file, new_file].iter().any(is_hidden),
            })
        })
    }

    /// A file is replaced, never written in place: its other name may be a backup, or lie outside
    /// the vault, where no edit reaches.
    fn ended_hard_link(&self, rewrite: &Rewrite) -> Option<Warning> {
        let node = self.nodes.get(&rewrite.path)?;
        let is_replaced = rewrite.after.is_some() && !node.is_changed();
        let file = locate(self.vault.root(), node.origin(&rewrite.path)).ok()?;
        (is_replaced && has_other_names(&file)).then(|| Warning {
            text: format!(
                "`{}` was a hard link and is now a separate file; the edit does not reach its other names",
                rewrite.path
            ),
            hidden: node.hidden,
        })
    }
}

/// A file's text before and after, if it exists at both times.
fn texts(rewrite: &Rewrite) -> Option<(String, String)> {
    let before = decode(rewrite.before.as_deref()?).0;
    let after = decode(rewrite.after.as_deref()?).0;
    Some((before, after))
}

fn keeps_properties_valid(rewrite: &Rewrite) -> Result<()> {
    if !is_note(&rewrite.path) {
        return Ok(());
    }
    let Some((before, after)) = texts(rewrite) else {
        return Ok(());
    };
    let old = parse_header(&before);
    if old.properties_error.is_some() {
        return Ok(());
    }
    let new = parse_header(&after);
    let is_unreadable = !old.properties.is_empty()
        && after[new.body_start..].trim_start().starts_with("---")
        && !after[..new.body_start].contains("---");
    let cause = match new.properties_error {
        Some(cause) => cause,
        None if is_unreadable => {
            "they must be `name: value` lines between two `---` lines at the very top".to_owned()
        }
        None => return Ok(()),
    };
    Err(Error::BadEdit {
        path: rewrite.path.clone(),
        cause: format!("its properties would no longer be valid YAML ({cause})"),
    })
}

/// Whether a repaired file has the same links to the same files, in properties of the same shape.
///
/// A `` ` `` or `$` in a new name can pair with another and make code or mathematics of a link.
/// A link may come to lead to the `edited` note, or cease to.
fn is_faithful(repair: &Rewrite, shift: &Shift, edited: Option<&str>) -> bool {
    let Some((before, after)) = texts(repair) else {
        return true;
    };
    let source = &repair.path;
    let (old_links, new_links) =
        rayon::join(|| links_in(source, &before), || links_in(source, &after));
    let keeps_targets = old_links.iter().zip(&new_links).all(|(old, new)| {
        if old.target == new.target && !shift.affects(&old.target, source) {
            return true;
        }
        let wanted = shift
            .before(&old.target, source)
            .map(|file| shift.new_path(file));
        let reached = shift.after(&new.target, source);
        wanted.is_none()
            || wanted == reached
            || (edited.is_some() && [wanted, reached].contains(&edited))
    });
    old_links.len() == new_links.len()
        && keeps_targets
        && keeps_shape(parse_header(&before), parse_header(&after))
}

fn keeps_shape(old: Note, new: Note) -> bool {
    old.properties_error.is_some()
        || (new.properties_error.is_none()
            && same_shape(&old.properties.into(), &new.properties.into()))
}

/// Whether two values differ in nothing but their texts.
fn same_shape(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::String(_), _) => new.is_string(),
        // YAML reads an unquoted `[[2031]]` or `[[Ida|Ida, my aunt]]` as a list in a list.
        (Value::Array(old), Value::String(_)) => matches!(old[..], [Value::Array(_)]),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| same_shape(a, b))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.len() == new.len()
                && old
                    .values()
                    .zip(new.values())
                    .all(|(a, b)| same_shape(a, b))
        }
        _ => old == new,
    }
}

/// Whether a file has hard links. Only Unix tells.
#[cfg_attr(not(unix), allow(unused_variables))]
fn has_other_names(file: &Path) -> bool {
    #[cfg(unix)]
    if let Ok(metadata) = file.symlink_metadata() {
        return std::os::unix::fs::MetadataExt::nlink(&metadata) > 1;
    }
    false
}
