//! The vector steps of one block. Each stores its result to the register file, so that the
//! interpreter can take over at any step.

use quadwave_isa::slot;
use quadwave_simd::Primitive::*;
use quadwave_simd::{Formula, Input, OperandMap, RegisterFile, Term, Word, spare};

use super::code::{Code, lane_mask, place};
use super::graph::{Graph, Id, Node, Operator};
use super::guards::Guards;
use super::schedule::{self, Use};
use crate::conditions::Conditions;
use crate::micro_op::Shuffle;

/// What is known about the registers after the block's steps so far.
pub(super) struct Vectors {
    conditions: Conditions,
    /// The scalar slots that are known to hold all ones.
    full: Vec<u8>,
    /// The row that was written last, and the host's registers that still hold its quarters.
    held: Option<(u16, Vec<u8>)>,
    /// The rows with no denormal in any active lane.
    normal: Vec<u16>,
}

impl Vectors {
    pub(super) fn new(conditions: Conditions, is_exec_full: bool) -> Self {
        let halves = if is_exec_full { conditions.size.mask_dwords() } else { 0 };
        let full = (0..halves).map(|half| slot::EXEC + half).collect();
        Self { conditions, full, held: None, normal: Vec::new() }
    }

    /// Drops what is known about a vector register that other code has written.
    pub(super) fn forget(&mut self, vector: u16) {
        (0..2).for_each(|half| self.forget_row(RegisterFile::row_of(vector, half)));
    }

    fn forget_row(&mut self, row: u16) {
        self.held.take_if(|held| held.0 == row);
        self.normal.retain(|&other| other != row);
    }

    fn input(&self, graph: &mut Graph, input: Input, slice: u8) -> Id {
        graph.add(match (input, &self.held) {
            (Input::Row(row), Some((held, registers))) if row == *held => {
                Node::Held(registers[usize::from(slice)])
            }
            (Input::Row(row), _) => Node::Stored(row, slice),
            (Input::Uniform(Word { slot: spare::ZERO, constant }), _) => {
                Node::Constant([constant; 8])
            }
            (Input::Uniform(word), _) => Node::Uniform(word.slot),
        })
    }

    /// One quarter of a lane mask, as a condition with all ones in each lane that is set.
    fn lanes(&self, graph: &mut Graph, mask: Word, slice: u8) -> Id {
        graph.add(match mask.slot {
            spare::ZERO => Node::Constant(lane_mask((mask.constant >> (8 * slice)) as u8)),
            slot if self.full.contains(&slot) => Node::Constant([u32::MAX; 8]),
            slot => Node::Lanes(slot, slice),
        })
    }

    /// The node of each term, for one quarter of the row.
    fn terms(
        &self,
        graph: &mut Graph,
        formula: &Formula,
        operand_map: &OperandMap,
        slice: u8,
    ) -> Vec<Id> {
        let mut ids: Vec<Id> = Vec::with_capacity(formula.terms.len());
        for term in &formula.terms {
            ids.push(match *term {
                Term::Source(source, word) => {
                    self.input(graph, operand_map.sources[source][word], slice)
                }
                Term::Mask => self.lanes(graph, operand_map.mask_source, slice),
                Term::Constant(word) => graph.splat(word),
                Term::Apply(primitive, operands) => {
                    graph.apply(primitive, operands.map(|term| ids[term]))
                }
            });
        }
        ids
    }

    /// The sources that may be denormals which MODE flushes.
    fn unchecked_sources(&self, formula: &Formula, operand_map: &OperandMap) -> Vec<Input> {
        let signature = formula.signature;
        let count = if signature.float_sources && signature.flushes(self.conditions.mode) {
            signature.sources
        } else {
            0
        };
        let is_normal = |input: &Input| match *input {
            Input::Row(row) => self.normal.contains(&row),
            Input::Uniform(word) => {
                word.slot == spare::ZERO && !f32::from_bits(word.constant).is_subnormal()
            }
        };
        let mut inputs: Vec<_> = operand_map.sources[..count].iter().map(|[low, _]| *low).collect();
        inputs.retain(|input| !is_normal(input));
        inputs.dedup();
        inputs
    }

