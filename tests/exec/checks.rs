//! `exec --check`: findings in live launches.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};

use crate::driver::{BASE, Driver};
use crate::harness::{Folder, Outcome, assert_mentions, inside};

/// Each work-item adds 1 to the first word, and stores an unset register after that.
const COUNT_AND_STORE_GARBAGE: &str = "v_mov_b32 v1, 0\nv_mov_b32 v2, 1\n\
    global_atomic_add_u32 v1, v2, s[0:1]\nv_lshl_add_u32 v1, s2, 5, v0\nv_lshlrev_b32 v1, 2, v1\n\
    global_store_b32 v1, v9, s[0:1] offset:4";

/// Runs each shader as a dispatch of two waves.
fn dispatch(options: &[&str], status: i32, shaders: &[&str]) -> Outcome {
    inside(options, status, || {
        let driver = Driver::open();
        for code in shaders {
            driver.run(&driver.dispatch(code, BASE, 2)).unwrap();
        }
    })
}

fn kinds(line: &Value) -> Vec<&str> {
    let findings = line["findings"].as_array().into_iter().flatten();
    findings.map(|finding| finding["kind"].as_str().unwrap()).collect()
}

#[test]
fn a_launch_with_a_finding_has_its_effects_once_and_the_program_goes_on() {
    let outcome = inside(&["--check"], 1, || {
        let driver = Driver::open();
        for launches in 1..=3 {
            driver.run(&driver.dispatch(COUNT_AND_STORE_GARBAGE, BASE, 2)).unwrap();
            assert_eq!(driver.words[0].load(SeqCst), 64 * launches);
        }
        println!("the program ended");
    });
    assert_mentions(&outcome.stdout, &["the program ended"]);
    for line in &outcome.report {
        assert_eq!((&line["verdict"], kinds(line)), (&json!("fail"), vec!["undefined-value"]));
    }
}

#[test]
fn equal_findings_are_shown_once_with_a_count() {
    let other = format!("s_nop 0\n{COUNT_AND_STORE_GARBAGE}");
    let shaders = ["s_nop 0", COUNT_AND_STORE_GARBAGE, &other, COUNT_AND_STORE_GARBAGE];
    let outcome = dispatch(&["--check"], 1, &shaders);
    assert_eq!(outcome.report[0]["verdict"], "pass");
    let counts = |finding: &Value| ["launch", "launches", "count"].map(|key| finding[key].as_u64());
    let findings = outcome.report[4]["findings"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(findings.iter().map(counts)),
        [[1, 2, 4].map(Some), [2, 1, 2].map(Some)]
    );
    assert_eq!(outcome.stderr.matches("v9, which nothing wrote").count(), 2);
    assert_mentions(
        &outcome.stderr,
        &[
            "quadwave exec --target gfx1100 --capture launch-1.qwc --launches 1..1 -- sh -c ",
            "quadwave trace launch-1.qwc --launch 1 --wave 0 --lane 0",
            "2 launches do this, in 4 waves",
            "fail (launches: 4, waves: 8, findings: 2)",
        ],
    );
}

#[test]
fn an_allowed_kind_is_not_reported() {
    let outcome =
        dispatch(&["--check", "--allow", "undefined-value"], 0, &[COUNT_AND_STORE_GARBAGE]);
    assert_eq!(outcome.stderr, "quadwave: pass (launches: 1, waves: 2, findings: 0)\n");
}

/// Two shaders that use a transcendental result too soon.
const HAZARDS: [&str; 2] =
    ["v_rcp_f32 v1, 2.0\nv_mov_b32 v2, v1", "v_sqrt_f32 v1, 4.0\nv_mov_b32 v2, v1"];

#[test]
fn only_the_first_warning_of_a_rule_is_shown() {
    let outcome = dispatch(&["--check"], 0, &HAZARDS);
    assert_eq!(outcome.stderr.matches("the rule `transcendental-use`").count(), 1);
    assert_mentions(&outcome.stderr, &["pass (launches: 2, waves: 4, findings: 0, warnings: 2)"]);
    assert_eq!(kinds(&outcome.report[2]), ["hazard"; 2]);
}

