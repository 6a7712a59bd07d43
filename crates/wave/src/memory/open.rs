//! Open behaviour in memory instructions.

use quadwave_device::{Conversion, Disputed};

use crate::caveat::Tripwire;
use crate::step::Builder;
use crate::{Doubt, Reading};

/// One instruction's meeting with a case that the errata list as open.
#[derive(Clone)]
pub(super) struct OpenCase {
    tripwire: Tripwire,
    reading: Reading,
}

impl OpenCase {
    pub(super) fn new(builder: &mut Builder, question: &'static str) -> Self {
        Self { tripwire: builder.caveat(Doubt::Open(question)), reading: builder.settings.reading }
    }

    /// The result under the program's reading. The case counts as met if the other one differs.
    #[inline]
    pub(super) fn choose<T: PartialEq>(&self, result: Disputed<T>) -> T {
        self.tripwire.trip_if(result.primary != result.alternative);
        match self.reading {
            Reading::Primary => result.primary,
            Reading::Alternative => result.alternative,
        }
    }
}

/// Like [`OpenCase::choose`], for an instruction that may have no such case.
#[inline]
pub(super) fn choose<T: PartialEq>(case: Option<&OpenCase>, result: Disputed<T>) -> T {
    match case {
        Some(case) => case.choose(result),
        None => result.primary,
    }
}

/// The caveats of a formatted store, to a buffer or an image.
#[derive(Clone)]
pub(super) struct StoreCaveats {
    pub conversion: OpenCase,
    rounding: Tripwire,
}

impl StoreCaveats {
    pub(super) fn new(builder: &mut Builder) -> Self {
        const CONVERSION: &str = "how a formatted store fills, orders or converts these channels";
        const ROUNDING: &str = "1 ULP of a stored float of fewer than 32 bits";
        Self {
            conversion: OpenCase::new(builder, CONVERSION),
            rounding: builder.caveat(Doubt::Approximate(ROUNDING)),
        }
    }

    /// The texel that a store of the channels in `mask` writes.
    pub(super) fn texel(&self, conversion: Conversion, values: [u32; 4], mask: u8) -> u128 {
        let stored = conversion.store(values, mask);
        self.rounding.trip_if(stored.is_approximate);
        self.conversion.choose(stored.bits)
    }
}
