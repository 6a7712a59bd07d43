//! Diagnostics and verdicts.
//!
//! Internal to `quadwave`: nothing here is a stable API.
