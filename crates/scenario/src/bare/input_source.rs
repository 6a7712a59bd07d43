//! Names an input word by how the code reaches it.

/// Where an input word comes from: an SGPR, or a word behind a pointer that is an input itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InputSource {
    pub pointer: Option<Box<InputSource>>,
    /// The SGPR's number, or the word's.
    pub index: u32,
}

impl InputSource {
    pub(super) fn sgpr(index: u32) -> Self {
        Self { pointer: None, index }
    }

    /// The word that lies this many words further on, in the same place.
    pub(super) fn moved(&self, words: i64) -> Option<Self> {
        Some(Self { index: (i64::from(self.index) + words).try_into().ok()?, ..self.clone() })
    }
}
