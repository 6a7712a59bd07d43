//! Recognises listings for the close relatives of a chip.
//!
//! Most relatives have no opcode table here, so their instructions are known only as text.

use quadwave_isa::{
    Chip, GFX900, GFX1030, GFX1100, GFX1200, Target, WaveSize, decode, has_mnemonic,
};

use super::line;
use super::line::Line;
use crate::error::LoadResult;

/// How to recognise the listings of a supported chip's close relatives.
struct Relatives {
    chip: &'static Chip,
    /// Each relative, with the starts of mnemonics that it has and `chip` lacks. A relative usually
    /// has the instructions of those listed after it too.
    by_mnemonic: &'static [(&'static str, &'static [&'static str])],
    /// Names the relative that a line shows in another way. The flag says that ACO printed it.
    by_other_sign: fn(&Line, bool) -> Option<&'static str>,
}

#[rustfmt::skip]
static RELATIVES: &[Relatives] = &[
    Relatives { chip: &GFX900, by_other_sign: relative_of_gfx900, by_mnemonic: &[
        ("gfx8", &["v_addc_u32", "v_subb_u32", "v_subbrev_u32", "v_movrel"]),
        ("gfx942", &[
            "v_lshl_add_u64", "v_mov_b64", "v_smfmac", "buffer_inv", "v_fmaak_f32", "v_fmamk_f32",
        ]),
        ("gfx90a", &[
            "v_pk_fma_f32", "v_pk_add_f32", "v_pk_mul_f32", "v_pk_mov_b32", "v_fmac_f64",
            "buffer_wbl2", "global_atomic_add_f64", "flat_atomic_add_f64", "ds_add_f64",
        ]),
        ("gfx908", &["v_mfma", "v_accvgpr", "global_atomic_add_f32", "v_pk_fmac"]),
        ("gfx906", &["v_fmac_f32", "v_fma_mix", "v_dot", "v_xnor_b32"]),
    ] },
    Relatives { chip: &GFX1030, by_other_sign: relative_of_gfx1030, by_mnemonic: &[
        ("gfx6 or gfx7", &[
            "v_add_i32", "v_sub_i32", "v_subrev_i32", "v_addc_u32", "v_subb_u32", "v_lshl_b",
            "v_lshr_b",
        ]),
        ("gfx1010", &[
            "v_mac_", "v_mad_f32", "v_madak_f32", "v_madmk_f32", "v_mad_legacy_f32", "s_store_",
            "s_buffer_store_", "s_atomic_", "s_buffer_atomic_", "s_scratch_", "s_dcache_wb",
            "s_get_waveid",
        ]),
    ] },
    Relatives { chip: &GFX1100, by_other_sign: relative_of_gfx1100, by_mnemonic: &[
        ("gfx1150", &["s_singleuse_vdst"]),
    ] },
    Relatives { chip: &GFX1200, by_other_sign: |_, _| None, by_mnemonic: &[
        ("gfx1250", &[
            "s_wait_xcnt", "s_set_vgpr_msb", "s_get_pc_i64", "s_set_pc_i64", "s_add_pc_i64",
            "v_add_nc_u64", "v_mov_b64", "v_lshl_add_u64", "v_pk_fma_f32", "v_pk_add_f32",
            "v_pk_mul_f32", "v_bitop3",
        ]),
    ] },
];

