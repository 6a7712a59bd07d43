//! Moves data between one lane's registers and a memory address, for every vector memory encoding.

use quadwave_isa::{Access, Payload, RawData, RegisterHalf, Registers, slot};

use super::atomic::Atomic;
use super::port::{ByteAddress, LanePort};
use crate::effects::Space;
use crate::step::{BuildResult, unsupported_operation};
use crate::stop::Stop;

/// The bytes of a load or store, and the part of a register that they fill.
#[derive(Clone, Copy)]
pub(super) struct Width {
    pub bytes: usize,
    is_signed: bool,
    /// For `d16`, the bit at which the half begins.
    half: Option<u32>,
}

impl Width {
    pub(super) fn new(data: RawData) -> Self {
        let half = data.half.map(|half| 16 * u32::from(half == RegisterHalf::High));
        Self { bytes: data.bytes.into(), is_signed: data.is_signed, half }
    }

    /// The width of a load or store that is made of single accesses with no conversion.
    fn of(payload: Payload) -> BuildResult<Self> {
        match payload {
            Payload::Raw(data) => Ok(Self::new(data)),
            Payload::Formatted { .. } | Payload::Block | Payload::Transposed => {
                Err(unsupported_operation())
            }
        }
    }

    pub(super) fn words(self) -> usize {
        self.bytes.div_ceil(4)
    }

    /// The contents of a register that held `old`, after `loaded` is extended or merged into it.
    #[inline]
    pub(super) fn widen(self, loaded: u32, old: u32) -> u32 {
        let unused = 32 - 8 * self.bytes.min(4) as u32;
        let value =
            if self.is_signed { ((loaded << unused) as i32 >> unused) as u32 } else { loaded };
        self.half.map_or(value, |shift| old & !(0xffff << shift) | (value & 0xffff) << shift)
    }

    /// The width of one word of the access, for instructions that check the range word by word.
    pub(super) fn one_word(self) -> Self {
        Self { bytes: self.bytes.min(4), ..self }
    }

