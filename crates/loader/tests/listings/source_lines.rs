//! The lines of the source that instructions came from.

use quadwave_loader::{Options, Shader, load_file};

use crate::load;

fn lines(shader: &Shader) -> Vec<Option<String>> {
    let offsets = shader.image.code().iter().flat_map(|range| range.clone().step_by(4));
    offsets.map(|offset| shader.source_map.at(offset).map(ToString::to_string)).collect()
}

#[test]
fn loc_gives_the_instructions_after_it_a_line() {
    let shader = load(
        r#".file "a.cl"
        .file 0 "/build" "a.cl" md5 0x01
        .file 1 "inc, new" "b.h" md5 0x02 source "a \"b\""
        s_nop 0
        .loc 0 7 3 prologue_end ; a.cl:7:3
        s_nop 0
        s_nop 0
        .loc 1 2 0
        s_nop 0
        .loc 1 0 0
        s_nop 0
        .loc 9 4 0
        s_endpgm"#,
    );
    let (own, header) = (Some("/build/a.cl:7"), Some("/build/inc, new/b.h:2"));
    let expected = [None, own, own, header, None, None];
    assert_eq!(lines(&shader), expected.map(|line| line.map(String::from)));
}

/// `lines.o` is `llvm-mc -triple=amdgcn -mcpu=gfx1100 -filetype=obj -g lines.s`.
#[test]
fn dwarf_gives_lines_and_the_source_is_found_beside_the_object() {
    let options = Options { entry: Some("second".into()), ..Options::default() };
    let shader = load_file("tests/listings/lines.o".as_ref(), &options).unwrap();
    let expected = [3, 4, 7, 8].map(|line| Some(format!("tests/listings/lines.s:{line}")));
    assert_eq!(lines(&shader), expected);
    let entry = shader.source_map.at(shader.entry.offset).unwrap();
    assert_eq!(entry.text.as_deref(), Some("s_mov_b32 s0, 2"));
}

/// The scheduler has moved the load above its marker, and the two products have changed places.
const ACO_DUMP: &str = "After Instruction Selection:
ACO shader stage: SW (FS), HW (PIXEL_SHADER)
BB0
\t s2: %1:s[0-1],  v1: %2:v[0] = p_startpgm
\t// 0x10 my shader.frag:3:0
\t v1: %3 = v_mul_f32 %2, %2
\t// 0x20 my shader.frag:4:0
\t v1: %4 = v_mul_f32 2.0, %2
\t// 0x30 my shader.frag:5:0
\t s2: %5 = s_load_dwordx2 %1, 0
\t// 0x40 my shader.frag:6:0
\t v1: %6 = v_add_f32 %3, %4
\t// 0x50 my shader.frag:7:0
\tglobal_store_dword %6, %5, %3
\t// (null):0:0
\texp %6, %6, %6, %6 mrt0

After RA:
ACO shader stage: SW (FS), HW (PIXEL_SHADER)
BB0
\t s2: %1:s[0-1],  v1: %2:v[0] = p_startpgm
\t// 0x10 my shader.frag:3:0
\t s2: %5:s[0-1] = s_load_dwordx2 %1:s[0-1], 0
\t v1: %3:v[1] = v_mul_f32 %2:v[0], %2:v[0]
\t v1: %4:v[2] = v_mul_f32 2.0, %2:v[0]
\t v1: %6:v[0] = v_add_f32 %3:v[1], %4:v[2]
\tglobal_store_dword %6:v[0], %5:s[0-1], %3:v[1]
\texp %6:v[0], %6:v[0], %6:v[0], %6:v[0] mrt0

Pixel Shader
disasm:
BB0:
\ts_load_b64 s[0:1], s[0:1], null
\tv_mul_f32_e32 v2, 2.0, v0
\tv_mul_f32_e32 v1, v0, v0
\tv_add_f32_e32 v0, v1, v2
\ts_waitcnt lgkmcnt(0)
\tglobal_store_b32 v0, v1, s[0:1]
\texp mrt0 v0, v0, v0, v0 done
\ts_endpgm
";

#[test]
fn acos_markers_reach_the_machine_code_through_its_temporaries() {
    let numbers = |text: &str| {
        let shader = load(text);
        let line = |&offset| shader.source_map.at(offset).map_or(0, |at| at.line);
        Vec::from_iter(shader.listing.keys().map(line))
    };
    assert_eq!(numbers(ACO_DUMP), [5, 4, 3, 6, 0, 7, 0, 0]);
    assert_eq!(load(ACO_DUMP).source_map.at(0).unwrap().to_string(), "my shader.frag:5");
    // Either of two instructions could be the one that the IR has.
    let doubled = ACO_DUMP.replace("s_waitcnt lgkmcnt(0)", "v_add_f32_e32 v0, v2, v1");
    assert_eq!(numbers(&doubled), [5, 4, 3, 0, 0, 7, 0, 0]);
    // The markers of the later IR alone would be wrong.
    assert_eq!(numbers(&ACO_DUMP[ACO_DUMP.find("After RA").unwrap()..]), [0; 8]);
}
