//! Reads vectors from the database, and has each shard find its nearest ones.
//!
//! The database knows slots and no notes. Which note a slot belongs to is read from this machine's
//! catalog, and no slot is used twice in a collection, so a replica that lags cannot bring a note back.

use std::sync::{Arc, RwLock};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::partition::{Partition, halves};
use super::server::{BRIEF, LONG};
use super::shards::Shards;
use crate::error::Result;
use crate::model::Model;
use crate::note::{NoteId, NoteMeta};
use crate::vectors::{Reader, Row, Search, keep_best, minus};

/// How many rows can be compared in the time of one unfiltered walk through a graph. A walk takes
/// longer by the share of rows that a filter turns away.
const ROWS_PER_WALK: usize = 5_000;
/// The most rows to ask a shard for, when the nearest all belong to a few notes.
const MAX_ROWS: usize = 50_000;
/// How many more notes than asked for are scored exactly, since the database rounds in another way.
const SPARE_NOTES: usize = 8;

/// The rows that one question has needed so far.
pub(super) struct Fetched {
    pub model: Arc<Model>,
    pub shards: Arc<Shards>,
    pub current: bool,
    pub rows: RwLock<FxHashMap<u32, Option<Row<'static>>>>,
}

impl Reader for Fetched {
    fn fetch(&self, notes: &mut dyn Iterator<Item = &NoteMeta>) -> Result<()> {
        let mut rows = self.rows.write().expect("no panic while fetching");
        let parts = self.shards.split_slots(
            notes
                .flat_map(NoteMeta::slots)
                .filter(|slot| !rows.contains_key(slot)),
        );
        let found = self.shards.read(self.current, &parts, async |partition, slots| {
            // The subquery keeps the planner from weighing each slot.
            let table = partition.vectors();
            let sql =
                format!("SELECT slot, scale, bytes FROM {table} WHERE slot = ANY((SELECT $1::int[])::int[])");
            partition.server.run(self.patience(), async |client| client.query(&sql, &[&slots]).await).await
        })?;
        rows.extend(parts.iter().flatten().map(|&slot| (slot as u32, None)));
        for row in found.iter().flatten() {
            let values = bytemuck::cast_slice::<u8, i8>(row.get(2)).to_vec().into();
            rows.insert(
                row.get::<_, i32>(0) as u32,
                Some(Row {
                    values,
                    scale: row.get(1),
                }),
            );
        }
        Ok(())
    }

    fn row(&self, slot: u32) -> Option<Row<'_>> {
        self.rows
            .read()
            .expect("no panic while fetching")
            .get(&slot)?
            .clone()
    }

    fn nearest(&self, search: &Search) -> Result<Vec<(NoteId, f32)>> {
        let mut closest = self.closest(search)?;
        keep_best(&mut closest, search.most + SPARE_NOTES);
        let closest = || {
            closest
                .iter()
                .filter_map(|&(id, _)| search.catalog.note(id))
        };
        self.fetch(&mut closest())?;
        let best = |note: &NoteMeta| {
            let scores = note
                .slots()
                .filter_map(|slot| Some(search.probe.score(&self.row(slot)?)));
            Some((note.id, scores.reduce(f32::max)?))
        };
        Ok(closest().filter_map(best).collect())
    }
}

/// How a shard picks the rows that may be found.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// It compares each of the listed slots.
    Exact,
    /// It walks its graph, past the slots that a bitmap lacks.
    Filtered,
    /// It walks its graph.
    Open,
}

