//! The numbers and layouts of Linux's DRM, amdgpu, sync file and DMA-BUF ioctls, on 64-bit hosts.
//!
//! They are defined by the kernel's `drm.h`, `amdgpu_drm.h`, `sync_file.h` and `dma-buf.h`. Where the
//! kernel has a union, the structure here is its input, and the output overwrites its start.

#![allow(missing_docs, reason = "the kernel's headers document these")]

use bytemuck::{Pod, Zeroable};

/// Bits 15:0 of each ioctl's number, which hold its subsystem's letter and its command.
pub mod command {
    pub const VERSION: u16 = 0x6400;
    pub const GEM_CLOSE: u16 = 0x6409;
    pub const GET_CAP: u16 = 0x640c;
    pub const PRIME_HANDLE_TO_FD: u16 = 0x642d;
    pub const PRIME_FD_TO_HANDLE: u16 = 0x642e;

    pub const GEM_CREATE: u16 = 0x6440;
    pub const GEM_MMAP: u16 = 0x6441;
    pub const CTX: u16 = 0x6442;
    pub const BO_LIST: u16 = 0x6443;
    pub const CS: u16 = 0x6444;
    pub const INFO: u16 = 0x6445;
    pub const GEM_METADATA: u16 = 0x6446;
    pub const GEM_WAIT_IDLE: u16 = 0x6447;
    pub const GEM_VA: u16 = 0x6448;
    pub const WAIT_CS: u16 = 0x6449;
    pub const GEM_OP: u16 = 0x6450;
    pub const GEM_USERPTR: u16 = 0x6451;
    pub const WAIT_FENCES: u16 = 0x6452;
    pub const VM: u16 = 0x6453;
    pub const FENCE_TO_HANDLE: u16 = 0x6454;
    pub const USERQ: u16 = 0x6456;

    pub const SYNCOBJ_CREATE: u16 = 0x64bf;
    pub const SYNCOBJ_DESTROY: u16 = 0x64c0;
    pub const SYNCOBJ_HANDLE_TO_FD: u16 = 0x64c1;
    pub const SYNCOBJ_FD_TO_HANDLE: u16 = 0x64c2;
    pub const SYNCOBJ_WAIT: u16 = 0x64c3;
    pub const SYNCOBJ_RESET: u16 = 0x64c4;
    pub const SYNCOBJ_SIGNAL: u16 = 0x64c5;
    pub const SYNCOBJ_TIMELINE_WAIT: u16 = 0x64ca;
    pub const SYNCOBJ_QUERY: u16 = 0x64cb;
    pub const SYNCOBJ_TRANSFER: u16 = 0x64cc;
    pub const SYNCOBJ_TIMELINE_SIGNAL: u16 = 0x64cd;
    pub const SYNCOBJ_EVENTFD: u16 = 0x64cf;
    pub const SET_CLIENT_NAME: u16 = 0x64d1;

    pub const SYNC_FILE_MERGE: u16 = 0x3e03;
    pub const SYNC_FILE_INFO: u16 = 0x3e04;

    pub const DMA_BUF_SYNC: u16 = 0x6200;
    pub const DMA_BUF_EXPORT_SYNC_FILE: u16 = 0x6202;
    pub const DMA_BUF_IMPORT_SYNC_FILE: u16 = 0x6203;
}

pub const IOCTL_HAS_INPUT: u32 = 1 << 30;
pub const IOCTL_HAS_OUTPUT: u32 = 1 << 31;

pub const CAP_TIMESTAMP_MONOTONIC: u64 = 0x6;
pub const CAP_PRIME: u64 = 0x5;
pub const CAP_ADDFB2_MODIFIERS: u64 = 0x10;
pub const CAP_SYNCOBJ: u64 = 0x13;
pub const CAP_SYNCOBJ_TIMELINE: u64 = 0x14;

pub const DOMAIN_GTT: u64 = 0x2;
pub const DOMAIN_VRAM: u64 = 0x4;
pub const DOMAINS_ALL: u64 = 0x3f;
pub const CREATE_NO_CPU_ACCESS: u64 = 1 << 1;
pub const CREATE_VM_ALWAYS_VALID: u64 = 1 << 6;
pub const CREATE_EXPLICIT_SYNC: u64 = 1 << 7;
pub const CREATE_ENCRYPTED: u64 = 1 << 10;
pub const USERPTR_FLAGS_ALL: u32 = 0xf;
pub const USERPTR_READONLY: u32 = 1;

pub const METADATA_SET: u32 = 1;
pub const METADATA_GET: u32 = 2;
pub const GEM_OP_GET_CREATE_INFO: u32 = 0;
pub const GEM_OP_SET_PLACEMENT: u32 = 1;

pub const VA_MAP: u32 = 1;
pub const VA_UNMAP: u32 = 2;
pub const VA_CLEAR: u32 = 3;
pub const VA_REPLACE: u32 = 4;
pub const PAGE_WRITEABLE: u32 = 1 << 2;
pub const PAGE_PRT: u32 = 1 << 4;
pub const PAGE_FLAGS_ALL: u32 = 0x3ff;
pub const VM_RESERVE_VMID: u32 = 1;
pub const VM_UNRESERVE_VMID: u32 = 2;

