//! Searches for further inputs of a bare shader that run more of its code.
//!
//! For each side of a branch that a run missed, one lane is traced, the compares behind the branch
//! are solved for their inputs, and the result is run. A guess is kept if it reaches something new.
//! The search runs on one thread and counts its work, so a guess has the same number every time.

mod edges;
mod fuel;
mod graph;
mod input;
mod observe;
mod operation;
mod runner;
mod solve;
mod sources;
mod tracer;
mod values;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use quadwave_report::Error;

use self::edges::{Event, Goal, Reached, Witness};
use self::fuel::{FUEL, Fuel};
use self::graph::{Assignment, Graph};
use self::input::LaneScope;
use self::runner::{Runner, Trial};
use self::solve::Solver;
use self::tracer::state::{Decision, Trace};
use self::values::CompareGoal;
use super::random;
use crate::model;
use crate::scenario::Scenario;

/// The most guesses that are kept, the first among them.
const GUESSES: usize = 256;

/// How often a goal is attempted if it leads to code that has not run.
const ATTEMPTS_FOR_CODE: usize = 8;
/// How often a goal is attempted if it is only a new side of a branch between code that has run.
const ATTEMPTS_FOR_EDGE: usize = 1;

/// How many random guesses are tried once no goal can be solved.
const RANDOM_GUESSES: u64 = 8;

/// The most guesses that are made to put compares on either side of their tie.
const COMPARE_INPUTS: usize = 200;

/// The longest loop that a guess asks for to reach a compare with its counter.
const LOOP_TRIPS: u32 = 4096;

/// A goal that some guess came to and missed.
#[derive(Default)]
struct PendingGoal {
    attempts: usize,
    /// The indices in `kept` of the guesses that missed it.
    near_misses: Vec<usize>,
}

struct Search {
    runner: Runner,
    kept: Vec<Trial>,
    /// The goals that any kept guess reached.
    reached: Reached,
    /// The goals that were reached by kept guesses whose waves all ended.
    reached_to_the_end: Reached,
    pending: BTreeMap<Goal, PendingGoal>,
    tried: Vec<model::Scenario>,
}

/// The guesses for a bare shader. The first is the scenario's own.
pub fn guesses(first: &Scenario) -> Result<Vec<model::Scenario>, Error> {
    on_one_thread(|| Ok(Search::run(first)?.into_guesses()))
}

/// The guesses, and further inputs that put each compare on either side of its tie and on the tie.
/// Comparing two listings needs those, since a compare that feeds a select changes a result but no
/// branch.
pub fn guesses_and_compare_inputs(first: &Scenario) -> Result<[Vec<model::Scenario>; 2], Error> {
    on_one_thread(|| {
        let mut search = Search::run(first)?;
        let at_compares = search.at_compares();
        Ok([search.into_guesses(), at_compares])
    })
}

/// The offsets of the instructions with which the first or last lane of these waves stores to
/// LDS at an address that depends on guessed data.
pub(crate) fn data_dependent_lds_stores(
    guess: &Scenario,
    waves: &[u64],
) -> Result<BTreeSet<u32>, Error> {
    on_one_thread(|| {
        let (mut runner, mut offsets) = (Runner::new(guess)?, BTreeSet::new());
        for &wave in waves {
            for lane in [0, guess.wave_size() as usize - 1] {
                let Some(trace) = runner.trace(&guess.model, Witness { wave, lane }) else {
                    continue;
                };
                let instructions = runner.program().instructions();
                offsets.extend(
                    trace.data_dependent_lds_stores.iter().map(|&at| instructions[at].offset),
                );
            }
        }
        Ok(offsets)
    })
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.map_err(|error| Error::usage(format!("cannot start a thread: {error}")))?.install(work)
}

impl Search {
    fn run(first: &Scenario) -> Result<Self, Error> {
        let mut runner = Runner::new(first)?;
        let trial = runner.run(first.model.clone())?;
        let none = Reached::none(runner.program());
        let mut search = Self {
            runner,
            kept: Vec::new(),
            reached: none.clone(),
            reached_to_the_end: none,
            pending: BTreeMap::new(),
            tried: vec![first.model.clone()],
        };
        search.keep(trial);
        let mut seeds = 0..RANDOM_GUESSES;
        while !search.runner.fuel.is_spent() && search.kept.len() < GUESSES {
            let is_stuck = !search.kept[0].has_ended
                || search.pending.keys().any(|&goal| search.leads_to_new_code(goal));
            if let Some(goal) = search.next_goal() {
                search.attempt(goal);
            } else if let Some(seed) = seeds.next().filter(|_| is_stuck) {
                search.try_guess(random::vary(&first.model, seed, 1));
            } else {
                break;
            }
        }
        Ok(search)
    }

