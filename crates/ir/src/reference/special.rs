//! Intrinsics that combine the elements of their operands, or that have two results.

use smallvec::smallvec;

use super::float::apply;
use crate::bits::{ones, signed};
use crate::float_format::FloatFormat;
use crate::module::Instruction;
use crate::scalar::{Interval, LaneValue, Scalar};

/// Computes one lane's result, which is empty if undefined. `None` if `instruction` is not one of
/// these intrinsics.
pub(super) fn compute(instruction: &Instruction, operands: &[&[Scalar]]) -> Option<LaneValue> {
    let name = &instruction.opcode[..];
    let format = instruction.operands.first()?.value_type.float_format();
    let result = match name {
        "sdot2" | "udot2" | "sdot4" | "udot4" | "sdot8" | "udot8" | "sudot4" | "sudot8" => {
            integer_dot(name, operands)
        }
        "fdot2" | "fdot2.f16.f16" | "fdot2.bf16.bf16" | "fdot2.f32.bf16" => {
            float_dot(format?, instruction.explicit_type.float_format()?, operands)
        }
        "cubeid" | "cubema" | "cubesc" | "cubetc" => cube(name, operands),
        "frexp" | "frexp.mant" | "frexp.exp" => {
            let width = instruction.explicit_type.leaves().last()?.0.bits();
            let parts = operands[0].iter().map(|&scalar| split(format?, scalar, width));
            parts.collect::<Option<Vec<_>>>().map(|parts| {
                let fractions = parts.iter().map(|part| part.0).filter(|_| name != "frexp.exp");
                let exponents = parts.iter().map(|part| part.1).filter(|_| name != "frexp.mant");
                fractions.chain(exponents).collect()
            })
        }
        _ => return None,
    };
    Some(result.unwrap_or_default())
}

fn integer_dot(name: &str, operands: &[&[Scalar]]) -> Option<LaneValue> {
    let packed = |elements: &&[Scalar]| {
        elements.iter().rev().try_fold(0, |high: u128, element| Some(high << 16 | element.exact()?))
    };
    let words = operands.iter().map(packed).collect::<Option<Vec<_>>>()?;
    let is_signed = name.starts_with('s');
    // The `sudot` forms have a flag before each factor that says whether it is signed.
    let (factors, sum, clamps) = match words[..] {
        [a, b, sum, clamps] => ([(a, is_signed), (b, is_signed)], sum, clamps),
        [a_sign, a, b_sign, b, sum, clamps] => ([(a, a_sign != 0), (b, b_sign != 0)], sum, clamps),
        _ => return None,
    };
    let count: u32 = name[name.len() - 1..].parse().ok()?;
    let field = |(word, is_signed): (u128, bool), at: u32, width: u32| {
        let bits = word >> (at * width) & ones(width);
        if is_signed { signed(bits, width) } else { bits as i128 }
    };
    let products = (0..count)
        .map(|at| factors.map(|factor| field(factor, at, 32 / count)))
        .map(|[a, b]| a * b);
    let total = products.sum::<i128>() + field((sum, is_signed), 0, 32);
    let (low, high) =
        if is_signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
    Some(smallvec![(if clamps != 0 { total.clamp(low, high) } else { total } as u32).into()])
}

/// A float dot product. Generations round in different orders, so the result has slack.
fn float_dot(
    factor: FloatFormat,
    result: FloatFormat,
    operands: &[&[Scalar]],
) -> Option<LaneValue> {
    let &[&[a, b], &[c, d], &[sum], ref clamp @ ..] = operands else { return None };
    let exact = |scalar: Scalar, format| {
        scalar.number(format).filter(|number| number.slack == 0.0).map(|number| number.value)
    };
    let product = |a, b| Some(exact(a, factor)? * exact(b, factor)?);
    let terms = [product(a, c)?, product(b, d)?, exact(sum, result)?];
    let (total, size) =
        (terms.iter().sum::<f64>(), terms.iter().map(|term| term.abs()).sum::<f64>());
    let value = Scalar::float(result, total, 2.0 * result.ulp(size) + result.least_normal());
    let clamps = clamp.iter().any(|flag| flag.first().and_then(|scalar| scalar.exact()) != Some(0));
    (!clamps && result.value(result.encode(size)).is_finite()).then(|| smallvec![value])
}

/// For a direction (x, y, z): the face of the cube map, twice the major axis, or the s or t
/// coordinate.
fn cube(name: &str, operands: &[&[Scalar]]) -> Option<LaneValue> {
    let axis = |at: usize| {
        let Interval { value, slack } = operands.get(at)?.first()?.number(FloatFormat::Float)?;
        (slack == 0.0 && !value.is_nan()).then_some(value)
    };
    let (x, y, z) = (axis(0)?, axis(1)?, axis(2)?);
    let (face, major, s, t) = match () {
        () if z.abs() >= x.abs().max(y.abs()) => (4, z, if z < 0.0 { -x } else { x }, -y),
        () if y.abs() >= x.abs() => (2, y, x, if y < 0.0 { -z } else { z }),
        () => (0, x, if x < 0.0 { z } else { -z }, -y),
    };
    let value = match name {
        "cubeid" => f64::from(face + u8::from(major < 0.0)),
        "cubema" => 2.0 * major,
        "cubesc" => s,
        _ => t,
    };
    (major != 0.0).then(|| smallvec![apply(FloatFormat::Float, &[], 0.0, |_, _, _| value)])
}

/// `frexp`: a fraction whose magnitude is in [0.5, 1), and an exponent of `width` bits.
fn split(format: FloatFormat, scalar: Scalar, width: u32) -> Option<(Scalar, Scalar)> {
    let Interval { value, .. } =
        scalar.number(format).filter(|number| number.slack == 0.0 && number.value.is_finite())?;
    let exponent = if value == 0.0 { 0 } else { (value.to_bits() >> 52 & 0x7ff) as i32 - 1022 };
    let fraction = Scalar::float(format, value / 2f64.powi(exponent - 1) / 2.0, 0.0);
    Some((fraction, (exponent as u128 & ones(width)).into()))
}
