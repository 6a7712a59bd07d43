//! A fast path as data, for the compiler.

use std::cell::RefCell;

use crate::operation::{Binder, Modifiers, Operands, Operation};
use crate::words::LaneWords;
use crate::{OperandMap, Primitive, Signature, table};

/// A value in a formula.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// A source, and which of its words.
    Source(usize, usize),
    /// The lane's bit of the mask that the instruction reads, as a condition.
    Mask,
    /// The same word in every lane.
    Constant(u32),
    /// A primitive and the numbers of its operands, which are earlier terms. The first stands in
    /// for those that it does not have.
    Apply(Primitive, [usize; 3]),
}

/// What one lane computes. Its parts are numbers of terms.
#[derive(Clone, Debug)]
pub struct Formula {
    /// What it reads and writes.
    pub signature: Signature,
    /// Each value.
    pub terms: Vec<Term>,
    /// The result's words.
    pub words: [usize; 2],
    /// The first as it was before any clamp, which is what must be neither a NaN nor flushed.
    pub unclamped: usize,
    /// The lane's bit of the resulting mask.
    pub mask: usize,
    /// Whether the lane needs the plain definition for another reason.
    pub needs_fallback: usize,
}

impl Formula {
    /// That of an operation with the modifiers of `operand_map`, if it has a fast path.
    pub fn of(operation: &str, operand_map: &OperandMap) -> Option<Self> {
        table::find(operation, Recorder(operand_map))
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
            words: results.words.map(|it| it.0.number),
            unclamped: unclamped.0.number,
            mask: results.mask.0.number,
            needs_fallback: results.needs_fallback.0.number,
            terms: terms.take(),
        })
    }
}

/// A term of the formula that is being recorded.
#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a> {
    terms: &'a RefCell<Vec<Term>>,
    number: usize,
}

impl<'a> Symbol<'a> {
    #[inline(never)]
    fn new(terms: &'a RefCell<Vec<Term>>, term: Term) -> Self {
        let number = terms.borrow().len();
        terms.borrow_mut().push(term);
        Self { terms, number }
    }

    pub(crate) fn constant(self, value: u32) -> Self {
        Self::new(self.terms, Term::Constant(value))
    }

    #[inline(never)]
    pub(crate) fn apply(self, primitive: Primitive, others: &[Self]) -> Self {
        let other = |index: usize| others.get(index).unwrap_or(&self).number;
        Self::new(self.terms, Term::Apply(primitive, [self.number, other(0), other(1)]))
    }
}
