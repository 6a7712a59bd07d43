//! Finds an instruction by its name, or by another name that `llvm-mc` takes for it.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::lexer::Token;
use crate::chip::generation::Generation;
use crate::encoding::{Family, OpcodeRow, Table};
use crate::{AsmError, Chip, Op};

/// The start of an alias, the first generation that has it, and the start that it stands for.
/// Most names that an older chip prints are found without this table.
#[rustfmt::skip]
const ALIASES: &[(&str, Generation, &str)] = {
    use Generation::{Gfx11, Gfx12};
    &[
        ("s_inst_prefetch", Gfx11, "s_set_inst_prefetch_distance"),
        ("v_add_u32", Gfx11, "v_add_nc_u32"), ("v_sub_u32", Gfx11, "v_sub_nc_u32"),
        ("v_subrev_u32", Gfx11, "v_subrev_nc_u32"), ("v_add_i32", Gfx11, "v_add_nc_i32"),
        ("v_sub_i32", Gfx11, "v_sub_nc_i32"), ("v_add3_nc_u32", Gfx11, "v_add3_u32"),
        ("v_xor_add_u32", Gfx11, "v_xad_u32"), ("v_cmp_tru_", Gfx11, "v_cmp_t_"),
        ("v_cmpx_tru_", Gfx11, "v_cmpx_t_"), ("v_dot2c_", Gfx11, "v_dot2acc_"),
        ("v_dot4_i32_i8", Gfx11, "v_dot4_i32_iu8"), ("v_dot8_i32_i4", Gfx11, "v_dot8_i32_iu4"),
        ("v_fma_legacy_f32", Gfx11, "v_fma_dx9_zero_f32"),
        ("v_fmac_legacy_f32", Gfx11, "v_fmac_dx9_zero_f32"),
        ("v_mul_legacy_f32", Gfx11, "v_mul_dx9_zero_f32"),
        ("v_interp_p2_new_", Gfx11, "v_interp_p2_"),
        ("s_add_u64", Gfx12, "s_add_nc_u64"), ("s_sub_u64", Gfx12, "s_sub_nc_u64"),
        ("s_max_f", Gfx12, "s_max_num_f"), ("s_min_f", Gfx12, "s_min_num_f"),
        ("bvh", Gfx12, "image_bvh"), ("ds_subrev_", Gfx12, "ds_rsub_"),
        ("ds_bvh_stack_rtn", Gfx12, "ds_bvh_stack_push4_pop1_rtn"),
        ("buffer_atomic_csub_u32", Gfx12, "buffer_atomic_sub_clamp_u32"),
        ("buffer_atomic_csub", Gfx12, "buffer_atomic_sub_clamp_u32"),
        ("global_atomic_csub_u32", Gfx12, "global_atomic_sub_clamp_u32"),
        ("global_atomic_csub", Gfx12, "global_atomic_sub_clamp_u32"),
        ("flat_atomic_csub_u32", Gfx12, "flat_atomic_sub_clamp_u32"),
        ("image_atomic_fmax", Gfx12, "image_atomic_max_flt"),
        ("image_atomic_fmin", Gfx12, "image_atomic_min_flt"),
        ("image_atomic_max_num_", Gfx12, "image_atomic_max_"),
        ("image_atomic_min_num_", Gfx12, "image_atomic_min_"),
    ]
};

/// Each chip's rows by mnemonic, short encodings first.
fn rows_by_name(chip: &'static Chip) -> &'static FxHashMap<&'static str, Vec<&'static OpcodeRow>> {
    static INDEXES: [OnceLock<FxHashMap<&str, Vec<&OpcodeRow>>>; Chip::ALL.len()] =
        [const { OnceLock::new() }; _];
    INDEXES[chip.index()].get_or_init(|| {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        Table::of(chip)
            .rows
            .iter()
            .for_each(|row| index.entry(row.opcode.mnemonic).or_default().push(row));
        index.values_mut().for_each(|rows| rows.sort_by_key(|row| row.family != Family::Vintrp));
        index
    })
}

/// Whether the chip prints this mnemonic, which has no suffix such as `_e32`.
pub fn has_mnemonic(chip: &'static Chip, name: &str) -> bool {
    rows_by_name(chip).contains_key(name)
}

/// The operation that someone means by a mnemonic: of this chip, of another, or misspelt.
pub fn intended_operation(mnemonic: &str, chip: &'static Chip) -> Option<Op> {
    let name = split_suffix(mnemonic).0;
    let rows = ([chip].into_iter().chain(Chip::ALL.iter().copied()))
        .find_map(|chip| rows_named(name, chip))
        .or_else(|| rows_named(nearest(name, chip)?, chip))?;
    Some(rows[0].opcode.op())
}

/// A mnemonic's name, and the suffix that names an encoding.
pub(super) fn split_suffix(mnemonic: &str) -> (&str, &str) {
    let suffixes = ["_e64_dpp", "_dpp", "_sdwa", "_e32", "_e64"];
    let split = |suffix| Some((mnemonic.strip_suffix(suffix)?, suffix));
    suffixes.into_iter().find_map(split).unwrap_or((mnemonic, ""))
}

/// The rows with this mnemonic. From gfx11, the older names of an operation work too.
pub(super) fn rows_named(name: &str, chip: &'static Chip) -> Option<Vec<&'static OpcodeRow>> {
    let generation = chip.generation.number();
    let renamed = || {
        let older = Chip::ALL
            .iter()
            .filter(|older| older.generation.number() < generation && generation >= 11);
        let old_row = older.rev().find_map(|older| rows_by_name(older).get(name))?[0];
        let is_dual = |row: &OpcodeRow| matches!(row.family, Family::VopdX | Family::VopdY);
        let key = |row: &OpcodeRow| (row.opcode.op().name().replace("_num_", "_"), is_dual(row));
        let rows = Table::of(chip).rows.iter().filter(|row| key(row) == key(old_row));
        Some(rows.collect::<Vec<_>>()).filter(|rows| !rows.is_empty())
    };
    let aliased = || {
        ALIASES.iter().filter(|alias| alias.1.number() <= generation).find_map(
            |(start, _, usual)| {
                let usual = format!("{usual}{}", name.strip_prefix(start)?);
                rows_by_name(chip).get(&usual[..]).cloned()
            },
        )
    };
    rows_by_name(chip).get(name).cloned().or_else(aliased).or_else(renamed)
}

fn nearest(name: &str, chip: &'static Chip) -> Option<&'static str> {
    let known = rows_by_name(chip).keys();
    let known = known.filter(|known| known.len().abs_diff(name.len()) <= 2);
    let nearest = known.map(|known| (strsim::damerau_levenshtein(name, known), *known)).min();
    nearest.filter(|nearest| nearest.0 <= 2).map(|nearest| nearest.1)
}

pub(super) fn unknown(token: Token, name: &str, chip: &'static Chip) -> AsmError {
    let hint = match Chip::ALL.iter().find(|&&other| has_mnemonic(other, name)) {
        Some(other) => format!("; {other} has it"),
        None => nearest(name, chip)
            .map_or(String::new(), |nearest| format!("; did you mean `{nearest}`?")),
    };
    token.error(format!("`{}` is not an instruction of {chip}{hint}", token.text))
}
