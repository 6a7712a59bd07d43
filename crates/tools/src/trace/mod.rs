//! Watching one wave, lane by lane.

mod options;
mod page;
mod paging;
mod record;
mod registers;
mod render;
mod row_builder;
mod rows;
mod tracer;
mod why;

pub use self::options::TraceOptions;
pub use self::page::Trace;
pub use self::paging::trace_in_pages;
pub use self::record::record_wave;
pub(crate) use self::record::{AT_ONCE, pixels, record};
pub(crate) use self::registers::shown_name;
pub(crate) use self::row_builder::RowBuilder;
pub use self::rows::TraceRow;
pub use self::tracer::trace;
pub use self::why::{Explanation, explain};
