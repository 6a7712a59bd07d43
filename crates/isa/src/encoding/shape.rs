//! Which registers an operand covers. Many widths follow from modifiers.

use super::code;
use super::encoded::Encoded;
use super::field::Field;
use super::layout::{Family, Form};
use super::table::Value;
use crate::chip::generation::Generation;
use crate::{ImageKind, ImageOp, LodSource, MemorySpace, Op, Operand, Registers, slot};

impl Encoded {
    pub(crate) fn is_atomic(&self) -> bool {
        self.info().atomic().is_some()
    }

    pub(crate) fn is_typed_buffer(&self) -> bool {
        self.info().memory().is_some_and(|memory| memory.space == MemorySpace::TypedBuffer)
    }

    /// Whether this is an atomic that returns the old value.
    pub(crate) fn returns(&self) -> bool {
        self.is_atomic() && (self.fields.is_set(Field::Glc) || self.fields.bit(Field::Th, 0))
    }

    /// Whether the first operand, a destination, is left out.
    pub(crate) fn omits_destination(&self) -> bool {
        let loads_lds = self.fields.is_set(Field::Lds) && self.info().is_load();
        loads_lds || self.row.family.is_flat() && self.is_atomic() && !self.returns()
    }

    fn has_scalar_address(&self) -> bool {
        let code = self.fields[Field::Saddr];
        code != code::no_scalar_address(self.chip())
            && (code != code::NO_ADDRESS || self.chip().generation != Generation::Gfx10)
    }

    /// The number of registers that an operand covers, or zero for `off`.
    pub(crate) fn dwords(&self, value: &Value) -> u8 {
        let set = |field| u8::from(self.fields.is_set(field));
        let listed = value.dwords[self.target.wave_size as usize];
        match (self.row.family, value.field) {
            (Family::Global, Field::Saddr) => 2 * u8::from(self.has_scalar_address()),
            (Family::Global, Field::Vaddr) => 2 - u8::from(self.has_scalar_address()),
            (Family::Scratch, Field::Saddr) => self.has_scalar_address().into(),
            (Family::Scratch, Field::Vaddr) if self.layout.width(Field::HasVaddr) > 0 => {
                set(Field::HasVaddr)
            }
            (Family::Scratch, Field::Vaddr) => {
                (self.fields[Field::Saddr] == code::no_scalar_address(self.chip())).into()
            }
            (family, Field::Vaddr) if family.is_buffer() => set(Field::Idxen) + set(Field::Offen),
            (family, Field::Vdata) if family.is_buffer() => listed + set(Field::Tfe),
            (family, Field::Vdata) if family.is_image() && !self.traces_rays() => {
                let gathers = match self.info().image() {
                    Some(ImageOp::Gather(_) | ImageOp::GatherHorizontal) => true,
                    Some(ImageOp::LoadSamples) => listed == 4,
                    _ => false,
                };
                let channels =
                    if gathers { 4 } else { self.fields[Field::Dmask].count_ones().max(1) as u8 };
                channels.div_ceil(1 + set(Field::D16)) + set(Field::Tfe)
            }
            _ => listed,
        }
    }

    /// The operand, and whether a 16-bit one is its register's upper half. `None` if it is `off`
    /// or invalid.
    pub(crate) fn operand(&self, value: &Value) -> Option<(Operand, bool)> {
        let mut code = self.fields[value.field];
        let mut high = false;
        if value.half && self.row.family.is_short_vector() {
            high = code >= code::FIRST_VGPR + 128;
            code -= 128 * u32::from(high);
        } else if value.half {
            high = value.field.modifier_bit().is_some_and(|bit| self.fields.bit(Field::OpSel, bit));
        }
        let count = Some(self.dwords(value)).filter(|&count| count > 0)?;
        let operand =
            code::operand(code, count, self.literal.unwrap_or(0), self.chip()).or_else(|| {
                let is_load = value.field == Field::Sdata && self.info().is_load();
                code::sgprs_into_vcc(code, count, self.chip()).filter(|_| is_load)
            })?;
        let is_register = matches!(operand, Operand::Scalar(_) | Operand::Null);
        (is_register || value.field != Field::Sresult).then_some((operand, high))
    }

