//! The registers of the hull shader and the tessellator.

use super::reasons::*;

registers! {
    /// Checked at a draw with HS_EN.
    TESSELLATION {
        SPI_SHADER_PGM_LO_LS [0xb520, 0xb520, 0xb424] => Decoded;
        SPI_SHADER_PGM_HI_LS [0xb524, 0xb524, 0xb418] {
            MEM_BASE [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        SPI_SHADER_PGM_RSRC1_HS [0xb428] {
            VGPRS [5:0] => Decoded;
            FLOAT_MODE [19:12] => Decoded;
            DX10_CLAMP [21, 21, _] => Decoded;
            IEEE_MODE [23, 23, _] => Decoded;
            FP16_OVFL [30] => Decoded;
            PRIV [20] => Refused(PRIVILEGED_WAVES);
            SGPRS [9:6] => Ignored(ALLOCATION);
            LS_VGPR_COMP_CNT [29:28] => Ignored(ALL_VGPRS);
            PRIORITY [11:10] => Ignored(SCHEDULING);
            WG_RR_EN [_, _, 21] => Ignored(SCHEDULING);
            FWD_PROGRESS [25] => Ignored(SCHEDULING);
            WGP_MODE [26] => Ignored(SCHEDULING);
            MEM_ORDERED [24, 24, _] => Ignored(IN_ORDER);
        }
        SPI_SHADER_PGM_RSRC2_HS [0xb42c] {
            SCRATCH_EN [0] => Decoded;
            USER_SGPR [5:1] => Decoded;
            USER_SGPR_MSB [27] => Decoded;
            LDS_SIZE [26:18] => Decoded;
            SHARED_VGPR_CNT [31:28] => Decoded;
            EXCP_EN [17:9] => Refused(TRAPS);
            TRAP_PRESENT [6] => Refused(TRAPS);
            OC_LDS_EN [7] => Ignored(IMPLIED);
        }
        SPI_SHADER_PGM_RSRC4_HS [0xb404, 0xb404, 0xb420] {
            TRAP_ON_START [_, 29, _] => Refused(TRAPS);
            TRAP_ON_END [_, 30, _] => Refused(TRAPS);
            _ [31:0] => Ignored(SCHEDULING);
        }
        SPI_SHADER_USER_DATA_ADDR_LO_HS [0xb408, _, _] * 2 [4] => Decoded;
        SPI_SHADER_PGM_LO_HS [_, 0xb420, 0xb410] * 2 [4] => Decoded;
        SPI_SHADER_USER_DATA_HS_0 [0xb430] * 32 [4] => Decoded;
        VGT_LS_HS_CONFIG [0x28b58] {
            NUM_PATCHES [7:0] => Decoded;
            HS_NUM_INPUT_CP [13:8, 13:8, _] => Decoded;
            HS_NUM_OUTPUT_CP [19:14] => Decoded;
        }
        VGT_HOS_MAX_TESS_LEVEL [0x28a18] => Decoded;
        VGT_HOS_MIN_TESS_LEVEL [0x28a1c] => Decoded;
        VGT_TF_PARAM [0x28b6c, 0x28b6c, 0x28aa4] {
            TYPE [1:0] => Decoded;
            PARTITIONING [4:2] => Decoded;
            TOPOLOGY [7:5] => Decoded;
            DISTRIBUTION_MODE [18:17] => Ignored(SCHEDULING);
            RDREQ_POLICY [16:15, 16:15, _] => Ignored(CACHES);
            TEMPORAL [_, _, 16:15] => Ignored(CACHES);
        }
        VGT_TF_RING_SIZE [0x30938] {
            SIZE [15:0, 16:0, 16:0] => Decoded;
        }
        VGT_TF_MEMORY_BASE [0x30940] => Decoded;
        VGT_TF_MEMORY_BASE_HI [0x30984, 0x30984, 0x3099c] {
            BASE_HI [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        VGT_HS_OFFCHIP_PARAM [0x3093c] {
            OFFCHIP_BUFFERING [9:0] => Decoded;
            OFFCHIP_GRANULARITY [11:10] => Decoded;
        }
    }
}
