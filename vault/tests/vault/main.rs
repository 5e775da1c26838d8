//! The crate's promises, tried on real folders.

mod fixture;
mod hiding;
mod limits;
mod parsing;
mod resolving;
mod scanning;
mod slips;
