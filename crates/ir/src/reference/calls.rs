//! Call instructions and inline assembly. What leaves the module is recorded as an event.

use std::collections::BTreeMap;

use smallvec::{ToSmallVec, smallvec};

use super::lane_mask::{has, lanes};
use super::objects::{Owner, Space};
use super::outcome::{Event, ExecResult};
use super::state::WaveState;
use super::step::{Step, WaveValue};
use crate::assembly::AssemblyOperand;
use crate::bits::ones;
use crate::module::Function;
use crate::scalar::{LaneValue, Scalar, Tolerance};

/// What a call goes to.
#[derive(Clone, Copy)]
enum Callee<'a> {
    /// A function that the module defines or declares.
    Named(&'a Function),
    /// A function that the launch supplies, by the name to report.
    Unknown(&'a str),
}

impl<'a> WaveState<'a> {
    pub(super) fn call_instruction(&mut self, step: &Step) -> ExecResult<WaveValue> {
        // A compiled callee treats all its lanes as live, so a call with required helper lanes is
        // unsupported.
        if step.lanes & !self.live != 0 && (self.uses_whole_quads || step.lanes != step.active) {
            return Err(step.unsupported());
        }
        let (mut rest, mut returned) = (step.active & self.live, BTreeMap::new());
        let pointer =
            |lane| step.instruction.is_indirect.then(|| step.scalar(step.operands.len() - 1, lane));
        while let Some(first) = lanes(rest).next() {
            let callers = lanes(rest)
                .filter(|&lane| pointer(lane) == pointer(first))
                .fold(0, |mask, lane| mask | 1 << lane);
            let callee = self.callee(step, pointer(first))?;
            returned.append(&mut self.call_callee(step, callee, callers)?);
            if self.is_at_barrier && callers != step.active & self.live {
                return Err(step.undefined("lanes meet a barrier in different callees"));
            }
            rest &= !callers;
        }
        self.per_lane(step.lanes, |lane| Ok(returned.remove(&lane).unwrap_or_default()))
    }

    fn callee(&self, step: &Step, pointer: Option<Scalar>) -> ExecResult<Callee<'a>> {
        let module = self.reference.module;
        let Some(pointer) = pointer else {
            let named = step.instruction.words.last().and_then(|name| module.callee(name));
            return named.map(Callee::Named).ok_or_else(|| step.unsupported());
        };
        let address = pointer.bits as u64;
        let callee = match (
            pointer.tolerance,
            self.storage.objects.holding(Space::Global.at(address), 0).map(|object| &object.owner),
        ) {
            (Tolerance::Hidden, Some(Owner::Function(name))) => {
                module.callee(name).map(Callee::Named)
            }
            (Tolerance::None, _) => {
                self.launch.outside.callees.get(&address).map(|name| Callee::Unknown(name))
            }
            _ => None,
        };
        callee.ok_or_else(|| step.undefined("a call goes through a pointer to no function"))
    }

    fn call_callee(
        &mut self,
        step: &Step,
        callee: Callee<'a>,
        callers: u64,
    ) -> ExecResult<BTreeMap<usize, LaneValue>> {
        let arguments = || step.operands[..step.instruction.arguments().len()].to_vec();
        match callee {
            Callee::Unknown(name) => self.call_outside(step, name, callers),
            Callee::Named(function)
                if function.unreadable.is_some() && function.is_declaration() =>
            {
                Err(step.unsupported())
            }
            Callee::Named(function)
                if function.unreadable.is_none() && !step.instruction.matches_callee(function) =>
            {
                Err(step.undefined("a call does not match its callee's type or convention"))
            }
            Callee::Named(function) if function.is_declaration() => {
                self.call_outside(step, &function.name, callers)
            }
            Callee::Named(function) if function.is_chained() => Err(step.unsupported()),
            Callee::Named(function) if function.is_whole_wave() => {
                self.call_whole_wave(function, arguments(), callers)
            }
            Callee::Named(function) => self.call(function, arguments(), callers),
        }
    }

    /// Runs a whole-wave function in every lane. Its first argument says which lanes called it.
    pub(super) fn call_whole_wave(
        &mut self,
        function: &'a Function,
        mut arguments: Vec<WaveValue>,
        callers: u64,
    ) -> ExecResult<BTreeMap<usize, LaneValue>> {
        let (all, before) = (self.all_lanes(), (self.covered, self.live, self.killed));
        if let Some(is_active) = arguments.first_mut() {
            *is_active = self.per_lane(all, |lane| Ok(smallvec![has(callers, lane).into()]))?;
        }
        (self.covered, self.live, self.killed) = (all, all, 0);
        let returned = self.call(function, arguments, all);
        (self.covered, self.live, self.killed) = before;
        returned
    }

    /// Records a call to `name`, and returns the result that the launch gives it.
    fn call_outside(
        &mut self,
        step: &Step,
        name: &str,

        callers: u64,
    ) -> ExecResult<BTreeMap<usize, LaneValue>> {
        let (call, launch) = (step.instruction, self.launch);
        let result =
            launch.outside.results.get(&call.span.start).ok_or_else(|| step.unsupported())?;
        let signature =
            self.calls.last().and_then(|caller| self.reference.module.signature(caller, call));
        let signature = signature.ok_or_else(|| step.unsupported())?;
        let mut event = self.event(step, callers);
        for (number, parameter) in signature.parameters.iter().enumerate() {
            let is_scalar = parameter.has("inreg") || signature.is_chained() && number == 2;
            let mut lane_values = passed(step, number, callers, is_scalar);
            if let Some(pointee) = &parameter.attributes.pointee {
                for lane in lanes(callers) {
                    let place = self.locate(step, number, lane, pointee.stored_size())?;
                    lane_values[lane] = self.read(
                        pointee,
                        |offset, _| Some(place.plus(offset)),
                        Some((lane, true)),
                    );
                }
            }
            event.arguments.push(lane_values);
        }
        let receives = |input: &str, axis: usize| {
            let name = format!("{input}.id.{}", ["x", "y", "z"][axis]);
            signature.convention.is_empty()
                && self.is_passed(&name)
                && self.receives(&signature, &name)
        };
        event.group_id = std::array::from_fn(|axis| {
            receives("workgroup", axis).then_some(self.place.group_id[axis])
        });
        event.item_ids = std::array::from_fn(|axis| {
            receives("workitem", axis)
                .then(|| (0..launch.lanes).map(|lane| self.item_id(lane)[axis]).collect())
        });
        self.outcome.events.push(Event { callee: name.into(), ..event });
        if signature.is_chained() {
            (self.live, self.has_chained) = (self.live & !callers, true);
        }
        Ok(lanes(callers).map(|lane| (lane, result.clone())).collect())
    }

    /// An event with no callee or arguments yet.
    fn event(&self, step: &Step, lanes: u64) -> Event {
        Event {
            site: step.instruction.span.start,
            callee: String::new(),
            wave: self.place.number,
            lanes,
            arguments: Vec::new(),
            group_id: [None; 3],
            item_ids: Default::default(),
        }
    }

    pub(super) fn inline_assembly(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let (instruction, launch) = (step.instruction, self.launch);
        let assembly = instruction.assembly.as_ref().ok_or_else(|| step.unsupported())?;
        let (outputs, inputs) = assembly
            .operands
            .split_at(assembly.operands.partition_point(|operand| operand.is_output()));
        let (given, users) =
            (launch.outside.results.get(&instruction.span.start), step.active & self.live);
        if inputs.iter().any(|input| input.needs_registers()) && users != 0 {
            let used = |(number, input): (usize, &AssemblyOperand)| {
                passed(step, number, users, *input == AssemblyOperand::Used { is_scalar: true })
            };
            let arguments = inputs.iter().enumerate().map(used).collect();
            let event = Event { arguments, ..self.event(step, users) };
            match given {
                Some(_) => self.outcome.events.push(event),
                None => self.outcome.unobserved += 1,
            }
        }
        self.per_lane(step.lanes, |lane| {
            let mut value = LaneValue::new();
            for (output, value_type) in outputs.iter().zip(instruction.output_types()) {
                let scalars = value.len()..value.len() + value_type.count();
                match *output {
                    AssemblyOperand::Constant(bits) if value_type.bits() > 1 => {
                        let words = [0, 32].map(|shift| Scalar::from(bits >> shift & ones(32)));
                        value.extend(value_type.of_words(&words));
                    }
                    AssemblyOperand::Copy(from)
                        if instruction
                            .operands
                            .get(from)
                            .is_some_and(|input| input.value_type == *value_type) =>
                    {
                        value.extend_from_slice(step.datum(from, lane));
                    }
                    AssemblyOperand::Defined => value.extend_from_slice(
                        given.and_then(|given| given.get(scalars.clone())).unwrap_or_default(),
                    ),
                    _ => {}
                }
                value.resize(scalars.end, Scalar::UNDEFINED);
            }
            Ok(value)
        })
    }
}

/// An operand as the lanes of `mask` pass it. In SGPRs it is defined only if they agree.
fn passed(step: &Step, operand: usize, mask: u64, is_scalar: bool) -> WaveValue {
    let first = step.datum(operand, mask.trailing_zeros() as usize);
    let is_defined = !is_scalar || lanes(mask).all(|lane| step.datum(operand, lane) == first);
    let value = |lane| {
        if is_defined && has(mask, lane) {
            step.datum(operand, lane).to_smallvec()
        } else {
            LaneValue::new()
        }
    };
    (0..64 - mask.leading_zeros() as usize).map(value).collect()
}
