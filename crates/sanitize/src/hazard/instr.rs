//! What the hazard rules ask about an instruction.

use quadwave_isa::{
    AluKind, Body, Chip, ConditionRegister, Depctr, Instruction, Op, OpInfo, Operand, Pipe,
    Registers, slot,
};
use quadwave_trace::halves;
use quadwave_wave::Located;

use crate::info::InstrInfo;
use crate::registers::RegisterSet;

pub(super) const VCC_BITS: u128 = 3 << slot::VCC;
/// The SGPRs and VCC.
pub(super) const SGPR_BITS: u128 = (1 << slot::TTMP) - 1;

pub(super) struct HazardInstr<'a> {
    pub index: usize,
    pub instruction: &'a Instruction,
    pub chip: &'static Chip,
    pub pipe: Pipe,
    pub info: &'a InstrInfo,
    /// The dependency counters that the instruction waits for, explicitly or implicitly.
    pub waits: Depctr,
}

impl<'a> HazardInstr<'a> {
    pub(super) fn new(at: &'a Located, info: &'a InstrInfo, chip: &'static Chip) -> Self {
        let (index, instruction) = (at.index, &at.instruction);
        let waits = instruction.depctr(chip).unwrap_or_default();
        let mut instr = Self { index, instruction, chip, pipe: instruction.pipe(), info, waits };
        instr.add_implied_waits();
        instr
    }

    /// The waits that the hardware makes by itself, as ACO's `parse_depctr_wait` lists them.
    fn add_implied_waits(&mut self) {
        let scalars = self.info.touches().scalars;
        let is_memory = matches!(self.pipe, Pipe::VectorMemory | Pipe::ScalarMemory);
        let is_salu = matches!(self.instruction.body, Body::Scalar(_));
        let tests_flag =
            self.op_info().condition().is_some_and(|test| test.register != ConditionRegister::Exec);
        let valu_writes_scalar = self.is_valu() && self.writes().scalars != 0;
        let waits = &mut self.waits;
        let implied = [
            (
                &mut waits.va_vdst,
                matches!(self.pipe, Pipe::VectorMemory | Pipe::Lds | Pipe::Export),
            ),
            (&mut waits.sa_sdst, is_memory || tests_flag || valu_writes_scalar),
            (&mut waits.va_sdst, is_memory || is_salu && scalars & SGPR_BITS & !VCC_BITS != 0),
            (&mut waits.va_vcc, is_memory || is_salu && scalars & VCC_BITS != 0),
        ];
        implied.into_iter().filter(|(_, applies)| *applies).for_each(|(count, _)| *count = Some(0));
    }

    pub(super) fn op(&self) -> Op {
        self.instruction.op()
    }

    pub(super) fn op_info(&self) -> &'static OpInfo {
        self.instruction.info()
    }

    /// Whether it is an `s_cbranch_*`.
    pub(super) fn is_conditional_branch(&self) -> bool {
        self.op_info().branch().is_some_and(|branch| branch.is_conditional())
    }

    pub(super) fn reads(&self) -> RegisterSet {
        self.info.reads
    }

    pub(super) fn writes(&self) -> RegisterSet {
        self.info.writes
    }

    pub(super) fn is_valu(&self) -> bool {
        matches!(self.pipe, Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix)
    }

    pub(super) fn is_salu(&self) -> bool {
        matches!(self.instruction.body, Body::Scalar(_))
    }

    pub(super) fn is_transcendental(&self) -> bool {
        matches!(self.op_info().alu_kind(), Some(AluKind::Transcendental(_)))
    }

    /// Whether the instruction waits for every earlier VALU result.
    pub(super) fn drains_valu(&self) -> bool {
        self.waits.va_vdst == Some(0)
    }

    /// The 16-bit field of a scalar instruction.
    pub(super) fn immediate(&self) -> u16 {
        if let Body::Scalar(alu) = &self.instruction.body { alu.immediate } else { 0 }
    }

    /// A source of a VALU instruction other than VOPD, by its position.
    pub(super) fn source(&self, position: usize) -> Option<Operand> {
        let Body::Vector(alu) = &self.instruction.body else { return None };
        Some(alu.sources[position]?.operand)
    }

    /// The sources of a VALU instruction: three for each half of a VOPD pair.
    pub(super) fn sources(&self) -> [Option<Operand>; 6] {
        let halves = match &self.instruction.body {
            Body::Vector(alu) => [Some(alu), None],
            Body::Dual([x, y]) => [Some(&x.alu), Some(&y.alu)],
            _ => [None; 2],
        };
        std::array::from_fn(|at| Some(halves[at / 3]?.sources[at % 3]?.operand))
    }

    /// Whether this instruction writes a 16-bit half of one of `vgprs` that `reader` reads.
    pub(super) fn feeds(&self, reader: &Self, vgprs: RegisterSet) -> bool {
        let written = || halves::written(self.instruction, self.chip);
        let mut shared = self.writes().and(vgprs).vgprs();
        shared.any(|vgpr| written() & halves::read(reader.instruction, vgpr) != 0)
    }
}

/// The registers that an operand names.
pub(super) fn registers_of(operand: Option<Operand>) -> RegisterSet {
    match operand {
        Some(Operand::Vector(vgprs)) => RegisterSet::of_vgprs(vgprs.indices()),
        Some(Operand::Scalar(Registers { first, count })) => scalars(((1 << count) - 1) << first),
        _ => RegisterSet::default(),
    }
}

pub(super) fn scalars(slots: u128) -> RegisterSet {
    RegisterSet { scalars: slots, ..RegisterSet::default() }
}
