//! Transform feedback: the ordered operations of NGG, and the counters of the legacy stages.

use quadwave_device::BufferDescriptor;
use quadwave_isa::{GFX1030, GFX1100, GFX1200, WaveSize};
use quadwave_pipeline::*;

use crate::geometry_shaders::POINTS;
use crate::gpu::*;

/// A draw of 300 groups with one point each. `reserve` leaves the offset of four bytes in v25, and
/// the point's vertex ID is stored there.
fn ordered_draw(gpu: &mut Gpu, reserve: &str, words: &[u32]) -> Draw {
    let text = format!("{reserve}\nglobal_store_dword v25, VERTEX, s[8:9]\ns_endpgm");
    let shader =
        VertexShader { group_primitives: 1, ..VertexShader::new(gpu.shader(&text, 8, words)) };
    gpu.discarded(Topology::PointList, 300, shader)
}

#[test]
fn gfx11_groups_take_their_offsets_in_order() {
    let reserve = "
        v_mov_b32 v20, 0
        v_mov_b32 v21, 4
        s_and_b32 m0, s2, 0xfff
        ds_ordered_count v22, v20 gds
        ds_add_gs_reg_rtn v[25:26], v21 offset:8 gds
        ds_ordered_count v22, v20 offset:768 gds
        s_movk_i32 m0, 0x100
        ds_add_u32 v21, v21 offset:16 gds";
    for threads in [1, 3] {
        let mut gpu = Gpu::of(&GFX1100, WaveSize::W32);
        let output = gpu.map(&[0u32; 302]);
        let mut draw = ordered_draw(&mut gpu, reserve, &[output as u32, 0]);
        vertex_state(&mut draw).streamout_registers[2] = 8;
        let totals = gpu.run_on(threads, &draw).geometry;
        assert_eq!(gpu.words(output + 8, 300), Vec::from_iter(0..300));
        assert_eq!((totals.streamout_advance, totals.gds[5]), ([0, 0, 1200, 0], 1200));
    }
}

#[test]
fn gfx12_adds_only_for_the_ordered_id_that_is_due() {
    // The second attempt finds the next ID, and must change nothing.
    let reserve = "
        v_mov_b32 v20, 0
        v_and_b32_e64 v22, s2, 0xfff
        v_mov_b32 v23, 4
        global_atomic_ordered_add_b64 v[24:25], v20, v[22:23], s[10:11] th:TH_ATOMIC_RETURN
        global_atomic_ordered_add_b64 v[26:27], v20, v[22:23], s[10:11] th:TH_ATOMIC_RETURN";
    for threads in [1, 3] {
        let mut gpu = Gpu::of(&GFX1200, WaveSize::W32);
        let (output, state) = (gpu.map(&[0u32; 300]), gpu.map(&[4000u32, 0]));
        let mut draw = ordered_draw(&mut gpu, reserve, &[output as u32, 0, state as u32, 0]);
        vertex_state(&mut draw).first_ordered_id = 4000;
        gpu.run_on(threads, &draw);
        assert_eq!(gpu.words(output, 300), Vec::from_iter(0..300));
        assert_eq!(gpu.words(state, 2), [4300 - 4096, 1200]);
    }
}

#[test]
fn geometry_waves_all_load_their_offsets_before_one_reuses_that_lds() {
    let text = format!(
        "{NUMBER_LANES}
         v_mov_b32 v22, 0
         ds_add_gs_reg_rtn v[25:26], v22 gds
         v_mov_b32 v25, 7
         ds_write_b32 v22, v25
         BARRIER
         ds_read_b32 v23, v22
         ds_write_b32 v22, v22
         v_lshlrev_b32 v21, 2, v21
         global_store_dword v21, v23, s[8:9]
         s_endpgm"
    );
    let mut gpu = Gpu::of(&GFX1100, WaveSize::W32);
    let output = gpu.map(&[0u32; 96]);
    let shader = Shader { lds_size: 1024, ..gpu.shader(&text, 8, &[output as u32, 0]) };
    let shader = VertexShader { geometry_shader: Some(POINTS), ..VertexShader::new(shader) };
    let draw = gpu.discarded(Topology::PointList, 96, shader);
    gpu.run(&draw);
    assert_eq!(gpu.words(output, 96), [7; 96]);
}

