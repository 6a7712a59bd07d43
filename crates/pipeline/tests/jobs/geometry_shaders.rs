//! Geometry shaders, merged with the vertex shader before them.

use quadwave_pipeline::*;

use crate::gpu::*;
use crate::vertex_groups::stages;

pub(crate) const POINTS: GeometryShader = GeometryShader {
    output: PrimitiveType::Point,
    max_vertices: 1,
    instances: 1,
    group_per_instance: false,
};

/// Passes vertex IDs through LDS. Each primitive's lane then stores those of its six vertices, at
/// a place that its ID and its invocation give. s10 is the number of invocations.
fn storing_inputs(gpu: &mut Gpu, output: u64, state: GeometryShader) -> VertexShader {
    let is_packed = gpu.target.chip().ngg_always_packs_primitive;
    let read = |n: usize| {
        let (vgpr, shift) =
            if is_packed { (n / 3 * 2, n % 3 * 9) } else { ([0, 1, 4][n / 2], n % 2 * 16) };
        format!(
            "v_bfe_u32 v30, v{vgpr}, {shift}, 8
             v_lshlrev_b32 v30, 2, v30
             ds_read_b32 v30, v30
             global_store_dword v22, v30, s[8:9] offset:{}\n",
            4 * n
        )
    };
    let invocation = if is_packed { "v0, 27" } else { "v3, 0" };
    let text = format!(
        "{NUMBER_LANES}
         v_lshlrev_b32 v22, 2, v21
         ds_write_b32 v22, VERTEX
         BARRIER
         v_cmpx_gt_u32 s23, v20
         v_bfe_u32 v22, {invocation}, 5
         v_mad_u32_u24 v22, PRIMITIVE, s10, v22
         v_mul_u32_u24 v22, 24, v22
         {}
         s_endpgm",
        (0..6).map(read).collect::<String>()
    );
    let shader = gpu.shader(&text, 8, &[output as u32, 0, state.instances]);
    let shader = VertexShader::new(Shader { lds_size: 1024, ..shader });
    VertexShader { geometry_shader: Some(state), group_primitives: 40, ..shader }
}

#[test]
fn a_strip_with_adjacency_has_its_neighbours_in_the_specified_order() {
    for mut gpu in Gpu::all() {
        let output = gpu.map(&[0u32; 18]);
        let shader = storing_inputs(&mut gpu, output, POINTS);
        // The eleventh vertex completes nothing.
        let mut draw = gpu.discarded(Topology::TriangleStripAdjacency, 11, shader);
        for (is_last, middle) in [(false, [2, 5, 6, 8, 4, 0]), (true, [4, 0, 2, 5, 6, 8])] {
            draw.raster.provoking_vertex_is_last = is_last;
            let totals = gpu.run(&draw).geometry;
            let expected = [[0, 1, 2, 6, 4, 3], middle, [4, 2, 6, 9, 8, 7]].concat();
            assert_eq!(gpu.words(output, 18), expected, "{}", gpu.target);
            assert_eq!((totals.input_vertices, totals.input_primitives), (11, 3));
            assert_eq!((totals.vertex_invocations, totals.geometry_invocations), (10, 3));
        }
    }
}

#[test]
fn instances_share_a_group_or_have_one_each() {
    for (mut gpu, group_per_instance) in
        [false, true].into_iter().flat_map(|each| Gpu::all().map(move |gpu| (gpu, each)))
    {
        let output = gpu.map(&[!0u32; 50 * 3 * 6]);
        let state = GeometryShader { instances: 3, group_per_instance, ..POINTS };
        let shader = storing_inputs(&mut gpu, output, state);
        let draw = gpu.discarded(Topology::LineStripAdjacency, 53, shader);
        let totals = gpu.run(&draw).geometry;
        for (run, ids) in (0..).zip(gpu.words(output, 50 * 3 * 6).chunks(6)) {
            assert_eq!(ids[..4], [0, 1, 2, 3].map(|corner| run / 3 + corner), "{}", gpu.target);
        }
        assert_eq!(totals.geometry_invocations, 150);
        assert_eq!(totals.ngg_groups, if group_per_instance { 6 } else { 2 });
    }
}

#[test]
fn a_group_has_a_lane_for_each_vertex_that_it_may_emit() {
    // Lane n exports a point on pixel n. Those of the third column are null.
    let text = format!(
        "{NUMBER_LANES}
         {ALLOCATE}
         v_cmpx_gt_u32 s24, v21
         v_and_b32 v24, 7, v21
         v_lshrrev_b32 v25, 3, v21
         v_cmp_eq_u32 MASK, 2, v24
         v_cndmask_b32_e64 v0, 0, 1, MASK
         v_lshl_or_b32 v0, v0, 31, v21
         v_cvt_f32_u32 v24, v24
         v_cvt_f32_u32 v25, v25
         v_mov_b32 v26, 0x3e800000
         v_fmaak_f32 v24, v24, v26, 0xbf600000
         v_fmaak_f32 v25, v25, v26, 0xbf600000
         v_mov_b32 v27, 1.0
         exp prim v0, off, off, off done
         exp pos0 v24, v25, v26, v27 done
         s_endpgm"
    );
    for mut gpu in Gpu::all() {
        let lanes = gpu.target.wave_size.lanes();
        let shader =
            gpu.shader(&text.replace("MASK", if lanes == 32 { "vcc_lo" } else { "vcc" }), 8, &[]);
        let mut draw = gpu.draw(Topology::TriangleList, &[Record::default(); 6]);
        let state = GeometryShader { max_vertices: 20, ..POINTS };
        *vertex_state(&mut draw) = VertexShader {
            geometry_shader: Some(state),
            group_primitives: 12,
            ..VertexShader::new(shader)
        };
        read(&mut draw, AttributeSource::Constant([1.0; 4]));
        assert_eq!(gpu.render(&draw), rows(&"11.11111 ".repeat(5)), "{}", gpu.target);
        assert_eq!(gpu.run(&draw).geometry.geometry_primitives, 35);
        let waves = stages(&gpu, Job::Draw(draw.into()));
        assert_eq!(
            waves.partition_point(|&stage| stage == Stage::Geometry),
            40usize.div_ceil(lanes)
        );
    }
}

#[test]
fn a_group_that_cannot_hold_its_outputs_is_refused() {
    let mut gpu = Gpu::new();
    let shader = storing_inputs(&mut gpu, 0, GeometryShader { max_vertices: 7, ..POINTS });
    let draw = gpu.discarded(Topology::PointList, 1, shader);
    let error = gpu.try_run(Job::Draw(draw.into())).unwrap_err();
    assert_eq!(error.to_string(), "a geometry group cannot have 40 lanes of 7 vertices each");
}
