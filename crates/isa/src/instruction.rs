//! A decoded instruction, in one shape for all chips.

use crate::{ImageKind, Op, OpInfo, Operand, Registers, ValueType};

/// One row of a chip's opcode table.
#[derive(Debug, PartialEq, Eq)]
pub struct Opcode {
    /// The chip's own name for it, without an encoding suffix such as `_e32`.
    pub(crate) mnemonic: &'static str,
    pub(crate) op: Op,
}

impl Opcode {
    /// What the opcode does. Each half of a VOPD pair has the operation of the single instruction.
    #[inline]
    pub fn op(&self) -> Op {
        self.op
    }
}

/// Prints the chip's own mnemonic.
impl std::fmt::Display for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.mnemonic)
    }
}

/// A decoded instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// For a VOPD pair, the opcode of its first half.
    pub opcode: &'static Opcode,
    /// Length in bytes.
    pub size: u8,
    /// Operands and modifiers.
    pub body: Body,
}

impl Instruction {
    /// The operation. For a VOPD pair, that of its first half.
    #[inline]
    pub fn op(&self) -> Op {
        self.opcode.op()
    }

    /// The properties of [`Self::op`].
    #[inline]
    pub fn info(&self) -> &'static OpInfo {
        self.op().info()
    }
}

/// The operands and modifiers of each kind of instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// SOP1, SOP2, SOPC, SOPK and SOPP.
    Scalar(ScalarAlu),
    /// VOP1, VOP2, VOPC, VOP3, VOP3P and VINTERP.
    Vector(VectorAlu),
    /// VOPD. Both halves read their sources before either writes.
    Dual([DualHalf; 2]),
    /// VINTRP, its VOP3 forms and LDSDIR.
    Parameter(Parameter),
    /// SMEM.
    ScalarMemory(ScalarMemory),
    /// MUBUF, MTBUF and VBUFFER.
    Buffer(BufferAccess),
    /// FLAT, GLOBAL and SCRATCH.
    Flat(FlatAccess),
    /// DS.
    Lds(LdsAccess),
    /// MIMG, VIMAGE and VSAMPLE.
    Image(ImageAccess),
    /// EXP.
    Export(Export),
}

/// A scalar arithmetic or control instruction. Implicit operands (SCC, EXEC, M0) are not listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScalarAlu {
    /// The register written. `s_addk_i32`, `s_bitset1_b32` and the like also read it.
    pub destination: Option<Operand>,
    /// In assembly order. The register of `s_cmpk_*` and `s_setreg_b32` is a source.
    pub sources: [Option<(Operand, ValueType)>; 3],
    /// The 16-bit field of SOPK and SOPP, otherwise zero.
    pub immediate: u16,
}

/// A vector arithmetic instruction. The implicit VCC of short encodings is listed like any operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VectorAlu {
    /// VGPRs, or the SGPR of `v_readlane_b32` and the like. Compares have none.
    pub destination: Option<Destination>,
    /// The lane mask written by a compare, a carry or `v_div_scale`. `v_cmpx` also writes EXEC.
    pub mask_destination: Option<Operand>,
    /// In assembly order, with the literal of `v_fmaak` and `v_fmamk`. The accumulator of `v_fmac`
    /// and the like is listed as the last source.
    pub sources: [Option<Source>; 3],
    /// The lane mask read by `v_cndmask`, a carry-in or `v_div_fmas`.
    pub mask_source: Option<Operand>,
    /// Saturate the result.
    pub clamp: bool,
    /// The output modifier: 0 none, 1 times two, 2 times four, 3 halved.
    pub output_modifier: u8,
    /// The raw `op_sel` bits, for operations that give them a meaning of their own (permlanes).
    pub op_sel: u8,
    /// The lanes that a source is taken from.
    pub dpp: Option<Dpp>,
    /// VINTERP's `wait_exp`.
    pub wait_exp: Option<u8>,
}

