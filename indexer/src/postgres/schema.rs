//! The tables that all vaults in a database share, and their migrations.

use super::server::{LONG, Server};
use crate::error::store::{Kind, Result};

/// Step `n` takes the tables from format `n` to `n + 1`. A released step never changes.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE notegraph.format (version int NOT NULL);
    INSERT INTO notegraph.format VALUES (0);
    -- One row for each index that has a partition here, in the tables vectors_ID and queue_ID.
    CREATE TABLE notegraph.collections (
        id bigint PRIMARY KEY,
        shard text NOT NULL,
        vault text NOT NULL,
        model text NOT NULL,
        centre real[] NOT NULL,
        created timestamptz NOT NULL DEFAULT now()
    )"];

/// Keeps two processes from making the same tables, until the transaction ends. Any number would do.
pub(super) const LOCK: &str = "SELECT pg_advisory_xact_lock(7206530415922386281)";

/// Makes sure that the database has pgvector and this release's tables.
pub(super) async fn prepare(server: &Server) -> Result<()> {
    check_server(server).await?;
    let migrate = server.run(LONG, async |client| {
        client.batch_execute(&format!("BEGIN; {LOCK}")).await?;
        let sql =
            "SELECT to_regnamespace('notegraph') IS NULL, to_regclass('notegraph.format') IS NULL";
        let missing = client.query_one(sql, &[]).await?;
        if missing.get(0) {
            client.batch_execute("CREATE SCHEMA notegraph").await?;
        }
        let found: i32 = match missing.get(1) {
            true => 0,
            false => client
                .query_one("SELECT version FROM notegraph.format", &[])
                .await?
                .get(0),
        };
        for (version, step) in (1..).zip(MIGRATIONS).skip(found as usize) {
            client
                .batch_execute(&format!(
                    "{step}; UPDATE notegraph.format SET version = {version}"
                ))
                .await?;
        }
        client
            .batch_execute("COMMIT")
            .await
            .map(|()| found as usize)
    });
    match migrate.await? {
        found if found > MIGRATIONS.len() => Err(server.error(
            Kind::Newer,
            format!("a later release has made its tables (format {found})"),
        )),
        _ => Ok(()),
    }
}

/// It must be a primary with pgvector, which is switched on if the role may do that.
async fn check_server(server: &Server) -> Result<()> {
    let sql = "SELECT installed_version, default_version, pg_is_in_recovery() FROM pg_available_extensions WHERE name = 'vector'";
    let found = server
        .run(LONG, async |client| client.query_opt(sql, &[]).await)
        .await?;
    let found =
        found.ok_or_else(|| server.error(Kind::NoExtension, "the server has no pgvector"))?;
    if found.get(2) {
        return Err(server.error(Kind::ReadOnly, "it is a replica"));
    }
    let installed: Option<&str> = found.get(0);
    let version = installed.unwrap_or_else(|| found.get(1));
    if version
        .split('.')
        .map(|part| part.parse().unwrap_or(0))
        .lt([0, 8])
    {
        return Err(server.error(Kind::OldExtension, format!("its pgvector is {version}")));
    }
    if installed.is_some() {
        return Ok(());
    }
    let sql = format!("{LOCK}; CREATE EXTENSION IF NOT EXISTS vector");
    server
        .run(LONG, async |client| client.batch_execute(&sql).await)
        .await
        .map_err(|error| match error.kind {
            Kind::Privilege => {
                server.error(Kind::ExtensionOff, "pgvector is not switched on in it")
            }
            _ => error,
        })
}
