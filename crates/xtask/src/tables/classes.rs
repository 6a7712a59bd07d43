//! Gives each operation its `Class`, as Rust source. No other code interprets an operation's name.
//!
//! A name is a prefix, a stem and types: `v_cvt_pk_i16_f32` has the prefix `v` and the stem
//! `cvt_pk`. Stems are matched whole, so an unknown one is an error and never passes for another.

#[rustfmt::skip]
const TYPES: &[&str] = &[
    "b8", "b16", "b32", "b64", "b96", "b128", "b256", "b512", "i4", "i8", "i16", "i24", "i32", "i64",
    "u4", "u8", "u16", "u24", "u32", "u64", "iu4", "iu8", "fp8", "bf8", "f16", "bf16", "f32", "f64",
];

/// The `DataType` variants in a name, in order.
pub(super) fn types(name: &str) -> Vec<String> {
    name.split('_').filter(|word| TYPES.contains(word)).map(capitalized).collect()
}

/// The operation's variant of `Class`, with its parameters.
pub(super) fn of(name: &str) -> Option<String> {
    let words: Vec<_> = name.split('_').filter(|word| !TYPES.contains(word)).collect();
    let (stem, types) = (&words[1..].join("_")[..], &types(name)[..]);
    if let Some(class) = particular(&words.join("_")) {
        return Some(class);
    }
    match words[0] {
        "s" => salu(stem, types)
            .or_else(|| save_exec(stem))
            .or_else(|| compare("ScalarCompare", stem, types))
            .or_else(|| Some(format!("ScalarMoveRelative({})", relative(stem)?)))
            .or_else(|| memory("ScalarBuffer", stem.strip_prefix("buffer_")?, types))
            .or_else(|| memory("ScalarScratch", stem.strip_prefix("scratch_")?, types))
            .or_else(|| memory("ScalarGlobal", stem, types)),
        "v" => valu(stem)
            .or_else(|| compare("VectorCompare", stem, types))
            .or_else(|| Some(format!("VectorMoveRelative({})", relative(stem)?)))
            .or_else(|| interpolation(stem.strip_prefix("interp_")?, types))
            .or_else(|| matrix(stem)),
        "buffer" | "flat" | "global" | "scratch" => memory(&capitalized(words[0]), stem, types),
        "tbuffer" => memory("TypedBuffer", stem, types),
        "ds" => memory("Lds", stem, types),
        "image" => Some(format!("Image(ImageOp::{})", image(stem, types)?)),
        _ => None,
    }
}

