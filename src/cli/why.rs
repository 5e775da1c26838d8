//! `notegraph why`.

use std::io::Write;

use notegraph_ops::upkeep::WhyOp;
use notegraph_query::{Explanation, Ranking, Signals, WhyRequest};
use notegraph_vault::Visibility;

use super::context::Person;
use super::filters::FilterArgs;
use super::output::{Out, count, plain};
use super::{Context, Outcome, Result, hits};

/// The closeness in meaning from which each of these words is used.
const VERY_CLOSE: f32 = 0.6;
const CLOSE: f32 = 0.42;
const SOMEWHAT_CLOSE: f32 = 0.28;
/// The words that a note has stand together if this share of them is in one paragraph.
const TOGETHER: f32 = 0.8;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The file's path, or a note's name
    note: String,
    /// A search, to see why the note comes high or low in its results
    #[arg(allow_hyphen_values = true)]
    query: Option<String>,
    #[command(flatten)]
    filters: FilterArgs,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let person = Person::at(if args.query.is_some() {
        context.engine()?
    } else {
        context.text_engine()?
    });
    context.print(
        &person.run::<WhyOp>(WhyRequest {
            note: args.note,
            query: args.query,
            filters: args.filters.into(),
        })?,
        show,
    )?;
    Ok(Outcome::Done)
}

fn show(out: &mut Out, why: &Explanation) -> std::io::Result<()> {
    let verdict = match &why.visibility {
        Visibility::Visible if why.passages == 0 => {
            "is visible, but has no text in the index".to_owned()
        }
        Visibility::Visible => {
            format!(
                "is indexed: {}, {} searchable by meaning",
                count(why.passages, "passage"),
                why.embedded
            )
        }
        Visibility::Hidden(reason) => format!("is hidden: {reason}"),
        Visibility::Skipped(reason) => format!("is skipped: {reason}"),
        Visibility::Control => "holds rules or settings, and is never indexed".to_owned(),
        Visibility::Missing => "does not exist".to_owned(),
    };
    writeln!(out, "{} {}", plain(&why.path), plain(&verdict))?;
    let lines = why
        .problems
        .iter()
        .cloned()
        .chain(why.ranking.iter().flat_map(describe));
    lines
        .into_iter()
        .try_for_each(|line| writeln!(out, "  {}", plain(&line)))
}

fn describe(ranking: &Ranking) -> Vec<String> {
    if !ranking.passes_filters {
        let filters = ranking.excluded_by.iter();
        return filters
            .map(|it| format!("It is left out by the filter `{it}`."))
            .collect();
    }
    let mut lines = vec![place(ranking)];
    lines.extend(words(ranking));
    lines.push(meaning(&ranking.signals));
    lines.extend(other_reasons(ranking));
    lines
}

fn place(ranking: &Ranking) -> String {
    let place = match ranking.rank {
        Some(rank) => format!("It is hit number {rank}"),
        None => "It is not among the first 100 hits".to_owned(),
    };
    let first = ranking.best.as_ref().filter(|_| ranking.rank != Some(1));
    let first = first.map(|(path, score)| format!(" The first is {path}, with {score:.2}."));
    format!(
        "{place}, with a score of {:.2}.{}",
        ranking.score,
        first.unwrap_or_default()
    )
}

fn words(ranking: &Ranking) -> Vec<String> {
    let mut lines = Vec::new();
    if !ranking.has.is_empty() {
        lines.push(format!("In this note: {}", ranking.has.join(", ")));
    }
    if !ranking.has_similar.is_empty() {
        let words = ranking.has_similar.join(", ");
        lines.push(format!("Only a similar word is in this note: {words}"));
    }
    if !ranking.lacks.is_empty() {
        lines.push(format!("Not in this note: {}", ranking.lacks.join(", ")));
    }
    if ranking.has.len() > 1 {
        let stand_together = ranking.signals.paragraph >= TOGETHER * ranking.signals.coverage;
        lines.push(match stand_together {
            true => "These words are close together in the note.".to_owned(),
            false => "These words are far apart in the note.".to_owned(),
        });
    }
    lines
}

fn meaning(signals: &Signals) -> String {
    let Some([best, ..]) = signals.meaning else {
        return "It has not been indexed for meaning yet; run `notegraph index`.".to_owned();
    };
    let closeness = match best {
        VERY_CLOSE.. => "very close to",
        CLOSE.. => "close to",
        SOMEWHAT_CLOSE.. => "somewhat close to",
        _ => "far from",
    };
    format!("In meaning, its best passage is {closeness} the query ({best:.2} of 1).")
}

fn other_reasons(ranking: &Ranking) -> impl Iterator<Item = String> {
    let signals = &ranking.signals;
    let reasons = [
        (
            signals.named > 0.0 || signals.likeness > 0.0,
            "The query matches the note's name.",
        ),
        (
            signals.in_period == Some(true),
            "Its date is one that the query asks about.",
        ),
        (
            signals.in_period == Some(false),
            "Its date is not one that the query asks about.",
        ),
        (
            ranking.demoted,
            "It ranks lower because it is a template, or because the vault's settings say so.",
        ),
    ];
    let holding = reasons.into_iter().filter(|(holds, _)| *holds);
    let via = ranking
        .via
        .as_ref()
        .map(|via| format!("It ranks higher because {}.", hits::step(via)));
    holding.map(|(_, reason)| reason.to_owned()).chain(via)
}
