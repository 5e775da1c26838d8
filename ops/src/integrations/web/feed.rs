//! An RSS or Atom feed as a digest.

use std::collections::HashMap;

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::integrations::notes::plain_text;

const ENTRIES: usize = 100;

/// The text of an element's children, by their names.
type Fields = HashMap<String, String>;

/// The dated title and the HTML of a digest; `None` unless `xml` is a feed.
pub(super) fn digest(xml: &str) -> Option<(String, String)> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    // Feeds in the wild leave the ampersands of their addresses bare.
    reader.config_mut().allow_dangling_amp = true;
    let (mut open, mut title, mut entries) =
        (Vec::<String>::new(), String::new(), Vec::<Fields>::new());
    loop {
        let text = match reader.read_event().ok()? {
            Event::Start(tag) => {
                let name = tag.name().as_ref().to_owned();
                if open.is_empty() && !matches!(tag.local_name().as_ref(), "rss" | "feed" | "RDF") {
                    return None;
                }
                if is_entry(&name) {
                    entries.push(Fields::new());
                }
                let is_page =
                    name == "link" && attribute(&tag, "rel").is_none_or(|rel| rel == "alternate");
                open.push(name);
                attribute(&tag, "href")
                    .filter(|_| is_page)
                    .map_or(" ".into(), |address| address + " ")
            }
            Event::End(_) => {
                open.pop();
                continue;
            }
            Event::Text(text) => text.xml10_content().into_owned(),
            Event::CData(text) => text.xml10_content().into_owned(),
            Event::GeneralRef(name) => {
                let entity = format!("&{};", name.xml10_content());
                unescape(&entity).map_or_else(|_| entity.clone(), |text| text.into_owned())
            }
            Event::Eof => break,
            _ => continue,
        };
        match (
            open.iter().position(|name| is_entry(name)),
            entries.last_mut(),
        ) {
            (Some(at), Some(entry)) if at + 1 < open.len() => {
                entry
                    .entry(open[at + 1].clone())
                    .or_default()
                    .push_str(&text);
            }
            _ if matches!(&open[..], [.., parent, name] if name == "title" && parent != "image") => {
                title += &text
            }
            _ => {}
        }
    }
    let title =
        Some(plain_text(&title)).filter(|title| !title.is_empty() || !entries.is_empty())?;
    Some((
        format!("{title} {}", jiff::Zoned::now().date()),
        entries.iter().take(ENTRIES).map(html).collect(),
    ))
}

fn is_entry(name: &str) -> bool {
    matches!(name, "item" | "entry")
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    Some(
        attribute
            .normalized_value(quick_xml::XmlVersion::Implicit1_0)
            .ok()?
            .into_owned(),
    )
}

fn html(entry: &Fields) -> String {
    let first = |names: &[&str]| {
        let mut texts = names
            .iter()
            .filter_map(|name| entry.get(*name))
            .map(|text| text.trim());
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    };
    format!(
        "<h2><a href=\"{}\">{}</a></h2><p>{}</p><div>{}</div>",
        escape(
            first(&["link"])
                .split_whitespace()
                .next()
                .unwrap_or_default()
        ),
        escape(plain_text(first(&["title", "link"]))),
        escape(first(&["pubDate", "published", "updated", "dc:date"])),
        first(&["description", "summary", "content:encoded", "content"]),
    )
}
