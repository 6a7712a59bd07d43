//! One function in a form that can be cut down and printed again.

mod print;

use std::collections::BTreeSet;

use crate::module::{Instruction, Operand};
use crate::{Function, Type};

/// A function that is being reduced. Values and blocks keep their numbers, so edits combine.
#[derive(Clone)]
pub struct EditableFunction<'f> {
    text: &'f str,
    function: &'f Function,
    /// An empty block has been removed.
    blocks: Vec<Vec<EditableInstruction<'f>>>,
    drops_parameters: bool,
    /// Instructions are selected block by block, so some faults need a needless branch.
    pub keeps_blocks: bool,
}

#[derive(Clone)]
struct EditableInstruction<'f> {
    instruction: &'f Instruction,
    terms: Vec<EditableOperand<'f>>,
    /// The successors, or the predecessors of a phi.
    blocks: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum EditableOperand<'f> {
    Value(usize),
    Constant(&'f str),
}

/// A change that keeps the function valid. One whose subject is gone does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// Makes the branch at this byte of the file always go to one block.
    Fold(usize, usize),
    /// Deletes the instruction at this byte, if nothing uses its result.
    Delete(usize),
    /// Replaces a value with zero, or with one.
    Fix(usize, bool),
    /// Replaces a value with one of its own operands, or with a parameter.
    Forward(usize, usize),
    /// Removes the parameters that nothing uses.
    DropParameters,
}

impl<'f> EditableFunction<'f> {
    /// `text` is the whole file.
    pub fn new(text: &'f str, function: &'f Function) -> Self {
        let term = |it: &Operand| {
            it.local()
                .map_or(EditableOperand::Constant(&text[it.span.clone()]), EditableOperand::Value)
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

    fn lines(&self) -> impl DoubleEndedIterator<Item = &EditableInstruction<'f>> {
        self.blocks.iter().flatten()
    }

    /// How many instructions it has.
    pub fn size(&self) -> usize {
        self.lines().count()
    }

    /// The edits that remove effects and branches, and then those that remove values.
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
                instruction.result.and_then(|it| Some((it, self.type_in_use(it)?)))
            else {
                continue;
            };
            if matches!(own.element(), Type::Int(_) | Type::Float(_)) {
                let parameters = self.function.parameters.iter().enumerate().rev();
                let varying =
                    parameters.filter(|it| it.1.value_type == *own && !it.1.has("inreg")).take(1);
                fixing.extend(varying.map(|it| Edit::Forward(value, it.0)));
                fixing.push(Edit::Fix(value, false));
                forwarding.extend(matches!(own, Type::Int(_)).then_some(Edit::Fix(value, true)));
            }
            for (term, operand) in terms.iter().zip(&instruction.operands) {
                // A phi's operand may not be defined on every path to its uses.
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
            || self.blocks[0].iter().any(|it| it.instruction.result == Some(value))
    }

    fn type_in_use(&self, value: usize) -> Option<&'f Type> {
        self.lines().find_map(|line| {
            Some(
                &line.instruction.operands[line.origin(
                    line.terms.iter().position(|it| *it == EditableOperand::Value(value))?,
                )]
                .value_type,
            )
        })
    }

    /// The function after an edit, without what that leaves unused or unreachable.
    pub fn apply(&self, edit: Edit) -> Self {
        let mut draft = self.clone();
        let is_defined = |value: usize| {
            value < self.function.parameters.len()
                || self.lines().any(|it| it.instruction.result == Some(value))
        };
        match edit {
            Edit::Fold(at, to) => {
                let line = draft
                    .blocks
                    .iter_mut()
                    .flatten()
                    .find(|it| it.instruction.span.start == at && it.blocks.contains(&to));
                line.into_iter()
                    .for_each(|line| (line.terms, line.blocks) = (Vec::new(), vec![to]));
            }
            Edit::Delete(at) => {
                let stays = |it: &EditableInstruction| {
                    it.instruction.span.start != at
                        || it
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
        terms.filter(|it| **it == EditableOperand::Value(value)).for_each(|it| *it = with);
    }

    fn successors(&self, block: usize) -> &[usize] {
        self.blocks[block].last().map_or(&[], |it| &it.blocks)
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

    /// Also leaves each phi one entry for each edge that is left.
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
            for phi in block.iter_mut().filter(|it| it.is_phi()) {
                let entry = |from: &usize| {
                    Some((phi.terms[phi.blocks.iter().position(|it| it == from)?], *from))
                };
                (phi.terms, phi.blocks) = from.iter().filter_map(entry).unzip();
            }
        }
        self.size() < before
    }

    fn remove_plain_phis(&mut self) -> bool {
        let plain = |line: &EditableInstruction<'f>| {
            let value = line.instruction.result.filter(|_| line.is_phi())?;
            let mut others = line.terms.iter().filter(|it| **it != EditableOperand::Value(value));
            let first = *others.next()?;
            others.all(|it| *it == first).then_some((value, first))
        };
        let Some((value, with)) = self.lines().find_map(plain) else { return false };
        self.replace(value, with);
        self.blocks
            .iter_mut()
            .for_each(|block| block.retain(|it| it.instruction.result != Some(value)));
        true
    }

    fn used(&self) -> BTreeSet<usize> {
        let mut definitions = vec![None; self.function.names.len()];
        self.lines().for_each(|line| {
            line.instruction.result.into_iter().for_each(|it| definitions[it] = Some(line))
        });
        let (mut used, mut open) = (
            BTreeSet::new(),
            Vec::from_iter(self.lines().filter(|it| it.instruction.has_effect())),
        );
        while let Some(line) = open.pop() {
            let values = line.terms.iter().filter_map(|it| {
                if let EditableOperand::Value(value) = *it { Some(value) } else { None }
            });
            open.extend(values.filter(|&it| used.insert(it)).filter_map(|it| definitions[it]));
        }
        used
    }

    fn remove_unused(&mut self) -> bool {
        let (used, before) = (self.used(), self.size());
        let stays = |it: &EditableInstruction| {
            it.instruction.has_effect()
                || it.instruction.result.is_some_and(|it| used.contains(&it))
        };
        self.blocks.iter_mut().for_each(|block| block.retain(stays));
        self.size() < before
    }

    /// Appends a block to the only one that leads to it, if that leads nowhere else.
    fn join_blocks(&mut self) -> bool {
        let entries = |to: usize| {
            (0..self.blocks.len())
                .flat_map(|from| self.successors(from))
                .filter(|&&it| it == to)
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
        let phis = self.blocks.iter_mut().flatten().filter(|it| it.is_phi());
        phis.flat_map(|phi| &mut phi.blocks).filter(|it| **it == to).for_each(|it| *it = from);
        true
    }
}

impl EditableInstruction<'_> {
    fn is_phi(&self) -> bool {
        self.instruction.opcode == "phi"
    }

    /// The operand that has a term's type. A phi's entries may have moved.
    fn origin(&self, term: usize) -> usize {
        if self.is_phi() { 0 } else { term }
    }
}
