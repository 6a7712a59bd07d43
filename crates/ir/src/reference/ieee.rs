//! The float operations that have exactly one right result, given exact operands and no flag that
//! relaxes them. All others, and these on a denormal that may be flushed, get error bounds.

use smallvec::SmallVec;

use super::float;
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use crate::bits::signed;
use crate::float_format::FloatFormat;
use crate::module::{Function, Instruction};
use crate::scalar::{Interval, Scalar, Tolerance};

/// The error that is allowed in a logarithm or an exponential of or to a denormal.
const TRANSCENDENTAL_ULPS: f64 = 256.0;

#[derive(Clone, Copy)]
enum Operation {
    /// A formula whose value, rounded to the result's format, is the result.
    Rounded(fn(f64, f64, f64) -> f64),
    /// `fmuladd`, which is exact wherever fusing makes no difference.
    MultiplyAdd,
    /// `ldexp`.
    Scale,
    /// A logarithm or an exponential, which must not flush denormals or lose NaNs and infinities.
    Transcendental(fn(f64) -> f64),
    /// A minimum or a maximum.
    Extreme,
    Canonicalize,
    Compare,
    Class,
    ToInteger,
}

impl Operation {
    fn of(function: &Function, instruction: &Instruction, format: FloatFormat) -> Option<Self> {
        let is_strict = |flags: &[&str]| !flags.iter().any(|flag| instruction.allows(flag));
        let is_precise = || is_strict(&["afn", "arcp", "reassoc"]) && !instruction.is_amdgcn;
        // A division and a root contract to an approximate reciprocal root.
        let may_contract = || {
            instruction.allows("contract") && function.instructions().any(|own| own.calls("sqrt"))
        };
        Some(match &instruction.opcode[..] {
            "fadd" if is_strict(&["reassoc"]) => Self::Rounded(|x, y, _| x + y),
            "fsub" if is_strict(&["reassoc"]) => Self::Rounded(|x, y, _| x - y),
            "fmul" if is_strict(&["reassoc", "contract"]) => Self::Rounded(|x, y, _| x * y),
            "fma" if is_strict(&["reassoc"]) => Self::Rounded(float::fused(format)),
            "fmuladd" if is_strict(&["reassoc"]) && format != FloatFormat::Bfloat => {
                Self::MultiplyAdd
            }
            "frem" if is_precise() => Self::Rounded(|x, y, _| x % y),
            "ldexp" if is_precise() => Self::Scale,
            "log2" if is_precise() => Self::Transcendental(f64::log2),
            "log" if is_precise() => Self::Transcendental(f64::ln),
            "log10" if is_precise() => Self::Transcendental(f64::log10),
            "exp2" if is_precise() => Self::Transcendental(f64::exp2),
            "exp" if is_precise() => Self::Transcendental(f64::exp),
            "fdiv" if is_precise() && !may_contract() => Self::Rounded(|x, y, _| x / y),
            "sqrt" if is_precise() => Self::Rounded(|x, _, _| x.sqrt()),
            "fpext" | "fptrunc" if is_strict(&["afn"]) => Self::Rounded(|x, _, _| x),
            "floor" => Self::Rounded(|x, _, _| x.floor()),
            "ceil" => Self::Rounded(|x, _, _| x.ceil()),
            "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => {
                Self::Extreme
            }
            "canonicalize" => Self::Canonicalize,
            "fcmp" if !instruction.is_intrinsic => Self::Compare,
            "class" | "is.fpclass" => Self::Class,
            "fptosi" | "fptoui" => Self::ToInteger,
            _ => return None,
        })
    }
}

impl Function {
    /// Whether the attributes give denormals of this format the treatment `mode`, as operands and
    /// as results.
    fn treats_denormals(&self, format: FloatFormat, mode: &str) -> bool {
        let general = self.attributes.get("denormal-fp-math");
        let single = self.attributes.get("denormal-fp-math-f32").or(general);
        let is = |stated: Option<&String>| {
            stated.map_or("ieee", |text| text).split(',').all(|part| part == mode)
        };
        match format {
            FloatFormat::Float => is(single),
            // Arithmetic on bfloats is done in single precision.
            FloatFormat::Bfloat => is(single) && is(general),
            FloatFormat::Half | FloatFormat::Double => is(general),
        }
    }

    /// Whether the function runs with MODE.IEEE, under which arithmetic quiets a signalling NaN.
    fn quiets_nans(&self) -> bool {
        self.attributes
            .get("amdgpu-ieee")
            .map_or(self.is_kernel() || self.is_called(), |value| value == "true")
    }
}

