//! `time`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, white_draw};

fn timed(code: &str, flags: &str) -> Value {
    let scenario = format!(
        "(shader: (code: \"{code}\ns_endpgm\", stage: Compute), launch: Wave(exec: 0xffffffff, vgprs: {{0: Words([0])}}))"
    );
    Folder::with(&[("a.ron", scenario)])
        .run(&format!("time a.ron --json {flags}"), 0)
        .json()
        .remove(0)
}

fn cycles(code: &str, flags: &str) -> u64 {
    timed(code, flags)["cycles"].as_u64().unwrap()
}

#[test]
fn dependent_and_slow_instructions_take_longer_on_every_generation() {
    for target in ["gfx1030", "gfx1100", "gfx1200"].map(|chip| format!("--target {chip}")) {
        let free = String::from_iter((1..61).map(|vgpr| format!("v_mov_b32 v{vgpr}, 1.0\n")));
        let [chained, slow] =
            ["v_mul_f32 v0, v0, v0\n".repeat(60), free.replace("v_mov_b32", "v_rcp_f32")];
        assert!(cycles(&chained, &target) > cycles(&free, &target) + 100, "{target}");
        assert!(cycles(&slow, &target) > cycles(&free, &target) + 100, "{target}");
    }
}

#[test]
fn operands_from_one_bank_take_longer_unless_they_are_cached() {
    let products = |step: usize, spread: usize| {
        let line =
            |first| format!("v_fma_f32 v1, v{first}, v{}, v{}\n", first + step, first + 2 * step);
        let lines =
            |count| (0..count).map(|index| line(4 + (12 + step % 4 * 3) * (index % spread)));
        // The difference leaves out the first reads, which no cache can serve.
        let [short, long] = [40, 80].map(|count| cycles(&String::from_iter(lines(count)), ""));
        long - short
    };
    let [apart, together, cached] = [products(1, 8), products(4, 8), products(4, 1)];
    assert!(together >= 3 * apart && cached == apart, "{apart}, {together} and {cached}");
}

#[test]
fn wave64_skips_an_empty_half() {
    let work = "v_mul_lo_u32 v1, 3, 5\n".repeat(40);
    let [half, whole] = ["0", "-1"]
        .map(|high| cycles(&format!("s_mov_b32 exec_hi, {high}\n{work}"), "--wave-size 64"));
    assert!(2 * whole > 3 * half, "{half} and {whole}");
}

#[test]
fn lane_cycles_tell_helpers_from_lanes_that_are_off() {
    let code = "v_mov_b32 v0, 0\ns_wqm_b32 exec_lo, exec_lo\nv_mov_b32 v0, 0\ns_endpgm";
    let folder = Folder::with(&[(
        "a.ron",
        format!("(shader: (code: \"{code}\"), launch: Wave(exec: 0x1))"),
    )]);
    let lanes = &folder.run("time a.ron --json", 0).json()[0]["lane_cycles"];
    assert_eq!([&lanes["live"], &lanes["helper"], &lanes["off"]], [2, 3, 31 + 28]);
    assert!(lanes["transitions"].as_u64().unwrap() >= 32);
}

#[test]
fn threads_change_no_cycle_and_a_scenario_can_expect_them() {
    let large = |more: &str| white_draw(more).replace("(4, 4)", "(160, 160)");
    let folder = Folder::with(&[("a.ron", large(""))]);
    let [one, three] = [1, 3]
        .map(|threads| folder.run(&format!("time a.ron --json --threads {threads}"), 0).json());
    assert_eq!(one, three);
    let cycles = one[0]["cycles"].as_u64().unwrap();
    for (max, status) in [(cycles, 0), (cycles - 1, 1)] {
        std::fs::write(folder.path("b.ron"), large(&format!("expect: [Cycles(max: {max})]")))
            .unwrap();
        folder.run("check b.ron", status);
    }
}

