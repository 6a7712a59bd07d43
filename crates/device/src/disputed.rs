//! Results on which the sources disagree.

/// A result under both interpretations of a case on which the sources disagree. `docs/errata.md`
/// lists the cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Disputed<T> {
    /// The result that compilers count on.
    pub primary: T,
    /// The result under the other interpretation.
    pub alternative: T,
}

impl<T: Copy> Disputed<T> {
    /// A result on which both interpretations agree.
    #[inline]
    pub fn settled(value: T) -> Self {
        Self { primary: value, alternative: value }
    }

    /// Applies `convert` to both results.
    #[inline]
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Disputed<U> {
        Disputed { primary: convert(self.primary), alternative: convert(self.alternative) }
    }
}
