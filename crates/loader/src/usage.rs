//! What a function's instructions show where the file says nothing.

use quadwave_isa::{
    Body, Instruction, Location, MAX_INSTRUCTIONS, Operand, Registers, decode, slot,
};

use crate::Stage;
use crate::object::Object;

/// The instructions from `offset` to the end of its function, or to the first that is invalid.
fn instructions(object: &Object, mut offset: u32) -> impl Iterator<Item = Instruction> {
    let end =
        object.image.code.iter().find(|range| range.contains(&offset)).map_or(offset, |it| it.end);
    std::iter::from_fn(move || {
        let bytes = object.image.bytes.get(offset as usize..end as usize)?;
        let instruction = decode(bytes, object.target(None)).ok()?;
        offset += u32::from(instruction.size);
        Some(instruction).filter(|it| it.opcode.operation != "s_code_end")
    })
    .take(MAX_INSTRUCTIONS + 1)
}

pub(crate) fn is_too_long(object: &Object, offset: u32) -> bool {
    object.code_size > 4 * MAX_INSTRUCTIONS
        && instructions(object, offset).count() > MAX_INSTRUCTIONS
}

fn has(object: &Object, offset: u32, operation: &str) -> bool {
    instructions(object, offset).any(|it| it.opcode.operation == operation)
}

pub(crate) fn returns_to_caller(object: &Object, offset: u32) -> bool {
    // A long branch jumps through another pair.
    let link = Location::Scalar(Registers { first: 30, count: 2 });
    let returns = |it: Instruction| {
        it.opcode.operation == "s_setpc_b64" && it.reads(object.target(None)).contains(&link)
    };
    let waits_first = instructions(object, offset)
        .next()
        .is_some_and(|it| it.opcode.operation.starts_with("s_wait"));
    !has(object, offset, "s_endpgm")
        && (instructions(object, offset).any(returns)
            || waits_first && has(object, offset, "s_setpc_b64"))
}

pub(crate) fn may_leave_function(object: &Object, offset: u32) -> bool {
    has(object, offset, "s_swappc_b64") || has(object, offset, "s_getpc_b64")
}

pub(crate) fn stage(object: &Object, offset: u32) -> Option<Stage> {
    let shown = |instruction: Instruction| match &instruction.body {
        Body::Export(export) if matches!(export.target, 0..=9 | 21 | 22) => Some(Stage::Pixel),
        Body::Export(_) => Some(Stage::Unsupported("vertex".to_owned())),
        Body::Parameter(_) => Some(Stage::Pixel),
        _ => instruction.opcode.operation.starts_with("s_barrier").then_some(Stage::Compute),
    };
    let is_function = returns_to_caller(object, offset).then_some(Stage::Function);
    is_function.or_else(|| instructions(object, offset).find_map(shown))
}

/// Whether it treats EXEC as 64 bits.
pub(crate) fn is_wave64(object: &Object, offset: u32) -> bool {
    let exec = Location::Scalar(Registers { first: slot::EXEC, count: 2 });
    let target = object.target(None);
    let is_wide = |it: Instruction| {
        it.opcode.operation.ends_with("_b64")
            && [it.reads(target), it.writes(target)].concat().contains(&exec)
    };
    instructions(object, offset).any(is_wide)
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
            Body::Scalar(alu) if instruction.opcode.operation.starts_with("s_mov_b") => {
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
