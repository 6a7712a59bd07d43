//! The type of an operand. `llvm-mc` shows only widths, so the rest comes from the operation's name.

use quadwave_isa::encoding::Field;

pub(super) fn is_lane_mask(operation: &str, field: Field) -> bool {
    match field {
        Field::Sdst => true,
        Field::Sresult => operation.starts_with("v_cmp"),
        Field::Src2 => operation.contains("cndmask") || operation.contains("_co_ci_"),
        _ => false,
    }
}

/// The type's name in the tables, for an operand of one or two registers.
pub(super) fn of(operation: &str, field: Field, dwords: u32) -> &'static str {
    let is_type = |word: &&str| {
        let digits = word.trim_start_matches("fp").trim_start_matches(['b', 'f', 'i', 'u']);
        digits.len() < word.len() && digits.parse::<u8>().is_ok()
    };
    let mut named = operation.split('_').filter(is_type);
    let result = named.next().unwrap_or("b32");
    let source = named.next_back().unwrap_or(result);
    let has = |parts: &[&str]| parts.iter().any(|part| operation.contains(part));
    let is_result = matches!(field, Field::Vdst | Field::Sdst | Field::Sresult);
    let word = match field {
        _ if has(&["v_mad_mix", "v_fma_mix"]) => {
            if is_result {
                result
            } else {
                "f16"
            }
        }
        Field::Vdst if has(&["cvt_pk_rtz"]) => return "2f16",
        Field::Vdst | Field::Sdst if has(&["cvt_pk", "cvt_sr", "v_pack"]) => "b32",
        Field::Vdst if has(&["sat_pk"]) => "b16",
        Field::Vdst if has(&["v_interp_p10", "v_interp_p1l"]) => "f32",
        _ if is_result => result,
        Field::Src1 if has(&["ldexp_f16", "class_f16"]) => "i16",
        Field::Src1 if has(&["ldexp", "class", "trig_preop", "cvt_sr"]) => "i32",
        Field::Src1 | Field::Src2 if has(&["cvt_pk_u8", "pkaccum"]) => "i32",
        Field::Src1 if has(&["v_interp"]) => "f32",
        Field::Src0 if has(&["v_interp"]) => result,
        Field::Src2 if has(&["v_interp_p2"]) => "f32",
        Field::Src2 if has(&["v_mad", "v_dot", "v_interp"]) => result,
        _ if has(&["v_sad_u16"]) => "u32",
        _ if has(&["cvt_pk_f32"]) => "b16",
        _ => source,
    };
    let is_factor = has(&["v_dot2"]) && matches!(field, Field::Src0 | Field::Src1);
    let is_packed = operation.starts_with("v_pk_") || is_factor;
    // Scalar 16-bit integers, and the result of `v_sad_u16`, fill a register.
    let is_word = operation.starts_with("s_") && !word.starts_with('f') || has(&["v_sad"]);
    match (word, dwords) {
        ("f64", 2) => "f64",
        ("i64", 2) => "i64",
        (_, 2) => "u64",
        _ if is_word => "i32",
        ("f32", _) => "f32",
        ("f16", _) => ["f16", "2f16"][usize::from(is_packed)],
        ("bf16", _) => ["bf16", "2bf16"][usize::from(is_packed)],
        ("i16" | "u16" | "b16", _) => ["i16", "2i16"][usize::from(is_packed)],
        _ => "i32",
    }
}
