//! The options that limit a command to some notes.

use notegraph_query::Filters;

#[derive(clap::Args)]
pub(super) struct FilterArgs {
    /// Only notes in this folder; give it again for several
    #[arg(long)]
    folder: Vec<String>,
    /// Only notes with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only notes of this topic, by id or label
    #[arg(long)]
    topic: Option<String>,
}

impl From<FilterArgs> for Filters {
    fn from(args: FilterArgs) -> Self {
        let mut folders = args.folder.into_iter();
        Self {
            folder: folders.next(),
            folders: folders.collect(),
            tag: args.tag,
            topic: args.topic,
            paths: None,
        }
    }
}
