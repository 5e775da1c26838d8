//! `notegraph why`.

use std::io::Write;

use notegraph_ops::upkeep::WhyOp;
use notegraph_query::{Explanation, Ranking, WhyRequest};
use notegraph_vault::Visibility;

use super::context::Person;
use super::filters::FilterArgs;
use super::output::{Out, count, plain};
use super::{Context, Outcome, Result, hits};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The file's path, or a note's name
    note: String,
    /// A query, to see why the note ranks where it does for it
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
                "is indexed: {}, {} with a vector",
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
            .map(|it| format!("it is left out by the filter `{it}`"))
            .collect();
    }
    let signals = &ranking.signals;
    let place = ranking
        .rank
        .map_or("not in the first 100".to_owned(), |rank| {
            format!("rank {rank}")
        });
    let best = ranking.best.as_ref().filter(|_| ranking.rank != Some(1));
    let best = best
        .map(|(path, score)| format!("; first is {path} with {score:.2}"))
        .unwrap_or_default();
    let meaning = |[best, first, whole]: [f32; 3]| {
        format!("meaning: best passage {best:.2}, first {first:.2}, whole note {whole:.2}")
    };
    let list = |name: &str, terms: &[String]| {
        (!terms.is_empty()).then(|| format!("{name}: {}", terms.join(", ")))
    };
    let lines = [
        Some(format!("{place}, score {:.2}{best}", ranking.score)),
        Some(format!(
            "words: text {:.2}, best passage {:.2}, names {:.2}",
            signals.text, signals.passage, signals.name_words
        )),
        list("has", &ranking.has),
        list("lacks", &ranking.lacks),
        Some(
            signals
                .meaning
                .map_or("meaning: it has no vector yet".to_owned(), meaning),
        ),
        (signals.named > 0.0 || signals.likeness > 0.0).then(|| "the query names it".to_owned()),
        ranking
            .demoted
            .then(|| "it ranks lower, as a template or by the vault's settings".to_owned()),
        ranking
            .via
            .as_ref()
            .map(|via| format!("raised {}", hits::step(via))),
    ];
    lines.into_iter().flatten().collect()
}
