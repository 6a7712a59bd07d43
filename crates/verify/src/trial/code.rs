//! The machine code under test, and the workload that runs it on one input.

use std::path::Path;
use std::sync::Arc;

use quadwave_device::Lds;
use quadwave_loader::Shader;
use quadwave_report::Error;
use quadwave_scenario::names::Stage;
use quadwave_scenario::prepare::Prepared;
use quadwave_scenario::{Options, Scenario, ScenarioText, limits, model};
use quadwave_tools::Workload;

use crate::abi::convention::Convention;
use crate::abi::layout::Layout;
use crate::input::memory::PlacedInput;

pub(crate) struct MachineCode<'a> {
    pub layout: Layout<'a>,
    pub shader: Arc<Shader>,
    /// The text of the listing, if `llc` made it and no file holds it.
    listing: Option<&'a str>,
    /// The MODE register at launch.
    mode: u32,
    /// Bytes of scratch for each lane, if the size that the listing states is not to be used.
    scratch_size: Option<u32>,
}

impl<'a> MachineCode<'a> {
    pub(super) fn new(layout: Layout<'a>, mut shader: Shader, listing: Option<&'a str>) -> Self {
        let (convention, abi) = (layout.convention, &mut shader.abi);
        abi.stage = Some(convention.stage());
        if let Some((kernel, sgprs)) = abi.kernel.as_mut().zip(layout.kernel_sgprs.clone()) {
            kernel.user_sgprs = sgprs;
        }
        // A function inherits MODE from its caller, so only an entry point's listing can state it.
        let stated_mode = abi.mode.filter(|_| !convention.is_called());
        let mode = stated_mode.unwrap_or(convention.mode(layout.function, shader.target.chip()));
        let scratch_size =
            (convention.is_called() || abi.dynamic_stack || abi.scratch_size.is_none())
                .then_some(limits::SCRATCH_BYTES);
        Self { layout, shader: shader.into(), listing, mode, scratch_size }
    }

    /// The workload for one input. `file` is the file of IR, and `budget` limits the wave's instructions.
    pub(crate) fn workload(
        &self,
        file: &Path,
        placed: &PlacedInput,
        budget: u64,
    ) -> Result<Workload, Error> {
        let model = self.scenario(placed, budget);
        let scenario = Scenario::new(
            ScenarioText::unwritten(file),
            model,
            self.shader.clone(),
            &Options::default(),
        );
        Ok(Prepared::with_resources(&scenario, placed.resources.layout.clone())?.workload)
    }

    /// A scenario, without expectations, that describes the same launch as [`workload`](Self::workload).
    pub(crate) fn scenario(&self, placed: &PlacedInput, budget: u64) -> model::Scenario {
        let (shader, target) = (&self.shader, self.shader.target);
        let stated = model::Shader {
            file: self
                .listing
                .is_none()
                .then(|| std::path::absolute(&shader.file).unwrap_or(shader.file.clone())),
            code: self.listing.map(str::to_owned),
            entry: shader.entry.name.clone(),
            target: Some(target.chip().to_string()),
            wave_size: Some(target.wave_size.lanes() as u32),
            stage: match self.layout.convention {
                Convention::Pixel => Some(Stage::Pixel),
                Convention::Compute => Some(Stage::Compute),
                Convention::Kernel | Convention::Function | Convention::GraphicsFunction => None,
            },
            mode: Some(self.mode).filter(|&mode| mode != shader.abi.mode_or_default(target.chip())),
            lds_size: Some(Lds::MAX_SIZE),
            scratch_size: self.scratch_size,
            ..Default::default()
        };
        let (sgprs, launch) = self.layout.launch(shader, placed.input, &placed.launch.arguments);
        model::Scenario {
            resources: placed.input.resources.clone(),
            sgprs,
            budget: Some(budget),
            garbage_seed: Some(placed.input.garbage_seed),
            ..model::Scenario::new(stated, launch)
        }
    }
}
