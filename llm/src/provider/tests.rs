//! Every provider against the scripted server.

use std::time::Duration;

use serde_json::{Value, json};

use super::scripted::{ScriptedServer, Step};
use super::*;

const WIRES: [&str; 6] = [
    "anthropic",
    "openai",
    "gemini",
    "mistral",
    "ollama",
    "compatible",
];

pub(super) fn question() -> ChatRequest {
    let parameters = json!({"type": "object", "properties": {"query": {"type": "string"}}});
    ChatRequest {
        system: "Be brief.".into(),
        messages: vec![Message::user("How hot is the kiln?")],
        tools: vec![ToolSpec {
            name: "search".into(),
            description: "Finds notes".into(),
            parameters,
        }],
    }
}

pub(super) fn busy_turn() -> Turn {
    let call = |id: &str, query: &str| ToolCall {
        id: id.into(),
        name: "search".into(),
        arguments: json!({"query": query}).to_string(),
    };
    Turn {
        text: "가마를 찾아볼게요: one moment".into(),
        thinking: "The notes will say.".into(),
        calls: vec![call("call.1", "kiln heat"), call("call.2", "cone 6")],
        replay: None,
    }
}

pub(super) fn model_with(
    server: &ScriptedServer,
    provider: &str,
    change: impl FnOnce(&mut Endpoint),
) -> HttpModel {
    let mut endpoint = server.model(provider).endpoint().clone();
    change(&mut endpoint);
    HttpModel::new(endpoint).unwrap()
}

pub(super) async fn complete(
    model: &HttpModel,
    request: &ChatRequest,
) -> (Result<Reply, Failure>, Vec<Delta>) {
    let mut deltas = Vec::new();
    let reply = model
        .complete(request, &mut |delta| deltas.push(delta))
        .await;
    (reply, deltas)
}

async fn reply_to(provider: &str, steps: impl IntoIterator<Item = Step>) -> Result<Reply, Failure> {
    let server = ScriptedServer::start(steps);
    complete(
        &model_with(&server, provider, |endpoint| endpoint.retries = 0),
        &question(),
    )
    .await
    .0
}

pub(super) fn with_results(mut request: ChatRequest, turn: Turn) -> ChatRequest {
    let result = |call: &ToolCall| ToolResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        content: "1222 C".into(),
        is_error: false,
    };
    let results = turn.calls.iter().map(result).collect();
    request
        .messages
        .extend([Message::Assistant(turn), Message::Tool(results)]);
    request
}

