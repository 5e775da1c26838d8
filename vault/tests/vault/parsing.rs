use notegraph_vault::{BlockKind, line_of, parse_note};
use serde_json::json;

fn links(text: &str) -> Vec<String> {
    let shown = parse_note(text).links.into_iter().map(|link| {
        let part = |mark, part: Option<String>| {
            part.map(|part| format!("{mark}{part}")).unwrap_or_default()
        };
        let embed = if link.embed { "!" } else { "" };
        [
            embed.into(),
            link.target,
            part('#', link.fragment),
            part('|', link.label),
            part('@', link.relation),
        ]
        .concat()
    });
    shown.collect()
}

fn blocks(text: &str) -> Vec<(BlockKind, &str)> {
    parse_note(text)
        .blocks
        .into_iter()
        .map(|block| (block.kind, &text[block.range]))
        .collect()
}

#[test]
fn links_in_every_syntax() {
    assert_eq!(
        links("[[A]] ![[b.png|100]] [[ C#H1#H2 |x]] [[#^id]]"),
        ["A", "!b.png|100", "C#H1#H2|x", "#^id"]
    );
    assert_eq!(links("| a |\n|---|\n| [[A\\|b]] |"), ["A|b"]);
    assert_eq!(
        links("[x](My%20Note.md#A%20b) [y](<My Note.md> \"t\")"),
        ["My Note.md#A b|x", "My Note.md|y"]
    );
    assert_eq!(
        links("[x][id] [![i](i.png)](B.md)\n\n[id]: A.md"),
        ["A.md|x", "B.md|![i](i.png)", "!i.png|i"]
    );
    assert_eq!(
        links("[[a [[B]] [[c\nd]] [[E]](aside) %% [[F]] %%"),
        ["B", "E", "F"]
    );
    assert!(links("[x](https://e.org/a.md) <me@e.org> [y](100%.md) [[]] \\[[A]]").is_empty());
    assert!(links("`[[A]]` $[[B]]$ <!-- [[C]] -->\n\n```\n[[D]]\n```\n\n    [[E]]").is_empty());
}

#[test]
fn properties_and_fields_give_links_a_relation() {
    let text = "---\nUp: \"[[A]]\"\nsee:\n  - '[[Bob''s]]'\n  - \"[x](C.md)\"\nbare: [[D]]\nsaid: ask [[E]] first\n\
                grid: [[1, 2], [3, 4]]\n---\n**Part Of**:: [[F]], [[G]]\n- a [next:: [[H]]] then [[I]]\n";
    let expected = [
        "A@up",
        "Bob's@see",
        "C.md|x@see",
        "D@bare",
        "F@part-of",
        "G@part-of",
        "H@next",
        "I",
    ];
    assert_eq!(links(text), expected);
    assert_eq!(parse_note(text).properties["bare"], "[[D]]");
    assert!(parse_note("use std::vector; `a:: b`").fields.is_empty());
}

#[test]
fn tags_follow_obsidian() {
    let note = parse_note(
        "---\nTags: [a/b, '#c']\n---\n#y1984 #日本語 #d.e #C #1984 (#f) x#g `#h` [[N #i]]\n# j",
    );
    assert_eq!(note.tags, ["a/b", "c", "y1984", "日本語", "d"]);
}

#[test]
fn broken_yaml_keeps_what_can_be_read() {
    let note = parse_note(
        "---\ntitle: Jam: plum\naliases:\n  - Preserve\ntags: [fruit, sweet\nn: 3\n---\nBody",
    );
    assert_eq!(
        json!(note.properties),
        json!({"title": "Jam: plum", "aliases": ["Preserve"], "tags": ["fruit", "sweet"], "n": 3})
    );
    assert_eq!(note.names("a/Jam.md"), ["Jam", "Jam: plum", "Preserve"]);
    assert_eq!(note.diagnostics.len(), 1);
}

#[test]
fn prose_between_rules_is_body() {
    assert_eq!(parse_note("---\nJust a thought.\n---\nMore").body_start, 0);
    assert_eq!(parse_note("---\n---\nMore").body_start, 8);
}

#[test]
fn yaml_cannot_exhaust_memory_or_stack() {
    let levels: String = (1..40)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    assert!(
        parse_note(&format!("---\na0: &a0 x\n{levels}---\n"))
            .properties_error
            .unwrap()
            .contains("aliases")
    );
    assert!(
        parse_note(&format!("---\na:\n{}x\n---\n", "- ".repeat(100_000)))
            .properties_error
            .is_some()
    );
}

#[test]
fn blocks_are_items_rows_and_fences() {
    use BlockKind::*;
    let text = "# T\nOne\ntwo\n\n- a\n  - [/] b\n\n| h |\n|---|\n| r |\n\n```rust\nx\n```\n```dataview\nLIST\n```\n%%\n# no\n%%";
    let expected = [
        (Heading, "# T"),
        (Text, "One\ntwo"),
        (Text, "- a"),
        (Text, "  - [/] b"),
        (Text, "| h |\n|---|"),
        (Text, "| r |"),
        (Code, "```rust\nx\n```"),
        (Opaque, "```dataview\nLIST\n```"),
        (Text, "%%"),
        (Text, "# no"),
        (Text, "%%"),
    ];
    assert_eq!(blocks(text), expected);
    let note = parse_note(text);
    assert_eq!(
        (
            note.headings.len(),
            note.tasks[0].status,
            &*note.tasks[0].text
        ),
        (1, '/', "b")
    );
}

