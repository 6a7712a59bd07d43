//! The properties of operations on memory, images and caches.

/// A load, store or atomic that is not an image operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryOp {
    /// The kind of address, which also decides the unit and the encoding.
    pub space: MemorySpace,
    /// What happens at the address.
    pub access: Access,
    /// How the operands make the address.
    pub addressing: Addressing,
}

/// The kind of address that a memory operation takes, after the prefix of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemorySpace {
    /// `s_load`, `s_store` and `s_atomic`: a 64-bit address in SGPRs.
    ScalarGlobal,
    /// `s_buffer_*`.
    ScalarBuffer,
    /// `s_scratch_*`.
    ScalarScratch,
    /// `buffer_*`.
    Buffer,
    /// `tbuffer_*`: the instruction overrides the descriptor's format.
    TypedBuffer,
    /// `flat_*`: the address chooses among global memory, LDS and scratch.
    Flat,
    /// `global_*`.
    Global,
    /// `scratch_*`.
    Scratch,
    /// `ds_*`.
    Lds,
}

/// What a memory operation does at its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads memory.
    Load(Payload),
    /// Writes memory.
    Store(Payload),
    /// Reads, changes and writes memory in one step.
    Atomic(AtomicOp),
    /// `ds_append`: adds the number of active lanes to a counter, once for the wave.
    Append,
    /// `ds_consume`: subtracts the number of active lanes from a counter, once for the wave.
    Consume,
}

/// The data of a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    /// Bytes that are not converted.
    Raw(RawData),
    /// The first channels of an element, converted from or to the buffer's format.
    Formatted {
        /// 1 to 4.
        channels: u8,
        /// For `d16`, the half of a register that holds the first channel.
        half: Option<RegisterHalf>,
    },
    /// `_block`: one dword for each bit that is set in M0.
    Block,
    /// `_tr`: a matrix, transposed across lanes.
    Transposed,
}

/// The size of an unconverted load or store, and the part of a register that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawData {
    /// Bytes for each lane and address: 1 to 64.
    pub bytes: u8,
    /// A load of one or two bytes extends their sign.
    pub is_signed: bool,
    /// For `d16`, the half of the register. A load keeps the other half.
    pub half: Option<RegisterHalf>,
}

/// A 16-bit half of a VGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterHalf {
    /// `d16`: bits 15:0.
    Low,
    /// `d16_hi`: bits 31:16.
    High,
}

/// How a memory operation's operands make its addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// One address, as the encoding defines it.
    Plain,
    /// `addtid`: four times the lane's number takes the place of an address VGPR.
    ThreadId,
    /// `2addr`: two addresses, whose offsets count elements.
    Two,
    /// `2addr_stride64`: two addresses, whose offsets count 64 elements.
    TwoStride64,
    /// `src2`, and `buffer_store_lds_b32`: the data comes from LDS and not from VGPRs.
    DataInLds,
}

/// An atomic read-modify-write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtomicOp {
    /// How the new value follows from the old one and the data.
    pub function: AtomicFunction,
    /// The type of the values.
    pub number: AtomicNumber,
    /// The values have 64 bits. Never set for images, where `dmask` chooses the width.
    pub is_wide: bool,
    /// `ds_cmpst_*`: the compared value is the first data operand, and not the second.
    pub compares_first: bool,
}

/// The new value of an atomic's memory, given `old` and the operands `data` and `second`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicFunction {
    /// `data`.
    Swap,
    /// `data` if `old == second`, else `old`.
    CompareSwap,
    /// `condxchg32`: each dword of `data` whose top bit is set replaces that of `old`.
    ConditionalSwap,
    /// `old + data`.
    Add,
    /// `ordered_add`: adds the upper dword of `data` if the lower dwords match.
    OrderedAdd,
    /// `old - data`.
    Subtract,
    /// `data - old`.
    ReverseSubtract,
    /// `old - data`, but at least zero.
    SubtractClamped,
    /// `old - data` if `old >= data`, else `old`.
    SubtractIfEnough,
    /// `old - data` if `old >= data`, else `old + second`.
    Wrap,
    /// The lesser of `old` and `data`.
    Min,
    /// The greater of `old` and `data`.
    Max,
    /// `old & data`.
    And,
    /// `old | data`.
    Or,
    /// `old ^ data`.
    Xor,
    /// `old & !data | second`.
    MaskOr,
    /// Zero if `old >= data`, else `old + 1`.
    Increment,
    /// `data` if `old == 0 || old > data`, else `old - 1`.
    Decrement,
}