fn assert_is_busy_turn(provider: &str, reply: &Reply) {
    let turn = &reply.turn;
    let expected = busy_turn();
    let calls = |turn: &Turn| {
        turn.calls
            .iter()
            .map(|call| (call.name.clone(), call.arguments.clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (&turn.text, &turn.thinking, calls(turn)),
        (&expected.text, &expected.thinking, calls(&expected)),
        "{provider}"
    );
    assert_eq!(
        (reply.stop, reply.usage.input, reply.usage.output),
        (Stop::ToolCalls, 100, 20),
        "{provider}"
    );
    assert_ne!(turn.calls[0].id, turn.calls[1].id, "{provider}");
}

#[tokio::test]
async fn text_thinking_calls_and_usage_stream_from_every_provider() {
    for provider in WIRES {
        let server = ScriptedServer::start([Step::Say(busy_turn())]);
        let (reply, deltas) = complete(&server.model(provider), &question()).await;
        assert_is_busy_turn(provider, &reply.unwrap());
        let pieces = deltas
            .iter()
            .filter(|delta| matches!(delta, Delta::Text { .. }));
        assert!(pieces.count() >= 3, "{provider}: {deltas:?}");
    }
}

#[tokio::test]
async fn a_server_that_refuses_to_stream_is_asked_without() {
    for provider in WIRES {
        let steps = [
            Step::error(400, "Streaming is not supported"),
            Step::Say(busy_turn()),
            Step::text("Hot."),
        ];
        let server = ScriptedServer::start(steps);
        let model = server.model(provider);
        assert_is_busy_turn(provider, &complete(&model, &question()).await.0.unwrap());
        complete(&model, &question()).await.0.unwrap();
        let streamed = server
            .requests()
            .into_iter()
            .map(|sent| sent.body["stream"] == true || sent.path.contains("stream"));
        assert_eq!(
            streamed.collect::<Vec<_>>(),
            [true, false, false],
            "{provider}"
        );
    }
}

#[tokio::test]
async fn a_server_that_refuses_usage_in_streams_still_streams() {
    let server = ScriptedServer::start([
        Step::error(422, "unknown field `stream_options`"),
        Step::text("Hot."),
    ]);
    complete(&server.model("compatible"), &question())
        .await
        .0
        .unwrap();
    let second = &server.requests()[1].body;
    assert_eq!(
        (&second["stream"], &second["stream_options"]),
        (&json!(true), &Value::Null)
    );
}

#[tokio::test]
async fn requests_have_each_providers_shape() {
    let expected = [
        (
            "anthropic",
            "/v1/messages",
            "x-api-key",
            vec![
                ("/system", json!("Be brief.")),
                ("/max_tokens", json!(16_000)),
                ("/tools/0/input_schema/type", json!("object")),
                ("/messages/0/content/0/source/data", json!("AAAA")),
                ("/messages/1/content/1/input/query", json!("kiln heat")),
                ("/messages/2/content/1/tool_use_id", json!("call_2")),
                (
                    "/messages/2/content/2/cache_control/type",
                    json!("ephemeral"),
                ),
            ],
        ),
        (
            "openai",
            "/v1/responses",
            "authorization",
            vec![
                ("/store", json!(false)),
                ("/tools/0/name", json!("search")),
                (
                    "/input/0/content/0/image_url",
                    json!("data:image/png;base64,AAAA"),
                ),
                ("/input/2/type", json!("function_call")),
                (
                    "/input/5",
                    json!({"type": "function_call_output", "call_id": "call.2", "output": "1222 C"}),
                ),
            ],
        ),
        (
            "gemini",
            "/v1beta/models/test:streamGenerateContent?alt=sse",
            "x-goog-api-key",
            vec![
                (
                    "/tools/0/functionDeclarations/0/parametersJsonSchema/type",
                    json!("object"),
                ),
                (
                    "/contents/0/parts/0/inlineData/mimeType",
                    json!("image/png"),
                ),
                (
                    "/contents/1/parts/1/thoughtSignature",
                    json!("skip_thought_signature_validator"),
                ),
                (
                    "/contents/2/parts/1/functionResponse",
                    json!({"name": "search", "response": {"output": "1222 C"}, "id": "call.2"}),
                ),
            ],
        ),
        (
            "mistral",
            "/v1/chat/completions",
            "authorization",
            vec![
                (
                    "/messages/3/tool_call_id",
                    json!(blake3::hash(b"call.1").to_hex()[..9]),
                ),
                ("/messages/5/role", json!("assistant")),
            ],
        ),
        (
            "ollama",
            "/api/chat",
            "authorization",
            vec![
                ("/options/num_ctx", json!(8192)),
                ("/truncate", json!(false)),
                ("/messages/1/images/0", json!("AAAA")),
                (
                    "/messages/2/tool_calls/0/function/arguments/query",
                    json!("kiln heat"),
                ),
                ("/messages/3/tool_name", json!("search")),
            ],
        ),
        (
            "compatible",
            "/v1/chat/completions",
            "authorization",
            vec![
                ("/stream_options/include_usage", json!(true)),
                (
                    "/messages/1/content/0/image_url/url",
                    json!("data:image/png;base64,AAAA"),
                ),
                (
                    "/messages/2/tool_calls/0/function/arguments",
                    json!(r#"{"query":"kiln heat"}"#),
                ),
                (
                    "/messages/4",
                    json!({"role": "tool", "tool_call_id": "call.2", "content": "1222 C"}),
                ),
            ],
        ),
    ];
    let mut request = with_results(question(), busy_turn());
    let images = vec![Image {
        media_type: "image/png".into(),
        base64: "AAAA".into(),
    }];
    request.messages[0] = Message::User {
        text: "What is this?".into(),
        images,
    };
    request.messages.push(Message::user("Go on."));
    for (provider, path, header, fields) in expected {
        let server = ScriptedServer::start([Step::text("Hot.")]);
        let model = model_with(&server, provider, |endpoint| {
            endpoint.key = Key::new("sk-marmalade").ok()
        });
        complete(&model, &request).await.0.unwrap();
        let sent = &server.requests()[0];
        assert_eq!(sent.path, path);
        assert!(
            sent.headers[header]
                .to_str()
                .unwrap()
                .ends_with("sk-marmalade"),
            "{provider}"
        );
        for (pointer, value) in fields {
            assert_eq!(
                sent.body.pointer(pointer),
                Some(&value),
                "{provider} {pointer} in {:#}",
                sent.body
            );
        }
    }
}

#[tokio::test]
async fn signatures_are_replayed_only_after_the_history_that_they_signed() {
    for provider in ["anthropic", "openai", "gemini"] {
        let server = ScriptedServer::start([
            Step::Say(busy_turn()),
            Step::text("a"),
            Step::text("b"),
            Step::text("c"),
        ]);
        let model = server.model(provider);
        let turn = complete(&model, &question()).await.0.unwrap().turn;
        let stored = serde_json::from_str(&serde_json::to_string(&turn).unwrap()).unwrap();
        let mut request = with_results(question(), stored);
        complete(&model, &request).await.0.unwrap();
        complete(
            &model_with(&server, provider, |endpoint| {
                endpoint.model = "other".into()
            }),
            &request,
        )
        .await
        .0
        .unwrap();
        request.messages[0] = Message::user("An edited question");
        complete(&model, &request).await.0.unwrap();
        let signed: Vec<bool> = server
            .requests()
            .iter()
            .map(|sent| sent.contains("signed-by-the-server"))
            .collect();
        assert_eq!(signed, [false, true, false, false], "{provider}");
    }
}

#[tokio::test]
async fn a_cut_stream_yields_no_calls_and_is_retried() {
    for provider in WIRES {
        let failure = reply_to(provider, [Step::Cut(busy_turn())])
            .await
            .unwrap_err();
        assert_eq!(failure.kind, FailureKind::CutStream, "{provider}");
    }
    let server = ScriptedServer::start([Step::Cut(busy_turn()), Step::text("Whole.")]);
    let (reply, deltas) = complete(&server.model("ollama"), &question()).await;
    assert_eq!(
        reply.unwrap().turn,
        Turn {
            text: "Whole.".into(),
            ..Turn::default()
        }
    );
    assert!(
        matches!(deltas[..], [.., Delta::Retry { .. }, Delta::Text { .. }]),
        "{deltas:?}"
    );
}

#[tokio::test]
async fn retry_after_is_obeyed_and_retries_are_bounded() {
    let limited = |seconds: &str| Step::Raw {
        status: 429,
        headers: vec![("retry-after", seconds.into())],
        body: String::new(),
    };
    let server = ScriptedServer::start([
        limited("0.02"),
        limited("0"),
        limited("0"),
        limited("0"),
        limited("61"),
    ]);
    let (reply, deltas) = complete(&server.model("openai"), &question()).await;
    assert_eq!(
        (reply.unwrap_err().kind, server.requests().len()),
        (FailureKind::RateLimited, 4)
    );
    assert!(matches!(deltas[0], Delta::Retry { wait_ms: 20, .. }));
    let failure = complete(&server.model("openai"), &question())
        .await
        .0
        .unwrap_err();
    assert_eq!(
        (failure.hint().contains("61 s"), server.requests().len()),
        (true, 5)
    );
}

#[tokio::test]
async fn gemini_names_its_pause_in_the_body() {
    let details =
        json!([{"violations": [{"quotaId": "RequestsPerMinute"}]}, {"retryDelay": "0.03s"}]);
    let limited =
        json!({"error": {"message": "You exceeded your current quota", "details": details}});
    let server = ScriptedServer::start([Step::raw(429, limited), Step::text("Hot.")]);
    let (reply, deltas) = complete(&server.model("gemini"), &question()).await;
    assert!(
        reply.is_ok() && matches!(deltas[0], Delta::Retry { wait_ms: 30, .. }),
        "{deltas:?}"
    );
}

#[tokio::test]
async fn ollama_gets_a_level_of_thinking_only_for_a_model_that_takes_one() {
    for (name, think) in [("gpt-oss:20b", json!("low")), ("qwen3", json!(true))] {
        let server = ScriptedServer::start([Step::text("Hot.")]);
        let model = model_with(&server, "ollama", |endpoint| {
            (endpoint.model, endpoint.thinking) = (name.into(), Some(Thinking::Low));
        });
        complete(&model, &question()).await.0.unwrap();
        assert_eq!(server.requests()[0].body["think"], think);
    }
}

#[tokio::test]
async fn a_runaway_reply_is_refused() {
    let failure = reply_to("compatible", [Step::raw(200, "a".repeat((64 << 20) + 1))])
        .await
        .unwrap_err();
    assert_eq!(failure.detail, "the reply is over 64 MiB");
}

#[tokio::test]
async fn failures_are_told_apart_and_lasting_ones_are_not_retried() {
    use FailureKind::*;
    let cases = [
        (401, "invalid x-api-key", Unauthorized),
        (400, "API key not valid: API_KEY_INVALID", Unauthorized),
        (429, "insufficient_quota", Quota),
        (429, "enforced_spend_limit_reached", Quota),
        (402, "add credits", Quota),
        (
            429,
            "GenerateRequestsPerDayPerProjectPerModel-FreeTier",
            Quota,
        ),
        (404, "model 'x' not found", NotFound),
        (400, "prompt is too long: 210000 tokens", Overflow),
        (400, "context_length_exceeded", Overflow),
        (400, "This model's maximum context length is 4096", Overflow),
        (
            400,
            "The input token count exceeds the maximum number of tokens",
            Overflow,
        ),
        (400, "exceed_context_size_error", Overflow),
        (400, "the upstream model does not support tools", Rejected),
    ];
    for (status, message, kind) in cases {
        let server = ScriptedServer::start([Step::error(status, message)]);
        let failure = complete(&server.model("compatible"), &question())
            .await
            .0
            .unwrap_err();
        assert_eq!(
            (failure.kind, server.requests().len()),
            (kind, 1),
            "{message}"
        );
        assert!(failure.to_string().contains(message));
    }
}

#[tokio::test]
async fn an_error_after_a_200_is_a_failure() {
    let cases = [
        (
            "ollama",
            "{\"message\":{\"content\":\"Ho\"}}\n{\"error\":\"it broke\"}\n",
        ),
        (
            "anthropic",
            "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"it broke\"}}\n\n",
        ),
        (
            "openrouter",
            ": OPENROUTER PROCESSING\n\ndata: {\"error\":{\"code\":502,\"message\":\"it broke\"}}\n\n",
        ),
        (
            "openai",
            "data: {\"type\":\"response.failed\",\"response\":{\"status\":\"failed\",\"error\":{\"message\":\"it broke\"}}}\n\n",
        ),
    ];
    for (provider, body) in cases {
        let failure = reply_to(provider, [Step::raw(200, body)])
            .await
            .unwrap_err();
        assert_eq!(
            (failure.kind, failure.detail.as_str()),
            (FailureKind::Unavailable, "it broke"),
            "{provider}"
        );
    }
    let failure = reply_to("compatible", [Step::raw(200, "<html>Welcome</html>")])
        .await
        .unwrap_err();
    assert_eq!(failure.kind, FailureKind::BadReply);
}

#[tokio::test]
async fn a_silent_server_times_out() {
    let server = ScriptedServer::start([Step::Stall(busy_turn())]);
    let model = model_with(&server, "compatible", |endpoint| {
        endpoint.timeout = Duration::from_millis(200)
    });
    assert_eq!(
        complete(&model, &question()).await.0.unwrap_err().kind,
        FailureKind::Timeout
    );
}

#[tokio::test]
async fn a_call_cut_off_by_the_length_limit_is_not_returned() {
    let call =
        json!({"index": 0, "id": "a", "function": {"name": "search", "arguments": "{\"que"}});
    let body = json!({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "length"}]});
    let reply = reply_to("compatible", [Step::raw(200, format!("data: {body}\n\n"))])
        .await
        .unwrap();
    assert_eq!((reply.stop, reply.turn.calls.len()), (Stop::Length, 0));
}

#[tokio::test]
async fn inline_think_tags_become_thinking() {
    let frame = |text: &str| {
        format!(
            "data: {}\n\n",
            json!({"choices": [{"delta": {"content": text}}]})
        )
    };
    let body = ["\n<thi", "nk>a < b</th", "ink>\n\nUse <think> tags."]
        .map(frame)
        .concat();
    let end = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    let turn = reply_to("compatible", [Step::raw(200, format!("{body}data: {end}"))])
        .await
        .unwrap()
        .turn;
    assert_eq!(
        (turn.thinking.as_str(), turn.text.as_str()),
        ("a < b", "Use <think> tags.")
    );
}

#[tokio::test]
async fn a_key_is_neither_shown_nor_redirected() {
    let elsewhere = ScriptedServer::start([]);
    let redirect = Step::Raw {
        status: 307,
        headers: vec![("location", elsewhere.url().into())],
        body: String::new(),
    };
    let server = ScriptedServer::start([Step::error(401, "Incorrect key: sk-marmalade"), redirect]);
    let model = model_with(&server, "anthropic", |endpoint| {
        endpoint.key = Key::new("sk-marmalade").ok()
    });
    let failure = complete(&model, &question()).await.0.unwrap_err();
    assert!(!format!("{failure} {failure:?} {:?}", model.endpoint()).contains("marmalade"));
    assert!(complete(&model, &question()).await.0.is_err());
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn every_provider_lists_its_chat_models() {
    let server = ScriptedServer::start([]);
    for provider in WIRES {
        assert_eq!(
            server.model(provider).list_models().await.unwrap(),
            ["large", "small"],
            "{provider}"
        );
    }
}

#[test]
fn addresses_are_taken_as_people_copy_them() {
    let cases = [
        (
            "compatible",
            "localhost:1234",
            "http://localhost:1234/v1/models",
        ),
        (
            "compatible",
            "http://127.0.0.1:8080/v1/chat/completions",
            "http://127.0.0.1:8080/v1/models",
        ),
        (
            "compatible",
            " llm.example/api/v2/?version=3 ",
            "https://llm.example/api/v2/models?version=3",
        ),
        (
            "ollama",
            "http://localhost:11434/v1/",
            "http://localhost:11434/models",
        ),
    ];
    for (provider, typed, expected) in cases {
        assert_eq!(
            Endpoint::new(provider, Some(typed))
                .unwrap()
                .join("/models")
                .as_str(),
            expected
        );
    }
    let error =
        Endpoint::new("compatible:m", Some("https://me:marmalade@llm.example")).unwrap_err();
    assert!(!error.to_string().contains("marmalade"));
}

#[test]
fn a_key_goes_only_to_the_host_that_it_was_set_up_for() {
    let folder = tempfile::tempdir().unwrap();
    let home = notegraph_vault::Home::at(folder.path());
    let stored = KeySource::Value(Key::new("stored").unwrap());
    Keys::open(&home)
        .unwrap()
        .set("https://a.example", Some(stored))
        .unwrap();
    let keys = Keys::open(&home).unwrap();
    let env = |name: &str| (name == "OPENAI_API_KEY").then(|| "ambient\n".to_owned());
    let resolve = |chat: Option<&str>, url: Option<&str>| {
        let choice = ChatChoice {
            chat: chat.map(Into::into),
            chat_url: url.map(Into::into),
            chat_key_env: None,
        };
        Endpoint::resolve(&ChatSettings::default(), &choice, None, &keys, &env)
    };
    let key = |chat, url| {
        resolve(Some(chat), url)
            .unwrap()
            .unwrap()
            .key
            .map(|key| key.expose().to_owned())
    };
    assert!(
        resolve(None, None).unwrap().is_none(),
        "a key in the environment is not a choice"
    );
    assert_eq!(key("openai:m", None).as_deref(), Some("ambient"));
    assert_eq!(key("openai:m", Some("https://b.example")), None);
    assert_eq!(
        key("compatible:m", Some("https://a.example/v1")).as_deref(),
        Some("stored")
    );
    assert_eq!(key("compatible:m", Some("http://a.example/v1")), None);
    assert_eq!(
        resolve(Some("gemini:m"), None).unwrap_err().code(),
        "missing_key"
    );
}
