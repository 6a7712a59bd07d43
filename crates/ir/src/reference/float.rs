//! Float operations. Where the IR allows a range of results, each value carries how far off it may be.

use super::arithmetic;
use crate::module::Instruction;
use crate::scalar::{EITHER_ZERO, ones, signed};
use crate::{FloatFormat, Scalar, Tolerance, Type};

/// A number, and how far off it may be.
type Interval = (f64, f64);

/// An operation on up to three numbers.
type Formula = fn(f64, f64, f64) -> f64;

/// Applies a formula at the middle and at the corners of its operands' ranges. `ulps` is its own error.
pub(super) fn apply(
    real: FloatFormat,
    operands: &[Option<Interval>],
    ulps: f64,
    formula: impl Fn(f64, f64, f64) -> f64,
) -> Scalar {
    let Some(mut ranges) = operands.iter().copied().collect::<Option<Vec<_>>>() else {
        return Scalar::UNDEFINED;
    };
    ranges.resize(3, (0.0, 0.0));
    let at = |signs: [f64; 3]| {
        let [a, b, c] = [0, 1, 2].map(|it| {
            if ranges[it].1 == 0.0 { ranges[it].0 } else { ranges[it].0 + signs[it] * ranges[it].1 }
        });
        formula(a, b, c)
    };
    let (value, mut slack) = (at([0.0; 3]), 0.0);
    let own_error = if ulps == 0.0 || !value.is_finite() { 0.0 } else { ulps * real.ulp(value) };
    let is_either_zero = |range: &Interval| *range == (0.0, EITHER_ZERO);
    if ranges.iter().any(is_either_zero)
        && ranges.iter().all(|it| it.1 == 0.0 || is_either_zero(it))
    {
        let with_signs = |corner: usize| {
            let zero = |bit: usize| if corner >> bit & 1 == 0 { 0.0 } else { -0.0 };
            let [a, b, c] =
                [0, 1, 2].map(|it| if ranges[it].1 == 0.0 { ranges[it].0 } else { zero(it) });
            formula(a, b, c)
        };
        let result = Scalar::float(real, value, own_error);
        return match (0..8).map(with_signs).find(|it| it.to_bits() != value.to_bits()) {
            None => result,
            Some(0.0) if value == 0.0 && result.tolerance == Tolerance::None => {
                Scalar { tolerance: Tolerance::Near(real, 0.0), ..result }
            }
            Some(other) if other == value || other.is_nan() && value.is_nan() => result,
            Some(_) => Scalar::UNDEFINED,
        };
    }
    if ranges.iter().any(|range| range.1 != 0.0) {
        let distances = (0..8).map(|corner| {
            (at([0, 1, 2].map(|bit| if corner >> bit & 1 == 0 { -1.0 } else { 1.0 })) - value).abs()
        });
        // The least slack still lets the sign of a zero differ.
        slack = distances.fold(f64::MIN_POSITIVE, |most, it| {
            if it.is_nan() { f64::INFINITY } else { most.max(it) }
        });
    }
    Scalar::float(real, value, slack + own_error)
}

/// A sum of a product, rounded once.
pub(super) fn fused(real: FloatFormat) -> Formula {
    if real == FloatFormat::Float {
        |a, b, c| (a as f32).mul_add(b as f32, c as f32).into()
    } else {
        f64::mul_add
    }
}

pub(super) fn compare(predicate: &str, real: FloatFormat, a: Scalar, b: Scalar) -> Option<bool> {
    let ((x, x_slack), (y, y_slack)) = (a.number(real)?, b.number(real)?);
    // Both zeros compare alike.
    let slack: f64 = [x_slack, y_slack].iter().filter(|&&it| it != EITHER_ZERO).sum();
    if slack > 0.0 && (x - y).abs() <= slack {
        return None;
    }
    Some(match (predicate, x.partial_cmp(&y)) {
        ("true" | "false", _) => predicate == "true",
        (_, None) => predicate.starts_with('u'),
        ("ord" | "uno", _) => predicate == "ord",
        (_, Some(order)) => {
            arithmetic::compare(predicate.get(1..)?, 2, (order as i8 + 1) as u128, 1)?
        }
    })
}

