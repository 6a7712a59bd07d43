//! Finds accesses of different waves that nothing orders.
//!
//! The waves of a workgroup are compared at each barrier, and the workgroups at the launch's end.

mod caches;
pub(crate) mod group;
mod search;
mod wave;

use self::search::Rivals;
use crate::access_log::AccessRange;
use crate::launch_info::LaunchInfo;
use crate::omission::Omission;
use crate::report::GroupReport;

/// The most ranges of bytes that are kept for a launch.
const MOST_RANGES: usize = 1 << 23;

/// Gathers the accesses of a whole launch to the device's memory.
#[derive(Default)]
pub(crate) struct Races {
    ranges: Vec<AccessRange>,
    groups: usize,
    is_truncated: bool,
}

impl Races {
    /// Adds the accesses of one workgroup.
    pub(crate) fn add(&mut self, report: &GroupReport) {
        let room = MOST_RANGES - self.ranges.len();
        self.is_truncated |= report.ranges.len() > room;
        self.groups += usize::from(!report.ranges.is_empty());
        self.ranges.extend(report.ranges.iter().take(room));
    }

    /// The races between groups.
    pub(crate) fn find(mut self, info: &LaunchInfo) -> GroupReport {
        let mut report = GroupReport::default();
        report.omissions.extend(self.is_truncated.then_some(Omission::RaceLimit));
        if self.groups > 1 {
            let rivals = Rivals::Groups { may_read_counters: info.is_of_driver };
            let mut found = Vec::new();
            search::races(&mut self.ranges, rivals, &mut found, &mut report);
            found.iter().for_each(|race| report.add(race.finding()));
        }
        report
    }
}
