//! Which file a link leads to, by Obsidian's rules.

use std::collections::HashMap;
use std::sync::OnceLock;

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
    /// By folded file name.
    by_name: HashMap<String, Namesakes>,
}

/// Ordered as Obsidian prefers them: shortest path first, then in alphabetical order.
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

/// The files that share a name. An export may have thousands, one to a folder.
#[derive(Debug, Clone, Default)]
struct Namesakes {
    candidates: Vec<Candidate>,
    /// Made when a link first has to choose among them.
    orders: OnceLock<Box<Orders>>,
}

/// Positions among the candidates, sorted so that those with one start, or one ending, lie together.
#[derive(Debug, Clone)]
struct Orders {
    by_start: Vec<usize>,
    by_ending: Vec<usize>,
}

impl Namesakes {
    fn orders(&self) -> &Orders {
        self.orders.get_or_init(|| {
            let folded = |at: &usize| self.candidates[*at].folded.as_str();
            let mut by_start: Vec<usize> = (0..self.candidates.len()).collect();
            let mut by_ending = by_start.clone();
            by_start.sort_by_key(folded);
            by_ending.sort_by(|a, b| backwards(folded(a)).cmp(backwards(folded(b))));
            Box::new(Orders {
                by_start,
                by_ending,
            })
        })
    }

    fn starting_with(&self, start: &str) -> &[usize] {
        let folded = |at: &usize| self.candidates[*at].folded.as_str();
        let order = &self.orders().by_start;
        let from = &order[order.partition_point(|at| folded(at) < start)..];
        &from[..from.partition_point(|at| folded(at).starts_with(start))]
    }

    fn ending_with(&self, ending: &str) -> &[usize] {
        let folded = |at: &usize| self.candidates[*at].folded.as_str();
        let order = &self.orders().by_ending;
        let is_before = |at: &usize| backwards(folded(at)).lt(backwards(ending));
        let from = &order[order.partition_point(is_before)..];
        &from[..from.partition_point(|at| folded(at).ends_with(ending))]
    }

    fn exactly(&self, folded: &str) -> Option<&Candidate> {
        let first = &self.candidates[*self.starting_with(folded).first()?];
        (first.folded == folded).then_some(first)
    }

    /// The preferred one among those with this start and this ending.
    fn best(&self, start: &str, ending: &str) -> Option<&Candidate> {
        let fits = |candidate: &&Candidate| {
            candidate.folded.starts_with(start) && candidate.folded.ends_with(ending)
        };
        let pools = [self.starting_with(start), self.ending_with(ending)];
        let pool = pools.into_iter().min_by_key(|pool| pool.len())?;
        if pool.len() == self.candidates.len() {
            return self.candidates.first();
        }
        let pool = pool.iter().map(|&at| &self.candidates[at]);
        pool.filter(fits).min()
    }
}

fn backwards(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().rev()
}

impl Resolver {
    /// A resolver over these files.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut by_name = HashMap::<_, Namesakes>::new();
        for candidate in paths.into_iter().map(|path| Candidate::new(path.as_ref())) {
            let name = file_name(&candidate.folded).to_owned();
            by_name.entry(name).or_default().candidates.push(candidate);
        }
        for namesakes in by_name.values_mut() {
            namesakes.candidates.sort_unstable();
        }
        Self { by_name }
    }

    /// The path of every file, in no order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.by_name
            .values()
            .flat_map(|namesakes| &namesakes.candidates)
            .map(|candidate| candidate.path.as_str())
    }

    /// Adds a file.
    pub fn insert(&mut self, path: &str) {
        let candidate = Candidate::new(path);
        let name = file_name(&candidate.folded).to_owned();
        let namesakes = self.by_name.entry(name).or_default();
        if let Err(at) = namesakes.candidates.binary_search(&candidate) {
            namesakes.candidates.insert(at, candidate);
            namesakes.orders.take();
        }
    }

    /// Takes a file away.
    pub fn remove(&mut self, path: &str) {
        let name = fold(file_name(path));
        let Some(namesakes) = self.by_name.get_mut(&name) else {
            return;
        };
        if let Ok(at) = namesakes.candidates.binary_search(&Candidate::new(path)) {
            namesakes.candidates.remove(at);
            namesakes.orders.take();
        }
        if namesakes.candidates.is_empty() {
            self.by_name.remove(&name);
        }
    }

    /// The files called `name`, extension included, in any folder and any case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_name
            .get(&fold(name))
            .into_iter()
            .flat_map(|namesakes| &namesakes.candidates)
            .map(|candidate| candidate.path.as_str())
    }

    /// The file that `target`, the path part of a link in the note `source`, leads to.
    pub fn resolve(&self, target: &str, source: &str) -> Option<&str> {
        if target.is_empty() {
            let namesakes = self.by_name.get(&fold(file_name(source)))?;
            let at = namesakes.candidates.binary_search(&Candidate::new(source));
            return Some(&namesakes.candidates[at.ok()?].path);
        }
        let mut link = fold(target);
        let name = file_name(&link);
        let namesakes = match self.by_name.get(name).filter(|_| name.contains('.')) {
            Some(namesakes) => namesakes,
            None => {
                link.push_str(".md");
                self.by_name.get(file_name(&link))?
            }
        };
        if let [only] = namesakes.candidates.as_slice()
            && !link.contains('/')
        {
            return Some(&only.path);
        }
        let folder = fold(parent(source));
        let link = anchor(link, &folder);
        let found = match link.strip_prefix('/') {
            Some(from_root) => namesakes.exactly(from_root),
            // Obsidian compares plain strings here, blind to folder boundaries.
            None => namesakes
                .exactly(&link)
                .or_else(|| namesakes.best(&folder, &link))
                .or_else(|| namesakes.best("", &link)),
        };
        found.map(|candidate| candidate.path.as_str())
    }
}

/// Rewrites a link that starts with `./` or `../` against the folder of its note.
pub fn anchor(link: String, mut folder: &str) -> String {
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
