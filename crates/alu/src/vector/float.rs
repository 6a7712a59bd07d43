//! Vector float operations and conversions.

use quadwave_isa::Generation;

use super::definition::{Definition, Flag, Old, Value, define};
use crate::float::fp8::Float8;
use crate::float::order::{self, ByMode, Choice, Number, Propagating};
use crate::float::{Float, Half, arithmetic, convert, cube, division, parts, transcendental};
use crate::{Mode, Rounding};

/// `name` has no `v_` prefix.
pub(super) fn find(name: &str, generation: Generation) -> Option<Definition> {
    if let Some(types) = name.strip_prefix("cvt_") {
        return conversion(types).or_else(|| conversion_8(types));
    }
    particular(name).or_else(|| match name.rsplit_once('_')? {
        (stem, "f16") => of_width::<Half>(stem, generation).or_else(|| narrow::<Half>(stem)),
        (stem, "f32") => of_width::<f32>(stem, generation).or_else(|| narrow::<f32>(stem)),
        (stem, "f64") => of_width::<f64>(stem, generation),
        _ => None,
    })
}

fn of_width<F: Float + Value>(stem: &str, generation: Generation) -> Option<Definition> {
    Some(match stem {
        "add" => define(arithmetic::add::<F>),
        "mul" => define(arithmetic::mul::<F>),
        "fma" | "fmac" | "fmaak" | "fmamk" | "fma_legacy" => define(arithmetic::fma::<F>),
        "ceil" => define(parts::ceil::<F>),
        "floor" => define(parts::floor::<F>),
        "trunc" => define(parts::trunc::<F>),
        "rndne" => define(parts::rndne::<F>),
        "fract" => define(parts::fract::<F>),
        "frexp_mant" => define(parts::frexp_significand::<F>),
        "rcp" | "rcp_iflag" => define(transcendental::rcp::<F>),
        "rsq" => define(transcendental::rsq::<F>),
        "sqrt" => define(transcendental::sqrt::<F>),
        "div_fixup" | "div_fixup_legacy" => define(division::fixup::<F>),
        _ if stem.contains("imum") => choice::<F, Propagating>(&stem.replace("imum", ""))?,
        _ if generation >= Generation::Gfx12 => choice::<F, Number>(stem.trim_end_matches("_num"))?,
        _ if generation == Generation::Gfx11 => choice::<F, ByMode<true>>(stem)?,
        _ => choice::<F, ByMode<false>>(stem)?,
    })
}

/// The operations that doubles lack.
fn narrow<F: Float + Value>(stem: &str) -> Option<Definition> {
    Some(match stem {
        "sub" => define(arithmetic::sub::<F>),
        "subrev" => define(arithmetic::subrev::<F>),
        "mad" | "mac" | "madak" | "madmk" | "mad_legacy" => define(arithmetic::mad::<F>),
        "exp" | "exp_legacy" => define(transcendental::exp::<F>),
        "log" | "log_legacy" => define(transcendental::log::<F>),
        "sin" => define(transcendental::sin::<F>),
        "cos" => define(transcendental::cos::<F>),
        _ => return None,
    })
}

fn choice<F: Float + Value, C: Choice + 'static>(stem: &str) -> Option<Definition> {
    // The rare ones share a loop, which keeps the build short.
    let of_three: fn(Mode, F, F, F) -> F = match stem {
        "min" => return Some(define(order::min::<F, C>)),
        "max" => return Some(define(order::max::<F, C>)),
        "min3" => order::min3::<F, C>,
        "max3" => order::max3::<F, C>,
        "med3" => order::med3::<F, C>,
        "minmax" => order::minmax::<F, C>,
        "maxmin" => order::maxmin::<F, C>,
        _ => return None,
    };
    Some(define(of_three))
}

fn particular(name: &str) -> Option<Definition> {
    let toward_zero = |mode: Mode| mode.with_rounding(Rounding::Zero);
    Some(match name {
        "mul_dx9_zero_f32" | "mul_legacy_f32" => define(arithmetic::mul_dx9),
        "fma_dx9_zero_f32" | "fmac_dx9_zero_f32" | "fma_legacy_f32" | "fmac_legacy_f32" => {
            define(arithmetic::fma_dx9)
        }
        "mad_legacy_f32" => define(arithmetic::mad_dx9),
        "mullit_f32" => define(arithmetic::mul_lit),
        "ldexp_f16" => define(|mode, x: Half, power: i16| parts::ldexp(mode, x, power.into())),
        "ldexp_f32" => define(parts::ldexp::<f32>),
        "ldexp_f64" => define(parts::ldexp::<f64>),
        "frexp_exp_i16_f16" => define(|mode, x: Half| parts::frexp_exponent(mode, x) as i16),
        "frexp_exp_i32_f32" => define(parts::frexp_exponent::<f32>),
        "frexp_exp_i32_f64" => define(parts::frexp_exponent::<f64>),
        "trig_preop_f64" => define(parts::trig_preop),
        "div_scale_f32" => define(division::scale::<f32>),
        "div_scale_f64" => define(division::scale::<f64>),
        "div_fmas_f32" => define(|mode, a: f32, b, c, Flag(on)| division::fmas(mode, a, b, c, on)),
        "div_fmas_f64" => define(|mode, a: f64, b, c, Flag(on)| division::fmas(mode, a, b, c, on)),
        "cubeid_f32" => define(|mode, x, y, z| cube::project(mode, x, y, z).face),
        "cubesc_f32" => define(|mode, x, y, z| cube::project(mode, x, y, z).s),
        "cubetc_f32" => define(|mode, x, y, z| cube::project(mode, x, y, z).t),
        "cubema_f32" => define(|mode, x, y, z| cube::project(mode, x, y, z).twice_major_axis),
        "pack_b32_f16" => define(convert::pack),
        "interp_p10_f32" | "interp_p2_f32" | "fma_mix_f32" => define(arithmetic::fma::<f32>),
        "interp_mov_f32" => define(|term: f32| term),
        "interp_p10_f16_f32" => define(arithmetic::interpolate_first),
        "interp_p2_f16_f32" => define(arithmetic::interpolate_second),
        "interp_p10_rtz_f16_f32" => {
            define(move |mode, a, b, c| arithmetic::interpolate_first(toward_zero(mode), a, b, c))
        }
        "interp_p2_rtz_f16_f32" => {
            define(move |mode, a, b, c| arithmetic::interpolate_second(toward_zero(mode), a, b, c))
        }
        "mad_mix_f32" => define(arithmetic::mad::<f32>),
        "fma_mixlo_f16" | "fma_mixhi_f16" => define(arithmetic::fma_to_half),
        "mad_mixlo_f16" | "mad_mixhi_f16" => define(|mode, a: f32, b, c| {
            convert::float::<_, Half>(mode, arithmetic::mad(mode, a, b, c))
        }),
        _ => return None,
    })
}

