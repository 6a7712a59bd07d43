//! The reference interpreter, which defines what each lane of a wave computes. It has no EXEC
//! register and no mode switches: helper lanes run everything, and differ from live lanes only in
//! having no side effects.

mod aliasing;
mod arithmetic;
mod attributes;
mod buffer;
mod bulk;
mod calls;
mod control;
mod cross_lane;
mod fat_pointer;
mod float;
mod frame;
mod ieee;
mod image;
mod implicit;
mod intel;
pub(crate) mod lane_mask;
pub(crate) mod launch;
mod mask;
mod matrix;
mod memory;
pub(crate) mod meter;
mod objects;
mod order_log;
pub(crate) mod outcome;
mod pixel;
mod plain;
mod pointer;
mod predicate;
mod races;
mod special;
pub(crate) mod state;
mod steering;
pub(crate) mod step;
mod storage;
mod waves;
