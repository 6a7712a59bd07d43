//! The machine code under test, and the workload that runs it on one input.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use quadwave_device::Lds;
use quadwave_loader::Shader;
use quadwave_pipeline::{self as pipeline, ComputeInputs, Dispatch, Job, SingleWave};
use quadwave_report::{Error, Location};
use quadwave_scenario::model::{self, Data, DataMap};
use quadwave_scenario::names::Stage;
use quadwave_scenario::prepare::{self, jobs, sgprs};
use quadwave_scenario::{ValuePath, limits};
use quadwave_tools::{Invocation, LoadedProgram, Names, RunSettings, ShaderUse, Workload};
use quadwave_wave::Settings;

use crate::abi::convention::{self, Convention};
use crate::abi::launch::InitialState;
use crate::abi::layout::Layout;
use crate::audit::Audit;
use crate::input::memory::PlacedInput;
use crate::outside::boundary::Boundary;

pub(crate) struct MachineCode<'a> {
    pub layout: Layout<'a>,
    pub shader: Arc<Shader>,
    pub boundary: Boundary,
    pub audit: Audit,
    /// The text of the listing, if `llc` made it and no file holds it.
    listing: Option<&'a str>,
    /// The MODE register at launch.
    mode: u32,
    /// Bytes of scratch for each lane, if the size that the listing states is not to be used.
    scratch_size: Option<u32>,
    /// The decoded code of the last trial.
    decoded: RefCell<Option<LoadedProgram>>,
}

impl<'a> MachineCode<'a> {
    pub(super) fn new(
        layout: Layout<'a>,
        mut shader: Shader,
        listing: Option<&'a str>,
        boundary: Boundary,
    ) -> Self {
        let (convention, abi) = (layout.convention, &mut shader.abi);
        abi.stage = Some(convention.stage());
        if let Some((kernel, sgprs)) = abi.kernel.as_mut().zip(layout.kernel_sgprs.clone()) {
            kernel.user_sgprs = sgprs;
        }
        // A function inherits MODE from its caller, so only an entry point's listing can state it.
        let stated_mode =
            abi.mode.filter(|_| !convention.is_called() && !layout.function.is_chained());
        let mode = stated_mode.unwrap_or(convention.mode(layout.function, shader.target.chip()));
        let scratch_size = (convention.is_called()
            || layout.function.is_chained()
            || abi.dynamic_stack
            || abi.scratch_size.is_none())
        .then_some(limits::SCRATCH_BYTES);
        Self {
            layout,
            shader: shader.into(),
            boundary,
            audit: Audit::default(),
            listing,
            mode,
            scratch_size,
            decoded: RefCell::default(),
        }
    }

    /// The decoded code. A program remembers which approximations and open behaviour its runs have
    /// met, and a trial must report only its own, so a program that has met any is decoded again.
    fn decoded(&self, address: u64) -> Result<LoadedProgram, Error> {
        let is_clean = |loaded: &LoadedProgram| {
            !loaded.program.caveats().iter().any(|caveat| caveat.was_hit())
        };
        let loaded = match self.decoded.take().filter(is_clean) {
            Some(loaded) => loaded,
            None => LoadedProgram::new(&self.shader, address, Settings::default())?,
        };
        self.decoded.replace(Some(loaded.clone()));
        Ok(loaded)
    }

