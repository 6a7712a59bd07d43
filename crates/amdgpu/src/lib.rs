//! The kernel driver's side of the GPU.
//!
//! Internal to `quadwave`: nothing here is a stable API.
