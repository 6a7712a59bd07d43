//! A short list that is walked without a branch.

/// A list that is padded with harmless items to its usual length. Waves take turns, so the host's
/// branch predictor could not guess the length of a plain loop.
#[derive(Clone, Debug)]
pub(crate) struct Padded<T, const USUAL: usize> {
    usual: [T; USUAL],
    rest: Box<[T]>,
}

impl<T: Copy, const USUAL: usize> Padded<T, USUAL> {
    pub(crate) fn new(items: impl IntoIterator<Item = T>, padding: T) -> Self {
        let mut items = items.into_iter().fuse();
        let usual = std::array::from_fn(|_| items.next().unwrap_or(padding));
        Self { usual, rest: items.collect() }
    }

    #[inline(always)]
    pub(crate) fn each(&self, mut visit: impl FnMut(T)) {
        for &item in &self.usual {
            visit(item);
        }
        if !self.rest.is_empty() {
            std::hint::cold_path();
            self.rest.iter().copied().for_each(visit);
        }
    }
}
