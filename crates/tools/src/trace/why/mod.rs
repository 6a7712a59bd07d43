//! Explains how one pixel got its colour.

mod explainer;
mod explanation;
mod fate;
mod outline;
mod summary;

pub use self::explainer::{explain, explain_draws};
pub use self::explanation::Explanation;
