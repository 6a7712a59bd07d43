//! Colours, pipes and long output.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::{Folder, assert_mentions};

/// A loop of 40,000 instructions, after which lane 1 is demoted.
const LONG: &str = r#"(
    shader: (code: "
        s_mov_b32 s0, exec_lo
        s_wqm_b32 exec_lo, exec_lo
        s_mov_b32 s1, 10000
    top:
        v_add_f32 v0, 1.0, v0
        s_delay_alu instid0(VALU_DEP_1)
        s_sub_u32 s1, s1, 1
        s_cbranch_scc0 top
        s_and_not1_b32 s0, s0, 2
        v_mov_b32 v0, v0 quad_perm:[1,0,3,2]
        s_mov_b32 exec_lo, s0
        exp mrt0 v0, v0, v0, v0 done
        s_endpgm
    "),
    launch: Wave(exec: 0x3, vgprs: {0: Floats([0, 1, 2, 3])}),
)"#;

#[test]
fn the_pages_of_a_long_trace_join_up() {
    let folder = Folder::with(&[("a.ron", LONG)]);
    let scenario = quadwave::Scenario::open(folder.path("a.ron"), &Default::default()).unwrap();
    let whole = scenario.trace(&Default::default()).unwrap();
    let paged = folder.run("trace a.ron --json", 0).json();
    assert_eq!(paged.len(), 40_012 + 2);
    for (row, expected) in paged[1..].iter().zip(whole.rows()) {
        assert_eq!(
            (row["cycle"].as_u64(), row["exec"].as_u64()),
            (Some(expected.cycle()), Some(expected.exec()))
        );
    }
    for (arguments, additions) in [("trace a.ron --unfold", 10_001), ("trace a.ron", 1)] {
        let text = folder.run(arguments, 0).stdout;
        assert_mentions(&text, &["demotes lane 1"]);
        let counts =
            ["instruction\n", "L live", "v_add_f32"].map(|part| text.matches(part).count());
        assert_eq!(counts, [1, 1, additions]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[("a.ron", LONG)]);
    let mut command = folder.command("trace a.ron --unfold");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(first.starts_with("wave 0"));
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn no_color_beats_a_request_for_colours() {
    let has_colour = |no_color: &str| {
        let folder = Folder::with::<&str>(&[]);
        let output =
            folder.command("run").envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", no_color)]).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert_eq!(["", "1"].map(has_colour), [true, false]);
}
