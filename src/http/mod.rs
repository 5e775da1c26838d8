//! The HTTP front end: each operation at `POST /api/NAME`, MCP at `/mcp`, and the web app at `/`.
//!
//! Invariant: a request that names another host, or comes from another site's page, is refused.
//! Invariant: nothing of a vault is served without a token, and only the token decides who asks.

mod calls;
mod files;
mod guard;
mod openapi;
mod reply;
mod tokens;
mod web;

use std::sync::Arc;

use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
use notegraph_agent::ops::{Access, RunSlot, Service};
use notegraph_answer::{Code, Failure};
use reply::Refusal;
pub(crate) use tokens::Tokens;

/// What every request is served from.
pub(crate) struct Server {
    pub service: Arc<Service>,
    pub tokens: Tokens,
    /// How far the tools' token may change the vault.
    pub access: Access,
    /// The run of the tools that name none. HTTP has no connection that a run could belong to, so they share it.
    pub tools_run: RunSlot,
}

/// All routes. Those outside `/api` and `/mcp` need no token.
pub(crate) fn router(server: Server) -> Router {
    let server = Arc::new(server);
    let private = Router::new()
        .route("/api/openapi.json", get(async || Json(openapi::document())))
        .route("/api/events", get(calls::status_events))
        .route("/api/file", get(files::file))
        .route("/api/{name}", post(calls::operation).get(calls::operation))
        .route("/api/graph/{name}", post(calls::operation))
        .route("/mcp", any(calls::mcp))
        .route_layer(middleware::from_fn_with_state(
            server.clone(),
            guard::identify,
        ));
    let unknown = |code, message: &'static str| async move {
        Refusal(Failure::new(
            code,
            message,
            "`GET /api/openapi.json` lists what is served",
        ))
    };
    private
        .merge(web::routes())
        .method_not_allowed_fallback(move || {
            unknown(Code::BadMethod, "this path takes another method")
        })
        .fallback(move || unknown(Code::UnknownPath, "nothing is served at this path"))
        .layer(middleware::from_fn(guard::local_only))
        .with_state(server)
}
