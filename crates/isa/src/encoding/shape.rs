//! Which registers an operand covers. Many widths follow from modifiers.

use super::{Encoded, Family, Field, Form, Value, code};
use crate::{Generation, ImageKind, Operand, Registers, slot};

impl Encoded {
    pub(crate) fn is_atomic(&self) -> bool {
        self.row.opcode.operation.contains("_atomic_")
    }

    /// Whether it is an atomic that returns the old value.
    pub(crate) fn returns(&self) -> bool {
        self.is_atomic() && (self.fields.is_set(Field::Glc) || self.fields.bit(Field::Th, 0))
    }

    /// Whether the first operand, a destination, is left out.
    pub(crate) fn omits_destination(&self) -> bool {
        let loads_lds =
            self.fields.is_set(Field::Lds) && self.row.opcode.operation.contains("_load_");
        loads_lds || self.row.family.is_flat() && self.is_atomic() && !self.returns()
    }

    /// The code of `off` as a scalar address.
    pub(crate) fn no_scalar_address(&self) -> u32 {
        if self.generation() == Generation::Gfx9 {
            code::NO_ADDRESS
        } else {
            code::null(self.generation())
        }
    }

    fn has_scalar_address(&self) -> bool {
        let code = self.fields[Field::Saddr];
        code != self.no_scalar_address()
            && (code != code::NO_ADDRESS || self.generation() > Generation::Gfx10)
    }

    /// How many registers; zero for `off`.
    pub(crate) fn dwords(&self, value: &Value) -> u8 {
        let set = |field| u8::from(self.fields.is_set(field));
        let listed = value.dwords[self.target.wave_size as usize];
        match (self.row.family, value.field) {
            (Family::Global, Field::Saddr) => 2 * u8::from(self.has_scalar_address()),
            (Family::Global, Field::Vaddr) => 2 - u8::from(self.has_scalar_address()),
            (Family::Scratch, Field::Saddr) => self.has_scalar_address().into(),
            (Family::Scratch, Field::Vaddr) if self.generation() >= Generation::Gfx11 => {
                set(Field::HasVaddr)
            }
            (Family::Scratch, Field::Vaddr) => {
                (self.fields[Field::Saddr] == self.no_scalar_address()).into()
            }
            (family, Field::Vaddr) if family.is_buffer() => set(Field::Idxen) + set(Field::Offen),
            (family, Field::Vdata) if family.is_buffer() => listed + set(Field::Tfe),
            (family, Field::Vdata) if family.is_image() && !self.traces_rays() => {
                let name = self.row.opcode.operation;
                let gathers = name.contains("gather4") || listed == 4 && name.contains("msaa");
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
        let operand = code::operand(code, count, self.literal.unwrap_or(0), self.generation())?;
        let is_register = matches!(operand, Operand::Scalar(_) | Operand::Null);
        (is_register || value.field != Field::Sresult).then_some((operand, high))
    }

    /// The lane mask at a position where short encodings name VCC.
    pub(crate) fn implicit_mask(&self) -> Option<Operand> {
        let named = self.layout.form == Form::Sdwa && self.fields.is_set(Field::HasSdst);
        let code = if named { self.fields[Field::Sdst] } else { slot::VCC.into() };
        code::operand(code, self.target.wave_size.mask_dwords(), 0, self.generation())
    }

    /// SMEM's offset register, if it has one, and its immediate.
    pub(crate) fn scalar_offset(&self) -> (Option<u32>, i32) {
        let (fields, generation) = (&self.fields, self.generation());
        let offset = self.signed(Field::Offset);
        if generation != Generation::Gfx9 {
            return (Some(fields[Field::Soffset]).filter(|&c| c != code::null(generation)), offset);
        }
        match (fields.is_set(Field::HasSoffset), fields.is_set(Field::HasOffset)) {
            (false, false) => (Some(fields[Field::Offset] & 127), 0),
            (register, immediate) => {
                (register.then(|| fields[Field::Soffset]), offset * i32::from(immediate))
            }
        }
    }

    pub(crate) fn traces_rays(&self) -> bool {
        self.row.family.is_image() && self.row.opcode.operation.contains("_bvh")
    }

    /// How many address words an image instruction reads. gfx9 does not say, so this is the least.
    pub(crate) fn address_words(&self) -> u8 {
        if self.generation() == Generation::Gfx9 {
            return self.row.value(Field::Vaddr).map_or(1, |value| value.dwords[1]);
        }
        if self.traces_rays() {
            return self.ray_groups().iter().sum();
        }
        let name = self.row.opcode.operation;
        let has = |parts: &[&str]| u8::from(name.split('_').any(|part| parts.contains(&part)));
        let kind = ImageKind::ALL[self.fields[Field::Dim] as usize];
        let slopes = kind.axes() as u8;
        let coordinates = slopes + u8::from(kind.is_layered()) + u8::from(kind.is_multisampled());
        let body = coordinates * (1 - has(&["resinfo"])) + has(&["l", "cl", "mip", "resinfo"]);
        let gradients = 2 * slopes.div_ceil(1 + has(&["g16"])) * has(&["d", "cd"]);
        let extra = has(&["o"]) + has(&["b"]) + has(&["c"]);
        extra + gradients + body.div_ceil(1 + u8::from(self.fields.is_set(Field::A16)))
    }

    fn ray_groups(&self) -> Vec<u8> {
        let name = self.row.opcode.operation;
        let node = 1 + u8::from(name.contains("bvh64"));
        match name {
            "image_bvh_dual_intersect_ray" => vec![2, 2, 3, 3, 2],
            "image_bvh8_intersect_ray" => vec![2, 2, 3, 3, 1],
            _ if self.fields.is_set(Field::A16) => vec![node, 1, 3, 3],
            _ => vec![node, 1, 3, 3, 3],
        }
    }

    /// The runs of registers that hold an image instruction's address.
    pub(crate) fn address_groups(&self) -> Vec<Registers> {
        let fields = (0..13).take_while(|&n| self.layout.width(Field::address(n)) > 0).count();
        let words = self.address_words();
        let counts = if self.traces_rays() && fields > 1 && self.generation() >= Generation::Gfx11 {
            self.ray_groups()
        } else {
            let singles = usize::from(words).min(fields) - 1;
            std::iter::repeat_n(1, singles).chain([words - singles as u8]).collect()
        };
        let group = |(count, n)| Registers { first: self.fields[Field::address(n)] as u8, count };
        counts.into_iter().zip(0..).map(group).collect()
    }
}
