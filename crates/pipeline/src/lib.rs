//! Launching waves for draws and dispatches.
//!
//! Internal to `quadwave`: nothing here is a stable API.
