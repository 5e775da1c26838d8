//! The revisions of the default models. A publisher's later change must not reach users untested.

/// The file whose hash is pinned. The commit fixes the others.
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// One revision of a model.
pub(crate) struct Pinned {
    model: &'static str,
    pub(crate) commit: &'static str,
    /// The BLAKE3 hash of [`WEIGHTS`].
    pub(crate) weights_hash: &'static str,
}

const PINNED: &[Pinned] = &[
    Pinned {
        model: "ibm-granite/granite-embedding-97m-multilingual-r2",
        commit: "d0638e6c9b1f30388df3fd3187951b547c422883",
        weights_hash: "c359dc278c8629c64f62073c112a7ac6eb2d2af01f45bddc683b5ff1470743ee",
    },
    Pinned {
        model: "cross-encoder/ms-marco-MiniLM-L6-v2",
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        weights_hash: "b920ca7ccc042c2ec25f1a86dede1783ddb6f2e8147d672889b898c016c7b8ce",
    },
    Pinned {
        model: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        commit: "1427fd652930e4ba29e8149678df786c240d8825",
        weights_hash: "421a33d25e8e755fc9f86c05dc37e936e000df6b18c3a37f011c78090c64c487",
    },
];

impl Pinned {
    pub(crate) fn of(model: &str) -> Option<&'static Self> {
        PINNED.iter().find(|pinned| pinned.model == model)
    }
}
