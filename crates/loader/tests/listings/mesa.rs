use quadwave_isa::WaveSize;
use quadwave_loader::{
    ComputeRegisters, Driver, Options, Origin, PixelInputs, UserData, load_text,
};

use crate::{assert_refused, assumes, load, radv, words};

const MOVE: &str = "\tv_mov_b32_e32 v4, 1.0 ; 7e0802f2";
const GFX11_END: &str = "\ts_endpgm ; bfb00000";
const GFX10_CODE: &str = "\ts_mov_b32 m0, s2 ; befc0302\n\ts_endpgm ; bf810000";

#[test]
fn a_dump_is_read_to_its_end_or_names_the_line() {
    let noise = "vkQueueSubmit took 3 ms";
    assert_refused(&radv(&format!("{MOVE}\n{noise}\n{GFX11_END}")), 5, "vkQueueSubmit");
    assert_refused(&radv(MOVE), 4, "cut off");
    let shader = load(&radv(&format!("{MOVE}\n\nv_nop\nloop:\n{GFX11_END}\n\n{noise}")));
    assert_eq!(shader.listing.len(), 3);
    let excuse = "Shader disassembly is not supported in the current configuration";
    assert_refused(&radv(excuse), 4, "could not disassemble");
}

#[test]
fn mesa_flushes_f32_denormals_even_with_no_headings() {
    let add = "v_add_f32_e64 v0, v0, v1 mul:2";
    let shader = load(&format!("{add} ; d5030000 08020300\n{GFX11_END}"));
    assert_eq!(shader.abi.mode, Some(0x1c0));
    assert!(assumes(&shader, "denormals are flushed"));
    let by_hand = load(&format!("{add} ; 3f800000\ns_endpgm"));
    assert_eq!(by_hand.abi.mode, None);
    assert!(assumes(&by_hand, "denormals are kept"));
}

#[test]
fn mesa_is_wave64_unless_the_code_shows_otherwise() {
    let shader = load(&radv(GFX11_END));
    assert_eq!(
        (shader.target.wave_size, shader.wave_size_origin),
        (WaveSize::W64, Origin::Default)
    );
    for sign in [
        "s_wqm_b32 exec_lo, exec_lo ; befe1c7e",
        "v_cmp_lt_f32_e32 vcc_lo, 0, v3 ; 7c220680",
        "v_mbcnt_lo_u32_b32 v0, -1, s0 ; d71f0000 000000c1",
    ] {
        let shader = load(&radv(&format!("\t{sign}\n{GFX11_END}")));
        assert_eq!(
            (shader.target.wave_size, shader.wave_size_origin),
            (WaveSize::W32, Origin::Code)
        );
    }
}

fn compute(nir: &str, arguments: &str, uses: &str) -> String {
    format!(
        "shader: MESA_SHADER_COMPUTE\n{nir}\n\nAfter RA:\n\t {arguments} = p_startpgm\n\t{uses}\n\n\
         Compute Shader\ndisasm:\nBB0:\n{GFX10_CODE}\n\n\
         Compute Shader:\n*** SHADER STATS ***\nLDS size: 1024\nScratch size: 2048\n"
    )
}

#[test]
fn a_compute_dump_gives_its_launch() {
    let mesa25 = "workgroup_size: 16, 8, 2\nshared_size: 1000\nimpl main {\n\
        div 32 %8 = @load_scalar_arg_amd (base=4, arg_upper_bound_u32_amd=0)\n\
        con 32x3 %3 = @load_num_workgroups\ncon 32x3 %35 = @load_workgroup_id\n\
        div 32 %9 = iand %8, %7 (0x3f)\ncon 32 %1 = imul %35.y, %3.x\n}";
    let mesa22 = "workgroup-size: 16, 8, 2\nshared-size: 1000\nimpl main {\n\
        vec1 32 ssa_1 = intrinsic load_subgroup_id () ()\n\
        vec3 32 ssa_2 = intrinsic load_num_workgroups () ()\n\
        vec3 32 ssa_4 = intrinsic load_workgroup_id () ()\nvec1 32 ssa_40 = imul ssa_4.y, ssa_2.x\n}";
    let arguments = "s2: %22:s[0-1],  s1: %23:s[2],  s1: %24:s[3],  s1: %25:s[4],  s1: %26:s[5],  \
        s1: %28:s[6],  s1: %29:s[7],  s1: %30:s[8],  v3: %31:v[0-2]";
    for nir in [mesa25, mesa22] {
        let abi = load(&compute(nir, arguments, "s_mul_i32 %28:s[6], %29:s[7]")).abi;
        assert_eq!((abi.group_size, abi.lds_size), (Some([16, 8, 2]), Some(1024)));
        assert_eq!((abi.user_sgprs, abi.scratch_size), (Some(6), Some(64)));
        let group_id = [false, true, false];
        let system =
            ComputeRegisters { group_id, group_info: true, scratch: true, item_id_dimensions: 3 };
        assert_eq!(abi.compute, Some(system));
        assert_eq!(abi.user_data[&4], UserData::WorkgroupCount(1));
    }
}

