//! Jobs that use no fixed-function graphics hardware.

use std::ops::Range;

use super::shader::Shader;

/// A grid of workgroups, which launch with x varying fastest.
#[derive(Clone, Debug)]
pub struct Dispatch {
    /// The compute shader.
    pub shader: Shader,
    /// The system SGPRs and VGPRs that it receives.
    pub inputs: ComputeInputs,
    /// How many workgroups run along each axis.
    pub groups: [u32; 3],
    /// The ID of the first workgroup (COMPUTE_START).
    pub first_group: [u32; 3],
    /// Work-items of a workgroup along each axis (NUM_THREAD_FULL).
    pub group_size: [u32; 3],
    /// The same for the last workgroup along each axis (NUM_THREAD_PARTIAL), if PARTIAL_TG_EN is set.
    pub last_group_size: Option<[u32; 3]>,
    /// Log2 of the width and height of the tiles that consecutive lanes fill before they move on
    /// along a row (gfx12's INTERLEAVE_BITS). With zeros, lanes simply go row by row.
    pub lane_tile_log2: [u8; 2],
    /// Words that each workgroup's LDS begins with, by byte offset.
    pub lds: Vec<(u32, Vec<u32>)>,
    /// If present, only these workgroups run, by their rising indices in launch order.
    pub sample: Option<Vec<Range<u64>>>,
}

impl Dispatch {
    /// Whole workgroups from ID zero, with LDS zeroed.
    pub fn new(
        shader: Shader,
        inputs: ComputeInputs,
        groups: [u32; 3],
        group_size: [u32; 3],
    ) -> Self {
        Self {
            shader,
            inputs,
            groups,
            first_group: [0; 3],
            group_size,
            last_group_size: None,
            lane_tile_log2: [0; 2],
            lds: Vec::new(),
            sample: None,
        }
    }
}

/// The system registers that COMPUTE_PGM_RSRC2 enables. The SGPRs follow the user SGPRs, in the
/// order of these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ComputeInputs {
    /// The number of user SGPRs (USER_SGPR).
    pub user_sgprs: u8,
    /// The workgroup's ID in x, y and z (TGID_X_EN and so on).
    pub group_id: [bool; 3],
    /// The workgroup information word (TG_SIZE_EN).
    pub group_info: bool,
    /// The wave's offset into scratch (SCRATCH_EN), on chips that pass it in an SGPR.
    pub scratch: bool,
    /// How many of the work-item IDs x, y and z are supplied, from 1 to 3 (TIDIG_COMP_CNT + 1).
    pub item_id_dimensions: u8,
}

/// A wave that belongs to no draw or dispatch.
#[derive(Clone, Debug)]
pub struct SingleWave {
    /// The shader, of any stage.
    pub shader: Shader,
    /// The initial EXEC mask. By default every lane is active.
    pub exec: Option<u64>,
    /// Whether it is a compute wave. If not, the inactive lanes of its quads are helpers.
    pub compute: bool,
    /// Whether it exports positions and parameters in place of colours.
    pub vertex: bool,
    /// Initial VGPRs by number: one word for each lane from lane 0.
    pub vgprs: Vec<(u8, Vec<u32>)>,
    /// Initial words of LDS, by byte offset.
    pub lds: Vec<(u32, Vec<u32>)>,
    /// Initial scratch, by byte offset: one word for each lane from lane 0.
    pub scratch: Vec<(u32, Vec<u32>)>,
    /// The workgroup's ID, for chips that give it to a compute wave in TTMP registers.
    pub group_id: [u32; 3],
    /// Each attribute's value at the three vertices of the wave's one triangle.
    pub attributes: Vec<[[f32; 4]; 3]>,
}

impl SingleWave {
    /// A pixel wave with every lane active, and no VGPR or attribute given.
    pub fn new(shader: Shader) -> Self {
        Self {
            shader,
            exec: None,
            compute: false,
            vertex: false,
            vgprs: Vec::new(),
            lds: Vec::new(),
            scratch: Vec::new(),
            group_id: [0; 3],
            attributes: Vec::new(),
        }
    }
}
