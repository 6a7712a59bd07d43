//! Turns a scenario into a workload.

mod abi;
pub mod data;
mod draw;
mod image;
pub mod jobs;
mod kernel;
mod layout;
mod resources;
mod sampler;
pub mod sgprs;

use std::sync::Arc;

use quadwave_isa::MemorySpace;
use quadwave_loader::{Abi, Stage};
use quadwave_memory::{Access, Snapshot};
use quadwave_pipeline::Shader;
use quadwave_report::Error;
use quadwave_tools::{LoadedProgram, Names, RunSettings, ShaderUse, Workload};
use quadwave_wave::Program;

pub use self::draw::declared_export_formats;
pub use self::layout::Resources;
pub use self::resources::lay_out_resources;
pub(crate) use self::resources::place_resources;
use crate::limits;
use crate::outline::ValuePath;
use crate::scenario::Scenario;

/// A scenario's workload, with the decisions that were taken to make it.
pub struct Prepared<'a> {
    /// What it was made from.
    pub scenario: &'a Scenario,
    /// What the tools take.
    pub workload: Workload,
    /// The shader file's ABI, with what the scenario states in place of the file's.
    pub abi: Abi,
    /// Where each resource lies, and its first contents.
    pub resources: Resources,
}

impl<'a> Prepared<'a> {
    /// Checks the scenario's values, lays out its memory and decodes its shader.
    pub fn new(scenario: &'a Scenario) -> Result<Self, Error> {
        if let Some(launched) = &scenario.launched {
            let (mut workload, abi) = (launched.workload.clone(), scenario.shader.abi.clone());
            workload.settings.progress.clone_from(&scenario.progress);
            return Ok(Self {
                scenario,
                abi,
                resources: Resources::of_workload(&workload),
                workload,
            });
        }
        let resources = place_resources(scenario)?;
        let loaded =
            LoadedProgram::new(&scenario.shader, resources.code_address(), scenario.settings)?;
        Self::build(scenario, resources, loaded)
    }

    /// Reuses the program of a scenario with the same shader and `address_high`.
    pub fn with_program(scenario: &'a Scenario, loaded: LoadedProgram) -> Result<Self, Error> {
        Self::build(scenario, place_resources(scenario)?, loaded)
    }

    fn build(
        scenario: &'a Scenario,
        mut resources: Resources,
        LoadedProgram { code, program, cache }: LoadedProgram,
    ) -> Result<Self, Error> {
        let Scenario { model, options, .. } = scenario;
        let abi = abi::resolve(scenario, &program)?;
        let shader = Shader {
            sgprs: sgprs::resolve(scenario, &abi, &program, &mut resources)?,
            mode: abi.mode_or_default(program.target().chip()),
            lds_size: abi.lds_size.unwrap_or(0),
            is_wgp_mode: abi.is_wgp_mode == Some(true),
            scratch_size: abi.scratch_size.unwrap_or(0),
            ..Shader::new(code, program.target())
        };
        let mut memory = snapshot(&resources, &program);

        let workload = Workload {
            jobs: jobs::build(scenario, &resources, &abi, shader, &program, &mut memory)?,
            memory,
            program,
            programs: cache,
            shader_use: ShaderUse {
                is_function: abi.stage == Some(Stage::Function),
                declared_lds_size: model
                    .shader
                    .lds_size
                    .or(scenario.shader.abi.lds_size)
                    .unwrap_or(0),
                declared_wgp_mode: abi.is_wgp_mode,
                export_formats: draw::export_formats(scenario),
            },
            settings: RunSettings {
                budget: options.budget.or(model.budget).unwrap_or(limits::DEFAULT_BUDGET),
                garbage_seed: options.garbage_seed.or(model.garbage_seed).unwrap_or(0),
                clock: 0,
                machine: options.machine.clone(),
                card: options
                    .card
                    .clone()
                    .or_else(|| model.shader.target.clone().filter(|_| options.chip.is_none())),
                progress: scenario.progress.clone(),
            },
            names: names(scenario, &resources),
            driver: None,
        };
        Ok(Self { scenario, workload, abi, resources })
    }
}

/// The memory with which `program` starts. What the program cannot write is mapped read-only,
/// which is much faster to read.
pub fn snapshot(resources: &Resources, program: &Program) -> Snapshot {
    let (mut buffers, mut images) = (Access::ReadOnly, Access::ReadOnly);
    let infos = program.instructions().iter().map(|at| at.instruction.info());
    for info in infos.filter(|info| info.writes_memory()) {
        if info.image().is_some() {
            images = Access::ReadWrite;
        } else if info.memory().is_some_and(|memory| memory.space != MemorySpace::Lds) {
            buffers = Access::ReadWrite;
        }
    }
    resources.snapshot(buffers, images)
}

fn names(scenario: &Scenario, resources: &Resources) -> Names {
    let source = scenario.source.clone();
    Names {
        shader: scenario.shader.clone(),
        buffers: resources.addresses().map(|(name, address)| (name.into(), address)).collect(),
        invocation: scenario.invocation(),
        launch: None,
        assumptions: scenario.assumptions.clone(),
        locate_launch: Arc::new(move || source.locate(&ValuePath::top("launch"))),
    }
}

impl Scenario {
    /// What the tools take.
    pub fn workload(&self) -> Result<Workload, Error> {
        Ok(Prepared::new(self)?.workload)
    }
}
