//! Notes which inputs are pointers and descriptors.

use quadwave_isa::{ImageAccess, ImageKind, Op, Operand};

use super::summary::{Use, Uses, registers};
use crate::bare::flow::{FIRST_VGPR, Value};
use crate::bare::input_source::InputSource;

impl Uses {
    /// Notes that an operand is used as an address. Returns the input that it came from, and the
    /// bytes that were added to it.
    pub(super) fn pointer(&mut self, operand: Operand) -> Option<(InputSource, i64)> {
        let Value::Input(low, added) = self.word(operand, 0) else { return None };
        let used_as = match self.word(operand, 1) {
            Value::Input(high, _) if Some(&high) == low.moved(1).as_ref() => Use::Pointer,
            Value::Constant(high) if registers(operand).len() == 2 => {
                self.address_high.get_or_insert(high);
                Use::HalfPointer
            }
            // A buffer descriptor's second word has the top 16 bits of the address, and the stride
            // above them.
            Value::Constant(high) if registers(operand).len() == 4 => {
                let sign_extended = i32::from(high as i16).cast_unsigned();
                self.address_high.get_or_insert(sign_extended);
                Use::HalfPointer
            }
            _ => Use::HalfPointer,
        };
        self.note(Value::Input(low.clone(), 0), used_as);
        Some((low, added))
    }

    pub(super) fn buffer(
        &mut self,
        operand: Operand,
        is_indexed: bool,
    ) -> Option<(InputSource, i64)> {
        // The code may build a descriptor around a pointer. One with ADD_TID_ENABLE set is for
        // scratch, which is no input.
        match self.word(operand, 3) {
            Value::Constant(flags) if flags & 1 << 23 != 0 => None,
            Value::Input(..) => {
                self.descriptor(operand, Use::Buffer { is_indexed }).map(|source| (source, 0))
            }
            _ => self.pointer(operand),
        }
    }

    /// Notes that an operand is used as a descriptor, and returns its first word. Looks at the last
    /// word first, which the code is least likely to patch.
    fn descriptor(&mut self, operand: Operand, used_as: Use) -> Option<InputSource> {
        let start = (0..registers(operand).len()).rev().find_map(|word| {
            match self.word(operand, word) {
                Value::Input(source, _) => source.moved(-(word as i64)),
                _ => None,
            }
        })?;
        self.note(Value::Input(start.clone(), 0), used_as);
        Some(start)
    }

    pub(super) fn image(&mut self, op: Op, access: &ImageAccess) {
        let unstated = if access.array { ImageKind::D2Array } else { ImageKind::D2 };
        let (dimension, holds_integers) =
            (access.dimension.unwrap_or(unstated), op.info().atomic().is_some());
        self.descriptor(access.resource, Use::Image { dimension, holds_integers });
        access.sampler.and_then(|sampler| self.descriptor(sampler, Use::Sampler));
        // A gfx9 instruction names only the first VGPR of its address, so assume that it reads one
        // more.
        if access.dimension.is_none() && op != Op::IMAGE_GET_RESINFO {
            let next = access.address[access.address.len() - 1].saturating_add(1);
            if !self.state.values.contains_key(&(FIRST_VGPR + usize::from(next))) {
                self.vgprs.entry(next).or_default();
            }
        }
    }
}