/// A source of a vector instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// Where the value is.
    pub operand: Operand,
    /// How it is read.
    pub value_type: ValueType,
    /// From SDWA, `op_sel` or a true16 register name. For VOP3P, `Word1` if `op_sel` is set.
    pub part: Part,
    /// `neg`, or VOP3P's `neg_lo`.
    pub negate: bool,
    /// `abs`.
    pub absolute: bool,
    /// SDWA's `sext`.
    pub sign_extend: bool,
    /// VOP3P's `op_sel_hi`.
    pub select_high: bool,
    /// VOP3P's `neg_hi`.
    pub negate_high: bool,
}

impl Source {
    /// A whole operand with no modifier.
    pub fn plain(operand: Operand, value_type: ValueType) -> Self {
        Self {
            operand,
            value_type,
            part: Part::Whole,
            negate: false,
            absolute: false,
            sign_extend: false,
            select_high: false,
            negate_high: false,
        }
    }
}

/// The register written by a vector instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    /// Where the result goes.
    pub operand: Operand,
    /// What is written.
    pub value_type: ValueType,
    /// From SDWA, `op_sel` or a true16 register name.
    pub part: Part,
    /// SDWA's `dst_unused`. Without SDWA, the operation and the chip decide.
    pub unused: Option<UnusedBits>,
}

/// The bits of a register that an operand selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as SDWA names them")]
pub enum Part {
    /// Nothing is selected: a 16-bit operand takes the low half.
    Whole,
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
}

/// What SDWA does with the bits outside the destination's part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnusedBits {
    /// They become zero.
    Pad,
    /// Upper bits copy the sign, lower bits become zero.
    SignExtend,
    /// They keep their value.
    Preserve,
}

/// Data-parallel primitives: a source comes from another lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    /// Which lane each lane reads.
    pub pattern: DppPattern,
    /// One bit per row of 16 lanes that may be written. 0xf for DPP8.
    pub row_mask: u8,
    /// One bit per quad of each row that may be written. 0xf for DPP8.
    pub bank_mask: u8,
    /// The encoded bit: a missing source reads zero rather than cancelling the write.
    pub bound_control: bool,
    /// Read lanes that are off in EXEC.
    pub fetch_inactive: bool,
}

/// A DPP control, named as the assembler names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as the assembler names them")]
pub enum DppPattern {
    QuadPermute([u8; 4]),
    RowShiftLeft(u8),
    RowShiftRight(u8),
    RowRotateRight(u8),
    WaveShiftLeft,
    WaveRotateLeft,
    WaveShiftRight,
    WaveRotateRight,
    RowMirror,
    RowHalfMirror,
    RowBroadcast15,
    RowBroadcast31,
    RowShare(u8),
    RowXorMask(u8),
    Dpp8([u8; 8]),
}

/// One half of a VOPD pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DualHalf {
    /// This half's opcode.
    pub opcode: &'static Opcode,
    /// Its operands, as the single instruction would have them.
    pub alu: VectorAlu,
}

/// An instruction that reads an attribute, or LDS through M0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The VGPR written.
    pub destination: u8,
    /// The attribute number.
    pub attribute: u8,
    /// 0 to 3 for x, y, z and w.
    pub channel: u8,
    /// The barycentric coordinate, then the partial result of the f16 forms.
    pub sources: [Option<Source>; 2],
    /// `v_interp_mov_f32`: 0 for P10, 1 for P20, 2 for P0.
    pub selector: u8,
    /// The f16 forms read the attribute's upper half.
    pub high: bool,
    /// `op_sel[3]`: `v_interp_p2_f16` writes the destination's upper half.
    pub high_result: bool,
    /// Saturate the result.
    pub clamp: bool,
    /// As in [`VectorAlu`].
    pub output_modifier: u8,
    /// LDSDIR's `wait_vdst` or `wait_va_vdst`.
    pub wait_va_vdst: u8,
    /// gfx12's `wait_vm_vsrc`.
    pub wait_vm_vsrc: u8,
}

/// A scalar memory instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScalarMemory {
    /// The SGPRs loaded or stored.
    pub data: Option<Operand>,
    /// An address pair or a buffer descriptor.
    pub base: Option<Operand>,
    /// A byte offset in a register.
    pub scalar_offset: Option<Operand>,
    /// A byte offset.
    pub offset: i32,
    /// `glc`, `dlc`, `th` and `scope`, in LLVM's `cpol` layout.
    pub cache_policy: u8,
}

