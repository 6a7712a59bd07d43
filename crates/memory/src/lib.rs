//! The GPU's address space.
//!
//! Internal to `quadwave`: nothing here is a stable API.
