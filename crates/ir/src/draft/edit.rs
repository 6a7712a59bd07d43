//! The reducer's edits to a function, and the clean-ups that follow each.

use std::collections::BTreeSet;

use crate::module::{Function, Instruction, Operand};
use crate::types::Type;

/// A function that is being reduced. Values and blocks keep their numbers across edits, so several
/// edits can be combined.
#[derive(Clone)]
pub struct EditableFunction<'f> {
    pub(super) text: &'f str,
    pub(super) function: &'f Function,
    /// The instructions of each block. A removed block is empty.
    pub(super) blocks: Vec<Vec<EditableInstruction<'f>>>,
    pub(super) drops_parameters: bool,
    /// Disables the merging of blocks. Instruction selection works block by block, so some
    /// miscompiles need a redundant branch.
    pub keeps_blocks: bool,
}

#[derive(Clone)]
pub(super) struct EditableInstruction<'f> {
    pub(super) instruction: &'f Instruction,
    pub(super) terms: Vec<EditableOperand<'f>>,
    /// A terminator's successors, or a phi's incoming blocks.
    pub(super) blocks: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EditableOperand<'f> {
    Value(usize),
    Constant(&'f str),
}

/// A change that keeps the function valid. It does nothing if an earlier edit removed its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// Makes the branch at the given byte offset of the file always go to the given block.
    Fold(usize, usize),
    /// Deletes the instruction at the given byte offset, if its result is unused.
    Delete(usize),
    /// Replaces a value with one if the flag is set, and otherwise with zero.
    Fix(usize, bool),
    /// Replaces the first value with the second, which is one of its operands or a parameter.
    Forward(usize, usize),
    /// Removes the parameters that nothing uses.
    DropParameters,
}

