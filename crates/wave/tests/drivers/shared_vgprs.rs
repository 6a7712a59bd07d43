use quadwave_wave::{CodeAddress, LaneMask, Settings, Stop, Wave};

use crate::machine::{HEAP, Machine, assert_unsupported, wave};

/// Runs a full wave with each lane's number in `v0`. The VGPRs from `v4` on are shared.
fn run(code: &str) -> (Stop, Wave) {
    let machine = Machine::new("gfx1030");
    machine.write(0, &format!("{code}; s_endpgm"));
    let settings = Settings { first_shared_vgpr: Some(4), ..Settings::default() };
    let code = CodeAddress::new(HEAP);
    let program = machine.cache.get(&machine.memory, &code, machine.target, settings).unwrap();
    let mut wave = wave(&program, &[]);
    wave.launch(LaneMask::first(64));
    wave.vgpr_mut(0).iter_mut().zip(0..).for_each(|(word, lane)| *word = lane);
    (machine.run(&program, &mut wave), wave)
}

#[test]
fn the_halves_of_a_wave_exchange_values() {
    // Each half stores its lanes' numbers, and the other half reverses them.
    let (stop, wave) = run("v_xor_b32 v1, 31, v0; v_lshlrev_b32 v1, 2, v1; \
        v_mov_b32_dpp v5, v0 quad_perm:[0,1,2,3] row_mask:0xc; \
        s_mov_b32 exec_hi, 0; v_mov_b32 v4, v0; ds_bpermute_b32 v5, v1, v5; v_mov_b32 v2, v5; \
        s_not_b64 exec, exec; ds_bpermute_b32 v4, v1, v4; v_mov_b32 v2, v4");
    assert_eq!(stop, Stop::Ended);
    assert_eq!(wave.vgpr(2), Vec::from_iter((0..64).rev()));
}

#[test]
fn other_writes_are_refused() {
    assert_unsupported(run("v_mov_b32 v4, v0").0, "both halves");
    assert_unsupported(run("v_lshlrev_b64 v[3:4], 1, v[0:1]").0, "only moves and permutes");
}
