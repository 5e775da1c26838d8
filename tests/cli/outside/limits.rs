//! The limits on the web and on media, each met just past its value, under caps on time and memory.

use axum::response::{IntoResponse, Redirect};
use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::{Value, json};

use super::{Site, agent, assert_fails, assert_has, json_reply, reply, set};
use crate::harness::{Ran, Sandbox};
use crate::limits::CAPS;

fn sandbox_for(site: &Site) -> Sandbox {
    let sandbox = Sandbox::new(&[("Kiln.md", "Hot.")]);
    set(&sandbox, "web.allow_hosts", &site.host);
    set(&sandbox, "web.search", "searxng");
    set(&sandbox, "web.search_url", &site.url(""));
    sandbox
}

/// Runs a command that finds no other program.
fn run(sandbox: &Sandbox, args: &[&str]) -> Ran {
    let mut command = sandbox.command(args);
    command.env("PATH", sandbox.home_dir().join("bin"));
    Ran::confined(command, "", &CAPS)
}

#[test]
fn an_address_or_a_redirect_past_the_limit_is_not_followed() {
    let site = Site::start(|path| match path[1..].parse::<u8>() {
        Ok(left @ 1..) => Redirect::to(&format!("/{}", left - 1)).into_response(),
        _ => reply(200, "text/plain", "Salt."),
    });
    let sandbox = sandbox_for(&site);
    let fetch = |url: String| run(&sandbox, &["web", "fetch", &url]);
    assert_fails(fetch(format!("{:a<4097}", site.url("/"))), "bad_address");
    assert!(site.requests().is_empty());
    assert_eq!(fetch(format!("{:a<4096}", site.url("/"))).stdout, "Salt.\n");
    assert_eq!(fetch(site.url("/5")).stdout, "Salt.\n");
    assert_has(
        &fetch(site.url("/6")).stderr,
        &["page_refused", "more than 5 times"],
    );
}

#[test]
fn a_feed_and_a_search_are_cut_at_the_limit() {
    let site = Site::start(|path| match path {
        "/search" => {
            let found =
                |number| json!({"title": format!("Pot{number}"), "url": "https://clay.example"});
            json_reply(200, json!({"results": Vec::from_iter((1..=21).map(found))}))
        }
        _ => {
            let items = String::from_iter(
                (1..=101).map(|number| format!("<item><title>Pot{number}</title></item>")),
            );
            reply(
                200,
                "application/rss+xml",
                format!("<rss><channel>{items}</channel></rss>"),
            )
        }
    });
    let sandbox = sandbox_for(&site);
    let cases: [(&[&str], usize); 2] = [
        (&["web", "fetch", &site.url("/rss")], 100),
        (&["web", "search", "pot", "-n", "21"], 20),
    ];
    for (args, most) in cases {
        let ran = run(&sandbox, args);
        assert_eq!(ran.stdout.matches("Pot").count(), most, "{ran:?}");
        assert_has(&ran.stdout, &[&format!("Pot{most}")]);
    }
}

#[test]
fn a_model_gets_a_page_past_the_limit_in_two_calls() {
    let site = Site::start(|_| reply(200, "text/plain", "clay ".repeat(3200) + "z"));
    let (sandbox, url) = (sandbox_for(&site), site.url("/page"));
    set(&sandbox, "chat.context_tokens", "100000");
    let model = ScriptedServer::start([
        Step::call("fetch", json!({ "url": url })),
        Step::call("fetch", json!({"url": url, "offset": 16_000})),
        Step::text("Done."),
    ]);
    assert_eq!(
        run(&sandbox, &agent(&model, &[&format!("Look at {url}")])).code,
        0
    );
    let [first, rest] = [1, 2].map(|at| {
        let messages = model.requests()[at].body["messages"].clone();
        let result = messages.as_array().unwrap().last().unwrap()["content"]
            .as_str()
            .unwrap();
        serde_json::from_str::<Value>(result).unwrap()
    });
    assert_eq!(
        (first["text"].as_str().map(str::len), &first["next"]),
        (Some(16_000), &json!(16_000))
    );
    assert_eq!(
        (rest["text"].as_str().map(str::trim), &rest["next"]),
        (Some("z"), &Value::Null)
    );
}

#[test]
fn a_services_reply_past_the_limit_is_refused() {
    let site = Site::start(|_| reply(200, "application/json", vec![b' '; (64 << 20) + 1]));
    assert_has(
        &run(&sandbox_for(&site), &["web", "search", "salt"]).stderr,
        &["reply_too_large", "64 MiB"],
    );
}

#[test]
fn a_recording_past_the_limit_is_not_sent_without_ffmpeg() {
    let site = Site::start(|_| json_reply(200, json!({"text": "Centre the clay."})));
    let sandbox = Sandbox::new(&[]);
    set(&sandbox, "transcription.model", "compatible:whisper");
    set(&sandbox, "transcription.url", &site.url(""));
    let transcribe = |bytes| {
        std::fs::File::create(sandbox.root().join("Talk.mp3"))
            .unwrap()
            .set_len(bytes)
            .unwrap();
        run(&sandbox, &["transcribe", "Talk.mp3"])
    };
    assert_has(
        &transcribe((14 << 20) + 1).stderr,
        &["`ffmpeg` is not installed"],
    );
    assert!(site.requests().is_empty());
    assert_eq!((transcribe(14 << 20).code, site.requests().len()), (0, 1));
}
