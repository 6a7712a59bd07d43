//! What every shader stage has: its code, and the state that each of its waves starts with.

use std::fmt;

use quadwave_device::TextureState;
use quadwave_isa::Target;
use quadwave_wave::CodeAddress;

/// The code and launch registers of one stage.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Where the code lies (PGM_LO and PGM_HI).
    pub code: CodeAddress,
    /// The chip and the wave size.
    pub target: Target,
    /// Initial values by SGPR number. A later entry overrides an earlier one, and the stage's
    /// system SGPRs override both.
    pub sgprs: Vec<(u8, Sgpr)>,
    /// The MODE register.
    pub mode: u32,
    /// Bytes of LDS for each workgroup.
    pub lds_size: u32,
    /// WGP_MODE: the waves of a workgroup may run on both compute units of a WGP.
    pub is_wgp_mode: bool,
    /// Bytes of scratch for each lane.
    pub scratch_size: u32,
    /// The VGPRs from this one on are shared by both halves of a wave64 (SHARED_VGPR_CNT).
    pub first_shared_vgpr: Option<u8>,
    /// How the shader's image and sampler descriptors are read.
    pub textures: TextureState,
}

impl Shader {
    /// A shader with no SGPRs, LDS or scratch, which keeps denormals and samples packed images.
    pub fn new(code: CodeAddress, target: Target) -> Self {
        Self {
            code,
            target,
            sgprs: Vec::new(),
            mode: 0xf0,
            lds_size: 0,
            is_wgp_mode: false,
            scratch_size: 0,
            first_shared_vgpr: None,
            textures: TextureState::default(),
        }
    }
}

/// The initial value of an SGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sgpr {
    /// The same word in every wave.
    Word(u32),
    /// A pixel wave's primitive mask, which hardware loads after the user SGPRs. It is zero in
    /// other waves.
    PrimMask,
}

/// The stage that a wave belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A compute shader, kernel or function.
    Compute,
    /// A vertex shader alone: an NGG group, or a wave of the legacy VS stage.
    Vertex,
    /// A vertex shader and a tessellation control shader, merged (LS and HS).
    Hull,
    /// A tessellation evaluation shader alone, which runs as a vertex shader does.
    Domain,
    /// A geometry shader, merged with the vertex or evaluation shader before it (ES and GS).
    Geometry,
    /// The shader on the legacy VS stage that exports what a legacy geometry shader stored.
    Copy,
    /// A pixel shader.
    Pixel,
}

impl Stage {
    /// Whether the stage comes before the rasteriser.
    pub fn is_geometry_engine(self) -> bool {
        !matches!(self, Self::Compute | Self::Pixel)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Compute => "compute",
            Self::Vertex => "vertex",
            Self::Hull => "hull",
            Self::Domain => "domain",
            Self::Geometry => "geometry",
            Self::Copy => "copy",
            Self::Pixel => "pixel",
        })
    }
}
