//! How a file says that its entry point is launched. A field is `None` if the file does not say.

use std::collections::BTreeMap;

use quadwave_isa::Chip;

/// The launch state of one entry point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Abi {
    /// The kind of shader, from the metadata or else from the instructions.
    pub stage: Option<Stage>,
    /// SPI_PS_INPUT_ADDR and SPI_PS_INPUT_ENA.
    pub pixel_inputs: Option<PixelInputs>,
    /// SPI_SHADER_COL_FORMAT: four bits per colour export.
    pub color_formats: Option<u32>,
    /// SPI_SHADER_Z_FORMAT.
    pub depth_format: Option<u32>,
    /// The MODE register at launch.
    pub mode: Option<u32>,
    /// Bytes of LDS per workgroup.
    pub lds_size: Option<u32>,
    /// Bytes of scratch per lane. A lower bound if `dynamic_stack` is set.
    pub scratch_size: Option<u32>,
    /// The stack may grow past `scratch_size`, by recursion, indirect calls or `alloca`.
    pub dynamic_stack: bool,
    /// The SGPR of the first `inreg` argument: 2 for the mesa3d triple, otherwise 0.
    pub first_user_sgpr: u8,
    /// The number of user SGPRs. The primitive mask or the workgroup IDs follow them.
    pub user_sgprs: Option<u8>,
    /// The system registers of a compute shader or kernel.
    pub compute: Option<ComputeRegisters>,
    /// WGP_MODE of COMPUTE_PGM_RSRC1.
    pub is_wgp_mode: Option<bool>,
    /// The registers that a wave is given.
    pub registers: Option<RegisterCounts>,
    /// The workgroup size that the code was compiled for.
    pub group_size: Option<[u32; 3]>,
    /// What PAL puts in each user SGPR.
    pub user_data: BTreeMap<u8, UserData>,
    /// Present exactly if the stage is [`Stage::Kernel`].
    pub kernel: Option<Kernel>,
}

impl Abi {
    /// The MODE register that the file states, or else LLVM's default for the stage. That rounds to
    /// nearest and keeps denormals. Chips with the bits also get DX10_CLAMP, and IEEE in kernels
    /// and functions.
    pub fn mode_or_default(&self, chip: &'static Chip) -> u32 {
        self.mode.unwrap_or(match (chip.has_ieee_mode, &self.stage) {
            (false, _) => 0xf0,
            (_, Some(Stage::Kernel | Stage::Function)) => 0x3f0,
            _ => 0x1f0,
        })
    }
}

/// The kind of an entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A pixel shader.
    Pixel,
    /// A graphics API's compute shader, whose arguments arrive in user SGPRs.
    Compute,
    /// A kernel, whose arguments arrive in memory.
    Kernel,
    /// An ordinary function, which returns through `s[30:31]`.
    Function,
    /// A stage that cannot run, by a name such as "vertex".
    Unsupported(String),
}

/// Which VGPRs a pixel shader starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelInputs {
    /// SPI_PS_INPUT_ADDR: the inputs that take up VGPRs.
    pub address: u16,
    /// SPI_PS_INPUT_ENA: the inputs among `address` that the hardware fills in.
    pub enabled: u16,
}

/// The system registers that COMPUTE_PGM_RSRC2 enables. The SGPRs follow the user SGPRs in the
/// order of these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ComputeRegisters {
    /// The workgroup's ID in x, y and z. gfx12 has them in `ttmp9` and `ttmp7`.
    pub group_id: [bool; 3],
    /// TG_SIZE_EN: an SGPR holds the wave's index in its workgroup, and the number of waves.
    pub group_info: bool,
    /// Scratch is enabled. Before gfx11, an SGPR then holds the wave's offset into it.
    pub scratch: bool,
    /// How many of the work-item IDs x, y and z are supplied, from 1 to 3.
    pub item_id_dimensions: u8,
}

