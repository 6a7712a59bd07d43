//! Calls, blocks and branches, and which lanes each instruction is computed in.

use std::borrow::Cow;
use std::collections::BTreeMap;

use smallvec::{SmallVec, ToSmallVec, smallvec};

use super::frame::{Activation, Frame, Position};
use super::lane_mask::{has, lanes, whole_quads};
use super::meter::Meter;
use super::outcome::{BranchStats, ExecResult, Halt};
use super::state::WaveState;
use super::step::{Step, WaveValue, or_undefined};
use super::{arithmetic, attributes, plain};
use crate::module::{Function, Instruction, Operand, Value};
use crate::requirements::{LaneRequirement, LaneRequirements};
use crate::scalar::{LaneValue, Scalar};
use crate::types::Type;

/// The deepest nesting of calls. A deeper one counts as non-terminating.
const MAX_CALL_DEPTH: usize = 32;

impl<'a> WaveState<'a> {
    /// Runs `function` in the lanes of `callers`, and returns each lane's result. If the wave stops at a
    /// barrier there is none yet, and the same call later goes on from there.
    pub(super) fn call(
        &mut self,
        function: &'a Function,
        arguments: Vec<WaveValue>,
        callers: u64,
    ) -> ExecResult<BTreeMap<usize, LaneValue>> {
        let mut activation = match self.suspended.pop() {
            Some(activation) => activation,
            None => self.activate(function, arguments, callers)?,
        };
        self.storage.aliasing.scopes.extend(activation.scope.take());
        self.calls.push(function);
        while !self.is_at_barrier
            && let Some(position) = self.next_position(function, &mut activation)?
        {
            self.run_block(function, &mut activation, position)?;
        }
        self.calls.pop();
        activation.scope = self.storage.aliasing.scopes.pop();
        if self.is_at_barrier {
            self.suspended.push(activation);
            return Ok(BTreeMap::new());
        }
        self.storage.objects.free_frame(self.calls.len() + 1);
        Ok(activation.returned)
    }

