//! The least state that a dispatch and a draw need, on each chip.

use crate::queue::{CODE, DATA, Queue, RING, TARGET};
use crate::stream::{DRAW_INDEX_AUTO, Stream};

/// COMPUTE_SHADER_EN and FORCE_START_AT_000.
pub(crate) const INITIATOR: u32 = 0b101;

/// The byte address of the vertex shader's first user SGPR, its base vertex.
pub(crate) const BASE_VERTEX: u32 = 0xb230;

pub(crate) const ORANGE: u32 = 0xff00_80ff;

/// Workgroups of eight work-items, each of which stores its global ID plus 100 at `DATA`.
pub(crate) fn compute(queue: &Queue) -> Stream {
    let group = queue.pick(["s2", "s2", "ttmp9"]);
    let store = queue.pick(["global_store_dword", "global_store_b32", "global_store_b32"]);
    queue.load(
        CODE,
        &format!(
            "v_lshl_add_u32 v0, {group}, 3, v0
             v_add_nc_u32 v1, 100, v0
             v_lshlrev_b32 v0, 2, v0
             {store} v0, v1, s[0:1]
             s_endpgm"
        ),
    );
    Stream::new()
        .set(0xb81c, &[8, 1, 1]) // COMPUTE_NUM_THREAD
        .set(0xb830, &[CODE >> 8, 0]) // COMPUTE_PGM
        .set(0xb848, &[0xf0 << 12, 2 << 1 | 1 << 7]) // RSRC1; two user SGPRs and TGID_X_EN
        .set(0xb900, &[DATA, 0]) // COMPUTE_USER_DATA
}

