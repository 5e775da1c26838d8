//! What could not be read of a document, and where.

use std::collections::{BTreeMap, BTreeSet};

/// How many runs of pages one message names.
const NAMED_RUNS: usize = 20;

/// The numbers of the pages or slides that each kind of loss concerns.
#[derive(Default)]
pub(crate) struct Losses(BTreeMap<String, BTreeSet<usize>>);

impl Losses {
    pub fn add(&mut self, number: usize, loss: impl Into<String>) {
        self.0.entry(loss.into()).or_default().insert(number);
    }

    /// One message for each kind of loss, such as `pages 2-4, 7: no text`. `unit` is `page` or `slide`.
    pub fn caveats(self, unit: &str) -> Vec<String> {
        let caveat = |(loss, numbers): (String, BTreeSet<usize>)| {
            let plural = if numbers.len() > 1 { "s" } else { "" };
            format!("{unit}{plural} {}: {loss}", runs(&Vec::from_iter(numbers)))
        };
        self.0.into_iter().map(caveat).collect()
    }
}

/// Ascending numbers as `2-4, 7`.
fn runs(numbers: &[usize]) -> String {
    let runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).collect();
    let (named, others) = runs.split_at(runs.len().min(NAMED_RUNS));
    let name = |run: &&[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let list = named.iter().map(name).collect::<Vec<_>>().join(", ");
    match others.concat().len() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::Losses;

    #[test]
    fn pages_are_named_in_runs() {
        let mut losses = Losses::default();
        for page in [7, 2, 3, 4, 3] {
            losses.add(page, "no text");
        }
        losses.add(1, "broken");
        assert_eq!(
            losses.caveats("page"),
            ["page 1: broken", "pages 2-4, 7: no text"]
        );
    }
}
