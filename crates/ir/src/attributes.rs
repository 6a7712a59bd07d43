//! The attributes and metadata that make a value poison, or an access undefined.

use crate::{FloatFormat, Scalar, Tolerance, Type};

/// The attributes of a parameter, an argument or a result. Metadata such as `!range` is kept here too.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// The name of each, such as `inreg` or `noundef`.
    pub(crate) names: Vec<String>,
    /// Each from its first value up to, but not including, its second. It may wrap.
    pub ranges: Vec<(u128, u128)>,
    /// The mask of `nofpclass`, with the bits of `llvm.is.fpclass`.
    pub(crate) excluded_classes: u32,
    /// In bytes.
    pub alignment: Option<u64>,
    /// The bytes of `dereferenceable` or `dereferenceable_or_null`.
    pub(crate) dereferenceable: u64,
    /// The type in `byval` or `byref`.
    pub(crate) pointee: Option<Type>,
}

impl Attributes {
    /// Whether it has an attribute such as `inreg`.
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name)
    }

    /// Whether some values of its type would be poison.
    pub fn restricts_values(&self) -> bool {
        !self.ranges.is_empty()
            || self.excluded_classes != 0
            || self.alignment.is_some()
            || self.has("nonnull")
    }

    /// Whether this element of a value is certainly not made poison.
    pub fn admits(&self, element: &Type, scalar: Scalar) -> bool {
        let bits = scalar.bits;
        let holds = |&(low, high): &(u128, u128)| match low <= high {
            true => (low..high).contains(&bits),
            false => bits >= low || bits < high,
        };
        match element {
            Type::Int(_) => self.ranges.is_empty() || self.ranges.iter().any(holds),
            Type::Float(real) => possible_classes(*real, scalar) & self.excluded_classes == 0,
            Type::Pointer(_) => {
                !(bits == 0 && self.has("nonnull"))
                    && self.alignment.is_none_or(|it| bits.is_multiple_of(it.into()))
            }
            _ => true,
        }
    }
}

/// A bit for each class that the float may have. A denormal may be flushed to either zero.
fn possible_classes(real: FloatFormat, scalar: Scalar) -> u32 {
    const NANS: u32 = 0b11;
    const ZEROS: u32 = 0b11 << 5;
    let Some((value, slack)) = scalar.number(real).filter(|it| !it.0.is_nan()) else {
        return if scalar.tolerance == Tolerance::None {
            1 << real.class(scalar.bits)
        } else {
            NANS
        };
    };
    let [low, high] = [value - slack, value + slack].map(|it| real.class(real.encode(it)));
    match slack {
        0.0 => 1 << real.class(scalar.bits),
        _ if value.abs() <= slack => ((2 << high) - (1 << low)) | ZEROS,
        _ => (2 << high) - (1 << low),
    }
}

/// What a function or a call says that it does not do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Effects {
    pub never_reads: bool,
    pub never_writes: bool,
    /// `argmemonly`, or a `memory` attribute that restricts other memory than its arguments'.
    pub avoids_variables: bool,
    pub never_returns: bool,
}

/// An access's `!tbaa`, `!alias.scope` and `!noalias`. Nodes are told apart by where they are defined.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AliasInfo {
    pub tbaa: Option<TbaaTag>,
    pub scopes: Vec<usize>,
    pub noalias: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TbaaTag {
    pub node: usize,
    /// The access type, and then its ancestors.
    pub types: Vec<usize>,
    /// It names a member of a structure.
    pub has_path: bool,
}

impl AliasInfo {
    /// Whether a compiler might conclude that the two accesses touch different bytes.
    pub(crate) fn may_exclude(&self, other: &Self) -> bool {
        let by_scope = |a: &Self, b: &Self| a.noalias.iter().any(|it| b.scopes.contains(it));
        let descends =
            |a: &TbaaTag, b: &TbaaTag| b.types.first().is_some_and(|it| a.types.contains(it));
        let by_type = self.tbaa.as_ref().zip(other.tbaa.as_ref()).is_some_and(|(a, b)| {
            a.node != b.node && (a.has_path && b.has_path || !descends(a, b) && !descends(b, a))
        });
        by_type || by_scope(self, other) || by_scope(other, self)
    }
}

/// The attributes and metadata of one instruction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Annotations {
    pub result: Attributes,
    /// For each argument of a call.
    pub arguments: Vec<Attributes>,
    pub effects: Effects,
    pub aliasing: AliasInfo,
    /// Nothing stores to the bytes that it loads.
    pub is_invariant: bool,
    /// Its result, or its branch's condition, is the same in every lane.
    pub is_uniform: bool,
    /// The ranges of `!noalias.addrspace`.
    pub excluded_spaces: Vec<(u128, u128)>,
}