    /// Loads into the VGPRs from `first + word` on. With no address, it loads zeros.
    #[inline]
    pub(super) fn load(
        self,
        port: &mut LanePort,
        place: Option<ByteAddress>,
        first: u8,
        word: usize,
    ) -> Result<(), Stop> {
        let mut words = [0; 4];
        place.map_or(Ok(()), |place| port.read(place, &mut words, self.bytes, word))?;
        for (word, loaded) in (word..).zip(&words[..self.words()]) {
            let register = port.vgpr_mut(first, word);
            *register = self.widen(*loaded, *register);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store(
        self,
        port: &mut LanePort,
        place: Option<ByteAddress>,
        first: u8,
        word: usize,
    ) -> Result<(), Stop> {
        let mut words = [0; 4];
        for (word, stored) in (word..).zip(&mut words[..self.words()]) {
            *stored = port.vgpr(first, word) >> self.half.unwrap_or(0);
        }
        place.map_or(Ok(()), |place| port.write(place, &words, self.bytes, word))
    }
}

/// What a buffer, flat or image instruction does at each lane's address. The numbers are those of
/// the first VGPRs.
#[derive(Clone, Copy)]
pub(super) enum Transfer {
    Load(Width, u8),
    Store(Width, u8),
    /// An atomic with the VGPR of its data, and the VGPR that takes the old value if it is
    /// returned.
    Atomic(Atomic, u8, Option<u8>),
    /// A load into LDS, at M0 plus this offset plus four times the lane's number.
    ToLds(Width, u32),
}

impl Transfer {
    /// `data` is what is stored or given to an atomic, and `result` takes what is read.
    pub(super) fn new(
        access: Access,
        data: Option<Registers>,
        result: Option<Registers>,
    ) -> BuildResult<Self> {
        let first = |vgprs: Option<Registers>| {
            vgprs.map(|vgprs| vgprs.first).ok_or_else(unsupported_operation)
        };
        Ok(match access {
            Access::Load(payload) => Self::Load(Width::of(payload)?, first(result)?),
            Access::Store(payload) => Self::Store(Width::of(payload)?, first(data)?),
            Access::Atomic(op) => Self::Atomic(Atomic::new(op)?, first(data)?, first(result).ok()),
            Access::Append | Access::Consume => return Err(unsupported_operation()),
        })
    }

    /// An instruction with the `lds` bit. Only loads of up to one word are supported.
    pub(super) fn to_lds(access: Access, offset: u32) -> BuildResult<Self> {
        match access {
            Access::Load(Payload::Raw(data)) if data.bytes <= 4 => {
                Ok(Self::ToLds(Width::new(data), offset))
            }
            _ => Err(unsupported_operation()),
        }
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Load(width, _) | Self::Store(width, _) | Self::ToLds(width, _) => width.bytes,
            Self::Atomic(atomic, ..) => 4 << u8::from(atomic.is_wide),
        }
    }

    /// Carries out one lane's access. With no address it is out of range, so it reads zeros and
    /// writes nothing.
    #[inline]
    pub(super) fn run(self, port: &mut LanePort, place: Option<ByteAddress>) -> Result<(), Stop> {
        match self {
            Self::Load(width, first) => width.load(port, place, first, 0),
            Self::Store(width, first) => width.store(port, place, first, 0),
            Self::Atomic(atomic, first, result) => {
                let (is_wide, lane) = (atomic.is_wide, port.lane);
                let second = if atomic.compares() { first + 1 + u8::from(is_wide) } else { first };
                let data = [first, second].map(|first| port.wave.lane_value(first, is_wide, lane));
                let old = place.map_or(Ok(0), |place| port.atomic(place, atomic, data))?;
                result
                    .into_iter()
                    .for_each(|first| port.wave.set_lane_value(first, is_wide, lane, old));
                Ok(())
            }
            Self::ToLds(width, offset) => {
                let mut word = [0];
                place.map_or(Ok(()), |place| port.read(place, &mut word, width.bytes, 0))?;
                let start = (port.wave.sgpr(slot::M0) & 0xffff).wrapping_add(offset);
                let address = u64::from(start) + 4 * port.lane as u64;
                port.write(ByteAddress(Space::Lds, address), &[width.widen(word[0], 0)], 4, 0)
            }
        }
    }
}

/// Where the channels of a formatted access lie in its registers.
#[derive(Clone, Copy)]
pub(super) struct Channels {
    pub first: u8,
    /// A bit for each channel that takes part.
    pub mask: u8,
    /// For `d16`, the half of the first register at which the channels start: 0 or 1.
    pub halves: Option<usize>,
}

impl Channels {
    fn each(self) -> impl Iterator<Item = (usize, usize)> {
        (self.halves.unwrap_or(0)..)
            .zip((0..4).filter(move |channel| self.mask >> channel & 1 != 0))
    }

    pub(super) fn put(
        self,
        port: &mut LanePort,
        values: [u32; 4],
        format: quadwave_device::Format,
    ) {
        for (at, channel) in self.each() {
            if self.halves.is_none() {
                *port.vgpr_mut(self.first, at) = values[channel];
            } else {
                let register = bytemuck::cast_mut::<_, [u16; 2]>(port.vgpr_mut(self.first, at / 2));
                register[at % 2] = quadwave_device::to_half(format, values[channel]);
            }
        }
    }

    /// Channels that take no part are left zero.
    pub(super) fn take(self, port: &LanePort, format: quadwave_device::Format) -> [u32; 4] {
        let mut values = [0; 4];
        for (at, channel) in self.each() {
            values[channel] = match self.halves {
                None => port.vgpr(self.first, at),
                Some(_) => quadwave_device::from_half(
                    format,
                    (port.vgpr(self.first, at / 2) >> (at % 2 * 16)) as u16,
                ),
            };
        }
        values
    }
}
