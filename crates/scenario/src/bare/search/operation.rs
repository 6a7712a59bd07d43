//! An ALU instruction as a function of its operands, for 32 candidate inputs at a time.

use std::array::from_fn;

use quadwave_alu::{
    Mode, Row, ScalarBinder, ScalarInputs, ScalarResult, VectorInputs, VectorOp, VectorOutputs,
    bind_scalar,
};
use quadwave_isa::{AluKind, DataType, Op, Part, Predicate, Source, Target, VectorAlu};

/// Operands 0 to 5 are the low and high words of three sources. The destination's old pair follows.
pub(super) const OLD: usize = 6;
/// The operand that holds SCC, or the word of a lane mask that has the traced lane's bit.
pub(super) const FLAG_IN: usize = 8;
pub(super) const OPERANDS: usize = 9;

/// Outputs 0 and 1 are the result's words. The next two are SCC, or the words of a lane mask.
pub(super) const FLAG_OUT: usize = 2;
pub(super) type Outputs = [Row; 4];

type ScalarFunction = Box<dyn Fn(ScalarInputs) -> ScalarResult + Send + Sync>;

enum Function {
    Scalar(ScalarFunction),
    Vector(Box<VectorOp>),
}

pub(super) struct Operation {
    pub op: Op,
    function: Function,
    /// The first two sources of a vector instruction, for their modifiers.
    sources: [Option<Source>; 2],
    /// For a compare of two numbers, their type.
    compared: Option<DataType>,
}

/// Whether the operation's only result is a flag: a compare, a class test or a bit test.
pub(super) fn is_compare(op: Op) -> bool {
    op.info().compare().is_some() || op.info().alu_kind() == Some(AluKind::BitTest)
}

fn compared_type(op: Op) -> Option<DataType> {
    let compare = op.info().compare()?;
    op.info().source_type().filter(|_| compare.predicate != Predicate::FloatClass)
}

/// The state of the wave when an operation ran.
#[derive(Clone, Copy)]
pub(super) struct WaveContext {
    pub mode: u32,
    /// The lane mask that a true result gives. Every active lane is assumed to act as the traced
    /// one does.
    pub true_mask: u64,
}

/// How the two sides of a compare differ.
#[derive(Clone, Copy)]
pub(super) struct Distance {
    /// The first operand minus the second.
    pub difference: f64,
    pub differing_bits: u64,
}

struct Boxed;

impl ScalarBinder for Boxed {
    type Bound = ScalarFunction;

    fn bind(
        self,
        operation: impl Fn(ScalarInputs) -> ScalarResult + Copy + Send + Sync + 'static,
    ) -> ScalarFunction {
        Box::new(operation)
    }
}

impl Operation {
    /// `op` is the instruction's, and `computes` the plain operation that gives its result.
    pub(super) fn scalar(op: Op, computes: Op) -> Option<Self> {
        let function = Function::Scalar(bind_scalar(computes, Boxed)?);
        Some(Self { op, function, sources: [None; 2], compared: compared_type(op) })
    }

    pub(super) fn vector(op: Op, alu: &VectorAlu, target: Target) -> Option<Self> {
        // `v_mbcnt` depends on the lane's number, and here a row holds candidates, not lanes.
        if op.info().alu_kind() == Some(AluKind::CountLowerLanes) {
            return None;
        }
        let function = Function::Vector(VectorOp::bind(op, alu, target)?.into());
        let sources = [alu.sources[0], alu.sources[1]];
        Some(Self { op, function, sources, compared: compared_type(op) })
    }

    /// The bits of a vector instruction's source, if it is a constant.
    pub(super) fn constant(&self, source: usize) -> Option<u64> {
        let Function::Vector(vector) = &self.function else { return None };
        vector.constant(source)
    }

