//! Checks a scenario: its findings and its expectations.

use quadwave_report::{Error, Report};
use quadwave_tools::check::{Checked, FindingPolicy, check, finding_kind};
use quadwave_tools::code_coverage;

use crate::model::Expectation;
use crate::outline::ValuePath;
use crate::prepare::Prepared;
use crate::scenario::Scenario;
use crate::{expect, guesses};

impl Scenario {
    /// Runs the scenario under the sanitizer, and tests its expectations. A bare shader is run on
    /// further guessed inputs for as long as they reach more of its code.
    pub fn check(&self) -> Result<Report, Error> {
        let policy = self.finding_policy()?;
        let prepared = Prepared::new(self)?;
        let Checked { mut report, ran, .. } = prepared.check(&policy)?;
        match (policy.no_sanitize, self.is_bare()) {
            (true, _) => {}
            (false, true) => guesses::check_the_rest(&prepared, &policy, ran, &mut report)?,
            (false, false) => {
                report.code_coverage = Some(code_coverage(&prepared.workload, &ran, None));
            }
        }
        Ok(report)
    }

    /// What the options and the scenario allow, deny and expect.
    pub fn finding_policy(&self) -> Result<FindingPolicy, Error> {
        let stated = |name: &str, place: &ValuePath| {
            finding_kind(name).map_err(|cause| self.source.error(place, cause))
        };
        let mut policy = FindingPolicy::named(&self.options.allow, &self.options.deny)?;
        policy.no_sanitize = self.options.no_sanitize;
        for (index, expectation) in self.model.expect.iter().enumerate() {
            if let Expectation::Finding { kind } = expectation {
                let place = ValuePath::top("expect").item(index);
                policy.expected.push((stated(kind, &place)?, self.source.locate(&place)));
            }
        }
        for (index, name) in self.model.allow.iter().enumerate() {
            policy.allow.push(stated(name, &ValuePath::top("allow").item(index))?);
        }
        Ok(policy)
    }
}

impl Prepared<'_> {
    /// Checks this one set of inputs, and tests the expectations.
    pub fn check(&self, policy: &FindingPolicy) -> Result<Checked, Error> {
        check(&self.workload, policy, |workload, execution, report| {
            expect::test_all(self, workload, execution, report)
        })
    }
}
