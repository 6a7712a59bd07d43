//! Jobs that cannot finish say where and why.

use std::sync::atomic::AtomicBool;

use quadwave_pipeline::*;

use crate::gpu::*;

type Damage = fn(&mut Draw);

fn error_of(gpu: &Gpu, draw: Draw) -> Error {
    gpu.try_run(Job::Draw(draw.into())).unwrap_err()
}

fn triangle(gpu: &mut Gpu) -> Draw {
    gpu.draw(Topology::TriangleList, &everywhere())
}

#[test]
fn a_fault_names_the_stage_wave_address_and_pixel() {
    let mut gpu = Gpu::new();
    let mut draw = triangle(&mut gpu);
    let code = "v_mov_b32 v2, 0\nv_mov_b32 v3, 0\nglobal_load_b32 v2, v[2:3], off\ns_endpgm";
    pixel_state(&mut draw).shader = gpu.shader(code, 0, &[]);
    let address = pixel_state(&mut draw).shader.code.entry + 8;
    let expected = format!(
        "pixel wave 1 stopped at `global_load_b32`, address {address:#x}: \
         memory fault in lane 0 (pixel 0,0): "
    );
    let message = error_of(&gpu, draw).to_string();
    assert!(message.starts_with(&expected), "{message}");
}

#[test]
fn a_vertex_shader_that_hangs_or_breaks_the_protocol_stops_the_draw() {
    let allocate = |m0: u32| format!("s_mov_b32 m0, {m0}\ns_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n");
    for (code, cause) in [
        ("s_branch -1".to_owned(), "instruction budget"),
        ("s_trap 2".to_owned(), "traps are not supported"),
        (String::new(), "without sending GS_ALLOC_REQ"),
        (allocate(0x1100), "256 vertices and 1 primitives, but the group has 64 lanes"),
        (allocate(0x1003), "primitive 0 of its group has no export"),
        (allocate(0x1003) + "exp prim v0, off, off, off done", "vertex 0, which has no position"),
    ] {
        let mut gpu = Gpu::new();
        let mut draw = triangle(&mut gpu);
        vertex_state(&mut draw).shader = gpu.shader(&(code + "\ns_endpgm"), 0, &[]);
        let message = error_of(&gpu, draw).to_string();
        assert!(message.starts_with("vertex wave 0 stopped at `"), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn unmapped_code_indices_and_targets_are_faults() {
    const UNMAPPED: u64 = 0x7000_0000;
    let damages: [(Damage, &str); 3] = [
        (|draw| vertex_state(draw).shader.code.entry = UNMAPPED, "cannot load the vertex shader"),
        (|draw| color_state(draw).view.surface.address = UNMAPPED, "cannot use the target at"),
        (
            |draw| {
                let buffer =
                    IndexBuffer { address: UNMAPPED, index_size: 2, length: 3, restart: None };
                input_state(draw).indices = Some(buffer);
            },
            "cannot read index 0",
        ),
    ];
    for (damage, start) in damages {
        let mut gpu = Gpu::new();
        let mut draw = triangle(&mut gpu);
        damage(&mut draw);
        let error = error_of(&gpu, draw);
        assert!(matches!(&error, Error::Fault(message) if message.starts_with(start)), "{error}");
    }
}

#[test]
fn impossible_state_is_refused() {
    let damages: [Damage; 7] = [
        |draw| draw.raster.viewports.clear(),
        |draw| draw.raster.subpixel_bits = 40,
        |draw| color_state(draw).view.level = 40,
        |draw| color_state(draw).export = 8,
        |draw| vertex_state(draw).group_vertices = 2,
        |draw| vertex_state(draw).attribute_ring.as_mut().unwrap().size = 512,
        |draw| read(draw, AttributeSource::Flat(32)),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let mut gpu = Gpu::new();
        let mut draw = triangle(&mut gpu);
        damage(&mut draw);
        assert!(matches!(error_of(&gpu, draw), Error::Invalid(_)), "damage {index}");
    }
}

#[test]
fn extreme_viewports_and_sizes_do_not_overflow() {
    let extremes = [0.0, 1e-30, -1e30, f32::MAX, f32::INFINITY, f32::NAN];
    let mut gpu = Gpu::new();
    let corners = [at(-1e30, 1.0), at(3.0, 1e9).w(1e-20), at(1e6, -1e6), at(4.0, 4.0).w(-1.0)];
    for topology in [Topology::PointList, Topology::LineLoop, Topology::RectList, Topology::Polygon]
    {
        let mut draw = gpu.draw(topology, &corners);
        for (index, value) in extremes.into_iter().cycle().take(24).enumerate() {
            let mut raster = Raster::new(Viewport::spanning((SIZE, SIZE)));
            match index / extremes.len() {
                0 => raster.viewports[0].scale = [value; 3],
                1 => raster.viewports[0].offset = [value; 3],
                2 => (raster.lines.width, raster.points.size) = (value, [value; 2]),
                _ => (raster.lines.width, raster.clip.disabled) = (value, true),
            }
            draw.raster = raster;
            assert!(gpu.run(&draw).passed_samples <= 4 * 64);
        }
    }
}

#[test]
fn a_cancelled_draw_ends_at_once() {
    let mut gpu = Gpu::new();
    let mut draw = triangle(&mut gpu);
    input_state(&mut draw).instances = u32::MAX;
    let cancel = AtomicBool::new(true);
    let runner = Runner { cancel: Some(&cancel), ..Runner::new(&gpu.programs) };
    let result = runner.run(&[Job::Draw(draw.into())], &gpu.memory, None);
    assert!(matches!(result, Err(Error::Cancelled)));
}
