//! What each scalar and vector arithmetic operation computes.
//!
//! Internal to `quadwave`: nothing here is a stable API.
