//! Each hot path of the executor and the pipeline, in wave-instructions a second.

use std::num::NonZeroUsize;

use criterion::{Criterion, Throughput};
use quadwave::{Options, Scenario, Verdict};

/// The name and body of each loop, which runs 200 times.
/// v1 is the lane's byte offset, s[0:3] a buffer and s[4:5] its address.
const LOOPS: [(&str, &str); 8] = [
    ("float arithmetic", "v_fma_f32 v2, v2, 0.5, 1.0\nv_mul_f32 v3, v2, v2\nv_max_f32 v3, v3, v2"),
    ("integer arithmetic", "v_mad_u64_u32 v[2:3], null, v2, 33, 7\nv_xor_b32 v2, v2, v3"),
    ("operations with no fast path", "v_sin_f32 v2, v2\nv_cvt_f16_f32 v3, v2"),
    ("scalar arithmetic", "s_mul_i32 s9, s8, 3\ns_lshr_b32 s9, s9, 1\ns_xor_b32 s9, s9, s8"),
    ("global memory", "global_load_b32 v2, v1, s[4:5]\ns_waitcnt vmcnt(0)"),
    ("buffers", "buffer_load_b64 v[2:3], v1, s[0:3], 0 offen\ns_waitcnt vmcnt(0)"),
    ("scalar loads", "s_load_b128 s[12:15], s[4:5]\ns_waitcnt lgkmcnt(0)"),
    ("LDS and barriers", "ds_store_b32 v1, v2\ns_waitcnt lgkmcnt(0)\ns_barrier"),
];

const INTERPOLATE: &str = "
    s_mov_b32 m0, s12
    s_wqm_b32 exec_lo, exec_lo
    lds_param_load v2, attr0.x
    lds_param_load v3, attr0.y
    v_interp_p10_f32 v4, v2, v0, v2 wait_exp:0
    v_interp_p10_f32 v5, v3, v0, v3
    v_interp_p2_f32 v4, v2, v1, v4
    v_interp_p2_f32 v5, v3, v1, v5";

const SAMPLE: &str =
    "image_sample v[4:5], v[4:5], s[0:7], s[8:11] dmask:3 dim:SQ_RSRC_IMG_2D\ns_waitcnt vmcnt(0)";

const BLEND: &str =
    "blend: (color: (src: SrcAlpha, dst: One, op: Add), alpha: (src: One, dst: Zero, op: Add)),";

fn dispatch(body: &str) -> String {
    format!(
        r#"(shader: (lds_size: 256, code: "
                v_lshlrev_b32 v1, 2, v0
                v_mov_b32 v2, 1.0
                s_mov_b32 s8, 199
                turn: {body}
                s_sub_u32 s8, s8, 1
                s_cbranch_scc0 turn
                s_endpgm"),
            resources: {{"data": Buffer(size: 512)}},
            sgprs: {{0: Descriptor("data"), 4: Address("data")}},
            launch: Dispatch(groups: (128, 1, 1), group_size: (64, 1, 1)))"#
    )
}

/// A square of `cells` by `cells` cells, each half covered by a triangle.
fn draw(cells: u16, work: &str, state: &str, format: &str) -> String {
    let corner = |x: u16, y: u16| {
        let [x, y] = [x, y].map(|cell| 2.0 * f32::from(cell) / f32::from(cells) - 1.0);
        format!("(position: ({x}, {y}, 0, 1), attributes: [({x}, {y}, 0, 1)]),")
    };
    let triangle = |(x, y)| corner(x, y) + &corner(x + 1, y) + &corner(x, y + 1);
    let vertices: String =
        (0..cells * cells).map(|cell| triangle((cell % cells, cell / cells))).collect();
    format!(
        r#"(shader: (inputs: [PerspCenter], code: "{INTERPOLATE}\n{work}\nexp mrt0 v4, v5, v4, v5 done\ns_endpgm"),
            resources: {{"image": Image(format: {format}, size: (512, 512), levels: 4), "sampler": Sampler(filter: Linear, mip_filter: Linear)}},
            sgprs: {{0: Descriptor("image"), 8: Descriptor("sampler"), 12: PrimMask}},
            launch: Draw(size: (384, 384), {state} vertices: [{vertices}]))"#
    )
}

fn main() {
    let draws = [
        ("interpolation", draw(1, "", "", "Rgba8Unorm")),
        ("small triangles", draw(64, "", "", "Rgba8Unorm")),
        ("blending", draw(1, "", BLEND, "Rgba8Unorm")),
        ("samples by rows", draw(1, SAMPLE, "", "Rgba8Unorm")),
        ("samples by lanes", draw(1, SAMPLE, "", "Rgba32Float")),
    ];
    let (mut criterion, mut options) =
        (Criterion::default().configure_from_args(), Options::default());
    options.threads = NonZeroUsize::new(1);
    for (name, text) in LOOPS.map(|(name, body)| (name, dispatch(body))).into_iter().chain(draws) {
        let (scenario, mut group) =
            (Scenario::parse(&text, &options).unwrap(), criterion.benchmark_group(name));
        let run = scenario.run().unwrap();
        assert_eq!(run.report().verdict(), Verdict::Pass, "{name}: {}", run.report());
        group.throughput(Throughput::Elements(run.statistics().instructions));
        group.bench_function("run", |bencher| bencher.iter(|| scenario.run()));
        group.bench_function("check", |bencher| bencher.iter(|| scenario.check()));
    }
    criterion.final_summary();
}