fn extreme(name: &str, real: FloatFormat, a: Scalar, b: Scalar) -> Scalar {
    let is_signalling = |it: Scalar| {
        real.value(it.bits).is_nan()
            && (it.bits >> (real.fraction_bits() - 1) & 1 == 0 || it.tolerance != Tolerance::None)
    };
    let [x, y] = [a, b].map(|it| it.number(real).filter(|_| !is_signalling(it)));
    let zeros_tie = x.zip(y).is_some_and(|(x, y)| x.0 == 0.0 && y.0 == 0.0 && a.bits != b.bits);
    let pick = if name.contains("min") { f64::min } else { f64::max };
    // Denormals may compare as zeros, and the one that is kept is not flushed.
    let tie =
        x.zip(y).map(|(x, y)| x.0.abs().max(y.0.abs())).filter(|&it| it < real.least_normal());
    let ulps = tie.map_or(0.0, |size| 2.0 * size / real.ulp(0.0)) + f64::from(zeros_tie);
    apply(real, &[x, y], ulps, |x, y, _| {
        if name.ends_with("imum") && (x.is_nan() || y.is_nan()) { f64::NAN } else { pick(x, y) }
    })
}

/// One step of an atomic or a reduction. A sum that may be regrouped is exact only while it is small.
pub(super) fn update(
    operation: &str,
    real: FloatFormat,
    old: Scalar,
    data: Scalar,
    may_regroup: bool,
) -> Option<Scalar> {
    let operands = [old, data].map(|it| it.number(real));
    let formula: Formula = match operation {
        "fadd" => |a, b, _| a + b,
        "fsub" => |a, b, _| a - b,
        "fmul" => |a, b, _| a * b,
        _ if operation.starts_with("fm") => return Some(extreme(operation, real, old, data)),
        _ => return None,
    };
    let largest = operands
        .iter()
        .flatten()
        .map(|it| it.0.abs())
        .filter(|it| it.is_finite())
        .fold(0.0, f64::max);
    let sum = apply(real, &operands, 0.0, formula);
    Some(
        sum.number(real)
            .filter(|it| may_regroup && it.0.is_finite())
            .map_or(sum, |(value, slack)| Scalar::float(real, value, slack + real.ulp(largest))),
    )
}

/// What fast-math flags make of an operand or a result.
pub(super) fn with_flags(
    instruction: &Instruction,
    real: Option<FloatFormat>,
    scalar: Scalar,
) -> Scalar {
    let (has, Some(real)) = (|flag| instruction.has(flag) || instruction.has("fast"), real) else {
        return scalar;
    };
    match real.value(scalar.bits) {
        value if value.is_nan() && has("nnan") || value.is_infinite() && has("ninf") => {
            Scalar::UNDEFINED
        }
        0.0 if has("nsz") && scalar.tolerance == Tolerance::None => {
            Scalar { tolerance: Tolerance::Near(real, 0.0), ..scalar }
        }
        _ => scalar,
    }
}