    fn activate(
        &mut self,
        function: &'a Function,
        mut arguments: Vec<WaveValue>,
        callers: u64,
    ) -> ExecResult<Activation<'a>> {
        if let Some(fault) = &function.unreadable {
            return Err(Halt::Unsupported(fault.span.clone(), fault.message.clone()));
        }
        if self.calls.len() == MAX_CALL_DEPTH {
            return Err(Halt::Endless(Vec::new()));
        }
        self.enter(function, &mut arguments, callers)?;
        let requirements = match &self.choices.dead_blocks[..] {
            dead @ [_, ..] if self.calls.is_empty() => {
                Cow::Owned(LaneRequirements::without(function, dead))
            }
            _ => Cow::Borrowed(&self.reference.analysis(function).1),
        };
        Ok(Activation::new(function, requirements, arguments, callers))
    }

    /// Chooses what to run next. A block is entered by taking its phis.
    fn next_position(
        &mut self,
        function: &Function,
        activation: &mut Activation,
    ) -> ExecResult<Option<Position>> {
        if activation.resumes_at.is_some() {
            return Ok(activation.resumes_at.take());
        }
        let Some((_, (block, arrived))) = activation.waiting.pop_first() else { return Ok(None) };
        let (instructions, active) =
            (&function.blocks[block].instructions, arrived & self.running());
        if self.calls.len() == 1 {
            self.was_entered[block] |= active != 0 || block == 0;
        }
        let index =
            instructions.iter().take_while(|instruction| instruction.opcode == "phi").count();
        self.take_phis(
            &instructions[..index],
            &mut activation.frame,
            active,
            &activation.came_from,
        )?;
        Ok(Some(Position { block, index, active }))
    }

    /// Runs the rest of a block, or up to a barrier.
    fn run_block(
        &mut self,
        function: &'a Function,
        activation: &mut Activation,
        Position { block, index, mut active }: Position,
    ) -> ExecResult {
        let Activation { frame, waiting, came_from, returned, resumes_at, .. } = activation;
        for (index, instruction) in
            function.blocks[block].instructions.iter().enumerate().skip(index)
        {
            // The entry block runs even with no active lane, because `init.exec` may enable some.
            if active == 0 && (block != 0 || self.calls.len() > 1 || self.has_chained) {
                break;
            }
            let step = self.gather(instruction, frame, active)?;
            if self.launch.steers {
                self.steer(function, frame, &step);
            }
            let sets_exec = instruction.opcode.starts_with("init.exec");
            match &instruction.opcode[..] {
                "ret" => {
                    let lane_values = self.returned_values(function, &step, &frame.own)?;
                    let value = |lane| (lane, lane_values.get(lane).cloned().unwrap_or_default());
                    returned.extend(lanes(active).map(value));
                }
                "br" | "switch" | "unreachable" => {
                    let flow = &self.reference.analysis(function).0;
                    for (successor, mask) in self.branch(&step)? {
                        waiting
                            .entry(flow.priority(block, successor))
                            .or_insert((successor, 0))
                            .1 |= mask;
                        lanes(mask).for_each(|lane| came_from[lane] = block);
                    }
                }
                _ => {
                    let before = self.live;
                    let lane_values = self.execute(&step)?;
                    if self.is_at_barrier {
                        // A call that holds the barrier is entered again.
                        let index = index + usize::from(instruction.opcode != "call");
                        *resumes_at = Some(Position { block, index, active });
                        break;
                    }
                    if sets_exec && block != 0 && self.live & !before != 0 {
                        return Err(
                            step.undefined("`init.exec` switches lanes on after the first block")
                        );
                    }
                    frame.keep(&step, lane_values);
                }
            }
            active = if sets_exec { self.running() } else { active & self.running() };
        }
        Ok(())
    }

    /// All phis of a block read their operands before any is written.
    fn take_phis(
        &mut self,
        phis: &[Instruction],
        frame: &mut Frame,
        active: u64,
        came_from: &[usize; 64],
    ) -> ExecResult {
        let steps = phis
            .iter()
            .map(|phi| self.gather(phi, frame, active))
            .collect::<ExecResult<Vec<_>>>()?;
        for step in steps {
            let incoming = |lane| {
                step.instruction
                    .blocks
                    .iter()
                    .position(|&block| block == came_from[lane])
                    .ok_or_else(|| step.unsupported())
            };
            let mut lane_values =
                self.per_lane(active, |lane| Ok(step.datum(incoming(lane)?, lane).to_smallvec()))?;
            attributes::apply_flags(&step, &mut lane_values);
            frame.keep(&step, lane_values);
        }
        Ok(())
    }

    /// Works out which lanes compute `instruction`, and reads its operands.
    fn gather<'i>(
        &mut self,
        instruction: &'i Instruction,
        frame: &Frame,
        active: u64,
    ) -> ExecResult<Step<'i>> {
        self.outcome.steps += 1;
        if self.outcome.steps > self.launch.max_steps {
            return Err(Halt::Endless(Vec::new()));
        }
        let need = frame.requirements.need(instruction.result);
        // These read the other lanes of a quad, even those that control flow has disabled.
        let reads_whole_quad = instruction.is_intrinsic
            && (instruction.opcode.starts_with("interp.inreg") || instruction.opcode == "exp");
        let computing = match need {
            LaneRequirement::WholeWave => self.all_lanes(),
            LaneRequirement::StrictQuad => whole_quads(active),
            _ if instruction.calls("lds.param.load") => whole_quads(active),
            _ => active,
        };
        let read = if reads_whole_quad { whole_quads(computing) } else { computing };
        let scalars: usize =
            instruction.operands.iter().map(|operand| operand.value_type.count()).sum();
        self.storage.work +=
            Meter::INSTRUCTION + Meter::SCALAR * scalars as u64 * u64::from(read.count_ones());
        let has_inputs = self.with_inputs();
        let mut operands = Vec::with_capacity(instruction.operands.len());
        for operand in &instruction.operands {
            let Some(local) = operand.local() else {
                let constant = self.constant(operand)?;
                let everywhere = if instruction.names("GenISA") { self.all_lanes() } else { read };
                operands.push(self.per_lane(everywhere, |_| Ok(LaneValue::from_slice(&constant)))?);
                continue;
            };
            let (own, wide, count) =
                (&frame.own[local], &frame.wide[local], operand.value_type.count());
            // A strict region cannot rely on helper lanes having computed a value that nothing
            // requires of them.
            let may_skip_helpers = need > LaneRequirement::WholeQuad
                && frame.requirements.need(Some(local)) == LaneRequirement::Live
                && !instruction.calls("set.inactive");
            let holders = if may_skip_helpers { active & self.live } else { active };
            let value = |lane: usize| match frame.is_shared.get(local) {
                Some(&is_shared) => own.get(lane).filter(|_| is_shared || has(has_inputs, lane)),
                None if has(active, lane) && need <= LaneRequirement::WholeQuad => own.get(lane),
                None if has(active & self.live, lane) => own.get(lane),
                None => wide
                    .get(lane)
                    .filter(|value| !value.is_empty())
                    .or(own.get(lane).filter(|_| has(holders, lane))),
            };
            operands.push(self.per_lane(read, |lane| Ok(or_undefined(value(lane), count)))?);
        }
        Ok(Step { instruction, operands, active, lanes: computing, need, participants: None })
    }

    pub(crate) fn constant(&mut self, operand: &Operand) -> ExecResult<LaneValue> {
        let mut all = |operands: &[Operand]| {
            operands.iter().map(|operand| self.constant(operand)).collect::<ExecResult<Vec<_>>>()
        };
        Ok(match &operand.value {
            Value::Splat(scalar) => smallvec![*scalar; operand.value_type.count()],
            Value::Elements(elements) => elements.clone(),
            Value::Aggregate(members) => all(members)?.into_iter().flatten().collect(),
            Value::Expression(expression) => {
                let values = all(&expression.operands)?;
                plain::compute(expression, &Vec::from_iter(values.iter().map(LaneValue::as_slice)))?
            }
            Value::Global(name) => smallvec![self.address_of(name, operand)?],
            Value::Local(_) => smallvec![Scalar::UNDEFINED; operand.value_type.count()],
        })
    }

    /// Runs a terminator, and returns each successor with the lanes that go there.
    pub(crate) fn branch(&mut self, step: &Step) -> ExecResult<Vec<(usize, u64)>> {
        let Instruction { blocks, operands, span, opcode, .. } = step.instruction;
        let mut masks = vec![0; blocks.len()];
        for lane in lanes(step.active) {
            let taken = match step.scalar(0, lane).exact() {
                _ if operands.is_empty() => Some(0).filter(|_| !blocks.is_empty()),
                Some(condition) if opcode == "br" => Some(usize::from(condition == 0)),
                Some(value) => Some(
                    (1..operands.len())
                        .find(|&case| operands[case].constant() == Some(value))
                        .unwrap_or(0),
                ),
                None => None,
            };
            match taken {
                Some(taken) => masks[taken] |= 1 << lane,
                None if has(self.live, lane) => {
                    return Err(step.undefined(if blocks.is_empty() {
                        "a lane reaches `unreachable`"
                    } else {
                        "a branch depends on an undefined value"
                    }));
                }
                None => self.lose_helper(lane),
            }
        }
        if blocks.len() > 1 {
            let taken: Vec<_> =
                (0..masks.len()).filter(|&successor| masks[successor] & self.live != 0).collect();
            let record = self.outcome.branches.entry(span.start).or_insert(BranchStats {
                successors: blocks.len().min(64),
                taken_uniformly: 0,
                has_diverged: false,
            });
            record.taken_uniformly |= if let [only] = taken[..] { 1 << only.min(63) } else { 0 };
            record.has_diverged |= taken.len() > 1;
            if taken.len() > 1
                && step
                    .instruction
                    .annotations
                    .as_ref()
                    .is_some_and(|annotations| annotations.is_uniform)
            {
                self.note_possible_ub(span, "a branch that is marked as uniform diverges");
            }
        }
        Ok(blocks.iter().copied().zip(masks).filter(|&(_, mask)| mask != 0).collect())
    }

    /// Removes a helper lane that branched on an undefined value.
    pub(super) fn lose_helper(&mut self, lane: usize) {
        self.killed |= 1 << lane;
        self.outcome.lost_a_helper = true;
    }

    pub(crate) fn execute(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let mut lane_values = self.execute_annotated(step)?;
        attributes::apply_flags(step, &mut lane_values);
        if let Some(violation) = self.storage.aliasing.violation.take() {
            self.note_possible_ub(&step.instruction.span, violation);
        }
        if let Some(races) = &mut self.storage.races {
            if races.is_order_dependent {
                return Err(step.undefined("the result depends on the order in which waves run"));
            }
            if std::mem::take(&mut races.relies_on_unfenced) {
                races.has_races = true;
                self.note_possible_ub(
                    &step.instruction.span,
                    "waves share memory across a barrier that lacks a fence",
                );
            }
        }
        Ok(lane_values)
    }

    /// Runs an instruction, ignoring its attributes and metadata.
    pub(super) fn operation(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let instruction = step.instruction;
        match &instruction.opcode[..] {
            "call" => return self.call_instruction(step),
            "asm" => return self.inline_assembly(step),
            _ => {}
        }
        if let Some(lane_values) =
            self.integer_operation(step).or_else(|| self.ieee_operation(step))
        {
            return lane_values;
        }
        self.log_order(step);
        let families = [
            Self::mask_operation,
            Self::cross_lane_operation,
            Self::implicit_input,
            Self::memory_operation,
            Self::synchronization,
            Self::bulk_operation,
            Self::matrix_operation,
            Self::buffer_operation,
            Self::image_operation,
            Self::pixel_operation,
            Self::intel_operation,
        ];
        if let Some(lane_values) = families.into_iter().find_map(|family| family(self, step)) {
            return lane_values;
        }
        // These run on the scalar unit, so their operand must be the same in every lane.
        let is_scalar =
            ["s.wqm", "s.quadmask", "s.bitreplicate"].iter().any(|name| instruction.calls(name));
        if is_scalar && step.uniform(0, step.lanes).is_none() {
            return self.per_lane(0, |_| Ok(LaneValue::new()));
        }
        self.per_distinct_lane(step, |lane| {
            let operands: SmallVec<[_; 4]> =
                (0..step.operands.len()).map(|operand| step.datum(operand, lane)).collect();
            match plain::compute(instruction, &operands) {
                Err(Halt::Undefined(..)) if !has(self.live & step.active, lane) => {
                    Ok(LaneValue::new())
                }
                result => result,
            }
        })
    }

    /// A fast path for common scalar integer instructions, which skips the handling of vectors and
    /// structures.
    fn integer_operation(&self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let Instruction { opcode, operands, .. } = step.instruction;
        let Type::Int(width) = operands.first()?.value_type else { return None };
        let is_common = matches!(
            &opcode[..],
            "add" | "sub" | "mul" | "and" | "or" | "xor" | "shl" | "lshr" | "icmp"
        );
        let in_lane = |lane| {
            arithmetic::compute(step.instruction, width, &[0, 1].map(|at| step.scalar(at, lane)))
        };
        (is_common && !step.instruction.is_intrinsic)
            .then(|| self.per_distinct_lane(step, |lane| Ok(LaneValue::from_buf([in_lane(lane)?]))))
    }
}
