//! The sizes past which a file is skipped or refused.

/// The largest note that is read.
pub const NOTE_BYTES: u64 = 32 << 20;
/// The largest attachment that is read or written. Larger ones can still be moved.
pub const ATTACHMENT_BYTES: u64 = 256 << 20;
/// The largest file of hiding rules.
pub const RULE_FILE_BYTES: u64 = 4 << 20;
/// The most gitignore patterns in one list. A matcher for more takes seconds and gigabytes to build.
pub const RULE_PATTERNS: usize = 10_000;
/// The longest title, alias or first heading that is a name of its note. A name is searched for as a phrase.
pub const NAME_BYTES: usize = 1024;
/// The largest command, skill or file of a skill.
pub const INSTRUCTION_BYTES: u64 = 1 << 20;
/// The largest frontmatter that is read as YAML.
pub const FRONTMATTER_BYTES: usize = 1 << 20;
/// How deep a property's lists and maps may nest.
pub const PROPERTY_DEPTH: usize = 32;
/// How deep folders may nest.
pub const FOLDER_DEPTH: usize = 64;
/// The longest path.
pub const PATH_BYTES: usize = 4096;
