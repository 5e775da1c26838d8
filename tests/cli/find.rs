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
