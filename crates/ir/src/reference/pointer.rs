//! Pointer arithmetic, casts and address spaces. AMDGPU numbers them: 0 flat, 1 global, 3 LDS, 4
//! constant, 5 private (scratch), 6 constant with 32-bit pointers, and 8 buffer resource.

use quadwave_memory::{ADDRESS_MASK, PRIVATE_APERTURE, SHARED_APERTURE};

use super::objects::{Address, MAX_BYTES, Space};
use crate::bits::{ones, signed};
use crate::module::Instruction;
use crate::scalar::{Scalar, Tolerance};
use crate::types::{Member, Type};

/// The address that a lane's pointer holds, if it is defined and its address space is memory.
pub(super) fn place(pointer_type: &Type, pointer: Scalar, lane: usize) -> Option<Address> {
    let address = pointer.bits as u64;
    let (aperture, offset) = (address & !0xffff_ffff, address & 0xffff_ffff);
    Some(match pointer_type {
        _ if !matches!(pointer.tolerance, Tolerance::None | Tolerance::Hidden) => return None,
        Type::Pointer(0) if aperture == SHARED_APERTURE => Space::Lds.at(offset),
        Type::Pointer(0) if aperture == PRIVATE_APERTURE => Space::Scratch(lane).at(offset),
        Type::Pointer(0 | 1 | 4 | 6) if address <= ADDRESS_MASK => Space::Global.at(address),
        Type::Pointer(3) => Space::Lds.at(address),
        Type::Pointer(5) => Space::Scratch(lane).at(address),
        _ => return None,
    })
}

/// How many low bits of a pointer its arithmetic changes. A buffer resource keeps its other fields.
fn index_bits(pointer_type: &Type) -> u32 {
    if *pointer_type == Type::Pointer(8) { 48 } else { pointer_type.bits() }
}

/// Computes `getelementptr`. `None` means poison, as when it wraps in a way that its flags exclude.
pub(super) fn offset(
    instruction: &Instruction,
    pointer_type: &Type,
    base: Scalar,
    indices: &[Scalar],
) -> Option<Scalar> {
    let width = index_bits(pointer_type);
    let (is_nusw, is_nuw) =
        (instruction.has("inbounds") || instruction.has("nusw"), instruction.has("nuw"));
    let fits = |value: i128| signed(value as u128 & ones(width), width) == value;
    let (mut address, mut total) = (base.bits & ones(width), 0i128);
    let mut outer: Option<&Type> = None;
    for (index, operand) in indices.iter().zip(&instruction.operands[1..]) {
        let untruncated = signed(index.exact()?, operand.value_type.bits());
        let index = signed(untruncated as u128 & ones(width), width);
        let (inner, step, unsigned_step) = match outer {
            Some(outer @ Type::Struct(..)) => {
                let Member { value_type, offset, .. } = outer.member(index as usize);
                (value_type, i128::from(offset), u128::from(offset))
            }
            _ => {
                let element = outer
                    .map_or(&instruction.explicit_type, |aggregate| aggregate.member(0).value_type);
                let size = element.size();
                (
                    element,
                    index.wrapping_mul(size.into()),
                    (index as u128 & ones(width)) * u128::from(size),
                )
            }
        };
        total = total.wrapping_add(step);
        let next = (address as i128).wrapping_add(step);
        // The compiler chooses the address of an alloca or a global, so only the offset can be
        // checked.
        let leaves_space =
            base.tolerance == Tolerance::None && !(0..=ones(width) as i128).contains(&next);
        if is_nusw && (untruncated != index || !fits(step) || !fits(total) || leaves_space)
            || is_nuw && address.saturating_add(unsigned_step) > ones(width)
        {
            return None;
        }
        (address, outer) = (next as u128 & ones(width), Some(inner));
    }
    matches!(base.tolerance, Tolerance::None | Tolerance::Hidden)
        .then_some(Scalar { bits: base.bits & !ones(width) | address, ..base })
}

/// `llvm.ptrmask`.
pub(super) fn mask(pointer_type: &Type, pointer: Scalar, mask: Scalar) -> Option<Scalar> {
    Some((pointer.exact()? & (mask.exact()? | !ones(index_bits(pointer_type)))).into())
}

/// The flat address at which address space 3 or 5 begins.
fn aperture(space: u32) -> u128 {
    u128::from(if space == 3 { SHARED_APERTURE } else { PRIVATE_APERTURE })
}

/// Whether a flat pointer leads to address space 3 or 5.
pub(super) fn is_in(space: u32, flat: Scalar) -> Option<bool> {
    matches!(flat.tolerance, Tolerance::None | Tolerance::Hidden)
        .then_some(flat.bits & !ones(32) == aperture(space))
}

/// The pointer that `addrspacecast` takes for null.
pub(super) fn null(pointer_type: &Type) -> u128 {
    if matches!(pointer_type, Type::Pointer(3 | 5)) { ones(32) } else { 0 }
}

/// Whether two pointers lead into the same object that the compiler places. Different objects lie
/// much further apart than their size.
pub(super) fn share_object(a: Scalar, b: Scalar) -> bool {
    [a, b].iter().all(|pointer| pointer.tolerance == Tolerance::Hidden && pointer.bits != 0)
        && a.bits.abs_diff(b.bits) <= MAX_BYTES.into()
}

/// `addrspacecast`. The null pointers of LDS and scratch are all ones.
pub(super) fn cast(pointer: Scalar, from: &Type, to: &Type) -> Option<Scalar> {
    let (&Type::Pointer(source), &Type::Pointer(target)) = (from, to) else { return None };

    let bits = match (source, target) {
        (3 | 5, 0) if pointer.bits == ones(32) => 0,
        (3 | 5, 0) => aperture(source) | pointer.bits,
        (0, 3 | 5) if pointer.bits & !ones(32) == aperture(target) => pointer.bits & ones(32),
        (0, 3 | 5) if pointer.bits == 0 => ones(32),
        // Any other flat address is outside the aperture. LLVM keeps its low half.
        (0, 3 | 5) => pointer.bits & ones(32),
        (0 | 1 | 4 | 6, 0 | 1 | 4 | 6) if target != 6 || pointer.tolerance == Tolerance::None => {
            pointer.bits & ones(to.bits())
        }
        _ => return None,
    };
    Some(Scalar { bits, ..pointer })
}
