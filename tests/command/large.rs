//! Long loops, large inputs and many threads.

use crate::{Folder, assert_mentions};

fn dispatch(target: &str, code: &str, groups: u32, more: &str) -> String {
    format!(
        r#"(shader: (target: "{target}", stage: Compute, code: {code:?}), sgprs: {{0: Descriptor("b")}},
            launch: Dispatch(groups: ({groups}, 1, 1), group_size: (1, 1, 1)), {more})"#
    )
}

#[test]
fn a_workgroup_that_polls_for_an_earlier_one_polls_once_on_any_number_of_threads() {
    let vector = "v_readfirstlane_b32 s5, v1";
    for (target, id, load, signal) in [
        (
            "gfx1100",
            "s4",
            format!("buffer_load_b32 v1, off, s[0:3], 0 glc\ns_waitcnt vmcnt(0)\n{vector}"),
            "buffer_atomic_max_u32",
        ),
        (
            "gfx1030",
            "s4",
            format!(
                "buffer_gl1_inv\nbuffer_load_dword v1, off, s[0:3], 0\ns_waitcnt vmcnt(0)\n{vector}"
            ),
            "buffer_store_dword",
        ),
        (
            "gfx900",
            "s4",
            "s_buffer_load_dword s5, s[0:3], 0 glc\ns_waitcnt lgkmcnt(0)".into(),
            "buffer_atomic_umax",
        ),
        (
            "gfx1200",
            "ttmp9",
            format!(
                "buffer_load_b32 v1, off, s[0:3], null scope:SCOPE_DEV\ns_wait_loadcnt 0\n{vector}"
            ),
            "buffer_store_b32",
        ),
    ] {
        let offset = if target == "gfx1200" { "null" } else { "0" };
        let code = format!(
            "poll:\n{load}\ns_cmp_eq_u32 s5, {id}\ns_cbranch_scc0 poll\n\
             s_add_u32 s5, s5, 1\nv_mov_b32 v1, s5\n{signal} v1, off, s[0:3], {offset}\ns_endpgm"
        );
        let text = dispatch(target, &code, 600, r#"resources: {"b": Buffer(size: 4)}"#);
        let folder = Folder::with(&[("a.ron", text)]);
        let run =
            folder.run("run a.ron --json --threads 7 --budget 20 --save-buffer b=b", 0).json();
        assert_eq!(run[0]["statistics"]["instructions"], 600 * (code.lines().count() - 1));
        assert_eq!(folder.read("b"), 600u32.to_le_bytes());
    }
}

#[test]
fn far_more_threads_than_cores_are_not_started() {
    let mut options = quadwave::Options::default();
    options.threads = std::num::NonZeroUsize::new(1024);
    let mut scenario = quadwave::Scenario::demo(&options).unwrap();
    let most = 8.max(2 * std::thread::available_parallelism().unwrap().get());
    let (sender, counts) = std::sync::mpsc::channel();
    scenario.on_progress(move |_, _| sender.send(rayon::current_num_threads()).unwrap());
    scenario.run().unwrap();
    assert_eq!(counts.try_recv(), Ok(most.min(1024)));
}

#[test]
fn changes_to_a_buffer_of_several_blocks_are_found_and_recorded() {
    let code = "v_mov_b32 v2, 7\nv_mov_b32 v3, 8\nv_mov_b32 v1, 4194300\n\
                buffer_store_b64 v[2:3], v1, s[0:3], 0 offen\ns_endpgm";
    let more = r#"resources: {"b": Buffer(size: 4194399, data: {2: Ramp(step: 65536, count: 1048580)})},
        expect: [Memory(buffer: "b", data: {6: Words([65536])}, rest_unchanged: true)]"#;
    let folder = Folder::with(&[("a.ron", dispatch("gfx1100", code, 1, more))]);
    let notes =
        ["2 wrong words", "byte 4194300 changed from 65534", "byte 4194304 changed from 65535"];
    assert_mentions(&folder.run("check a.ron", 1).stdout, &notes);
    folder.run("check a.ron --record", 0);
    assert_mentions(&String::from_utf8(folder.read("a.ron")).unwrap(), &["4194300: Words([7, 8])"]);
}

#[test]
fn an_expectation_of_no_words_is_refused() {
    let more =
        r#"resources: {"b": Buffer(size: 4)}, expect: [Memory(buffer: "b", data: {0: Words([])})]"#;
    let wave = r#"(shader: (code: "s_endpgm"), launch: Wave(), expect: [Registers(vgprs: {0: Words([])})])"#;
    for text in [&dispatch("gfx1100", "s_endpgm", 1, more), wave] {
        let output = Folder::with(&[("a.ron", text)]).run("check a.ron", 2);
        assert_mentions(&output.stderr, &["expects nothing"]);
    }
}

#[test]
fn a_discard_is_shown_although_the_export_comes_after_a_long_loop() {
    let code = "s_and_b32 exec_lo, exec_lo, 1\ns_mov_b32 s0, 110000\n\
                again:\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 again\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm";
    let expect = r#"expect: [Lanes(at: "again", live: 1, killed: 2)]"#;
    let text = format!("(shader: (code: {code:?}), launch: Wave(exec: 3), {expect})");
    Folder::with(&[("a.ron", text)]).run("check a.ron --no-sanitize", 0);
}

#[test]
fn a_texture_may_stack_more_rows_than_an_image_has() {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 1, 20_000);
    encoder.set_color(png::ColorType::Grayscale);
    let rows = Vec::from_iter((0..20_000).map(|row| row as u8));
    encoder.write_header().unwrap().write_image_data(&rows).unwrap();
    let text = r#"(shader: (code: "s_endpgm"), resources: {"t": Image(file: "t.png", layers: 2)}, launch: Wave())"#;
    let folder = Folder::with(&[("t.png", &png[..]), ("a.ron", text.as_bytes())]);
    folder.run("run a.ron --save-buffer t=t.bin", 0);
    assert!(
        folder.read("t.bin").into_iter().eq(rows.iter().flat_map(|&grey| [grey, grey, grey, 255]))
    );
}

#[cfg(target_os = "linux")]
mod with_256_mib {
    use super::*;

    #[track_caller]
    fn run(scenario: &str, arguments: &str, status: i32) -> String {
        let folder = Folder::with(&[("a.ron", scenario)]);
        let script = format!("ulimit -d 262144; exec \"$0\" {arguments} a.ron --threads 1");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_quadwave")]).current_dir(folder.path(""));
        let output = shell.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    #[test]
    fn too_little_memory_is_an_error_and_no_abort() {
        let buffer =
            dispatch("gfx1100", "s_endpgm", 1, r#"resources: {"b": Buffer(size: 500000000)}"#);
        let picture = crate::white_draw("").replace("(4, 4)", "(7680, 4320), format: Rgba32Float");
        for scenario in [buffer, picture] {
            assert_mentions(&run(&scenario, "run", 2), &["out of memory"]);
        }
    }

    #[test]
    fn a_buffer_is_compared_without_a_second_copy() {
        let more = r#"resources: {"b": Buffer(size: 160000000)}, expect: [Memory(buffer: "b", rest_unchanged: true)]"#;
        run(&dispatch("gfx1100", "s_endpgm", 1, more), "check", 0);
    }
}
