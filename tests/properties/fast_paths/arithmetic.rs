//! Programs of scalar, vector and cross-lane instructions, with branches.

use std::sync::LazyLock;

use fastrand::Rng;
use proptest::prelude::*;
use quadwave_isa::encoding::Family;
use quadwave_isa::{
    Chip, Class, DataType, GFX1100, TableEntry, Target, WaveSize, disassemble, opcodes, slot,
};
use quadwave_wave::Wave;

use super::{Case, VGPRS, bytes, exec, pick, target, word};

/// For each chip, the opcodes that may have a fast path.
static OPCODES: LazyLock<Vec<Vec<TableEntry>>> = LazyLock::new(|| {
    use DataType::{B32, B64, I32, U32};
    let is_wanted = |entry: &TableEntry| {
        let info = entry.opcode.op().info();
        let is_arithmetic =
            matches!(info.class, Class::Salu(_) | Class::ScalarCompare(_) | Class::SaveExec(_))
                && matches!(info.source_type(), Some(B32 | B64 | I32 | U32));
        let has_formula = quadwave_jit::fast_path(entry.opcode.op()).is_some();
        let crosses = info.cross_lane().is_some_and(|kind| !kind.is_ds());
        is_arithmetic
            || crosses
            || has_formula && !matches!(entry.family, Family::VopdY | Family::Vintrp)
    };
    Chip::ALL.iter().map(|chip| opcodes(chip).filter(is_wanted).collect()).collect()
});

const CONSTANTS: &[&str] =
    &["0", "1", "-1", "31", "33", "1.0", "-0.5", "0x400", "0x7fc00000", "0x80000000", "0x00800000"];

const ENDINGS: &[&str] = &[
    "clamp",
    "quad_perm:[1,0,3,3]",
    "quad_perm:[2,2,0,1] fi:1 bound_ctrl:1",
    "row_shr:3 bound_ctrl:1",
    "row_shl:9 bank_mask:0x7",
    "row_mirror row_mask:0x5 bound_ctrl:1",
    "row_bcast:15",
    "wave_ror:1 bound_ctrl:1",
    "dpp8:[7,6,5,4,0,0,1,1]",
];

/// Another operand of the same width. Few registers are used, so that instructions often depend on
/// each other.
fn operand(old: &str, random: &mut Rng) -> String {
    let (is_pair, number) = (old.contains(':'), random.u8(..4));
    let kind = match old.as_bytes() {
        [kind @ (b'v' | b's'), b'[' | b'0'..=b'9', ..] => {
            pick(random, &[*kind, *kind, *kind, *kind, b's', b'c'])
        }
        [b'0'..=b'9', ..] => {
            return format!("{:#x}", pick(random, &[0, 1, 0x7fff, 0x8000, 0xffff]));
        }
        _ => return old.to_owned(),
    };
    let new = match (kind, is_pair) {
        (b'v', false) => format!("v{number}"),
        (b'v', true) => format!("v[{number}:{}]", number + 1),
        (b's', false) => {
            pick(random, &["s0", "s1", "s2", "vcc_lo", "exec_lo", "exec_hi", "src_scc", "null"])
                .to_owned()
        }
        (b's', true) => pick(random, &["s[0:1]", "s[2:3]", "vcc", "exec", "null"]).to_owned(),
        _ => pick(random, CONSTANTS).to_owned(),
    };
    match random.u8(..16) {
        0 => format!("-{new}"),
        1 => format!("|{new}|"),
        _ => new,
    }
}

/// The opcode with random operands and modifiers.
fn instruction(entry: &TableEntry, target: Target, random: &mut Rng) -> Option<String> {
    let (example, _) = disassemble(&entry.example(), target).ok()?;
    let attempt = |_| {
        let vary = |word: &str| match word.strip_suffix(',') {
            Some(word) => operand(word, random) + ",",
            None => operand(word, random),
        };
        let mut line = Vec::from_iter(example.split(' ').map(vary)).join(" ");
        if random.u8(..4) == 0 {
            line = format!(
                "{} {}",
                line.replace("_e32", "").replace("_e64", ""),
                pick(random, ENDINGS)
            );
        }
        bytes(&line, target).map(|_| line)
    };
    (0..200).find_map(attempt)
}

