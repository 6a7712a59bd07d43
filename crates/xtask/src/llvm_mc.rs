//! Asks `llvm-mc` 22 what machine code means, many instructions at a time.

use std::fmt::Write as _;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use quadwave_isa::{Target, WaveSize};

/// A word that is a harmless instruction by itself, and a literal when one is wanted.
pub(crate) const PADDING: u32 = 0xbf80_1234;
const SEPARATOR: (u32, &str) = (0xbf80_7777, "s_nop 0x7777");

/// An instruction as `llvm-mc` prints it.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub text: String,
    /// `llvm-mc`'s own encoding of the text, in which unused bits are clear.
    pub bytes: Vec<u8>,
}

impl Listed {
    /// `llvm-mc` remarks on a bad operand in a comment.
    pub(crate) fn is_valid(&self) -> bool {
        !self.text.contains("/*") && !self.text.contains("invalid")
    }
}

/// The first instruction of each block, if it has one.
pub(crate) fn disassemble(blocks: &[Vec<u8>], target: Target) -> Result<Vec<Option<Listed>>> {
    let mut input = String::new();
    for block in blocks.iter().flat_map(|block| [block.clone(), SEPARATOR.0.to_le_bytes().into()]) {
        let bytes: Vec<_> = block.iter().map(u8::to_string).collect();
        writeln!(input, "[{}]", bytes.join(" "))?;
    }
    answers(&input, blocks.len(), "--disassemble", target)
}

/// The code of each line, if it is accepted.
pub(crate) fn assemble(lines: &[&str], target: Target) -> Result<Vec<Option<Listed>>> {
    let input: Vec<_> = lines.iter().flat_map(|&line| [line, SEPARATOR.1]).collect();
    answers(&input.join("\n"), lines.len(), "--assemble", target)
}

fn answers(input: &str, count: usize, action: &str, target: Target) -> Result<Vec<Option<Listed>>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, input)?;
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple=amdgcn", action, "--show-encoding"]).arg(file.path());
    command.arg(format!("-mcpu={}", target.chip())).stderr(Stdio::null());
    if target.chip().has_true16 {
        command.arg("-mattr=+real-true16");
    }
    if target.wave_size == WaveSize::W64 {
        command.arg("-mattr=+wavefrontsize64");
    }
    // llvm-mc exits with 1 if any block is invalid, so the count of answers is the check.
    let output = String::from_utf8(command.output().context("cannot run llvm-mc-22")?.stdout)?;
    let (mut answers, mut first) = (Vec::new(), None);
    for listed in output.lines().filter_map(parse) {
        if listed.text == SEPARATOR.1 {
            answers.push(first.take());
        } else {
            first.get_or_insert(listed);
        }
    }
    ensure!(answers.len() == count, "llvm-mc stopped at block {}", answers.len());
    Ok(answers)
}

fn parse(line: &str) -> Option<Listed> {
    let (text, encoding) = line.split_once("; encoding: [")?;
    let bytes = hex::decode(encoding.split(']').next()?.replace("0x", "").replace(',', ""));
    Some(Listed { text: text.trim().to_owned(), bytes: bytes.ok()? })
}
