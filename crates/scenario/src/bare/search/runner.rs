//! Runs guesses for the search, and charges them to its fuel.

use std::rc::Rc;

use quadwave_pipeline::Selection;
use quadwave_report::Error;
use quadwave_tools::LoadedProgram;
use quadwave_wave::Program;

use super::edges::{EdgeCoverage, Witness};
use super::fuel::{FUEL, Fuel};
use super::observe::observe;
use super::sources::InputMap;
use super::tracer::state::{Trace, Tracer};
use crate::model::{self, Launch};
use crate::prepare::{Prepared, place_resources};
use crate::scenario::Scenario;

/// The most instructions of one wave of a guess, and of all its waves.
const WAVE_BUDGET: u64 = 200_000;
const LAUNCH_BUDGET: u64 = 2_000_000;

/// The fuel for setting up a launch, each of its resources and each of its waves.
const LAUNCH_COST: u64 = 8000;
const RESOURCE_COST: u64 = 1000;
const WAVE_COST: u64 = 50;

/// The fuel for a traced instruction. One that is only observed costs 1.
const TRACE_COST: u64 = 16;

/// How many traces are kept for further goals.
const CACHED_TRACES: usize = 4;

/// A guess, and what it ran.
pub(super) struct Trial {
    pub guess: model::Scenario,
    pub edges: EdgeCoverage,
    /// No wave faulted, ran out of budget or met an unsupported instruction.
    pub has_ended: bool,
    /// In units of fuel.
    pub cost: u64,
}

pub(super) struct Runner {
    pub fuel: Fuel,
    /// The shader, with the guess that ran last.
    scenario: Scenario,
    /// Decoded once, for all guesses.
    loaded: LoadedProgram,
    /// The user's own `--budget`.
    budget: u64,
    traces: Vec<(model::Scenario, Witness, Rc<Trace>)>,
}

impl Runner {
    pub(super) fn new(first: &Scenario) -> Result<Self, Error> {
        let mut scenario = first.clone();
        scenario.progress = None;
        let address = place_resources(&scenario)?.code_address();
        let loaded = LoadedProgram::new(&scenario.shader, address, scenario.settings)?;
        let budget = scenario.options.budget.unwrap_or(u64::MAX);
        Ok(Self { fuel: Fuel(FUEL), scenario, loaded, budget, traces: Vec::new() })
    }

    pub(super) fn program(&self) -> &Program {
        &self.loaded.program
    }

    /// Calls `run` on the prepared guess, and returns the cost of setting it up too.
    fn launch<T>(
        &mut self,
        guess: &model::Scenario,
        run: impl FnOnce(&Prepared) -> Result<T, Error>,
    ) -> Result<(T, u64), Error> {
        let (waves, pixels) = match &guess.launch {
            Launch::Dispatch(dispatch) => {
                let product = |extent: [u32; 3]| extent.into_iter().fold(1u32, u32::saturating_mul);
                let waves = product(dispatch.group_size).div_ceil(self.scenario.wave_size());
                (u64::from(product(dispatch.groups)) * u64::from(waves.max(1)), 0)
            }
            Launch::Draw(draw) => (4, draw.size.0 * draw.size.1 * (1 + draw.targets.len() as u32)),
            Launch::Wave(_) => (1, 0),
        };
        let cost = LAUNCH_COST
            + RESOURCE_COST * guess.resources.len() as u64
            + WAVE_COST * waves
            + u64::from(pixels / 2)
            + self.program().instructions().len() as u64 * 4;
        self.fuel.spend(cost);
        self.scenario.model.clone_from(guess);
        self.scenario.options.budget =
            Some(self.budget.min(WAVE_BUDGET).min(LAUNCH_BUDGET / waves));
        let prepared = Prepared::with_program(&self.scenario, self.loaded.clone())?;
        Ok((run(&prepared)?, cost))
    }

    pub(super) fn run(&mut self, mut guess: model::Scenario) -> Result<Trial, Error> {
        let ((edges, output), cost) = self.launch(&guess, |prepared| {
            observe(prepared, Selection::All, EdgeCoverage::new(&prepared.workload.program))
        })?;
        self.fuel.spend(edges.executed);
        let (has_ended, cost) = (output.stopped_wave().is_none(), cost + edges.executed);
        // A loop that was too long for the search may still end in the check, so give it ten times
        // the budget there.
        guess.budget = self.scenario.options.budget.filter(|_| !has_ended).map(|it| 10 * it);
        Ok(Trial { guess, edges, has_ended, cost })
    }

    /// Traces one lane of a guess. `None` if the guess cannot be launched.
    pub(super) fn trace(&mut self, guess: &model::Scenario, witness: Witness) -> Option<Rc<Trace>> {
        if let Some((.., trace)) = self.traces.iter().find(|it| it.1 == witness && it.0 == *guess) {
            return Some(trace.clone());
        }
        let traced = self.launch(guess, |prepared| {
            let (waves, sources) = (witness.wave..witness.wave + 1, InputMap::new(prepared));
            let (tracer, output) =
                observe(prepared, Selection::Waves(waves), Tracer::new(sources, witness))?;
            Ok((Rc::new(tracer.trace), output.totals().instructions))
        });
        let ((trace, instructions), _) = traced.ok()?;
        self.fuel.spend(TRACE_COST * trace.executed + instructions / 4);
        self.traces.truncate(CACHED_TRACES - 1);
        self.traces.insert(0, (guess.clone(), witness, trace.clone()));
        Some(trace)
    }
}
