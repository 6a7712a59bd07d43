//! A wave and quad simulator for AMD GPUs.
