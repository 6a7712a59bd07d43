//! The ioctls, from a process that is only a byte array, on hardware with a toy packet format.

#![cfg(target_os = "linux")]

mod buffers;
mod damage;
mod queues;
mod rig;
mod syncobjs;