/// A buffer instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferAccess {
    /// The VGPRs loaded, stored or given to an atomic, with TFE's status word last.
    pub data: Option<Registers>,
    /// The VGPR of the index (`idxen`).
    pub index: Option<u8>,
    /// The VGPR of the byte offset (`offen`).
    pub vector_offset: Option<u8>,
    /// The descriptor.
    pub resource: Option<Operand>,
    /// `soffset`.
    pub scalar_offset: Option<Operand>,
    /// A byte offset.
    pub offset: u32,
    /// A typed access's format code. On gfx9, the data format in bits 3:0 and the numeric above.
    pub format: Option<u8>,
    /// An atomic returns the old value.
    pub returns: bool,
    /// Also write a status word.
    pub tfe: bool,
    /// Load into LDS.
    pub lds: bool,
    /// As in [`ScalarMemory`].
    pub cache_policy: u8,
}

/// The address space of a [`FlatAccess`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named after the mnemonic's prefix")]
pub enum Segment {
    Flat,
    Global,
    Scratch,
}

/// A flat, global or scratch instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlatAccess {
    /// The address space.
    pub segment: Segment,
    /// The VGPRs loaded, or returned by an atomic.
    pub destination: Option<Registers>,
    /// The VGPRs stored or given to an atomic.
    pub data: Option<Registers>,
    /// A 64-bit address or a 32-bit offset.
    pub vector_address: Option<Registers>,
    /// `saddr`.
    pub scalar_address: Option<Operand>,
    /// A byte offset.
    pub offset: i32,
    /// Load into LDS.
    pub lds: bool,
    /// As in [`ScalarMemory`].
    pub cache_policy: u8,
}

/// A DS instruction, swizzles and permutes included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LdsAccess {
    /// The VGPRs written.
    pub destination: Option<Registers>,
    /// The VGPR of the address, or of `ds_swizzle_b32`'s data.
    pub address: Option<u8>,
    /// `data0` and `data1`.
    pub data: [Option<Registers>; 2],
    /// `offset`, or `offset0` in the low byte and `offset1` in the high one.
    pub offset: u16,
    /// Access GDS in place of LDS.
    pub gds: bool,
}

/// An image instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageAccess {
    /// The VGPRs loaded, stored or given to an atomic, with the status word last.
    pub data: Option<Registers>,
    /// The VGPR of each address word. gfx9 encodes only the first, and the rest follow it.
    pub address: Vec<u8>,
    /// The image descriptor.
    pub resource: Operand,
    /// The sampler descriptor.
    pub sampler: Option<Operand>,
    /// The channels accessed.
    pub channel_mask: u8,
    /// Absent on gfx9, where the descriptor and `array` decide.
    pub dimension: Option<ImageKind>,
    /// gfx9's `da`.
    pub array: bool,
    /// `unorm`.
    pub unnormalized: bool,
    /// The descriptor has only four words.
    pub r128: bool,
    /// 16-bit addresses.
    pub a16: bool,
    /// 16-bit data.
    pub d16: bool,
    /// Also write a status word.
    pub tfe: bool,
    /// Also write a status word, with LOD warnings.
    pub lwe: bool,
    /// An atomic returns the old value.
    pub returns: bool,
    /// As in [`ScalarMemory`].
    pub cache_policy: u8,
}

/// An export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// 0 to 7 for colours, 8 depth, 9 null, 21 and 22 dual source, and the geometry targets.
    pub target: u8,
    /// The four VGPR fields, whether or not they are enabled.
    pub sources: [u8; 4],
    /// The `en` bits.
    pub enabled: u8,
    /// `compr`, before gfx11: the first two fields hold two 16-bit channels each.
    pub compressed: bool,
    /// The shader's last export.
    pub done: bool,
    /// `vm`, before gfx11: EXEC is the valid mask.
    pub valid_mask: bool,
    /// `row_en`.
    pub row: bool,
}
