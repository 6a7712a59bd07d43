//! Recording a wave, and working out afterwards what each lane was doing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod crossing;
mod masks;
mod record;
mod roles;
mod slice;

pub use crossing::{Crossing, CrossingKind, crossings};
pub use masks::{Masks, Mode, Moment};
pub use record::{Keeping, Recorder, Recording, Sample, Step};
pub use roles::{Death, Role, Roles};
pub use slice::deciding_steps;