/// The operations that belong to no regular family, by their names without types.
#[rustfmt::skip]
fn particular(name: &str) -> Option<String> {
    let branch_if = |register, if_zero: bool| {
        let register = format!("ConditionRegister::{register}");
        format!("Branch(Branch::If(Condition {{ register: {register}, if_zero: {if_zero} }}))")
    };
    let cache = |action, level| {
        let (action, level) = (format!("CacheAction::{action}"), format!("CacheLevel::{level}"));
        let is_scalar = name.starts_with("s_");
        format!("Cache(CacheOp {{ action: {action}, level: {level}, is_scalar: {is_scalar} }})")
    };
    let permlane = |crosses_rows: bool, is_variable: bool| {
        let fields = format!("crosses_rows: {crosses_rows}, is_variable: {is_variable}");
        format!("CrossLane(CrossLane::Permlane16 {{ {fields} }})")
    };
    let class = match name {
        "s_branch" => "Branch(Branch::Always)",
        "s_cbranch_scc0" => &branch_if("Scc", true),
        "s_cbranch_scc1" => &branch_if("Scc", false),
        "s_cbranch_vccz" => &branch_if("Vcc", true),
        "s_cbranch_vccnz" => &branch_if("Vcc", false),
        "s_cbranch_execz" => &branch_if("Exec", true),
        "s_cbranch_execnz" => &branch_if("Exec", false),
        "s_cbranch_cdbgsys" | "s_cbranch_cdbguser" | "s_cbranch_cdbgsys_and_user"
        | "s_cbranch_cdbgsys_or_user" => "Branch(Branch::IfDebugging)",
        "s_cbranch_i_fork" => "Branch(Branch::Fork)",
        "s_cbranch_g_fork" => "Branch(Branch::ForkIndirect)",
        "s_cbranch_join" => "Branch(Branch::Join)",
        "s_subvector_loop_begin" | "s_subvector_loop_end" => "Branch(Branch::SubvectorLoop)",
        "s_call" => "Branch(Branch::Call)",
        "s_setpc" => "Branch(Branch::SetPc)",
        "s_swappc" => "Branch(Branch::SwapPc)",
        "s_getpc" => "GetPc",
        "s_endpgm" => "End(End::Program)",
        "s_endpgm_ordered_ps_done" => "End(End::OrderedPixelsDone)",
        "s_endpgm_saved" => "End(End::Saved)",
        "s_code_end" => "End(End::Padding)",
        "s_trap" => "Trap(Trap::Enter)",
        "s_rfe" | "s_rfe_restore" => "Trap(Trap::Return)",
        "s_sethalt" => "Trap(Trap::Halt)",
        "s_setkill" => "Trap(Trap::Kill)",

        "s_waitcnt" => "Wait(WaitOp::Combined)",
        "s_waitcnt_vmcnt" | "s_wait_loadcnt" => "Wait(WaitOp::One(Counter::Load))",
        "s_waitcnt_vscnt" | "s_wait_storecnt" => "Wait(WaitOp::One(Counter::Store))",
        "s_waitcnt_lgkmcnt" | "s_wait_dscnt" => "Wait(WaitOp::One(Counter::Lds))",
        "s_waitcnt_expcnt" | "s_wait_expcnt" => "Wait(WaitOp::One(Counter::Export))",
        "s_wait_samplecnt" => "Wait(WaitOp::One(Counter::Sample))",
        "s_wait_bvhcnt" => "Wait(WaitOp::One(Counter::Bvh))",
        "s_wait_kmcnt" => "Wait(WaitOp::One(Counter::Scalar))",
        "s_wait_loadcnt_dscnt" => "Wait(WaitOp::WithLds(Counter::Load))",
        "s_wait_storecnt_dscnt" => "Wait(WaitOp::WithLds(Counter::Store))",
        "s_wait_idle" => "Wait(WaitOp::Idle)",
        "s_waitcnt_depctr" => "Wait(WaitOp::Dependencies)",
        "s_wait_event" => "Wait(WaitOp::Event)",

        "s_nop" => "Hint(Hint::Nop)",
        "s_delay_alu" => "Hint(Hint::DelayAlu)",
        "s_clause" => "Hint(Hint::Clause)",
        "s_sleep" => "Hint(Hint::Sleep)",
        "s_sleep_var" => "Hint(Hint::SleepVariable)",
        "s_wakeup" => "Hint(Hint::Wakeup)",
        "s_setprio" => "Hint(Hint::SetPriority)",
        "s_version" => "Hint(Hint::Version)",
        "s_icache_inv" | "s_inst_prefetch" | "s_set_inst_prefetch_distance" => {
            "Hint(Hint::InstructionCache)"
        }
        "s_incperflevel" | "s_decperflevel" => "Hint(Hint::PerformanceLevel)",
        "s_ttracedata" | "s_ttracedata_imm" => "Hint(Hint::TraceData)",
        "v_nop" => "Hint(Hint::VectorNop)",
        "v_pipeflush" | "v_clrexcp" => "Hint(Hint::VectorFlush)",
        "ds_nop" => "Hint(Hint::LdsNop)",

        "s_barrier" => "Barrier(BarrierOp::SignalAndWait)",
        "s_barrier_signal" => "Barrier(BarrierOp::Signal)",
        "s_barrier_signal_isfirst" => "Barrier(BarrierOp::SignalIsFirst)",
        "s_barrier_wait" => "Barrier(BarrierOp::Wait)",
        "s_barrier_init" | "s_barrier_join" | "s_barrier_leave" => "Barrier(BarrierOp::Membership)",
        "s_get_barrier_state" => "Barrier(BarrierOp::GetState)",
        "s_sendmsg" => "Message(MessageOp::Send)",
        "s_sendmsghalt" => "Message(MessageOp::SendAndHalt)",
        "s_sendmsg_rtn" => "Message(MessageOp::SendAndReturn)",
        "s_getreg" => "HardwareRegister(HardwareRegisterOp::Get)",
        "s_setreg" | "s_setreg_imm32" => "HardwareRegister(HardwareRegisterOp::Set)",
        "s_round_mode" => "HardwareRegister(HardwareRegisterOp::SetRoundMode)",
        "s_denorm_mode" => "HardwareRegister(HardwareRegisterOp::SetDenormMode)",
        "s_setvskip" => "HardwareRegister(HardwareRegisterOp::SetVectorSkip)",
        "s_set_gpr_idx_on" => "GprIndex(GprIndexOp::On)",
        "s_set_gpr_idx_off" => "GprIndex(GprIndexOp::Off)",
        "s_set_gpr_idx_idx" => "GprIndex(GprIndexOp::Index)",
        "s_set_gpr_idx_mode" => "GprIndex(GprIndexOp::Mode)",
        "s_alloc_vgpr" => "AllocateVgprs",
        "s_memtime" | "s_memrealtime" => "Clock",

        "v_readlane" => "CrossLane(CrossLane::ReadLane)",
        "v_readfirstlane" => "CrossLane(CrossLane::ReadFirstLane)",
        "v_writelane" => "CrossLane(CrossLane::WriteLane)",
        "v_permlane16" => &permlane(false, false),
        "v_permlanex16" => &permlane(true, false),
        "v_permlane16_var" => &permlane(false, true),
        "v_permlanex16_var" => &permlane(true, true),
        "v_permlane64" => "CrossLane(CrossLane::Permlane64)",
        "ds_swizzle" => "CrossLane(CrossLane::Swizzle)",
        "ds_permute" => "CrossLane(CrossLane::Permute)",
        "ds_bpermute" => "CrossLane(CrossLane::BackwardPermute { fetches_inactive: false })",
        "ds_bpermute_fi" => "CrossLane(CrossLane::BackwardPermute { fetches_inactive: true })",
        "v_swap" => "Swap { is_relative: false }",
        "v_swaprel" => "Swap { is_relative: true }",
        "v_illegal" => "Illegal",
        "lds_param_load" => "ParameterLoad",
        "lds_direct_load" => "LdsDirectLoad",
        "exp" => "Export",

        "s_dcache_inv" | "s_dcache_inv_vol" => &cache("Invalidate", "Scalar"),
        "s_dcache_wb" | "s_dcache_wb_vol" => &cache("WriteBack", "Scalar"),
        "s_dcache_discard" | "s_dcache_discard_x2" => &cache("Discard", "Scalar"),
        "s_prefetch_data" | "s_prefetch_data_pc_rel" | "s_buffer_prefetch_data"
        | "s_prefetch_inst" | "s_prefetch_inst_pc_rel" => &cache("Prefetch", "Scalar"),
        "s_atc_probe" | "s_atc_probe_buffer" => &cache("ProbeTranslation", "Scalar"),
        "buffer_gl0_inv" => &cache("Invalidate", "L0"),
        "s_gl1_inv" | "buffer_gl1_inv" => &cache("Invalidate", "L1"),
        "buffer_wbinvl1" | "buffer_wbinvl1_vol" => &cache("WriteBackInvalidate", "L1"),
        "global_inv" => &cache("Invalidate", "ByScope"),
        "global_wb" => &cache("WriteBack", "ByScope"),
        "global_wbinv" => &cache("WriteBackInvalidate", "ByScope"),

        "ds_add_gs_reg_rtn" => "Gds(GdsOp::AddStreamoutRegister)",
        "ds_sub_gs_reg_rtn" => "Gds(GdsOp::SubtractStreamoutRegister)",
        "ds_ordered_count" => "Gds(GdsOp::OrderedCount)",
        "ds_gws_init" | "ds_gws_barrier" | "ds_gws_sema_br" | "ds_gws_sema_p" | "ds_gws_sema_v"
        | "ds_gws_sema_release_all" => "Gds(GdsOp::WaveSync)",
        "ds_bvh_stack_rtn" | "ds_bvh_stack_push4_pop1_rtn" | "ds_bvh_stack_push8_pop1_rtn"
        | "ds_bvh_stack_push8_pop2_rtn" => "RayStack",
        _ => return None,
    };
    Some(class.to_owned())
}

