//! The PostgreSQL store on real servers. `tests/services/postgres.sh` starts them, and since some of
//! these tests stop them, they run one at a time.

mod faults;
mod moving;
mod searching;
mod workers;

use std::path::PathBuf;
use std::process::Command;

use notegraph::indexer::testing::Scratch;
use notegraph::{Engine, SearchRequest};

use crate::harness::Ran;

const SHARDS: [&str; 2] = ["a", "b"];
const NOTES: &[(&str, &str)] = &[
    (
        "kiln.md",
        "## Heat\nFire the [[glaze]] slowly.\n## Cool\nLeave the door shut overnight.",
    ),
    (
        "glaze.md",
        "## Dip\nDip it twice.\n## Dry\nWipe the foot ring.",
    ),
    ("clay.md", "Wedge the clay to drive out air. 흙을 반죽한다."),
];
/// Its passages fall on both shards.
const SECRET: &str = "## One\nmarzipan recipe\n## Two\nmarzipan tin\n## Three\nmarzipan pigs";

fn folder() -> PathBuf {
    std::env::var_os("NOTEGRAPH_TEST_POSTGRES")
        .expect("run under tests/services/postgres.sh")
        .into()
}

fn port(server: &str) -> String {
    std::fs::read_to_string(folder().join(format!("{server}.port")))
        .unwrap()
        .trim()
        .to_owned()
}

/// The address of both shards, with no tables left from an earlier test.
fn empty_store() -> String {
    SHARDS
        .iter()
        .for_each(|shard| drop(sql(shard, "DROP SCHEMA IF EXISTS notegraph CASCADE")));
    std::env::var("NOTEGRAPH_TEST_STORE").unwrap()
}

fn control(args: &[&str]) -> String {
    let mut command = Command::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/services/postgres.sh"
    ));
    command.args(args);
    let ran = Ran::of(command, "");
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout.trim().to_owned()
}

fn sql(server: &str, statement: &str) -> String {
    control(&["sql", server, statement])
}

/// The rows that pass `test` in all the `vectors` or `queue` tables of a server.
fn rows_on(server: &str, kind: &str, test: &str) -> usize {
    let tables = sql(
        server,
        &format!("SELECT tablename FROM pg_tables WHERE tablename LIKE '{kind}\\_%'"),
    );
    let count = |table| {
        sql(
            server,
            &format!("SELECT count(*) FROM notegraph.{table} WHERE {test}"),
        )
    };
    tables
        .lines()
        .map(|table| count(table).parse::<usize>().unwrap())
        .sum()
}

fn rows(kind: &str) -> usize {
    SHARDS
        .iter()
        .map(|shard| rows_on(shard, kind, "true"))
        .sum()
}

/// A server that has crashed. It starts again when this is dropped.
struct Down(&'static str);

impl Down {
    fn now(server: &'static str) -> Self {
        control(&["crash", server]);
        Self(server)
    }
}

impl Drop for Down {
    fn drop(&mut self) {
        control(&["start", self.0]);
    }
}

fn vault_in(store: &str, notes: &[(&str, &str)]) -> Scratch {
    let mut vault = Scratch::new(notes);
    vault.store = store.to_owned();
    vault
}

fn open(vault: &Scratch) -> Engine {
    Engine::open_with(&vault.root(), &vault.home(), vault.options()).unwrap()
}

fn built(vault: &Scratch) -> Engine {
    let engine = open(vault);
    let report = engine.build(|_| {}).unwrap();
    assert_eq!(
        (report.pending, report.meaning_missing, report.warnings),
        (0, None, Vec::new())
    );
    engine
}

/// What an embedded index of the vault would hold.
fn embedded_dump(vault: &mut Scratch) -> String {
    let store = std::mem::take(&mut vault.store);
    let dump = vault.fresh_dump();
    vault.store = store;
    vault.embedder.take_seen();
    dump
}

fn leave_to_workers(vault: &Scratch) {
    let mut settings = vault.home().settings().unwrap();
    settings.set("store.embed_here", false.into());
    settings.save().unwrap();
}

fn by_meaning(engine: &Engine, query: &str) -> Vec<String> {
    let request = SearchRequest {
        mode: notegraph::query::Mode::Semantic,
        ..SearchRequest::new(query)
    };
    engine
        .search(&request)
        .unwrap()
        .hits
        .into_iter()
        .map(|hit| hit.path)
        .collect()
}
