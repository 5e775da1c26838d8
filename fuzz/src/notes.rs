//! The input is a note.

use std::ops::Range;

use notegraph_vault::{Note, denies, parse_note};

/// Every range can be sliced, no word is outside a block, and line ends make no difference.
pub fn check(text: &str) {
    let note = parse_note(text);
    let slice = |range: &Range<usize>| &text[range.clone()];
    let mut end = note.body_start;
    for block in &note.blocks {
        assert!(
            text[end..block.range.start].trim().is_empty(),
            "text before {block:?} is in no block"
        );
        assert!(!slice(&block.range).is_empty());
        end = block.range.end;
    }
    assert!(
        text[end..].trim().is_empty(),
        "the last text is in no block"
    );
    for (index, heading) in note.headings.iter().enumerate() {
        assert!(
            heading.range.start <= heading.text_range.start
                && heading.text_range.end <= heading.range.end
        );
        assert!(slice(&note.section(index)).starts_with(slice(&heading.range)));
        assert!(slice(&heading.range).contains(slice(&heading.text_range)));
    }
    assert!(note.links.is_sorted_by_key(|link| link.range.start));
    for link in &note.links {
        assert!(slice(&link.range).starts_with(['[', '!']) && !slice(&link.destination).is_empty());
        link.fragment
            .iter()
            .filter_map(|fragment| note.fragment_range(fragment))
            .for_each(|range| {
                assert!(!slice(&range).is_empty());
            });
    }
    assert!(
        note.tag_ranges
            .iter()
            .all(|range| slice(range).starts_with('#'))
    );
    assert!(
        note.tasks
            .iter()
            .all(|task| slice(&task.range).starts_with('['))
    );
    assert!(
        note.fields
            .iter()
            .all(|field| slice(&field.range).contains("::"))
    );
    assert!(
        note.block_ids
            .iter()
            .all(|block| slice(&block.range).contains(&block.id))
    );
    assert!(
        note.fences
            .iter()
            .all(|fence| slice(&fence.range).contains(['`', '~']))
    );
    assert_eq!(note.names("Note.md")[0], "Note");
    let dating = notegraph_vault::Dating::default();
    assert!(dating.of_note("2031-04-02.md", &note.properties).is_some());
    if note.property("ai").is_some_and(|value| value == "deny") {
        assert!(
            denies(text.as_bytes()),
            "the gate lets a note with `ai: deny` through"
        );
    }
    if !text.contains('\r') {
        assert_eq!(
            outline(&note),
            outline(&parse_note(&text.replace('\n', "\r\n"))),
            "CRLF reads the same"
        );
    }
}

fn outline(note: &Note) -> [Vec<String>; 5] {
    [
        note.properties.keys().cloned().collect(),
        note.tags.clone(),
        note.headings
            .iter()
            .map(|heading| heading.text.clone())
            .collect(),
        note.links.iter().map(|link| link.target.clone()).collect(),
        note.tasks.iter().map(|task| task.text.clone()).collect(),
    ]
}
