//! Infers from a function's instructions what its file does not state.

use quadwave_isa::{
    BarrierOp, Body, Class, DataType, Instruction, Location, MAX_INSTRUCTIONS, Op, Operand,
    Registers, Trap, WaveSize, decode, slot,
};

use crate::abi::Stage;
use crate::object::Object;

/// The instructions from `offset` to the end of its function, or to the first that is invalid.
fn instructions(object: &Object, mut offset: u32) -> impl Iterator<Item = Instruction> {
    let end = object
        .image
        .code
        .iter()
        .find(|range| range.contains(&offset))
        .map_or(offset, |range| range.end);
    std::iter::from_fn(move || {
        let bytes = object.image.bytes.get(offset as usize..end as usize)?;
        let instruction = decode(bytes, object.target(None)).ok()?;
        offset += u32::from(instruction.size);
        Some(instruction).filter(|instruction| instruction.op() != Op::S_CODE_END)
    })
    .take(MAX_INSTRUCTIONS + 1)
}

pub(crate) fn is_too_long(object: &Object, offset: u32) -> bool {
    object.code_size > 4 * MAX_INSTRUCTIONS
        && instructions(object, offset).count() > MAX_INSTRUCTIONS
}

fn has(object: &Object, offset: u32, op: Op) -> bool {
    instructions(object, offset).any(|instruction| instruction.op() == op)
}

pub(crate) fn returns_to_caller(object: &Object, offset: u32) -> bool {
    // A return jumps through `s[30:31]`. A long branch uses another pair.
    let link = Location::Scalar(Registers { first: 30, count: 2 });
    let returns = |instruction: Instruction| {
        instruction.op() == Op::S_SETPC_B64
            && instruction.reads(object.target(None)).contains(&link)
    };
    let waits_first = instructions(object, offset)
        .next()
        .is_some_and(|first| matches!(first.info().class, Class::Wait(_)));
    !has(object, offset, Op::S_ENDPGM)
        && (instructions(object, offset).any(returns)
            || waits_first && has(object, offset, Op::S_SETPC_B64))
}

pub(crate) fn may_leave_function(object: &Object, offset: u32) -> bool {
    has(object, offset, Op::S_SWAPPC_B64) || has(object, offset, Op::S_GETPC_B64)
}

pub(crate) fn stage(object: &Object, offset: u32) -> Option<Stage> {
    let shown = |instruction: Instruction| match &instruction.body {
        Body::Export(export) if matches!(export.target, 0..=9 | 21 | 22) => Some(Stage::Pixel),
        Body::Export(_) => Some(Stage::Unsupported("vertex".to_owned())),
        Body::Parameter(_) => Some(Stage::Pixel),
        _ => None,
    };
    let has_barrier = |instruction: Instruction| matches!(instruction.info().class, Class::Barrier(kind) if kind != BarrierOp::GetState);
    let is_function = returns_to_caller(object, offset).then_some(Stage::Function);
    is_function
        .or_else(|| instructions(object, offset).find_map(shown))
        .or_else(|| instructions(object, offset).any(has_barrier).then_some(Stage::Compute))
}

pub(crate) fn computes_f32(object: &Object, offset: u32) -> bool {
    instructions(object, offset).any(|instruction| instruction.info().has_type(DataType::F32))
}

/// The offset of the last instruction, if a wave would go on past it.
pub(crate) fn open_end(object: &Object, offset: u32) -> Option<u32> {
    let mut next = offset;
    let located = instructions(object, offset).map(|instruction| {
        let own = next;
        next += u32::from(instruction.size);
        (own, instruction.op())
    });
    // Padding may follow the end.
    let (last, op) = located.filter(|&(_, op)| op != Op::S_NOP).last()?;
    let halts = matches!(op.class(), Class::Trap(Trap::Halt | Trap::Return));
    (op.info().falls_through() && !halts).then_some(last)
}

/// The wave size that `s_version` states, or that the uses of EXEC show.
pub(crate) fn wave_size(object: &Object, offset: u32) -> Option<WaveSize> {
    let target = object.target(None);
    let (mut uses_low_half, mut uses_high_half) = (false, false);
    for instruction in instructions(object, offset) {
        let op = instruction.op();
        // Every vector instruction reads EXEC, in the width that it is decoded for.
        let is_scalar_pair = !instruction.is_per_lane() && op.info().is_64_bit();
        let uses = |first, count| {
            let registers = Location::Scalar(Registers { first, count });
            [instruction.reads(target), instruction.writes(target)].concat().contains(&registers)
        };
        match &instruction.body {
            Body::Scalar(alu) if op == Op::S_VERSION && alu.immediate & 0x6000 != 0 => {
                let is_wide = alu.immediate & 0x2000 != 0;
                return Some(if is_wide { WaveSize::W64 } else { WaveSize::W32 });
            }
            _ if is_scalar_pair && uses(slot::EXEC, 2) => return Some(WaveSize::W64),
            Body::Scalar(_) => {
                uses_low_half |= uses(slot::EXEC, 1);
                uses_high_half |= uses(slot::EXEC + 1, 1);
            }
            _ => {
                uses_low_half |= op == Op::V_MBCNT_LO_U32_B32;
                uses_high_half |= op == Op::V_MBCNT_HI_U32_B32;
            }
        }
    }
    // Using only EXEC's low half is evidence of wave32 only if a driver's default of wave64
    // applies. Elsewhere the code may be written for either size.
    let could_be_narrow = target.wave_size != target.chip().default_wave_size();
    (could_be_narrow && uses_low_half && !uses_high_half).then_some(WaveSize::W32)
}

/// The SGPR pair, as it is at launch, that the first scalar load at `least` bytes or more reads
/// through. Copies are followed, because unoptimised code moves the pointer first.
pub(crate) fn first_pointer_past(object: &Object, offset: u32, least: u32) -> Option<u8> {
    let mut origins: Vec<_> = (0..=u8::MAX).map(Some).collect();
    for instruction in instructions(object, offset) {
        let copied = match &instruction.body {
            Body::ScalarMemory(load) if load.offset >= least as i32 => {
                let Operand::Scalar(pointer) = load.base? else { return None };
                return origins[usize::from(pointer.first)];
            }
            Body::Scalar(alu) if matches!(instruction.op(), Op::S_MOV_B32 | Op::S_MOV_B64) => {
                match alu.sources[0] {
                    Some((Operand::Scalar(source), _)) => origins[usize::from(source.first)],
                    _ => None,
                }
            }
            _ => None,
        };
        for written in instruction.writes(object.target(None)) {
            if let Location::Scalar(slots) = written {
                slots.indices().for_each(|slot| origins[slot] = None);
                origins[usize::from(slots.first)] = copied;
            }
        }
    }
    None
}
