//! Runs IR under a policy's execution masks. Each value has a register, and an inactive lane keeps
//! its old contents. The reference interpreter computes the operations; the masks and registers are
//! modelled here.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_memory::AddressSpace;

use super::plan::MaskPlan;
use super::rules::{ExecMode, Policy, PolicyRule};
use crate::module::Instruction;
use crate::reference::lane_mask::{has, lanes, whole_quads};
use crate::reference::launch::{Choices, Launch};
use crate::reference::outcome::{ExecResult, Halt, InexactStore, Outcome};
use crate::reference::state::{Reference, WaveState};
use crate::reference::step::{Step, WaveValue, or_undefined};
use crate::requirements::LaneRequirement;
use crate::scalar::{LaneValue, Scalar, Tolerance};
use crate::types::Type;

/// The word that is stored to memory in place of an uninitialised register's contents.
pub const GARBAGE: u32 = 0xbaad_f00d;

/// One execution of one instruction.
#[derive(Clone, Debug)]
pub struct ExecutedInstruction {
    /// The instruction's byte range in the file.
    pub span: Range<usize>,
    /// The lanes that executed the instruction.
    pub exec: u64,
    /// The lanes that were live afterwards.
    pub live: u64,
    /// The result's element type, and its first element in each lane afterwards.
    pub register: Option<(Type, Vec<Scalar>)>,
}

/// What a wave did under a policy.
pub struct PolicyRun {
    /// The results, in the same form as the reference interpreter's.
    pub outcome: Result<Outcome, Halt>,
    /// The executed instructions, if logging was requested.
    pub log: Vec<ExecutedInstruction>,
}

pub(super) struct PolicyInterpreter<'a> {
    pub plan: &'a MaskPlan<'a>,
    /// Here `wave.live` is the live mask that the compiled code would maintain.
    pub wave: WaveState<'a>,
    /// Indexed by value number.
    registers: Vec<WaveValue>,
    /// Separate registers for strict regions, so that they do not clobber inactive lanes.
    strict_registers: Vec<WaveValue>,
    /// The block that each lane last branched from.
    came_from: [usize; 64],
    /// For each block, the predecessor from which lanes arrived last.
    last_to_come: Vec<usize>,
    log: Option<Vec<ExecutedInstruction>>,
}

impl MaskPlan<'_> {
    /// Runs the function on one wave. `memory` must be writable, and receives the stores.
    pub fn run(
        &self,
        reference: &Reference,
        launch: &Launch,
        memory: &AddressSpace,
        logs: bool,
    ) -> PolicyRun {
        let (choices, values) = (Choices::default(), self.function.definitions.len());
        let mut machine = PolicyInterpreter {
            plan: self,
            wave: WaveState::new(reference, self.function, launch, &choices, memory),
            registers: vec![WaveValue::new(); values],
            strict_registers: vec![WaveValue::new(); values],
            came_from: [0; 64],
            last_to_come: vec![0; self.function.blocks.len()],
            log: logs.then(Vec::new),
        };
        machine.wave.calls.push(self.function);
        machine.wave.ignore_races();
        machine.wave.uses_whole_quads = false;
        let outcome = machine.run().map(|returned| machine.wave.finish(returned));
        let garbage = outcome
            .iter()
            .flat_map(|outcome| &outcome.inexact_memory)
            .filter(|run| run.value.tolerance == Tolerance::Undefined);
        for &InexactStore { address, size, .. } in garbage {
            memory
                .write(address, &GARBAGE.to_le_bytes().repeat(4)[..size])
                .expect("it was stored to");
        }
        PolicyRun { outcome, log: machine.log.unwrap_or_default() }
    }
}

