//! `ask`, `conversations` and the set-up of chat models.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Stdio;

use notegraph_agent::provider::Turn;
use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::Value;

use crate::harness::Sandbox;

const FILES: [(&str, &str); 3] = [
    (
        "Kiln.md",
        "# Kiln\n\nThe kiln holds sixty litres. Marta bought it in Leeds.\n",
    ),
    ("Celadon.md", "Celadon is a pale green glaze.\n"),
    (
        "Cake.md",
        "---\nai: deny\n---\nThe kiln hides the marzipan.\n",
    ),
];
const QUESTION: &str = "How many litres does the kiln hold?";

fn with_chat<'a>(server: &'a ScriptedServer, args: &[&'a str]) -> Vec<&'a str> {
    [
        args,
        &["--chat", "compatible:test", "--chat-url", server.url()],
    ]
    .concat()
}

#[test]
fn with_no_model_it_quotes_or_says_that_it_cannot() {
    let sandbox = Sandbox::new(&FILES);
    let ran = sandbox.run(&["ask", QUESTION]);
    assert!(
        ran.stdout.starts_with("Kiln: The kiln holds sixty litres.")
            && ran.stdout.contains("\n[S1] Kiln.md:3  Kiln\n"),
        "{ran:?}"
    );
    assert!(
        ran.code == 0 && ran.stderr.contains("Search by meaning failed"),
        "{ran:?}"
    );
    let ran = sandbox.run(&["ask", "Who won the green chess olympiad in Batumi?"]);
    assert!(
        ran.code == 1 && ran.stdout.contains("[[Celadon]]"),
        "{ran:?}"
    );
    let ran = sandbox.run_with_input(
        &["ask", "--stdin"],
        &format!("{QUESTION}\r\n\nsummarise [[Cake]]\n"),
    );
    let lines: Vec<Value> = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        (&lines[0]["sources"][0]["id"], &lines[1]["error"]["code"]),
        (&"S1".into(), &"bad_request".into())
    );
    assert!(
        lines[2]["answer"].as_str().unwrap().contains("hidden") && !ran.stdout.contains("marzipan")
    );
}

#[test]
fn a_pipe_gets_only_checked_text() {
    let draft =
        "The kiln holds sixty litres [S1]. Marta bought it in 1850 [S1]. See [[Paddle Guide]].";
    let server = ScriptedServer::start([
        Step::text(draft),
        Step::text("The kiln holds sixty litres [S1]. Marta bought it in Leeds [S1].\u{1b}[2J"),
    ]);
    let ran = Sandbox::new(&FILES).run(&with_chat(&server, &["ask", QUESTION]));
    assert!(
        ran.stdout
            .starts_with("The kiln holds sixty litres [S1]. Marta bought it in Leeds [S1]."),
        "{ran:?}"
    );
    assert!(
        !ran.stdout.contains('\u{1b}') && ran.stderr.contains("200 tokens in, 40 out"),
        "{ran:?}"
    );
    assert!(
        server
            .requests()
            .iter()
            .all(|request| !request.contains("marzipan"))
    );
}

#[test]
fn an_answer_streams_and_its_conversation_survives_a_kill() {
    let begun = Turn {
        text: "The kiln holds sixty litres [S1]. It was".into(),
        ..Turn::default()
    };
    let (sandbox, server) = (
        Sandbox::new(&FILES),
        ScriptedServer::start([Step::Stall(begun), Step::text("Marta bought it [S1].")]),
    );
    let mut asking = sandbox
        .command(&with_chat(&server, &["ask", QUESTION]))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut start = [0; 14];
    asking
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut start)
        .unwrap();
    assert_eq!(&start, b"The kiln holds");
    asking.kill().unwrap();
    asking.wait().unwrap();
    let answer = sandbox.json(&with_chat(
        &server,
        &["ask", "--continue", "Who bought it?"],
    ));
    assert_eq!(
        (
            &answer["answer"],
            answer["problems"].as_array().unwrap().len()
        ),
        (&"Marta bought it [S1].".into(), 0)
    );
    assert!(server.requests()[1].contains(QUESTION));
}

/// The address of a provider that sends one sentence, drops the connection and stops listening.
fn dying_provider() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        drop(listener);
        stream.read_exact(&mut [0]).unwrap();
        let event = "data: {\"choices\":[{\"delta\":{\"content\":\"Marta\"}}]}\n\n";
        write!(
            stream,
            "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n{event}\r\n",
            event.len()
        )
        .unwrap();
    });
    url
}

