//! Traces one wave.
