//! The SQLite database, which is the truth of the index.

mod boilerplate;
mod commit;
pub(crate) mod documents;
mod links;
mod notes;
mod requeue;
pub(crate) mod slots;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

pub use boilerplate::BOILERPLATE_NOTES;
pub(crate) use commit::{Commit, redraft};
pub use links::LinkRow;
pub use notes::Body;
pub(crate) use notes::{changed_since, removed_since};
pub(crate) use requeue::{reembed, requeue};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, ToSql, TransactionBehavior};

use crate::error::{Error, Result};
use crate::index::Index;

/// Counts commits. A note carries the generation that last wrote it.
pub(crate) const GENERATION: &str = "generation";
/// The generation that last emptied the index. A reader from before it starts over.
pub(crate) const CLEARED: &str = "cleared";
/// Set while text of a removed note may linger in free pages or dead documents.
pub(crate) const NEEDS_PURGE: &str = "needs_purge";
/// The [`Model`](crate::Model) of the vectors, as JSON.
pub(crate) const MODEL: &str = "model";
/// How many rows the vector files must have at least.
pub(crate) const VECTOR_ROWS: &str = "vector_rows";
/// How many texts waited in PostgreSQL's queue when it was last counted, with those sent since.
pub(crate) const SENT: &str = "sent";

/// The KiB of pages that a connection keeps while it reads, and while it writes. A server has a
/// connection for each call under way, and the system caches the file once for them all.
const CACHE_KIB: (i64, i64) = (256, 32_000);

/// A pool of connections, so that threads do not wait for each other.
pub(crate) struct Store {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Store {
    pub fn new(dir: &Path) -> Self {
        Self {
            path: dir.join("index.sqlite"),
            idle: Mutex::default(),
        }
    }

    /// Fails from the moment that any process has met damage, so that the next to open the index
    /// starts a new one.
    pub fn check_unharmed(&self) -> Result<()> {
        if self.damage_mark().exists() {
            Err(malformed())
        } else {
            Ok(())
        }
    }

    pub fn is_created(&self) -> Result<bool> {
        self.check_unharmed()?;
        self.with(|db| Ok(db.pragma_query_value(None, "user_version", |row| row.get(0))?))
    }

    /// Creates the tables. The caller holds the commit lock.
    pub fn create(&self) -> Result<()> {
        let schema = include_str!("schema.sql");
        let script =
            format!("PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA user_version = 1; COMMIT;");
        self.with(|db| Ok(db.execute_batch(&script)?))
    }

    /// Creates the tables of documents and canvases where they are missing.
    pub fn create_for_documents(&self) -> Result<()> {
        self.with(|db| Ok(db.execute_batch(include_str!("documents.sql"))?))
    }

    /// Runs `work` on one consistent state of the database. What it writes is committed if it succeeds.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with(|db| transact(db, TransactionBehavior::Deferred, work))
    }

    /// Runs `work` as one write.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with(|db| {
            keep_pages(db, CACHE_KIB.1)?;
            let result = transact(db, TransactionBehavior::Immediate, work)?;
            keep_pages(db, CACHE_KIB.0).map(|()| result)
        })
    }

    /// Rewrites the file and empties the log, leaving no trace of deleted rows. Returns false if a
    /// reader kept the log in use.
    pub fn scrub(&self) -> Result<bool> {
        self.with(|db| {
            db.execute_batch("VACUUM")?;
            Ok(!db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
                row.get::<_, bool>(0)
            })?)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let idle = self.idle.lock().expect("no panic while pooling").pop();
        let mut db = idle
            .map_or_else(|| self.connect(), Ok)
            .map_err(|error| self.diagnose(error))?;
        let result = work(&mut db).map_err(|error| self.diagnose(error))?;
        self.idle.lock().expect("no panic while pooling").push(db);
        Ok(result)
    }

    /// Notes damage for the next process, and finds the cause behind SQLite's "disk I/O error".
    fn diagnose(&self, error: Error) -> Error {
        use rusqlite::ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
        let may_be_the_disk = match &error {
            Error::Database(_) if error.is_damage() => {
                // If this fails, the next process meets the damage for itself.
                let _ = std::fs::write(self.damage_mark(), "");
                false
            }
            Error::Database(cause) => {
                matches!(
                    cause.sqlite_error_code(),
                    Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure)
                )
            }
            other => matches!(other, Error::Keywords(_)),
        };
        let folder = self.path.parent().filter(|_| may_be_the_disk);
        folder
            .and_then(|folder| notegraph_vault::check_writable(folder).err())
            .map_or(error, Error::from)
    }

    fn damage_mark(&self) -> PathBuf {
        self.path.with_extension("damaged")
    }

    fn connect(&self) -> Result<Connection> {
        let db = Connection::open(&self.path)?;
        db.busy_timeout(Duration::from_secs(60))?;
        db.set_prepared_statement_cache_capacity(48);
        db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000")?;
        keep_pages(&db, CACHE_KIB.0).map(|()| db)
    }
}

impl Index {
    /// Reads the whole database in search of damage. If there is any, the next process starts a new one.
    pub fn verify(&self) -> Result<()> {
        self.store.read(|db| {
            let verdict: Option<String> = value(db, "PRAGMA quick_check(1)", [])?;
            if verdict.as_deref() == Some("ok") {
                Ok(())
            } else {
                Err(malformed())
            }
        })
    }
}

fn transact<T>(
    db: &mut Connection,
    behavior: TransactionBehavior,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    let transaction = db.transaction_with_behavior(behavior)?;
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

fn keep_pages(db: &Connection, kib: i64) -> Result<()> {
    Ok(db.pragma_update(None, "cache_size", -kib)?)
}

fn malformed() -> Error {
    rusqlite::Error::SqliteFailure(
        rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT),
        None,
    )
    .into()
}

/// A value of the `meta` table, or the type's default.
pub(crate) fn meta<T: FromSql + Default>(db: &Connection, key: &str) -> Result<T> {
    let mut select = db.prepare_cached("SELECT value FROM meta WHERE key = ?")?;
    Ok(select
        .query_row([key], |row| row.get(0))
        .optional()?
        .unwrap_or_default())
}

pub(crate) fn set_meta(db: &Connection, key: &str, value: impl ToSql) -> Result<()> {
    run(db, "REPLACE INTO meta VALUES (?, ?)", (key, value))
}

/// Runs a statement that returns no rows.
pub(crate) fn run(db: &Connection, sql: &str, params: impl rusqlite::Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

/// Collects the rows of a query.
pub(crate) fn rows<T>(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(db
        .prepare_cached(sql)?
        .query_map(params, read)?
        .collect::<rusqlite::Result<_>>()?)
}

/// The first column of a query's first row, if it has one.
pub(crate) fn value<T: FromSql>(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
) -> Result<Option<T>> {
    Ok(db
        .prepare_cached(sql)?
        .query_row(params, |row| row.get(0))
        .optional()?)
}

/// Reads a blob of plain values, which SQLite does not align.
pub(crate) fn unpack<T: bytemuck::Pod>(blob: &[u8]) -> Vec<T> {
    blob.chunks_exact(size_of::<T>())
        .map(bytemuck::pod_read_unaligned)
        .collect()
}
