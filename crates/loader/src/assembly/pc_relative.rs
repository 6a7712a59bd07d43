//! PC-relative offsets that a disassembler printed as plain numbers. When a user's edit moves code,
//! they are adjusted to keep their targets.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_isa::{
    Body, Instruction, Location, MemorySpace, Op, Operand, Registers, ScalarAlu, Target, ValueType,
    decode,
};

use super::assembler::{Assembler, Output, Placed, SectionOffset};
use crate::error::LoadResult;

const CODE_END: u32 = 0xbf9f_0000;
/// The bytes between code and constant data from Mesa 23 on. Mesa 22 has from none to 316.
const USUAL_PADDING: usize = 20;
const MAX_PADDING: u64 = 4096;
/// How many instructions a scheduler may put between `s_getpc_b64` and its addition.
const SEARCH_DISTANCE: usize = 256;

/// The instruction indices of an `s_getpc_b64`, and of the `s_add_u32` that adds an offset to it.
#[derive(Clone, Copy)]
struct PcRelativeAddress {
    getpc: usize,
    add: usize,
}

/// What an SGPR is known to hold.
#[derive(Clone, Copy)]
enum KnownValue {
    Number(u32),
    /// The low half of the constant data's address, from the addition at this place.
    Address(SectionOffset),
}

/// The constant that an `s_add_u32` adds.
fn addend(bytes: &[u8], target: Target) -> Option<i64> {
    let instruction = decode(bytes, target).ok()?;
    let Body::Scalar(ScalarAlu { sources: [_, Some((operand, _)), _], .. }) = instruction.body
    else {
        return None;
    };
    match operand {
        _ if instruction.op() != Op::S_ADD_U32 => None,
        Operand::Literal(word) => Some(word.cast_signed().into()),
        Operand::Integer(number) => Some(number.into()),
        _ => None,
    }
}

fn is_buffer_load(op: Op) -> bool {
    use MemorySpace::{Buffer, ScalarBuffer, TypedBuffer};
    let space = op.info().memory().map(|memory| memory.space);
    op.info().is_load() && matches!(space, Some(Buffer | ScalarBuffer | TypedBuffer))
}

