//! Operands, numbered the same way on every chip.

/// Slots of the scalar register file. Slots below `VCC` are SGPRs; on gfx9 the last four of those
/// are `flat_scratch` and `xnack_mask`.
pub mod slot {
    /// `vcc_lo`, followed by `vcc_hi`.
    pub const VCC: u8 = 106;
    /// `ttmp0`, the first of sixteen.
    pub const TTMP: u8 = 108;
    /// `m0`.
    pub const M0: u8 = 125;
    /// `exec_lo`, followed by `exec_hi`.
    pub const EXEC: u8 = 126;
    /// The number of slots.
    pub const COUNT: usize = 128;
}

/// Consecutive 32-bit registers. Decoding guarantees that all of them exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Registers {
    /// A VGPR number or a scalar [`slot`].
    pub first: u8,
    /// At least one.
    pub count: u8,
}

impl Registers {
    /// The number of each register.
    pub fn indices(self) -> std::ops::Range<usize> {
        usize::from(self.first)..usize::from(self.first) + usize::from(self.count)
    }
}

/// A source or destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Scalar registers, including VCC, M0 and EXEC.
    Scalar(Registers),
    /// VGPRs.
    Vector(Registers),
    /// Reads as zero and discards writes.
    Null,
    /// An inline constant from -16 to 64.
    Integer(i8),
    /// An inline float constant, whose bits depend on the operand's type.
    Float(InlineFloat),
    /// The word that follows the instruction.
    Literal(u32),
    /// A read-only value of the hardware.
    Special(Special),
}

/// The float constants that need no literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each name is its value")]
pub enum InlineFloat {
    Half,
    MinusHalf,
    One,
    MinusOne,
    Two,
    MinusTwo,
    Four,
    MinusFour,
    InverseTwoPi,
}

/// Sources that are neither registers nor constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "named as the assembler names them")]
pub enum Special {
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    Vccz,
    Execz,
    Scc,
    LdsDirect,
}

/// How an operation reads or writes an operand. It decides the operand's width, the bits of its
/// constants and what its modifiers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// A 16-bit integer or bit pattern.
    I16,
    /// A 32-bit integer or bit pattern.
    I32,
    /// A 64-bit signed integer: a literal is sign-extended.
    I64,
    /// A 64-bit unsigned integer or bit pattern: a literal is zero-extended.
    U64,
    /// A half-precision float.
    F16,
    /// A bfloat16.
    Bf16,
    /// A single-precision float.
    F32,
    /// A double-precision float: a literal gives the upper half.
    F64,
    /// Two 16-bit integers.
    PackedI16,
    /// Two half-precision floats.
    PackedF16,
    /// Two bfloat16 values.
    PackedBf16,
    /// One bit per lane, as wide as the wave.
    LaneMask,
    /// More than 64 bits, such as a matrix fragment.
    Wide,
}
