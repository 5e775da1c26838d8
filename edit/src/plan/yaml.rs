//! Writing text in YAML so that every parser reads it back the same.

use notegraph_vault::parse::note::Quoting;
use notegraph_vault::parse::yaml::properties;
use serde_json::Value;

/// Characters that mean something at the start of an unquoted value.
const INDICATORS: &str = "-?:,[]{}#&*!|>'\"%@`";
/// Characters that end an unquoted value in a `[list]` or `{map}`, for some parser.
const FLOW_INDICATORS: [char; 7] = [',', '[', ']', '{', '}', ':', '?'];

/// Whether some parser refuses this character, or takes it for a line end, unless it is escaped.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Whether `text` can be written without quote marks. `in_flow` is true within brackets or braces.
pub(super) fn is_plain(text: &str, in_flow: bool) -> bool {
    let has_mark = text.starts_with(|c| INDICATORS.contains(c))
        || text.contains(is_unprintable)
        || (in_flow && text.contains(FLOW_INDICATORS));
    !has_mark
        && properties(&format!("k: {text}"))
            .is_ok_and(|read| read.get("k").and_then(Value::as_str) == Some(text))
}

/// A value on one line: plain if it can be, else as JSON, which is YAML too.
pub(super) fn scalar(value: &Value, in_flow: bool) -> String {
    if let Some(text) = value.as_str().filter(|text| is_plain(text, in_flow)) {
        return text.to_owned();
    }
    let mut written = String::new();
    for c in value.to_string().chars() {
        if is_unprintable(c) {
            written += &format!("\\u{:04x}", u32::from(c));
        } else {
            written.push(c);
        }
    }
    written
}

/// `text` as a part of a value that is quoted in this way.
pub(super) fn escape(text: &str, quoting: Quoting) -> String {
    match quoting {
        Quoting::Single => text.replace('\'', "''"),
        Quoting::Double => text.replace('\\', "\\\\").replace('"', "\\\""),
        Quoting::Verbatim | Quoting::Unquoted => text.to_owned(),
    }
}

/// `text` in double quotes, as Obsidian writes a link, or in single ones if that spares an escape.
pub(super) fn quote(text: &str) -> String {
    if text.contains(['"', '\\']) {
        format!("'{}'", escape(text, Quoting::Single))
    } else {
        format!("\"{text}\"")
    }
}

/// Where the comment in a line starts, if it has one.
pub(super) fn comment_start(line: &str) -> Option<usize> {
    let mut quote = None;
    let mut previous = ' ';
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (None, '#') if previous.is_whitespace() => return Some(at),
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        previous = c;
    }
    None
}
