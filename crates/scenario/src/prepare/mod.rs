//! Turns a scenario into a workload.

mod abi;
mod contents;
pub mod data;
mod image;
mod layout;
mod resources;
mod sampler;
pub(crate) mod sgprs;
mod work;

use std::sync::Arc;

use quadwave_device::Access;
use quadwave_loader::{Abi, Stage};
use quadwave_report::Error;
use quadwave_tools::{Names, RunSettings, ShaderUse, Workload};
use quadwave_wave::Program;

pub use self::contents::Contents;
pub use self::layout::Resources;
pub use self::resources::place_resources;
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
    pub resources: Arc<Resources>,
}

impl<'a> Prepared<'a> {
    /// Checks the scenario's values, lays out its memory and decodes its shader.
    pub fn new(scenario: &'a Scenario) -> Result<Self, Error> {
        Self::with_resources(scenario, place_resources(scenario)?)
    }

    /// The same, for resources that are laid out already.
    pub fn with_resources(scenario: &'a Scenario, resources: Resources) -> Result<Self, Error> {
        let address = resources.code_address();
        let program = quadwave_tools::decode(&scenario.shader, address, scenario.settings)?;
        Self::build(scenario, resources, program.into())
    }

    /// Reuses the program of a scenario with the same shader and `address_high`.
    pub fn with_program(scenario: &'a Scenario, program: Arc<Program>) -> Result<Self, Error> {
        Self::build(scenario, place_resources(scenario)?, program)
    }

    fn build(
        scenario: &'a Scenario,
        mut resources: Resources,
        program: Arc<Program>,
    ) -> Result<Self, Error> {
        let Scenario { model, options, .. } = scenario;
        let abi = abi::resolve(scenario, &program)?;
        let work = work::new(scenario, &abi, &resources)?;
        let sgprs = sgprs::resolve(scenario, &abi, &program, &mut resources)?;
        work::check_stage(scenario, &abi)?;
        // Memory that nothing can write is much faster to read.
        let access = |images: bool| {
            let is_written = abi::uses(&program, |operation| {
                operation.starts_with("image_") == images
                    && !operation.starts_with("ds_")
                    && (operation.contains("store") || operation.contains("atomic"))
            });
            if is_written { Access::ReadWrite } else { Access::ReadOnly }
        };
        let (resources, buffers, images) = (Arc::new(resources), access(false), access(true));
        let planned = resources.clone();
        let workload = Workload {
            code_address: resources.code_address(),
            sgprs,
            mode: abi.mode_or_default(program.target().chip()),
            lds_size: abi.lds_size.unwrap_or(0).max(work::lds_needed(&work)),
            scratch_size: abi.scratch_size.unwrap_or(0),
            memory: Arc::new(move || planned.memory(buffers, images)),
            work,
            program,
            shader_use: ShaderUse {
                is_function: abi.stage == Some(Stage::Function),
                declared_lds_size: model
                    .shader
                    .lds_size
                    .or(scenario.shader.abi.lds_size)
                    .unwrap_or(0),
                export_formats: work::export_formats(scenario),
            },
            settings: RunSettings {
                budget: options.budget.or(model.budget).unwrap_or(limits::DEFAULT_BUDGET),
                garbage_seed: options.garbage_seed.or(model.garbage_seed).unwrap_or(0),
                machine: options.machine.clone(),
                progress: scenario.progress.clone(),
            },
            names: names(scenario, &resources),
        };
        Ok(Self { scenario, workload, abi, resources })
    }
}

fn names(scenario: &Scenario, resources: &Resources) -> Names {
    let source = scenario.source.clone();
    Names {
        shader: scenario.shader.clone(),
        buffers: resources.addresses().map(|(name, address)| (name.into(), address)).collect(),
        invocation: scenario.invocation(),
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
