//! Operations, and what each one does, as typed data.
//!
//! `cargo xtask tables` writes `generated.rs`. The other files define its vocabulary.

pub(crate) mod alu;
pub(crate) mod class;
pub(crate) mod control;
pub(crate) mod data_type;
#[rustfmt::skip]
pub(crate) mod generated;
pub(crate) mod info;
pub(crate) mod lookup;
pub(crate) mod memory;
