//! What single services demand, against a scripted server that refuses what they refuse.

use serde_json::json;

use super::scripted::{ScriptedServer, Step};
use super::tests::{busy_turn, complete, model_with, question, with_results};
use super::*;

#[tokio::test]
async fn every_service_takes_another_models_calls_and_a_file_after_them() {
    let mut request = with_results(question(), busy_turn());
    request.messages.push(Message::User {
        text: "The file.".into(),
        images: vec![Image::of(b"%PDF-1.7").unwrap()],
    });
    for provider in PROVIDERS {
        let server = ScriptedServer::start([Step::text("Hot.")]);
        let model = model_with(&server, provider.name, |endpoint| {
            endpoint.thinking = Some(Thinking::Medium)
        });
        let (reply, _) = complete(&model, &request).await;
        assert_eq!(reply.unwrap().turn.text, "Hot.", "{}", provider.name);
        assert_eq!(server.requests().len(), 1, "{}", provider.name);
        assert!(
            server.requests()[0].contains("JVBERi0xLjc"),
            "{}",
            provider.name
        );
    }
}

#[tokio::test]
async fn a_refused_way_of_thinking_is_given_up() {
    let cases = [
        (
            "openai",
            "Your organization must be verified to generate reasoning summaries",
            "/reasoning/summary",
        ),
        (
            "openai",
            "Unsupported parameter: 'reasoning.effort'",
            "/reasoning",
        ),
        (
            "anthropic",
            "adaptive thinking is not supported on this model",
            "/thinking",
        ),
        (
            "gemini",
            "Thinking level is not supported for this model",
            "/generationConfig/thinkingConfig",
        ),
        ("ollama", "\"test\" does not support thinking", "/think"),
        (
            "mistral",
            "reasoning_effort is not enabled for this model",
            "/reasoning_effort",
        ),
    ];
    for (provider, complaint, option) in cases {
        let server = ScriptedServer::start([Step::error(400, complaint), Step::text("Hot.")]);
        let model = model_with(&server, provider, |endpoint| {
            endpoint.thinking = Some(Thinking::High)
        });
        complete(&model, &question()).await.0.unwrap();
        let requests = server.requests();
        let asked: Vec<_> = requests
            .iter()
            .map(|sent| sent.body.pointer(option).is_some())
            .collect();
        assert_eq!(asked, [true, false], "{complaint}");
    }
}

#[tokio::test]
async fn a_slip_of_geminis_is_tried_again_and_is_no_refusal() {
    let slip = json!({"candidates": [{"finishReason": "UNEXPECTED_TOOL_CALL"}]});
    let server = ScriptedServer::start([Step::raw(200, slip), Step::text("Hot.")]);
    let (reply, _) = complete(&server.model("gemini"), &question()).await;
    assert_eq!(reply.unwrap().stop, Stop::End);
}

#[tokio::test]
async fn a_local_server_is_asked_for_its_context_size_unless_that_is_set() {
    let cases = [
        ("llamacpp", "test", 32_768),
        ("lmstudio", "test", 24_000),
        ("ollama", "test", 16_384),
        ("compatible", "large", 65_536),
        ("anthropic", "test", 128_000),
    ];
    for (provider, name, tokens) in cases {
        let server = ScriptedServer::start([]);
        let model = model_with(&server, provider, |endpoint| endpoint.model = name.into());
        model.learn_context_size().await;
        assert_eq!(model.context_tokens(), tokens, "{provider}");
    }
    let server = ScriptedServer::start([]);
    let model = model_with(&server, "llamacpp", |endpoint| {
        endpoint.is_context_guessed = false
    });
    model.learn_context_size().await;
    assert!(model.context_tokens() == 8192 && server.requests().is_empty());
}
