//! Properties as a database, and Bases.

use notegraph_query::{Engine, FindRequest, FindResults, TaskState};
use serde_json::{Value, json};

use crate::{by_keyword, indexed, paths};

const SHELF: &[(&str, &str)] = &[
    (
        "Books/Ash.md",
        "---\nrating: 5\nauthor: \"[[Lind]]\"\ngenre: [glaze, history]\nread: 2031-03-09\nstatus: done\nprice: 10\n---\n#book/old",
    ),
    (
        "Books/Bisque.md",
        "---\nRating: \"4\"\nauthor: [\"[[People/Lind|Ana]]\", \"[[Roe]]\"]\ngenre: Glaze\nread: 2031-04-01T09:30\nstatus: not done\nprice: \"2,5\"\n---\n#book",
    ),
    (
        "Books/Cones.md",
        "---\nrating: 10\nauthor: [[Roe]]\nread: 01/02/2031\nstatus:\n---\n![[cover.png]]",
    ),
    (
        "Books/Secret.md",
        "---\nai: deny\nrating: 9\nmarzipan: yes\nauthor: \"[[Lind]]\"\n---\n- [ ] marzipan\n![[private.png]]",
    ),
    (
        "People/Lind.md",
        "---\ntown: Bergen\nfriend: \"[[Secret]]\"\n---\n- [ ] Call 📅 2031-04-02\n- [x] Write\n\n```\n- [ ] code\n```\n- [ ] Visit [due:: 2032-01-01]",
    ),
    ("cover.png", ""),
    ("private.png", ""),
];

