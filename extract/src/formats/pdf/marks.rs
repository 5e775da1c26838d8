//! The marks by which text shows its structure: bullets, numbers and full stops.

use super::lines::RAISED;

const BULLETS: &str = "•◦▪▫●○■□‣·∙➢➤►▶❖◆◇✓✔";

/// What starts an item of a list.
pub(super) enum Marker {
    Bullet,
    /// A dash or a star, with which a line of running text may start too.
    Dash,
    Number(usize),
    /// Such as `(a)` or `[12]`, for which Markdown has no list.
    Label,
}

/// The marker that `text` starts with, and the rest.
pub(super) fn marker(text: &str) -> Option<(Marker, &str)> {
    if let Some(rest) = text.strip_prefix(|sign| BULLETS.contains(sign)) {
        return Some((Marker::Bullet, rest.trim_start()));
    }
    let (mark, rest) = text.split_once(' ')?;
    let is_label = |inner: &str| {
        inner.parse::<u16>().is_ok_and(|it| it < 1000) || (inner.len() == 1 && inner != "I")
    };
    let marker = match mark.strip_suffix(['.', ')']).map(str::parse::<u8>) {
        _ if matches!(mark, "-" | "–" | "*") => Marker::Dash,
        Some(Ok(number)) => Marker::Number(number.into()),
        _ if is_label(
            mark.strip_suffix([')', ']'])?
                .trim_start_matches(['(', '[']),
        ) =>
        {
            Marker::Label
        }
        _ => return None,
    };
    Some((marker, rest))
}

pub(super) fn ends_sentence(text: &str) -> bool {
    // The mark of a footnote may follow the full stop.
    let text = text
        .strip_suffix(RAISED)
        .and_then(|it| it.rsplit_once(RAISED))
        .map_or(text, |it| it.0);
    let text = text.trim_end_matches(['"', '”', '’', ')', '»', '」']);
    text.ends_with(['.', '!', '?', ':', '。', '！', '？', '؟', '।'])
}

/// How deep the number is that `text` starts with: 1 for `3` or `IV.`, 2 for `3.1`, `A.1` or `B.`.
pub(super) fn number_depth(text: &str) -> Option<usize> {
    let (number, title) = text.split_once([' ', '\n'])?;
    if !title.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase())
        || title.ends_with(['.', ',', ';'])
    {
        return None;
    }
    let is_letter = |part: &str| part.len() == 1 && part.starts_with(char::is_uppercase);
    let is_count = |part: &str| part.len() <= 2 && part.parse::<u8>().is_ok();
    let parts: Vec<_> = number
        .strip_suffix('.')
        .unwrap_or(number)
        .split('.')
        .collect();
    match parts[..] {
        [roman]
            if number.ends_with('.')
                && !roman.is_empty()
                && roman.chars().all(|c| "IVX".contains(c)) =>
        {
            Some(1)
        }
        [letter] if is_letter(letter) => number.ends_with('.').then_some(2),
        [first, ref rest @ ..] if is_count(first) || is_letter(first) => {
            rest.iter().all(|it| is_count(it)).then_some(parts.len())
        }
        _ => None,
    }
}
