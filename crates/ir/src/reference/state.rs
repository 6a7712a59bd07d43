//! The interpreter's entry point, and the state of the wave that it runs.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_memory::AddressSpace;

use super::frame::Activation;
use super::lane_mask::{lanes, whole_quads};
use super::launch::{Choices, Launch};
use super::outcome::{ExecResult, Halt, Outcome};
use super::step::{Step, WaveValue};
use super::storage::Storage;
use crate::block_order::BlockOrder;
use crate::module::{Function, Module};
use crate::requirements::LaneRequirements;
use crate::scalar::LaneValue;

/// The reference interpreter for one module.
pub struct Reference<'m> {
    pub(super) module: &'m Module,
    /// Runs fill in their order log.
    pub(super) orders_memory: bool,
    /// Each function's analyses, computed on first use.
    analyses: Vec<std::sync::OnceLock<(BlockOrder, LaneRequirements)>>,
}

/// The state of a wave that outlives a call.
pub(crate) struct WaveState<'a> {
    pub(super) reference: &'a Reference<'a>,
    pub(crate) launch: &'a Launch,
    pub(super) choices: &'a Choices,
    pub(super) storage: Storage<'a>,
    pub(crate) is_pixel: bool,
    /// The outermost function requires whole quad mode (WQM) somewhere.
    pub(crate) uses_whole_quads: bool,
    /// The lanes that were live at launch, or after `init.exec`.
    pub(crate) covered: u64,
    /// The covered lanes that have not been killed or demoted.
    pub(crate) live: u64,
    /// The lanes that the interpreter no longer runs, although machine code may go on running them.
    pub(crate) killed: u64,
    /// The functions that are running, outermost first.
    pub(crate) calls: Vec<&'a Function>,
    /// The addresses of the dispatch packet and of the implicit arguments, once they are used.
    pub(super) runtime_structures: [Option<u64>; 2],
    /// For each block of the outermost function, whether any lane entered it.
    pub(super) was_entered: Vec<bool>,
    /// The running wave's place in the launch.
    pub(super) place: WavePlace,
    /// The wave has reached a barrier, and its calls are being put aside.
    pub(super) is_at_barrier: bool,
    /// The calls that were put aside, innermost first.
    pub(super) suspended: Vec<Activation<'a>>,
    /// The wave has left through `llvm.amdgcn.cs.chain`.
    pub(super) has_chained: bool,

    pub(crate) outcome: Outcome,
}

/// Where a wave is in its launch.
#[derive(Clone, Copy, Default)]
pub(super) struct WavePlace {
    /// The wave's number in launch order.
    pub number: usize,
    pub group_id: [u32; 3],
    /// How many work-items of the workgroup come before the wave's.
    pub first_item: usize,
}

impl<'m> Reference<'m> {
    /// Creates an interpreter for `module`.
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            orders_memory: module.orders_memory(),
            analyses: module.functions.iter().map(|_| Default::default()).collect(),
        }
    }

    pub(crate) fn analysis(&self, function: &Function) -> &(BlockOrder, LaneRequirements) {
        let index = self
            .module
            .functions
            .iter()
            .position(|own| std::ptr::eq(own, function))
            .expect("a function of this module");
        self.analyses[index]
            .get_or_init(|| (BlockOrder::of(function), LaneRequirements::of(function)))
    }

    /// Whether deleting `blocks` would change which lanes some cross-lane operation requires.
    pub fn needs_helpers_for(&self, function: &Function, blocks: &[usize]) -> bool {
        let (all, rest) = (&self.analysis(function).1, LaneRequirements::without(function, blocks));
        function.instructions().any(|instruction| {
            instruction.crosses_lanes()
                && all.need(instruction.result) != rest.need(instruction.result)
        })
    }

    /// Runs a function of the module on one wave, or a kernel on its workgroups. `memory` must be
    /// writable, and receives the stores.
    pub fn run(
        &self,
        function: &Function,
        launch: &Launch,
        choices: &Choices,
        memory: &AddressSpace,
    ) -> Result<Outcome, Halt> {
        let mut wave = WaveState::new(self, function, launch, choices, memory);
        let returned = wave.launch(function);
        launch.meter.add(wave.storage.work);
        let blocks = |entered| {
            (0..function.blocks.len()).filter(|&block| wave.was_entered[block] == entered).collect()
        };
        match returned {
            Ok(returned) => Ok(Outcome { skipped_blocks: blocks(false), ..wave.finish(returned) }),
            Err(Halt::Endless(_)) => Err(Halt::Endless(blocks(true))),
            Err(halt) => Err(halt),
        }
    }

    /// The ranges of global memory that a run accesses although `memory` lacks them. The run goes on
    /// past such accesses until it needs what they load.
    pub fn unmapped_accesses(
        &self,
        function: &Function,
        launch: &Launch,
        memory: &AddressSpace,
    ) -> Vec<Range<u64>> {
        let choices = Choices::default();
        let mut wave = WaveState::new(self, function, launch, &choices, memory);
        wave.storage.unmapped = Some(Default::default());
        // How the run ends does not matter.
        let _ = wave.launch(function);
        launch.meter.add(wave.storage.work);
        wave.storage.unmapped.unwrap_or_default().into_inner()
    }
}

