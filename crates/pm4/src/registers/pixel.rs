//! The registers of the pixel shader.

use super::reasons::*;

registers! {
    /// Checked if the pixel shader runs.
    PIXEL_SHADER {
        SPI_SHADER_PGM_LO_PS [0xb020] => Decoded;
        SPI_SHADER_PGM_HI_PS [0xb024] {
            MEM_BASE [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        SPI_SHADER_PGM_RSRC1_PS [0xb028] {
            VGPRS [5:0] => Decoded;
            FLOAT_MODE [19:12] => Decoded;
            DX10_CLAMP [21, 21, _] => Decoded;
            IEEE_MODE [23, 23, _] => Decoded;
            FP16_OVFL [29] => Decoded;
            LOAD_PROVOKING_VTX [27] => Decoded;
            PRIV [20] => Refused(PRIVILEGED_WAVES);
            SGPRS [9:6] => Ignored(ALLOCATION);
            PRIORITY [11:10] => Ignored(SCHEDULING);
            WG_RR_EN [_, _, 21] => Ignored(SCHEDULING);
            CU_GROUP_DISABLE [24] => Ignored(SCHEDULING);
            FWD_PROGRESS [26] => Ignored(SCHEDULING);
            MEM_ORDERED [25, 25, _] => Ignored(IN_ORDER);
        }
        SPI_SHADER_PGM_RSRC2_PS [0xb02c] {
            SCRATCH_EN [0] => Decoded;
            USER_SGPR [5:1] => Decoded;
            USER_SGPR_MSB [27] => Decoded;
            EXTRA_LDS_SIZE [15:8] => Decoded;
            SHARED_VGPR_CNT [31:28] => Decoded;
            EXCP_EN [24:16] => Refused(TRAPS);
            TRAP_PRESENT [6] => Refused(TRAPS);
            LOAD_COLLISION_WAVEID [25] => Refused(ORDERED_PIXELS);
            LOAD_INTRAWAVE_COLLISION [26] => Refused(ORDERED_PIXELS);
        }
        SPI_SHADER_PGM_RSRC4_PS [0xb004, 0xb004, 0xb01c] {
            TRAP_ON_START [_, 29, _] => Refused(TRAPS);
            TRAP_ON_END [_, 30, _] => Refused(TRAPS);
            _ [31:0] => Ignored(SCHEDULING);
        }
        SPI_SHADER_PGM_RSRC3_PS [0xb01c, 0xb01c, 0xb018] => Ignored(SCHEDULING);
        SPI_SHADER_REQ_CTRL_PS [0xb0c0] => Ignored(SCHEDULING);
        SPI_SHADER_USER_ACCUM_PS_0 [0xb0c8] * 4 [4] => Ignored(SCHEDULING);
        SPI_SHADER_PGM_CHKSUM_PS [0xb018, 0xb018, 0xb014] => Ignored(PROFILING);
        SPI_SHADER_USER_DATA_PS_0 [0xb030] * 32 [4] => Decoded;
        SPI_PS_INPUT_ENA [0x286cc, 0x286cc, 0x2865c] {
            INPUTS [15:0] => Decoded;
            COVERAGE_TO_SHADER_SELECT [_, _, 17:16] => Refused(CONSERVATIVE);
        }
        SPI_PS_INPUT_ADDR [0x286d0, 0x286d0, 0x28660] {
            INPUTS [15:0] => Decoded;
        }
        SPI_PS_IN_CONTROL [0x286d8, 0x286d8, 0x28640] = 0x2 {
            NUM_INTERP [5:0, 5:0, _] => Decoded;
            NUM_PRIM_INTERP [13:9, 13:9, _] => Decoded;
            PARAM_GEN [6] => Decoded;
            PS_W32_EN [15] => Decoded;
            BC_OPTIMIZE_DISABLE [14] => Ignored(CENTROID);
        }
        SPI_BARYC_CNTL [0x286e0, 0x286e0, 0x28658] {
            POS_FLOAT_ULC [20] => Decoded;
            FRONT_FACE_ALL_BITS [24] => Decoded;
            POS_FLOAT_LOCATION [17:16] => Decoded;
        }
        SPI_BARYC_SSAA_CNTL [_, _, 0x286e4] {
            COVERED_CENTROID_IS_CENTER [2] => Ignored(CENTROID);
        }
        SPI_INTERP_CONTROL_0 [0x286d4, 0x286d4, 0x28644] {
            FLAT_SHADE_ENA [0] => Decoded;
            PNT_SPRITE_ENA [1] => Decoded;
            PNT_SPRITE_OVRD_X [4:2] => Decoded;
            PNT_SPRITE_OVRD_Y [7:5] => Decoded;
            PNT_SPRITE_OVRD_Z [10:8] => Decoded;
            PNT_SPRITE_OVRD_W [13:11] => Decoded;
            PNT_SPRITE_TOP_1 [14] => Decoded;
        }
        SPI_SHADER_Z_FORMAT [0x28710, 0x28710, 0x28650] {
            Z_EXPORT_FORMAT [3:0] => Decoded;
        }
        SPI_SHADER_COL_FORMAT [0x28714, 0x28714, 0x28654] => Decoded;
    }

    /// Checked for each attribute that the pixel shader has.
    PIXEL_INPUT {
        SPI_PS_INPUT_CNTL_0 [0x28644, 0x28644, 0x28664] * 32 [4] {
            OFFSET [5:0] => Decoded;
            DEFAULT_VAL [9:8] => Decoded;
            FLAT_SHADE [10] => Decoded;
            PRIM_ATTR [_, 12, 12] => Decoded;
            PT_SPRITE_TEX [17] => Decoded;
            FP16_INTERP_MODE [19] => Decoded;
            CYL_WRAP [16:13, _, _] => Refused("cylindrical wrapping");
            USE_DEFAULT_ATTR1 [20] => Refused("separate sources for the halves of an attribute");
            PT_SPRITE_TEX_ATTR1 [23] => Refused("separate sources for the halves of an attribute");
            ROTATE_PC_PTR [11] => Ignored("vertices are never rotated");
            ATTR0_VALID [24] => Ignored("both halves of an attribute are supplied");
            ATTR1_VALID [25] => Ignored("both halves of an attribute are supplied");
        }
    }
}
