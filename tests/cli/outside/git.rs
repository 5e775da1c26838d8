use std::path::{Path, PathBuf};
use std::process::Command;

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::{Value, json};

use super::{agent, assert_fails, assert_has, run_with_programs, script, set, text};
use crate::harness::{Ran, Sandbox};

/// A vault that is a repository, with a bare remote beside it.
struct Versioned(Sandbox);

impl Versioned {
    fn new(files: &[(&str, &str)]) -> Self {
        let this = Self(Sandbox::new(files));
        let home = this.0.home_dir();
        let path = std::env::var_os("PATH").unwrap();
        let git = std::env::split_paths(&path)
            .map(|folder| folder.join("git"))
            .find(|git| git.is_file())
            .unwrap();
        std::fs::create_dir_all(home.join("bin")).unwrap();
        std::os::unix::fs::symlink(git, home.join("bin/git")).unwrap();
        let settings =
            "[user]\nname = Test\nemail = test@notes.example\n[init]\ndefaultBranch = main\n";
        std::fs::write(home.join(".gitconfig"), settings).unwrap();
        assert_fails(this.run(&["git", "status"]), "no_repository");
        this.ok(&["init"]);
        this.git_in(&home, &["init", "--bare", "remote.git"]);
        this.git(&["remote", "add", "origin", this.remote().to_str().unwrap()]);
        this.ok(&["commit", "-m", "Begin"]);
        this
    }

    fn remote(&self) -> PathBuf {
        self.0.home_dir().join("remote.git")
    }

    fn run(&self, args: &[&str]) -> Ran {
        run_with_programs(&self.0, args, "")
    }

    #[track_caller]
    fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(&[&["git"], args].concat());
        assert_eq!(ran.code, 0, "{args:?}: {ran:?}");
        ran.stdout
    }

    fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.0.root(), args)
    }

    fn git_in(&self, folder: &Path, args: &[&str]) -> String {
        let (home, mut git) = (self.0.home_dir(), Command::new("git"));
        git.args(args)
            .current_dir(folder)
            .env_clear()
            .env("HOME", &home)
            .env("PATH", home.join("bin"));
        let ran = Ran::of(git, "");
        assert_eq!(ran.code, 0, "{args:?}: {ran:?}");
        ran.stdout
    }
}

#[test]
fn commit_push_pull_and_a_conflict_that_loses_nothing() {
    let repo = Versioned::new(&[("Kiln.md", "Nine hours.\n"), ("Clay.md", "Wedge it.\n")]);
    repo.ok(&["push"]);
    let other = repo.0.home_dir().join("other");
    repo.git_in(&repo.0.home_dir(), &["clone", "remote.git", "other"]);
    let elsewhere = |path: &str, text: &str| {
        std::fs::write(other.join(path), text).unwrap();
        repo.git_in(&other, &["commit", "-am", "Elsewhere"]);
        repo.git_in(&other, &["push"]);
    };
    elsewhere("Clay.md", "Wedge it twice.\n");
    repo.0.write("Kiln.md", "Ten hours.\n");
    assert_has(
        &repo.ok(&["diff"]),
        &["changed", "-Nine hours.\n+Ten hours."],
    );
    repo.ok(&["commit", "--message=--amend $(id)"]);
    repo.ok(&["pull"]);
    assert_eq!(repo.0.paths(&["search", "twice"]), ["Clay.md"]);
    assert_has(&repo.ok(&["log"]), &["--amend $(id)", "Elsewhere", "Begin"]);

    elsewhere("Kiln.md", "Eleven hours.\n");
    repo.0.write("Clay.md", "Not yet committed.\n");
    assert_has(
        &repo.run(&["git", "pull"]).stderr,
        &["error[conflict]", "`Kiln.md`"],
    );
    assert_eq!(
        [text(&repo.0, "Kiln.md"), text(&repo.0, "Clay.md")],
        ["Ten hours.\n", "Not yet committed.\n"]
    );
    assert_eq!(repo.git(&["show", "FETCH_HEAD:Kiln.md"]), "Eleven hours.\n");
    assert_fails(repo.run(&["git", "push"]), "program_failed");

    repo.ok(&["branch", "drafts"]);
    assert_has(&repo.ok(&["branches"]), &["* drafts", "  main"]);
    repo.ok(&["switch", "main"]);
    assert_fails(repo.run(&["git", "switch", "--", "--force"]), "bad_request");
}

