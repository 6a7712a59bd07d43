//! What the Vulkan host is asked to do, and what it answers. Both cross a process boundary.

use serde::{Deserialize, Serialize};

/// The files in the folder that the host is given.
pub(crate) const PLAN_FILE: &str = "plan";
pub(crate) const ANSWER_FILE: &str = "answer";

/// One draw or dispatch, with all that it uses.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub spirv: Vec<u32>,
    pub entry: String,
    pub wave_size: Option<u32>,
    /// `None` for a dispatch of `groups`.
    pub draw: Option<Draw>,
    pub groups: [u32; 3],
    pub buffers: Vec<Buffer>,
    pub images: Vec<Image>,
    pub bindings: Vec<Binding>,
    /// The index of the buffer whose bytes are the push constants.
    pub push_constants: Option<usize>,
}

impl Plan {
    /// The buffers that are bound for the shader to store to.
    pub(crate) fn writable_buffers(&self) -> impl Iterator<Item = &Buffer> {
        let kinds = [Descriptor::StorageBuffer, Descriptor::StorageTexelBuffer];
        let bindings =
            self.bindings.iter().filter(move |binding| kinds.contains(&binding.descriptor));
        let pointees =
            self.buffers.iter().flat_map(|buffer| &buffer.pointers).map(|pointer| &pointer.1);
        bindings
            .flat_map(|binding| &binding.resources)
            .chain(pointees)
            .map(|&index| &self.buffers[index])
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draw {
    pub size: (u32, u32),
    pub vertex_spirv: Vec<u32>,
    /// For each location, its four words at each of the three vertices.
    pub attributes: Vec<[[u32; 4]; 3]>,
    /// By location.
    pub targets: Vec<Target>,
    pub has_depth: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    /// A `VkFormat`.
    pub format: i32,
    pub write_mask: u32,
    /// The bits of each channel.
    pub clear: [u32; 4],
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Buffer {
    /// What scenarios and `--save-buffer` call it. The first is the one that messages use.
    pub names: Vec<String>,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// The byte offset of each pointer in it, and the index of the buffer that it points at.
    pub pointers: Vec<(usize, usize)>,
    /// The `VkFormat` of a texel buffer.
    pub format: Option<i32>,
}

impl Buffer {
    /// The bytes, with the pointers filled in from the address of each buffer.
    pub(crate) fn linked(&self, addresses: &[u64]) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &(offset, target) in &self.pointers {
            bytes[offset..][..8].copy_from_slice(&addresses[target].to_le_bytes());
        }
        bytes
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Image {
    pub view: View,
    /// A `VkFormat`.
    pub format: i32,
    pub size: [u32; 3],
    pub layers: u32,
    /// Each level's texels, with its layers one after another. A multisampled image has none.
    pub levels: Vec<serde_bytes::ByteBuf>,
}

/// As `VkImageViewType` numbers them.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum View {
    D1,
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    CubeArray,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub set: u32,
    pub binding: u32,
    pub descriptor: Descriptor,
    /// The index of each element's buffer or image. A sampler's are unused.
    pub resources: Vec<usize>,
    pub sampler: Sampler,
}

/// As `VkDescriptorType` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Descriptor {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment = 10,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sampler {
    pub is_linear: bool,
    pub compares: bool,
    pub is_unnormalized: bool,
}

/// What the host learnt from the driver.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Answer {
    /// Such as `Mesa 25.0.7`.
    pub driver: String,
    /// The address of each buffer.
    pub addresses: Vec<u64>,
}

/// Why the host submitted nothing.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// `libvulkan.so.1` could not be loaded, for this reason.
    NoLoader(String),
    NoRadv,
    /// RADV was loaded, but offers no device of Vulkan 1.3.
    OldRadv,
    /// A call failed, as described.
    Failed(String),
}
