//! Recording a wave and working out its lane roles.
//!
//! Internal to `quadwave`: nothing here is a stable API.
