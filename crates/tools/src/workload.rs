//! What every tool takes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_isa::WaveSize;
use quadwave_loader::Shader;
use quadwave_memory::Snapshot;
use quadwave_pipeline::{COLOR_TARGETS, Draw, ExportFormat, Job, Stage, Stopped};
use quadwave_report::{Error, Location};
use quadwave_trace::Code;
use quadwave_wave::{Interpretation, Program, ProgramCache, Settings};

use crate::listing::Listings;
use crate::names::{Invocation, Names};
use crate::program::LoadedProgram;

/// Told how much of a launch is done, and how much there is.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// Jobs, the memory that they start with, and names for messages.
///
/// Tools run a launch several times, so they get a snapshot and never live memory.
#[derive(Clone)]
pub struct Workload {
    /// They run in order. The last is the launch that the tools examine, and has a shader.
    pub jobs: Vec<Job>,
    /// Code, resources and targets, as they are before the first job.
    pub memory: Snapshot,
    /// The program in focus: the launch's last stage, unless [another](Self::focused_on) is chosen.
    pub program: Arc<Program>,
    /// The cache that holds `program`, from which the jobs take their code.
    pub programs: Arc<ProgramCache>,
    /// How the shader's results are used.
    pub shader_use: ShaderUse,
    /// How the jobs are run.
    pub settings: RunSettings,
    /// What messages call its parts.
    pub names: Names,
    /// Present if a driver made the launch.
    pub driver: Option<Arc<DriverCode>>,
}

/// The code of a driver's launch, which has several programs and no file.
pub struct DriverCode {
    /// In pipeline order.
    stages: Vec<StageProgram>,
    listings: Arc<Listings>,
    /// A whole run has put every program that its waves jump to in the cache.
    pub(crate) has_followed_jumps: AtomicBool,
}

/// A program, and the stage whose waves run it.
#[derive(Clone)]
pub struct StageProgram {
    /// The stage.
    pub stage: Stage,
    /// The decoded code.
    pub program: Arc<Program>,
}

/// What the tools need to know about a shader, and no hardware register says.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShaderUse {
    /// It is a function that returns to a caller, not an entry point.
    pub is_function: bool,
    /// The bytes of LDS that count towards occupancy. A job may allow more, if the size is unknown.
    pub declared_lds_size: u32,
    /// WGP_MODE, unless nothing states it.
    pub declared_wgp_mode: Option<bool>,
    /// How a single wave packs each colour that it exports.
    pub export_formats: [ExportFormat; COLOR_TARGETS],
}

/// The user's choices for running a workload.
#[derive(Clone)]
pub struct RunSettings {
    /// The most instructions that one wave may execute.
    pub budget: u64,
    /// Seeds the garbage in registers that nothing sets.
    pub garbage_seed: u64,
    /// What the shader clock reads when each wave starts.
    pub clock: u64,
    /// A machine file for the cycle model, in place of the chip's own.
    pub machine: Option<PathBuf>,
    /// The relative of the chip whose card the cycle model assumes, such as `gfx1201`.
    pub card: Option<String>,
    /// Called from any thread during each run.
    pub progress: Option<Progress>,
}

impl Workload {
    /// A launch that a driver made, with the memory that it starts from.
    pub fn of_driver(
        job: Job,
        memory: Snapshot,
        listings: Arc<Listings>,
        invocation: Invocation,
        settings: RunSettings,
    ) -> Result<Self, Error> {
        Self::decode_stages(job, memory, listings, invocation, settings, Settings::default())
    }

    fn decode_stages(
        job: Job,
        memory: Snapshot,
        listings: Arc<Listings>,
        invocation: Invocation,
        settings: RunSettings,
        decoding: Settings,
    ) -> Result<Self, Error> {
        let launch = Location::whole_file(listings.label());
        let refused = |cause: String| Error::at(launch.clone(), cause).inconclusive();
        let (programs, space) = (Arc::new(ProgramCache::default()), memory.instantiate());
        let decode = |(stage, shader): (Stage, &quadwave_pipeline::Shader)| {
            let decoding = Settings { first_shared_vgpr: shader.first_shared_vgpr, ..decoding };
            let program = programs.get(&space, &shader.code, shader.target, decoding);
            program.map(|program| StageProgram { stage, program }).map_err(|error| {
                let address = shader.code.address_of(error);
                refused(format!("cannot load the {stage} shader, at {address:#x}: {error}"))
            })
        };
        let stages = job.shaders().into_iter().map(decode).collect::<Result<Vec<_>, _>>()?;
        let last = stages.last().ok_or_else(|| refused("the launch has no shader".into()))?.clone();
        let declared_lds_size = job.shader().map_or(0, |shader| shader.lds_size);
        let declared_wgp_mode = job.shader().map(|shader| shader.is_wgp_mode);
        Ok(Self {
            jobs: vec![job],
            memory,
            programs,
            shader_use: ShaderUse { declared_lds_size, declared_wgp_mode, ..ShaderUse::default() },
            settings,
            names: Names {
                shader: listings.of(last.stage, &last.program),
                buffers: Vec::new(),
                invocation,
                launch: None,
                assumptions: [].into(),
                locate_launch: Arc::new(move || launch.clone()),
            },
            program: last.program,
            driver: Some(Arc::new(DriverCode {
                stages,
                listings,
                has_followed_jumps: false.into(),
            })),
        })
    }

