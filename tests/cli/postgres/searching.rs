//! The graph indexes, the replica, and hidden notes.

use notegraph::embed::Embedder;
use notegraph::indexer::testing::eventually;

use super::*;

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn the_graphs_find_what_the_exact_scan_finds_with_any_filter() {
    let (mut vault, mut rng) = (vault_in("", &[]), fastrand::Rng::with_seed(1));
    let mut words = |count| {
        (0..count)
            .map(|_| format!("w{} ", rng.usize(..150)))
            .collect::<String>()
    };
    for note in 0..1000 {
        vault.write(
            &format!("{note}.md"),
            format!("{}\n## H\n{}", words(10), words(10)),
        );
    }
    let embedded = built(&vault);
    let catalog = embedded.index().catalog().unwrap();
    let scanned = embedded
        .index()
        .searcher()
        .unwrap()
        .vectors()
        .unwrap()
        .unwrap();
    vault.store = empty_store();
    let engine = built(&vault);
    let stored = engine
        .index()
        .searcher()
        .unwrap()
        .vectors()
        .unwrap()
        .unwrap();
    for (every, exact) in [(1, false), (3, false), (100, false), (1, true), (100, true)] {
        let mut agreed = 0;
        for _ in 0..10 {
            let probe = scanned.probe(&vault.embedder.embed_query(&words(8)).unwrap());
            let [wanted, found] = [(&scanned, true), (&stored, exact)].map(|(vectors, exact)| {
                vectors
                    .nearest_by(&catalog, &probe, |id| id % every == 0, 10, Some(exact))
                    .unwrap()
            });
            assert!(found.len() == 10 && found.iter().all(|(id, _)| id % every == 0));
            agreed += wanted.iter().filter(|note| found.contains(note)).count();
        }
        assert!(
            agreed >= if exact { 100 } else { 95 },
            "one note in {every}: {agreed} of 100"
        );
    }
    drop((stored, engine));
    let walks =
        "SELECT sum(idx_scan) >= 30 FROM pg_stat_user_indexes WHERE indexrelname LIKE '%graph'";
    eventually(|| SHARDS.iter().all(|shard| sql(shard, walks) == "t"));
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn a_hidden_note_leaves_the_database_and_a_lagging_replica_does_not_bring_it_back() {
    let vault = vault_in(
        &format!("{}?replica=127.0.0.1:{}", empty_store(), port("replica")),
        NOTES,
    );
    vault.write("secret.md", SECRET);
    let engine = built(&vault);
    let position = sql("b", "SELECT pg_current_wal_lsn()");
    eventually(|| {
        sql(
            "replica",
            &format!("SELECT pg_last_wal_replay_lsn() >= '{position}'"),
        ) == "t"
    });
    assert_eq!(by_meaning(&engine, "marzipan")[0], "secret.md");

    sql("replica", "SELECT pg_wal_replay_pause()");
    vault.write(".notegraphignore", "secret.md");
    engine.refresh_text().unwrap();
    let counts = (
        rows("vectors"),
        rows_on("b", "vectors", "true") < rows_on("replica", "vectors", "true"),
    );
    // These would take over the freed slots, and with them the replica's old vectors.
    (0..6).for_each(|n| vault.write(&format!("new{n}.md"), format!("fresh{n}")));
    engine.refresh().unwrap();
    let request = SearchRequest {
        limit: 20,
        ..SearchRequest::new("secret marzipan recipe tin pigs")
    };
    let (hits, seen) = (
        engine.search(&request).unwrap().hits,
        by_meaning(&engine, "fresh").len(),
    );
    sql("replica", "SELECT pg_wal_replay_resume()");
    assert_eq!(counts, (5, true));
    assert!(
        hits.iter().all(|hit| hit.weak && hit.path != "secret.md"),
        "{hits:?}"
    );
    assert_eq!(
        seen, 6,
        "the replica was asked, and lacks half of the new notes"
    );

    let _down = Down::now("replica");
    assert_eq!(by_meaning(&engine, "fresh").len(), 9);
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn hiding_a_note_takes_its_text_out_of_the_queue() {
    let vault = vault_in(&empty_store(), &[("secret.md", SECRET)]);
    leave_to_workers(&vault);
    let engine = open(&vault);
    engine.refresh().unwrap();
    assert_eq!(rows("queue"), 3);
    vault.write("secret.md", format!("---\nai: deny\n---\n{SECRET}"));
    engine.refresh_text().unwrap();
    assert_eq!((rows("queue"), engine.index().pending().unwrap()), (0, 0));
}