/// Stores v0 for the vertices that the VS stage is told to, to the buffer at s[0:1]. The system
/// SGPRs begin at s4.
const STORE_VERTICES: &str = "
    v_mbcnt_lo_u32_b32 v20, -1, 0
    v_mbcnt_hi_u32_b32 v20, -1, v20
    s_bfe_u32 s10, s4, 0x70010
    v_cmpx_gt_u32 s10, v20
    v_add3_u32 v20, v20, s5, s6
    v_lshlrev_b32 v20, 2, v20
    global_store_dword v20, v0, s[0:1]
    s_endpgm";

/// One stream with buffer 1, which has `size` words of which two are taken.
fn legacy(stream: usize, size: u32, copy: Option<CopyShader>) -> Legacy {
    let mut streamout = Streamout::default();
    streamout.streams[stream] = Some(0b10);
    streamout.buffers[1] = StreamoutBuffer { offset: 2, size, stride: 1 };
    let buffer_offsets = [false, true, false, false];
    let sgprs =
        LegacySgprs { user_sgprs: 4, streamout: true, buffer_offsets, ..Default::default() };
    Legacy { sgprs, copy, streamout, primitive_ids: false }
}

#[test]
fn the_vs_stage_stores_whole_primitives_until_a_buffer_is_full() {
    for wave_size in [WaveSize::W32, WaveSize::W64] {
        let mut gpu = Gpu::of(&GFX1030, wave_size);
        let output = gpu.map(&[0u32; 200]);
        let shader = VertexShader::new(gpu.shader(STORE_VERTICES, 0, &[output as u32, 0]));
        let shader = VertexShader { legacy: Some(legacy(0, 2 + 101, None)), ..shader };
        let draw = gpu.discarded(Topology::LineStrip, 81, shader);
        let totals = gpu.run(&draw).geometry;
        let stored = (0..50).flat_map(|line| [line, line + 1]).chain([0]);
        assert_eq!(gpu.words(output + 8, 101), Vec::from_iter(stored));
        assert_eq!(totals.streams[0], StreamTotals { generated: 80, written: 50 });
        assert_eq!(totals.streamout_advance, [0, 100, 0, 0]);
    }
}

#[test]
fn a_copy_shader_gets_each_vertex_of_a_stream_from_the_ring() {
    let mut gpu = Gpu::of(&GFX1030, WaveSize::W64);
    // A lane has three words for stream 0, and five for stream 1. The ring holds two groups.
    let (stream_ends, ring_size) = ([3, 8, 8, 8], 2 * 2 * 64 * 32);
    let (ring, output) = (gpu.map(&[0u8; 2 * 2 * 64 * 32]), gpu.map(&[0u32; 1202]));
    let mut second_stream = BufferDescriptor::structured(&GFX1030, ring + 64 * 12, 20, 1 << 20);
    (second_stream.swizzle, second_stream.index_stride) = (Some(4), 16);
    let emit = |n: u32| {
        format!(
            "v_mad_u32_u24 v22, PRIMITIVE, 10, {n}
             buffer_store_dword v22, v20, s[8:11], s2 idxen offset:{}
             s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)\n",
            4 * n
        )
    };
    // A strip of two triangles, and a vertex that completes none.
    let strip = (0..4).map(emit).collect::<String>();
    let text = format!(
        "{NUMBER_LANES}
         v_cmpx_gt_u32 s23, v20
         {strip}
         s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 1)
         {}
         s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
         s_endpgm",
        emit(4)
    );
    let fetch =
        format!("v_lshlrev_b32 v0, 2, v0\nglobal_load_dword v0, v0, s[2:3]{STORE_VERTICES}");
    let copy = gpu.shader(&fetch, 0, &[output as u32, 0, ring as u32, 0]);
    let shader = VertexShader {
        geometry_shader: Some(GeometryShader {
            output: PrimitiveType::Triangle,
            max_vertices: 5,
            instances: 1,
            group_per_instance: false,
        }),
        legacy: Some(legacy(1, 1202, Some(CopyShader { shader: copy, ring_size, stream_ends }))),
        group_primitives: 70,
        ..VertexShader::new(gpu.shader(&text, 8, &second_stream.encode().unwrap()))
    };
    let draw = gpu.discarded(Topology::PointList, 200, shader);
    let totals = gpu.run_on(3, &draw).geometry;
    let stored = (0..200).flat_map(|id| [0, 1, 2, 1, 3, 2].map(|vertex| 10 * id + vertex));
    assert_eq!(gpu.words(output + 8, 1200), Vec::from_iter(stored));
    assert_eq!((totals.geometry_primitives, totals.streams[1].written), (400, 400));
}
