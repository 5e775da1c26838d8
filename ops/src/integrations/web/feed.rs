//! An RSS, Atom or JSON feed as a digest.

use std::sync::LazyLock;

use feed_rs::model::{Entry, Text};
use jiff::civil::Date;
use quick_xml::escape::escape;
use regex::{Captures, Regex};

use crate::integrations::notes::plain_text;

const ENTRIES: usize = 100;

/// The dated title and the HTML of a digest; `None` unless `text` is a feed.
pub(super) fn digest(text: &str) -> Option<(String, String)> {
    let text = if text.trim_start().starts_with('<') {
        repaired(text)
    } else {
        text.to_owned()
    };
    let parser =
        feed_rs::parser::Builder::new().timestamp_parser(|text| parse_time(text)?.parse().ok());
    let feed = parser.build().parse(text.as_bytes()).ok()?;
    let title = feed
        .title
        .map(|title| plain_text(&title.content))
        .unwrap_or_default();
    if title.is_empty() && feed.entries.is_empty() {
        return None;
    }
    let html = feed.entries.iter().take(ENTRIES).map(entry_html).collect();
    Some((format!("{title} {}", jiff::Zoned::now().date()), html))
}

/// XML that the parser takes. Feeds in the wild leave the ampersands of their addresses bare, use the
/// entities of HTML and name no version. The declared encoding no longer holds, since the text has been decoded.
fn repaired(xml: &str) -> String {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?s)<\?xml\s.*?\?>|<rss\b[^>]*>|<!\[CDATA\[.*?\]\]>|&(?:#\w+;|(?:amp|lt|gt|quot|apos);)?";
        Regex::new(pattern).expect("it is valid")
    });
    let repair = |found: &Captures| match &found[0] {
        "&" => "&amp;".to_owned(),
        declaration if declaration.starts_with("<?") => String::new(),
        root if root.starts_with("<rss") && !root.contains("version") => {
            root.replacen("<rss", r#"<rss version="2.0""#, 1)
        }
        sound => sound.to_owned(),
    };
    PARTS.replace_all(xml, repair).into_owned()
}

/// The day that a feed's time falls on where it was written, as midnight in RFC 3339.
fn parse_time(text: &str) -> Option<String> {
    let text = text.trim();
    let iso = text
        .get(.."2031-04-02".len())
        .and_then(|day| day.parse::<Date>().ok());
    let mail = || {
        // The weekday is often wrong, and adds nothing.
        let rest = text.split_once(',').map_or(text, |(_, rest)| rest);
        let day: Vec<_> = rest.split_whitespace().take(3).collect();
        Date::strptime("%d %b %Y", day.join(" ")).ok()
    };
    Some(format!("{}T00:00:00Z", iso.or_else(mail)?))
}

fn entry_html(entry: &Entry) -> String {
    let page = entry
        .links
        .iter()
        .find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"));
    let address = page.map_or("", |link| link.href.trim());
    let title = content_of(&entry.title).map_or_else(|| address.to_owned(), plain_text);
    let day = entry
        .published
        .or(entry.updated)
        .map(|time| time.date_naive().to_string());
    let whole = || entry.content.as_ref()?.body.as_deref();
    let of_media = || {
        entry
            .media
            .iter()
            .find_map(|media| content_of(&media.description))
    };
    let body = content_of(&entry.summary).or_else(whole).or_else(of_media);
    format!(
        "<h2><a href=\"{}\">{}</a></h2><p>{}</p><div>{}</div>",
        escape(address),
        escape(title),
        day.unwrap_or_default(),
        body.unwrap_or_default()
    )
}

fn content_of(text: &Option<Text>) -> Option<&str> {
    Some(text.as_ref()?.content.trim()).filter(|content| !content.is_empty())
}
