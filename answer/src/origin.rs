//! The notes that a result or a failure was derived from.

use notegraph_query::{Engine, FindRequest};
use notegraph_vault::Visibility;

/// Where some words came from. If one of these notes is hidden later, no model sees the words again.
#[derive(Clone, Debug)]
pub enum Origin {
    /// These files. With none, the words tell nothing of the vault.
    Notes(Vec<String>),
    /// Every note that a query selects, whether or not it is among the rows that were returned.
    Matches(Box<FindRequest>),
    /// Any visible note, and these other files.
    Vault(Vec<String>),
}

impl Origin {
    /// Words that tell nothing of the vault.
    pub const NONE: Self = Self::Notes(Vec::new());
    /// Words that any visible note may have shaped.
    pub const VAULT: Self = Self::Vault(Vec::new());

    /// Words from these files.
    pub fn notes<P: Into<String>>(paths: impl IntoIterator<Item = P>) -> Self {
        Self::Notes(paths.into_iter().map(Into::into).collect())
    }

    /// Words from here and from `other`.
    pub fn and(self, other: Self) -> Self {
        let named = |origin| match origin {
            Self::Notes(paths) | Self::Vault(paths) => paths,
            Self::Matches(_) => Vec::new(),
        };
        let names_all = matches!((&self, &other), (Self::Notes(_), Self::Notes(_)));
        let paths = [named(self), named(other)].concat();
        if names_all {
            Self::Notes(paths)
        } else {
            Self::Vault(paths)
        }
    }

    /// The paths that it stands for now. Folders, and paths at which there is nothing, are left out.
    pub fn paths(&self, engine: &Engine) -> notegraph_query::Result<Vec<String>> {
        let files = |paths: &[String]| -> notegraph_query::Result<Vec<String>> {
            let gate = engine.vault().gate()?;
            let is_file = |path: &&String| {
                gate.why(path) != Visibility::Missing && !engine.vault().disk_path(path).is_dir()
            };
            Ok(paths.iter().filter(is_file).cloned().collect())
        };
        match self {
            Self::Notes(paths) => files(paths),
            Self::Matches(query) => {
                let all_rows = FindRequest {
                    offset: 0,
                    limit: None,
                    ..FindRequest::clone(query)
                };
                Ok(engine
                    .find(&all_rows)?
                    .rows
                    .into_iter()
                    .map(|row| row.path)
                    .collect())
            }
            Self::Vault(others) => {
                let mut paths = files(others)?;
                let searcher = engine.index().searcher()?;
                let notes = searcher.visible_notes().into_iter();
                paths.extend(notes.map(|note| note.into_inner().path.clone()));
                Ok(paths)
            }
        }
    }
}