impl<'a> PolicyInterpreter<'a> {
    fn run(&mut self) -> ExecResult<BTreeMap<usize, LaneValue>> {
        let (plan, launched) = (self.plan, self.wave.with_inputs());
        self.preset();
        // `waiting` maps a `BlockOrder` priority to a block and the lanes that wait to run it.
        let (mut waiting, mut returned) =
            (BTreeMap::from([((0, 0), (0, launched))]), BTreeMap::new());
        while let Some((_, (block, mut arrived))) = waiting.pop_first() {
            let sites = plan.sites.in_block(block);
            let body = sites
                .clone()
                .find(|&site| plan.sites.all[site].opcode != "phi")
                .unwrap_or(sites.end);
            self.begin_block();
            self.take_phis(block, sites.start..body, arrived & self.running())?;
            for site in body..sites.end {
                let present = arrived & self.running();
                if present == 0 && block != 0 {
                    break;
                }
                let step = self.gather(site, present)?;
                match &step.instruction.opcode[..] {
                    "ret" => returned
                        .extend(lanes(step.active).map(|lane| (lane, step.datum(0, lane).into()))),
                    _ if step.instruction.is_terminator() => {
                        for (successor, mask) in self.wave.branch(&step)? {
                            waiting
                                .entry(plan.graph.flow.priority(block, successor))
                                .or_insert((successor, 0))
                                .1 |= mask;
                            lanes(mask).for_each(|lane| self.came_from[lane] = block);
                            self.last_to_come[successor] = block;
                        }
                    }
                    name if name.starts_with("init.exec") => {
                        self.wave.replace_coverage(&step)?;
                        self.preset();
                        arrived = self.wave.with_inputs();
                    }
                    _ => {
                        let lane_values = self.execute(site, &step)?;
                        self.write(site, &step, lane_values);
                    }
                }
                self.record(site, &step);
            }
        }
        Ok(returned)
    }

    /// Initialises the registers of the parameters, and of the phis that start as zero.
    fn preset(&mut self) {
        let (function, launch) = (self.plan.function, self.wave.launch);
        for (number, parameter) in function.parameters.iter().enumerate() {
            let filled =
                if function.is_shared(parameter) { u64::MAX } else { self.wave.with_inputs() };
            let argument = launch.arguments[number].iter().enumerate();
            self.registers[number] = argument
                .map(
                    |(lane, value)| {
                        if has(filled, lane) { value.clone() } else { LaneValue::new() }
                    },
                )
                .collect();
        }
        for (site, _) in self
            .plan
            .sites
            .all
            .iter()
            .zip(&self.plan.decisions)
            .filter(|(_, decision)| decision.is_zeroed)
        {
            let zero = LaneValue::from_elem(0u32.into(), site.explicit_type.count());
            site.result
                .into_iter()
                .for_each(|result| self.registers[result] = vec![zero.clone(); launch.lanes]);
        }
    }

    /// The lanes that can still run outside strict regions: the live lanes and their helpers.
    fn running(&self) -> u64 {
        let WaveState { live, killed, is_pixel, .. } = self.wave;
        !killed
            & match self.plan.policy {
                _ if !is_pixel => live,
                Policy::Amd => whole_quads(live),
                // Intel's wave leaves early only when all of it is discarded.
                _ if live == 0 => 0,
                _ => u64::MAX,
            }
    }

    /// Without `DemoteTracking`, each block forgets the earlier demotes.
    fn begin_block(&mut self) {
        if !self.plan.follows(PolicyRule::DemoteTracking) {
            self.wave.live = self.wave.covered & !self.wave.killed;
        }
    }

    /// All phis of a block read their operands before any is written.
    fn take_phis(&mut self, block: usize, sites: Range<usize>, present: u64) -> ExecResult {
        let steps =
            sites.clone().map(|site| self.gather(site, present)).collect::<ExecResult<Vec<_>>>()?;
        for (site, step) in sites.zip(steps) {
            // An `i1` is a lane mask in SGPRs. Unless it is merged lane by lane, the last
            // predecessor to run overwrites all of it.
            let is_copied_whole = step.instruction.explicit_type == Type::Int(1)
                && !self.plan.follows(PolicyRule::LaneMaskMerge);
            let incoming = |lane: usize| {
                let from =
                    if is_copied_whole { self.last_to_come[block] } else { self.came_from[lane] };
                let operand =
                    step.instruction.blocks.iter().position(|&predecessor| predecessor == from);
                Ok(step.datum(operand.ok_or_else(|| step.unsupported())?, lane).into())
            };
            let lane_values = self.wave.per_lane(step.active, incoming)?;
            self.write(site, &step, lane_values);
            self.record(site, &step);
        }
        Ok(())
    }