    /// A guess that did not end is dropped if others reached all that it did.
    fn into_guesses(self) -> Vec<model::Scenario> {
        let is_needed = |(number, trial): &(usize, Trial)| {
            *number == 0
                || trial.has_ended
                || !trial.edges.reached.is_within(&self.reached_to_the_end)
        };
        self.kept.into_iter().enumerate().filter(is_needed).map(|(_, trial)| trial.guess).collect()
    }

    fn keep(&mut self, trial: Trial) {
        self.reached.add(&trial.edges.reached);
        if trial.has_ended {
            self.reached_to_the_end.add(&trial.edges.reached);
        }
        for &goal in trial.edges.missed.keys().filter(|&&goal| !trial.edges.reached.contains(goal))
        {
            self.pending.entry(goal).or_default().near_misses.push(self.kept.len());
        }
        self.pending.retain(|&goal, _| !self.reached_to_the_end.contains(goal));
        self.kept.push(trial);
    }

    /// Runs a guess, and keeps it if it reaches something new. Returns the goals that it missed.
    fn try_guess(&mut self, guess: model::Scenario) -> BTreeMap<Goal, [Witness; 2]> {
        if self.runner.fuel.is_spent() || self.kept.len() == GUESSES || self.tried.contains(&guess)
        {
            return BTreeMap::new();
        }
        self.tried.push(guess.clone());
        // A guess that cannot be launched, such as too large a workgroup, is no input.
        let Ok(trial) = self.runner.run(guess) else { return BTreeMap::new() };
        let known = if trial.has_ended { &self.reached_to_the_end } else { &self.reached };
        if trial.edges.reached.is_within(known) {
            return trial.edges.missed;
        }
        let missed = trial.edges.missed.clone();
        // Charge now for the later run of this guess under the sanitizer.
        self.runner.fuel.spend(2 * trial.cost);
        self.keep(trial);
        missed
    }

    fn leads_to_new_code(&self, (instruction, event): Goal) -> bool {
        let program = self.runner.program();
        let at = &program.instructions()[instruction];
        let next = match event {
            Event::Runs => Some(instruction),
            Event::FallsThrough => Some(instruction + 1),
            Event::Jumps => {
                at.instruction.branch_target(at.offset).and_then(|offset| program.index_of(offset))
            }
        };
        next.is_some_and(|next| !self.reached_to_the_end.contains((next, Event::Runs)))
    }

    /// Goals that lead to new code come first, and among those the least attempted.
    fn next_goal(&mut self) -> Option<Goal> {
        self.runner.fuel.spend(self.pending.len() as u64);
        let priority = |(&goal, pending): (&Goal, &PendingGoal)| {
            let is_new = self.leads_to_new_code(goal);
            let attempts = if is_new { ATTEMPTS_FOR_CODE } else { ATTEMPTS_FOR_EDGE };
            let is_late = !is_new || pending.attempts >= 2;
            (pending.attempts < attempts).then_some((is_late, pending.attempts, goal))
        };
        self.pending.iter().filter_map(priority).min().map(|(.., goal)| goal)
    }

    /// Successive attempts start from other guesses, trace other lanes and change other inputs.
    fn attempt(&mut self, goal: Goal) {
        let (kept, Some(pending)) = (&self.kept, self.pending.get_mut(&goal)) else { return };
        let attempt = pending.attempts;
        pending.attempts += 1;
        let preference = |&number: &usize| {
            (!kept[number].has_ended, kept[number].cost.ilog2() / 2, Reverse(number))
        };
        pending.near_misses.sort_by_key(preference);
        let (round, starts) = (attempt / 2, pending.near_misses.len());
        let start = &kept[pending.near_misses[round % starts]];
        let (mut guess, mut witness) =
            (start.guess.clone(), start.edges.missed[&goal][attempt % 2]);
        // Equal inputs and zeros often give NaNs and ties, which changing one input cannot undo. So
        // later attempts start from random inputs.
        if round >= starts.min(2) {
            let varied = random::vary(&guess, (goal.0 * ATTEMPTS_FOR_CODE + attempt) as u64, 3);
            let missed = self.try_guess(varied.clone());
            let Some(witnesses) = missed.get(&goal).filter(|_| self.pending.contains_key(&goal))
            else {
                return;
            };
            (guess, witness) = (varied, witnesses[attempt % 2]);
        }
        let Some(trace) = self.runner.trace(&guess, witness) else { return };
        let Some(decisions) = trace.decisions.get(&goal.0) else { return };
        let decision = decisions[attempt % 2];

        let condition = self.runner.program().instructions()[goal.0].instruction.info().condition();
        let jumps_if_set = condition.is_some_and(|test| !test.if_zero);
        let wanted = goal.1 == Event::Runs || (goal.1 == Event::Jumps) == jumps_if_set;
        let (graph, fuel) = (&trace.graph, &mut self.runner.fuel);
        let mut assignments =
            Solver { graph, fuel, rotation: attempt }.solve_flag(decision.flag, wanted);
        if attempt < 2 && self.leads_to_new_code(goal) {
            assignments.extend(longer_loops(&trace, decision));
        }
        for assignment in assignments {
            for scope in [LaneScope::AllLanes, LaneScope::TracedLane] {
                if self.reached_to_the_end.contains(goal) {
                    return;
                }
                if let Some(guess) = assign(&guess, graph, &assignment, scope) {
                    self.try_guess(guess);
                }
            }
        }
    }

