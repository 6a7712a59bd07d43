//! The tools on a capture of format 1, which every later release must open.
//!
//! Its launches came from hand-built gfx1100 packets:
//!
//! | Launch | Does |
//! |---|---|
//! | 0 | Work-item N of 16 stores 100 + N at 0x200000. |
//! | 1 | Stores through an alias and to a sparse range, and loads through a read-only alias. |
//! | 2 | Paints a tiled BGRA target of 64 by 4 pixels orange. |
//! | 3 | With indices and a scissor, paints its left half yellow, by a jump to an epilog. |
//! | 4 | Faults. |
//! | 5 | Runs out of its budget. |

use serde_json::json;

use crate::{Folder, assert_mentions};

const SAMPLE: &[u8] = include_bytes!("../../shaders/format-1.qwc");
const ORANGE: [f32; 4] = [1.0, 128.0 / 255.0, 0.0, 1.0];
const YELLOW: [f32; 4] = [1.0, 1.0, 0.0, 1.0];

fn sample() -> Folder {
    Folder::with(&[("a.qwc", SAMPLE)])
}

/// The pixels at both ends of the picture that `run` saves.
fn corners(folder: &Folder, options: &str) -> [[f32; 4]; 2] {
    folder.run(&format!("run a.qwc {options} -o out.f32"), 0);
    let pixels: Vec<[f32; 4]> =
        folder.read("out.f32").chunks(16).map(bytemuck::pod_read_unaligned).collect();
    assert_eq!(pixels.len(), 64 * 4);
    [pixels[0], pixels[64 * 4 - 1]]
}

#[test]
fn every_launch_ends_as_it_did_live() {
    let folder = sample();
    let listed = folder.run("list a.qwc --json", 0).json();
    let kinds = Vec::from_iter(listed.iter().map(|launch| &launch["kind"]));
    assert_eq!(kinds, ["dispatch", "dispatch", "draw", "draw", "dispatch", "dispatch"]);
    for (launch, live) in listed[..4].iter().enumerate() {
        let run = &folder.run(&format!("run a.qwc --launch {launch} --json"), 0).json()[0];
        assert_eq!(run["same_as_live"], true);
        assert_eq!(run["statistics"]["waves"], live["waves"]);
    }
    assert_mentions(
        &folder.run("run a.qwc --launch 4", 1).stdout,
        &["a.qwc launch 4 compute shader:5"],
    );
    assert_mentions(&folder.run("run a.qwc --launch 5", 3).stdout, &["after 1000 instructions"]);
}

#[test]
fn run_saves_a_picture_or_written_pages() {
    let folder = sample();
    assert_eq!(corners(&folder, "--launch 2"), [ORANGE, ORANGE]);
    assert_eq!(corners(&folder, ""), [YELLOW, ORANGE]);
    folder.run("run a.qwc --launch 0 --save-buffer 0x200000=ids", 0);
    assert_eq!(folder.read("ids")[60..68], [115, 0, 0, 0, 0, 0, 0, 0]);
    assert_mentions(
        &folder.run("run a.qwc --launch 0 -o a.png", 2).stderr,
        &["launch 0 has no colour target 0"],
    );
}

#[test]
fn a_pixel_picks_the_last_draw_that_shaded_it() {
    let folder = sample();
    assert_mentions(
        &folder.run("trace a.qwc --pixel 31,1 --json", 0).stdout,
        &["a.qwc launch 3 pixel"],
    );
    assert_mentions(
        &folder.run("trace a.qwc --pixel 32,1 --json", 0).stdout,
        &["a.qwc launch 2 pixel"],
    );
}

#[test]
fn time_follows_a_jump_and_leaves_out_the_vertex_stage() {
    let timing = &sample().run("time a.qwc --launch 3 --json", 0).json()[0];
    let last = timing["listing"].as_array().unwrap().last().unwrap();
    assert_eq!(last["location"]["file"], "a.qwc launch 3 pixel code at 0x303000");
    assert_eq!([&last["count"], &timing["waves"]], [&json!(2); 2]);
    assert_mentions(&timing["caveats"].to_string(), &["only the pixel shader is timed"]);
}

#[test]
fn an_edited_shader_replaces_the_captured_one() {
    let folder = sample();
    let listing = folder.run("disasm a.qwc --launch 3", 0).stdout;
    std::fs::write(folder.path("blue.s"), listing.replace("v2, 0", "v2, 1.0")).unwrap();
    for options in ["", "--wave-size 32"] {
        assert_eq!(
            corners(&folder, &format!("--launch 3 --shader blue.s {options}")),
            [[1.0; 4], ORANGE]
        );
    }
    assert_mentions(&folder.run("time a.qwc --launch 3 --against blue.s", 0).stdout, &["+0.0%"]);
    assert_mentions(&folder.run("disasm a.qwc --program vertex", 0).stdout, &["exp pos0"]);
    assert_mentions(
        &folder.run("disasm a.qwc --program hull", 2).stderr,
        &["vertex, pixel, 0x303000"],
    );

    std::fs::write(folder.path("pixel.s"), folder.run("disasm a.qwc --launch 2", 0).stdout)
        .unwrap();
    assert_mentions(
        &folder.run("run a.qwc --launch 0 --shader pixel.s", 2).stderr,
        &["is a dispatch"],
    );
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let folder = Folder::with(&[("a.qwc", SAMPLE), ("a.s", b"s_endpgm")]);
    let refusals = [
        ("run a.qwc --target gfx1030", "captured on gfx1100"),
        ("run a.qwc --wave-size 32", "only with --shader"),
        ("run a.qwc -o a.qwc", "would overwrite"),
        ("check a.qwc --record", "a capture cannot"),
        ("time a.qwc --timeline t.json", "--launch"),
        ("run a.s --launch 0", "only a capture"),
        ("list a.s", "not a capture"),
    ];
    for (command, message) in refusals {
        assert_mentions(&folder.run(command, 2).stderr, &[message]);
    }
}

#[test]
fn a_damaged_capture_is_refused() {
    let changed =
        |offset: usize, byte| [&SAMPLE[..offset], &[byte], &SAMPLE[offset + 1..]].concat();
    let files = [
        (Vec::new(), "not a capture"),
        (SAMPLE[..SAMPLE.len() / 2].to_vec(), "cut off"),
        (changed(40, !SAMPLE[40]), "checksum"),
        (changed(8, 2), "has format 2"),
    ];
    for (bytes, message) in files {
        let folder = Folder::with(&[("a.qwc", bytes)]);
        for tool in ["list", "run", "check", "trace", "time"] {
            assert_mentions(&folder.run(&format!("{tool} a.qwc"), 2).stderr, &["a.qwc", message]);
        }
    }
}
