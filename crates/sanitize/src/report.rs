//! The findings of one workgroup.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::access_log::AccessRange;
use crate::finding::{Finding, FindingKey};
use crate::omission::Omission;

/// What one workgroup did wrong, and which memory it accessed.
#[derive(Default)]
pub(crate) struct GroupReport {
    /// For each wave, at most one finding with each [key](Finding::key).
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub omissions: BTreeSet<Omission>,
    /// Its accesses to global memory, for the search for races between workgroups.
    pub(crate) ranges: Vec<AccessRange>,
    /// The wave and key of each finding.
    keys: FxHashSet<(u64, FindingKey)>,
}

impl GroupReport {
    pub(crate) fn add(&mut self, finding: Finding) {
        if self.keys.insert((finding.wave, finding.key())) {
            self.findings.push(finding);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.findings.is_empty() && self.omissions.is_empty() && self.ranges.is_empty()
    }
}
