//! Makes a workload from a scenario file or a bare shader, and tests a scenario's expectations.
//!
//! Internal to `quadwave`: nothing here is a stable API.

pub mod bare;
mod check;
mod edit;
mod expect;
mod fields;
mod guesses;
mod input_files;
pub mod limits;
#[expect(missing_docs, reason = "docs/scenarios.md describes each field")]
pub mod model;
#[expect(missing_docs, reason = "docs/scenarios.md describes each name")]
pub mod names;
mod open;
mod options;
mod outline;
pub mod prepare;
mod record;
mod scenario;
mod shader;
pub mod syntax;
mod text;

pub use fields::{Extent, is_default, unique_keys};
pub use guesses::with_guess;
pub use options::Options;
pub use outline::ValuePath;
pub use scenario::{Launched, Scenario};
pub use text::ScenarioText;
