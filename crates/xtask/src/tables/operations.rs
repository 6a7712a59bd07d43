//! Gives each operation one name on all chips: gfx11's.

/// Fragments of mnemonics and their replacements, applied in order. `$` marks a mnemonic's end.
#[rustfmt::skip]
const RENAMED: &[(&str, &str)] = &[
    ("s_andn2", "s_and_not1"), ("s_andn1", "s_and_not0"), ("s_orn2", "s_or_not1"),
    ("s_orn1", "s_or_not0"), ("s_ff1_", "s_ctz_"), ("s_flbit_i32_b", "s_clz_i32_u"),
    ("s_flbit_", "s_cls_"), ("v_ffbh_u32", "v_clz_i32_u32"), ("v_ffbh_i32", "v_cls_i32"),
    ("v_ffbl_b32", "v_ctz_i32_b32"), ("cvt_flr", "cvt_floor"), ("cvt_rpi", "cvt_nearest"),
    ("pknorm", "pk_norm"), ("pkrtz", "pk_rtz"), ("v_addc_co", "v_add_co_ci"),
    ("v_subb_co", "v_sub_co_ci"), ("v_subbrev_co", "v_subrev_co_ci"), ("v_dual_", "v_"),
    ("export$", "exp$"), ("ds_param", "lds_param"), ("ds_direct", "lds_direct"), ("llds", "lds"),
    ("s_wait_alu", "s_waitcnt_depctr"), ("s_add_co_ci", "s_addc"), ("s_sub_co_ci", "s_subb"),
    ("s_add_co", "s_add"), ("s_sub_co", "s_sub"), ("s_addk_co", "s_addk"), ("v_mad_co", "v_mad"),
    ("ds_read", "ds_load"), ("ds_write", "ds_store"), ("ds_wrxchg", "ds_storexchg"),
    ("2st64", "2_stride64"), ("load2", "load_2addr"), ("store2", "store_2addr"),
    ("xchg2", "xchg_2addr"), ("dword_addtid", "addtid_b32"), ("dwordx16", "b512"),
    ("dwordx8", "b256"), ("dwordx4", "b128"), ("dwordx3", "b96"), ("dwordx2", "b64"),
    ("dword", "b32"), ("_ubyte_d", "_u8_d"), ("load_ubyte", "load_u8"), ("_sbyte", "_i8"),
    ("_ushort", "_u16"), ("_sshort", "_i16"), ("_short", "_b16"), ("_byte", "_b8"),
    ("format_d16_hi", "d16_hi_format"), ("format_d16", "d16_format"),
];

/// Atomics that older mnemonics leave untyped: the old word, the new word and the type's letter.
#[rustfmt::skip]
const ATOMICS: &[(&str, &str, char)] = &[
    ("swap", "swap", 'b'), ("cmpswap", "cmpswap", 'b'), ("add", "add", 'u'), ("sub", "sub", 'u'),
    ("csub", "csub", 'u'), ("smin", "min", 'i'), ("umin", "min", 'u'), ("smax", "max", 'i'),
    ("umax", "max", 'u'), ("and", "and", 'b'), ("or", "or", 'b'), ("xor", "xor", 'b'),
    ("inc", "inc", 'u'), ("dec", "dec", 'u'), ("fcmpswap", "cmpswap", 'f'), ("fmin", "min", 'f'),
    ("fmax", "max", 'f'),
];

#[rustfmt::skip]
const IMAGE_ATOMICS: &[(&str, &str)] = &[
    ("min_int", "smin"), ("min_uint", "umin"), ("max_int", "smax"), ("max_uint", "umax"),
    ("_uint", ""),
];

fn replaced(name: String, pairs: &[(&str, &str)]) -> String {
    pairs.iter().fold(name, |name, (old, new)| name.replace(old, new))
}

pub(super) fn shared_name(mnemonic: &str) -> String {
    let name = replaced(format!("{mnemonic}$"), RENAMED).replace('$', "");
    if name.starts_with("image_") {
        return replaced(name, IMAGE_ATOMICS);
    }
    if let Some((space, atomic)) = name.split_once("_atomic_") {
        let (word, bits) = atomic.strip_suffix("_x2").map_or((atomic, 32), |word| (word, 64));
        if let Some((_, word, letter)) = ATOMICS.iter().find(|atomic| atomic.0 == word) {
            return format!("{space}_atomic_{word}_{letter}{bits}");
        }
    }
    // Only LDS instructions kept the type in front of `d16`.
    let half = ["_d16_hi", "_d16"]
        .into_iter()
        .find_map(|suffix| Some((name.strip_suffix(suffix)?, suffix)));
    match half.and_then(|(rest, half)| Some((rest.rsplit_once('_')?, half))) {
        Some(((access, kind), half)) if !name.starts_with("ds_") => {
            format!("{access}{half}_{kind}")
        }
        _ => name,
    }
}
