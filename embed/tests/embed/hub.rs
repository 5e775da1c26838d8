//! Downloads, from a scripted hub.

use std::sync::{Arc, Mutex};

use notegraph_embed::{LoadOptions, load};
use tempfile::TempDir;

use crate::check_error;
use crate::fixtures::{Server, dead_url, edit, response, write_model};

const MODEL: &str = "acme/tiny";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// A hub whose first `cuts` transfers of the weights break off.
fn hub(mut cuts: usize) -> (Server, LoadOptions, TempDir) {
    let scratch = tempfile::tempdir().unwrap();
    let published = scratch.path().join("published");
    write_model(&published, 1);
    let server = Server::start(move |request| {
        let Some((_, file)) = request
            .path
            .strip_prefix("/acme/tiny/resolve/")
            .and_then(|rest| rest.split_once('/'))
        else {
            return response(401, "", "");
        };
        let Ok(body) = std::fs::read(published.join(file)) else {
            return response(404, "", "");
        };
        let mut bytes = response(200, &format!("x-repo-commit: {COMMIT}\r\n"), body);
        if file == "model.safetensors" && cuts > 0 {
            cuts -= 1;
            bytes.truncate(1000);
        }
        bytes
    });
    let options = LoadOptions {
        hub_url: server.url.clone(),
        hub_cache: scratch.path().join("hub"),
        ..LoadOptions::new(scratch.path().join("prepared"))
    };
    (server, options, scratch)
}

#[test]
fn a_model_downloads_once_with_progress() {
    let (server, mut options, _scratch) = hub(0);
    let last = Arc::new(Mutex::new((String::new(), 0, 0)));
    let seen = Arc::clone(&last);
    options.progress = Some(Arc::new(move |file, done, total| {
        *seen.lock().unwrap() = (file.into(), done, total)
    }));
    let info = load(MODEL, &options).unwrap().info().clone();
    let (file, done, total) = last.lock().unwrap().clone();
    assert!(file == "model.safetensors" && done == total && total > 400_000);

    server.requests();
    assert_eq!(load(MODEL, &options).unwrap().info(), &info);
    assert!(server.requests().is_empty());
}

#[test]
fn nothing_is_asked_when_downloads_are_off() {
    let (server, options, _scratch) = hub(0);
    check_error(
        load(
            MODEL,
            &LoadOptions {
                download: false,
                ..options
            },
        ),
        "model_not_downloaded",
        MODEL,
    );
    assert!(server.requests().is_empty());
}

#[test]
fn a_missing_model_and_a_missing_network_are_told_apart() {
    let (_server, options, _scratch) = hub(0);
    check_error(load("acme/typo", &options), "model_unknown", "acme/typo");
    check_error(
        load(
            MODEL,
            &LoadOptions {
                hub_url: dead_url(),
                ..options
            },
        ),
        "model_download_failed",
        "refused",
    );
}

#[test]
fn a_broken_transfer_leaves_nothing_that_counts() {
    let (_server, options, _scratch) = hub(1);
    check_error(load(MODEL, &options), "model_download_failed", MODEL);
    check_error(
        load(
            MODEL,
            &LoadOptions {
                download: false,
                ..options.clone()
            },
        ),
        "model_not_downloaded",
        MODEL,
    );
    assert_eq!(load(MODEL, &options).unwrap().info().dimensions, 128);
}

#[test]
fn damaged_downloads_are_fetched_again() {
    let (server, options, _scratch) = hub(0);
    let info = load(MODEL, &options).unwrap().info().clone();
    let snapshot = options
        .hub_cache
        .join("models--acme--tiny/snapshots")
        .join(COMMIT);
    for file in ["model.safetensors", "tokenizer.json"] {
        edit(&snapshot.join(file), |bytes| {
            bytes.truncate(bytes.len() / 2)
        });
    }
    check_error(
        load(
            MODEL,
            &LoadOptions {
                download: false,
                ..options.clone()
            },
        ),
        "model_damaged",
        COMMIT,
    );
    server.requests();
    assert_eq!(load(MODEL, &options).unwrap().info(), &info);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn nothing_is_asked_in_offline_mode() {
    if crate::is_set_or_rerun("HF_HUB_OFFLINE", "1") {
        let (server, options, _scratch) = hub(0);
        check_error(load(MODEL, &options), "model_not_downloaded", MODEL);
        assert!(server.requests().is_empty());
    }
}
