//! The registers of the depth and colour blocks (DB and CB).

use super::reasons::*;

registers! {
    /// Checked unless every primitive is discarded.
    OUTPUT {
        DB_RENDER_CONTROL [0x28000] {
            DEPTH_CLEAR_ENABLE [0, 0, _] => Refused("fast depth and stencil clears");
            STENCIL_CLEAR_ENABLE [1] => Refused("fast depth and stencil clears");
            DEPTH_COPY [2, 2, _] => Refused("copying depth or stencil to a colour target");
            STENCIL_COPY [3, 3, _] => Refused("copying depth or stencil to a colour target");
            PS_INVOKE_DISABLE [13, 14, 14] => Decoded;
            RESUMMARIZE_ENABLE [4, 4, _] => Ignored(UNCOMPRESSED);
            STENCIL_COMPRESS_DISABLE [5] => Ignored(UNCOMPRESSED);
            DEPTH_COMPRESS_DISABLE [6] => Ignored(UNCOMPRESSED);
            DECOMPRESS_ENABLE [12] => Ignored(UNCOMPRESSED);
            COPY_CENTROID [7] => Ignored(STAGE_IS_OFF);
            COPY_SAMPLE [11:8] => Ignored(STAGE_IS_OFF);
            OREO_MODE [_, 17:16, 17:16] => Ignored(SCHEDULING);
            FORCE_OREO_MODE [_, 18, 18] => Ignored(SCHEDULING);
            FORCE_EXPORT_ORDER [_, 19, 19] => Ignored(SCHEDULING);
            MAX_ALLOWED_TILES_IN_WAVE [_, 23:20, _] => Ignored(SCHEDULING);
            MAX_ALLOWED_STILES_IN_WAVE [_, _, 23:20] => Ignored(SCHEDULING);
        }
        DB_RENDER_OVERRIDE [0x2800c] {
            DISABLE_VIEWPORT_CLAMP [16, 16, _] => Decoded;
            FORCE_COLOR_KILL [10] => Refused("suppressing colour writes");
            _ [31:0] => Ignored(EARLY_CULLING);
        }
        DB_RENDER_OVERRIDE2 [0x28010] {
            CENTROID_COMPUTATION_MODE [28:27] => Ignored(CENTROID);
            _ [31:0] => Ignored(UNCOMPRESSED);
        }
        DB_COUNT_CONTROL [0x28004, 0x28004, 0x28060] {
            ZPASS_INCREMENT_DISABLE [0, _, _] => Decoded;
            ZPASS_ENABLE [11:8] => Decoded;
            ZFAIL_ENABLE [15:12] => Refused("counting failed samples");
            SFAIL_ENABLE [19:16] => Refused("counting failed samples");
            DBFAIL_ENABLE [23:20] => Refused("counting failed samples");
            SAMPLE_RATE [6:4, 6:4, _] => Ignored(MIXED_SAMPLES);
            _ [31:0] => Ignored("counts are always exact, and cover every slice");
        }
        DB_SHADER_CONTROL [0x2880c, 0x2880c, 0x2806c] {
            Z_EXPORT_ENABLE [0] => Decoded;
            STENCIL_TEST_VAL_EXPORT_ENABLE [1] => Decoded;
            MASK_EXPORT_ENABLE [8] => Decoded;
            Z_ORDER [5:4] => Decoded;
            KILL_ENABLE [6] => Decoded;
            EXEC_ON_HIER_FAIL [9] => Decoded;
            EXEC_ON_NOOP [10] => Decoded;
            ALPHA_TO_MASK_DISABLE [11] => Decoded;
            DEPTH_BEFORE_SHADER [12] => Decoded;
            STENCIL_OP_VAL_EXPORT_ENABLE [2] => Refused("exporting the stencil operand");
            PRIMITIVE_ORDERED_PIXEL_SHADER [16] => Refused(ORDERED_PIXELS);
            COVERAGE_TO_MASK_ENABLE [7] => Decoded;
            CONSERVATIVE_Z_EXPORT [14:13] => Ignored(EARLY_CULLING);
            PRE_SHADER_DEPTH_COVERAGE_ENABLE [23] => Decoded;
            POPS_OVERLAP_NUM_SAMPLES [22:20, _, _] => Ignored(STAGE_IS_OFF);
            DUAL_QUAD_DISABLE [15] => Ignored(SCHEDULING);
            OREO_BLEND_ENABLE [_, 24, 24] => Ignored(SCHEDULING);
            OVERRIDE_INTRINSIC_RATE_ENABLE [_, 25, 25] => Ignored(SCHEDULING);
            OVERRIDE_INTRINSIC_RATE [_, 28:26, 28:26] => Ignored(SCHEDULING);
        }
        DB_ALPHA_TO_MASK [0x28b70, 0x28b70, 0x2807c] {
            ALPHA_TO_MASK_ENABLE [0] => Decoded;
            ALPHA_TO_MASK_OFFSETS [15:8] => Decoded;
            OFFSET_ROUND [16] => Decoded;
        }
        DB_EQAA [0x28804, 0x28804, 0x28078] {
            PS_ITER_SAMPLES [6:4, 6:4, _] => Decoded;
            OVERRASTERIZATION_AMOUNT [26:24] => Decoded;
            ENABLE_POSTZ_OVERRASTERIZATION [27] => Refused("overrasterising after the depth test");
            _ [31:0] => Ignored(MIXED_SAMPLES);
        }
        DB_DEPTH_CONTROL [0x28800, 0x28800, 0x28070] {
            STENCIL_ENABLE [0] => Decoded;
            Z_ENABLE [1] => Decoded;
            Z_WRITE_ENABLE [2] => Decoded;
            DEPTH_BOUNDS_ENABLE [3] => Decoded;
            ZFUNC [6:4] => Decoded;
            BACKFACE_ENABLE [7] => Decoded;
            STENCILFUNC [10:8] => Decoded;
            STENCILFUNC_BF [22:20] => Decoded;
        }
        DB_DEPTH_BOUNDS_MIN [0x28020, 0x28020, 0x28050] => Decoded;
        DB_DEPTH_BOUNDS_MAX [0x28024, 0x28024, 0x28054] => Decoded;
        DB_STENCIL_CONTROL [0x2842c, 0x2842c, 0x28074] {
            STENCILFAIL [3:0] => Decoded;
            STENCILZPASS [7:4] => Decoded;
            STENCILZFAIL [11:8] => Decoded;
            STENCILFAIL_BF [15:12] => Decoded;
            STENCILZPASS_BF [19:16] => Decoded;
            STENCILZFAIL_BF [23:20] => Decoded;
        }
        DB_STENCILREFMASK [0x28430, 0x28430, _] = 0x100_0000 {
            STENCILTESTVAL [7:0] => Decoded;
            STENCILMASK [15:8] => Decoded;
            STENCILWRITEMASK [23:16] => Decoded;
            STENCILOPVAL [31:24] => Decoded;
        }
        DB_STENCILREFMASK_BF [0x28434, 0x28434, _] = 0x100_0000 {
            STENCILTESTVAL_BF [7:0] => Decoded;
            STENCILMASK_BF [15:8] => Decoded;
            STENCILWRITEMASK_BF [23:16] => Decoded;
            STENCILOPVAL_BF [31:24] => Decoded;
        }
        DB_STENCIL_REF [_, _, 0x28088] {
            TESTVAL [7:0] => Decoded;
            TESTVAL_BF [15:8] => Decoded;
        }
        DB_STENCIL_OPVAL [_, _, 0x2808c] {
            OPVAL [7:0] => Decoded;
            OPVAL_BF [15:8] => Decoded;
        }
        DB_STENCIL_READ_MASK [_, _, 0x28090] {
            TESTMASK [7:0] => Decoded;
            TESTMASK_BF [15:8] => Decoded;
        }
        DB_STENCIL_WRITE_MASK [_, _, 0x28094] {
            WRITEMASK [7:0] => Decoded;
            WRITEMASK_BF [15:8] => Decoded;
        }
        CB_COLOR_CONTROL [0x28808, 0x28808, 0x28858] {
            MODE [6:4] => Decoded;
            ROP3 [23:16] => Decoded;
            DEGAMMA_ENABLE [3] => Refused("reading UNORM targets as sRGB");
            DISABLE_DUAL_QUAD [0] => Ignored(SCHEDULING);
            ENABLE_1FRAG_PS_INVOKE [1] => Ignored(UNCOMPRESSED);
        }
        CB_TARGET_MASK [0x28238, 0x28238, 0x28850] = 0xffff_ffff => Decoded;
        CB_SHADER_MASK [0x2823c, 0x2823c, 0x28854] = 0xffff_ffff => Decoded;
        CB_BLEND_RED [0x28414] => Decoded;
        CB_BLEND_GREEN [0x28418] => Decoded;
        CB_BLEND_BLUE [0x2841c] => Decoded;
        CB_BLEND_ALPHA [0x28420] => Decoded;
        SX_PS_DOWNCONVERT [0x28754] => Ignored(BLEND_HINTS);
        SX_PS_DOWNCONVERT_CONTROL [0x28750] => Ignored(BLEND_HINTS);
        SX_BLEND_OPT_EPSILON [0x28758] => Ignored(BLEND_HINTS);
        SX_BLEND_OPT_CONTROL [0x2875c] => Ignored(BLEND_HINTS);
        SX_MRT0_BLEND_OPT [0x28760] * 8 [4] => Ignored(BLEND_HINTS);
        DB_DEPTH_CLEAR [0x2802c, 0x2802c, _] => Ignored(UNCOMPRESSED);
        DB_STENCIL_CLEAR [0x28028, 0x28028, _] => Ignored(UNCOMPRESSED);
        DB_HTILE_DATA_BASE [0x28014, 0x28014, _] => Ignored(UNCOMPRESSED);
        DB_HTILE_DATA_BASE_HI [0x28078, 0x28078, _] => Ignored(UNCOMPRESSED);
        DB_HTILE_SURFACE [0x28abc] => Ignored(UNCOMPRESSED);
        DB_RESERVED_REG_2 [0x2803c, 0x2803c, _] => Ignored(UNCOMPRESSED);
        CB_DCC_CONTROL [0x28424, _, _] => Ignored(UNCOMPRESSED);
        CB_FDCC_CONTROL [_, 0x28424, _] => Ignored(UNCOMPRESSED);
        PA_SC_HIZ_INFO [_, _, 0x28b94] => Ignored(EARLY_CULLING);
        PA_SC_HIZ_BASE [_, _, 0x28b9c] => Ignored(EARLY_CULLING);
        PA_SC_HIZ_BASE_EXT [_, _, 0x28ba0] => Ignored(EARLY_CULLING);
        PA_SC_HIZ_SIZE_XY [_, _, 0x28ba4] => Ignored(EARLY_CULLING);
        PA_SC_HIS_INFO [_, _, 0x28b98] => Ignored(EARLY_CULLING);
        PA_SC_HIS_BASE [_, _, 0x28ba8] => Ignored(EARLY_CULLING);
        PA_SC_HIS_BASE_EXT [_, _, 0x28bac] => Ignored(EARLY_CULLING);
        PA_SC_HIS_SIZE_XY [_, _, 0x28bb0] => Ignored(EARLY_CULLING);
        PA_SC_HISZ_CONTROL [_, _, 0x28bbc] => Ignored(EARLY_CULLING);
        PA_SC_HISZ_RENDER_OVERRIDE [_, _, 0x28bc0] => Ignored(EARLY_CULLING);
        DB_SRESULTS_COMPARE_STATE0 [0x28ac0] * 2 [4] => Ignored(EARLY_CULLING);
        DB_DFSM_CONTROL [0x28038, _, _] => Ignored(SCHEDULING);
        DB_RMI_L2_CACHE_CONTROL [0x2807c, 0x2807c, _] => Ignored(CACHES);
        DB_GL1_INTERFACE_CONTROL [_, _, 0x28040] => Ignored(CACHES);
        DB_MEM_TEMPORAL [_, _, 0x28048] => Ignored(CACHES);
        DB_PRELOAD_CONTROL [0x28ac8, 0x28ac8, _] => Ignored(CACHES);
        CB_RMI_GL2_CACHE_CONTROL [0x28410] => Ignored(CACHES);
        CB_MEM0_INFO [_, _, 0x28f00] * 8 [4] => Ignored(CACHES);
    }

    /// Checked if a depth or stencil test uses its surface.
    DEPTH_SURFACE {
        DB_Z_INFO [0x28040, 0x28040, 0x28018] {
            NUM_SAMPLES [3:2] => Decoded;
            TILE_SURFACE_ENABLE [29] => Refused(COMPRESSION);
            FORMAT [1:0] => Decoded;
            SW_MODE [8:4] => Decoded;
            MAXMIP [19:16, 19:16, 19:15] => Decoded;
            PARTIALLY_RESIDENT [12, 12, _] => Refused(SPARSE_TARGETS);
            _ [31:0] => Ignored(UNCOMPRESSED);
        }
        DB_STENCIL_INFO [0x28044, 0x28044, 0x2801c] {
            FORMAT [0] => Decoded;
            SW_MODE [8:4] => Decoded;
            PARTIALLY_RESIDENT [12, 12, _] => Refused(SPARSE_TARGETS);
            _ [31:0] => Ignored(UNCOMPRESSED);
        }
        DB_DEPTH_SIZE_XY [0x2801c, 0x2801c, 0x28014] {
            X_MAX [13:0, 13:0, 15:0] => Decoded;
            Y_MAX [29:16, 29:16, 31:16] => Decoded;
        }
        DB_DEPTH_VIEW [0x28008, 0x28008, 0x28004] {
            SLICE_START [10:0, 10:0, 13:0] => Decoded;
            SLICE_START_HI [12:11, 12:11, _] => Decoded;
            SLICE_MAX [23:13, 23:13, 29:16] => Decoded;
            SLICE_MAX_HI [31:30, 31:30, _] => Decoded;
            Z_READ_ONLY [24, 24, _] => Decoded;
            STENCIL_READ_ONLY [25, 25, _] => Decoded;
            MIPID [29:26, 29:26, _] => Decoded;
        }
        DB_DEPTH_VIEW1 [_, _, 0x28008] {
            Z_READ_ONLY [24] => Decoded;
            STENCIL_READ_ONLY [25] => Decoded;
            MIPID [30:26] => Decoded;
        }
        DB_Z_READ_BASE [0x28048, 0x28048, 0x28020] => Decoded;
        DB_Z_WRITE_BASE [0x28050, 0x28050, 0x28028] => Decoded;
        DB_STENCIL_READ_BASE [0x2804c, 0x2804c, 0x28030] => Decoded;
        DB_STENCIL_WRITE_BASE [0x28054, 0x28054, 0x28038] => Decoded;
        DB_Z_READ_BASE_HI [0x28068, 0x28068, 0x28024] {
            BASE_HI [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        DB_Z_WRITE_BASE_HI [0x28070, 0x28070, 0x2802c] {
            BASE_HI [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        DB_STENCIL_READ_BASE_HI [0x2806c, 0x2806c, 0x28034] {
            BASE_HI [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        DB_STENCIL_WRITE_BASE_HI [0x28074, 0x28074, 0x2803c] {
            BASE_HI [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
    }

    /// Checked for each colour target that is written.
    COLOR_TARGET {
        CB_COLOR0_ATTRIB [0x28c74, 0x28c74, 0x28c6c] * 8 [60, 60, 36] {
            NUM_SAMPLES [14:12, _, _] => Decoded;
            NUM_FRAGMENTS [16:15, 1:0, 1:0] => Decoded;
            FORCE_DST_ALPHA_1 [17, 2, 2] => Decoded;
            _ [31:0] => Ignored(CACHES);
        }
        CB_COLOR0_INFO [0x28c70, 0x28c70, 0x28ec0] * 8 [60, 60, 4] {
            FORMAT [6:2, 4:0, 4:0] => Decoded;
            NUMBER_TYPE [10:8] => Decoded;
            COMP_SWAP [12:11] => Decoded;
            BLEND_CLAMP [15] => Decoded;
            BLEND_BYPASS [16] => Decoded;
            ROUND_MODE [18] => Decoded;
            FAST_CLEAR [13, _, _] => Refused(COMPRESSION);
            COMPRESSION [14, _, _] => Refused(COMPRESSION);
            DCC_ENABLE [28, _, _] => Refused(COMPRESSION);
            ENDIAN [1:0, _, _] => Refused("big-endian targets");
            LINEAR_GENERAL [7] => Refused("unaligned linear targets");
            SIMPLE_FLOAT [17] => Ignored(BLEND_HINTS);
            BLEND_OPT_DONT_RD_DST [22:20, 22:20, _] => Ignored(BLEND_HINTS);
            BLEND_OPT_DISCARD_PIXEL [25:23, 25:23, _] => Ignored(BLEND_HINTS);
            DISABLE_WA_FOR_PARTIAL_TARGET_MASK_ALL [_, _, 19] => Ignored(BLEND_HINTS);
            FMASK_COMPRESSION_DISABLE [26, _, _] => Ignored(UNCOMPRESSED);
            FMASK_COMPRESS_1FRAG_ONLY [27, _, _] => Ignored(UNCOMPRESSED);
            CMASK_ADDR_TYPE [30:29, _, _] => Ignored(UNCOMPRESSED);
        }
        CB_COLOR0_FDCC_CONTROL [_, 0x28c78, 0x28c70] * 8 [60, 60, 36] {
            FDCC_ENABLE [_, 22, _] => Refused(COMPRESSION);
            _ [31:0] => Ignored("off on gfx11, and invisible to every reader on gfx12");
        }
        CB_COLOR0_BASE [0x28c60] * 8 [60, 60, 36] => Decoded;
        CB_COLOR0_BASE_EXT [0x28e40] * 8 [4] {
            BASE_256B [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        CB_COLOR0_VIEW [0x28c6c, 0x28c6c, 0x28c64] * 8 [60, 60, 36] {
            SLICE_START [12:0, 12:0, 13:0] => Decoded;
            SLICE_MAX [25:13, 25:13, 27:14] => Decoded;
            MIP_LEVEL [29:26, 29:26, _] => Decoded;
        }
        CB_COLOR0_VIEW2 [_, _, 0x28c68] * 8 [36] {
            MIP_LEVEL [4:0] => Decoded;
        }
        CB_COLOR0_ATTRIB2 [0x28ec0, 0x28ec0, 0x28c78] * 8 [4, 4, 36] {
            MIP0_HEIGHT [13:0, 13:0, 15:0] => Decoded;
            MIP0_WIDTH [27:14, 27:14, 31:16] => Decoded;
            MAX_MIP [31:28, 31:28, _] => Decoded;
        }
        CB_COLOR0_ATTRIB3 [0x28ee0, 0x28ee0, 0x28c7c] * 8 [4, 4, 36] {
            MIP0_DEPTH [12:0, 12:0, 13:0] => Decoded;
            COLOR_SW_MODE [18:14, 18:14, 17:15] => Decoded;
            MAX_MIP [_, _, 23:19] => Decoded;
            RESOURCE_TYPE [25:24] => Decoded;
            RESOURCE_LEVEL [29:27, _, _] => Ignored("it is always 1 on gfx10.3");
            SPECULATIVE_READ [_, _, 27:26] => Ignored(CACHES);
            META_LINEAR [13, 13, _] => Ignored(UNCOMPRESSED);
            FMASK_SW_MODE [23:19, _, _] => Ignored(UNCOMPRESSED);
            CMASK_PIPE_ALIGNED [26, _, _] => Ignored(UNCOMPRESSED);
            DCC_PIPE_ALIGNED [30, 30, _] => Ignored(UNCOMPRESSED);
        }
        CB_BLEND0_CONTROL [0x28780] * 8 [4] {
            COLOR_SRCBLEND [4:0] => Decoded;
            COLOR_COMB_FCN [7:5] => Decoded;
            COLOR_DESTBLEND [12:8] => Decoded;
            ALPHA_SRCBLEND [20:16] => Decoded;
            ALPHA_COMB_FCN [23:21] => Decoded;
            ALPHA_DESTBLEND [28:24] => Decoded;
            SEPARATE_ALPHA_BLEND [29] => Decoded;
            ENABLE [30] => Decoded;
            DISABLE_ROP3 [31] => Decoded;
        }
        CB_COLOR0_DCC_CONTROL [0x28c78, _, _] * 8 [60] => Ignored(UNCOMPRESSED);
        CB_COLOR0_DCC_BASE [0x28c94, 0x28c94, _] * 8 [60] => Ignored(UNCOMPRESSED);
        CB_COLOR0_DCC_BASE_EXT [0x28ea0, 0x28ea0, _] * 8 [4] => Ignored(UNCOMPRESSED);
        CB_COLOR0_CMASK [0x28c7c, _, _] * 8 [60] => Ignored(UNCOMPRESSED);
        CB_COLOR0_CMASK_BASE_EXT [0x28e60, _, _] * 8 [4] => Ignored(UNCOMPRESSED);
        CB_COLOR0_FMASK [0x28c84, _, _] * 8 [60] => Ignored(UNCOMPRESSED);
        CB_COLOR0_FMASK_BASE_EXT [0x28e80, _, _] * 8 [4] => Ignored(UNCOMPRESSED);
        CB_COLOR0_CLEAR_WORD0 [0x28c8c, _, _] * 8 [60] => Ignored(UNCOMPRESSED);
        CB_COLOR0_CLEAR_WORD1 [0x28c90, _, _] * 8 [60] => Ignored(UNCOMPRESSED);
    }
}
