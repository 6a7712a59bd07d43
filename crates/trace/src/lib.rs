//! Recording a wave, and working out afterwards what each lane was doing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod cross_lane;
mod masks;
mod record;
mod roles;
mod slice;

pub use cross_lane::{CrossLaneKind, CrossLaneRead, cross_lane_reads};
pub use masks::{MaskTracker, Mode, StepId};
pub use record::{Recorder, Recording, RegisterSample, Retention, Step};
pub use roles::{Discard, Role, Roles};
pub use slice::deciding_steps;
