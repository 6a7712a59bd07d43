//! Queries about the driver and the board.
//!
//! The identity of the board is real. Its size is not: one shader engine with 16 compute units
//! keeps the drivers' scratch and ring buffers small.

use bytemuck::{Pod, bytes_of};
use rustix::io::{Errno, Result};

use super::call::Call;
use crate::buffer::{HEAP_SIZE, Heap, PAGE_SIZE};
use crate::device::Device;
use crate::hardware::Ring;
use crate::settings::Settings;
use crate::uapi::{self, DevInfo, GetCap, HeapInfo, HwIpInfo, Info, Version};
use crate::vm::{HIGH_ADDRESSES, LOW_ADDRESSES};

/// The version of amdgpu's interface. Mesa 26 needs at least 3.54.
const INTERFACE_VERSION: [u32; 3] = [3, 61, 0];
/// The firmware's version and feature level: new enough that drivers use no workaround for old ones.
const FIRMWARE: [u32; 2] = [3000, 52];
/// The most indirect buffers in one submission.
pub(super) const MAX_INDIRECT_BUFFERS: u32 = 192;

pub(super) fn version(call: &mut Call) -> Result<()> {
    let mut version = Version { numbers: INTERFACE_VERSION, ..call.input() };
    let Version { name, date, description, .. } = &mut version;
    for (field, text) in
        [(name, "amdgpu"), (date, "0"), (description, "AMD GPU simulated by quadwave")]
    {
        if field.address != 0 {
            call.write_truncated(field.address, field.length, text.as_bytes())?;
        }
        field.length = text.len() as u64;
    }
    call.output(version)
}

pub(super) fn capability(call: &mut Call) -> Result<()> {
    let GetCap { capability, .. } = call.input();
    let value = match capability {
        // Import and export.
        uapi::CAP_PRIME => 0b11,
        uapi::CAP_TIMESTAMP_MONOTONIC | uapi::CAP_SYNCOBJ | uapi::CAP_SYNCOBJ_TIMELINE => 1,
        uapi::CAP_ADDFB2_MODIFIERS => 0,
        // The rest describe a display.
        _ => return Err(Errno::OPNOTSUPP),
    };
    call.output(GetCap { capability, value })
}

pub(super) fn query(call: &mut Call) -> Result<()> {
    let info: Info = call.input();
    if info.answer == 0 || info.answer_size == 0 {
        return Err(Errno::INVAL);
    }
    let answer = answer(call.device, info).ok_or(Errno::INVAL)?;
    call.write_truncated(info.answer, info.answer_size.into(), &answer)
}

/// Drivers do without the queries that have no answer here, such as sensors and video.
fn answer(device: &Device, Info { query, operands, .. }: Info) -> Option<Vec<u8>> {
    fn bytes(value: impl Pod) -> Vec<u8> {
        bytes_of(&value).to_vec()
    }
    let (settings, memory) = (&device.settings, &device.memory);
    let ring = Ring::of_ip_type(operands[0]);
    let heap = |heap| {
        let usage = memory.usage(heap);
        HeapInfo { total: HEAP_SIZE, usable: HEAP_SIZE, usage, max_allocation: HEAP_SIZE / 4 * 3 }
    };
    Some(match query {
        uapi::INFO_ACCEL_WORKING => bytes(1_u32),
        uapi::INFO_DEV_INFO => bytes(describe_board(settings)),
        uapi::INFO_HW_IP_INFO if operands[0] < uapi::HW_IP_COUNT && operands[1] == 0 => {
            bytes(ring.map(|ring| describe_ring(settings, ring)).unwrap_or_default())
        }
        uapi::INFO_HW_IP_COUNT => bytes(u32::from(ring.is_some())),
        uapi::INFO_MAX_IBS => bytes([MAX_INDIRECT_BUFFERS; uapi::HW_IP_COUNT as usize]),
        uapi::INFO_FW_VERSION => bytes(FIRMWARE),
        uapi::INFO_TIMESTAMP => bytes((settings.clock)()),
        uapi::INFO_READ_MMR_REG if operands[..2] == [uapi::REGISTER_GB_ADDR_CONFIG, 1] => {
            bytes(settings.board.gb_addr_config)
        }
        // VRAM, the part of it that the CPU can map, and GTT.
        uapi::INFO_MEMORY => bytes([Heap::Vram, Heap::Vram, Heap::Gtt].map(heap)),
        uapi::INFO_VRAM_GTT => bytes([HEAP_SIZE; 3]),
        uapi::INFO_VRAM_USAGE | uapi::INFO_VIS_VRAM_USAGE => bytes(memory.usage(Heap::Vram)),
        uapi::INFO_GTT_USAGE => bytes(memory.usage(Heap::Gtt)),
        // Buffers never move, and a lost context leaves memory as it was.
        uapi::INFO_NUM_BYTES_MOVED
        | uapi::INFO_NUM_EVICTIONS
        | uapi::INFO_NUM_VRAM_CPU_PAGE_FAULTS => bytes(0_u64),
        uapi::INFO_VRAM_LOST_COUNTER => bytes(0_u32),
        // The fault registers are not modelled, and zeros mean that none holds a record.
        uapi::INFO_GPUVM_FAULT => bytes([0_u64; 2]),
        _ => return None,
    })
}

