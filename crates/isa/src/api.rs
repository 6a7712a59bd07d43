#![allow(missing_docs, unused_variables)]
use crate::*;
use std::ops::Range;

pub fn decode(bytes: &[u8], target: Target) -> Result<Instruction, DecodeError> {
    todo!()
}
pub fn disassemble(bytes: &[u8], target: Target) -> Result<(String, usize), DecodeError> {
    todo!()
}
/// One instruction, without label or comment. `symbols` gives absolute symbols (`.set`); any other symbol makes a fixup.
pub fn assemble(
    text: &str,
    target: Target,
    symbols: &dyn Fn(&str) -> Option<i64>,
) -> Result<Assembled, AsmError> {
    todo!()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembled {
    pub bytes: Vec<u8>,
    pub fixup: Option<Fixup>,
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixup {
    pub kind: FixupKind,
    /// Where the field starts in the instruction's bytes.
    pub offset: usize,
    pub expr: Expr,
    pub span: Range<usize>,
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    /// 16 bits: (target - (instruction's address + 4)) / 4, signed.
    Branch,
    /// 32 bits: the value.
    Literal,
}

/// Every opcode; one with a short and a VOP3 encoding comes twice.
pub fn opcodes(generation: Generation) -> impl Iterator<Item = TableEntry> {
    std::iter::empty()
}
#[derive(Clone, Copy, Debug)]
pub struct TableEntry {
    pub opcode: &'static Opcode,
    pub family: &'static str,
    pub number: u16,
}
impl TableEntry {
    /// A valid encoding, at either wave size.
    pub fn example(&self) -> Vec<u8> {
        todo!()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Scalar(Registers),
    Vector(Registers),
    Scc,
}
impl Instruction {
    pub fn branch_target(&self, own_offset: u32) -> Option<u32> {
        todo!()
    }
    pub fn reads(&self, target: Target) -> Vec<Location> {
        todo!()
    }
    pub fn writes(&self, target: Target) -> Vec<Location> {
        todo!()
    }
}