/// The `AluKind` of a scalar or vector stem.
#[rustfmt::skip]
fn alu_kind(stem: &str) -> Option<String> {
    let transcendental = |function| format!("Transcendental(Transcendental::{function})");
    let kind = match stem {
        "mov" | "movk" => "Move",
        "cmov" | "cmovk" => "ConditionalMove",
        "cselect" | "cndmask" => "Select",
        "not" => "Not",
        "or3" | "xor3" => "Logic3",
        "and_or" => "AndOr",
        "wqm" => "WholeQuad",
        "quadmask" => "QuadMask",
        "add" | "addk" | "add_nc" | "add_co" => "Add",
        "addc" | "add_co_ci" => "AddWithCarry",
        "add3" => "Add3",
        "xad" => "XorAdd",
        "add_lshl" => "AddShift",
        "lshl_add" | "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => "ShiftAdd",
        "lshl_or" => "ShiftOr",
        "sub" | "sub_nc" | "sub_co" | "subrev" | "subrev_nc" | "subrev_co" => "Subtract",
        "subb" | "sub_co_ci" | "subrev_co_ci" => "SubtractWithBorrow",
        "abs" | "absdiff" => "Absolute",
        "mul" | "mulk" | "mul_lo" | "mul_legacy" | "mul_dx9_zero" => "Multiply",
        "mul_hi" => "MultiplyHigh",
        "mullit" => "MultiplyLighting",
        "mad" | "mac" | "madak" | "madmk" | "mad_legacy" | "mac_legacy" | "mad_mix" | "mad_mixlo"
        | "mad_mixhi" => "MultiplyAdd",
        "fma" | "fmac" | "fmaak" | "fmamk" | "fma_legacy" | "fmac_legacy" | "fma_dx9_zero"
        | "fmac_dx9_zero" | "fma_mix" | "fma_mixlo" | "fma_mixhi" => "FusedMultiplyAdd",
        "lshl" | "lshlrev" => "ShiftLeft",
        "lshr" | "lshrrev" => "ShiftRight",
        "ashr" | "ashrrev" => "ShiftRightSigned",
        "min" | "max" | "min3" | "max3" | "med3" | "minmax" | "maxmin" | "min_num" | "max_num"
        | "min3_num" | "max3_num" | "med3_num" | "minmax_num" | "maxmin_num" | "minimum" | "maximum"
        | "minimum3" | "maximum3" | "minimummaximum" | "maximumminimum" => "MinMax",
        "bfe" | "sext" => "BitFieldExtract",
        "bfi" => "BitFieldInsert",
        "bfm" => "BitFieldMask",
        "bitset0" | "bitset1" => "BitSet",
        "bitcmp0" | "bitcmp1" => "BitTest",
        "bcnt" | "bcnt0" | "bcnt1" => "BitCount",
        "ctz" => "TrailingZeros",
        "ff0" => "TrailingOnes",
        "clz" | "cls" => "LeadingBits",
        "brev" | "bfrev" => "BitReverse",
        "bitreplicate" => "BitReplicate",
        "alignbit" | "alignbyte" => "Align",
        "perm" => "PermuteBytes",
        "pack" | "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => "Pack",
        "mbcnt_lo" | "mbcnt_hi" => "CountLowerLanes",
        "cvt" | "cvt_hi" | "cvt_floor" | "cvt_nearest" | "cvt_norm" | "cvt_off" | "cvt_sr"
        | "cvt_ubyte0" | "cvt_ubyte1" | "cvt_ubyte2" | "cvt_ubyte3" => "Convert",
        "cvt_pk" | "cvt_pk_norm" | "cvt_pk_rtz" | "cvt_pkaccum" => "ConvertPacked",
        "sat_pk" => "SaturatePacked",
        "ceil" | "floor" | "trunc" | "rndne" | "fract" => "Round",
        "ldexp" | "frexp_exp" | "frexp_mant" => "Exponent",
        "rcp" | "rcp_iflag" => &transcendental("Rcp"),
        "rsq" => &transcendental("Rsq"),
        "sqrt" => &transcendental("Sqrt"),
        "exp" | "exp_legacy" => &transcendental("Exp"),
        "log" | "log_legacy" => &transcendental("Log"),
        "sin" => &transcendental("Sin"),
        "cos" => &transcendental("Cos"),
        "trig_preop" => "TrigPreop",
        "div_scale" => "DivideScale",
        "div_fmas" => "DivideFma",
        "div_fixup" | "div_fixup_legacy" => "DivideFixup",
        "cubeid" | "cubesc" | "cubetc" | "cubema" => "Cube",
        "dot2" | "dot2c" | "dot2acc" | "dot4" | "dot4c" | "dot8" | "dot8c" => "Dot",
        "sad" | "sad_hi" | "msad" | "qsad_pk" | "mqsad" | "mqsad_pk" => "SumOfDifferences",
        "lerp" => "Average",
        "screen_partition_4se" => "ScreenPartition",
        _ => &format!("Logic({})", logic(stem)?),
    };
    Some(format!("AluKind::{kind}"))
}

