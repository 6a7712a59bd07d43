use std::sync::Arc;

use quadwave_wave::{
    CodeAddress, Interpretation, LoadedFile, ProgramCache, ProgramError, Settings, Stop,
};

use crate::machine::{HEAP, HEAP_SIZE, Machine, assert_unsupported, wave};

#[test]
fn a_program_is_kept_until_its_code_changes() {
    let machine = Machine::new("gfx1100");
    machine.write(0, "s_mov_b32 s9, 0x1111; s_endpgm");
    let first = machine.program(0);
    // Neither constants after the code nor an identical upload are a change.
    machine.write(0, "s_mov_b32 s9, 0x1111; s_endpgm; s_nop 0");
    assert!(Arc::ptr_eq(&first, &machine.program(0)));

    machine.write(0, "s_mov_b32 s9, 0x2222; s_endpgm");
    let second = machine.program(0);
    let mut wave = wave(&second, &[]);
    assert_eq!((machine.run(&second, &mut wave), wave.sgpr(9)), (Stop::Ended, 0x2222));
}

#[test]
fn other_settings_get_another_program() {
    let machine = Machine::new("gfx1100");
    machine.write(0, "s_endpgm");
    let first = machine.program(0);
    let settings = Settings { interpretation: Interpretation::Alternative, ..Settings::default() };
    let code = CodeAddress::new(HEAP);
    let other = machine.cache.get(&machine.memory, &code, machine.target, settings).unwrap();
    assert_eq!(other.settings(), settings);
    assert!(Arc::ptr_eq(&first, &machine.program(0)));
}

#[test]
fn a_full_cache_drops_the_least_recently_used_program() {
    let machine = Machine { cache: ProgramCache::with_capacity(2), ..Machine::new("gfx1100") };
    machine.write(0, "s_endpgm; s_endpgm; s_endpgm");
    let [used, unused] = [0, 4].map(|offset| machine.program(offset));
    machine.program(0);
    machine.program(8);
    assert_eq!([&used, &unused].map(Arc::strong_count), [2, 1]);
}

#[test]
fn code_extends_as_far_as_branches_lead() {
    let machine = Machine::new("gfx1200");
    machine.write(0, "s_mov_b32 s9, 7; s_endpgm");
    machine.write(0x10, "s_branch 3");
    machine.write(0x20, "s_branch -9");
    let program = machine.program(0x10);
    let offsets = Vec::from_iter((0..4).map(|index| program.address_of(index) - HEAP));
    assert_eq!((program.instructions().len(), offsets), (4, vec![0, 4, 0x10, 0x20]));
    let mut wave = wave(&program, &[]);
    assert_eq!((machine.run(&program, &mut wave), wave.sgpr(9)), (Stop::Ended, 7));
}

#[test]
fn a_wave_that_reaches_s_code_end_has_no_result() {
    let machine = Machine::new("gfx1030");
    machine.write(0, "s_nop 0; s_code_end");
    let program = machine.program(0);
    assert_unsupported(machine.run(&program, &mut wave(&program, &[])), "past the end");
}

#[test]
fn errors_have_an_address() {
    let mut machine = Machine::new("gfx1100");
    machine.write(HEAP_SIZE - 4, "s_nop 0");
    machine.write(0x20, "s_branch -3");
    machine.write(0x40, "s_endpgm");
    let error = |machine: &Machine, offset| {
        let code = CodeAddress::new(HEAP + offset);
        let error = machine.get(&code).err().unwrap();
        (error, code.address_of(error) - HEAP)
    };
    assert_eq!(error(&machine, HEAP_SIZE - 4), (ProgramError::Unmapped(4), HEAP_SIZE));
    assert!(matches!(error(&machine, 0x20), (ProgramError::Decode(..), 0x18)));
    assert_eq!(error(&machine, 0x42), (ProgramError::Empty(0), 0x42));

    machine.program(0x40);
    machine.memory.unmap(HEAP, HEAP_SIZE);
    assert_eq!(error(&machine, 0x40), (ProgramError::Unmapped(0), 0x40));
}

#[test]
fn a_loaded_file_returns_at_its_end_and_never_leaves_its_code() {
    let machine = Machine::new("gfx1100");
    machine.write(0, "s_nop 0; s_setpc_b64 s[0:1]; s_endpgm");
    let run = |end| {
        let file = LoadedFile { base: HEAP, ranges: std::iter::once(0..end).collect() };
        let program = machine.get(&CodeAddress { entry: HEAP, file: Some(file) }).unwrap();
        machine.run(&program, &mut wave(&program, &[8]))
    };
    assert_eq!(run(4), Stop::Returned);
    assert_unsupported(run(8), "where the program has no instruction");
}
