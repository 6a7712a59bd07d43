//! The registers of a dispatch.

use super::reasons::*;

registers! {
    /// Checked at every dispatch.
    DISPATCH {
        COMPUTE_DISPATCH_INITIATOR [0xb800] {
            COMPUTE_SHADER_EN [0] => Decoded;
            PARTIAL_TG_EN [1] => Decoded;
            FORCE_START_AT_000 [2] => Decoded;
            USE_THREAD_DIMENSIONS [5] => Decoded;
            CS_W32_EN [15] => Decoded;
            INTERLEAVE_2D_EN [_, _, 18] => Decoded;
            ORDERED_APPEND_ENBL [3] => Refused("ordered append");
            AMP_SHADER_EN [_, 16, 16] => Refused(MESH_SHADERS);
            RESTORE [14] => Refused("resuming a preempted dispatch");
            ORDER_MODE [6] => Ignored(SCHEDULING);
            PING_PONG_EN [_, _, 12] => Ignored(SCHEDULING);
            TUNNEL_ENABLE [13] => Ignored(SCHEDULING);
            DISABLE_DISP_PREMPT_EN [_, 17, 17] => Ignored(SCHEDULING);
            SCALAR_L1_INV_VOL [10] => Ignored(CACHES);
            VECTOR_L1_INV_VOL [11] => Ignored(CACHES);
        }
        COMPUTE_START_X [0xb810] => Decoded;
        COMPUTE_START_Y [0xb814] => Decoded;
        COMPUTE_START_Z [0xb818] => Decoded;
        COMPUTE_NUM_THREAD_X [0xb81c] {
            NUM_THREAD_FULL [15:0, 15:0, 12:0] => Decoded;
            INTERLEAVE_BITS_X [_, _, 15:13] => Decoded;
            NUM_THREAD_PARTIAL [31:16] => Decoded;
        }
        COMPUTE_NUM_THREAD_Y [0xb820] {
            NUM_THREAD_FULL [15:0, 15:0, 12:0] => Decoded;
            INTERLEAVE_BITS_Y [_, _, 15:13] => Decoded;
            NUM_THREAD_PARTIAL [31:16] => Decoded;
        }
        COMPUTE_NUM_THREAD_Z [0xb824] {
            NUM_THREAD_FULL [15:0] => Decoded;
            NUM_THREAD_PARTIAL [31:16] => Decoded;
        }
        COMPUTE_PGM_LO [0xb830] => Decoded;
        COMPUTE_PGM_HI [0xb834] {
            DATA [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        COMPUTE_PGM_RSRC1 [0xb848] {
            VGPRS [5:0] => Decoded;
            FLOAT_MODE [19:12] => Decoded;
            DX10_CLAMP [21, 21, _] => Decoded;
            IEEE_MODE [23, 23, _] => Decoded;
            FP16_OVFL [26] => Decoded;
            PRIV [20] => Ignored(CONTEXT_SAVES);
            SGPRS [9:6] => Ignored(ALLOCATION);
            PRIORITY [11:10] => Ignored(SCHEDULING);
            WG_RR_EN [_, _, 21] => Ignored(SCHEDULING);
            BULKY [24] => Ignored(SCHEDULING);
            WGP_MODE [29] => Decoded;
            FWD_PROGRESS [31] => Ignored(SCHEDULING);
            MEM_ORDERED [30] => Ignored(IN_ORDER);
        }
        COMPUTE_PGM_RSRC2 [0xb84c] {
            SCRATCH_EN [0] => Decoded;
            USER_SGPR [5:1] => Decoded;
            TGID_X_EN [7] => Decoded;
            TGID_Y_EN [8] => Decoded;
            TGID_Z_EN [9] => Decoded;
            TG_SIZE_EN [10] => Decoded;
            TIDIG_COMP_CNT [12:11] => Decoded;
            LDS_SIZE [23:15] => Decoded;
            EXCP_EN [30:24] => Refused(TRAPS);
            EXCP_EN_MSB [14:13] => Refused(TRAPS);
            TRAP_PRESENT [6, 6, _] => Refused(TRAPS);
            DYNAMIC_VGPR [_, _, 6] => Refused("dynamic VGPR allocation");
        }
        COMPUTE_PGM_RSRC3 [0xb8a0] {
            SHARED_VGPR_CNT [3:0] => Decoded;
            TRAP_ON_START [_, 10, _] => Refused(TRAPS);
            TRAP_ON_END [_, 11, _] => Refused(TRAPS);
            INST_PREF_SIZE [_, 9:4, 11:4] => Ignored(CACHES);
            GLG_EN [_, _, 13] => Ignored(SCHEDULING);
            IMAGE_OP [_, 31, 31] => Ignored(SCHEDULING);
        }
        COMPUTE_TMPRING_SIZE [0xb860] {
            WAVESIZE [24:12, 26:12, 29:12] => Decoded;
            WAVES [11:0] => Ignored(PRIVATE_SCRATCH);
        }
        COMPUTE_DISPATCH_SCRATCH_BASE_LO [0xb840] => Ignored(PRIVATE_SCRATCH);
        COMPUTE_DISPATCH_SCRATCH_BASE_HI [0xb844] => Ignored(PRIVATE_SCRATCH);
        COMPUTE_USER_DATA_0 [0xb900] * 16 [4] => Decoded;
        TA_CS_BC_BASE_ADDR [0x30e00] => Decoded;
        TA_CS_BC_BASE_ADDR_HI [0x30e04] {
            ADDRESS [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        COMPUTE_RESOURCE_LIMITS [0xb854] => Ignored(SCHEDULING);
        COMPUTE_DESTINATION_EN_SE0 [0xb858] * 2 [4] => Ignored(SCHEDULING);
        COMPUTE_DESTINATION_EN_SE2 [0xb864] * 2 [4] => Ignored(SCHEDULING);
        COMPUTE_STATIC_THREAD_MGMT_SE4 [_, 0xb8ac, 0xb8ac] * 4 [4] => Ignored(SCHEDULING);
        COMPUTE_STATIC_THREAD_MGMT_SE8 [_, _, 0xb88c] => Ignored(SCHEDULING);
        COMPUTE_DISPATCH_INTERLEAVE [_, 0xb8bc, 0xb8bc] => Ignored(SCHEDULING);
        COMPUTE_DISPATCH_TUNNEL [0xb9f4] => Ignored(SCHEDULING);
        COMPUTE_USER_ACCUM_0 [0xb890] * 4 [4] => Ignored(SCHEDULING);
        COMPUTE_PIPELINESTAT_ENABLE [0xb828] => Decoded;
        COMPUTE_PERFCOUNT_ENABLE [0xb82c] => Ignored(PROFILING);
        COMPUTE_THREAD_TRACE_ENABLE [0xb878] => Ignored(PROFILING);
        COMPUTE_SHADER_CHKSUM [0xb8a8] => Ignored(PROFILING);
        CP_COHER_START_DELAY [0x301ec, _, _] => Ignored(CACHES);
    }
}
