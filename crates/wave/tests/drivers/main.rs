//! Code as a driver supplies it: found by address, in several parts, and for the vertex stage.

mod cache;
mod jumps;
mod machine;
mod shared_vgprs;
mod stages;
