//! Memory, descriptors, formats, texture sampling and approximated functions.
//!
//! Internal to `quadwave`: nothing here is a stable API.
