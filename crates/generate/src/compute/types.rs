//! The types of generated values, and their constants.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Int(u32),
    Half,
    Bfloat,
    Float,
    Double,
}

/// A scalar, or a vector if `count` is more than 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub element: Element,
    pub count: u32,
}

pub(super) const I1: Type = Type { element: Element::Int(1), count: 1 };
pub(super) const I32: Type = Type { element: Element::Int(32), count: 1 };

/// Constants that every float format holds exactly. The last is infinity.
const FLOATS: [&str; 12] = [
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "0.5",
    "2.0",
    "-4.0",
    "3.0",
    "0.25",
    "255.0",
    "-0.375",
    "0x7FF0000000000000",
];

impl Type {
    /// The bits of one element.
    pub(super) fn bits(self) -> u32 {
        match self.element {
            Element::Int(bits) => bits,
            Element::Half | Element::Bfloat => 16,
            Element::Float => 32,
            Element::Double => 64,
        }
    }

    pub(super) fn is_int(self) -> bool {
        matches!(self.element, Element::Int(_))
    }

    /// Whether calls and memory hold the type in a layout on which all releases agree.
    pub(super) fn is_passable(self) -> bool {
        matches!(self.bits(), 8 | 16 | 32 | 64)
    }

    /// The nearest type that [`is_passable`](Self::is_passable).
    pub(super) fn passable(self) -> Self {
        if self.is_passable() {
            self
        } else {
            self.of_bits(self.bits().next_power_of_two().clamp(8, 64))
        }
    }

    /// Integers of `bits` bits, as many as this type has elements.
    pub(super) fn of_bits(self, bits: u32) -> Self {
        Self { element: Element::Int(bits), ..self }
    }

    pub(super) fn scalar(self) -> Self {
        Self { count: 1, ..self }
    }

    /// The type as the name of an overloaded intrinsic spells it, such as `v2f16`.
    pub(super) fn suffix(self) -> String {
        let vector = if self.count > 1 { format!("v{}", self.count) } else { String::new() };
        let letter = match self.element {
            Element::Int(_) => "i",
            Element::Bfloat => "bf",
            Element::Half | Element::Float | Element::Double => "f",
        };
        format!("{vector}{letter}{}", self.bits())
    }

    /// The constant whose elements `element` gives.
    pub(super) fn constant(self, mut element: impl FnMut() -> String) -> String {
        if self.count == 1 {
            return element();
        }
        let elements = (0..self.count).map(|_| format!("{} {}", self.scalar(), element()));
        format!("<{}>", Vec::from_iter(elements).join(", "))
    }

    pub(super) fn splat(self, element: impl fmt::Display) -> String {
        self.constant(|| element.to_string())
    }

    /// A constant element, most often one that a compiler treats specially.
    pub(super) fn random_element(self, random: &mut Rng) -> String {
        if !self.is_int() {
            return FLOATS[random.u8(..FLOATS.len() as u8) as usize].to_owned();
        }
        let (bits, any) = (self.bits(), random.u128(..));
        let power = 1u128 << random.u32(..bits);
        let value = match random.u8(..8) {
            0 => power,
            1 => power - 1,
            2 => power.wrapping_neg(),
            3 => (1 << (bits - 1)) - any % 2,
            4 => any,
            5 => any % 70,
            _ => (any % 12).wrapping_sub(2),
        };
        ((value as i128) << (128 - bits) >> (128 - bits)).to_string()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element {
            _ if self.count > 1 => write!(f, "<{} x {}>", self.count, self.scalar()),
            Element::Int(bits) => write!(f, "i{bits}"),
            Element::Half => f.write_str("half"),
            Element::Bfloat => f.write_str("bfloat"),
            Element::Float => f.write_str("float"),
            Element::Double => f.write_str("double"),
        }
    }
}

/// An operand with its type. It prints as both.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Typed {
    pub of: Type,
    pub text: String,
}

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.of, self.text)
    }
}
