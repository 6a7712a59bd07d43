//! Writes packets.

pub(crate) const NOP: u32 = 0x10;
pub(crate) const SET_BASE: u32 = 0x11;
pub(crate) const CLEAR_STATE: u32 = 0x12;
pub(crate) const INDEX_BUFFER_SIZE: u32 = 0x13;
pub(crate) const DISPATCH_DIRECT: u32 = 0x15;
pub(crate) const DISPATCH_INDIRECT: u32 = 0x16;
pub(crate) const ATOMIC_MEM: u32 = 0x1e;
pub(crate) const SET_PREDICATION: u32 = 0x20;
pub(crate) const COND_EXEC: u32 = 0x22;
pub(crate) const DRAW_INDIRECT: u32 = 0x24;
pub(crate) const INDEX_BASE: u32 = 0x26;
pub(crate) const DRAW_INDEX_2: u32 = 0x27;
pub(crate) const DRAW_INDEX_AUTO: u32 = 0x2d;
pub(crate) const NUM_INSTANCES: u32 = 0x2f;
pub(crate) const STRMOUT_BUFFER_UPDATE: u32 = 0x34;
pub(crate) const DRAW_INDEX_OFFSET_2: u32 = 0x35;
pub(crate) const WRITE_DATA: u32 = 0x37;
pub(crate) const DRAW_INDEX_INDIRECT_MULTI: u32 = 0x38;
pub(crate) const WAIT_REG_MEM: u32 = 0x3c;
pub(crate) const INDIRECT_BUFFER: u32 = 0x3f;
pub(crate) const COPY_DATA: u32 = 0x40;
pub(crate) const EVENT_WRITE: u32 = 0x46;
pub(crate) const RELEASE_MEM: u32 = 0x49;
pub(crate) const DMA_DATA: u32 = 0x50;
pub(crate) const CONTEXT_REG_RMW: u32 = 0x51;
pub(crate) const LOAD_SH_REG_INDEX: u32 = 0x63;
pub(crate) const SET_CONTEXT_REG_PAIRS_PACKED: u32 = 0xb9;
pub(crate) const SET_SH_REG_PAIRS: u32 = 0xba;

/// INDIRECT_BUFFER's bit that makes the call a jump.
pub(crate) const CHAIN: u32 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Stream(pub Vec<u32>);

impl Stream {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn packet(mut self, opcode: u32, body: &[u32]) -> Self {
        self.0.push(3 << 30 | (body.len() as u32 - 1) << 16 | opcode << 8);
        self.0.extend(body);
        self
    }

    /// Appends one packet, with the bit that subjects it to SET_PREDICATION.
    pub(crate) fn predicated(mut self, mut packet: Self) -> Self {
        packet.0[0] |= 1;
        self.0.extend(packet.0);
        self
    }

    /// Sets consecutive registers from a byte address.
    pub(crate) fn set(self, address: u32, values: &[u32]) -> Self {
        let (opcode, start) = match address {
            ..0x28000 => (0x76, 0xb000),
            0x28000..0x30000 => (0x69, 0x28000),
            _ => (0x79, 0x30000),
        };
        self.packet(opcode, &[&[(address - start) / 4], values].concat())
    }

    /// WRITE_DATA to memory below 4 GiB.
    pub(crate) fn write(self, address: u32, words: &[u32]) -> Self {
        self.packet(WRITE_DATA, &[&[5 << 8, address, 0], words].concat())
    }
}
