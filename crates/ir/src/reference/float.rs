//! Float operations. Where the IR allows a range of results, each value carries an absolute error
//! bound, called its slack.

use super::predicate;
use crate::bits::{ones, signed};
use crate::float_format::FloatFormat;
use crate::module::Instruction;
use crate::scalar::{EITHER_ZERO, Interval, Scalar, Tolerance};
use crate::types::Type;

/// An operation on up to three operands.
type Formula = fn(f64, f64, f64) -> f64;

/// Evaluates `formula`, and bounds its error by also evaluating it at the ends of each operand's
/// interval. `ulps` is the operation's own error.
pub(super) fn apply(
    format: FloatFormat,
    operands: &[Option<Interval>],
    ulps: f64,
    formula: impl Fn(f64, f64, f64) -> f64,
) -> Scalar {
    let Some(mut ranges) = operands.iter().copied().collect::<Option<Vec<_>>>() else {
        return Scalar::UNDEFINED;
    };
    ranges.resize(3, Interval::exact(0.0));
    let at = |signs: [f64; 3]| {
        let [a, b, c] = [0, 1, 2].map(|index| {
            if ranges[index].slack == 0.0 {
                ranges[index].value
            } else {
                ranges[index].value + signs[index] * ranges[index].slack
            }
        });
        formula(a, b, c)
    };
    let (value, mut slack) = (at([0.0; 3]), 0.0);
    let own_error = if ulps == 0.0 || !value.is_finite() { 0.0 } else { ulps * format.ulp(value) };
    // If only the signs of zeros are unknown, every combination of signs is tried.
    let is_either_zero = |range: &Interval| *range == Interval { value: 0.0, slack: EITHER_ZERO };
    if ranges.iter().any(is_either_zero)
        && ranges.iter().all(|range| range.slack == 0.0 || is_either_zero(range))
    {
        let with_signs = |corner: usize| {
            let zero = |bit: usize| if corner >> bit & 1 == 0 { 0.0 } else { -0.0 };
            let [a, b, c] = [0, 1, 2].map(|index| {
                if ranges[index].slack == 0.0 { ranges[index].value } else { zero(index) }
            });
            formula(a, b, c)
        };
        let result = Scalar::float(format, value, own_error);
        return match (0..8).map(with_signs).find(|other| other.to_bits() != value.to_bits()) {
            None => result,
            Some(0.0) if value == 0.0 && result.tolerance == Tolerance::None => {
                Scalar { tolerance: Tolerance::Near(format, 0.0), ..result }
            }
            Some(other) if other == value || other.is_nan() && value.is_nan() => result,
            Some(_) => Scalar::UNDEFINED,
        };
    }
    if ranges.iter().any(|range| range.slack != 0.0) {
        let distances = (0..8).map(|corner| {
            (at([0, 1, 2].map(|bit| if corner >> bit & 1 == 0 { -1.0 } else { 1.0 })) - value).abs()
        });
        // Even the smallest slack allows a zero of either sign.
        slack = distances.fold(f64::MIN_POSITIVE, |most, distance| {
            if distance.is_nan() { f64::INFINITY } else { most.max(distance) }
        });
    }
    Scalar::float(format, value, slack + own_error)
}

/// A fused multiply-add in the given format.
pub(super) fn fused(format: FloatFormat) -> Formula {
    if format == FloatFormat::Float {
        |a, b, c| (a as f32).mul_add(b as f32, c as f32).into()
    } else {
        f64::mul_add
    }
}

/// `value` times two to the `power`, rounded once.
pub(super) fn scaled(value: f64, power: i128) -> f64 {
    // The small step comes first, so that only the last one that leaves anything can round.
    let power = power.clamp(-2200, 2200) as i32;
    let step = 2f64.powi(1000 * power.signum());
    (0..power.abs() / 1000).fold(value * 2f64.powi(power % 1000), |value, _| value * step)
}

pub(super) fn compare(predicate: &str, format: FloatFormat, a: Scalar, b: Scalar) -> Option<bool> {
    let (x, y) = (a.number(format)?, b.number(format)?);
    // +0 and -0 compare equal, so an unknown sign of zero is no error here.
    let slack: f64 = [x.slack, y.slack].iter().filter(|&&slack| slack != EITHER_ZERO).sum();
    if slack > 0.0 && (x.value - y.value).abs() <= slack {
        return None;
    }
    holds(predicate, x.value, y.value)
}

