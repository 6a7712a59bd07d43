//! Stands in for what a listing lacks: outside functions and variables, and the instructions of
//! inline assembly that is only a comment. Their values are constants that the reference is told
//! too, and what the code passes to them is observed.

pub(crate) mod amend;
pub(crate) mod boundary;
pub(crate) mod labels;
pub(crate) mod template;
