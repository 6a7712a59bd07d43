//! The MODE register.

/// A rounding direction, in the order that MODE numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest value, and to the even one at a tie.
    NearestEven,
    /// Towards positive infinity.
    Up,
    /// Towards negative infinity.
    Down,
    /// Towards zero.
    Zero,
}

/// The MODE register. Doubles share their fields with halves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mode(pub u32);

impl Mode {
    /// Single-precision denormal results keep their value.
    pub const OUTPUT_DENORMALS_32: u32 = 1 << 5;
    /// Half- and double-precision denormal results keep their value.
    pub const OUTPUT_DENORMALS_16_64: u32 = 1 << 7;
    /// Clamping turns NaN into zero. gfx12 has no such bit and always does.
    pub const DX10_CLAMP: u32 = 1 << 8;
    /// Signalling NaNs are made quiet, and output modifiers are ignored. gfx12 has no such bit: it
    /// always quiets NaNs, and always applies output modifiers.
    pub const IEEE: u32 = 1 << 9;
    /// A half that overflows becomes the largest finite value.
    pub const FP16_OVERFLOW: u32 = 1 << 23;

    /// How single-precision results are rounded.
    #[inline]
    pub fn rounding_32(self) -> Rounding {
        self.rounding_at(0)
    }

    /// How half- and double-precision results are rounded.
    #[inline]
    pub fn rounding_16_64(self) -> Rounding {
        self.rounding_at(2)
    }

    /// Whether single-precision denormal operands keep their value.
    #[inline]
    pub fn keeps_input_denormals_32(self) -> bool {
        self.has(1 << 4)
    }

    /// Whether single-precision denormal results keep their value.
    #[inline]
    pub fn keeps_output_denormals_32(self) -> bool {
        self.has(Self::OUTPUT_DENORMALS_32)
    }

    /// Whether half- and double-precision denormal operands keep their value.
    #[inline]
    pub fn keeps_input_denormals_16_64(self) -> bool {
        self.has(1 << 6)
    }

    /// Whether half- and double-precision denormal results keep their value.
    #[inline]
    pub fn keeps_output_denormals_16_64(self) -> bool {
        self.has(Self::OUTPUT_DENORMALS_16_64)
    }

    /// Whether one of the single-bit fields is set.
    #[inline]
    pub fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    /// The mode of an operation that rounds one way whatever MODE says.
    #[inline]
    pub(crate) fn with_rounding(self, rounding: Rounding) -> Self {
        Self(self.0 & !0xf | (rounding as u32 * 0b0101))
    }

    /// The mode of an operation that has no denormals at any width.
    #[inline]
    pub(crate) fn without_denormals(self) -> Self {
        Self(self.0 & !0xf0)
    }

    /// The mode of an operation whose result is flushed at any width.
    #[inline]
    pub(crate) fn without_output_denormals(self) -> Self {
        Self(self.0 & !(Self::OUTPUT_DENORMALS_32 | Self::OUTPUT_DENORMALS_16_64))
    }

    /// The mode of an operation that quiets signalling NaNs whatever MODE says.
    #[inline]
    pub(crate) fn with_quiet_nans(self) -> Self {
        Self(self.0 | Self::IEEE)
    }

    /// The mode of an operation that never flushes its operands.
    #[inline]
    pub(crate) fn with_input_denormals(self) -> Self {
        Self(self.0 | 0x50)
    }

    #[inline]
    fn rounding_at(self, shift: u32) -> Rounding {
        match self.0 >> shift & 3 {
            0 => Rounding::NearestEven,
            1 => Rounding::Up,
            2 => Rounding::Down,
            _ => Rounding::Zero,
        }
    }
}
