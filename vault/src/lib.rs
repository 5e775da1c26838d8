//! Obsidian vaults as files: scanning, parsing, links, the privacy gate and journalled edits.
//!
//! - Scanning and reading never write in the vault, follow a symbolic link or leave its folder.
//! - Every read passes the [`Gate`]. A hidden file reads exactly as a missing one.
//! - [`parse_note`] always yields a [`Note`]; what is malformed becomes a diagnostic.
//! - Only [`history::History`] writes in the vault: a whole [`edit::Plan`] or nothing, never over
//!   something that it has not seen, and so that it can be undone.
//! - Paths are relative to the vault, in NFC, with `/`.

pub mod canvas;
mod config;
mod constructors;
pub mod edit;
mod error;
mod file;
mod gate;
pub mod history;
mod home;
pub mod limits;
mod note;
mod parse;
pub mod path;
mod resolve;
mod settings;
mod vault;

pub use config::{LinkPath, LinkStyle, Relation, VaultConfig};
pub use error::{Error, Result};
pub use file::{ContentHash, NoteFile, Stamp, decode};
pub use gate::{
    Entry, Epoch, FileKind, Fingerprint, Gate, Hidden, INSTRUCTION_FOLDERS, IndexedFile,
    SETTINGS_NOTE, Scan, Scope, Skipped, UnmatchedRule, Visibility, Visible, denies,
};
pub use home::{Home, check_writable, create_private_dir, read_if_present, write_private};
pub use note::{Block, BlockId, BlockKind, Fence, Field, Heading, Link, LinkSyntax, Note, Task};
pub use parse::yaml::properties as parse_yaml;
pub use parse::{body_start, line_of, parse_note};
pub use resolve::{Resolved, Resolver, link_key};
pub use settings::Settings;
pub use vault::Vault;
