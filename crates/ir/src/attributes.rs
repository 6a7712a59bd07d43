//! The attributes and metadata that make a value poison, or an access undefined.

use std::collections::BTreeMap;

use crate::float_format::FloatFormat;
use crate::scalar::{Interval, Scalar, Tolerance};
use crate::types::Type;

/// The attributes of a parameter, an argument or a result. Metadata such as `!range` is kept here too.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// The attributes' names, such as `inreg` or `noundef`.
    pub(crate) names: Vec<String>,
    /// The allowed values, from `range` or `!range`, as half-open ranges that may wrap.
    pub ranges: Vec<(u128, u128)>,
    /// The mask of `nofpclass`, with the bits of `llvm.is.fpclass`.
    pub(crate) excluded_classes: u32,
    /// The value of `align`, in bytes.
    pub alignment: Option<u64>,
    /// The bytes of `dereferenceable` or `dereferenceable_or_null`.
    pub(crate) dereferenceable: u64,
    /// The type in `byval` or `byref`.
    pub(crate) pointee: Option<Type>,
}

impl Attributes {
    /// Whether there is an attribute called `name`, such as `inreg`.
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// Whether these attributes make some values poison.
    pub fn restricts_values(&self) -> bool {
        !self.ranges.is_empty()
            || self.excluded_classes != 0
            || self.alignment.is_some()
            || self.has("nonnull")
    }

    /// Whether `scalar`, of type `element`, certainly satisfies these attributes.
    pub fn admits(&self, element: &Type, scalar: Scalar) -> bool {
        let bits = scalar.bits;
        let holds = |&(low, high): &(u128, u128)| match low <= high {
            true => (low..high).contains(&bits),
            false => bits >= low || bits < high,
        };
        match element {
            Type::Int(_) => self.ranges.is_empty() || self.ranges.iter().any(holds),
            Type::Float(format) => possible_classes(*format, scalar) & self.excluded_classes == 0,
            Type::Pointer(_) => {
                !(bits == 0 && self.has("nonnull"))
                    && self.alignment.is_none_or(|alignment| bits.is_multiple_of(alignment.into()))
            }
            _ => true,
        }
    }
}

/// The `llvm.is.fpclass` bits of every class that `scalar` may have within its tolerance. A
/// denormal may be flushed to either zero.
fn possible_classes(format: FloatFormat, scalar: Scalar) -> u32 {
    const NANS: u32 = 0b11;
    const ZEROS: u32 = 0b11 << 5;
    let Some(Interval { value, slack }) =
        scalar.number(format).filter(|interval| !interval.value.is_nan())
    else {
        return if scalar.tolerance == Tolerance::None {
            1 << format.class(scalar.bits)
        } else {
            NANS
        };
    };
    let [low, high] =
        [value - slack, value + slack].map(|bound| format.class(format.encode(bound)));
    match slack {
        0.0 => 1 << format.class(scalar.bits),
        _ if value.abs() <= slack => ((2 << high) - (1 << low)) | ZEROS,
        _ => (2 << high) - (1 << low),
    }
}

/// The promises that the attributes of a function or call make about memory and returning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Effects {
    pub never_reads: bool,
    pub never_writes: bool,
    /// Global variables are not accessed: `argmemonly`, or a `memory` attribute that allows less
    /// for other memory than for `argmem`.
    pub avoids_variables: bool,
    pub never_returns: bool,
}

/// An access's `!tbaa`, `!alias.scope` and `!noalias`. A metadata node is identified by the byte
/// offset of its definition.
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
    /// The tag is a struct-path tag: its base type differs from its access type.
    pub has_path: bool,
}

impl AliasInfo {
    /// Whether a compiler might conclude that the two accesses touch different bytes.
    pub(crate) fn may_exclude(&self, other: &Self) -> bool {
        let by_scope = |a: &Self, b: &Self| a.noalias.iter().any(|scope| b.scopes.contains(scope));
        let descends = |a: &TbaaTag, b: &TbaaTag| {
            b.types.first().is_some_and(|access| a.types.contains(access))
        };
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
    /// The function attributes of a call.
    pub function: BTreeMap<String, String>,
    pub aliasing: AliasInfo,
    /// The load promises that its memory never changes, as `!invariant.load` does.
    pub is_invariant: bool,
    /// The result or branch condition is promised to be uniform, as by `!amdgpu.uniform`.
    pub is_uniform: bool,
    /// The ranges of `!noalias.addrspace`.
    pub excluded_spaces: Vec<(u128, u128)>,
}
