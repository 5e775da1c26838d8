//! Requests to a service that the person chose, and the reading of any reply.

use reqwest::{RequestBuilder, Response};
use serde_json::Value;

use super::Result;
use crate::ops::Failure;
use crate::provider::{self, FailureKind, Key};

const REPLY_BYTES: usize = 64 << 20;
/// How often a passing fault is tried again.
const RETRIES: u32 = 3;

pub(super) fn unreachable(host: &str, error: reqwest::Error) -> Failure {
    let message = format!(
        "cannot reach {host}: {}",
        provider::Failure::from_network(error).detail
    );
    Failure::new(
        "unreachable",
        message,
        "check the address and the connection",
    )
}

/// The body of a reply, unless it is longer than `limit` bytes.
pub(super) async fn body(mut response: Response, limit: usize) -> Result<Vec<u8>> {
    let host = response.url().host_str().unwrap_or_default().to_owned();
    let too_large = || {
        let message = format!("{host} sends more than the limit of {} MiB", limit >> 20);
        Failure::new(
            "reply_too_large",
            message,
            "download it yourself, and import the file",
        )
    };
    if response
        .content_length()
        .is_some_and(|length| length > limit as u64)
    {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| unreachable(&host, error))?
    {
        if bytes.len() + chunk.len() > limit {
            return Err(too_large());
        }
        bytes.extend(chunk);
    }
    Ok(bytes)
}

/// Sends a request that carries `key` to the service `name`. Passing refusals are waited out, since a
/// long recording or note takes many requests and is lost with any one of them.
pub(super) async fn send(
    name: &str,
    request: impl Fn() -> RequestBuilder,
    key: Option<&Key>,
) -> Result<Vec<u8>> {
    let mut retries = 0;
    loop {
        let response = request()
            .send()
            .await
            .map_err(|error| unreachable(name, error))?;
        if response.status().is_success() {
            return body(response, REPLY_BYTES).await;
        }
        let refusal = provider::Failure::from_response(response)
            .await
            .at(name, key.map(Key::expose));
        match refusal.pause_after(retries).filter(|_| retries < RETRIES) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => {
                return Err(Failure::new(
                    refusal.code(),
                    refusal.to_string(),
                    remedy(&refusal),
                ));
            }
        }
        retries += 1;
    }
}

fn remedy(refusal: &provider::Failure) -> &'static str {
    match refusal.kind {
        FailureKind::Unauthorized if refusal.origin == "searxng" => {
            "it takes no key, but needs json among search.formats in its settings"
        }
        FailureKind::Unauthorized => "check the key",
        FailureKind::Quota => "check your plan there",
        FailureKind::RateLimited | FailureKind::Unavailable => "try again in a moment",
        _ => "check the settings, or try again later",
    }
}

/// The failure for a reply that lacks `what` was asked for.
pub(super) fn lacking(name: &str, what: &str) -> Failure {
    Failure::new(
        "provider_empty",
        format!("{name} sent no {what}"),
        "check the settings, or reword the request",
    )
}

pub(super) fn json(name: &str, bytes: &[u8]) -> Result<Value> {
    serde_json::from_slice(bytes).map_err(|_| lacking(name, "JSON"))
}
