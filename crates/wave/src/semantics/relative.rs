//! Relative addressing of registers, in which M0 is added to a register's number.

use quadwave_isa::{GprIndexOp, Instruction, Op, Operand, Relative, slot};
use quadwave_simd::{Input, OperandMap, Pair, RegisterFile, Sink, spare};

use crate::effects::Effects;
use crate::operand::{ScalarOperands, is_ttmp, operands};
use crate::step::{BuildResult, SlowPath, StepBuilder, unsupported_operation};
use crate::stop::Stop;

/// The bit of MODE with which gfx9 indexes the VGPRs of every vector instruction.
pub(crate) const INDEXING_ON: u32 = 1 << 27;

/// Which of an instruction's registers M0 adds to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Indexing {
    /// As a `movrel` instruction says.
    Relative(Relative),
    /// As `s_set_gpr_idx_on` chose.
    ByMode,
    /// As `ByMode`, but the third source is the destination, and moves with it (Vega 6.6.2).
    ByModeAccumulating,
}

/// What is added to the number of each source and of the destination.
#[derive(Clone, Copy)]
pub(super) struct Shifts {
    pub sources: [u32; 3],
    pub destination: u32,
}

impl Indexing {
    /// How gfx9's indexing mode applies to an operation, if the program may switch it on.
    pub(super) fn by_mode(op: Op, builder: &StepBuilder) -> Option<Self> {
        let accumulates = op.info().valu().is_some_and(|valu| valu.accumulates);
        builder.may_index.then_some(if accumulates {
            Self::ByModeAccumulating
        } else {
            Self::ByMode
        })
    }

    pub(super) fn shifts(self, registers: &RegisterFile) -> Shifts {
        let m0 = registers.scalar(slot::M0);
        let chosen = |bit: u32| (m0 & 0xff) * (m0 >> (12 + bit) & 1);
        let (sources, destination) = match self {
            Self::Relative(Relative::Source) => ([m0, 0, 0], 0),
            Self::Relative(Relative::Destination) => ([0; 3], m0),
            Self::Relative(Relative::Both) => ([m0, 0, 0], m0),
            Self::Relative(Relative::Separate) => ([m0 & 0x3ff, 0, 0], m0 >> 16 & 0x3ff),
            _ if registers.mode & INDEXING_ON == 0 => ([0; 3], 0),
            Self::ByModeAccumulating => ([0, 1, 3].map(chosen), chosen(3)),
            Self::ByMode => ([0, 1, 2].map(chosen), chosen(3)),
        };
        Shifts { sources, destination }
    }

    pub(super) fn describe(self, builder: &mut StepBuilder) {
        builder.describe(move |registers, effects: &mut Effects| {
            let shifts = self.shifts(registers);
            (effects.source_shift, effects.destination_shift) =
                (shifts.sources, shifts.destination);
        });
    }
}

/// Adds a step that stops the wave if gfx9's indexing mode is on at this instruction.
pub(super) fn refuse_while_indexing(builder: &mut StepBuilder) {
    if builder.may_index {
        let stop = Stop::unsupported("VGPR indexing of this instruction is not supported");
        builder.guarded(
            Box::new(|registers| registers.mode & INDEXING_ON == 0),
            SlowPath::Leave(stop),
        );
    }
}

impl Shifts {
    /// A source past the last VGPR reads v0, and such a destination is not written.
    pub(super) fn apply(self, mut operand_map: OperandMap) -> OperandMap {
        let end = RegisterFile::row_of(spare::STAGED_VECTORS, 0);
        let shifted = |row: u16, shift: u32| match u64::from(row) + 2 * u64::from(shift) {
            _ if row >= end => Some(row),
            moved => (moved < end.into()).then_some(moved as u16),
        };
        for (source, shift) in operand_map.sources.iter_mut().zip(self.sources) {
            for input in source {
                if let Input::Row(row) = input {
                    *row = shifted(*row, shift).unwrap_or(*row % 2);
                }
            }
        }
        operand_map.destination =
            operand_map.destination.map(|row| shifted(row, self.destination).unwrap_or(end));
        operand_map
    }
}

/// `s_movrels`, `s_movreld` and `s_movrelsd_2`.
pub(super) fn move_scalar(
    kind: Relative,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (alu, indexing) = (operands!(instruction, Scalar), Indexing::Relative(kind));
    let operands = ScalarOperands::of(instruction, builder)?;
    let Some(Operand::Scalar(destination)) = alu.destination else {
        return Err(unsupported_operation());
    };
    let source = match alu.sources[0] {
        Some((Operand::Scalar(source), _)) => Some(source.first),
        _ => None,
    };
    let count = destination.count;
    let chip = builder.target.chip();
    if [source, Some(destination.first)].into_iter().flatten().any(is_ttmp) {
        return Err("indexing of trap temporaries is not supported".to_owned());
    }
    let end = if chip.movrel_reaches_vcc { slot::TTMP } else { slot::VCC };
    // The bit of the index that is ignored. Other chips' guides allow only even indices of a pair.
    let ignored = u32::from(count == 2 && chip.movrel_ignores_odd_index);
    let shifted = move |first: u8, shift: u32| match u64::from(first) + u64::from(shift & !ignored)
    {
        _ if shift == 0 => Some(first),
        moved => (moved + u64::from(count) <= end.into()).then_some(moved as u8),
    };
    indexing.describe(builder);
    if count == 2 && ignored == 0 {
        let stop = Stop::unsupported("M0 is odd, and the guides allow only even indices here");
        builder.guarded(
            Box::new(|registers| registers.scalar(slot::M0) & 1 == 0),
            SlowPath::Leave(stop),
        );
    }
    builder.fast_path(move |registers| {
        let shifts = indexing.shifts(registers);
        let moved = |first| Pair::slots(shifted(first, shifts.sources[0]).unwrap_or(0), count);
        let value = source.map_or(operands.sources[0], moved).read(registers);
        if let Some(first) = shifted(destination.first, shifts.destination) {
            Sink::slots(first, count).write(registers, value);
        }
    });
    Ok(())
}

/// M0 holds the index in bits 7:0, and the operands that it applies to in bits 15:12.
pub(super) fn set_indexing(
    change: GprIndexOp,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let [first, second, _] = ScalarOperands::of(instruction, builder)?.sources;
    let (index, choice, on) = match change {
        GprIndexOp::On => (Some(first), Some(second), Some(true)),
        GprIndexOp::Index => (Some(first), None, None),
        GprIndexOp::Mode => (None, Some(first), None),
        GprIndexOp::Off => (None, None, Some(false)),
    };
    builder.fast_path(move |registers| {
        let mut m0 = registers.scalar(slot::M0);
        for (value, field, shift) in [(index, 0xff, 0), (choice, 0xf, 12)] {
            if let Some(value) = value {
                m0 = m0 & !(field << shift) | (value.read(registers) as u32 & field) << shift;
            }
        }
        registers.set_scalar(slot::M0, m0);
        if let Some(on) = on {
            registers.mode = registers.mode & !INDEXING_ON | (INDEXING_ON * u32::from(on));
        }
    });
    Ok(())
}