/// Whether the predicate of an `fcmp` holds. `None` if it is unknown.
pub(super) fn holds(predicate: &str, x: f64, y: f64) -> Option<bool> {
    Some(match (predicate, x.partial_cmp(&y)) {
        ("true" | "false", _) => predicate == "true",
        (_, None) => predicate.starts_with('u'),
        ("ord" | "uno", _) => predicate == "ord",
        (_, Some(order)) => predicate::holds(predicate.get(1..)?, order)?,
    })
}

/// The minimum or maximum, as the intrinsic `name` defines it.
fn extreme(name: &str, format: FloatFormat, a: Scalar, b: Scalar) -> Scalar {
    let is_signalling = |scalar: Scalar| {
        format.value(scalar.bits).is_nan()
            && (!format.is_quiet_nan(scalar.bits)
                || matches!(scalar.tolerance, Tolerance::Near(..)))
    };
    let [x, y] = [a, b].map(|scalar| scalar.number(format).filter(|_| !is_signalling(scalar)));
    let zeros_tie =
        x.zip(y).is_some_and(|(x, y)| x.value == 0.0 && y.value == 0.0 && a.bits != b.bits);
    let pick = if name.contains("min") { f64::min } else { f64::max };
    // Denormals may compare as zeros, while the chosen operand is returned unflushed.
    let tie = x
        .zip(y)
        .map(|(x, y)| x.value.abs().max(y.value.abs()))
        .filter(|&size| size < format.least_normal());
    let ulps = tie.map_or(0.0, |size| 2.0 * size / format.ulp(0.0)) + f64::from(zeros_tie);
    apply(format, &[x, y], ulps, |x, y, _| {
        if name.ends_with("imum") && (x.is_nan() || y.is_nan()) { f64::NAN } else { pick(x, y) }
    })
}

/// One step of a float atomic or reduction. With `may_regroup`, the order of the steps is
/// unspecified, which adds one ULP of slack.
pub(super) fn update(
    operation: &str,
    format: FloatFormat,
    old: Scalar,
    data: Scalar,
    may_regroup: bool,
) -> Option<Scalar> {
    let operands = [old, data].map(|scalar| scalar.number(format));
    let formula: Formula = match operation {
        "fadd" => |a, b, _| a + b,
        "fsub" => |a, b, _| a - b,
        "fmul" => |a, b, _| a * b,
        _ if operation.starts_with("fm") => return Some(extreme(operation, format, old, data)),
        _ => return None,
    };
    let largest = operands
        .iter()
        .flatten()
        .map(|operand| operand.value.abs())
        .filter(|size| size.is_finite())
        .fold(0.0, f64::max);
    let sum = apply(format, &operands, 0.0, formula);
    Some(
        sum.number(format)
            .filter(|sum| may_regroup && sum.value.is_finite())
            .map_or(sum, |Interval { value, slack }| {
                Scalar::float(format, value, slack + format.ulp(largest))
            }),
    )
}

/// Applies the flags `nnan`, `ninf` and `nsz` to an operand or a result.
pub(super) fn with_flags(
    instruction: &Instruction,
    format: Option<FloatFormat>,
    scalar: Scalar,
) -> Scalar {
    let (has, Some(format)) = (|flag| instruction.allows(flag), format) else {
        return scalar;
    };
    match format.value(scalar.bits) {
        value if value.is_nan() && has("nnan") || value.is_infinite() && has("ninf") => {
            Scalar::UNDEFINED
        }
        0.0 if has("nsz") && scalar.tolerance == Tolerance::None => {
            Scalar { tolerance: Tolerance::Near(format, 0.0), ..scalar }
        }
        _ => scalar,
    }
}

/// Converts one of the two operands of a `cvt.pk*` intrinsic.
pub(super) fn pack(name: &str, scalar: Scalar) -> Scalar {
    let number = scalar.number(FloatFormat::Float);
    let normalised = |low: f64, scale: f64| {
        number
            .filter(|number| number.slack == 0.0 && !number.value.is_nan())
            .map(|number| (number.value.clamp(low, 1.0) * scale).round_ties_even() as i32 as u16)
    };
    match (name, number) {
        ("cvt.pk.i16", _) => {
            Scalar::maybe(scalar.word().map(|word| (word as i32).clamp(-32768, 32767) as u16))
        }
        ("cvt.pk.u16", _) => Scalar::maybe(scalar.word().map(|word| word.min(65535))),
        ("cvt.pknorm.i16", _) => Scalar::maybe(normalised(-1.0, 32767.0)),
        ("cvt.pknorm.u16", _) => Scalar::maybe(normalised(0.0, 65535.0)),
        (_, Some(Interval { value, slack })) => {
            // `cvt.pkrtz` rounds towards zero, so a finite value stops at the largest f16.
            let limited = if value.is_finite() { value.clamp(-65504.0, 65504.0) } else { value };
            Scalar::float(
                FloatFormat::Half,
                FloatFormat::Half.value(FloatFormat::Half.rounded(limited, f64::trunc)),
                if slack == 0.0 { 0.0 } else { slack + FloatFormat::Half.ulp(value) },
            )
        }
        _ => Scalar::UNDEFINED,
    }
}

