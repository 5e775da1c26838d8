//! Every command gives a note the same date.

use notegraph_query::{Engine, FindRequest, ListRequest, Mode, SearchRequest, Sort};

use crate::{by_keyword, indexed, paths};

const DAILY_SETTINGS: &str = ".obsidian/daily-notes.json";

/// The notes that search gives for these days, once `find` has agreed.
fn dated(engine: &Engine, days: &str) -> Vec<String> {
    let hits = by_keyword(engine, &format!("date:{days}"));
    let mut paths: Vec<String> = hits.into_iter().map(|hit| hit.path).collect();
    paths.sort();
    let found = engine.find(&FindRequest {
        conditions: vec![format!("date={days}")],
        ..FindRequest::default()
    });
    let found = found.unwrap();
    let rows: Vec<String> = found.rows.into_iter().map(|row| row.path).collect();
    assert_eq!(rows, paths, "{days}");
    assert_eq!(found.warnings, [""; 0]);
    paths
}

#[test]
fn search_and_find_read_the_same_dates() {
    let (_vault, engine) = indexed(&[
        (DAILY_SETTINGS, r#"{"format": "DD-MM-YYYY"}"#),
        (
            "Journal/04-03-2021.md",
            "---\ncreated: 2021-03-09\n---\nFired.",
        ),
        ("Meeting 04.03.2021.md", "Talked."),
        ("a.md", "---\ndate: March 4, 2021\n---\nOne."),
        ("b.md", "---\ndate: 04.03.2021\n---\nTwo."),
        ("c.md", "---\ndate: \"[[04-03-2021]]\"\n---\nThree."),
        (
            "d.md",
            "---\ncreated: Thursday, March 4th 2021, 3:45:12 pm\n---\nFour.",
        ),
        ("other.md", "---\ndate: 03.04.2021\n---\nFive."),
    ]);
    assert_eq!(dated(&engine, "2021-03-04").len(), 6);
    assert_eq!(dated(&engine, "03/04/2021"), ["other.md"]);
}

#[test]
fn a_change_of_format_dates_the_notes_again() {
    let (vault, engine) = indexed(&[("04-03-2021.md", "Fired."), ("2020-01-01.md", "Began.")]);
    let ambiguous = engine.search(&SearchRequest::new("after:04/03/2021"));
    assert_eq!(
        ambiguous.unwrap_err().to_string(),
        "the date `04/03/2021` is ambiguous"
    );
    for (file, text, day) in [
        (
            ".config/daily-notes.json",
            r#"{"format": "DD-MM-YYYY"}"#,
            "2021-03-04",
        ),
        (DAILY_SETTINGS, r#"{"format": "MM-DD-YYYY"}"#, "2021-04-03"),
        (
            "_notegraph.md",
            "---\ndate-format: DD-MM-YYYY\n---\n",
            "2021-03-04",
        ),
    ] {
        vault.write(".config/appearance.json", "{}");
        vault.write(file, text);
        engine.refresh().unwrap();
        assert_eq!(dated(&engine, day), ["04-03-2021.md"], "{file}");
        assert_eq!(engine.index().searcher().unwrap().pending().unwrap(), 0);
    }
}

#[test]
fn periodic_notes_have_the_first_day_of_their_period() {
    let settings = r#"{
        "daily": {"enabled": true, "format": "YYYY/MMMM/D"},
        "weekly": {"enabled": true, "folder": "Weeks"},
        "yearly": {"enabled": true, "folder": "Years", "format": ""}
    }"#;
    let (_vault, engine) = indexed(&[
        (".obsidian/plugins/periodic-notes/data.json", settings),
        ("Days/2021/März/4.md", "Fired."),
        ("Weeks/2021-W10.md", "A good week."),
        ("Years/2021.md", "A good year."),
        ("Books/1984.md", "A novel."),
    ]);
    let before = ListRequest {
        until: Some(jiff::civil::date(2021, 12, 31)),
        recent: true,
        ..ListRequest::default()
    };
    let listed = engine.list(&before).unwrap().notes;
    let dates: Vec<String> = listed.iter().map(|note| note.date.to_string()).collect();
    assert_eq!(dates, ["2021-03-04", "2021-03-01", "2021-01-01"]);
}

#[test]
fn sorting_by_date_lists_the_good_hits_newest_first() {
    let (_vault, engine) = indexed(&[
        (
            "Compost heap.md",
            "---\ndate: 2020-01-01\n---\nA compost heap needs air.",
        ),
        (
            "2021-05-01.md",
            "Rain all day. Bought stamps. Turned the compost heap.",
        ),
        (
            "2021-06-01.md",
            "Sunny. Read a novel. Watered the compost heap.",
        ),
        ("2021-07-01.md", "A heap of washing."),
    ]);
    for mode in [Mode::Hybrid, Mode::Keyword, Mode::Literal] {
        let request = SearchRequest {
            sort: Sort::Date,
            mode,
            limit: 2,
            ..SearchRequest::new("compost heap")
        };
        let hits = engine.search(&request).unwrap().hits;
        assert_eq!(paths(&hits), ["2021-06-01.md", "2021-05-01.md"], "{mode:?}");
        assert_eq!(hits[0].date, jiff::civil::date(2021, 6, 1));
    }
}

#[test]
fn a_hit_says_when_its_date_is_only_that_of_its_file() {
    let (_vault, engine) = indexed(&[
        ("Tablets.md", "The dose is 4 mg."),
        ("2021-05-01.md", "The dose is now 8 mg."),
    ]);
    for mode in [Mode::Hybrid, Mode::Literal] {
        let request = SearchRequest {
            mode,
            ..SearchRequest::new("dose")
        };
        let mut hits = engine.search(&request).unwrap().hits;
        assert_eq!(hits.len(), 2, "{mode:?}");
        hits.retain(|hit| hit.undated);
        assert_eq!(paths(&hits), ["Tablets.md"], "{mode:?}");
    }
}
