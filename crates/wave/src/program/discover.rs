//! Finds the instructions of a loaded file that a wave might reach.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_isa::{DecodeError, Instruction, MAX_INSTRUCTIONS, Op, Target, decode};

use crate::code::{Code, ProgramError};
use crate::located::Located;

/// The range that contains `offset`, among ranges in ascending order.
pub(super) fn range_of(ranges: &[Range<u32>], offset: u32) -> Option<&Range<u32>> {
    let index = ranges.partition_point(|range| range.end <= offset);
    ranges.get(index).filter(|range| range.contains(&offset))
}

/// The index of the instruction that starts at a byte offset.
pub(super) fn index_of(instructions: &[Located], offset: u32) -> Option<usize> {
    instructions.binary_search_by_key(&offset, |at| at.offset).ok()
}

fn decode_at(code: Code, bytes: Range<u32>, target: Target) -> Result<Instruction, DecodeError> {
    let bytes = code.bytes.get(bytes.start as usize..bytes.end as usize);
    decode(bytes.ok_or(DecodeError::Truncated)?, target)
}

pub(super) fn jumps_through_register(instruction: &Instruction) -> bool {
    matches!(instruction.op(), Op::S_SETPC_B64 | Op::S_SWAPPC_B64)
}

pub(super) fn instructions(code: Code, target: Target) -> Result<Vec<Located>, ProgramError> {
    let mut found = follow_branches(code, target)?;
    let has = |op| found.values().any(|instruction| instruction.op() == op);
    // A program that makes no call and never reads its PC can only use `s_setpc_b64` to return.
    if has(Op::S_SWAPPC_B64) || has(Op::S_GETPC_B64) && found.values().any(jumps_through_register) {
        sweep(code, target, &mut found)?;
    }
    let locate =
        |(index, (offset, instruction))| Located { index, offset, instruction, takes_turn: false };
    Ok(found.into_iter().enumerate().map(locate).collect())
}

/// Instructions by their offsets.
type Found = BTreeMap<u32, Instruction>;

fn add(found: &mut Found, offset: u32, instruction: Instruction) -> Result<(), ProgramError> {
    found.insert(offset, instruction);
    if found.len() > MAX_INSTRUCTIONS { Err(ProgramError::TooLong(offset)) } else { Ok(()) }
}

fn follow_branches(code: Code, target: Target) -> Result<Found, ProgramError> {
    let mut found = Found::new();
    let range = range_of(code.ranges, code.entry).ok_or(ProgramError::Empty(code.entry))?;
    let mut pending = Vec::from_iter(Some(code.entry..range.end));
    while let Some(Range { start: offset, end }) = pending.pop() {
        if offset == end || found.contains_key(&offset) {
            continue;
        }
        let instruction = decode_at(code, offset..end, target)
            .map_err(|cause| ProgramError::Decode(offset, cause))?;
        if let Some(branch) = instruction.branch_target(offset).filter(|&branch| branch != end) {
            let range = range_of(code.ranges, branch).ok_or(ProgramError::BranchOutside(offset))?;
            pending.push(branch..range.end);
        }
        if instruction.info().falls_through() {
            pending.push(offset + u32::from(instruction.size)..end);
        }
        add(&mut found, offset, instruction)?;
    }
    Ok(found)
}

/// Adds every instruction that decodes in a linear sweep, since a computed jump may lead anywhere.
fn sweep(code: Code, target: Target, found: &mut Found) -> Result<(), ProgramError> {
    for range in code.ranges {
        let mut offset = range.start;
        while offset < range.end {
            let Ok(instruction) = decode_at(code, offset..range.end, target) else {
                offset += 4;
                continue;
            };
            let size = u32::from(instruction.size);
            add(found, offset, instruction)?;
            offset += size;
        }
    }
    Ok(())
}
