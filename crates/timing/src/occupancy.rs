//! How many workgroups fit a compute unit or, in WGP mode, a work-group processor.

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
    /// Its waves are spread over the compute units of a work-group processor.
    pub is_wgp_mode: bool,
}

/// How many groups fit.
#[derive(Clone, Copy, Debug)]
pub struct Occupancy {
    /// The number of workgroups on the compute units that one spans. It is at least one.
    pub groups: u64,
    /// The same for a work-group processor.
    pub processor_groups: u64,
    /// The waves that this makes for each SIMD.
    pub waves: f64,
    /// The resource that runs out first, as reports name it.
    pub limit: &'static str,
}

impl GroupResources {
    /// How many compute units a group spans.
    pub(crate) fn units(&self, machine: &Machine) -> u64 {
        if self.is_wgp_mode { machine[ProcessorUnits] } else { 1 }
    }

    /// How many such groups fit.
    pub fn occupancy(&self, machine: &Machine) -> Occupancy {
        let (units, rows) = (self.units(machine), self.vgpr_rows.max(1));
        let by_waves = |waves: u64| waves * units * machine[Simds] / self.waves.max(1);
        let limits = [
            (by_waves(machine[WaveSlots]), "wave slots"),
            (by_waves(machine[Vgprs] / rows.next_multiple_of(machine[VgprGranule])), "VGPRs"),
            ((units * machine[LdsBytes]).checked_div(self.lds_bytes).unwrap_or(u64::MAX), "LDS"),
            (if self.waves > 1 { units * machine[Barriers] } else { u64::MAX }, "barriers"),
        ];
        let (groups, limit) =
            limits.into_iter().min_by_key(|&(groups, _)| groups).expect("there are four");
        let groups = groups.max(1);
        Occupancy {
            groups,
            processor_groups: groups * machine[ProcessorUnits] / units,
            waves: (groups * self.waves) as f64 / (units * machine[Simds]) as f64,
            limit,
        }
    }
}