impl<'a> WaveState<'a> {
    pub(crate) fn new(
        reference: &'a Reference<'a>,
        function: &Function,
        launch: &'a Launch,
        choices: &'a Choices,
        memory: &'a AddressSpace,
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
            place: WavePlace { group_id: launch.workgroup.id, ..WavePlace::default() },
            is_at_barrier: false,
            suspended: Vec::new(),
            has_chained: false,

            outcome: Outcome::default(),
        }
    }

    pub(crate) fn finish(self, returned: BTreeMap<usize, LaneValue>) -> Outcome {
        let variables = self.visible_variables();
        Outcome {
            live: self.live,
            has_races: self.storage.races.as_ref().is_some_and(|races| races.has_races),
            returned,
            inexact_memory: self.storage.inexact(),
            stored: self.storage.stored(&variables),
            variables,
            lds_variables: self.storage.lds_variables(),
            exact_stores: self.storage.exact_stores(),
            ..self.outcome
        }
    }

    /// The variables whose final contents are results. A compiler may delete the stores to an
    /// internal variable that only one function uses.
    fn visible_variables(&self) -> Vec<(String, u64)> {
        let module = self.reference.module;
        let visible = |name: &str| {
            let global = module
                .globals
                .get(name)?
                .as_ref()
                .ok()
                .filter(|global| global.space != 3 && !global.is_constant)?;
            let mut users =
                module.functions.iter().filter(|function| function.mentions.contains(name));
            (global.is_exported || users.nth(1).is_some()).then(|| (name.to_owned(), global.size()))
        };
        self.storage.objects.variables().filter_map(visible).collect()
    }

    /// Makes every store visible to all lanes at once, as on hardware.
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
    pub(super) fn running(&self) -> u64 {
        (if self.is_pixel { whole_quads(self.live) } else { self.live }) & !self.killed
    }

    /// Computes `value(lane)` for each lane of `mask`. The other lanes are undefined.
    pub(crate) fn per_lane(
        &self,
        mask: u64,
        mut value: impl FnMut(usize) -> ExecResult<LaneValue>,
    ) -> ExecResult<WaveValue> {
        let mut lane_values = WaveValue::new();
        lane_values.resize_with(self.launch.lanes, LaneValue::new);
        for lane in lanes(mask & self.all_lanes()) {
            lane_values[lane] = value(lane)?;
        }
        Ok(lane_values)
    }

    /// Computes an operation that depends only on its operands, once for each run of lanes that agree.
    pub(super) fn per_distinct_lane(
        &self,
        step: &Step,
        mut value: impl FnMut(usize) -> ExecResult<LaneValue>,
    ) -> ExecResult<WaveValue> {
        let (mut lane_values, mut last) = (WaveValue::new(), None);
        lane_values.resize_with(self.launch.lanes, LaneValue::new);
        for lane in lanes(step.lanes & self.all_lanes()) {
            let is_same = |&last: &usize| {
                (0..step.operands.len()).all(|at| step.datum(at, last) == step.datum(at, lane))
            };
            lane_values[lane] = match last.filter(is_same) {
                Some(last) => LaneValue::from_slice(&lane_values[last]),
                None => value(lane)?,
            };
            // A helper lane gets no value where a live one would be undefined behaviour.
            last = Some(lane).filter(|_| !lane_values[lane].is_empty());
        }
        Ok(lane_values)
    }
}