impl Fetched {
    /// At least the `most` closest notes, each with its distance negated.
    fn closest(&self, search: &Search) -> Result<Vec<(NoteId, f32)>> {
        let (catalog, all) = (search.catalog, search.catalog.passage_count());
        let allowed = (0..catalog.id_limit() as NoteId)
            .filter(|&id| catalog.note(id).is_some() && (search.allowed)(id))
            .count();
        let passing = all * allowed / catalog.len().max(1);
        let are_few = passing.pow(2) <= ROWS_PER_WALK * self.shards.len() * all;
        let mut way = match search.exact.unwrap_or(are_few) {
            true => Way::Exact,
            false if allowed < catalog.len() => Way::Filtered,
            false => Way::Open,
        };
        let parts = match way {
            // Every shard is asked, and its part is not looked at.
            Way::Open => vec![vec![0]; self.shards.len()],
            _ => self
                .shards
                .split_slots(search.owners.slots().filter(|&slot| search.wants(slot))),
        };
        let mut limit =
            if way == Way::Exact { 10 } else { 3 } * search.most / self.shards.len() + 50;
        let query = minus(&search.probe.vector, &self.model.centre);
        loop {
            let ask = async |partition: Partition<'_>, slots: &[i32]| {
                self.ask(partition, &query, way, slots, limit).await
            };
            let answers = self.shards.read(self.current, &parts, ask)?;
            // Beyond the last row of a shard that had more, the list has gaps.
            let full = answers.iter().filter(|rows| rows.len() == limit);
            let reach = full
                .map(|rows| rows.iter().fold(0.0, |far, row| row.1.max(far)))
                .reduce(f32::min);
            let rows = answers
                .into_iter()
                .flatten()
                .filter(|row| reach.is_none_or(|reach| row.1 <= reach));
            let found = search.best_by_note(rows.map(|(slot, distance)| (slot, -distance)));
            match reach {
                _ if found.len() >= search.most.min(allowed) => return Ok(found),
                Some(_) if limit < MAX_ROWS => limit = MAX_ROWS.min(limit * 4),
                // The walk gave up, as it does when all that passes lies far from the query.
                None if way == Way::Filtered => way = Way::Exact,
                _ => return Ok(found),
            }
        }
    }

    /// The `limit` slots of one shard that are nearest to `query`, with their distances.
    async fn ask(
        &self,
        partition: Partition<'_>,
        query: &[f32],
        way: Way,
        slots: &[i32],
        limit: usize,
    ) -> crate::error::store::Result<Vec<(u32, f32)>> {
        let (query, shards) = (halves(query.iter().copied()), self.shards.len());
        let bits = (way == Way::Filtered).then(|| bitmap(slots, shards));
        let (test, order, passing): (_, _, &(dyn tokio_postgres::types::ToSql + Sync)) = match way {
            Way::Exact => (
                "slot = ANY((SELECT $2::int[])::int[])".to_owned(),
                "2",
                &slots,
            ),
            _ => {
                let bit = format!(
                    "CASE WHEN slot / {shards} / 8 < length($2) THEN get_bit($2, slot / {shards}) = 1 END"
                );
                (
                    format!("$2::bytea IS NULL OR {bit}"),
                    "embedding <-> $1",
                    &bits,
                )
            }
        };
        // The graph serves the bare operator alone, and not its value as a `real`.
        let table = partition.vectors();
        let sql = format!(
            "SELECT slot, (embedding <-> $1)::real FROM {table} WHERE {test} ORDER BY {order} LIMIT {limit}"
        );
        let rows = partition
            .server
            .run(self.patience(), async |client| {
                client.query(&sql, &[&query, passing]).await
            })
            .await?;
        Ok(rows
            .iter()
            .map(|row| (row.get::<_, i32>(0) as u32, row.get(1)))
            .collect())
    }

    fn patience(&self) -> Duration {
        if self.current { LONG } else { BRIEF }
    }
}

/// One bit for each slot of a shard, in the order of PostgreSQL's `get_bit`.
fn bitmap(slots: &[i32], shards: usize) -> Vec<u8> {
    let places = slots.iter().map(|&slot| slot as usize / shards);
    let mut bits = vec![0; places.clone().max().unwrap_or(0) / 8 + 1];
    places.for_each(|place| bits[place / 8] |= 1 << (place % 8));
    bits
}