/// The type of an atomic's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicNumber {
    /// An unsigned integer, or untyped bits.
    Unsigned,
    /// A signed integer.
    Signed,
    /// An f32, or an f64 if the atomic is wide.
    Float,
    /// Two f16 values.
    PackedF16,
    /// Two bf16 values.
    PackedBf16,
}

/// An image operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageOp {
    /// `image_load*`.
    Load(TexelAccess),
    /// `image_msaa_load`: one channel of several samples.
    LoadSamples,
    /// `image_store*`.
    Store(TexelAccess),
    /// `image_atomic_*`.
    Atomic(AtomicOp),
    /// `image_sample*`.
    Sample(SampleAddress),
    /// `image_gather4*`, apart from `image_gather4h`.
    Gather(SampleAddress),
    /// `image_gather4h`.
    GatherHorizontal,
    /// `image_get_lod`.
    GetLod,
    /// `image_get_resinfo`.
    GetResinfo,
    /// `image_bvh*_intersect_ray`.
    IntersectRay,
}

impl ImageOp {
    /// The optional items of the address. Operations with no sampler have none.
    pub fn sample_address(self) -> SampleAddress {
        match self {
            Self::Sample(address) | Self::Gather(address) => address,
            Self::Load(_) | Self::LoadSamples | Self::Store(_) | Self::Atomic(_) => {
                SampleAddress::PLAIN
            }
            Self::GatherHorizontal | Self::GetLod | Self::GetResinfo | Self::IntersectRay => {
                SampleAddress::PLAIN
            }
        }
    }

    /// Whether this is a `_mip` load or store, whose address ends with a mip level.
    pub fn has_mip(self) -> bool {
        matches!(self, Self::Load(texel) | Self::Store(texel) if texel.has_mip)
    }
}

/// The variant of an image load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelAccess {
    /// `_mip`: the address ends with a mip level.
    pub has_mip: bool,
    /// `_pck`: the texel's bits are not converted.
    pub is_packed: bool,
    /// `_sgn`: a packed load extends the sign.
    pub is_signed: bool,
}

/// The optional items in the address of a sample or gather.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleAddress {
    /// `_o`: texel offsets.
    pub has_offsets: bool,
    /// `_b`: a bias for the level of detail.
    pub has_bias: bool,
    /// `_c`: a reference value for a depth compare.
    pub has_reference: bool,
    /// `_cl`: a lower limit for the level of detail.
    pub has_clamp: bool,
    /// `_g16`: the gradients are f16 values.
    pub has_half_gradients: bool,
    /// Where the level of detail comes from.
    pub lod: LodSource,
}

impl SampleAddress {
    /// Only coordinates.
    pub const PLAIN: Self = Self {
        has_offsets: false,
        has_bias: false,
        has_reference: false,
        has_clamp: false,
        has_half_gradients: false,
        lod: LodSource::Implicit,
    };
}

/// Where a sample's level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LodSource {
    /// The differences between the coordinates of a quad's lanes.
    Implicit,
    /// `_d`: gradients in the address.
    Gradients,
    /// `_cd`: gradients in the address, of which a quad uses one set.
    CoarseGradients,
    /// `_l`: a level in the address.
    Explicit,
    /// `_lz`: level zero.
    Zero,
}

/// An operation on a data cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheOp {
    /// What happens to the cache.
    pub action: CacheAction,
    /// Which cache.
    pub level: CacheLevel,
    /// This is an SMEM instruction, and not a vector memory one.
    pub is_scalar: bool,
}

/// What a cache operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheAction {
    /// Drops clean lines.
    Invalidate,
    /// Writes dirty lines back.
    WriteBack,
    /// Does both.
    WriteBackInvalidate,
    /// Drops lines even if they are dirty, so that stores may be lost.
    Discard,
    /// Fetches lines ahead of their use.
    Prefetch,
    /// `s_atc_probe*`: fetches an address translation ahead of its use.
    ProbeTranslation,
}

/// The cache that a cache operation works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheLevel {
    /// The caches of the scalar unit.
    Scalar,
    /// RDNA's vector L0, which serves one compute unit.
    L0,
    /// The last cache before the device's L2: gfx9's vector L1, or RDNA's GL1.
    L1,
    /// The caches that the instruction's `scope` names.
    ByScope,
}

/// A DS operation on state that the whole device shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GdsOp {
    /// `ds_add_gs_reg_rtn`.
    AddStreamoutRegister,
    /// `ds_sub_gs_reg_rtn`.
    SubtractStreamoutRegister,
    /// `ds_ordered_count`.
    OrderedCount,
    /// `ds_gws_*`: global wave sync.
    WaveSync,
}
