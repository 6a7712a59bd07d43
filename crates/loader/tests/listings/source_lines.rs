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
