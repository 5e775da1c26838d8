//! Searching, reading and importing the web.

mod address;
mod feed;
mod fetch;
mod page;
mod search;
mod video;

use notegraph_edit::history::{History, Submitted};
use notegraph_vault::Vault;
use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::page::Page;
use self::search::Found;
use super::notes::Clipping;
use super::{Result, consent, not_set_up, settings, wait};
use crate::editing::{Edited, run_of};
use crate::ops::{Call, Failure, Role};

/// Where a run keeps the addresses that its searches found.
const FOUND: &str = "found_addresses";
const QUERY_CHARS: usize = 400;
/// How much of a page a model is given at a time.
const PIECE_BYTES: usize = 16_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct WebSettings {
    search: Option<String>,
    search_url: Option<String>,
    search_key: Option<String>,
    fetch: Option<bool>,
    allow_hosts: String,
}

impl WebSettings {
    fn tools_fetch(&self) -> bool {
        self.fetch.unwrap_or(self.search.is_some())
    }
}

pub(super) fn set_up(vault: &Vault) -> Result<Vec<&'static str>> {
    let web: WebSettings = settings(vault, "web")?;
    let tools = [
        ("web_search", web.search.is_some()),
        ("fetch", web.tools_fetch()),
        ("import_url", web.tools_fetch()),
    ];
    Ok(tools
        .into_iter()
        .filter_map(|(name, is_on)| is_on.then_some(name))
        .collect())
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SearchRequest {
    query: String,
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Results {
    results: Vec<Found>,
}

pub(crate) fn search(
    call: &Call,
    SearchRequest { query, limit }: SearchRequest,
) -> Result<Results> {
    let (vault, query) = (
        call.engine().vault(),
        query.split_whitespace().collect::<Vec<_>>().join(" "),
    );
    let web: WebSettings = settings(vault, "web")?;
    if query.is_empty() || query.chars().count() > QUERY_CHARS {
        return Err(Failure::new(
            "bad_request",
            format!("a query has 1 to {QUERY_CHARS} characters"),
            "give a few words",
        ));
    }
    if web.search.is_some() && !is_typed(&query, &call.leave.typed) {
        consent(call, format!("Search the web for “{query}”?"))?;
    }
    let results = wait(
        call,
        search::search(&web, &query, limit.unwrap_or(8).clamp(1, 20)),
    )?;
    if call.caller.role == Role::Tool {
        History::of(vault).update(&run_of(call, "")?.id, |run| {
            if let Value::Array(known) = run.extra.entry(FOUND).or_insert(Value::Array(Vec::new()))
            {
                known.extend(results.iter().map(|found| found.url.as_str().into()));
            }
        })?;
    }
    Ok(Results { results })
}

/// Whether `query` is whole words of what the person typed, so that a model has added nothing.
fn is_typed(query: &str, typed: &str) -> bool {
    let (query, typed) = (query.to_lowercase(), typed.to_lowercase());
    typed.match_indices(&query).any(|(at, _)| {
        !typed[..at].ends_with(char::is_alphanumeric)
            && !typed[at + query.len()..].starts_with(char::is_alphanumeric)
    })
}

/// The address, once it is sure that it carries nothing out that the person would not send.
fn permitted(call: &Call, web: &WebSettings, address: &str) -> Result<Url> {
    if call.caller.role == Role::Person {
        return address::parse(address);
    }
    if !web.tools_fetch() {
        return Err(not_set_up("fetching by the agent", "web.fetch true"));
    }
    let (url, run) = (address::parse(address)?, run_of(call, "")?);
    let mut found = run
        .extra
        .get(FOUND)
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    if !address::is_in(&url, &call.leave.typed) && !found.any(|found| found == url.as_str()) {
        consent(
            call,
            format!(
                "Fetch {url} ? The model chose this address, and its server will see all of it."
            ),
        )?;
    }
    Ok(url)
}

fn read(
    call: &Call,
    web: &WebSettings,
    url: &Url,
    as_video: bool,
    language: Option<&str>,
) -> Result<Page> {
    if as_video || video::is_video(url) {
        wait(call, fetch::vet(url, &web.allow_hosts))?;
        return wait(call, video::captions(url, language));
    }
    page::read(
        call.engine().vault(),
        wait(call, fetch::download(url, &web.allow_hosts))?,
    )
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct FetchRequest {
    url: String,
    /// The `next` of an earlier call.
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Fetched {
    url: String,
    title: String,
    text: String,
    /// Where the rest begins, if there is more.
    next: Option<usize>,
    /// What is missing from it.
    warnings: Vec<String>,
}

pub(crate) fn fetch(call: &Call, FetchRequest { url, offset }: FetchRequest) -> Result<Fetched> {
    let web = settings(call.engine().vault(), "web")?;
    let url = permitted(call, &web, &url)?;
    let Page {
        title,
        markdown,
        warnings,
    } = read(call, &web, &url, false, None)?;
    let start = markdown.floor_char_boundary(offset.unwrap_or(0));
    let end = if call.caller.role == Role::Tool {
        markdown.floor_char_boundary(start + PIECE_BYTES)
    } else {
        markdown.len()
    };
    let next = (end < markdown.len()).then_some(end);
    Ok(Fetched {
        url: url.into(),
        title,
        text: markdown[start..end].to_owned(),
        next,
        warnings,
    })
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ImportRequest {
    url: String,
    /// The note, or a folder for it.
    to: Option<String>,
    /// For the person: take the captions of a video on any site that yt-dlp knows.
    #[serde(default)]
    video: bool,
    /// For the person: the language of the captions, such as `ko`.
    language: Option<String>,
}

pub(crate) fn import(call: &Call, request: ImportRequest) -> Result<Edited> {
    let web = settings(call.engine().vault(), "web")?;
    let url = permitted(call, &web, &request.url)?;
    // yt-dlp follows redirects unchecked, so no tool may point it at a site of its choice.
    let as_video = request.video && call.caller.role == Role::Person;
    let Page {
        title,
        markdown,
        warnings,
    } = read(call, &web, &url, as_video, request.language.as_deref())?;
    let mut edited = Clipping {
        title: &title,
        source: url.as_str(),
        body: &markdown,
    }
    .save(call, request.to.as_deref(), "")?;
    if let Submitted::Applied(applied) = &mut edited.outcome {
        applied.warnings.extend(warnings);
    }
    Ok(edited)
}
