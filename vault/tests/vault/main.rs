//! The crate's promises, tried on real folders.

mod editing;
mod fixture;
mod guarding;
mod hiding;
mod limits;
mod moving;
mod parsing;
mod properties;
mod references;
mod resolving;
mod scanning;
mod slips;
mod undoing;
