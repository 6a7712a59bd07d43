//! Calls, blocks and branches, and which lanes each instruction is computed in.

use smallvec::{SmallVec, ToSmallVec, smallvec};
use std::collections::BTreeMap;

use super::{
    ExecResult, Halt, WaveState, WaveValue, arithmetic, attributes, has, lanes, plain, whole_quads,
};
use crate::modes::{LaneRequirement, LaneRequirements};
use crate::module::{Instruction, Operand, Value};
use crate::scalar::LaneValue;
use crate::{Function, Scalar, Type};

/// The deepest calls.
const DEPTH: usize = 32;

/// One instruction, with its operands' values.
pub(crate) struct Step<'a> {
    pub instruction: &'a Instruction,
    /// For each operand.
    pub operands: Vec<WaveValue>,
    /// The lanes that control flow has brought here.
    pub active: u64,
    /// The lanes that compute it: those, or more in a strict region.
    pub lanes: u64,
    pub need: LaneRequirement,
    /// Under a real mask, the lanes that take part in a cross-lane operation.
    pub participants: Option<u64>,
}

impl Step<'_> {
    /// The first scalar of an operand.
    pub(crate) fn scalar(&self, operand: usize, lane: usize) -> Scalar {
        self.datum(operand, lane).first().copied().unwrap_or(Scalar::UNDEFINED)
    }

    pub(crate) fn datum(&self, operand: usize, lane: usize) -> &[Scalar] {
        self.operands.get(operand).and_then(|row| row.get(lane)).map_or(&[], LaneValue::as_slice)
    }

    /// Whether a kill, a demotion or a discard leaves a lane alive.
    pub(crate) fn keeps(&self, lane: usize) -> Option<bool> {
        Some((self.scalar(0, lane).exact()? != 0) != self.instruction.calls("GenISA.discard"))
    }

    /// An operand that must be a constant.
    pub(super) fn immediate(&self, operand: usize) -> ExecResult<u32> {
        let constant = self.instruction.operands.get(operand).and_then(Operand::constant);
        constant.map(|bits| bits as u32).ok_or_else(|| self.unsupported())
    }

    /// An operand that must be the same in these lanes.
    pub(super) fn uniform(&self, operand: usize, mask: u64) -> Option<u128> {
        let first = self.scalar(operand, lanes(mask).next()?).exact()?;
        lanes(mask).all(|lane| self.scalar(operand, lane).exact() == Some(first)).then_some(first)
    }

    pub(crate) fn undefined(&self, cause: &'static str) -> Halt {
        Halt::Undefined(self.instruction.span.clone(), cause)
    }

    pub(crate) fn unsupported(&self) -> Halt {
        plain::unsupported(self.instruction)
    }
}

/// The values of one call.
struct Frame<'a> {
    modes: &'a LaneRequirements,
    /// Each lane's own, from the last time that it came to the definition.
    own: Vec<WaveValue>,
    /// Those of a strict region, which other lanes may have computed since.
    wide: Vec<WaveValue>,
    /// For each parameter, whether it is in SGPRs, where every lane sees it.
    is_shared: Vec<bool>,
}

