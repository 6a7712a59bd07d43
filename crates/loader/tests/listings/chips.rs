use quadwave_isa::{GFX900, GFX1030, GFX1100, GFX1200};

use crate::{assert_refused, load, radv};

#[test]
fn a_relative_is_refused_by_name() {
    let gfx9 = "\ts_mov_b32 m0, s2 ; befc0002\n\ts_endpgm ; bf810000";
    let gfx10 = "\ts_mov_b32 m0, s2 ; befc0302\n\ts_endpgm ; bf810000";
    let gfx11 = "\ts_endpgm ; bfb00000";
    for (sign, rest, chip) in [
        ("v_add_u32_e32 v0, vcc, s0, v0 ; 32000000", gfx9, "`gfx8`"),
        ("s_waitcnt lgkmcnt(0) ; BF8C007F", gfx9, "`gfx8`"),
        ("v_fma_mix_f32 v0, v0, v0, v0 ; d3a00000 04020100", gfx9, "`gfx906`"),
        ("v_pk_add_f32 v[0:1], v[0:1], v[0:1] ; d3b24000 18020100", gfx9, "`gfx90a`"),
        ("s_load_dword s0, s[2:3], 0x0 ; c0000300", gfx10, "gfx7"),
        ("v_mac_f32_e32 v0, v2, v3 ; 3e000702", gfx10, "`gfx1010`"),
        ("s_waitcnt_depctr 0xffe3 ; bfa3ffe3", gfx10, "`gfx1010`"),
        ("s_add_f32 s0, s0, s1 ; a0000100", gfx11, "`gfx1150`"),
    ] {
        assert_refused(&radv(&format!("\t{sign}\n{rest}")), 4, chip);
        let vertex = format!("Vertex Shader as VS\ndisasm:\nBB0:\n\t{sign}\n{rest}\n\n");
        assert_refused(&(vertex + &radv(rest)), 4, chip);
    }
}

#[test]
fn a_relative_in_the_metadata_is_refused_by_name() {
    assert_refused(".hsa_code_object_isa 8,0,3,\"AMD\",\"AMDGPU\"\ns_endpgm", 1, "`gfx803`");
    assert_refused("shader main\nasic(GFX10)\ns_endpgm\nend", 2, "`gfx1010`");
    assert_refused(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\ns_endpgm", 1, "`gfx90a`");
}

#[test]
fn a_generic_target_is_its_family() {
    let shader = load(".amdgcn_target \"amdgcn-amd-amdhsa--gfx10-3-generic\"\ns_endpgm");
    assert_eq!(shader.target.chip(), &GFX1030);
}

#[test]
fn a_compilers_mnemonics_show_its_chip() {
    for (code, chip) in [
        ("s_load_b32 s0, s[0:1], 0x0\ns_wait_kmcnt 0x0", &GFX1200),
        ("s_load_b32 s0, s[0:1], 0x0", &GFX1100),
        ("s_load_dword s0, s[0:1], 0x0\nv_add_nc_u32_e32 v0, s0, v0", &GFX1030),
        ("s_load_dword s0, s[0:1], 0x0\nv_add_u32_e32 v0, s0, v0", &GFX900),
    ] {
        let shader = load(&format!("void ns::k<1, 2>(float*, int):\n{code}\ns_endpgm"));
        assert_eq!(shader.target.chip(), chip);
        assert_eq!(shader.entry.name.as_deref(), Some("void ns::k<1, 2>(float*, int)"));
    }
}
