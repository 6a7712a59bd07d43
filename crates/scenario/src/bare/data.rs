//! Reads and changes single words of a guessed scenario's data.

use std::collections::BTreeMap;

use crate::model::{Data, Resource};

pub(crate) type Resources = BTreeMap<String, Resource>;

/// The part of a word of memory that a load takes, and where it puts it in the register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field {
    /// 8, 16 or 32.
    pub bits: u32,
    pub is_signed: bool,
    /// 16 for a `d16_hi` load, otherwise 0.
    pub register_shift: u32,
}

impl Field {
    /// The nearest value to `register` that a load of this field can give: its field's bits,
    /// extended.
    pub(super) fn loaded(self, register: u32) -> u32 {
        let unused = 32 - self.bits;
        let top_aligned = register >> self.register_shift << unused;
        let value = match self.is_signed {
            true => (top_aligned.cast_signed() >> unused).cast_unsigned(),
            false => top_aligned >> unused,
        };
        value << self.register_shift
    }

    /// `word`, changed so that a load at byte `offset` gives `register`.
    pub(super) fn stored(self, word: u32, offset: u32, register: u32) -> u32 {
        let shift = offset % 4 * 8;
        let mask = u32::MAX >> (32 - self.bits) << shift;
        word & !mask | register >> self.register_shift << shift & mask
    }
}

/// The length of an entry, in 32-bit words.
pub(super) fn length(data: &Data, resources: &Resources) -> u32 {
    match data {
        Data::Words(words) => words.len() as u32,
        Data::Floats(floats) => floats.len() as u32,
        Data::Ramp { count, .. } => *count,
        Data::Descriptor(name) if matches!(resources.get(name), Some(Resource::Image(_))) => 8,
        Data::Descriptor(_) => 4,
        Data::Address(_) => 2,
        Data::Address32(_) | Data::PrimMask | Data::File(_) => 1,
    }
}

/// Whether the entry holds plain numbers, and not an address, a descriptor or the primitive mask.
pub(crate) fn is_numeric(data: &Data) -> bool {
    matches!(data, Data::Words(_) | Data::Floats(_) | Data::Ramp { .. })
}

/// Applies `update` to one word of an entry. `None` if there is no such word, or the entry is not
/// numeric.
pub(super) fn set_word(data: &mut Data, index: usize, update: impl Fn(u32) -> u32) -> Option<()> {
    let mut words = match data {
        Data::Words(words) => std::mem::take(words),
        Data::Floats(floats) => floats.iter().map(|float| float.to_bits()).collect(),
        Data::Ramp { step, count } => (0..*count).map(|at| step.wrapping_mul(at)).collect(),
        _ => return None,
    };
    let updated = words.get_mut(index).map(|word| *word = update(*word));
    let floats = words.iter().map(|&word| f32::from_bits(word));
    // A NaN would lose its payload in a saved scenario.
    *data = match matches!(data, Data::Floats(_)) && floats.clone().all(f32::is_finite) {
        true => Data::Floats(floats.collect()),
        false => Data::Words(words),
    };
    updated
}

/// Finds the last entry of a buffer's data that begins at or before byte `offset`. Returns its
/// start, and whether it reaches that byte.
fn entry_at(resources: &Resources, name: &str, offset: u32) -> Option<(u32, bool)> {
    let Resource::Buffer(buffer) = resources.get(name)? else { return None };
    let (&start, data) = buffer.data.range(..=offset).next_back()?;
    Some((start, offset < start + 4 * length(data, resources)))
}

/// Whether this byte of a buffer is no part of an address or a descriptor.
pub fn is_numeric_at(resources: &Resources, name: &str, offset: u32) -> bool {
    let Some(Resource::Buffer(buffer)) = resources.get(name) else { return false };
    entry_at(resources, name, offset)
        .is_none_or(|(start, holds)| !holds || is_numeric(&buffer.data[&start]))
}

/// Changes the word at an aligned byte offset.
pub(super) fn set_buffer_word(
    resources: &mut Resources,
    name: &str,
    offset: u32,
    update: impl Fn(u32) -> u32,
) -> Option<()> {
    let entry = entry_at(resources, name, offset);
    let Resource::Buffer(buffer) = resources.get_mut(name)? else { return None };
    if let Some((start, holds)) = entry {
        let (data, index) = (buffer.data.get_mut(&start)?, (offset - start) as usize / 4);
        if holds {
            return set_word(data, index, update);
        }
        if let Data::Words(words) = data
            && words.len() == index
        {
            words.push(update(0));
            return Some(());
        }
    }
    buffer.data.insert(offset, Data::Words(vec![update(0)]));
    Some(())
}

/// The entry of a kernel's arguments that holds this byte, and the word within it. Guessed
/// arguments have entries for their padding, so each follows the last directly.
pub(super) fn find_argument(
    arguments: &[Data],
    resources: &Resources,
    offset: u32,
) -> Option<(usize, usize)> {
    let mut word = offset / 4;
    for (index, data) in arguments.iter().enumerate() {
        match word.checked_sub(length(data, resources)) {
            Some(rest) => word = rest,
            None => return Some((index, word as usize)),
        }
    }
    None
}