impl<'a> WaveState<'a> {
    pub(super) fn call(
        &mut self,
        function: &'a Function,
        mut arguments: Vec<WaveValue>,
        callers: u64,
    ) -> ExecResult<BTreeMap<usize, LaneValue>> {
        if let Some(fault) = &function.unreadable {
            return Err(Halt::Unsupported(fault.span.clone(), fault.message.clone()));
        }
        if self.calls.len() == DEPTH {
            return Err(Halt::Endless(Vec::new()));
        }
        self.enter(function, &mut arguments, callers)?;
        self.calls.push(function);
        let is_outermost = self.calls.len() == 1;
        let (flow, modes) = self.reference.analysis(function);
        let dead = Some(&self.choices.dead_blocks).filter(|it| is_outermost && !it.is_empty());
        let relaxed = dead.map(|dead| LaneRequirements::without(function, dead));
        let modes = relaxed.as_ref().unwrap_or(modes);
        let empty = vec![WaveValue::new(); function.definitions.len()];
        let is_shared = function.parameters.iter().map(|it| function.is_shared(it)).collect();
        let mut frame = Frame { modes, is_shared, own: empty.clone(), wide: empty };
        frame
            .own
            .iter_mut()
            .zip(arguments)
            .take(function.parameters.len())
            .for_each(|(own, argument)| *own = argument);
        let (mut waiting, mut came_from, mut returned) =
            (BTreeMap::from([((0, 0), (0, callers))]), [0; 64], BTreeMap::new());
        let mut is_first = is_outermost;
        while let Some((_, (block, arrived))) = waiting.pop_first() {
            let instructions = &function.blocks[block].instructions;
            let mut active = arrived & self.running();
            if is_outermost {
                self.was_entered[block] |= active != 0 || is_first;
            }
            let phis = instructions.iter().take_while(|it| it.opcode == "phi").count();
            self.take_phis(&instructions[..phis], &mut frame, active, &came_from)?;
            for instruction in &instructions[phis..] {
                // With no lane launched, the first block may still switch some on.
                if active == 0 && !is_first {
                    break;
                }
                let step = self.gather(instruction, &frame, active)?;
                match &instruction.opcode[..] {
                    "ret" => {
                        let row = self.returned_values(function, &step, &frame.own)?;
                        let value = |lane| (lane, row.get(lane).cloned().unwrap_or_default());
                        returned.extend(lanes(active).map(value));
                    }
                    "br" | "switch" | "unreachable" => {
                        for (successor, mask) in self.branch(&step)? {
                            waiting
                                .entry(flow.priority(block, successor))
                                .or_insert((successor, 0))
                                .1 |= mask;
                            lanes(mask).for_each(|lane| came_from[lane] = block);
                        }
                    }
                    name if name.starts_with("init.exec") && block != 0 => {
                        let before = self.live;
                        self.execute(&step)?;
                        if self.live & !before != 0 {
                            return Err(step
                                .undefined("`init.exec` switches lanes on after the first block"));
                        }
                    }
                    _ => {
                        let row = self.execute(&step)?;
                        frame.keep(&step, row);
                    }
                }
                active = if instruction.opcode.starts_with("init.exec") {
                    self.running()
                } else {
                    active & self.running()
                };
            }
            is_first = false;
        }
        self.storage.objects.free_frame(self.calls.len());
        self.storage.aliasing.scopes.pop();
        self.calls.pop();
        Ok(returned)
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
            let mut row =
                self.row(active, |lane| Ok(step.datum(incoming(lane)?, lane).to_smallvec()))?;
            attributes::apply_flags(&step, &mut row);
            frame.keep(&step, row);
        }
        Ok(())
    }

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
        let need = frame.modes.need(instruction.result);
        // These look at the other lanes of a quad, whether or not control flow has them here.
        let looks_around = instruction.is_intrinsic
            && (instruction.opcode.starts_with("interp.inreg") || instruction.opcode == "exp");
        let computing = match need {
            LaneRequirement::WholeWave => self.all_lanes(),
            LaneRequirement::StrictQuad => whole_quads(active),
            _ if instruction.calls("lds.param.load") => whole_quads(active),
            _ => active,
        };
        let read = if looks_around { whole_quads(computing) } else { computing };
        let has_inputs = self.with_inputs();
        let mut operands = Vec::with_capacity(instruction.operands.len());
        for operand in &instruction.operands {
            let Some(local) = operand.local() else {
                let constant = self.constant(operand)?;
                let everywhere = if instruction.names("GenISA") { self.all_lanes() } else { read };
                operands.push(self.row(everywhere, |_| Ok(constant.clone()))?);
                continue;
            };
            let (own, wide, count) =
                (&frame.own[local], &frame.wide[local], operand.value_type.count());
            // Helpers that nothing needs on the way to a phi may never have run it.
            let is_unrun = need > LaneRequirement::WholeQuad
                && frame.modes.need(Some(local)) == LaneRequirement::Open
                && !instruction.calls("set.inactive");
            let holders = if is_unrun { active & self.live } else { active };
            let value = |lane: usize| match frame.is_shared.get(local) {
                Some(&is_shared) => own.get(lane).filter(|_| is_shared || has(has_inputs, lane)),
                None if has(active, lane) && need <= LaneRequirement::WholeQuad => own.get(lane),
                None if has(active & self.live, lane) => own.get(lane),
                None => wide
                    .get(lane)
                    .filter(|it| !it.is_empty())
                    .or(own.get(lane).filter(|_| has(holders, lane))),
            };
            operands.push(self.row(read, |lane| Ok(or_undefined(value(lane), count)))?);
        }
        Ok(Step { instruction, operands, active, lanes: computing, need, participants: None })
    }

    pub(crate) fn constant(&mut self, operand: &Operand) -> ExecResult<LaneValue> {
        let mut all = |operands: &[Operand]| {
            operands.iter().map(|it| self.constant(it)).collect::<ExecResult<Vec<_>>>()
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

    /// The lanes that go to each successor.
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
            let taken: Vec<_> = (0..masks.len()).filter(|&it| masks[it] & self.live != 0).collect();
            let record =
                self.outcome.branches.entry(span.start).or_insert((0, blocks.len().min(64), false));
            record.0 |= if let [only] = taken[..] { 1 << only.min(63) } else { 0 };
            record.2 |= taken.len() > 1;
            if taken.len() > 1
                && step.instruction.annotations.as_ref().is_some_and(|it| it.is_uniform)
            {
                self.possible_ub(span, "a branch that is marked as uniform diverges");
            }
        }
        Ok(blocks.iter().copied().zip(masks).filter(|it| it.1 != 0).collect())
    }

    pub(super) fn lose_helper(&mut self, lane: usize) {
        self.killed |= 1 << lane;
        self.outcome.lost_a_helper = true;
    }

    pub(crate) fn execute(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let mut row = self.execute_annotated(step)?;
        attributes::apply_flags(step, &mut row);
        if let Some(violation) = self.storage.aliasing.violation.take() {
            self.possible_ub(&step.instruction.span, violation);
        }
        Ok(row)
    }

    /// What an instruction does, whatever its attributes say.
    pub(super) fn operation(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let instruction = step.instruction;
        if instruction.opcode == "call" {
            let callee = self
                .reference
                .module
                .functions
                .iter()
                .find(|it| instruction.words.last() == Some(&it.name));
            // Compiled callees know nothing of helpers.
            let callee = callee.filter(|_| {
                step.lanes & !self.live == 0 || !self.uses_whole_quads && step.lanes == step.active
            });
            let callee = callee.ok_or_else(|| step.unsupported())?;
            if !instruction.matches_callee(callee) {
                return Err(step.undefined("a call does not match its callee's type or convention"));
            }
            let mut returned = self.call(callee, step.operands.clone(), step.active & self.live)?;
            return self.row(step.lanes, |lane| Ok(returned.remove(&lane).unwrap_or_default()));
        }
        if let Some(row) = self.integer_operation(step) {
            return row;
        }
        let families = [
            Self::mask_operation,
            Self::cross_lane_operation,
            Self::implicit_input,
            Self::memory_operation,
            Self::buffer_operation,
            Self::image_operation,
            Self::pixel_operation,
            Self::intel_operation,
        ];
        if let Some(row) = families.into_iter().find_map(|family| family(self, step)) {
            return row;
        }
        // These run on the scalar unit, so their operand must be the same in every lane.
        let is_scalar =
            ["s.wqm", "s.quadmask", "s.bitreplicate"].iter().any(|it| instruction.calls(it));
        let is_defined = !is_scalar || step.uniform(0, step.lanes).is_some();
        self.row(if is_defined { step.lanes } else { 0 }, |lane| {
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

    /// The commonest instructions need none of the general handling of vectors and structures.
    fn integer_operation(&self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let Instruction { opcode, operands, .. } = step.instruction;
        let Type::Int(width) = operands.first()?.value_type else { return None };
        let is_total = matches!(
            &opcode[..],
            "add" | "sub" | "mul" | "and" | "or" | "xor" | "shl" | "lshr" | "icmp"
        );
        let in_lane = |lane| {
            arithmetic::compute(step.instruction, width, &[0, 1].map(|at| step.scalar(at, lane)))
        };
        (is_total && !step.instruction.is_intrinsic)
            .then(|| self.row(step.lanes, |lane| Ok(LaneValue::from_buf([in_lane(lane)?]))))
    }
}

impl Frame<'_> {
    fn keep(&mut self, step: &Step, row: WaveValue) {
        let Some(result) = step.instruction.result else { return };
        if step.need > LaneRequirement::WholeQuad || step.lanes != step.active {
            self.wide[result].clone_from(&row);
        }
        let own = &mut self.own[result];
        if own.is_empty() && step.lanes == step.active {
            *own = row;
            return;
        }
        own.resize_with(own.len().max(row.len()), LaneValue::new);
        for (lane, value) in row.into_iter().enumerate().filter(|it| has(step.active, it.0)) {
            own[lane] = value;
        }
    }
}

/// A value of `count` scalars, which are undefined if a lane has none.
pub(crate) fn or_undefined(value: Option<&LaneValue>, count: usize) -> LaneValue {
    match value.filter(|it| it.len() == count) {
        Some(value) => LaneValue::from_slice(value),
        None => LaneValue::from_elem(Scalar::UNDEFINED, count),
    }
}
