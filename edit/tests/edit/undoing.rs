use notegraph_edit::history::{Access, History, RunState};
use notegraph_edit::{Draft, Viewer};
use notegraph_vault::Result;
use serde_json::json;

use crate::fixture::{Fixture, utf16};

#[test]
fn undo_keeps_what_a_person_wrote_later() {
    let f = Fixture::new(&[("a.md", "- one\n"), ("b.md", "b\n")]);
    f.edit(|d| d.append("a", "- agent", None)).unwrap();
    f.write("a.md", "- one\n- agent\n- person\n");
    f.write("b.md", "b, edited\n");
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(
        (&*f.text("a.md"), &*f.text("b.md")),
        ("- one\n- person\n", "b, edited\n")
    );
    History::of(&f.vault).redo(None, None).unwrap();
    assert_eq!(f.text("a.md"), "- one\n- agent\n- person\n");
}

#[test]
fn undo_merges_lines_that_end_in_a_carriage_return() {
    let f = Fixture::new(&[("a.md", "- one\r")]);
    f.edit(|d| d.append("a", "- agent", None)).unwrap();
    f.write("a.md", "- one\r- agent\r- person\r");
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.text("a.md"), "- one\r- person\r");
}

#[test]
fn undo_stops_rather_than_lose_a_word_and_can_take_one_file() {
    let f = Fixture::new(&[("a.md", "one\n")]);
    let run = f
        .edit(|d| {
            d.append("a", "two", None)
                .and(d.create("New/b", "b"))
                .and(d.create("New/c", "c"))
        })
        .unwrap()
        .run;
    f.write("New/b.md", "b\nmine\n");
    let (before, history) = (f.tree(), History::of(&f.vault));
    assert!(
        history
            .undo(None, None)
            .unwrap_err()
            .to_string()
            .contains("`New/b.md` has been edited since")
    );
    assert_eq!(f.tree(), before);
    history.undo(Some(&run), Some("new/c")).unwrap();
    assert_eq!(f.visible(), ["New/b.md", "a.md"]);
    assert_eq!(
        history
            .summary(&history.load(&run).unwrap(), Viewer::Person)
            .unwrap()
            .state,
        RunState::PartlyUndone
    );
    history.redo(None, None).unwrap();
    assert_eq!(f.tree(), before);
}

#[test]
fn undoing_a_move_repairs_links_written_since() {
    let f = Fixture::new(&[("Old.md", ""), ("a.md", "[[Old]]")]);
    f.edit(|d| d.move_to("Old", "New")).unwrap();
    f.write("a.md", "[[New]]s are [[New|mine]]");
    f.write("b.md", "[[New]]");
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(
        (&*f.text("a.md"), &*f.text("b.md")),
        ("[[Old]]s are [[Old|mine]]", "[[Old]]")
    );
}

fn random_edit(draft: &mut Draft, rng: &mut fastrand::Rng) -> Result<()> {
    let mut place = || {
        format!(
            "{}{}",
            ["", "d/", "d/e/", "f/"][rng.usize(..4)],
            ["a", "b", "é", "p.png"][rng.usize(..4)]
        )
    };
    let (one, other) = (place(), place());
    let folders = ["d", "d/e", "f", "g"];
    match rng.u8(..16) {
        0 | 1 => draft
            .create(
                &one,
                &format!("## H\n[[{other}]] [x](./{other}.md) [[a#H]]"),
            )
            .map(drop),
        2 => draft.create_bytes(&one, vec![0, 255, rng.u8(..)]).map(drop),
        3 => draft.overwrite(&one, &format!("Version {}", rng.u8(..))),
        4 => draft.append(&one, &format!("[[{other}]]"), None),
        5 => draft
            .add_tag(&one, "t")
            .and_then(|()| draft.set_property(&one, "n", &json!(rng.u8(..)))),
        6 => draft.add_relation(&one, "up", &other),
        7 => draft.rename_heading(&one, "H", "Other"),
        8 => draft.delete(if rng.bool() {
            &one
        } else {
            folders[rng.usize(..4)]
        }),
        9 => draft.restore(&one).map(drop),
        10 => draft.make_folder(folders[rng.usize(..4)]),
        11 | 12 => draft
            .move_to(folders[rng.usize(..4)], folders[rng.usize(..4)])
            .map(drop),
        _ => draft.move_to(&one, &other).map(drop),
    }
}

#[test]
fn any_edits_undone_restore_every_byte_and_redone_give_the_same_files() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let hidden = "---\nai: deny\n---\n[[a]] [[d/b]]";
        let f = Fixture::new(&[
            ("a.md", "## H\r\n[[b]] [[é]] ![[p.png]]"),
            ("d/a.md", "## H\n[x](b.md) [[a#H]]"),
            ("h.md", hidden),
        ]);
        f.write("d/b.md", utf16("[[../a]] [[f/b]]"));
        f.write("p.png", [137, 0, 1]);
        let (history, mut trees) = (History::of(&f.vault), vec![f.tree()]);
        for _ in 0..4 {
            let (run, mut sets) = (history.start("random", Access::Full).unwrap(), 0);
            while sets < 4 {
                let mut draft = Draft::new(&f.vault).unwrap();
                let planned =
                    (0..rng.usize(1..3)).try_for_each(|_| random_edit(&mut draft, &mut rng));
                if let Ok(plan) = planned.and_then(|()| draft.finish())
                    && !plan.is_empty()
                {
                    history
                        .apply(&run.id, &plan)
                        .unwrap_or_else(|error| panic!("seed {seed}: {error}: {plan:?}"));
                    sets += 1;
                }
            }
            trees.push(f.tree());
        }
        for tree in trees.iter().rev().skip(1) {
            history
                .undo(None, None)
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(&f.tree(), tree, "seed {seed}");
        }
        for tree in &trees[1..] {
            history
                .redo(None, None)
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(&f.tree(), tree, "seed {seed}");
        }
    }
}

#[test]
fn edits_from_several_processes_wait_their_turn() {
    let f = Fixture::new(&[("a.md", "")]);
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let vault = f.reopen();
            scope.spawn(move || {
                let run = History::of(&vault).start("race", Access::Full).unwrap();
                let attempt = || {
                    let mut draft = Draft::new(&vault)?;
                    draft.append("a", &format!("- {writer}"), None)?;
                    History::of(&vault).apply(&run.id, &draft.finish()?)
                };
                for _ in 0..5 {
                    while let Err(error) = attempt() {
                        assert_eq!(error.code(), "stale");
                    }
                }
            });
        }
    });
    assert_eq!(f.text("a.md").lines().count(), 20);
}
