//! Stores a file's content in one piece. Serde would otherwise pass it on a byte at a time.
//!
//! In the journal's format, both ways give the same bytes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

struct Raw<'a>(&'a [u8]);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

pub(super) fn serialize<S: Serializer>(
    content: &Option<Vec<u8>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    content.as_deref().map(Raw).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec<u8>>, D::Error> {
    let content = Option::<&[u8]>::deserialize(deserializer)?;
    Ok(content.map(<[u8]>::to_vec))
}
