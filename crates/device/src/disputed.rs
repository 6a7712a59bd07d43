//! Results on which the sources disagree.

/// A result under each of the two readings that the errata list for its case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Disputed<T> {
    /// The first reading.
    pub primary: T,
    /// The other reading.
    pub alternative: T,
}

impl<T: Copy> Disputed<T> {
    /// A result that both readings give.
    #[inline]
    pub fn settled(value: T) -> Self {
        Self { primary: value, alternative: value }
    }

    /// Applies `convert` to both readings.
    #[inline]
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Disputed<U> {
        Disputed { primary: convert(self.primary), alternative: convert(self.alternative) }
    }
}
