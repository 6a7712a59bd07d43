//! The types that operations are named after.

/// A type in an operation's name, such as `f32`. `B` stands for untyped bits, and `Iu` for an
/// integer whose signedness a modifier chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "named as the mnemonics name them")]
#[rustfmt::skip]
pub enum DataType {
    B8, B16, B32, B64, B96, B128, B256, B512,
    I4, I8, I16, I24, I32, I64,
    U4, U8, U16, U24, U32, U64,
    Iu4, Iu8,
    Fp8, Bf8, F16, Bf16, F32, F64,
}

impl DataType {
    /// The width in bits.
    pub fn bits(self) -> u32 {
        use DataType::*;
        match self {
            I4 | U4 | Iu4 => 4,
            B8 | I8 | U8 | Iu8 | Fp8 | Bf8 => 8,
            B16 | I16 | U16 | F16 | Bf16 => 16,
            I24 | U24 => 24,
            B32 | I32 | U32 | F32 => 32,
            B64 | I64 | U64 | F64 => 64,
            B96 => 96,
            B128 => 128,
            B256 => 256,
            B512 => 512,
        }
    }

    /// Whether this is a floating-point type of any width.
    pub fn is_float(self) -> bool {
        use DataType::*;
        matches!(self, Fp8 | Bf8 | F16 | Bf16 | F32 | F64)
    }

    /// Whether this is an integer type that is always signed.
    pub fn is_signed(self) -> bool {
        use DataType::*;
        matches!(self, I4 | I8 | I16 | I24 | I32 | I64)
    }
}
