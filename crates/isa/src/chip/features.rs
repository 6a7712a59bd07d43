//! What a row of the chip table says. Features have LLVM's names where LLVM has them.
//!
//! Section numbers are those of AMD's ISA guides. "Open" means that the sources disagree or are
//! silent, so that the case is run both ways: `docs/errata.md` has the evidence.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::generation::Generation;
use super::memory_model::MemoryModel;

/// A chip, and the relatives that behave as it does. Code asks for the feature that it needs, and
/// never for the chip's name or age.
pub struct Chip {
    /// LLVM's name for the processor.
    pub name: &'static str,
    /// The names of the relatives that this row also stands for.
    pub aliases: &'static [&'static str],
    /// LLVM's generic processor, if code for it is run as this chip's.
    pub generic_name: Option<&'static str>,
    /// The first major release of LLVM that knows the chip, or 0 if all usable ones do.
    pub first_llvm: u32,
    /// If a listing names no chip and fits several equally well, the highest priority wins.
    pub guess_priority: u8,
    /// The encoding family.
    pub(crate) generation: Generation,
    /// The text of the opcode table, which `cargo xtask tables` writes.
    pub(crate) opcode_table: &'static str,
    /// The boards that a driver can be shown: at most one for the chip and one for each alias.
    pub devices: &'static [DeviceInfo],
    /// The hazards that software must avoid.
    pub hazards: &'static [Hazard],

    // Registers and MODE.
    /// Waves may have 32 lanes as well as 64.
    pub has_wave32: bool,
    /// How many SGPRs an instruction can name.
    pub sgpr_count: u8,
    /// PGM_RSRC1 counts SGPRs in blocks of so many. `None` if every wave gets them all.
    pub sgpr_block: Option<u32>,
    /// PGM_RSRC1 counts a wave64's VGPRs in blocks of so many, and a wave32's in twice as many.
    pub wave64_vgpr_block: u32,
    /// How many different SGPRs and literals a vector instruction can read.
    pub constant_bus_limit: u8,
    /// MODE has the bits IEEE and DX10_CLAMP. Without them, NaNs are always made quiet and clamped
    /// to zero, and output modifiers always apply.
    pub has_ieee_mode: bool,
    /// The bits of MODE that `s_setreg_b32` can write.
    pub mode_bits: u32,
    /// The bits of MODE that enable a trap after each instruction, or on an exception.
    pub mode_trap_bits: u32,
    /// MODE has VSKIP, which skips vector instructions.
    pub has_vskip: bool,
    /// `s_set_gpr_idx_on` sets a bit of MODE that indexes the VGPRs of every vector instruction.
    pub has_vgpr_index_mode: bool,
    /// Hardware register 15, SH_MEM_BASES, holds the apertures of LDS and scratch.
    pub has_aperture_hwreg: bool,
    /// Hardware registers 20 and 21 hold FLAT_SCRATCH, which the shader sets.
    pub has_flat_scratch_hwreg: bool,
    /// The width of the counter SHADER_CYCLES, or 0 if there is none. SHADER_CYCLES_HI has the bits
    /// above 31.
    pub shader_cycles_bits: u32,
    /// Outside a trap handler, TTMP registers read as zero (RDNA3 3.3.1.3).
    pub ttmps_read_zero: bool,
    /// The failed write of a TTMP register leaves SCC alone too (RDNA3 3.3.1.3).
    pub ttmp_write_keeps_scc: bool,

    // Scalar instructions.
    /// The index of `s_movrel*` may reach VCC (RDNA3 3.3.1.3).
    pub movrel_reaches_vcc: bool,
    /// A 64-bit `s_movrel*` ignores the low bit of its index (RDNA3 3.3.1.3).
    pub movrel_ignores_odd_index: bool,
    /// Whether an integer `s_max` of equal operands sets SCC is open.
    pub max_tie_scc_is_open: bool,
    /// `s_getpc_b64` and calls do not extend the sign of the 48-bit address.
    pub has_get_pc_zero_extension: bool,
    /// Bit 15 of `s_sleep` makes the wave sleep until another wakes it.
    pub has_sleep_forever: bool,
    /// Message 3 is MSG_DEALLOC_VGPRS.
    pub has_dealloc_vgprs_message: bool,
    /// Message 7 is MSG_ORDERED_PS_DONE.
    pub has_ordered_ps_done_message: bool,

    // Vector arithmetic.
    /// 16-bit operands can be named as `.l` and `.h`.
    pub has_true16: bool,
    /// What a 16-bit result in the low half of a VGPR does to the high half.
    pub high_half: HighHalf,
    /// How `v_min_f32`, `v_max_f32` and their relatives treat NaNs.
    pub min_max_nans: MinMaxNans,
    /// Float dot products ignore OMOD and CLAMP.
    pub dot_ignores_output_modifiers: bool,
    /// An inline constant fills both halves of a source of `v_pk_fmac_f16` and of the 16-bit float
    /// dot products, apart from `v_dot2_f32_f16`.
    pub replicates_packed_constants: bool,
    /// The same holds for `v_dot2_f32_f16`.
    pub dot2_f32_f16_replicates_constants: bool,
    /// Each group of 16 lanes has its own copy of a WMMA's A and B (LLVM's `wmma-256b-insts`).
    pub has_wmma_256b: bool,
    /// The multiply-add of `v_interp_*` may not be fused.
    pub interpolation_may_be_unfused: bool,

    // Moves between lanes.
    /// DPP has the `wave_*` shifts and `row_bcast`, and lacks `row_share` and `row_xmask`.
    pub has_dpp_wavefront_shifts: bool,
    /// DPP8 exists.
    pub has_dpp8: bool,
    /// `v_permlane16_b32` and `v_permlanex16_b32` exist.
    pub has_permlane16: bool,
    /// Reversed integer operations exchange their sources before DPP, which so moves the second.
    pub dpp_moves_reversed_source: bool,
    /// Whether DPP without `bound_ctrl` writes a lane whose source lane is off is open.
    pub dpp_inactive_source_is_open: bool,
    /// `ds_permute_b32` and `ds_bpermute_b32` reach all lanes of a wave64, and not only 32.
    pub has_wave_wide_bpermute: bool,
    /// If `ds_permute_b32` sends several lanes to one, the highest wins. Otherwise that is open.
    pub permute_highest_lane_wins: bool,

    // Launches.
    /// Workgroup IDs arrive in TTMP7 and TTMP9, and not in SGPRs (RDNA4 3.5.3.4).
    pub has_architected_sgprs: bool,
    /// The launch sets the scratch base. Otherwise a shader gets a descriptor and a wave offset.
    pub has_architected_flat_scratch: bool,
    /// The three work-item IDs arrive in v0, in ten bits each.
    pub has_packed_tid: bool,
    /// Bit 31 of the TG_SIZE SGPR marks a workgroup's first wave.
    pub tg_size_has_first_wave: bool,
    /// The TG_SIZE SGPR has the wave's number from bit 20.
    pub tg_size_has_wave_id: bool,
    /// RADV passes a pointer to the workgroup counts, and not the counts themselves.
    pub loads_grid_size_from_memory: bool,
    /// The bytes that one unit of a scratch ring's WAVESIZE field stands for.
    pub scratch_granule: u32,
    /// LDS is allocated in multiples of so many bytes (Vega 3.6.5, RDNA2 3.6.6).
    pub lds_granule: u32,
    /// Vertex work can run as NGG primitive shaders.
    pub has_ngg: bool,
    /// The VS stage and the GS stage without NGG exist, and messages 2 and 3 are MSG_GS and
    /// MSG_GS_DONE. Otherwise message 2 is MSG_HS_TESSFACTOR, and a hull wave is told its number.
    pub has_legacy_geometry: bool,
    /// A GDS instruction uses only the first active lane (RDNA3 12.6).
    pub gds_uses_one_lane: bool,
    /// The bits from one vertex index to the next in a packed NGG primitive.
    pub ngg_index_stride: u32,
    /// An NGG shader always gets its primitive packed in v0, so its vertex inputs begin at v3.
    pub ngg_always_packs_primitive: bool,

    // Exports.
    /// Exports have the `compr` bit.
    pub has_compressed_export: bool,
    /// Exports have the `vm` bit, and a pixel shader must set it in one of them.
    pub has_valid_mask_export: bool,
    /// Target 9 is `null`.
    pub has_null_export: bool,
    /// Vertex attributes are exported to `param` targets, and not stored to the attribute ring.
    pub has_param_exports: bool,
    /// Dual-source blending exports to targets 21 and 22, and not to `mrt0` and `mrt1`.
    pub has_dual_source_export_targets: bool,
    /// Each target may be exported only once, and `mrtz` must come first.
    pub has_strict_export_order: bool,
    /// EXEC must be the same at every export of a pixel shader.
    pub exports_need_same_exec: bool,
    /// The word of an export that holds alpha in the format 32_AR.
    pub export_32_ar_alpha_word: usize,

    // Counters and caches.
    /// Stores have a counter of their own.
    pub has_vscnt: bool,
    /// Samples, ray queries and scalar memory have counters of their own too.
    pub has_extended_wait_counts: bool,
    /// Flat instructions decrement their counters in order.
    pub flat_counts_in_order: bool,
    /// Vector memory instructions of one kind write their VGPRs in order.
    pub has_vmem_write_vgpr_in_order: bool,
    /// The cache policy has `th` and `scope`, and not `glc`, `slc` and `dlc`.
    pub has_cache_scopes: bool,
    /// What fences and atomics must do at each scope.
    pub memory_model: &'static MemoryModel,

    // LDS, scalar memory and atomics.
    /// What an access does that begins inside LDS and ends outside.
    pub lds_overrun: LdsOverrun,
    /// The bits of a flat address that count within the LDS aperture.
    pub flat_lds_address_mask: u32,
    /// A `2addr` instruction with equal offsets makes one access (RDNA2 10.4.3).
    pub ds_merges_equal_offsets: bool,
    /// Whether `ds_append` and `ds_consume` add M0 to their address is open.
    pub ds_append_base_is_open: bool,
    /// A scalar buffer load is known to align each offset before it adds them (RDNA4 8.1.1).
    pub smem_aligns_each_offset: bool,
    /// A dword of a scalar buffer load is in range only if all of it is (RDNA4 8.1.2).
    pub smem_checks_last_byte: bool,
    /// Float atomics other than DS instructions never flush denormals.
    pub float_atomics_keep_denormals: bool,
    /// Of two NaNs, a float atomic keeps the data's in global memory too, as it does in LDS.
    pub float_atomics_prefer_data_nan: bool,
    /// Float atomics use minimumNumber and maximumNumber, so no NaN wins over a number.
    pub has_atomic_min_max_num: bool,

    // Buffers and images.
    /// The bit layout of descriptors, and the numbering of formats.
    pub descriptors: DescriptorLayout,
    /// A buffer descriptor's OOB_SELECT chooses the range check. Otherwise the access does.
    pub buffer_oob_select: bool,
    /// A buffer's range check is known to cover the last byte of an access. Otherwise that is open.
    pub buffer_checks_last_byte: bool,
    /// IDXEN overrides ADD_TID_ENABLE, and swizzling needs either.
    pub buffer_idxen_overrides_add_tid: bool,
    /// An access through a descriptor of the wrong type does nothing (RDNA3 9.6).
    pub ignores_mismatched_descriptor: bool,
    /// A buffer load repeats a format's channels in place of those that it lacks.
    pub format_load_wraps_channels: bool,
    /// A store to a SCALED format converts as one to a NORM format does.
    pub format_store_normalizes_scaled: bool,
    /// A formatted store rounds to f16 towards zero.
    pub format_store_truncates_f16: bool,
    /// A formatted store fills the channels that it is not given with the first that it is.
    pub format_store_replicates_first: bool,
    /// A formatted store may apply the inverse of DST_SEL.
    pub format_store_inverts_dst_sel: bool,
    /// Image instructions have `dim`. Otherwise the descriptor decides the address's length.
    pub has_image_dim: bool,
    /// `a16` makes gradients 16-bit too.
    pub a16_implies_g16: bool,
    /// `image_msaa_load` reads only channel X, and its `dmask` counts the samples.
    pub msaa_load_x_only: bool,
}

