//! Finds accesses of different waves that nothing orders.
//!
//! The waves of a workgroup are compared at each barrier, and the workgroups at the launch's end.

mod group;
mod log;
mod search;

pub(crate) use self::group::GroupAccesses;
pub(crate) use self::log::AccessRange;
use crate::{GroupReport, Omission};

/// The most runs of bytes that are kept for a launch.
const MOST_RUNS: usize = 1 << 23;

/// Gathers the accesses of a whole launch to the device's memory.
#[derive(Default)]
pub struct Races {
    runs: Vec<AccessRange>,
    groups: usize,
    is_truncated: bool,
}

impl Races {
    /// Takes those of one group.
    pub fn add(&mut self, report: &GroupReport) {
        let room = MOST_RUNS - self.runs.len();
        self.is_truncated |= report.runs.len() > room;
        self.groups += usize::from(!report.runs.is_empty());
        self.runs.extend(report.runs.iter().take(room));
    }

    /// The races between groups.
    pub fn find(mut self) -> GroupReport {
        let mut report = GroupReport::default();
        report.omissions.extend(self.is_truncated.then_some(Omission::RaceLimit));
        if self.groups > 1 {
            search::races(&mut self.runs, |run| run.group, &mut report);
        }
        report
    }
}