#[test]
fn a_provider_that_dies_in_mid_reply_is_named_and_the_conversation_goes_on() {
    for (command, retries, code) in [
        ("ask", "0", "provider_cut_stream"),
        ("agent", "1", "provider_unreachable"),
    ] {
        let sandbox = Sandbox::new(&FILES);
        let server = ScriptedServer::start([
            Step::text("It holds sixty litres [S1]."),
            Step::text("In Leeds [S1]."),
        ]);
        sandbox.run(&["config", "set", "chat.retries", retries]);
        assert_eq!(
            sandbox.run(&with_chat(&server, &[command, QUESTION])).code,
            0
        );

        let url = dying_provider();
        let ran = sandbox.run(&[
            command,
            "-c",
            "Who bought the kiln?",
            "--chat",
            "compatible:test",
            "--chat-url",
            &url,
        ]);
        let is_clear = [code, &url, "broke off its reply", "hint"]
            .iter()
            .all(|part| ran.stderr.contains(part));
        assert!(
            ran.code == 2 && is_clear && !ran.stdout.contains("Marta"),
            "{ran:?}"
        );

        assert_eq!(
            sandbox
                .run(&with_chat(
                    &server,
                    &[command, "-c", "Where was the kiln bought?"]
                ))
                .code,
            0
        );
        let kept = sandbox.json(&["conversations", "export", "last"]);
        let answers: Vec<_> = kept["exchanges"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["answer"])
            .collect();
        assert_eq!(
            answers,
            ["It holds sixty litres [S1].", "", "In Leeds [S1]."]
        );
        assert!(server.requests()[1].contains("Who bought the kiln?"));
    }
}

