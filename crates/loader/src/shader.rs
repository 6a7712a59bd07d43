//! A loaded shader.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use quadwave_isa::Target;

use crate::abi::Abi;
use crate::source_map::SourceMap;

/// One entry point of a file, with all of the file's code and data.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The file, as the caller named it.
    pub file: PathBuf,
    /// Code and data. Every offset in a shader counts from its start.
    pub image: Image,
    /// The function to run.
    pub entry: Function,
    /// The chip and wave size.
    pub target: Target,
    /// Where the choice of chip came from.
    pub chip_origin: Origin,
    /// The relative of that chip which the file names, such as `gfx1201`.
    pub relative: Option<&'static str>,
    /// Where the choice of wave size came from.
    pub wave_size_origin: Origin,
    /// The offset of every label and symbol.
    pub labels: BTreeMap<String, u32>,
    /// The line of each instruction, by its offset. Empty for binary files.
    pub listing: BTreeMap<u32, SourceLine>,
    /// The line of the source that each instruction came from.
    pub source_map: SourceMap,
    /// How the entry is launched.
    pub abi: Abi,
    /// The driver that printed the file, if it is a dump.
    pub driver: Option<Driver>,
    /// What the file leaves open and the loader chose, as phrases to print after "assumed".
    pub assumptions: Vec<String>,
}

/// A driver whose dumps are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Mesa's Vulkan driver. A listing of Mesa's with no heading counts as this.
    Radv,
    /// Mesa's OpenGL driver.
    Radeonsi,
    /// AMD's own, as the Radeon GPU Analyzer prints its code.
    Amd,
}

/// Where a fact about a shader comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An option or the scenario.
    Caller,
    /// The file states it.
    File,
    /// The instructions show it.
    Code,
    /// Nothing states or shows it, so a default was taken.
    Default,
}

/// A function of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Absent for raw code and listings that name none.
    pub name: Option<String>,
    /// The offset of its first instruction.
    pub offset: u32,
}

/// The line that an instruction was assembled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// Counted from 1. Absent if the user has no such file: `llc` compiled the text.
    pub line: Option<u32>,
    /// The instruction as written, without labels and comments.
    pub text: String,
}

/// Code, constants, variables and the global offset table, laid out in that order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub(crate) bytes: Vec<u8>,
    pub(crate) code: Vec<Range<u32>>,
    pub(crate) writable: Range<u32>,
    pub(crate) addresses: Vec<StoredAddress>,
}

/// A field of the image that holds all or part of an absolute address, and so needs relocating.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StoredAddress {
    pub offset: usize,
    /// Which of the address's eight bytes the field holds.
    pub part: Range<usize>,
    pub target: u64,
}

impl Image {
    /// The base address must be a multiple of this.
    pub const ALIGNMENT: u64 = 0x1_0000;

    /// The bytes as they are at address zero. Their length is a multiple of four.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes as they are at address `base`.
    pub fn relocated(&self, base: u64) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for StoredAddress { offset, part, target } in &self.addresses {
            let address = base.wrapping_add(*target).to_le_bytes();
            bytes[*offset..][..part.len()].copy_from_slice(&address[part.clone()]);
        }
        bytes
    }

    /// The ranges that hold instructions, in ascending order. Padding between functions and
    /// constants that a listing keeps after its code are left out where the file marks them.
    pub fn code(&self) -> &[Range<u32>] {
        &self.code
    }

    /// The variables that the shader may store to. Often empty.
    pub fn writable(&self) -> Range<u32> {
        self.writable.clone()
    }
}
