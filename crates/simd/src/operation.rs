//! What all fast paths share: where their operands are, and their modifiers.

use crate::Word;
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
    /// Which sources lose their sign.
    pub absolute: [bool; 3],
    /// Which sources are negated, after that.
    pub negate: [bool; 3],
    /// The result is limited to the range from 0 to 1.
    pub clamp: bool,
    /// The lane mask that the instruction reads.
    pub mask_source: Word,
    /// The slot of the lanes to write.
    pub active: u8,
    /// The rows of the result's low and high word.
    pub destination: [u16; 2],
    /// The slots that receive the resulting lane mask.
    pub mask_destinations: [u8; 2],
}

impl OperandMap {
    /// From the first two sources to the destinations, with no modifier and no lane mask.
    pub fn between(sources: [u16; 2], destination: [u16; 2], active: u8) -> Self {
        Self {
            sources: [0, 1, 1].map(|source| [Input::Row(sources[source]); 2]),
            absolute: [false; 3],
            negate: [false; 3],
            clamp: false,
            mask_source: Word::constant(0),
            active,
            destination,
            mask_destinations: [crate::spare::SINK; 2],
        }
    }
}

/// What an operation reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// How many sources it has.
    pub sources: usize,
    /// The source whose high word is read too.
    pub wide_source: Option<usize>,
    /// How many rows it writes.
    pub result_words: usize,
    /// Whether it writes a lane mask.
    pub writes_mask: bool,
    /// Whether its sources have signs to modify.
    pub takes_modifiers: bool,
    /// Denormal sources are flushed if MODE says so.
    pub float_sources: bool,
    /// The result is rounded and flushed as MODE says, and NaNs follow the hardware's rules.
    pub float_result: bool,
}

impl Signature {
    /// Whether MODE rounds its result as the host does.
    #[inline(always)]
    pub fn suits(self, mode: u32) -> bool {
        !self.float_result || mode & 0x03 == 0
    }

    /// Whether it must decline denormals.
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
    /// Lanes that need the plain definition, besides those with NaN results and flushed denormals.
    pub needs_fallback: LaneWords<L>,
}

pub(crate) trait Operation: 'static {
    const SIGNATURE: Signature;

    fn apply<L: Lanes>(operands: Operands<L>) -> Results<L>;
}

/// Receives an operation as a type of its own.
pub(crate) trait Binder {
    type Bound;

    fn bind<O: Operation>(self) -> Option<Self::Bound>;
}

#[derive(Clone, Copy)]
pub(crate) struct Modifiers {
    /// For each source, the bits to keep and those to flip then.
    signs: Option<[[u32; 2]; 3]>,
    clamp: bool,
}

impl Modifiers {
    /// `None` if they do not apply to such an operation.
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
