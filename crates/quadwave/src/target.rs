//! Instruction sets.

use std::fmt;
use std::str::FromStr;

use quadwave_isa::Generation;

use crate::error::Error;

/// An instruction set, named after its first chip.
///
/// ```
/// use quadwave::Target;
///
/// assert_eq!("gfx1102".parse::<Target>()?, Target::Gfx1100);
/// assert!("gfx1150".parse::<Target>().is_err());
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Vega: also gfx902, gfx909 and gfx90c.
    Gfx900,
    /// RDNA2: also gfx1031 to gfx1036.
    Gfx1030,
    /// RDNA3: also gfx1101 to gfx1103.
    Gfx1100,
    /// RDNA4: also gfx1201.
    Gfx1200,
}

impl Target {
    pub(crate) fn of(generation: Generation) -> Self {
        match generation {
            Generation::Gfx9 => Self::Gfx900,
            Generation::Gfx10 => Self::Gfx1030,
            Generation::Gfx11 => Self::Gfx1100,
            Generation::Gfx12 => Self::Gfx1200,
        }
    }

    /// The text of its machine file, to copy and edit for [`Options::machine`].
    pub fn machine_file(self) -> &'static str {
        self.generation().chip().machine_file
    }

    pub(crate) fn generation(self) -> Generation {
        match self {
            Self::Gfx900 => Generation::Gfx9,
            Self::Gfx1030 => Generation::Gfx10,
            Self::Gfx1100 => Generation::Gfx11,
            Self::Gfx1200 => Generation::Gfx12,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(chip: &str) -> Result<Self, Error> {
        chip.parse().map(Self::of).map_err(Error::usage)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.generation().fmt(f)
    }
}
