//! Where links lead before and after an edit that adds, moves or removes files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Draft, Op, Rewrite, carried};
use crate::Resolver;
use crate::gate::record::key_print;
use crate::path::{file_name, fold, is_dotted};

/// The change that one operation makes to the set of files.
pub(super) struct Shift {
    /// The new path of each file that moves, by its old path.
    pub moved: HashMap<String, String>,
    before: Arc<Resolver>,
    /// The folded names of the files that come or go. Only a link by one of them can lead elsewhere.
    names: HashSet<String>,
    /// The files that a link by one of `names` can lead to afterwards.
    namesakes: Resolver,
    /// Whether there is more than one such file, so that a link can pass from one to another.
    pub is_contested: bool,
}

impl Draft<'_> {
    /// What `op` would do to the files as they stand in the draft.
    pub(super) fn shift(&self, op: &Op) -> Shift {
        let mut moved = HashMap::new();
        let mut going = HashSet::new();
        let mut coming = Vec::new();
        match op {
            Op::Write(Rewrite {
                path, before: None, ..
            }) => coming.push(path.clone()),
            Op::Write(Rewrite {
                path, after: None, ..
            }) => drop(going.insert(path.clone())),
            Op::Move { from, to, .. } => {
                moved = self
                    .under(from)
                    .filter(|(_, node)| node.is_file())
                    .filter_map(|(path, _)| Some((path.clone(), carried(path, from, to)?)))
                    .collect();
                going.extend(moved.keys().cloned());
                coming.extend(moved.values().cloned());
            }
            Op::Write(_) | Op::MakeFolder(_) | Op::RemoveFolder(_) => {}
        }
        // No link leads into a dot-folder, such as the trash.
        going.retain(|path| !is_dotted(path));
        coming.retain(|path| !is_dotted(path));

        let names: HashSet<_> = going
            .iter()
            .chain(&coming)
            .map(|path| fold(file_name(path)))
            .collect();
        // A link can mean a file by its name with or without `.md`.
        let spellings = names.iter().flat_map(|name| {
            let short = name.strip_suffix(".md").unwrap_or(name);
            [name.clone(), format!("{name}.md"), short.to_owned()]
        });
        let staying: HashSet<_> = spellings
            .flat_map(|name| self.resolver.named(&name))
            .filter(|path| !going.contains(*path))
            .collect();
        let is_contested = !staying.is_empty() || moved.len() > 1;
        let namesakes = staying.into_iter().chain(coming.iter().map(String::as_str));
        Shift {
            namesakes: Resolver::new(namesakes),
            moved,
            before: self.resolver.clone(),
            names,
            is_contested,
        }
    }
}

impl Shift {
    /// The keys of the links that may lead elsewhere afterwards.
    pub fn keys(&self) -> HashSet<u32> {
        self.names.iter().map(|name| key_print(name)).collect()
    }

    /// Where the file that is at `path` will be.
    pub fn new_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.moved.get(path).map_or(path, String::as_str)
    }

    /// The file that `target` leads to now, from the note at `source`.
    pub fn before<'a>(&'a self, target: &str, source: &'a str) -> Option<&'a str> {
        if target.is_empty() {
            return Some(source);
        }
        self.before.resolve(target, source)
    }

    /// The file that `target` will lead to, from the note that is now at `source`.
    pub fn after<'a>(&'a self, target: &str, source: &'a str) -> Option<&'a str> {
        let source = self.new_path(source);
        if target.is_empty() {
            return Some(source);
        }
        let name = fold(file_name(target));
        if self.names.contains(&name) || self.names.contains(&format!("{name}.md")) {
            self.namesakes.resolve(target, source)
        } else {
            self.before.resolve(target, source)
        }
    }
}
