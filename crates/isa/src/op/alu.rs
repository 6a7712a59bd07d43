//! The properties of scalar (SALU) and vector (VALU) operations.

/// The family of an arithmetic operation, apart from its types and its unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AluKind {
    /// `mov` and `movk`.
    Move,
    /// `cmov` and `cmovk`, which move only if SCC is set.
    ConditionalMove,
    /// `cselect` and `cndmask`.
    Select,
    /// `not`.
    Not,
    /// A bitwise function of two sources.
    Logic(Logic),
    /// `or3` and `xor3`.
    Logic3,
    /// `and_or`.
    AndOr,
    /// `wqm`, which sets all four bits of each quad that has any set.
    WholeQuad,
    /// `quadmask`, which gives one bit for each quad.
    QuadMask,
    /// `add`, `addk`, `add_nc` and `add_co`.
    Add,
    /// `addc` and `add_co_ci`, which take a carry in.
    AddWithCarry,
    /// `add3`.
    Add3,
    /// `xad`.
    XorAdd,
    /// `add_lshl`.
    AddShift,
    /// `lshl_add`, and `lshl1_add` to `lshl4_add`.
    ShiftAdd,
    /// `lshl_or`.
    ShiftOr,
    /// `sub` and `subrev`, with their `_nc` and `_co` forms.
    Subtract,
    /// `subb`, `sub_co_ci` and `subrev_co_ci`, which take a borrow in.
    SubtractWithBorrow,
    /// `abs` and `absdiff`.
    Absolute,
    /// `mul`, `mulk`, `mul_lo` and the DX9 forms.
    Multiply,
    /// `mul_hi`.
    MultiplyHigh,
    /// `mullit`.
    MultiplyLighting,
    /// `mad`, `mac`, `madak` and `madmk`. The float forms round the product.
    MultiplyAdd,
    /// `fma`, `fmac`, `fmaak` and `fmamk`.
    FusedMultiplyAdd,
    /// `lshl` and `lshlrev`.
    ShiftLeft,
    /// `lshr` and `lshrrev`.
    ShiftRight,
    /// `ashr` and `ashrrev`.
    ShiftRightSigned,
    /// Minima, maxima and medians of two or three sources.
    MinMax,
    /// `bfe` and `sext`.
    BitFieldExtract,
    /// `bfi`.
    BitFieldInsert,
    /// `bfm`.
    BitFieldMask,
    /// `bitset0` and `bitset1`.
    BitSet,
    /// `bitcmp0` and `bitcmp1`, which write only SCC.
    BitTest,
    /// `bcnt`, `bcnt0` and `bcnt1`.
    BitCount,
    /// `ctz`.
    TrailingZeros,
    /// `ff0`.
    TrailingOnes,
    /// `clz` and `cls`.
    LeadingBits,
    /// `brev` and `bfrev`.
    BitReverse,
    /// `bitreplicate`.
    BitReplicate,
    /// `alignbit` and `alignbyte`.
    Align,
    /// `perm`.
    PermuteBytes,
    /// `pack`, which joins two 16-bit values.
    Pack,
    /// `mbcnt`, whose result depends on the lane's number.
    CountLowerLanes,
    /// `cvt` of one value.
    Convert,
    /// `cvt_pk` and `cvt_pkaccum`, where one register holds several values.
    ConvertPacked,
    /// `sat_pk`.
    SaturatePacked,
    /// `ceil`, `floor`, `trunc`, `rndne` and `fract`.
    Round,
    /// `ldexp`, `frexp_exp` and `frexp_mant`.
    Exponent,
    /// `rcp`, `rsq`, `sqrt`, `exp`, `log`, `sin` and `cos`.
    Transcendental(Transcendental),
    /// `trig_preop`.
    TrigPreop,
    /// `div_scale`.
    DivideScale,
    /// `div_fmas`, which reads VCC.
    DivideFma,
    /// `div_fixup`.
    DivideFixup,
    /// `cubeid`, `cubesc`, `cubetc` and `cubema`.
    Cube,
    /// Dot products within a lane.
    Dot,
    /// `sad`, `msad`, `qsad` and `mqsad`.
    SumOfDifferences,
    /// `lerp`.
    Average,
    /// `screen_partition_4se`.
    ScreenPartition,
}

