//! Watching one wave, lane by lane.

mod layout;
mod loops;
mod options;
mod page;
mod paging;
mod places;
mod record;
mod registers;
mod render;
mod row_builder;
mod rows;
mod samples;
mod tracer;
mod wave_index;
mod why;

pub use self::options::TraceOptions;
pub use self::page::Trace;
pub use self::paging::trace_in_pages;
pub(crate) use self::places::place;
pub use self::record::record_wave;
pub(crate) use self::record::{AT_ONCE, KEPT_STEPS, record};
pub(crate) use self::registers::shown_name;
pub(crate) use self::row_builder::RowBuilder;
pub use self::rows::TraceRow;
pub(crate) use self::samples::LaneSamples;
pub use self::tracer::trace;
pub(crate) use self::wave_index::{StageWaves, lane_at};
pub use self::why::{Explanation, explain, explain_draws};
