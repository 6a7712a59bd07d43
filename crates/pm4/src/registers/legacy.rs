//! The registers of gfx10.3's VS stage, and of the ring that feeds its copy shader.

use super::reasons::*;

registers! {
    /// Checked at a draw without PRIMGEN_EN.
    LEGACY {
        SPI_SHADER_PGM_LO_VS [0xb120, _, _] => Decoded;
        SPI_SHADER_PGM_HI_VS [0xb124, _, _] {
            MEM_BASE [7:0] => Decoded;
            _ [31:8] => Ignored(ADDRESS_WIDTH);
        }
        SPI_SHADER_PGM_RSRC1_VS [0xb128, _, _] {
            VGPRS [5:0] => Decoded;
            FLOAT_MODE [19:12] => Decoded;
            DX10_CLAMP [21] => Decoded;
            IEEE_MODE [23] => Decoded;
            FP16_OVFL [31] => Decoded;
            PRIV [20] => Refused(PRIVILEGED_WAVES);
            SGPRS [9:6] => Ignored(ALLOCATION);
            VGPR_COMP_CNT [25:24] => Ignored(ALL_VGPRS);
            PRIORITY [11:10] => Ignored(SCHEDULING);
            CU_GROUP_ENABLE [26] => Ignored(SCHEDULING);
            FWD_PROGRESS [28] => Ignored(SCHEDULING);
            MEM_ORDERED [27] => Ignored(IN_ORDER);
        }
        SPI_SHADER_PGM_RSRC2_VS [0xb12c, _, _] {
            SCRATCH_EN [0] => Decoded;
            USER_SGPR [5:1] => Decoded;
            USER_SGPR_MSB [27] => Decoded;
            OC_LDS_EN [7] => Decoded;
            SO_BASE_EN [11:8] => Decoded;
            SO_EN [12] => Decoded;
            SHARED_VGPR_CNT [31:28] => Decoded;
            EXCP_EN [21:13] => Refused(TRAPS);
            TRAP_PRESENT [6] => Refused(TRAPS);
        }
        SPI_SHADER_USER_DATA_VS_0 [0xb130, _, _] * 32 [4] => Decoded;
        VGT_GSVS_RING_OFFSET_1 [0x28a60, _, _] * 3 [4] => Decoded;
        VGT_GSVS_RING_ITEMSIZE [0x28ab0, _, _] => Decoded;
        VGT_GSVS_RING_SIZE [0x30904, _, _] => Decoded;
        VGT_STRMOUT_CONFIG [0x28b94, _, _] {
            STREAMOUT_EN [3:0] => Decoded;
            RAST_STREAM [6:4] => Refused("rasterising a stream other than the first");
            EN_PRIMS_NEEDED_CNT [7] => Refused("counting primitives without transform feedback");
        }
        VGT_STRMOUT_BUFFER_CONFIG [0x28b98, _, _] {
            BUFFER_EN [15:0] => Decoded;
        }
        VGT_STRMOUT_BUFFER_SIZE_0 [0x28ad0, _, _] * 4 [16] => Decoded;
        VGT_STRMOUT_VTX_STRIDE_0 [0x28ad4, _, _] * 4 [16] {
            STRIDE [9:0] => Decoded;
        }
    }
}