/// Rust's casts to integers truncate, saturate and turn NaN into zero, as the hardware does.
fn conversion(types: &str) -> Option<Definition> {
    let byte = |index: u32| define(move |x: u32| f32::from((x >> (8 * index)) as u8));
    Some(match types {
        "f16_f32" => define(convert::float::<f32, Half>),
        "f32_f16" => define(convert::float::<Half, f32>),
        "f32_f64" => define(convert::float::<f64, f32>),
        "f64_f32" => define(convert::float::<f32, f64>),
        "f16_i16" => define(convert::from_integer::<i16, Half>),
        "f16_u16" => define(convert::from_integer::<u16, Half>),
        "f32_i32" => define(convert::from_integer::<i32, f32>),
        "f32_u32" => define(convert::from_integer::<u32, f32>),
        "f64_i32" => define(|x: i32| f64::from(x)),
        "f64_u32" => define(|x: u32| f64::from(x)),
        "f32_ubyte0" => byte(0),
        "f32_ubyte1" => byte(1),
        "f32_ubyte2" => byte(2),
        "f32_ubyte3" => byte(3),
        "off_f32_i4" => define(|x: i32| (x << 28 >> 28) as f32 / 16.0),
        "i16_f16" => define(|x: Half| x.wide() as i16),
        "u16_f16" => define(|x: Half| x.wide() as u16),
        "i32_f32" => define(|x: f32| x as i32),
        "u32_f32" => define(|x: f32| x as u32),
        "i32_f64" => define(|x: f64| x as i32),
        "u32_f64" => define(|x: f64| x as u32),
        "floor_i32_f32" => define(|mode, x| convert::floor_to_i32(mode, x, 0.0)),
        "nearest_i32_f32" => define(|mode, x| convert::floor_to_i32(mode, x, 0.5)),
        "norm_i16_f16" => define(convert::to_snorm16::<Half>),
        "norm_u16_f16" => define(convert::to_unorm16::<Half>),
        "pk_norm_i16_f16" => define(|a: Half, b: Half| [a, b].map(convert::to_snorm16)),
        "pk_norm_u16_f16" => define(|a: Half, b: Half| [a, b].map(convert::to_unorm16)),
        "pk_norm_i16_f32" => define(|a: f32, b: f32| [a, b].map(convert::to_snorm16)),
        "pk_norm_u16_f32" => define(|a: f32, b: f32| [a, b].map(convert::to_unorm16)),
        "pk_i16_f32" => define(|a: f32, b: f32| [a as i16, b as i16]),
        "pk_u16_f32" => define(|a: f32, b: f32| [a as u16, b as u16]),
        "pk_rtz_f16_f32" => define(convert::pack_toward_zero),
        "pk_u8_f32" => define(convert::insert_byte),
        "pkaccum_u8_f32" => {
            define(|mode, x, byte, Old(word)| convert::insert_byte(mode, x, byte, word))
        }
        _ => return None,
    })
}

/// Conversions to and from 8-bit floats, which are in the lowest bits.
fn conversion_8(types: &str) -> Option<Definition> {
    let format = types.split('_').find_map(Float8::named)?;
    Some(match &*types.replace("bf8", "fp8") {
        "f32_fp8" => define(move |x: u32| format.decode(x as u8)),
        "pk_f32_fp8" => define(move |x: u16| {
            let [low, high] = x.to_le_bytes().map(|byte| format.decode(byte).bits());
            low | high << 32
        }),
        "pk_fp8_f32" => define(move |mode, a: f32, b: f32| {
            u16::from_le_bytes([a, b].map(|x| format.encode(mode, x)))
        }),
        "sr_fp8_f32" => {
            define(move |mode, x, random| u32::from(format.encode_stochastic(mode, x, random)))
        }
        _ => return None,
    })
}
