//! A function in a form that the reducer can edit and print again.

mod edit;
mod loops;
mod print;

pub use self::edit::{Edit, EditableFunction};