fn logic(stem: &str) -> Option<String> {
    let (gate, inverts_inputs, inverts_result) = match stem {
        "and" | "or" | "xor" => (stem, [false, false], false),
        "nand" | "nor" => (&stem[1..], [false, false], true),
        "xnor" => ("xor", [false, false], true),
        "and_not0" | "or_not0" => (stem.strip_suffix("_not0")?, [true, false], false),
        "and_not1" | "or_not1" => (stem.strip_suffix("_not1")?, [false, true], false),
        _ => return None,
    };
    let inverts = format!("inverts_inputs: {inverts_inputs:?}, inverts_result: {inverts_result}");
    Some(format!("Logic {{ gate: Gate::{}, {inverts} }}", capitalized(gate)))
}

#[rustfmt::skip]
fn salu(stem: &str, types: &[String]) -> Option<String> {
    let kind = alu_kind(stem)?;
    let is_integer_32 = matches!(&types.first()?[..], "I32" | "U32");
    let writes_scc = match stem {
        "add" | "sub" | "min" | "max" => is_integer_32,
        "addc" | "subb" | "addk" | "abs" | "absdiff" | "bfe" | "bcnt0" | "bcnt1" | "bitcmp0"
        | "bitcmp1" | "wqm" | "quadmask" | "not" | "lshl" | "lshr" | "ashr" | "lshl1_add"
        | "lshl2_add" | "lshl3_add" | "lshl4_add" => true,
        _ => logic(stem).is_some(),
    };
    let updates = ["addk", "mulk", "bitset0", "bitset1", "fmac", "cmov", "cmovk"];
    let flags = set_flags(&[
        ("reads_scc", matches!(stem, "addc" | "subb" | "cselect" | "cmov" | "cmovk")),
        ("writes_scc", writes_scc),
        ("reads_destination", updates.contains(&stem)),
        ("has_immediate", matches!(stem, "movk" | "cmovk" | "addk" | "mulk")),
    ]);
    Some(format!("Salu({})", updated("Salu", &flags, &format!("Salu::plain({kind})"))))
}

