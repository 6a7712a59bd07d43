//! The registers that turn indices into shaded vertices and primitives.

use super::reasons::*;

registers! {
    /// Checked at every draw.
    GEOMETRY {
        VGT_SHADER_STAGES_EN [0x28b54, 0x28b54, 0x28a98] {
            GS_FAST_LAUNCH [20:19, 20:19, 19] => Refused(MESH_SHADERS);
            LS_EN [1:0, 1:0, _] => Decoded;
            HS_EN [2] => Decoded;
            GS_EN [5] => Decoded;
            VS_EN [7:6, 7:6, _] => Decoded;
            NGG_WAVE_ID_EN [24] => Decoded;
            ES_EN [4:3, 4:3, _] => Decoded;
            PRIMGEN_EN [13, 13, _] => Decoded;
            GS_W32_EN [22] => Decoded;
            PRIMGEN_PASSTHRU_EN [25, 25, _] => Decoded;
            PRIMGEN_PASSTHRU_NO_MSG [26] => Decoded;
            DYNAMIC_HS [8, 8, _] => Decoded;
            HS_W32_EN [21] => Decoded;
            VS_W32_EN [23, 23, _] => Decoded;
            MAX_PRIMGRP_IN_WAVE [18:15, 18:15, _] => Ignored(SCHEDULING);
        }
        VGT_GS_MAX_VERT_OUT [0x28b38] {
            MAX_VERT_OUT [10:0] => Decoded;
        }
        VGT_GS_INSTANCE_CNT [0x28b90, 0x28b90, 0x28b3c] {
            ENABLE [0] => Decoded;
            CNT [8:2, 8:2, 7:2] => Decoded;
            EN_MAX_VERT_OUT_PER_GS_INSTANCE [31] => Decoded;
        }
        GE_NGG_SUBGRP_CNTL [0x28b4c] {
            PRIM_AMP_FACTOR [8:0] => Decoded;
            THDS_PER_SUBGRP [17:9] => Ignored(STAGE_IS_OFF);
        }
        VGT_DRAW_INITIATOR [0x287f0] {
            SOURCE_SELECT [1:0] => Decoded;
            USE_OPAQUE [6] => Decoded;
            NOT_EOP [5] => Ignored(SCHEDULING);
        }
        VGT_PRIMITIVE_TYPE [0x30908] {
            PRIM_TYPE [5:0] => Decoded;
            NUM_INPUT_CP [_, _, 11:6] => Decoded;
            PRIMS_PER_SUBGROUP [_, _, 20:12] => Ignored(SCHEDULING);
        }
        VGT_GS_OUT_PRIM_TYPE [0x28a6c, 0x30998, 0x30998] {
            OUTPRIM_TYPE [5:0] => Decoded;
        }
        VGT_INDEX_TYPE [0x3090c] {
            INDEX_TYPE [1:0] => Decoded;
            DISABLE_INSTANCE_PACKING [14] => Ignored(SCHEDULING);
        }
        VGT_NUM_INSTANCES [0x30934] => Decoded;
        GE_INDX_OFFSET [0x30928] => Decoded;
        GE_MIN_VTX_INDX [0x30924] => Decoded;
        GE_MAX_VTX_INDX [0x30964] => Decoded;
        VGT_MULTI_PRIM_IB_RESET_INDX [0x2840c] => Decoded;
        GE_MULTI_PRIM_IB_RESET_EN [0x3092c] {
            RESET_EN [0] => Decoded;
            MATCH_ALL_BITS [1] => Decoded;
            DISABLE_FOR_AUTO_INDEX [_, 2, 2] => Decoded;
        }
        VGT_INSTANCE_BASE_ID [0x30968] => Refused("a base for instance IDs");
        VGT_PRIMITIVEID_RESET [0x28a8c, 0x28a8c, 0x309b4] => Refused("a base for primitive IDs");
        GE_USER_VGPR_EN [0x30988, 0x30988, 0x30980] => Refused("user VGPRs");
        GE_STEREO_CNTL [0x3097c] => Refused(STEREO);
        GE_CNTL [0x3096c] {
            PRIMS_PER_SUBGRP [_, 8:0, 8:0] => Decoded;
            VERTS_PER_SUBGRP [_, 17:9, 17:9] => Decoded;
            _ [31:0] => Ignored(SCHEDULING);
        }
        VGT_GS_ONCHIP_CNTL [0x28a44, _, _] {
            ES_VERTS_PER_SUBGRP [10:0] => Decoded;
            GS_PRIMS_PER_SUBGRP [21:11] => Decoded;
            GS_INST_PRIMS_IN_SUBGRP [31:22] => Ignored(IMPLIED);
        }
        VGT_ESGS_RING_ITEMSIZE [0x28aac, 0x28aac, _] {
            ITEMSIZE [14:0] => Decoded;
        }
        VGT_REUSE_OFF [0x28ab4, 0x28ab4, 0x28a9c] {
            REUSE_OFF [0] => Decoded;
        }
        VGT_PRIMITIVEID_EN [0x28a84, 0x28a84, 0x30988] {
            NGG_DISABLE_PROVOK_REUSE [2] => Decoded;
            PRIMITIVEID_EN [0, 0, _] => Decoded;
        }
        PA_CL_NGG_CNTL [0x28838] {
            VERTEX_REUSE_OFF [0] => Decoded;
            INDEX_BUF_EDGE_FLAG_ENA [1] => Decoded;
            VERTEX_REUSE_DEPTH [9:2] => Ignored(SCHEDULING);
        }
        VGT_DRAW_PAYLOAD_CNTL [0x28a98, 0x28a98, 0x28aa0] {
            EN_PRIM_PAYLOAD [3] => Refused(MESH_SHADERS);
            EN_VRS_RATE [6] => Ignored(FULL_RATE);
        }
        SPI_SHADER_PGM_LO_ES [0xb320, 0xb320, 0xb224] => Decoded;
        SPI_SHADER_PGM_HI_ES [0xb324, 0xb324, 0xb218] {
            MEM_BASE [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        SPI_SHADER_PGM_RSRC1_GS [0xb228] {
            VGPRS [5:0] => Decoded;
            FLOAT_MODE [19:12] => Decoded;
            DX10_CLAMP [21, 21, _] => Decoded;
            IEEE_MODE [23, 23, _] => Decoded;
            FP16_OVFL [31] => Decoded;
            PRIV [20] => Refused(PRIVILEGED_WAVES);
            SGPRS [9:6] => Ignored(ALLOCATION);
            GS_VGPR_COMP_CNT [30:29] => Ignored(ALL_VGPRS);
            PRIORITY [11:10] => Ignored(SCHEDULING);
            WG_RR_EN [_, _, 21] => Ignored(SCHEDULING);
            CU_GROUP_ENABLE [24] => Ignored(SCHEDULING);
            WGP_MODE [27] => Ignored(SCHEDULING);
            FWD_PROGRESS [26] => Ignored(SCHEDULING);
            MEM_ORDERED [25, 25, _] => Ignored(IN_ORDER);
        }
        SPI_SHADER_PGM_RSRC2_GS [0xb22c] {
            SCRATCH_EN [0] => Decoded;
            USER_SGPR [5:1] => Decoded;
            USER_SGPR_MSB [27] => Decoded;
            LDS_SIZE [26:19] => Decoded;
            SHARED_VGPR_CNT [31:28] => Decoded;
            OC_LDS_EN [18] => Ignored(IMPLIED);
            EXCP_EN [15:7] => Ignored(NO_TRAP_HANDLER);
            TRAP_PRESENT [6] => Refused(TRAPS);
            ES_VGPR_COMP_CNT [17:16] => Ignored(ALL_VGPRS);
        }
        SPI_SHADER_PGM_RSRC4_GS [0xb204, 0xb204, 0xb220] {
            TRAP_ON_START [_, 29, _] => Refused(TRAPS);
            TRAP_ON_END [_, 30, _] => Refused(TRAPS);
            _ [31:0] => Ignored(SCHEDULING);
        }
        SPI_SHADER_USER_DATA_ADDR_LO_GS [0xb208, _, _] => Decoded;
        SPI_SHADER_USER_DATA_ADDR_HI_GS [0xb20c, _, _] => Decoded;
        SPI_SHADER_PGM_LO_GS [_, 0xb220, 0xb210] => Decoded;
        SPI_SHADER_PGM_HI_GS [_, 0xb224, 0xb214] => Decoded;
        SPI_SHADER_USER_DATA_GS_0 [0xb230] * 32 [4] => Decoded;
        SPI_TMPRING_SIZE [0x286e8] {
            WAVESIZE [24:12, 26:12, 29:12] => Decoded;
            WAVES [11:0] => Ignored(PRIVATE_SCRATCH);
        }
        SPI_GFX_SCRATCH_BASE_LO [_, 0x286ec, 0x286ec] => Ignored(PRIVATE_SCRATCH);
        SPI_GFX_SCRATCH_BASE_HI [_, 0x286f0, 0x286f0] => Ignored(PRIVATE_SCRATCH);
        TA_BC_BASE_ADDR [0x28080] => Decoded;
        TA_BC_BASE_ADDR_HI [0x28084] {
            ADDRESS [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        SPI_SHADER_IDX_FORMAT [0x28708, 0x28708, 0x28648] {
            IDX0_EXPORT_FORMAT [3:0] => Decoded;
        }
        SPI_VS_OUT_CONFIG [0x286c4, 0x286c4, _] {
            VS_EXPORT_COUNT [5:1] => Decoded;
            PRIM_EXPORT_COUNT [12:8] => Decoded;
            NO_PC_EXPORT [7] => Ignored(ALLOCATION);
        }
        SPI_SHADER_GS_OUT_CONFIG_PS [_, _, 0xb0c4] {
            VS_EXPORT_COUNT [4:0] => Decoded;
            PRIM_EXPORT_COUNT [9:5] => Decoded;
            NUM_INTERP [16:11] => Decoded;
            NUM_PRIM_INTERP [21:17] => Decoded;
            NO_PC_EXPORT [10] => Ignored(ALLOCATION);
        }
        SPI_ATTRIBUTE_RING_BASE [_, 0x31118, 0x31118] => Decoded;
        SPI_ATTRIBUTE_RING_SIZE [_, 0x3111c, 0x3111c] {
            MEM_SIZE [7:0] => Decoded;
            _ [31:0] => Ignored(CACHES);
        }
        PA_CL_VS_OUT_CNTL [0x2881c, 0x2881c, 0x28818] {
            CLIP_DIST_ENA [7:0] => Decoded;
            CULL_DIST_ENA [15:8] => Decoded;
            USE_VTX_POINT_SIZE [16] => Decoded;
            USE_VTX_RENDER_TARGET_INDX [18] => Decoded;
            USE_VTX_VIEWPORT_INDX [19] => Decoded;
            VS_OUT_MISC_VEC_ENA [21] => Decoded;
            VS_OUT_CCDIST0_VEC_ENA [22] => Decoded;
            VS_OUT_CCDIST1_VEC_ENA [23] => Decoded;
            USE_VTX_EDGE_FLAG [17] => Refused("edge flags in a position export");
            USE_VTX_KILL_FLAG [20] => Refused("killing vertices");
            USE_VTX_LINE_WIDTH [27] => Refused("a line width for each vertex");
            USE_VTX_VRS_RATE [28] => Refused(VARIABLE_RATE);
            VS_OUT_MISC_SIDE_BUS_ENA [24] => Ignored(SCHEDULING);
            BYPASS_VTX_RATE_COMBINER [29] => Ignored(FULL_RATE);
            BYPASS_PRIM_RATE_COMBINER [30] => Ignored(FULL_RATE);
        }
    }

    /// Never checked, since all of it is ignored.
    UNUSED_BY_DRAWS {
        SPI_SHADER_POS_FORMAT [0x2870c, 0x2870c, 0x2864c] => Ignored(ALLOCATION);
        GE_MAX_OUTPUT_PER_SUBGROUP [0x287fc] => Ignored(ALLOCATION);
        GE_PC_ALLOC [0x30980, 0x30980, _] => Ignored(ALLOCATION);
        GE_POS_RING_BASE [_, _, 0x309a0]
            => Ignored("only fixed-function hardware reads these rings");
        GE_POS_RING_SIZE [_, _, 0x309a4]
            => Ignored("only fixed-function hardware reads these rings");
        GE_PRIM_RING_BASE [_, _, 0x309a8]
            => Ignored("only fixed-function hardware reads these rings");
        GE_PRIM_RING_SIZE [_, _, 0x309ac]
            => Ignored("only fixed-function hardware reads these rings");
        SPI_SHADER_PGM_RSRC3_GS [0xb21c] => Ignored(SCHEDULING);
        SPI_SHADER_USER_ACCUM_ESGS_0 [0xb2c8] * 4 [4] => Ignored(SCHEDULING);
        GE_GS_THROTTLE [_, _, 0x30950] => Ignored(SCHEDULING);
        SPI_GS_THROTTLE_CNTL1 [_, 0x31110, 0x31110] * 2 [4] => Ignored(SCHEDULING);
        SPI_GRP_LAUNCH_GUARANTEE_ENABLE [_, _, 0x31128] => Ignored(SCHEDULING);
        SPI_GRP_LAUNCH_GUARANTEE_CTRL [_, _, 0x3112c] => Ignored(SCHEDULING);
        VGT_ENHANCE [0x28a50, 0x28a50, _] => Ignored(SCHEDULING);
        GRBM_GFX_INDEX [0x30800] => Ignored(SCHEDULING);
        SPI_SHADER_PGM_CHKSUM_GS [0xb200] => Ignored(PROFILING);
        SPI_SQG_EVENT_CTL [_, _, 0x31120] => Ignored(PROFILING);
        VGT_VTX_CNT_EN [0x28ab8, _, _] => Ignored(PROFILING);
        SPI_SHADER_PGM_RSRC3_VS [0xb118, _, _] => Ignored(SCHEDULING);
        SPI_SHADER_PGM_RSRC4_VS [0xb104, _, _] => Ignored(SCHEDULING);
        SPI_SHADER_LATE_ALLOC_VS [0xb11c, _, _] => Ignored(SCHEDULING);
        SPI_SHADER_PGM_RSRC3_HS [0xb41c] => Ignored(SCHEDULING);
        VGT_VERTEX_REUSE_BLOCK_CNTL [0x28c58, _, _] => Ignored(SCHEDULING);
        VGT_OUT_DEALLOC_CNTL [0x28c5c, _, _] => Ignored(SCHEDULING);
        VGT_TESS_DISTRIBUTION [0x28b50] => Ignored(SCHEDULING);
        VGT_GS_PER_ES [0x28a54, _, _] => Ignored(SCHEDULING);
        VGT_ES_PER_GS [0x28a58, _, _] => Ignored(SCHEDULING);
        VGT_GS_PER_VS [0x28a5c, _, _] => Ignored(SCHEDULING);
        VGT_GS_MODE [0x28a40, _, _] => Ignored(IMPLIED);
        VGT_GS_VERT_ITEMSIZE [0x28b5c, _, _] * 4 [4] => Ignored(IMPLIED);
        VGT_ESGS_RING_SIZE [0x30900, _, _] => Ignored(ALLOCATION);
        VGT_INSTANCE_STEP_RATE_0 [0x28aa0, _, _] => Ignored(STAGE_IS_OFF);
        SPI_SHADER_GS_MESHLET_DIM [_, 0xb2b0, 0xb2b0] => Ignored(STAGE_IS_OFF);
        SPI_SHADER_GS_MESHLET_EXP_ALLOC [_, 0xb2b4, 0xb2b4] => Ignored(STAGE_IS_OFF);
        SPI_SHADER_GS_MESHLET_CTRL [_, _, 0xb2b8] => Ignored(STAGE_IS_OFF);
    }
}
