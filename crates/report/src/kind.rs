//! The kinds of diagnostic. Their names are part of the JSON output.

use std::fmt;

use quadwave_sanitize::{FindingKind, Omission};
use serde::{Serialize, Serializer};
use strum::IntoStaticStr;

/// What a diagnostic is about. Its [name](Self::name) is the variant's, in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum DiagnosticKind {
    /// Something that the sanitizer found.
    Finding(FindingKind),
    /// Something that the sanitizer did not look for.
    Omission(Omission),

    /// A wave accessed unmapped or read-only memory.
    MemoryFault,
    /// The input needs something that quadwave lacks.
    Unsupported,
    /// A wave ran more instructions than it may.
    Budget,
    /// The result depends on behaviour that AMD's guides leave open.
    OpenBehaviour,
    /// An operation ran whose last bits may differ on hardware.
    Approximate,
    /// Guessed inputs ran less than half of the code.
    LowCoverage,

    /// The result of an `Image` expectation.
    Image,
    /// The result of a `Pixel` expectation.
    Pixel,
    /// The result of a `Depth` expectation.
    Depth,
    /// The result of a `Memory` expectation.
    Memory,
    /// The result of a `Sha256` expectation.
    Sha256,
    /// The result of an `Exports` expectation.
    Exports,
    /// The result of a `Registers` expectation.
    Registers,
    /// The result of an `Lds` expectation.
    Lds,
    /// The result of a `Scratch` expectation.
    Scratch,
    /// The result of a `Lanes` expectation.
    Lanes,
    /// The result of a `Cycles` expectation.
    Cycles,
    /// The result of a `Finding` expectation.
    #[strum(serialize = "finding")]
    ExpectedFinding,
    /// The shader returned its colours to an absent epilog, so there is no picture to test.
    Returned,
    /// A tested pixel depends on a channel that the shader did not export.
    UndefinedPixel,

    /// Machine code and its reference give different results.
    Mismatch,
    /// A function breaks its calling convention.
    CallingConvention,
    /// A kernel uses more than its descriptor asks for.
    KernelDescriptor,
    /// Machine code orders memory less than the IR's fences and atomics do.
    MemoryModel,
    /// A run was too long to compare its fences and atomics.
    OrderLimit,
    /// The IR terminates and the machine code does not.
    Endless,
    /// The IR does not terminate.
    EndlessSource,
    /// The reference's result is undefined.
    UndefinedSource,
    /// `llc` crashed or refused the function.
    Compiler,
    /// The function has no result to compare.
    NoResult,
    /// No input reached some block of the IR.
    NotReached,
    /// Something that a listing does not state was assumed.
    Assumed,
    /// The registers of the arguments were assumed.
    AssumedLayout,
    /// A kernel ran as a single wave.
    OneWave,
    /// Poison pointers or descriptors were replaced with real resources.
    #[strum(serialize = "mended")]
    PoisonBindings,
    /// How much of a listing the compared inputs ran.
    CodeCoverage,
    /// Two listings differ in words that may not be results.
    UnknownResults,
    /// Two listings differ, but may expect their inputs in different places.
    DifferentAbi,
}

impl DiagnosticKind {
    /// The fixed name that scripts see, such as `memory-fault`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finding(kind) => kind.name(),
            Self::Omission(omission) => omission.name(),
            other => other.into(),
        }
    }
}

impl fmt::Display for DiagnosticKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for DiagnosticKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
