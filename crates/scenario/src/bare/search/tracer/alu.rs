//! Adds ALU instructions to the graph.

use std::sync::Arc;

use quadwave_isa::{
    AluKind, Body, Class, CrossLane, Instruction, Location, Logic, Op, Operand, Part, Registers,
    SaveExec, ScalarAlu, Source, Special, Target, ValueType, VectorAlu, slot,
};
use quadwave_wave::{Located, Wave};

use super::state::{Decoded, Register, Tracer};
use crate::bare::search::graph::{NodeId, Output, TracedWord};
use crate::bare::search::operation::{FLAG_IN, FLAG_OUT, OLD, OPERANDS, Operation, WaveContext};

/// The plain SALU operation that computes the new EXEC of a `saveexec` or `wrexec`. Plain operations
/// can invert only their second source, so for a `not0` form the caller must swap the sources.
fn plain_logic(op: Op, save: SaveExec) -> Option<Op> {
    let logic =
        Logic { inverts_inputs: [false, save.logic.inverts_inputs.contains(&true)], ..save.logic };
    Op::ALL.iter().copied().find(|plain| {
        plain.info().salu().is_some_and(|salu| salu.kind == AluKind::Logic(logic))
            && plain.info().types == op.info().types
    })
}

pub(super) fn operations(instruction: &Instruction, target: Target) -> [Option<Arc<Operation>>; 2] {
    let op = instruction.op();
    let operations = match &instruction.body {
        Body::Scalar(_) if let Class::SaveExec(save) = op.class() => {
            [plain_logic(op, save).and_then(|plain| Operation::scalar(op, plain)), None]
        }
        Body::Scalar(_) => [Operation::scalar(op, op), None],
        Body::Vector(alu) => [Operation::vector(op, alu, target), None],
        Body::Dual(halves) => {
            halves.each_ref().map(|half| Operation::vector(half.opcode.op(), &half.alu, target))
        }
        _ => [None, None],
    };
    operations.map(|operation| operation.map(Arc::new))
}

/// The outputs `first` and `first + 1` of a node.
fn outputs(node: NodeId, first: usize) -> [Option<Output>; 2] {
    [first, first + 1].map(|index| Some(Output { node, index }))
}

