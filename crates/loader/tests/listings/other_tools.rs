use std::path::Path;

use quadwave_isa::{GFX900, GFX1030, WaveSize};
use quadwave_loader::{Options, Stage, load_file};

use crate::{assert_refused, load, try_load, words};

#[test]
fn rga_listings_are_read() {
    let code = "s_version UC_VERSION_GFX10 | UC_VERSION_W64_BIT // 000000000000: B0802004\n\
        v_add_f32 v0, v0, v1 // 000000000004: D5030000 00020300\n\
        exp mrt0, v2, v2, v2, v2 done vm // 00000000000C: F800180F 02020202\n\
        s_endpgm // 000000000014: BF810000\n";
    let whole = format!("shader main\n asic(GFX10_3)\n type(PS)\n vgpr_count(8)\n{code}end\nA = 1");
    for shader in [load(code), load(&whole)] {
        assert_eq!(shader.target.to_string(), "gfx1030 wave64");
        assert_eq!(shader.abi.stage, Some(Stage::Pixel));
        assert_eq!(words(&shader)[1..3], [0xd503_0000, 0x0002_0300]);
    }
    assert_refused(&format!("{whole}\ns_nop 0"), 11, "not between");
}

#[test]
fn code_object_v2_is_read() {
    let shader = load(
        ".hsa_code_object_isa 10,3,0,\"AMD\",\"AMDGPU\"\n.amdgpu_hsa_kernel k\nk:\n\
         .amd_kernel_code_t\nwavefront_size=6\n.end_amd_kernel_code_t\ns_endpgm",
    );
    assert_eq!((shader.entry.offset, shader.abi.stage), (256, Some(Stage::Kernel)));
    assert_eq!((shader.target.chip(), shader.target.wave_size), (&GFX1030, WaveSize::W64));
}

#[test]
fn umr_is_named() {
    assert_refused("  pgm[3@0x800100004000 + 0x0 ] = 0xbf810000\ts_endpgm", 1, "umr");
}

#[test]
fn a_disassembly_that_needs_data_is_inconclusive() {
    let listing = "s_getpc_b64 s[0:1] // 000000001600: BE804700\n\
        s_add_u32 s0, s0, 0xfffff000 // 000000001604: 8000FF00 FFFFF000\n\
        s_endpgm // 00000000160C: BFB00000\n";
    assert!(try_load(listing).unwrap_err().is_inconclusive());
}

#[test]
fn the_hosts_assembly_is_left_out_of_a_bundle() {
    let start = "# __CLANG_OFFLOAD_BUNDLE____START__";
    let text =
        format!("{start} hip-amdgcn-amd-amdhsa--gfx1100\ns_endpgm\n{start} host-x86_64\nretq");
    assert_eq!(words(&load(&text)), [0xbfb0_0000]);
}

#[test]
fn an_offload_bundle_gives_its_code_object() {
    let bundle = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/listings/bundle.co");
    let shader = load_file(&bundle, &Options::default()).unwrap();
    assert_eq!(shader.entry.name.as_deref(), Some("_Z5scalePfi"));
    let other_chip = Options { chip: Some(&GFX900), ..Options::default() };
    let error = load_file(&bundle, &other_chip).unwrap_err().to_string();
    assert!(error.contains("has code for gfx1100, not for gfx900"), "{error}");

    let damaged = Path::new(env!("CARGO_TARGET_TMPDIR")).join("damaged-bundle.co");
    let whole = std::fs::read(bundle).unwrap();
    for (bytes, cause) in [(&whole[..5000], "damaged"), (b"CCOB\x03\0", "compressed")] {
        std::fs::write(&damaged, bytes).unwrap();
        let error = load_file(&damaged, &Options::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_amds_syntax_leaves_out_comes_from_the_encoding() {
    let code = "v_interp_p2_f32  v0, v2, v1, v0 // 000000000000: CD010700 04020302\n\
        s_endpgm // 000000000008: BFB00000";
    assert_eq!(words(&load(code))[0], 0xcd01_0700);
    assert_eq!(load(code).abi.mode, Some(0x1c0));
    // In LLVM's syntax, someone has deleted `wait_exp:7`.
    assert_eq!(words(&load(&code.replace("  ", " ")))[0], 0xcd01_0000);
}

#[test]
fn a_disassembly_that_stops_early_is_refused() {
    let code = "0000000000000000 <main>:\nlds_param_load v2, attr0.x // 000000000000: CE000002\n";
    assert_refused(code, 2, "cut off");
    assert_eq!(words(&load(&format!("{code}s_code_end // 000000000004: BF9F0000"))).len(), 2);
}

#[test]
fn a_terminals_colours_are_dropped() {
    assert_eq!(words(&load("\x1b[32ms_endpgm\x1b[0m\n")), [0xbfb0_0000]);
}

#[test]
fn pals_registers_mean_wave64_unless_they_ask_for_wave32() {
    for (control, wave_size) in [("", WaveSize::W64), (", 0xa1b6: 0x8000", WaveSize::W32)] {
        let shader = load(&format!(
            ".type main,@function\nmain: s_endpgm\n.amdgpu_pal_metadata\namdpal.pipelines:\n\
             - .hardware_stages: {{.ps: {{.entry_point_symbol: main}}}}\n  \
             .registers: {{0x2c0a: 0{control}}}\n.end_amdgpu_pal_metadata"
        ));
        assert_eq!(shader.target.wave_size, wave_size);
    }
}
