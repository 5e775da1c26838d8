//! Where links lead before and after an edit that adds, moves or removes files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use notegraph_vault::editing::key_print;
use notegraph_vault::path::{carried, is_dotted};

use super::overlay::Overlay;
use super::{Draft, Op};

/// The change that one operation makes to the set of files.
pub(super) struct Shift {
    /// The new path of each file that moves, by its old path.
    pub moved: HashMap<String, String>,
    /// Whether several files share the names involved, so that a link can pass from one to another.
    pub is_contested: bool,
    before: Arc<Overlay>,
    after: Overlay,
}

impl Draft<'_> {
    /// What `op` would do to the files as they stand in the draft.
    pub(super) fn shift(&self, op: &Op) -> Shift {
        let mut moved = HashMap::new();
        let mut going = Vec::new();
        let mut coming = HashSet::new();
        match op {
            Op::Write(new) if new.before.is_none() => drop(coming.insert(new.path.as_str())),
            Op::Write(gone) if gone.after.is_none() => going.push(gone.path.as_str()),
            Op::Move { from, to, .. } => {
                moved = self
                    .under(from)
                    .filter(|(_, node)| node.is_file())
                    .filter_map(|(path, _)| Some((path.clone(), carried(path, from, to)?)))
                    .collect();
                going.extend(moved.keys().map(String::as_str));
                coming.extend(moved.values().map(String::as_str));
            }
            Op::Write(_) | Op::MakeFolder(_) | Op::RemoveFolder(_) => {}
        }

        // No link leads into a dot-folder, such as the trash.
        let mut after = Overlay::over(self.resolver.clone());
        for path in going.iter().filter(|path| !is_dotted(path)) {
            after.remove(path);
        }
        for path in coming.iter().filter(|path| !is_dotted(path)) {
            after.insert(path);
        }
        let is_contested = moved.len() > 1 || after.namesakes().any(|path| !coming.contains(path));
        Shift {
            moved,
            is_contested,
            before: self.resolver.clone(),
            after,
        }
    }
}

impl Shift {
    /// The keys of the links that may lead elsewhere afterwards.
    pub fn keys(&self) -> HashSet<u32> {
        let names = self.after.changed_names();
        names.map(|name| key_print(name)).collect()
    }

    /// Whether a link to `target` in the note at `source` may lead elsewhere afterwards.
    pub fn affects(&self, target: &str, source: &str) -> bool {
        self.moved.contains_key(source) || self.after.affects(target)
    }

    /// Where the file that is at `path` will be.
    pub fn new_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.moved.get(path).map_or(path, String::as_str)
    }

    /// The file that `target` leads to now, from the note at `source`.
    pub fn before<'a>(&'a self, target: &str, source: &'a str) -> Option<&'a str> {
        self.before.resolve(target, source)
    }

    /// The file that `target` will lead to, from the note that is now at `source`.
    pub fn after<'a>(&'a self, target: &str, source: &'a str) -> Option<&'a str> {
        self.after.resolve(target, self.new_path(source))
    }
}
