//! What a request passes before any handler sees it.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use notegraph_agent::ops::{Caller, MAX_REQUEST_BYTES, Role, RunSlot};
use notegraph_answer::{Code, Failure};

use super::Server;
use super::reply::{Refusal, malformed};

/// Names the run that a request joins, and in the response the run that it took part in.
const RUN: HeaderName = HeaderName::from_static("notegraph-run");
/// The origin of a plugin inside Obsidian. No web page can claim it.
const OBSIDIAN: &str = "app://obsidian.md";

/// Refuses what a web page could send: to a name of its own that it has pointed at this machine, or
/// from an origin of its own.
pub(super) async fn local_only(request: Request, next: Next) -> Result<Response, Refusal> {
    let host = text(&request, header::HOST)
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_local = |at: Authority| matches!(at.host(), "127.0.0.1" | "localhost" | "[::1]");
    if !host.parse().is_ok_and(is_local) {
        let hint = "address it as 127.0.0.1 or localhost";
        return Err(Failure::new(
            Code::BadHost,
            "this server answers to no other host name",
            hint,
        )
        .into());
    }
    let origin = text(&request, header::ORIGIN);
    let is_obsidian = origin == Some(OBSIDIAN);
    if !is_obsidian && origin.is_some_and(|origin| origin.strip_prefix("http://") != Some(&host)) {
        let hint = "call it from a program, or from a page that it serves";
        return Err(Failure::new(
            Code::BadOrigin,
            "pages of other sites may not call this server",
            hint,
        )
        .into());
    }
    let is_preflight = is_obsidian && request.method() == Method::OPTIONS;
    let mut response = if is_preflight {
        StatusCode::NO_CONTENT.into_response()
    } else {
        next.run(request).await
    };
    let mut set = |name, value| {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    };
    set(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    // A browser's cache would keep a note on disk after it is hidden.
    set(header::CACHE_CONTROL, "no-store");
    if is_obsidian {
        set(header::ACCESS_CONTROL_ALLOW_ORIGIN, OBSIDIAN);
        set(
            header::ACCESS_CONTROL_ALLOW_HEADERS,
            "authorization, content-type, notegraph-run",
        );
        set(header::ACCESS_CONTROL_EXPOSE_HEADERS, "notegraph-run");
        set(header::ACCESS_CONTROL_MAX_AGE, "7200");
    }
    Ok(response)
}

/// Turns the token into a [`Caller`] for the handler, and reads the body within its limit.
pub(super) async fn identify(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let credentials = text(&request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let token = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let Some(role) = token.and_then(|(_, token)| server.tokens.role_of(token.trim())) else {
        let hint =
            "send `Authorization: Bearer TOKEN`, with a token that `notegraph serve --json` prints";
        let refusal = Refusal(Failure::new(
            Code::Unauthorized,
            "the token is missing or wrong",
            hint,
        ));
        return Ok(([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response());
    };
    // Whichever token an MCP client was given, a model is behind it.
    let mut caller = match role {
        Role::Person if request.uri().path() != "/mcp" => Caller::person(),
        _ => Caller {
            run: server.tools_run.clone(),
            ..Caller::tool(server.access)
        },
    };
    if let Some(id) = text(&request, RUN) {
        caller.run = RunSlot::joining(Some(id.to_owned()));
    }
    let (mut parts, body) = request.into_parts();
    parts.extensions.insert(caller.clone());
    let mut response = next
        .run(Request::from_parts(
            parts,
            read_within_limit(body).await?.into(),
        ))
        .await;
    if let Ok(Some(id)) = caller
        .run
        .lock()
        .as_deref()
        .map(HeaderValue::from_str)
        .transpose()
    {
        response.headers_mut().insert(RUN, id);
    }
    Ok(response)
}

/// A header's value. One that is not text counts as present and empty, which matches nothing.
fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request
        .headers()
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

async fn read_within_limit(body: Body) -> Result<Bytes, Failure> {
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    let mut size = 0;
    // Reading on for a while lets a client that sends everything first get to the refusal.
    while size <= 16 * MAX_REQUEST_BYTES
        && let Some(chunk) = chunks.next().await
    {
        let chunk = chunk.map_err(malformed)?;
        size += chunk.len();
        if size <= MAX_REQUEST_BYTES {
            bytes.extend_from_slice(&chunk);
        }
    }
    if size > MAX_REQUEST_BYTES {
        Err(Failure::request_too_large())
    } else {
        Ok(bytes.into())
    }
}
