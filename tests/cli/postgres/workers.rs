//! Workers, which have neither the vault nor its index.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use notegraph::indexer::testing::{WordEmbedder, eventually};
use notegraph::indexer::{Addresses, work};

use super::*;
use crate::harness::{FAST_MODEL, Sandbox};

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn workers_share_the_queue_and_one_with_another_model_takes_nothing() {
    let store = empty_store();
    let mut vault = vault_in(&store, NOTES);
    (0..300).for_each(|n| vault.write(&format!("{n}.md"), format!("Pot number{n}.")));
    leave_to_workers(&vault);
    let (engine, addresses) = (open(&vault), Addresses::parse(&store).unwrap().unwrap());
    engine.refresh().unwrap();
    let run = |model| work(&addresses, WordEmbedder::new(model).as_ref(), true, &|_| {}).unwrap();
    let other = run("other");
    assert_eq!(
        (other.embedded, other.refused, rows("queue")),
        (0, vec!["words".to_owned()], 305)
    );

    let embedded: usize = std::thread::scope(|scope| {
        [(); 3]
            .map(|()| scope.spawn(|| run("words")))
            .map(|worker| worker.join().unwrap().embedded)
            .iter()
            .sum()
    });
    assert_eq!(
        (embedded, rows("queue"), vault.embedder.take_seen().len()),
        (305, 0, 0)
    );
    engine.refresh().unwrap();
    assert_eq!(engine.index().dump().unwrap(), embedded_dump(&mut vault));
}

/// A worker that is killed when this is dropped.
struct Running(Child);

impl Running {
    /// Starts one, and waits until it has stored a batch.
    fn busy(machine: &Sandbox, store: &str) -> Self {
        let mut command = machine.command(&["--json", "worker", "--model", FAST_MODEL]);
        command
            .env("NOTEGRAPH_STORE", store)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut worker = Self(command.spawn().unwrap());
        let mut events = BufReader::new(worker.0.stdout.take().unwrap()).lines();
        assert!(events.any(|event| event.unwrap().contains("embedded")));
        worker
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn killing_a_worker_and_then_a_server_midway_loses_nothing_and_stores_nothing_twice() {
    let (store, machine) = (empty_store(), Sandbox::indexed_with(FAST_MODEL, &[]));
    let (vault, mut rng) = (
        Sandbox::indexed_with(FAST_MODEL, NOTES),
        fastrand::Rng::with_seed(1),
    );
    for setting in [["store.url", &store], ["store.embed_here", "false"]] {
        assert_eq!(
            vault.run(&[&["config", "set"], &setting[..]].concat()).code,
            0
        );
    }
    vault.json(&["index"]);
    let words = [
        "clay", "kiln", "glaze", "wheel", "slip", "ash", "cone", "shelf",
    ];
    for n in 0..1500 {
        let text: Vec<_> = (0..60).map(|_| words[rng.usize(..words.len())]).collect();
        vault.write(&format!("{n}.md"), text.join(" "));
    }
    assert_eq!(vault.json(&["search", "clay"])["pending"], 1500);

    // A kill can fall between two batches.
    let was_killed_midway = (0..3).any(|_| {
        drop(Running::busy(&machine, &store));
        let has_claims = |shard: &&str| rows_on(shard, "queue", "claimant IS NOT NULL") > 0;
        SHARDS.iter().any(has_claims)
    });
    assert!(was_killed_midway, "it held a batch when it was killed");
    let _worker = Running::busy(&machine, &store);
    assert!(rows_on("a", "queue", "true") > 0);
    drop(Down::now("a"));
    eventually(|| rows("queue") == 0);

    assert_eq!(rows("vectors"), 1505);
    let report = vault.json(&["index"]);
    assert_eq!(
        [&report["pending"], &report["embedded"], &report["passages"]],
        [0, 0, 1505]
    );
}
