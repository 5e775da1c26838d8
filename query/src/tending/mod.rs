//! Finds what is untidy in a vault: its tags, and the links that are missing or broken.

mod alike_tags;
mod broken;
mod everyday;
mod mentions;
mod missing_links;
mod tag_suggestions;
mod tags;

pub use alike_tags::AlikeTags;
pub use broken::{BrokenKind, BrokenLinks, BrokenTarget};
pub use mentions::Mention;
pub use missing_links::MissingLink;
pub use tag_suggestions::SuggestedTag;
pub use tags::{TagCount, TagList};