impl Assembler<'_> {
    /// Places ACO's constant data and adjusts the PC-relative offsets. Returns the positions of the
    /// additions whose target the listing lacks.
    pub(super) fn fix_pc_relative_offsets(&mut self) -> LoadResult<Vec<SectionOffset>> {
        if self.encoded_size == 0 && self.constant_data.is_empty() {
            return Ok(Vec::new());
        }
        let references: Vec<_> =
            (0..self.instructions.len()).filter_map(|index| self.reference(index)).collect();
        let mut places = BTreeMap::new();
        for placed in &self.instructions {
            if let Some(original) = &placed.original {
                places.entry((original.part, original.address)).or_insert(placed.place);
            }
        }
        self.fix_branch_offsets(&places)?;
        if !self.constant_data.is_empty() {
            self.place_constant_data(&references)?;
            return Ok(self.past_constant_data(&references));
        }
        let mut missing = Vec::new();
        for reference in references {
            let add = &self.instructions[reference.add];
            let (Some(original), Some(target)) = (&add.original, self.original_target(reference))
            else {
                continue;
            };
            // An object file has zeros where the linker is to write.
            let is_linked = addend(&original.bytes, self.target) != Some(0);
            let is_within = places.range((original.part, target)..).next().is_some()
                && places.range(..=(original.part, target)).next().is_some();
            match places.get(&(original.part, target)) {
                _ if original.is_edited => {}
                _ if !is_linked || !is_within => missing.push(add.place),
                Some(&place) if add.line.address().is_some() => {
                    self.retarget(reference, place.1)?
                }
                _ => {}
            }
        }
        Ok(missing)
    }

    fn bytes(&self, placed: &Placed) -> &[u8] {
        &self.sections[placed.place.0].bytes[placed.place.1..][..placed.size]
    }

    fn decoded(&self, index: usize) -> Option<Instruction> {
        decode(self.bytes(self.instructions.get(index)?), self.target).ok()
    }

    fn reference(&self, getpc: usize) -> Option<PcRelativeAddress> {
        let instruction = self.decoded(getpc).filter(|decoded| decoded.op() == Op::S_GETPC_B64)?;
        let Location::Scalar(pair) = *instruction.writes(self.target).first()? else {
            return None;
        };
        let writes_low_half = |&index: &usize| {
            let written =
                self.decoded(index).map(|decoded| decoded.writes(self.target)).unwrap_or_default();
            let is_low_half =
                |location| matches!(location, Location::Scalar(slots) if slots.first == pair.first);
            written.into_iter().any(is_low_half)
        };
        let add =
            (getpc + 1..self.instructions.len()).take(SEARCH_DISTANCE).find(writes_low_half)?;
        let placed = &self.instructions[add];
        let has_number = !placed.has_fixup && addend(self.bytes(placed), self.target).is_some();
        has_number.then_some(PcRelativeAddress { getpc, add })
    }

    /// The target address according to the printed encodings, before any edit.
    fn original_target(&self, PcRelativeAddress { getpc, add }: PcRelativeAddress) -> Option<u64> {
        let [getpc, add] = [getpc, add].map(|index| self.instructions[index].original.as_ref());
        Some(getpc?.address.wrapping_add_signed(4 + addend(&add?.bytes, self.target)?))
    }

    /// The target's offset in its section according to the code as now assembled.
    fn present_target(&self, PcRelativeAddress { getpc, add }: PcRelativeAddress) -> Option<usize> {
        let addend = addend(self.bytes(&self.instructions[add]), self.target)?;
        usize::try_from(self.instructions[getpc].place.1 as i64 + 4 + addend).ok()
    }

    /// Rewrites the addition's literal so that the address is `offset` in its section.
    fn retarget(&mut self, reference: PcRelativeAddress, offset: usize) -> LoadResult<()> {
        if self.present_target(reference) == Some(offset) {
            return Ok(());
        }
        let distance = offset as i64 - self.instructions[reference.getpc].place.1 as i64 - 4;
        let Placed { place: (section, start), size, line, .. } = self.instructions[reference.add];
        if size != 8 {
            let cause =
                "this misses the constant data; write its number as `lit(…)` to have it set";
            return Err(line.invalid(line.code, cause));
        }
        self.sections[section].bytes[start + 4..][..4]
            .copy_from_slice(&distance.to_le_bytes()[..4]);
        Ok(())
    }

    /// Points each branch with a numeric offset at the line that had its original target address.
    fn fix_branch_offsets(
        &mut self,
        places: &BTreeMap<(usize, u64), SectionOffset>,
    ) -> LoadResult<()> {
        for index in 0..self.instructions.len() {
            let Placed { place, line, original: Some(original), has_fixup: false, .. } =
                &self.instructions[index]
            else {
                continue;
            };
            let is_candidate = !original.is_edited && line.address().is_some();
            let decoded = is_candidate.then(|| self.decoded(index)).flatten();
            let Some(distance) = decoded.and_then(|decoded| decoded.branch_target(0)) else {
                continue;
            };
            let address = original.address.wrapping_add_signed(distance.cast_signed().into());
            // If that line was deleted, the next takes its place.
            let mut later = places.range((original.part, address)..=(original.part, u64::MAX));
            let target = later.next().filter(|found| found.1.0 == place.0).ok_or_else(|| {
                line.invalid(line.code, "the code is cut off: this branches past its end")
            })?;
            let words = i16::try_from((target.1.1 as i64 - place.1 as i64 - 4) / 4)
                .map_err(|_| line.invalid(line.code, "a branch cannot reach this"))?;
            let (section, start) = *place;
            self.sections[section].bytes[start..][..2].copy_from_slice(&words.to_le_bytes());
        }
        Ok(())
    }

    /// The additions whose address goes into a buffer descriptor that is larger than the constant
    /// data. ACO never makes it larger, so the listing has lost the end of the data.
    fn past_constant_data(&self, references: &[PcRelativeAddress]) -> Vec<SectionOffset> {
        let additions: BTreeSet<_> = references.iter().map(|reference| reference.add).collect();
        let (mut sgprs, mut cut_off) = (BTreeMap::new(), Vec::new());
        for (index, placed) in self.instructions.iter().enumerate() {
            let Some(instruction) = self.decoded(index) else { continue };
            let op = instruction.op();
            for location in instruction.reads(self.target) {
                if let Location::Scalar(Registers { first, count: 4 }) = location
                    && is_buffer_load(op)
                    && let Some(&KnownValue::Address(add)) = sgprs.get(&first)
                    && let Some(&KnownValue::Number(size)) = sgprs.get(&(first + 2))
                    && size.cast_signed() > 0
                    && size as usize > self.constant_data.len()
                {
                    cut_off.push(add);
                }
            }
            let is_edited = placed.original.as_ref().is_none_or(|original| original.is_edited);
            let result = match &instruction.body {
                _ if additions.contains(&index) => Some(KnownValue::Address(placed.place)),
                Body::Scalar(alu) if !is_edited => match (op, alu.sources[0]) {
                    (Op::S_MOVK_I32, _) => Some(KnownValue::Number(alu.immediate as i16 as u32)),
                    (Op::S_MOV_B32 | Op::S_MOV_B64, Some((Operand::Scalar(from), _))) => {
                        sgprs.get(&from.first).copied()
                    }
                    (Op::S_MOV_B32, Some((from, _))) => from
                        .constant(ValueType::I32)
                        .map(|number| KnownValue::Number(number as u32)),
                    _ => None,
                },
                _ => None,
            };
            for location in instruction.writes(self.target) {
                if let Location::Scalar(written) = location {
                    sgprs.retain(|&sgpr, _| !written.indices().contains(&usize::from(sgpr)));
                    sgprs.extend(result.map(|known| (written.first, known)));
                }
            }
            if matches!(op, Op::S_BRANCH | Op::S_ENDPGM | Op::S_SETPC_B64) {
                sgprs.clear();
            }
        }
        cut_off
    }

    /// Appends ACO's constant data. The listing omits the padding before it, which differs between
    /// Mesa's releases. The padding is recovered from the code, since within one stage every
    /// address that ACO takes is that of the data's first byte.
    fn place_constant_data(&mut self, references: &[PcRelativeAddress]) -> LoadResult<()> {
        self.output = Output::Section(0);
        let end = self.sections[0].bytes.len();
        let start_for = |&reference: &PcRelativeAddress| {
            let (target, code_size) = match self.original_target(reference) {
                Some(target) => (target, self.encoded_size),
                None => (self.present_target(reference)? as u64, end as u64),
            };
            let padding =
                target.checked_sub(code_size).filter(|&padding| padding <= MAX_PADDING)?;
            Some((end + padding as usize).max(target as usize))
        };
        let start = references.iter().filter_map(start_for).min().unwrap_or(end + USUAL_PADDING);
        self.emit(&CODE_END.to_le_bytes(), (start - end) / 4)?;
        let start = self.sections[0].bytes.len();
        self.emit(&self.constant_data.clone(), 1)?;
        for &reference in references {
            let original = self.instructions[reference.add].original.as_ref();
            if !self.hints.is_merged && !original.is_some_and(|original| original.is_edited) {
                self.retarget(reference, start)?;
            }
        }
        Ok(())
    }
}
