//! `notegraph eval`: reads labelled queries and scores search against them.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use notegraph_answer::Code;
use notegraph_query::evidence::EvidenceRequest;
use notegraph_query::{Engine, Example, LabelledQuery, Scores, Weights};
use notegraph_vault::{ContentHash, create_private_dir, decode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::output::{DIM, Out, plain};
use super::search::Ranking;
use super::{Context, Failure, Outcome, Result, index};

#[derive(clap::Args)]
#[command(
    after_help = "A BEIR folder holds queries.jsonl and qrels.tsv (or qrels/test.tsv). With corpus.jsonl it is \
                        indexed as a vault of its own; without, its document ids are notes of your vault.\n\n\
                        A file of your own has a line per query: the query, a tab, and the notes that answer it, \
                        between tabs. In a .jsonl file each line is {\"query\": …, \"paths\": […]}."
)]
pub(super) struct Args {
    /// A BEIR folder, or a file of your own queries
    labels: PathBuf,
    #[command(flatten)]
    ranking: Ranking,
    /// List the queries that found none of their notes
    #[arg(long)]
    missed: bool,
    /// Rank with the weights in this file, which benches/fit.py writes
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Print no scores, but the features that benches/fit.py reads: a line of JSON for each query
    #[arg(long, conflicts_with = "missed")]
    features: bool,
    /// Read a question from each line, and print the features that benches/answers/fit.py reads
    #[arg(long, conflicts_with_all = ["missed", "features"])]
    units: bool,
}

/// A query, and the id or name and the gain of each relevant note.
type Labels = Vec<(String, Vec<(String, f64)>)>;

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "_id")]
    id: String,
    #[serde(default)]
    title: String,
    text: String,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    if args.units {
        return print_units(&args.labels, context);
    }
    let labels = if args.labels.is_dir() {
        beir_labels(&args.labels)?
    } else if args.labels.extension().is_some_and(|it| it == "jsonl") {
        json_labels(&args.labels)?
    } else {
        own_labels(&args.labels)?
    };
    let corpus = Some(args.labels.join("corpus.jsonl")).filter(|corpus| corpus.exists());
    let root = corpus
        .as_ref()
        .map_or_else(|| context.root(), |corpus| corpus_as_vault(corpus, context))?;
    let mut engine = context.open(&root)?;
    if let Some(file) = &args.weights {
        engine = engine.with_weights(read_weights(file)?);
    }
    let request = args.ranking.request();
    if request.mode == notegraph_query::Mode::Keyword {
        engine.refresh_text()?;
    } else if let Some(reason) = index::build(&engine)?.meaning_missing {
        return Err(notegraph_query::Error::NoMeaning(reason).into());
    }
    let queries = resolve(&engine, labels, corpus.is_some())?;
    if args.features {
        return print_features(&engine, &queries);
    }
    let scores = engine.evaluate(&queries, &request)?;
    context.print(&scores, |out, scores| show(out, scores, args.missed))?;
    Ok(Outcome::Done)
}

fn read_weights(file: &Path) -> Result<Weights> {
    serde_json::from_slice(&std::fs::read(file)?)
        .map_err(|error| bad_labels(format!("{} holds no weights: {error}", file.display())))
}

/// A question whose answer is computed has no units.
fn print_units(questions: &Path, context: &Context) -> Result<Outcome> {
    let engine = context.open(&context.root()?)?;
    index::build(&engine)?;
    let mut out = std::io::stdout().lock();
    for question in read_lines(questions, |line| Ok(line.to_owned()))? {
        let evidence = engine.evidence(&EvidenceRequest {
            download_reader: true,
            wants_example: true,
            ..EvidenceRequest::new(question)
        })?;
        writeln!(out, "{}", serde_json::json!(evidence.units_example()))?;
    }
    Ok(Outcome::Done)
}

