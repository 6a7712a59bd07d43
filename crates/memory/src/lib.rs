//! The GPU's address space, and snapshots of it.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod contents;
mod fault;
mod layout;
mod pages;
mod region;
mod snapshot;
mod space;

pub use contents::{Contents, ramp};
pub use fault::{Fault, FaultCause, MapError, Neighbour};
pub use layout::{ADDRESS_MASK, PRIVATE_APERTURE, SHARED_APERTURE};
pub use pages::Pages;
pub use region::{Access, Region};
pub use snapshot::{Snapshot, SnapshotRegion};
pub use space::AddressSpace;