    /// Emits one vector operation, with the guards that hand it to the interpreter.
    pub(super) fn operate(
        &mut self,
        code: &mut Code,
        step: usize,
        formula: &Formula,
        operand_map: &OperandMap,
    ) {
        let (signature, graph) = (formula.signature, &mut Graph::default());
        let unchecked = self.unchecked_sources(formula, operand_map);
        let checks_result = signature.float_result && signature.flushes(self.conditions.mode);
        let writes_mask =
            signature.writes_mask && operand_map.mask_destinations != [spare::SINK; 2];
        let (mut uses, mut results, mut guards) = (Vec::new(), Vec::new(), Guards::new(graph));
        for slice in 0..4 {
            let ids = self.terms(graph, formula, operand_map, slice);
            let active = self.lanes(graph, Word::slot(operand_map.active), slice);
            let mut flushed: Vec<_> =
                unchecked.iter().map(|&input| self.input(graph, input, slice)).collect();
            flushed.extend(checks_result.then_some(ids[formula.unclamped]));
            let rounded = signature.float_result.then_some(ids[formula.unclamped]);
            guards.add(graph, active, ids[formula.needs_fallback], rounded, &flushed);
            let words = (0..signature.result_words).map(|word| {
                let old = self.input(graph, Input::Row(operand_map.destination[word]), slice);
                graph.apply(Choose, [active, ids[formula.words[word]], old])
            });
            let words: Vec<_> = words.collect();
            uses.extend(
                words.iter().copied().chain(guards.so_far(graph)).map(|id| (id, Use::Prepare)),
            );
            uses.extend(writes_mask.then_some((ids[formula.mask], Use::Bits(slice))));
            // No operation with two words has guards, and there are too few registers to hold both.
            uses.extend(
                words.get(1).map(|&high| (high, Use::Store(operand_map.destination[1], slice))),
            );
            results.extend(words.first());
        }
        uses.extend(guards.verdict(graph).map(|id| (id, Use::Guard(code.exit(step)))));
        self.finish(code, graph, uses, operand_map.destination[0], &results);
        if writes_mask {
            if !self.full.contains(&operand_map.active) {
                asm!(code; and edx, [rdi + place::scalar(operand_map.active)]);
            }
            for slot in
                operand_map.mask_destinations.into_iter().filter(|&slot| slot != spare::SINK)
            {
                asm!(code; mov [rdi + place::scalar(slot)], edx);
            }
        }
        // The guards prove a row free of denormals only if they tested every lane of EXEC.
        let covers_exec = operand_map.active & !1 == slot::EXEC;
        let row = |input| if let Input::Row(row) = input { Some(row) } else { None };
        self.normal.extend(unchecked.into_iter().filter_map(row).filter(|_| covers_exec));
        self.normal.retain(|row| !operand_map.destination[..signature.result_words].contains(row));
        self.normal.extend((checks_result && covers_exec).then_some(operand_map.destination[0]));
    }

    /// Emits `uses`, then stores `quarters` to `row` and keeps them in host registers.
    fn finish(
        &mut self,
        code: &mut Code,
        graph: &Graph,
        mut uses: Vec<(Id, Use)>,
        row: u16,
        quarters: &[Id],
    ) {
        uses.extend((0..).zip(quarters).map(|(slice, &id)| (id, Use::Store(row, slice))));
        uses.extend(quarters.iter().map(|&id| (id, Use::Keep)));
        let registers = schedule::emit(code, graph, &uses);
        self.held = (!registers.is_empty()).then_some((row, registers));
    }

    /// Emits a read across lanes: fills `shuffle.staged`, and puts the lanes to write in the spare
    /// write mask.
    pub(super) fn shuffle(&mut self, code: &mut Code, shuffle: &Shuffle) {
        let reads_all = shuffle.fetch_inactive || self.full.contains(&slot::EXEC);
        self.normal.retain(|row| row / 2 != shuffle.staged);
        for half in 0..self.conditions.size.mask_dwords() {
            let from = &shuffle.from[32 * usize::from(half)..][..32];
            let (graph, mut uses, mut quarters) = (&mut Graph::default(), Vec::new(), Vec::new());
            for (slice, from) in (0..).zip(from.as_chunks().0) {
                let mut moved = gather(graph, from, |graph, half, slice| {
                    self.input(graph, Input::Row(RegisterFile::row_of(shuffle.source, half)), slice)
                });
                if !reads_all {
                    let fetched = gather(graph, from, |graph, half, slice| {
                        self.lanes(graph, Word::slot(slot::EXEC + half), slice)
                    });
                    moved = graph.binary(And, moved, fetched);
                    uses.push((fetched, Use::Bits(slice)));
                }
                uses.push((moved, Use::Prepare));
                quarters.push(moved);
            }
            self.finish(code, graph, uses, RegisterFile::row_of(shuffle.staged, half), &quarters);

            let [zero_fills, writable] =
                [shuffle.zero_fills, shuffle.writable].map(|lanes| (lanes >> (32 * half)) as u32);
            let with_source: u32 =
                (0..32).map(|lane| u32::from(from[lane].is_some()) << lane).sum();
            let (exec, mask) = (slot::EXEC + half, spare::WRITE_MASK + half);
            let written = (with_source | zero_fills) & writable;
            match reads_all {
                true => asm!(code; mov edx, written as i32),
                false => asm!(code; or edx, zero_fills as i32; and edx, writable as i32),
            }
            asm!(code; and edx, [rdi + place::scalar(exec)]; mov [rdi + place::scalar(mask)], edx);
            self.full.retain(|&slot| slot != mask);
            self.full.extend((written == u32::MAX && self.full.contains(&exec)).then_some(mask));
        }
    }
}

/// The words that eight lanes read from the lanes in `from`, with zero where that is `None`.
/// `read(graph, half, quarter)` gives eight lanes of the source.
fn gather(
    graph: &mut Graph,
    from: &[Option<u8>; 8],
    read: impl Fn(&mut Graph, u8, u8) -> Id,
) -> Id {
    let mut all = graph.splat(0);
    for eighth in (0..8).filter(|&eighth| from.iter().flatten().any(|lane| lane / 8 == eighth)) {
        let own = from.map(|lane| lane.filter(|lane| lane / 8 == eighth));
        let places =
            graph.add(Node::Constant(own.map(|lane| lane.map_or(0, |lane| (lane % 8).into()))));
        let kept = graph.add(Node::Constant(own.map(|lane| lane.map_or(0, |_| u32::MAX))));
        let source = read(graph, eighth / 4, eighth % 4);
        let moved = graph.operate(Operator::Permute, places, source);
        let moved = graph.binary(And, moved, kept);
        all = graph.binary(Or, all, moved);
    }
    all
}
