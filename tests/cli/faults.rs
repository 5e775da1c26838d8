//! Full disks, read-only folders, damaged files, a clock set back and a suspended watcher.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use notegraph_indexer::testing::eventually;
use rustix::process::{Pid, Resource, Signal, kill_process};
use serde_json::json;

use crate::harness::{Ran, Sandbox};
use crate::server::Running;

const SEARCH: &[&str] = &["search", "\"fire slowly\"", "--no-expand"];

/// A vault with an index, a run that moved `Oven.md` to `Kiln.md`, and a conversation.
fn used() -> Sandbox {
    let log = format!(
        "See [[Oven]].\n\n{}",
        "Another day at the wheel.\n".repeat(1000)
    );
    let s = Sandbox::new(&[("Oven.md", "Fire slowly.\n"), ("Log.md", &log)]);
    s.json(&["move", "Oven", "Kiln"]);
    s.json(&["ask", "how to fire"]);
    s
}

/// A folder and all that is in it.
fn tree(path: &Path) -> Vec<PathBuf> {
    let inside = fs::read_dir(path)
        .into_iter()
        .flatten()
        .flat_map(|entry| tree(&entry.unwrap().path()));
    inside.chain([path.to_owned()]).collect()
}

fn notes(s: &Sandbox) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    tree(&s.root())
        .into_iter()
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

fn stored(s: &Sandbox, ending: &str) -> Vec<PathBuf> {
    let mut files = tree(&s.home_dir());
    files.retain(|file| file.to_string_lossy().ends_with(ending));
    assert!(!files.is_empty(), "no file ends in {ending}");
    files
}