fn valu(full_stem: &str) -> Option<String> {
    let (packed, pseudo_scalar) = (full_stem.strip_prefix("pk_"), full_stem.strip_prefix("s_"));
    let stem = packed.or(pseudo_scalar).unwrap_or(full_stem);
    let kind = alu_kind(stem)?;
    let has = |words: &[&str]| stem.split('_').any(|word| words.contains(&word));
    let mut fields = set_flags(&[
        ("is_packed", packed.is_some()),
        ("is_reversed", has(&["subrev", "lshlrev", "lshrrev", "ashrrev"])),
        ("accumulates", has(&["mac", "fmac", "dot2c", "dot4c", "dot8c", "dot2acc", "pkaccum"])),
        ("has_literal", has(&["madak", "madmk", "fmaak", "fmamk"])),
        ("is_legacy", has(&["legacy", "dx9"])),
        ("is_pseudo_scalar", pseudo_scalar.is_some()),
    ]);
    for (word, mix) in [("mix", "Whole"), ("mixlo", "Low"), ("mixhi", "High")] {
        if has(&[word]) {
            fields += &format!("mix: Some(Mix::{mix}), ");
        }
    }
    Some(format!("Valu({})", updated("Valu", &fields, &format!("Valu::plain({kind})"))))
}

fn save_exec(stem: &str) -> Option<String> {
    let (function, saves_old) = match stem.rsplit_once('_')? {
        (function, "saveexec") => (function, true),
        (function, "wrexec") => (function, false),
        _ => return None,
    };
    Some(format!("SaveExec(SaveExec {{ logic: {}, saves_old: {saves_old} }})", logic(function)?))
}

