//! Which vector operations have a fast path.

use quadwave_isa::{Class, Compare, CompareType, Op, Predicate};
use quadwave_simd::FastPath;

/// The fast path that computes `op`, as a kernel or in compiled code. An operation needs none:
/// without one it runs by its definition in `quadwave-alu`.
#[deny(non_snake_case, reason = "a misspelt operation would bind a variable, and match all others")]
pub fn fast_path(op: Op) -> Option<FastPath> {
    use Op::*;
    if let Class::VectorCompare(compare) = op.class() {
        return of_compare(compare);
    }
    Some(match op {
        V_MOV_B32 => FastPath::MovB32,
        V_SWAP_B32 => FastPath::SwapB32,
        V_CNDMASK_B32 => FastPath::CndmaskB32,
        V_NOT_B32 => FastPath::NotB32,
        V_AND_B32 => FastPath::AndB32,
        V_OR_B32 => FastPath::OrB32,
        V_XOR_B32 => FastPath::XorB32,
        V_AND_OR_B32 => FastPath::AndOrB32,
        V_OR3_B32 => FastPath::Or3B32,
        V_XOR3_B32 => FastPath::Xor3B32,
        V_BFI_B32 => FastPath::BfiB32,
        V_LSHLREV_B32 => FastPath::LshlrevB32,
        V_LSHRREV_B32 => FastPath::LshrrevB32,
        V_ASHRREV_I32 => FastPath::AshrrevI32,
        V_LSHL_OR_B32 => FastPath::LshlOrB32,
        V_LSHL_ADD_U32 => FastPath::LshlAddU32,
        V_ADD_LSHL_U32 => FastPath::AddLshlU32,
        V_BFE_U32 => FastPath::BfeU32,
        V_BFE_I32 => FastPath::BfeI32,
        V_ALIGNBIT_B32 => FastPath::AlignbitB32,
        V_LSHLREV_B64 => FastPath::LshlrevB64,
        V_LSHRREV_B64 => FastPath::LshrrevB64,
        V_ADD_NC_U32 => FastPath::AddNcU32,
        V_SUB_NC_U32 => FastPath::SubNcU32,
        V_SUBREV_NC_U32 => FastPath::SubrevNcU32,
        V_ADD3_U32 => FastPath::Add3U32,
        V_XAD_U32 => FastPath::XadU32,
        V_MUL_LO_U32 => FastPath::MulLoU32,
        V_MUL_U32_U24 => FastPath::MulU32U24,
        V_MAD_U32_U24 => FastPath::MadU32U24,
        V_MUL_I32_I24 => FastPath::MulI32I24,
        V_MAD_I32_I24 => FastPath::MadI32I24,
        V_MUL_HI_U32 => FastPath::MulHiU32,
        V_MUL_HI_I32 => FastPath::MulHiI32,
        V_MAD_U64_U32 => FastPath::MadU64U32,
        V_ADD_CO_U32 => FastPath::AddCoU32,
        V_ADD_CO_CI_U32 => FastPath::AddCoCiU32,
        V_SUB_CO_U32 => FastPath::SubCoU32,
        V_SUB_CO_CI_U32 => FastPath::SubCoCiU32,
        V_MIN_U32 => FastPath::MinU32,
        V_MAX_U32 => FastPath::MaxU32,
        V_MIN_I32 => FastPath::MinI32,
        V_MAX_I32 => FastPath::MaxI32,
        V_MED3_I32 => FastPath::Med3I32,
        V_ADD_F32 => FastPath::AddF32,
        V_SUB_F32 => FastPath::SubF32,
        V_SUBREV_F32 => FastPath::SubrevF32,
        V_MUL_F32 => FastPath::MulF32,
        V_FMA_F32 | V_FMAC_F32 | V_FMAAK_F32 | V_FMAMK_F32 | V_INTERP_P10_F32 | V_INTERP_P2_F32 => {
            FastPath::FmaF32
        }
        V_MAD_F32 | V_MAC_F32 | V_MADAK_F32 | V_MADMK_F32 => FastPath::MadF32,
        V_RCP_F32 | V_RCP_IFLAG_F32 => FastPath::RcpF32,
        V_SQRT_F32 => FastPath::SqrtF32,
        V_MIN_F32 | V_MIN_NUM_F32 => FastPath::MinF32,
        V_MAX_F32 | V_MAX_NUM_F32 => FastPath::MaxF32,
        V_MIN3_F32 | V_MIN3_NUM_F32 => FastPath::Min3F32,
        V_MAX3_F32 | V_MAX3_NUM_F32 => FastPath::Max3F32,
        V_MED3_F32 | V_MED3_NUM_F32 => FastPath::Med3F32,
        V_FLOOR_F32 => FastPath::FloorF32,
        V_CEIL_F32 => FastPath::CeilF32,
        V_TRUNC_F32 => FastPath::TruncF32,
        V_RNDNE_F32 => FastPath::RndneF32,
        V_FRACT_F32 => FastPath::FractF32,
        V_CVT_F32_I32 => FastPath::CvtF32I32,
        V_CVT_F32_U32 => FastPath::CvtF32U32,
        V_CVT_F32_UBYTE0 => FastPath::CvtF32Ubyte0,
        V_CVT_F32_UBYTE1 => FastPath::CvtF32Ubyte1,
        V_CVT_F32_UBYTE2 => FastPath::CvtF32Ubyte2,
        V_CVT_F32_UBYTE3 => FastPath::CvtF32Ubyte3,
        V_CVT_PK_RTZ_F16_F32 => FastPath::CvtPkRtzF16F32,
        V_CVT_I32_F32 => FastPath::CvtI32F32,
        V_CVT_U32_F32 => FastPath::CvtU32F32,
        _ => return None,
    })
}

fn of_compare(compare: Compare) -> Option<FastPath> {
    use CompareType::{F32, I32, U32};
    use Predicate::*;
    Some(match (compare.predicate, compare.operands) {
        (Eq, U32 | I32) => FastPath::CmpEqU32,
        (Lg, U32 | I32) => FastPath::CmpNeU32,
        (Lt, U32) => FastPath::CmpLtU32,
        (Le, U32) => FastPath::CmpLeU32,
        (Gt, U32) => FastPath::CmpGtU32,
        (Ge, U32) => FastPath::CmpGeU32,
        (Lt, I32) => FastPath::CmpLtI32,
        (Le, I32) => FastPath::CmpLeI32,
        (Gt, I32) => FastPath::CmpGtI32,
        (Ge, I32) => FastPath::CmpGeI32,
        (Eq, F32) => FastPath::CmpEqF32,
        (Lt, F32) => FastPath::CmpLtF32,
        (Le, F32) => FastPath::CmpLeF32,
        (Gt, F32) => FastPath::CmpGtF32,
        (Ge, F32) => FastPath::CmpGeF32,
        (Neq, F32) => FastPath::CmpNeqF32,
        (Nlt, F32) => FastPath::CmpNltF32,
        (Nle, F32) => FastPath::CmpNleF32,
        (Ngt, F32) => FastPath::CmpNgtF32,
        (Nge, F32) => FastPath::CmpNgeF32,
        _ => return None,
    })
}
