//! A download as Markdown.

use std::sync::LazyLock;

use notegraph_answer::{Code, Failure, Result};
use notegraph_extract::{Format, Settings, extract};
use notegraph_vault::{Vault, decode, path};
use regex::Regex;

use super::feed;
use super::fetch::Download;
use crate::integrations::notes::plain_text;

pub(super) struct Page {
    pub title: String,
    pub markdown: String,
    /// What is missing from it.
    pub warnings: Vec<String>,
}

pub(super) fn read(
    vault: &Vault,
    Download {
        url,
        content_type,
        mut bytes,
    }: Download,
) -> Result<Page> {
    let kind = content_type.split(';').next().unwrap_or_default().trim();
    let format = match kind {
        "application/pdf" => Some(Format::Pdf),
        "application/json" => Some(Format::Json),
        "text/csv" => Some(Format::Table),
        _ if kind.contains("html") || kind.ends_with("/xml") || kind.ends_with("+xml") => {
            Some(Format::Html)
        }
        _ if kind.starts_with("text/") => Some(Format::Text),
        _ => Format::of(url.path()).or(kind.is_empty().then_some(Format::Html)),
    };
    let format = format.ok_or_else(|| {
        Failure::new(
            Code::NoText,
            format!("{url} is {kind:.60}, and not a page or a document"),
            "download it yourself",
        )
    })?;
    let label = content_type
        .split_once("charset=")
        .map(|(_, label)| label.trim_matches(['"', ' ', ';']));
    if let Some(encoding) =
        label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()))
        && matches!(format, Format::Html | Format::Text | Format::Table)
    {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
    }
    let (mut title, mut warnings) = (String::new(), Vec::new());
    if format == Format::Html {
        let (text, clean) = decode(&bytes);
        warnings
            .extend((!clean).then(|| "it is not in UTF-8, so some letters were lost".to_owned()));
        let html;
        (title, html) = feed::digest(&text).unwrap_or_else(|| article(&text));
        bytes = html.into_bytes();
    }
    let document = extract(format, &bytes, &Settings::of(vault.home())?).map_err(|error| {
        let message = format!("cannot read {url}: {error}");
        Failure::with_optional_hint(Code::named(error.code()), message, error.hint())
    })?;
    let markdown = document.flowing();
    if !markdown.contains(char::is_alphanumeric) {
        let hint = "if scripts draw it, save it from a browser and import the file";
        return Err(Failure::new(
            Code::NoText,
            format!("{url} has no text"),
            hint,
        ));
    }
    if title.is_empty() {
        title = format!(
            "{} {}",
            url.host_str().unwrap_or_default(),
            path::stem(url.path())
        )
        .trim()
        .to_owned();
    }
    warnings.extend(document.caveats);
    Ok(Page {
        title,
        markdown,
        warnings,
    })
}

/// A page's title, and its main part where it marks one.
fn article(html: &str) -> (String, String) {
    static PARTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?is)<title[^>]*>(.*?)</title",
            r"(?is)<main[\s>].*</main\s*>|<article[\s>].*</article\s*>",
        ]
        .map(|pattern| Regex::new(pattern).expect("it is valid"))
    });
    let title = PARTS[0]
        .captures(html)
        .map(|found| plain_text(&found[1]))
        .unwrap_or_default();
    // A page may mark only a teaser or a comment, and its own text must not be lost for that.
    let main = PARTS[1]
        .find(html)
        .map(|main| main.as_str())
        .filter(|main| {
            main[1..].starts_with(['m', 'M'])
                || main.matches("<p").count() * 2 > html.matches("<p").count()
        });
    (title, main.unwrap_or(html).to_owned())
}