    fn at_compares(&mut self) -> Vec<model::Scenario> {
        self.runner.fuel = Fuel(FUEL / 2);
        let (mut inputs, mut seen) = (Vec::new(), BTreeSet::new());
        for trial in self.kept.iter().filter(|trial| trial.has_ended) {
            let witness = trial.edges.first_lane.filter(|_| !self.runner.fuel.is_spent());
            let Some(trace) = witness.and_then(|witness| self.runner.trace(&trial.guess, witness))
            else {
                continue;
            };
            let graph = &trace.graph;
            for (&compare, step) in
                graph.compares.iter().filter_map(|node| Some((node, graph.step(*node)?)))
            {
                if inputs.len() >= COMPARE_INPUTS || !seen.insert(step.instruction) {
                    continue;
                }
                // Compilers round differently, so a computed float may tie in one listing only.
                let mut sources = step.operands.iter().filter_map(|word| word.from);
                let is_exact = !step.operation.compares_floats()
                    || sources.all(|from| graph.leaf(from.node).is_some());
                let wants = [CompareGoal::Outcome(!graph.outcome(compare)), CompareGoal::Tie];
                for want in wants.into_iter().take(if is_exact { 2 } else { 1 }) {
                    let (mut assignment, fuel) = (Assignment::new(), &mut self.runner.fuel);
                    Solver { graph, fuel, rotation: 0 }.solve(compare, want, &[], &mut assignment);
                    let input = assign(&trial.guess, graph, &assignment, LaneScope::AllLanes);
                    inputs
                        .extend(input.filter(|guess| {
                            !self.tried.contains(guess) && !inputs.contains(guess)
                        }));
                }
            }
        }
        inputs
    }
}

fn assign(
    guess: &model::Scenario,
    graph: &Graph,
    assignment: &Assignment,
    scope: LaneScope,
) -> Option<model::Scenario> {
    let mut guess = guess.clone();
    for (&node, &value) in assignment {
        let leaf = graph.leaf(node)?;
        leaf.input.assign(&mut guess, [leaf.value, leaf.input.possible(value)], scope)?;
    }
    Some(guess)
}

/// Assignments that make loops run longer. A compare with a loop's counter depends on no input in
/// the graph, although the trip count does. So each input that may end a loop gets values beyond
/// the number that was compared with.
fn longer_loops(trace: &Trace, decision: Decision) -> Vec<Assignment> {
    let graph = &trace.graph;
    let as_count = |bits: u32| if bits <= LOOP_TRIPS { bits } else { f32::from_bits(bits) as u32 };
    let counts = decision.compared.map(as_count).into_iter().filter(|&count| count <= LOOP_TRIPS);
    let count = counts.max().unwrap_or(0);

    let mut rounds = BTreeMap::<usize, Vec<_>>::new();
    for &compare in &graph.compares {
        let instruction = graph.step(compare).expect("compares are steps").instruction;
        rounds.entry(instruction).or_default().push(compare);
    }
    let repeated: Vec<_> = rounds.values().filter_map(|rounds| rounds.get(1).copied()).collect();
    let slice = graph.slice(&repeated, 64, |_| true);
    let bounds = slice.into_iter().filter_map(|node| Some((node, graph.leaf(node)?)));
    let bounds = bounds.filter(|(_, leaf)| !leaf.input.is_system_value()).take(3);
    let assignments = bounds.flat_map(|(node, leaf)| {
        let bits = |trips: u32| if leaf.is_float { (trips as f32).to_bits() } else { trips };
        [count + 2, 4 * count + 70, count + 300]
            .map(|trips| Assignment::from([(node, bits(trips))]))
    });
    assignments.collect()
}