#[test]
fn a_model_is_told_nothing_of_a_hidden_note_in_any_revision() {
    let repo = Versioned::new(&[
        (".notegraphignore", "Vaulted/\n"),
        ("Kiln.md", "Nine hours.\n"),
        ("Vaulted/Quokka.md", "The marzipan, by rule.\n"),
        (
            "Wombat.md",
            "---\nai: deny\n---\nThe marzipan, by property.\n",
        ),
        (
            "Opened.md",
            "---\nai: deny\n---\nThe marzipan, hidden then.\n",
        ),
        ("Untitled.md", "The marzipan, moved away since.\n"),
    ]);
    repo.0.rename("Untitled.md", "Vaulted/Moved.md");
    repo.0.write("Untitled.md", "A fresh start.\n");
    repo.0.write("Opened.md", "Open now.\n");
    repo.0.remove("Wombat.md");
    repo.ok(&["commit", "-m", "Move the marzipan"]);
    repo.0.write("Kiln.md", "Ten hours.\n");
    repo.ok(&["commit", "-m", "Fire longer"]);
    repo.0.write("Kiln.md", "Eleven hours.\n");
    repo.0.write("Vaulted/Quokka.md", "More marzipan.\n");

    set(&repo.0, "git.tools", "true");
    let mut calls: Vec<(&str, Value)> = ["status", "diff", "log", "branches"]
        .map(|show| ("git", json!({ "show": show })))
        .into();
    for revision in ["HEAD", "HEAD~1", "HEAD~2", "HEAD~2:Opened.md", "--all"] {
        calls.push(("git", json!({"show": "diff", "revision": revision})));
    }
    calls.push((
        "git_change",
        json!({"action": "commit", "message": "Unasked"}),
    ));
    calls.push(("git_change", json!({"action": "push"})));
    let model = ScriptedServer::start([Step::calls(calls), Step::text("Done.")]);
    assert_eq!(repo.run(&agent(&model, &["Review"])).code, 0);
    let told = model.requests()[1].body.to_string();
    assert_has(
        &told,
        &[
            "+Eleven hours.",
            "+Ten hours.",
            "+Nine hours.",
            "Fire longer",
            "needs_consent",
        ],
    );
    assert!(
        !["marzipan", "Vaulted", "Quokka", "Wombat"]
            .iter()
            .any(|secret| told.contains(secret)),
        "{told}"
    );
    assert!(
        !repo.ok(&["log"]).contains("Unasked")
            && repo.git_in(&repo.remote(), &["branch"]).is_empty()
    );
}

#[test]
fn a_repository_starts_no_program_until_it_is_trusted() {
    let repo = Versioned::new(&[("Kiln.md", "Nine hours.\n")]);
    let (mark, hook) = (
        repo.0.home_dir().join("ran"),
        repo.0.root().join(".git/hooks/pre-commit"),
    );
    script(&hook, &format!(": > '{}'", mark.display()));
    repo.0.write("Kiln.md", "Ten hours.\n");
    assert_has(&repo.ok(&["commit", "-m", "Ten"]), &["hooks were not run"]);
    for key in ["core.fsmonitor", "filter.any.clean", "core.sshCommand"] {
        repo.git(&["config", key, hook.to_str().unwrap()]);
        assert_fails(repo.run(&["git", "status"]), "git_untrusted");
        repo.git(&["config", "--unset", key]);
    }
    assert!(!mark.exists());
    repo.ok(&["trust"]);
    repo.0.write("Kiln.md", "Eleven hours.\n");
    repo.ok(&["commit", "-m", "Eleven"]);
    assert!(mark.exists());
    script(&hook, "exit 1");
    repo.0.write("Kiln.md", "Twelve hours.\n");
    assert_has(
        &repo.ok(&["commit", "-m", "Twelve"]),
        &["hooks were not run"],
    );
}

#[test]
fn a_run_commits_and_pushes_its_own_files_alone() {
    let repo = Versioned::new(&[
        ("Kiln.md", "Nine hours.\n"),
        ("Clay.md", "Wedge it.\n"),
        ("Old.md", "Raku.\n"),
    ]);
    repo.0.write("Kiln.md", "Staged by the person.\n");
    repo.git(&["add", "Kiln.md"]);
    repo.0.write("Clay.md", "Changed by the person.\n");
    set(&repo.0, "git.push_runs", "true");
    let model = ScriptedServer::start([
        Step::call("create", json!({"path": "Glaze", "text": "Tenmoku."})),
        Step::call("move", json!({"from": "Old.md", "to": "New.md"})),
        Step::text("Done."),
    ]);
    let ran = repo.run(&agent(&model, &["Tidy"]));
    assert_has(&ran.stderr, &["Committed 3 files", "Pushed"]);
    let pushed = repo.git_in(
        &repo.remote(),
        &[
            "show",
            "--name-status",
            "--no-renames",
            "--format=%s",
            "main",
        ],
    );
    assert_eq!(pushed, "Tidy\n\nA\tGlaze.md\nA\tNew.md\nD\tOld.md\n");
    assert_eq!(
        repo.git(&["status", "--porcelain", "-uno"]),
        " M Clay.md\nM  Kiln.md\n"
    );
}

#[test]
fn a_log_is_cut_at_its_limits() {
    let repo = Versioned::new(&[("Kiln.md", "Nine hours.\n")]);
    (0..199).for_each(|_| drop(repo.git(&["commit", "--allow-empty", "-m", "Wait"])));
    (0..21).for_each(|number| repo.0.write(&format!("{number}.md"), "Clay."));
    repo.ok(&["commit", "-m", "Add"]);
    let log: Value = serde_json::from_str(&repo.ok(&["log", "-n", "201", "--json"])).unwrap();
    let commits = log["commits"].as_array().unwrap();
    assert_eq!(
        (commits.len(), commits[0]["files"].as_array().unwrap().len()),
        (200, 20)
    );
}