pub const BO_LIST_CREATE: u32 = 0;
pub const BO_LIST_DESTROY: u32 = 1;
pub const BO_LIST_UPDATE: u32 = 2;

pub const CTX_ALLOC: u32 = 1;
pub const CTX_FREE: u32 = 2;
pub const CTX_QUERY_STATE: u32 = 3;
pub const CTX_QUERY_STATE2: u32 = 4;
pub const CTX_GET_STABLE_PSTATE: u32 = 5;
pub const CTX_SET_STABLE_PSTATE: u32 = 6;
pub const CTX_GUILTY_RESET: u32 = 1;
pub const CTX_QUERY2_RESET: u32 = 1 << 0;
pub const CTX_QUERY2_GUILTY: u32 = 1 << 2;
pub const CTX_PSTATE_PEAK: u32 = 4;

pub const CHUNK_IB: u32 = 1;
pub const CHUNK_FENCE: u32 = 2;
pub const CHUNK_DEPENDENCIES: u32 = 3;
pub const CHUNK_SYNCOBJ_IN: u32 = 4;
pub const CHUNK_SYNCOBJ_OUT: u32 = 5;
pub const CHUNK_BO_HANDLES: u32 = 6;
pub const CHUNK_SCHEDULED_DEPENDENCIES: u32 = 7;
pub const CHUNK_TIMELINE_WAIT: u32 = 8;
pub const CHUNK_TIMELINE_SIGNAL: u32 = 9;
pub const CHUNK_GFX_SHADOW: u32 = 10;
pub const IB_CONSTANT_ENGINE: u32 = 1 << 0;
pub const IB_SECURE: u32 = 1 << 5;

pub const FENCE_TO_SYNCOBJ: u32 = 0;
pub const FENCE_TO_SYNCOBJ_FD: u32 = 1;
pub const FENCE_TO_SYNC_FILE: u32 = 2;

pub const SYNCOBJ_CREATE_SIGNALED: u32 = 1 << 0;
pub const SYNCOBJ_SYNC_FILE: u32 = 1 << 0;
pub const SYNCOBJ_FILE_TIMELINE: u32 = 1 << 1;
pub const SYNCOBJ_WAIT_ALL: u32 = 1 << 0;
pub const SYNCOBJ_WAIT_FOR_SUBMIT: u32 = 1 << 1;
pub const SYNCOBJ_WAIT_AVAILABLE: u32 = 1 << 2;
pub const SYNCOBJ_WAIT_DEADLINE: u32 = 1 << 3;
pub const SYNCOBJ_QUERY_LAST_SUBMITTED: u32 = 1 << 0;

pub const DMA_BUF_SYNC_END: u64 = 1 << 2;

pub const INFO_ACCEL_WORKING: u32 = 0x00;
pub const INFO_HW_IP_INFO: u32 = 0x02;
pub const INFO_HW_IP_COUNT: u32 = 0x03;
pub const INFO_TIMESTAMP: u32 = 0x05;
pub const INFO_FW_VERSION: u32 = 0x0e;
pub const INFO_NUM_BYTES_MOVED: u32 = 0x0f;
pub const INFO_VRAM_USAGE: u32 = 0x10;
pub const INFO_GTT_USAGE: u32 = 0x11;
pub const INFO_VRAM_GTT: u32 = 0x14;
pub const INFO_READ_MMR_REG: u32 = 0x15;
pub const INFO_DEV_INFO: u32 = 0x16;
pub const INFO_VIS_VRAM_USAGE: u32 = 0x17;
pub const INFO_NUM_EVICTIONS: u32 = 0x18;
pub const INFO_MEMORY: u32 = 0x19;
pub const INFO_NUM_VRAM_CPU_PAGE_FAULTS: u32 = 0x1e;
pub const INFO_VRAM_LOST_COUNTER: u32 = 0x1f;
pub const INFO_MAX_IBS: u32 = 0x22;
pub const INFO_GPUVM_FAULT: u32 = 0x23;
pub const HW_IP_COUNT: u32 = 10;
pub const REGISTER_GB_ADDR_CONFIG: u32 = 0x263e;
pub const VRAM_TYPE_GDDR6: u32 = 9;

/// Declares structures that have no padding, and can be copied to and from a process as bytes.
macro_rules! structures {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name { $(pub $field: $type),+ }
    )+};
}

