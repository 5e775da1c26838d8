//! Puts the rows of a computed answer before the other evidence.

use std::fmt::Write;

use super::{Basis, Evidence, Source};
use crate::computed::{Computed, Row};

impl Evidence {
    /// Makes the rows the first sources. Rows, and then passages, are kept while they fit in `budget`.
    pub(super) fn lead_with(&mut self, mut computed: Computed, budget: usize) {
        // The passages of some days' notes would only repeat the rows that list those notes' lines.
        let is_repeated = |passage: &Source| {
            let mut listing = computed.rows.iter().filter(|row| !row.details.is_empty());
            listing.any(|row| row.path == passage.path && passage.line <= row.lines.1)
        };
        self.sources.retain(|passage| !is_repeated(passage));
        self.put_first(computed.rows.iter().map(source).collect(), budget);
        computed.rows.truncate(self.sources.len());
        let listed = computed.rows.len();
        let outcome = match listed {
            0 => "has no rows".to_owned(),
            _ => format!(
                "has {} rows, of which the first {listed} sources are",
                computed.total
            ),
        };
        let summary = computed.summary.as_deref().unwrap_or_default();
        let context = format!(
            "{}\n`{}` {outcome}. {summary}",
            self.context, computed.command
        );
        self.context = context.trim().to_owned();
        self.context_notes.append(&mut computed.notes);
        self.found = listed > 0;
        self.basis = Basis::Computed;
        self.computed = Some(computed);
    }

    /// The answer that was computed, if one was, with the ids that the sources now have.
    /// Where it is not `found`, it says why there is none.
    pub fn computed_answer(&self) -> Option<String> {
        let computed = self.computed.as_ref()?;
        let mut text = String::new();
        if let Some(summary) = &computed.summary {
            let colon = if computed.rows.is_empty() { "" } else { ":" };
            let _ = writeln!(text, "{summary}{colon}");
        }
        let is_list = computed.summary.is_some() || computed.total > 1;
        for (row, source) in computed.rows.iter().zip(&self.sources) {
            let bullet = if is_list && row.details.is_empty() {
                "- "
            } else {
                ""
            };
            let _ = writeln!(text, "{bullet}{} [{}]", row.says, source.id);
            for detail in &row.details {
                let _ = writeln!(text, "- {detail}");
            }
            if !row.details.is_empty() {
                text.push('\n');
            }
        }
        if let more @ 1.. = computed.total - computed.rows.len() {
            let _ = writeln!(text, "- and {more} more");
        }
        let ticks = if computed.command.contains('`') {
            "`` "
        } else {
            "`"
        };
        let closing: String = ticks.chars().rev().collect();
        Some(format!(
            "{}\n\n{ticks}{}{closing}",
            text.trim_end(),
            computed.command
        ))
    }
}

fn source(row: &Row) -> Source {
    Source {
        path: row.path.clone(),
        title: row.title.clone(),
        line: row.lines.0,
        end_line: row.lines.1,
        date: row.date.map(|date| date.to_string()),
        text: row.text.clone(),
        ..Source::default()
    }
}