fn compare(class: &str, stem: &str, types: &[String]) -> Option<String> {
    let (verb @ ("cmp" | "cmpx" | "cmpk"), condition) = stem.split_once('_')? else { return None };
    let predicate = match condition {
        "lt" | "eq" | "le" | "gt" | "lg" | "ge" | "nge" | "nlg" | "ngt" | "nle" | "neq" | "nlt" => {
            &capitalized(condition)
        }
        "ne" => "Lg",
        "f" => "Never",
        "t" | "tru" => "Always",
        "o" => "Ordered",
        "u" => "Unordered",
        "class" => "FloatClass",
        _ => return None,
    };
    Some(format!(
        "{class}(Compare {{ predicate: Predicate::{predicate}, operands: CompareType::{}, \
         writes_exec: {}, has_immediate: {} }})",
        types.first()?,
        verb == "cmpx",
        verb == "cmpk",
    ))
}

fn relative(stem: &str) -> Option<&'static str> {
    Some(match stem {
        "movrels" => "Relative::Source",
        "movreld" => "Relative::Destination",
        "movrelsd" => "Relative::Both",
        "movrelsd_2" => "Relative::Separate",
        _ => return None,
    })
}

fn interpolation(step: &str, types: &[String]) -> Option<String> {
    let step = match (step, &types.concat()[..]) {
        ("mov", "F32") => "Move",
        ("p1", "F32") => "P1",
        ("p2", "F32") => "P2",
        ("p1ll", "F16") => "P1llF16",
        ("p1lv", "F16") => "P1lvF16",
        ("p2", "F16") => "P2F16",
        ("p2_legacy", "F16") => "P2LegacyF16",
        ("p10", "F32") => "P10",
        ("p10", "F16F32") => "P10F16F32 { truncates: false }",
        ("p10_rtz", "F16F32") => "P10F16F32 { truncates: true }",
        ("p2", "F16F32") => "P2F16F32 { truncates: false }",
        ("p2_rtz", "F16F32") => "P2F16F32 { truncates: true }",
        _ => return None,
    };
    Some(format!("Interpolate(Interpolation::{step})"))
}

