//! What the IR is compared with: a listing, the output of `llc`, or a mask policy.

use quadwave_loader::{Build, Listing};
use quadwave_report::Error;
use quadwave_scenario::Options;

use crate::policy::Policy;
use crate::verification::VerifyOptions;

/// What is compared with the IR.
pub(crate) enum Subject {
    Listing(Box<Listing>),
    Build(Build),
    Policy(Policy),
}

impl Subject {
    /// The subjects that the options ask for, and the RUN lines that are skipped.
    pub(crate) fn all_of(
        text: &str,
        options: &Options,
        how: &VerifyOptions,
    ) -> Result<(Vec<Self>, Vec<String>), Error> {
        let chosen = quadwave_loader::Options {
            entry: None,
            llc_flags: how.llc_flags.clone(),
            ..options.for_loader()?
        };
        if let Some(asm) = how.asm.as_ref().or(options.shader.as_ref()) {
            return Ok((vec![Self::Listing(Listing::of_file(asm, &chosen)?.into())], Vec::new()));
        }
        if !how.policies.is_empty() {
            return Ok((how.policies.iter().cloned().map(Self::Policy).collect(), Vec::new()));
        }
        let (builds, skipped) = Build::all_of(text, &chosen);
        Ok((builds.into_iter().map(Self::Build).collect(), skipped))
    }
}
