use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use notegraph_agent::provider::{Key, KeySource, Keys};
use serde_json::json;

use super::{
    Site, assert_fails, assert_has, file_count, json_reply, reply, run_with_programs, script, set,
    text,
};
use crate::harness::Sandbox;

const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\npixels";
/// Two samples at 22,050 a second.
const WAVE: &[u8] = b"RIFF(\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x22\x56\0\0\x44\xAC\0\0\x02\0\x10\0data\x04\0\0\0\x01\x02\x03\x04";
const FILES: &[(&str, &str)] = &[
    (".obsidian/app.json", r#"{"attachmentFolderPath": "Media"}"#),
    (".notegraphignore", "Vaulted/\n"),
    (
        "Kiln.md",
        "---\ncone: 6\n---\n# Kiln\nFire **slowly**. %%aside%%\n\n```\ncode\n```\n",
    ),
    ("Talks/Monday.mp3", "sound"),
    ("Vaulted/Secret.mp3", "marzipan"),
];

fn studio() -> Site {
    let gemini = |part| {
        json_reply(
            200,
            json!({"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]}),
        )
    };
    Site::start(move |path| match path {
        "/v1/audio/transcriptions" => json_reply(200, json!({"text": "Centre the clay."})),
        "/v1/images/generations" | "/v1/images/edits" => json_reply(
            200,
            json!({"data": [{"b64_json": BASE64_STANDARD.encode(PICTURE)}]}),
        ),
        "/v1/audio/speech" => reply(200, "audio/wav", WAVE),
        "/v1beta/models/hear:generateContent" => gemini(json!({"text": "Centre the clay."})),
        "/v1beta/models/draw:generateContent" => {
            gemini(json!({"inlineData": {"data": BASE64_STANDARD.encode(PICTURE)}}))
        }
        "/v1beta/models/say:generateContent" => {
            let data = BASE64_STANDARD.encode([1u8, 2, 3, 4]);
            gemini(
                json!({"inlineData": {"mimeType": "audio/L16;codec=pcm;rate=22050", "data": data}}),
            )
        }
        "/v1beta/models/wave:generateContent" => gemini(
            json!({"inlineData": {"mimeType": "audio/wav", "data": BASE64_STANDARD.encode(WAVE)}}),
        ),
        path if path.starts_with("/mute/") => json_reply(200, json!({"data": []})),
        path if path.starts_with("/spent/") => {
            json_reply(429, json!({"error": {"code": "insufficient_quota"}}))
        }
        "/v1beta/models/mute:generateContent" => gemini(json!({"text": " "})),
        _ => json_reply(
            429,
            json!({"error": {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}}),
        ),
    })
}

fn sandbox_for(site: &Site) -> Sandbox {
    let sandbox = Sandbox::new(FILES);
    for section in ["transcription", "images", "speech"] {
        set(&sandbox, &format!("{section}.url"), &site.url(""));
    }
    let key = KeySource::Value(Key::new("word1").unwrap());
    Keys::open(&sandbox.home())
        .unwrap()
        .set(&site.url(""), Some(key))
        .unwrap();
    sandbox
}

fn bytes(sandbox: &Sandbox, path: &str) -> Vec<u8> {
    std::fs::read(sandbox.root().join(path)).unwrap()
}

#[test]
fn a_provider_transcribes_whole_or_in_pieces() {
    let site = studio();
    let sandbox = sandbox_for(&site);
    let transcribe = |file| run_with_programs(&sandbox, &["transcribe", file], "");
    assert_fails(transcribe("Monday.mp3"), "not_set_up");
    set(&sandbox, "transcription.model", "gemini:mute");
    assert_fails(transcribe("Monday.mp3"), "no_speech");
    assert_fails(transcribe("Vaulted/Secret.mp3"), "file_not_found");
    set(&sandbox, "transcription.model", "gemini:hear");
    assert_eq!(transcribe("Monday.mp3").code, 0);
    assert_has(
        &site.requests()[1],
        &[r#""x-goog-api-key": "word1""#, r#""mimeType":"audio/mp3""#],
    );
    assert_has(
        &text(&sandbox, "Talks/Monday transcript.md"),
        &["[[Talks/Monday.mp3]]", "**0:00:00** Centre the clay."],
    );

    set(&sandbox, "transcription.model", "openai:hear");
    script(
        &sandbox.home_dir().join("bin/ffmpeg"),
        "printf %5000s first > 000000.wav; printf %5000s second > 000001.wav",
    );
    assert_eq!(transcribe("Talks/Monday.mp3").code, 0);
    assert_has(
        &site.requests()[3],
        &["Bearer word1", r#"filename="audio.wav""#, "second"],
    );
    assert_has(
        &text(&sandbox, "Talks/Monday transcript 2.md"),
        &["\n\n**0:02:00** Centre the clay."],
    );
    assert_eq!(sandbox.paths(&["search", "centre"]).len(), 2);

    for (model, sent) in [
        ("openai:gpt-transcribe", r#"name="languages[]""#),
        ("compatible:whisper", r#"name="language""#),
        ("gemini:hear", "language (ko)"),
    ] {
        set(&sandbox, "transcription.model", model);
        run_with_programs(
            &sandbox,
            &["transcribe", "Monday.mp3", "--language", "ko"],
            "",
        );
        assert_has(site.requests().last().unwrap(), &[sent]);
    }
}

#[test]
fn with_a_local_model_no_recording_leaves() {
    let site = studio();
    let sandbox = sandbox_for(&site);
    set(&sandbox, "transcription.model", "openai:hear");
    set(
        &sandbox,
        "transcription.whisper_model",
        sandbox.root().join("Kiln.md").to_str().unwrap(),
    );
    let transcribe =
        || run_with_programs(&sandbox, &["transcribe", "Monday.mp3", "--to", "Said"], "");
    assert_has(
        &transcribe().stderr,
        &["`whisper-cli` is not installed", "install whisper.cpp"],
    );
    let write = r#"while [ "$1" != --output-file ]; do shift; done; printf 'WEBVTT\n\n00:00:07.000 --> 00:00:09.000\n Trim it.\n' > "$2.vtt""#;
    script(&sandbox.home_dir().join("bin/whisper-cli"), write);
    assert_eq!(transcribe().code, 0);
    assert_has(&text(&sandbox, "Said.md"), &["**0:00:07** Trim it."]);
    assert!(site.requests().is_empty());
}

#[test]
fn pictures_and_speech_are_attached_linked_and_undone() {
    for (provider, endpoint) in [("openai", "/v1/images/edits"), ("gemini", "inlineData")] {
        let site = studio();
        let sandbox = sandbox_for(&site);
        set(&sandbox, "images.model", &format!("{provider}:draw"));
        set(&sandbox, "speech.model", &format!("{provider}:say"));
        sandbox.json(&["draw", "A kiln"]);
        sandbox.json(&["draw", "A kiln", "--sketch", "A kiln.png", "--note", "Kiln"]);
        assert_has(&site.requests()[1], &[endpoint, "A kiln"]);
        assert_eq!(bytes(&sandbox, "Media/A kiln 2.png"), PICTURE);
        sandbox.json(&["speak", "Kiln"]);
        assert_has(&site.requests()[2], &[r#""Kiln\nFire slowly.""#]);
        assert_eq!(bytes(&sandbox, "Media/Kiln.wav"), WAVE);
        assert_has(
            &text(&sandbox, "Kiln.md"),
            &["![[Media/A kiln 2.png]]", "![[Media/Kiln.wav]]"],
        );
        sandbox.json(&["undo"]);
        assert!(
            !sandbox.root().join("Media/Kiln.wav").exists()
                && !text(&sandbox, "Kiln.md").contains("wav")
        );
    }
}

#[test]
fn a_spent_quota_or_an_empty_reply_leaves_nothing() {
    let site = studio();
    let sandbox = sandbox_for(&site);
    let before = file_count(&sandbox);
    for (model, path, code) in [
        ("gemini:spent", "", "provider_quota"),
        ("gemini:mute", "", "provider_empty"),
        ("openai:any", "/spent", "provider_quota"),
        ("openai:any", "/mute", "provider_empty"),
    ] {
        for section in ["images", "speech"] {
            set(&sandbox, &format!("{section}.model"), model);
            set(&sandbox, &format!("{section}.url"), &site.url(path));
        }
        assert_fails(sandbox.run(&["draw", "A kiln", "--note", "Kiln"]), code);
        assert_fails(sandbox.run(&["speak", "Kiln"]), code);
    }
    assert_eq!(
        (file_count(&sandbox), text(&sandbox, "Kiln.md").as_str()),
        (before, FILES[2].1)
    );
}

#[test]
fn a_long_note_is_spoken_in_pieces_up_to_a_limit() {
    let site = studio();
    let sandbox = sandbox_for(&site);
    set(&sandbox, "speech.model", "gemini:wave");
    sandbox.write("Long.md", "Fire it slowly. ".repeat(3200));
    assert_has(&sandbox.run(&["speak", "Long"]).stderr, &["50000 bytes"]);
    sandbox.write("Long.md", "Fire it slowly. ".repeat(200));
    sandbox.json(&["speak", "Long"]);
    let wave = bytes(&sandbox, "Media/Long.wav");
    assert_eq!(
        (site.requests().len(), &wave[40..]),
        (2, &[8, 0, 0, 0, 1, 2, 3, 4, 1, 2, 3, 4][..])
    );
}

#[test]
fn a_note_that_is_hidden_while_it_is_spoken_is_sent_no_further() {
    let sandbox = Sandbox::new(&[("Long.md", &"Fire it slowly. ".repeat(200))]);
    let rules = sandbox.root().join(".notegraphignore");
    let site = Site::start(move |_| {
        std::fs::write(&rules, "Long.md\n").unwrap();
        reply(200, "audio/wav", WAVE)
    });
    set(&sandbox, "speech.model", "compatible:say");
    set(&sandbox, "speech.url", &site.url(""));
    assert_fails(sandbox.run(&["speak", "Long"]), "note_not_found");
    assert_eq!(site.requests().len(), 1);
}
