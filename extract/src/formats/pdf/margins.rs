//! Running headers, footers and page numbers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::lines::{Item, Line, commonest};

/// The most lines of a header or a footer.
const MARGIN_LINES: usize = 3;
/// A wider step parts them from the body.
const MARGIN_GAP: f32 = 1.75;
/// Larger text, against the body, is the title of a slide or a chapter.
const LARGEST: f32 = 1.25;
/// Lines whose heights differ by less are at one height. In points.
const SAME_HEIGHT: f32 = 4.0;

/// A line at the head or the foot of a page.
struct Candidate {
    page: usize,
    item: usize,
    is_head: bool,
    y: f32,
    text: String,
}

/// Removes the lines that are repeated at the head or the foot of pages, or that number them.
/// Returns their texts without the page numbers. The head of the first page stays, as a letterhead.
pub(super) fn take_running_lines(pages: &mut [Vec<Item>], body: &Body) -> Vec<String> {
    let mut candidates = Vec::new();
    for (page, items) in pages.iter().enumerate() {
        candidates.extend(
            [true, false]
                .into_iter()
                .flat_map(|is_head| margin(page, items, is_head, body)),
        );
    }
    let offset = numbering_offset(&candidates);
    let mut heights = FxHashMap::<String, Vec<(usize, f32)>>::default();
    let mut numbered = Vec::new();
    let mut is_numbered = Vec::new();
    for candidate in &mut candidates {
        let rest = without_number(&candidate.text, candidate.page as i64 + offset);
        is_numbered.push(rest.is_some());
        numbered.extend(rest.is_some().then_some((candidate.page, candidate.y)));
        candidate.text = rest.unwrap_or_else(|| candidate.text.clone());
        heights
            .entry(candidate.text.clone())
            .or_default()
            .push((candidate.page, candidate.y));
    }
    let mut running = Vec::new();
    let mut removed = FxHashSet::default();
    for (candidate, is_numbered) in candidates.into_iter().zip(is_numbered) {
        let recurs = |places: &[(usize, f32)]| {
            places
                .iter()
                .any(|(page, y)| *page != candidate.page && (y - candidate.y).abs() < SAME_HEIGHT)
        };
        let is_only_number = candidate.text.is_empty();
        let is_letterhead = candidate.page == 0 && candidate.is_head && !is_only_number;
        let is_running = is_only_number
            || recurs(&heights[&candidate.text])
            || (is_numbered && recurs(&numbered));
        if is_running && !is_letterhead {
            removed.insert((candidate.page, candidate.item));
            running.push(candidate.text);
        }
    }
    for (page, items) in pages.iter_mut().enumerate() {
        let mut places = 0..;
        items.retain(|_| {
            !places
                .next()
                .is_some_and(|item| removed.contains(&(page, item)))
        });
    }
    running
}

/// The outermost lines of a page, if a gap sets them apart.
fn margin(page: usize, items: &[Item], is_head: bool, body: &Body) -> Vec<Candidate> {
    let mut lines: Vec<(usize, &Line)> = items
        .iter()
        .enumerate()
        .filter_map(|(at, item)| Some((at, item.line()?)))
        .collect();
    lines.retain(|(_, line)| line.angle == body.angle);
    lines.sort_by(|a, b| a.1.y.total_cmp(&b.1.y));
    if is_head {
        lines.reverse();
    }
    let has_table = items.iter().any(|item| item.line().is_none());
    let has_gap_after = |at: &usize| match lines.get(at + 1) {
        Some((_, next)) => {
            (next.y - lines[*at].1.y).abs() > MARGIN_GAP * lines[*at].1.size.min(body.size)
        }
        None => has_table,
    };
    let count = (0..MARGIN_LINES.min(lines.len()))
        .find(has_gap_after)
        .map_or(0, |at| at + 1);
    let small = lines[..count]
        .iter()
        .filter(|(_, line)| line.size <= LARGEST * body.size);
    let candidate = |&(item, line): &(usize, &Line)| Candidate {
        page,
        item,
        is_head,
        y: line.y,
        text: line.text(),
    };
    small.map(candidate).collect()
}

/// The number that the first page has, by the numbers that most pages have. 1 if they do not agree.
fn numbering_offset(candidates: &[Candidate]) -> i64 {
    let mut offsets = FxHashSet::default();
    for candidate in candidates {
        let numbers = candidate
            .text
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|it| it.parse::<u16>().ok());
        offsets.extend(
            numbers.map(|number| (i64::from(number) - candidate.page as i64, candidate.page)),
        );
    }
    let offset = commonest(offsets.iter().map(|(offset, _)| (*offset, 1)));
    let is_shared = |offset: &i64| offsets.iter().filter(|it| it.0 == *offset).count() > 1;
    offset.filter(is_shared).unwrap_or(1)
}

/// `text` without the page's `number`, as in `7`, `- 7 -`, `7 / 12` or `Page 7 of 12`, if it has that.
fn without_number(text: &str, number: i64) -> Option<String> {
    let number = number.to_string();
    let is_digit = |c: char| c.is_ascii_digit();
    let mut places = text
        .rmatch_indices(&number)
        .map(|(at, _)| (&text[..at], &text[at + number.len()..]));
    let (before, after) = places.find(|(before, after)| {
        let is_in_number = |rest: &str| {
            rest.strip_prefix(['.', ','])
                .unwrap_or(rest)
                .starts_with(is_digit)
        };
        let is_total = before.trim_end().ends_with('/') || before.ends_with(" of ");
        !is_in_number(&before.chars().rev().collect::<String>())
            && !is_in_number(after)
            && !is_total
    })?;
    let rest = format!("{} {}", before.trim(), after.trim());
    let has_words = rest.contains(char::is_alphabetic) || rest.matches(is_digit).count() > 3;
    Some(if has_words {
        rest.trim().into()
    } else {
        String::new()
    })
}
