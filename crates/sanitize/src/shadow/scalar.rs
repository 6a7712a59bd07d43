//! Taint through scalar instructions. Compilers often build a lane mask from an unset register and
//! then mask off the undefined bits, so bitwise instructions are followed bit by bit.

use quadwave_isa::{AluKind, Branch, Class, Operand, ValueType, slot};
use quadwave_wave::{LaneMask, Wave};

use super::state::Shadow;
use super::taint::LaneTaint;
use crate::event::Event;
use crate::finding::{TaintOrigin, Usage};
use crate::logic::{Exactness, Gate, Logic};
use crate::registers::{EXEC, EXEC_BITS, SCC, bits};

impl Shadow {
    /// The present value of a scalar operand or constant. Reading a register sets `saw_values`.
    pub(super) fn value(&self, operand: Operand, wave: &Wave) -> u64 {
        let Operand::Scalar(slots) = operand else {
            return operand.constant(ValueType::U64).unwrap_or(0);
        };
        self.saw_values.set(true);
        let words = slots.indices().take(2).rev();
        words.fold(0, |high, slot| high << 32 | u64::from(wave.sgpr(slot as u8)))
    }

    #[inline(always)]
    pub(super) fn scalar(&mut self, event: Event) {
        let (reads, writes) = (event.info.reads.scalars, event.info.writes.scalars);
        self.is_exact[usize::from(event.info.mask_written)] = false;
        if reads & self.poisoned_slots == 0 {
            self.poisoned_slots &= !writes;
        } else {
            self.tainted_scalar(event);
        }
    }

    #[cold]
    fn tainted_scalar(&mut self, event: Event) {
        let (reads, writes) = (event.info.reads.scalars, event.info.writes.scalars);
        let op = event.at.instruction.info();
        let is_indexed = matches!(op.class, Class::ScalarMoveRelative(_));
        // These may use only part of an operand, or another register than they name, so an unset
        // input need not matter.
        let is_partial = is_indexed
            || matches!(
                op.alu_kind(),
                Some(AluKind::Pack | AluKind::ConditionalMove | AluKind::BitSet)
            )
            || op.is_64_bit() && op.compare().is_none();
        let taint = self.uniform(reads);
        let is_forgiven = is_partial
            && matches!(taint.origin, TaintOrigin::Unset(_))
            && (reads & !self.poisoned_slots != 0 || is_indexed);
        bits(writes).for_each(|slot| {
            self.set_slot(slot, if is_forgiven { 0 } else { u32::MAX }, taint.origin)
        });
    }

    #[inline(always)]
    pub(super) fn logic(&mut self, logic: &Logic, event: Event) {
        self.follow_exactness(logic);
        if event.info.reads.scalars & self.poisoned_slots == 0 {
            self.poisoned_slots &= !event.info.writes.scalars;
        } else {
            self.tainted_logic(logic, event);
        }
    }

    /// Tracks which masks hold only live lanes, to tell a switch to exact mode from a divergent
    /// branch.
    #[inline(always)]
    pub(super) fn follow_exactness(&mut self, logic: &Logic) {
        let Exactness { inputs: [first, second], needs_both, target, copy, copies_old } =
            logic.exactness;
        let [first, second] = [first, second].map(|slot| self.is_exact[usize::from(slot)]);
        let is_exact = first & second | !needs_both & (first | second);
        self.is_exact[usize::from(copy)] = if copies_old { self.is_exact[EXEC] } else { is_exact };
        self.is_exact[usize::from(target)] = is_exact;
    }

    #[cold]
    fn tainted_logic(&mut self, logic: &Logic, event: Event) {
        let (values, old_scc) = self.old_inputs;
        self.saw_values.set(true);
        let [a, b] = logic.inputs.map(|input| {
            if let Operand::Scalar(slots) = input.0 {
                self.mask(slots.first.into(), logic.words)
            } else {
                LaneTaint::NONE
            }
        });
        let [x, y] = [0, 1].map(|at| if logic.inputs[at].1 { !values[at] } else { values[at] });
        let whole_quads = |bits| LaneMask::new(bits).whole_quads().bits();
        let result = match logic.gate {
            Gate::Copy => a,
            Gate::Select => (if old_scc { a } else { b })
                .or(self.uniform(1 << SCC).within(x ^ y | a.poisoned | b.poisoned)),
            Gate::WholeQuad => LaneTaint::poisoned(
                whole_quads(a.poisoned) & !whole_quads(x & !a.poisoned),
                a.origin,
            ),
            Gate::And => a.within(y | b.poisoned).or(b.within(x | a.poisoned)),
            Gate::Or => a.within(!y | b.poisoned).or(b.within(!x | a.poisoned)),
            Gate::Xor if logic.inputs[0] == logic.inputs[1] => LaneTaint::NONE,
            Gate::Xor => a.or(b),
        };
        let result = result.within(u64::MAX >> (64 - 32 * logic.words));
        let copy = logic.copy.map(|(slot, is_old)| {
            (slot, if is_old { self.mask(EXEC, logic.words) } else { result })
        });
        for (first, taint) in [(logic.target, result)].into_iter().chain(copy) {
            (0..logic.words).for_each(|half| {
                self.set_slot(first + half, (taint.poisoned >> (32 * half)) as u32, taint.origin)
            });
        }
        if event.info.writes.scalars >> SCC & 1 != 0 {
            let is_mask = event.info.touches().scalars & EXEC_BITS != 0;
            let counted = if is_mask { event.live_lanes() } else { u64::MAX };
            let is_open =
                self.zero_test_taint(logic.target, logic.words, event.wave).poisoned & counted != 0;
            self.set_slot(SCC, is_open.into(), result.origin);
        }
    }

    /// The taint of testing a mask for zero: its poisoned bits, unless a defined bit is set and so
    /// decides the test.
    fn zero_test_taint(&self, first: usize, words: usize, wave: &Wave) -> LaneTaint {
        let taint = self.mask(first, words);
        let value = self.value(
            Operand::Scalar(quadwave_isa::Registers { first: first as u8, count: words as u8 }),
            wave,
        );
        if value & !taint.poisoned == 0 { taint } else { LaneTaint::NONE }
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, event: Event) {
        if event.info.reads.scalars & self.poisoned_slots != 0 {
            self.tainted_branch(event);
        }
        self.poisoned_slots &= !event.info.writes.scalars;
    }

    #[cold]
    fn tainted_branch(&mut self, event: Event) {
        let reads = event.info.reads.scalars;
        let first = reads.trailing_zeros() as usize;
        let tests_mask = event.at.instruction.info().branch().is_some_and(Branch::is_conditional)
            && (first == EXEC || first == slot::VCC.into());
        let taint = if tests_mask {
            self.zero_test_taint(first, event.wave.lanes() / 32, event.wave)
        } else {
            self.uniform(reads)
        };
        // While EXEC is zero, compilers let a branch go either way.
        if !matches!(taint.origin, TaintOrigin::EmptyExec(_))
            && (tests_mask || !event.effects.exec.is_empty())
        {
            self.check_use(event, Usage::Branch, taint, tests_mask.then_some(event.live_lanes()));
        }
    }
}
