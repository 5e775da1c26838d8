use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notegraph_embed::{Embedded, Embedder, ModelInfo};
use notegraph_vault::Vault;
use notegraph_vault::path::parent;
use notify::event::{CreateKind, Flag};
use notify::{Event, EventKind};

use super::hints::hints_of;
use super::*;
use crate::Options;
use crate::testing::{Scratch, WordEmbedder, eventually};

struct Live {
    index: Arc<Index>,
    watcher: Watcher,
    events: Arc<Mutex<Vec<WatchEvent>>>,
}

impl Live {
    fn new(scratch: &Scratch) -> Self {
        Self::with(scratch, scratch.options(), WatchOptions::default())
    }

    fn with(scratch: &Scratch, options: Options, watch: WatchOptions) -> Self {
        let vault = Vault::open(&scratch.root(), &scratch.home()).unwrap();
        let index = Arc::new(Index::open(Arc::new(vault), options).unwrap());
        let events = Arc::new(Mutex::new(Vec::new()));
        let log = events.clone();
        let watcher = Watcher::start(index.clone(), watch, move |event| {
            log.lock().unwrap().push(event)
        });
        eventually(|| watcher.has_scanned());
        Self {
            index,
            watcher,
            events,
        }
    }

    /// Waits until the index is what a fresh build of the vault would be.
    #[track_caller]
    fn settle(&self, scratch: &Scratch) {
        let seen = scratch.embedder.take_seen();
        let copy = Scratch::new(&[]);
        let vault = Vault::open(&scratch.root(), &copy.home()).unwrap();
        let fresh = Index::open(Arc::new(vault), copy.options()).unwrap();
        fresh.writer().update(notegraph_vault::Scope::All).unwrap();
        fresh
            .writer()
            .embed(crate::EmbedOptions::default(), |_| true)
            .unwrap();
        let (fresh, start) = (fresh.dump().unwrap(), Instant::now());
        // Shorter than the wait for an audit, which would cover up a lost event.
        while self.index.pending().unwrap() > 0 || self.index.dump().ok().as_ref() != Some(&fresh) {
            if start.elapsed() > Duration::from_secs(50) {
                assert_eq!(
                    self.index.dump().unwrap(),
                    fresh,
                    "{:?}",
                    self.watcher.state()
                );
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        scratch.embedder.seen.lock().unwrap().splice(0..0, seen);
    }

    fn has(&self, path: &str) -> bool {
        self.index.catalog().unwrap().note_at(path).is_some()
    }
}

#[test]
fn no_way_of_saving_is_taken_for_a_deletion() {
    let scratch = Scratch::new(&[("bread.md", "spelt"), ("other.md", "water")]);
    let live = Live::new(&scratch);
    scratch.write("bread.tmp", "rye");
    scratch.rename("bread.tmp", "bread.md");
    live.settle(&scratch);
    scratch.rename("bread.md", "bread.md~");
    scratch.write("bread.md", "barley");
    scratch.remove("bread.md~");
    live.settle(&scratch);
    let removes = |event: &WatchEvent| matches!(event, WatchEvent::Updated { removed: 1.., .. });
    assert!(!live.events.lock().unwrap().iter().any(removes));
    assert_eq!(live.watcher.state().mode, WatchMode::Events);
}

#[test]
fn a_thousand_random_changes_end_as_a_fresh_build() {
    let scratch = Scratch::new(&[("keep.md", "stays"), ("too.md", "also")]);
    let (live, mut rng) = (Live::new(&scratch), fastrand::Rng::with_seed(4));
    let folder =
        |rng: &mut fastrand::Rng| format!("f{}{}", rng.u8(..4), ["", "/x", "/é y"][rng.usize(..3)]);
    let note = |rng: &mut fastrand::Rng| format!("{}/n{}.md", folder(rng), rng.u8(..12));
    // Windows may refuse a save, because the watcher still reads what was just deleted.
    let saved =
        |result: std::io::Result<()>| assert!(cfg!(windows) || result.is_ok(), "{result:?}");
    for step in 0..1000 {
        let (path, root) = (note(&mut rng), scratch.root());
        let text = format!(
            "# Part {}\nword{} and [[n{}]]\n\nA shared line.\n",
            step % 7,
            rng.u8(..50),
            rng.u8(..12)
        );
        // A rename or a deletion of something that is not there fails, and that is a fine step too.
        let make_folder = || std::fs::create_dir_all(root.join(parent(&path)));
        match rng.u8(..40) {
            0..12 => saved(make_folder().and_then(|()| std::fs::write(root.join(&path), text))),
            12..24 => {
                scratch.write(".save.tmp", text);
                let replace = |()| std::fs::rename(root.join(".save.tmp"), root.join(&path));
                saved(make_folder().and_then(replace));
            }
            24..31 => drop(std::fs::rename(root.join(path), root.join(note(&mut rng)))),
            31..36 => drop(std::fs::remove_file(root.join(path))),
            36..39 => drop(std::fs::rename(
                root.join(folder(&mut rng)),
                root.join(folder(&mut rng)),
            )),
            _ => drop(std::fs::remove_dir_all(root.join(folder(&mut rng)))),
        }
        if rng.u8(..25) == 0 {
            std::thread::sleep(Duration::from_millis(rng.u64(..200)));
        }
    }
    live.settle(&scratch);
}

#[test]
fn a_checkout_of_thousands_and_lost_events_are_caught_up_with() {
    let scratch = Scratch::new(&[("a.md", "one")]);
    let live = Live::new(&scratch);
    (0..2000).for_each(|n| scratch.write(&format!("d{}/n{n}.md", n % 3), format!("word{n}")));
    eventually(|| live.index.catalog().unwrap().len() == 2001);

    // A write through a link outside the vault makes no event, like one that the system dropped.
    let outside = scratch.root().with_file_name("outside.md");
    std::fs::hard_link(scratch.root().join("a.md"), &outside).unwrap();
    live.settle(&scratch);
    std::fs::write(outside, "changed unseen").unwrap();
    for hint in hints_of(
        &scratch.root(),
        Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)),
    ) {
        live.watcher.hints.send(hint).unwrap();
    }
    live.settle(&scratch);
}