fn request(conditions: &[&str]) -> FindRequest {
    FindRequest {
        conditions: strings(conditions),
        ..FindRequest::default()
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

/// The first letters of the rows' names.
fn initials(results: &FindResults) -> String {
    results
        .rows
        .iter()
        .map(|row| &notegraph_vault::path::file_name(&row.path)[..1])
        .collect()
}

fn base(engine: &Engine, name: &str) -> notegraph_query::Result<FindResults> {
    engine.find(&FindRequest {
        base: Some(name.into()),
        ..FindRequest::default()
    })
}

/// What a formula gives for `Ash`.
fn computed(engine: &Engine, formula: &str) -> notegraph_query::Result<Value> {
    let request = FindRequest {
        columns: vec![format!("({formula})")],
        ..request(&["file.name=Ash"])
    };
    Ok(engine
        .find(&request)?
        .rows
        .remove(0)
        .values
        .into_values()
        .next()
        .unwrap())
}

#[test]
fn conditions_compare_by_type_in_find_and_in_search() {
    let (_vault, engine) = indexed(SHELF);
    for (condition, expected) in [
        ("rating>=4", "ABC"),
        ("RATING > 4", "AC"),
        ("rating=4.0", "B"),
        ("price<3", "B"),
        ("status=done", "A"),
        ("status:done", "AB"),
        ("status!=done", "BCL"),
        ("status", "AB"),
        ("!status", "CL"),
        ("genre=glaze", "AB"),
        ("author=[[Lind]]", "AB"),
        ("author=Roe", "BC"),
        ("read=2031-03", "A"),
        ("read>2031-03", "B"),
        ("read<=2031", "AB"),
        ("read<2031-04-01T09:00", "A"),
        ("read=25/03/2031", ""),
        ("read>today-900y", "AB"),
        ("tags=book", "AB"),
        ("file.folder=People", "L"),
    ] {
        let found = engine.find(&request(&[condition])).unwrap();
        assert_eq!(initials(&found), expected, "{condition}");
        let hits = by_keyword(&engine, &format!("[{condition}]"));
        let mut searched = paths(&hits);
        searched.sort_unstable();
        assert_eq!(
            searched,
            found.rows.iter().map(|row| &row.path).collect::<Vec<_>>(),
            "{condition}"
        );
    }
}

#[test]
fn what_could_mislead_gets_a_message() {
    let (_vault, engine) = indexed(SHELF);
    let error = |condition| engine.find(&request(&[condition])).unwrap_err().to_string();
    assert_eq!(
        error("read>01/02/2031"),
        "the date `01/02/2031` is ambiguous"
    );
    assert!(error("rating>4 and price<3").contains("is not one condition"));
    assert!(error("file.nme=x").contains("file.nme"));
    let warnings = |condition| {
        engine
            .find(&request(&[condition]))
            .unwrap()
            .warnings
            .join("\n")
    };
    assert!(
        warnings("read>2030").starts_with("Books/Cones.md: the date `01/02/2031` is ambiguous")
    );
    assert!(
        warnings("ratng>3").starts_with("no note here has the property `ratng`; there are rating")
    );
    assert_eq!(
        engine
            .find(&request(&["ratng>3", "isbm", "ratng<5"]))
            .unwrap()
            .warnings
            .len(),
        2
    );
}

#[test]
fn rows_are_sorted_grouped_and_summed_before_they_are_cut() {
    let (_vault, engine) = indexed(SHELF);
    let sorted = |key| {
        initials(
            &engine
                .find(&FindRequest {
                    sort: strings(&[key]),
                    ..request(&[])
                })
                .unwrap(),
        )
    };
    assert_eq!(
        [sorted("rating"), sorted("-rating"), sorted("rating desc")],
        ["BACL", "CABL", "CABL"]
    );
    let summaries = strings(&["price:sum"]);
    let request = FindRequest {
        group: Some("genre".into()),
        summaries,
        limit: Some(1),
        ..request(&["rating"])
    };
    let found = engine.find(&request).unwrap();
    assert_eq!(
        (found.total, found.rows.len(), &found.summaries["price:sum"]),
        (3, 1, &json!(12.5))
    );
    let groups: Vec<_> = found
        .groups
        .iter()
        .map(|group| json!([group.value, group.count]))
        .collect();
    assert_eq!(
        json!(groups),
        json!([["glaze", 2], ["history", 1], [null, 1]])
    );
}

#[test]
fn tasks_have_their_own_dates_and_their_notes_properties() {
    let (_vault, engine) = indexed(SHELF);
    let lines = |state, conditions: &[&str]| {
        let found = engine
            .find(&FindRequest {
                tasks: Some(state),
                ..request(conditions)
            })
            .unwrap();
        json!(
            found
                .rows
                .iter()
                .map(|row| &row.values["line"])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(lines(TaskState::Open, &[]), json!([5, 11]));
    assert_eq!(
        lines(TaskState::Open, &["due<2032", "town=bergen"]),
        json!([5])
    );
    assert_eq!(lines(TaskState::Done, &[]), json!([6]));
}

#[test]
fn formulas_compute_as_obsidian_documents_them() {
    let (_vault, engine) = indexed(SHELF);
    for (formula, expected) in [
        ("1 + 2 * -3 % 4 < 0 && !false", json!(true)),
        ("if(rating > 4, 'top ' + rating)", json!("top 5")),
        ("(price / 3).toFixed(2) + 2.5.round()", json!(6.33)),
        (
            "(date('2024-12-01') + '1M' + '4h' + '3m').format('YYYY-MM-DD HH:mm [at] ddd Do')",
            json!("2025-01-01 04:03 at Wed 1st"),
        ),
        ("(read - date('2031-03-02')).days", json!(7)),
        (
            "((read - '2 years').year + read.month).toString()",
            json!("2032"),
        ),
        (
            "[1, 2, 3, 4].filter(value > 1).map(value * index).reduce(acc + value, 0)",
            json!(11),
        ),
        (
            "['c', 'a', 'c', ['b']].flat().unique().sort().slice(-2).join('-')",
            json!("b-c"),
        ),
        (
            "'a:b:c'.replace(/:(.)/, '$1x').split(':', 2)",
            json!(["abx", "c"]),
        ),
        ("'ash glaze'.title().slice(0, 5).reverse()", json!("G hsA")),
        ("list(author)[0].asFile().properties.town", json!("Bergen")),
        (
            "author == link('People/Lind') && genre.containsAny('x', 'history')",
            json!(true),
        ),
        (
            "[file.hasTag('book'), file.inFolder('Book'), file.hasLink('Lind'), note['status']]",
            json!([true, false, true, "done"]),
        ),
        (
            "[missing.isEmpty(), missing + 1, missing.lower(), not(empty(price)), max(1, price)]",
            json!([true, null, null, true, 10]),
        ),
    ] {
        assert_eq!(computed(&engine, formula).unwrap(), expected, "{formula}");
    }
}

#[test]
fn a_formula_that_cannot_end_is_refused() {
    let (vault, engine) = indexed(SHELF);
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    let doubling = "'x'.repeat(99).split('').reduce(acc + acc, 'y')";
    for formula in [
        &deep,
        &"1+".repeat(5000),
        "'x'.repeat(99999999999)",
        doubling,
        "'x'.repeat(9999).split('').reduce([acc], 1)",
    ] {
        assert_eq!(
            computed(&engine, formula).unwrap_err().code(),
            "bad_request",
            "{formula:.40}"
        );
    }
    vault.write(
        "Loop.base",
        "formulas: {a: 'if(true, formula.a.abs())'}\nfilters: formula.a",
    );
    engine.refresh_text().unwrap();
    assert!(
        base(&engine, "Loop")
            .unwrap_err()
            .to_string()
            .contains("uses itself")
    );
}

#[test]
fn a_base_joins_its_filters_with_those_of_a_view() {
    let (vault, engine) = indexed(SHELF);
    vault.write(
        "Shelf.base",
        "filters:\n  and:\n    - file.inFolder('Books')\n    - not: ['rating > 9']\n\
         formulas: {double: rating * 2}\nproperties: {formula.double: {displayName: Twice}}\n\
         summaries: {Spread: 'values.max() - values.min()'}\nviews:\n\
         - {name: All, order: [file.name, formula.double], sort: [{property: rating, direction: ASC}], summaries: {formula.double: Spread}}\n\
         - {name: Best, limit: 1, sort: [{property: note.rating, direction: DESC}]}\n\
         - {name: By, filters: {or: ['list(author).contains(this)']}, groupBy: {property: status, direction: DESC}}\n",
    );
    engine.refresh_text().unwrap();
    let all = base(&engine, "Shelf.base").unwrap();
    assert_eq!(
        json!(all.rows[0].values),
        json!({"file.name": "Bisque", "formula.double": 8})
    );
    assert_eq!(
        (
            all.total,
            all.titles[1].as_str(),
            &all.summaries["formula.double:Spread"]
        ),
        (2, "Twice", &json!(2))
    );
    assert_eq!(initials(&base(&engine, "Shelf.base#best").unwrap()), "A");
    assert_eq!(base(&engine, "Shelf.base#By").unwrap().total, 0);
    let by = FindRequest {
        base: Some("Shelf#By".into()),
        this: Some("Lind".into()),
        ..FindRequest::default()
    };
    assert_eq!(initials(&engine.find(&by).unwrap()), "BA");
    assert_eq!(
        base(&engine, "Shelf#None").unwrap_err().hint().unwrap(),
        "its views are `All`, `Best`, `By`"
    );
}

#[test]
fn an_unsupported_function_is_named_even_where_no_row_reaches_it() {
    let (vault, engine) = indexed(SHELF);
    vault.write("Filter.base", "filters: 'false && rating.sparkle()'");
    vault.write(
        "Used.base",
        "formulas: {x: 'sparkle()'}\nviews: [{order: [formula.x]}]",
    );
    vault.write("Unused.md", "```base\nformulas: {x: 'sparkle()'}\n```\n");
    engine.refresh_text().unwrap();
    let errors = ["Filter", "Used"].map(|name| base(&engine, name).unwrap_err().to_string());
    for said in errors
        .into_iter()
        .chain([base(&engine, "Unused.md").unwrap().warnings.remove(0)])
    {
        assert!(
            said.ends_with("the function `sparkle` is not supported"),
            "{said}"
        );
    }
}

#[test]
fn nothing_of_a_hidden_file_reaches_a_table_even_when_the_index_lags() {
    let (vault, engine) = indexed(SHELF);
    vault.write("All.base", "formulas: {via: 'friend.asFile().properties', direct: 'file(\"Cones\").properties'}\nviews: [{order: [formula.via, formula.direct, file.backlinks]}]");
    engine.refresh_text().unwrap();
    assert_eq!(initials(&base(&engine, "All").unwrap()), "AABCLc");
    vault.write("Books/Cones.md", "---\nai: deny\n---\n![[cover.png]]");
    let tasks = FindRequest {
        tasks: Some(TaskState::All),
        ..request(&["marzipa"])
    };
    let all = [
        base(&engine, "All"),
        engine.find(&tasks),
        engine.find(&request(&["read>2000"])),
    ];
    let said = json!(all.map(Result::unwrap)).to_string();
    for secret in ["marzipan", "Secret", "private", "Cones", "01/02"] {
        assert!(!said.contains(secret), "{secret} in {said}");
    }
}

#[test]
fn tags_fields_and_embedded_bases_read_as_in_obsidian() {
    let (_vault, engine) = indexed(&[
        (
            "Ida.md",
            "---\ntags: [a]\nbirthday: 1990-01-14\n---\n#b [[Jon]]",
        ),
        (
            "Jon.md",
            "---\nbirthday: 3 February\n---\n![[Linked.base#Here]]",
        ),
        (
            "Linked.base",
            "views:\n  - name: All\n  - name: Here\n    filters: file.hasLink(this)",
        ),
    ]);
    let first = |request: FindRequest| engine.find(&request).unwrap().rows.remove(0);
    let columns = strings(&[
        "tags",
        "birthday.year",
        "({a: 1, 'b c': 2}).keys()",
        "(random() < 1)",
    ]);
    let row = first(FindRequest {
        columns,
        ..request(&["birthday.month == 1"])
    });
    let values: Value = row.values.into_values().collect();
    assert_eq!(values, json!([["a", "b"], 1990, ["a", "b c"], true]));
    for condition in ["birthday.month=2", "file.backlinks.length > 0"] {
        assert_eq!(first(request(&[condition])).path, "Jon.md", "{condition}");
    }
    let embedded = engine.find(&FindRequest {
        base: Some("Jon.md".into()),
        ..FindRequest::default()
    });
    assert_eq!(initials(&embedded.unwrap()), "I");
}

#[test]
fn a_task_has_a_status_and_a_priority() {
    let (_vault, engine) = indexed(&[
        ("a.md", "- [ ] Sweep 🔽\n- [/] Paint ⏫\n- [x] Pay"),
        (
            "b.md",
            "---\nstatus: active\n---\n- [-] Call [priority:: Medium]",
        ),
    ]);
    let found = engine.find(&FindRequest {
        tasks: Some(TaskState::All),
        columns: strings(&["status", "task.status", "priority"]),
        sort: strings(&["priority_number"]),
        ..FindRequest::default()
    });
    let rows = found.unwrap().rows.into_iter();
    let values: Value = rows
        .map(|row| row.values.into_values().collect::<Value>())
        .collect();
    let expected = json!([
        ["in progress", "in progress", "high"],
        ["active", "cancelled", "Medium"],
        ["done", "done", "normal"],
        ["open", "open", "low"],
    ]);
    assert_eq!(values, expected);
}
