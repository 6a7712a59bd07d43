//! The file name `-`.

use std::fs::File;
use std::io::Write;

use crate::{Folder, Output, assert_mentions, white_draw};

const LISTING: &str = "; \"one\"\nv_mov_b32 v2, 1.0\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm\n";
const IR: &str = "define amdgpu_ps float @main(float %x) {\n  ret float %x\n}\n";

impl Folder {
    /// Runs the command at the end of a pipe, which must have room for the input.
    #[track_caller]
    fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str, status: i32) -> Output {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(input.as_ref()).unwrap();
        drop(writer);
        self.run_as(arguments, status, |command| command.stdin(reader))
    }
}

#[test]
fn a_pipe_gives_what_the_file_gives() {
    let draw = white_draw("");
    let folder =
        Folder::with(&[("a.s", LISTING), ("b.s", LISTING), ("a.ron", &draw), ("a.ll", IR)]);
    folder.run("asm a.s -o a.bin", 0);
    for (file, arguments) in [
        ("a.s", "run FILE"),
        ("a.s", "check FILE"),
        ("a.s", "trace FILE"),
        ("a.s", "disasm FILE"),
        ("a.s", "verify FILE --against b.s"),
        ("a.s", "check a.ron --shader FILE"),
        ("a.bin", "disasm FILE"),
        ("a.ron", "check FILE"),
        ("a.ron", "trace FILE --why 1,1"),
        ("a.ron", "time FILE --against b.s --json"),
        ("a.ll", "modes FILE"),
    ] {
        let named = folder.run(&arguments.replace("FILE", file), 0).stdout;
        let piped = folder.pipe(folder.read(file), &arguments.replace("FILE", "-"), 0).stdout;
        assert_eq!(piped, named.replace(file, "-"), "{arguments} for {file}");
    }
}

#[test]
fn a_suggested_command_reads_standard_input_again() {
    let undefined = "exp mrt0 v9, v9, v9, v9 done\ns_endpgm";
    let scenario = format!("(shader: (code: {undefined:?}), launch: Wave(exec: 1))");
    let output = Folder::with::<&str>(&[]).pipe(scenario, "check -", 1);
    assert_mentions(&output.stdout, &["quadwave trace - --wave 0"]);
}

#[test]
fn a_capture_is_read_from_standard_input() {
    let (folder, capture) = (Folder::with::<&str>(&[]), "shaders/format-1.qwc");
    std::fs::copy(capture, folder.path("a.qwc")).unwrap();
    let given = folder.run_as("list -", 0, |command| command.stdin(File::open(capture).unwrap()));
    assert_eq!(given.stdout, folder.run("list a.qwc", 0).stdout.replace("a.qwc", "-"));
}

#[test]
fn input_of_no_clear_kind_is_refused_with_the_cause() {
    let folder = Folder::with::<&str>(&[]);
    let mixed = format!("#version 450\n{IR}");
    assert_mentions(
        &folder.pipe(mixed, "check -", 2).stderr,
        &["kind of standard input is unclear"],
    );
    assert_mentions(&folder.pipe("", "check -", 2).stderr, &["empty"]);
    assert_mentions(&folder.pipe([1, 0, 0, 0], "check -", 2).stderr, &["not text", ".bin"]);
    let typo = folder.pipe(LISTING.replace("v_mov", "v_mvo"), "check -", 2).stderr;
    assert!(typo.contains("-:2") && !typo.contains("unclear"), "{typo}");
}

#[test]
fn a_saved_scenario_holds_a_piped_listing() {
    let folder = Folder::with(&[("a.s", LISTING)]);
    folder.pipe(LISTING, "run - --save-scenario saved.ron", 0);
    assert_mentions(&folder.run("trace saved.ron", 0).stdout, &["v_mov_b32 v2, 1.0"]);

    folder.run("asm a.s -o a.bin", 0);
    let refused = folder.pipe(folder.read("a.bin"), "run - --save-scenario raw.ron", 2);
    assert_mentions(&refused.stderr, &["save the shader first"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_redirected_file_is_not_overwritten() {
    let folder = Folder::with(&[("a.s", LISTING)]);
    let file = File::open(folder.path("a.s")).unwrap();
    folder.run_as("asm - -o a.s", 2, |command| command.stdin(file));
    assert_eq!(folder.read("a.s"), LISTING.as_bytes());
}
