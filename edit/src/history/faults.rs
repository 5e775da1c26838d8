//! Things going wrong at each point between two changes on disk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io, panic};

use notegraph_vault::{Home, Vault};

use super::{Access, History, KEPT_DAYS};
use crate::plan::{Draft, Plan};

type Fault = Box<dyn FnOnce() -> io::Result<()>>;

thread_local! {
    /// A fault, and how many checkpoints pass before it.
    static FAULT: RefCell<Option<(usize, Fault)>> = const { RefCell::new(None) };
}

pub(super) fn checkpoint() -> io::Result<()> {
    match FAULT.take() {
        Some((0, fault)) => return fault(),
        Some((left, fault)) => FAULT.set(Some((left - 1, fault))),
        None => {}
    }
    Ok(())
}

/// A folder called `mounted` stands in for another disk.
pub(super) fn mount_of(folder: &Path) -> Option<(u64, u64)> {
    folder.exists().then(|| {
        (
            folder.iter().filter(|name| *name == "mounted").count() as u64,
            0,
        )
    })
}

/// Runs `work` with a fault at one checkpoint. Returns its result if it survived, and whether it
/// got as far as the fault.
fn with_fault<T>(at: usize, fault: Fault, work: impl FnOnce() -> T) -> (Option<T>, bool) {
    FAULT.set(Some((at, fault)));
    let result = panic::catch_unwind(panic::AssertUnwindSafe(work)).ok();
    (result, FAULT.take().is_none())
}

/// Nothing in the applying code tidies up when it unwinds, so this leaves the disk as a kill does.
fn kill() -> Fault {
    Box::new(|| panic::resume_unwind(Box::new("killed")))
}

fn tree(root: &Path) -> BTreeMap<String, Option<String>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap();
        all.extend(
            tree(&entry.path())
                .into_iter()
                .map(|(path, text)| (format!("{name}/{path}"), text)),
        );
        all.insert(name, fs::read_to_string(entry.path()).ok());
    }
    all
}

/// A vault, a run, and a plan whose edits depend on each other.
fn scene() -> (tempfile::TempDir, Vault, String, Plan) {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("notes");
    fs::create_dir_all(root.join("mounted")).unwrap();
    for (name, text) in [
        ("a.md", "[[b]]\n"),
        ("b.md", "bee\n"),
        ("mounted/c.md", "[[a]] [[b]]\n"),
    ] {
        fs::write(root.join(name), text).unwrap();
    }
    let vault = Vault::open(&root, &Home::at(dir.path().join("home"))).unwrap();
    let mut draft = Draft::new(&vault).unwrap();
    draft.append("a", "more", None).unwrap();
    draft.move_to("b", "new/d").unwrap();
    draft.create("b", "bee").unwrap();
    draft.append("new/d", "moved", None).unwrap();
    draft.move_to("mounted/c", "mounted/C").unwrap();
    let plan = draft.finish().unwrap();
    let run = History::of(&vault).start("test", Access::Full).unwrap().id;
    (dir, vault, run, plan)
}

fn applied() -> BTreeMap<String, Option<String>> {
    let (_dir, vault, run, plan) = scene();
    History::of(&vault).apply(&run, &plan).unwrap();
    tree(vault.root())
}

#[test]
fn killed_at_any_step_of_applying_or_recovering_the_vault_is_whole() {
    let after = applied();
    for at in 0.. {
        for again in [at % 7, usize::MAX] {
            let (_dir, vault, run, plan) = scene();
            let before = tree(vault.root());
            if !with_fault(at, kill(), || History::of(&vault).apply(&run, &plan)).1 {
                return assert!(at > 15, "only {at} checkpoints");
            }
            let next = Vault::open(vault.root(), vault.home()).unwrap();
            with_fault(again, kill(), || History::of(&next).recover());
            History::of(&next).recover().unwrap();
            if tree(vault.root()) == after {
                History::of(&next).undo(None, None).unwrap();
            }
            assert_eq!(
                tree(vault.root()),
                before,
                "killed at {at}, then at {again}"
            );
        }
    }
}

#[test]
fn killed_at_any_step_of_an_undo_the_vault_is_whole() {
    for at in 0.. {
        let (_dir, vault, run, plan) = scene();
        let before = tree(vault.root());
        History::of(&vault).apply(&run, &plan).unwrap();
        let after = tree(vault.root());
        if !with_fault(at, kill(), || History::of(&vault).undo(None, None)).1 {
            return;
        }
        History::of(&vault).recover().unwrap();
        if tree(vault.root()) == after {
            History::of(&vault).undo(None, None).unwrap();
        }
        assert_eq!(tree(vault.root()), before, "killed at {at}");
    }
}

