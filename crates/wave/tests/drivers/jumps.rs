use quadwave_wave::{Barrier, Effects, LaneMask, Linker, Located, Observer, Program, Stop, Wave};

use crate::machine::{HEAP, HEAP_SIZE, Machine, assert_unsupported, wave};

/// A prolog, a shader and an epilog, which add 1, 2 and 4 to `v0`.
fn three_parts(chip: &str) -> Machine {
    let machine = Machine::new(chip);
    machine.write(0x200, "v_mov_b32 v0, 1; s_setpc_b64 s[0:1]");
    machine.write(0x100, "v_or_b32 v0, 2, v0; s_setpc_b64 s[2:3]");
    machine.write(0x300, "v_or_b32 v200, 4, v0; s_endpgm");
    machine
}

#[test]
fn a_wave_runs_through_a_prolog_a_shader_and_an_epilog() {
    for chip in ["gfx900", "gfx1030", "gfx1100", "gfx1200"] {
        let machine = three_parts(chip);
        let program = machine.program(0x200);
        assert!(program.may_jump_out());
        let mut wave = wave(&program, &[0x100, 0x300]);
        assert_eq!(machine.run(&program, &mut wave), Stop::Ended);
        assert_eq!((wave.vgpr(200)[3], wave.executed()), (7, 6));

        wave.reset(&program);
        assert_eq!(wave.vgpr(200), Wave::new(&program, 0).vgpr(200));
    }
}

#[test]
fn the_next_launch_sees_a_new_epilog_at_the_same_address() {
    let machine = three_parts("gfx1100");
    let program = machine.program(0x200);
    for bit in [8, 16] {
        machine.write(0x300, &format!("v_or_b32 v200, {bit}, v0; s_endpgm"));
        let mut wave = wave(&program, &[0x100, 0x300]);
        assert_eq!((machine.run(&program, &mut wave), wave.vgpr(200)[0]), (Stop::Ended, 3 | bit));
    }
}

#[test]
fn nested_calls_return_and_may_wait_at_a_barrier() {
    let machine = Machine::new("gfx1100");
    machine.write(0, "s_swappc_b64 s[30:31], s[0:1]; s_add_u32 s9, s9, 1; s_endpgm");
    machine
        .write(0x100, "s_swappc_b64 s[32:33], s[2:3]; s_mul_i32 s9, s9, 2; s_setpc_b64 s[30:31]");
    machine.write(0x200, "s_barrier; s_mov_b32 s9, 5; s_setpc_b64 s[32:33]");
    let program = machine.program(0);
    let (mut linker, mut wave) =
        (Linker::new(&machine.cache, &program), wave(&program, &[0x100, 0x200]));
    assert_eq!(machine.run_with(&mut linker, &mut wave, Wave::run), Stop::Barrier(Barrier::Both));
    assert_eq!(linker.program(&wave).address_of(wave.position()), HEAP + 0x204);
    assert_eq!(machine.run_with(&mut linker, &mut wave, Wave::run), Stop::Ended);
    assert_eq!((wave.sgpr(9), wave.sgpr(31)), (11, (HEAP >> 32) as u32));
    assert!(!linker.program(&wave).is_continuation());
}

#[test]
fn a_loop_through_two_programs_runs_out_of_fuel() {
    let machine = Machine::new("gfx1200");
    machine.write(0, "s_setpc_b64 s[2:3]");
    machine.write(0x100, "s_setpc_b64 s[0:1]");
    let program = machine.program(0);
    let mut wave = wave(&program, &[0, 0x100]);
    wave.set_fuel(100);
    assert_eq!((machine.run(&program, &mut wave), wave.executed()), (Stop::OutOfFuel, 100));
}

#[test]
fn a_wave_stays_at_a_jump_that_leads_nowhere() {
    let machine = three_parts("gfx1100");
    let program = machine.program(0x200);
    let (mut linker, mut wave) =
        (Linker::new(&machine.cache, &program), wave(&program, &[0x100, HEAP_SIZE]));
    let stop = machine.run_with(&mut linker, &mut wave, Wave::run);
    assert_unsupported(stop, "0x800000011000: the code is outside mapped memory");
    assert_eq!(linker.program(&wave).address_of(wave.position()), HEAP + 0x104);
}

#[test]
fn an_epilog_that_sets_exec_does_not_change_the_coverage() {
    let machine = three_parts("gfx1100");
    machine.write(0x300, "s_mov_b64 exec, -1; s_endpgm");
    let program = machine.program(0x200);
    let mut wave = wave(&program, &[0x100, 0x300]);
    assert_eq!(machine.run(&program, &mut wave), Stop::Ended);
    assert_eq!(wave.coverage(), LaneMask::first(4));
}

#[test]
fn atomics_are_ordered_when_other_programs_may_have_some() {
    let machine = Machine::new("gfx1100");
    machine.write(0, "global_atomic_add_u32 v0, v1, s[4:5]; s_endpgm");
    machine.write(0x100, "global_atomic_add_u32 v0, v1, s[4:5]; s_setpc_b64 s[0:1]");
    assert_eq!(
        [0, 0x100].map(|offset| machine.program(offset).has_ordered_atomics()),
        [false, true]
    );
}

#[test]
fn an_observer_is_told_each_program() {
    #[derive(Default)]
    struct Addresses {
        base: u64,
        executed: Vec<u64>,
    }

    impl Observer for Addresses {
        fn enter_program(&mut self, program: &Program) -> bool {
            self.base = program.address_of(0) - HEAP;
            true
        }

        fn after(&mut self, at: &Located, _: &Wave, _: &Effects) {
            self.executed.push(self.base + u64::from(at.offset));
        }
    }

    struct OneProgram;
    impl Observer for OneProgram {}

    let machine = three_parts("gfx1100");
    let program = machine.program(0x200);
    let observe = |observer: &mut dyn Observer| {
        let (mut linker, mut wave) =
            (Linker::new(&machine.cache, &program), wave(&program, &[0x100, 0x300]));
        machine.run_with(&mut linker, &mut wave, |wave, program, context| {
            wave.run_observed(program, context, observer)
        })
    };
    let mut addresses = Addresses::default();
    assert_eq!(observe(&mut addresses), Stop::Ended);
    assert_eq!(addresses.executed, [0x200, 0x204, 0x100, 0x104, 0x300, 0x304]);
    assert_unsupported(observe(&mut OneProgram), "cannot follow a jump");
}
