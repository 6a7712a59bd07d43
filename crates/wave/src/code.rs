//! Where a program's machine code is, and what can be wrong with it.

use std::ops::Range;
use std::sync::Arc;

use quadwave_isa::{DecodeError, TooLong};

/// A wave of a loaded file that jumps to this address stops with `Stop::Returned`. To launch a
/// function, put it in the return address, `s[30:31]`.
pub const RETURN_ADDRESS: u64 = 0xca11_e400;

/// Names a shader's machine code by its place in an address space.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CodeAddress {
    /// The address of the first instruction to run.
    pub entry: u64,
    /// The file that the code was loaded from. A driver's code has none: its extent is found by
    /// following branches, and it may jump to code anywhere in memory.
    pub file: Option<LoadedFile>,
}

impl CodeAddress {
    /// Code that a driver has placed at `entry`.
    pub fn new(entry: u64) -> Self {
        Self { entry, file: None }
    }

    /// The address at which decoding this code gave `error`.
    pub fn address_of(&self, error: ProgramError) -> u64 {
        match &self.file {
            Some(file) => file.base.wrapping_add(error.offset().into()),
            None => self.entry.wrapping_add_signed(error.offset().cast_signed().into()),
        }
    }
}

/// The instructions of a file that is mapped in memory. Waves never run code outside them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LoadedFile {
    /// The address of the file's first byte.
    pub base: u64,
    /// As [`Code::ranges`].
    pub ranges: Arc<[Range<u32>]>,
}

/// The machine code of a loaded file.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// The file's instructions and data.
    pub bytes: &'a [u8],
    /// The byte ranges that hold instructions, in ascending order. A wave that runs off the end of
    /// one stops with `Stop::Returned`, because a driver would append an epilog there.
    pub ranges: &'a [Range<u32>],
    /// The byte offset of the first instruction to run.
    pub entry: u32,
    /// The address of `bytes[0]`.
    pub address: u64,
}

/// Where a program's code came from, which decides what leaving it means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// A loaded file, which a wave leaves only by returning to an absent epilog or caller.
    #[default]
    File,
    /// A driver's code at which waves are launched.
    Launched,
    /// A driver's code that a running wave jumped to, such as an epilog or a callee.
    Continuation,
}

/// Code that a wave could reach, but that cannot be decoded. Each variant has the byte offset of
/// the problem: from the start of a loaded file, or else, signed, from the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProgramError {
    /// The bytes are not a valid instruction.
    #[error("{1}")]
    Decode(u32, DecodeError),
    /// The branch's target is outside the code.
    #[error("this branch leads outside the code, which may be cut off")]
    BranchOutside(u32),
    /// No instruction can start at the entry.
    #[error("there is no instruction to run")]
    Empty(u32),
    /// The program has more than `MAX_INSTRUCTIONS` instructions.
    #[error("{TooLong}")]
    TooLong(u32),
    /// The instruction's address is not mapped.
    #[error("the code is outside mapped memory")]
    Unmapped(u32),
}

impl ProgramError {
    /// The byte offset of the problem.
    pub fn offset(self) -> u32 {
        let (Self::Decode(offset, _)
        | Self::BranchOutside(offset)
        | Self::Empty(offset)
        | Self::TooLong(offset)
        | Self::Unmapped(offset)) = self;
        offset
    }
}
