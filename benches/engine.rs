//! Criterion benchmarks of parsing, vector search, expansion and topics.
//!
//! `NOTEGRAPH_VAULT=DIR cargo bench --bench engine` runs them on a vault, which is indexed first.
//! Without the variable they run on the example vault.

use std::hint::black_box;

use criterion::Criterion;
use notegraph::query::TopicsRequest;
use notegraph::{Engine, Home, SearchRequest};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = std::env::var_os("NOTEGRAPH_VAULT").unwrap_or_else(|| "examples/vault".into());
    let engine = Engine::open(root.as_ref(), &Home::from_env()?)?;
    engine.build(|_| {})?;
    let (index, mut criterion) = (
        engine.index(),
        Criterion::default().sample_size(10).configure_from_args(),
    );
    let catalog = index.catalog()?;
    let searcher = index.searcher()?;
    let texts = searcher
        .visible_notes()
        .into_iter()
        .map(|note| searcher.text(note));
    let texts: Vec<String> = texts.collect::<Result<_, _>>()?;
    criterion.bench_function("parse every note", |bench| {
        bench.iter(|| {
            texts
                .iter()
                .map(|text| notegraph::vault::parse_note(text).links.len())
                .sum::<usize>()
        });
    });

    let vectors = searcher.vectors()?.ok_or("the vault has no vectors")?;
    let probe = vectors.probe(
        &index
            .models()
            .embedder(false)?
            .embed_query("how are notes linked")?,
    );
    for (name, exact) in [
        ("vector search, exact", true),
        ("vector search, sign bits first", false),
    ] {
        criterion.bench_function(name, |bench| {
            bench.iter(|| vectors.nearest_by(&catalog, &probe, |_| true, 100, Some(exact)))
        });
    }

    let notes = catalog.notes().step_by(catalog.len().div_ceil(50));
    let queries: Vec<String> = notes
        .map(|note| format!("what is {} used for", note.title))
        .collect();
    for (name, expand) in [
        ("search without expansion", false),
        ("search with expansion", true),
    ] {
        let mut requests = queries
            .iter()
            .map(|query| SearchRequest {
                expand,
                ..SearchRequest::new(query)
            })
            .cycle();
        criterion.bench_function(name, |bench| {
            bench.iter(|| requests.next().map(|request| engine.search(&request)))
        });
    }

    let request = TopicsRequest {
        fresh: true,
        ..TopicsRequest::default()
    };
    criterion.bench_function("topics from scratch", |bench| {
        bench.iter(|| black_box(engine.topics(&request)))
    });
    criterion.final_summary();
    Ok(())
}
