//! A run of bytes.

/// A run of bytes. A ramp stays a formula, because it can be as large as its buffer.
#[expect(missing_docs, reason = "the names say it")]
#[derive(Clone, Debug)]
pub enum Contents {
    Bytes(Vec<u8>),
    Ramp { step: u32, count: u32 },
}

impl Contents {
    pub(super) fn of_words(words: &[u32]) -> Self {
        Self::Bytes(bytemuck::cast_slice(words).to_vec())
    }

    /// In bytes.
    pub fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Ramp { count, .. } => 4 * u64::from(*count),
        }
    }

    /// Visits the bytes in order, each stretch with its offset.
    pub fn for_each_chunk(&self, mut visit: impl FnMut(u64, &[u8])) {
        const CHUNK: u32 = 1 << 14;
        match *self {
            Self::Bytes(ref bytes) => visit(0, bytes),
            Self::Ramp { step, count } => {
                let mut room = vec![0; count.min(CHUNK) as usize];
                for first in (0..count).step_by(CHUNK as usize) {
                    let words = &mut room[..(count - first).min(CHUNK) as usize];
                    quadwave_device::ramp(words, first.wrapping_mul(step), step);
                    visit(4 * u64::from(first), bytemuck::cast_slice(words));
                }
            }
        }
    }

    /// All of the bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len() as usize);
        self.for_each_chunk(|_, chunk| bytes.extend_from_slice(chunk));
        bytes
    }
}
