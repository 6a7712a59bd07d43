//! The definition of every vector arithmetic operation.

use quadwave_isa::{Chip, Op, VectorAlu, not_valu};

use super::definition::{Definition, Flag, LaneNumber, Old, define};
use super::dot::{dot_fields, dot_float8, dot_pairs};
use super::float::*;
use super::integer::*;
use crate::bits::{field, leading_signs, leading_zeros, ones, sign_extend, trailing_zeros};
use crate::float::fp8::{BF8, FP8};
use crate::float::number::{Bfloat, Float, Half};
use crate::float::order::Propagating;
use crate::float::{arithmetic, convert, cube, division, dot, parts, transcendental};

/// The definition of `op`. Every operation of the class `Valu` must have an arm here. That of a
/// packed operation computes one half.
#[deny(non_snake_case, reason = "a misspelt operation would bind a variable, and match all others")]
pub(super) fn arithmetic(op: Op, alu: &VectorAlu, chip: &Chip) -> Option<Definition> {
    use Op::*;
    let clamp = alu.clamp;
    // The `iu` dot products use `neg` to say that a source is signed.
    let is_signed = [0, 1].map(|index| alu.sources[index].is_some_and(|source| source.negate));
    Some(match op {
        // Moves, logic, shifts and bit fields.
        V_MOV_B32 => define(|a: u32| a),
        V_MOV_B16 => define(|a: u16| a),
        V_CNDMASK_B32 => define(|a: u32, b: u32, Flag(second)| if second { b } else { a }),
        V_CNDMASK_B16 => define(|a: u16, b: u16, Flag(second)| if second { b } else { a }),
        V_NOT_B32 => define(|a: u32| !a),
        V_NOT_B16 => define(|a: u16| !a),
        V_AND_B32 => define(|a: u32, b: u32| a & b),
        V_AND_B16 => define(|a: u16, b: u16| a & b),
        V_OR_B32 => define(|a: u32, b: u32| a | b),
        V_OR_B16 => define(|a: u16, b: u16| a | b),
        V_XOR_B32 => define(|a: u32, b: u32| a ^ b),
        V_XOR_B16 => define(|a: u16, b: u16| a ^ b),
        V_XNOR_B32 => define(|a: u32, b: u32| !(a ^ b)),
        V_OR3_B32 => define(|a: u32, b: u32, c: u32| a | b | c),
        V_XOR3_B32 => define(|a: u32, b: u32, c: u32| a ^ b ^ c),
        V_AND_OR_B32 => define(|a: u32, b: u32, c: u32| a & b | c),
        V_LSHL_OR_B32 => define(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        V_LSHLREV_B16 | V_PK_LSHLREV_B16 => define(|a: u16, b: u16| b.wrapping_shl(a.into())),
        V_LSHRREV_B16 | V_PK_LSHRREV_B16 => define(|a: u16, b: u16| b.wrapping_shr(a.into())),
        V_ASHRREV_I16 | V_PK_ASHRREV_I16 => define(|a: u16, b: i16| b.wrapping_shr(a.into())),
        V_LSHLREV_B32 => define(|a: u32, b: u32| b.wrapping_shl(a)),
        V_LSHRREV_B32 => define(|a: u32, b: u32| b.wrapping_shr(a)),
        V_ASHRREV_I32 => define(|a: u32, b: i32| b.wrapping_shr(a)),
        V_LSHLREV_B64 => define(|a: u32, b: u64| b.wrapping_shl(a)),
        V_LSHRREV_B64 => define(|a: u32, b: u64| b.wrapping_shr(a)),
        V_ASHRREV_I64 => define(|a: u32, b: i64| b.wrapping_shr(a)),
        V_ALIGNBIT_B32 => define(|a: u32, b: u32, c: u32| (joined(a, b) >> (c % 32)) as u32),
        V_ALIGNBYTE_B32 => define(|a: u32, b: u32, c: u32| (joined(a, b) >> (c % 4 * 8)) as u32),
        V_BFI_B32 => define(|a: u32, b: u32, c: u32| a & b | !a & c),
        V_BFM_B32 => define(|a: u32, b: u32| (ones(a % 32) as u32).wrapping_shl(b)),
        V_BFE_U32 => define(|a: u32, b: u32, c: u32| a.wrapping_shr(b) & ones(c % 32) as u32),
        V_BFE_I32 => {
            define(|a: i32, b: u32, c: u32| sign_extend(a.wrapping_shr(b) as u64, c % 32) as i32)
        }
        V_BFREV_B32 => define(u32::reverse_bits),
        V_BCNT_U32_B32 => define(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        V_CTZ_I32_B32 => define(|a: u32| trailing_zeros(a.into())),
        V_CLZ_I32_U32 => define(|a: u32| leading_zeros(a.into(), 32)),
        V_CLS_I32 => define(|a: i32| leading_signs(a.into(), 32)),
        V_MBCNT_LO_U32_B32 => define(|a: u32, b: u32, LaneNumber(lane)| {
            (a & ones(lane) as u32).count_ones().wrapping_add(b)
        }),
        V_MBCNT_HI_U32_B32 => define(|a: u32, b: u32, LaneNumber(lane)| {
            (a & (ones(lane) >> 32) as u32).count_ones().wrapping_add(b)
        }),
        V_CVT_I32_I16 => define(|a: i16| i32::from(a)),
        V_CVT_U32_U16 => define(|a: u16| u32::from(a)),
        V_CVT_PK_I16_I32 => define(|a: i32, b: i32| [a, b].map(|x| i16::fit(x.into(), true))),
        V_CVT_PK_U16_U32 => define(|a: u32, b: u32| [a, b].map(|x| u16::fit(x.into(), true))),
        V_SAT_PK_U8_I16 => {
            define(|a: [i16; 2]| u16::from_le_bytes(a.map(|x| x.clamp(0, 255) as u8)))
        }

        // Integer arithmetic.
        V_ADD_U16 | V_PK_ADD_U16 | V_ADD_NC_U16 => add::<u16>(clamp),
        V_ADD_I16 | V_PK_ADD_I16 | V_ADD_NC_I16 => add::<i16>(clamp),
        V_ADD_U32 | V_ADD_NC_U32 => add::<u32>(clamp),
        V_ADD_I32 | V_ADD_NC_I32 => add::<i32>(clamp),
        V_SUB_U16 | V_PK_SUB_U16 | V_SUB_NC_U16 => subtract::<u16>(clamp),
        V_SUB_I16 | V_PK_SUB_I16 | V_SUB_NC_I16 => subtract::<i16>(clamp),
        V_SUB_U32 | V_SUB_NC_U32 => subtract::<u32>(clamp),
        V_SUB_I32 | V_SUB_NC_I32 => subtract::<i32>(clamp),
        V_SUBREV_U16 => subtract_reversed::<u16>(clamp),
        V_SUBREV_U32 | V_SUBREV_NC_U32 => subtract_reversed::<u32>(clamp),
        V_MIN_U16 | V_PK_MIN_U16 => define(u16::min),
        V_MIN_I16 | V_PK_MIN_I16 => define(i16::min),
        V_MIN_U32 => define(u32::min),
        V_MIN_I32 => define(i32::min),
        V_MAX_U16 | V_PK_MAX_U16 => define(u16::max),
        V_MAX_I16 | V_PK_MAX_I16 => define(i16::max),
        V_MAX_U32 => define(u32::max),
        V_MAX_I32 => define(i32::max),
        V_MIN3_U16 => define(min3::<u16>),
        V_MIN3_I16 => define(min3::<i16>),
        V_MIN3_U32 => define(min3::<u32>),
        V_MIN3_I32 => define(min3::<i32>),
        V_MAX3_U16 => define(max3::<u16>),
        V_MAX3_I16 => define(max3::<i16>),
        V_MAX3_U32 => define(max3::<u32>),
        V_MAX3_I32 => define(max3::<i32>),
        V_MED3_U16 => define(med3::<u16>),
        V_MED3_I16 => define(med3::<i16>),
        V_MED3_U32 => define(med3::<u32>),
        V_MED3_I32 => define(med3::<i32>),
        V_MINMAX_U32 => define(|a: u32, b: u32, c: u32| a.min(b).max(c)),
        V_MINMAX_I32 => define(|a: i32, b: i32, c: i32| a.min(b).max(c)),
        V_MAXMIN_U32 => define(|a: u32, b: u32, c: u32| a.max(b).min(c)),
        V_MAXMIN_I32 => define(|a: i32, b: i32, c: i32| a.max(b).min(c)),
        V_ADD_CO_U32 => define(move |a, b| add_with_carry(a, b, false, clamp)),
        V_SUB_CO_U32 => define(move |a, b| subtract_with_borrow(a, b, false, clamp)),
        V_SUBREV_CO_U32 => define(move |a, b| subtract_with_borrow(b, a, false, clamp)),
        V_ADD_CO_CI_U32 => define(move |a, b, Flag(carry)| add_with_carry(a, b, carry, clamp)),
        V_SUB_CO_CI_U32 => {
            define(move |a, b, Flag(borrow)| subtract_with_borrow(a, b, borrow, clamp))
        }
        V_SUBREV_CO_CI_U32 => {
            define(move |a, b, Flag(borrow)| subtract_with_borrow(b, a, borrow, clamp))
        }
        V_ADD3_U32 => define(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        V_XAD_U32 => define(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        V_LSHL_ADD_U32 => define(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        V_ADD_LSHL_U32 => define(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        V_MUL_LO_U16 | V_PK_MUL_LO_U16 => define(u16::wrapping_mul),
        V_MUL_LO_U32 => define(u32::wrapping_mul),
        V_MUL_HI_U32 => define(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        V_MUL_HI_I32 => define(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        V_MUL_U32_U24 => define(move |a, b| u32::fit(product_24(a, b, false), clamp)),
        V_MUL_I32_I24 => define(move |a, b| i32::fit(product_24(a, b, true), clamp)),
        V_MUL_HI_U32_U24 => define(|a, b| (product_24(a, b, false) >> 32) as u32),
        V_MUL_HI_I32_I24 => define(|a, b| (product_24(a, b, true) >> 32) as i32),
        V_MAD_U32_U24 => {
            define(move |a, b, c: u32| u32::fit(product_24(a, b, false) + i64::from(c), clamp))
        }
        V_MAD_I32_I24 => {
            define(move |a, b, c: i32| i32::fit(product_24(a, b, true) + i64::from(c), clamp))
        }
        V_MAD_U16 | V_PK_MAD_U16 | V_MAD_LEGACY_U16 => multiply_add::<u16, u16>(clamp),
        V_MAD_I16 | V_PK_MAD_I16 | V_MAD_LEGACY_I16 => multiply_add::<i16, i16>(clamp),
        V_MAD_U32_U16 => multiply_add::<u16, u32>(clamp),
        V_MAD_I32_I16 => multiply_add::<i16, i32>(clamp),
        V_MAD_U64_U32 => define(move |a: u32, b: u32, c: u64| {
            let (sum, carry) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carry { u64::MAX } else { sum }, carry)
        }),
        V_MAD_I64_I32 => define(move |a: i32, b: i32, c: i64| {
            let product = i64::from(a) * i64::from(b);
            let saturated = product.saturating_add(c);
            // The flag is bit 64 of the exact sum, which is its sign.
            (if clamp { saturated } else { product.wrapping_add(c) }, saturated < 0)
        }),

        // Operations on bytes.
        V_PERM_B32 => define(|a: u32, b: u32, selectors: u32| {
            u32::from_le_bytes(selectors.to_le_bytes().map(|at| select_byte(joined(a, b), at)))
        }),
        V_LERP_U8 => define(|a: u32, b: u32, c: u32| {
            let [a, b, c] = [a, b, c].map(|word| word.to_le_bytes().map(u32::from));
            u32::from_le_bytes(std::array::from_fn(|i| ((a[i] + b[i] + c[i] % 2) / 2) as u8))
        }),
        V_SAD_U8 => define(move |a, b, c| add_differences(byte_differences(a, b, false), c, clamp)),
        V_MSAD_U8 => define(move |a, b, c| add_differences(byte_differences(a, b, true), c, clamp)),
        V_SAD_HI_U8 => {
            define(move |a, b, c| add_differences(byte_differences(a, b, false) << 16, c, clamp))
        }
        V_SAD_U32 => define(move |a: u32, b: u32, c| add_differences(a.abs_diff(b), c, clamp)),
        V_SAD_U16 => define(move |a: u32, b: u32, c| {
            let difference = |half| field(a, half, 16, false).abs_diff(field(b, half, 16, false));
            add_differences((difference(0) + difference(1)) as u32, c, clamp)
        }),
        V_QSAD_PK_U16_U8 => quad_differences(false, clamp),
        V_MQSAD_PK_U16_U8 => quad_differences(true, clamp),

        // Float arithmetic.
        V_ADD_F16 | V_PK_ADD_F16 => define(arithmetic::add::<Half>),
        V_ADD_F32 => define(arithmetic::add::<f32>),
        V_ADD_F64 => define(arithmetic::add::<f64>),
        V_MUL_F16 | V_PK_MUL_F16 => define(arithmetic::mul::<Half>),
        V_MUL_F32 => define(arithmetic::mul::<f32>),
        V_MUL_F64 => define(arithmetic::mul::<f64>),
        V_FMA_F16 | V_PK_FMA_F16 | V_FMAC_F16 | V_PK_FMAC_F16 | V_FMAAK_F16 | V_FMAMK_F16
        | V_FMA_LEGACY_F16 => define(arithmetic::fma::<Half>),
        V_FMA_F32 | V_FMAC_F32 | V_FMAAK_F32 | V_FMAMK_F32 => define(arithmetic::fma::<f32>),
        V_FMA_F64 => define(arithmetic::fma::<f64>),
        V_CEIL_F16 => define(parts::ceil::<Half>),
        V_CEIL_F32 => define(parts::ceil::<f32>),
        V_CEIL_F64 => define(parts::ceil::<f64>),
        V_FLOOR_F16 => define(parts::floor::<Half>),
        V_FLOOR_F32 => define(parts::floor::<f32>),
        V_FLOOR_F64 => define(parts::floor::<f64>),
        V_TRUNC_F16 => define(parts::trunc::<Half>),
        V_TRUNC_F32 => define(parts::trunc::<f32>),
        V_TRUNC_F64 => define(parts::trunc::<f64>),
        V_RNDNE_F16 => define(parts::rndne::<Half>),
        V_RNDNE_F32 => define(parts::rndne::<f32>),
        V_RNDNE_F64 => define(parts::rndne::<f64>),
        V_FRACT_F16 => define(parts::fract::<Half>),
        V_FRACT_F32 => define(parts::fract::<f32>),
        V_FRACT_F64 => define(parts::fract::<f64>),
        V_FREXP_MANT_F16 => define(parts::frexp_significand::<Half>),
        V_FREXP_MANT_F32 => define(parts::frexp_significand::<f32>),
        V_FREXP_MANT_F64 => define(parts::frexp_significand::<f64>),
        V_RCP_F16 | V_S_RCP_F16 => define(transcendental::rcp::<Half>),
        V_RCP_F32 | V_S_RCP_F32 | V_RCP_IFLAG_F32 => define(transcendental::rcp::<f32>),
        V_RCP_F64 => define(transcendental::rcp::<f64>),
        V_RSQ_F16 | V_S_RSQ_F16 => define(transcendental::rsq::<Half>),
        V_RSQ_F32 | V_S_RSQ_F32 => define(transcendental::rsq::<f32>),
        V_RSQ_F64 => define(transcendental::rsq::<f64>),
        V_SQRT_F16 | V_S_SQRT_F16 => define(transcendental::sqrt::<Half>),
        V_SQRT_F32 | V_S_SQRT_F32 => define(transcendental::sqrt::<f32>),
        V_SQRT_F64 => define(transcendental::sqrt::<f64>),
        V_DIV_FIXUP_F16 | V_DIV_FIXUP_LEGACY_F16 => define(division::fixup::<Half>),
        V_DIV_FIXUP_F32 => define(division::fixup::<f32>),
        V_DIV_FIXUP_F64 => define(division::fixup::<f64>),
        V_SUB_F16 => define(arithmetic::sub::<Half>),
        V_SUB_F32 => define(arithmetic::sub::<f32>),
        V_SUBREV_F16 => define(arithmetic::subrev::<Half>),
        V_SUBREV_F32 => define(arithmetic::subrev::<f32>),
        V_MAD_F16 | V_MAC_F16 | V_MADAK_F16 | V_MADMK_F16 | V_MAD_LEGACY_F16 => {
            define(arithmetic::mad::<Half>)
        }
        V_MAD_F32 | V_MAC_F32 | V_MADAK_F32 | V_MADMK_F32 => define(arithmetic::mad::<f32>),
        V_EXP_F16 | V_S_EXP_F16 => define(transcendental::exp::<Half>),
        V_EXP_F32 | V_S_EXP_F32 | V_EXP_LEGACY_F32 => define(transcendental::exp::<f32>),
        V_LOG_F16 | V_S_LOG_F16 => define(transcendental::log::<Half>),
        V_LOG_F32 | V_S_LOG_F32 | V_LOG_LEGACY_F32 => define(transcendental::log::<f32>),
        V_SIN_F16 => define(transcendental::sin::<Half>),
        V_SIN_F32 => define(transcendental::sin::<f32>),
        V_COS_F16 => define(transcendental::cos::<Half>),
        V_COS_F32 => define(transcendental::cos::<f32>),
        V_MUL_DX9_ZERO_F32 | V_MUL_LEGACY_F32 => define(arithmetic::mul_dx9),
        V_FMA_DX9_ZERO_F32 | V_FMAC_DX9_ZERO_F32 | V_FMA_LEGACY_F32 | V_FMAC_LEGACY_F32 => {
            define(arithmetic::fma_dx9)
        }
        V_MAD_LEGACY_F32 => define(arithmetic::mad_dx9),
        V_MULLIT_F32 => define(arithmetic::mul_lit),
        V_LDEXP_F16 => define(|mode, x: Half, power: i16| parts::ldexp(mode, x, power.into())),
        V_LDEXP_F32 => define(parts::ldexp::<f32>),
        V_LDEXP_F64 => define(parts::ldexp::<f64>),
        V_FREXP_EXP_I16_F16 => define(|mode, x: Half| parts::frexp_exponent(mode, x) as i16),
        V_FREXP_EXP_I32_F32 => define(parts::frexp_exponent::<f32>),
        V_FREXP_EXP_I32_F64 => define(parts::frexp_exponent::<f64>),
        V_TRIG_PREOP_F64 => define(parts::trig_preop),
        V_DIV_SCALE_F32 => define(division::scale::<f32>),
        V_DIV_SCALE_F64 => define(division::scale::<f64>),
        V_DIV_FMAS_F32 => define(|mode, a: f32, b, c, Flag(on)| division::fmas(mode, a, b, c, on)),
        V_DIV_FMAS_F64 => define(|mode, a: f64, b, c, Flag(on)| division::fmas(mode, a, b, c, on)),
        V_CUBEID_F32 => define(|mode, x, y, z| cube::project(mode, x, y, z).face),
        V_CUBESC_F32 => define(|mode, x, y, z| cube::project(mode, x, y, z).s),
        V_CUBETC_F32 => define(|mode, x, y, z| cube::project(mode, x, y, z).t),
        V_CUBEMA_F32 => define(|mode, x, y, z| cube::project(mode, x, y, z).twice_major_axis),
        V_PACK_B32_F16 => define(convert::pack),
        V_FMA_MIX_F32 => define(arithmetic::fma::<f32>),
        V_MAD_MIX_F32 => define(arithmetic::mad::<f32>),
        V_FMA_MIXLO_F16 | V_FMA_MIXHI_F16 => define(arithmetic::fma_to_half),
        V_MAD_MIXLO_F16 | V_MAD_MIXHI_F16 => define(|mode, a: f32, b, c| {
            convert::float::<_, Half>(mode, arithmetic::mad(mode, a, b, c))
        }),

        // Float minima, maxima and medians.
        V_MIN_F16 | V_PK_MIN_F16 | V_MIN_NUM_F16 | V_PK_MIN_NUM_F16 => {
            select_on::<Half>(chip, Extreme::Min)
        }
        V_MINIMUM_F16 | V_PK_MINIMUM_F16 => select::<Half, Propagating>(Extreme::Min),
        V_MIN_F32 | V_MIN_NUM_F32 => select_on::<f32>(chip, Extreme::Min),
        V_MINIMUM_F32 => select::<f32, Propagating>(Extreme::Min),
        V_MIN_F64 | V_MIN_NUM_F64 => select_on::<f64>(chip, Extreme::Min),
        V_MINIMUM_F64 => select::<f64, Propagating>(Extreme::Min),
        V_MAX_F16 | V_PK_MAX_F16 | V_MAX_NUM_F16 | V_PK_MAX_NUM_F16 => {
            select_on::<Half>(chip, Extreme::Max)
        }
        V_MAXIMUM_F16 | V_PK_MAXIMUM_F16 => select::<Half, Propagating>(Extreme::Max),
        V_MAX_F32 | V_MAX_NUM_F32 => select_on::<f32>(chip, Extreme::Max),
        V_MAXIMUM_F32 => select::<f32, Propagating>(Extreme::Max),
        V_MAX_F64 | V_MAX_NUM_F64 => select_on::<f64>(chip, Extreme::Max),
        V_MAXIMUM_F64 => select::<f64, Propagating>(Extreme::Max),
        V_MIN3_F16 | V_MIN3_NUM_F16 => select_on::<Half>(chip, Extreme::Min3),
        V_MINIMUM3_F16 => select::<Half, Propagating>(Extreme::Min3),
        V_MIN3_F32 | V_MIN3_NUM_F32 => select_on::<f32>(chip, Extreme::Min3),
        V_MINIMUM3_F32 => select::<f32, Propagating>(Extreme::Min3),
        V_MAX3_F16 | V_MAX3_NUM_F16 => select_on::<Half>(chip, Extreme::Max3),
        V_MAXIMUM3_F16 => select::<Half, Propagating>(Extreme::Max3),
        V_MAX3_F32 | V_MAX3_NUM_F32 => select_on::<f32>(chip, Extreme::Max3),
        V_MAXIMUM3_F32 => select::<f32, Propagating>(Extreme::Max3),
        V_MED3_F16 | V_MED3_NUM_F16 => select_on::<Half>(chip, Extreme::Med3),
        V_MED3_F32 | V_MED3_NUM_F32 => select_on::<f32>(chip, Extreme::Med3),
        V_MINMAX_F16 | V_MINMAX_NUM_F16 => select_on::<Half>(chip, Extreme::MinMax),
        V_MINIMUMMAXIMUM_F16 => select::<Half, Propagating>(Extreme::MinMax),
        V_MINMAX_F32 | V_MINMAX_NUM_F32 => select_on::<f32>(chip, Extreme::MinMax),
        V_MINIMUMMAXIMUM_F32 => select::<f32, Propagating>(Extreme::MinMax),
        V_MAXMIN_F16 | V_MAXMIN_NUM_F16 => select_on::<Half>(chip, Extreme::MaxMin),
        V_MAXIMUMMINIMUM_F16 => select::<Half, Propagating>(Extreme::MaxMin),
        V_MAXMIN_F32 | V_MAXMIN_NUM_F32 => select_on::<f32>(chip, Extreme::MaxMin),
        V_MAXIMUMMINIMUM_F32 => select::<f32, Propagating>(Extreme::MaxMin),

        // Conversions. Rust's casts to integers truncate, saturate and turn NaN into zero, as the
        // hardware does.
        V_CVT_F16_F32 => define(convert::float::<f32, Half>),
        V_CVT_F32_F16 => define(convert::float::<Half, f32>),
        V_CVT_F32_F64 => define(convert::float::<f64, f32>),
        V_CVT_F64_F32 => define(convert::float::<f32, f64>),
        V_CVT_F16_I16 => define(convert::from_integer::<i16, Half>),
        V_CVT_F16_U16 => define(convert::from_integer::<u16, Half>),
        V_CVT_F32_I32 => define(convert::from_integer::<i32, f32>),
        V_CVT_F32_U32 => define(convert::from_integer::<u32, f32>),
        V_CVT_F64_I32 => define(|x: i32| f64::from(x)),
        V_CVT_F64_U32 => define(|x: u32| f64::from(x)),
        V_CVT_F32_UBYTE0 => byte_to_float(0),
        V_CVT_F32_UBYTE1 => byte_to_float(1),
        V_CVT_F32_UBYTE2 => byte_to_float(2),
        V_CVT_F32_UBYTE3 => byte_to_float(3),
        V_CVT_OFF_F32_I4 => define(|x: i32| (x << 28 >> 28) as f32 / 16.0),
        V_CVT_I16_F16 => define(|x: Half| x.wide() as i16),
        V_CVT_U16_F16 => define(|x: Half| x.wide() as u16),
        V_CVT_I32_F32 => define(|x: f32| x as i32),
        V_CVT_U32_F32 => define(|x: f32| x as u32),
        V_CVT_I32_F64 => define(|x: f64| x as i32),
        V_CVT_U32_F64 => define(|x: f64| x as u32),
        V_CVT_FLOOR_I32_F32 => define(|mode, x| convert::floor_to_i32(mode, x, 0.0)),
        V_CVT_NEAREST_I32_F32 => define(|mode, x| convert::floor_to_i32(mode, x, 0.5)),
        V_CVT_NORM_I16_F16 => define(convert::to_snorm16::<Half>),
        V_CVT_NORM_U16_F16 => define(convert::to_unorm16::<Half>),
        V_CVT_PK_NORM_I16_F16 => define(|a: Half, b: Half| [a, b].map(convert::to_snorm16)),
        V_CVT_PK_NORM_U16_F16 => define(|a: Half, b: Half| [a, b].map(convert::to_unorm16)),
        V_CVT_PK_NORM_I16_F32 => define(|a: f32, b: f32| [a, b].map(convert::to_snorm16)),
        V_CVT_PK_NORM_U16_F32 => define(|a: f32, b: f32| [a, b].map(convert::to_unorm16)),
        V_CVT_PK_I16_F32 => define(|a: f32, b: f32| [a as i16, b as i16]),
        V_CVT_PK_U16_F32 => define(|a: f32, b: f32| [a as u16, b as u16]),
        V_CVT_PK_RTZ_F16_F32 => define(convert::pack_toward_zero),
        V_CVT_PK_U8_F32 => define(convert::insert_byte),
        V_CVT_PKACCUM_U8_F32 => {
            define(|mode, x, byte, Old(word)| convert::insert_byte(mode, x, byte, word))
        }
        V_CVT_F32_FP8 => decode_float8(FP8),
        V_CVT_F32_BF8 => decode_float8(BF8),
        V_CVT_PK_F32_FP8 => decode_float8_pair(FP8),
        V_CVT_PK_F32_BF8 => decode_float8_pair(BF8),
        V_CVT_PK_FP8_F32 => encode_float8_pair(FP8),
        V_CVT_PK_BF8_F32 => encode_float8_pair(BF8),
        V_CVT_SR_FP8_F32 => encode_float8_stochastic(FP8),
        V_CVT_SR_BF8_F32 => encode_float8_stochastic(BF8),

        // Dot products.
        V_DOT2_F32_F16 | V_DOT2ACC_F32_F16 | V_DOT2C_F32_F16 => define(dot::dot2_f16::<f32>),
        V_DOT2_F32_BF16 | V_DOT2ACC_F32_BF16 => define(dot::dot2_bf16::<f32>),
        V_DOT2_F16_F16 => define(dot::dot2_f16::<Half>),
        V_DOT2_BF16_BF16 => define(dot::dot2_bf16::<Bfloat>),
        V_DOT2_I32_I16 => dot_pairs::<i16, i32>(clamp),
        V_DOT2_U32_U16 => dot_pairs::<u16, u32>(clamp),
        V_DOT4_I32_I8 | V_DOT4C_I32_I8 => dot_fields::<i32, 8>([true; 2], clamp),
        V_DOT8_I32_I4 => dot_fields::<i32, 4>([true; 2], clamp),
        V_DOT4_I32_IU8 => dot_fields::<i32, 8>(is_signed, clamp),
        V_DOT8_I32_IU4 => dot_fields::<i32, 4>(is_signed, clamp),
        V_DOT4_U32_U8 => dot_fields::<u32, 8>([false; 2], clamp),
        V_DOT8_U32_U4 => dot_fields::<u32, 4>([false; 2], clamp),
        V_DOT4_F32_FP8_FP8 => dot_float8([FP8, FP8]),
        V_DOT4_F32_FP8_BF8 => dot_float8([FP8, BF8]),
        V_DOT4_F32_BF8_FP8 => dot_float8([BF8, FP8]),
        V_DOT4_F32_BF8_BF8 => dot_float8([BF8, BF8]),

        // Its result has four registers, so `MatrixOp` defines it.
        V_MQSAD_U32_U8 => return None,
        // Unsupported: its table describes the shader engines of a real screen.
        V_SCREEN_PARTITION_4SE_B32 => return None,
        not_valu!() => return None,
    })
}
