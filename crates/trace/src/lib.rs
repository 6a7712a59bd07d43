//! Recording a wave, and working out afterwards what each lane was doing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod activity;
mod code;
mod cross_lane;
pub mod halves;
mod loops;
mod masks;
mod recorder;
mod recording;
mod roles;
mod slice;
mod step;

pub use code::Code;
pub use cross_lane::{CrossLaneKind, CrossLaneRead, cross_lane_reads};
pub use loops::{Loop, Trip};
pub use masks::{MaskTracker, Mode, StepId};
pub use recorder::{Recorder, Retention};
pub use recording::Recording;
pub use roles::{Discard, Role, Roles};
pub use slice::deciding_steps;
pub use step::{RegisterSample, Step};
