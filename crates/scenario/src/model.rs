//! A scenario as it is stored. Every name here is part of the file format, so none may change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::fields::{Extent, is_default, unique_keys};
use crate::names::{
    AddressMode, BlendFactor, BlendOp, Border, Compare, ExportFormat, Filter, Format, ImageKind,
    Input, Stage,
};

/// Red, green, blue and alpha, or the four channels of an attribute.
pub type Vec4 = [f32; 4];

/// Data by register number or byte offset.
pub type DataMap = BTreeMap<u32, Data>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub shader: Shader,
    #[serde(default, deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub resources: BTreeMap<String, Resource>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub address_high: u32,
    #[serde(default, deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub sgprs: DataMap,
    /// By PAL user-data entry; the shader's own map says which SGPR receives each.
    #[serde(default, deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub user_data: DataMap,
    pub launch: Launch,
    /// The most instructions that one wave may execute.
    #[serde(skip_serializing_if = "is_default")]
    pub budget: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub garbage_seed: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Vec<Expectation>,
    /// The kinds of finding that are not reported.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow: Vec<String>,
}

impl Scenario {
    /// A scenario with no resources, registers or expectations.
    pub fn new(shader: Shader, launch: Launch) -> Self {
        Self {
            shader,
            resources: BTreeMap::new(),
            address_high: 0,
            sgprs: DataMap::new(),
            user_data: DataMap::new(),
            launch,
            budget: None,
            garbage_seed: None,
            expect: Vec::new(),
            allow: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shader {
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub wave_size: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub stage: Option<Stage>,
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Option<Vec<Input>>,
    #[serde(skip_serializing_if = "is_default")]
    pub exports: Option<Vec<ExportFormat>>,
    #[serde(skip_serializing_if = "is_default")]
    pub flush_f32_denormals: Option<bool>,
    /// The MODE register at launch. `flush_f32_denormals` changes it.
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<u32>,
    /// Bytes for each workgroup.
    #[serde(skip_serializing_if = "is_default")]
    pub lds_size: Option<u32>,
    /// Bytes for each lane.
    #[serde(skip_serializing_if = "is_default")]
    pub scratch_size: Option<u32>,
    /// A workgroup's waves may run on both compute units of a work-group processor.
    #[serde(skip_serializing_if = "is_default")]
    pub wgp_mode: Option<bool>,
}

/// A run of 32-bit words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Data {
    Words(#[serde(deserialize_with = "crate::fields::words")] Vec<u32>),
    Floats(Vec<f32>),
    Ramp { step: u32, count: u32 },
    File(PathBuf),
    Descriptor(String),
    Address(String),
    Address32(String),
    PrimMask,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Resource {
    Buffer(Buffer),
    Image(Image),
    Sampler(Sampler),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Buffer {
    /// Where it lies, if not with the other resources.
    #[serde(skip_serializing_if = "is_default")]
    pub address: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<u64>,
    /// Bytes from one record to the next. With it, the descriptor is indexed.
    #[serde(skip_serializing_if = "is_default")]
    pub stride: Option<u32>,
    /// What formatted loads and stores convert from and to.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<Format>,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub data: DataMap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Image {
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<ImageKind>,
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<Format>,
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<Extent>,
    #[serde(skip_serializing_if = "is_default")]
    pub layers: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub levels: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub samples: Option<u32>,
    /// Colours to encode in `format`: the first level, or every level.
    #[serde(skip_serializing_if = "is_default")]
    pub texels: Option<Vec<Vec4>>,
    /// Raw texel bytes by offset; the rest is zero.
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub data: DataMap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sampler {
    #[serde(skip_serializing_if = "is_default")]
    pub filter: Option<Filter>,
    #[serde(skip_serializing_if = "is_default")]
    pub mag_filter: Option<Filter>,
    #[serde(skip_serializing_if = "is_default")]
    pub min_filter: Option<Filter>,
    #[serde(skip_serializing_if = "is_default")]
    pub mip_filter: Option<Filter>,
    #[serde(skip_serializing_if = "is_default")]
    pub address: Option<AddressMode>,
    #[serde(skip_serializing_if = "is_default")]
    pub address_u: Option<AddressMode>,
    #[serde(skip_serializing_if = "is_default")]
    pub address_v: Option<AddressMode>,
    #[serde(skip_serializing_if = "is_default")]
    pub address_w: Option<AddressMode>,
    #[serde(skip_serializing_if = "is_default")]
    pub border: Option<Border>,
    #[serde(skip_serializing_if = "is_default")]
    pub compare: Option<Compare>,
    #[serde(skip_serializing_if = "is_default")]
    pub lod_bias: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub min_lod: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub max_lod: Option<f32>,
    #[serde(skip_serializing_if = "is_default")]
    pub unnormalized: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Launch {
    Draw(Draw),
    Wave(Wave),
    Dispatch(Dispatch),
}

/// `clear`, `format`, `write_mask` and `blend` describe colour target 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draw {
    pub size: (u32, u32),
    #[serde(default)]
    pub clear: Vec4,
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<Format>,
    #[serde(skip_serializing_if = "is_default")]
    pub write_mask: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub blend: Option<Blend>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub blend_constants: Vec4,
    /// Colour targets 1 to 7.
    #[serde(default, deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub targets: BTreeMap<u32, ColorTarget>,
    #[serde(skip_serializing_if = "is_default")]
    pub depth: Option<DepthTest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flat: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub samples: Option<u32>,
    /// How many lanes shade each pixel.
    #[serde(skip_serializing_if = "is_default")]
    pub shaded_samples: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub sample_mask: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub alpha_to_coverage: bool,
    pub vertices: Vec<Vertex>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ColorTarget {
    pub clear: Vec4,
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<Format>,
    #[serde(skip_serializing_if = "is_default")]
    pub write_mask: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub blend: Option<Blend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    pub color: BlendEquation,
    pub alpha: BlendEquation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlendEquation {
    pub src: BlendFactor,
    pub dst: BlendFactor,
    pub op: BlendOp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DepthTest {
    pub clear: f32,
    pub compare: Compare,
    pub write: bool,
}

impl Default for DepthTest {
    fn default() -> Self {
        Self { clear: 1.0, compare: Compare::Less, write: true }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vertex {
    pub position: Vec4,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Vec<Vec4>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wave {
    /// Every lane if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub exec: Option<u64>,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub vgprs: DataMap,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub lds: DataMap,
    /// By byte offset: one word for each lane.
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub scratch: DataMap,
    /// What gfx12 gives a compute wave in TTMP registers.
    #[serde(skip_serializing_if = "is_default")]
    pub group_id: [u32; 3],
    /// Each attribute's value at the three vertices.
    #[serde(skip_serializing_if = "is_default")]
    pub attributes: Vec<[Vec4; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub groups: [u32; 3],
    /// The ID of the first workgroup.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_group: [u32; 3],
    pub group_size: [u32; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<Data>,
    /// What each workgroup's LDS begins with.
    #[serde(default, deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub lds: DataMap,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Expectation {
    Image {
        file: PathBuf,
        #[serde(default)]
        tolerance: f64,
        #[serde(default)]
        target: u32,
    },
    Pixel {
        at: (u32, u32),
        color: Vec4,
        #[serde(default)]
        tolerance: f64,
        #[serde(default)]
        target: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        sample: Option<u32>,
    },
    Depth {
        at: (u32, u32),
        value: f32,
        #[serde(default)]
        tolerance: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        sample: Option<u32>,
    },
    Memory {
        buffer: String,
        #[serde(default, deserialize_with = "unique_keys")]
        data: DataMap,
        #[serde(default)]
        rest_unchanged: bool,
        #[serde(default)]
        tolerance: f64,
    },
    Sha256 {
        buffer: String,
        digest: String,
    },
    Exports {
        #[serde(default)]
        target: u32,
        #[serde(deserialize_with = "unique_keys")]
        lanes: BTreeMap<u32, Vec<f32>>,
        #[serde(default)]
        tolerance: f64,
    },
    Registers {
        #[serde(default, deserialize_with = "unique_keys")]
        sgprs: DataMap,
        #[serde(default, deserialize_with = "unique_keys")]
        vgprs: DataMap,
        #[serde(default)]
        tolerance: f64,
    },
    /// The LDS of a wave, or of the first workgroup.
    Lds {
        #[serde(deserialize_with = "unique_keys")]
        data: DataMap,
        #[serde(default)]
        tolerance: f64,
    },
    /// By byte offset: one word for each lane.
    Scratch {
        #[serde(deserialize_with = "unique_keys")]
        data: DataMap,
        #[serde(default)]
        tolerance: f64,
    },
    Lanes(Lanes),
    Finding {
        kind: String,
    },
    /// The launch takes this long under the cycle model.
    Cycles {
        #[serde(default)]
        min: u64,
        max: Option<u64>,
    },
}

/// Lane masks just before the instruction at a label runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lanes {
    pub at: String,
    /// Which arrival at the label, from 0.
    #[serde(default)]
    pub visit: u32,
    #[serde(default)]
    pub wave: u32,
    pub exec: Option<u64>,
    pub live: Option<u64>,
    pub helper: Option<u64>,
    pub demoted: Option<u64>,
    pub killed: Option<u64>,
}
