//! The code that runs inside the user's program.
//!
//! `libc` and `hooks` hold all of its `unsafe`: the first calls the C library, and the second is
//! called in its place.

mod call;
mod hooks;
mod libc;
mod paths;
