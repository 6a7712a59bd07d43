//! Packets that can hold up a queue until memory changes: waits and atomics.

use std::fmt;

use quadwave_memory::AddressSpace;

use super::streamout::read_register;
use crate::cause::{Cause, malformed, unsupported};
use crate::packet::{Body, PacketLocation, bits, wide};
use crate::registers::file::RegisterFile;

/// FUNCTION of WAIT_REG_MEM. Values are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::FromRepr)]
#[repr(u32)]
enum Relation {
    #[strum(to_string = "less than")]
    Less = 1,
    #[strum(to_string = "at most")]
    LessOrEqual,
    #[strum(to_string = "equal to")]
    Equal,
    #[strum(to_string = "other than")]
    NotEqual,
    #[strum(to_string = "at least")]
    GreaterOrEqual,
    #[strum(to_string = "greater than")]
    Greater,
}

/// What a value in memory must become, and is not yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    address: u64,
    /// The value under the mask.
    found: u64,
    relation: Relation,
    reference: u64,
}

impl Condition {
    fn is_met(&self) -> bool {
        match self.relation {
            Relation::Less => self.found < self.reference,
            Relation::LessOrEqual => self.found <= self.reference,
            Relation::Equal => self.found == self.reference,
            Relation::NotEqual => self.found != self.reference,
            Relation::GreaterOrEqual => self.found >= self.reference,
            Relation::Greater => self.found > self.reference,
        }
    }

    /// The condition that the 64-bit value at `address` is at least `reference`.
    pub(crate) fn at_least(address: u64, found: u64, reference: u64) -> Self {
        Self { address, found, relation: Relation::GreaterOrEqual, reference }
    }
}

/// What a blocked queue waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub(crate) packet: PacketLocation,
    pub(crate) condition: Condition,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Condition { address, found, relation, reference } = self.condition;
        write!(
            f,
            "{} waits for the value at {address:#x} to be {relation} {reference:#x}; \
             it is {found:#x}",
            self.packet
        )
    }
}

/// WAIT_REG_MEM. Returns the condition if it is not met.
pub(crate) fn wait32(
    body: Body,
    registers: &RegisterFile,
    memory: &AddressSpace,
) -> Result<Option<Condition>, Cause> {
    let [control, low, high, reference, mask, _interval] = body.exactly()?;
    if bits(control, 5, 4) != 0 {
        return poll::<1>(control, wide(low, high), reference.into(), mask.into(), memory);
    }
    // Only this queue's own packets change its registers, so a wait that is not met never ends.
    let (address, found) = (4 * u64::from(low), read_register(registers, low)? & mask);
    match unmet(control, address, found.into(), reference.into())? {
        Some(_) => Err(malformed!("it waits for ever, as the register {address:#x} is {found:#x}")),
        None => Ok(None),
    }
}

/// WAIT_REG_MEM64. Returns the condition if it is not met.
pub(crate) fn wait64(body: Body, memory: &AddressSpace) -> Result<Option<Condition>, Cause> {
    let [control, low, high, reference_low, reference_high, mask_low, mask_high, _interval] =
        body.exactly()?;
    let (reference, mask) = (wide(reference_low, reference_high), wide(mask_low, mask_high));
    poll::<2>(control, wide(low, high), reference, mask, memory)
}

fn poll<const WORDS: usize>(
    control: u32,
    address: u64,
    reference: u64,
    mask: u64,
    memory: &AddressSpace,
) -> Result<Option<Condition>, Cause> {
    if let space @ (0 | 2 | 3) = bits(control, 5, 4) {
        return Err(unsupported!("MEM_SPACE {space}"));
    }
    let (address, mut words) = (address & !3, [0; 2]);
    // FUNCTION 0 always holds, and reads nothing.
    if bits(control, 2, 0) != 0 {
        memory.read_words(address, &mut words[..WORDS])?;
    }
    unmet(control, address, wide(words[0], words[1]) & mask, reference)
}

/// The condition of a wait packet, unless `found` meets it.
fn unmet(
    control: u32,
    address: u64,
    found: u64,
    reference: u64,
) -> Result<Option<Condition>, Cause> {
    // Operation 3 is a plain wait during which the queue may be preempted.
    if let operation @ (1 | 2) = bits(control, 7, 6) {
        return Err(unsupported!("OPERATION {operation}"));
    }
    let relation = match bits(control, 2, 0) {
        0 => return Ok(None),
        code => {
            Relation::from_repr(code).ok_or_else(|| malformed!("FUNCTION {code} is reserved"))?
        }
    };
    Ok(Some(Condition { address, found, relation, reference }).filter(|wanted| !wanted.is_met()))
}

/// ATOMIC_MEM. Returns the condition if the packet is to repeat a compare-and-swap that failed.
pub(crate) fn atomic(body: Body, memory: &AddressSpace) -> Result<Option<Condition>, Cause> {
    const COMPARE_AND_SWAP: u32 = 8;
    const LOOP_UNTIL_EQUAL: u32 = 1;

    let [control, low, high, data_low, data_high, compare_low, compare_high, _interval] =
        body.exactly()?;
    // Bit 5 of the operation chooses 64 bits, and bit 6 drops the returned value.
    let (operation, is_wide) = (bits(control, 4, 0), bits(control, 5, 5) == 1);
    let operand = |low, high| wide(low, if is_wide { high } else { 0 });
    let (data, reference) = (operand(data_low, data_high), operand(compare_low, compare_high));
    let update: &dyn Fn(u64) -> u64 = match operation {
        7 => &|_| data,
        COMPARE_AND_SWAP => &|old| if old == reference { data } else { old },
        15 => &|old| old.wrapping_add(data),
        16 => &|old| old.wrapping_sub(data),
        21 => &|old| old & data,
        22 => &|old| old | data,
        23 => &|old| old ^ data,
        _ => return Err(unsupported!("the atomic operation {}", bits(control, 6, 0))),
    };
    let loops = bits(control, 11, 8) == LOOP_UNTIL_EQUAL;
    if loops && operation != COMPARE_AND_SWAP {
        return Err(unsupported!("repeating an atomic other than compare-and-swap"));
    }
    let address = wide(low, high);
    let found = match is_wide {
        true => memory.atomic64(address, update)?,
        false => memory.atomic32(address, |old| update(old.into()) as u32)?.into(),
    };
    let condition = Condition { address, found, relation: Relation::Equal, reference };
    Ok(Some(condition).filter(|wanted| loops && !wanted.is_met()))
}
