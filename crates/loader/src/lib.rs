//! Shader files to code and its ABI.
//!
//! Internal to `quadwave`: nothing here is a stable API.
