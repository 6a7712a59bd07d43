//! The shadow of a workgroup's LDS.

use crate::finding::TaintOrigin;

/// Which 32-bit words of a workgroup's LDS are unset or poisoned.
#[derive(Default)]
pub(crate) struct LdsShadow {
    /// Indexed by word. Words past the end were never written.
    words: Vec<LdsWord>,
    /// The launch is guessed and may lack the waves that write LDS, so unset words count as set.
    is_trusted: bool,
    /// A word that nothing wrote was read, and passed only because of `is_trusted`.
    pub trusted_unset: bool,
    /// The bytes allocated. A store past them is dropped, and a load gives zero.
    pub size: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LdsWord {
    Unset,
    Clean,
    Tainted(TaintOrigin),
}

impl LdsShadow {
    /// The most words that LDS has.
    const WORDS: usize = 1 << 14;

    /// Resets the shadow for a new workgroup, in which only the byte ranges of `preset` are
    /// defined.
    pub(crate) fn launch(&mut self, preset: &[std::ops::Range<u32>], is_trusted: bool) {
        self.words.clear();
        (self.is_trusted, self.trusted_unset) = (is_trusted, false);
        preset
            .iter()
            .flat_map(|bytes| bytes.start / 4..bytes.end.div_ceil(4))
            .for_each(|word| self.set(word as usize, LdsWord::Clean));
    }

    #[inline]
    pub(super) fn set(&mut self, index: usize, word: LdsWord) {
        if index >= self.words.len() && index < Self::WORDS {
            self.words.resize(index + 1, LdsWord::Unset);
        }
        self.words.get_mut(index).into_iter().for_each(|old| *old = word);
    }

    /// Why the word at `index` is poisoned for the instruction `reader`, if it is.
    #[inline]
    pub(super) fn load(&mut self, index: usize, reader: usize) -> Option<TaintOrigin> {
        match self.words.get(index).unwrap_or(&LdsWord::Unset) {
            LdsWord::Clean => None,
            _ if 4 * index >= self.size as usize => None,
            LdsWord::Unset if self.is_trusted => {
                self.trusted_unset = true;
                None
            }
            LdsWord::Unset => Some(TaintOrigin::UnsetLds(reader)),
            LdsWord::Tainted(origin) => Some(*origin),
        }
    }
}