/// One half of a packing conversion.
pub(super) fn pack(name: &str, scalar: Scalar) -> Scalar {
    let number = scalar.number(FloatFormat::Float);
    let normalised = |low: f64, scale: f64| {
        number
            .filter(|it| it.1 == 0.0 && !it.0.is_nan())
            .map(|it| (it.0.clamp(low, 1.0) * scale).round_ties_even() as i32 as u16)
    };
    match (name, number) {
        ("cvt.pk.i16", _) => {
            Scalar::maybe(scalar.word().map(|it| (it as i32).clamp(-32768, 32767) as u16))
        }
        ("cvt.pk.u16", _) => Scalar::maybe(scalar.word().map(|it| it.min(65535))),
        ("cvt.pknorm.i16", _) => Scalar::maybe(normalised(-1.0, 32767.0)),
        ("cvt.pknorm.u16", _) => Scalar::maybe(normalised(0.0, 65535.0)),
        (_, Some((value, slack))) => {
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

/// `None` has no meaning here.
pub(super) fn compute(
    instruction: &Instruction,
    first_type: &Type,
    scalars: &[Scalar],
) -> Option<Scalar> {
    let (name, result) = (&instruction.opcode[..], instruction.explicit_type.element());
    let Some(real) = first_type.real() else {
        return from_integer(instruction, first_type.bits(), *scalars.first()?);
    };
    let flagged = |at: usize| {
        Some(with_flags(
            instruction,
            instruction.operands.get(at)?.value_type.real(),
            *scalars.get(at)?,
        ))
    };
    let [a, b, c] = [0, 1, 2].map(|at| flagged(at).unwrap_or(Scalar::from(0u32)));
    let [x, y, z] = [a, b, c].map(|it| it.number(real));
    let has = |flag| instruction.has(flag) || instruction.has("fast");
    let sign = 1 << (real.bits() - 1);
    let exact = |formula: Formula| apply(real, &[x, y, z], 0.0, formula);
    let near = |ulps: f64, formula: Formula| apply(real, &[x], ulps, formula);
    // What a product loses by rounding, which fusing would keep.
    let rounding = || {
        x.zip(y)
            .map(|(x, y)| x.0.mul_add(y.0, -real.value(real.encode(x.0 * y.0))).abs())
            .filter(|it| it.is_finite())
    };
    let loosened = |scalar: Scalar, extra: Option<f64>| match scalar.number(real).zip(extra) {
        _ if extra == Some(0.0) => scalar,
        Some(((value, slack), extra)) => Scalar::float(real, value, slack + extra),
        None => Scalar::UNDEFINED,
    };
    let regrouping =
        || Some(if has("reassoc") { 4.0 * real.ulp(x?.0.abs().max(y?.0.abs())) } else { 0.0 });
    let steady =
        |scalar: Scalar| if x.is_some_and(|x| x.1 == 0.0) { scalar } else { Scalar::UNDEFINED };
    let scalar = match name {
        "fcmp" => {
            return Some(Scalar::maybe(compare(instruction.words.last()?, real, a, b)));
        }
        "fptosi" | "fptoui" | "fptosi.sat" | "fptoui.sat" => {
            return Some(to_integer(name, result.bits(), x));
        }
        "class" | "is.fpclass" => {
            return Some(Scalar::maybe(
                class(real, a).zip(scalars.get(1)?.exact()).map(|(class, mask)| mask >> class & 1),
            ));
        }
        "fpext" | "fptrunc" => {
            return Some(with_flags(
                instruction,
                result.real(),
                apply(result.real()?, &[x], 0.0, |x, _, _| x),
            ));
        }
        "fneg" => Scalar { bits: a.bits ^ sign, ..a },
        "fabs" => Scalar { bits: a.bits & !sign, ..a },
        "copysign" => {
            b.exact().map_or(Scalar::UNDEFINED, |b| Scalar { bits: a.bits & !sign | b & sign, ..a })
        }
        "fadd" => loosened(exact(|x, y, _| x + y), regrouping()),
        "fsub" => loosened(exact(|x, y, _| x - y), regrouping()),
        "fmul" if has("contract") || has("reassoc") => loosened(
            apply(real, &[x, y], 4.0 * f64::from(has("reassoc")), |x, y, _| x * y),
            rounding(),
        ),
        "fmul" => exact(|x, y, _| x * y),
        "fmul.legacy" => exact(|x, y, _| if x == 0.0 || y == 0.0 { 0.0 } else { x * y }),
        "fdiv" if y.is_some_and(|y| y.1 != 0.0 && y.0.abs() <= 2.0 * y.1) => Scalar::UNDEFINED,
        // An approximate quotient of doubles refines a reciprocal, which makes a NaN of an infinity.
        "fdiv"
            if real == FloatFormat::Double
                && has("afn")
                && x.zip(y).is_some_and(|(x, y)| !(x.0 / y.0).is_finite() || !y.0.is_finite()) =>
        {
            Scalar::UNDEFINED
        }
        "fdiv" => apply(
            real,
            &[x, y],
            if has("afn") || has("arcp") || real.bits() == 16 { 4.0 } else { 0.0 },
            |x, y, _| x / y,
        ),
        // Older releases compute it from the rounded quotient, which is right only for plain operands.
        "frem" => steady(
            if y.is_some_and(|y| y.1 == 0.0)
                && x.zip(y).is_some_and(|(x, y)| {
                    (x.0 / y.0).abs() < 1024.0 && x.0 % y.0 != 0.0 && y.0.is_finite()
                })
            {
                loosened(exact(|x, y, _| x % y), x.map(|x| real.ulp(x.0)))
            } else {
                Scalar::UNDEFINED
            },
        ),
        "fma" if !has("reassoc") => exact(fused(real)),
        "fma" | "fmuladd" | "fmad.ftz" => {
            loosened(loosened(exact(fused(real)), rounding()), regrouping())
        }
        "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => {
            extreme(name, real, a, b)
        }
        "fmed3" if [x, y, z].iter().flatten().any(|it| it.0.is_nan()) => Scalar::UNDEFINED,
        "fmed3" => extreme(
            "max",
            real,
            extreme("min", real, a, b),
            extreme("min", real, extreme("max", real, a, b), c),
        ),
        "canonicalize" => exact(|x, _, _| x),
        "floor" => exact(|x, _, _| x.floor()),
        "ceil" => exact(|x, _, _| x.ceil()),
        "trunc" => exact(|x, _, _| x.trunc()),
        "round" => exact(|x, _, _| x.round()),
        "rint" | "nearbyint" | "roundeven" => exact(|x, _, _| x.round_ties_even()),
        "fract" => steady(near(1.0, |x, _, _| x - x.floor())),
        "ldexp" => scalars.get(1)?.exact().map_or(Scalar::UNDEFINED, |it| {
            let power =
                signed(it, instruction.operands[1].value_type.bits()).clamp(-2000, 2000) as i32;
            apply(real, &[x], 0.0, |x, _, _| {
                x * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
            })
        }),
        // The hardware's double-precision reciprocals have only single precision.
        "rcp" | "rsq" | "sqrt" if real == FloatFormat::Double => near(2f64.powi(30), root(name)),
        "rcp" | "rsq" | "sqrt" => steady(near(2.0, root(name))),
        "fma.legacy" => {
            exact(
                |x, y, z| {
                    if x == 0.0 || y == 0.0 { z + 0.0 } else { fused(FloatFormat::Float)(x, y, z) }
                },
            )
        }
        // With its flag set, the result is scaled for a step of division.
        "div.fmas" if scalars.get(3)?.exact() == Some(0) => exact(fused(real)),
        "div.fmas" => Scalar::UNDEFINED,
        // These have one name and two meanings: LLVM's own count in radians and use base e.
        "sin" | "cos" if x.is_none_or(|x| x.0.abs() > 64.0) => Scalar::UNDEFINED,
        "sin" | "cos" => {
            let scale = if instruction.is_amdgcn { std::f64::consts::TAU } else { 1.0 };
            let wave = if name == "sin" { f64::sin } else { f64::cos };
            let error = x.map(|x| real.ulp(1.0) * 8.0 * (2.0 + x.0.abs()));
            steady(loosened(apply(real, &[x], 0.0, |x, _, _| wave(x * scale)), error))
        }
        "log" if instruction.is_amdgcn => {
            loosened(near(4.0, |x, _, _| x.log2()), Some(real.ulp(1.0)))
        }
        "log" => loosened(near(8.0, |x, _, _| x.ln()), Some(real.ulp(1.0))),
        "log10" => loosened(near(8.0, |x, _, _| x.log10()), Some(real.ulp(1.0))),
        "exp10" => near(256.0, |x, _, _| 10f64.powf(x)),
        // It is computed from the logarithm of its base.
        "pow"
            if x.is_none_or(|x| x.0 <= x.1 || !x.0.is_finite())
                || y.is_none_or(|y| y.0.abs() > 64.0) =>
        {
            Scalar::UNDEFINED
        }
        "pow" => apply(real, &[x, y], 1024.0, |x, y, _| x.powf(y)),
        "exp2" => near(4.0, |x, _, _| x.exp2()),
        "exp" => near(256.0, |x, _, _| x.exp()),
        "log2" => loosened(near(4.0, |x, _, _| x.log2()), Some(real.ulp(1.0))),
        _ => return None,
    };
    Some(with_flags(instruction, Some(real), scalar))
}

fn root(name: &str) -> Formula {
    match name {
        "rcp" => |x, _, _| 1.0 / x,
        "rsq" => |x, _, _| 1.0 / x.sqrt(),
        _ => |x, _, _| x.sqrt(),
    }
}

fn from_integer(instruction: &Instruction, width: u32, scalar: Scalar) -> Option<Scalar> {
    let (real, is_signed) = (instruction.explicit_type.real()?, instruction.opcode == "sitofp");
    let is_negative = signed(scalar.bits, width) < 0;
    let magnitude = if is_signed { signed(scalar.bits, width).unsigned_abs() } else { scalar.bits };
    // Going through a double would round twice.
    let value =
        if real == FloatFormat::Float { f64::from(magnitude as f32) } else { magnitude as f64 };
    let is_defined = scalar.exact().is_some() && !(is_negative && instruction.has("nneg"));
    let converted = Scalar::float(real, if is_signed && is_negative { -value } else { value }, 0.0);
    (is_signed || instruction.opcode == "uitofp").then_some(if is_defined {
        converted
    } else {
        Scalar::UNDEFINED
    })
}

fn to_integer(name: &str, width: u32, range: Option<Interval>) -> Scalar {
    let is_signed = name.starts_with("fptosi");
    let (low, high) = if is_signed {
        (!(ones(width - 1) as i128), ones(width - 1) as i128)
    } else {
        (0, ones(width.min(127)) as i128)
    };
    let whole = range.filter(|(value, slack)| {
        *slack == 0.0 || (value - slack) as i128 == (value + slack) as i128
    });
    let fits = |range: &Interval| {
        name.ends_with("sat") || range.0.is_finite() && (low..=high).contains(&(range.0 as i128))
    };
    Scalar::maybe(
        whole.filter(fits).map(|range| (range.0 as i128).clamp(low, high) as u128 & ones(width)),
    )
}

/// The bit of a class test's mask. A denormal may be flushed first.
fn class(real: FloatFormat, scalar: Scalar) -> Option<u32> {
    Some(real.class(scalar.exact()?)).filter(|class| !matches!(class, 4 | 7))
}