#[test]
fn an_unused_information_word_is_not_taken_for_an_id() {
    let nir = "impl main {\ncon 32x3 %5 = @load_workgroup_id\ncon 32 %1 = ineg %5.x\n}";
    let arguments = "s2: %2:s[0-1],  s1: %3:s[2],  s1: %4:s[3],  s1: %5:s[4],  v3: %6:v[0-2]";
    assert_eq!(load(&compute(nir, arguments, "s_not_b32 %3:s[2]")).abi.user_sgprs, Some(2));
    assert_eq!(load(&compute(nir, arguments, "s_not_b32 %4:s[3]")).abi.user_sgprs, Some(3));
}

#[test]
fn float_controls_set_the_mode() {
    let dump = compute("float_controls_execution_mode: 0x00080400", "s2: %2:s[0-1]", "");
    assert_eq!(load(&dump).abi.mode, Some(0x1f3));
}

#[test]
fn a_pixel_dump_gives_its_inputs() {
    let mesa25 = "div 32 %56 = @load_vector_arg_amd (base=14, arg_upper_bound_u32_amd=0)\n\
        div 32 %60 = @load_vector_arg_amd (base=12, arg_upper_bound_u32_amd=0)";
    let mesa22 = "vec4 32 ssa_1 = intrinsic load_frag_coord () ()\n\
        vec1 1 ssa_2 = intrinsic load_front_face () ()\nvec1 32 ssa_3 = bcsel ssa_2, ssa_1.z, ssa_0";
    for nir in [mesa25, mesa22] {
        let abi = load(&format!(
            "shader: MESA_SHADER_FRAGMENT\nimpl main {{\n{nir}\n}}\nAfter RA:\n\
             s2: %10:s[0-1],  s1: %11:s[2],  v2: %12:v[0-1],  v1: %13:v[2],  v1: %14:v[3],  \
             v1: %15:v[4] = p_startpgm\np_split_vector %12:v[0-1]\nexp %13:v[2], %14:v[3]\n\n{}",
            radv(GFX11_END)
        ))
        .abi;
        assert_eq!(abi.pixel_inputs, Some(PixelInputs { address: 0x3402, enabled: 0x3402 }));
        assert_eq!(abi.user_sgprs, Some(2));
    }
}

#[test]
fn a_dump_of_llvm_gives_its_inputs_wave_size_and_labels() {
    let inputs: Vec<_> = (2..18).map(|number| format!("i32 %{number}")).collect();
    let shader = load(&format!(
        "Pixel Shader LLVM IR:\n\
         define amdgpu_ps void @main(ptr addrspace(6) inreg dereferenceable(8) %0, i32 inreg %1, {}) #0 {{\n\
         %20 = fadd float %10, 1.0\n}}\nattributes #0 = {{ \"target-features\"=\"+DumpCode\" }}\n\n\
         Pixel Shader\ndisasm:\nmain:\nBB0_0:\n\ts_branch .LBB0_2 ; BFA00000\n\
         \ts_mov_b32 s0, compute_lds@abs32@lo ; BE8000FF 00000000\nBB0_2:\n\ts_endpgm ; BFB00000\n",
        inputs.join(", ")
    ));
    assert_eq!(words(&shader), [0xbfa0_0002, 0xbe80_00ff, 0, 0xbfb0_0000]);
    assert_eq!((shader.target.wave_size, shader.wave_size_origin), (WaveSize::W32, Origin::File));
    assert_eq!(shader.abi.pixel_inputs, Some(PixelInputs { address: 0x101, enabled: 0x101 }));
    assert_eq!(shader.abi.user_sgprs, Some(3));
}

#[test]
fn the_parts_of_a_radeonsi_shader_are_joined() {
    let part = "BB0:\n\ts_branch BB1 ; bfa00000\nBB1:";
    let shader = load(&format!(
        "SHADER KEY\n  epilog.spi_shader_col_format = 0x94\n\nPixel Shader:\n\
         Shader main disassembly:\n{part}\nShader epilog disassembly:\n{part}\n{GFX11_END}\n\n\
         *** SHADER CONFIG ***\nSPI_PS_INPUT_ADDR = 0xf077\nSPI_PS_INPUT_ENA  = 0x0002\n"
    ));
    assert_eq!(words(&shader), [0xbfa0_0000, 0xbfa0_0000, 0xbfb0_0000]);
    assert_eq!((shader.driver, shader.abi.color_formats), (Some(Driver::Radeonsi), Some(0x94)));
    assert_eq!(shader.abi.pixel_inputs, Some(PixelInputs { address: 0xf077, enabled: 2 }));
}

#[test]
fn the_primitive_mask_need_not_be_the_last_sgpr() {
    let dump = format!(
        "After RA:\ns2: %1:s[0-1],  s1: %2:s[2],  s1: %3:s[3],  v2: %4:v[0-1] = p_startpgm\n\
         s1: %9:m0 = p_parallelcopy %2:s[2]\n\n{}",
        radv(GFX11_END)
    );
    assert_eq!(load(&dump).abi.user_sgprs, Some(2));
}

#[test]
fn a_branch_with_no_target_is_named() {
    assert_refused(&radv(&format!("\ts_branch \"\" ; BFA00000\n{GFX11_END}")), 4, "no target");
}

#[test]
fn a_wave32_dump_is_decoded_as_wave32_throughout() {
    let dump = radv(&format!("\tv_cmp_eq_u32_e64 s1, v0, v1\n{GFX11_END}"));
    let options = Options { wave_size: Some(WaveSize::W32), ..Options::default() };
    assert_eq!(load_text(&dump, "in.txt".as_ref(), 1, &options).unwrap().listing.len(), 2);
}
