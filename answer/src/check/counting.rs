//! The numbers that a writer can come by without finding them in a passage: counts, totals, and
//! simple sums.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

/// How many sentences back the numbers of a sum may stand.
pub(super) const REACH: usize = 2;
/// Among more numbers than this, some pair gives almost any result.
const MAX_OPERANDS: usize = 6;
/// The numbers that are taken for years.
const YEARS: RangeInclusive<f64> = 1900.0..=2100.0;

/// What `operands`, which have the same unit, come to: in twos, twice over, and all together.
pub(super) fn results(operands: &[f64]) -> Vec<f64> {
    let latest = &operands[operands.len().saturating_sub(MAX_OPERANDS)..];
    let mut results = vec![latest.iter().sum()];
    if let [only] = latest {
        results.push(only * 2.0);
    }
    for (at, a) in latest.iter().enumerate() {
        for b in latest[at + 1..].iter().filter(|b| *b != a) {
            results.extend([a + b, (a - b).abs()]);
        }
    }
    results
}

/// The years from each year among `then` to the first among `now`, before and after the anniversary.
pub(super) fn ages(then: &[f64], now: &[f64]) -> Vec<f64> {
    let Some(now) = now.iter().find(|value| YEARS.contains(value)) else {
        return Vec::new();
    };
    let earlier = then
        .iter()
        .filter(|year| YEARS.contains(year) && *year + 1.0 < *now);
    earlier
        .flat_map(|year| [now - year, now - year - 1.0])
        .collect()
}

/// How many things a sentence lists, going by its commas and a last "and".
pub(super) fn enumerated(sentence: &str) -> usize {
    let listed = sentence.rsplit([':', '：']).next().unwrap_or_default();
    let commas = listed.matches(", ").count() + listed.matches(['、', '，']).count();
    let has_serial_comma = listed.contains(", and ");
    match commas {
        0 => 0,
        _ if has_serial_comma || listed.contains('、') => commas + 1,
        _ => commas + 2,
    }
}

/// What can be counted and added up in a text: the items of its lists, its open and done tasks, and
/// the rows and columns of its tables.
pub(super) fn tallies(markdown: &str) -> Vec<f64> {
    let mut tallies = Vec::new();
    for items in groups(markdown) {
        tallies.extend((items.len() > 1).then_some(items.len() as f64));
        let with = |boxes: &[&str]| {
            let has_box = |item: &&&str| boxes.iter().any(|it| item.contains(it));
            items.iter().filter(has_box).count() as f64
        };
        tallies.extend([with(&["[ ]"]), with(&["[ ]", "[/]"]), with(&["[x]"])]);
        let cell = |row: &str, column| {
            let cell = row.split('|').nth(column)?;
            cell.trim_matches(|c: char| !c.is_alphanumeric())
                .parse::<f64>()
                .ok()
        };
        let total = |column| {
            items
                .iter()
                .filter_map(|row| cell(row, column))
                .sum::<f64>()
        };
        tallies.extend((0..items[0].matches('|').count()).map(total));
    }
    tallies.retain(|&tally| tally > 0.0);
    tallies
}

/// The top-level items of each list, and the rows of each table without its header.
fn groups(markdown: &str) -> Vec<Vec<&str>> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:\||[-*+] |(?:\*\*|#+ )?[0-9]+[.)] )").expect("the pattern is valid")
    });
    let mut groups: Vec<Vec<&str>> = vec![Vec::new()];
    for line in markdown.lines() {
        let items = groups.last_mut().expect("there is always one");
        if line.starts_with('|') && line.chars().all(|c| "|-: ".contains(c)) {
            items.pop();
            groups.push(Vec::new());
        } else if ITEM.is_match(line) {
            items.push(line);
        } else if !line.is_empty() && !line.starts_with([' ', '\t']) {
            groups.push(Vec::new());
        }
    }
    groups.retain(|items| !items.is_empty());
    groups
}