fn matrix(stem: &str) -> Option<String> {
    let (verb @ ("wmma" | "swmmac"), depth) = stem.split_once("_16x16x")? else { return None };
    let (is_sparse, depth) = (verb == "swmmac", depth.parse::<u8>().ok()?);
    Some(format!("Matrix(Matrix {{ is_sparse: {is_sparse}, depth: {depth} }})"))
}

fn memory(space: &str, stem: &str, types: &[String]) -> Option<String> {
    let forms = [
        ("_2addr_stride64", "TwoStride64"),
        ("_2addr", "Two"),
        ("_addtid", "ThreadId"),
        ("_src2", "DataInLds"),
        ("_lds", "DataInLds"),
    ];
    // `_rtn` changes only the operands, which the opcode table lists.
    let stem = stem.trim_end_matches("_rtn");
    let form = |(suffix, addressing)| Some((stem.strip_suffix(suffix)?, addressing));
    let (stem, addressing) = forms.into_iter().find_map(form).unwrap_or((stem, "Plain"));
    let access = match stem.split_once('_').unwrap_or((stem, "")) {
        ("load", variant) => format!("Load({})", payload(variant, types)?),
        ("store", variant) => format!("Store({})", payload(variant, types)?),
        ("append" | "consume", "") => capitalized(stem),
        ("atomic", function) => format!("Atomic({})", atomic(function, types)?),
        _ if space == "Lds" => format!("Atomic({})", atomic(stem, types)?),
        _ => return None,
    };
    Some(format!(
        "Memory(MemoryOp {{ space: MemorySpace::{space}, access: Access::{access}, \
         addressing: Addressing::{addressing} }})"
    ))
}

/// `variant` is what follows `load_` or `store_` in the stem.
fn payload(variant: &str, types: &[String]) -> Option<String> {
    let (half, variant) = match (variant.strip_prefix("d16_hi"), variant.strip_prefix("d16")) {
        (Some(rest), _) => ("Some(RegisterHalf::High)", rest),
        (None, Some(rest)) => ("Some(RegisterHalf::Low)", rest),
        (None, None) => ("None", variant),
    };
    Some(match (variant.trim_start_matches('_'), types) {
        ("", [data_type]) => {
            let bytes = data_type[1..].parse::<u32>().ok()? / 8;
            let is_signed = data_type.starts_with('I');
            format!(
                "Payload::Raw(RawData {{ bytes: {bytes}, is_signed: {is_signed}, half: {half} }})"
            )
        }
        (format @ ("format_x" | "format_xy" | "format_xyz" | "format_xyzw"), []) => {
            let channels = format.len() - "format_".len();
            format!("Payload::Formatted {{ channels: {channels}, half: {half} }}")
        }
        ("block", []) => "Payload::Block".to_owned(),
        ("tr", [_]) => "Payload::Transposed".to_owned(),
        _ => return None,
    })
}