#[test]
fn dot_folders_make_no_hints_but_for_rules() {
    let hints = |path: &str| {
        let event =
            Event::new(EventKind::Create(CreateKind::File)).add_path(Path::new("/v").join(path));
        hints_of(Path::new("/v"), Ok(event))
    };
    assert_eq!(
        (hints(".git/objects/ab"), hints(".obsidian/workspace.json")),
        (vec![], vec![])
    );
    for path in [".obsidian/app.json", "a/.notegraphignore"] {
        assert_eq!(hints(path), [Hint::Path(path.into())]);
    }
    assert_eq!(hints(""), [Hint::Lost]);
}

#[test]
fn it_polls_when_told_to_or_when_the_system_runs_out_of_watches() {
    let scratch = Scratch::new(&[("a.md", "one")]);
    let live = Live::with(&scratch, scratch.options(), WatchOptions { poll: true });
    scratch.write("new/b.md", "two");
    live.settle(&scratch);
    assert_eq!(live.watcher.state().mode, WatchMode::Polling);

    let scratch = Scratch::new(&[("a.md", "one")]);
    let live = Live::new(&scratch);
    for hint in hints_of(
        &scratch.root(),
        Err(notify::Error::new(notify::ErrorKind::MaxFilesWatch)),
    ) {
        live.watcher.hints.send(hint).unwrap();
    }
    eventually(|| live.watcher.state().mode == WatchMode::Polling);
}

#[test]
fn a_vault_that_goes_away_keeps_its_index_and_is_watched_again() {
    let scratch = Scratch::new(&[("a.md", "one"), ("b.md", "two")]);
    let (live, away) = (Live::new(&scratch), scratch.root().with_file_name("away"));
    live.settle(&scratch);
    scratch.embedder.take_seen();
    std::fs::rename(scratch.root(), &away).unwrap();
    eventually(|| {
        live.watcher
            .state()
            .text_problem
            .is_some_and(|problem| problem.code == "vault_missing")
    });
    assert!(live.has("a.md"));
    std::fs::write(away.join("c.md"), "three").unwrap();
    std::fs::rename(&away, scratch.root()).unwrap();
    live.settle(&scratch);
    scratch.write("d.md", "four");
    live.settle(&scratch);
    assert_eq!(scratch.embedder.take_seen().len(), 2);
    assert_eq!(
        live.watcher.state(),
        WatchState {
            mode: WatchMode::Events,
            ..WatchState::default()
        }
    );
}

