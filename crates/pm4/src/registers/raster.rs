//! The registers that clip, cull and rasterise primitives.

use super::reasons::*;

registers! {
    /// Checked unless every primitive is discarded.
    RASTER {
        PA_SC_AA_CONFIG [0x28be0] {
            MSAA_NUM_SAMPLES [2:0] => Decoded;
            MSAA_EXPOSED_SAMPLES [22:20] => Decoded;
            PS_ITER_SAMPLES [_, _, 31:30] => Decoded;
            COVERAGE_TO_SHADER_SELECT [27:26, 27:26, _] => Refused(CONSERVATIVE);
            AA_MASK_CENTROID_DTMN [4] => Refused(CONSERVATIVE);
            MAX_SAMPLE_DIST [16:13, 16:13, _] => Ignored(EARLY_CULLING);
            COVERED_CENTROID_IS_CENTER [29, 29, _] => Ignored(CENTROID);
        }
        PA_SC_CONSERVATIVE_RASTERIZATION_CNTL [0x28c4c, 0x28c4c, 0x28c54] {
            OVER_RAST_ENABLE [0] => Refused(CONSERVATIVE);
            UNDER_RAST_ENABLE [5] => Refused(CONSERVATIVE);
            _ [31:0] => Ignored(STAGE_IS_OFF);
        }
        PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 [0x28bf8] * 4 [16] => Decoded;
        PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_1 [0x28bfc] * 4 [16] => Decoded;
        PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_2 [0x28c00] * 4 [16] => Ignored(MIXED_SAMPLES);
        PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_3 [0x28c04] * 4 [16] => Ignored(MIXED_SAMPLES);
        PA_SC_CENTROID_PRIORITY_0 [0x28bd4, 0x28bd4, 0x28bf0] => Decoded;
        PA_SC_CENTROID_PRIORITY_1 [0x28bd8, 0x28bd8, 0x28bf4] => Ignored(MIXED_SAMPLES);
        PA_SC_SAMPLE_PROPERTIES [_, _, 0x28c5c] => Ignored(EARLY_CULLING);
        PA_SC_AA_MASK_X0Y0_X1Y0 [0x28c38] = 0xffff_ffff {
            AA_MASK_X0Y0 [15:0] => Decoded;
            AA_MASK_X1Y0 [31:16] => Decoded;
        }
        PA_SC_AA_MASK_X0Y1_X1Y1 [0x28c3c] = 0xffff_ffff {
            AA_MASK_X0Y1 [15:0] => Decoded;
            AA_MASK_X1Y1 [31:16] => Decoded;
        }
        GE_VRS_RATE [0x3098c] => Refused(VARIABLE_RATE);
        PA_SC_VRS_OVERRIDE_CNTL [_, 0x283d0, 0x283d0] {
            VRS_SURFACE_ENABLE [12] => Refused(VARIABLE_RATE);
            VRS_OVERRIDE_RATE_COMBINER_MODE [2:0] => Ignored(COARSE_WHEN_FLAT);
            VRS_RATE [7:4] => Ignored(COARSE_WHEN_FLAT);
        }
        DB_VRS_OVERRIDE_CNTL [0x28064, _, _] => Ignored(COARSE_WHEN_FLAT);
        PA_CL_VRS_CNTL [0x28848] => Ignored(FULL_RATE);
        PA_SC_VRS_INFO [_, _, 0x283e0] => Ignored(FULL_RATE);
        PA_SC_VRS_RATE_BASE [_, 0x283f0, 0x283f0] => Ignored(FULL_RATE);
        PA_SC_VRS_RATE_BASE_EXT [_, 0x283f4, 0x283f4] => Ignored(FULL_RATE);
        PA_SC_VRS_RATE_SIZE_XY [_, 0x283f8, 0x283f8] => Ignored(FULL_RATE);
        PA_SC_VRS_RATE_CACHE_CNTL [_, 0x283e4, _] => Ignored(FULL_RATE);
        DB_SPI_VRS_CENTER_LOCATION [_, _, 0x28068] => Ignored(FULL_RATE);
        PA_CL_CLIP_CNTL [0x28810] = 0x90000 {
            UCP_ENA [5:0] => Decoded;
            CLIP_DISABLE [16] => Decoded;
            DX_CLIP_SPACE_DEF [19] => Decoded;
            DX_RASTERIZATION_KILL [22] => Decoded;
            DX_LINEAR_ATTR_CLIP_ENA [24] => Decoded;
            ZCLIP_NEAR_DISABLE [26] => Decoded;
            ZCLIP_FAR_DISABLE [27] => Decoded;
            UCP_CULL_ONLY_ENA [17] => Refused("user planes that only cull");
            ZCLIP_PROG_NEAR_ENA [28] => Refused("a programmable near plane");
        }
        PA_CL_UCP_0_X [0x285bc, 0x285bc, 0x282d0] * 6 [16] => Decoded;
        PA_CL_UCP_0_Y [0x285c0, 0x285c0, 0x282d4] * 6 [16] => Decoded;
        PA_CL_UCP_0_Z [0x285c4, 0x285c4, 0x282d8] * 6 [16] => Decoded;
        PA_CL_UCP_0_W [0x285c8, 0x285c8, 0x282dc] * 6 [16] => Decoded;
        UNASSIGNED [_, _, 0x28338] * 6 [4] => Ignored(NO_REGISTER);
        PA_CL_NANINF_CNTL [0x28820] => Refused("special rules for NaN and infinite positions");
        PA_CL_GB_VERT_CLIP_ADJ [0x28be8, 0x28be8, 0x2842c] => Ignored(GUARD_BAND);
        PA_CL_GB_VERT_DISC_ADJ [0x28bec, 0x28bec, 0x28430] => Ignored(GUARD_BAND);
        PA_CL_GB_HORZ_CLIP_ADJ [0x28bf0, 0x28bf0, 0x28434] => Ignored(GUARD_BAND);
        PA_CL_GB_HORZ_DISC_ADJ [0x28bf4, 0x28bf4, 0x28438] => Ignored(GUARD_BAND);
        PA_SU_HARDWARE_SCREEN_OFFSET [0x28234] => Ignored(GUARD_BAND);
        PA_CL_VTE_CNTL [0x28818, 0x28818, 0x28814] {
            VPORT_X_SCALE_ENA [0] => Decoded;
            VPORT_X_OFFSET_ENA [1] => Decoded;
            VPORT_Y_SCALE_ENA [2] => Decoded;
            VPORT_Y_OFFSET_ENA [3] => Decoded;
            VPORT_Z_SCALE_ENA [4] => Decoded;
            VPORT_Z_OFFSET_ENA [5] => Decoded;
            VTX_XY_FMT [8] => Decoded;
            VTX_Z_FMT [9] => Decoded;
            VTX_W0_FMT [10] => Decoded;
        }
        PA_CL_VPORT_XSCALE [0x2843c] * 16 [24, 24, 32] => Decoded;
        PA_CL_VPORT_XOFFSET [0x28440] * 16 [24, 24, 32] => Decoded;
        PA_CL_VPORT_YSCALE [0x28444] * 16 [24, 24, 32] => Decoded;
        PA_CL_VPORT_YOFFSET [0x28448] * 16 [24, 24, 32] => Decoded;
        PA_CL_VPORT_ZSCALE [0x2844c] * 16 [24, 24, 32] => Decoded;
        PA_CL_VPORT_ZOFFSET [0x28450] * 16 [24, 24, 32] => Decoded;
        PA_SC_VPORT_ZMIN_0 [0x282d0, 0x282d0, 0x28454] * 16 [8, 8, 32] => Decoded;
        PA_SC_VPORT_ZMAX_0 [0x282d4, 0x282d4, 0x28458] * 16 [8, 8, 32] = 0x3f80_0000 => Decoded;
        DB_VIEWPORT_CONTROL [_, _, 0x28064] {
            DISABLE_VIEWPORT_CLAMP [0] => Decoded;
        }
        PA_SC_WINDOW_OFFSET [0x28200] => Refused("a window offset");
        PA_SC_SCREEN_SCISSOR_TL [0x28030, 0x28030, 0x28180] {
            TL_X [15:0] => Decoded;
            TL_Y [31:16] => Decoded;
        }
        PA_SC_SCREEN_SCISSOR_BR [0x28034, 0x28034, 0x28184] = 0x4000_4000 {
            BR_X [15:0] => Decoded;
            BR_Y [31:16] => Decoded;
        }
        PA_SC_WINDOW_SCISSOR_TL [0x28204] = 0x8000_0000 {
            TL_X [14:0, 14:0, 15:0] => Decoded;
            TL_Y [30:16, 30:16, 31:16] => Decoded;
            WINDOW_OFFSET_DISABLE [31, 31, _] => Ignored(NO_WINDOW_OFFSET);
        }
        PA_SC_WINDOW_SCISSOR_BR [0x28208] = 0x4000_4000 {
            BR_X [14:0, 14:0, 15:0] => Decoded;
            BR_Y [30:16, 30:16, 31:16] => Decoded;
        }
        PA_SC_GENERIC_SCISSOR_TL [0x28240] = 0x8000_0000 {
            TL_X [14:0, 14:0, 15:0] => Decoded;
            TL_Y [30:16, 30:16, 31:16] => Decoded;
            WINDOW_OFFSET_DISABLE [31, 31, _] => Ignored(NO_WINDOW_OFFSET);
        }
        PA_SC_GENERIC_SCISSOR_BR [0x28244] = 0x4000_4000 {
            BR_X [14:0, 14:0, 15:0] => Decoded;
            BR_Y [30:16, 30:16, 31:16] => Decoded;
        }
        PA_SC_VPORT_SCISSOR_0_TL [0x28250] * 16 [8] = 0x8000_0000 {
            TL_X [14:0, 14:0, 15:0] => Decoded;
            TL_Y [30:16, 30:16, 31:16] => Decoded;
            WINDOW_OFFSET_DISABLE [31, 31, _] => Ignored(NO_WINDOW_OFFSET);
        }
        PA_SC_VPORT_SCISSOR_0_BR [0x28254] * 16 [8] = 0x4000_4000 {
            BR_X [14:0, 14:0, 15:0] => Decoded;
            BR_Y [30:16, 30:16, 31:16] => Decoded;
        }
        PA_SC_VPORT_0_TL [_, _, 0x28100] * 16 [8] {
            TL_X [15:0] => Decoded;
            TL_Y [31:16] => Decoded;
        }
        PA_SC_VPORT_0_BR [_, _, 0x28104] * 16 [8] {
            BR_X [15:0] => Decoded;
            BR_Y [31:16] => Decoded;
        }
        PA_SC_CLIPRECT_RULE [0x2820c] = 0xffff {
            CLIP_RULE [15:0] => Decoded;
            UNUSED [31:16] => Ignored("radeonsi inverts the whole word to invert the rule");
        }
        PA_SC_CLIPRECT_0_TL [0x28210] * 4 [8] {
            TL_X [14:0] => Decoded;
            TL_Y [30:16] => Decoded;
        }
        PA_SC_CLIPRECT_0_BR [0x28214] * 4 [8] = 0x4000_4000 {
            BR_X [14:0] => Decoded;
            BR_Y [30:16] => Decoded;
        }
        PA_SC_CLIPRECT_0_EXT [_, _, 0x28374] * 4 [4] => Refused("clip rectangles beyond 32767");
        PA_SU_SC_MODE_CNTL [0x28814, 0x28814, 0x2881c] = 0x4 {
            CULL_FRONT [0] => Decoded;
            CULL_BACK [1] => Decoded;
            FACE [2] => Decoded;
            POLY_MODE [4:3] => Decoded;
            POLYMODE_FRONT_PTYPE [7:5] => Decoded;
            POLYMODE_BACK_PTYPE [10:8] => Decoded;
            POLY_OFFSET_FRONT_ENABLE [11] => Decoded;
            POLY_OFFSET_BACK_ENABLE [12] => Decoded;
            POLY_OFFSET_PARA_ENABLE [13] => Decoded;
            PROVOKING_VTX_LAST [19] => Decoded;
            PERSP_CORR_DIS [20] => Refused("switching off perspective correction");
            VTX_WINDOW_OFFSET_ENABLE [16] => Ignored(NO_WINDOW_OFFSET);
            KEEP_TOGETHER_ENABLE [24, 24, _] => Ignored(SCHEDULING);
        }
        PA_SU_POLY_OFFSET_DB_FMT_CNTL [0x28b78] {
            POLY_OFFSET_NEG_NUM_DB_BITS [7:0] => Decoded;
            POLY_OFFSET_DB_IS_FLOAT_FMT [8] => Decoded;
        }
        PA_SU_POLY_OFFSET_CLAMP [0x28b7c] => Decoded;
        PA_SU_POLY_OFFSET_FRONT_SCALE [0x28b80] => Decoded;
        PA_SU_POLY_OFFSET_FRONT_OFFSET [0x28b84] => Decoded;
        PA_SU_POLY_OFFSET_BACK_SCALE [0x28b88] => Decoded;
        PA_SU_POLY_OFFSET_BACK_OFFSET [0x28b8c] => Decoded;
        PA_SC_EDGERULE [0x28230] = 0xaa99_aaaa => Decoded;
        PA_SU_VTX_CNTL [0x28be4] = 0x5 {
            PIX_CENTER [0] => Decoded;
            ROUND_MODE [2:1] => Decoded;
            QUANT_MODE [5:3] => Decoded;
        }
        PA_SU_POINT_SIZE [0x28a00] {
            HEIGHT [15:0] => Decoded;
            WIDTH [31:16] => Decoded;
        }
        PA_SU_POINT_MINMAX [0x28a04] {
            MIN_SIZE [15:0] => Decoded;
            MAX_SIZE [31:16] => Decoded;
        }
        PA_SU_LINE_CNTL [0x28a08] {
            WIDTH [15:0] => Decoded;
        }
        PA_SC_LINE_CNTL [0x28bdc] = 0x1000 {
            LAST_PIXEL [10] => Decoded;
            PERPENDICULAR_ENDCAP_ENA [11] => Decoded;
            DX10_DIAMOND_TEST_ENA [12] => Decoded;
            EXPAND_LINE_WIDTH [9] => Decoded;
            EXTRA_DX_DY_PRECISION [13] => Ignored("lines are always set up at full precision");
        }
        PA_SC_LINE_STIPPLE [0x28a0c] {
            LINE_PATTERN [15:0] => Decoded;
            REPEAT_COUNT [23:16] => Decoded;
            AUTO_RESET_CNTL [30:29, 30:29, _] => Decoded;
        }
        PA_SC_LINE_STIPPLE_RESET [_, _, 0x28a44] {
            AUTO_RESET_CNTL [1:0] => Decoded;
        }
        PA_SU_LINE_STIPPLE_CNTL [0x28824]
            => Ignored("it scales the input LINE_STIPPLE_TEX, which drivers never read");
        PA_SU_LINE_STIPPLE_SCALE [0x28828]
            => Ignored("it scales the input LINE_STIPPLE_TEX, which drivers never read");
        PA_SC_MODE_CNTL_0 [0x28a48] {
            VPORT_SCISSOR_ENABLE [1] => Decoded;
            IMPLICIT_VPORT_SCISSOR_ENABLE [_, _, 7] => Decoded;
            LINE_STIPPLE_ENABLE [2] => Decoded;
            MSAA_ENABLE [0] => Decoded;
            ALTERNATE_RBS_PER_TILE [5] => Ignored(SCHEDULING);
        }
        PA_SC_MODE_CNTL_1 [0x28a4c] {
            PS_ITER_SAMPLE [16] => Decoded;
            MULTI_GPU_SUPERTILE_ENABLE [18] => Refused("sharing a frame between GPUs");
            MULTI_GPU_PRIM_DISCARD_ENABLE [24] => Refused("sharing a frame between GPUs");
            _ [31:0] => Ignored(SCHEDULING);
        }
        PA_SU_PRIM_FILTER_CNTL [0x2882c] {
            TRIANGLE_EXPAND_ENA [4] => Refused("expanding primitives");
            LINE_EXPAND_ENA [5] => Refused("expanding primitives");
            POINT_EXPAND_ENA [6] => Refused("expanding primitives");
            RECTANGLE_EXPAND_ENA [7] => Refused("expanding primitives");
            _ [31:0] => Ignored(EARLY_CULLING);
        }
        PA_SU_SMALL_PRIM_FILTER_CNTL [0x28830] => Ignored(EARLY_CULLING);
        PA_STEREO_CNTL [0x28840] {
            STEREO_MODE [4:1] => Ignored("stereo is refused at GE_STEREO_CNTL");
        }
        PA_SC_SHADER_CONTROL [0x28c40, 0x28c40, 0x28c58] {
            LOAD_COLLISION_WAVEID [2] => Refused(ORDERED_PIXELS);
            LOAD_INTRAWAVE_COLLISION [3] => Refused(ORDERED_PIXELS);
            PS_ITER_SAMPLE [_, _, 8] => Decoded;
            _ [31:0] => Ignored(SCHEDULING);
        }
        PA_SC_BINNER_CNTL_0 [0x28c44] => Ignored(SCHEDULING);
        PA_SC_BINNER_CNTL_1 [0x28c48] => Ignored(SCHEDULING);
        PA_SC_BINNER_CNTL_2 [_, 0x28c54, 0x28c4c] => Ignored(SCHEDULING);
        PA_SC_BINNER_OUTPUT_TIMEOUT_COUNTER [_, _, 0x28c40] => Ignored(SCHEDULING);
        PA_SC_BINNER_OUTPUT_TIMEOUT_CNTL [_, _, 0x28bb4] => Ignored(SCHEDULING);
        PA_SC_BINNER_DYNAMIC_BATCH_LIMIT [_, _, 0x28bb8] => Ignored(SCHEDULING);
        PA_SC_NGG_MODE_CNTL [0x28c50] => Ignored(SCHEDULING);
        PA_SC_RASTER_CONFIG [0x28350] * 2 [4] => Ignored(SCHEDULING);
        PA_SC_TILE_STEERING_OVERRIDE [0x2835c] => Ignored(SCHEDULING);
        PA_RATE_CNTL [_, 0x28620, 0x28334] => Ignored(SCHEDULING);
        SC_MEM_TEMPORAL [_, _, 0x280f8] => Ignored(CACHES);
        SC_MEM_SPEC_READ [_, _, 0x280fc] => Ignored(CACHES);
    }
}