#[test]
fn a_full_disk_at_any_step_leaves_every_file_whole() {
    let after = applied();
    for at in 0.. {
        let (_dir, vault, run, plan) = scene();
        let before = tree(vault.root());
        let full = Box::new(|| Err(io::ErrorKind::StorageFull.into()));
        let (result, reached) = with_fault(at, full, || History::of(&vault).apply(&run, &plan));
        assert_eq!(
            &tree(vault.root()),
            if result.unwrap().is_ok() {
                &after
            } else {
                &before
            },
            "at {at}"
        );
        if !reached {
            return;
        }
    }
}

#[test]
fn a_save_at_any_step_is_never_lost() {
    for at in 0.. {
        let (_dir, vault, run, plan) = scene();
        let note = vault.root().join("a.md");
        let save = Box::new(move || fs::write(&note, fs::read_to_string(&note)? + "twine\n"));
        if !with_fault(at, save, || History::of(&vault).apply(&run, &plan)).1 {
            return;
        }
        assert!(
            fs::read_to_string(vault.root().join("a.md"))
                .unwrap()
                .contains("twine"),
            "at {at}"
        );
    }
}

#[test]
fn a_note_saved_after_a_crash_is_kept_in_both_versions() {
    let (_dir, vault, run, plan) = scene();
    with_fault(5, kill(), || History::of(&vault).apply(&run, &plan));
    assert!(vault.read("a.md").unwrap().text.contains("more"));
    fs::write(vault.root().join("a.md"), "mine").unwrap();
    let notices = History::of(&vault).recover().unwrap();
    assert_eq!(vault.read("a.md").unwrap().text, "mine");
    assert_eq!(
        fs::read_to_string(notices[0].split_once(" is in ").unwrap().1).unwrap(),
        "[[b]]\n"
    );
}

#[test]
fn a_note_on_another_disk_is_staged_on_that_disk() {
    let (_dir, vault, run, plan) = scene();
    with_fault(3, kill(), || History::of(&vault).apply(&run, &plan));
    let staged = tree(&vault.root().join("mounted"));
    assert!(
        staged
            .values()
            .flatten()
            .any(|text| text == "[[a]] [[d]]\n"),
        "{staged:?}"
    );
}

fn in_days(days: u32) -> SystemTime {
    SystemTime::now() + Duration::from_secs(86_400) * days
}

#[test]
fn old_runs_go_unless_they_are_among_the_latest_with_edits() {
    let (_dir, vault, run, plan) = scene();
    let history = History::of(&vault);
    history.apply(&run, &plan).unwrap();
    let idle = history.start("only read", Access::Read).unwrap();
    history.prune(in_days(KEPT_DAYS - 1)).unwrap();
    assert!(history.load(&idle.id).is_ok());
    history.prune(in_days(KEPT_DAYS + 1)).unwrap();
    assert!(history.load(&idle.id).is_err() && history.load(&run).is_ok());
}

#[test]
fn of_old_runs_with_edits_the_latest_hundred_stay() {
    let (_dir, vault, first, plan) = scene();
    let history = History::of(&vault);
    history.apply(&first, &plan).unwrap();
    for number in 0..100 {
        let mut draft = Draft::new(&vault).unwrap();
        draft.create(&format!("Pot {number}"), "Clay.").unwrap();
        history
            .apply(
                &history.start("throw", Access::Full).unwrap().id,
                &draft.finish().unwrap(),
            )
            .unwrap();
    }
    history.prune(in_days(KEPT_DAYS - 1)).unwrap();
    assert_eq!(history.ids().len(), 101);
    history.prune(in_days(KEPT_DAYS + 1)).unwrap();
    assert_eq!(
        (history.ids().len(), history.ids().contains(&first)),
        (100, false)
    );
}

#[test]
fn past_a_gibibyte_the_oldest_run_goes_unless_it_is_of_the_last_day() {
    let (_dir, vault, old, _) = scene();
    let history = History::of(&vault);
    let new = history.start("large", Access::Full).unwrap().id;
    let size = |id: &String| -> u64 {
        history
            .run_folder(id)
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum()
    };
    let room = (1 << 30) - size(&old) - size(&new);
    let padding = fs::File::create(history.set_file(&new, 0)).unwrap();
    for (past, days, is_kept) in [(0, 2, true), (1, 0, true), (1, 2, false)] {
        padding.set_len(room + past).unwrap();
        fs::remove_file(history.folder.join("pruned")).unwrap();
        history.prune(in_days(days)).unwrap();
        assert_eq!(
            [&old, &new].map(|id| history.load(id).is_ok()),
            [is_kept, true],
            "{past}, {days}"
        );
    }
}
