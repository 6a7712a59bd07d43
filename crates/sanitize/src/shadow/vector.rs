//! Taint through vector arithmetic, within each lane.

use quadwave_isa::{AluKind, Body, Class, Op, Operand, Part, Pipe, ValueType, VectorAlu};
use quadwave_wave::Wave;

use super::state::Shadow;
use super::taint::LaneTaint;
use crate::event::Event;
use crate::finding::TaintOrigin;
use crate::info::InstrInfo;
use crate::registers::{EXEC, EXEC_BITS, bits};

/// Whether the operation assembles a word from parts of its sources. Compilers leave a source unset
/// if its part of the result is never used.
fn assembles_parts(op: Op) -> bool {
    use AluKind::*;
    op.info().valu().is_some_and(|valu| {
        valu.is_packed
            || matches!(
                valu.kind,
                PermuteBytes | Pack | ConvertPacked | BitFieldInsert | Align | ShiftOr | AndOr
            )
    })
}

impl Shadow {
    #[inline(always)]
    pub(super) fn vector(&mut self, event: Event) {
        if self.is_clean(event.info, event.effects.exec.bits()) && !event.analysis.indexes {
            self.write_results(event);
        } else {
            self.tainted_vector(event, &[]);
        }
    }

    /// Marks everything that an instruction writes as untainted.
    #[inline(always)]
    pub(super) fn write_results(&mut self, event: Event) {
        for &vgpr in &event.info.vector_writes {
            self.write_clean(vgpr, event.effects.written.bits(), event.instruction);
        }
        self.write_masks(event.info);
    }

    #[inline(always)]
    fn write_masks(&mut self, info: &InstrInfo) {
        self.poisoned_slots &= !info.writes.scalars;
        self.is_exact[usize::from(info.mask_written)] = self.is_exact[EXEC];
    }

    /// The slow path, for an instruction with tainted sources. `moved` gives the position and taint
    /// of each source that is read from other lanes.
    pub(super) fn tainted_vector(&mut self, event: Event, moved: &[(usize, LaneTaint)]) {
        let (info, written) = (event.info, event.effects.written.bits());
        let results = match &event.at.instruction.body {
            Body::Vector(alu) if let Class::Matrix(matrix) = event.at.instruction.info().class => {
                self.product(alu, matrix.is_sparse, event)
            }
            Body::Vector(alu) if event.at.instruction.pipe() != Pipe::Matrix => {
                self.results(event.at.instruction.op(), alu, event, moved)
            }
            Body::Dual(halves) => halves
                .iter()
                .flat_map(|half| self.results(half.opcode.op(), &half.alu, event, &[]))
                .collect(),
            _ => {
                let taint = self
                    .all_operands(event)
                    .or(moved.first().map_or(LaneTaint::NONE, |&(_, taint)| taint));
                info.vector_writes.iter().map(|&vgpr| (Some(vgpr.into()), taint)).collect()
            }
        };
        let exec = self.exec(event);
        self.write_masks(info);
        for (vgpr, taint) in results {
            let taint = taint.within(written & !event.effects.unknown.bits()).or(exec);
            match vgpr {
                Some(vgpr) if vgpr < 256 => {
                    self.write(vgpr, written, taint, event.instruction);
                    self.add_taint(vgpr, exec);
                }
                Some(_) => {}
                None => self.set_masks(info.writes.scalars, taint, event),
            }
        }
    }

    fn set_masks(&mut self, slots: u128, taint: LaneTaint, event: Event) {
        let is_uniform =
            event.at.instruction.info().valu().is_some_and(|valu| valu.is_pseudo_scalar);
        for group in [slots & !EXEC_BITS, slots & EXEC_BITS] {
            for (half, slot) in bits(group).enumerate() {
                let poisoned = if is_uniform {
                    u32::from(taint.poisoned != 0) * u32::MAX
                } else {
                    (taint.poisoned >> (32 * half)) as u32
                };
                self.set_slot(slot, poisoned, taint.origin);
            }
        }
    }

    /// The lanes in which a 32-bit operand is not zero.
    #[cold]
    pub(super) fn nonzero_lanes(&self, operand: Operand, wave: &Wave) -> u64 {
        let Operand::Vector(vgprs) = operand else {
            return if self.value(operand, wave) == 0 { 0 } else { u64::MAX };
        };
        self.saw_values.set(true);
        wave.vgpr(vgprs.first)
            .iter()
            .rev()
            .fold(0, |lanes, &word| lanes << 1 | u64::from(word != 0))
    }

    pub(super) fn all_operands(&self, event: Event) -> LaneTaint {
        let vgprs = event.info.vector_reads.iter().map(|&vgpr| self.taint(vgpr.into()));
        vgprs.fold(self.uniform(event.info.reads.scalars), LaneTaint::or)
    }

