//! Running, checking, tracing, timing and viewing a workload.
//!
//! Internal to `quadwave`: nothing here is a stable API.
