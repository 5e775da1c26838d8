//! Indexes a vault and searches it: `cargo run --example search -- examples/vault "why do my pots crack"`

use notegraph::{Engine, Home, SearchRequest};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Documents are read by a second copy of this program, so that a bad one cannot crash the first.
    notegraph::extract::serve_if_asked();

    let mut args = std::env::args().skip(1);
    let (vault, query) = args
        .next()
        .zip(args.next())
        .ok_or("give a vault's folder and a query")?;
    let engine = Engine::open(vault.as_ref(), &Home::from_env()?)?;
    engine.build(|_| {})?;
    for hit in engine
        .search(&SearchRequest {
            limit: 3,
            ..SearchRequest::new(query)
        })?
        .hits
    {
        println!("{}:{}\n  {}", hit.path, hit.line, hit.snippet);
    }
    Ok(())
}
