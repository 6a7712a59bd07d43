//! A file's metadata as it was read, before it is applied to a function.

use std::collections::BTreeMap;

use quadwave_isa::WaveSize;

use super::descriptor::Descriptor;
use super::tree::Tree;
use crate::abi::Abi;
use crate::shader::Driver;

/// Everything but code and data that a file holds.
#[derive(Default)]
pub(crate) struct Metadata {
    /// The triple is mesa3d.
    pub is_mesa: bool,
    /// The words of `.AMDGPU.config`.
    pub config: Vec<u32>,
    /// HSA's or PAL's metadata document.
    pub document: Tree,
    /// Kernel descriptors, by the kernel's name.
    pub descriptors: BTreeMap<String, Descriptor>,
    /// The MODE that `llc` states in a comment, by the function's name.
    pub modes: BTreeMap<String, u32>,
    /// The listing has encodings.
    pub is_disassembly: bool,
    /// The driver that printed the listing.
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