/// Computes one element of a float instruction. `None` if the instruction is unsupported.
pub(super) fn compute(
    instruction: &Instruction,
    first_type: &Type,
    scalars: &[Scalar],
) -> Option<Scalar> {
    let (name, result) = (&instruction.opcode[..], instruction.explicit_type.element());
    let Some(format) = first_type.float_format() else {
        return from_integer(instruction, first_type.bits(), *scalars.first()?);
    };
    let flagged = |at: usize| {
        Some(with_flags(
            instruction,
            instruction.operands.get(at)?.value_type.float_format(),
            *scalars.get(at)?,
        ))
    };
    let [a, b, c] = [0, 1, 2].map(|at| flagged(at).unwrap_or(Scalar::from(0u32)));
    let [x, y, z] = [a, b, c].map(|scalar| scalar.number(format));
    let has = |flag| instruction.allows(flag);
    let sign = 1 << (format.bits() - 1);
    let exact = |formula: Formula| apply(format, &[x, y, z], 0.0, formula);
    let near = |ulps: f64, formula: Formula| apply(format, &[x], ulps, formula);
    // The rounding error of the product, which a fused operation would not have.
    let rounding = || {
        let (x, y) = (x?.value, y?.value);
        let error = x.mul_add(y, -format.value(format.encode(x * y))).abs();
        if x.is_finite() && y.is_finite() { error.is_finite().then_some(error) } else { Some(0.0) }
    };
    // Adds `extra` to a result's slack. With `None` the result is undefined.
    let loosened = |scalar: Scalar, extra: Option<f64>| match scalar.number(format).zip(extra) {
        _ if extra == Some(0.0) => scalar,
        Some((Interval { value, slack }, extra)) => Scalar::float(format, value, slack + extra),
        None => Scalar::UNDEFINED,
    };
    // The slack that `reassoc` adds to a sum.
    let regrouping = || {
        Some(if has("reassoc") {
            4.0 * format.ulp(x?.value.abs().max(y?.value.abs()))
        } else {
            0.0
        })
    };
    // For functions that are not monotonic or not continuous, the ends of an interval bound
    // nothing.
    let if_input_exact =
        |scalar: Scalar| if x.is_some_and(|x| x.slack == 0.0) { scalar } else { Scalar::UNDEFINED };
    let scalar = match name {
        "fcmp" => {
            return Some(Scalar::maybe(compare(instruction.words.last()?, format, a, b)));
        }
        "fptosi" | "fptoui" | "fptosi.sat" | "fptoui.sat" => {
            return Some(to_integer(name, result.bits(), x));
        }
        "lround" | "llround" | "lrint" | "llrint" => {
            let whole = exact(if name.ends_with("round") {
                |x, _, _| x.round()
            } else {
                |x, _, _| x.round_ties_even()
            });
            return Some(to_integer("fptosi", result.bits(), whole.number(format)));
        }
        "class" | "is.fpclass" => {
            return Some(Scalar::maybe(
                class(format, a)
                    .zip(scalars.get(1)?.exact())
                    .map(|(class, mask)| mask >> class & 1),
            ));
        }
        "fpext" | "fptrunc" => {
            // An approximate conversion may round twice.
            let ulps = f64::from(name == "fptrunc" && has("afn"));
            return Some(with_flags(
                instruction,
                result.float_format(),
                apply(result.float_format()?, &[x], ulps, |x, _, _| x),
            ));
        }
        // Regrouping may overflow or underflow where the written order does not.
        "fadd" | "fsub" | "fmul" | "fdiv" | "fma" | "fmuladd"
            if has("reassoc")
                && [x, y, z].iter().flatten().any(|operand| is_extreme(format, operand.value)) =>
        {
            Scalar::UNDEFINED
        }
        // An approximate quotient multiplies by a reciprocal, which may overflow or be flushed.
        "fdiv" | "fdiv.fast"
            if (has("afn") || has("arcp") || name != "fdiv")
                && y.is_some_and(|y| {
                    y.value != 0.0
                        && y.value.is_finite()
                        && !(format.least_normal()..=1.0 / format.least_normal())
                            .contains(&y.value.abs())
                }) =>
        {
            Scalar::UNDEFINED
        }
        "fneg" => Scalar { bits: a.bits ^ sign, ..a },
        "fabs" => Scalar { bits: a.bits & !sign, ..a },
        "copysign" => {
            b.exact().map_or(Scalar::UNDEFINED, |b| Scalar { bits: a.bits & !sign | b & sign, ..a })
        }
        "fadd" => loosened(exact(|x, y, _| x + y), regrouping()),
        "fsub" => loosened(exact(|x, y, _| x - y), regrouping()),
        "fmul" if has("contract") || has("reassoc") => loosened(
            apply(format, &[x, y], 4.0 * f64::from(has("reassoc")), |x, y, _| x * y),
            rounding(),
        ),
        "fmul" => exact(|x, y, _| x * y),
        "fmul.legacy" => exact(|x, y, _| if x == 0.0 || y == 0.0 { 0.0 } else { x * y }),
        "fdiv" | "fdiv.fast"
            if y.is_some_and(|y| y.slack != 0.0 && y.value.abs() <= 2.0 * y.slack) =>
        {
            Scalar::UNDEFINED
        }
        // An approximate f64 division refines a reciprocal, which turns an infinity into a NaN.
        "fdiv"
            if format == FloatFormat::Double
                && has("afn")
                && x.zip(y).is_some_and(|(x, y)| {
                    !(x.value / y.value).is_finite() || !y.value.is_finite()
                }) =>
        {
            Scalar::UNDEFINED
        }
        "fdiv" | "fdiv.fast" => apply(
            format,
            &[x, y],
            if ["afn", "arcp", "contract", "reassoc"].into_iter().any(has)
                || name != "fdiv"
                || format.bits() == 16
            {
                4.0
            } else {
                0.0
            },
            |x, y, _| x / y,
        ),
        // An approximate `frem` comes from the rounded quotient, which is accurate only for small,
        // finite quotients.
        "frem" => if_input_exact(
            if y.is_some_and(|y| y.slack == 0.0)
                && x.zip(y).is_some_and(|(x, y)| {
                    (x.value / y.value).abs() < 1024.0
                        && x.value % y.value != 0.0
                        && y.value.is_finite()
                })
            {
                loosened(exact(|x, y, _| x % y), x.map(|x| format.ulp(x.value)))
            } else {
                Scalar::UNDEFINED
            },
        ),
        "fma" if !has("reassoc") => exact(fused(format)),
        "fma" | "fmuladd" | "fmad.ftz" => {
            loosened(loosened(exact(fused(format)), rounding()), regrouping())
        }
        "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => {
            extreme(name, format, a, b)
        }
        "fmed3" if [x, y, z].iter().flatten().any(|operand| operand.value.is_nan()) => {
            Scalar::UNDEFINED
        }
        "fmed3" => extreme(
            "max",
            format,
            extreme("min", format, a, b),
            extreme("min", format, extreme("max", format, a, b), c),
        ),
        "rsq.clamp" if x.is_some_and(|x| x.value > x.slack) && format == FloatFormat::Float => {
            near(2.0, root("rsq"))
        }
        "rsq.clamp" => Scalar::UNDEFINED,
        "canonicalize" => exact(|x, _, _| x),
        "floor" => exact(|x, _, _| x.floor()),
        "ceil" => exact(|x, _, _| x.ceil()),
        "trunc" => exact(|x, _, _| x.trunc()),
        "round" => exact(|x, _, _| x.round()),
        "rint" | "nearbyint" | "roundeven" => exact(|x, _, _| x.round_ties_even()),
        "fract" => if_input_exact(near(1.0, |x, _, _| x - x.floor())),
        "ldexp" => scalars.get(1)?.exact().map_or(Scalar::UNDEFINED, |exponent| {
            let power = signed(exponent, instruction.operands[1].value_type.bits());
            apply(format, &[x], 0.0, |x, _, _| scaled(x, power))
        }),
        // The hardware's double-precision reciprocals have only single precision.
        "rcp" | "rsq" | "sqrt"
            if format == FloatFormat::Double && (instruction.is_amdgcn || has("afn")) =>
        {
            near(2f64.powi(30), root(name))
        }
        "rcp" | "rsq" | "sqrt" => if_input_exact(near(2.0, root(name))),
        "fma.legacy" => {
            exact(
                |x, y, z| {
                    if x == 0.0 || y == 0.0 { z + 0.0 } else { fused(FloatFormat::Float)(x, y, z) }
                },
            )
        }
        // With its flag set, `div.fmas` scales its result as a step of division, which is not
        // modelled.
        "div.fmas" if scalars.get(3)?.exact() == Some(0) => exact(fused(format)),
        "div.fmas" => Scalar::UNDEFINED,
        // `llvm.sin` takes radians and `llvm.log` has base e, but `llvm.amdgcn.sin` takes
        // revolutions and `llvm.amdgcn.log` has base 2.
        "sin" | "cos" if x.is_none_or(|x| x.value.abs() > 64.0) => Scalar::UNDEFINED,
        "sin" | "cos" => {
            let scale = if instruction.is_amdgcn { std::f64::consts::TAU } else { 1.0 };
            let wave = if name == "sin" { f64::sin } else { f64::cos };
            let error = x.map(|x| format.ulp(1.0) * 8.0 * (2.0 + x.value.abs()));
            if_input_exact(loosened(apply(format, &[x], 0.0, |x, _, _| wave(x * scale)), error))
        }
        "log" if instruction.is_amdgcn => {
            loosened(near(4.0, |x, _, _| x.log2()), Some(format.ulp(1.0)))
        }
        "log" => loosened(near(8.0, |x, _, _| x.ln()), Some(format.ulp(1.0))),
        "log10" => loosened(near(8.0, |x, _, _| x.log10()), Some(format.ulp(1.0))),
        "exp10" => near(256.0, |x, _, _| 10f64.powf(x)),
        // `pow` is lowered to `exp2(y * log2(x))`, so its base must be positive.
        "pow"
            if x.is_none_or(|x| x.value <= x.slack || !x.value.is_finite())
                || y.is_none_or(|y| y.value.abs() > 64.0 || y.value.is_nan()) =>
        {
            Scalar::UNDEFINED
        }
        "pow" => apply(format, &[x, y], 1024.0, |x, y, _| x.powf(y)),
        "exp2" => near(4.0, |x, _, _| x.exp2()),
        "exp" => near(256.0, |x, _, _| x.exp()),
        "log2" => loosened(near(4.0, |x, _, _| x.log2()), Some(format.ulp(1.0))),
        _ => return None,
    };
    Some(with_flags(instruction, Some(format), scalar))
}

