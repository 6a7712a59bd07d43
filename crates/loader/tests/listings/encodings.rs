use crate::{assert_refused, assumes, load, radv, words};

const END: &str = "\ts_endpgm ; bfb00000";

#[test]
fn a_small_literal_stays_a_literal() {
    let shader = load(&radv(&format!("\ts_add_u32 s0, s0, 52 ; 8000ff00 00000034\n{END}")));
    assert_eq!(words(&shader), [0x8000_ff00, 0x34, 0xbfb0_0000]);
    assert!(!assumes(&shader, "holds"));
}

#[test]
fn edited_text_beats_its_encoding() {
    let shader = load(&radv(&format!("\tv_mov_b32_e32 v4, 2.0 ; 7e0802f2\n{END}")));
    assert_eq!(words(&shader)[0], 0x7e08_02f4);
    assert!(assumes(&shader, "the text holds in line 4"));
}

#[test]
fn a_mistake_in_an_edit_is_not_hidden_by_the_encoding() {
    for (text, cause) in [
        ("v_mov_b32_e32 v400, 1.0", "out of range"),
        ("v_mov_b32_e32 v4, 1.0 clmap", "clmap"),
        ("v_nott_b32_e32 v4, 1.0", "did you mean"),
        ("v_mov_b32_e32 v4, 0x1ffffffff", "too large"),
    ] {
        assert_refused(&radv(&format!("\t{text} ; 7e0802f2\n{END}")), 4, cause);
    }
}

#[test]
fn text_that_is_not_understood_gives_way_to_its_encoding() {
    for text in ["(invalid instruction)", "\tv_from_a_later_llvm v4, 1.0"] {
        let shader = load(&radv(&format!("{text} ; 7e0802f2\n{END}")));
        assert_eq!(words(&shader), [0x7e08_02f2, 0xbfb0_0000]);
        assert_eq!(shader.listing[&0].text, "v_mov_b32_e32 v4, 1.0");
        assert!(assumes(&shader, "the encoding holds in line 4"));
    }
    let half = "\tv_fmaak_f16 v1, 2.0, v1, 0xffffc000 ; 700202f4 ffffc000\n\ts_endpgm ; bf810000";
    assert_eq!(words(&load(&radv(half))), [0x7002_02f4, 0xffff_c000, 0xbf81_0000]);
}

#[test]
fn an_image_instruction_that_llvm_printed_short_is_decoded() {
    let load_line =
        "image_load v9, v1, s[8:15] dmask:0x7 dim:SQ_RSRC_IMG_2D ; d1c00001 00001009 00000001";
    let shader = load(&radv(&format!("\t{load_line}\n{END}")));
    assert!(shader.listing[&0].text.starts_with("image_load v[9:11], [v1, v0]"));
}

#[test]
fn an_invalid_line_takes_its_second_word_from_the_next() {
    let first = "(invalid instruction) ; d5030000";
    let shader = load(&radv(&format!("{first}\n\tv_sub_f32_e32 v1, v0, v1 ; 08020300\n{END}")));
    let texts: Vec<_> = shader.listing.values().map(|it| &it.text[..]).collect();
    assert_eq!(texts, ["v_add_f32_e64 v0, v0, v1 mul:2", "s_endpgm"]);
    assert_refused(&radv(&format!("{first}\nBB1:\n{END}")), 4, "stops within an instruction");
    assert_refused(&radv(&format!("(invalid instruction) ; ffffffff\n{END}")), 4, "no instruction");
}

#[test]
fn repeats_are_expanded() {
    let code = format!("\ts_nop 0 ; bf800000\n\t(then repeated 2 times)\n{END}");
    assert_eq!(words(&load(&radv(&code))), [0xbf80_0000, 0xbf80_0000, 0xbf80_0000, 0xbfb0_0000]);
    assert_refused(&radv(&format!("\t(then repeated 2 times)\n{END}")), 4, "no instruction");
}

