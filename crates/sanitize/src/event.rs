//! One executed instruction, as every check sees it.

use quadwave_pipeline::Stage;
use quadwave_wave::{Effects, Located, Space, Wave};

use crate::analysis::ProgramAnalysis;
use crate::info::InstrInfo;
use crate::launch_info::LaunchInfo;

/// An instruction that a wave has just executed.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub launch_info: &'a LaunchInfo,
    pub stage: Stage,
    /// The program that the wave is in.
    pub analysis: &'a ProgramAnalysis,
    /// The instruction's number in the launch, by which findings name it.
    pub instruction: usize,
    /// The instruction's registers and data flow.
    pub info: &'a InstrInfo,
    /// The decoded instruction, and its index in the program.
    pub at: &'a Located,
    /// The wave's state after the instruction.
    pub wave: &'a Wave,
    /// EXEC before the instruction, the lanes that it wrote and the memory that it accessed.
    pub effects: &'a Effects,
}

impl Event<'_> {
    pub(crate) fn is_pixel(&self) -> bool {
        self.stage == Stage::Pixel
    }

    /// The lanes whose results count. The stages before the rasteriser deal their work out to lanes
    /// themselves, so there it is any lane.
    pub(crate) fn live_lanes(&self) -> u64 {
        if self.stage.is_geometry_engine() { u64::MAX } else { self.wave.coverage().bits() }
    }

    /// Whether the instruction's accesses are the program's own. The hardware deals out the attribute
    /// ring, and an overfetch touches bytes that are never used.
    pub(crate) fn may_race(&self) -> bool {
        !self.info.is_overfetch && !self.is_in_attribute_ring()
    }

    fn is_in_attribute_ring(&self) -> bool {
        self.effects.accesses.first().is_some_and(|access| {
            let address = access.address & quadwave_memory::ADDRESS_MASK;
            access.space == Space::Global && self.launch_info.attribute_ring.contains(&address)
        })
    }

    /// Whether a store may be to a ring that carries outputs to the next stage.
    pub(crate) fn may_store_outputs(&self) -> bool {
        self.launch_info.has_output_ring(self.stage) || self.is_in_attribute_ring()
    }
}