impl Chip {
    /// Whether software must avoid this hazard.
    pub fn has_hazard(&self, hazard: Hazard) -> bool {
        self.hazards.contains(&hazard)
    }

    /// Whether both chips belong to one family of instruction encodings.
    pub fn shares_encodings_with(&self, other: &Self) -> bool {
        self.generation == other.generation
    }

    /// The chip's name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

// Each row is a `static` and cannot be copied, so its address identifies it.
impl PartialEq for Chip {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Chip {}

impl Hash for Chip {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// What the amdgpu kernel driver reports about a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The name of its chip, which is a row's name or one of its aliases.
    pub name: &'static str,
    /// The PCI device ID.
    pub pci_id: u16,
    /// The PCI revision.
    pub pci_revision: u8,
    /// The `AMDGPU_FAMILY_*` number.
    pub family: u32,
    /// `external_rev`, by which drivers tell the chips of a family apart.
    pub external_revision: u32,
    /// The graphics block's `ip_discovery_version`: major, minor and revision in a byte each.
    pub ip_version: u32,
    /// The GB_ADDR_CONFIG register, on which the tiling of surfaces depends.
    pub gb_addr_config: u32,
    /// `num_shader_visible_vgprs`.
    pub vgprs_per_simd: u32,
    /// The number of render backends.
    pub render_backends: u32,
}

/// A sequence of instructions that the hardware does not interlock. `docs/sanitizer.md` has the
/// rules and their sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// The table of manually inserted wait states (Vega 4.5).
    ManualWaitStates,
    /// `s_denorm_mode` soon after a float atomic.
    FpAtomicToDenormMode,
    /// A VALU instruction that reads a transcendental result too soon.
    ValuTransUse,
    /// A wave64 VALU instruction that reads results from both sides of a write of EXEC.
    ValuPartialForwarding,
    /// In wave64, a write of an SGPR that a VALU instruction has read as a lane mask.
    ValuMaskWrite,
    /// A VOPD pair whose dependency on an earlier result the interlock misses.
    VopdInterlock,
    /// A write of a VGPR while a load into other lanes of it is in flight.
    LoadIntoOtherLanes,
    /// A permlane directly after `v_cmpx`.
    CmpxPermlane,
    /// A WMMA that reads the previous one's result as A or B.
    WmmaOperand,
    /// A parameter load that overwrites a VGPR which an earlier instruction still uses.
    LdsDirectOverwrite,
    /// MSG_DEALLOC_VGPRS with no `s_nop` before it.
    DeallocVgprsNeedsNop,
    /// A use of one half of a VGPR while a `d16` load into the other is in flight.
    D16Writes32BitVgpr,
    /// A read of an SGPR that was written after a VALU instruction read it (RDNA4 5.7).
    ValuReadSgpr,
    /// `s_getreg_b32` of STATE_PRIV directly after `s_setprio`.
    SetprioGetreg,
}

/// What a 16-bit VALU result in the low half of a VGPR does to the high half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighHalf {
    /// Most operations clear it. Multiply-adds and those that only have a VOP3 encoding keep it.
    MostlyCleared,
    /// Only `v_sat_pk_u8_i16` clears it.
    MostlyKept,
    /// Every operation keeps it.
    Kept,
}

/// How a float minimum or maximum treats NaNs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MinMaxNans {
    /// With MODE.IEEE a signalling NaN wins, and otherwise a number does.
    ByMode,
    /// The same, but of two NaNs the first is taken.
    ByModeFirstNan,
    /// A number always wins: IEEE 754's minimumNumber and maximumNumber.
    NumberWins,
}

/// What an access does that begins inside LDS and ends outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LdsOverrun {
    /// The guide does not say.
    Unknown,
    /// A load gives zero in every dword. The guide does not say what a store does.
    LoadsZero,
    /// The dwords that fit are read or written (RDNA4 3.3.5.1).
    Partial,
}

/// A bit layout of buffer, image and sampler descriptors, named after the first chips to use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum DescriptorLayout {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}
