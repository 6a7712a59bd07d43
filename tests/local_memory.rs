//! Scenarios that fill LDS and scratch, and expect what is left there.

use quadwave::{Options, Scenario, Verdict};

fn check(code: &str, rest: &str) -> Result<Verdict, quadwave::Error> {
    let text = format!("(shader: (code: {code:?}, stage: Compute), {rest})");
    Ok(Scenario::parse(&text, &Options::default())?.check()?.verdict())
}

#[test]
fn a_dispatch_begins_with_its_lds_and_is_held_to_what_it_leaves() {
    let code = "v_mov_b32 v0, 0\nds_load_b32 v1, v0 offset:8\ns_waitcnt lgkmcnt(0)\nds_store_b32 v0, v1\ns_endpgm";
    let launch = "launch: Dispatch(groups: (3, 1, 1), group_size: (1, 1, 1), lds: {8: Words([7])})";
    for (word, verdict) in [(7, Verdict::Pass), (8, Verdict::Fail)] {
        let rest = format!("{launch}, expect: [Lds(data: {{0: Words([{word}])}})]");
        assert_eq!(check(code, &rest).unwrap(), verdict);
    }
}

#[test]
fn each_lane_has_its_own_scratch() {
    let code = "s_mov_b32 s0, 0\nscratch_load_b32 v1, off, s0 offset:8\ns_waitcnt vmcnt(0)\nscratch_store_b32 off, v1, s0\ns_endpgm";
    let launch = "launch: Wave(exec: 3, scratch: {8: Words([7, 9])})";
    for (word, verdict) in [(9, Verdict::Pass), (7, Verdict::Fail)] {
        let rest = format!("{launch}, expect: [Scratch(data: {{0: Words([7, {word}])}})]");
        assert_eq!(check(code, &rest).unwrap(), verdict);
    }
    let refusal = check(code, "launch: Wave(scratch: {6: Words([7])})").unwrap_err();
    assert!(refusal.to_string().contains("multiple of 4"), "{refusal}");
}