/// Vertices 0 to 2 cover a linear RGBA8 target of 64 by 4 pixels at `TARGET`, and paint it orange.
pub(crate) fn graphics(queue: &Queue) -> Stream {
    const VERTEX_SHADER: u32 = CODE + 0x1000;
    const PIXEL_SHADER: u32 = CODE + 0x2000;

    let (vertex_id, export) =
        (queue.pick(["v5", "v5", "v3"]), queue.pick(["exp", "exp", "export"]));
    queue.load(
        VERTEX_SHADER,
        &format!(
            "s_bfe_u32 s4, s3, 0x80008
             s_bfm_b64 exec, s4, 0
             {export} prim v0, off, off, off done
             s_and_b32 s4, s3, 0xff
             s_bfm_b64 exec, s4, 0
             v_add_nc_u32 v9, s8, {vertex_id}
             v_and_b32 v0, 1, v9
             v_lshrrev_b32 v1, 1, v9
             v_cvt_f32_u32 v0, v0
             v_cvt_f32_u32 v1, v1
             v_fma_f32 v0, v0, 4.0, -1.0
             v_fma_f32 v1, v1, 4.0, -1.0
             v_mov_b32 v2, 0.5
             v_mov_b32 v3, 1.0
             {export} pos0 v0, v1, v2, v3 done
             s_endpgm"
        ),
    );
    let valid_mask = queue.pick([" vm", "", ""]);
    queue.load(
        PIXEL_SHADER,
        &format!(
            "v_mov_b32 v0, s0
             v_mov_b32 v1, s1
             v_mov_b32 v2, 0
             {export} mrt0 v0, v1, v2, v0 done{valid_mask}
             s_endpgm"
        ),
    );
    let at = |addresses: [u32; 3]| queue.pick(addresses);
    let floats = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    // ES_STAGE_REAL, PRIMGEN_EN and passthrough without a message.
    let stages = at([0x600_2010, 0x600_2010, 0x400_0000]);
    let group_size = match at([0, 1, 1]) {
        0 => Stream::new().set(0x28a44, &[64 << 11 | 64]), // VGT_GS_ONCHIP_CNTL
        _ => Stream::new()
            .set(0x3096c, &[64 << 9 | 64]) // GE_CNTL
            .set(0x31118, &[RING >> 16, 3]), // SPI_ATTRIBUTE_RING
    };
    let corner = at([0x4_0040, 0x4_0040, 0x3_003f]);
    group_size
        .set(at([0x28b54, 0x28b54, 0x28a98]), &[stages]) // VGT_SHADER_STAGES_EN
        .set(0x30908, &[4]) // VGT_PRIMITIVE_TYPE
        .set(at([0x28a6c, 0x30998, 0x30998]), &[2]) // VGT_GS_OUT_PRIM_TYPE
        .set(0x30964, &[!0]) // GE_MAX_VTX_INDX
        .set(at([0x28708, 0x28708, 0x28648]), &[1, 4]) // SPI_SHADER_IDX_FORMAT, POS_FORMAT
        .set(at([0xb320, 0xb320, 0xb224]), &[VERTEX_SHADER >> 8]) // SPI_SHADER_PGM_LO_ES
        .set(0xb228, &[0xf0 << 12 | 2, 3 << 1, 0]) // RSRC1, RSRC2, and the base vertex
        .set(0x28810, &[1 << 24 | 1 << 19]) // PA_CL_CLIP_CNTL
        .set(at([0x28814, 0x28814, 0x2881c]), &[0]) // PA_SU_SC_MODE_CNTL
        .set(at([0x28818, 0x28818, 0x28814]), &[0x43f]) // PA_CL_VTE_CNTL
        .set(0x2843c, &floats(&[32.0, 32.0, 2.0, 2.0, 1.0, 0.0])) // PA_CL_VPORT
        .set(at([0x282d0, 0x282d0, 0x28454]), &floats(&[0.0, 1.0])) // PA_SC_VPORT_ZMIN, ZMAX
        .set(at([0x28030, 0x28030, 0x28180]), &[0, corner]) // PA_SC_SCREEN_SCISSOR
        .set(0x28204, &[0, corner, 0xffff]) // PA_SC_WINDOW_SCISSOR, CLIPRECT_RULE
        .set(0x28240, &[0, corner]) // PA_SC_GENERIC_SCISSOR
        .set(0x28230, &[0xaaaa_aaaa]) // PA_SC_EDGERULE
        .set(0x28be4, &[0x2d]) // PA_SU_VTX_CNTL
        .set(0x28c38, &[!0, !0]) // PA_SC_AA_MASK
        .set(0xb020, &[PIXEL_SHADER >> 8, 0, 0xf0 << 12, 2 << 1]) // SPI_SHADER_PGM_LO_PS to RSRC2
        .set(0xb030, &floats(&[1.0, 128.0 / 255.0])) // SPI_SHADER_USER_DATA_PS
        .set(at([0x286cc, 0x286cc, 0x2865c]), &[2, 2]) // SPI_PS_INPUT_ENA, ADDR
        .set(at([0x286d8, 0x286d8, 0x28640]), &[0]) // SPI_PS_IN_CONTROL
        .set(at([0x28714, 0x28714, 0x28654]), &[9]) // SPI_SHADER_COL_FORMAT
        .set(at([0x28238, 0x28238, 0x28850]), &[0xf, 0xf]) // CB_TARGET_MASK, SHADER_MASK
        .set(at([0x28808, 0x28808, 0x28858]), &[0xcc_0010]) // CB_COLOR_CONTROL
        .set(0x28c60, &[TARGET >> 8]) // CB_COLOR0_BASE
        .set(color_info(queue), &[rgba8(queue)])
        .set(at([0x28ec0, 0x28ec0, 0x28c78]), &[63 << at([14, 14, 16]) | 3]) // CB_COLOR0_ATTRIB2
}

/// The address of CB_COLOR0_INFO.
pub(crate) fn color_info(queue: &Queue) -> u32 {
    queue.pick([0x28c70, 0x28c70, 0x28ec0])
}

/// CB_COLOR0_INFO for 8_8_8_8 UNORM.
pub(crate) fn rgba8(queue: &Queue) -> u32 {
    1 << 15 | 10 << queue.pick([2, 0, 0])
}

impl Stream {
    pub(crate) fn draw_triangle(self) -> Self {
        self.packet(DRAW_INDEX_AUTO, &[3, 2])
    }
}
