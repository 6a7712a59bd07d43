//! The WMMA and SWMMAC intrinsics: `D = A * B + C` with 16 rows and 16 columns.
//!
//! Lanes form groups of 16. Lane `n` of a group holds elements of row `n` of A, and of column `n` of
//! B, C and D. On gfx11 every group holds all of A and B; later they are split among the groups.

use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use crate::bits::signed;
use crate::float_format::FloatFormat;
use crate::scalar::{LaneValue, Scalar, regroup};

/// How the bits of an element are read.
#[derive(Clone, Copy)]
enum Element {
    Float(FloatFormat),
    /// An 8-bit float with this many fraction bits: 3 for `fp8`, and 2 for `bf8`.
    Float8(u32),
    Integer {
        width: u32,
        is_signed: bool,
    },
}

impl Element {
    fn named(name: &str, is_signed: bool) -> Option<Self> {
        Some(match name {
            "f32" => Self::Float(FloatFormat::Float),
            "f16" => Self::Float(FloatFormat::Half),
            "bf16" => Self::Float(FloatFormat::Bfloat),
            "fp8" => Self::Float8(3),
            "bf8" => Self::Float8(2),
            _ => Self::Integer {
                width: name.trim_start_matches(['i', 'u']).parse().ok()?,
                is_signed,
            },
        })
    }

    fn width(self) -> u32 {
        match self {
            Self::Float(format) => format.bits(),
            Self::Float8(_) => 8,
            Self::Integer { width, .. } => width,
        }
    }

    /// The element's value, if it is exact and finite.
    fn value(self, scalar: Scalar) -> Option<f64> {
        let bits = scalar.exact()?;
        let value = match self {
            Self::Float(format) => format.value(bits),
            Self::Float8(2) => FloatFormat::Half.value(bits << 8),
            Self::Float8(_) if bits & 0x7f == 0x7f => f64::NAN,
            Self::Float8(_) => {
                256.0 * FloatFormat::Half.value((bits & 0x80) << 8 | (bits & 0x7f) << 7)
            }
            Self::Integer { width, is_signed: true } => signed(bits, width) as f64,
            Self::Integer { .. } => bits as f64,
        };
        let may_be_flushed = matches!(self, Self::Float(format) if format.is_denormal(value));
        (value.is_finite() && !may_be_flushed).then_some(value)
    }
}

/// One execution of a matrix intrinsic.
struct Product {
    /// The elements of A and of B in each lane.
    factors: [Vec<Vec<Option<f64>>>; 2],
    /// For a sparse A, the 2-bit index of each of its elements in each lane.
    indices: Option<Vec<Option<u128>>>,
    /// How many products each element of D sums.
    depth: usize,
    result: Element,
    /// The index of the operand C.
    addend: usize,
    /// The last operand: `clamp` for integers, and which half holds 16-bit results on gfx11.
    flag: bool,
    is_replicated: bool,
}

impl WaveState<'_> {
    pub(super) fn matrix_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        step.instruction.is_matrix_product().then(|| {
            let product = Product::of(step, self.launch.lanes, self.launch.chip.has_wmma_256b);
            let product = product.ok_or_else(|| step.unsupported())?;
            if step.active & self.live != self.all_lanes() {
                return Err(step.undefined("a matrix operation runs without all its lanes"));
            }
            self.per_lane(step.lanes, |lane| Ok(product.in_lane(step, lane)))
        })
    }
}

