//! The kinds of program, and the numbers that determine one.

use crate::builder::ShaderIr;
use crate::compute::{self, Entry};
use crate::dialect::Dialect;
use crate::pixel::Shader;

/// What a generated program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ProgramKind {
    /// A pixel shader, with discards, derivatives and cross-lane operations.
    Pixel,
    /// A function that is called, with arithmetic in all widths, vectors and calls.
    Function,
    /// A kernel, which also has several waves, LDS and barriers.
    Kernel,
}

impl ProgramKind {
    /// The oldest LLVM that reads such a program. Functions and kernels use opaque pointers.
    pub fn first_llvm(self) -> u32 {
        if self == Self::Pixel { 0 } else { 15 }
    }
}

/// The numbers that determine a program of each kind, on any machine.
#[derive(Clone, Copy, Debug)]
pub struct ProgramId {
    /// The campaign's seed.
    pub seed: u64,
    /// The program's place in the campaign.
    pub index: u64,
    /// How many programs were rejected for that place before this one.
    pub attempt: u64,
}

impl ProgramId {
    /// The program, as a function called `name`. The names of its callees and variables begin with
    /// `name` and a dot.
    pub fn print(self, kind: ProgramKind, name: &str, dialect: Dialect) -> ShaderIr {
        let key = [self.seed, self.index, self.attempt, 0];
        match kind {
            ProgramKind::Pixel => Shader::of_key(key).print(name, dialect),
            ProgramKind::Function => compute::program(key, Entry::Function, name, dialect),
            ProgramKind::Kernel => compute::program(key, Entry::Kernel, name, dialect),
        }
    }
}
