//! What `find` prints.

use crate::harness::Sandbox;

const NOTES: &[(&str, &str)] = &[
    (
        "Ash.md",
        "---\nrating: 5\nby: \"=HYPERLINK(1)\"\ndelta: -2\n---\n",
    ),
    (
        "가마.md",
        "---\nrating: \"4\"\nby: [\"-1+2\", \"x;=1\"]\n---\n- [ ] Sweep",
    ),
    ("Cones.md", "---\nrating: 1\n---\n"),
    (
        "Top.base",
        "filters: rating > 4\nviews: [{name: A, order: [file.name, rating]}, {name: B}]",
    ),
];

#[test]
fn it_prints_a_table_a_count_or_nothing() {
    let vault = Sandbox::new(NOTES);
    let table = vault.run(&["find", "rating>=4", "--sort", "-rating"]);
    assert_eq!(
        table.stdout, "path     rating\nAsh.md   5\n가마.md  4\n",
        "{table:?}"
    );
    assert_eq!(vault.run(&["find", "rating<5", "--count"]).stdout, "2\n");
    assert_eq!(
        vault.json(&["find", "--tasks"])["rows"][0]["values"]["task"],
        "Sweep"
    );
    assert_eq!(
        vault.run(&["find", "Top.base", "--view", "a"]).stdout,
        "file.name  rating\nAsh        5\n"
    );
    assert_eq!(
        [
            vault.run(&["find", "rating>9"]).code,
            vault.run(&["find", "rating>1,234"]).code
        ],
        [1, 2]
    );
}

#[test]
fn no_cell_of_a_csv_is_a_formula() {
    let csv = Sandbox::new(NOTES)
        .run(&["find", "by", "--columns", "by,delta", "--csv"])
        .stdout;
    assert_eq!(
        csv,
        "\"path\",\"by\",\"delta\"\n\"Ash.md\",\"'=HYPERLINK(1)\",-2\n\"가마.md\",\"'-1+2, x;=1\",\"\"\n"
    );
}

const CHORES: &[(&str, &str)] = &[
    (
        "Gate.md",
        "- [/] Paint the gate\n- [x] Sand the gate\n- [X] Wash the gate\n- [-] Gild the gate\n",
    ),
    ("Shed.md", "1. [>] Roof the shed\n\n> - [?] Wire the shed\n"),
    ("Templates/Chore.md", "- [ ] Name the chore\n"),
];

#[test]
fn only_a_crossed_task_is_done_and_only_a_dashed_one_is_cancelled() {
    let vault = Sandbox::new(CHORES);
    let marks = |arguments: &[&str]| {
        let found = vault.json(&[&["find", "--columns", "checkbox"], arguments].concat());
        let rows = found["rows"].as_array().unwrap().iter();
        rows.map(|row| row["values"]["checkbox"].as_str().unwrap())
            .collect::<String>()
    };
    assert_eq!(marks(&["--tasks"]), "/>?");
    assert_eq!(marks(&["--tasks=done"]), "xX");
    assert_eq!(marks(&["--tasks=cancelled"]), "-");
    assert_eq!(marks(&["--tasks=all", "done=false"]), "/->?");
}

#[test]
fn templates_are_counted_only_when_their_folder_is_named() {
    let vault = Sandbox::new(CHORES);
    let all = vault.run(&["find", "--count"]);
    assert_eq!(all.stdout, "2\n");
    assert!(all.stderr.contains("Templates/Chore.md"), "{all:?}");
    let named = vault.run(&["find", "--tasks", "--folder", "Templates", "--count"]);
    assert_eq!(named.stdout, "1\n");
}