impl<'f> EditableFunction<'f> {
    /// Starts from the unedited `function`. `text` is the whole file that defines it.
    pub fn new(text: &'f str, function: &'f Function) -> Self {
        let term = |operand: &Operand| {
            operand.local().map_or(
                EditableOperand::Constant(&text[operand.span.clone()]),
                EditableOperand::Value,
            )
        };
        let line = |instruction: &'f Instruction| EditableInstruction {
            instruction,
            terms: instruction.operands.iter().map(term).collect(),
            blocks: instruction.blocks.clone(),
        };
        let blocks = function
            .blocks
            .iter()
            .map(|block| block.instructions.iter().map(line).collect())
            .collect();
        Self { text, function, blocks, drops_parameters: false, keeps_blocks: false }
    }

    pub(super) fn lines(&self) -> impl DoubleEndedIterator<Item = &EditableInstruction<'f>> {
        self.blocks.iter().flatten()
    }

    /// The number of instructions.
    pub fn size(&self) -> usize {
        self.lines().count()
    }

    /// The possible edits in three groups, coarsest first: those that remove side effects and
    /// branches, those that replace a value with a parameter or zero, and those that replace it
    /// with an operand or one.
    pub fn edits(&self) -> [Vec<Edit>; 3] {
        let (mut coarse, mut fixing, mut forwarding) = (Vec::new(), Vec::new(), Vec::new());
        for EditableInstruction { instruction, terms, blocks } in self.lines().rev() {
            let at = instruction.span.start;
            if instruction.is_terminator() {
                coarse.extend(
                    blocks.iter().filter(|_| blocks.len() > 1).map(|&to| Edit::Fold(at, to)),
                );
            } else if instruction.has_effect() {
                coarse.push(Edit::Delete(at));
            }
            let Some((value, own)) =
                instruction.result.and_then(|result| Some((result, self.type_in_use(result)?)))
            else {
                continue;
            };
            if matches!(own.element(), Type::Int(_) | Type::Float(_)) {
                let parameters = self.function.parameters.iter().enumerate().rev();
                let varying = parameters
                    .filter(|(_, parameter)| {
                        parameter.value_type == *own && !parameter.has("inreg")
                    })
                    .take(1);
                fixing.extend(varying.map(|(index, _)| Edit::Forward(value, index)));
                fixing.push(Edit::Fix(value, false));
                forwarding.extend(matches!(own, Type::Int(_)).then_some(Edit::Fix(value, true)));
            }
            for (term, operand) in terms.iter().zip(&instruction.operands) {
                // A phi's operand need not dominate the phi's uses, unless the entry block defines
                // it.
                if let EditableOperand::Value(other) = *term
                    && operand.value_type == *own
                    && (instruction.opcode != "phi" || self.is_in_entry(other))
                {
                    forwarding.push(Edit::Forward(value, other));
                }
            }
        }
        [coarse, fixing, forwarding]
    }

    fn is_in_entry(&self, value: usize) -> bool {
        value < self.function.parameters.len()
            || self.blocks[0].iter().any(|line| line.instruction.result == Some(value))
    }

    /// The type of `value`, or `None` if no instruction uses it.
    fn type_in_use(&self, value: usize) -> Option<&'f Type> {
        self.lines().find_map(|line| {
            Some(
                &line.instruction.operands[line.origin(
                    line.terms.iter().position(|term| *term == EditableOperand::Value(value))?,
                )]
                .value_type,
            )
        })
    }

    /// The function after `edit`, with dead instructions and unreachable blocks removed.
    pub fn apply(&self, edit: Edit) -> Self {
        let mut draft = self.clone();
        let is_defined = |value: usize| {
            value < self.function.parameters.len()
                || self.lines().any(|line| line.instruction.result == Some(value))
        };
        match edit {
            Edit::Fold(at, to) => {
                let line =
                    draft.blocks.iter_mut().flatten().find(|line| {
                        line.instruction.span.start == at && line.blocks.contains(&to)
                    });
                line.into_iter()
                    .for_each(|line| (line.terms, line.blocks) = (Vec::new(), vec![to]));
            }
            Edit::Delete(at) => {
                let stays = |line: &EditableInstruction| {
                    line.instruction.span.start != at
                        || line
                            .instruction
                            .result
                            .is_some_and(|value| self.type_in_use(value).is_some())
                };
                draft.blocks.iter_mut().for_each(|block| block.retain(stays));
            }
            Edit::Fix(value, is_one) => {
                let constant = match self.type_in_use(value) {
                    Some(Type::Int(1)) => ["false", "true"][usize::from(is_one)],
                    Some(Type::Int(_)) => ["0", "1"][usize::from(is_one)],
                    Some(Type::Float(_)) => "0.0",
                    _ => "zeroinitializer",
                };
                draft.replace(value, EditableOperand::Constant(constant));
            }
            Edit::Forward(value, other) if is_defined(other) => {
                draft.replace(value, EditableOperand::Value(other))
            }
            Edit::Forward(..) => {}
            Edit::DropParameters => draft.drops_parameters = true,
        }
        while draft.fold_constant_branches()
            | draft.remove_unreachable()
            | draft.remove_plain_phis()
            | draft.remove_unused()
            | (!draft.keeps_blocks && draft.join_blocks())
        {}
        draft
    }

    fn replace(&mut self, value: usize, with: EditableOperand<'f>) {
        let terms = self.blocks.iter_mut().flatten().flat_map(|line| &mut line.terms);
        terms.filter(|term| **term == EditableOperand::Value(value)).for_each(|term| *term = with);
    }

    fn successors(&self, block: usize) -> &[usize] {
        self.blocks[block].last().map_or(&[], |terminator| &terminator.blocks)
    }

    fn fold_constant_branches(&mut self) -> bool {
        let mut has_changed = false;
        for line in self.blocks.iter_mut().filter_map(|block| block.last_mut()) {
            if let ([EditableOperand::Constant(condition @ ("true" | "false"))], "br") =
                (&line.terms[..], &line.instruction.opcode[..])
            {
                (line.blocks, line.terms, has_changed) =
                    (vec![line.blocks[usize::from(*condition == "false")]], Vec::new(), true);
            }
        }
        has_changed
    }

    /// Removes unreachable blocks, and the phi entries of edges that no longer exist. Returns
    /// whether any instruction was removed.
    fn remove_unreachable(&mut self) -> bool {
        let (mut edges, mut open, before) =
            (vec![Vec::new(); self.blocks.len()], vec![0], self.size());
        while let Some(block) = open.pop() {
            for &to in self.successors(block) {
                open.extend((edges[to].is_empty() && to != 0).then_some(to));
                edges[to].push(block);
            }
        }
        for (block, from) in self.blocks.iter_mut().zip(edges).skip(1) {
            block.retain(|_| !from.is_empty());
            for phi in block.iter_mut().filter(|line| line.is_phi()) {
                let entry = |from: &usize| {
                    Some((
                        phi.terms[phi.blocks.iter().position(|predecessor| predecessor == from)?],
                        *from,
                    ))
                };
                (phi.terms, phi.blocks) = from.iter().filter_map(entry).unzip();
            }
        }
        self.size() < before
    }

    fn remove_plain_phis(&mut self) -> bool {
        let plain = |line: &EditableInstruction<'f>| {
            let value = line.instruction.result.filter(|_| line.is_phi())?;
            let mut others =
                line.terms.iter().filter(|term| **term != EditableOperand::Value(value));
            let first = *others.next()?;
            others.all(|term| *term == first).then_some((value, first))
        };
        let Some((value, with)) = self.lines().find_map(plain) else { return false };
        self.replace(value, with);
        self.blocks
            .iter_mut()
            .for_each(|block| block.retain(|line| line.instruction.result != Some(value)));
        true
    }

    pub(super) fn used(&self) -> BTreeSet<usize> {
        let mut definitions = vec![None; self.function.names.len()];
        self.lines().for_each(|line| {
            line.instruction.result.into_iter().for_each(|result| definitions[result] = Some(line))
        });
        let (mut used, mut open) = (
            BTreeSet::new(),
            Vec::from_iter(self.lines().filter(|line| line.instruction.has_effect())),
        );
        while let Some(line) = open.pop() {
            let values = line.terms.iter().filter_map(|term| {
                if let EditableOperand::Value(value) = *term { Some(value) } else { None }
            });
            open.extend(
                values.filter(|&value| used.insert(value)).filter_map(|value| definitions[value]),
            );
        }
        used
    }

    fn remove_unused(&mut self) -> bool {
        let (used, before) = (self.used(), self.size());
        let stays = |line: &EditableInstruction| {
            line.instruction.has_effect()
                || line.instruction.result.is_some_and(|result| used.contains(&result))
        };
        self.blocks.iter_mut().for_each(|block| block.retain(stays));
        self.size() < before
    }

    /// Merges one block into its only predecessor, if that has no other successor. Returns whether
    /// it found such a block.
    fn join_blocks(&mut self) -> bool {
        let entries = |to: usize| {
            (0..self.blocks.len())
                .flat_map(|from| self.successors(from))
                .filter(|&&successor| successor == to)
                .count()
        };
        let pair = (0..self.blocks.len()).find_map(|from| match *self.successors(from) {
            [to] if to != from && entries(to) == 1 && !self.blocks[to][0].is_phi() => {
                Some((from, to))
            }
            _ => None,
        });
        let Some((from, to)) = pair else { return false };
        let rest = std::mem::take(&mut self.blocks[to]);
        self.blocks[from].pop();
        self.blocks[from].extend(rest);
        let phis = self.blocks.iter_mut().flatten().filter(|line| line.is_phi());
        phis.flat_map(|phi| &mut phi.blocks)
            .filter(|block| **block == to)
            .for_each(|block| *block = from);
        true
    }
}

impl EditableInstruction<'_> {
    fn is_phi(&self) -> bool {
        self.instruction.opcode == "phi"
    }

    /// The index of an original operand with the type of `terms[term]`. A phi's entries may have
    /// moved, but all have one type.
    fn origin(&self, term: usize) -> usize {
        if self.is_phi() { 0 } else { term }
    }
}
