//! Instructions that finish after they issue, and that a wait counter such as `vmcnt` counts.

use quadwave_isa::{Body, Chip, Counter, Instruction, Op, Segment};
use quadwave_trace::halves;
use quadwave_wave::{Effects, Space};

/// A class of operations that write their results in the order in which they issued.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Memory,
    Sampler,
    Lds,
    Parameter,
    Export,
    /// Finishes in any order, so only a wait for zero covers it: scalar loads, and flat
    /// instructions on gfx9.
    None,
}

impl Order {
    /// Operations with the same queue number decrement their counter in the order in which they
    /// issued. `None` if the order is unknown.
    pub(crate) fn queue(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Export => Some(0),
            _ => Some(1),
        }
    }
}

/// What an instruction leaves in flight after it has issued.
#[derive(Clone, Copy)]
pub(crate) struct AsyncOp {
    pub counter: Counter,
    pub order: Order,
    pub is_flat: bool,
    pub loads_into_lds: bool,
    /// Which 16-bit halves of its VGPRs the operation writes, as in [`halves`].
    pub halves: u8,
}

impl AsyncOp {
    pub(crate) fn of(instruction: &Instruction, chip: &'static Chip) -> Option<Self> {
        let counter = *instruction.counters(chip).first()?;
        let is_flat =
            matches!(&instruction.body, Body::Flat(access) if access.segment == Segment::Flat);
        let order = match &instruction.body {
            Body::Export(_) => Order::Export,
            Body::Parameter(_) => Order::Parameter,
            Body::Lds(_) => Order::Lds,
            Body::Scalar(_) | Body::ScalarMemory(_) => Order::None,
            Body::Flat(_) if is_flat && !chip.flat_counts_in_order => Order::None,
            Body::Image(access)
                if access.sampler.is_some() || instruction.op() == Op::IMAGE_MSAA_LOAD =>
            {
                Order::Sampler
            }
            Body::Buffer(_) | Body::Flat(_) | Body::Image(_) | Body::Vector(_) | Body::Dual(_) => {
                Order::Memory
            }
        };
        let (loads_into_lds, halves) =
            (loads_into_lds(instruction), halves::written(instruction, chip));
        Some(Self { counter, order, is_flat, loads_into_lds, halves })
    }

    /// The lanes of a flat instruction whose addresses lie in LDS, and so use the LDS counter.
    pub(crate) fn lds_lanes(self, effects: &Effects) -> u64 {
        if !self.is_flat {
            return 0;
        }
        let to_lds = effects.accesses.iter().filter(|access| access.space == Space::Lds);
        to_lds.fold(0, |lanes, access| lanes | 1 << access.lane.unwrap_or(0))
    }
}

/// Whether the instruction is a vector memory load whose destination is LDS (LDS DMA).
pub(crate) fn loads_into_lds(instruction: &Instruction) -> bool {
    let has_lds_bit = match &instruction.body {
        Body::Buffer(access) => access.lds,
        Body::Flat(access) => access.lds,
        _ => false,
    };
    has_lds_bit && instruction.info().is_load()
}
