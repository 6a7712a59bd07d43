//! What the compiler is told about each step.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_isa::Op;
use quadwave_simd::{OperandMap, Pair, Sink, Word};

/// What a step does.
#[derive(Clone, Debug)]
pub enum MicroOp {
    /// Only the interpreter can run the step.
    Opaque,
    /// The step sets this flag. If the flag is already set, compiled code skips the step.
    Flag(Arc<AtomicBool>),
    /// A vector operation on 32 lanes.
    Vector(Op, Box<OperandMap>),
    /// A scalar operation, with its sources and its destination.
    Scalar(Op, [Pair; 2], Sink),
    /// A read across lanes.
    Shuffle(Box<Shuffle>),
    /// `v_readlane_b32`: the VGPR, the lane and the destination slot. With no lane, this is
    /// `v_readfirstlane_b32`.
    ReadLane(u8, Option<Word>, u8),
    /// `v_writelane_b32`: the VGPR, the lane and the value.
    WriteLane(u8, Word, Word),
    /// A branch.
    Jump(Jump),
}

impl MicroOp {
    /// A vector operation on the 32 lanes that `operand_map` names.
    pub fn vector(op: Op, operand_map: OperandMap) -> Self {
        Self::Vector(op, operand_map.into())
    }

    /// A scalar operation.
    pub fn scalar(op: Op, sources: [Pair; 2], destination: Sink) -> Self {
        Self::Scalar(op, sources, destination)
    }
}

/// Fills a spare vector from other lanes, and sets the spare write mask.
#[derive(Clone, Debug)]
pub struct Shuffle {
    /// The vector that is read.
    pub source: u16,
    /// The vector that is filled. Lanes that get no value are zero.
    pub staged: u16,
    /// The source lane of each lane.
    pub from: [Option<u8>; 64],
    /// Lanes that are off in EXEC can be read.
    pub fetch_inactive: bool,
    /// The lanes that are written even if they get no value.
    pub zero_fills: u64,
    /// The lanes that may be written at all.
    pub writable: u64,
}

/// A branch with a fixed target.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The value that is tested, and whether the branch is taken when that value is zero.
    pub condition: Option<(Pair, bool)>,
    /// The index of the instruction that follows the branch.
    pub from: u32,
    /// The index of the target instruction.
    pub to: u32,
    /// The first step of the target instruction.
    pub step: u32,
}
