//! What a file says about its functions, in each of the ways that compilers say it.

mod config;
mod hsa;
mod pal;
mod tree;

use std::collections::BTreeMap;

use quadwave_isa::{Generation, WaveSize};

pub(crate) use self::hsa::{Descriptor, LEGACY_HEADER_SIZE};
use crate::object::Object;
use crate::{Abi, ComputeRegisters, Driver, Stage};

#[derive(Default)]
pub(crate) struct Metadata {
    /// The triple is mesa3d.
    pub is_mesa: bool,
    /// The words of `.AMDGPU.config`.
    pub config: Vec<u32>,
    /// HSA's or PAL's.
    pub document: tree::Tree,
    /// By the kernel's name.
    pub descriptors: BTreeMap<String, Descriptor>,
    /// The MODE that `llc` states in a comment, by the function's name.
    pub modes: BTreeMap<String, u32>,
    /// The listing has encodings.
    pub is_disassembly: bool,
    /// Who printed the listing.
    pub driver: Option<Driver>,
    /// What a driver's dump says about the shader that was taken from it.
    pub dumped: Option<StatedAbi>,
}

impl Metadata {
    pub(crate) fn is_for_pal(&self) -> bool {
        !self.document.get("amdpal.pipelines").items().is_empty()
    }
}

/// What the file states about one function.
#[derive(Clone, Default)]
pub(crate) struct StatedAbi {
    pub abi: Abi,
    pub wave_size: Option<WaveSize>,
}

pub(crate) fn of_function(object: &Object, offset: u32) -> StatedAbi {
    let (metadata, generation) = (&object.metadata, object.generation.0);
    let index = object.functions.iter().rposition(|function| function.0 == offset);
    let name = index.map_or("", |index| &object.functions[index].1);
    let mut stated = hsa::read(metadata, name, generation)
        .or_else(|| pal::read(&metadata.document, name, generation))
        .or_else(|| config::read(object, index))
        .or_else(|| metadata.dumped.clone())
        .unwrap_or_default();
    let abi = &mut stated.abi;
    abi.mode = abi.mode.or(metadata.modes.get(name).map(|&mode| known_bits(mode, generation)));
    if metadata.is_mesa && abi.kernel.is_none() {
        abi.first_user_sgpr = 2;
    }
    stated
}

/// The MODE of a graphics driver's shaders: f32 denormals are flushed, and the others kept.
pub(crate) fn driver_mode(generation: Generation) -> u32 {
    known_bits(0x1c0, generation)
}

/// gfx12 has no DX10_CLAMP or IEEE bit.
fn known_bits(mode: u32, generation: Generation) -> u32 {
    if generation == Generation::Gfx12 { mode & !0x300 } else { mode }
}

fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

/// The MODE that a PGM_RSRC1 register sets.
fn mode_of(rsrc1: u32, generation: Generation) -> u32 {
    known_bits(bits(rsrc1, 12, 8) | bits(rsrc1, 21, 1) << 8 | bits(rsrc1, 23, 1) << 9, generation)
}

/// What COMPUTE_PGM_RSRC1 and COMPUTE_PGM_RSRC2 say.
fn compute_abi(rsrc1: u32, rsrc2: u32, generation: Generation) -> Abi {
    let flag = |bit| bits(rsrc2, bit, 1) != 0;
    Abi {
        stage: Some(Stage::Compute),
        mode: Some(mode_of(rsrc1, generation) | bits(rsrc1, 26, 1) << 23),
        user_sgprs: Some(bits(rsrc2, 1, 5) as u8),
        lds_size: Some(512 * bits(rsrc2, 15, 9)),
        compute: Some(ComputeRegisters {
            group_id: [7, 8, 9].map(flag),
            group_info: flag(10),
            scratch: flag(0),
            item_id_dimensions: (1 + bits(rsrc2, 11, 2) as u8).min(3),
        }),
        ..Abi::default()
    }
}

fn wave_size(is_wave32: bool) -> WaveSize {
    if is_wave32 { WaveSize::W32 } else { WaveSize::W64 }
}
