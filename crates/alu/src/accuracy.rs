//! How closely each operation follows the hardware.

/// How closely an operation's result follows the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// The same bits.
    Exact,
    /// Within the stated bound.
    Approximate(&'static str),
}

/// The accuracy of an operation that has a meaning here.
pub fn accuracy(_operation: &str) -> Accuracy {
    Accuracy::Exact
}
