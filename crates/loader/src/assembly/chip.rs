//! Works out which chip a listing is for, and refuses the relatives of those that are supported.

use std::collections::BTreeSet;

use quadwave_isa::{Generation, Target, UnknownChip, WaveSize, assemble, decode, has_mnemonic};

use super::line;
use super::line::Line;
use crate::error::LoadResult;
use crate::object;
use crate::options::Options;
use crate::shader::Origin;

/// The most lines that vote on the chip. Each has a different mnemonic.
const VOTERS: usize = 200;

/// Of generations with equal votes, the last wins.
const PREFERENCE: [Generation; 4] =
    [Generation::Gfx12, Generation::Gfx9, Generation::Gfx10, Generation::Gfx11];

/// The mnemonics, by their starts, that a generation lacks and a relative has.
#[rustfmt::skip]
const RELATIVES: &[(Generation, &str, &[&str])] = &[
    (Generation::Gfx9, "gfx8", &["v_addc_u32", "v_subb_u32", "v_subbrev_u32", "v_movrel"]),
    (Generation::Gfx9, "gfx942", &[
        "v_lshl_add_u64", "v_mov_b64", "v_smfmac", "buffer_inv", "v_fmaak_f32", "v_fmamk_f32",
    ]),
    (Generation::Gfx9, "gfx90a", &[
        "v_pk_fma_f32", "v_pk_add_f32", "v_pk_mul_f32", "v_pk_mov_b32", "v_fmac_f64", "buffer_wbl2",
        "global_atomic_add_f64", "flat_atomic_add_f64", "ds_add_f64",
    ]),
    (Generation::Gfx9, "gfx908", &["v_mfma", "v_accvgpr", "global_atomic_add_f32", "v_pk_fmac"]),
    (Generation::Gfx9, "gfx906", &["v_fmac_f32", "v_fma_mix", "v_dot", "v_xnor_b32"]),
    (Generation::Gfx10, "gfx6 or gfx7", &[
        "v_add_i32", "v_sub_i32", "v_subrev_i32", "v_addc_u32", "v_subb_u32", "v_lshl_b", "v_lshr_b",
    ]),
    (Generation::Gfx10, "gfx1010", &[
        "v_mac_", "v_mad_f32", "v_madak_f32", "v_madmk_f32", "v_mad_legacy_f32", "s_store_",
        "s_buffer_store_", "s_atomic_", "s_buffer_atomic_", "s_scratch_", "s_dcache_wb",
        "s_get_waveid",
    ]),
    (Generation::Gfx11, "gfx1150", &["s_singleuse_vdst"]),
    (Generation::Gfx12, "gfx1250", &[
        "s_wait_xcnt", "s_set_vgpr_msb", "s_get_pc_i64", "s_set_pc_i64", "s_add_pc_i64",
        "v_add_nc_u64", "v_mov_b64", "v_lshl_add_u64", "v_pk_fma_f32", "v_pk_add_f32",
        "v_pk_mul_f32", "v_bitop3",
    ]),
];

/// A chip's name, and the line that states it.
pub(super) struct NamedChip<'a> {
    pub chip: String,
    pub line: Line<'a>,
}

/// The text of `.amdgcn_target`, such as `amdgcn-amd-amdhsa--gfx900:xnack-`.
pub(super) fn triple<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    lines.iter().find_map(triple_of)
}

fn triple_of<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (directive, operands) = line.words();
    matches!(directive, ".amdgcn_target" | ".amd_amdgpu_isa").then(|| operands.trim_matches('"'))
}

fn named_by_directive<'a>(line: &Line<'a>) -> Option<NamedChip<'a>> {
    let chip = match (triple_of(line), line.words()) {
        (Some(triple), _) => triple[triple.find("gfx")?..].split([':', '+']).next()?.to_owned(),
        (_, (".hsa_code_object_isa", operands)) => {
            let numbers = line::arguments(operands);
            let number = |at: usize| numbers.get(at)?.parse().ok();
            object::chip_of_version([number(0)?, number(1)?, number(2)?])
        }
        _ => return None,
    };
    Some(NamedChip { chip, line: *line })
}

