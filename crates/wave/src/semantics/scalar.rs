//! Scalar arithmetic, and the instructions that save and change EXEC.

use quadwave_alu::{Mode, ScalarBinder, ScalarInputs, ScalarResult, bind_scalar};
use quadwave_isa::{Generation, Instruction, Operand, ScalarAlu, slot};
use quadwave_jit::MicroOp;
use quadwave_simd::{Pair, Sink, spare};

use super::{control, hardware_registers, relative};
use crate::caveat::{Inexactness, Interpretation};
use crate::operand::{ScalarOperands, is_ttmp, sink};
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

const EQUAL_MAXIMUM: &str = "whether s_max sets SCC when its operands are equal, on gfx12";

pub(super) fn build(
    instruction: &Instruction,
    alu: &ScalarAlu,
    builder: &mut StepBuilder,
) -> BuildResult {
    let writes_ttmp = matches!(alu.destination, Some(Operand::Scalar(to)) if is_ttmp(to.first));
    if !writes_ttmp || builder.target.generation < Generation::Gfx11 {
        return build_operation(instruction, alu, builder);
    }
    // RDNA3 and RDNA4 guides, 3.3.1.3: the failed write of a trap temporary leaves SCC alone too.
    const SAVED_SCC: u8 = spare::STAGED_SCALARS + 2;
    builder.fast_path(|registers| registers.set_scalar(SAVED_SCC, registers.scalar(spare::SCC)));
    build_operation(instruction, alu, builder)?;
    builder.fast_path(|registers| registers.set_scalar(spare::SCC, registers.scalar(SAVED_SCC)));
    Ok(())
}

fn build_operation(
    instruction: &Instruction,
    alu: &ScalarAlu,
    builder: &mut StepBuilder,
) -> BuildResult {
    let mut sources = [Pair::constant(alu.immediate.into()); 3];
    for (pair, &(operand, value_type)) in sources.iter_mut().zip(alu.sources.iter().flatten()) {
        *pair = builder.scalar(operand, value_type)?;
    }
    let old = match alu.destination {
        Some(Operand::Scalar(registers)) => Pair::slots(registers.first, registers.count),
        _ => Pair::constant(0),
    };
    let operands = ScalarOperands { sources, old, destination: sink(alu.destination)? };
    let operation = instruction.opcode.operation;
    if builder.may_read_max_scc {
        maximum_with_open_scc(operation == "s_max_i32", operands, builder);
        return Ok(());
    }
    let is_arithmetic = bind_scalar(operation, Arithmetic { operands, builder }).is_some();
    if is_arithmetic || save_exec(operation, operands, builder).is_some() {
        builder.compiles_as(MicroOp::scalar(
            instruction.op(),
            [sources[0], sources[1]],
            operands.destination,
        ));
        return Ok(());
    }
    control::build(instruction, alu, operands, builder)
        .or_else(|| hardware_registers::build(operation, alu.immediate, operands, builder))
        .or_else(|| relative::build_scalar(operation, alu, operands, builder))
        .unwrap_or_else(|| Err(unsupported_operation()))
}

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

/// The `saveexec` and `wrexec` families.
fn save_exec(operation: &str, operands: ScalarOperands, builder: &mut StepBuilder) -> Option<()> {
    let (rest, width) = operation.strip_prefix("s_")?.rsplit_once("exec_b")?;
    let (logic, saves_old) = match rest.strip_suffix("_save") {
        Some(logic) => (logic, true),
        None => (rest.strip_suffix("_wr")?, false),
    };
    // Each is a conjunction or an exclusive or, with some of source, EXEC and result inverted.
    let (inverts, is_xor) = match logic {
        "and" => ([false, false, false], false),
        "nand" => ([false, false, true], false),
        "and_not0" => ([true, false, false], false),
        "and_not1" => ([false, true, false], false),
        "or" => ([true, true, true], false),
        "nor" => ([true, true, false], false),
        "or_not0" => ([false, true, true], false),
        "or_not1" => ([true, false, true], false),
        "xor" => ([false, false, false], true),
        "xnor" => ([false, false, true], true),
        _ => return None,
    };
    let (count, all) = if width == "64" { (2, u64::MAX) } else { (1, u32::MAX.into()) };
    let [flip_source, flip_exec, flip_result] = inverts.map(|invert| if invert { all } else { 0 });
    let (exec, new_exec) = (Pair::slots(slot::EXEC, count), Sink::slots(slot::EXEC, count));
    builder.fast_path(move |registers| {
        let old = exec.read(registers);
        let (a, b) = (operands.sources[0].read(registers) ^ flip_source, old ^ flip_exec);
        let new = if is_xor { a ^ b } else { a & b } ^ flip_result;
        operands.destination.write(registers, if saves_old { old } else { new });
        new_exec.write(registers, new);
        registers.set_scalar(spare::SCC, (new != 0).into());
    });
    Some(())
}
