//! A line of Markdown as a reader sees it, which is what the model should read.

use std::sync::LazyLock;

use regex::Regex;

use crate::folding::nfc;
use crate::words::{is_cjk, is_joining};

/// What to leave out. Every alternative stops at the line's end or the next opener, so the scan is linear.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r"!\[\[[^\[\]]*\.(?i-u:png|jpe?g|gif|svg|webp|avif|bmp|mp[34]|webm)[^\[\]]*\]\]",
        r"!?\[\[(?:[^\[\]|]*\||[^\[\]|#]*/)?",
        r"\]\([^()]*(?:\([^()]*\)[^()]*)?\)",
        r#"(?:https?://|obsidian://|data:[a-z]+/)[!#-(*-;=?-~]+"#,
        r"</?[a-zA-Z][a-zA-Z0-9]*(?: [^<>]*)?/?>",
        r"[A-Za-z0-9+/]{60,}=*",
        r"\[![a-zA-Z-]+\][+-]?",
        r"(?:^| )\^[A-Za-z0-9-]+$",
        r"^ \[.\] ",
        r"!?\[|\]|\*\*|%%|~~|`+",
    ];
    Regex::new(&parts.join("|")).expect("the pattern is valid")
});

/// `line` without markup, addresses and encoded data, in NFC. Empty if no letter or digit is left.
pub fn prose(line: &str) -> String {
    let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
    let marked = line.trim_start_matches(['#', '-', '*', '+']);
    let line = if marked.starts_with(' ') {
        marked
    } else {
        line
    };
    let clean = NOISE.replace_all(line, "");
    if !clean.chars().any(char::is_alphanumeric) {
        return String::new();
    }
    let composed = nfc(&clean);
    composed.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// [`prose`] for the Markdown made of a document, in which a backslash marks a sign as mere text.
pub fn document_prose(line: &str) -> String {
    // While the markup goes, each such sign is a noncharacter, of which no text has any.
    const SIGNS: &str = "*`[]|\\<>_#%~=$";
    let pairs = || SIGNS.chars().zip('\u{fdd0}'..);
    let (mut guarded, mut chars) = (String::with_capacity(line.len()), line.chars().peekable());
    let mut open_brackets = 0;
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|&next| c == '\\' && SIGNS.contains(next));
        open_brackets += usize::from(escaped == Some('['));
        let closes = c == ']' && open_brackets > 0;
        open_brackets -= usize::from(closes);
        let sign = escaped.or(closes.then_some(c));
        guarded.push(
            pairs()
                .find(|pair| Some(pair.0) == sign)
                .map_or(c, |pair| pair.1),
        );
    }
    prose(&guarded)
        .chars()
        .map(|c| pairs().find(|pair| pair.1 == c).map_or(c, |pair| pair.0))
        .collect()
}

/// About how many model tokens `text` takes, erring high. It needs no tokenizer, so passages are the
/// same for every model and can be cut before one is downloaded.
pub fn estimate_tokens(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        '\r' => 0,
        _ if is_joining(c) => 0,
        _ if is_cjk(c) => 3,
        _ => 2,
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn keeps_the_words_and_drops_the_rest() {
        let line = "> - **See** [[a/Kiln|the kiln]], [[b/Glaze]] ![[x.png|9]] and [docs](https://e.org/a_(b)) <b>now</b> ^id1";
        assert_eq!(prose(line), "See the kiln, Glaze and docs now");
        assert_eq!([prose("|---|---|"), prose("^block-id")], ["", ""]);
        assert_eq!(prose("- [x] Agree on the shape"), "Agree on the shape");
        assert_eq!(
            prose(&format!("![](data:image/png;base64,{})", "QUJD".repeat(99))),
            ""
        );
    }
}
