//! Capitalised phrases: the names of people, places and works, which tie notes together.

use std::ops::Range;

use crate::folding::fold;
use crate::languages::Languages;
use crate::words::is_joining;

/// Longer runs of capitals are titles in title case, not names.
const MAX_WORDS: usize = 6;

/// Each run of capitalised words in `text`, with its folded words joined by `_`.
///
/// A word that opens a sentence is capitalised whatever it is, so alone it does not count, and a
/// run that it opens counts both with and without it. Nor do function words alone count.
pub fn phrases(text: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    let mut run: Vec<Range<usize>> = Vec::new();
    let is_grammar =
        |word: &Range<usize>| !Languages::with_function_word(&text[word.clone()]).is_empty();
    let mut close = |run: &mut Vec<Range<usize>>| {
        let Some(first) = run.first() else { return };
        let before = text[..first.start]
            .trim_end_matches([' ', '*', '_', '"', '“', '[', '-', '#', '>', '\t']);
        let opens = before.is_empty() || before.ends_with(['.', '!', '?', '\n', '\r', '|']);
        let whole = (!opens || run.len() > 1).then_some(&run[..]);
        for part in whole.into_iter().chain(opens.then_some(&run[1..])) {
            if let (Some(first), Some(last)) = (part.first(), part.last())
                && part.len() <= MAX_WORDS
                && !part.iter().all(is_grammar)
                && (3..120).contains(&(last.end - first.start))
            {
                let key = part
                    .iter()
                    .map(|word| fold(&text[word.clone()]))
                    .collect::<Vec<_>>()
                    .join("_");
                found.push((first.start..last.end, key));
            }
        }
        run.clear();
    };
    for word in text
        .split(|c: char| !c.is_alphanumeric() && !is_joining(c))
        .filter(|word| !word.is_empty())
    {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let capital = word.starts_with(char::is_uppercase);
        let follows = |last: &Range<usize>| match &text[last.end..start] {
            " " | "-" | "'" | "’" => true,
            ". " | "." => last.len() == 1,
            _ => false,
        };
        if !capital || !run.last().is_some_and(follows) {
            close(&mut run);
        }
        if capital {
            run.push(start..start + word.len());
        }
    }
    close(&mut run);
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn sentence_openers_are_not_names() {
        let found =
            super::phrases("Glazes crack. The Leach Pottery is in St Ives, Cornwall: The end.");
        let keys: Vec<_> = found.into_iter().map(|(_, key)| key).collect();
        assert_eq!(
            keys,
            ["the_leach_pottery", "leach_pottery", "st_ives", "cornwall"]
        );
    }
}
