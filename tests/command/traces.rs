//! Folded loops, source lines and samples in traces.

use serde_json::json;

use crate::{Folder, assert_mentions, white_draw};

/// Lane n takes n + 10 trips of the outer loop. The inner one takes 1 to 4, as the trip decides,
/// and trip 8 alone runs a `v_sqrt_f32`.
const NESTED: &str = "
    s_mov_b32 s0, exec_lo
    v_mbcnt_lo_u32_b32 v1, -1, 0
    v_add_nc_u32 v1, 10, v1
    v_mov_b32 v2, 0
    s_mov_b32 s1, 0
outer:
    s_and_b32 s2, s1, 3
inner:
    v_add_f32 v2, 1.0, v2
    v_mul_f32 v2, 1.0, v2
    s_sub_u32 s2, s2, 1
    s_cbranch_scc0 inner
    s_add_u32 s1, s1, 1
    s_cmp_eq_u32 s1, 8
    s_cbranch_scc0 next
    v_sqrt_f32 v2, v2
next:
    v_cmpx_lt_u32 s1, v1
    s_cbranch_execnz outer
    s_mov_b32 exec_lo, s0
    exp mrt0 v2, v2, v2, v2 done
    s_endpgm";

/// A draw of a shader file that covers a 4x4 picture.
fn draw_of(code: &str) -> Folder {
    let draw = white_draw("");
    let launch = &draw[draw.find("launch:").unwrap()..];
    Folder::with(&[("a.ron", &*format!("(shader: (file: \"a.s\"), {launch}")), ("a.s", code)])
}

#[test]
fn nested_loops_with_unequal_trips_fold() {
    let folder = draw_of(NESTED);
    let text = folder.run("trace a.ron --pixel 1,0 --show s1:u", 0).stdout;
    assert_mentions(
        &text,
        &[
            "\nloop at line 8: 25 trips; lane 1 takes 11\n",
            "\n  loop at line 10: entered 25 times, for 1 to 4 trips; lane 1 takes up to 4\n",
            "in trips 2-8 of the loop at line 8\n",
            "in trips 8-25 of the loop at line 8, from 16 lanes to 1; lane 1 leaves in trip 11",
            "s1 = 25\n",
        ],
    );
    for instruction in NESTED.lines().filter(|line| line.starts_with(' ')) {
        assert_eq!(text.matches(instruction.trim()).count(), 1, "{instruction}:\n{text}");
    }
    let unfolded = folder.run("trace a.ron --unfold", 0).stdout;
    assert_eq!(unfolded.matches("v_cmpx_lt_u32").count(), 25);

    // Every instruction is either shown or counted.
    let json = folder.run("trace a.ron --json", 0).json();
    let folds = text.lines().filter_map(|line| line.trim().strip_prefix("... ")?.split(' ').next());
    let folded: usize = folds.filter_map(|count| count.parse::<usize>().ok()).sum();
    assert_eq!(
        [json.len() - 2, folded + 19].map(|count| json!(count)),
        [&json[0]["executed"]; 2].map(Clone::clone)
    );
}

#[test]
fn an_explanation_leads_with_its_summary_and_stays_short() {
    let folder = draw_of(&NESTED.replace("v1, 10, v1", "v1, 2000, v1"));
    let text = folder.run("trace a.ron --why 1,0", 0).stdout;
    assert!(text.starts_with("pixel 1,0 ends as") && text.lines().count() < 45, "{text}");
    assert_mentions(&text, &["triangle 0: written, in lane 1 of wave 0", "lane 1 takes 2001"]);
    assert_eq!(folder.run("trace a.ron --pixel 1,0 --why", 0).stdout, text);
    for wrong in ["trace a.ron --why", "trace a.ron --why 1,0 --pixel 2,0"] {
        folder.run(wrong, 2);
    }
    assert!(folder.run("trace a.ron --why 1,0 --unfold", 0).stdout.lines().count() > 10_000);
}

#[test]
fn an_explanation_of_long_straight_code_keeps_its_discard() {
    let sums = "v_add_f32 v2, 1.0, v2\n".repeat(500);
    let folder = draw_of(&format!(
        "s_mov_b32 s0, exec_lo\nv_mov_b32 v2, 0\n{sums}v_cmp_lt_f32 vcc_lo, 0, v2
        s_and_b32 s1, vcc_lo, 2\ns_and_not1_b32 s0, s0, s1\n{sums}s_mov_b32 exec_lo, s0
        exp mrt0 v2, v2, v2, v2 done\ns_endpgm"
    ));
    let text = folder.run("trace a.ron --why 0,0", 0).stdout;
    assert!(text.lines().count() < 130, "{text}");
    assert_mentions(&text, &["more instructions, which --wave 0 --lane 0 shows", "exp mrt0"]);
    assert_eq!(
        folder.run("trace a.ron --wave 0 --lane 0", 0).stdout.matches("v_add").count(),
        1000
    );
    assert_mentions(&folder.run("trace a.ron --why 1,0", 0).stdout, &["s_and_not1_b32 s0, s0, s1"]);
}

