//! The vertex stage: from indices, through NGG groups, to shaded primitives.

mod assembly;
mod exports;
mod groups;
mod registers;
pub(crate) mod stage;