    /// The lane mask at a position where short encodings name VCC.
    pub(crate) fn implicit_mask(&self) -> Option<Operand> {
        let named = self.layout.form == Form::Sdwa && self.fields.is_set(Field::HasSdst);
        let code = if named { self.fields[Field::Sdst] } else { slot::VCC.into() };
        code::operand(code, self.target.wave_size.mask_dwords(), 0, self.chip())
    }

    /// SMEM's offset register, if it has one, and its immediate.
    pub(crate) fn scalar_offset(&self) -> (Option<u32>, i32) {
        let (fields, chip) = (&self.fields, self.chip());
        let offset = self.signed(Field::Offset);
        if chip.generation != Generation::Gfx9 {
            return (Some(fields[Field::Soffset]).filter(|&c| c != code::null(chip)), offset);
        }
        match (fields.is_set(Field::HasSoffset), fields.is_set(Field::HasOffset)) {
            (false, false) => (Some(fields[Field::Offset] & 127), 0),
            (register, immediate) => {
                (register.then(|| fields[Field::Soffset]), offset * i32::from(immediate))
            }
        }
    }

    pub(crate) fn traces_rays(&self) -> bool {
        self.info().image() == Some(ImageOp::IntersectRay)
    }

    /// How many address words an image instruction reads. gfx9 does not say, so this is the least.
    pub(crate) fn address_words(&self) -> u8 {
        let Some(image) = self.info().image().filter(|_| self.chip().has_image_dim) else {
            return self.row.value(Field::Vaddr).map_or(1, |value| value.dwords[1]);
        };
        if self.traces_rays() {
            return self.ray_groups().iter().sum();
        }
        let items = image.sample_address();
        let kind = ImageKind::ALL[self.fields[Field::Dim] as usize];
        let slopes = kind.axes() as u8;
        let coordinates = slopes + u8::from(kind.is_layered()) + u8::from(kind.is_multisampled());
        let has_level = items.lod == LodSource::Explicit || items.has_clamp || image.has_mip();
        let body = if image == ImageOp::GetResinfo { 1 } else { coordinates + u8::from(has_level) };
        let has_gradients = matches!(items.lod, LodSource::Gradients | LodSource::CoarseGradients);
        let gradient_words = slopes.div_ceil(1 + u8::from(items.has_half_gradients));
        let gradients = if has_gradients { 2 * gradient_words } else { 0 };
        let extra =
            u8::from(items.has_offsets) + u8::from(items.has_bias) + u8::from(items.has_reference);
        extra + gradients + body.div_ceil(1 + u8::from(self.fields.is_set(Field::A16)))
    }

    /// The dwords of each part of a ray query's address: node, extent, origin and directions.
    fn ray_groups(&self) -> Vec<u8> {
        let op = self.row.opcode.op();
        let node = 1 + u8::from(op == Op::IMAGE_BVH64_INTERSECT_RAY);
        match op {
            Op::IMAGE_BVH_DUAL_INTERSECT_RAY => vec![2, 2, 3, 3, 2],
            Op::IMAGE_BVH8_INTERSECT_RAY => vec![2, 2, 3, 3, 1],
            _ if self.fields.is_set(Field::A16) => vec![node, 1, 3, 3],
            _ => vec![node, 1, 3, 3, 3],
        }
    }

    /// The runs of registers that hold an image instruction's address.
    pub(crate) fn address_groups(&self) -> Vec<Registers> {
        let fields = (0..13).take_while(|&n| self.layout.width(Field::address(n)) > 0).count();
        let words = self.address_words();
        let groups_rays = matches!(self.chip().generation, Generation::Gfx11 | Generation::Gfx12);
        let counts = if self.traces_rays() && fields > 1 && groups_rays {
            self.ray_groups()
        } else {
            let singles = usize::from(words).min(fields) - 1;
            std::iter::repeat_n(1, singles).chain([words - singles as u8]).collect()
        };
        let group = |(count, n)| Registers { first: self.fields[Field::address(n)] as u8, count };
        counts.into_iter().zip(0..).map(group).collect()
    }
}
