//! What makes two notes alike, and what makes one worth linking from the other.

use notegraph_graph::features;

features! {
    /// What a note has in common with another. Counts are given as logarithms.
    LikenessFeatures {
        /// The closeness of both as wholes.
        whole,
        /// That of their closest passages.
        pair,
        /// The other's BM25 on the note's key terms.
        words,
        /// Their shared neighbours.
        neighbours,
        /// How rare a name it is by which the note mentions the other.
        mentioned,
        /// The same for a mention of the note in the other.
        mentions,
        /// The notes that link to the other.
        linkers,
        /// The other's passages. Among many, one is close by chance.
        passages,
        /// Whether both lie in one folder.
        same_folder,
    }
}

pub(super) const ALIKE: LikenessFeatures = LikenessFeatures {
    whole: 1.0,
    pair: 0.6,
    words: 0.8,
    neighbours: 0.2,
    mentioned: 0.0,
    mentions: 0.0,
    linkers: 0.0,
    passages: 0.0,
    same_folder: 0.0,
};

/// Chosen on the deleted links of `benches/relevance.py`. A link is made for one passage, and not for the whole.
pub(super) const LINKABLE: LikenessFeatures = LikenessFeatures {
    whole: 0.1,
    pair: 1.6,
    words: 1.2,
    neighbours: 0.36,
    mentioned: 0.58,
    mentions: 0.64,
    linkers: 0.1,
    passages: -0.065,
    same_folder: 0.12,
};
