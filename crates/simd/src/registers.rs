//! The storage of one wave's registers.

/// Registers beyond the architectural ones, which let every operand be read in the same way.
pub mod spare {
    /// A scalar slot that always holds zero.
    pub const ZERO: u8 = 128;
    /// A scalar slot that nothing reads.
    pub const SINK: u8 = 129;
    /// The scalar condition code, as 0 or 1.
    pub const SCC: u8 = 130;
    /// Two slots for the mask of the lanes that an instruction with DPP may write.
    pub const WRITE_MASK: u8 = 132;
    /// The first of the scalar slots that hold copies of an instruction's sources.
    pub const STAGED_SCALARS: u8 = 134;
    /// The first of four vector registers that hold copies of an instruction's sources.
    pub const STAGED_VECTORS: u16 = 256;
}

const VECTOR_COUNT: usize = spare::STAGED_VECTORS as usize + 4;

/// Every register of a wave. A wave32 leaves the upper half of each vector unused.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct RegisterFile {
    /// The VGPRs, then the spare vectors.
    pub vectors: [[u32; 64]; VECTOR_COUNT],
    /// The architectural slots, then the spare ones. Any `u8` indexes it with no bounds check.
    pub scalars: [u32; 256],
    /// The MODE register.
    pub mode: u32,
}

impl RegisterFile {
    /// The number of rows. A row is 32 lanes of a vector register.
    pub const ROWS: u16 = 2 * VECTOR_COUNT as u16;

    /// A file of zeros.
    pub fn zeroed() -> Box<Self> {
        Box::new(Self { vectors: [[0; 64]; VECTOR_COUNT], scalars: [0; 256], mode: 0 })
    }

    /// The value of a scalar slot.
    #[inline(always)]
    pub fn scalar(&self, slot: u8) -> u32 {
        self.scalars[usize::from(slot)]
    }

    /// Writes a scalar slot.
    #[inline(always)]
    pub fn set_scalar(&mut self, slot: u8, value: u32) {
        self.scalars[usize::from(slot)] = value;
    }

    /// The number of the row that holds one half of a vector register.
    #[inline(always)]
    pub fn row_of(vector: u16, half: u8) -> u16 {
        vector * 2 + u16::from(half)
    }

    /// Thirty-two lanes of a register.
    #[inline(always)]
    pub fn row(&self, row: u16) -> &[u32; 32] {
        &bytemuck::cast_ref::<_, [[u32; 32]; 2 * VECTOR_COUNT]>(&self.vectors)[usize::from(row)]
    }

    /// Thirty-two lanes of a register, to write.
    #[inline(always)]
    pub fn row_mut(&mut self, row: u16) -> &mut [u32; 32] {
        let rows = bytemuck::cast_mut::<_, [[u32; 32]; 2 * VECTOR_COUNT]>(&mut self.vectors);
        &mut rows[usize::from(row)]
    }
}

/// A scalar slot or a constant, read with no branch: one of the two parts is always zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// The slot, or [`spare::ZERO`].
    pub slot: u8,
    /// The constant, or zero.
    pub constant: u32,
}

impl Word {
    /// The contents of a slot.
    pub const fn slot(slot: u8) -> Self {
        Self { slot, constant: 0 }
    }

    /// A constant.
    pub const fn constant(constant: u32) -> Self {
        Self { slot: spare::ZERO, constant }
    }

    /// The current value.
    #[inline(always)]
    pub fn read(self, registers: &RegisterFile) -> u32 {
        registers.scalar(self.slot) | self.constant
    }
}

/// The low and high word of a scalar value.
#[derive(Clone, Copy, Debug)]
pub struct Pair(pub [Word; 2]);

impl Pair {
    /// A constant.
    pub fn constant(value: u64) -> Self {
        Self([value as u32, (value >> 32) as u32].map(Word::constant))
    }

    /// The registers from `first`, of which there are one or two.
    pub fn slots(first: u8, count: u8) -> Self {
        Self([Word::slot(first), if count > 1 { Word::slot(first + 1) } else { Word::constant(0) }])
    }

    /// The current value.
    #[inline(always)]
    pub fn read(self, registers: &RegisterFile) -> u64 {
        u64::from(self.0[1].read(registers)) << 32 | u64::from(self.0[0].read(registers))
    }
}

/// The slots that receive the low and high word of a scalar result.
#[derive(Clone, Copy, Debug)]
pub struct Sink(pub [u8; 2]);

impl Sink {
    /// A destination that discards the result.
    pub const NONE: Self = Self([spare::SINK; 2]);

    /// The registers from `first`, of which there are one or two.
    pub fn slots(first: u8, count: u8) -> Self {
        Self([first, if count > 1 { first + 1 } else { spare::SINK }])
    }

    /// Writes both words of `value`.
    #[inline(always)]
    pub fn write(self, registers: &mut RegisterFile, value: u64) {
        registers.set_scalar(self.0[0], value as u32);
        registers.set_scalar(self.0[1], (value >> 32) as u32);
    }
}