#[test]
fn the_prompt_changes_model_and_conversations_are_managed() {
    let (sandbox, server) = (
        Sandbox::new(&FILES),
        ScriptedServer::start([Step::error(401, "no"), Step::text("Marta bought it [S1].")]),
    );
    let typed = format!(
        "{QUESTION}\n/model ollama:test {}\nWho bought it?\nWho bought it?\n/name Kiln talk\n/new\nceladon\n",
        server.url()
    );
    let ran = sandbox.run_with_input(&["ask"], &typed);
    assert!(
        ran.code == 0
            && ran.stderr.contains("provider_unauthorized")
            && ran.stdout.contains("Marta bought it [S1]."),
        "{ran:?}"
    );
    let listed = |args: &[&str]| {
        sandbox.json(args)["conversations"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        (
            listed(&["conversations"]),
            listed(&["conversations", "search", "marta"])
        ),
        (2, 1)
    );
    let exported = sandbox
        .run(&["conversations", "export", "kiln talk"])
        .stdout;
    assert!(
        exported.starts_with("# Kiln talk\n") && exported.contains("- [S1] [[Kiln]], line 3"),
        "{exported}"
    );
    assert_eq!(
        sandbox
            .run(&["conversations", "delete", "kiln talk", "nothing"])
            .code,
        2
    );
    assert_eq!(
        sandbox.run(&["conversations", "delete", "kiln talk"]).code,
        0
    );
    assert_eq!(listed(&["conversations"]), 1);
}

#[test]
fn a_provider_is_set_up_and_its_key_is_never_shown() {
    let steps = [
        Step::error(401, "Wrong key sk-quince"),
        Step::text("ready"),
        Step::text("It holds sixty litres [S1]."),
    ];
    let (sandbox, server, other) = (
        Sandbox::new(&FILES),
        ScriptedServer::start(steps),
        ScriptedServer::start([]),
    );
    let set_up = || {
        sandbox.run_with_input(
            &[
                "config",
                "setup",
                "anthropic:large",
                "--url",
                server.url(),
                "--key-stdin",
            ],
            "sk-quince\r\n",
        )
    };
    let refused = set_up();
    assert_eq!(
        (
            refused.code,
            sandbox.run(&["config", "get", "chat.model"]).code
        ),
        (2, 1)
    );
    let runs = [
        refused,
        set_up(),
        sandbox.run(&["ask", QUESTION]),
        sandbox.run(&["config", "models"]),
        sandbox.run(&["config", "list"]),
    ];
    assert!(
        runs[1..].iter().all(|ran| ran.code == 0) && !format!("{runs:?}").contains("quince"),
        "{runs:?}"
    );
    assert_eq!(runs[3].stdout, "large\nsmall\n");
    assert_eq!(server.requests()[2].headers["x-api-key"], "sk-quince");
    assert_eq!(
        sandbox.home_files_with("sk-quince"),
        [sandbox.home().config.join("keys.json")]
    );
    assert_eq!(
        sandbox.json(&["config", "usage"])["models"]["anthropic:large"]["input"],
        200
    );

    let mut elsewhere = sandbox.command(&["config", "models", "--url", other.url()]);
    assert!(
        elsewhere
            .env("ANTHROPIC_API_KEY", "sk-ambient")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(!other.requests()[0].headers.contains_key("x-api-key"));
    assert_eq!(sandbox.run(&["config", "set", "chat.model", "gpt"]).code, 2);
    assert_eq!(sandbox.run(&["config", "setup", "none"]).code, 0);
    assert_eq!(sandbox.json(&["ask", QUESTION])["model"], Value::Null);
}

#[test]
fn a_setup_that_cannot_ask_says_what_to_name() {
    assert!(
        Sandbox::new(&[])
            .run(&["config", "setup"])
            .stderr
            .contains("config setup ollama:gemma3")
    );
}

#[test]
fn a_picture_is_sent_unless_it_is_hidden() {
    let sandbox = Sandbox::new(&[
        FILES[0],
        (".notegraphignore", "Private/\n"),
        ("pot.png", "GIF89a"),
        ("Private/me.png", "GIF89a me"),
    ]);
    let server = ScriptedServer::start([Step::text("A brown teapot with a cane handle.")]);
    std::fs::File::create(sandbox.root().join("huge.png"))
        .unwrap()
        .set_len((20 << 20) + 1)
        .unwrap();
    for (file, cause) in [
        ("Private/me.png", "hidden"),
        ("huge.png", "20 MiB"),
        ("Kiln.md", "not a picture"),
    ] {
        let ran = sandbox.run(&with_chat(
            &server,
            &["ask", "What is this?", "--image", file],
        ));
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
    assert_eq!(
        sandbox.json(&with_chat(
            &server,
            &["ask", "What is this?", "--image", "pot.png"]
        ))["problems"],
        serde_json::json!([])
    );
    assert!(
        server.requests()[0].contains("data:image/gif;base64,R0lGODlh"),
        "its bytes tell its type"
    );
}

#[test]
fn topics_are_summarised_once() {
    let notes: Vec<(String, String)> = (0..4)
        .map(|at| {
            (
                format!("Kiln {at}.md"),
                format!("Kiln firing {at} needs cones. See [[Kiln 0]]."),
            )
        })
        .collect();
    let sandbox = Sandbox::new(
        &notes
            .iter()
            .map(|(path, text)| (&**path, &**text))
            .collect::<Vec<_>>(),
    );
    assert!(
        sandbox
            .run(&["topics", "--summarize"])
            .stderr
            .contains("no_chat_model")
    );
    let server = ScriptedServer::start([Step::text("Each kiln firing needs cones [S1].")]);
    let topics = sandbox.json(&with_chat(&server, &["topics", "--summarize"]));
    assert_eq!(topics["topics"][0]["summary"]["sources"][0]["id"], "S1");
    assert!(
        sandbox
            .run(&["topics", "--summarize"])
            .stdout
            .contains("Each kiln firing needs cones [S1].")
    );
}

/// The model is too small to cite well, so this asks only that it reads the note and is heard whole.
#[test]
#[ignore = "needs the servers of tests/services/models.sh"]
fn real_models_stream_an_answer() {
    for (provider, variable) in [
        ("llamacpp", "NOTEGRAPH_TEST_LLAMACPP_URL"),
        ("ollama", "NOTEGRAPH_TEST_OLLAMA_URL"),
    ] {
        let (sandbox, url) = (Sandbox::new(&FILES), std::env::var(variable).unwrap());
        assert!(
            sandbox
                .run(&["config", "models", provider, "--url", &url])
                .stdout
                .contains("smol")
        );
        assert_eq!(
            sandbox
                .run(&[
                    "config",
                    "setup",
                    &format!("{provider}:smol"),
                    "--url",
                    &url,
                    "--no-test"
                ])
                .code,
            0
        );
        sandbox.run(&["config", "set", "chat.max_output_tokens", "48"]);
        let answer = sandbox.json(&["ask", QUESTION]);
        let text = answer["answer"].as_str().unwrap().to_lowercase();
        assert!(
            (text.contains("sixty") || text.contains("60"))
                && answer["usage"]["output"].as_u64() > Some(0),
            "{answer}"
        );

        let overflowing = sandbox.run(&[
            "ask",
            "--no-save",
            &format!("{QUESTION} {}", "7 ".repeat(20_000)),
        ]);
        assert!(
            overflowing.stderr.contains("context_overflow"),
            "{overflowing:?}"
        );
    }
}
