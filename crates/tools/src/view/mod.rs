//! The frame debugger: a page of HTML, and the [parts](part::Part) of JSON that it reads.
//!
//! An offline page holds some parts, and a served page asks for any. The user's text reaches a page
//! only as JSON, and the scripts in `web` put that only into text nodes.

mod accesses;
mod costs;
mod group;
mod html;
mod image;
mod launch;
mod listing;
mod marks;
mod offline;
mod operands;
mod packing;
mod part;
mod problems;
mod steps;
mod subject;
mod survey;
mod viewer;

pub use self::subject::{LaunchEntry, Launches, Subject};
pub use self::viewer::Viewer;
