//! Asks a local server how large its model's context is. Each program tells it in another place.

use std::time::Duration;

use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::{Endpoint, Protocol};
use crate::json::items;

const PATIENCE: Duration = Duration::from_secs(2);
/// Ollama sets memory aside for all that it is asked for, so it is not asked for the most.
const MAX_FOR_OLLAMA: u64 = 16_384;
/// Where vLLM, LM Studio and gateways put it in their lists of models.
const LISTED_AS: [&str; 3] = ["max_model_len", "loaded_context_length", "context_length"];

/// The size in tokens, if the server tells it.
pub(super) async fn ask(client: &Client, endpoint: &Endpoint) -> Option<usize> {
    let fetch = async |request: RequestBuilder| {
        let response = endpoint.authorize(request).timeout(PATIENCE).send().await;
        response
            .ok()?
            .error_for_status()
            .ok()?
            .json::<Value>()
            .await
            .ok()
    };
    let listed = |list: Value| {
        let model = items(&list["data"])
            .iter()
            .find(|model| model["id"] == *endpoint.model)?;
        LISTED_AS.iter().find_map(|field| model[field].as_u64())
    };
    // Their own APIs stand beside `/v1`.
    let beside = |path: &str| endpoint.join(&format!("/..{path}"));
    let tokens = if endpoint.provider.protocol == Protocol::Ollama {
        let request = client.post(endpoint.join("/api/show"));
        let shown = fetch(request.json(&json!({"model": endpoint.model}))).await?;
        let mut facts = shown["model_info"].as_object()?.iter();
        let (_, trained) = facts.find(|(name, _)| name.ends_with(".context_length"))?;
        trained.as_u64()?.min(MAX_FOR_OLLAMA)
    } else if endpoint.provider.name == "lmstudio" {
        listed(fetch(client.get(beside("/api/v0/models"))).await?)?
    } else if let Some(tokens) = fetch(client.get(endpoint.join("/models")))
        .await
        .and_then(listed)
    {
        tokens
    } else {
        let llama_cpp = fetch(client.get(beside("/props"))).await?;
        llama_cpp["default_generation_settings"]["n_ctx"].as_u64()?
    };
    usize::try_from(tokens).ok().filter(|tokens| *tokens > 0)
}
