//! Loads, stores, atomics and image instructions.

mod atomic;
mod buffer;
mod descriptor_cache;
mod disputed;
mod flat;
mod float_atomic;
mod image;
mod lds;
mod port;
mod sample;
mod scalar;
mod scratch;
mod stack;
mod transfer;
mod words;

use std::sync::Arc;

use quadwave_device::{BufferDescriptor, Image, RangeCheck, Sampler, TextureState};
use quadwave_isa::{Body, Instruction, Operand, Segment, Target};

use self::atomic::Atomic;
use self::descriptor_cache::DescriptorCache;
pub use self::sample::{address_vgprs, derivative_inputs};
pub(crate) use self::scratch::Scratch;
pub use self::scratch::UNWRITTEN_SCRATCH;
use crate::Wave;
use crate::semantics::{BuildResult, unsupported_operation};
use crate::step::StepBuilder;

/// What a wave keeps for its memory instructions.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// Bytes for each lane.
    pub scratch_size: u32,
    /// The hardware registers FLAT_SCRATCH_LO and FLAT_SCRATCH_HI.
    pub flat_scratch: [u32; 2],
    pub scratch: Scratch,
    /// The state under which `images` and `samplers` were decoded.
    textures: TextureState,
    images: DescriptorCache<8, Option<Arc<Image>>>,
    samplers: DescriptorCache<4, Sampler>,
}

impl State {
    pub(crate) fn reset(&mut self) {
        self.flat_scratch = [0; 2];
        self.scratch.clear();
    }
}

impl Wave {
    /// Says how image and sampler descriptors are to be read. It lasts through a reset.
    pub fn set_texture_state(&mut self, textures: TextureState) {
        if self.memory.textures != textures {
            self.memory.textures = textures;
            self.memory.images = DescriptorCache::default();
            self.memory.samplers = DescriptorCache::default();
        }
    }
}

/// The buffer descriptor through which gfx9 and gfx10 reach scratch, with a wave offset of zero.
pub fn scratch_descriptor(target: Target) -> [u32; 4] {
    let descriptor = BufferDescriptor {
        swizzle: Some(4),
        index_stride: target.wave_size.lanes() as u32,
        add_lane: true,
        range_check: RangeCheck::Bytes,
        ..BufferDescriptor::raw(target.generation, 0, u32::MAX)
    };
    descriptor.encode().expect("every field fits")
}

/// Adds the steps of a memory instruction. Swizzles and permutes do not come here.
pub(crate) fn build(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    let operation = instruction.opcode.operation;
    // There are no caches to manage.
    let hints = ["_inv", "_wb", "prefetch", "atc_probe", "ds_nop"];
    if hints.iter().any(|hint| operation.contains(hint)) {
        return Ok(());
    }
    match &instruction.body {
        Body::ScalarMemory(access) => scalar::build(operation, access, builder),
        Body::Buffer(access) => buffer::build(operation, access, builder),
        Body::Flat(access) => flat::build(operation, access, builder),
        Body::Lds(access) => lds::build(operation, access, builder),
        Body::Image(access) => image::build(operation, access, builder),
        _ => Err(unsupported_operation()),
    }
}

/// Whether it is an atomic that may reach memory outside the workgroup.
pub(crate) fn is_global_atomic(instruction: &Instruction) -> bool {
    let is_private = matches!(&instruction.body, Body::Flat(it) if it.segment == Segment::Scratch);
    instruction.opcode.operation.contains("_atomic_") && !is_private
}

/// Whether any such atomic returns a value, or they do not all commute.
pub(crate) fn order_matters<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> bool {
    let class = |instruction: &Instruction| {
        let returns = match &instruction.body {
            Body::Buffer(access) => access.returns,
            Body::Image(access) => access.returns,
            Body::Flat(access) => access.destination.is_some(),
            _ => true,
        };
        Atomic::named(instruction.opcode.operation).filter(|_| !returns)?.commuting_class()
    };
    let classes: Vec<_> = instructions.filter(|it| is_global_atomic(it)).map(class).collect();
    classes.iter().any(|class| class.is_none() || *class != classes[0])
}

/// The first slot of a descriptor or pointer.
fn scalar_slot(operand: Option<Operand>) -> BuildResult<u8> {
    match operand {
        Some(Operand::Scalar(registers)) => Ok(registers.first),
        _ => Err("its descriptor or address must be in SGPRs".to_owned()),
    }
}

impl Wave {
    #[inline]
    fn sgprs<const N: usize>(&self, first: u8) -> [u32; N] {
        *self.registers.scalars[usize::from(first)..].first_chunk().expect("spare slots follow")
    }

    /// One lane of the `word`th VGPR from `first`.
    #[inline]
    fn lane(&self, first: u8, word: usize, lane: usize) -> u32 {
        self.registers.vectors[usize::from(first) + word][lane]
    }

    #[inline]
    fn lane_mut(&mut self, first: u8, word: usize, lane: usize) -> &mut u32 {
        &mut self.registers.vectors[usize::from(first) + word][lane]
    }

    /// One lane of one VGPR or of two.
    #[inline]
    fn lane_value(&self, first: u8, is_wide: bool, lane: usize) -> u64 {
        let high = if is_wide { self.lane(first, 1, lane) } else { 0 };
        u64::from(high) << 32 | u64::from(self.lane(first, 0, lane))
    }

    #[inline]
    fn set_lane_value(&mut self, first: u8, is_wide: bool, lane: usize, value: u64) {
        *self.lane_mut(first, 0, lane) = value as u32;
        if is_wide {
            *self.lane_mut(first, 1, lane) = (value >> 32) as u32;
        }
    }
}
