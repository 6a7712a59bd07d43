//! A wave and quad simulator for AMD GPUs.

mod bare;
mod scenario;
mod trace;
