//! What all fast paths share: where their operands are, and their modifiers.

use crate::registers::{Word, spare};
use crate::words::{LaneWords, Lanes};

/// One word of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A row of the register file.
    Row(u16),
    /// The same value in every lane.
    Uniform(Word),
}

/// Where 32 lanes of an instruction find their operands and put their results.
#[derive(Clone, Copy, Debug)]
pub struct OperandMap {
    /// The low and high word of each source.
    pub sources: [[Input; 2]; 3],
    /// Which sources have the `abs` modifier.
    pub absolute: [bool; 3],
    /// Which sources have the `neg` modifier, which applies after `abs`.
    pub negate: [bool; 3],
    /// The result is limited to the range from 0 to 1.
    pub clamp: bool,
    /// The lane mask that the instruction reads.
    pub mask_source: Word,
    /// The scalar slot that holds the mask of the lanes to write.
    pub active: u8,
    /// The rows of the result's low and high word.
    pub destination: [u16; 2],
    /// The slots that receive the resulting lane mask.
    pub mask_destinations: [u8; 2],
}

impl OperandMap {
    /// Two source rows and two destination rows, with no modifier and no lane mask.
    pub fn between(sources: [u16; 2], destination: [u16; 2], active: u8) -> Self {
        Self {
            sources: [0, 1, 1].map(|source| [Input::Row(sources[source]); 2]),
            absolute: [false; 3],
            negate: [false; 3],
            clamp: false,
            mask_source: Word::constant(0),
            active,
            destination,
            mask_destinations: [spare::SINK; 2],
        }
    }
}

/// What an operation reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The number of sources.
    pub sources: usize,
    /// The source whose high word is read too.
    pub wide_source: Option<usize>,
    /// The number of rows that are written: 0 to 2.
    pub result_words: usize,
    /// Whether a lane mask is written.
    pub writes_mask: bool,
    /// Whether the sources accept `abs` and `neg`.
    pub takes_modifiers: bool,
    /// Denormal sources are flushed if MODE says so.
    pub float_sources: bool,
    /// The result is rounded and flushed as MODE says, and NaNs follow the hardware's rules.
    pub float_result: bool,
}

impl Signature {
    /// Whether the fast path applies under this MODE: a float result must round to nearest even.
    #[inline(always)]
    pub fn suits(self, mode: u32) -> bool {
        !self.float_result || mode & 0x03 == 0
    }

    /// Whether this MODE flushes f32 denormals, so that a denormal needs the fallback.
    #[inline(always)]
    pub fn flushes(self, mode: u32) -> bool {
        (self.float_sources || self.float_result) && mode & 0x30 != 0x30
    }
}

/// Some lanes of each operand.
pub(crate) struct Operands<L> {
    pub a: LaneWords<L>,
    pub b: LaneWords<L>,
    pub c: LaneWords<L>,
    pub high: LaneWords<L>,
    pub mask: LaneWords<L>,
}

/// Some lanes of each result.
pub(crate) struct Results<L> {
    pub words: [LaneWords<L>; 2],
    pub mask: LaneWords<L>,
    /// Lanes that need the fallback, besides those with NaN results and flushed denormals.
    pub needs_fallback: LaneWords<L>,
}

pub(crate) trait Operation: 'static {
    const SIGNATURE: Signature;

    fn apply<L: Lanes>(operands: Operands<L>) -> Results<L>;
}

/// Receives an operation as a type of its own, so that its formula can be inlined.
pub(crate) trait Binder {
    type Bound;

    fn bind<O: Operation>(self) -> Option<Self::Bound>;
}

#[derive(Clone, Copy)]
pub(crate) struct Modifiers {
    /// For each source, an AND mask for `abs` and then an XOR mask for `neg`.
    signs: Option<[[u32; 2]; 3]>,
    clamp: bool,
}

impl Modifiers {
    /// `None` if an operation with this signature does not accept the modifiers.
    pub(crate) fn of(operand_map: &OperandMap, signature: Signature) -> Option<Self> {
        let sign = |source: usize| {
            [
                u32::MAX >> u32::from(operand_map.absolute[source]),
                u32::from(operand_map.negate[source]) << 31,
            ]
        };
        let has_signs = operand_map.absolute.contains(&true) || operand_map.negate.contains(&true);
        (has_signs <= signature.takes_modifiers && operand_map.clamp <= signature.float_result)
            .then(|| Self {
                signs: has_signs.then(|| [0, 1, 2].map(sign)),
                clamp: operand_map.clamp,
            })
    }

    /// The results, and the first word as it was before the clamp.
    #[inline(always)]
    pub(crate) fn apply<O: Operation, L: Lanes>(
        &self,
        mut operands: Operands<L>,
    ) -> (Results<L>, LaneWords<L>) {
        if let Some(signs) = self.signs.as_ref().filter(|_| O::SIGNATURE.takes_modifiers) {
            let sources = [&mut operands.a, &mut operands.b, &mut operands.c];
            for (source, &[keep, flip]) in sources.into_iter().zip(signs) {
                *source = (*source & keep) ^ flip;
            }
        }
        let mut results = O::apply(operands);
        let unclamped = results.words[0];
        if O::SIGNATURE.float_result && self.clamp {
            results.words[0] = unclamped.greatest_signed(0).least_signed(1f32.to_bits());
        }
        (results, unclamped)
    }
}
