//! The GPU's address space, snapshots of it, and logs of the pages that are accessed.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod contents;
mod fault;
mod layout;
mod page_log;
mod pages;
mod region;
mod snapshot;
mod space;
mod tracking;

pub use contents::{Contents, ramp};
pub use fault::{Fault, FaultCause, MapError, Neighbour};
pub use layout::{ADDRESS_MASK, PRIVATE_APERTURE, SHARED_APERTURE};
pub use page_log::AccessedPage;
pub use pages::{PAGE_BYTES, Page, Pages};
pub use region::{Access, Region};
pub use snapshot::{Snapshot, SnapshotRegion, View};
pub use space::AddressSpace;
pub use tracking::{TrackedSpace, UsedStorage};
