//! What passes between a model and the tools: passages get ids on the way in, and ids become links
//! on the way out.

use std::collections::BTreeSet;

use notegraph_query::evidence::Source;
use notegraph_vault::{Vault, parse_note};
use serde::Deserialize;
use serde_json::Value;

use super::job::Result;
use super::worker::Worker;
use crate::answer::check_answer;
use crate::check::{ProblemKind, cited_ids};
use crate::editing::link_citations;
use crate::json::text;
use crate::ops::Failure;

/// Every visible file that a result names, in a field of its own or between backticks.
pub(super) fn notes_named(vault: &Vault, result: &Value) -> BTreeSet<String> {
    fn collect<'a>(value: &'a Value, names: &mut BTreeSet<&'a str>) {
        match value {
            Value::String(text) => names.extend(
                text.split('`')
                    .filter(|name| !name.is_empty() && !name.contains('\n')),
            ),
            Value::Array(items) => items.iter().for_each(|item| collect(item, names)),
            Value::Object(fields) => {
                // A link in a passage tells nothing of the note that it leads to.
                let named = fields
                    .iter()
                    .filter(|(key, _)| !["text", "snippet"].contains(&key.as_str()));
                named.for_each(|(_, field)| collect(field, names));
            }
            _ => {}
        }
    }
    let (mut names, resolver) = (BTreeSet::new(), vault.resolver());
    collect(result, &mut names);
    let paths: BTreeSet<String> = names
        .iter()
        .filter_map(|name| resolver.resolve(name, ""))
        .map(str::to_owned)
        .collect();
    drop(resolver);
    // A result may repeat a hidden name that the model guessed, and must then count as for a missing one.
    paths
        .into_iter()
        .filter(|path| vault.is_visible(path))
        .collect()
}

/// A passage in the result of `tool`, as something to cite.
fn source_of(tool: &str, passage: &Value) -> Source {
    let field = |name: &str| text(&passage[name]).to_owned();
    let outside = |path: String| {
        let line = passage["line"].as_u64().unwrap_or(1) as usize;
        Source {
            path,
            title: field("title"),
            text: field("text"),
            line,
            end_line: line,
            ..Source::default()
        }
    };
    let mut source = match tool {
        "manual" => return outside(format!("manual://{}", field("path"))),
        "fetch" | "web_search" => return outside(field("url")),
        _ => Source::deserialize(passage).unwrap_or_default(),
    };
    if tool == "search" {
        (source.text, source.end_line) = (field("snippet"), source.line);
    } else if tool == "read" && source.line > 1 {
        let opening = parse_note(&source.text)
            .headings
            .into_iter()
            .find(|found| found.range.start == 0);
        source.heading = opening.map(|heading| heading.text);
    }
    source
}

impl Worker<'_> {
    /// Gives each passage in a result the id by which this conversation cites it.
    pub fn give_ids(&mut self, tool: &str, result: &mut Value) -> Result<()> {
        let list = match tool {
            "read" | "fetch" => None,
            "evidence" => Some("sources"),
            "search" | "manual" => Some("hits"),
            "web_search" => Some("results"),
            _ => return Ok(()),
        };
        let passages: Vec<&mut Value> = match list {
            None => vec![result],
            Some(list) => result
                .get_mut(list)
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .collect(),
        };
        let mut sources: Vec<Source> = passages
            .iter()
            .map(|passage| source_of(tool, passage))
            .collect();
        self.conversation.adopt(&mut sources)?;
        passages
            .into_iter()
            .zip(sources)
            .for_each(|(passage, source)| passage["id"] = source.id.into());
        Ok(())
    }

    /// Checks the citations in the text of an edit, and makes links of them. Faults go back to the
    /// model once for each note; after that they are marked.
    pub async fn cite_as_links(&mut self, tool: &str, arguments: &mut Value) -> Result<()> {
        let field = match tool {
            "create" | "append" | "prepend" | "replace_section" | "overwrite" => "text",
            "replace" => "new",
            _ => return Ok(()),
        };
        let (Some(path), Some(text)) = (arguments["path"].as_str(), arguments[field].as_str())
        else {
            return Ok(());
        };
        let (engine, vault) = (self.job.engine(), self.job.vault());
        // Words such as [S1] that the note already holds are the person's, and no citations.
        let present = engine.resolve_note(path).ok().filter(|_| tool != "create");
        let present = present
            .and_then(|note| vault.read(&note.path).ok())
            .map(|file| file.text)
            .unwrap_or_default();
        let kept = cited_ids(&present);
        // A replacement may repeat the person's own sentences, which need no source.
        let needs_citations = self.job.cited && matches!(tool, "create" | "append" | "prepend");
        if !needs_citations && cited_ids(text).iter().all(|id| kept.contains(id)) {
            return Ok(());
        }
        let (top, body) = text.split_at(parse_note(text).body_start);
        let mut checked = check_answer(engine, self.conversation, body, needs_citations).await;
        // A link may be to a note that is about to be made, and the self-check looks after those.
        let found = checked.problems.len();
        checked.problems.retain(|problem| {
            problem.kind != ProblemKind::UnknownLink && !present.contains(&problem.sentence)
        });
        let faults: Vec<_> = checked
            .problems
            .iter()
            .take(12)
            .map(|p| format!("{} ({})", p.sentence, p.detail))
            .collect();
        if !faults.is_empty() && !self.warned.iter().any(|warned| warned == path) {
            self.warned.push(path.to_owned());
            let message = format!(
                "nothing was written, because the sources do not bear this out: {}",
                faults.join("; ")
            );
            return Err(Failure::new(
                "citation_check",
                message,
                "correct it or cite the right source, and call again",
            ));
        }
        let mut text = text.to_owned();
        if found == checked.problems.len() {
            text = format!("{top}{}", checked.text);
        } else {
            for problem in &checked.problems {
                let marked = format!(
                    "{} [unverified: {}]",
                    problem.sentence,
                    problem.detail.replace(['[', ']'], "")
                );
                text = text.replacen(&problem.sentence, &marked, 1);
            }
        }
        let mut sources = self.conversation.citable(&|path| vault.is_visible(path));
        sources.retain(|source| !kept.contains(&source.id));
        arguments[field] = link_citations(vault, path, &text, &sources).into();
        Ok(())
    }
}
