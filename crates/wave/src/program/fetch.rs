//! Reads machine code from an address space, and remembers the bytes to notice later changes.

use std::collections::BTreeMap;

use quadwave_isa::{Instruction, MAX_INSTRUCTIONS, Target, decode};
use quadwave_memory::{ADDRESS_MASK, AddressSpace};

use crate::code::{LoadedFile, ProgramError};
use crate::located::Located;

/// The size of the longest encoding, gfx10's MIMG with three extra words of addresses.
const MAX_INSTRUCTION_WORDS: usize = 5;

/// A copy of the memory that a program was decoded from.
#[derive(Default, PartialEq)]
pub(crate) struct FetchedWords {
    runs: Vec<Run>,
}

/// Consecutive words of memory.
#[derive(PartialEq)]
struct Run {
    address: u64,
    words: Vec<u32>,
}

impl FetchedWords {
    fn push(&mut self, address: u64, words: &[u32]) {
        match self.runs.last_mut() {
            Some(run) if run.address.wrapping_add(4 * run.words.len() as u64) == address => {
                run.words.extend(words);
            }
            _ => self.runs.push(Run { address, words: words.to_vec() }),
        }
    }

    /// The `size` bytes that were read from `address`.
    pub(super) fn bytes(&self, address: u64, size: usize) -> Option<&[u8]> {
        let distance = |run: &Run| address.wrapping_sub(run.address) & ADDRESS_MASK;
        // A run that starts after the address is at a distance that has wrapped around.
        let after = self.runs.partition_point(|run| distance(run) <= ADDRESS_MASK / 2);
        let run = &self.runs[after.checked_sub(1)?];
        bytemuck::cast_slice(&run.words).get(distance(run) as usize..)?.get(..size)
    }

    /// Whether `memory` still holds the same words.
    pub(crate) fn are_in(&self, memory: &AddressSpace) -> bool {
        let mut current = Vec::new();
        self.runs.iter().all(|run| {
            current.resize(run.words.len(), 0);
            memory.read_words(run.address, &mut current).is_ok() && current == run.words
        })
    }
}

/// The bytes of a loaded file up to the end of its code, with zeros between the code ranges.
pub(super) fn file(
    memory: &AddressSpace,
    file: &LoadedFile,
) -> Result<(Vec<u8>, FetchedWords), ProgramError> {
    let (mut bytes, mut fetched) = (Vec::new(), FetchedWords::default());
    for range in file.ranges.iter().filter(|range| !range.is_empty()) {
        let address = file.base.wrapping_add(range.start.into());
        let mut words = vec![0; range.len().div_ceil(4)];
        memory.read_words(address, &mut words).map_err(|_| ProgramError::Unmapped(range.start))?;
        bytes.resize(range.start as usize, 0);
        bytes.extend(&bytemuck::cast_slice::<_, u8>(&words)[..range.len()]);
        fetched.push(address, &words);
    }
    Ok((bytes, fetched))
}

/// The instructions that branches lead to from one address.
pub(super) struct Reachable {
    /// Offsets count from the lowest instruction, which a backward branch may put before the entry.
    pub instructions: Vec<Located>,
    pub entry_offset: u32,
    pub fetched: FetchedWords,
}

/// Decodes a driver's code. Nothing records its length and constants follow it, so each path is
/// followed until it ends, jumps through a register or meets `s_code_end`.
pub(super) fn reachable(
    memory: &AddressSpace,
    entry: u64,
    target: Target,
) -> Result<Reachable, ProgramError> {
    if !entry.is_multiple_of(4) {
        return Err(ProgramError::Empty(0));
    }
    let address = |distance: i32| entry.wrapping_add_signed(distance.into());
    // Both hold signed byte distances from the entry.
    let (mut found, mut pending) = (BTreeMap::new(), vec![0_i32]);
    while let Some(distance) = pending.pop() {
        if found.contains_key(&distance) {
            continue;
        }
        let offset = distance.cast_unsigned();
        let (instruction, words) = instruction_at(memory, address(distance), target, offset)?;
        let branch = instruction.branch_target(0).map(u32::cast_signed);
        let next = instruction.info().falls_through().then_some(instruction.size.into());
        for step in branch.into_iter().chain(next) {
            // Within 1 GiB of the entry, every offset from the lowest instruction fits in a `u32`.
            let successor = Some(distance + step).filter(|successor| successor.abs() < 1 << 30);
            pending.push(successor.ok_or(ProgramError::BranchOutside(offset))?);
        }
        found.insert(distance, (instruction, words));
        if found.len() > MAX_INSTRUCTIONS {
            return Err(ProgramError::TooLong(offset));
        }
    }
    let lowest = found.keys().next().copied().unwrap_or(0);
    let (mut instructions, mut fetched) = (Vec::new(), FetchedWords::default());
    for (index, (distance, (instruction, words))) in found.into_iter().enumerate() {
        fetched.push(address(distance), &words[..usize::from(instruction.size) / 4]);
        let offset = distance.abs_diff(lowest);
        instructions.push(Located { index, offset, instruction, takes_turn: false });
    }
    Ok(Reachable { instructions, entry_offset: lowest.unsigned_abs(), fetched })
}

/// Decodes one instruction, which may be the last of its mapping. Errors carry `offset`.
fn instruction_at(
    memory: &AddressSpace,
    address: u64,
    target: Target,
    offset: u32,
) -> Result<(Instruction, [u32; MAX_INSTRUCTION_WORDS]), ProgramError> {
    let mut words = [0; MAX_INSTRUCTION_WORDS];
    let mapped = (1..=MAX_INSTRUCTION_WORDS)
        .rfind(|&count| memory.read_words(address, &mut words[..count]).is_ok())
        .ok_or(ProgramError::Unmapped(offset))?;
    let instruction = decode(bytemuck::cast_slice(&words[..mapped]), target)
        .map_err(|cause| ProgramError::Decode(offset, cause))?;
    Ok((instruction, words))
}
