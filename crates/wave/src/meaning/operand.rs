//! Where operands lie in the register file.

use quadwave_device::{PRIVATE_APERTURE, SHARED_APERTURE};
use quadwave_isa::{Operand, Registers, Special, ValueType, slot};
use quadwave_simd::{RegisterFile, Word, spare};

use super::Built;
use crate::step::Builder;
use crate::wave::mask_at;

/// The slots in which VCCZ and EXECZ are worked out for an instruction that reads them.
const VCCZ: u8 = spare::STAGED_SCALARS + 8;
const EXECZ: u8 = VCCZ + 1;

/// The low and high word of a scalar value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair(pub [Word; 2]);

impl Pair {
    pub(crate) fn constant(value: u64) -> Self {
        Self([value as u32, (value >> 32) as u32].map(Word::constant))
    }

    /// The registers from `first`, of which there are one or two.
    pub(crate) fn slots(first: u8, count: u8) -> Self {
        Self([Word::slot(first), if count > 1 { Word::slot(first + 1) } else { Word::constant(0) }])
    }

    #[inline(always)]
    pub(crate) fn read(self, registers: &RegisterFile) -> u64 {
        u64::from(self.0[1].read(registers)) << 32 | u64::from(self.0[0].read(registers))
    }
}

/// The slots that receive the low and high word of a scalar result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sink(pub [u8; 2]);

impl Sink {
    pub(crate) fn slots(first: u8, count: u8) -> Self {
        Self([first, if count > 1 { first + 1 } else { spare::SINK }])
    }

    pub(crate) fn of(operand: Option<Operand>) -> Built<Self> {
        match operand {
            Some(Operand::Scalar(Registers { first, count })) => Ok(Self::slots(first, count)),
            Some(Operand::Null) | None => Ok(Self([spare::SINK; 2])),
            Some(_) => Err("its destination cannot be written".to_owned()),
        }
    }

    #[inline(always)]
    pub(crate) fn write(self, registers: &mut RegisterFile, value: u64) {
        registers.set_scalar(self.0[0], value as u32);
        registers.set_scalar(self.0[1], (value >> 32) as u32);
    }
}

/// The number of a VGPR operand's first register.
pub(crate) fn vgpr(operand: Option<Operand>) -> Built<u8> {
    match operand {
        Some(Operand::Vector(registers)) => Ok(registers.first),
        _ => Err("one of its operands must be a VGPR".to_owned()),
    }
}

impl Builder<'_> {
    /// Where to read any operand but a VGPR. This may add a step that prepares it.
    pub(crate) fn scalar(&mut self, operand: Operand, value_type: ValueType) -> Built<Pair> {
        let special = match operand {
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
        self.quick(move |registers| {
            registers.set_scalar(flag, mask_at(registers, mask, size).is_empty().into());
        });
        Pair::slots(flag, 1)
    }
}
