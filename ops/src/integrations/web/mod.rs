//! Searching, reading and importing the web.

mod address;
mod article;
mod feed;
mod fetch;
mod page;
mod search;
mod video;

use notegraph_answer::{Code, Failure, Origin, Result, RunKey};
use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::page::Page;
use self::search::Found;
use super::notes::Clipping;
use super::{consent, is_set_up, not_set_up, settings, wait};
use crate::editing::{Edited, run_of};
use crate::provenance::external_source;
use crate::settings::WebSettings;
use crate::{Audience, Call, Effect, Op, Operation, Passage, Provenance, Role, ToolView};

pub(crate) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<WebSearchOp>(),
        Operation::of::<FetchOp>(),
        Operation::of::<ImportUrlOp>(),
    ]
}

/// Where a run keeps the addresses that its searches found.
const FOUND: RunKey<Vec<String>> = RunKey::new("found_addresses");
const QUERY_CHARS: usize = 400;
/// How much of a page a model is given at a time.
const PIECE_BYTES: usize = 16_000;

/// The arguments of `web_search`.
#[derive(Deserialize, JsonSchema)]
pub struct SearchRequest {
    query: String,
    limit: Option<usize>,
}

/// The result of `web_search`.
#[derive(Serialize, JsonSchema)]
pub struct Results {
    results: Vec<Found>,
}

/// Whether `query` is whole words of what the person typed, so that a model has added nothing.
fn is_typed(query: &str, typed: &str) -> bool {
    let query = query.to_lowercase();
    let typed = typed.to_lowercase();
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
    let url = address::parse(address)?;
    let run = run_of(call, "")?;
    let found = FOUND.get(&run).unwrap_or_default();
    if !address::is_in(&url, &call.consent.typed)
        && !found.iter().any(|found| found == url.as_str())
    {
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

/// The arguments of `fetch`.
#[derive(Deserialize, JsonSchema)]
pub struct FetchRequest {
    url: String,
    /// The `next` of an earlier call.
    offset: Option<usize>,
}

/// The result of `fetch`.
#[derive(Serialize, JsonSchema)]
pub struct Fetched {
    url: String,
    title: String,
    text: String,
    /// Where the rest begins, if there is more.
    next: Option<usize>,
    /// What is missing from it.
    warnings: Vec<String>,
}

/// The arguments of `import_url`.
#[derive(Deserialize, JsonSchema)]
pub struct ImportRequest {
    url: String,
    /// The note, or a folder for it.
    to: Option<String>,
    /// For the person: take the captions of a video on any site that yt-dlp knows.
    #[serde(default)]
    video: bool,
    /// For the person: the language of the captions, such as `ko`.
    language: Option<String>,
}

/// The `web_search` operation.
pub struct WebSearchOp;

impl Op for WebSearchOp {
    type Args = SearchRequest;
    type Output = Results;
    const NAME: &str = "web_search";
    const DESCRIPTION: &str = "Search the web. Put nothing private in the query.";
    const EFFECT: Effect = Effect::read(Audience::Agent).with_network();
    const TOOL: ToolView = ToolView::FULL.without(&["limit"]);

    fn is_offered(call: &Call) -> bool {
        is_set_up(call, |settings| settings.web.search.is_some())
    }

    fn run(call: &Call, SearchRequest { query, limit }: SearchRequest) -> Result<Results> {
        let vault = call.engine().vault();
        let query = query.split_whitespace().collect::<Vec<_>>().join(" ");
        let web: WebSettings = settings(vault)?.web;
        if query.is_empty() || query.chars().count() > QUERY_CHARS {
            return Err(Failure::new(
                Code::BadRequest,
                format!("a query has 1 to {QUERY_CHARS} characters"),
                "give a few words",
            ));
        }
        if web.search.is_some() && !is_typed(&query, &call.consent.typed) {
            consent(call, format!("Search the web for “{query}”?"))?;
        }
        let results = wait(
            call,
            search::search(&web, &query, limit.unwrap_or(8).clamp(1, 20)),
        )?;
        if call.caller.role == Role::Tool {
            FOUND.update(vault, &run_of(call, "")?.id, |known| {
                known.extend(results.iter().map(|found| found.url.clone()))
            })?;
        }
        Ok(Results { results })
    }
}

/// The `fetch` operation.
pub struct FetchOp;

impl Op for FetchOp {
    type Args = FetchRequest;
    type Output = Fetched;
    const NAME: &str = "fetch";
    const DESCRIPTION: &str = "Read a web page, a feed or a video's captions.";
    const EFFECT: Effect = Effect::read(Audience::Agent).with_network();

    fn is_offered(call: &Call) -> bool {
        is_set_up(call, |settings| settings.web.tools_fetch())
    }

    fn run(call: &Call, FetchRequest { url, offset }: FetchRequest) -> Result<Fetched> {
        let web = settings(call.engine().vault())?.web;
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
}

/// The `import_url` operation.
pub struct ImportUrlOp;

impl Op for ImportUrlOp {
    type Args = ImportRequest;
    type Output = Edited;
    const NAME: &str = "import_url";
    const DESCRIPTION: &str = "Save what `fetch` reads as a note.";
    const EFFECT: Effect = Effect::add(Audience::Agent).with_network();
    const TOOL: ToolView = ToolView::FULL.without(&["video", "language"]);

    fn is_offered(call: &Call) -> bool {
        is_set_up(call, |settings| settings.web.tools_fetch())
    }

    fn run(call: &Call, request: ImportRequest) -> Result<Edited> {
        let web = settings(call.engine().vault())?.web;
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
        edited.warn(warnings);
        Ok(edited)
    }
}

impl Provenance for Results {
    fn origin(&self) -> Origin {
        Origin::NONE
    }

    fn passages(&self) -> Vec<Passage> {
        let source = |page: &Found| external_source(&page.url, &page.title, &page.text, 1);
        Passage::listed("results", self.results.iter().map(source))
    }
}

impl Provenance for Fetched {
    fn origin(&self) -> Origin {
        Origin::NONE
    }

    fn passages(&self) -> Vec<Passage> {
        Passage::whole(external_source(&self.url, &self.title, &self.text, 1))
    }
}
