//! Cases of memory instructions that AMD's guides leave open.

use quadwave_device::{Conversion, Disputed};

use crate::caveat::{HitFlag, Inexactness, Interpretation};
use crate::step::StepBuilder;

/// An open case of `docs/errata.md` that one instruction may run into.
#[derive(Clone)]
pub(super) struct DisputedCase {
    hit_flag: HitFlag,
    interpretation: Interpretation,
}

impl DisputedCase {
    pub(super) fn new(builder: &mut StepBuilder, question: &'static str) -> Self {
        Self {
            hit_flag: builder.caveat(Inexactness::Open(question)),
            interpretation: builder.settings.interpretation,
        }
    }

    /// The result under the program's interpretation. The caveat is hit if the other one differs.
    #[inline]
    pub(super) fn choose<T: PartialEq>(&self, result: Disputed<T>) -> T {
        self.hit_flag.set_if(result.primary != result.alternative);
        match self.interpretation {
            Interpretation::Primary => result.primary,
            Interpretation::Alternative => result.alternative,
        }
    }
}

/// Like [`DisputedCase::choose`], for an instruction that may have no such case.
#[inline]
pub(super) fn choose<T: PartialEq>(case: Option<&DisputedCase>, result: Disputed<T>) -> T {
    match case {
        Some(case) => case.choose(result),
        None => result.primary,
    }
}

/// The caveats of a formatted store, to a buffer or an image.
#[derive(Clone)]
pub(super) struct StoreCaveats {
    pub conversion: DisputedCase,
    rounding: HitFlag,
}

impl StoreCaveats {
    pub(super) fn new(builder: &mut StepBuilder) -> Self {
        const CONVERSION: &str = "how a formatted store fills, orders or converts these channels";
        const ROUNDING: &str = "1 ULP of a stored float of fewer than 32 bits";
        Self {
            conversion: DisputedCase::new(builder, CONVERSION),
            rounding: builder.caveat(Inexactness::Approximate(ROUNDING)),
        }
    }

    /// The texel that a store of the channels in `mask` writes.
    pub(super) fn texel(&self, conversion: Conversion, values: [u32; 4], mask: u8) -> u128 {
        let stored = conversion.store(values, mask);
        self.rounding.set_if(stored.is_approximate);
        self.conversion.choose(stored.bits)
    }
}
