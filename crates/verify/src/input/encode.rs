//! The bytes of IR values in memory.

use quadwave_ir::{Scalar, Type};

/// The bytes of a value in memory.
pub(crate) fn in_memory(value_type: &Type, mut scalars: &[Scalar]) -> Vec<u8> {
    let mut bytes = vec![0; value_type.size() as usize];
    for (leaf, offset) in value_type.leaves() {
        let words = leaf.to_words(&scalars[..leaf.count()]);
        let packed = words.iter().flat_map(|word| (word.bits as u32).to_le_bytes());
        bytes[offset as usize..].iter_mut().zip(packed).for_each(|(byte, value)| *byte = value);
        scalars = &scalars[leaf.count()..];
    }
    bytes
}
