//! Finds the next packet among indirect buffers that call and chain to each other.

use std::collections::{HashSet, VecDeque};

use quadwave_memory::{ADDRESS_MASK, AddressSpace};

use crate::cause::{Cause, malformed, unsupported};
use crate::opcode::Opcode;
use crate::packet::{Body, Header, PacketLocation, bit, bits, wide};

/// The hardware has two levels of indirect buffer, IB1 and IB2.
const MAX_DEPTH: usize = 2;

/// Bounds the memory that [`Level::chained_to`] takes.
const MAX_CHAIN_LINKS: usize = 1 << 20;

/// Packets in GPU memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndirectBuffer {
    /// The address of the first packet.
    pub address: u64,
    /// The length in 32-bit words.
    pub words: u32,
}

/// One level of indirect buffer.
#[derive(Debug)]
struct Level {
    /// The part that has not been fetched.
    rest: IndirectBuffer,
    /// The buffers that chains have led to, in order to notice a loop.
    chained_to: HashSet<u64>,
}

impl Level {
    fn new(rest: IndirectBuffer) -> Self {
        Self { rest, chained_to: HashSet::new() }
    }

    fn consume(&mut self, words: u32) {
        self.rest.address = self.rest.address.wrapping_add(4 * u64::from(words));
        self.rest.words -= words;
    }
}

/// The packets of one submission, in the order of execution.
#[derive(Debug, Default)]
pub(crate) struct Stream {
    /// The submitted buffers that have not begun.
    queued: VecDeque<IndirectBuffer>,
    /// The running buffer, after the one that called it.
    levels: Vec<Level>,
    /// The packet that was fetched last.
    location: PacketLocation,
}

impl Stream {
    pub(crate) fn new(buffers: &[IndirectBuffer]) -> Self {
        Self { queued: buffers.iter().copied().collect(), ..Self::default() }
    }

    pub(crate) fn location(&self) -> PacketLocation {
        self.location
    }

    /// Reads the next packet's header, and its other words into `body`. The words of a NOP are not
    /// read, since drivers keep data there. `None` is the end of the submission.
    pub(crate) fn fetch(
        &mut self,
        memory: &AddressSpace,
        body: &mut Vec<u32>,
    ) -> Result<Option<Header>, Cause> {
        let level = loop {
            match self.levels.last_mut() {
                Some(level) if level.rest.words > 0 => break level,
                Some(_) => drop(self.levels.pop()),
                None => match self.queued.pop_front() {
                    Some(buffer) => self.levels.push(Level::new(buffer)),
                    None => return Ok(None),
                },
            }
        };
        let address = level.rest.address;
        self.location = PacketLocation { address, header: None };
        if !address.is_multiple_of(4) {
            return Err(malformed!("an indirect buffer must begin at a multiple of 4 bytes"));
        }
        let mut word = [0];
        memory.read_words(address, &mut word)?;
        let header = Header(word[0]);
        self.location.header = Some(header);
        level.consume(1);
        body.clear();
        if header.is_padding() {
            return Ok(Some(header));
        }
        if header.packet_type() != 3 {
            return Err(malformed!("{:#010x} is not the header of a type-3 packet", header.0));
        }
        let (words, left) = (header.body_words(), level.rest.words);
        if words > left {
            return Err(malformed!("its body has {words} words, but its buffer ends after {left}"));
        }
        if header.opcode() != Some(Opcode::NOP) {
            body.resize(words as usize, 0);
            memory.read_words(level.rest.address, body)?;
        }
        level.consume(words);
        Ok(Some(header))
    }

    /// The level that the last packet came from.
    fn current(&mut self) -> &mut Level {
        self.levels.last_mut().expect("a level is dropped only by the next fetch")
    }

    /// INDIRECT_BUFFER: calls a buffer, or with CHAIN continues there and does not return.
    pub(crate) fn branch(&mut self, body: Body) -> Result<(), Cause> {
        let [low, high, control] = body.exactly()?;
        let target = IndirectBuffer { address: wide(low, high), words: bits(control, 19, 0) };
        if !bit(control, 20) {
            if self.levels.len() == MAX_DEPTH {
                return Err(malformed!("a called indirect buffer cannot call another"));
            }
            self.levels.push(Level::new(target));
            return Ok(());
        }
        let level = self.current();
        if !level.chained_to.insert(target.address & ADDRESS_MASK) {
            return Err(unsupported!(
                "a chain of indirect buffers that returns to {:#x}, and may never end",
                target.address
            ));
        }
        if level.chained_to.len() > MAX_CHAIN_LINKS {
            return Err(unsupported!("a chain of more than {MAX_CHAIN_LINKS} indirect buffers"));
        }
        level.rest = target;
        Ok(())
    }

    /// COND_EXEC: skips the words that follow if a word in memory is zero.
    pub(crate) fn skip_if_zero(&mut self, body: Body, memory: &AddressSpace) -> Result<(), Cause> {
        let [low, high, _, count] = body.exactly()?;
        let level = self.current();
        let (words, left) = (bits(count, 13, 0), level.rest.words);
        if words > left {
            return Err(malformed!("it guards {words} words, but its buffer ends after {left}"));
        }
        let mut condition = [0];
        memory.read_words(wide(low & !3, high), &mut condition)?;
        if condition == [0] {
            level.consume(words);
        }
        Ok(())
    }
}
