//! The definition of every scalar arithmetic operation.

use quadwave_isa::{Class, Op, not_salu};

use super::binder::{ScalarBinder, ScalarInputs, condition, value};
use super::compare::bind_compare;
use super::float::{binary, bind_float, multiply_add, pack_toward_zero, unary};
use super::integer::*;
use crate::bits::{leading_signs, leading_zeros, ones, sign_extend, trailing_zeros};
use crate::float::number::{Float, Half};
use crate::float::order::{self, Number, Propagating};
use crate::float::{arithmetic, convert, parts};

/// Hands the definition of `op` to `binder`, if `op` is scalar arithmetic or a scalar compare.
pub fn bind_scalar<B: ScalarBinder>(op: Op, binder: B) -> Option<B::Bound> {
    if let Class::ScalarCompare(compare) = op.class() {
        bind_compare(compare, binder)
    } else {
        bind_arithmetic(op, binder)
    }
}

/// Binds the arm for `$op`. Every operation of the class `Salu` must have one. In a `pairs` arm,
/// `$width` is 32 for the first operation and 64 for the second. A `floats` arm gives the bits of
/// the result.
macro_rules! operations {
    ($op:ident, $binder:ident, $x:ident, $width:ident;
     singles { $($single:pat => $result:expr,)* }
     pairs { $($narrow:pat, $wide:pat => $either:expr,)* }
     floats { $($float:pat => $bits:expr,)* }) => {
        Some(match $op {
            $($single => $binder.bind(|$x: ScalarInputs| $result),)*
            $($narrow => $binder.bind(|$x: ScalarInputs| { let $width = 32; $either }),
              $wide => $binder.bind(|$x: ScalarInputs| { let $width = 64; $either }),)*
            $($float => bind_float($binder, |$x| $bits),)*
            not_salu!() => return None,
        })
    };
}

