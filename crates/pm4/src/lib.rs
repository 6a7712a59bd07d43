//! The command processor.
//!
//! Internal to `quadwave`: nothing here is a stable API.
