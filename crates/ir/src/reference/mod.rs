//! What each lane of a wave computes. There is no EXEC register here and no switching of modes:
//! helpers run everything, and differ from live lanes only in having no effects.

mod aliasing;
mod arithmetic;
mod attributes;
mod buffer;
mod control;
mod cross_lane;
mod float;
mod image;
mod implicit;
mod intel;
mod mask;
mod memory;
mod objects;
mod pixel;
mod plain;
mod pointer;
mod special;
mod storage;

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_device::Memory;
use quadwave_isa::Generation;

pub(crate) use self::control::{Step, or_undefined};
pub use self::implicit::{RuntimeField, Workgroup};
use self::storage::Storage;
pub use self::storage::{LocalMemory, LocalSpace, LocalStore};
use crate::flow::BlockOrder;
use crate::modes::LaneRequirements;
use crate::scalar::LaneValue;
use crate::{Function, Module, Scalar};

/// One wave's inputs.
pub struct Launch {
    /// Decides the layout of descriptors, and the reach of permutes.
    pub generation: Generation,
    /// A multiple of four, up to 64.
    pub lanes: usize,
    /// The covered pixels or the work-items.
    pub coverage: u64,
    /// For each parameter, each lane's value of its [passed type](crate::Parameter::passed_type).
    pub arguments: Vec<Vec<LaneValue>>,
    /// Each attribute's value at the three vertices.
    pub attributes: Vec<[[f32; 4]; 3]>,
    /// What the implicit inputs describe.
    pub workgroup: Workgroup,
    /// The LDS and scratch that the caller owns.
    pub local_memory: LocalMemory,
    /// Helpers and discarded lanes may run on although nothing needs them, as on Intel's GPUs.
    pub keeps_helpers: bool,
    /// A run of more instructions counts as endless.
    pub max_steps: u64,
}

/// One way to settle what the IR leaves open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// The cross-lane operations in which helpers take part although they need not, by the offset
    /// of their text.
    pub with_helpers: Vec<usize>,
    /// Instead, whatever depends on such a choice is undefined.
    pub poisons_helper_dependent: bool,
    /// The highest lane's atomic comes first.
    pub reverses_atomics: bool,
    /// Blocks that count as deleted, so that nothing needs helpers for their sake.
    pub dead_blocks: Vec<usize>,
}

/// Why a run has no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The IR's own behaviour is undefined on this input, at these bytes of the file.
    Undefined(Range<usize>, &'static str),
    /// It did not end, after entering these blocks of the outermost function.
    Endless(Vec<usize>),
    /// The reference has no meaning for something.
    Unsupported(Range<usize>, String),
}

/// For each conditional branch, by the offset of its text: a bit for each successor that all live
/// lanes took together, how many successors there are, and whether live lanes ever parted.
pub type BranchStats = BTreeMap<usize, (u64, usize, bool)>;

/// What a wave did.
#[derive(Default)]
pub struct Outcome {
    /// The lanes that are live at the end.
    pub live: u64,
    /// By target, word and lane. The two sources of dual-source blending are targets 0 and 1.
    pub exports: BTreeMap<(usize, usize, usize), Scalar>,
    /// The live lanes at each export.
    pub export_masks: Vec<u64>,
    /// What each lane returned, helpers included.
    pub returned: BTreeMap<usize, LaneValue>,
    /// The runs of memory that are not fixed bit for bit: the address, the size and what is allowed.
    pub inexact_memory: Vec<(u64, usize, Scalar)>,
    /// How many bytes of memory were stored with a certain value.
    pub exact_stores: usize,
    /// What was stored to the caller's LDS and scratch, and to `variables`.
    pub stored: Vec<LocalStore>,
    /// The name and size of each variable that it names and that other code can read.
    pub variables: Vec<(String, u64)>,
    /// Where and why the IR may be undefined after all, so that a mismatch proves nothing.
    pub possible_ub: Option<(Range<usize>, &'static str)>,
    /// The operations at which [`Choices::with_helpers`] could have mattered.
    pub helper_dependent_ops: Vec<usize>,
    /// The blocks that no lane entered.
    pub skipped_blocks: Vec<usize>,
    /// Several lanes did an atomic on one place.
    pub has_contended_atomics: bool,
    /// A helper's path was undefined, so a machine may do anything with that lane but store.
    pub lost_a_helper: bool,
    /// How its branches went.
    pub branches: BranchStats,
    /// How many instructions it executed.
    pub steps: u64,
}

/// A module that is ready to run.
pub struct Reference<'m> {
    module: &'m Module,
    /// For each function.
    analyses: Vec<std::sync::OnceLock<(BlockOrder, LaneRequirements)>>,
}

pub(crate) type ExecResult<T = ()> = Result<T, Halt>;

/// A value for each lane.
pub(crate) type WaveValue = Vec<LaneValue>;

