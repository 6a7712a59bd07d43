//! Changes to a module before the driver gets it.

use std::collections::{HashMap, HashSet};

use ::spirv::{Decoration, ExecutionMode, Op, SelectionControl, StorageClass};

use super::module::{Instruction, Module};

impl Module {
    /// Gives IDs a decoration, in place of any that they have of that kind.
    pub(crate) fn decorate(&mut self, decoration: Decoration, values: &[(u32, u32)]) {
        let ids = HashSet::<u32>::from_iter(values.iter().map(|&(id, _)| id));
        self.instructions.retain(|at| {
            at.op() != Op::Decorate
                || at.operand(1) != decoration as u32
                || !ids.contains(&at.operand(0))
        });
        let ends_preamble = |at: &Instruction| at.op().is_annotation() || at.op().is_type();
        let place = self.instructions.iter().position(ends_preamble).unwrap_or(0);
        let new = |&(id, value): &_| Instruction::new(Op::Decorate, [id, decoration as u32, value]);
        self.instructions.splice(place..place, values.iter().map(new));
    }

    /// Replaces the defaults of specialisation constants, by their IDs, with these bits.
    pub(crate) fn specialise(&mut self, values: &HashMap<u32, u64>) {
        for instruction in &mut self.instructions {
            match (instruction.op(), values.get(&instruction.operand(1))) {
                (Op::SpecConstant, Some(&bits)) => {
                    let words = instruction.operands.iter_mut().skip(2);
                    words.zip([bits, bits >> 32]).for_each(|(word, bits)| *word = bits as u32);
                }
                (Op::SpecConstantTrue | Op::SpecConstantFalse, Some(&bits)) => {
                    let op = if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue };
                    *instruction = Instruction::new(op, instruction.operands.clone());
                }
                _ => {}
            }
        }
    }

    /// Vulkan has only the upper-left origin. Row 0 is then the first of the picture, as it is of
    /// what OpenGL reads back.
    pub(crate) fn use_upper_left_origin(&mut self) {
        for instruction in &mut self.instructions {
            if instruction.op() == Op::ExecutionMode
                && instruction.operand(1) == ExecutionMode::OriginLowerLeft as u32
            {
                instruction.operands[1] = ExecutionMode::OriginUpperLeft as u32;
            }
        }
    }

    /// Forbids flattening the branches that hold a derivative or a call, unless the source asks for
    /// it. Returns whether any of them may hold a derivative.
    pub(crate) fn keep_branches_with_derivatives(&mut self) -> bool {
        let is_derivative = |op| (Op::DPdx as u32..=Op::FwidthCoarse as u32).contains(&(op as u32));
        if !self.code().any(|instruction| is_derivative(instruction.op())) {
            return false;
        }
        // The index and the merge block of each selection that has begun.
        let (mut open, mut kept) = (Vec::new(), Vec::new());
        let mut ends = HashSet::new();
        for (index, instruction) in self.instructions.iter().enumerate() {
            match instruction.op() {
                Op::SelectionMerge if instruction.operands.get(1) == Some(&0) => {
                    open.push((index, instruction.operand(0)));
                }
                Op::Label => drop(ends.insert(instruction.operand(0))),
                op if is_derivative(op) || op == Op::FunctionCall => {
                    kept.extend(open.drain(..).filter(|(_, merge)| !ends.contains(merge)));
                }
                _ => {}
            }
        }
        for &(index, _) in &kept {
            self.instructions[index].operands[1] = SelectionControl::DONT_FLATTEN.bits();
        }
        !kept.is_empty()
    }

    /// Starts every variable of the shader's own at zero, as WebGL does.
    pub(crate) fn zero_variables(&mut self) {
        let is_own = |class| {
            [StorageClass::Function, StorageClass::Private].map(|own| own as u32).contains(&class)
        };
        // The null constant of each pointer type's pointee.
        let mut zeros = HashMap::new();
        for mut instruction in std::mem::take(&mut self.instructions) {
            let [first, second, third] = [0, 1, 2].map(|index| instruction.operand(index));
            match instruction.op() {
                Op::TypePointer if is_own(second) => {
                    let zero = self.new_id();
                    zeros.insert(first, zero);
                    self.instructions.push(Instruction::new(Op::ConstantNull, [third, zero]));
                }
                Op::Variable if instruction.operands.len() == 3 => {
                    instruction.operands.extend(zeros.get(&first));
                }
                _ => {}
            }
            self.instructions.push(instruction);
        }
    }
}
