//! The vertex stage, on every chip and in both wave sizes.

use std::sync::Mutex;

use quadwave_device::Compare;
use quadwave_pipeline::*;
use quadwave_wave::{Observer, Wave};

use crate::gpu::*;

/// A triangle on each pixel, row by row, whose red is its column plus one.
fn mosaic() -> Vec<Record> {
    let corners = |index: u32| {
        let (x, y) = ((index % SIZE) as f32, (index / SIZE) as f32);
        [at(x, y), at(x, y + 1.25), at(x + 1.25, y)].map(|corner| corner.red(x + 1.0))
    };
    (0..SIZE * SIZE).flat_map(corners).collect()
}

#[test]
fn groups_of_any_size_draw_the_same() {
    for mut gpu in Gpu::all() {
        let lanes = gpu.target.wave_size.lanes() as u64;
        let mut draw = gpu.draw(Topology::TriangleList, &mosaic());
        let pixel_waves = 64 * 4 / lanes;
        for (vertices, vertex_waves) in
            [(3, 64), (96, 2 * 96u64.div_ceil(lanes)), (256, 192 / lanes)]
        {
            vertex_state(&mut draw).group_vertices = vertices;
            assert_eq!(gpu.render(&draw), ["12345678"; 8], "{} with {vertices}", gpu.target);
            assert_eq!(gpu.run(&draw).waves, vertex_waves + pixel_waves);
        }
    }
}

/// Each vertex writes its flag to LDS. After a barrier, each primitive reads those of its three.
const CULL: &str = "
    v_lshlrev_b32 v22, 2, v21
    ds_write_b32 v22, v31
    ALL_LANES
    BARRIER
    UNPACK
    v_lshlrev_b32 v47, 2, v44
    v_lshlrev_b32 v48, 2, v45
    v_lshlrev_b32 v49, 2, v46
    ds_read_b32 v47, v47
    ds_read_b32 v48, v48
    ds_read_b32 v49, v49
    v_and_b32 v47, v47, v48
    v_and_b32 v47, v47, v49
    v_lshl_or_b32 v0, v45, STRIDE, v44
    v_lshl_or_b32 v0, v46, 2*STRIDE, v0
    v_lshl_or_b32 v0, v47, 31, v0";

#[test]
fn a_shader_culls_through_lds_across_waves() {
    let mut records = mosaic();
    for (index, record) in records.iter_mut().enumerate() {
        // Odd triangles are wholly outside, and the others have one vertex outside.
        record.is_outside = u32::from(index / 3 % 2 == 1 || index % 3 == 0);
    }
    for mut gpu in Gpu::all() {
        let chip = gpu.target.chip();
        let unpack = match chip.ngg_always_packs_primitive {
            true => "v_bfe_u32 v44, v0, 0, 8\nv_bfe_u32 v45, v0, 9, 8\nv_bfe_u32 v46, v0, 18, 8",
            false => {
                "v_bfe_u32 v44, v0, 0, 16\nv_bfe_u32 v45, v0, 16, 16\nv_bfe_u32 v46, v1, 0, 16"
            }
        };
        let cull =
            CULL.replace("UNPACK", unpack).replace("STRIDE", &chip.ngg_index_stride.to_string());
        let mut draw = gpu.draw(Topology::TriangleList, &records);
        let shader = vertex_state(&mut draw);
        *shader = gpu.vertex_shader(&records, &cull);
        (shader.passthrough, shader.group_vertices, shader.shader.lds_size) = (false, 256, 1024);
        assert_eq!(gpu.render(&draw), ["1.3.5.7."; 8], "{}", gpu.target);
    }
}

#[test]
fn instances_and_primitives_have_their_ids() {
    for mut gpu in Gpu::all() {
        let mut draw = gpu.draw(Topology::TriangleList, &mosaic());
        (input_state(&mut draw).count, input_state(&mut draw).instances) = (24, 8);
        vertex_state(&mut draw).shader.sgprs.push((10, Sgpr::Word(24)));
        read(&mut draw, AttributeSource::Flat(1));
        gpu.run(&draw);
        assert_eq!(gpu.color(target(&draw), 5, 6)[..2], [15.0, 6.0], "{}", gpu.target);
        read(&mut draw, AttributeSource::PerPrimitive(1));
        gpu.run(&draw);
        assert_eq!(gpu.color(target(&draw), 5, 6)[2], 5.0, "{}", gpu.target);
    }
}

