//! Compares decoding, printing and assembling with `llvm-mc`, around each listed opcode's example.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use quadwave_isa::{Chip, Target, assemble, disassemble};
use rayon::prelude::*;

use crate::llvm_mc::{self, Listed, PADDING};
use crate::outside::shared;

/// Each example is also tried with every single bit flipped, and with this many pairs flipped.
const PAIRS: usize = 24;
const PASS_MARK: f64 = 0.99;

/// `../shared` lists the opcodes of these chips, so for them a missing list is an error.
const LISTED_CHIPS: [&str; 4] = ["gfx900", "gfx1030", "gfx1100", "gfx1200"];

pub(super) fn run() -> Result<()> {
    let (chips, left_out): (Vec<&Chip>, Vec<&Chip>) = (Chip::ALL.iter().copied())
        .partition(|chip| LISTED_CHIPS.contains(&chip.name) || opcode_list(chip).is_ok());
    for chip in left_out {
        println!("{chip}: LEFT OUT, because ../shared has no list of its opcodes");
    }
    chips.into_par_iter().map(run_on).collect::<Vec<_>>().into_iter().collect()
}

fn opcode_list(chip: &Chip) -> Result<PathBuf> {
    shared(&format!("instruction-vectors/opcodes-{chip}.tsv"))
}

fn run_on(chip: &'static Chip) -> Result<()> {
    let target = Target::new(chip, chip.default_wave_size());
    let list = std::fs::read_to_string(opcode_list(chip)?)?;
    let examples = list
        .lines()
        .skip(1)
        .map(|line| Ok(hex::decode(line.rsplit('\t').next().context("a line with no bytes")?)?));
    let examples = examples.collect::<Result<Vec<_>>>()?;
    let mutants: Vec<_> = examples.iter().flat_map(|example| mutants(example)).collect();
    for (name, blocks, pass_mark) in [("examples", examples, 1.0), ("mutants", mutants, PASS_MARK)]
    {
        let padded = |block: &Vec<u8>| [&block[..], &PADDING.to_le_bytes()].concat();
        let blocks: Vec<_> = blocks.iter().map(padded).collect();
        let answers = llvm_mc::disassemble(&blocks, target)?;
        let (mut valid, mut wrong, mut kinds) = (0_u32, 0, BTreeMap::new());
        let decoded =
            blocks.iter().zip(answers).filter_map(|(block, answer)| Some((block, answer?)));
        let decoded: Vec<_> = decoded.filter(|(_, listed)| listed.is_valid()).collect();
        let texts: Vec<_> = decoded.iter().map(|(_, listed)| listed.text.as_str()).collect();
        for ((block, listed), again) in decoded.iter().zip(llvm_mc::assemble(&texts, target)?) {
            if !again
                .is_some_and(|again| again.bytes == listed.bytes && block.starts_with(&again.bytes))
            {
                continue;
            }
            valid += 1;
            if let Err(difference) = compare(block, listed, target) {
                wrong += 1;
                let kind = (difference.chars().take(12).collect::<String>(), block[3] >> 2);
                kinds
                    .entry(kind)
                    .or_insert((0, format!("{}\n      {difference}", listed.text)))
                    .0 += 1;
            }
        }
        let (agreed, others) = (valid - wrong, blocks.len() - valid as usize);
        println!(
            "{chip}: {agreed} of {valid} {name} agree; llvm-mc does not round-trip {others} more"
        );
        let mut kinds: Vec<_> = kinds.into_values().collect();
        kinds.sort_unstable_by(|a, b| b.cmp(a));
        // Most blocks round-trip. If few do, llvm-mc's output was misread.
        let passes = valid as usize > others && f64::from(agreed) >= pass_mark * f64::from(valid);
        let shown = kinds.iter().take(14).map(|(count, case)| format!("  {count} like {case}\n"));
        print!("{}", shown.collect::<String>());
        ensure!(passes, "{chip} misses the pass mark");
    }
    Ok(())
}

fn mutants(example: &[u8]) -> Vec<Vec<u8>> {
    let bits = 8 * example.len();
    let seed = example.iter().map(|&byte| usize::from(byte)).sum::<usize>();
    let pairs = (0..PAIRS).map(|n| vec![(seed + 7 * n) % bits, (seed / 3 + 29 * n + 1) % bits]);
    let flipped = |flips: Vec<usize>| {
        let mut bytes = example.to_vec();
        flips.into_iter().for_each(|bit| bytes[bit / 8] ^= 1 << (bit % 8));
        bytes
    };
    (0..bits).map(|bit| vec![bit]).chain(pairs).map(flipped).collect()
}

/// The text must be equal, and must assemble to the same bytes.
fn compare(bytes: &[u8], listed: &Listed, target: Target) -> Result<(), String> {
    let print = |bytes| disassemble(bytes, target).map_err(|error| format!("decode: {error}"));
    let (text, _) = print(bytes)?;
    if text != listed.text {
        return Err(format!("print: {text}"));
    }
    let code = assemble(&text, target, &|_| None).map_err(|error| format!("asm: {error}"))?.bytes;
    if code != listed.bytes {
        return Err(format!("bytes: {}", hex::encode(code)));
    }
    Ok(())
}