/// The state of a wave that outlives a call.
pub(crate) struct WaveState<'a> {
    reference: &'a Reference<'a>,
    pub(crate) launch: &'a Launch,
    choices: &'a Choices,
    storage: Storage<'a>,
    pub(crate) is_pixel: bool,
    pub(crate) uses_whole_quads: bool,
    /// The lanes that began live.
    pub(crate) covered: u64,
    pub(crate) live: u64,
    /// Lanes that run no more here, although a machine may go on running them.
    pub(crate) killed: u64,
    /// The functions that are running, outermost first.
    pub(crate) calls: Vec<&'a Function>,
    /// The addresses of the dispatch packet and of the implicit arguments, once they are used.
    runtime_structures: [Option<u64>; 2],
    /// For each block of the outermost function.
    was_entered: Vec<bool>,
    pub(crate) outcome: Outcome,
}

pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

pub(crate) fn has(mask: u64, lane: usize) -> bool {
    mask.unbounded_shr(lane as u32) & 1 != 0
}

pub(crate) fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 0xf
}

impl<'m> Reference<'m> {
    /// Prepares a module.
    pub fn new(module: &'m Module) -> Self {
        Self { module, analyses: module.functions.iter().map(|_| Default::default()).collect() }
    }

    pub(crate) fn analysis(&self, function: &Function) -> &(BlockOrder, LaneRequirements) {
        let index = self
            .module
            .functions
            .iter()
            .position(|it| std::ptr::eq(it, function))
            .expect("a function of this module");
        self.analyses[index]
            .get_or_init(|| (BlockOrder::of(function), LaneRequirements::of(function)))
    }

    /// Whether some cross-lane operation needs its helpers only for the sake of these blocks.
    pub fn needs_helpers_for(&self, function: &Function, blocks: &[usize]) -> bool {
        let (all, rest) = (&self.analysis(function).1, LaneRequirements::without(function, blocks));
        function
            .instructions()
            .any(|it| it.crosses_lanes() && all.need(it.result) != rest.need(it.result))
    }

    /// Runs one of its functions on one wave. `memory` must be writable, and receives the stores.
    pub fn run(
        &self,
        function: &Function,
        launch: &Launch,
        choices: &Choices,
        memory: &Memory,
    ) -> Result<Outcome, Halt> {
        let mut wave = WaveState::new(self, function, launch, choices, memory);
        let returned = wave.call(function, launch.arguments.clone(), wave.running());
        let blocks = |entered| {
            (0..function.blocks.len()).filter(|&it| wave.was_entered[it] == entered).collect()
        };
        match returned {
            Ok(returned) => Ok(Outcome { skipped_blocks: blocks(false), ..wave.finish(returned) }),
            Err(Halt::Endless(_)) => Err(Halt::Endless(blocks(true))),
            Err(halt) => Err(halt),
        }
    }
}

impl<'a> WaveState<'a> {
    pub(crate) fn new(
        reference: &'a Reference<'a>,
        function: &Function,
        launch: &'a Launch,
        choices: &'a Choices,
        memory: &'a Memory,
    ) -> Self {
        Self {
            reference,
            launch,
            choices,
            storage: Storage::new(memory, &launch.local_memory),
            is_pixel: function.convention == "amdgpu_ps",
            uses_whole_quads: reference.analysis(function).1.uses_whole_quads,
            covered: launch.coverage,
            live: launch.coverage,
            killed: 0,
            calls: Vec::new(),
            runtime_structures: [None; 2],
            was_entered: vec![false; function.blocks.len()],
            outcome: Outcome::default(),
        }
    }

    pub(crate) fn finish(self, returned: BTreeMap<usize, LaneValue>) -> Outcome {
        let variables = self.visible_variables();
        Outcome {
            live: self.live,
            returned,
            inexact_memory: self.storage.inexact(),
            stored: self.storage.stored(&variables),
            variables,
            exact_stores: self.storage.exact_stores(),
            ..self.outcome
        }
    }

    /// A compiler may delete the stores to an internal variable that only one function names.
    fn visible_variables(&self) -> Vec<(String, u64)> {
        let module = self.reference.module;
        let visible = |name: &str| {
            let global = module
                .globals
                .get(name)?
                .as_ref()
                .ok()
                .filter(|it| it.space != 3 && !it.is_constant)?;
            let mut users = module.functions.iter().filter(|it| it.mentions.contains(name));
            (global.is_exported || users.nth(1).is_some())
                .then(|| (name.to_owned(), global.value_type.size()))
        };
        self.storage.objects.variables().filter_map(visible).collect()
    }

    /// Makes every store visible to every lane at once, as on a machine.
    pub(crate) fn ignore_races(&mut self) {
        self.storage.ignores_races = true;
    }

    /// The lanes that are launched with arguments.
    pub(crate) fn with_inputs(&self) -> u64 {
        if self.is_pixel { whole_quads(self.covered) } else { self.covered }
    }

    pub(crate) fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.launch.lanes)
    }

    /// The live lanes and their helpers.
    fn running(&self) -> u64 {
        (if self.is_pixel { whole_quads(self.live) } else { self.live }) & !self.killed
    }

    /// A row that holds `value(lane)` in these lanes.
    pub(crate) fn row(
        &self,
        mask: u64,
        mut value: impl FnMut(usize) -> ExecResult<LaneValue>,
    ) -> ExecResult<WaveValue> {
        let mut row = WaveValue::new();
        row.resize_with(self.launch.lanes, LaneValue::new);
        for lane in lanes(mask & self.all_lanes()) {
            row[lane] = value(lane)?;
        }
        Ok(row)
    }
}
