//! The search services.

use std::time::Duration;

use notegraph_answer::{Code, Failure, Result};
use notegraph_llm::json::{items, text};
use notegraph_llm::provider::{Key, client_builder, ip_address};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{WebSettings, address};
use crate::integrations::notes::plain_text;
use crate::integrations::{not_set_up, service};

const TIME: Duration = Duration::from_secs(30);

/// A page that a search found.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Found {
    pub url: String,
    pub title: String,
    /// What the service quotes of it.
    pub text: String,
}

pub(super) async fn search(
    settings: &WebSettings,
    query: &str,
    limit: usize,
) -> Result<Vec<Found>> {
    let name = settings
        .search
        .as_deref()
        .unwrap_or_default()
        .to_lowercase();
    let (usual, path, variable) = match name.as_str() {
        "tavily" => (Some("https://api.tavily.com"), "/search", "TAVILY_API_KEY"),
        "brave" => (
            Some("https://api.search.brave.com"),
            "/res/v1/web/search",
            "BRAVE_API_KEY",
        ),
        "searxng" => (None, "/search", ""),
        _ => return Err(not_set_up("web search", "web.search tavily|brave|searxng")),
    };
    let base = settings.search_url.as_deref().or(usual);
    let base = base
        .ok_or_else(|| not_set_up("SearXNG's address", "web.search_url URL"))?
        .trim_end_matches('/');
    let url = address::parse(&format!(
        "{}{path}",
        base.strip_suffix(path).unwrap_or(base)
    ))?;
    // The variable holds a key for the usual host, and for no other.
    let key = settings.search_key.clone().or_else(|| {
        usual
            .filter(|usual| *usual == base)
            .and_then(|_| std::env::var(variable).ok())
    });
    let key = key.as_deref().map(Key::new).transpose()?;
    if key.is_none() && usual.is_some() {
        let hint = format!("set {variable}, or run `notegraph config set web.search_key -`");
        return Err(Failure::new(
            Code::NotSetUp,
            format!("{name} needs a key"),
            hint,
        ));
    }
    let is_local = url.host_str() == Some("localhost")
        || ip_address(&url).is_some_and(|ip| !address::is_public(ip));
    let client = client_builder(&url, is_local)
        .timeout(TIME)
        .build()
        .map_err(|error| service::unreachable(&name, error))?;
    let secret = key.as_ref().map_or("", Key::expose);
    let count = limit.to_string();
    let request = || match name.as_str() {
        "tavily" => client
            .post(url.clone())
            .bearer_auth(secret)
            .json(&json!({"query": query, "max_results": limit})),
        "brave" => {
            let request = client
                .get(url.clone())
                .header("X-Subscription-Token", secret);
            request
                .header("Accept", "application/json")
                .query(&[("q", query), ("count", &count)])
        }
        _ => client
            .get(url.clone())
            .query(&[("q", query), ("format", "json")]),
    };
    let reply = service::json(&name, &service::send(&name, request, key.as_ref()).await?)?;
    let (results, quote) = match name.as_str() {
        "brave" => (items(&reply["web"]["results"]), "description"),
        _ => (items(&reply["results"]), "content"),
    };
    // SearXNG answers with success when the engines behind it have refused, which is not "nothing found".
    let refused = items(&reply["unresponsive_engines"]);
    if results.is_empty() && !refused.is_empty() {
        let causes: Vec<_> = refused
            .iter()
            .map(|pair| format!("{}: {}", text(&pair[0]), text(&pair[1])))
            .collect();
        let message = format!(
            "{name} found nothing, and its engines failed ({:.300})",
            causes.join("; ")
        );
        return Err(Failure::new(
            Code::ProviderUnavailable,
            message,
            "try again later, or enable other engines there",
        ));
    }
    let found = |result: &Value| {
        let field = |name: &str| plain_text(text(&result[name]));
        Some(Found {
            url: address::parse(result["url"].as_str()?).ok()?.into(),
            title: field("title"),
            text: field(quote),
        })
    };
    Ok(results.iter().filter_map(found).take(limit).collect())
}