#[test]
fn a_denied_warning_fails() {
    let outcome = dispatch(&["--check", "--deny", "hazard"], 1, &HAZARDS);
    assert_eq!(outcome.stderr.matches("the rule `transcendental-use`").count(), 2);
}

#[test]
fn a_load_stays_in_flight_across_a_jump_to_another_program() {
    let parts = |wait| {
        format!(
            "v_lshl_add_u32 v1, s2, 5, v0\nv_lshlrev_b32 v1, 2, v1\nglobal_load_b32 v40, v1, s[0:1]\n\
             s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 8\ns_setpc_b64 s[4:5]\n\
             {wait}\nglobal_store_b32 v1, v40, s[0:1]"
        )
    };
    let outcome = dispatch(&["--check"], 1, &[&parts("s_waitcnt vmcnt(0)"), &parts("s_nop 0")]);
    assert_eq!(
        [kinds(&outcome.report[0]), kinds(&outcome.report[1])],
        [vec![], vec!["missing-wait"]]
    );
    assert_mentions(
        &outcome.stderr,
        &["launch 1 compute code at 0x", "launch 1 compute shader:4 may not be finished with v40"],
    );
}

#[test]
fn a_fault_keeps_the_findings_before_it_and_says_how_to_trace_it() {
    let code = format!("{COUNT_AND_STORE_GARBAGE}\ns_mov_b64 s[4:5], 0\ns_load_b32 s6, s[4:5]");
    let outcome = dispatch(&["--check"], 1, &[&code]);
    assert_eq!(outcome.report[0]["failures"][0]["kind"], "memory-fault");
    assert_eq!(kinds(&outcome.report[0]), ["undefined-value"]);
    assert_mentions(&outcome.stderr, &["quadwave trace launch-0.qwc --launch 0 --wave 0\n"]);
}

#[test]
fn equal_stores_and_reads_of_counters_are_benign_and_hide_no_other_race() {
    let store = |data| format!("global_store_b32 v1, {data}, s[0:1]\n");
    let (by_lane, by_group) = ("v_lshlrev_b32 v1, 2, v0\n", "v_mov_b32 v3, s2\n");
    let (one_word, load) =
        ("v_mov_b32 v1, 0\nv_mov_b32 v2, 1\n", "global_load_b32 v4, v1, s[0:1]\n");
    let (add, first_group) = ("global_atomic_add_u32 v1, v2, s[0:1]\n", "v_cmpx_eq_u32 0, v3\n");
    let cases: [(&[&str], &[&str]); 8] = [
        (&[by_lane, &store("v0")], &["benign-race"]),
        (&[by_lane, by_group, &store("v3")], &["race"]),
        // The groups set one flag from different numbers of lanes.
        (&[one_word, "v_cmpx_ge_u32 s2, v0\n", &store("v2")], &["benign-race"]),
        // The same data, one word apart.
        (&["v_add_lshl_u32 v1, v0, s2, 2\n", &store("v0")], &["race"]),
        // One group also stores something else over the first word.
        (
            &[
                one_word,
                by_lane,
                by_group,
                &store("v0"),
                first_group,
                "v_cmpx_eq_u32 0, v0\n",
                &store("v2"),
            ],
            &["race"],
        ),
        (&[one_word, add, load], &["benign-race"]),
        (&[one_word, &store("v2"), load], &["benign-race", "race"]),
        (&[one_word, by_group, add, load, first_group, &store("v2")], &["benign-race", "race"]),
    ];
    let shaders = cases.map(|(parts, _)| parts.concat());
    let outcome = dispatch(&["--check"], 1, &shaders.each_ref().map(String::as_str));
    for ((parts, expected), line) in cases.iter().zip(&outcome.report) {
        let found = BTreeSet::from_iter(kinds(line));
        assert_eq!(Vec::from_iter(found), *expected, "{parts:?}");
        assert_eq!(line["verdict"] == "pass", *expected == ["benign-race"]);
    }
}

#[test]
fn kinds_need_the_check() {
    let folder = Folder::new();
    let outcome = folder.run(&mut folder.exec(&["--deny", "hazard", "--", "true"]), 2);
    assert_mentions(&outcome.stderr, &["--check"]);
}
