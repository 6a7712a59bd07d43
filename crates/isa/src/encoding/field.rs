//! The fields of all encodings, under one set of names.

use std::ops::{Index, IndexMut};

use strum::{EnumCount, EnumString, IntoStaticStr, VariantArray};

/// A group of bits in an instruction, named as in `tables/layouts.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "named as the ISA guides name them")]
#[rustfmt::skip]
pub enum Field {
    Op, Simm, Vdst, Sdst,
    /// A scalar register in the bits of `Vdst`.
    Sresult,
    Src0, Src1, Src2,
    /// A bit for each source. In VOP3P, `Abs` is `neg_hi`.
    Abs,
    Neg, Sext, OpSel, OpSelHi, Clamp, Omod,
    Dpp, RowMask, BankMask, BoundCtrl, Fi, DstSel, DstUnused, Src0Sel, Src1Sel, HasSdst,
    Attribute, Channel, High, Wait, WaitVmVsrc,
    Sdata, Sbase, Soffset, Saddr, Rsrc, Sampler, Vdata, Vdata1,
    Vaddr, Vaddr1, Vaddr2, Vaddr3, Vaddr4, Vaddr5, Vaddr6,
    Vaddr7, Vaddr8, Vaddr9, Vaddr10, Vaddr11, Vaddr12,
    Offset, HasOffset, HasSoffset, HasVaddr, Idxen, Offen, Format, Lds, Gds, Tfe, Lwe,
    Glc, Slc, Dlc, Th, Scope, Nv, Dmask, Dim, Da, Unorm, R128, A16, D16,
    Target, Enable, Compr, Done, Vm, RowEn,
}

impl Field {
    /// The field's name in the tables.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The address field with this number. Exports keep their four sources there too.
    pub(crate) fn address(number: usize) -> Self {
        Self::VARIANTS[Self::Vaddr as usize + number]
    }

    /// The bit of `abs`, `neg`, `sext` and `op_sel` that belongs to this operand.
    pub fn modifier_bit(self) -> Option<u8> {
        [Self::Src0, Self::Src1, Self::Src2, Self::Vdst]
            .iter()
            .position(|&f| f == self)
            .map(|n| n as u8)
    }
}

/// A value for each field. Those that an encoding lacks are zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fields([u32; Field::COUNT]);

impl Default for Fields {
    fn default() -> Self {
        Self([0; Field::COUNT])
    }
}

impl Fields {
    pub(crate) fn is_set(&self, field: Field) -> bool {
        self[field] != 0
    }

    pub(crate) fn bit(&self, field: Field, bit: u8) -> bool {
        self[field] >> bit & 1 != 0
    }

    pub(crate) fn set_bit(&mut self, field: Field, bit: u8, on: bool) {
        self[field] = self[field] & !(1 << bit) | u32::from(on) << bit;
    }
}

impl Index<Field> for Fields {
    type Output = u32;

    fn index(&self, field: Field) -> &u32 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Fields {
    fn index_mut(&mut self, field: Field) -> &mut u32 {
        &mut self.0[field as usize]
    }
}
