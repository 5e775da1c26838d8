//! The crate's promises, tried on real folders.

mod editing;
mod fixture;
mod guarding;
mod limits;
mod moving;
mod properties;
mod references;
mod restructuring;
mod tags;
mod undoing;
