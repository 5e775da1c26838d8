//! Embeds what `benches/encoder/compare.py` sends, and times it.
//!
//! Usage: `worker MODEL CACHE_DIR`. It prints one line of JSON once the model is loaded. Then each input
//! line is `{"passages": [..]}`, `{"queries": [..]}` or `"peak"`, and gets one line in return.

use std::time::Instant;

use notegraph_embed::{Embedded, LoadOptions, instruction_set, int8_peak, load};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Job {
    Passages(Vec<String>),
    Queries(Vec<String>),
    Peak,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [spec, cache_dir] = &arguments[..] else {
        return Err("usage: worker MODEL CACHE_DIR".into());
    };
    let start = Instant::now();
    let model = load(spec, &LoadOptions::new(cache_dir))?;
    let loaded = start.elapsed().as_secs_f64();
    model.embed_query("how do I link to a heading")?;
    let answered = start.elapsed().as_secs_f64();
    println!(
        "{}",
        json!({"load": loaded, "first_query": answered, "kernels": instruction_set(), "info": model.info()})
    );

    for line in std::io::stdin().lines() {
        let job = serde_json::from_str(&line?)?;
        let start = Instant::now();
        let Embedded { vectors, tokens } = match job {
            Job::Peak => {
                println!("{}", json!({"multiply_adds": int8_peak()}));
                continue;
            }
            Job::Passages(texts) => {
                model.embed_passages(&texts.iter().map(String::as_str).collect::<Vec<_>>())?
            }
            Job::Queries(texts) => Embedded {
                vectors: texts
                    .iter()
                    .map(|text| model.embed_query(text))
                    .collect::<Result<_, _>>()?,
                tokens: 0,
            },
        };
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "{}",
            json!({"seconds": seconds, "tokens": tokens, "vectors": vectors})
        );
    }
    Ok(())
}
