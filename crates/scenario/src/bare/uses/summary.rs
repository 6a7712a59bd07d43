//! What the scan of the code has learnt about its inputs.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_isa::{ImageKind, Operand, ValueType, slot};

use crate::bare::flow::{FIRST_VGPR, Register, State, Value};
use crate::bare::input_source::InputSource;

/// What an input is used as, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::bare) enum Use {
    Integer,
    Float,
    /// It chooses among descriptors or other scalar data, of which only the first is supplied.
    Index,
    PrimMask,
    /// The low 32 bits of an address.
    HalfPointer,
    Pointer,
    Buffer {
        is_indexed: bool,
    },
    Sampler,
    Image {
        dimension: ImageKind,
        holds_integers: bool,
    },
}

#[derive(Clone, Default)]
pub(in crate::bare) struct Uses {
    pub inputs: BTreeMap<InputSource, Use>,
    /// The constant that the code uses as the high half of a 32-bit pointer.
    pub address_high: Option<u32>,
    /// The VGPRs that are read before they are written, each with whether it is read as a float.
    pub vgprs: BTreeMap<u8, bool>,
    /// Those of `vgprs` that are used as barycentrics.
    pub barycentrics: BTreeSet<u8>,
    /// One more than the highest attribute number that is read.
    pub attributes: usize,
    /// The number and channel of each flat attribute that is used as an integer.
    pub integer_attributes: BTreeSet<(usize, usize)>,
    /// By colour target: a bit for each channel that the compiler left undefined.
    pub undefined_channels: BTreeMap<u8, u8>,
    pub has_loop: bool,
    /// Set by the caller: a pixel shader that uses its input VGPRs as integers is to get one wave
    /// of small integers, in place of a draw.
    pub prefers_integers: bool,
    /// The export targets, each with whether it gets packed 16-bit pairs.
    pub exports: BTreeMap<u8, bool>,
    /// The inputs that seem to be counts, because they are multiplied, shifted right, compared or
    /// converted.
    pub counts: BTreeSet<InputSource>,
    pub has_barrier: bool,
    pub stores: bool,
    /// The code interpolates, takes derivatives or enters whole quad mode.
    pub needs_quads: bool,
    /// What each register holds at the instruction that the scan has reached.
    pub(super) state: State,
    /// The registers that hold two packed 16-bit values.
    pub(super) packed: BTreeSet<Register>,
}

pub(super) fn registers(operand: Operand) -> std::ops::Range<Register> {
    match operand {
        Operand::Scalar(slots) => slots.indices(),
        Operand::Vector(vgprs) => {
            FIRST_VGPR + vgprs.indices().start..FIRST_VGPR + vgprs.indices().end
        }
        _ => 0..0,
    }
}

impl Uses {
    pub(super) fn value(&self, register: Register) -> Value {
        let is_user = register < slot::VCC.into();
        let unwritten = if is_user {
            Value::Input(InputSource::sgpr(register as u32), 0)
        } else {
            Value::Other
        };
        self.state.values.get(&register).cloned().unwrap_or(unwritten)
    }

    pub(super) fn word(&self, operand: Operand, word: usize) -> Value {
        match (registers(operand).nth(word), operand.constant(ValueType::I32)) {
            (Some(register), _) => self.value(register),
            (None, Some(constant)) if word == 0 => Value::Constant(constant as u32),
            _ => Value::Other,
        }
    }

    /// Records a use of `value`, if it is an input and no stronger use is known.
    pub(super) fn note(&mut self, value: Value, used_as: Use) {
        if let Value::Input(source, _) = value {
            let known = self.inputs.entry(source).or_insert(used_as);
            *known = used_as.max(*known);
        }
    }
}
