use quadwave_isa::slot;
use quadwave_wave::{Allocation, LaneMask, Stop, Wave};

use crate::machine::{Machine, assert_unsupported, wave};

fn run(chip: &str, code: &str, prepare: impl Fn(&mut Wave)) -> (Stop, Wave) {
    let machine = Machine::new(chip);
    machine.write(0, &format!("{code}; s_endpgm"));
    let program = machine.program(0);
    let mut wave = wave(&program, &[]);
    prepare(&mut wave);
    (machine.run(&program, &mut wave), wave)
}

#[test]
fn a_vertex_wave_records_its_allocation_primitives_and_positions() {
    for chip in ["gfx1030", "gfx1100", "gfx1200"] {
        let code = "s_mov_b32 m0, 0x1003; s_sendmsg sendmsg(MSG_GS_ALLOC_REQ); \
            v_mov_b32 v0, 5; v_mov_b32 v1, 6; \
            s_mov_b64 exec, 1; exp prim v0, off, off, off done; \
            s_mov_b64 exec, 7; exp pos0 v0, v0, v0, v1; exp pos1 off, off, v1, off done";
        let (stop, wave) = run(chip, code, Wave::set_vertex_stage);
        let exports = wave.exports();
        assert_eq!(stop, Stop::Ended);
        assert_eq!(exports.allocation(), Some(Allocation { vertices: 3, primitives: 1 }));
        let primitive = exports.primitive().unwrap();
        assert_eq!((primitive.lanes[0], primitive.words[0][0]), (LaneMask::only(0), 5));
        assert_eq!(exports.position(0).unwrap().words.map(|lanes| lanes[2]), [5, 5, 5, 6]);
        assert_eq!(exports.position(1).unwrap().lanes.map(LaneMask::bits), [0, 0, 7, 0]);
        assert!(exports.position(2).is_none() && exports.position(8).is_none());
    }
}

#[test]
fn gfx1030_exports_parameters() {
    let code = "v_mov_b32 v0, 9; exp param31 v0, off, off, off";
    let (stop, wave) = run("gfx1030", code, Wave::set_vertex_stage);
    assert_eq!((stop, wave.exports().parameter(31).unwrap().words[0][3]), (Stop::Ended, 9));
    assert!(wave.exports().parameter(0).is_none());
}

#[test]
fn each_stage_is_refused_the_other_stage_s_instructions() {
    let allocate = "s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)";
    let as_pixel = |code| run("gfx1100", code, |_| {}).0;
    assert_unsupported(as_pixel("exp pos0 v0, v0, v0, v0 done"), "exports of vertex");
    assert_unsupported(as_pixel(allocate), "messages to other hardware");
    let as_vertex = |code: &str| run("gfx1100", code, Wave::set_vertex_stage).0;
    assert_unsupported(as_vertex("exp mrt0 v0, v0, v0, v0 done"), "a pixel's targets");
    assert_unsupported(as_vertex(&format!("{allocate}; {allocate}")), "a second GS_ALLOC_REQ");
}

#[test]
fn packed_halves_are_interpolated_as_they_are() {
    // P0 is (1, 2) and P10 is (4, 8). With I = 0.5, the upper half gives 6.
    let terms = [0x4000_3c00, 0x4800_4400, 0].map(|word| [f32::from_bits(word); 4]);
    let programs = [
        ("gfx1030", "v_interp_p1ll_f16 v2, v0, attr0.x high"),
        (
            "gfx1100",
            "lds_param_load v1, attr0.x; v_interp_p10_f16_f32 v2, v1, v0, v1 op_sel:[1,0,1,0]",
        ),
    ];
    for (chip, code) in programs {
        let (stop, wave) = run(chip, code, |wave| {
            wave.set_parameters([[terms]].into_iter());
            wave.set_packed_half_attributes(1);
            wave.set_sgpr(slot::M0, 0);
            wave.vgpr_mut(0).fill(0.5_f32.to_bits());
        });
        assert_eq!((stop, f32::from_bits(wave.vgpr(2)[0])), (Stop::Ended, 6.0), "{chip}");
    }
}

#[test]
fn the_shader_clock_advances_with_each_instruction() {
    let code = "s_getreg_b32 s8, hwreg(29, 0, 20); s_nop 0; s_branch 0; s_nop 0; \
        s_getreg_b32 s9, hwreg(29, 0, 20)";
    for chip in ["gfx1030", "gfx1100", "gfx1200"] {
        let (stop, wave) = run(chip, code, |_| {});
        assert_eq!((stop, wave.sgpr(9) - wave.sgpr(8)), (Stop::Ended, 4));
    }
    let upper_half = "s_getreg_b32 s8, hwreg(30)";
    assert_eq!(run("gfx1200", upper_half, |_| {}).1.sgpr(8), 0);
    assert_unsupported(run("gfx1100", upper_half, |_| {}).0, "register 30");
}
