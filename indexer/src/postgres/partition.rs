//! One index's share of one server: a table of vectors, and a table of the texts that wait for theirs.
//!
//! A slot's text and its vector are on the same server, so one statement swaps the one for the other.

use pgvector::HalfVector;

use super::schema;
use super::server::{BUILDING, LONG, Server};
use crate::error::store::Result;
use crate::model::Model;
use crate::store::slots::{Job, Key, key_of};
use crate::vectors::Row;

/// How long a claim outlives a worker that hangs. One whose connection has ended holds none.
const CLAIM: &str = "2 minutes";
/// What a row takes while its graph is built, beside its values, and the most megabytes to ask for.
const GRAPH_BYTES: usize = 900;
const MAX_BUILD_MB: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Partition<'a> {
    pub server: &'a Server,
    /// The collection's id.
    pub id: i64,
}

impl Partition<'_> {
    pub fn vectors(self) -> String {
        format!("notegraph.vectors_{:x}", self.id)
    }

    fn queue(self) -> String {
        format!("notegraph.queue_{:x}", self.id)
    }

    /// Whether it has been [published](Self::publish) as this shard, and still has its tables.
    pub async fn exists_as(self, shard: &str) -> Result<bool> {
        let sql = "SELECT FROM notegraph.collections WHERE id = $1 AND shard = $2 \
                   AND to_regclass($3) IS NOT NULL AND to_regclass($4) IS NOT NULL";
        let (vectors, queue) = (self.vectors(), self.queue());
        let ask = self.server.run(LONG, async |client| {
            client
                .query_opt(sql, &[&self.id, &shard, &vectors, &queue])
                .await
        });
        Ok(ask.await?.is_some())
    }

    /// Makes the tables that are missing. Texts are bytes, which suit any database's encoding. A row's
    /// values stand twice: as floats for the graph, and as the bytes that readers fetch in half the time.
    pub async fn create(self, dimensions: usize) -> Result<()> {
        let (vectors, queue, id, lock) = (self.vectors(), self.queue(), self.id, schema::LOCK);
        self.script(&format!(
            "{lock};
             CREATE TABLE IF NOT EXISTS {vectors} (
                 slot int PRIMARY KEY, key bigint NOT NULL, scale real NOT NULL,
                 bytes bytea NOT NULL CHECK (length(bytes) = {dimensions}),
                 embedding halfvec({dimensions}) NOT NULL) WITH (toast_tuple_target = 8160);
             CREATE TABLE IF NOT EXISTS {queue} (
                 slot int PRIMARY KEY, key bigint NOT NULL, priority bigint NOT NULL, text bytea NOT NULL,
                 claimant bigint, backend int, claimed timestamptz);
             CREATE INDEX IF NOT EXISTS queue_{id:x}_order ON {queue} (priority)"
        ))
        .await
    }

    /// Builds the graph over the `rows` that it has been filled with, and lists it for workers.
    pub async fn publish(self, shard: &str, vault: &str, model: &Model, rows: usize) -> Result<()> {
        let (vectors, id) = (self.vectors(), self.id);
        let megabytes = ((rows * (model.centre.len() * 2 + GRAPH_BYTES)) >> 20).min(MAX_BUILD_MB);
        // Unit vectors have the same order by distance as by cosine, and distance ignores the centre.
        // A parallel build would need that memory shared, of which containers allow little.
        let build = format!(
            "SELECT set_config('maintenance_work_mem', greatest(setting::bigint, {megabytes} * 1024)::text, true)
                 FROM pg_settings WHERE name = 'maintenance_work_mem';
             SET LOCAL max_parallel_maintenance_workers = 0;
             CREATE INDEX IF NOT EXISTS vectors_{id:x}_graph ON {vectors} USING hnsw (embedding halfvec_l2_ops)"
        );
        let list = "INSERT INTO notegraph.collections VALUES ($1, $2, $3, $4, $5) \
                    ON CONFLICT (id) DO UPDATE SET shard = $2";
        let vault = vault.escape_default().to_string();
        let publish = self.server.run(BUILDING, async |client| {
            client.batch_execute(&build).await?;
            client
                .execute(list, &[&id, &shard, &vault, &model.id, &model.centre])
                .await
        });
        publish.await.map(drop)
    }

    pub async fn discard(self) -> Result<()> {
        let (vectors, queue, id) = (self.vectors(), self.queue(), self.id);
        let sql = format!(
            "DELETE FROM notegraph.collections WHERE id = {id}; DROP TABLE IF EXISTS {queue}, {vectors}"
        );
        self.script(&sql).await
    }

    /// Queues texts, in place of whatever their slots held.
    pub async fn send(self, jobs: Vec<&Job>) -> Result<()> {
        let sql = format!(
            "WITH replaced AS (DELETE FROM {} WHERE slot = ANY($1))
             INSERT INTO {} SELECT * FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::bytea[])
             ON CONFLICT (slot) DO UPDATE SET key = excluded.key, text = excluded.text, claimant = NULL",
            self.vectors(),
            self.queue()
        );
        let (slots, keys): (Vec<_>, Vec<_>) = jobs
            .iter()
            .map(|job| (job.slot as i32, key_of(&job.text)))
            .unzip();
        let (priorities, texts): (Vec<_>, Vec<_>) = jobs
            .iter()
            .map(|job| (job.priority, job.text.as_bytes()))
            .unzip();
        let send = async |client: &tokio_postgres::Client| {
            client
                .execute(&sql, &[&slots, &keys, &priorities, &texts])
                .await
        };
        self.server.run(LONG, send).await.map(drop)
    }

    /// Removes texts and vectors. The queue goes first: that waits for a worker that is storing one of them.
    pub async fn remove(self, slots: Vec<i32>) -> Result<()> {
        for table in [self.queue(), self.vectors()] {
            let sql = format!("DELETE FROM {table} WHERE slot = ANY($1)");
            self.server
                .run(LONG, async |client| client.execute(&sql, &[&slots]).await)
                .await?;
        }
        Ok(())
    }

    /// Takes up to `most` texts that nobody else is working on. A `claimant` works on one batch at a
    /// time, so what it took before and did not finish is free again.
    pub async fn claim(
        self,
        claimant: i64,
        among: Option<Vec<i32>>,
        most: usize,
    ) -> Result<Vec<Job>> {
        let queue = self.queue();
        let sql = format!(
            "UPDATE {queue} SET claimant = $1, backend = pg_backend_pid(), claimed = now() WHERE slot = ANY(ARRAY(
                 SELECT slot FROM {queue}
                 WHERE ($2::int[] IS NULL OR slot = ANY($2))
                     AND (claimant IS NULL OR claimant = $1 OR claimed < now() - interval '{CLAIM}'
                         OR backend NOT IN (SELECT pid FROM pg_stat_activity))
                 ORDER BY priority DESC LIMIT $3 FOR UPDATE SKIP LOCKED))
             RETURNING slot, priority, text"
        );
        let claim = self.server.run(LONG, async |client| {
            client
                .query(&sql, &[&claimant, &among, &(most as i64)])
                .await
        });
        let job = |row: &tokio_postgres::Row| Job {
            slot: row.get::<_, i32>(0) as u32,
            priority: row.get(1),
            text: String::from_utf8_lossy(row.get(2)).into_owned(),
        };
        Ok(claim.await?.iter().map(job).collect())
    }

    pub async fn give_back(self, jobs: Vec<&Job>) -> Result<()> {
        let sql = format!(
            "UPDATE {} SET claimant = NULL WHERE slot = ANY($1)",
            self.queue()
        );
        let slots: Vec<_> = jobs.iter().map(|job| job.slot as i32).collect();
        self.server
            .run(LONG, async |client| client.execute(&sql, &[&slots]).await)
            .await
            .map(drop)
    }

    /// Swaps the texts that are still queued for their rows.
    pub async fn finish(self, done: Vec<(&Job, &Row<'_>)>) -> Result<()> {
        let source = format!(
            "DELETE FROM {} AS queue USING {MADE}
             WHERE queue.slot = ANY($1) AND queue.slot = made.slot AND queue.key = made.key RETURNING made.*",
            self.queue()
        );
        self.store(
            &source,
            done.into_iter()
                .map(|(job, row)| (job.slot, key_of(&job.text), row)),
        )
        .await
    }

    pub async fn put(self, rows: Vec<&(u32, Key, Row<'_>)>) -> Result<()> {
        self.store(
            &format!("SELECT * FROM {MADE}"),
            rows.into_iter().map(|(slot, key, row)| (*slot, *key, row)),
        )
        .await
    }

    /// How many texts wait.
    pub async fn waiting(self) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM {}", self.queue());
        let count = self
            .server
            .run(LONG, async |client| client.query_one(&sql, &[]).await)
            .await?;
        Ok(count.get::<_, i64>(0) as usize)
    }

    /// Every slot that has a text or a vector here, at one moment.
    pub async fn contents(self) -> Result<Vec<(u32, Key)>> {
        let sql = format!(
            "SELECT slot, key FROM {} UNION ALL SELECT slot, key FROM {}",
            self.queue(),
            self.vectors()
        );
        let list = self.server.run(BUILDING, async |client| {
            use futures::TryStreamExt;
            let rows = client.query_raw(&sql, [0; 0]).await?;
            rows.map_ok(|row| (row.get::<_, i32>(0) as u32, row.get(1)))
                .try_collect()
                .await
        });
        list.await
    }

    /// Stores what the statement `source` gives of [`MADE`].
    async fn store<'r>(
        self,
        source: &str,
        rows: impl Iterator<Item = (u32, Key, &'r Row<'r>)>,
    ) -> Result<()> {
        let sql = format!(
            "WITH source AS ({source}) INSERT INTO {} SELECT * FROM source ON CONFLICT (slot) DO UPDATE
             SET key = excluded.key, scale = excluded.scale, bytes = excluded.bytes, embedding = excluded.embedding",
            self.vectors()
        );
        let (slots, keys, scales, bytes, embeddings): (Vec<_>, Vec<_>, Vec<_>, Vec<&[u8]>, Vec<_>) =
            rows.map(|(slot, key, row)| {
                (
                    slot as i32,
                    key,
                    row.scale,
                    bytemuck::cast_slice(&row.values),
                    halves(row.offset()),
                )
            })
            .collect();
        let store = self.server.run(LONG, async |client| {
            client
                .execute(&sql, &[&slots, &keys, &scales, &bytes, &embeddings])
                .await
        });
        store.await.map(drop)
    }

    async fn script(self, sql: &str) -> Result<()> {
        self.server
            .run(LONG, async |client| client.batch_execute(sql).await)
            .await
    }
}

/// The rows that a statement is given.
const MADE: &str = "unnest($1::int[], $2::bigint[], $3::real[], $4::bytea[], $5::halfvec[]) \
     AS made (slot, key, scale, bytes, embedding)";

pub(super) fn halves(values: impl Iterator<Item = f32>) -> HalfVector {
    HalfVector::from_f32_slice(&values.collect::<Vec<_>>())
}
