//! Dates in a query's words favour notes, and exclude none.

use jiff::ToSpan;

use crate::{indexed, paths, search};

#[test]
fn a_date_in_words_favours_the_notes_of_those_days() {
    let yesterday = format!("{}.md", jiff::Zoned::now().date() - 1.day());
    let (_vault, engine) = indexed(&[
        ("2021-03-02.md", "Saw the dentist at noon."),
        ("2021-12-14.md", "Went to the dentist, and then shopping."),
        (&yesterday, "Rang the dentist about the bill from spring."),
    ]);
    let cases = [
        ("dentist on December 14, 2021", "2021-12-14.md"),
        ("dentist in March 2021", "2021-03-02.md"),
        ("dentist yesterday", &yesterday),
        ("dentist gestern", &yesterday),
    ];
    for (query, first) in cases {
        let hits = search(&engine, query);
        assert_eq!(
            (paths(&hits)[0], hits.len(), hits[0].weak),
            (first, 3, false),
            "{query}"
        );
    }
}

#[test]
fn the_latest_is_the_newest_match_and_not_the_newest_note() {
    for [older, newer] in [["red.md", "blue.md"], ["blue.md", "red.md"]] {
        let (_vault, engine) = indexed(&[
            (older, "---\ndate: 2021-03-02\n---\nHad a haircut in town."),
            (newer, "---\ndate: 2021-08-09\n---\nHad a haircut in town."),
            ("2021-12-14.md", "Shopping for shoes."),
        ]);
        assert_eq!(search(&engine, "latest haircut")[0].path, newer);
    }
}