fn overwrite(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

#[track_caller]
fn assert_fails(ran: &Ran, cause: &str, hint: &str) {
    let (said, hinted) = ran.stderr.split_once("hint:").unwrap_or_default();
    assert!(
        ran.code == 2 && said.contains(cause) && hinted.contains(hint),
        "{ran:?}"
    );
}

#[track_caller]
fn assert_nothing_is_lost(s: &Sandbox) {
    assert_eq!(s.paths(SEARCH), ["Kiln.md"]);
    assert!(s.run(&["conversations"]).stdout.contains("how to fire"));
    assert_eq!(s.json(&["undo"])["files"][0]["path"], "Oven.md");
}

fn problem_codes(s: &Sandbox) -> String {
    s.json(&["status"])["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["code"].to_string())
        .collect()
}

/// A limit on the size of files stands in for the disk. Each size stops the work at another write.
#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let s = used();
    let mut failures = 0;
    for kib in [0, 4, 28, 40, 60, 90, 140, 200] {
        s.write(
            "New.md",
            format!("Saved at {kib}.\n{}", "Trim the foot.\n".repeat(2000)),
        );
        let before = notes(&s);
        for args in [&["move", "Kiln", "Furnace"][..], &["index", "--rebuild"]] {
            let ran = s.run_confined(args, "", &[(Resource::Fsize, kib << 10)]);
            if ran.code != 0 {
                assert!(
                    ran.code == 2 && ran.stderr.contains("room"),
                    "{kib} KiB: {ran:?}"
                );
                failures += 1;
            } else if args[0] == "move" {
                s.json(&["undo"]);
            }
            assert!(notes(&s) == before, "{kib} KiB: {ran:?}");
            assert_eq!(
                s.paths(&["search", &format!("\"saved at {kib}\"")]),
                ["New.md"]
            );
        }
    }
    assert!(failures >= 8, "only {failures} commands met the limit");
    let full = [(Resource::Fsize, 0)];
    assert_fails(
        &s.run_confined(&["status"], "", &full),
        "cache",
        "make room",
    );
    s.run(&["config", "set", "chat.retries", "1"]);
    assert_fails(
        &s.run_confined(&["config", "set", "chat.retries", "2"], "", &full),
        "settings.toml",
        "make room",
    );
    assert_eq!(s.json(&["config", "get", "chat.retries"])["value"], 1);
    assert_nothing_is_lost(&s);
}

#[test]
fn a_read_only_folder_is_named_and_loses_nothing() {
    let s = used();
    s.run(&["config", "set", "chat.retries", "1"]);
    let (before, home) = (notes(&s), s.home());
    let (edit, setting): (&[&str], &[&str]) = (
        &["move", "Kiln", "Furnace"],
        &["config", "set", "chat.retries", "2"],
    );
    for (folder, refused) in [
        (s.root(), edit),
        (home.cache, SEARCH),
        (home.data, edit),
        (home.config, setting),
    ] {
        let set_mode = |mode| {
            tree(&folder).iter().for_each(|path| {
                fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap()
            })
        };
        set_mode(0o500);
        let [ran, status] = [refused, &["status"]].map(|args| s.run_confined(args, "", &[]));
        set_mode(0o700);
        assert_fails(&ran, "Permission denied", "permissions");
        let told = status.stdout + &status.stderr;
        let names_it = |line: &str| {
            line.contains(folder.to_str().unwrap()) && line.contains("Permission denied")
        };
        assert!(told.lines().any(names_it), "{folder:?}: {told}");
        assert!(notes(&s) == before);
    }
    assert_nothing_is_lost(&s);
}

/// A power cut leaves a file with its length, and zeros where blocks were not written yet.
#[test]
fn a_search_mends_a_keyword_index_with_holes() {
    let s = used();
    for ending in [".idx", ".pos", ".term", ".fast", ".fieldnorm"] {
        stored(&s, ending)
            .iter()
            .for_each(|file| overwrite(file, |bytes| bytes[..12].fill(0)));
        assert_eq!(s.paths(SEARCH), ["Kiln.md"], "{ending}");
    }
    stored(&s, ".idx")
        .iter()
        .for_each(|file| overwrite(file, |bytes| bytes.truncate(5)));
    assert_nothing_is_lost(&s);
}

#[test]
fn a_damaged_database_is_replaced_by_the_next_command() {
    let s = used();
    let database = stored(&s, "index.sqlite").remove(0);
    overwrite(&database, |bytes| bytes[4096..8192].fill(0));
    assert_fails(&s.run(SEARCH), "index_damaged", "notegraph index");
    assert_eq!(s.paths(SEARCH), ["Kiln.md"]);

    // No search for the other note reads this page, the middle of a long text.
    overwrite(&database, |bytes| {
        let is_text = |page: &&mut [u8]| {
            page[4..].is_ascii() && page[4..40].windows(5).any(|word| word == b"wheel")
        };
        bytes
            .chunks_mut(4096)
            .filter(is_text)
            .for_each(|page| page.fill(0xff));
    });
    assert!(problem_codes(&s).contains("index_damaged"));
    assert!(!problem_codes(&s).contains("index_damaged"));
    assert_nothing_is_lost(&s);
}

#[test]
fn a_damaged_edit_is_reported_and_never_written_into_a_note() {
    let s = used();
    let before = notes(&s);
    overwrite(&stored(&s, "set-0")[0], |bytes| {
        let at = bytes.windows(5).position(|word| word == b"wheel").unwrap();
        bytes[at] = b'W';
    });
    assert_fails(&s.run(&["undo"]), "history_damaged", "no note is affected");
    assert!(notes(&s) == before);
    assert!(problem_codes(&s).contains("history_damaged"));
}

#[test]
fn undo_takes_the_last_run_after_the_clock_is_set_back() {
    let s = used();
    // What the first run would have left if the clock had then shown the year 2100.
    let (at, turn) = ("2100-01-01T00:00:00Z", 4_102_444_800_000_000_i64);
    overwrite(&stored(&s, "history/turn")[0], |bytes| {
        *bytes = turn.to_le_bytes().into()
    });
    overwrite(
        &stored(&s, "set-0")[0].with_file_name("run.json"),
        |bytes| {
            let mut run: serde_json::Value = serde_json::from_slice(bytes).unwrap();
            (run["started"], run["sets"][0]["at"]) = (json!(at), json!(at));
            (run["turn"], run["sets"][0]["turn"]) = (json!(turn), json!(turn));
            *bytes = run.to_string().into();
        },
    );
    let later = s.json(&["move", "Log", "Diary"])["run"].take();
    assert_eq!(s.json(&["history"])["runs"][0]["run"], later);
    assert_eq!(s.json(&["undo"])["run"], later);
    assert_nothing_is_lost(&s);
}

#[test]
fn others_do_the_work_of_a_suspended_watcher() {
    let s = used();
    let mut watcher = Running::start(&s, &["watch", "--json"]);
    while watcher.next_line()["event"] != "watching" {}
    stored(&s, ".idx")
        .iter()
        .for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(
        s.paths(SEARCH),
        ["Kiln.md"],
        "the watcher does not see that its keyword files are gone"
    );
    // Stopped in the middle of a commit, it would hold up the others.
    let suspend_when_idle = || {
        let lock = fs::File::open(&stored(&s, "commit.lock")[0]).unwrap();
        lock.lock().unwrap();
        kill_process(Pid::from_child(&watcher.child), Signal::STOP).unwrap();
    };
    assert_eq!(s.json(&["status"])["watched"], true);
    suspend_when_idle();
    eventually(|| s.json(&["status"])["watched"] == false);
    s.write("Raku.md", "Tongs.");
    assert_eq!(s.paths(&["search", "tongs"]), ["Raku.md"]);

    let mut standby = Running::start(&s, &["watch", "--json"]);
    while standby.next_line()["mode"] != "standby" {}
    s.write("Slip.md", "Trailed.");
    while standby.next_line()["added"] != 1 {}
}
