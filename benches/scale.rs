//! Time and memory on a generated vault of any size.
//!
//! `cargo bench --bench scale -- SOURCE WORK NOTES` writes NOTES linked notes of ten passages into one
//! flat folder under WORK, from the sentences of the vault SOURCE. Embedding a million passages would
//! take hours, so each passage's vector is a mix of three real ones of SOURCE. Queries use the real model.
//! Indexing and serving each run in a process of their own, whose peak memory Linux reports.
//! Under `tests/services/postgres.sh`, the vectors are then moved to PostgreSQL and served from there.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use notegraph::embed::{Embedded, Embedder, ModelInfo};
use notegraph::indexer::{EmbedOptions, Options, Vectors, normalise};
use notegraph::text::sentences;
use notegraph::vault::Scope;
use notegraph::{Engine, Home, SearchRequest, SimilarRequest};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Embeds queries with the real model, and passages by mixing real vectors.
struct Mixer {
    real: Arc<dyn Embedder>,
    vectors: Vec<Vec<f32>>,
}

impl Embedder for Mixer {
    fn info(&self) -> &ModelInfo {
        self.real.info()
    }

    fn embed_passages(&self, texts: &[&str]) -> notegraph::embed::Result<Embedded> {
        let mix = |text: &&str| {
            let mut rng =
                Rng::with_seed(BuildHasherDefault::<DefaultHasher>::default().hash_one(text));
            let [a, b, c] = [(); 3].map(|()| &self.vectors[rng.usize(..self.vectors.len())]);
            // The last two cancel on average, which spreads the mixes as widely as real passages.
            let mut mixed: Vec<f32> = (0..a.len())
                .map(|at| a[at] + 0.4 * (b[at] - c[at]))
                .collect();
            normalise(&mut mixed);
            mixed
        };
        Ok(Embedded {
            vectors: texts.iter().map(mix).collect(),
            tokens: 0,
        })
    }

