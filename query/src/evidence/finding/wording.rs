//! Puts a finding into words: each unit after whose fact it is and when it was written.

use notegraph_text::dates::date_in;
use notegraph_text::name_key;

use super::candidates::Candidate;
use super::{Finding, Part};
use crate::evidence::Source;
use crate::evidence::readable::defused;
use crate::evidence::units::Kind;
use crate::view::View;

const MAX_TITLE_CHARS: usize = 60;
/// A longer list, table or code block is cut, and the answer says so.
const MAX_WHOLE_LINES: usize = 60;

impl Part {
    pub(super) fn of(view: &View, candidate: &Candidate, is_earlier: bool) -> Self {
        let Candidate { note, unit, .. } = candidate;
        let date = note.stated_date.map(|date| date.to_string());
        let is_named_by_date = date_in(&note.title, view.config.dating.order()).is_some();
        let is_day = view.config.is_daily(&note.path) && date.is_some();
        let names_itself =
            !unit.kind.is_whole() && name_key(&unit.text).starts_with(&name_key(&note.title));
        let title = (!is_day && !names_itself).then(|| format!("{:.MAX_TITLE_CHARS$}", note.title));
        let date = date.filter(|_| is_day || !is_named_by_date);
        // A part takes its meaning from the line that leads into it, and a whole from its heading too.
        let lead = match unit.kind {
            Kind::List | Kind::Table | Kind::Code => candidate.caption().into_iter().skip(1).last(),
            _ => None,
        };
        let caption: Vec<_> = title
            .into_iter()
            .chain(date)
            .chain(lead.map(str::to_owned))
            .collect();
        Self {
            source: candidate.source.clone(),
            caption: defused(&caption.join(", ")),
            text: unit.text.clone(),
            kind: unit.kind,
            is_earlier,
        }
    }

    pub(super) fn worded(&self, id: &str) -> String {
        let Self { caption, text, .. } = self;
        let opening = match (self.is_earlier, self.source.date.is_some()) {
            (true, true) => "Earlier, ",
            (true, false) => "With no date, ",
            (false, _) => "",
        };
        match self.kind {
            Kind::List => format!("{opening}{caption} [{id}]:\n{}\n", clipped(text)),
            Kind::Table | Kind::Code => {
                format!("{opening}{caption} [{id}]:\n\n{}\n", clipped(text))
            }
            _ if caption.is_empty() => format!("{opening}{text} [{id}]"),
            Kind::Property => format!("{opening}{caption}, {text} [{id}]"),
            _ => format!("{opening}{caption}: {text} [{id}]"),
        }
    }
}

impl Finding {
    /// Cites `sources` by the ids that they have now. A part that is not among them is left out.
    pub fn worded(&self, sources: &[Source]) -> String {
        let worded = |sentences: &[Part]| {
            let source = sources
                .iter()
                .find(|it| it.is_same_as(&sentences[0].source))?;
            let texts: Vec<_> = sentences.iter().map(|part| part.text.as_str()).collect();
            let joined = Part {
                text: texts.join(" "),
                ..sentences[0].clone()
            };
            Some(joined.worded(&source.id))
        };
        let on_one_line = |a: &Part, b: &Part| {
            [a.kind, b.kind] == [Kind::Sentence; 2] && a.source.is_same_as(&b.source)
        };
        let lines: Vec<_> = self
            .parts
            .chunk_by(on_one_line)
            .filter_map(worded)
            .collect();
        lines.join("\n").trim_end().to_owned()
    }
}

fn clipped(text: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    if lines.len() <= MAX_WHOLE_LINES {
        return text.to_owned();
    }
    let fence = if text.starts_with("```") { "\n```" } else { "" };
    let more = lines.len() - MAX_WHOLE_LINES;
    format!(
        "{}{fence}\n\nThe note has {more} more lines.",
        lines[..MAX_WHOLE_LINES].join("\n")
    )
}
