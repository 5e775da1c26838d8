//! Failures as HTTP responses.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use notegraph_agent::ops::Failure;
use serde_json::json;

/// A failure whose code decides the status. The body is the one that `--json` prints.
pub(super) struct Refusal(pub Failure);

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            "unauthorized" => StatusCode::UNAUTHORIZED,
            "forbidden" | "needs_consent" | "read_only" | "bad_host" | "bad_origin" => {
                StatusCode::FORBIDDEN
            }
            "unknown_operation" | "unknown_path" => StatusCode::NOT_FOUND,
            code if code.ends_with("_not_found") => StatusCode::NOT_FOUND,
            "bad_method" => StatusCode::METHOD_NOT_ALLOWED,
            "stale" | "superseded" | "conflict" | "already_exists" | "not_running"
            | "conversation_busy" => StatusCode::CONFLICT,
            code if code.starts_with("provider_") => StatusCode::BAD_GATEWAY,
            "request_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
            "internal" | "io" | "index_io" | "index_damaged" | "gate_damaged" => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            "vault_missing" | "vault_emptied" | "bad_rule" | "bad_settings" | "index_busy"
            | "no_vectors" => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(json!({ "error": self.0 }))).into_response()
    }
}

/// The answer to a request that one of axum's extractors could not read.
pub(super) fn malformed(cause: impl std::fmt::Display) -> Failure {
    Failure::new(
        "bad_request",
        cause.to_string(),
        "`GET /api/openapi.json` describes each request",
    )
}
