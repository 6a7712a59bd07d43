//! Cuts a program into blocks, and joins them with its branches.
//!
//! A block runs under one EXEC. If it has vector steps, it is compiled twice: for a full EXEC, and,
//! after all other blocks, for a partial one.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use dynasmrt::DynamicLabel;
use quadwave_isa::slot;
use quadwave_simd::Formula;

use super::code::{Code, place};
use super::scalar::{self, Operation};
use super::vector::Vectors;
use crate::conditions::{Conditions, Purpose};
use crate::fast_path::fast_path;
use crate::micro_op::{Jump, MicroOp};

/// The most steps in a block for `Purpose::Leaping`. An observer can use only a block that ends
/// within the steps that it skips, so blocks are short.
const LONGEST_OBSERVED_BLOCK: usize = 16;

/// The entry to the block that begins at a step. Both fields are zero if no block begins there.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// The byte offset of the function that enters the block.
    pub offset: u32,
    /// The step after the block.
    pub end: u32,
}

/// How a step is compiled.
enum Lowering {
    Interpreted,
    Vector(Formula),
    Scalar(Operation),
    /// The `MicroOp` says all that is needed.
    Direct,
}

impl Lowering {
    fn of(micro_op: &MicroOp, Conditions { mode, purpose, .. }: Conditions) -> Self {
        let found = match micro_op {
            MicroOp::Opaque => None,
            MicroOp::Flag(flag) => flag.load(Relaxed).then_some(Self::Direct),
            MicroOp::Vector(op, operand_map) => fast_path(*op)
                .and_then(|fast_path| Formula::new(fast_path, operand_map))
                .filter(|formula| formula.signature.suits(mode))
                .map(Self::Vector),
            MicroOp::Scalar(op, ..) => Operation::of(*op).map(Self::Scalar),
            _ => (purpose != Purpose::Leaping).then_some(Self::Direct),
        };
        found.unwrap_or(Self::Interpreted)
    }
}

/// Whether the step leaves compiled code, jumps, or may write EXEC.
fn ends_block(micro_op: &MicroOp, lowering: &Lowering) -> bool {
    let is_exec = |slot: &u8| slot & !1 == slot::EXEC;
    match (micro_op, lowering) {
        (_, Lowering::Interpreted) | (MicroOp::Jump(_), _) => true,
        (MicroOp::Vector(_, operand_map), _) => operand_map.mask_destinations.iter().any(is_exec),
        (MicroOp::Scalar(_, _, sink), Lowering::Scalar(operation)) => {
            operation.saves_exec() || sink.0.iter().any(is_exec)
        }
        (MicroOp::ReadLane(_, _, slot), _) => is_exec(slot),
        _ => false,
    }
}

struct Layout<'a> {
    code: Code,
    micro_ops: &'a [MicroOp],
    lowerings: &'a [Lowering],
    /// A label for each step that begins a block, and one for the end of the program.
    labels: Vec<Option<DynamicLabel>>,
    conditions: Conditions,
    /// The steps that needed more registers than there are.
    out_of_registers: Vec<usize>,
}

/// Returns the code, and an entry for each step.
pub(super) fn compile(micro_ops: &[MicroOp], conditions: Conditions) -> (Code, Vec<Entry>) {
    let mut lowerings: Vec<_> =
        micro_ops.iter().map(|micro_op| Lowering::of(micro_op, conditions)).collect();
    loop {
        match attempt(micro_ops, &lowerings, conditions) {
            Ok(compiled) => return compiled,
            Err(out_of_registers) => out_of_registers
                .into_iter()
                .for_each(|step| lowerings[step] = Lowering::Interpreted),
        }
    }
}

/// The error lists the steps that ran out of host registers, which must be left to the interpreter.
fn attempt(
    micro_ops: &[MicroOp],
    lowerings: &[Lowering],
    conditions: Conditions,
) -> Result<(Code, Vec<Entry>), Vec<usize>> {
    let (mut code, mut labels) = (Code::new(), vec![None; micro_ops.len() + 1]);
    let mut begin = |step: usize| labels[step] = Some(code.label());
    [0, micro_ops.len()].into_iter().for_each(&mut begin);
    for (step, (micro_op, lowering)) in micro_ops.iter().zip(lowerings).enumerate() {
        if let MicroOp::Jump(jump) = micro_op {
            begin(jump.step as usize);
        }
        if ends_block(micro_op, lowering) {
            begin(step + 1);
        }
        let is_cut =
            matches!(lowering, Lowering::Interpreted) || step % LONGEST_OBSERVED_BLOCK == 0;
        if conditions.purpose == Purpose::Leaping && is_cut {
            begin(step);
        }
    }
    let starts: Vec<_> = (0..labels.len()).filter(|&step| labels[step].is_some()).collect();
    let mut layout =
        Layout { code, micro_ops, lowerings, labels, conditions, out_of_registers: Vec::new() };
    let (blocks, mut masked) = (starts.windows(2).map(|pair| pair[0]..pair[1]), Vec::new());
    for block in blocks.clone() {
        masked.extend(layout.begin(block.clone()).map(|label| (label, block.clone())));
        let is_exec_full = true;
        layout.steps(block, is_exec_full);
    }
    layout.place(micro_ops.len());
    layout.code.leave(micro_ops.len());
    for (label, block) in masked {
        let next = layout.label(block.end);
        asm!(layout.code; =>label);
        let is_exec_full = false;
        layout.steps(block, is_exec_full);
        asm!(layout.code; jmp =>next);
    }
    if !layout.out_of_registers.is_empty() {
        return Err(layout.out_of_registers);
    }
    let mut entries = vec![Entry::default(); micro_ops.len()];
    for block in
        blocks.filter(|block| !matches!(layout.lowerings[block.start], Lowering::Interpreted))
    {
        let label = layout.labels[block.start].expect("a block begins there");
        entries[block.start] = Entry { offset: layout.code.entry(label), end: block.end as u32 };
    }
    Ok((layout.code, entries))
}

