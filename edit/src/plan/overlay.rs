//! Resolves links among files of which a few have come or gone, without copying the rest.

use std::collections::HashSet;
use std::sync::Arc;

use notegraph_vault::Resolver;
use notegraph_vault::path::{file_name, fold};

/// A [`Resolver`] with changes laid over it.
#[derive(Clone)]
pub(super) struct Overlay {
    under: Under,
    /// The folded names of the files that have come or gone.
    changed: HashSet<String>,
    /// The folded names whose files are all in `files`: those that a changed name can be taken for.
    copied: HashSet<String>,
    files: Resolver,
}

#[derive(Clone)]
enum Under {
    Vault(Arc<Resolver>),
    Overlay(Arc<Overlay>),
}

impl Overlay {
    /// No changes yet, over the vault's files.
    pub fn over_vault(resolver: Arc<Resolver>) -> Self {
        Self::new(Under::Vault(resolver))
    }

    /// No further changes yet, over another overlay.
    pub fn over(overlay: Arc<Self>) -> Self {
        Self::new(Under::Overlay(overlay))
    }

    fn new(under: Under) -> Self {
        Self {
            under,
            changed: HashSet::new(),
            copied: HashSet::new(),
            files: Resolver::default(),
        }
    }

    pub fn insert(&mut self, path: &str) {
        self.copy_namesakes(path);
        self.files.insert(path);
    }

    pub fn remove(&mut self, path: &str) {
        self.copy_namesakes(path);
        self.files.remove(path);
    }

    fn copy_namesakes(&mut self, path: &str) {
        let name = fold(file_name(path));
        // A link can mean a file by its name with or without `.md`.
        let short = name.strip_suffix(".md").unwrap_or(&name).to_owned();
        for spelling in [format!("{name}.md"), short, name.clone()] {
            if !self.copied.contains(&spelling) {
                for path in self.under.named(&spelling) {
                    self.files.insert(path);
                }
                self.copied.insert(spelling);
            }
        }
        self.changed.insert(name);
    }

    /// The folded names of the files that have come or gone.
    pub fn changed_names(&self) -> impl Iterator<Item = &String> {
        self.changed.iter()
    }

    /// The files that a link by one of the [`changed_names`](Self::changed_names) can lead to.
    pub fn namesakes(&self) -> impl Iterator<Item = &str> {
        self.files.paths()
    }

    /// Whether the changes can bear on where a link to `target` leads.
    pub fn affects(&self, target: &str) -> bool {
        let name = fold(file_name(target));
        self.changed.contains(&name) || self.changed.contains(&(name + ".md"))
    }

    /// As [`Resolver::named`].
    pub fn named(&self, name: &str) -> Vec<&str> {
        if self.copied.contains(&fold(name)) {
            self.files.named(name).collect()
        } else {
            self.under.named(name)
        }
    }

    /// As [`Resolver::resolve`].
    pub fn resolve<'a>(&'a self, target: &str, source: &'a str) -> Option<&'a str> {
        match &self.under {
            _ if target.is_empty() => Some(source),
            _ if self.affects(target) => self.files.resolve(target, source),
            Under::Vault(resolver) => resolver.resolve(target, source),
            Under::Overlay(overlay) => overlay.resolve(target, source),
        }
    }
}

impl Under {
    fn named(&self, name: &str) -> Vec<&str> {
        match self {
            Self::Vault(resolver) => resolver.named(name).collect(),
            Self::Overlay(overlay) => overlay.named(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_changes_resolve_as_in_a_resolver_that_has_had_them() {
        let names = ["a", "A.md", "a.md.md", "a.png", "a.png.md", "b.md"];
        let paths: Vec<_> = ["", "x/", "x/y/"]
            .iter()
            .flat_map(|folder| names.map(|name| format!("{folder}{name}")))
            .collect();
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let mut plain = Resolver::new(paths.iter().filter(|_| rng.bool()));
            let mut overlay = Overlay::over_vault(Arc::new(plain.clone()));
            for _ in 0..4 {
                if rng.bool() {
                    overlay = Overlay::over(Arc::new(overlay));
                }
                let path = rng.choice(&paths).unwrap();
                if rng.bool() {
                    plain.insert(path);
                    overlay.insert(path);
                } else {
                    plain.remove(path);
                    overlay.remove(path);
                }
                for target in &paths {
                    let source = "x/n.md";
                    assert_eq!(
                        overlay.resolve(target, source),
                        plain.resolve(target, source)
                    );
                    assert_eq!(overlay.named(target), Vec::from_iter(plain.named(target)));
                }
            }
        }
    }
}
