//! What the compiler is told about each step.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_simd::{OperandMap, Pair, Sink, Word};

/// What a step does.
#[derive(Clone, Debug)]
pub enum MicroOp {
    /// Only the interpreter can do it.
    Opaque,
    /// It sets a flag.
    Flag(Arc<AtomicBool>),
    /// A vector operation on 32 lanes.
    Vector(&'static str, Box<OperandMap>),
    /// A scalar operation, with its sources.
    Scalar(&'static str, [Pair; 2], Sink),
    /// A read across lanes.
    Shuffle(Box<Shuffle>),
    /// Reads a lane of a vector into a slot. With no lane named, it is the first that is on.
    ReadLane(u8, Option<Word>, u8),
    /// Sets the named lane of a vector to a value.
    WriteLane(u8, Word, Word),
    /// A branch.
    Jump(Jump),
}

/// Fills a spare vector from other lanes, and sets the spare write mask.
#[derive(Clone, Debug)]
pub struct Shuffle {
    /// The vector that is read.
    pub source: u16,
    /// The vector that is filled. Lanes that get no value are zero.
    pub staged: u16,
    /// The lane that each lane asks for.
    pub from: [Option<u8>; 64],
    /// Lanes that are off can be read.
    pub fetch_inactive: bool,
    /// The lanes that are written even if they get no value.
    pub zero_fills: u64,
    /// The lanes that may be written at all.
    pub writable: u64,
}

/// A branch to a known place.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// What it tests, and whether it is taken when that is zero.
    pub condition: Option<(Pair, bool)>,
    /// The index of the instruction that follows it.
    pub from: u32,
    /// The index of the instruction that it goes to.
    pub to: u32,
    /// The first step there.
    pub step: u32,
}
