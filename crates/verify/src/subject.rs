//! What the IR is compared with: a listing, the output of `llc`, or a mask policy.

use std::borrow::Cow;
use std::path::Path;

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
    /// The flags of `llc`. Empty if it is not called.
    pub(crate) fn flags(&self) -> &[String] {
        if let Self::Build(build) = self { build.flags() } else { &[] }
    }

    /// The IR that this subject is compared with, given the text of `file`.
    pub(crate) fn source<'a>(&self, text: &'a str, file: &Path) -> Result<Cow<'a, str>, Error> {
        match self {
            Self::Build(build) => Ok(build.source(text, file)?),
            Self::Listing(_) | Self::Policy(_) => Ok(text.into()),
        }
    }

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
