//! `notegraph link`.

use std::io::Write;

use notegraph_edit::Draft;
use notegraph_edit::history::History;
use notegraph_query::{Engine, Mention, SimilarRequest};
use serde::Serialize;

use super::output::{DIM, link, notice, plain};
use super::{Context, Failure, Outcome, Result, changes};

const SUGGESTIONS: usize = 5;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The note's path or name
    note: String,
    /// Notes to link it to: where it mentions them, else under "Related". With none, choose from a list
    targets: Vec<String>,
    /// Link every unlinked mention: in the note, and of it in other notes
    #[arg(long, conflicts_with = "targets")]
    mentions: bool,
    /// Add the targets to this property instead, as a typed link
    #[arg(long = "as", value_name = "RELATION", requires = "targets")]
    relation: Option<String>,
    /// Show the diffs and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The links that could be made.
#[derive(Serialize)]
struct Choices {
    note: String,
    mentions: Vec<Mention>,
    suggestions: Vec<notegraph_query::Hit>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let is_choosing = args.targets.is_empty() && !args.mentions;
    let engine = if is_choosing {
        context.engine()?
    } else {
        context.text_engine()?
    };
    let note = engine.resolve_note(&args.note)?.path;
    let pairs = if is_choosing {
        let choices = choices(&engine, &note)?;
        match choose(&choices, &engine, context)? {
            none if none.is_empty() => return Ok(Outcome::found(choices.pairs().next().is_some())),
            chosen => chosen,
        }
    } else if args.mentions {
        engine
            .unlinked_mentions(&note)?
            .into_iter()
            .map(|mention| (mention.from, mention.to))
            .collect()
    } else {
        let targets = args
            .targets
            .iter()
            .map(|target| Ok((note.clone(), engine.resolve_note(target)?.path)));
        targets.collect::<Result<_>>()?
    };
    // The plan is made and applied in one turn, so that no other edit can make it stale.
    let history = History::of(engine.vault());
    let _lock = (!args.dry_run).then(|| history.lock()).transpose()?;
    let (mentions, mut draft) = (
        engine.unlinked_mentions(&note)?,
        Draft::new(engine.vault())?,
    );
    for (from, to) in &pairs {
        match (
            &args.relation,
            mentions
                .iter()
                .find(|mention| (&mention.from, &mention.to) == (from, to)),
        ) {
            (Some(relation), _) => draft.add_relation(from, relation, to)?,
            (None, Some(mention)) => drop(draft.link_mention(from, &mention.words, to)?),
            (None, None) => draft.add_link(from, to)?,
        }
    }
    changes::apply(
        context,
        &engine,
        &format!("link {note}"),
        &draft.finish()?,
        args.dry_run,
    )
}

impl Choices {
    /// From which note to which, in the order shown.
    fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        let mentions = self
            .mentions
            .iter()
            .map(|mention| (mention.from.clone(), mention.to.clone()));
        mentions.chain(
            self.suggestions
                .iter()
                .map(|hit| (self.note.clone(), hit.path.clone())),
        )
    }
}

fn choices(engine: &Engine, note: &str) -> Result<Choices> {
    let mentions = engine.unlinked_mentions(note)?;
    let mut suggestions = engine
        .similar(&SimilarRequest {
            note: note.to_owned(),
            limit: 20,
            unlinked: true,
        })?
        .hits;
    suggestions.retain(|hit| {
        !hit.weak
            && mentions
                .iter()
                .all(|m| m.to != hit.path && m.from != hit.path)
    });
    suggestions.truncate(SUGGESTIONS);
    Ok(Choices {
        note: note.to_owned(),
        mentions,
        suggestions,
    })
}

/// Lists the choices and, at a terminal, asks which to make.
fn choose(choices: &Choices, engine: &Engine, context: &Context) -> Result<Vec<(String, String)>> {
    let (root, pairs) = (engine.vault().root(), choices.pairs().collect::<Vec<_>>());
    context.print(choices, |out, choices| {
        let mentions = choices
            .mentions
            .iter()
            .map(|mention| format!("line {} says \"{}\"", mention.line, mention.words));
        let reasons = mentions.chain(
            choices
                .suggestions
                .iter()
                .map(|hit| hit.reason.clone().unwrap_or_default()),
        );
        pairs
            .iter()
            .zip(reasons)
            .zip(1..)
            .try_for_each(|(((from, to), reason), number)| {
                writeln!(
                    out,
                    "{number:3}  {} -> {}\n     {DIM}{}{DIM:#}",
                    link(root, from),
                    link(root, to),
                    plain(&reason)
                )
            })
    })?;
    if pairs.is_empty() || context.json {
        pairs
            .is_empty()
            .then(|| notice("No links seem to be missing."));
        return Ok(Vec::new());
    }
    let Some(answer) = changes::ask("Link which? Numbers, `all`, or nothing to stop:")? else {
        notice("To make one: notegraph link FROM TO. To link every mention: add --mentions.");
        return Ok(Vec::new());
    };
    if answer == "all" {
        return Ok(pairs);
    }
    let chosen = answer
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(|word| {
            let pair = word
                .parse::<usize>()
                .ok()
                .and_then(|number| pairs.get(number.checked_sub(1)?));
            let hint = format!("give numbers from 1 to {}", pairs.len());
            pair.cloned().ok_or_else(|| {
                Failure::new("bad_choice", format!("`{word}` is not on the list"), hint)
            })
        });
    chosen.collect()
}
