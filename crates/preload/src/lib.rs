//! The library that `quadwave exec` loads into a program, to stand between it and the kernel.
//!
//! The library redirects the GPU's paths to a folder, and forwards calls on the GPU's files to
//! `quadwave exec`. It keeps no state and starts no thread, so the program may fork or crash at
//! any time. It knows nothing of what an ioctl means.
//!
//! This crate is compiled twice. The build script makes the shared library, with
//! `cfg(shared_library)` and without `std`. Cargo's own build embeds that file as [`LIBRARY`]. A
//! test build also compiles the library's code, without exporting it, so that it is linted.
//!
//! Internal to `quadwave`: nothing here is a stable API.

#![no_std]

#[cfg(any(shared_library, all(test, supported)))]
#[cfg_attr(test, allow(dead_code, reason = "only the shared library exports the hooks"))]
mod program;
pub mod protocol;

/// The shared library's file, or `None` on a system that it does not support.
#[cfg(not(shared_library))]
pub static LIBRARY: Option<&[u8]> = cfg_select! {
    supported => Some(include_bytes!(concat!(env!("OUT_DIR"), "/library.so"))),
    _ => None,
};
