//! The planner that renames a tag where it stands, in the style in which it was written.

use std::ops::Range;

use notegraph_vault::Result;
use notegraph_vault::parse::{is_tag, lines, strings};
use notegraph_vault::path::{fold, nfc};
use serde_json::Value;

use super::Draft;
use super::text::{Text, splice};
use super::yaml::comment_start;

/// The properties that list tags.
pub(super) const TAG_PROPERTIES: [&str; 2] = ["tags", "tag"];
/// What stands between the tags of a property that is one text.
const SEPARATORS: [char; 2] = [',', ' '];

/// A new name for a tag, and so for those nested under it.
pub struct TagRename {
    /// Folded.
    old: String,
    new: String,
}

impl TagRename {
    /// Either name may have its `#`. `None` if `new` is no valid tag.
    pub fn new(old: &str, new: &str) -> Option<Self> {
        let bare =
            |tag: &str| nfc(tag.trim().trim_start_matches('#').trim_end_matches('/')).into_owned();
        let new = bare(new);
        let is_valid = is_tag(&new) && !new.split('/').any(str::is_empty);
        is_valid.then(|| Self {
            old: fold(&bare(old)),
            new,
        })
    }

    /// What `tag`, given without its `#`, is called afterwards. `None` if it is not concerned.
    pub fn apply(&self, tag: &str) -> Option<String> {
        let mut slashes = tag.match_indices('/').map(|(at, _)| at);
        let end = slashes
            .nth(self.old.matches('/').count())
            .unwrap_or(tag.len());
        (fold(&tag[..end]) == self.old).then(|| format!("{}{}", self.new, &tag[end..]))
    }

    /// The changes to the tags in `text[within]`, which lists nothing else.
    fn changes(&self, text: &str, within: Range<usize>) -> Vec<(Range<usize>, String)> {
        let is_punctuation = |c: char| c.is_whitespace() || ",[]\"'#".contains(c);
        let words = text[within].split(is_punctuation);
        let change = |word| {
            Some((
                notegraph_vault::parse::range_in(text, word),
                self.apply(word)?,
            ))
        };
        words
            .filter(|word| is_tag(word))
            .filter_map(change)
            .collect()
    }

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::String(tags) => splice(tags, self.changes(tags, 0..tags.len())).into(),
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            other => other.clone(),
        }
    }
}

impl Draft<'_> {
    /// Renames a tag in a note's body and properties. A property that would list a tag twice lists it once.
    pub fn rename_tag(&mut self, path: &str, rename: &TagRename) -> Result<()> {
        self.change(path, |_, file| {
            let note = file.note()?;
            let inline = note.tag_ranges.iter().filter_map(|range| {
                let name = range.start + 1..range.end;
                Some((name.clone(), rename.apply(&file.text[name])?))
            });
            file.text = splice(&file.text, inline.collect());
            for name in TAG_PROPERTIES {
                if note
                    .property(name)
                    .is_some_and(|old| rename.value(old) != *old)
                {
                    file.drop_merged_tags(name, rename)?;
                    file.rename_listed_tags(name, rename)?;
                }
            }
            Ok(())
        })
    }
}

impl Text {
    /// Takes out of a property the tags whose new name it already has.
    fn drop_merged_tags(&mut self, name: &str, rename: &TagRename) -> Result<()> {
        let Some(value) = self.property(name)?.1 else {
            return Ok(());
        };
        let bare = |tag: &str| tag.trim_start_matches('#').to_owned();
        let listed = strings(&value);
        let tags = listed
            .iter()
            .flat_map(|tags| tags.split(SEPARATORS))
            .map(bare);
        let staying: Vec<String> = tags.filter(|it| rename.apply(it).is_none()).collect();
        let is_merged = |tag: &str| {
            let new = rename.apply(&bare(tag));
            new.is_some_and(|new| staying.iter().any(|it| fold(it) == fold(&new)))
        };
        let Value::String(tags) = &value else {
            return self.remove_items(name, &is_merged);
        };
        let words = || tags.split(SEPARATORS).filter(|word| !word.is_empty());
        if !words().any(is_merged) {
            return Ok(());
        }
        let kept: Vec<&str> = words().filter(|word| !is_merged(word)).collect();
        let separator = if tags.contains(',') { ", " } else { " " };
        self.set_property(name, Some(&kept.join(separator).into()))
    }

    fn rename_listed_tags(&mut self, name: &str, rename: &TagRename) -> Result<()> {
        let (key, Some(old)) = self.property(name)? else {
            return Ok(());
        };
        let wanted = rename.value(&old);
        let written = self.place(&key).map_or(0..0, |place| place.value);
        let changes = lines(&self.text, written).flat_map(|(start, line)| {
            let end = start + comment_start(line).unwrap_or(line.len());
            rename.changes(&self.text, start..end)
        });
        // A name such as `true` needs quotes that the old one did not have.
        if !self.try_splice(changes.collect(), &key, Some(&wanted))? {
            self.set_property(&key, Some(&wanted))?;
        }
        Ok(())
    }
}