impl WaveState<'_> {
    pub(super) fn ieee_operation(&self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let instruction = step.instruction;
        let first_type = &instruction.operands.first()?.value_type;
        let format = first_type.float_format()?;
        let operation = Operation::of(self.calls.last()?, instruction, format)?;
        Some(self.per_distinct_lane(step, |lane| {
            let element = |at: usize| {
                let scalar = |operand| {
                    let datum = step.datum(operand, lane);
                    datum.get(at).or(datum.first()).copied().unwrap_or(Scalar::UNDEFINED)
                };
                let scalars: SmallVec<[_; 3]> = (0..step.operands.len()).map(scalar).collect();
                self.exactly(instruction, operation, format, &scalars)
                    .or_else(|| float::compute(instruction, first_type.element(), &scalars))
                    .ok_or_else(|| step.unsupported())
            };
            (0..first_type.count()).map(element).collect()
        }))
    }

    fn treats_denormals(&self, format: FloatFormat, mode: &str) -> bool {
        self.calls.iter().all(|function| function.treats_denormals(format, mode))
    }

    /// One element's result, if only one is right.
    fn exactly(
        &self,
        instruction: &Instruction,
        operation: Operation,
        format: FloatFormat,
        scalars: &[Scalar],
    ) -> Option<Scalar> {
        let is_kept = |format: FloatFormat, value| {
            !format.is_denormal(value) || self.treats_denormals(format, "ieee")
        };
        let operand = |at: usize| {
            let Some(&scalar) = scalars.get(at) else { return Some(0.0) };
            let scalar = float::with_flags(instruction, Some(format), scalar);
            let value = format.value(scalar.bits);
            let is_nan = value.is_nan() && scalar.number(format).is_some();
            (is_nan || scalar.exact().is_some() && is_kept(format, value)).then_some(value)
        };
        let result_format = instruction.explicit_type.float_format().unwrap_or(format);
        let rounded = |value: f64| {
            let tolerance =
                if value.is_nan() { Tolerance::Near(result_format, 0.0) } else { Tolerance::None };
            let scalar = Scalar { bits: result_format.encode(value), tolerance };
            is_kept(result_format, value)
                .then(|| float::with_flags(instruction, Some(result_format), scalar))
        };
        match operation {
            Operation::Rounded(formula) => rounded(formula(operand(0)?, operand(1)?, operand(2)?)),
            Operation::MultiplyAdd => {
                let [x, y, z] = [operand(0)?, operand(1)?, operand(2)?];
                let product = format.value(format.encode(x * y));
                let [fused, split] = [float::fused(format)(x, y, z), product + z].map(rounded);
                fused.filter(|_| fused == split && is_kept(format, x * y))
            }
            Operation::Scale => {
                let width = instruction.operands.get(1)?.value_type.bits();
                rounded(float::scaled(operand(0)?, signed(scalars[1].exact()?, width)))
            }
            Operation::Transcendental(formula) => {
                let (x, value) = operand(0).map(|x| (x, formula(x)))?;
                if !value.is_finite() {
                    return rounded(value);
                }
                let slack = TRANSCENDENTAL_ULPS * format.ulp(value);
                let has_denormal = format.is_denormal(x) || format.is_denormal(value);
                (has_denormal && is_kept(format, value)).then(|| Scalar {
                    bits: format.encode(value),
                    tolerance: Tolerance::Near(format, slack),
                })
            }
            Operation::Extreme => {
                rounded(extreme(&instruction.opcode, format, scalars, [operand(0)?, operand(1)?])?)
            }
            Operation::Canonicalize => {
                let value = format.value(scalars[0].exact()?);
                if format.is_denormal(value) && self.treats_denormals(format, "preserve-sign") {
                    return rounded(0f64.copysign(value));
                }
                let result = rounded(operand(0)?)?;
                let is_quiet = value.is_nan()
                    && result.tolerance != Tolerance::Undefined
                    && self.calls.iter().all(|function| function.quiets_nans());
                Some(if is_quiet {
                    Scalar { tolerance: Tolerance::QuietNan(format), ..result }
                } else {
                    result
                })
            }
            Operation::Compare => {
                float::holds(instruction.words.last()?, operand(0)?, operand(1)?).map(Scalar::from)
            }
            Operation::Class => {
                let (scalar, mask) = (
                    float::with_flags(instruction, Some(format), scalars[0]),
                    scalars.get(1)?.exact()?,
                );
                let value = format.value(scalar.bits);
                match scalar.exact() {
                    Some(bits) => {
                        is_kept(format, value).then(|| (mask >> format.class(bits) & 1).into())
                    }
                    None => (operand(0)?.is_nan() && matches!(mask & 3, 0 | 3))
                        .then(|| (mask & 1).into()),
                }
            }
            Operation::ToInteger => Some(float::to_integer(
                &instruction.opcode,
                instruction.explicit_type.bits(),
                Some(Interval::exact(operand(0)?)),
            )),
        }
    }
}

/// The minimum or maximum that the intrinsic `name` gives, unless it leaves that open: `minnum` and
/// `maxnum` do for a signalling NaN, and for zeros of both signs.
fn extreme(name: &str, format: FloatFormat, scalars: &[Scalar], [x, y]: [f64; 2]) -> Option<f64> {
    let is_loose = name.len() == "minnum".len();
    let may_signal = |scalar: &Scalar| {
        format.value(scalar.bits).is_nan()
            && !scalar.exact().is_some_and(|bits| format.is_quiet_nan(bits))
    };
    if is_loose && (scalars.iter().any(may_signal) || x == y && x.to_bits() != y.to_bits()) {
        return None;
    }
    Some(match (x.is_nan(), y.is_nan()) {
        (false, false) => {
            if x.total_cmp(&y).is_lt() == name.starts_with("min") {
                x
            } else {
                y
            }
        }
        _ if name.ends_with("imum") => f64::NAN,
        (true, _) => y,
        (false, true) => x,
    })
}
