//! The input is a formula of Bases or, if it starts with `views`, a whole base.

use notegraph_query::{FindRequest, FindResults};

use super::studio::{NOTES, STUDIO, assert_no_leak};

/// A formula gives values or a plain refusal, shows no hidden note, and passes or fails each note.
pub fn check(input: &str) {
    let (vault, engine) = &*STUDIO;
    let find = |request: FindRequest| -> Option<FindResults> {
        let found = engine.find(&FindRequest {
            this: Some("Tea".into()),
            ..request
        });
        assert_no_leak(input, &found);
        found
            .inspect_err(|error| assert_eq!(error.code(), "bad_request", "{error}"))
            .ok()
    };
    if input.starts_with("views") {
        if !input.contains('\0') {
            vault.write("Table.base", input);
            let found = find(FindRequest {
                base: Some("Table".into()),
                ..FindRequest::default()
            });
            assert!(found.is_none_or(|found| found.rows.len() <= found.total));
        }
        return;
    }
    // In a list and in round brackets alike, only a whole formula parses.
    let column = format!("list([{input}])");
    let table = FindRequest {
        sort: vec![column.clone()],
        group: Some(column),
        ..FindRequest::default()
    };
    if find(table).is_none() || input.contains("now") || input.contains("random") {
        return;
    }
    let count = |condition| {
        find(FindRequest {
            conditions: vec![condition],
            ..FindRequest::default()
        })
    };
    if let Some((passing, failing)) = count(format!("({input})")).zip(count(format!("!({input})")))
    {
        assert_eq!(passing.total + failing.total, NOTES);
    }
}