impl Tracer<'_> {
    fn write(&mut self, operand: Option<Operand>, words: [Option<Output>; 2]) {
        match operand {
            Some(Operand::Scalar(slots)) => {
                self.results.extend(slots.indices().map(Register::Scalar).zip(words));
            }
            Some(Operand::Vector(vgprs)) => {
                self.results.extend(vgprs.indices().map(Register::Vector).zip(words));
            }
            _ => {}
        }
    }

    /// The words of a source. `src_scc` is 1 or 0, so it enters the graph as a select on SCC.
    fn source(
        &mut self,
        at: &Located,
        operand: Operand,
        value_type: ValueType,
        wave: &Wave,
    ) -> [TracedWord; 2] {
        if operand != Operand::Special(Special::Scc) {
            return self.words(operand, value_type, wave);
        }
        let select =
            Operation::scalar(Op::S_CSELECT_B32, Op::S_CSELECT_B32).expect("every chip has it");
        let mut operands = [TracedWord::default(); OPERANDS];
        (operands[0], operands[FLAG_IN]) = (TracedWord::constant(1), self.scc(wave));
        let context = WaveContext { mode: wave.mode(), true_mask: u64::MAX };
        let node = self.trace.graph.add_step(at.index, &select.into(), context, operands);
        let from = node.map(|node| Output { node, index: 0 });
        [TracedWord { bits: wave.scc().into(), from }, TracedWord::default()]
    }

    pub(super) fn scalar_alu(
        &mut self,
        at: &Located,
        alu: &ScalarAlu,
        decoded: &Decoded,
        wave: &Wave,
    ) {
        let Some(operation) = &decoded.operations[0] else { return };
        let (op, immediate) = (operation.op, TracedWord::constant(alu.immediate.into()));
        let mut sources = [[immediate, TracedWord::default()]; 3];
        for (words, &(operand, value_type)) in sources.iter_mut().zip(alu.sources.iter().flatten())
        {
            *words = self.source(at, operand, value_type, wave);
            self.mark_float(words[0].from.filter(|_| value_type == ValueType::F32));
        }
        if matches!(op, Op::S_MOV_B32 | Op::S_MOV_B64) {
            return self.write(alu.destination, sources[0].map(|word| word.from));
        }
        if op.info().compare().is_some() {
            self.compared = [sources[0][0].bits, sources[1][0].bits];
        }
        let save = if let Class::SaveExec(save) = op.class() { Some(save) } else { None };
        let count = if op.info().is_64_bit() { 2 } else { 1 };
        let exec = save.map(|_| Operand::Scalar(Registers { first: slot::EXEC, count }));
        let old_exec = exec.map(|exec| self.words(exec, ValueType::U64, wave));
        if let Some(old_exec) = old_exec {
            sources[1] = old_exec;
            if save.is_some_and(|save| save.logic.inverts_inputs[0]) {
                sources.swap(0, 1);
            }
        }
        let mut operands = [TracedWord::default(); OPERANDS];
        operands[..OLD].copy_from_slice(sources.as_flattened());
        if let Some(destination @ Operand::Scalar(slots)) = alu.destination
            && decoded.reads.contains(&Location::Scalar(slots))
        {
            operands[OLD..FLAG_IN].copy_from_slice(&self.words(destination, ValueType::U64, wave));
        }
        if decoded.reads.contains(&Location::Scc) {
            operands[FLAG_IN] = self.scc(wave);
        }
        let context = WaveContext { mode: wave.mode(), true_mask: u64::MAX };
        let Some(node) = self.trace.graph.add_step(at.index, operation, context, operands) else {
            return;
        };
        let saved = old_exec
            .filter(|_| save.is_some_and(|save| save.saves_old))
            .map(|exec| exec.map(|word| word.from));
        self.write(alu.destination, saved.unwrap_or(outputs(node, 0)));
        self.write(exec, outputs(node, 0));
        if decoded.writes.contains(&Location::Scc) {
            self.results.push((Register::Scc, Some(Output { node, index: FLAG_OUT })));
        }
    }

    pub(super) fn vector_alu(
        &mut self,
        at: &Located,
        op: Op,
        alu: &VectorAlu,
        operation: Option<&Arc<Operation>>,
        wave: &Wave,
    ) {
        let mut words = |source: Source| self.source(at, source.operand, source.value_type, wave);
        let mut sources = alu.sources.map(|source| source.map(&mut words).unwrap_or_default());
        let destination = alu.destination.map(|destination| destination.operand);
        if self.copy(op, alu, sources, wave) || !wave.exec().contains(self.witness.lane) {
            return;
        }
        let Some(operation) = operation else { return };
        for (index, words) in sources.iter_mut().enumerate() {
            if let Some(bits) = operation.constant(index) {
                *words = [bits as u32, (bits >> 32) as u32].map(TracedWord::constant);
            }
            let is_float =
                alu.sources[index].is_some_and(|source| source.value_type == ValueType::F32);
            self.mark_float(
                words[0].from.filter(|_| is_float && op.info().alu_kind() != Some(AluKind::Select)),
            );
        }
        if op.info().compare().is_some() {
            self.compared = [sources[0][0].bits, sources[1][0].bits];
        }
        let mut operands = [TracedWord::default(); OPERANDS];
        operands[..OLD].copy_from_slice(sources.as_flattened());
        if let Some(kept) = alu.destination.filter(|destination| destination.part != Part::Whole) {
            operands[OLD] = self.words(kept.operand, ValueType::I32, wave)[0];
        }
        if let Some(Operand::Scalar(mask)) = alu.mask_source {
            operands[FLAG_IN] = self.mask_word(mask.first, wave);
        }
        let context = WaveContext { mode: wave.mode(), true_mask: wave.exec().bits() };
        let Some(node) = self.trace.graph.add_step(at.index, operation, context, operands) else {
            return;
        };
        let exec = Registers { first: slot::EXEC, count: wave.target().wave_size.mask_dwords() };
        self.write(destination, outputs(node, 0));
        self.write(alu.mask_destination, outputs(node, FLAG_OUT));
        let exec = op.info().writes_exec().then_some(Operand::Scalar(exec));
        self.write(exec, outputs(node, FLAG_OUT));
    }

    /// Handles an instruction whose result is taken to be its first source. False for any other.
    fn copy(
        &mut self,
        op: Op,
        alu: &VectorAlu,
        sources: [[TracedWord; 2]; 3],
        wave: &Wave,
    ) -> bool {
        let (Some(source), Some(destination)) = (alu.sources[0], alu.destination) else {
            return false;
        };
        let (mut from, lane) = (sources[0][0].from, sources[1][0].bits % wave.lanes() as u32);
        match (op, source.operand, destination.operand) {
            (Op::V_WRITELANE_B32, _, Operand::Vector(vgpr)) => {
                self.spills.insert((vgpr.first, lane), from);
                from = self.vectors[usize::from(vgpr.first)];
            }
            (Op::V_READLANE_B32, Operand::Vector(vgpr), _) => {
                from = self.spills.get(&(vgpr.first, lane)).copied().unwrap_or(from);
            }
            // A changed attribute is the same at each vertex, so interpolation gives that value.
            (Op::V_INTERP_P10_F32 | Op::V_INTERP_P2_F32, ..) => self.mark_float(from),
            (Op::V_READFIRSTLANE_B32, ..) => {}
            (Op::V_MOV_B32, ..)
                if source == Source::plain(source.operand, source.value_type)
                    && destination.part == Part::Whole => {}
            _ if op.info().cross_lane().is_some_and(CrossLane::is_permlane) => {}
            _ => return false,
        }
        self.write(Some(destination.operand), [from, None]);
        true
    }
}