    /// The taint of each result: `Some` VGPR by number, or `None` for the scalar destination.
    fn results(
        &self,
        op: Op,
        alu: &VectorAlu,
        event: Event,
        moved: &[(usize, LaneTaint)],
    ) -> Vec<(Option<usize>, LaneTaint)> {
        let (exec, shifts) = (event.effects.exec.bits(), event.effects.source_shift);
        let word = |position: usize, word: usize| match alu.sources[position]
            .map(|source| source.operand)
        {
            _ if let Some(moved) =
                moved.iter().find(|(moved, _)| *moved == position && word == 0) =>
            {
                moved.1
            }
            Some(Operand::Vector(vgprs)) if word < vgprs.count.into() => {
                self.taint(usize::from(vgprs.first) + word + shifts[position] as usize)
            }
            Some(Operand::Scalar(slots)) if word < slots.count.into() => {
                // A 16-bit operand may lie beside bits that nothing set.
                let is_half = matches!(
                    alu.sources[position].map(|source| source.value_type),
                    Some(ValueType::I16 | ValueType::F16)
                );
                let (bits, origin) = self.slot(usize::from(slots.first) + word);
                LaneTaint::poisoned(
                    if bits << (16 * u32::from(is_half)) == 0 { 0 } else { u64::MAX },
                    origin,
                )
            }
            _ => LaneTaint::NONE,
        };
        let [low, high] =
            [0, 1].map(|at| [0, 1, 2].map(|position| word(position, at).within(exec)));
        let all = |taint: [LaneTaint; 3]| taint.into_iter().fold(LaneTaint::NONE, LaneTaint::or);
        let mask = match alu.mask_source {
            Some(Operand::Scalar(slots)) => self.mask(slots.first.into(), slots.count.into()),
            _ => LaneTaint::NONE,
        };
        let operand = |position: usize| alu.sources[position].map(|source| source.operand);
        let amount = || {
            operand(0)
                .filter(|amount| !matches!(amount, Operand::Vector(_)))
                .map(|amount| self.value(amount, event.wave) & 63)
        };
        let whole = all(low).or(all(high)).or(mask);
        let words = match op {
            _ if op.info().alu_kind() == Some(AluKind::Select) => {
                let second = alu.mask_source.map_or(0, |mask| self.value(mask, event.wave));
                [low[0].within(!second).or(low[1].within(second)).or(mask); 2]
            }
            _ if matches!(op.class(), Class::Swap { .. }) => {
                let vgpr = |operand| {
                    if let Some(Operand::Vector(vgprs)) = operand {
                        usize::from(vgprs.first)
                    } else {
                        0
                    }
                };
                let (a, b) = (
                    vgpr(alu.destination.map(|result| result.operand))
                        + event.effects.destination_shift as usize,
                    vgpr(operand(0)) + shifts[0] as usize,
                );
                return vec![(Some(a), self.taint(b)), (Some(b), self.taint(a))];
            }
            _ if event.info.dot_factors.is_some() => {
                let ([a, b, addend], [nonzero_a, nonzero_b]) = (low, self.old_inputs.0);
                let factor = |own: LaneTaint, other: LaneTaint, nonzero| {
                    own.within(nonzero | other.poisoned)
                };
                [factor(a, b, nonzero_b).or(factor(b, a, nonzero_a)).or(addend); 2]
            }
            Op::V_XOR_B32 if operand(0) == operand(1) && moved.is_empty() => [LaneTaint::NONE; 2],
            Op::V_AND_B32 | Op::V_MUL_LO_U32
                if (0..2).any(|position| operand(position) == Some(Operand::Integer(0))) =>
            {
                [LaneTaint::NONE; 2]
            }
            Op::V_LSHLREV_B64 if amount() >= Some(32) => [low[0], all(low)],
            Op::V_LSHRREV_B64 | Op::V_ASHRREV_I64 if amount() >= Some(32) => {
                [low[0].or(high[1]); 2]
            }
            Op::V_LSHRREV_B64 | Op::V_ASHRREV_I64 => {
                [forgive_unset(whole, low[1]), low[0].or(high[1])]
            }
            Op::V_LSHLREV_B64 | Op::V_MAD_U64_U32 | Op::V_MAD_I64_I32 => [all(low), whole],
            _ if assembles_parts(op) => {
                let registers = (0..3)
                    .filter(|&position| matches!(operand(position), Some(Operand::Vector(_))))
                    .map(|position| low[position]);
                let in_all = registers.reduce(|a, b| a.within(b.poisoned)).unwrap_or(whole);
                // Mesa inserts a byte into any free register, which may last have held unset LDS.
                let is_insertion =
                    op == Op::V_PERM_B32 && matches!(whole.origin, TaintOrigin::UnsetLds(_));
                [if is_insertion {
                    poisoned_only_in(whole, in_all)
                } else {
                    forgive_unset(whole, in_all)
                }; 2]
            }
            // By default, every word of the result depends on every word of every source.
            _ => [whole; 2],
        };
        let mut results = vec![(None, whole)];
        if let Some((Operand::Vector(vgprs), part)) =
            alu.destination.map(|result| (result.operand, result.part))
        {
            // The shadow is per word, and the half that is not written may be all that is used
            // later.
            let words = if part == Part::Whole {
                words
            } else {
                words.map(|taint| {
                    forgive_unset(taint, self.taint(vgprs.first.into()).within(taint.poisoned))
                })
            };
            results.extend(vgprs.indices().enumerate().map(|(word, vgpr)| {
                (Some(vgpr + event.effects.destination_shift as usize), words[word.min(1)])
            }));
        }
        results
    }
}

/// If `taint` comes only from unset registers, keeps just those of its lanes that are poisoned in
/// `decisive`.
fn forgive_unset(taint: LaneTaint, decisive: LaneTaint) -> LaneTaint {
    if matches!(taint.origin, TaintOrigin::Unset(_)) {
        poisoned_only_in(taint, decisive)
    } else {
        taint
    }
}

fn poisoned_only_in(taint: LaneTaint, decisive: LaneTaint) -> LaneTaint {
    LaneTaint { poisoned: taint.poisoned & decisive.poisoned, ..taint }
}
