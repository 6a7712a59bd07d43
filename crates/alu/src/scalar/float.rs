//! gfx12's scalar float operations. A half-precision result clears the upper half.

use super::{ScalarBinder, ScalarInputs, condition, value};
use crate::Mode;
use crate::float::order::{self, Number, Propagating};
use crate::float::{Float, Half, arithmetic, convert, parts};
use crate::predicate::Predicate;

/// `name` has no `s_` prefix.
pub(super) fn bind<B: ScalarBinder>(name: &str, binder: B) -> Option<B::Bound> {
    // These are rare enough to share one definition that calls through a pointer.
    let function: fn(ScalarInputs) -> u64 = match name {
        "cvt_f32_i32" => |x| convert::from_integer::<_, f32>(x.mode, x.a as i32).bits(),
        "cvt_f32_u32" => |x| convert::from_integer::<_, f32>(x.mode, x.a as u32).bits(),
        "cvt_i32_f32" => |x| (f32::with_bits(x.a) as i32).cast_unsigned().into(),
        "cvt_u32_f32" => |x| (f32::with_bits(x.a) as u32).into(),
        "cvt_f16_f32" => |x| convert::float::<f32, Half>(x.mode, f32::with_bits(x.a)).bits(),
        "cvt_f32_f16" => |x| convert::float::<_, f32>(x.mode, Half::with_bits(x.a)).bits(),
        "cvt_hi_f32_f16" => |x| convert::float::<_, f32>(x.mode, Half::with_bits(x.a >> 16)).bits(),
        "cvt_pk_rtz_f16_f32" => |x| {
            let [low, high] =
                convert::pack_toward_zero(x.mode, f32::with_bits(x.a), f32::with_bits(x.b));
            low.bits() | high.bits() << 16
        },
        _ if name.starts_with("cmp_") => return compare(&name["cmp_".len()..], binder),
        _ => match name.rsplit_once('_')? {
            (stem, "f32") => of_width::<f32>(stem)?,
            (stem, "f16") => of_width::<Half>(stem)?,
            _ => return None,
        },
    };
    Some(
        binder.bind(move |x| value(function(ScalarInputs { mode: x.mode.with_quiet_nans(), ..x }))),
    )
}

fn of_width<F: Float>(stem: &str) -> Option<fn(ScalarInputs) -> u64> {
    Some(match stem {
        "ceil" => |x| parts::ceil(x.mode, F::with_bits(x.a)).bits(),
        "floor" => |x| parts::floor(x.mode, F::with_bits(x.a)).bits(),
        "trunc" => |x| parts::trunc(x.mode, F::with_bits(x.a)).bits(),
        "rndne" => |x| parts::rndne(x.mode, F::with_bits(x.a)).bits(),
        "add" => |x| binary::<F>(x, arithmetic::add),
        "sub" => |x| binary::<F>(x, arithmetic::sub),
        "mul" => |x| binary::<F>(x, arithmetic::mul),
        "min" | "min_num" => |x| binary(x, order::min::<F, Number>),
        "max" | "max_num" => |x| binary(x, order::max::<F, Number>),
        "minimum" => |x| binary(x, order::min::<F, Propagating>),
        "maximum" => |x| binary(x, order::max::<F, Propagating>),
        "fmaak" | "fmamk" => |x| multiply_add::<F>(x, x.c),
        "fmac" => |x| multiply_add::<F>(x, x.old),
        _ => return None,
    })
}

fn binary<F: Float>(x: ScalarInputs, function: impl Fn(Mode, F, F) -> F) -> u64 {
    function(x.mode, F::with_bits(x.a), F::with_bits(x.b)).bits()
}

fn multiply_add<F: Float>(x: ScalarInputs, addend: u64) -> u64 {
    let [a, b, c] = [x.a, x.b, addend].map(F::with_bits);
    arithmetic::fma(x.mode, a, b, c).bits()
}

fn compare<B: ScalarBinder>(suffix: &str, binder: B) -> Option<B::Bound> {
    let (predicate, operand_type) = Predicate::parse(suffix)?;
    let number: fn(Mode, u64) -> f64 = match operand_type {
        "f32" => |mode, bits| f32::with_bits(bits).input(mode).wide(),
        "f16" => |mode, bits| Half::with_bits(bits).input(mode).wide(),
        _ => return None,
    };
    Some(binder.bind(move |x| condition(predicate.holds(number(x.mode, x.a), number(x.mode, x.b)))))
}