    fn embed_query(&self, text: &str) -> notegraph::embed::Result<Vec<f32>> {
        self.real.embed_query(text)
    }
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    let [source, work, notes, step @ ..] = &args[..] else {
        println!("usage: cargo bench --bench scale -- SOURCE WORK NOTES");
        return Ok(());
    };
    let (work, notes) = (PathBuf::from(work).join(notes), notes.parse()?);
    let (mixer, sentences) = sample(source.as_ref())?;
    let (root, home) = (work.join("vault"), Home::at(work.join("home")));
    let (mixer, store) = (Arc::new(mixer), std::env::var("NOTEGRAPH_TEST_STORE").ok());
    let open = |store: &str| {
        let options = Options {
            embedder: Some(mixer.clone()),
            store: Some(store.into()),
            ..Options::default()
        };
        Engine::open_with(&root, &home, options)
    };
    match step.first().map(String::as_str) {
        Some("index") => index(&open("")?)?,
        Some("serve") => serve(&open("")?, &sentences)?,
        Some(_) => serve_from_database(&open("")?, &open(&store.unwrap_or_default())?, &sentences)?,
        None => {
            generate(&root, notes, &sentences)?;
            for step in ["index", "serve"]
                .into_iter()
                .chain(store.map(|_| "database"))
            {
                std::process::Command::new(std::env::current_exe()?)
                    .args(&args)
                    .arg(step)
                    .status()?;
            }
            return Ok(());
        }
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    println!(
        "  peak {}",
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .unwrap_or("unknown")
            .trim()
    );
    Ok(())
}

/// The vectors and sentences of the source vault.
fn sample(source: &Path) -> Result<(Mixer, Vec<String>)> {
    let engine = Engine::open(source, &Home::from_env()?)?;
    engine.build(|_| {})?;
    let (index, catalog) = (engine.index(), engine.index().catalog()?);
    let stored = index
        .searcher()?
        .vectors()?
        .ok_or("the source has no vectors")?;
    stored.fetch(catalog.notes())?;
    let slots = catalog.notes().flat_map(|note| note.slots());
    let mixer = Mixer {
        real: index.models().embedder(false)?,
        vectors: slots.filter_map(|slot| stored.vector(slot)).collect(),
    };
    let mut found = Vec::new();
    let searcher = index.searcher()?;
    for note in searcher.visible_notes() {
        let text = searcher.own_text(note)?;
        found.extend(
            sentences(&text)
                .into_iter()
                .filter(|range| (60..200).contains(&range.len()))
                .map(|range| text[range].to_owned()),
        );
    }
    Ok((mixer, found))
}

fn generate(root: &Path, notes: usize, sentences: &[String]) -> Result<()> {
    if root.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(root)?;
    let mut rng = Rng::with_seed(1);
    for number in 0..notes {
        let mut text = String::new();
        for part in 0..10 {
            let [a, b, c] = [(); 3].map(|()| &sentences[rng.usize(..sentences.len())]);
            text += &format!(
                "## Part {part}\n{a} {b} {c} [[Note {}]]\n\n",
                rng.usize(..notes)
            );
        }
        std::fs::write(root.join(format!("Note {number}.md")), text)?;
    }
    Ok(())
}

fn index(engine: &Engine) -> Result<()> {
    let start = Instant::now();
    engine.refresh_text()?;
    let text = start.elapsed();
    let report = engine.build(|_| {})?;
    println!(
        "{} notes, {} passages: text in {text:.1?}, vectors stored after {:.1?}",
        report.notes,
        report.passages,
        start.elapsed()
    );
    Ok(())
}

fn serve(engine: &Engine, sentences: &[String]) -> Result<()> {
    let (index, mut rng) = (engine.index(), Rng::with_seed(2));
    let mut query = || query(&mut rng, sentences);
    timed("open and scan", 1, |_| Ok(engine.refresh_text()?))?;
    timed("first searches", 20, |_| {
        Ok(engine.search(&SearchRequest::new(query())).map(drop)?)
    })?;
    timed("search", 200, |_| {
        Ok(engine.search(&SearchRequest::new(query())).map(drop)?)
    })?;
    timed("similar", 20, |at| {
        Ok(engine
            .similar(&SimilarRequest {
                note: format!("Note {at}"),
                limit: 10,
                unlinked: false,
            })
            .map(drop)?)
    })?;
    timed("save until embedded", 20, |at| {
        let path = [format!("Note {at}.md")];
        let file = engine.vault().root().join(&path[0]);
        std::fs::write(
            &file,
            format!(
                "{}{} {}\n",
                std::fs::read_to_string(&file)?,
                query(),
                fastrand::u32(..)
            ),
        )?;
        index.writer().update(Scope::Paths(&path))?;
        Ok(index
            .writer()
            .embed(EmbedOptions::default(), |_| true)
            .map(drop)?)
    })?;
    if index.placement()?.actual.is_none() {
        let vectors = index.searcher()?.vectors()?.ok_or("no vectors")?;
        println!(
            "  recall@10 against the exact scan: {:.3}",
            recall(engine, [&vectors; 2], 1, query)?
        );
    }
    Ok(())
}

/// Moves the vectors of `embedded` to the store of `shared`, searches there, and moves them back.
fn serve_from_database(embedded: &Engine, shared: &Engine, sentences: &[String]) -> Result<()> {
    let vectors = |engine: &Engine| -> Result<_> {
        Ok(engine.index().searcher()?.vectors()?.ok_or("no vectors")?)
    };
    println!("On PostgreSQL:");
    let scanned = vectors(embedded)?;
    timed("copy there", 1, |_| Ok(shared.index().writer().settle()?))?;
    let mut rng = Rng::with_seed(3);
    for every in [1, 3, 100] {
        let recall = recall(shared, [&scanned, &vectors(shared)?], every, || {
            query(&mut rng, sentences)
        })?;
        println!("  recall@10 against the exact scan, one note in {every} allowed: {recall:.3}");
    }
    serve(shared, sentences)?;
    timed("copy back", 1, |_| {
        Ok(embedded.index().writer().settle()?)
    })
}

/// The share of the ten nearest notes by an exact scan of the first vectors that the second find,
/// among one note in `every`.
fn recall(
    engine: &Engine,
    [exact, quick]: [&Vectors; 2],
    every: u32,
    mut query: impl FnMut() -> String,
) -> Result<f32> {
    let (catalog, mut agreed) = (engine.index().catalog()?, 0);
    for _ in 0..100 {
        let probe = exact.probe(
            &engine
                .index()
                .models()
                .embedder(false)?
                .embed_query(&query())?,
        );
        let wanted = exact.nearest_by(&catalog, &probe, |id| id % every == 0, 10, Some(true))?;
        // As many as a search asks for.
        let found = quick.nearest(&catalog, &probe, |id| id % every == 0, 100)?;
        agreed += wanted
            .iter()
            .filter(|note| found[..10].contains(note))
            .count();
    }
    Ok(agreed as f32 / 1000.0)
}

fn query(rng: &mut Rng, sentences: &[String]) -> String {
    sentences[rng.usize(..sentences.len())]
        .split(' ')
        .take(8)
        .collect::<Vec<_>>()
        .join(" ")
}

fn timed(name: &str, rounds: usize, mut work: impl FnMut(usize) -> Result<()>) -> Result<()> {
    let mut times = Vec::new();
    for round in 0..rounds {
        let start = Instant::now();
        work(round)?;
        times.push(start.elapsed());
    }
    times.sort();
    println!(
        "  {name}: median {:.1?}, 95th percentile {:.1?}",
        times[rounds / 2],
        times[(rounds * 95).div_ceil(100) - 1]
    );
    Ok(())
}