    /// Computes the instruction's execution mask, and reads its operands' registers. `present` has
    /// the lanes that control flow brought here, helpers included.
    fn gather(&mut self, site: usize, present: u64) -> ExecResult<Step<'a>> {
        self.wave.outcome.steps += 1;
        if self.wave.outcome.steps > 2 * self.wave.launch.max_steps {
            return Err(Halt::Endless(Vec::new()));
        }
        let (instruction, decision) = (self.plan.sites.all[site], &self.plan.decisions[site]);
        let active = if decision.mode.has_helpers() { present } else { present & self.wave.live };
        let exec = match decision.strict.unwrap_or(decision.mode) {
            ExecMode::WholeWave | ExecMode::NoMask => self.wave.all_lanes(),
            ExecMode::Predicated => self.wave.with_inputs(),
            ExecMode::StrictQuad => whole_quads(active),
            _ if instruction.calls("lds.param.load") => whole_quads(active),
            _ => active,
        };
        // A wave-wide result comes from the scalar unit, which runs even if EXEC is empty.
        let computing = if instruction.is_wave_wide() { exec | present } else { exec };
        let is_strict = decision.strict.is_some() || instruction.exports_pair();
        let read = self.lanes_read(instruction, computing);
        let mut operands = Vec::with_capacity(instruction.operands.len());
        for operand in &instruction.operands {
            operands.push(match operand.local() {
                Some(value) => {
                    let strict = Some(&self.strict_registers[value])
                        .filter(|register| is_strict && !register.is_empty());
                    let register = |lane| {
                        strict.filter(|_| !has(active, lane)).unwrap_or(&self.registers[value])
                    };
                    self.wave.per_lane(read, |lane| {
                        Ok(or_undefined(register(lane).get(lane), operand.value_type.count()))
                    })?
                }
                None => {
                    let constant = self.wave.constant(operand)?;
                    self.wave.per_lane(read, |_| Ok(constant.clone()))?
                }
            });
        }
        Ok(Step {
            instruction,
            operands,
            active,
            lanes: computing,
            need: LaneRequirement::Live,
            // With helper-lane mode 2, helpers in a strict region receive the result but do not
            // contribute to it.
            participants: Some(
                if decision.strict.is_some() && instruction.helper_mode() == Some(2) {
                    active
                } else {
                    exec
                },
            ),
        })
    }

    /// The lanes whose operands `instruction` reads. Intrinsics may read inactive lanes.
    fn lanes_read(&self, instruction: &Instruction, exec: u64) -> u64 {
        match &instruction.opcode[..] {
            _ if !instruction.is_intrinsic => exec,
            "GenISA.simdShuffleDown" if !self.plan.follows(PolicyRule::ShuffleDown) => exec,
            "GenISA.simdShuffleDown" | "GenISA.WaveShuffleIndex" => u64::MAX,
            _ => whole_quads(exec),
        }
    }

    fn write(&mut self, site: usize, step: &Step, mut lane_values: WaveValue) {
        let Some(value) = step.instruction.result else { return };
        lane_values.resize_with(self.wave.launch.lanes, LaneValue::new);
        let (plan, mut written) = (self.plan, step.lanes);
        if plan.decisions[site].strict.is_some() {
            self.strict_registers[value].clone_from(&lane_values);
            written = step.active;
        }
        // A write to an SGPR or a lane mask also changes inactive lanes, unless the compiler
        // preserves the value for lanes that have left a loop.
        let is_kept = plan.uniformity.leaves_loop[value] && plan.follows(PolicyRule::LaneMaskMerge);
        let is_mask = plan.policy == Policy::Amd
            && step.instruction.result_type() == Some(&Type::Int(1))
            && step.instruction.opcode != "phi"
            && lane_values.iter().all(|value| value.len() <= 1);
        // What the lanes outside `written` receive, if they change at all.
        let elsewhere = match lanes(step.lanes).next() {
            _ if is_kept => None,
            Some(first) if plan.uniformity.is_uniform(value) => Some(lane_values[first].clone()),
            _ => is_mask.then(|| LaneValue::from_buf([false.into()])),
        };
        let register = &mut self.registers[value];
        register.resize_with(lane_values.len(), LaneValue::new);
        for (lane, (held, new)) in register.iter_mut().zip(lane_values).enumerate() {
            match &elsewhere {
                _ if has(written, lane) => *held = new,
                Some(other) => *held = LaneValue::from_slice(other),
                None => {}
            }
        }
    }

    fn record(&mut self, site: usize, step: &Step) {
        let Some(log) = &mut self.log else { return };
        let file = if self.plan.decisions[site].strict.is_some() {
            &self.strict_registers
        } else {
            &self.registers
        };
        let register = step.instruction.result.zip(step.instruction.result_type()).map(
            |(value, value_type)| {
                let firsts = file[value]
                    .iter()
                    .map(|value| value.first().copied().unwrap_or(Scalar::UNDEFINED));
                (value_type.element().clone(), firsts.collect())
            },
        );
        let mut exec = step.participants.unwrap_or(step.lanes);
        if self.plan.decisions[site].mode == ExecMode::Once {
            // Keeps only the lowest lane.
            exec &= exec.wrapping_neg();
        }
        log.push(ExecutedInstruction {
            span: step.instruction.span.clone(),
            exec,
            live: self.wave.live,
            register,
        });
    }
}
