//! What can go wrong with a query.

/// The result of a query.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a table could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The vault could not be read.
    #[error(transparent)]
    Vault(#[from] notegraph_vault::Error),
    /// The index failed.
    #[error(transparent)]
    Index(#[from] notegraph_indexer::Error),
    /// A condition, a formula or a base cannot be run.
    #[error("{problem}")]
    BadRequest {
        /// What is wrong with it.
        problem: String,
        /// What would be right.
        hint: String,
    },
}

impl Error {
    pub(crate) fn bad_request(problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::BadRequest {
            problem: problem.into(),
            hint: hint.into(),
        }
    }
}
