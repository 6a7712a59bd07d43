//! What the sanitizer could not judge.

use std::fmt;

use crate::finding::MOST_FINDINGS;

/// A check that was cut short or left out. The user sees its `Display` form as a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// There were too many accesses to search them all for races.
    RaceLimit,
    /// Conflicting accesses were taken to be ordered by atomics.
    RaceOrder,
    /// Several waves ran with guessed addresses, so memory was not searched for races.
    GuessedAddresses,
    /// LDS that nothing wrote was taken as set, because the launch is guessed.
    GuessedLds,
    /// More than [`MOST_FINDINGS`] instructions may have a finding of the kind with this name.
    FindingLimit(&'static str),
    /// A search for a hazard's producer ran out of steps.
    HazardLimit,
}

impl Omission {
    /// The note's `kind` in the JSON form.
    pub fn name(self) -> &'static str {
        match self {
            Self::RaceLimit => "race-limit",
            Self::RaceOrder => "race-order",
            Self::GuessedAddresses => "guessed-addresses",
            Self::GuessedLds => "guessed-lds",
            Self::FindingLimit(_) => "finding-limit",
            Self::HazardLimit => "hazard-limit",
        }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RaceLimit => {
                "the launch makes too many accesses to memory, so only the first were searched for races"
            }
            Self::RaceOrder => {
                "waves that write and touch the same bytes are taken to be ordered by their atomics"
            }
            Self::GuessedAddresses => {
                "the addresses are guessed, so memory was not searched for races"
            }
            Self::GuessedLds => {
                "LDS that nothing wrote is taken as set, since the guessed launch may lack its writer"
            }
            Self::FindingLimit(kind) => {
                return write!(
                    f,
                    "the search for `{kind}` stopped after {MOST_FINDINGS} instructions"
                );
            }
            Self::HazardLimit => "the code has too many long paths to search them all for hazards",
        })
    }
}
