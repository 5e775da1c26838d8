//! Block ids and footnotes that both notes of a merge have. Those of the note that goes get a number.

use std::collections::HashMap;

use notegraph_vault::Result;
use notegraph_vault::parse::{Spans, lines};
use notegraph_vault::path::fold;

use crate::plan::text::{Text, splice};
use crate::plan::transfer::Definition;

/// Renames the labels in `source` that `target` has too. Returns each new block id by the old one in lower case.
pub(super) fn make_distinct(source: &mut Text, target: &Text) -> Result<HashMap<String, String>> {
    let both = fold(&[&*source.text, &target.text].concat());
    let unused = |label: &str| {
        let mut numbered = (2..).map(|count| format!("{label}-{count}"));
        numbered
            .find(|it| !both.contains(&fold(&format!("^{it}"))))
            .unwrap_or_default()
    };
    let note = source.note()?;
    let mut changes = Vec::new();

    let taken = target.note()?.fragments();
    let mut block_ids = HashMap::new();
    for block in note
        .block_ids
        .iter()
        .filter(|it| taken.block(&it.id).is_some())
    {
        let new = unused(&block.id);
        // An id ends a line, which need not be the last of its block.
        let written = format!("^{}", block.id);
        for (start, line) in lines(&source.text, block.range.clone()) {
            if let Some(before) = line.trim_end().strip_suffix(&written) {
                let caret = start + before.len();
                changes.push((caret..caret + written.len(), format!("^{new}")));
            }
        }
        block_ids.insert(block.id.to_ascii_lowercase(), new);
    }

    let definitions = Definition::all_in(&target.text).into_iter();
    let taken: HashMap<_, _> = definitions.map(|it| (fold(&it.marker), it.range)).collect();
    let code = Spans::new(note.fences.iter().map(|it| it.range.clone()).collect());
    for definition in Definition::all_in(&source.text) {
        let marker = &definition.marker;
        let Some(other) = taken.get(&fold(marker)) else {
            continue;
        };
        if definition.is_footnote() {
            let new = format!("[^{}]", unused(&marker[2..marker.len() - 1]));
            let places = source.find_all(marker).into_iter();
            changes.extend(
                places
                    .filter(|it| !code.contains(it.start))
                    .map(|it| (it, new.clone())),
            );
        } else if source.text[definition.range.clone()] != target.text[other.clone()] {
            return Err(source.refuse(format!(
                "`{marker}` stands for another address in `{}`; rename one of the two first",
                target.path
            )));
        }
    }
    source.text = splice(&source.text, changes);
    Ok(block_ids)
}