fn describe_ring(settings: &Settings, ring: Ring) -> HwIpInfo {
    let version = settings.board.ip_version;
    HwIpInfo {
        major: version >> 16,
        minor: version >> 8 & 0xff,
        capabilities: 0,
        ib_start_alignment: 32,
        ib_size_alignment: 32,
        available_rings: (1 << ring.count()) - 1,
        ip_discovery_version: version,
    }
}

/// Clocks are in kHz, and cache sizes in KiB. `ids_flags` is zero: no preemption, no trusted memory.
fn describe_board(settings: &Settings) -> DevInfo {
    const SHADER_ARRAYS: u32 = 2;
    const UNITS_PER_ARRAY: u32 = 8;
    let board = settings.board;
    let mut cu_bitmap = [[0; 4]; 4];
    cu_bitmap[0][..SHADER_ARRAYS as usize].fill((1 << UNITS_PER_ARRAY) - 1);
    DevInfo {
        device_id: board.pci_id.into(),
        pci_rev: board.pci_revision.into(),
        family: board.family,
        external_rev: board.external_revision,
        num_shader_visible_vgprs: board.vgprs_per_simd,
        num_rb_pipes: board.render_backends,
        enabled_rb_pipes_mask: (1 << board.render_backends) - 1,
        gpu_counter_freq: settings.clock_khz,

        num_shader_engines: 1,
        num_shader_arrays_per_engine: SHADER_ARRAYS,
        num_cu_per_sh: UNITS_PER_ARRAY,
        cu_active_number: SHADER_ARRAYS * UNITS_PER_ARRAY,
        cu_bitmap,
        wave_front_size: 32,
        num_hw_gfx_contexts: 8,
        gs_vgt_table_depth: 32,
        gs_prim_buffer_depth: 1792,
        max_gs_waves_per_vgt: 32,

        virtual_address_offset: LOW_ADDRESSES.start,
        virtual_address_max: LOW_ADDRESSES.end,
        high_va_offset: HIGH_ADDRESSES.start,
        high_va_max: HIGH_ADDRESSES.end,
        virtual_address_alignment: PAGE_SIZE as u32,
        gart_page_size: PAGE_SIZE as u32,
        pte_fragment_size: 2 << 20,

        min_engine_clock: 500_000,
        max_engine_clock: 2_000_000,
        min_memory_clock: 96_000,
        max_memory_clock: 1_000_000,
        vram_type: uapi::VRAM_TYPE_GDDR6,
        vram_bit_width: 256,
        pcie_gen: 4,
        pcie_num_lanes: 16,
        num_tcc_blocks: 16,
        num_sqc_per_wgp: 1,
        tcp_cache_size: 32,
        sqc_data_cache_size: 16,
        sqc_inst_cache_size: 32,
        gl1c_cache_size: 256,
        gl2c_cache_size: 4096,
        ..DevInfo::default()
    }
}