    /// The workload for one input. Messages name `file`, and `budget` limits the wave's instructions.
    pub(crate) fn workload(
        &self,
        file: &Path,
        placed: &PlacedInput,
        budget: u64,
    ) -> Result<Workload, Error> {
        let (input, reader, abi) = (placed.input, placed.resources.reader(), &self.shader.abi);
        let mut resources = placed.resources.layout.clone();
        let LoadedProgram { code, program, cache } = self.decoded(resources.code_address())?;
        let state = self.layout.initial_state(&self.shader, input, &placed.launch.arguments);
        let groups = matches!(state, InitialState::Kernel(_)).then_some(input.workgroup.groups());
        let mut sgprs =
            sgprs::implied(&self.shader, abi, &program, groups, &BTreeMap::new(), &mut resources);
        if let InitialState::Wave(registers) = &state {
            sgprs.extend(sgprs::by_sgpr(reader, &registers.sgprs, &ValuePath::top("sgprs"))?);
        }
        let scratch_size = self.scratch_size.or(abi.scratch_size).unwrap_or(0);
        let shader = pipeline::Shader {
            sgprs: sgprs.into_iter().collect(),
            mode: self.mode,
            is_wgp_mode: abi.is_wgp_mode == Some(true),
            lds_size: Lds::MAX_SIZE,
            scratch_size,
            ..pipeline::Shader::new(code, program.target())
        };
        let mut memory = prepare::snapshot(&resources, &program);
        let lds = Vec::from_iter(placed.launch.local_memory.lds.clone());
        let job = match state {
            InitialState::Wave(registers)
                if registers.scratch.range(scratch_size..).next().is_some() =>
            {
                let cause = format!("the arguments do not fit the {scratch_size} bytes of scratch");
                return Err(Error::in_file(file, cause).inconclusive());
            }
            InitialState::Wave(registers) => Job::Wave(SingleWave {
                shader,
                exec: Some(input.coverage),
                compute: self.layout.convention != Convention::Pixel,
                vertex: convention::is_geometry(self.layout.function),
                vgprs: registers.vgprs.into_iter().collect(),
                lds,
                scratch: registers.scratch.into_iter().collect(),
                group_id: registers.group_id,
                attributes: input.attributes.clone(),
            }),
            InitialState::Kernel(arguments) => {
                let grid = Dispatch {
                    first_group: input.workgroup.id,
                    lds,
                    ..Dispatch::new(
                        shader,
                        ComputeInputs::default(),
                        input.workgroup.groups(),
                        input.workgroup.size,
                    )
                };
                Job::Dispatch(jobs::complete_dispatch(
                    reader,
                    &self.shader,
                    abi,
                    grid,
                    &arguments,
                    &mut memory,
                )?)
            }
        };
        let path = file.to_owned();
        Ok(Workload {
            jobs: vec![job],
            memory,
            program,
            programs: cache,
            shader_use: ShaderUse {
                is_function: self.layout.convention.is_called(),
                declared_lds_size: Lds::MAX_SIZE,
                declared_wgp_mode: abi.is_wgp_mode,
                export_formats: prepare::declared_export_formats(abi),
            },
            settings: RunSettings {
                budget,
                garbage_seed: input.garbage_seed,
                clock: 0,
                machine: None,
                card: None,
                progress: None,
            },
            names: Names {
                shader: self.shader.clone(),
                buffers: resources
                    .addresses()
                    .map(|(name, address)| (name.into(), address))
                    .collect(),
                invocation: Invocation { file: file.into(), options: Vec::new() },
                launch: None,
                assumptions: [].into(),
                locate_launch: Arc::new(move || Location::whole_file(&path)),
            },
            driver: None,
        })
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
                _ if convention::is_geometry(self.layout.function) => Some(Stage::Vertex),
                Convention::Compute => Some(Stage::Compute),
                Convention::Kernel | Convention::Function | Convention::GraphicsFunction => None,
            },
            mode: Some(self.mode).filter(|&mode| mode != shader.abi.mode_or_default(target.chip())),
            lds_size: Some(Lds::MAX_SIZE),
            scratch_size: self.scratch_size,
            ..Default::default()
        };
        let input = placed.input;
        let (sgprs, launch) =
            match self.layout.initial_state(shader, input, &placed.launch.arguments) {
                InitialState::Wave(registers) => {
                    let row = |(key, words)| (key, Data::Words(words));
                    let wave = model::Wave {
                        exec: Some(input.coverage),
                        vgprs: registers
                            .vgprs
                            .into_iter()
                            .map(|(vgpr, words)| row((u32::from(vgpr), words)))
                            .collect(),
                        lds: input.lds.clone(),
                        scratch: registers.scratch.into_iter().map(row).collect(),
                        group_id: registers.group_id,
                        attributes: input.attributes.clone(),
                    };
                    (registers.sgprs, model::Launch::Wave(wave))
                }
                InitialState::Kernel(args) => {
                    let dispatch = model::Dispatch {
                        groups: input.workgroup.groups(),
                        first_group: input.workgroup.id,
                        group_size: input.workgroup.size,
                        args,
                        lds: input.lds.clone(),
                    };
                    (DataMap::new(), model::Launch::Dispatch(dispatch))
                }
            };
        model::Scenario {
            resources: input.resources.clone(),
            sgprs,
            budget: Some(budget),
            garbage_seed: Some(input.garbage_seed),
            ..model::Scenario::new(stated, launch)
        }
    }
}