/// Chooses the chip of `lines`, which are all or a part of `file`. `named` is the chip that a
/// dump's heading states.
pub(super) fn choose(
    lines: &[Line],
    file: &[Line],
    named: Option<&NamedChip>,
    options: &Options,
) -> LoadResult<(Generation, Origin)> {
    let of_name = |NamedChip { chip, line }: &NamedChip| {
        let part = line.code.find(chip).map_or(line.code, |at| &line.code[at..][..chip.len()]);
        object::generation(Some(chip), options).map_err(|problem| line.problem(part, problem.cause))
    };
    if let Some(exact) = lines.iter().find_map(named_by_directive) {
        return of_name(&exact);
    }
    let mut chosen = named.map_or_else(|| object::generation(None, options), of_name)?;
    if chosen.1 == Origin::Default
        && let Some(shown) = by_encodings(file).or_else(|| by_mnemonics(lines))
    {
        chosen = (shown, Origin::Code);
    }
    if matches!(chosen.1, Origin::File | Origin::Code) {
        refuse_relatives(file, chosen.0)?;
    }
    Ok(chosen)
}

fn mnemonic<'a>(line: &Line<'a>) -> &'a str {
    let suffixes = ["_dpp", "_sdwa", "_e32", "_e64"];
    suffixes
        .into_iter()
        .fold(line.words().0, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// gfx1150 has these as gfx12 does, and is otherwise gfx11.
fn is_scalar_float(mnemonic: &str) -> bool {
    mnemonic.starts_with("s_") && (mnemonic.contains("_f32") || mnemonic.contains("_f16"))
}

fn voters<'a, 'b>(lines: impl Iterator<Item = &'b Line<'a>>) -> Vec<&'b Line<'a>> {
    let mut seen = BTreeSet::new();
    let votes = |line: &&Line<'a>| !is_scalar_float(mnemonic(line)) && seen.insert(mnemonic(line));
    lines.filter(votes).take(VOTERS).collect()
}

fn elect(voters: &[&Line], agrees: impl Fn(&Line, Generation) -> bool) -> Option<Generation> {
    let votes = |generation| voters.iter().filter(|line| agrees(line, generation)).count();
    let winner = PREFERENCE
        .map(|generation| (generation, votes(generation)))
        .into_iter()
        .max_by_key(|tally| tally.1);
    winner.filter(|tally| tally.1 > 0).map(|tally| tally.0)
}

/// Whether the line's text and the first word of its encoding are one instruction.
pub(super) fn is_encoded_for(line: &Line, generation: Generation) -> bool {
    let Some(bytes) = line.encoding() else { return false };
    [generation.default_wave_size(), WaveSize::W64].into_iter().any(|wave_size| {
        let target = Target { generation, wave_size };
        // Text that does not assemble, as in AMD's syntax, is judged by its mnemonic alone.
        decode(&bytes, target).is_ok_and(|decoded| decoded.opcode.mnemonic == mnemonic(line))
            && assemble(line.code, target, &|_| None).ok().is_none_or(|assembled| {
                assembled.bytes.len() != bytes.len()
                    || assembled.fixup.is_some()
                    || assembled.bytes[..4] == bytes[..4]
            })
    })
}

fn by_encodings(lines: &[Line]) -> Option<Generation> {
    elect(&voters(lines.iter().filter(|line| line.has_encoding())), is_encoded_for)
}

/// Guesses the chip from the mnemonics, but only in a compiler's output. A compiler uses its chip's
/// own names, whereas people also write the aliases of older chips.
fn by_mnemonics(lines: &[Line]) -> Option<Generation> {
    let is_compilers_label = |&(mut line): &Line| {
        line.take_label().is_some_and(|label| {
            label.starts_with(".LBB") || label.contains('(') || line.comment.starts_with('@')
        })
    };
    lines.iter().any(is_compilers_label).then_some(())?;
    let voters = voters(lines.iter().filter(|line| line.looks_like_instruction()));
    elect(&voters, |line, generation| has_mnemonic(generation, mnemonic(line)))
}

/// Fails if an instruction shows that the listing is for an unsupported relative of the chip.
fn refuse_relatives(lines: &[Line], generation: Generation) -> LoadResult<()> {
    let is_from_aco = lines.iter().any(|line| line.code == "BB0:");
    let has_encodings = lines.iter().any(Line::has_encoding);
    // In a dump, a line with no encoding is the user's edit, and says nothing about the chip.
    let is_evidence = |line: &&Line| match has_encodings {
        true => line.has_encoding(),
        false => line.looks_like_instruction(),
    };
    let signs = lines.iter().filter(is_evidence).filter_map(|line| {
        let chip = relative_by_mnemonic(mnemonic(line), generation)
            .or_else(|| relative_by_operands(line, generation, is_from_aco))?;
        Some((chip, line))
    });
    // A chip usually has the instructions of the relatives listed after it, so the first wins.
    let rank = |chip| RELATIVES.iter().position(|relative| relative.1 == chip);
    match signs.min_by_key(|sign| rank(sign.0)) {
        Some((chip, line)) => {
            let cause =
                format!("this instruction shows the chip, and {}", UnknownChip(chip.into()));
            Err(line.invalid(line.code, cause))
        }
        None => Ok(()),
    }
}

fn relative_by_mnemonic(mnemonic: &str, generation: Generation) -> Option<&'static str> {
    if has_mnemonic(generation, mnemonic) {
        return None;
    }
    let has_it = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    let listed = RELATIVES
        .iter()
        .find(|relative| relative.0 == generation && has_it(relative.2))
        .map(|relative| relative.1);
    listed.or((generation == Generation::Gfx11 && is_scalar_float(mnemonic)).then_some("gfx1150"))
}

