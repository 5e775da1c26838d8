//! Gives a note the properties of one that is merged into it. No value and no comment is dropped.

use notegraph_vault::Result;
use notegraph_vault::parse::note::Quoting;
use notegraph_vault::parse::{frontmatter, lines, parse_header};
use notegraph_vault::path::fold;
use serde_json::Value;

use crate::plan::properties::items_of;
use crate::plan::tags::TAG_PROPERTIES;
use crate::plan::text::{Text, splice};
use crate::plan::yaml::{comment_start, quote};

/// Properties that are lists however they are written, beside those of tags.
const LIST_PROPERTIES: [&str; 3] = ["aliases", "alias", "cssclasses"];

/// Returns a warning for each property that had one value in each note, and now has both.
pub(super) fn take_over(target: &mut Text, mut source: Text) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for name in source.properties()?.keys() {
        let (key, own) = target.property(name)?;
        let theirs = source.property(name)?.1;
        if own == theirs || (own.is_some() && theirs == Some(Value::Null)) {
            continue;
        }
        source.quote_links(name);
        let theirs = source.property(name)?.1.unwrap_or_default();
        let Some(own) = own.filter(|own| !own.is_null()) else {
            target.copy_property(&key, &source, name, &theirs)?;
            continue;
        };
        target.quote_links(&key);
        let is_list = own.is_array() || theirs.is_array() || is_always_a_list(&key);
        if target.add_missing(&key, theirs)? && !is_list {
            warnings.push(format!(
                "`{key}` differed, and now lists both values in `{}`",
                target.path
            ));
        }
    }
    target.copy_comments(&source);
    Ok(warnings)
}

fn is_always_a_list(key: &str) -> bool {
    let mut names = TAG_PROPERTIES.iter().chain(&LIST_PROPERTIES);
    names.any(|name| name.eq_ignore_ascii_case(key))
}

impl Text {
    /// To YAML an unquoted `[[link]]` is a list in a list, which would not survive being written again.
    fn quote_links(&mut self, key: &str) {
        let links = parse_header(&self.text).links.into_iter();
        let unquoted =
            links.filter(|it| it.quoting == Quoting::Unquoted && it.relation == Some(fold(key)));
        let changes = unquoted.map(|link| (link.range.clone(), quote(&self.text[link.range])));
        self.text = splice(&self.text, changes.collect());
    }

    /// Sets `key` to the `value` that `name` has in `source`, in the same words if they can stand alone.
    fn copy_property(&mut self, key: &str, source: &Text, name: &str, value: &Value) -> Result<()> {
        if let Some(place) = source.place(name).filter(|_| self.place(key).is_none()) {
            let change = self.yaml_addition(&source.text[place.lines]);
            if self.try_splice(vec![change], key, Some(value))? {
                return Ok(());
            }
        }
        self.set_property(key, Some(value))
    }

    /// Adds the items of `values` that the property lacks. Returns whether there were any.
    fn add_missing(&mut self, key: &str, values: Value) -> Result<bool> {
        let compared = |item: &Value| match item.as_str() {
            Some(text) if is_always_a_list(key) => fold(text.trim_start_matches('#')).into(),
            _ => item.clone(),
        };
        let mut known: Vec<Value> = items_of(self.property(key)?.1)
            .iter()
            .map(compared)
            .collect();
        let own = known.len();
        for item in items_of(Some(values)) {
            if !known.contains(&compared(&item)) {
                known.push(compared(&item));
                self.add_value(key, item)?;
            }
        }
        Ok(known.len() > own)
    }

    fn copy_comments(&mut self, source: &Text) {
        let own: Vec<String> = self.comments().map(str::to_owned).collect();
        for comment in source
            .comments()
            .filter(|&it| own.iter().all(|own| own != it))
        {
            let (place, addition) = self.yaml_addition(&format!("{comment}\n"));
            self.put(place, &addition);
        }
    }

    /// The comments among the properties.
    fn comments(&self) -> impl Iterator<Item = &str> {
        let yaml = frontmatter::split(&self.text).map_or(0..0, |header| header.yaml);
        lines(&self.text, yaml)
            .filter_map(|(_, line)| Some(line[comment_start(line)?..].trim_end()))
    }

    /// The change that puts whole `lines` at the end of the properties.
    fn yaml_addition(&self, lines: &str) -> (std::ops::Range<usize>, String) {
        match frontmatter::split(&self.text) {
            Some(header) => (header.yaml.end..header.yaml.end, lines.to_owned()),
            None => (0..0, format!("---\n{lines}---\n")),
        }
    }
}
