//! Buffer fat pointers, whose two scalars are a buffer resource and an offset.

use quadwave_device::{BufferAddress, BufferDescriptor};
use quadwave_isa::Chip;
use smallvec::smallvec;

use super::objects::{Address, Space};
use super::{arithmetic, pointer};
use crate::bits::ones;
use crate::module::Instruction;
use crate::scalar::{LaneValue, Scalar};
use crate::types::Type;

/// The address of `size` bytes at a fat pointer, if they are all in the buffer's range.
pub(super) fn place(
    chip: &'static Chip,
    pointer: &[Scalar],
    size: u64,
    lane: usize,
) -> Option<Address> {
    let (resource, offset) = (pointer.first()?.exact()?, pointer.get(1)?.word()?);
    let words = [0, 32, 64, 96].map(|shift| (resource >> shift) as u32);
    let buffer = BufferDescriptor::decode(chip, &words).ok()??.unformatted();
    let locate = |offset| {
        buffer
            .locate(BufferAddress { index: None, offset, scalar_offset: 0, lane: lane as u32 }, 1)
            .primary
    };
    let last = size.saturating_sub(1);
    let (start, end) = (locate(offset)?, locate(offset.checked_add(last.try_into().ok()?)?)?);
    (end.wrapping_sub(start) == last).then_some(Space::Global.at(start))
}

/// Computes an instruction that looks inside a fat pointer or makes one. `None` for any other, and
/// an empty value for an undefined result.
pub(super) fn compute(instruction: &Instruction, operands: &[&[Scalar]]) -> Option<LaneValue> {
    let first_type = &instruction.operands.first()?.value_type;
    Some(match (&instruction.opcode[..], first_type, &instruction.explicit_type, operands) {
        ("addrspacecast", Type::Pointer(8), Type::FatPointer, &[&[resource]]) => {
            smallvec![resource, 0u32.into()]
        }
        ("getelementptr", Type::FatPointer, _, &[&[resource, offset], ref indices @ ..]) => {
            let indices = Vec::from_iter(indices.iter().filter_map(|index| index.first().copied()));
            // The offset wraps as a 32-bit pointer does.
            smallvec![
                resource,
                pointer::offset(instruction, &Type::Pointer(5), offset, &indices)
                    .unwrap_or(Scalar::UNDEFINED)
            ]
        }
        ("ptrmask", Type::FatPointer, _, &[&[resource, offset], &[mask]]) => {
            smallvec![
                resource,
                Scalar::maybe(offset.exact().zip(mask.exact()).map(|(offset, mask)| offset & mask))
            ]
        }
        ("ptrtoint", Type::FatPointer, &Type::Int(bits), &[&[resource, offset]]) => {
            smallvec![Scalar::maybe(
                resource
                    .exact()
                    .zip(offset.exact())
                    .map(|(resource, offset)| (resource << 32 | offset) & ones(bits))
            )]
        }
        ("icmp", Type::FatPointer, _, [a, b]) => {
            let is_known = a.iter().chain(*b).all(|scalar| scalar.exact().is_some());
            let predicate = instruction
                .words
                .last()
                .filter(|word| is_known && matches!(&word[..], "eq" | "ne"));
            smallvec![Scalar::maybe(predicate.and_then(|predicate| arithmetic::compare(
                predicate,
                1,
                0,
                (a != b).into()
            )))]
        }
        ("addrspacecast" | "inttoptr" | "ptrtoaddr" | "bitcast", from, to, _)
            if [from, to].contains(&&Type::FatPointer) =>
        {
            LaneValue::new()
        }
        _ => return None,
    })
}
