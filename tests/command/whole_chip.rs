//! `time` on more than one SIMD: caches, bandwidth, work-group processors, draws and sampling.

use serde_json::Value;

use crate::{Folder, assert_mentions, white_draw};

/// A small card, so that small launches outgrow its caches.
const SMALL: &str = "compute_units: Assumed(4), l0_bytes: Assumed(1024), l1_bytes: Assumed(2048), \
    shader_arrays: Assumed(1), l2_bytes: Assumed(4096), infinity_bytes: Assumed(8192)";

fn dispatch(code: &str, groups: u32, items: u32) -> String {
    format!(
        r#"(shader: (code: {code:?}, stage: Compute, lds_size: 4096), sgprs: {{0: Address("b")}},
            resources: {{"b": Buffer(size: 1048576)}},
            launch: Dispatch(groups: ({groups}, 1, 1), group_size: ({items}, 1, 1)))"#
    )
}

fn timed(scenario: &str, figures: &str, flags: &str) -> Value {
    let machine = format!(r#"(format: 1, target: "gfx1100", figures: {{{figures}}})"#);
    let folder = Folder::with(&[("a.ron", scenario), ("m.ron", &machine)]);
    folder.run(&format!("time a.ron --json --machine m.ron {flags}"), 0).json().remove(0)
}

fn cycles(scenario: &str, figures: &str) -> f64 {
    timed(scenario, figures, "")["cycles"].as_f64().unwrap()
}

fn repeat(start: &str, body: &str, trips: u32) -> String {
    format!(
        "{start}\ns_mov_b32 s5, {trips}\nagain:\n{body}\ns_sub_u32 s5, s5, 1\ns_cmp_lg_u32 s5, 0\ns_cbranch_scc1 again\ns_endpgm"
    )
}

/// Each wave reads its own `bytes` over and over, a line at a time.
fn sweep(bytes: u32, trips: u32, wait: &str) -> String {
    let body = format!(
        "global_load_b32 v2, v1, s[0:1]\nv_add_nc_u32 v1, 128, v1\nv_and_b32 v1, {}, v1\n{wait}",
        bytes - 1
    );
    repeat(
        &format!("s_mul_i32 s6, s2, {bytes}\ns_add_u32 s0, s0, s6\nv_lshlrev_b32 v1, 2, v0"),
        &body,
        trips,
    )
}

#[test]
fn a_load_takes_as_long_as_the_first_cache_that_holds_its_working_set() {
    let latencies = "l0_latency: Assumed(100), l1_latency: Assumed(200), l2_latency: Assumed(300), \
        infinity_latency: Assumed(400), memory_latency: Assumed(500)";
    let each = [1024, 2048, 4096, 8192, 16384].map(|bytes| {
        let [short, long] = [256, 512].map(|trips| {
            cycles(
                &dispatch(&sweep(bytes, trips, "s_waitcnt vmcnt(0)"), 1, 32),
                &format!("{SMALL}, {latencies}"),
            )
        });
        (long - short) / 256.0
    });
    assert!(each.windows(2).all(|pair| pair[1] - pair[0] == 100.0), "{each:?}");
}

#[test]
fn waves_evict_each_others_lines() {
    let hits = |groups| {
        let scenario = dispatch(&sweep(1024, 256, "s_waitcnt vmcnt(0)"), groups, 32);
        timed(&scenario, SMALL, "")["hit_rates"]["l0"].as_f64().unwrap()
    };
    let [alone, together] = [4, 8].map(hits);
    assert!(alone > 0.95 && together < 0.05, "{alone} and {together}");
}

#[test]
fn loads_and_stores_are_bound_by_dram() {
    let loads = sweep(16384, 512, "s_waitcnt vmcnt(8)");
    let stores = loads.replace("global_load_b32 v2, v1", "global_store_b32 v1, v0");
    for code in [loads, stores] {
        let timing =
            timed(&dispatch(&code, 64, 32), &format!("{SMALL}, memory_bandwidth: Assumed(50)"), "");
        let gigabytes = 64.0 * 512.0 * 128.0 / timing["microseconds"].as_f64().unwrap() / 1000.0;
        assert!((48.0..51.0).contains(&gigabytes), "{gigabytes}");
        assert_mentions(timing["bound"].as_str().unwrap(), &["dram bandwidth"]);
    }
}

#[test]
fn the_lds_charges_for_width_and_conflicts() {
    let each = |load: &str, stride: u32| {
        let start = format!("v_mul_u32_u24 v1, {stride}, v0\n");
        let [short, long] = [32, 64].map(|count| {
            let code = start.clone() + &format!("{load}, v1\n").repeat(count) + "s_endpgm";
            cycles(&dispatch(&code, 1, 32), "")
        });
        (long - short) / 32.0
    };
    let [word, wide] = ["ds_load_b32 v4", "ds_load_b128 v[4:7]"];
    assert_eq!([each(word, 4), each(word, 32), each(wide, 0)], [1.0, 8.0, 6.0]);
}

#[test]
fn wgp_mode_gives_a_workgroup_four_simds() {
    let code = repeat("", &"v_mul_lo_u32 v1, 3, 5\n".repeat(16), 64);
    let (plain, fenced) =
        (dispatch(&code, 1, 128), dispatch(&format!("s_barrier\nbuffer_gl0_inv\n{code}"), 1, 128));
    let stated =
        |scenario: &str, mode| scenario.replace("stage:", &format!("wgp_mode: {mode}, stage:"));
    let units = [&plain, &stated(&plain, true), &fenced, &stated(&fenced, false)]
        .map(|scenario| timed(scenario, "", "")["compute_units"].clone());
    assert_eq!(units, [1, 2, 2, 1]);
    assert!(cycles(&plain, "") > 1.3 * cycles(&stated(&plain, true), ""));
}

#[test]
fn a_wave_of_higher_priority_goes_first() {
    let work = "v_mov_b32 v1, 0\n".repeat(100);
    let waited = |priority| {
        // Wave 2 shares a SIMD with the older wave 0.
        let code = format!(
            "v_readfirstlane_b32 s4, v0\ns_cmp_eq_u32 s4, 64\ns_cbranch_scc1 late\n{work}{work}s_endpgm\n\
             late:\ns_setprio {priority}\nv_mov_b32 v2, 0\ns_endpgm"
        );
        let timing = timed(&dispatch(&code, 1, 96), "", "");
        timing["listing"].as_array().unwrap().iter().nth_back(1).unwrap()["stalls"]["other-wave"]
            .as_u64()
    };
    assert!(waited(0) > Some(100) && waited(1) < Some(5));
}

#[test]
fn a_loop_larger_than_the_instruction_cache_waits_for_its_code() {
    let scenario = dispatch(&repeat("", &"v_mov_b32 v1, 0\n".repeat(600), 4), 1, 32);
    let waits = |figures| timed(&scenario, figures, "")["stalls"]["fetch"].as_u64();
    assert!(waits("").is_none() && waits("instruction_cache_bytes: Assumed(1024)") > Some(1000));
}

#[test]
fn a_draw_is_bound_by_its_slowest_fixed_function() {
    let draw = white_draw("").replace("(4, 4)", "(256, 256)");
    for (figures, bound) in [
        ("raster_pixels: Assumed(1), shader_engines: Assumed(1)", "rasteriser"),
        ("backend_pixels: Assumed(1)", "render backends"),
    ] {
        let timing = timed(&draw, figures, "");
        assert_mentions(timing["bound"].as_str().unwrap(), &[bound]);
        assert!(timing["cycles"].as_u64() >= Some(256 * 256 - 100));
        assert!(timing["assumed"]["raster"].is_array());
    }
}

#[test]
fn the_report_leads_with_answers() {
    let folder =
        Folder::with(&[("a.ron", dispatch(&sweep(1024, 64, "s_waitcnt vmcnt(0)"), 1, 16))]);
    let text = folder.run("time a.ron", 0).stdout;
    assert!(text.starts_with("time "), "{text}");
    let answers = [
        "RX 7900 XTX",
        "wait for `memory`",
        "too small",
        "64 trips",
        "50.0% to divergence",
        "l0 87.5%",
    ];
    assert_mentions(&text, &answers);
}

#[test]
fn each_way_to_name_a_relative_chooses_its_card() {
    let scenario = |target: &str, code: &str| {
        format!(r#"(shader: (code: "{code}\ns_endpgm", stage: Compute{target}), launch: Wave())"#)
    };
    for (text, flags, card) in [
        (scenario("", ""), "--target gfx1200", "9060"),
        (scenario("", ""), "--target GFX1201", "9070"),
        (scenario(r#", target: "gfx1201""#, ""), "", "9070"),
        (scenario(r#", target: "gfx1201""#, ""), "--target gfx1200", "9060"),
        (scenario("", r#".amdgcn_target \"amdgcn-amd-amdhsa--gfx1102\""#), "", "7600"),
    ] {
        let timing = Folder::with(&[("a.ron", text)])
            .run(&format!("time a.ron --json {flags}"), 0)
            .json()
            .remove(0);
        assert_mentions(timing["card"].as_str().unwrap(), &[card]);
    }
}

#[test]
fn a_huge_dispatch_is_sampled_at_the_rate_of_its_launcher() {
    let scenario = dispatch("s_endpgm", 1 << 24, 32);
    let [one, two] = [1, 2].map(|threads| timed(&scenario, "", &format!("--threads {threads}")));
    assert_eq!(one, two);
    assert!(one["waves"] == 1 << 24 && one["instructions"] == 1 << 24);
    // Each of six shader engines launches a workgroup every other cycle.
    let error = one["cycles"].as_f64().unwrap() / f64::from(1 << 24) * 3.0 - 1.0;
    assert!(error.abs() <= one["sampling"]["error"].as_f64().unwrap(), "{error}");
}
