//! The input is a search, a regular expression, a condition of `find`, and a text to split into words and sentences.

use notegraph_query::{FindRequest, Hit, Mode, SearchRequest};
use notegraph_text::{phrases, prose, sentences, words};

use super::studio::{NOTES, STUDIO, assert_no_leak};

/// No search is a syntax error, a bad condition is a plain refusal, and neither shows a hidden note.
pub fn check(input: &str) {
    assert!(
        words(input)
            .iter()
            .all(|word| !input[word.range.clone()].is_empty())
    );
    assert!(
        phrases(input)
            .into_iter()
            .all(|(range, _)| !input[range].is_empty())
    );
    assert!(
        sentences(input)
            .into_iter()
            .is_sorted_by(|a, b| input.get(a.end..b.start).is_some())
    );
    assert!(!prose(input).contains('\n'));

    let engine = &STUDIO.1;
    match engine.search(&SearchRequest {
        mode: Mode::Keyword,
        expand: false,
        ..SearchRequest::new(input)
    }) {
        Ok(found) => {
            assert_no_leak(input, &found);
            found.hits.iter().for_each(check_hit);
        }
        Err(error) => assert!(error.to_string().contains("is ambiguous"), "{error}"),
    }
    for mode in [Mode::Literal, Mode::Regex] {
        match engine.search(&SearchRequest {
            mode,
            ..SearchRequest::new(input)
        }) {
            Ok(found) => {
                assert_no_leak(input, &found);
                assert!(
                    found
                        .hits
                        .iter()
                        .all(|hit| !hit.snippet.contains(['\n', '\r']))
                );
                found.hits.iter().for_each(check_hit);
            }
            Err(error) => assert_eq!(error.code(), "bad_request"),
        }
    }
    match engine.find(&FindRequest {
        conditions: vec![input.to_owned()],
        ..FindRequest::default()
    }) {
        Ok(found) => {
            assert_no_leak(input, &found);
            assert!(found.total <= NOTES && found.rows.iter().all(|row| row.path != "Diary.md"));
        }
        Err(error) => assert_eq!(error.code(), "bad_request"),
    }
}

fn check_hit(hit: &Hit) {
    let length = hit.snippet.chars().count();
    let is_inside = |&[start, end]: &[usize; 2]| start < end && end <= length;
    assert!(hit.marks.iter().all(is_inside));
    assert!(hit.path != "Diary.md" && hit.score.is_finite());
}
