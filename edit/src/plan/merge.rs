//! Three-way merge, by lines and then by words: in Markdown a line is often a whole paragraph.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::text::{LINE_ENDS, splice};

/// `base` with both our changes and theirs, unless they touch the same words.
pub(super) fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    [false, true].into_iter().find_map(|by_word| {
        // Ours first, so that at one and the same place our insertion comes before theirs.
        let mut all = changes(base, ours, by_word);
        all.extend(changes(base, theirs, by_word));
        all.sort_by_key(|(range, _)| (range.start, range.end));
        all.dedup();
        // Whole lines can change side by side. Words that touch would leave half a sentence.
        let clash = |first: &(Range<usize>, String), next: &(Range<usize>, String)| {
            let runs_on = by_word || !(first.1.is_empty() || first.1.ends_with(LINE_ENDS));
            next.0.start < first.0.end || (runs_on && next.0.start == first.0.end)
        };
        all.windows(2)
            .all(|pair| !clash(&pair[0], &pair[1]))
            .then(|| splice(base, all))
    })
}

/// Each range of `base` that differs in `other`, with what stands there instead.
fn changes(base: &str, other: &str, by_word: bool) -> Vec<(Range<usize>, String)> {
    let mut config = TextDiff::configure();
    config.timeout(Duration::from_secs(2));
    let diff = if by_word {
        config.diff_words(base, other)
    } else {
        config.diff_lines(base, other)
    };
    let (mut changes, mut at) = (Vec::<(Range<usize>, String)>::new(), 0);
    for op in diff.ops() {
        let start = at;
        at += op
            .old_range()
            .filter_map(|index| diff.old_slice(index))
            .map(str::len)
            .sum::<usize>();
        let new = op.new_range().filter_map(|index| diff.new_slice(index));
        match changes.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some((range, text)) if range.end == start => {
                range.end = at;
                text.extend(new);
            }
            _ => changes.push((start..at, new.collect())),
        }
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn changes_side_by_side_merge_and_those_to_the_same_words_do_not() {
        assert_eq!(merge("a\nb\n", "a\n", "a\nb\nc\n").unwrap(), "a\nc\n");
        assert_eq!(merge("a\n", "a\nb\n", "a\nc\n").unwrap(), "a\nb\nc\n");
        assert_eq!(
            merge("one two three\n", "1 two three\n", "one two 3\n").unwrap(),
            "1 two 3\n"
        );
        assert_eq!(merge("a\nb c\n", "a\n", "a\nb d\n"), None);
        assert_eq!(merge("a\nb\nc\n", "a\n", "a\nb\nmine\nc\n"), None);
        assert_eq!(merge("a\n", "a\nb", "a\nc"), None);
    }
}
