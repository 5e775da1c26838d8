//! Servers that are down, wiped, set up wrongly, or behind TLS.

use notegraph::SimilarRequest;
use notegraph::indexer::testing::eventually;
use notegraph::indexer::{WatchOptions, Watcher};

use super::*;
use crate::harness::{FAST_MODEL, Sandbox};

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn with_a_shard_down_words_still_find_and_saves_wait() {
    let mut vault = vault_in(&empty_store(), NOTES);
    vault.write("secret.md", SECRET);
    let engine = built(&vault);
    let watcher = Watcher::start(engine.index().clone(), WatchOptions::default(), |_| {});
    let down = Down::now("b");
    vault.write("slip.md", "## Mix\nThin the slip.\n## Use\nPour the slip.");
    vault.write(".notegraphignore", "secret.md");
    let search = || engine.search(&SearchRequest::new("slip")).unwrap();
    eventually(|| !search().hits.is_empty() && watcher.state().vector_problem.is_some());
    assert!(search().meaning_missing.unwrap().contains(&port("b")));
    let similar = engine.similar(&SimilarRequest {
        note: "kiln".into(),
        limit: 5,
        unlinked: false,
    });
    assert!(similar.unwrap().meaning_missing.is_some());
    assert!(
        engine
            .topics(&Default::default())
            .unwrap()
            .meaning_missing
            .is_some()
    );
    let report = engine.build(|_| {}).unwrap();
    assert!(
        report.pending == 2 && report.meaning_missing.is_some(),
        "{report:?}"
    );

    drop(down);
    eventually(|| {
        engine.index().pending().unwrap() == 0 && watcher.state().vector_problem.is_none()
    });
    assert_eq!(
        (search().meaning_missing, rows("vectors"), rows("queue")),
        (None, 7, 0)
    );
    assert_eq!(engine.index().dump().unwrap(), embedded_dump(&mut vault));
}

