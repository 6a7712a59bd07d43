//! From an operation to its properties and its name, and from a name to its operation.

use std::fmt;

use super::class::Class;
use super::generated::{INFOS, NAMES, Op};
use super::info::OpInfo;

const SLOT_COUNT: usize = (2 * Op::ALL.len()).next_power_of_two();

/// A hash table with linear probing. Every run looks up each name in its chip's opcode table, so
/// the compiler builds this.
static BY_NAME: [Option<Op>; SLOT_COUNT] = {
    let mut slots = [None; SLOT_COUNT];
    let mut index = 0;
    while index < Op::ALL.len() {
        let mut slot = first_slot(NAMES[index]);
        while slots[slot].is_some() {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = Some(Op::ALL[index]);
        index += 1;
    }
    slots
};

/// The FNV-1a hash of a name, as an index into `BY_NAME`.
const fn first_slot(name: &str) -> usize {
    let (mut hash, mut rest) = (0x811c_9dc5_u32, name.as_bytes());
    while let [byte, tail @ ..] = rest {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        rest = tail;
    }
    hash as usize % SLOT_COUNT
}

impl Op {
    /// The operation's properties.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        &INFOS[self as usize]
    }

    /// What the operation does.
    #[inline]
    pub fn class(self) -> Class {
        self.info().class
    }

    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let mut probed = (first_slot(name)..).map_while(|slot| BY_NAME[slot % SLOT_COUNT]);
        probed.find(|op| op.name() == name)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