/// Whether a few products of numbers like `value` may leave the format's range.
fn is_extreme(format: FloatFormat, value: f64) -> bool {
    value != 0.0
        && (value.is_nan() || value.abs().log2().abs() > f64::from(format.bias() / 5).max(5.0))
}

fn root(name: &str) -> Formula {
    match name {
        "rcp" => |x, _, _| 1.0 / x,
        "rsq" => |x, _, _| 1.0 / x.sqrt(),
        _ => |x, _, _| x.sqrt(),
    }
}

fn from_integer(instruction: &Instruction, width: u32, scalar: Scalar) -> Option<Scalar> {
    let (format, is_signed) =
        (instruction.explicit_type.float_format()?, instruction.opcode == "sitofp");
    let is_negative = signed(scalar.bits, width) < 0;
    let magnitude = if is_signed { signed(scalar.bits, width).unsigned_abs() } else { scalar.bits };
    // Rounding to odd keeps the step through a double from rounding twice.
    let dropped = if format == FloatFormat::Double {
        0
    } else {
        75u32.saturating_sub(magnitude.leading_zeros())
    };
    let value =
        ((magnitude >> dropped | u128::from(magnitude & ones(dropped) != 0)) << dropped) as f64;
    let is_defined = scalar.exact().is_some() && !(is_negative && instruction.has("nneg"));
    let converted =
        Scalar::float(format, if is_signed && is_negative { -value } else { value }, 0.0);
    (is_signed || instruction.opcode == "uitofp").then_some(if is_defined {
        converted
    } else {
        Scalar::UNDEFINED
    })
}

pub(super) fn to_integer(name: &str, width: u32, range: Option<Interval>) -> Scalar {
    let is_signed = name.starts_with("fptosi");
    let (low, high) = if is_signed {
        (!(ones(width - 1) as i128), ones(width - 1) as i128)
    } else {
        (0, ones(width.min(127)) as i128)
    };
    let whole = range.filter(|Interval { value, slack }| {
        *slack == 0.0 || (value - slack) as i128 == (value + slack) as i128
    });
    let fits = |range: &Interval| {
        name.ends_with("sat")
            || range.value.is_finite() && (low..=high).contains(&(range.value as i128))
    };
    Scalar::maybe(
        whole
            .filter(fits)
            .map(|range| (range.value as i128).clamp(low, high) as u128 & ones(width)),
    )
}

/// The bit of `scalar` in the mask of `llvm.is.fpclass`. `None` for a denormal (bits 4 and 7),
/// which may be flushed first.
fn class(format: FloatFormat, scalar: Scalar) -> Option<u32> {
    Some(format.class(scalar.exact()?)).filter(|class| !matches!(class, 4 | 7))
}
