use quadwave_isa::{GFX900, GFX1100, GFX1200, Target, WaveSize, assemble};

use crate::{assert_refused, load, words};

#[test]
fn aliases_assemble_as_their_usual_names() {
    let dpp8 = "v_mov_b32 v0, v1 dpp8:[0,0,0,0,0,0,0,0]";
    for (chip, alias, usual) in [
        (&GFX1100, "v_add_u32_e32 v1, v0, v0", "v_add_nc_u32 v1, v0, v0"),
        (&GFX1100, "v_cmpx_tru_i32 v0, v1", "v_cmpx_t_i32 v0, v1"),
        (&GFX1200, "v_mul_legacy_f32 v0, v1, v2", "v_mul_dx9_zero_f32 v0, v1, v2"),
        (&GFX1200, "ds_subrev_u32 v0, v1", "ds_rsub_u32 v0, v1"),
        (&GFX1100, "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS, 0, 0)", "s_sendmsg 3"),
        (&GFX1100, &format!("{dpp8} fi:0"), dpp8),
        (&GFX900, "v_interp_p1_f32 v2, v0, attr0.y", "v_interp_p1_f32_e32 v2, v0, attr0.y"),
    ] {
        let code = |text| assemble(text, Target::new(chip, WaveSize::W64), &|_| None).unwrap();
        assert_eq!(code(alias), code(usual), "{alias}");
    }
}

#[test]
fn data_after_a_section_of_notes_is_kept() {
    for (leave, back) in [(".pushsection", ".popsection"), (".section", ".previous")] {
        let text = format!("s_endpgm\n.rodata\n{leave} .note.x\n.long 1\n{back}\n.long 2");
        assert_eq!(words(&load(&text)), [0xbfb0_0000, 2]);
    }
}

#[test]
fn alignment_and_fills_follow_llvm_mc() {
    assert_eq!(words(&load("s_endpgm\n.p2align 4,,8")).len(), 1);
    assert_eq!(words(&load("s_endpgm\n.p2align 3,,8")), [0xbfb0_0000, 0xbf80_0000]);
    assert_eq!(words(&load("s_endpgm\n.fill 1, 8, -1"))[1..], [u32::MAX, 0]);
}

#[test]
fn what_would_be_lost_is_named() {
    assert_refused("s_endpgm\n/* open\ns_nop 0", 2, "no `*/`");
    assert_refused("s_endpgm\n.byte 256", 2, "does not fit");
    let kernel =
        |field| format!("k: s_endpgm\n.rodata\n.amdhsa_kernel k\n{field}\n.end_amdhsa_kernel");
    assert_refused(&kernel(".amdhsa_group_segment_size 64"), 4, "this field");
    assert_refused(&kernel(".amdhsa_group_segment_fixed_size unknown"), 4, "does not give");
}
