//! How many workgroups fit a compute unit.

use crate::machine::Machine;
use crate::param::Param::*;

/// What each workgroup of a launch takes up. A pixel wave is a group of one.
#[derive(Clone, Copy, Debug)]
pub struct GroupResources {
    /// The number of waves.
    pub waves: u64,
    /// Each wave's VGPRs, in rows of 32 lanes. A wave64 VGPR takes two.
    pub vgpr_rows: u64,
    /// Bytes of LDS.
    pub lds_bytes: u64,
}

/// How many groups fit a compute unit.
#[derive(Clone, Copy, Debug)]
pub struct Occupancy {
    /// The number of workgroups. It is at least one.
    pub groups: u64,
    /// The resource that runs out first, as reports name it.
    pub limit: &'static str,
}

impl GroupResources {
    /// How many such groups fit.
    pub fn occupancy(&self, machine: &Machine) -> Occupancy {
        let by_waves = |waves: u64| waves * machine[Simds] / self.waves.max(1);
        let limits = [
            (by_waves(machine[WaveSlots]), "wave slots"),
            (
                by_waves(
                    machine[Vgprs] / self.vgpr_rows.max(1).next_multiple_of(machine[VgprGranule]),
                ),
                "VGPRs",
            ),
            (machine[LdsBytes].checked_div(self.lds_bytes).unwrap_or(u64::MAX), "LDS"),
        ];
        let (groups, limit) =
            limits.into_iter().min_by_key(|&(groups, _)| groups).expect("there are three");
        Occupancy { groups: groups.max(1), limit }
    }
}