#[test]
fn drawing_data_and_board_settings_are_opaque() {
    let opaque = |text| {
        blocks(text)
            .iter()
            .filter(|block| block.0 == BlockKind::Opaque)
            .count()
    };
    assert_eq!(
        opaque("---\n\nexcalidraw-plugin: parsed\n---\nrain barrel\n```json\n{}\n```"),
        1
    );
    assert_eq!(
        opaque("- [ ] card\n\n%% kanban:settings\n```\n{}\n```\n%%"),
        3
    );
}

#[test]
fn fragments_name_sections_and_blocks() {
    let text = "# A\n## Why: not?\none ^p1\n\n- x\n- y\n\n^list\n\n## Next\nend";
    let part = |fragment| {
        parse_note(text)
            .fragment_range(fragment)
            .map(|range| &text[range])
    };
    assert_eq!(
        part("a#why not"),
        Some("## Why: not?\none ^p1\n\n- x\n- y\n\n^list")
    );
    assert_eq!(part("^P1"), Some("one ^p1"));
    assert_eq!(part("^list"), Some("- x\n- y\n\n^list"));
    assert_eq!(part("Next#A"), None);
}

#[test]
fn a_date_comes_from_a_property_then_the_name() {
    let date = |text, path| {
        let date = notegraph_vault::Dating::default().of_note(path, &parse_note(text).properties);
        date.map(|date| date.to_string())
    };
    assert_eq!(
        date("---\nCreated: 2031-04-02T09:00\n---\n", "2030-01-01.md").unwrap(),
        "2031-04-02"
    );
    assert_eq!(
        date("---\ndate: {{date}}\n---\n", "a/202801311200 Idea.md").unwrap(),
        "2028-01-31"
    );
    assert_eq!(date("", "2031-13-45 Pump 4.md"), None);
}

#[test]
fn line_ends_and_unicode_form_change_nothing() {
    let clean =
        "---\ntitle: Año\ntags:\n  - café\nup: \"[[Niño]]\"\n---\n# Sí\nk:: [[Piña#Sí]] #olé ^id\n";
    let meaning = |text: &str| {
        let note = parse_note(text);
        (
            note.names("n.md"),
            note.tags,
            note.block_ids.len(),
            note.blocks.len(),
            links(text),
        )
    };
    let decomposed = clean
        .replace('ñ', "n\u{303}")
        .replace('é', "e\u{301}")
        .replace('í', "i\u{301}");
    assert_eq!(
        meaning(&format!("\u{feff}{}", decomposed.replace('\n', "\r\n"))),
        meaning(clean)
    );
}

#[test]
fn a_lone_carriage_return_ends_a_line_like_any_other_line_end() {
    let text = "---\nup: \"[[A]]\"\ntags:\n- t\n---\n# H\n```\n[[no]]\n```\n- [ ] a ^id\n\n\
                k:: [[B]]\n[[c\nd]]\n\n| a |\n|---|\n| [[C]] |\n";
    assert_eq!(parse_note(&text.replace('\n', "\r")), parse_note(text));
    let mixed = "a\rb\r\nc\né";
    let lines: Vec<_> = (0..=mixed.len()).map(|at| line_of(mixed, at)).collect();
    assert_eq!(lines, [1, 1, 2, 2, 2, 3, 3, 4, 4, 4]);
}

#[test]
fn any_text_parses_into_blocks_that_cover_it() {
    let pieces = [
        "\n", "\n", "\n\n", "\r\n", "\r", "---\n", "# ", "- ", "> ", "1. ", "    ", "\t", "```",
        "~~~", "`", "$", "$$", "%%", "[[", "]]", "[", "]", "(", ")", "](", "]: ", "!", "|", "|-|",
        "::", ": ", "#", "^", "\\", "<", ">", "<div>", "\"", "'", "[ ] ", "[^a]", "===", "é", "語",
        "\u{a0}", "a", "b.md", " ", "%2",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let start = if rng.bool() { "---\nk: " } else { "" };
        let text: String = [start]
            .into_iter()
            .chain((0..rng.usize(..30)).map(|_| pieces[rng.usize(..pieces.len())]))
            .collect();
        let note =
            std::panic::catch_unwind(|| parse_note(&text)).unwrap_or_else(|_| panic!("{text:?}"));
        let mut at = note.body_start;
        for block in &note.blocks {
            assert!(
                at <= block.range.start && text[at..block.range.start].trim().is_empty(),
                "{text:?}"
            );
            at = block.range.end;
        }
        assert!(text[at..].trim().is_empty(), "{text:?}");
        for link in &note.links {
            assert!(
                text.get(link.range.clone())
                    .and(text.get(link.destination.clone()))
                    .is_some(),
                "{text:?}"
            );
        }
    }
}

#[test]
fn a_checkbox_lies_on_one_line() {
    assert!(
        ["- [\n] a", "- [\r] a"]
            .iter()
            .all(|text| parse_note(text).tasks.is_empty())
    );
}
