//! Instruction sets and chips.

use std::fmt;
use std::str::FromStr;

use quadwave_isa as isa;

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
    /// The instruction set whose encodings a chip has.
    pub(crate) fn of(chip: Chip) -> Self {
        let all = [Self::Gfx900, Self::Gfx1030, Self::Gfx1100, Self::Gfx1200];
        let is_own = |target: &Self| Chip::from(*target).0.shares_encodings_with(chip.0);
        all.into_iter().find(is_own).expect("each generation has a target")
    }

    /// The text of its machine file, to copy and edit for [`Options::machine`](crate::Options::machine).
    pub fn machine_file(self) -> &'static str {
        Chip::from(self).machine_file()
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let chip = name.parse()?;
        match Self::of(chip) {
            target if chip == target.into() => Ok(target),
            target => {
                Err(Error::usage(format!("`{name}` differs from {target}; parse it as a `Chip`")))
            }
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Chip::from(*self).fmt(f)
    }
}

/// One chip, by its name in LLVM. A relative with the same instructions stands for its first chip.
///
/// ```
/// let chip: quadwave::Chip = "gfx1100".parse()?;
/// assert_eq!(chip, quadwave::Target::Gfx1100.into());
/// assert!(quadwave::Chip::all().contains(&chip));
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chip(pub(crate) &'static isa::Chip);

impl Chip {
    /// Every chip that is modelled, oldest first.
    pub fn all() -> Vec<Self> {
        isa::Chip::ALL.iter().copied().map(Self).collect()
    }

    /// The text of its machine file, to copy and edit for [`Options::machine`](crate::Options::machine).
    pub fn machine_file(self) -> &'static str {
        quadwave_timing::Machine::built_in_file(self.0, None)
    }
}

/// gfx1100, which is used when nothing names a chip.
impl Default for Chip {
    fn default() -> Self {
        Self(isa::Chip::DEFAULT)
    }
}

impl From<Target> for Chip {
    fn from(target: Target) -> Self {
        Self(match target {
            Target::Gfx900 => &isa::GFX900,
            Target::Gfx1030 => &isa::GFX1030,
            Target::Gfx1100 => &isa::GFX1100,
            Target::Gfx1200 => &isa::GFX1200,
        })
    }
}

impl FromStr for Chip {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        isa::Chip::named(name).map(Self).map_err(Error::usage)
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
