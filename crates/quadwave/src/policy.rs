//! A compiler's rules for execution masks.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;

/// A mask policy, perhaps with some of its rules switched off.
///
/// ```
/// let policy = "amd".parse::<quadwave::Policy>()?.without("whole-quad")?;
/// assert_eq!(policy.to_string(), "amd without whole-quad");
/// assert!(policy.without("subspan-use").is_err());
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub(crate) inner: quadwave_verify::Policy,
}

impl Policy {
    /// `amd`, `intel-dispatch` and `intel-vmask`, each with all its rules.
    pub fn all() -> Vec<Self> {
        quadwave_verify::Policy::all().into_iter().map(|inner| Self { inner }).collect()
    }

    /// The names of the policy's rules.
    pub fn rules(&self) -> Vec<&'static str> {
        self.inner.rules()
    }

    /// Switches a rule off.
    pub fn without(self, rule: &str) -> Result<Self, Error> {
        self.inner.without(rule).map(|inner| Self { inner }).map_err(Error)
    }

    /// Sets the SIMD width of an Intel policy to 8, 16 or 32 lanes; the default is 16. AMD's policy
    /// ignores this, and uses the wave size.
    pub fn with_simd(self, lanes: u32) -> Result<Self, Error> {
        self.inner.with_simd(lanes).map(|inner| Self { inner }).map_err(Error)
    }

    pub(crate) fn to_inner(policies: &[Self]) -> Vec<quadwave_verify::Policy> {
        policies.iter().map(|policy| policy.inner.clone()).collect()
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        name.parse().map(|inner| Self { inner }).map_err(Error)
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