    /// The same workload under the other interpretation of behaviour that the guides leave open.
    pub fn alternative(&self) -> Result<Self, Error> {
        let settings =
            Settings { interpretation: Interpretation::Alternative, ..self.program.settings() };
        if let Some(driver) = &self.driver {
            let Self { memory, names, settings: choices, .. } = self.clone();
            let (job, listings) = (self.launch().clone(), Arc::clone(&driver.listings));
            let invocation = names.invocation.clone();
            let other = Self::decode_stages(job, memory, listings, invocation, choices, settings)?;
            let shader = self.listing_of(&driver.stages[driver.stages.len() - 1].program);
            return Ok(Self { names: Names { shader, ..names }, ..other });
        }
        let shader = self.launch().shader().expect("a workload's launch has a shader");
        let LoadedProgram { program, cache: programs, .. } =
            LoadedProgram::decode(&self.names.shader, &self.memory, shader.code.clone(), settings)?;
        Ok(Self { program, programs, ..self.clone() })
    }

    /// The job that the tools examine.
    pub fn launch(&self) -> &Job {
        self.jobs.last().expect("a workload has a launch")
    }

    /// The launch, if it is a draw.
    pub fn draw(&self) -> Option<&Draw> {
        if let Job::Draw(draw) = self.launch() { Some(draw) } else { None }
    }

    /// The number of lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.program.target().wave_size.lanes() as u32
    }

    /// Whether the waves of the program in focus have helper lanes.
    pub fn is_pixel(&self) -> bool {
        self.stage_of(&self.program) == Some(Stage::Pixel)
    }

    /// Whether a driver made the launch. Then its code has no file, and its targets are tiled.
    pub fn is_from_driver(&self) -> bool {
        self.driver.is_some()
    }

    /// The programs in which waves are launched, in pipeline order.
    pub fn stages(&self) -> Vec<StageProgram> {
        if let Some(driver) = &self.driver {
            return driver.stages.clone();
        }
        let own = |(stage, _)| StageProgram { stage, program: Arc::clone(&self.program) };
        self.launch().shaders().pop().map(own).into_iter().collect()
    }

    /// The [stages](Self::stages), each followed by the programs that its waves have jumped to in
    /// the runs so far.
    pub fn reached(&self) -> Vec<StageProgram> {
        let mut reached = Vec::new();
        for launched in self.stages() {
            let (stage, later) =
                (launched.stage, self.programs.continuations_of(&launched.program));
            reached.push(launched);
            reached.extend(later.into_iter().map(|program| StageProgram { stage, program }));
        }
        reached
    }

    /// The stage whose waves run one of the [reached](Self::reached) programs.
    pub fn stage_of(&self, program: &Program) -> Option<Stage> {
        self.find_reached(program).map(|found| found.stage)
    }

    fn find_reached(&self, program: &Program) -> Option<StageProgram> {
        self.reached().into_iter().find(|known| std::ptr::eq(&*known.program, program))
    }

    /// The first reached program with an instruction at an address, and that instruction's index.
    pub fn program_at(&self, address: u64) -> Option<(Arc<Program>, usize)> {
        self.reached().into_iter().find_map(|StageProgram { program, .. }| {
            program.index_at(address).map(|index| (program, index))
        })
    }

    /// The program in which a wave stopped, and the index of the instruction.
    pub fn stopped_at(&self, stopped: &Stopped) -> (Arc<Program>, usize) {
        let found = self.program_at(stopped.address);
        found.unwrap_or_else(|| (Arc::clone(&self.program), self.program.entry()))
    }

    /// The same launch, with another of its programs in focus.
    pub fn focused_on(&self, program: &Arc<Program>) -> Self {
        let names = Names { shader: self.listing_of(program), ..self.names.clone() };
        Self { program: Arc::clone(program), names, ..self.clone() }
    }

    /// The lines of any of the launch's programs.
    pub fn listing_of(&self, program: &Program) -> Arc<Shader> {
        let driver = self.driver.as_ref().filter(|_| !std::ptr::eq(program, &*self.program));
        let other = driver.and_then(|driver| {
            let StageProgram { stage, program } = self.find_reached(program)?;
            Some(driver.listings.of(stage, &program))
        });
        other.unwrap_or_else(|| Arc::clone(&self.names.shader))
    }

    /// Gives the program in focus of a driver's launch another listing, such as one with source
    /// lines. Its offsets count from the program's first instruction.
    pub fn set_listing(&mut self, listing: Shader) {
        if let Some(driver) = &self.driver {
            self.names.shader = driver.listings.set(&self.program, listing);
        }
    }

    /// Whether the inputs were worked out from the shader, so that a fault may be theirs.
    pub fn is_guessed(&self) -> bool {
        !self.names.assumptions.is_empty()
    }

    /// Where the instruction with this index of the program in focus is.
    pub fn locate(&self, instruction: usize) -> Location {
        self.locate_in(&self.program, instruction)
    }

    /// The same for an index into the launch's [code](Self::code).
    pub fn locate_in_code(&self, code: &Code, instruction: usize) -> Location {
        let (program, index) = code.find(instruction);
        self.locate_in(program, index)
    }

    /// The same for any of the launch's programs.
    pub fn locate_in(&self, program: &Program, instruction: usize) -> Location {
        let offset = program.instructions()[instruction].offset;
        Location::of_instruction(&self.listing_of(program), offset)
    }
}

/// The wave size with this many lanes, or why there is none.
pub fn wave_size(lanes: u32) -> Result<WaveSize, String> {
    WaveSize::from_lanes(lanes).ok_or(format!("a wave has 32 or 64 lanes, not {lanes}"))
}