/// Takes the address of a table, which lies `padding` bytes after 20 of code.
fn table_user(padding: u32) -> String {
    let distance = 16 + padding;
    radv(&format!(
        "\ts_getpc_b64 s[0:1] ; be804700\n\ts_nop 0 ; bf800000\n\
         \ts_add_u32 s0, s0, {distance} ; 8000ff00 {distance:08x}\n{END}\n\n\
         /* constant data */\n[000000] 11111111 22222222"
    ))
}

#[test]
fn constant_data_lies_where_the_encodings_point() {
    for padding in [0, 20, 236] {
        let words = words(&load(&table_user(padding)));
        assert_eq!(words[3], 16 + padding);
        assert_eq!(words[5 + padding as usize / 4..], [0x1111_1111, 0x2222_2222]);
    }
}

#[test]
fn constant_data_is_found_after_an_edit() {
    for replacement in ["", "\ts_nop 0\n\ts_mov_b32 s5, 0x12345\n"] {
        let words = words(&load(&table_user(0).replace("\ts_nop 0 ; bf800000\n", replacement)));
        let distance = words[words.iter().position(|&it| it == 0x8000_ff00).unwrap() + 1];
        assert_eq!(words[1 + distance as usize / 4], 0x1111_1111);
    }
}

#[test]
fn constant_data_must_be_whole() {
    let whole = table_user(20);
    assert_refused(whole.split("\n/*").next().unwrap(), 6, "lacks the constant data");
    assert_refused(&whole.replace("[000000]", "[000032]"), 10, "from byte 0");
    assert_refused(&whole.replace("22222222", "2222"), 10, "8 hex digits");
}

#[test]
fn a_branch_by_a_number_follows_its_target_through_an_edit() {
    let listing = "0000000000000100 <k>:\n\
        s_cbranch_scc1 1 // 000000000100: BFA20001\n\
        s_nop 0 // 000000000104: BF800000\n\
        s_endpgm // 000000000108: BFB00000\n";
    assert_eq!(words(&load(&listing.replace("s_nop", "s_nop 1\ns_nop")))[0], 0xbfa2_0002);
    assert_eq!(words(&load(&listing.replace("scc1 1", "scc1 0")))[0], 0xbfa2_0000);
    assert_refused(listing.split("s_endpgm").next().unwrap(), 2, "cut off");
}

#[test]
fn constant_data_must_fill_its_descriptor() {
    let dump = |size: u32| {
        radv(&format!(
            "\ts_getpc_b64 s[0:1] ; be804700\n\ts_add_u32 s0, s0, 0x60 ; 8000ff00 00000060\n\
             \ts_mov_b64 s[4:5], s[0:1] ; be840100\n\ts_movk_i32 s6, {size} ; b006{size:04x}\n\
             \ts_buffer_load_b32 s0, s[4:7], null ; f4200002 f8000000\n{END}\n\n\
             /* constant data */\n[000000] 11111111 22222222"
        ))
    };
    assert_eq!(words(&load(&dump(8))).last(), Some(&0x2222_2222));
    assert_refused(&dump(12), 5, "lacks the constant data");
}

#[test]
fn symbol_tables_and_data_sections_of_a_disassembly_are_skipped() {
    let listing = "SYMBOL TABLE:\n0000000000000100 g F .text 0000000000000004 k\n\n\
        Disassembly of section .strtab:\n0000000000000000 <.strtab>:\n.byte 0 // 000000000000: 00\n\
        Disassembly of section .text:\n0000000000000100 <k>:\ns_endpgm // 000000000100: BFB00000\n\
        Disassembly of section .rodata:\n0000000000000200 <k.kd>:\ns_nop 0 // 000000000200: BF800000\n";
    assert_eq!(words(&load(listing)), [0xbfb0_0000]);
}

#[test]
fn a_missing_label_is_not_blamed_on_the_wave_size() {
    assert_refused("s_cbranch_execz lost\nv_add_co_u32 v0, vcc_lo, s0, v0\ns_endpgm", 1, "lost");
}
