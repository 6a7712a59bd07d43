//! One wave, with its registers, lane masks and executor.
//!
//! Internal to `quadwave`: nothing here is a stable API.