#[deny(non_snake_case, reason = "a misspelt operation would bind a variable, and match all others")]
fn bind_arithmetic<B: ScalarBinder>(op: Op, binder: B) -> Option<B::Bound> {
    use Op::*;
    operations! { op, binder, x, width;
        singles {
            S_ADD_U32 => carrying(x.a + x.b),
            S_ADDC_U32 => carrying(x.a + x.b + u64::from(x.scc)),
            S_SUB_U32 => carrying(x.a.wrapping_sub(x.b)),
            S_SUBB_U32 => carrying(x.a.wrapping_sub(x.b + u64::from(x.scc))),
            S_ADD_I32 => overflowing(signed(x.a) + signed(x.b)),
            S_SUB_I32 => overflowing(signed(x.a) - signed(x.b)),
            S_ADDK_I32 => overflowing(signed(x.old) + short(x.a)),
            S_LSHL1_ADD_U32 => carrying((x.a << 1) + x.b),
            S_LSHL2_ADD_U32 => carrying((x.a << 2) + x.b),
            S_LSHL3_ADD_U32 => carrying((x.a << 3) + x.b),
            S_LSHL4_ADD_U32 => carrying((x.a << 4) + x.b),
            S_ADD_NC_U64 => value(x.a.wrapping_add(x.b)),
            S_SUB_NC_U64 => value(x.a.wrapping_sub(x.b)),
            S_MUL_U64 => value(x.a.wrapping_mul(x.b)),
            S_MUL_I32 => value((x.a * x.b) as u32),
            S_MULK_I32 => value((signed(x.old) * short(x.a)) as u32),
            S_MUL_HI_U32 => value((x.a * x.b) >> 32),
            S_MUL_HI_I32 => value(((signed(x.a) * signed(x.b)) >> 32) as u32),
            S_ABS_I32 => tested(signed(x.a).unsigned_abs(), 32),
            S_ABSDIFF_I32 => tested(signed(x.a.wrapping_sub(x.b)).unsigned_abs(), 32),
            S_MIN_I32 => first_if(x, signed(x.a) < signed(x.b)),
            S_MAX_I32 => first_if(x, signed(x.a) > signed(x.b)),
            S_MIN_U32 => first_if(x, x.a < x.b),
            S_MAX_U32 => first_if(x, x.a > x.b),

            S_MOV_B32 | S_MOV_B64 => value(x.a),
            S_MOVK_I32 => value(short(x.a) as u32),
            S_CSELECT_B32 | S_CSELECT_B64 => value(if x.scc { x.a } else { x.b }),
            S_CMOV_B32 | S_CMOV_B64 => moved_if(x.scc, x.a),
            S_CMOVK_I32 => moved_if(x.scc, (short(x.a) as u32).into()),
            S_SEXT_I32_I8 => value(sign_extend(x.a, 8) as u32),
            S_SEXT_I32_I16 => value(short(x.a) as u32),
            S_PACK_LL_B32_B16 => packed(x.a, x.b),
            S_PACK_LH_B32_B16 => packed(x.a, x.b >> 16),
            S_PACK_HL_B32_B16 => packed(x.a >> 16, x.b),
            S_PACK_HH_B32_B16 => packed(x.a >> 16, x.b >> 16),

            S_AND_B32 | S_AND_B64 => tested(x.a & x.b, 64),
            S_OR_B32 | S_OR_B64 => tested(x.a | x.b, 64),
            S_XOR_B32 | S_XOR_B64 => tested(x.a ^ x.b, 64),
            S_AND_NOT1_B32 | S_AND_NOT1_B64 => tested(x.a & !x.b, 64),
            S_WQM_B32 | S_WQM_B64 => tested(live_quads(x.a) * 0xf, 64),
            S_QUADMASK_B32 | S_QUADMASK_B64 => tested(quad_mask(x.a), 64),
            S_BITREPLICATE_B64_B32 => value((0..32).map(|i| (x.a >> i & 1) * (3 << (2 * i))).sum::<u64>()),
            S_BCNT1_I32_B32 | S_BCNT1_I32_B64 => tested(x.a.count_ones().into(), 32),
            S_CTZ_I32_B32 | S_CTZ_I32_B64 => value(trailing_zeros(x.a)),
        }
        pairs {
            S_NOT_B32, S_NOT_B64 => tested(!x.a, width),
            S_NAND_B32, S_NAND_B64 => tested(!(x.a & x.b), width),
            S_NOR_B32, S_NOR_B64 => tested(!(x.a | x.b), width),
            S_XNOR_B32, S_XNOR_B64 => tested(!(x.a ^ x.b), width),
            S_OR_NOT1_B32, S_OR_NOT1_B64 => tested(x.a | !x.b, width),
            S_LSHL_B32, S_LSHL_B64 => tested(x.a << position(x.b, width), width),
            S_LSHR_B32, S_LSHR_B64 => tested(x.a >> position(x.b, width), width),
            S_ASHR_I32, S_ASHR_I64 => tested(shift_signed(x, width), width),
            S_BFM_B32, S_BFM_B64 =>
                value(ones(position(x.a, width)) << position(x.b, width) & ones(width)),
            S_BFE_U32, S_BFE_U64 => tested(x.a >> position(x.b, width) & ones(field_width(x)), width),
            S_BFE_I32, S_BFE_I64 =>
                tested(sign_extend(shift_signed(x, width), field_width(x)) as u64, width),
            S_BREV_B32, S_BREV_B64 => value(x.a.reverse_bits() >> (64 - width)),
            S_BCNT0_I32_B32, S_BCNT0_I32_B64 => tested((width - x.a.count_ones()).into(), 32),
            S_FF0_I32_B32, S_FF0_I32_B64 => value(trailing_zeros(!x.a & ones(width))),
            S_CLZ_I32_U32, S_CLZ_I32_U64 => value(leading_zeros(x.a, width)),
            S_CLS_I32, S_CLS_I32_I64 => value(leading_signs(sign_extend(x.a, width), width)),
            S_BITSET0_B32, S_BITSET0_B64 => value(x.old & !(1 << position(x.a, width))),
            S_BITSET1_B32, S_BITSET1_B64 => value(x.old | 1 << position(x.a, width)),
            S_BITCMP0_B32, S_BITCMP0_B64 => condition(x.a >> position(x.b, width) & 1 == 0),
            S_BITCMP1_B32, S_BITCMP1_B64 => condition(x.a >> position(x.b, width) & 1 == 1),
        }
        floats {
            S_CVT_F32_I32 => convert::from_integer::<_, f32>(x.mode, x.a as i32).bits(),
            S_CVT_F32_U32 => convert::from_integer::<_, f32>(x.mode, x.a as u32).bits(),
            S_CVT_I32_F32 => (f32::with_bits(x.a) as i32).cast_unsigned().into(),
            S_CVT_U32_F32 => (f32::with_bits(x.a) as u32).into(),
            S_CVT_F16_F32 => unary(x, convert::float::<f32, Half>),
            S_CVT_F32_F16 => unary(x, convert::float::<Half, f32>),
            S_CVT_HI_F32_F16 => convert::float::<_, f32>(x.mode, Half::with_bits(x.a >> 16)).bits(),
            S_CVT_PK_RTZ_F16_F32 => pack_toward_zero(x),
            S_CEIL_F16 => unary(x, parts::ceil::<Half>),
            S_CEIL_F32 => unary(x, parts::ceil::<f32>),
            S_FLOOR_F16 => unary(x, parts::floor::<Half>),
            S_FLOOR_F32 => unary(x, parts::floor::<f32>),
            S_TRUNC_F16 => unary(x, parts::trunc::<Half>),
            S_TRUNC_F32 => unary(x, parts::trunc::<f32>),
            S_RNDNE_F16 => unary(x, parts::rndne::<Half>),
            S_RNDNE_F32 => unary(x, parts::rndne::<f32>),
            S_ADD_F16 => binary(x, arithmetic::add::<Half>),
            S_ADD_F32 => binary(x, arithmetic::add::<f32>),
            S_SUB_F16 => binary(x, arithmetic::sub::<Half>),
            S_SUB_F32 => binary(x, arithmetic::sub::<f32>),
            S_MUL_F16 => binary(x, arithmetic::mul::<Half>),
            S_MUL_F32 => binary(x, arithmetic::mul::<f32>),
            S_MIN_NUM_F16 => binary(x, order::min::<Half, Number>),
            S_MIN_NUM_F32 => binary(x, order::min::<f32, Number>),
            S_MAX_NUM_F16 => binary(x, order::max::<Half, Number>),
            S_MAX_NUM_F32 => binary(x, order::max::<f32, Number>),
            S_MINIMUM_F16 => binary(x, order::min::<Half, Propagating>),
            S_MINIMUM_F32 => binary(x, order::min::<f32, Propagating>),
            S_MAXIMUM_F16 => binary(x, order::max::<Half, Propagating>),
            S_MAXIMUM_F32 => binary(x, order::max::<f32, Propagating>),
            S_FMAAK_F32 | S_FMAMK_F32 => multiply_add::<f32>(x, x.c),
            S_FMAC_F16 => multiply_add::<Half>(x, x.old),
            S_FMAC_F32 => multiply_add::<f32>(x, x.old),
        }
    }
}
