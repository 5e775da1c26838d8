//! Which file a link leads to, by Obsidian's rules.

use std::collections::HashMap;

use crate::path::{file_name, fold, parent};

/// Where a link leads, as far as the gate lets on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resolved {
    /// To this note or attachment.
    Visible(String),
    /// To a hidden or control file. Tools must present this as [`Missing`](Self::Missing).
    Hidden,
    /// Nowhere.
    Missing,
}

/// The folded last part of a link target or path, without `.md`.
///
/// A link can only come to lead elsewhere when a file with the same key comes or goes.
pub fn link_key(target_or_path: &str) -> String {
    let mut key = fold(file_name(target_or_path));
    // Repeatedly, because `[[a.md]]` may mean `a.md.md`.
    key.truncate(key.trim_end_matches(".md").len());
    key
}

/// Resolves link targets among a set of paths.
///
/// ```
/// let resolver = notegraph_vault::Resolver::new(["Tea.md", "Kitchen/Kettle.md"]);
/// assert_eq!(resolver.resolve("kettle", "Tea.md"), Some("Kitchen/Kettle.md"));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Resolver {
    /// By folded file name; shortest path first, then in alphabetical order.
    by_name: HashMap<String, Vec<Candidate>>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    length: usize,
    folded: String,
    path: String,
}

impl Candidate {
    fn new(path: &str) -> Self {
        Self {
            length: path.encode_utf16().count(),
            folded: fold(path),
            path: path.to_owned(),
        }
    }
}

impl Resolver {
    /// A resolver over these files.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for candidate in paths.into_iter().map(|path| Candidate::new(path.as_ref())) {
            by_name
                .entry(file_name(&candidate.folded).to_owned())
                .or_default()
                .push(candidate);
        }
        by_name
            .values_mut()
            .for_each(|candidates| candidates.sort_unstable());
        Self { by_name }
    }

    /// The path of every file, in no order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.by_name
            .values()
            .flatten()
            .map(|candidate| candidate.path.as_str())
    }

    /// Adds a file.
    pub fn insert(&mut self, path: &str) {
        let candidate = Candidate::new(path);
        let candidates = self
            .by_name
            .entry(file_name(&candidate.folded).to_owned())
            .or_default();
        if let Err(at) = candidates.binary_search(&candidate) {
            candidates.insert(at, candidate);
        }
    }

    /// Takes a file away.
    pub fn remove(&mut self, path: &str) {
        let name = fold(file_name(path));
        if let Some(candidates) = self.by_name.get_mut(&name) {
            candidates.retain(|candidate| candidate.path != path);
            if candidates.is_empty() {
                self.by_name.remove(&name);
            }
        }
    }

    /// The files called `name`, extension included, in any folder and any case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_name
            .get(&fold(name))
            .into_iter()
            .flatten()
            .map(|candidate| candidate.path.as_str())
    }

    /// The file that `target`, the path part of a link in the note `source`, leads to.
    pub fn resolve(&self, target: &str, source: &str) -> Option<&str> {
        if target.is_empty() {
            return self.named(file_name(source)).find(|path| *path == source);
        }
        let mut link = fold(target);
        let name = file_name(&link);
        let candidates = match self.by_name.get(name).filter(|_| name.contains('.')) {
            Some(candidates) => candidates,
            None => {
                link.push_str(".md");
                self.by_name.get(file_name(&link))?
            }
        };
        if let [only] = candidates.as_slice()
            && !link.contains('/')
        {
            return Some(&only.path);
        }
        let folder = fold(parent(source));
        let link = anchor(link, &folder);
        let from_root = link.strip_prefix('/');
        let exact = candidates
            .iter()
            .find(|candidate| candidate.folded == from_root.unwrap_or(&link));
        if exact.is_some() || from_root.is_some() {
            return exact.map(|candidate| candidate.path.as_str());
        }
        // Obsidian compares plain strings here, blind to folder boundaries.
        let mut matching = candidates
            .iter()
            .filter(|candidate| candidate.folded.ends_with(&link));
        let nearby = matching
            .clone()
            .find(|candidate| candidate.folded.starts_with(&folder));
        nearby
            .or_else(|| matching.next())
            .map(|candidate| candidate.path.as_str())
    }
}

/// Rewrites a link that starts with `./` or `../` against the folder of its note.
pub(crate) fn anchor(link: String, mut folder: &str) -> String {
    let mut rest = link.as_str();
    loop {
        if let Some(after) = rest.strip_prefix("./") {
            rest = after;
        } else if let Some(after) = rest.strip_prefix("../") {
            (rest, folder) = (after, parent(folder));
        } else if rest.len() == link.len() {
            return link;
        } else {
            return crate::path::join(folder, rest);
        }
    }
}