structures! {
    Text { length: u64, address: u64 }
    Version { numbers: [u32; 3], padding: u32, name: Text, date: Text, description: Text }
    GetCap { capability: u64, value: u64 }
    PrimeHandle { handle: u32, flags: u32, descriptor: i32 }

    GemCreate { size: u64, alignment: u64, domains: u64, flags: u64 }
    Metadata { flags: u64, tiling: u64, size: u32, words: [[u32; 32]; 2], padding: u32 }
    GemUserptr { address: u64, size: u64, flags: u32, handle: u32 }
    GemMetadata { handle: u32, operation: u32, metadata: Metadata }
    GemWaitIdle { handle: u32, flags: u32, deadline: i64 }
    GemOp { handle: u32, operation: u32, value: u64 }
    GemVa {
        handle: u32, padding: u32, operation: u32, flags: u32, address: u64, offset: u64, size: u64,
        timeline_point: u64, timeline_syncobj: u32, input_syncobj_count: u32, input_syncobjs: u64,
    }
    BoList { operation: u32, list: u32, count: u32, entry_size: u32, entries: u64 }

    Ctx { operation: u32, flags: u32, context: u32, priority: i32 }
    CtxState { flags: u64, hangs: u32, reset_status: u32 }
    QueueName { ip_type: u32, ip_instance: u32, ring: u32 }
    Cs { context: u32, buffer_list: u32, chunk_count: u32, flags: u32, chunks: u64 }
    Chunk { id: u32, words: u32, data: u64 }
    IbChunk { padding: u32, flags: u32, address: u64, bytes: u32, queue: QueueName }
    FenceChunk { handle: u32, offset: u32 }
    Dependency { queue: QueueName, context: u32, sequence: u64 }
    TimelinePoint { handle: u32, flags: u32, point: u64 }
    WaitCs { sequence: u64, deadline: i64, queue: QueueName, context: u32 }
    FenceName { context: u32, queue: QueueName, sequence: u64 }
    WaitFences { fences: u64, count: u32, wait_all: u32, deadline: i64 }
    FenceToHandle { fence: FenceName, what: u32, padding: u32 }

    SyncobjCreate { handle: u32, flags: u32 }
    SyncobjHandle { handle: u32, flags: u32, descriptor: i32, padding: u32, point: u64 }
    SyncobjTransfer {
        source: u32, destination: u32, source_point: u64, destination_point: u64, flags: u32,
        padding: u32,
    }
    WaitOptions { deadline: i64, count: u32, flags: u32, first_signalled: u32, padding: u32 }
    SyncobjWait { handles: u64, options: WaitOptions }
    TimelineWait { handles: u64, points: u64, options: WaitOptions }
    SyncobjArray { handles: u64, count: u32, padding: u32 }
    TimelineArray { handles: u64, points: u64, count: u32, flags: u32 }
    SyncMerge { name: [u8; 32], other: i32, merged: i32, flags: u32, padding: u32 }
    SyncFileInfo { name: [u8; 32], status: i32, flags: u32, fence_count: u32, padding: u32 }
    DmaBufSyncFile { flags: u32, descriptor: i32 }

    Info { answer: u64, answer_size: u32, query: u32, operands: [u32; 4] }
    HeapInfo { total: u64, usable: u64, usage: u64, max_allocation: u64 }
    HwIpInfo {
        major: u32, minor: u32, capabilities: u64, ib_start_alignment: u32, ib_size_alignment: u32,
        available_rings: u32, ip_discovery_version: u32,
    }
    DevInfo {
        device_id: u32, chip_rev: u32, external_rev: u32, pci_rev: u32, family: u32,
        num_shader_engines: u32, num_shader_arrays_per_engine: u32, gpu_counter_freq: u32,
        max_engine_clock: u64, max_memory_clock: u64, cu_active_number: u32, cu_ao_mask: u32,
        cu_bitmap: [[u32; 4]; 4], enabled_rb_pipes_mask: u32, num_rb_pipes: u32,
        num_hw_gfx_contexts: u32, pcie_gen: u32, ids_flags: u64, virtual_address_offset: u64,
        virtual_address_max: u64, virtual_address_alignment: u32, pte_fragment_size: u32,
        gart_page_size: u32, ce_ram_size: u32, vram_type: u32, vram_bit_width: u32,
        vce_harvest_config: u32, gc_double_offchip_lds_buf: u32, ngg_buffer_addresses: [u64; 4],
        ngg_buffer_sizes: [u32; 4], wave_front_size: u32, num_shader_visible_vgprs: u32,
        num_cu_per_sh: u32, num_tcc_blocks: u32, gs_vgt_table_depth: u32, gs_prim_buffer_depth: u32,
        max_gs_waves_per_vgt: u32, pcie_num_lanes: u32, cu_ao_bitmap: [[u32; 4]; 4],
        high_va_offset: u64, high_va_max: u64, pa_sc_tile_steering_override: u32, padding: u32,
        tcc_disabled_mask: u64, min_engine_clock: u64, min_memory_clock: u64, tcp_cache_size: u32,
        num_sqc_per_wgp: u32, sqc_data_cache_size: u32, sqc_inst_cache_size: u32,
        gl1c_cache_size: u32, gl2c_cache_size: u32, mall_size: u64, enabled_rb_pipes_mask_hi: u32,
        shadow_and_csa: [u32; 5],
    }
}
