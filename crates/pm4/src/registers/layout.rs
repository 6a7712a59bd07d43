//! The types of the register table: where a field lies on each chip, and what becomes of it.

use std::fmt;

/// A layout of the registers. Each is a column of the table, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegisterMap {
    Gfx103,
    Gfx11,
    Gfx12,
}

impl RegisterMap {
    pub(crate) const ALL: [Self; 3] = [Self::Gfx103, Self::Gfx11, Self::Gfx12];
}

/// A value for each [`RegisterMap`] that has one. A single column serves them all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns<T: 'static>(pub &'static [Option<T>]);

impl<T: Copy> Columns<T> {
    pub(crate) fn get(self, map: RegisterMap) -> Option<T> {
        match self.0 {
            [only] => *only,
            each => each[map as usize],
        }
    }
}

/// A register, or an array of like registers such as those of the eight colour targets.
#[derive(Debug)]
pub(crate) struct Register {
    /// AMD's name. An array has the name of its first element.
    pub name: &'static str,
    /// The byte address.
    pub address: Columns<u32>,
    pub count: u32,
    /// Bytes from one element to the next.
    pub stride: Columns<u32>,
    /// The value after CLEAR_STATE.
    pub cleared: u32,
}

impl Register {
    pub(crate) fn address_of(&self, map: RegisterMap, element: u32) -> Option<u32> {
        assert!(element < self.count, "{} has no element {element}", self.name);
        Some(self.address.get(map)? + element * self.stride.get(map)?)
    }
}

/// Some bits of a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub register: &'static Register,
    /// Which of an array's registers.
    pub element: u32,
    /// Empty if the field is the whole register.
    pub name: &'static str,
    /// The field's bits, in place.
    pub mask: Columns<u32>,
}

impl Field {
    /// The same field in another element of its array.
    pub(crate) fn at(self, element: usize) -> Self {
        Self { element: element as u32, ..self }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (register, element) = (self.register.name, self.element);
        match register.split_once('0') {
            _ if element == 0 => f.write_str(register)?,
            Some((before, after)) => write!(f, "{before}{element}{after}")?,
            None => write!(f, "{register}_{element}")?,
        }
        if self.name.is_empty() { Ok(()) } else { write!(f, ".{}", self.name) }
    }
}

/// What a launch does about a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Treatment {
    /// The decoder reads it, and honours its value or refuses that by name.
    Decoded,
    /// Any value but zero asks for this feature, and makes the launch inconclusive.
    Refused(&'static str),
    /// It changes no result, for this reason.
    Ignored(&'static str),
}

/// A row of the table.
#[derive(Debug)]
pub(crate) struct Row {
    pub register: &'static Register,
    /// A bit is treated as the first field that holds it. A bit that none holds must be zero.
    pub fields: &'static [(Field, Treatment)],
}
