use crate::{Folder, assert_mentions};

const TEXTURED: &str = "\
s_mov_b32 m0, s3
s_mov_b32 s3, 0xffff8000
s_load_b256 s[8:15], s[2:3], 0x20
s_load_b128 s[4:7], s[2:3], 0x40
s_wqm_b32 exec_lo, exec_lo
lds_param_load v2, attr1.x
v_interp_p10_f32 v3, v2, v0, v2
v_interp_p2_f32 v2, v2, v1, v3
s_waitcnt lgkmcnt(0)
image_sample v[0:3], [v2, v2], s[8:15], s[4:7] dmask:0xf dim:SQ_RSRC_IMG_2D
s_waitcnt vmcnt(0)
exp mrt0 v0, v1, v2, v3 done
s_endpgm
";

#[test]
fn a_bare_shader_gets_its_inputs_and_saves_them() {
    let folder = Folder::with(&[("my shader.s", TEXTURED)]);
    std::fs::create_dir(folder.path("saved")).unwrap();
    let trace = folder.run("trace 'my shader.s' --save-scenario saved/a.ron", 0).stdout;
    assert_mentions(
        &trace,
        &[
            "s3 holds the primitive mask",
            "byte 32 of table0 holds the descriptor of image0",
            "2 attributes",
            "H",
        ],
    );
    folder.run("check 'my shader.s' saved", 0);
    folder.run("run 'my shader.s' -o bare.f32", 0);
    folder.run("run saved/a.ron -o saved.f32", 0);
    assert_eq!(folder.read("bare.f32"), folder.read("saved.f32"));
    assert!(folder.read("bare.f32").iter().any(|&byte| byte != 0));
}

#[test]
fn listings_as_editors_save_them_give_the_same_code() {
    let utf16: Vec<_> =
        format!("\u{feff}{TEXTURED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{}", TEXTURED.replace('\n', " ; größe\r\n")).into_bytes(),
        TEXTURED.replace(' ', "\t").replace("s_", "S_").into_bytes(),
        format!("/* two\nlines */ # note\n{}", TEXTURED.trim_end().replace('\n', " // x\n"))
            .into_bytes(),
        TEXTURED.replace('\n', " ; x\r").into_bytes(),
        [TEXTURED.as_bytes(), b"; caf\xe9"].concat(),
        utf16,
    ];
    for variant in variants {
        let folder = Folder::with(&[("clean.s", TEXTURED.as_bytes()), ("saved.s", &variant)]);
        folder.run("asm clean.s -o clean.bin", 0);
        folder.run("asm saved.s -o saved.bin", 0);
        assert_eq!(folder.read("clean.bin"), folder.read("saved.bin"));
    }
}

#[test]
fn disassembly_assembles_to_the_same_code() {
    let folder = Folder::with(&[("a.s", TEXTURED)]);
    folder.run("asm a.s -o a.bin", 0);
    std::fs::write(folder.path("b.s"), folder.run("disasm a.bin", 0).stdout).unwrap();
    folder.run("asm b.s -o b.bin", 0);
    assert_eq!(folder.read("a.bin"), folder.read("b.bin"));
}

#[test]
fn a_radv_dump_gives_its_pixel_shader_and_its_chip() {
    let dump = "\
shader: MESA_SHADER_FRAGMENT
impl main {
\tvec1 32 ssa_0 = load_const (0x3f800000 = 1.000000)
}

Pixel Shader
disasm:
BB0:
\tv_mov_b32_e32 v0, 1.0                  ; 7e0002f2
\texp mrt0 v0, v0, v0, v0 done vm        ; c400180f 00000000
\ts_endpgm                               ; bf810000

After RA:
Vertex Shader as VS
disasm:
BB0:
\texp pos0 v0, v1, v2, v3 done           ; c40008cf 03020100
\ts_endpgm                               ; bf810000
";
    let folder = Folder::with(&[("dump.txt", dump)]);
    assert_mentions(&folder.run("trace dump.txt", 0).stdout, &["gfx900 wave64", "exp mrt0"]);
    assert_mentions(&folder.run("trace dump.txt --entry vertex", 3).stderr, &["vertex shaders"]);
}

#[test]
fn a_shader_that_leaves_its_colours_to_an_epilog_reports_its_registers() {
    let listing = ".type main,@function\nmain:\nv_mov_b32 v0, 2.5\n.Lfunc_end0:\n.size main, .Lfunc_end0-main";
    let run = Folder::with(&[("a.s", listing)]).run("run a.s --json", 0).json();
    assert!(run[0]["returned"]["v0"].as_array().unwrap().contains(&2.5f32.to_bits().into()));
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_while_it_writes_keeps_the_earlier_file() {
    let draw = crate::white_draw("").replace("(4, 4)", "(64, 64)");
    let folder = Folder::with(&[("a.ron", draw.as_str()), ("a.f32", "old")]);
    // The system kills a process whose file passes this limit.
    let script = "ulimit -c 0; ulimit -f 8; exec \"$0\" run a.ron -o a.f32";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_quadwave")]).current_dir(folder.path(""));
    assert_eq!(shell.output().unwrap().status.code(), None);
    assert_eq!(folder.read("a.f32"), b"old");
}
