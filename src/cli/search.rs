//! `notegraph search`.

use notegraph_answer::Code;
use notegraph_ops::notes::SearchOp;
use notegraph_query::{Filters, Mode, SearchRequest};

use super::context::{Person, answer_lines};
use super::output::{count, notice};
use super::{Context, Failure, Outcome, Result, hits};

#[derive(clap::Args)]
#[command(
    after_help = "A query may hold \"a phrase\", -word, tag:x, path:x, file:x, [property:value], \
                        after:2024-01-31, before:2025 and date:2024-03."
)]
pub(super) struct Args {
    /// Words or a question. Quote it if a word starts with `-`
    #[arg(
        required_unless_present = "stdin",
        conflicts_with = "stdin",
        allow_hyphen_values = true
    )]
    query: Option<String>,
    #[arg(hide = true)]
    more: Vec<String>,
    /// The most hits to show
    #[arg(long, short = 'n', default_value_t = 10, value_name = "N")]
    limit: usize,
    /// Only notes in this folder
    #[arg(long)]
    folder: Option<String>,
    /// Only notes with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only notes of this topic, by id or label
    #[arg(long)]
    topic: Option<String>,
    #[command(flatten)]
    ranking: Ranking,
    /// Read a query per line, and print a line of JSON for each
    #[arg(long)]
    stdin: bool,
}

/// How hits are ranked.
#[derive(clap::Args)]
pub(super) struct Ranking {
    /// What to go by
    #[arg(long, default_value = "hybrid", value_parser = ["hybrid", "keyword", "semantic"])]
    mode: String,
    /// Do not add notes that the best hits lead to
    #[arg(long)]
    no_expand: bool,
    /// Order the best hits again with a cross-encoder (slower; English)
    #[arg(long)]
    rerank: bool,
}

impl Ranking {
    /// A request with these settings and no query.
    pub fn request(&self) -> SearchRequest {
        let mode = match self.mode.as_str() {
            "keyword" => Mode::Keyword,
            "semantic" => Mode::Semantic,
            _ => Mode::Hybrid,
        };
        SearchRequest {
            mode,
            expand: !self.no_expand,
            rerank: self.rerank,
            ..SearchRequest::new("")
        }
    }
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    // A query may start with a hyphen, so the parser takes a mistyped option for one.
    if let Some(option) = args
        .query
        .as_ref()
        .filter(|first| first.starts_with("--") && !args.more.is_empty())
    {
        let hint =
            "`notegraph search --help` lists them; to search for it, put the whole query in quotes";
        return Err(Failure::new(
            Code::UnknownOption,
            format!("there is no option `{option}`"),
            hint,
        ));
    }
    let filters = Filters {
        folder: args.folder,
        tag: args.tag,
        topic: args.topic,
        paths: None,
    };
    let request = SearchRequest {
        limit: args.limit,
        filters,
        ..args.ranking.request()
    };
    let person = Person::at(if request.mode == Mode::Keyword {
        context.text_engine()?
    } else {
        context.engine()?
    });
    let search = |query: &str| {
        person.run::<SearchOp>(SearchRequest {
            query: query.to_owned(),
            ..request.clone()
        })
    };
    if args.stdin {
        return answer_lines(search);
    }
    let results = search(
        &args
            .query
            .into_iter()
            .chain(args.more)
            .collect::<Vec<_>>()
            .join(" "),
    )?;
    context.print(&results, |out, results| {
        hits::show(out, person.root(), &results.hits)
    })?;
    if let Some(reason) = &results.meaning_missing {
        notice(format!("Searched by keyword alone: {reason}"));
    }
    if let pending @ 1.. = person.engine().index().pending_documents()? {
        notice(format!(
            "Not read yet: {}. `notegraph index` reads them.",
            count(pending, "document")
        ));
    }
    let by_meaning = request.mode != Mode::Keyword && results.meaning_missing.is_none();
    Ok(hits::conclude(
        &results.hits,
        if by_meaning { results.pending } else { 0 },
    ))
}