#[test]
fn a_new_rule_purges_and_a_renamed_hidden_folder_stays_hidden() {
    let scratch = Scratch::new(&[
        ("a.md", "one"),
        ("Private/b.md", "marzipan"),
        ("Private/deep/c.md", "marzipan too"),
    ]);
    let live = Live::new(&scratch);
    live.settle(&scratch);
    scratch.write(".notegraphignore", "Private/\n");
    eventually(|| !live.has("Private/b.md") && scratch.home_files_with("marzipan").is_empty());
    scratch.embedder.take_seen();

    scratch.rename("Private", "Open");
    scratch.write("Open/b.md", "marzipan, saved again");
    scratch.write("Open/new.md", "more marzipan");
    scratch.write("later.md", "two");
    eventually(|| live.has("later.md") && live.index.pending().unwrap() == 0);
    assert_eq!(live.index.catalog().unwrap().len(), 2);
    assert_eq!(scratch.embedder.take_seen().len(), 1);
    assert_eq!(
        scratch.home_files_with("marzipan"),
        Vec::<std::path::PathBuf>::new()
    );
}

#[test]
fn several_watchers_embed_each_passage_once_and_one_takes_over() {
    let scratch = Scratch::new(&[]);
    (0..150).for_each(|n| scratch.write(&format!("n{n}.md"), format!("word{n}")));
    let (first, second, third) = (
        Live::new(&scratch),
        Live::new(&scratch),
        Live::new(&scratch),
    );
    assert_eq!(
        (second.watcher.state().mode, third.watcher.state().mode),
        (WatchMode::Standby, WatchMode::Standby)
    );
    scratch.write("saved.md", "while all three run");
    scratch.index();
    third.settle(&scratch);
    drop(first);
    scratch.write("after.md", "the first has gone");
    third.settle(&scratch);
    assert_eq!(scratch.embedder.take_seen().len(), 152);
    eventually(|| {
        [&second, &third]
            .iter()
            .filter(|live| live.watcher.state().mode == WatchMode::Events)
            .count()
            == 1
    });
}

/// Never finishes a batch with "backlog" in it while the gate is locked.
struct Stuck(Arc<WordEmbedder>, Mutex<()>);

impl Embedder for Stuck {
    fn info(&self) -> &ModelInfo {
        self.0.info()
    }

    fn embed_passages(&self, texts: &[&str]) -> notegraph_embed::Result<Embedded> {
        let _gate = texts
            .iter()
            .any(|text| text.contains("backlog"))
            .then(|| self.1.lock());
        self.0.embed_passages(texts)
    }

    fn embed_query(&self, text: &str) -> notegraph_embed::Result<Vec<f32>> {
        self.0.embed_query(text)
    }
}

#[test]
fn a_saved_note_does_not_wait_for_the_backlog() {
    let scratch = Scratch::new(&[]);
    (0..100).for_each(|n| scratch.write(&format!("n{n}.md"), format!("backlog {n}")));
    let stuck = Arc::new(Stuck(scratch.embedder.clone(), Mutex::default()));
    let gate = stuck.1.lock();
    let options = Options {
        embedder: Some(stuck.clone()),
        ..Options::default()
    };
    let live = Live::with(&scratch, options, WatchOptions::default());
    scratch.write("saved.md", "urgent");
    eventually(|| {
        live.events.lock().unwrap().contains(&WatchEvent::Embedded {
            embedded: 1,
            pending: 100,
        })
    });
    drop(gate);
    live.settle(&scratch);
}

#[test]
fn a_failing_model_leaves_text_current_and_is_tried_again() {
    let scratch = Scratch::new(&[("a.md", "one")]);
    scratch.embedder.fail_after.store(0, Ordering::Relaxed);
    let live = Live::new(&scratch);
    eventually(|| live.watcher.state().vector_problem.is_some());
    scratch.write("b.md", "two");
    eventually(|| live.has("b.md"));
    scratch
        .embedder
        .fail_after
        .store(usize::MAX, Ordering::Relaxed);
    live.settle(&scratch);
    eventually(|| live.watcher.state().vector_problem.is_none());
}

#[test]
fn it_refills_a_cleared_index_and_ends_when_the_index_is_deleted() {
    let scratch = Scratch::new(&[("a.md", "one")]);
    let live = Live::new(&scratch);
    live.settle(&scratch);
    live.index.writer().clear().unwrap();
    live.index
        .writer()
        .update(notegraph_vault::Scope::All)
        .unwrap();
    live.settle(&scratch);
    std::fs::rename(live.index.dir(), scratch.home_dir().join("trash")).unwrap();
    let ended = |event: &WatchEvent| matches!(event, WatchEvent::Ended(problem) if problem.code == "index_removed");
    eventually(|| live.events.lock().unwrap().iter().any(ended));
}
