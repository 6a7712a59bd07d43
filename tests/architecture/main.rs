//! Holds the source tree to the rules of `docs/architecture.md`.

mod crate_order;
mod imports;
mod workspace;