fn relative_by_operands(
    line: &Line,
    generation: Generation,
    is_from_aco: bool,
) -> Option<&'static str> {
    let (mnemonic, operands) = (mnemonic(line), line.words().1);
    let encoding = line.encoding();
    match generation {
        Generation::Gfx9 => {
            let has_carry = matches!(mnemonic, "v_add_u32" | "v_sub_u32" | "v_subrev_u32")
                && line::arguments(operands).len() == 4;
            // gfx9 added two upper bits to vmcnt, which are set where it is not waited for.
            let has_short_count = mnemonic == "s_waitcnt"
                && !operands.contains("vmcnt")
                && encoding
                    .as_ref()
                    .is_some_and(|bytes| bytes[0] & 0xf == 0xf && bytes[1] & 0xc0 == 0);
            // gfx9 kept gfx8's opcodes of `v_mad_f16` and the like under other names.
            let target = Target { generation, wave_size: WaveSize::W64 };
            let is_renamed =
                encoding.and_then(|bytes| decode(&bytes, target).ok()).is_some_and(|decoded| {
                    let name = decoded.opcode.mnemonic;
                    name != mnemonic
                        && name.replace("_legacy", "") == mnemonic
                        && name.ends_with("16")
                });
            // Only before gfx9 does M0 bound LDS.
            let opens_lds = is_from_aco && line.code == "s_mov_b32 m0, -1";
            let has_scope = operands.split(' ').any(|word| matches!(word, "sc0" | "sc1" | "nt"));
            (has_carry || has_short_count || is_renamed || opens_lds)
                .then_some("gfx8")
                .or(has_scope.then_some("gfx942"))
        }
        Generation::Gfx10 => {
            // These are SMRD and gfx6's VOP3, which gfx10 does not use.
            let is_old = encoding.is_some_and(|bytes| matches!(bytes[3] >> 2, 0x30 | 0x31 | 0x34))
                && mnemonic.starts_with(['s', 'v'])
                || operands.contains("addr64");
            // ACO uses this to work around hazards of gfx1010, and never on gfx1030.
            let mends_hazard = is_from_aco && mnemonic == "s_waitcnt_depctr";
            is_old.then_some("gfx6 or gfx7").or(mends_hazard.then_some("gfx1010"))
        }
        Generation::Gfx11 | Generation::Gfx12 => None,
    }
}