#[test]
fn a_recurring_vertex_is_shaded_once_unless_reuse_is_off() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleStrip, &[at(0.0, 0.0); 10]);
    assert_eq!(gpu.run(&draw).covered_lanes, 10);
    vertex_state(&mut draw).reuse_vertices = false;
    assert_eq!(gpu.run(&draw).covered_lanes, 24);
}

#[test]
fn prologs_and_epilogs_are_joined_by_jumps() {
    for mut gpu in Gpu::all() {
        let mut draw = gpu.draw(Topology::TriangleList, &mosaic());
        let prolog = gpu.shader("v_add_nc_u32 VERTEX, 24, VERTEX\ns_setpc_b64 s[16:17]", 0, &[]);
        let main = &mut vertex_state(&mut draw).shader;
        main.sgprs.extend([(16, Sgpr::Word(main.code.entry as u32)), (17, Sgpr::Word(0))]);
        main.code = prolog.code;
        input_state(&mut draw).count = 24;

        let epilog = gpu.shader("exp mrt0 v13, v13, v13, v13 done\ns_endpgm", 0, &[]).code.entry;
        let mut pixel = gpu.pixel_shader("v_add_f32 v13, 1.0, v10\ns_setpc_b64 s[2:3]");
        pixel.shader.sgprs.extend([(2, Sgpr::Word(epilog as u32)), (3, Sgpr::Word(0))]);
        draw.pixel = Some(pixel);
        assert_eq!(gpu.render(&draw), rows("........ 23456789"), "{}", gpu.target);
    }
}

#[test]
fn a_long_draw_keeps_its_order_on_any_number_of_threads() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(0.5, 0.5)]);
    input_state(&mut draw).instances = 40_000;
    read(&mut draw, AttributeSource::Flat(1));
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        gpu.clear(target(&draw), [0.0; 4]);
        assert_eq!(pool.install(|| gpu.run(&draw)).passed_samples, 40_000);
        assert_eq!(gpu.color(target(&draw), 0, 0)[1], 39_999.0);
    }
}

/// Reports the number and stage of each wave.
#[derive(Default)]
pub(crate) struct Roll(Vec<(u64, Stage)>);

impl Observer for Roll {}

impl Watcher for Roll {
    type Report = Vec<(u64, Stage)>;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.0.push((start.number, start.stage));
    }

    fn report(&mut self) -> Option<Self::Report> {
        Some(std::mem::take(&mut self.0))
    }
}

/// The stage of each wave of a job, after checking that they are numbered from zero without a gap.
pub(crate) fn stages(gpu: &Gpu, job: Job) -> Vec<Stage> {
    let waves = Mutex::new(Vec::new());
    let watch =
        Watch::new(Selection::All, Roll::default, |more| waves.lock().unwrap().extend(more));
    let outcome = Runner::new(&gpu.programs).run(&[job], &gpu.memory, Some(watch)).unwrap();
    let (numbers, stages): (Vec<_>, _) = waves.into_inner().unwrap().into_iter().unzip();
    assert_eq!(numbers, Vec::from_iter(0..outcome.totals.waves));
    stages
}

#[test]
fn waves_are_numbered_through_both_stages_and_after_early_tests() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleList, &[everywhere(); 3].concat());
    let [vertex, pixel] = [Stage::Vertex, Stage::Pixel];
    assert_eq!(stages(&gpu, Job::Draw(draw.clone().into())), [vertex, pixel, pixel, pixel]);

    let view = gpu.surface(quadwave_device::Format::R32_FLOAT, 1);
    let depth = DepthTarget { view, compare: Compare::Greater, write: true, bounds: None };
    (draw.targets.depth, draw.targets.early_tests) = (Some(depth), true);
    assert_eq!(stages(&gpu, Job::Draw(draw.into())), [vertex, pixel]);
}
