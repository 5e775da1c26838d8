//! The crate as its callers see it.

mod fixtures;
mod hub;
mod onnx;
mod published;
mod remote;
mod reranker;
mod stored;

use notegraph_embed::{Error, Result};

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    assert_eq!(a.len(), b.len());
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[track_caller]
fn check_error<T>(result: Result<T>, code: &str, part: &str) -> Error {
    let error = result.err().expect("an error");
    assert_eq!(error.code(), code, "{error}");
    assert!(error.to_string().contains(part), "{error}");
    error
}

/// Whether `variable` has this `value`. If not, runs the calling test again in a process where it has.
fn is_set_or_rerun(variable: &str, value: &str) -> bool {
    if std::env::var(variable).is_ok_and(|found| found == value) {
        return true;
    }
    let mut rerun = std::process::Command::new(std::env::current_exe().unwrap());
    let output = rerun
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(variable, value)
        .output();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
    false
}