/// Puts branches between the lines, each to some line.
fn with_branches(mut lines: Vec<String>, target: Target, random: &mut Rng) -> Vec<String> {
    const BRANCHES: &[&str] =
        &["s_branch", "s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_execz", "s_cbranch_vccnz"];
    for _ in 0..random.u8(..4) {
        lines.insert(random.usize(..lines.len()), "s_nop 0".to_owned());
    }
    let words: Vec<_> =
        lines.iter().map(|line| bytes(line, target).unwrap().len() as i32 / 4).collect();
    let start = |line: usize| words[..line].iter().sum::<i32>();
    for (at, line) in lines.iter_mut().enumerate().filter(|(_, line)| *line == "s_nop 0") {
        if random.u8(..4) != 0 {
            *line = format!(
                "{} {}",
                pick(random, BRANCHES),
                start(random.usize(..words.len())) - start(at + 1)
            );
        }
    }
    lines
}

fn compare(target: Target, mut lines: Vec<String>, seed: u64) -> Result<(), TestCaseError> {
    lines.push("s_endpgm".to_owned());
    let launch = |wave: &mut Wave| {
        let random = &mut Rng::with_seed(seed);
        // A few odd lanes in a wave leave the others to the fast path.
        let rarity = pick(random, &[1, 50, 10_000]);
        let word = |random: &mut Rng| {
            let is_wild = random.u32(..rarity) == 0;
            word(random, is_wild)
        };
        (0..VGPRS).for_each(|vgpr| wave.vgpr_mut(vgpr).fill_with(|| word(random)));
        [0, 1, 2, 3, slot::VCC]
            .into_iter()
            .for_each(|slot| wave.set_sgpr(slot, super::word(random, true)));
        wave.launch(exec(random, target));
        wave.set_scc(random.bool());
        wave.set_mode(pick(random, &[0xf0, 0x3f0, 0xc0, 0x1c0, 0xd0, 0xe0, 0xf3]));
        wave.set_fuel(random.u64(..100));
    };
    Case { target, lines, memory: Default::default(), launch: &launch }.compare().map(drop)
}

#[test]
fn a_step_that_runs_out_of_registers_leaves_the_rest_compiled() {
    let target = Target::new(&GFX1100, WaveSize::W32);
    let lines = ["v_cvt_pk_rtz_f16_f32 v3, v3, v0 row_shl:9 bank_mask:0x7", "v_add_f32 v2, v1, v0"];
    (0..20).for_each(|seed| compare(target, lines.map(String::from).into(), seed).unwrap());
}

proptest! {
    #![proptest_config(crate::seeded(3))]

    #[test]
    fn each_opcode_alone(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        for (chip, entries) in Chip::ALL.iter().zip(&*OPCODES) {
            for entry in entries {
                let is_narrow = entry.family == Family::VopdX || chip.has_wave32 && random.bool();
                let target = Target::new(chip, if is_narrow { WaveSize::W32 } else { WaveSize::W64 });
                let line = instruction(entry, target, random);
                prop_assert!(line.is_some(), "no operands suit {}", entry.opcode);
                compare(target, Vec::from_iter(line), random.u64(..))?;
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn programs_with_branches(target in target(), length in 2..16usize, seed: u64) {
        let (random, all) = (&mut Rng::with_seed(seed), &OPCODES[target.chip().index()]);
        // In runs of float operations, the compiler tracks the most facts about registers.
        let prefers_floats = pick(random, &[false, true]);
        let mut line = || {
            let entry = &all[random.usize(..all.len())];
            let is_float = entry.opcode.op().info().source_type() == Some(DataType::F32);
            let is_wanted = !prefers_floats || is_float || random.u8(..8) == 0;
            is_wanted.then(|| instruction(entry, target, random))?
        };
        let lines = std::iter::repeat_with(&mut line).flatten().take(length).collect();
        compare(target, with_branches(lines, target, random), seed)?;
    }
}
