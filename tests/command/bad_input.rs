use crate::{Folder, assert_mentions, white_draw};

#[test]
fn bad_assembly_names_its_line_and_keeps_the_output() {
    let cases = [
        ("s_nop 0\nv_ad_f32 v0, v1, v2", "a.s:2:1", "did you mean `v_add_f32`"),
        ("v_mov_b32 v256, 0", "a.s:1:11", "v255"),
        ("s_branch nowhere", "a.s:1:10", "`nowhere` is not defined"),
        ("x:\nx:", "a.s:2:1", "defined twice"),
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"", "a.s:1:", "gfx906"),
        (".fill 4000000000, 4, 0", "a.s:1:1", "limit"),
    ];
    for (code, place, cause) in cases {
        let folder = Folder::with(&[("a.s", code), ("a.bin", "old")]);
        assert_mentions(&folder.run("asm a.s -o a.bin", 2).stderr, &[place, cause]);
        assert_eq!(folder.read("a.bin"), b"old");
    }
}

#[test]
fn bad_scenarios_name_their_line() {
    let cases = [
        (white_draw("exepct: [],"), "a.ron:4:5", "exepct"),
        (white_draw("sgprs: {200: Words([1])},"), "a.ron:4:", "s105"),
        (white_draw(r#"sgprs: {0: Address("nothing")},"#), "a.ron:4:", "nothing"),
        (white_draw(r#"expect: [Image(file: "lost.png")],"#), "a.ron:4:", "lost.png"),
        (white_draw(r#"allow: ["races"],"#), "a.ron:4:", "no kind of finding"),
        (white_draw(r#"resources: {"b": Buffer(size: 1000000000000)},"#), "a.ron:4:", "limit"),
        (white_draw("").replace("(4, 4)", "(900000, 4)"), "a.ron:3:", "limit"),
        (white_draw("").replace("size:", "samples: 3, size:"), "a.ron:3:", "1, 2, 4 or 8"),
        (white_draw("").replace("size:", "shaded_samples: 2, size:"), "a.ron:3:", "power of two"),
        (
            white_draw("expect: [Pixel(at: (0, 0), sample: 1, color: (1, 1, 1, 1))],"),
            "a.ron:4:",
            "1 sample",
        ),
        (r#"(shader: (file: "lost.s"), launch: Wave())"#.to_owned(), "a.ron:1:", "lost.s"),
        ("(".repeat(200_000), "a.ron:1:257", "limit of 256"),
        (String::new(), "a.ron", "empty"),
    ];
    for (scenario, place, cause) in cases {
        assert_mentions(
            &Folder::with(&[("a.ron", scenario)]).run("check a.ron", 2).stderr,
            &[place, cause],
        );
    }
}

#[test]
fn cut_off_code_is_refused() {
    let elf = [&b"\x7fELF\x02\x01\x01"[..], &[0; 9], b"\x01\x00\xe0\x00"].concat();
    let files: [(&str, &[u8], &str); 5] = [
        ("literal.bin", b"\xff\x02\x00\x7e", "middle of an instruction"),
        ("odd.bin", b"\x00\x00\xb0", "cut off"),
        ("open.s", b"v_mov_b32 v0, 0", "cut off"),
        ("idle.s", b"; nothing", "no instruction"),
        ("cut.o", &elf, "damaged"),
    ];
    for (name, bytes, cause) in files {
        assert_mentions(
            &Folder::with(&[(name, bytes)]).run(&format!("run {name}"), 2).stderr,
            &[name, cause],
        );
    }
}

#[test]
fn every_command_refuses_an_empty_file() {
    for name in ["a.s", "a.bin", "a.o", "a.ll", "a.ron"] {
        let folder = Folder::with(&[(name, "")]);
        for command in
            ["run", "check", "verify", "time", "disasm", "asm -o b.bin", "view -o b.html"]
        {
            assert_mentions(&folder.run(&format!("{command} {name}"), 2).stderr, &[name, "empty"]);
        }
    }
}

#[test]
fn long_code_is_refused() {
    let nop = "s_nop 0\n";
    let files = [
        ("a.s", format!("{nop}(then repeated 1000000 times)").into_bytes(), "1000000 instructions"),
        ("a.bin", 0xbf80_0000_u32.to_le_bytes().repeat(1_000_001), "1000000 instructions"),
        ("a.s", vec![b'\n'; 4_000_001], "4000000 lines"),
        ("a.ll", vec![b'\n'; 1_000_001], "1000000 lines"),
    ];
    for (name, bytes, limit) in files {
        let folder = Folder::with(&[(name, bytes)]);
        assert_mentions(&folder.run(&format!("check {name}"), 2).stderr, &[name, limit]);
    }
}

#[test]
fn bad_options_are_refused() {
    let folder = Folder::with(&[("a.ron", white_draw(""))]);
    for (options, cause) in [
        ("trace a.ron --target gfx1150", "gfx1150"),
        ("trace a.ron --target gfx900 --wave-size 32", "wave32"),
        ("trace a.ron --wave 9", "1 wave"),
        ("trace a.ron --why 4,0", "outside"),
        ("trace a.ron --show w3", "w3"),
        ("run a.ron -o a.jpg", ".png"),
        ("check missing.ron", "missing.ron"),
    ] {
        assert_mentions(&folder.run(options, 2).stderr, &[cause]);
    }
}

#[test]
fn deep_brackets_in_ir_are_refused_before_llc_sees_them() {
    let folder =
        Folder::with(&[("a.ll", format!("define void @f() {{\n%a = add {}", "{".repeat(200_000)))]);
    for command in ["verify", "check", "modes"] {
        assert_mentions(
            &folder.run(&format!("{command} a.ll"), 2).stderr,
            &["a.ll", "line 2", "limit"],
        );
    }
}
