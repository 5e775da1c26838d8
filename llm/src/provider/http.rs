//! What every request to another server has in common: its client, and the reading of its failure.

use std::time::Duration;

use reqwest::{Client, Response};

use super::{Failure, FailureKind};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How much of an error's body is read.
const ERROR_BYTES: usize = 1 << 20;

/// A client for `url` that follows no redirect, and if `is_direct` takes no proxy.
pub fn client_builder(url: &reqwest::Url, is_direct: bool) -> reqwest::ClientBuilder {
    let builder = Client::builder()
        .user_agent(concat!("notegraph/", env!("CARGO_PKG_VERSION")))
        // A redirect would carry the key and the notes to a host that nobody chose.
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    match (is_direct, url.scheme()) {
        // Reading the system's certificates takes longer than gathering the evidence.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        _ => builder,
    }
}

impl Failure {
    /// Reads a response whose status is no success.
    pub async fn from_response(mut response: Response) -> Self {
        let status = response.status();
        if status.is_redirection() {
            return Self::new(
                FailureKind::NotFound,
                "it redirects, and redirects are not followed",
            );
        }
        let asked = response
            .headers()
            .get("retry-after")
            .and_then(|value| pause(value.to_str().ok()?));
        let mut body = Vec::new();
        while body.len() < ERROR_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend(chunk);
        }
        Self::from_status(status.as_u16(), &String::from_utf8_lossy(&body), asked)
    }

    /// Names the root cause, and not the address, which may hold a key or a note's words.
    pub fn from_network(error: reqwest::Error) -> Self {
        if error.is_timeout() && !error.is_connect() {
            return Self::new(FailureKind::Timeout, "nothing arrived in the time allowed");
        }
        let kind = if error.is_connect() || error.is_builder() {
            FailureKind::Unreachable
        } else {
            FailureKind::CutStream
        };
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
            error.source()
        });
        Self::new(
            kind,
            causes.last().map(ToString::to_string).unwrap_or_default(),
        )
    }
}

/// Reads `Retry-After`, which is seconds or a date.
fn pause(header: &str) -> Option<Duration> {
    let until = || {
        Some(
            jiff::Timestamp::now()
                .duration_until(jiff::fmt::rfc2822::parse(header).ok()?.timestamp()),
        )
    };
    let seconds = header
        .trim()
        .parse()
        .ok()
        .or_else(|| Some(until()?.as_secs_f64()))?;
    Duration::try_from_secs_f64(f64::max(seconds, 0.0)).ok()
}
