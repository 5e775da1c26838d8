//! A collection across its servers. A slot belongs to the shard that its remainder names.

use futures::future::join_all;

use super::address::Addresses;
use super::partition::Partition;
use super::server::{Server, wait};
use crate::error::store::Result;

struct Shard {
    primary: Server,
    replicas: Vec<Server>,
}

pub(super) struct Shards {
    shards: Vec<Shard>,
    id: i64,
}

impl Shards {
    pub fn new(addresses: &Addresses, id: i64) -> Self {
        let shards = addresses
            .0
            .iter()
            .cloned()
            .map(|(primary, replicas)| Shard {
                primary: Server::new(primary),
                replicas: replicas.into_iter().map(Server::new).collect(),
            });
        Self {
            shards: shards.collect(),
            id,
        }
    }

    pub fn len(&self) -> usize {
        self.shards.len()
    }

    /// Sorts `items` by the shard of their slot.
    pub fn split<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        slot: impl Fn(&T) -> u32,
    ) -> Vec<Vec<T>> {
        let mut parts: Vec<Vec<T>> = self.shards.iter().map(|_| Vec::new()).collect();
        items
            .into_iter()
            .for_each(|item| parts[slot(&item) as usize % self.len()].push(item));
        parts
    }

    /// Sorts slots by their shard, as the database's integers.
    pub fn split_slots(&self, slots: impl IntoIterator<Item = u32>) -> Vec<Vec<i32>> {
        self.split(slots.into_iter().map(|slot| slot as i32), |slot| {
            *slot as u32
        })
    }

    /// Runs `work` on all primaries at once, each with its place among them as "1/2".
    pub fn each<T>(&self, work: impl AsyncFn(Partition, &str) -> Result<T>) -> Result<Vec<T>> {
        let places = (1..).map(|place| vec![format!("{place}/{}", self.len())]);
        self.each_with(places, async |partition, place| {
            work(partition, &place[0]).await
        })
    }

    /// Runs `work` at once on the primaries whose part is not empty. One that fails does not stop the others.
    pub fn each_with<I, T>(
        &self,
        parts: impl IntoIterator<Item = Vec<I>>,
        work: impl AsyncFn(Partition, Vec<I>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let busy = self
            .shards
            .iter()
            .zip(parts)
            .filter(|(_, part)| !part.is_empty());
        let running = busy.map(|(shard, part)| {
            work(
                Partition {
                    server: &shard.primary,
                    id: self.id,
                },
                part,
            )
        });
        wait(join_all(running)).into_iter().collect()
    }

    /// Like [`each_with`](Self::each_with), but unless the answer must be `current` a replica is asked
    /// first, and the primary only if that fails.
    pub fn read<I, T>(
        &self,
        current: bool,
        parts: &[Vec<I>],
        work: impl AsyncFn(Partition, &[I]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let ask = async |(shard, part): (&Shard, &Vec<I>)| {
            if let Some(server) = fastrand::choice(&shard.replicas).filter(|_| !current)
                && let Ok(answer) = work(
                    Partition {
                        server,
                        id: self.id,
                    },
                    part,
                )
                .await
            {
                return Ok(answer);
            }
            work(
                Partition {
                    server: &shard.primary,
                    id: self.id,
                },
                part,
            )
            .await
        };
        let busy = self
            .shards
            .iter()
            .zip(parts)
            .filter(|(_, part)| !part.is_empty());
        wait(join_all(busy.map(&ask))).into_iter().collect()
    }
}
