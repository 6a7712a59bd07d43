//! The counters behind queries, and the events of EVENT_WRITE that control and store them.

use quadwave_memory::AddressSpace;
use quadwave_pipeline::{GeometryTotals, Totals};

use super::occlusion::{COUNTER_WRITTEN, OcclusionCounter};
use crate::cause::{Cause, unsupported};
use crate::gpu::Gpu;
use crate::packet::{Body, bits, wide};
use crate::registers::compute::COMPUTE_PIPELINESTAT_ENABLE;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::VGT_SHADER_STAGES_EN;
use crate::registers::streamout::CP_STRMOUT_CNTL;
use crate::request::LaunchKind;

/// What one queue's launches have counted.
pub(crate) struct Counters {
    pub occlusion: OcclusionCounter,
    gpu: Gpu,
    /// A compute queue keeps only the count of compute invocations.
    has_graphics: bool,
    /// Between PIPELINESTAT_START and PIPELINESTAT_STOP.
    is_counting: bool,
    /// The sum of the draws that ran while counting.
    draws: Totals,
    compute_invocations: u64,
    /// Only its words of GDS are used. They count whether or not the statistics do.
    all_draws: GeometryTotals,
}

impl Counters {
    pub(crate) fn new(gpu: Gpu, has_graphics: bool) -> Self {
        Self {
            occlusion: OcclusionCounter::new(gpu.render_backends),
            gpu,
            has_graphics,
            is_counting: true,
            draws: Totals::default(),
            compute_invocations: 0,
            all_draws: GeometryTotals::default(),
        }
    }

    /// Adds a finished launch.
    pub(crate) fn count(&mut self, kind: LaunchKind, mut totals: Totals, registers: &RegisterFile) {
        self.occlusion.count(totals.passed_samples, registers);
        self.all_draws += totals.geometry;
        // gfx10.3 does not count an NGG geometry shader's primitives, so RADV adds its own count.
        if self.gpu.chip.has_legacy_geometry && registers.is_set(VGT_SHADER_STAGES_EN::PRIMGEN_EN) {
            totals.geometry.geometry_primitives = 0;
        }
        let is_counting = match self.has_graphics {
            true => self.is_counting,
            false => registers.is_set(COMPUTE_PIPELINESTAT_ENABLE),
        };
        match kind {
            _ if !is_counting => {}
            LaunchKind::Draw => self.draws += totals,
            LaunchKind::Dispatch => self.compute_invocations += totals.covered_lanes,
        }
    }

    /// Reads words of GDS from a byte offset.
    pub(crate) fn read_gds(&self, offset: u32, words: &mut [u32]) -> Result<(), Cause> {
        let (gds, first) = (&self.all_draws.gds, offset as usize / 4);
        let found = gds.get(first..first + words.len()).ok_or_else(|| {
            unsupported!("byte {offset} of GDS, which lies beyond its first {} words", gds.len())
        })?;
        words.copy_from_slice(found);
        Ok(())
    }

    /// EVENT_WRITE. Most events with no words after them only flush or wait.
    pub(crate) fn event_write(
        &mut self,
        body: Body,
        registers: &mut RegisterFile,
        memory: &AddressSpace,
    ) -> Result<(), Cause> {
        const ZPASS_DONE: u32 = 21;
        const PIPELINESTAT_START: u32 = 25;
        const PIPELINESTAT_STOP: u32 = 26;
        const SAMPLE_PIPELINESTAT: u32 = 30;
        const SO_VGTSTREAMOUT_FLUSH: u32 = 31;
        const SAMPLE_STREAMOUTSTATS: u32 = 32;
        const PIXEL_PIPE_STAT_CONTROL: u32 = 56;
        const PIXEL_PIPE_STAT_DUMP: u32 = 57;
        const PIXEL_PIPE_STAT_RESET: u32 = 58;

        let ([event], operands) = body.split()?;
        match (bits(event, 5, 0), operands) {
            (PIXEL_PIPE_STAT_RESET, _) => return Err(unsupported!("PIXEL_PIPE_STAT_RESET")),
            (PIPELINESTAT_START, []) => self.is_counting = true,
            (PIPELINESTAT_STOP, []) => self.is_counting = false,
            // It sets OFFSET_UPDATE_DONE, which the driver then waits for.
            (SO_VGTSTREAMOUT_FLUSH, []) => registers.write_register_of(CP_STRMOUT_CNTL, 1),
            (_, []) => {}
            (ZPASS_DONE | PIXEL_PIPE_STAT_DUMP, &[low, high]) => {
                self.occlusion.dump([low, high], memory)?;
            }
            (PIXEL_PIPE_STAT_CONTROL, &[control, _]) => {
                self.occlusion.check_dump_layout(control)?
            }
            (SAMPLE_PIPELINESTAT, &[low, high]) => store(&self.statistics(), [low, high], memory)?,
            // Events 1 to 3 sample the other streams.
            (event @ (SAMPLE_STREAMOUTSTATS | 1..=3), &[low, high]) => {
                let stream = self.draws.geometry.streams[event as usize % 4];
                let counts = [stream.generated, stream.written].map(|n| n | COUNTER_WRITTEN);
                store(&counts, [low, high], memory)?;
            }
            (other, _) => {
                return Err(unsupported!("event {other} with {} operands", operands.len()));
            }
        }
        Ok(())
    }

    /// The pipeline statistics, as SAMPLE_PIPELINESTAT lays them out.
    fn statistics(&self) -> Vec<u64> {
        if !self.has_graphics {
            return vec![self.compute_invocations];
        }
        let geometry = &self.draws.geometry;
        let mut counts = vec![
            self.draws.pixel_invocations,
            self.draws.clipped_primitives,
            geometry.clipper_invocations,
            geometry.vertex_invocations,
            geometry.geometry_invocations,
            geometry.geometry_primitives,
            geometry.input_primitives,
            geometry.input_vertices,
            geometry.patches,
            geometry.domain_invocations,
            self.compute_invocations,
        ];
        counts.resize(self.gpu.encoding.statistics, 0);
        counts
    }
}

fn store(counts: &[u64], [low, high]: [u32; 2], memory: &AddressSpace) -> Result<(), Cause> {
    for (offset, &count) in (0..).step_by(8).zip(counts) {
        memory.atomic64(wide(low & !7, high).wrapping_add(offset), |_| count)?;
    }
    Ok(())
}
