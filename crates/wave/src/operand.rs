//! Where operands lie in the register file.

use quadwave_isa::{Instruction, Operand, Registers, Special, ValueType, slot};
use quadwave_memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use quadwave_simd::{Pair, Sink, spare};

use crate::step::{BuildResult, StepBuilder};
use crate::wave::mask_at;

/// The spare slots in which VCCZ and EXECZ are computed for an instruction that reads them.
const VCCZ: u8 = spare::STAGED_SCALARS + 8;
const EXECZ: u8 = VCCZ + 1;

/// The fields of an instruction whose class implies this variant of `Body`.
macro_rules! operands {
    ($instruction:expr, $body:ident) => {
        match &$instruction.body {
            quadwave_isa::Body::$body(fields) => fields,
            _ => return Err($crate::step::unsupported_operation()),
        }
    };
}
pub(crate) use operands;

/// Where a scalar instruction reads and writes.
#[derive(Clone, Copy)]
pub(crate) struct ScalarOperands {
    /// The sources in assembly order. The entries after them hold the immediate.
    pub sources: [Pair; 3],
    /// The destination, for instructions that also read it.
    pub old: Pair,
    pub destination: Sink,
}

impl ScalarOperands {
    /// Locates the operands. This may add steps that prepare them.
    pub(crate) fn of(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult<Self> {
        let alu = operands!(instruction, Scalar);
        let mut sources = [Pair::constant(alu.immediate.into()); 3];
        for (pair, &(operand, value_type)) in sources.iter_mut().zip(alu.sources.iter().flatten()) {
            *pair = builder.scalar(operand, value_type)?;
        }
        let old = match alu.destination {
            Some(Operand::Scalar(registers)) => Pair::slots(registers.first, registers.count),
            _ => Pair::constant(0),
        };
        Ok(Self { sources, old, destination: sink(alu.destination)? })
    }
}

/// The first scalar slot of a descriptor or pointer.
pub(crate) fn scalar_slot(operand: Option<Operand>) -> BuildResult<u8> {
    match operand {
        Some(Operand::Scalar(registers)) => Ok(registers.first),
        _ => Err("its descriptor or address must be in SGPRs".to_owned()),
    }
}

/// Whether a scalar slot is one of the sixteen trap temporaries.
pub(crate) fn is_ttmp(first: u8) -> bool {
    (slot::TTMP..slot::TTMP + 16).contains(&first)
}

/// The slots that a scalar destination names. Only a trap handler can write a trap temporary.
pub(crate) fn sink(operand: Option<Operand>) -> BuildResult<Sink> {
    match operand {
        Some(Operand::Scalar(registers)) if is_ttmp(registers.first) => Ok(Sink::NONE),
        Some(Operand::Scalar(Registers { first, count })) => Ok(Sink::slots(first, count)),
        Some(Operand::Null) | None => Ok(Sink::NONE),
        Some(_) => Err("its destination cannot be written".to_owned()),
    }
}

/// The number of a VGPR operand's first register.
pub(crate) fn vgpr(operand: Option<Operand>) -> BuildResult<u8> {
    match operand {
        Some(Operand::Vector(registers)) => Ok(registers.first),
        _ => Err("one of its operands must be a VGPR".to_owned()),
    }
}

impl StepBuilder<'_> {
    /// Where to read a scalar operand or a constant. This may add a step that computes the value.
    pub(crate) fn scalar(&mut self, operand: Operand, value_type: ValueType) -> BuildResult<Pair> {
        let special = match operand {
            // RDNA3 guide, 3.3.1.3: outside a trap handler these read as zero.
            Operand::Scalar(registers)
                if is_ttmp(registers.first) && self.target.chip().ttmps_read_zero =>
            {
                return Ok(Pair::constant(0));
            }
            Operand::Scalar(Registers { first, count }) => return Ok(Pair::slots(first, count)),
            Operand::Special(special) => special,
            _ => {
                let constant = operand.constant(value_type).map(Pair::constant);
                return constant.ok_or_else(|| "one of its operands must be scalar".to_owned());
            }
        };
        let wide = matches!(value_type, ValueType::I64 | ValueType::U64 | ValueType::F64);
        let aperture =
            |address: u64| Pair::constant(if wide { address } else { address & 0xffff_ffff });
        Ok(match special {
            Special::SharedBase => aperture(SHARED_APERTURE),
            Special::SharedLimit => aperture(SHARED_APERTURE | 0xffff_ffff),
            Special::PrivateBase => aperture(PRIVATE_APERTURE),
            Special::PrivateLimit => aperture(PRIVATE_APERTURE | 0xffff_ffff),
            Special::Scc => Pair::slots(spare::SCC, 1),
            Special::Vccz => self.is_zero(slot::VCC, VCCZ),
            Special::Execz => self.is_zero(slot::EXEC, EXECZ),
            Special::PopsExitingWaveId | Special::LdsDirect => {
                return Err("its source is not supported".to_owned());
            }
        })
    }

    fn is_zero(&mut self, mask: u8, flag: u8) -> Pair {
        let size = self.target.wave_size;
        self.fast_path(move |registers| {
            registers.set_scalar(flag, mask_at(registers, mask, size).is_empty().into());
        });
        Pair::slots(flag, 1)
    }
}
