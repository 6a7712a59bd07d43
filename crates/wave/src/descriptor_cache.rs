//! A small cache of decoded descriptors.

/// The most descriptors that are kept.
const CAPACITY: usize = 16;

/// Raw descriptors of `WORDS` words with their decoded forms, the latest to be decoded first.
#[derive(Clone, Debug)]
pub(crate) struct DescriptorCache<const WORDS: usize, T>(Vec<([u32; WORDS], T)>);

impl<const WORDS: usize, T> Default for DescriptorCache<WORDS, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<const WORDS: usize, T> DescriptorCache<WORDS, T> {
    #[inline]
    pub(crate) fn get_or_decode<E>(
        &mut self,
        words: [u32; WORDS],
        decode: impl FnOnce() -> Result<T, E>,
    ) -> Result<&T, E> {
        if let Some(index) = self.0.iter().position(|known| known.0 == words) {
            return Ok(&self.0[index].1);
        }
        self.0.truncate(CAPACITY - 1);
        Ok(&self.0.insert_mut(0, (words, decode()?)).1)
    }
}