impl Layout<'_> {
    fn label(&self, step: usize) -> DynamicLabel {
        self.labels[step].expect("a block begins there")
    }

    fn place(&mut self, step: usize) {
        let label = self.label(step);
        asm!(self.code; =>label);
    }

    /// Emits the start of a block. Returns the label of its version for a partial EXEC, if it has
    /// vector steps.
    fn begin(&mut self, block: Range<usize>) -> Option<DynamicLabel> {
        self.place(block.start);
        let words = i32::from(self.conditions.size.mask_dwords());
        let exec = place::scalar(slot::EXEC);
        if self.conditions.purpose == Purpose::Marking {
            // Appends a mark to the `Path`, or leaves if that is full.
            let full = self.code.exit(block.start);
            asm!(self.code; cmp r9, r11; ja =>full; mov DWORD [r9], block.start as i32);
            for word in 0..words {
                asm!(self.code; mov eax, [rdi + exec + 4 * word]; mov [r9 + 4 + 4 * word], eax);
            }
            asm!(self.code; add r9, 4 + 4 * words);
        }
        let needs_lanes = |step: usize| {
            matches!(self.lowerings[step], Lowering::Vector(_))
                || matches!(self.micro_ops[step], MicroOp::Shuffle(_))
        };
        let masked = block.into_iter().any(needs_lanes).then(|| self.code.label())?;
        for word in 0..words {
            asm!(self.code; cmp DWORD [rdi + exec + 4 * word], BYTE -1; jne =>masked);
        }
        Some(masked)
    }

    fn steps(&mut self, block: Range<usize>, is_exec_full: bool) {
        let (size, mut vectors) =
            (self.conditions.size, Vectors::new(self.conditions, is_exec_full));
        for step in block.clone() {
            let code = &mut self.code;
            match (&self.micro_ops[step], &self.lowerings[step]) {
                (_, Lowering::Interpreted) => code.leave(step),
                (MicroOp::Vector(_, operand_map), Lowering::Vector(formula)) => {
                    vectors.operate(code, step, formula, operand_map);
                }
                (&MicroOp::Scalar(_, sources, sink), Lowering::Scalar(operation)) => {
                    operation.emit(code, sources, sink);
                }
                (MicroOp::Shuffle(shuffle), _) => vectors.shuffle(code, shuffle),
                (&MicroOp::ReadLane(vgpr, lane, slot), _) => {
                    scalar::choose_lane(code, lane, size);
                    asm!(code; mov eax, [rdi + rcx * 4 + place::vgpr(vgpr)]);
                    asm!(code; mov [rdi + place::scalar(slot)], eax);
                }
                (&MicroOp::WriteLane(vgpr, lane, value), _) => {
                    scalar::choose_lane(code, Some(lane), size);
                    scalar::load(code, scalar::EAX, value);
                    asm!(code; mov [rdi + rcx * 4 + place::vgpr(vgpr)], eax);
                    vectors.forget(vgpr.into());
                }
                (&MicroOp::Jump(jump), _) => self.jump(step, jump),
                _ => {}
            }
            self.out_of_registers
                .extend(std::mem::take(&mut self.code.is_out_of_registers).then_some(step));
        }
        if self.conditions.purpose == Purpose::Leaping {
            self.code.leave(block.end);
        }
    }

    /// Emits a branch. It charges the allowance in `r8` as if taken, and undoes that if it falls
    /// through.
    fn jump(&mut self, step: usize, Jump { condition, from, to, step: target }: Jump) {
        let (out_of_budget, target) = (self.code.exit(step), self.label(target as usize));
        let distance = to as i32 - from as i32;
        asm!(self.code; cmp r8, from as i32; jle =>out_of_budget; add r8, distance);
        let Some((tested, if_zero)) = condition else { return asm!(self.code; jmp =>target) };
        scalar::test(&mut self.code, tested);
        match if_zero {
            true => asm!(self.code; jz =>target),
            false => asm!(self.code; jnz =>target),
        }
        asm!(self.code; sub r8, distance);
    }
}
