//! Mask-heavy work in both wave sizes, in wave-instructions a second, plain and under each observer.

use std::num::NonZeroUsize;

use criterion::{Criterion, Throughput};
use quadwave::{Options, Scenario, Verdict};

/// The name and body of each loop, which runs 64 times in whole quad mode on v2 and v3. The empty
/// body stands for a shader that only exports two sources. `scenario` fills in the capitals and `_bW`.
const BODIES: [(&str, &str); 5] = [
    (
        "mode flips",
        "s_and_saveexec_bW FIRST, LIVE
         v_add_f32 v4, v2, v3
         s_mov_bW EXEC, FIRST
         v_mul_f32 v2, 0.5, v2
         s_or_saveexec_bW FIRST, -1
         v_mov_b32 v5, 0
         s_mov_bW EXEC, FIRST",
    ),
    (
        "nested divergence",
        "v_cmp_gt_f32 VCC, v2, v3
         s_and_saveexec_bW FIRST, VCC
         v_cmp_gt_f32 VCC, 64.0, v2
         s_and_saveexec_bW SECOND, VCC
         v_add_f32 v3, 4.0, v3
         s_xor_bW EXEC, EXEC, SECOND
         v_mul_f32 v2, 0.5, v2
         s_or_bW EXEC, EXEC, FIRST
         v_add_f32 v2, 1.0, v2",
    ),
    (
        "demote loop",
        "v_add_f32 v2, -1.0, v2
         v_cmp_gt_f32 VCC, 0, v2
         s_and_not1_bW LIVE, LIVE, VCC
         s_wqm_bW FIRST, LIVE
         s_and_bW EXEC, EXEC, FIRST
         v_sub_f32 v3, v2, v2 quad_perm:[1,0,3,2]",
    ),
    (
        "DPP chain",
        "v_add_f32 v2, v2, v3 quad_perm:[1,0,3,2]
         v_max_f32 v2, v2, v2 row_shr:1 bound_ctrl:1
         v_min_f32 v3, v2, v3 row_mirror bound_ctrl:1
         v_mov_b32 v2, v2 dpp8:[7,6,5,4,3,2,1,0]",
    ),
    ("dual-source exports", ""),
];

fn scenario(body: &str, lanes: u32) -> Scenario {
    let (work, blend) = match body {
        "" => (
            "s_mov_b32 vcc_lo, 0x55555555
             s_mov_b32 vcc_hi, vcc_lo
             v_cndmask_b32 v4, v3, v2, VCC row_xmask:1
             s_not_bW VCC, VCC
             v_cndmask_b32 v5, v2, v3, VCC row_xmask:1
             s_mov_bW EXEC, LIVE
             exp dual_src_blend0 v4, v4, v4, v4
             exp dual_src_blend1 v5, v5, v5, v5 done"
                .to_owned(),
            "blend: (color: (src: Src1Color, dst: One, op: Add), alpha: (src: One, dst: Zero, op: Add)),",
        ),
        _ => (
            format!(
                "s_mov_b32 s0, 64
                 turn: {body}
                 s_sub_u32 s0, s0, 1
                 s_cmp_lg_u32 s0, 0
                 s_cbranch_scc1 turn
                 s_mov_bW EXEC, LIVE
                 exp mrt0 v2, v3, v2, v3 done"
            ),
            "",
        ),
    };
    let text = format!(
        r#"(shader: (wave_size: {lanes}, inputs: [PerspCenter, PosX, PosY], code: "
                s_mov_bW LIVE, EXEC
                s_wqm_bW EXEC, EXEC
                {work}
                s_endpgm"),
            launch: Draw(size: (256, 256), {blend} vertices: [(position: (-1, -1, 0, 1)), (position: (1, -0.8, 0, 1)), (position: (-0.7, 1, 0, 1))]))"#
    );
    let names = match lanes {
        32 => ["_b32", "exec_lo", "vcc_lo", "s2", "s4", "s6"],
        _ => ["_b64", "exec", "vcc", "s[2:3]", "s[4:5]", "s[6:7]"],
    };
    let placeholders = ["_bW", "EXEC", "VCC", "LIVE", "FIRST", "SECOND"].into_iter().zip(names);
    let mut options = Options::default();
    options.threads = NonZeroUsize::new(1);
    Scenario::parse(&placeholders.fold(text, |text, (old, new)| text.replace(old, new)), &options)
        .unwrap()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for (name, body) in BODIES {
        let mut group = criterion.benchmark_group(name);
        for lanes in [32, 64] {
            let scenario = scenario(body, lanes);
            assert_eq!(scenario.check().unwrap().verdict(), Verdict::Pass, "{name}");
            group.throughput(Throughput::Elements(
                scenario.run().unwrap().statistics().instructions,
            ));
            group.bench_function(format!("run wave{lanes}"), |bencher| {
                bencher.iter(|| scenario.run())
            });
            group.bench_function(format!("check wave{lanes}"), |bencher| {
                bencher.iter(|| scenario.check())
            });
            group.bench_function(format!("time wave{lanes}"), |bencher| {
                bencher.iter(|| scenario.time(&Default::default()))
            });
            let traced = scenario.trace(&Default::default()).unwrap().rows().len();
            group.throughput(Throughput::Elements(traced as u64));
            group.bench_function(format!("trace wave{lanes}"), |bencher| {
                bencher.iter(|| scenario.trace(&Default::default()))
            });
        }
    }
    criterion.final_summary();
}