    /// `flag_bit` is the traced lane's bit in a word of a lane mask.
    pub(super) fn run(
        &self,
        rows: [&Row; OPERANDS],
        context: WaveContext,
        flag_bit: u32,
    ) -> Outputs {
        let flag_in = |column: usize| rows[FLAG_IN][column] >> flag_bit & 1;
        let (mode, mut outputs) = (Mode(context.mode), VectorOutputs::default());
        match &self.function {
            Function::Vector(vector) => {
                let inputs = VectorInputs {
                    sources: from_fn(|source| [rows[2 * source], rows[2 * source + 1]]),
                    old: rows[OLD],
                    mask: (0..32).map(|column| flag_in(column) << column).sum(),
                    active: u32::MAX,
                    first_lane: 0,
                    mode,
                };
                vector.run(&inputs, &mut outputs);
            }
            Function::Scalar(scalar) => {
                for column in 0..32 {
                    let [a, b, c, old] = [0, 2, 4, OLD].map(|first| pair(rows, first, column));
                    let scc = flag_in(column) != 0;
                    let result = scalar(ScalarInputs { a, b, c, old, scc, mode });
                    let value = result.value.unwrap_or(old);
                    outputs.value[0][column] = value as u32;
                    outputs.value[1][column] = (value >> 32) as u32;
                    outputs.mask |= u32::from(result.scc.unwrap_or(scc)) << column;
                }
            }
        }
        context.with_flags(outputs.value, outputs.mask)
    }

    pub(super) fn compares_floats(&self) -> bool {
        self.compared.is_some_and(DataType::is_float)
    }

    pub(super) fn compares_wide_integers(&self) -> bool {
        matches!(self.compared, Some(DataType::I64 | DataType::U64))
    }

    /// How the operands of candidate `column` differ. `None` unless the operation compares two
    /// numbers.
    pub(super) fn distance(&self, rows: [&Row; OPERANDS], column: usize) -> Option<Distance> {
        let data_type = self.compared?;
        let (width, has_immediate) = (data_type.bits(), self.op.info().compare()?.has_immediate);
        let side = |index: usize| {
            let (bits, source) = (pair(rows, 2 * index, column), self.sources[index]);
            let (shift, width) = match source.map_or(Part::Whole, |source| source.part) {
                Part::Whole if index == 1 && has_immediate => (0, 16),
                Part::Whole => (0, width),
                Part::Word0 => (0, 16),
                Part::Word1 => (16, 16),
                Part::Byte0 => (0, 8),
                Part::Byte1 => (8, 8),
                Part::Byte2 => (16, 8),
                Part::Byte3 => (24, 8),
            };
            let top_aligned = bits >> shift << (64 - width);
            match data_type.is_signed() {
                true => i128::from(top_aligned.cast_signed() >> (64 - width)),
                false => i128::from(top_aligned >> (64 - width)),
            }
        };
        let float = |index: usize| {
            let (bits, source) = (side(index) as u64, self.sources[index]);
            let value = match width {
                16 => half::f16::from_bits(bits as u16).to_f64(),
                32 => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            };
            let value =
                if source.is_some_and(|source| source.absolute) { value.abs() } else { value };
            if source.is_some_and(|source| source.negate) { -value } else { value }
        };
        Some(Distance {
            difference: if data_type.is_float() {
                float(0) - float(1)
            } else {
                (side(0) - side(1)) as f64
            },
            differing_bits: (side(0) ^ side(1)) as u64,
        })
    }
}

impl WaveContext {
    /// Makes a node's outputs from its result words and from `flags`, which has a bit for each
    /// candidate.
    pub(super) fn with_flags(self, [low, high]: [Row; 2], flags: u32) -> Outputs {
        let mask_word = |word: u32| from_fn(|column| word * (flags >> column & 1));
        [low, high, mask_word(self.true_mask as u32), mask_word((self.true_mask >> 32) as u32)]
    }
}

fn pair(rows: [&Row; OPERANDS], first: usize, column: usize) -> u64 {
    u64::from(rows[first + 1][column]) << 32 | u64::from(rows[first][column])
}