/// A function that the hardware approximates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as the mnemonics name them")]
pub enum Transcendental {
    Rcp,
    Rsq,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
}

/// A bitwise function of two inputs, before any inversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each name is its function")]
pub enum Gate {
    And,
    Or,
    Xor,
}

/// A gate with optional inversions: `nand` inverts the result, and `and_not1` the second input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Logic {
    /// The function.
    pub gate: Gate,
    /// Whether each input is inverted: `not0` and `not1`.
    pub inverts_inputs: [bool; 2],
    /// Whether the result is inverted.
    pub inverts_result: bool,
}

/// Scalar arithmetic: a function of the operands, SCC and MODE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Salu {
    /// The family.
    pub kind: AluKind,
    /// SCC is an input.
    pub reads_scc: bool,
    /// SCC is an output.
    pub writes_scc: bool,
    /// The destination's old value is an input, as in `s_addk_i32` and `s_cmov_b32`.
    pub reads_destination: bool,
    /// A source is the 16-bit immediate of the SOPK encoding.
    pub has_immediate: bool,
}

impl Salu {
    pub(super) const fn plain(kind: AluKind) -> Self {
        Self {
            kind,
            reads_scc: false,
            writes_scc: false,
            reads_destination: false,
            has_immediate: false,
        }
    }
}

/// Vector arithmetic: in each lane, a function of that lane's operands and MODE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Valu {
    /// The family.
    pub kind: AluKind,
    /// A `v_pk_*` operation, which works on both 16-bit halves of its registers.
    pub is_packed: bool,
    /// The first two sources are exchanged, as in `v_subrev_f32` and `v_lshlrev_b32`.
    pub is_reversed: bool,
    /// The destination is also the last source, as in `v_fmac_f32`.
    pub accumulates: bool,
    /// A source is always the literal, as in `v_fmaak_f32`.
    pub has_literal: bool,
    /// A `legacy` or `dx9_zero` form.
    pub is_legacy: bool,
    /// A `v_s_*` operation, which reads and writes SGPRs.
    pub is_pseudo_scalar: bool,
    /// Set for mixed precision, where `op_sel_hi` says whether each source is an f16 or an f32.
    pub mix: Option<Mix>,
}

impl Valu {
    pub(super) const fn plain(kind: AluKind) -> Self {
        Self {
            kind,
            is_packed: false,
            is_reversed: false,
            accumulates: false,
            has_literal: false,
            is_legacy: false,
            is_pseudo_scalar: false,
            mix: None,
        }
    }
}

/// Where a mixed-precision operation puts its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mix {
    /// `mix`: an f32 in the whole register.
    Whole,
    /// `mixlo`: an f16 in the low half.
    Low,
    /// `mixhi`: an f16 in the high half.
    High,
}

/// A scalar or vector compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compare {
    /// The condition that is tested.
    pub predicate: Predicate,
    /// The type of both sides.
    pub operands: CompareType,
    /// `v_cmpx`: the result also goes to EXEC.
    pub writes_exec: bool,
    /// `s_cmpk`: the second side is the 16-bit immediate of the SOPK encoding.
    pub has_immediate: bool,
}

/// The condition of a compare. Those that begin with `N` also hold if either side is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as the mnemonics name them")]
pub enum Predicate {
    /// `f`.
    Never,
    Lt,
    Eq,
    Le,
    Gt,
    /// Less or greater: `lg`, and the `ne` of integers.
    Lg,
    Ge,
    /// `o`: neither side is a NaN.
    Ordered,
    /// `u`: either side is a NaN.
    Unordered,
    Nge,
    Nlg,
    Ngt,
    Nle,
    Neq,
    Nlt,
    /// `t` and `tru`.
    Always,
    /// `class`: the second source is a mask of the float classes to accept.
    FloatClass,
}

