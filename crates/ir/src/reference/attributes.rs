//! Applies attributes and metadata to values and calls.

use super::aliasing::CallScope;
use super::lane_mask::{has, lanes};
use super::objects::{Address, Owner, Space};
use super::outcome::{ExecResult, Halt};
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::{float, pointer};
use crate::attributes::{Attributes, Effects};
use crate::module::{Function, Parameter};
use crate::scalar::{LaneValue, Scalar, Tolerance};
use crate::types::Type;

impl WaveState<'_> {
    /// Records that the IR may be undefined on this input, so that a mismatch would prove nothing.
    /// The first cause is kept.
    pub(super) fn note_possible_ub(&mut self, span: &std::ops::Range<usize>, cause: &'static str) {
        self.outcome.possible_ub.get_or_insert_with(|| (span.clone(), cause));
    }

    /// Replaces the values that violate `attributes` with poison. With `noundef`, a violation in a
    /// live lane of `mask` is undefined behaviour.
    pub(super) fn restrict(
        &mut self,
        attributes: &Attributes,
        value_type: &Type,
        lane_values: &mut [LaneValue],
        mask: u64,
        span: &std::ops::Range<usize>,
    ) -> ExecResult {
        let is_noundef = attributes.has("noundef") || attributes.dereferenceable > 0;
        if !is_noundef && !attributes.restricts_values() {
            return Ok(());
        }
        let leaves = value_type.leaves();
        let elements =
            Vec::from_iter(leaves.iter().flat_map(|(leaf, _)| vec![leaf.element(); leaf.count()]));
        for (lane, datum) in lane_values.iter_mut().enumerate() {
            let must_be_defined = is_noundef && has(mask & self.live, lane);
            if must_be_defined && datum.len() < elements.len() {
                self.note_possible_ub(span, "a `noundef` value may be undefined");
            }
            for (scalar, element) in datum.iter_mut().zip(&elements) {
                if scalar.tolerance == Tolerance::Undefined {
                    if must_be_defined {
                        self.note_possible_ub(span, "a `noundef` value may be undefined");
                    }
                } else if !attributes.admits(element, *scalar) {
                    if must_be_defined {
                        let cause = "a `noundef` value breaks its other attributes";
                        return Err(Halt::Undefined(span.clone(), cause));
                    }
                    *scalar = Scalar::UNDEFINED;
                } else if must_be_defined
                    && !self.is_dereferenceable(attributes, element, *scalar, lane)
                {
                    self.note_possible_ub(span, "a `dereferenceable` pointer leads to fewer bytes");
                }
            }
        }
        Ok(())
    }

    fn is_dereferenceable(
        &self,
        attributes: &Attributes,
        element: &Type,
        pointer: Scalar,
        lane: usize,
    ) -> bool {
        let size = attributes.dereferenceable;
        size == 0
            || pointer.bits == 0 && attributes.has("dereferenceable_or_null")
            || pointer::place(element, pointer, lane)
                .is_some_and(|place| self.storage.is_valid(place, size.min(1 << 32) as usize))
    }

    /// Runs an instruction that has attributes or metadata.
    pub(super) fn execute_annotated(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let instruction = step.instruction;
        let Some(annotations) = &instruction.annotations else { return self.operation(step) };
        let mut operands = step.operands.clone();
        for ((attributes, lane_values), operand) in
            annotations.arguments.iter().zip(&mut operands).zip(&instruction.operands)
        {
            self.restrict(
                attributes,
                &operand.value_type,
                lane_values,
                step.active,
                &instruction.span,
            )?;
        }
        let step = &Step { operands, ..*step };
        let is_call = instruction.opcode == "call";
        if is_call && annotations.aliasing != Default::default() {
            self.note_possible_ub(&instruction.span, "alias metadata on a call is not checked");
        }
        self.check_spaces(step, &annotations.excluded_spaces)?;
        let attributes = annotations
            .arguments
            .iter()
            .zip(instruction.operands.iter().map(|operand| &operand.value_type));
        self.open_scope(annotations.effects, attributes, &step.operands, step.active);
        if !is_call {
            self.storage.aliasing.set_info(&annotations.aliasing);
            self.storage.aliasing.is_invariant = annotations.is_invariant;
        }
        let mut lane_values = self.operation(step)?;
        let aliasing = &mut self.storage.aliasing;
        (aliasing.current, aliasing.is_invariant) = Default::default();
        aliasing.scopes.pop();
        if self.is_at_barrier {
            return Ok(lane_values);
        }
        if annotations.effects.never_returns && step.active & self.live != 0 {
            return Err(step.undefined("a `noreturn` call returns"));
        }
        if annotations.is_uniform
            && lanes(step.lanes).any(|lane| {
                lane_values.get(lane) != lane_values.get(step.lanes.trailing_zeros() as usize)
            })
        {
            self.note_possible_ub(
                &instruction.span,
                "a value that is marked as uniform differs between lanes",
            );
        }
        if let Some(value_type) = instruction.result_type() {
            self.restrict(
                &annotations.result,
                value_type,
                &mut lane_values,
                step.active,
                &instruction.span,
            )?;
        }
        Ok(lane_values)
    }

    /// Checks that a flat pointer avoids the address spaces that `!noalias.addrspace` excludes.
    fn check_spaces(&self, step: &Step, excluded: &[(u128, u128)]) -> ExecResult {
        let instruction = step.instruction;
        let Some(pointer) = instruction.pointer().filter(|_| !excluded.is_empty()) else {
            return Ok(());
        };
        let (operand, excluded) = (
            usize::from(instruction.opcode == "store"),
            Attributes { ranges: excluded.into(), ..Default::default() },
        );
        for lane in lanes(step.active & self.live) {
            // AMDGPU's address spaces: 3 is LDS, 5 is private and 1 is global.
            let number: u32 =
                match pointer::place(&pointer.value_type, step.scalar(operand, lane), lane) {
                    Some(Address { space: Space::Lds, .. }) => 3,
                    Some(Address { space: Space::Scratch(_), .. }) => 5,
                    _ => 1,
                };
            if excluded.admits(&Type::Int(32), number.into()) {
                return Err(
                    step.undefined("a pointer leads to a space that `!noalias.addrspace` excludes")
                );
            }
        }
        Ok(())
    }

    /// Pushes the scope of a call's promises about memory. The caller pops it.
    fn open_scope<'p>(
        &mut self,
        effects: Effects,
        parameters: impl Iterator<Item = (&'p Attributes, &'p Type)>,
        arguments: &[WaveValue],
        mask: u64,
    ) {
        // For each pointer argument: its index, its attributes and each object that it points into.
        let mut pointees = Vec::new();
        for (number, ((attributes, value_type), lane_values)) in
            parameters.zip(arguments).enumerate()
        {
            for lane in lanes(mask)
                .filter(|_| matches!(value_type, Type::Pointer(_)) && attributes.pointee.is_none())
            {
                let pointer = lane_values.get(lane).and_then(|value| value.first());
                let place = pointer.and_then(|&pointer| pointer::place(value_type, pointer, lane));
                let extent = place.and_then(|place| {
                    Some((place.space.without_lane(), self.storage.extent(place)?))
                });
                if let Some(extent) = extent.filter(|extent| {
                    pointees
                        .last()
                        .is_none_or(|last: &(_, _, _)| (last.0, &last.2) != (number, extent))
                }) {
                    pointees.push((number, attributes, extent));
                }
            }
        }
        let is_unwritable = |(number, attributes, extent): &&(usize, &Attributes, _)| {
            let mut aliases =
                pointees.iter().filter(|other| other.0 != *number && other.2 == *extent);
            let only_reads =
                |attributes: &Attributes| attributes.has("readonly") || attributes.has("readnone");
            // `readonly` does not forbid a store through another parameter.
            only_reads(attributes) && aliases.clone().all(|other| only_reads(other.1))
                || attributes.has("dead_on_return")
                || attributes.has("noalias") && aliases.next().is_some()
        };
        let unwritable =
            pointees.iter().filter(is_unwritable).map(|pointee| pointee.2.clone()).collect();
        self.storage.aliasing.scopes.push(CallScope {
            effects,
            depth: self.calls.len() + 1,
            unwritable,
        });
    }

    /// Applies a function's attributes to its arguments, before its frame is pushed.
    pub(super) fn enter(
        &mut self,
        function: &Function,
        arguments: &mut [WaveValue],
        mask: u64,
    ) -> ExecResult {
        let attributes = function
            .parameters
            .iter()
            .map(|parameter| (&parameter.attributes, &parameter.value_type));
        self.open_scope(function.effects, attributes, arguments, mask);
        for (parameter, lane_values) in function.parameters.iter().zip(arguments) {
            if let Some(pointee) = &parameter.attributes.pointee
                && (self.calls.is_empty() || parameter.has("byval"))
            {
                *lane_values = self.copy_argument(parameter, pointee, lane_values, mask)?;
            } else {
                self.restrict(
                    &parameter.attributes,
                    &parameter.value_type,
                    lane_values,
                    mask,
                    &parameter.span,
                )?;
            }
        }
        Ok(())
    }

    /// Copies a `byval` or `byref` argument into a new object, and returns its address. For the
    /// outermost call `lane_values` holds the values themselves, and for a nested call their
    /// address.
    fn copy_argument(
        &mut self,
        parameter: &Parameter,
        pointee: &Type,
        lane_values: &WaveValue,
        mask: u64,
    ) -> ExecResult<WaveValue> {
        let refusal = |message: &str| Halt::Unsupported(parameter.span.clone(), message.into());
        let is_private = parameter.value_type == Type::Pointer(5);
        let (space, size) = (Space::Global, pointee.size());
        let start = match is_private {
            true => self.storage.allocate_slot(size, self.calls.len() + 1),
            false if self.calls.is_empty() && parameter.has("byref") => {
                self.storage.objects.allocate(space, size, Owner::Runtime)
            }
            false => return Err(refusal("an argument in this address space is not supported")),
        };
        let start = start.ok_or_else(|| refusal("the argument is too large"))?;
        for lane in lanes(mask).take(if is_private { 64 } else { 1 }) {
            let to = if is_private { Space::Scratch(lane) } else { space };
            if self.calls.is_empty() {
                for (offset, size, scalar) in Self::pieces_to_store(pointee, &lane_values[lane]) {
                    self.storage.put(to.at(start + offset), size, scalar);
                }
                continue;
            }
            let from = lane_values[lane]
                .first()
                .and_then(|&pointer| pointer::place(&parameter.value_type, pointer, lane));
            let from = from.filter(|&place| self.storage.is_valid(place, pointee.size() as usize));
            let cause = "a `byval` argument lies outside every object";
            self.storage.copy(
                from.ok_or(Halt::Undefined(parameter.span.clone(), cause))?,
                to.at(start),
                pointee.size(),
            );
        }
        self.per_lane(mask, |_| Ok(LaneValue::from_buf([Scalar::hidden(start)])))
    }

    /// Applies a function's attributes to what `ret` returns.
    pub(super) fn returned_values(
        &mut self,
        function: &Function,
        step: &Step,
        arguments: &[WaveValue],
    ) -> ExecResult<WaveValue> {
        let (mut lane_values, span) =
            (step.operands.first().cloned().unwrap_or_default(), &step.instruction.span);
        if function.effects.never_returns && step.active & self.live != 0 {
            return Err(step.undefined("a `noreturn` function returns"));
        }
        if let Some((_, own)) = function
            .parameters
            .iter()
            .zip(arguments)
            .find(|(parameter, _)| parameter.has("returned"))
            && lanes(step.active).any(|lane| lane_values.get(lane) != own.get(lane))
        {
            self.note_possible_ub(span, "a `returned` argument is not what is returned");
        }
        self.restrict(
            &function.result_attributes,
            &function.result,
            &mut lane_values,
            step.active,
            span,
        )?;
        Ok(lane_values)
    }
}

/// Applies an instruction's fast-math flags to its result.
pub(super) fn apply_flags(step: &Step, lane_values: &mut WaveValue) {
    let instruction = step.instruction;
    if let Some(format) =
        instruction.explicit_type.float_format().filter(|_| !instruction.words.is_empty())
    {
        lane_values
            .iter_mut()
            .flatten()
            .for_each(|scalar| *scalar = float::with_flags(instruction, Some(format), *scalar));
    }
}
