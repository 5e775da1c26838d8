//! The built-in encoder and the vector scans alone: `cargo bench -p notegraph-embed`.

use criterion::{Criterion, Throughput};
use notegraph_embed::{DEFAULT_MODEL, LoadOptions, load, simd};

const QUERY: &str = "how do I link to a heading";
const SENTENCE: &str =
    "A link can point at a whole note, at one of its headings, or at a single block. ";

fn encoder(criterion: &mut Criterion, name: &str, spec: &str) {
    let cache = tempfile::tempdir().expect("a scratch folder");
    let options = LoadOptions::new(cache.path());
    let model = load(spec, &options).expect("the model");
    // From 20 to 200 tokens, as in a vault.
    let passages: Vec<String> = (0..40)
        .map(|index| SENTENCE.repeat(1 + index % 10))
        .collect();
    let passages: Vec<&str> = passages.iter().map(String::as_str).collect();
    let tokens = model.embed_passages(&passages).expect("vectors").tokens;

    let mut group = criterion.benchmark_group(name);
    group.sample_size(10);
    group.bench_function("query", |run| run.iter(|| model.embed_query(QUERY)));
    group.bench_function("load and query", |run| {
        run.iter(|| load(spec, &options)?.embed_query(QUERY))
    });
    group.throughput(Throughput::Elements(tokens as u64));
    group.bench_function("passages", |run| {
        run.iter(|| model.embed_passages(&passages))
    });
}

fn scans(criterion: &mut Criterion) {
    const ROWS: usize = 50_000;
    let mut rng = fastrand::Rng::with_seed(1);
    let bytes: Vec<i8> = (0..ROWS * 384).map(|_| rng.i8(-127..=127)).collect();
    let bits: Vec<u64> = (0..ROWS * 6).map(|_| rng.u64(..)).collect();
    let (mut dots, mut distances) = (vec![0; ROWS], vec![0; ROWS]);

    let mut group = criterion.benchmark_group("scan");
    group.throughput(Throughput::Elements(ROWS as u64));
    group.bench_function("int8", |run| {
        run.iter(|| simd::dots_i8(&bytes[..384], &bytes, &mut dots))
    });
    group.bench_function("sign bits", |run| {
        run.iter(|| simd::hamming(&bits[..6], &bits, &mut distances))
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    encoder(&mut criterion, "default model", DEFAULT_MODEL);
    encoder(
        &mut criterion,
        "MiniLM",
        "sentence-transformers/all-MiniLM-L6-v2",
    );
    scans(&mut criterion);
    criterion.final_summary();
}
