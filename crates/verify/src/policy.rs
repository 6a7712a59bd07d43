//! A compiler's rules for execution masks.

use std::fmt;
use std::str::FromStr;

use quadwave_ir::{Function, MaskPlan, PolicyRule};
use quadwave_report::Error;
use quadwave_scenario::Options;

/// A mask policy, perhaps with some of its rules switched off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    policy: quadwave_ir::Policy,
    without: Vec<PolicyRule>,
    pub(crate) simd: Option<u32>,
}

impl Policy {
    /// `amd`, `intel-dispatch` and `intel-vmask`, each with all its rules.
    pub fn all() -> Vec<Self> {
        quadwave_ir::Policy::ALL
            .iter()
            .map(|&policy| Self { policy, without: Vec::new(), simd: None })
            .collect()
    }

    /// The names of the policy's rules.
    pub fn rules(&self) -> Vec<&'static str> {
        self.policy.rules().iter().map(Into::into).collect()
    }

    /// Switches a rule off.
    pub fn without(mut self, rule: &str) -> Result<Self, Error> {
        let unknown = || {
            Error::usage(format!(
                "`{rule}` is no rule of {}; it has {}",
                self.policy,
                self.rules().join(", ")
            ))
        };
        let number = self.rules().iter().position(|name| *name == rule).ok_or_else(unknown)?;
        self.without.push(self.policy.rules()[number]);
        Ok(self)
    }

    /// Sets the SIMD width of an Intel policy to 8, 16 or 32 lanes; the default is 16. AMD's policy
    /// ignores this, and uses the wave size.
    pub fn with_simd(self, lanes: u32) -> Result<Self, Error> {
        match lanes {
            8 | 16 | 32 => Ok(Self { simd: self.is_intel().then_some(lanes), ..self }),
            _ => Err(Error::usage(format!("Intel's policies have 8, 16 or 32 lanes, not {lanes}"))),
        }
    }

    pub(crate) fn is_intel(&self) -> bool {
        self.policy != quadwave_ir::Policy::Amd
    }

    pub(crate) fn lanes(&self, options: &Options) -> Result<usize, Error> {
        let wave = options.for_loader()?.wave_size.map(|size| size.lanes());
        Ok(match self.simd {
            Some(lanes) => lanes as usize,
            None if self.is_intel() => wave.filter(|&lanes| lanes == 32).unwrap_or(16),
            None if options.chip.is_some_and(|chip| !chip.has_wave32) => 64,
            None => wave.unwrap_or(32),
        })
    }

    pub(crate) fn describe(&self, lanes: usize) -> String {
        format!("{self}, {}{lanes}", if self.is_intel() { "SIMD" } else { "wave" })
    }

    /// The command-line options that select this policy.
    pub(crate) fn flags(&self, lanes: usize) -> String {
        let without = self.without.iter().map(|rule| format!(" --without {}", <&str>::from(rule)));
        format!(
            "--policy {}{} --{} {lanes}",
            self.policy,
            String::from_iter(without),
            if self.is_intel() { "simd" } else { "wave-size" }
        )
    }

    pub(crate) fn plan<'f>(&self, function: &'f Function) -> MaskPlan<'f> {
        MaskPlan::new(function, self.policy, &self.without)
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Vec::from_iter(Self::all().iter().map(Self::to_string)).join(", ");
        let policy = name
            .to_ascii_lowercase()
            .parse()
            .map_err(|_| Error::usage(format!("`{name}` is no policy; there are {known}")))?;
        Ok(Self { policy, without: Vec::new(), simd: None })
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.policy)?;
        self.without.iter().try_for_each(|rule| write!(f, " without {}", <&str>::from(rule)))
    }
}