#[test]
fn a_server_that_never_answers_does_not_keep_words_from_being_found() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let vault = vault_in(
        &format!("postgres://ana@{}/notes", silent.local_addr().unwrap()),
        NOTES,
    );
    let engine = open(&vault);
    engine.refresh().unwrap();
    let found = engine.search(&SearchRequest::new("wedge")).unwrap();
    assert!(
        found.hits[0].path == "clay.md"
            && found.meaning_missing.unwrap().contains("no answer in 3 s")
    );
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn a_search_that_the_server_holds_up_goes_on_by_words() {
    let vault = vault_in(&empty_store(), NOTES);
    let engine = built(&vault);
    let table = sql(
        "a",
        "SELECT 'notegraph.vectors_' || to_hex(id) FROM notegraph.collections",
    );
    std::thread::scope(|scope| {
        scope.spawn(|| {
            sql(
                "a",
                &format!("BEGIN; LOCK {table}; SELECT pg_sleep(8); COMMIT"),
            )
        });
        eventually(|| {
            sql(
                "a",
                "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
            ) == "1"
        });
        let found = engine.search(&SearchRequest::new("wedge")).unwrap();
        assert!(
            found.hits[0].path == "clay.md"
                && found.meaning_missing.unwrap().contains("no answer in 5 s")
        );
    });
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn a_server_without_pgvector_is_told_to_install_it() {
    let vault = vault_in(&empty_store().replace("/notes", "/bare"), NOTES);
    let control = folder().join("pg/share/extension/vector.control");
    std::fs::rename(&control, folder().join("away")).unwrap();
    let outcome = open(&vault).build(|_| {});
    std::fs::rename(folder().join("away"), &control).unwrap();
    assert!(
        outcome
            .unwrap_err()
            .hint()
            .unwrap()
            .starts_with("install pgvector")
    );
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn a_move_that_fails_leaves_the_vectors_where_they_are() {
    let mut vault = vault_in("", NOTES);
    built(&vault);
    vault.store = empty_store();
    let (engine, _down) = (open(&vault), Down::now("a"));
    assert!(
        engine
            .build(|_| {})
            .unwrap_err()
            .to_string()
            .contains("have not been moved")
    );
    assert_eq!(by_meaning(&engine, "wedge clay")[0], "clay.md");
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn what_a_server_has_lost_is_embedded_again_and_what_it_has_gained_is_dropped() {
    let mut vault = vault_in(&empty_store(), NOTES);
    let engine = built(&vault);
    let (fresh, lost) = (embedded_dump(&mut vault), rows_on("a", "vectors", "true"));
    sql("a", "DROP SCHEMA notegraph CASCADE");
    let table = sql(
        "b",
        "SELECT 'notegraph.vectors_' || to_hex(id) FROM notegraph.collections",
    );
    sql(
        "b",
        &format!(
            "INSERT INTO {table} SELECT 901, key, scale, bytes, embedding FROM {table} LIMIT 1"
        ),
    );
    let missing = engine
        .search(&SearchRequest::new("clay"))
        .unwrap()
        .meaning_missing
        .unwrap();
    assert!(missing.contains("run `notegraph index`"), "{missing}");
    assert_eq!(
        engine.index().check_store().unwrap_err().code(),
        "store_failed"
    );
    assert_eq!(built(&vault).index().dump().unwrap(), fresh);
    assert_eq!(
        (vault.embedder.take_seen().len(), rows("vectors")),
        (lost, 5)
    );
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn tables_of_a_later_release_are_left_alone() {
    let vault = vault_in(&empty_store(), NOTES);
    built(&vault);
    sql("a", "UPDATE notegraph.format SET version = 99");
    assert_eq!(
        open(&vault).build(|_| {}).unwrap_err().code(),
        "store_newer"
    );
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn a_certificate_is_checked_as_far_as_the_address_asks() {
    let (store, folder) = (empty_store(), folder().display().to_string());
    let (a, b) = store.split_once(' ').unwrap();
    let named = a.replace("127.0.0.1", "localhost");
    for (address, is_taken) in [
        (format!("{named}?sslrootcert={folder}/ca.pem"), true),
        (format!("{named}?sslmode=verify-full"), false),
        (format!("{named}?sslrootcert={folder}/b.pem"), false),
        (format!("{named}?sslrootcert={folder}/none.pem"), false),
        (format!("{a}?sslrootcert={folder}/ca.pem"), false),
        (
            format!("{a}?sslrootcert={folder}/ca.pem&sslmode=verify-ca"),
            true,
        ),
        (
            format!("{b}?sslrootcert={folder}/ca.pem&sslmode=verify-ca"),
            false,
        ),
        (format!("{b}?sslrootcert={folder}/b.pem"), true),
        (format!("{b}?sslmode=require"), true),
    ] {
        let vault = vault_in(&address, NOTES);
        let engine = open(&vault);
        assert_eq!(
            engine.build(|_| {}).err().map(|error| error.code()),
            (!is_taken).then_some("store_tls"),
            "{address}"
        );
        let plain = "SELECT count(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) \
                     WHERE application_name = 'notegraph' AND NOT ssl";
        assert!(SHARDS.iter().all(|shard| sql(shard, plain) == "0"));
    }
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn each_mistake_gets_its_step_and_no_output_has_the_password() {
    let (store, sandbox) = (empty_store(), Sandbox::indexed_with(FAST_MODEL, NOTES));
    for (setting, step) in [
        (
            store.replace("kiln-7f3a", "kiln-7f3a-wrong"),
            "correct the user and password",
        ),
        (
            store.replace(":kiln-7f3a", ""),
            "correct the user and password",
        ),
        (store.replace("/notes", "/bare"), "CREATE EXTENSION vector"),
        (store.replace("/notes", "/none"), "createdb"),
        (store.replace(&port("b"), &port("replica")), "?replica="),
        (store.replace("kiln-7f3a", "kiln-7f3a/"), "percent-encoded"),
        (store.clone(), "0 embedded"),
    ] {
        let mut told = String::new();
        let commands = [
            &["status"][..],
            &["index"],
            &["search", "clay"],
            &["--json", "status"],
            &["config"],
        ];
        for args in
            commands
                .into_iter()
                .chain([&["worker", "--until-empty", "--model", FAST_MODEL][..]])
        {
            let mut command = sandbox.command(args);
            command.env("NOTEGRAPH_STORE", &setting);
            let Ran {
                code,
                stdout,
                stderr,
            } = Ran::of(command, "");
            told += &format!("{stdout}{stderr}");
            assert!(
                args != ["index"] || (code == 0) == (setting == store) && told.contains(step),
                "{told}"
            );
            assert!(args[0] != "search" || code == 0, "{told}");
        }
        assert!(!told.contains("kiln-7f3a"), "{told}");
    }
    let set = sandbox.run_with_input(&["config", "set", "store.url", "-"], &store);
    let shown = format!("{set:?} {:?}", sandbox.run(&["config", "get", "store.url"]));
    assert!(set.code == 0 && !shown.contains("kiln-7f3a"), "{shown}");
    assert_eq!(
        (
            sandbox.json(&["index"])["embedded"].as_u64(),
            rows("vectors")
        ),
        (Some(0), 5)
    );
}
