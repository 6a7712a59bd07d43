//! Packets that draw and dispatch, and those that set their operands.

use std::ops::Range;

use quadwave_memory::AddressSpace;

use super::streamout;
use crate::cause::{Cause, unsupported};
use crate::decode::geometry::index_size;
use crate::packet::{Body, bit, bits, wide};
use crate::registers::compute::COMPUTE_DISPATCH_INITIATOR;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::{VGT_DRAW_INITIATOR, VGT_NUM_INSTANCES};
use crate::registers::space::Space;
use crate::request::{DrawRequest, IndexRange, Request};

fn dispatch(registers: &mut RegisterFile, ends: [u32; 3], initiator: u32) -> Request {
    registers.write_register_of(COMPUTE_DISPATCH_INITIATOR::COMPUTE_SHADER_EN, initiator);
    Request::Dispatch(ends)
}

fn draw(
    registers: &mut RegisterFile,
    vertices: u32,
    indices: Option<IndexRange>,
    initiator: u32,
) -> Result<Request, Cause> {
    registers.write_register_of(VGT_DRAW_INITIATOR::SOURCE_SELECT, initiator);
    let vertices = match registers.is_set(VGT_DRAW_INITIATOR::USE_OPAQUE) {
        true => streamout::stored_vertices(registers)?,
        false => vertices,
    };
    Ok(Request::Draw(DrawRequest {
        vertices,
        instances: registers.get(VGT_NUM_INSTANCES),
        indices,
    }))
}

/// DISPATCH_DIRECT.
pub(crate) fn dispatch_direct(registers: &mut RegisterFile, body: Body) -> Result<Request, Cause> {
    let [x, y, z, initiator] = body.exactly()?;
    Ok(dispatch(registers, [x, y, z], initiator))
}

/// DRAW_INDEX_AUTO.
pub(crate) fn draw_auto(registers: &mut RegisterFile, body: Body) -> Result<Request, Cause> {
    let [vertices, initiator] = body.exactly()?;
    draw(registers, vertices, None, initiator)
}

/// DRAW_INDEX_2, which names its own index buffer.
pub(crate) fn draw_indexed(registers: &mut RegisterFile, body: Body) -> Result<Request, Cause> {
    let [count, low, high, vertices, initiator] = body.exactly()?;
    draw(registers, vertices, Some(IndexRange { address: wide(low, high), count }), initiator)
}

/// The indices of a buffer from `first` onwards.
fn indices_from(
    buffer: IndexRange,
    first: u32,
    registers: &RegisterFile,
) -> Result<IndexRange, Cause> {
    let offset = u64::from(first) * u64::from(index_size(registers)?);
    Ok(IndexRange {
        address: buffer.address.wrapping_add(offset),
        count: buffer.count.saturating_sub(first),
    })
}

/// The addresses that the firmware keeps for later launches.
#[derive(Debug, Default)]
pub(crate) struct Bases {
    /// What the offsets of indirect launches count from.
    indirect: u64,
    index_buffer: IndexRange,
}

impl Bases {
    /// SET_BASE.
    pub(crate) fn set_indirect(&mut self, body: Body) -> Result<(), Cause> {
        let [which, low, high] = body.exactly()?;
        match bits(which, 3, 0) {
            1 => self.indirect = wide(low, high),
            other => return Err(unsupported!("BASE_INDEX {other}")),
        }
        Ok(())
    }

    /// INDEX_BASE.
    pub(crate) fn set_index_address(&mut self, body: Body) -> Result<(), Cause> {
        let [low, high] = body.exactly()?;
        self.index_buffer.address = wide(low, high);
        Ok(())
    }

    /// INDEX_BUFFER_SIZE.
    pub(crate) fn set_index_count(&mut self, body: Body) -> Result<(), Cause> {
        [self.index_buffer.count] = body.exactly()?;
        Ok(())
    }

    /// DISPATCH_INDIRECT. The graphics ring's form has an offset, and a compute ring's an address.
    pub(crate) fn dispatch_indirect(
        &self,
        registers: &mut RegisterFile,
        body: Body,
        memory: &AddressSpace,
    ) -> Result<Request, Cause> {
        let (address, initiator) = match *body.0 {
            [offset, initiator] => (self.indirect.wrapping_add(offset.into()), initiator),
            _ => body.exactly().map(|[low, high, initiator]| (wide(low, high), initiator))?,
        };
        let mut ends = [0; 3];
        memory.read_words(address, &mut ends)?;
        Ok(dispatch(registers, ends, initiator))
    }

