//! Hull groups, the rings, and evaluation shaders.

use quadwave_isa::{GFX1100, WaveSize};
use quadwave_pipeline::*;

use crate::gpu::*;
use crate::vertex_groups::stages;

/// Each control point stores s12 as all six factors of its patch, at s[8:9]. It also stores its
/// patch's ID plus one to the off-chip ring, at s[10:11].
const HULL: &str = "
    ALL_LANES
    v_mbcnt_lo_u32_b32 v20, -1, 0
    v_mbcnt_hi_u32_b32 v20, -1, v20
    s_bfe_u32 s23, s3, 0x80008
    v_cmpx_gt_u32 s23, v20
    v_and_b32 v21, 0xff, v1
    v_mad_u32_u24 v22, v21, 24, s4
    v_mov_b32 v24, s12
    v_mov_b32 v25, s12
    v_mov_b32 v26, s12
    global_store_dwordx3 v22, v[24:26], s[8:9]
    global_store_dwordx3 v22, v[24:26], s[8:9] offset:12
    v_mad_u32_u24 v22, v21, 4, s2
    v_add_nc_u32 v24, 1, v0
    global_store_dword v22, v24, s[10:11]";

/// Spreads each patch over the target. A vertex lands outside it unless the off-chip ring, at
/// s[10:11], has its patch's ID.
fn evaluation(first_vgpr: u32) -> String {
    let [u, v, place, id] = [0, 1, 2, 3].map(|n| format!("v{}", first_vgpr + n));
    format!(
        "{NUMBER_LANES}
         {ALLOCATE}
         v_cmpx_gt_u32 s23, v20
         exp prim v0, off, off, off done
         ALL_LANES
         v_cmpx_gt_u32 s22, v20
         v_mad_u32_u24 v22, {place}, 4, s4
         global_load_dword v27, v22, s[10:11]
         v_sub_nc_u32 v27, v27, {id}
         v_cvt_f32_i32 v27, v27
         v_fma_f32 v24, {u}, 2.0, -1.0
         v_fma_f32 v25, {v}, 2.0, -1.0
         v_mov_b32 v26, 0.5
         exp pos0 v24, v25, v26, v27 done
         s_endpgm"
    )
}

/// A draw of quads that adds one to each pixel for each patch. `more` ends the hull shader.
fn quads(gpu: &mut Gpu, patches: u32, factor: f32, more: &str) -> Draw {
    let (factor_ring, offchip) = (gpu.map(&[0u8; 1024]), gpu.map(&[0u8; 3 * 4096]));
    let words = [factor_ring as u32, 0, offchip as u32, 0, factor.to_bits()];
    let tessellation = Tessellation {
        hull: gpu.shader(&format!("{HULL}\n{more}\ns_endpgm"), 8, &words),
        input_points: 4,
        output_points: 10,
        group_patches: 7,
        factor_ring,
        factor_ring_size: 1024,
        offchip_buffers: 3,
        offchip_buffer_size: 4096,
        tessellator: Tessellator {
            domain: Domain::Quads,
            spacing: Spacing::FractionalOdd,
            output: TessellatorOutput::Clockwise,
        },
    };
    let first_vgpr = if gpu.target.chip().ngg_always_packs_primitive { 3 } else { 5 };
    let shader = VertexShader::new(gpu.shader(&evaluation(first_vgpr), 8, &words));
    let mut draw = gpu.draw(Topology::PatchList, &[Record::default()]);
    *vertex_state(&mut draw) = VertexShader { tessellation: Some(tessellation), ..shader };
    // Three vertices are left over.
    input_state(&mut draw).count = 4 * patches + 3;
    read(&mut draw, AttributeSource::Constant([1.0; 4]));
    accumulate(&mut draw);
    draw
}

#[test]
fn each_patch_covers_its_domain_once_while_the_rings_are_reused() {
    for mut gpu in Gpu::all() {
        let draw = quads(&mut gpu, 30, 2.5, "");
        assert_eq!(gpu.render(&draw), ["uuuuuuuu"; 8], "{}", gpu.target);
        let totals = gpu.run(&draw).geometry;
        assert_eq!((totals.vertex_invocations, totals.patches), (120, 30));
        assert_eq!(totals.clipper_invocations, 30 * 18);
        let mut waves = stages(&gpu, Job::Draw(draw.into()));
        waves.dedup();
        assert_eq!(waves, [Stage::Hull, Stage::Domain, Stage::Hull, Stage::Domain, Stage::Pixel]);
    }
}

#[test]
fn a_draw_of_several_meshes_is_the_same_on_any_number_of_threads() {
    let mut gpu = Gpu::new();
    let draw = quads(&mut gpu, 9, 64.0, "");
    let totals = gpu.run_on(1, &draw);
    assert_eq!(totals.geometry.clipper_invocations, 9 * 2 * 63 * 63);
    assert_eq!(gpu.picture(target(&draw)), ["99999999"; 8]);
    assert_eq!(gpu.run_on(3, &draw), totals);
}

#[test]
fn a_message_gives_every_factor_of_its_group() {
    for (m0, triangles) in [(0, 0), (1, 2)] {
        let mut gpu = Gpu::of(&GFX1100, WaveSize::W64);
        let message = format!("s_mov_b32 m0, {m0}\ns_sendmsg sendmsg(MSG_HS_TESSFACTOR)");
        let draw = quads(&mut gpu, 1, 9.0, &message);
        assert_eq!(gpu.run(&draw).geometry.clipper_invocations, triangles);
    }
}
