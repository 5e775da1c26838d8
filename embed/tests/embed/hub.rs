//! Downloads, from a scripted hub.

use std::sync::{Arc, Mutex};

use notegraph_embed::{DEFAULT_MODEL, LoadOptions, load};
use tempfile::TempDir;

use crate::check_error;
use crate::fixtures::{Request, Server, dead_url, edit, response, write_model};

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
    let (_server, options, _scratch) = hub(4);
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

/// A hub that has the files of a small model under any name, and lets `answer` decide first.
fn hub_with(
    mut answer: impl FnMut(&Request, &[u8]) -> Option<Vec<u8>> + Send + 'static,
) -> (Server, LoadOptions, TempDir) {
    let (_, options, scratch) = hub(0);
    let published = scratch.path().join("published");
    let server = Server::start(move |request| {
        let file = request.path.splitn(6, '/').last().unwrap_or_default();
        let body = std::fs::read(published.join(file));
        answer(request, body.as_deref().unwrap_or_default()).unwrap_or_else(|| match body {
            Ok(body) => response(200, &format!("x-repo-commit: {COMMIT}\r\n"), body),
            Err(_) => response(404, "", ""),
        })
    });
    let hub_url = server.url.clone();
    (server, LoadOptions { hub_url, ..options }, scratch)
}

#[test]
fn a_broken_transfer_goes_on_where_it_broke_off() {
    let (server, options, _scratch) = hub_with(|request, body| {
        if !request.path.ends_with("model.safetensors") {
            return None;
        }
        let Some((_, range)) = request.headers.split_once("range: bytes=") else {
            return Some(response(200, "", body)[..100_000].to_vec());
        };
        let from: usize = range.split('-').next()?.parse().ok()?;
        Some(response(206, "", &body[from..]))
    });
    assert_eq!(load(MODEL, &options).unwrap().info().dimensions, 128);
    let requests = server.requests();
    let for_weights = requests
        .iter()
        .filter(|it| it.path.ends_with("model.safetensors"));
    assert_eq!(for_weights.count(), 2);
}

#[test]
fn a_refused_file_is_not_recorded_as_absent() {
    let (_server, options, _scratch) =
        hub_with(|request, _| request.path.contains(COMMIT).then(|| response(401, "", "")));
    check_error(load(MODEL, &options), "model_download_failed", "401");
    assert!(
        !options
            .hub_cache
            .join("models--acme--tiny/.no_exist")
            .exists()
    );
}

#[test]
fn the_default_model_is_fetched_at_its_revision_and_refused_if_it_differs() {
    let (server, options, _scratch) = hub_with(|_, _| None);
    check_error(
        load(DEFAULT_MODEL, &options),
        "model_download_failed",
        "not the file that was published",
    );
    assert!(
        server
            .requests()
            .iter()
            .all(|it| !it.path.contains("/main/"))
    );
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
