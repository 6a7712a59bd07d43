//! Launches, their report, and what the program sees when one fails.

use std::sync::atomic::Ordering::SeqCst;

use quadwave_amdgpu::Errno;
use serde_json::json;

use crate::driver::{BASE, Driver, packet, wait_for_word, write_data};
use crate::harness::{assert_mentions, inside, inside_script};

/// Each work-item stores its number in the dispatch.
const STORE_IDS: &str =
    "v_lshl_add_u32 v1, s2, 5, v0\nv_lshlrev_b32 v2, 2, v1\nglobal_store_b32 v2, v1, s[0:1]";

fn store_ids(driver: &Driver, groups: u32) {
    driver.run(&driver.dispatch(STORE_IDS, BASE, groups)).unwrap();
    assert!(
        driver
            .words
            .iter()
            .map(|word| word.swap(0, SeqCst))
            .take(32 * groups as usize)
            .eq(0..32 * groups)
    );
}

/// The failed submission ends, and the next is refused.
fn expect_lost_device(driver: &Driver, packets: &[u32]) {
    driver.run(packets).unwrap();
    let error = driver.run(&write_data(BASE, 1)).unwrap_err();
    assert_eq!(Errno::from_io_error(&error), Some(Errno::CANCELED));
}

#[test]
fn each_launch_has_a_line_in_the_report() {
    let outcome = inside(&[], 0, || {
        let driver = Driver::open();
        store_ids(&driver, 3);
        store_ids(&driver, 1);
    });
    let line = |launch, waves| {
        json!({"launch": launch, "kind": "dispatch", "waves": waves, "verdict": "pass",
               "failures": [], "findings": [], "unknowns": [], "caveats": []})
    };
    assert_eq!(
        outcome.report,
        [line(0, 3), line(1, 1), json!({"launches": 2, "waves": 4, "verdict": "pass"})]
    );
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_shaders_caveats_are_listed_once_it_has_met_them() {
    // Only workgroup 1 takes a reciprocal, and sends every lane's value to lane 0.
    let code = "s_cmp_eq_u32 s2, 1\ns_cbranch_scc0 end\nv_mov_b32 v1, 0\nv_rcp_f32 v2, 3.0\n\
                ds_permute_b32 v0, v1, v0\nend:";
    let outcome = inside(&[], 0, || {
        let driver = Driver::open();
        for groups in [1, 2, 2] {
            driver.run(&driver.dispatch(code, BASE, groups)).unwrap();
        }
        store_ids(&driver, 1);
    });
    let caveats = |launch: usize| &outcome.report[launch]["caveats"];
    assert_eq!(caveats(1)[0]["operations"], json!(["v_rcp_f32"]));
    assert_eq!(caveats(1)[1]["kind"], "open-behaviour");
    assert_eq!([0, 2, 3].map(caveats), [&json!([]), caveats(1), &json!([])]);
    assert_eq!(outcome.stderr.lines().count(), 1);
    assert_mentions(&outcome.stderr, &["launch 1", "ds_permute_b32"]);
}

#[test]
fn a_fault_names_its_launch_and_loses_the_device() {
    let outcome = inside(&[], 1, || {
        let driver = Driver::open();
        store_ids(&driver, 1);
        expect_lost_device(&driver, &driver.dispatch(STORE_IDS, BASE - 0x1000, 1));
    });
    assert_mentions(
        &outcome.stderr,
        &["launch 1", "global_store_b32", "0xffff000", "`GTT buffer 1`"],
    );
    assert_eq!(outcome.report[1]["failures"][0]["kind"], "memory-fault");
    assert_eq!(outcome.report[2]["verdict"], "fail");
}

#[test]
fn an_endless_shader_is_inconclusive() {
    let outcome = inside(&["--budget", "1000"], 3, || {
        let driver = Driver::open();
        expect_lost_device(&driver, &driver.dispatch("again: s_branch again", BASE, 1));
    });
    assert_mentions(&outcome.stderr, &["launch 0", "s_branch"]);
    assert_eq!(outcome.report[0]["verdict"], "inconclusive");
}

#[test]
fn an_unknown_packet_is_in_the_summary() {
    let outcome = inside(&[], 3, || expect_lost_device(&Driver::open(), &packet(0xfe, &[0])));
    assert_mentions(&outcome.stderr, &["0x10002000"]);
    assert_eq!(outcome.report.len(), 1);
    assert_eq!(outcome.report[0]["unknowns"][0]["kind"], "unsupported");
}

#[test]
fn the_verdict_is_ours_even_if_the_program_crashes() {
    let script = r#""$@"; kill -SEGV $$"#;
    let outcome = inside_script(script, &[], 128 + 11, || store_ids(&Driver::open(), 2));
    assert_eq!(outcome.report[1], json!({"launches": 1, "waves": 2, "verdict": "pass"}));
}

#[test]
fn work_that_the_program_does_not_wait_for_still_runs() {
    let outcome = inside(&[], 1, || {
        let driver = Driver::open();
        driver
            .submit(&[driver.dispatch(STORE_IDS, BASE, 8), write_data(0x1000, 1)].concat())
            .unwrap();
    });
    assert_eq!(outcome.report[1]["waves"], 8);
}

#[test]
fn work_that_can_never_run_is_no_pass() {
    let outcome = inside(&[], 3, || {
        Driver::open().submit(&wait_for_word(BASE, 1)).unwrap();
    });
    assert_mentions(&outcome.stderr, &["did not run", "WAIT_REG_MEM"]);
}

#[test]
fn a_killed_program_does_not_wait_for_its_endless_wave() {
    let script = r#""$@"; kill -KILL $$"#;
    let outcome = inside_script(script, &["--budget", "1000000000000000"], 128 + 9, || {
        let driver = Driver::open();
        let code = "v_mov_b32 v1, 0\nv_mov_b32 v2, 1\nglobal_store_b32 v1, v2, s[0:1]\nagain: s_branch again";
        driver.submit(&driver.dispatch(code, BASE, 1)).unwrap();
        crate::harness::eventually(|| driver.words[0].load(SeqCst) == 1);
    });
    assert_mentions(&outcome.stderr, &["still running"]);
    assert_eq!(outcome.report[0]["verdict"], "inconclusive");
}

#[test]
fn threads_and_processes_share_the_gpu_and_its_numbering() {
    let script = r#""$@" & first=$!; "$@" && wait $first"#;
    let outcome = inside_script(script, &["--threads", "2"], 0, || {
        std::thread::scope(|scope| {
            for groups in 1..=3 {
                scope.spawn(move || (0..5).for_each(|_| store_ids(&Driver::open(), groups)));
            }
        });
    });
    assert!(outcome.report[..30].iter().zip(0..).all(|(line, number)| line["launch"] == number));
    assert_eq!(outcome.report[30], json!({"launches": 30, "waves": 60, "verdict": "pass"}));
}