/// Image atomics have no type in their names, apart from the packed ones.
fn atomic(stem: &str, types: &[String]) -> Option<String> {
    let function = match stem {
        "swap" | "storexchg" => "Swap",
        "cmpswap" | "fcmpswap" | "cmpst" | "cmpstore" => "CompareSwap",
        "condxchg32" => "ConditionalSwap",
        "add" | "add_flt" | "pk_add" => "Add",
        "ordered_add" => "OrderedAdd",
        "sub" => "Subtract",
        "rsub" => "ReverseSubtract",
        "csub" | "sub_clamp" => "SubtractClamped",
        "cond_sub" => "SubtractIfEnough",
        "wrap" => "Wrap",
        "min" | "min_num" | "min_flt" | "smin" | "umin" | "fmin" => "Min",
        "max" | "max_num" | "max_flt" | "smax" | "umax" | "fmax" => "Max",
        "and" => "And",
        "or" => "Or",
        "xor" => "Xor",
        "mskor" => "MaskOr",
        "inc" => "Increment",
        "dec" => "Decrement",
        _ => return None,
    };
    let data_type = &types.concat()[..];
    let number = match (stem, data_type) {
        ("pk_add", "F16") => "PackedF16",
        ("pk_add", "Bf16") => "PackedBf16",
        ("fcmpswap" | "fmin" | "fmax" | "add_flt" | "min_flt" | "max_flt", "") => "Float",
        (_, "F32" | "F64") => "Float",
        ("smin" | "smax", "") | (_, "I32" | "I64") => "Signed",
        (_, "" | "B32" | "B64" | "U32" | "U64") => "Unsigned",
        _ => return None,
    };
    Some(format!(
        "AtomicOp {{ function: AtomicFunction::{function}, number: AtomicNumber::{number}, \
         is_wide: {}, compares_first: {} }}",
        data_type.ends_with("64"),
        stem == "cmpst",
    ))
}

fn image(stem: &str, types: &[String]) -> Option<String> {
    let (verb, rest) = stem.split_once('_').unwrap_or((stem, ""));
    let has = |suffix| rest.split('_').any(|word| word == suffix);
    let has_only = |known: &[&str]| rest.split_terminator('_').all(|word| known.contains(&word));
    Some(match (verb, rest) {
        ("load" | "store", _) if has_only(&["mip", "pck", "sgn"]) => format!(
            "{}(TexelAccess {{ has_mip: {}, is_packed: {}, is_signed: {} }})",
            capitalized(verb),
            has("mip"),
            has("pck"),
            has("sgn"),
        ),
        ("sample" | "gather4", _)
            if has_only(&["o", "b", "c", "cl", "g16", "d", "cd", "l", "lz"]) =>
        {
            let mut fields = set_flags(&[
                ("has_offsets", has("o")),
                ("has_bias", has("b")),
                ("has_reference", has("c")),
                ("has_clamp", has("cl")),
                ("has_half_gradients", has("g16")),
            ]);
            let sources =
                [("d", "Gradients"), ("cd", "CoarseGradients"), ("l", "Explicit"), ("lz", "Zero")];
            if let Some((_, source)) = sources.into_iter().find(|(suffix, _)| has(suffix)) {
                fields += &format!("lod: LodSource::{source}, ");
            }
            let variant = if verb == "sample" { "Sample" } else { "Gather" };
            format!("{variant}({})", updated("SampleAddress", &fields, "SampleAddress::PLAIN"))
        }
        ("atomic", function) => format!("Atomic({})", atomic(function, types)?),
        ("msaa", "load") => "LoadSamples".to_owned(),
        ("gather4h", "") => "GatherHorizontal".to_owned(),
        ("get", "lod") => "GetLod".to_owned(),
        ("get", "resinfo") => "GetResinfo".to_owned(),
        ("bvh" | "bvh64" | "bvh8", "intersect_ray" | "dual_intersect_ray") => {
            "IntersectRay".to_owned()
        }
        _ => return None,
    })
}

/// The initialisers of the fields that are true, each followed by a comma.
fn set_flags(flags: &[(&str, bool)]) -> String {
    let set = flags.iter().filter(|(_, is_set)| *is_set);
    set.map(|(field, _)| format!("{field}: true, ")).collect()
}

/// A struct that differs from `base` in `fields`.
fn updated(name: &str, fields: &str, base: &str) -> String {
    if fields.is_empty() { base.to_owned() } else { format!("{name} {{ {fields}..{base} }}") }
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
