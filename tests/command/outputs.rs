//! An output never replaces an input, and leaves no litter.

use std::fs;

use crate::{Folder, assert_mentions, white_draw};

const SHADER: &str = "v_mov_b32 v2, 1.0\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm";

#[track_caller]
fn assert_keeps(folder: &Folder, arguments: &str, input: &str) {
    let before = folder.read(input);
    assert_mentions(&folder.run(arguments, 2).stderr, &["would overwrite"]);
    assert_eq!(folder.read(input), before, "{arguments}");
}

#[test]
fn no_command_replaces_a_file_that_it_is_given() {
    let (draw, machine) = (white_draw(""), quadwave::Target::Gfx1100.machine_file());
    let folder = Folder::with(&[
        ("a.s", SHADER),
        ("b.s", SHADER),
        ("a.ron", &draw),
        ("a.ll", "define amdgpu_ps void @f() {\n  ret void\n}"),
        ("machine.ron", machine),
    ]);
    fs::create_dir(folder.path("sub")).unwrap();
    fs::hard_link(folder.path("a.s"), folder.path("link.ron")).unwrap();
    for (arguments, input) in [
        ("asm a.s -o a.s", "a.s"),
        ("asm a.s -o sub/../a.s", "a.s"),
        ("trace a.s --save-scenario link.ron", "link.ron"),
        ("view a.ron -o a.ron", "a.ron"),
        ("view a.ron --shader a.s -o a.s", "a.s"),
        ("view a.ll --asm a.s -o a.ll", "a.ll"),
        ("reduce a.ll --policy amd -o a.ll", "a.ll"),
        ("time a.s --against b.s --timeline b.s", "b.s"),
        ("time a.s --machine machine.ron --timeline machine.ron", "machine.ron"),
    ] {
        assert_keeps(&folder, arguments, input);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.s", folder.path("a.bin")).unwrap();
        assert_keeps(&folder, "asm a.s -o a.bin", "a.s");
    }
}

#[test]
fn no_command_replaces_a_file_that_its_scenario_names() {
    let named = r#"resources: {"t": Image(file: "t.png"), "b": Buffer(data: {0: File("b.bin")})},
        expect: [Image(file: "right.png")]"#;
    let recorded = r#"resources: {"t": Image(file: "t.png")}, expect: [Image(file: "./t.png")]"#;
    let folder = Folder::with(&[
        ("white.ron", &white_draw("")[..]),
        ("a.ron", &white_draw(named)),
        ("grey.ron", &white_draw(recorded).replace("1.0", "0.5")),
        ("b.bin", "data"),
    ]);
    folder.run("run white.ron -o t.png", 0);
    folder.run("run white.ron -o right.png", 0);
    assert_keeps(&folder, "run a.ron -o t.png", "t.png");
    assert_keeps(&folder, "run a.ron --save-buffer b=b.bin", "b.bin");
    assert_keeps(&folder, "check a.ron --diff right.png", "right.png");
    assert_keeps(&folder, "check grey.ron --record", "t.png");
    let twice = folder.run("run a.ron -o new.png --save-buffer b=./new.png", 2);
    assert_mentions(&twice.stderr, &["another output"]);
    assert!(!folder.path("new.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_has_no_name_while_it_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let entries = || fs::read_dir(folder.path()).unwrap().count();
    quadwave::write_atomically(&folder.path().join("out"), |out| write!(out, "{}", entries()))
        .unwrap();
    assert_eq!((&fs::read(folder.path().join("out")).unwrap()[..], entries()), (&b"0"[..], 1));
}

#[cfg(unix)]
#[test]
fn a_linked_folder_of_scenarios_is_checked() {
    use std::os::unix::fs::symlink;
    let wrong = white_draw("expect: [Pixel(at: (0, 0), color: (0, 0, 0, 0))]");
    let (folder, other) =
        (Folder::with(&[("a.ron", white_draw(""))]), Folder::with(&[("b.ron", wrong)]));
    symlink(other.path(""), folder.path("linked")).unwrap();
    symlink(".", folder.path("loop")).unwrap();
    symlink("gone", folder.path("dead.txt")).unwrap();
    assert_mentions(&folder.run("check .", 1).stdout, &["1 passed, 1 failed"]);
    symlink("gone", folder.path("dead.ron")).unwrap();
    assert_mentions(&folder.run("check .", 2).stderr, &["dead.ron"]);
}
