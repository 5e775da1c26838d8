//! The index against changing vaults, with an embedder that records what it is given.

mod freshness;
mod generations;
mod hiding;
mod history;
mod prose;
mod recovery;
mod upgrade;
mod vectors;