impl Product {
    fn of(step: &Step, lanes: usize, is_replicated: bool) -> Option<Self> {
        let parts = Vec::from_iter(step.instruction.opcode.split('.'));
        let (&[kind, result, shape, left], rest) = parts.split_first_chunk()?;
        let (is_sparse, is_integer) = (kind == "swmmac", result == "i32");
        let right = rest.first().copied().filter(|&right| right != "tied").unwrap_or(left);
        // An integer factor follows a flag that makes it signed.
        let [a, b] = if is_integer { [1, 3] } else { [0, 1] };
        let factor = |operand: usize, name| {
            let element =
                Element::named(name, is_integer && step.immediate(operand - 1).ok()? != 0)?;
            let from = step.instruction.operands.get(operand)?.value_type.bits();
            let in_lane = |lane| {
                Vec::from_iter(
                    regroup(step.datum(operand, lane), from, element.width())
                        .into_iter()
                        .map(|scalar| element.value(scalar)),
                )
            };
            Some(Vec::from_iter((0..lanes).map(in_lane)))
        };
        let depth: usize = shape.strip_prefix("16x16x")?.parse().ok()?;
        (lanes >= 32 && step.operands.len() <= b + 4 && depth <= 64).then_some(Self {
            factors: [factor(a, left)?, factor(b, right)?],
            indices: is_sparse
                .then(|| (0..lanes).map(|lane| step.scalar(b + 2, lane).exact()).collect()),
            depth: if is_sparse { depth / 2 } else { depth },
            result: Element::named(result, true)?,
            addend: b + 1,
            flag: step.operands.len() > b + 2 + usize::from(is_sparse)
                && step.immediate(step.operands.len() - 1).ok()? != 0,
            is_replicated,
        })
    }

    fn in_lane(&self, step: &Step, lane: usize) -> LaneValue {
        let (groups, group) = (self.factors[0].len() / 16, lane / 16);
        // gfx11 gives a 16-bit result a register of its own, whose other half only `tied` keeps.
        let stride = if self.is_replicated { 32 / self.result.width() as usize } else { 1 };
        let element = |(at, &addend): (usize, &Scalar)| {
            let index = at / stride;
            if stride == 2 && at % 2 != usize::from(self.flag) {
                return if step.instruction.names("tied") { addend } else { Scalar::UNDEFINED };
            }
            let row = if self.is_replicated {
                index * groups + group
            } else {
                group % 2 * 8 + group / 2 * 4 + index
            };
            self.sum(addend, row, lane).unwrap_or(Scalar::UNDEFINED)
        };
        step.datum(self.addend, lane).iter().enumerate().map(element).collect()
    }

    fn sum(&self, addend: Scalar, row: usize, lane: usize) -> Option<Scalar> {
        let mut total = self.result.value(addend)?;
        let mut size = total.abs();
        for k in 0..self.depth {
            let term = self.term(row, lane % 16, k)?;
            (total, size) = (total + term, size + term.abs());
        }
        Some(match self.result {
            // The order and precision of the additions are not documented.
            Element::Float(format) => {
                let slack = self.depth as f64 * format.ulp(size) + format.least_normal();
                format
                    .value(format.encode(2.0 * size))
                    .is_finite()
                    .then(|| Scalar::float(format, total, slack))?
            }
            _ if self.flag => (total as i32 as u32).into(),
            _ => (total as i64 as u32).into(),
        })
    }

    /// Product `k` of the sum for one element of D.
    fn term(&self, row: usize, column: usize, k: usize) -> Option<f64> {
        let [a, b] = &self.factors;
        let (per_lane, groups) = (a[0].len().min(self.depth).max(1), a.len() / 16);
        let (group, at) = (k / per_lane, k % per_lane);
        let read = |factor: &[Vec<Option<f64>>], group: usize, line: usize, at: usize| {
            let value = |group: usize| *factor.get(16 * group + line)?.get(at)?;
            // The copies in all groups must agree.
            value(group).filter(|&own| {
                !self.is_replicated || (1..groups).all(|other| value(other) == Some(own))
            })
        };
        let (b_group, b_at) = match &self.indices {
            None => (group, at),
            // Each pair of elements of A picks two of four elements of B.
            Some(indices) => {
                let dense =
                    at / 2 * 4 + ((*indices.get(16 * group + row)?)? >> (2 * at) & 3) as usize;
                let b_per_lane = 2 * self.depth / groups;
                (group + dense / b_per_lane * 2, dense % b_per_lane)
            }
        };
        Some(read(a, group, row, at)? * read(b, b_group, column, b_at)?)
    }
}
