//! Scalar arithmetic, and the instructions that save and change EXEC.

use quadwave_alu::{Mode, ScalarBinder, ScalarInputs, ScalarResult, bind_scalar};
use quadwave_isa::{Gate, Instruction, Logic, Op, Operand, SaveExec, slot};
use quadwave_jit::MicroOp;
use quadwave_simd::{Pair, Sink, spare};

use crate::caveat::{Inexactness, Interpretation};
use crate::operand::{ScalarOperands, is_ttmp, operands};
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

const EQUAL_MAXIMUM: &str = "whether s_max sets SCC when its operands are equal, on gfx12";

/// Scalar arithmetic and compares.
pub(super) fn arithmetic(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    let op = instruction.op();
    with_operands(instruction, builder, |operands, builder| {
        if builder.may_read_max_scc {
            maximum_with_open_scc(op == Op::S_MAX_I32, operands, builder);
            return Ok(());
        }
        bind_scalar(op, Arithmetic { operands, builder }).ok_or_else(unsupported_operation)?;
        compiles_as(op, operands, builder);
        Ok(())
    })
}

/// The `saveexec` and `wrexec` families.
pub(super) fn save_exec(
    save: SaveExec,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let Logic { gate, inverts_inputs, inverts_result } = save.logic;
    let (count, all) =
        if instruction.info().is_64_bit() { (2, u64::MAX) } else { (1, u32::MAX.into()) };
    // By De Morgan's law, OR is AND with both inputs and the result inverted.
    let [flip_source, flip_exec, flip_result] =
        [inverts_inputs[0], inverts_inputs[1], inverts_result]
            .map(|inverts| if inverts != (gate == Gate::Or) { all } else { 0 });
    let (exec, new_exec) = (Pair::slots(slot::EXEC, count), Sink::slots(slot::EXEC, count));
    with_operands(instruction, builder, |operands, builder| {
        builder.fast_path(move |registers| {
            let old = exec.read(registers);
            let (a, b) = (operands.sources[0].read(registers) ^ flip_source, old ^ flip_exec);
            let new = match gate {
                Gate::And | Gate::Or => a & b,
                Gate::Xor => a ^ b,
            } ^ flip_result;
            operands.destination.write(registers, if save.saves_old { old } else { new });
            new_exec.write(registers, new);
            registers.set_scalar(spare::SCC, (new != 0).into());
        });
        compiles_as(instruction.op(), operands, builder);
        Ok(())
    })
}

/// Calls `build` to add the steps of an instruction that may write SCC. On some chips, a write to a
/// TTMP register, which fails outside a trap handler, leaves SCC alone too (RDNA3 3.3.1.3).
fn with_operands(
    instruction: &Instruction,
    builder: &mut StepBuilder,
    build: impl FnOnce(ScalarOperands, &mut StepBuilder) -> BuildResult,
) -> BuildResult {
    const SAVED_SCC: u8 = spare::STAGED_SCALARS + 2;
    let destination = operands!(instruction, Scalar).destination;
    let keeps_scc = builder.target.chip().ttmp_write_keeps_scc
        && matches!(destination, Some(Operand::Scalar(slots)) if is_ttmp(slots.first));
    if keeps_scc {
        builder
            .fast_path(|registers| registers.set_scalar(SAVED_SCC, registers.scalar(spare::SCC)));
    }
    build(ScalarOperands::of(instruction, builder)?, builder)?;
    if keeps_scc {
        builder
            .fast_path(|registers| registers.set_scalar(spare::SCC, registers.scalar(SAVED_SCC)));
    }
    Ok(())
}

fn compiles_as(op: Op, operands: ScalarOperands, builder: &mut StepBuilder) {
    let [first, second, _] = operands.sources;
    builder.compiles_as(MicroOp::scalar(op, [first, second], operands.destination));
}

/// Adds a step for the function that `quadwave-alu` supplies, which is inlined into the step.
struct Arithmetic<'a, 'b> {
    operands: ScalarOperands,
    builder: &'a mut StepBuilder<'b>,
}

impl ScalarBinder for Arithmetic<'_, '_> {
    type Bound = ();

    fn bind(self, operation: impl Fn(ScalarInputs) -> ScalarResult + Copy + Send + Sync + 'static) {
        let ScalarOperands { sources: [a, b, c], old, destination } = self.operands;
        self.builder.fast_path(move |registers| {
            let result = operation(ScalarInputs {
                a: a.read(registers),
                b: b.read(registers),
                c: c.read(registers),
                old: old.read(registers),
                scc: registers.scalar(spare::SCC) != 0,
                mode: Mode(registers.mode),
            });
            if let Some(value) = result.value {
                destination.write(registers, value);
            }
            if let Some(scc) = result.scc {
                registers.set_scalar(spare::SCC, scc.into());
            }
        });
    }
}

/// gfx12's integer `s_max`. For equal operands the RDNA4 guide's pseudocode sets SCC, and its table
/// in 6.4 clears it, as earlier guides do.
fn maximum_with_open_scc(is_signed: bool, operands: ScalarOperands, builder: &mut StepBuilder) {
    let hit_flag = builder.caveat(Inexactness::Open(EQUAL_MAXIMUM));
    let scc_if_equal = builder.settings.interpretation == Interpretation::Primary;
    let sign = u64::from(is_signed) << 31;
    builder.fast_path(move |registers| {
        let [a, b, _] = operands.sources.map(|source| source.read(registers));
        hit_flag.set_if(a == b);
        let scc = if a == b { scc_if_equal } else { a ^ sign > b ^ sign };
        operands.destination.write(registers, if scc { a } else { b });
        registers.set_scalar(spare::SCC, scc.into());
    });
}
