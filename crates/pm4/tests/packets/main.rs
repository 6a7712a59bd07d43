//! Packet streams that are written by hand, as a driver would write them. Opcodes and register
//! addresses are spelt as numbers, so that these tests also check the crate's own tables.

mod compute;
mod damage;
mod draws;
mod flow;
mod queries;
mod queue;
mod raster;
mod scene;
mod state;
mod stream;
mod transfers;
