//! Scenario files and bare shaders.
//!
//! Internal to `quadwave`: nothing here is a stable API.