/// The mnemonic of a line, without the suffix that names an encoding.
pub(super) fn mnemonic<'a>(line: &Line<'a>) -> &'a str {
    let suffixes = ["_dpp", "_sdwa", "_e32", "_e64"];
    suffixes
        .into_iter()
        .fold(line.words().0, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// gfx1150 has these as gfx12 does, and is otherwise gfx11.
pub(super) fn is_scalar_float(mnemonic: &str) -> bool {
    mnemonic.starts_with("s_") && (mnemonic.contains("_f32") || mnemonic.contains("_f16"))
}

/// The chip that the lines are for: `guess`, or a relative that one of their instructions shows.
/// Fails if that relative is not supported.
pub(super) fn refine(lines: &[Line], guess: &'static Chip) -> LoadResult<&'static Chip> {
    let Some(relatives) = RELATIVES.iter().find(|relatives| relatives.chip == guess) else {
        return Ok(guess);
    };
    let is_from_aco = lines.iter().any(|line| line.code == "BB0:");
    let has_encodings = lines.iter().any(Line::has_encoding);
    // In a dump, a line with no encoding is the user's edit, and says nothing about the chip.
    let is_evidence = |line: &&Line| match has_encodings {
        true => line.has_encoding(),
        false => line.looks_like_instruction(),
    };
    let signs = lines.iter().filter(is_evidence).filter_map(|line| {
        let name = relatives
            .with_mnemonic(mnemonic(line))
            .or_else(|| (relatives.by_other_sign)(line, is_from_aco))?;
        Some((name, line))
    });
    let rank = |name| relatives.by_mnemonic.iter().position(|&(listed, _)| listed == name);
    let Some((name, line)) = signs.min_by_key(|&(name, _)| rank(name)) else { return Ok(guess) };
    Chip::named(name).map_err(|unknown| {
        line.invalid(line.code, format!("this instruction shows the chip, and {unknown}"))
    })
}

impl Relatives {
    fn with_mnemonic(&self, mnemonic: &str) -> Option<&'static str> {
        if has_mnemonic(self.chip, mnemonic) {
            return None;
        }
        let matches = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
        self.by_mnemonic.iter().find(|(_, starts)| matches(starts)).map(|&(name, _)| name)
    }
}

fn relative_of_gfx900(line: &Line, is_from_aco: bool) -> Option<&'static str> {
    let (mnemonic, operands, encoding) = (mnemonic(line), line.words().1, line.encoding());
    let has_carry = matches!(mnemonic, "v_add_u32" | "v_sub_u32" | "v_subrev_u32")
        && line::arguments(operands).len() == 4;
    // gfx9 added two upper bits to vmcnt, which are set in a wait that leaves vmcnt out.
    let has_short_count = mnemonic == "s_waitcnt"
        && !operands.contains("vmcnt")
        && encoding.as_ref().is_some_and(|bytes| bytes[0] & 0xf == 0xf && bytes[1] & 0xc0 == 0);
    // gfx9 kept gfx8's opcodes of `v_mad_f16` and the like, but added `_legacy` to their names.
    let decoded =
        encoding.and_then(|bytes| decode(&bytes, Target::new(&GFX900, WaveSize::W64)).ok());
    let is_renamed = decoded.map(|decoded| decoded.opcode.to_string()).is_some_and(|name| {
        name != mnemonic && name.replace("_legacy", "") == mnemonic && name.ends_with("16")
    });
    // Only before gfx9 does M0 bound LDS accesses, so that ACO has to set it.
    let opens_lds = is_from_aco && line.code == "s_mov_b32 m0, -1";
    let has_scope = operands.split(' ').any(|word| matches!(word, "sc0" | "sc1" | "nt"));
    (has_carry || has_short_count || is_renamed || opens_lds)
        .then_some("gfx8")
        .or(has_scope.then_some("gfx942"))
}

fn relative_of_gfx1030(line: &Line, is_from_aco: bool) -> Option<&'static str> {
    let mnemonic = mnemonic(line);
    // These are the encodings SMRD and gfx6's VOP3, which gfx10 does not use.
    let is_old = line.encoding().is_some_and(|bytes| matches!(bytes[3] >> 2, 0x30 | 0x31 | 0x34))
        && mnemonic.starts_with(['s', 'v'])
        || line.words().1.contains("addr64");
    // ACO uses this to work around hazards of gfx1010, and never on gfx1030.
    let avoids_hazard = is_from_aco && mnemonic == "s_waitcnt_depctr";
    is_old.then_some("gfx6 or gfx7").or(avoids_hazard.then_some("gfx1010"))
}

fn relative_of_gfx1100(line: &Line, _is_from_aco: bool) -> Option<&'static str> {
    let mnemonic = mnemonic(line);
    (is_scalar_float(mnemonic) && !has_mnemonic(&GFX1100, mnemonic)).then_some("gfx1150")
}