#[test]
fn each_half_of_a_register_is_followed_to_its_own_writer() {
    let folder = draw_of(
        "v_fma_mixhi_f16 v2, 4.0, 1.0, 0
        v_fma_mixlo_f16 v2, 1.0, 1.0, 0
        v_fma_mixhi_f16 v2, 2.0, 1.0, 0
        exp mrt0 v2, v2, v2, v2 done\ns_endpgm",
    );
    let text = folder.run("trace a.ron --lane 0", 0).stdout;
    assert_mentions(&text, &["v_fma_mixlo_f16 v2, 1.0", "v_fma_mixhi_f16 v2, 2.0"]);
    assert!(!text.contains("4.0"), "{text}");
}

#[test]
fn a_move_that_an_inactive_lane_cancels_decides_the_result_too() {
    let folder = draw_of(
        "v_mov_b32 v2, 1.0
        s_and_b32 exec_lo, exec_lo, -3
        v_mov_b32 v2, v2 quad_perm:[1,1,1,1]
        exp mrt0 v2, v2, v2, v2 done\ns_endpgm",
    );
    let text = folder.run("trace a.ron --lane 0", 0).stdout;
    assert_mentions(&text, &["v_mov_b32 v2, 1.0", "s_and_b32", "gets nothing from lane 1"]);
}

#[test]
fn a_second_call_is_no_loop() {
    let code = "s_mov_b32 s1, 99
        s_call_b64 s[4:5], function
        s_mov_b32 s1, 49
        s_call_b64 s[4:5], function
        s_endpgm
    function:
        s_nop 0
    again:
        s_sub_u32 s1, s1, 1
        s_cbranch_scc0 again
        s_setpc_b64 s[4:5]";
    let loops = &draw_of(code).run("trace a.ron --json", 0).json()[0]["loops"];
    let summary = |own: &serde_json::Value| json!([own["location"]["line"], own["most_trips"]]);
    assert_eq!(
        json!(Vec::from_iter(loops.as_array().unwrap().iter().map(summary))),
        json!([[9, 100], [9, 50]])
    );
}

#[test]
fn a_late_discard_and_the_last_instruction_are_not_folded_away() {
    let code = "s_mov_b32 s0, exec_lo
        s_mov_b32 s1, 0
    again:
        s_cmp_eq_u32 s1, 77
        s_cselect_b32 s2, 2, 0
        s_and_not1_b32 s0, s0, s2
        s_add_u32 s1, s1, 1
        s_cmp_lt_u32 s1, 100
        s_cbranch_scc1 again
        s_mov_b32 exec_lo, s0
        exp mrt0 v0, v0, v0, v0 done
        s_endpgm";
    let folder = draw_of(code);
    assert_mentions(&folder.run("trace a.ron", 0).stdout, &["2-78", "kills lane 1", "78-100"]);
    let stopped = folder.run("trace a.ron --budget 300", 3).stdout;
    let table = &stopped[..stopped.find("L live").unwrap()];
    assert!(table.trim_end().ends_with("s_cbranch_scc1 again"), "{stopped}");
}

#[test]
fn source_lines_stand_beside_instructions_as_plain_text() {
    let code = ".file 1 \"a.frag\"\n.loc 1 2 0\nv_mov_b32 v2, 1.0\n.loc 1 3 0\n\
                exp mrt0 v2, v2, v2, v2 done\ns_endpgm";
    let folder = draw_of(code);
    std::fs::write(folder.path("a.frag"), "\nfloat a = 1.0; // \x1b[2J\x07\ncolor = vec4(a);")
        .unwrap();
    for arguments in ["trace a.ron", "trace a.ron --why 0,0"] {
        let output = folder.command(arguments).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert_mentions(
            &text,
            &["a.frag:2: float a = 1.0; // \\u{1b}[2J\\u{7}", "a.frag:3: color"],
        );
    }
    assert_mentions(&folder.run("trace a.ron", 0).stdout, &["line  src", "    3    2   exact"]);
}

#[test]
fn a_lanes_samples_are_shown() {
    // The triangle's edge runs down the middle of column 1.
    let draw = white_draw("").replace("(3, -1, 0, 1)", "(-0.25, -1, 0, 1)");
    let draw = draw.replace("(-1, 3, 0, 1)", "(-0.25, 99, 0, 1)").replace("4),", "4), samples: 4,");
    let folder = Folder::with(&[("a.ron", draw)]);
    let header = &folder.run("trace a.ron --pixel 1,0 --json", 0).json()[0];
    assert_eq!(header["samples"]["covered"].as_array().unwrap()[..2], [0xf, 0x5]);
    let text = folder.run("trace a.ron --why 1,0", 0).stdout;
    assert_mentions(&text, &["sample 0 xxxx", "sample 1 x-x-", "writes samples 0, 2 of 4"]);
}