/// How many registers a compute wave is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterCounts {
    /// The fields of COMPUTE_PGM_RSRC1, as numbers of blocks. The SGPRs include VCC.
    Blocks {
        /// Blocks of VGPRs.
        vgprs: u32,
        /// Blocks of SGPRs.
        sgprs: u32,
    },
    /// The directives of `.amdhsa_kernel`. One is `None` if the listing does not give its value.
    Directives {
        /// `.amdhsa_next_free_vgpr`.
        vgprs: Option<u32>,
        /// `.amdhsa_next_free_sgpr`.
        sgprs: Option<u32>,
        /// `.amdhsa_reserve_vcc`.
        has_vcc: Option<bool>,
    },
}

/// An entry of PAL's user-data map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserData {
    /// The dword with this index in the client's user data.
    Entry(u32),
    /// The low half of the address of PAL's global table.
    GlobalTable,
    /// The low half of the address of the user data that did not fit in SGPRs.
    SpillTable,
    /// The address of the three workgroup counts, in this SGPR and the next.
    WorkgroupCounts,
    /// The number of workgroups along an axis, as RADV passes it from gfx1030.
    WorkgroupCount(usize),
    /// Another of PAL's system values, by its code.
    Other(u32),
}

/// A kernel's descriptor and metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// The user SGPRs, in order from `s0`.
    pub user_sgprs: Vec<KernelSgprs>,
    /// Bytes in the argument segment, hidden arguments included.
    pub arguments_size: u32,
    /// Where the explicit arguments begin: at 36 with no runtime named, otherwise at 0.
    pub arguments_offset: u32,
    /// Explicit and hidden arguments, by ascending offset.
    pub arguments: Option<Vec<Argument>>,
    /// The largest number of work-items in a workgroup.
    pub max_group_size: Option<u32>,
}

/// One of the values that a kernel descriptor can ask for in user SGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelSgprs {
    /// The buffer descriptor of scratch.
    PrivateSegmentBuffer,
    /// The address of the dispatch packet.
    DispatchPointer,
    /// The address of the queue.
    QueuePointer,
    /// The address of the arguments.
    ArgumentsPointer,
    /// The number of the dispatch.
    DispatchId,
    /// Where flat scratch begins.
    FlatScratchInit,
    /// Bytes of scratch per lane.
    PrivateSegmentSize,
}

impl KernelSgprs {
    /// How many SGPRs the value takes.
    pub fn count(self) -> u8 {
        match self {
            Self::PrivateSegmentBuffer => 4,
            Self::PrivateSegmentSize => 1,
            _ => 2,
        }
    }
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The argument's name in the source.
    pub name: Option<String>,
    /// The argument's type in the source, such as `float`.
    pub type_name: Option<String>,
    /// The byte offset in the argument segment.
    pub offset: u32,
    /// The size in bytes.
    pub size: u32,
    /// What the argument holds.
    pub kind: ArgumentKind,
}

/// The `.value_kind` of an argument. An axis is 0, 1 or 2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A number, vector or structure.
    Value,
    /// The address of a buffer.
    Buffer,
    /// The offset of a part of LDS whose size the launch chooses.
    DynamicLds {
        /// The alignment of that part in bytes.
        alignment: u32,
    },
    /// Another explicit argument: `image`, `sampler`, `pipe` or `queue`.
    Opaque(String),
    /// Supplied by the runtime.
    Hidden(HiddenArgument),
}

/// An argument that the runtime appends. An axis is 0, 1 or 2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HiddenArgument {
    /// The number of full workgroups along an axis.
    BlockCount(usize),
    /// The workgroup size along an axis.
    GroupSize(usize),
    /// The size of the partial workgroup along an axis.
    Remainder(usize),
    /// The first global ID along an axis.
    GlobalOffset(usize),
    /// The number of axes of the grid.
    GridDimensions,
    /// Bytes of LDS that the launch adds.
    DynamicLdsSize,
    /// The upper half of scratch's flat addresses.
    PrivateBase,
    /// The upper half of LDS's flat addresses.
    SharedBase,
    /// The address of the queue.
    QueuePointer,
    /// Padding or a runtime service, by a name such as `hidden_printf_buffer`.
    Other(String),
}