fn print_features(engine: &Engine, queries: &[LabelledQuery]) -> Result<Outcome> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    writeln!(out, "{}", Example::feature_names())?;
    for LabelledQuery { query, relevant } in queries {
        let example = serde_json::to_string(&(query, relevant, engine.example(query)?));
        writeln!(out, "{}", example.map_err(std::io::Error::from)?)?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

fn resolve(engine: &Engine, labels: Labels, in_corpus: bool) -> Result<Vec<LabelledQuery>> {
    let path = |(id, gain): (String, f64)| {
        Ok((
            if in_corpus {
                file_name(&id)
            } else {
                engine.resolve_note(&id)?.path
            },
            gain,
        ))
    };
    let query = |(query, notes): (String, Vec<_>)| {
        Ok(LabelledQuery {
            query,
            relevant: notes.into_iter().map(path).collect::<Result<_>>()?,
        })
    };
    labels.into_iter().map(query).collect()
}

fn own_labels(file: &Path) -> Result<Labels> {
    let labels = read_lines(file, |line| {
        let mut cells = line
            .split('\t')
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
            .map(str::to_owned);
        let query = cells.next();
        let notes = cells.map(|note| (note, 1.0)).collect::<Vec<_>>();
        query
            .filter(|_| !notes.is_empty())
            .map(|query| (query, notes))
            .ok_or("expected a query, a tab and a note".into())
    })?;
    at_least_one(labels, file)
}

fn json_labels(file: &Path) -> Result<Labels> {
    #[derive(Deserialize)]
    struct Line {
        query: String,
        paths: Vec<String>,
    }
    let lines = read_json_lines::<Line>(file)?.into_iter();
    let labelled = lines.filter(|line| !line.paths.is_empty());
    let label = |line: Line| {
        (
            line.query,
            line.paths.into_iter().map(|it| (it, 1.0)).collect(),
        )
    };
    at_least_one(labelled.map(label).collect(), file)
}

fn beir_labels(folder: &Path) -> Result<Labels> {
    let names = ["qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv"].map(|name| folder.join(name));
    let qrels = names.iter().find(|file| file.exists()).unwrap_or(&names[0]);
    let mut relevant: HashMap<String, Vec<(String, f64)>> = HashMap::new();
    read_lines(qrels, |line| {
        match line.split('\t').map(str::trim).collect::<Vec<_>>()[..] {
            [_, _, "score"] => Ok(()),
            [query, document, gain] => {
                let gain: f64 = gain.parse().map_err(|_| format!("`{gain}` is no score"))?;
                relevant
                    .entry(query.to_owned())
                    .or_default()
                    .extend((gain > 0.0).then(|| (document.to_owned(), gain)));
                Ok(())
            }
            _ => Err("expected a query's id, a document's id and a score, between tabs".into()),
        }
    })?;
    let queries: Vec<Record> = read_json_lines(&folder.join("queries.jsonl"))?;
    let labels = queries
        .into_iter()
        .filter_map(|query| Some((query.text, relevant.remove(&query.id)?)));
    at_least_one(
        labels.filter(|(_, notes)| !notes.is_empty()).collect(),
        qrels,
    )
}

fn at_least_one(labels: Labels, file: &Path) -> Result<Labels> {
    if labels.is_empty() {
        Err(bad_labels(format!("{} labels no query", file.display())))
    } else {
        Ok(labels)
    }
}

/// Writes the corpus as notes in the cache folder, once, so that its index is kept between runs.
fn corpus_as_vault(corpus: &Path, context: &Context) -> Result<PathBuf> {
    let root = context
        .home
        .cache
        .join("eval")
        .join(&ContentHash::of(&std::fs::read(corpus)?).to_string()[..16]);
    if !root.exists() {
        let unfinished = root.with_extension("partial");
        create_private_dir(&unfinished)?;
        for Record { id, title, text } in read_json_lines(corpus)? {
            // A JSON string is a YAML string too.
            let properties = if title.is_empty() {
                String::new()
            } else {
                format!("title: {}\n", serde_json::json!(title))
            };
            std::fs::write(
                unfinished.join(file_name(&id)),
                format!("---\n{properties}---\n{text}\n"),
            )?;
        }
        std::fs::rename(unfinished, &root)?;
    }
    Ok(root)
}

/// An id may hold anything, and must not lead out of the folder.
fn file_name(id: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    format!("{}.md", percent_encoding::utf8_percent_encode(id, UNSAFE))
}

fn read_json_lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    read_lines(file, |line| {
        serde_json::from_str(line).map_err(|error| error.to_string())
    })
}

fn read_lines<T>(
    file: &Path,
    mut parse: impl FnMut(&str) -> std::result::Result<T, String>,
) -> Result<Vec<T>> {
    let bytes = std::fs::read(file)
        .map_err(|error| bad_labels(format!("cannot read {}: {error}", file.display())))?;
    let text = decode(&bytes).0;
    let lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| {
            parse(line)
                .map_err(|why| bad_labels(format!("{}, line {number}: {why}", file.display())))
        })
        .collect()
}

fn bad_labels(message: String) -> Failure {
    Failure::new(
        Code::BadLabels,
        message,
        "`notegraph eval --help` describes the formats",
    )
}

fn show(out: &mut Out, scores: &Scores, missed: bool) -> std::io::Result<()> {
    writeln!(out, "queries    {}", scores.queries)?;
    let rows = [
        ("nDCG@5", scores.ndcg_at_5),
        ("nDCG@10", scores.ndcg_at_10),
        ("recall@5", scores.recall_at_5),
        ("recall@10", scores.recall_at_10),
        ("success@3", scores.success_at_3),
        ("MRR@10", scores.mrr_at_10),
    ];
    rows.iter()
        .try_for_each(|(name, value)| writeln!(out, "{name:10} {value:.4}"))?;
    scores
        .missed
        .iter()
        .filter(|_| missed)
        .try_for_each(|query| writeln!(out, "{DIM}missed{DIM:#}     {}", plain(query)))
}
