//! The validator, fuzzer and reducer.
//!
//! Internal to `quadwave`: nothing here is a stable API.
