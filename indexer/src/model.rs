//! The model that made an index's vectors, and the store that holds them.

use serde::{Deserialize, Serialize};

/// The model that made the stored vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// Changes whenever the vectors would.
    pub id: String,
    /// The point that vectors are stored relative to. Its length is the number of dimensions.
    pub centre: Vec<f32>,
    /// The typical cosine of a query to a passage on another subject.
    pub unrelated: f32,
    /// About the generation at which its store took over, which names the vector files.
    pub(crate) since: i64,
    /// Where the vectors are, if not in those files.
    pub(crate) collection: Option<Collection>,
}

/// An index's tables in PostgreSQL.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Collection {
    pub id: i64,
    /// The [name](crate::Addresses::name) of its servers.
    pub servers: String,
}

impl Model {
    /// Whether both stand for the same vectors in the same store.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (self.since, &self.collection) == (other.since, &other.collection)
    }
}