#[test]
fn an_edited_machine_file_counts_and_a_wrong_one_is_located() {
    let folder = Folder::with(&[("a.ron", white_draw(""))]);
    let machine = folder.run("time --print-machine", 0).stdout;
    let with = |text: String, status| {
        std::fs::write(folder.path("m.ron"), text).unwrap();
        folder.run("time a.ron --json --machine m.ron", status)
    };
    let cycles = |text| with(text, 0).json()[0]["cycles"].as_u64().unwrap();
    let slower = machine.replace("issue_interval: Measured(1)", "issue_interval: Assumed(50)");
    assert!(cycles(slower) > cycles(machine.clone()) + 50);
    assert_mentions(&with(machine.replace("simds:", "simd:"), 2).stderr, &["m.ron:9", "simd"]);
    assert_mentions(
        &with(machine.replace("simds: Documented(2)", "simds: Assumed(0)"), 2).stderr,
        &["m.ron", "simds"],
    );
}

#[test]
fn a_timeline_has_each_issue() {
    let folder = Folder::with(&[("a.ron", white_draw(""))]);
    folder.run("time a.ron --timeline t.json", 0);
    let timeline: Value = serde_json::from_slice(&folder.read("t.json")).unwrap();
    let issues =
        timeline["traceEvents"].as_array().unwrap().iter().filter(|event| event["cat"] == "issue");
    assert_eq!(issues.count(), 3);
}

#[test]
fn a_replay_keeps_the_given_cycles_and_predicts_the_rest() {
    let task = json!({ "target": "gfx1100", "wave_size": 32, "runs": [{ "waves": [{ "slot": 0, "issue": [[0, 7], [4, null], [8, 90], [12, null]] }] }] });
    let code = "s_mov_b32 s0, 0\ns_mov_b32 s1, 0\ns_waitcnt lgkmcnt(0)\ns_mov_b32 s2, 0\ns_endpgm";
    let folder = Folder::with(&[("a.s", code.to_owned()), ("t.json", task.to_string())]);
    assert_eq!(
        folder.run("time a.s --replay t.json", 0).json(),
        [json!({ "runs": [{ "waves": [[7, 8, 90, 91]] }] })]
    );
}

#[test]
fn a_wait_is_blamed_on_the_kind_of_instruction_that_it_waited_for() {
    let (scalar, lds) = ("s_buffer_load_dword s4, s[0:3], 0", "ds_read_b32 v1, v0");
    for (target, code, cause) in [
        ("gfx900", format!("{scalar}\ns_waitcnt lgkmcnt(0)"), "memory"),
        ("gfx1100", format!("{scalar}\ns_waitcnt lgkmcnt(0)"), "memory"),
        ("gfx1200", "s_buffer_load_b32 s4, s[0:3], 0\ns_wait_kmcnt 0".to_owned(), "memory"),
        ("gfx1030", format!("{lds}\ns_waitcnt lgkmcnt(0)"), "lds"),
        (
            "gfx1100",
            "s_mov_b32 m0, 0\nlds_param_load v1, attr0.x\ns_waitcnt expcnt(0)".to_owned(),
            "lds",
        ),
    ] {
        let code = format!("{code}\ns_endpgm");
        let scenario = format!(
            r#"(shader: (code: {code:?}, target: "{target}"), resources: {{"b": Buffer(size: 4)}}, sgprs: {{0: Descriptor("b")}},
                launch: Wave(exec: 1, vgprs: {{0: Words([0])}}, attributes: [((0, 0, 0, 0), (0, 0, 0, 0), (0, 0, 0, 0))]))"#
        );
        let timing =
            Folder::with(&[("a.ron", scenario)]).run("time a.ron --json", 0).json().remove(0);
        let wait = timing["listing"].as_array().unwrap().iter().nth_back(1).unwrap();
        assert_eq!(Vec::from_iter(wait["stalls"].as_object().unwrap().keys()), [cause], "{code}");
    }
}
