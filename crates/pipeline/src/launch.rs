//! The state of a run, and of one shader stage within it.

use std::sync::Arc;

use quadwave_device::Lds;
use quadwave_isa::slot;
use quadwave_memory::AddressSpace;
use quadwave_wave::{Gds, Program, ProgramError, Settings};

use crate::error::{Error, require};
use crate::job::shader::{Shader, Stage};
use crate::outcome::Outcome;
use crate::runner::Runner;
use crate::watch::Watch;

/// One call of [`Runner::run`].
pub(crate) struct Run<'a, 'w> {
    pub runner: &'a Runner<'a>,
    pub memory: &'a AddressSpace,
    pub watch: Option<Watch<'w>>,
    /// The results so far. Its count of waves is the number of the next wave.
    pub outcome: Outcome,
}

/// Everything that the waves of one stage of a job have in common.
pub(crate) struct Launch<'a> {
    pub runner: &'a Runner<'a>,
    pub memory: &'a AddressSpace,
    pub stage: Stage,
    pub shader: &'a Shader,
    pub program: Arc<Program>,
    /// Only the stages before the rasteriser have it.
    pub gds: Option<Arc<Gds>>,
}

impl<'a> Launch<'a> {
    /// Checks a shader's registers, and fetches its program.
    pub(crate) fn new(run: &Run<'a, '_>, stage: Stage, shader: &'a Shader) -> Result<Self, Error> {
        let (size, most) = (shader.lds_size, Lds::MAX_SIZE);
        require!(size <= most, "it needs {size} bytes of LDS, but a workgroup has at most {most}");
        require!(
            shader.sgprs.iter().all(|&(number, _)| usize::from(number) < slot::COUNT),
            "there is no such SGPR"
        );
        let Run { runner, memory, .. } = *run;
        let refused = |error: ProgramError| {
            let address = shader.code.address_of(error);
            let message = format!("cannot load the {stage} shader, at {address:#x}: {error}");
            match error {
                ProgramError::Unmapped(_) => Error::Fault(message),
                _ => Error::Unsupported(message),
            }
        };
        let settings = Settings { first_shared_vgpr: shader.first_shared_vgpr, ..runner.settings };
        let program = runner.programs.get(memory, &shader.code, shader.target, settings);
        Ok(Self { runner, memory, stage, shader, program: program.map_err(refused)?, gds: None })
    }

    /// The number of lanes in a wave.
    pub(crate) fn lanes(&self) -> usize {
        self.shader.target.wave_size.lanes()
    }

    /// Whether groups must take turns at their atomics for the result to be reproducible. A prolog
    /// may jump to any code, but a pixel shader jumps only to an epilog, which just exports.
    pub(crate) fn is_ordered(&self) -> bool {
        self.program.has_ordered_atomics()
            || self.program.may_jump_out() && self.stage != Stage::Pixel
    }
}

/// The mask of lanes 0 to `count - 1`.
pub(crate) fn first_lanes(count: usize) -> u64 {
    ((1u128 << count) - 1) as u64
}
