//! Types, and their layout on AMD GPUs.

use crate::float_format::FloatFormat;

/// The type of a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    /// No value. Labels, metadata and tokens count as this.
    #[default]
    Void,
    /// An integer of up to 128 bits.
    Int(u32),
    /// A float.
    Float(FloatFormat),
    /// A pointer into this address space.
    Pointer(u32),
    /// A buffer fat pointer (address space 7): a buffer resource, and a 32-bit offset into it.
    FatPointer,
    /// A vector.
    Vector(u32, Box<Type>),
    /// An array.
    Array(u32, Box<Type>),
    /// A structure, and whether it is packed.
    Struct(Vec<Type>, bool),
}

/// One member of a structure, array or vector.
pub(crate) struct Member<'a> {
    pub value_type: &'a Type,
    /// The byte offset in the aggregate.
    pub offset: u64,
    /// How many scalars precede the member.
    pub first_scalar: usize,
}

impl Type {
    /// The element of a vector, or else the type itself.
    pub fn element(&self) -> &Self {
        if let Self::Vector(_, element) = self { element } else { self }
    }

    /// The bits of one element.
    pub fn bits(&self) -> u32 {
        match self.element() {
            Self::Int(bits) => *bits,
            Self::Float(format) => format.bits(),
            Self::Pointer(2 | 3 | 5 | 6) => 32,
            Self::Pointer(8) => 128,
            Self::Pointer(_) => 64,
            _ => 0,
        }
    }

    /// The format of a float or of a vector's floats.
    pub fn float_format(&self) -> Option<FloatFormat> {
        if let Self::Float(format) = self.element() { Some(*format) } else { None }
    }

    /// The number of scalars in a value of this type.
    pub fn count(&self) -> usize {
        match self {
            Self::Void => 0,
            Self::FatPointer => 2,
            Self::Vector(count, element) | Self::Array(count, element) => {
                element.count().saturating_mul(*count as usize)
            }
            Self::Struct(fields, _) => {
                fields.iter().map(Self::count).fold(0, usize::saturating_add)
            }
            _ => 1,
        }
    }

    /// The ABI alignment in bytes.
    pub fn alignment(&self) -> u64 {
        match self {
            Self::Array(_, element) => element.alignment(),
            Self::Struct(fields, is_packed) => {
                fields.iter().map(Self::alignment).max().filter(|_| !is_packed).unwrap_or(1)
            }
            Self::Int(_) => self.stored_size().next_power_of_two().min(8),
            _ => self.stored_size().next_power_of_two(),
        }
    }

    /// The store size: the bytes that a load or store touches.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::Array(count, element) => element.size().saturating_mul((*count).into()),
            Self::Struct(fields, _) => fields
                .last()
                .map_or(0, |last| self.member(fields.len() - 1).offset.saturating_add(last.size())),
            Self::FatPointer => 20,
            _ => (self.count() as u64 * u64::from(self.bits())).div_ceil(8),
        }
    }

    /// The allocation size: the distance in bytes between array elements.
    pub fn size(&self) -> u64 {
        self.stored_size().checked_next_multiple_of(self.alignment()).unwrap_or(u64::MAX)
    }

    /// Member `index` of a structure, array or vector.
    pub(crate) fn member(&self, index: usize) -> Member<'_> {
        match self {
            Self::Struct(fields, is_packed) if index < fields.len() => {
                let aligned = |offset: u64, field: &Self| {
                    offset
                        .checked_next_multiple_of(if *is_packed { 1 } else { field.alignment() })
                        .unwrap_or(u64::MAX)
                };
                let end = fields[..index]
                    .iter()
                    .fold(0, |end, field| aligned(end, field).saturating_add(field.size()));
                Member {
                    value_type: &fields[index],
                    offset: aligned(end, &fields[index]),
                    first_scalar: fields[..index].iter().map(Self::count).sum(),
                }
            }
            Self::Vector(_, element) | Self::Array(_, element) => Member {
                value_type: element,
                offset: element.size().wrapping_mul(index as u64),
                first_scalar: element.count().wrapping_mul(index),
            },
            _ => Member { value_type: &Self::Void, offset: 0, first_scalar: 0 },
        }
    }

    /// The scalar and vector types that make up this type, each with its byte offset.
    pub fn leaves(&self) -> Vec<(&Self, u64)> {
        let members = match self {
            Self::Struct(fields, _) => fields.len(),
            Self::Array(count, _) if self.count() > 0 => *count as usize,
            Self::Void | Self::Array(..) => 0,
            Self::FatPointer => return vec![(&Self::Pointer(8), 4), (&Self::Int(32), 0)],
            _ => return vec![(self, 0)],
        };
        let of_member = |index| {
            let Member { value_type, offset, .. } = self.member(index);
            value_type.leaves().into_iter().map(move |(leaf, within)| (leaf, offset + within))
        };
        (0..members).flat_map(of_member).collect()
    }

    /// Whether this is a pointer of any kind, but not a vector of them.
    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer(_) | Self::FatPointer)
    }

    /// The byte offset that a `getelementptr` over this type adds for `indices`.
    pub(crate) fn offset_of(&self, mut indices: impl Iterator<Item = i128>) -> u64 {
        let start = self.size().wrapping_mul(indices.next().unwrap_or(0) as u64);
        let step = |(outer, offset): (_, u64), index: i128| {
            let member = Self::member(outer, index as usize);
            (member.value_type, offset.wrapping_add(member.offset))
        };
        indices.fold((self, start), step).1
    }
}
