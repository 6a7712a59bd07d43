//! A fast path as data, for the compiler.

use std::cell::RefCell;

use crate::operation::{Binder, Modifiers, OperandMap, Operands, Operation, Signature};
use crate::table::FastPath;
use crate::words::{LaneWords, Symbol, Term};

/// What one lane computes. The `usize` fields are indices into `terms`.
#[derive(Clone, Debug)]
pub struct Formula {
    /// What the formula reads and writes.
    pub signature: Signature,
    /// Every value, each after its operands.
    pub terms: Vec<Term>,
    /// The result's low and high word.
    pub words: [usize; 2],
    /// The low word before any clamp. This is the value to test for NaNs and denormals.
    pub unclamped: usize,
    /// The lane's bit of the resulting mask.
    pub mask: usize,
    /// Whether the lane needs `quadwave-alu`'s definition, for a reason other than those tests.
    pub needs_fallback: usize,
}

impl Formula {
    /// The formula with the modifiers of `operand_map`, unless they do not suit the computation.
    pub fn new(fast_path: FastPath, operand_map: &OperandMap) -> Option<Self> {
        fast_path.bind(Recorder(operand_map))
    }
}

struct Recorder<'a>(&'a OperandMap);

impl Binder for Recorder<'_> {
    type Bound = Formula;

    fn bind<O: Operation>(self) -> Option<Formula> {
        let terms = RefCell::default();
        let input = |term| LaneWords(Symbol::new(&terms, term));
        let [a, b, c] = [0, 1, 2].map(|source| input(Term::Source(source, 0)));
        let high = input(Term::Source(O::SIGNATURE.wide_source.unwrap_or(0), 1));
        let operands = Operands { a, b, c, high, mask: input(Term::Mask) };
        let (results, unclamped) = Modifiers::of(self.0, O::SIGNATURE)?.apply::<O, _>(operands);
        Some(Formula {
            signature: O::SIGNATURE,
            words: results.words.map(|word| word.0.number),
            unclamped: unclamped.0.number,
            mask: results.mask.0.number,
            needs_fallback: results.needs_fallback.0.number,
            terms: terms.take(),
        })
    }
}
