//! Writing Markdown in which a document's text stays text.

/// One line of text with a backslash before whatever Obsidian would take for markup.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut before = ' ';
    let mut has_dollar = false;
    let mut chars = text
        .chars()
        .filter(|c| !c.is_control() || c.is_whitespace())
        .peekable();
    while let Some(c) = chars.next() {
        let after = chars.peek().copied().unwrap_or(' ');
        let is_markup = match c {
            '*' | '`' | '[' | '|' => true,
            '\\' => after.is_ascii_punctuation() || after == ' ',
            '<' => after.is_ascii_alphabetic() || matches!(after, '/' | '!' | '%'),
            '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
            '#' | '^' => before.is_whitespace(),
            '%' | '~' | '=' => after == c,
            // Mathematics ends at a second `$` that has no space before it and no digit after it.
            '$' => after == c || (has_dollar && !before.is_whitespace() && !after.is_ascii_digit()),
            '&' => starts_with_entity_name(chars.clone()),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
        has_dollar |= c == '$';
        before = c;
    }
    escaped
}

/// Whether these characters, after a `&`, would make an entity such as `&amp;` or `&#38;`.
fn starts_with_entity_name(chars: impl Iterator<Item = char>) -> bool {
    let mut rest = chars.skip_while(|&c| c.is_ascii_alphanumeric() || c == '#');
    rest.next() == Some(';')
}

/// [`escape`] for text of several lines that must stand in one, as in a table's cell.
pub(crate) fn escape_lines(text: &str) -> String {
    text.lines().map(escape).collect::<Vec<_>>().join("<br>")
}

/// [`escape_lines`] for text that starts a paragraph or an item, where `> 5` would become a quotation
/// and `3. May` a list.
pub(crate) fn escape_block(text: &str) -> String {
    keep_as_paragraph(escape_lines(text))
}

/// An escaped line with a backslash before whatever would open another kind of block.
pub(crate) fn keep_as_paragraph(mut escaped: String) -> String {
    let marks = escaped.split(' ').next().unwrap_or_default();
    let after_digits = marks.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = marks.len() - after_digits.len();
    let opens_block = match after_digits {
        "." | ")" => digits > 0,
        _ if digits > 0 || marks.is_empty() => false,
        _ => {
            marks.starts_with('>') || matches!(marks, "+" | "=") || marks.chars().all(|c| c == '-')
        }
    };
    if opens_block {
        escaped.insert(digits, '\\');
    }
    escaped
}

/// Whether a link to `address` leads out of the vault, and is kept.
pub(crate) fn is_web_address(address: &str) -> bool {
    let schemes = ["http://", "https://", "mailto:"];
    schemes.iter().any(|scheme| address.starts_with(scheme))
}

/// `markdown` with its headings two levels deeper, and a line end after each line.
pub(crate) fn demote_headings(markdown: &str) -> String {
    let mut demoted = String::with_capacity(markdown.len() + 16);
    let mut fence: Option<&str> = None;
    for line in markdown.lines() {
        let ticks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        let level = line.len() - line.trim_start_matches('#').len();
        match fence {
            Some(open) if ticks.starts_with(open) => fence = None,
            Some(_) => {}
            None if ticks.len() >= 3 && !line[ticks.len()..].contains('`') => fence = Some(ticks),
            None if level > 0 && line[level..].starts_with(' ') => {
                demoted.push_str(&"##"[..6_usize.saturating_sub(level).min(2)]);
            }
            None => {}
        }
        demoted.extend([line, "\n"]);
    }
    // An open fence would swallow the parts that follow.
    demoted.extend(fence.into_iter().flat_map(|open| [open, "\n"]));
    demoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_makes_no_link_tag_or_comment() {
        let escaped =
            escape("see [[Kiln]] #urgent %%x%% <b>now</b>, snake_case, C:\\dir and 5% of $6");
        let note = notegraph_vault::parse_note(&escaped);
        assert!(note.links.is_empty() && note.tags.is_empty(), "{escaped}");
        assert!(escaped.ends_with("snake_case, C:\\dir and 5% of $6") && !escaped.contains(" %%"));
    }

    #[test]
    fn a_value_is_shown_as_it_is_written() {
        for (value, written) in [
            ("R&D &amp; more", r"R&D \&amp; more"),
            ("$a$, but $5-$6", r"$a\$, but $5-$6"),
            ("> 5", r"\> 5"),
            ("3. May", r"3\. May"),
            ("- 4", r"\- 4"),
            ("-4.5", "-4.5"),
        ] {
            assert_eq!(escape_block(value), written);
        }
    }

    #[test]
    fn only_headings_are_demoted() {
        let demoted = demote_headings("# A\n#tag\n##### B\n```sh\n# comment");
        assert_eq!(demoted, "### A\n#tag\n###### B\n```sh\n# comment\n```\n");
    }
}