/// The type that a compare reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as the mnemonics name them")]
#[rustfmt::skip]
pub enum CompareType {
    I16, I32, I64,
    U16, U32, U64,
    F16, F32, F64,
}

/// `s_*_saveexec_*` and `s_*_wrexec_*`: EXEC becomes a function of the source and the old EXEC,
/// in that order, and SCC says whether any bit of it is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SaveExec {
    /// The function.
    pub logic: Logic,
    /// The destination gets the old EXEC (`saveexec`) and not the new one (`wrexec`).
    pub saves_old: bool,
}

/// A product of 16-row matrices. The operation's types are those of D, A and, if it differs, B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// SWMMAC: A is sparse, and the destination is also the addend.
    pub is_sparse: bool,
    /// K, the dimension that A and B share.
    pub depth: u8,
}

/// An operation that only moves words between lanes, or between a lane and an SGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossLane {
    /// `v_readlane_b32`.
    ReadLane,
    /// `v_readfirstlane_b32`.
    ReadFirstLane,
    /// `v_writelane_b32`.
    WriteLane,
    /// `v_permlane16_b32` and its variants.
    Permlane16 {
        /// `permlanex16`: each row of 16 lanes reads the other row of its pair.
        crosses_rows: bool,
        /// `_var`: a VGPR holds each lane's selector.
        is_variable: bool,
    },
    /// `v_permlane64_b32`.
    Permlane64,
    /// `ds_swizzle_b32`.
    Swizzle,
    /// `ds_permute_b32`: each lane names the lane that it writes.
    Permute,
    /// `ds_bpermute_b32`: each lane names the lane that it reads.
    BackwardPermute {
        /// `_fi`: lanes that are off in EXEC can be read.
        fetches_inactive: bool,
    },
}

impl CrossLane {
    /// Whether this is a DS instruction. Those use the LDS unit's crossbar, but not its memory.
    pub fn is_ds(self) -> bool {
        matches!(self, Self::Swizzle | Self::Permute | Self::BackwardPermute { .. })
    }

    /// Whether this is a `v_permlane*`.
    pub fn is_permlane(self) -> bool {
        matches!(self, Self::Permlane16 { .. } | Self::Permlane64)
    }
}

/// Which register numbers of a `movrel` operation M0 is added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relative {
    /// `movrels`.
    Source,
    /// `movreld`.
    Destination,
    /// `movrelsd`.
    Both,
    /// `movrelsd_2`: M0 has one field for the source and one for the destination.
    Separate,
}

/// A step of attribute interpolation. VINTRP, before gfx11, fetches the attribute itself. VINTERP
/// finds it in VGPRs that a parameter load has filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// VINTRP's `v_interp_mov_f32`.
    Move,
    /// VINTRP's `v_interp_p1_f32`.
    P1,
    /// `v_interp_p2_f32`, which both encodings have.
    P2,
    /// VINTRP's `v_interp_p1ll_f16`.
    P1llF16,
    /// VINTRP's `v_interp_p1lv_f16`.
    P1lvF16,
    /// VINTRP's `v_interp_p2_f16`.
    P2F16,
    /// VINTRP's `v_interp_p2_legacy_f16`, which clears the upper half of its destination.
    P2LegacyF16,
    /// VINTERP's `v_interp_p10_f32`.
    P10,
    /// VINTERP's `v_interp_p10_f16_f32`.
    P10F16F32 {
        /// `_rtz`: rounds towards zero whatever MODE says.
        truncates: bool,
    },
    /// VINTERP's `v_interp_p2_f16_f32`.
    P2F16F32 {
        /// `_rtz`: rounds towards zero whatever MODE says.
        truncates: bool,
    },
}