    /// DRAW_INDEX_OFFSET_2, which counts from INDEX_BASE.
    pub(crate) fn draw_at_offset(
        &self,
        registers: &mut RegisterFile,
        body: Body,
    ) -> Result<Request, Cause> {
        let [count, first, vertices, initiator] = body.exactly()?;
        let indices = indices_from(IndexRange { count, ..self.index_buffer }, first, registers)?;
        draw(registers, vertices, Some(indices), initiator)
    }

    /// DRAW_INDIRECT, or with `indexed` DRAW_INDEX_INDIRECT.
    pub(crate) fn draw_indirect(&self, body: Body, indexed: bool) -> Result<IndirectDraws, Cause> {
        let [offset, vertex, instance, initiator] = body.exactly()?;
        let start_index = (indexed && bit(instance, 28)).then_some(vertex >> 16);
        Ok(IndirectDraws {
            address: self.indirect.wrapping_add(offset.into()),
            stride: 0,
            remaining: 0..1,
            index_buffer: indexed.then_some(self.index_buffer),
            base_vertex_register: user_data(vertex)?,
            first_instance_register: user_data(instance)?,
            first_index_register: start_index.map_or(Ok(None), user_data)?,
            draw_index_register: None,
            initiator,
        })
    }

    /// DRAW_INDIRECT_MULTI, or with `indexed` DRAW_INDEX_INDIRECT_MULTI.
    pub(crate) fn draw_multi(
        &self,
        body: Body,
        indexed: bool,
        memory: &AddressSpace,
    ) -> Result<IndirectDraws, Cause> {
        let [offset, vertex, instance, control, most, low, high, stride, initiator] =
            body.exactly()?;
        if bits(control, 27, 25) != 0 {
            return Err(unsupported!("passing a draw's operands in VGPRs or to a task shader"));
        }
        let mut count = [most];
        if bit(control, 30) {
            memory.read_words(wide(low & !3, high), &mut count)?;
        }
        // START_INDX_ENABLE is bit 28 of another word than in the single form.
        let single = [offset, vertex, bits(instance, 15, 0) | control & 1 << 28, initiator];
        Ok(IndirectDraws {
            stride,
            remaining: 0..count[0].min(most),
            draw_index_register: if bit(control, 31) { user_data(control)? } else { None },
            ..self.draw_indirect(Body(&single), indexed)?
        })
    }
}

/// The SH register that bits 15:0 name. RADV gives offset 0 for a value that it does not want.
fn user_data(location: u32) -> Result<Option<u32>, Cause> {
    match bits(location, 15, 0) {
        0 => Ok(None),
        offset => Space::Sh.address(offset).map(Some),
    }
}

/// Draws whose operands lie in memory, laid out as Vulkan's and OpenGL's indirect commands.
#[derive(Debug)]
pub(crate) struct IndirectDraws {
    address: u64,
    /// Bytes from one draw's operands to the next.
    stride: u32,
    /// The numbers of the draws that have not begun.
    remaining: Range<u32>,
    index_buffer: Option<IndexRange>,
    /// These four are the byte addresses of the user SGPRs that receive each value. The shader
    /// adds the base vertex and the first instance itself.
    base_vertex_register: Option<u32>,
    first_instance_register: Option<u32>,
    first_index_register: Option<u32>,
    draw_index_register: Option<u32>,
    initiator: u32,
}

impl IndirectDraws {
    /// Reads the next draw's operands, and sets its registers.
    pub(crate) fn next(
        &mut self,
        registers: &mut RegisterFile,
        memory: &AddressSpace,
    ) -> Result<Option<Request>, Cause> {
        let Some(number) = self.remaining.next() else { return Ok(None) };
        let address = self.address.wrapping_add(u64::from(number) * u64::from(self.stride));
        let mut words = [0; 5];
        if self.index_buffer.is_some() {
            memory.read_words(address, &mut words)?;
        } else {
            memory.read_words(address, &mut words[..4])?;
            words = [words[0], words[1], 0, words[2], words[3]];
        }
        let [vertices, instances, first_index, base_vertex, first_instance] = words;
        for (register, value) in [
            (self.base_vertex_register, base_vertex),
            (self.first_instance_register, first_instance),
            (self.first_index_register, first_index),
            (self.draw_index_register, number),
        ] {
            if let Some(address) = register {
                registers.write(address, value);
            }
        }
        registers.write_register_of(VGT_NUM_INSTANCES, instances);
        let indices = self.index_buffer.map(|buffer| indices_from(buffer, first_index, registers));
        draw(registers, vertices, indices.transpose()?, self.initiator).map(Some)
    }
}
