//! The options that choose what IR is compared with: `llc`'s code or a mask policy.

use quadwave::{Policy, VerifyOptions};

use crate::status::Failure;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Judging {
    #[command(flatten)]
    policies: Policies,
    /// Further flags for llc
    #[arg(last = true, value_name = "FLAG", conflicts_with = "policy")]
    llc_flags: Vec<String>,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Policies {
    /// Mask policies: amd, intel-dispatch or intel-vmask
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    policy: Vec<Policy>,
    /// Switch off a rule of the policy
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    without: Vec<String>,
    /// Lanes under Intel's policies: 8, 16 or 32 [default: 16]
    #[arg(long, value_name = "LANES")]
    simd: Option<u32>,
}

impl Judging {
    pub(crate) fn options(&self) -> Result<VerifyOptions, Failure> {
        let mut how = VerifyOptions::default();
        (how.policies, how.llc_flags) = (self.policies.chosen(None)?, self.llc_flags.clone());
        Ok(how)
    }
}

impl Policies {
    /// A rule is switched off in each policy that has it.
    pub(crate) fn chosen(&self, default: Option<Policy>) -> Result<Vec<Policy>, Failure> {
        let mut all =
            if self.policy.is_empty() { Vec::from_iter(default) } else { self.policy.clone() };
        if all.is_empty() && (!self.without.is_empty() || self.simd.is_some()) {
            return Err(Failure::Usage("--without and --simd need --policy".to_owned()));
        }
        for rule in &self.without {
            let has = |policy: &Policy| policy.rules().contains(&&rule[..]);
            let is_known = all.iter().any(has);
            all = all
                .into_iter()
                .map(
                    |policy| {
                        if is_known && !has(&policy) { Ok(policy) } else { policy.without(rule) }
                    },
                )
                .collect::<Result<_, _>>()?;
        }
        Ok(all
            .into_iter()
            .map(|policy| self.simd.into_iter().try_fold(policy, Policy::with_simd))
            .collect::<Result<_, _>>()?)
    }
}
