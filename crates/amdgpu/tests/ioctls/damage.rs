//! Random and damaged ioctls must not panic, hang, or reach memory that their process did not map.

use proptest::prelude::*;
use quadwave_amdgpu::uapi::*;

use crate::rig::{HOME, PAGE, Process, Rig, STORE, Work};

const PATTERN: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// Runs `attempt` in one process, and checks that a neighbour's buffers are intact and usable.
fn beside_a_neighbour(attempt: impl FnOnce(&mut Process)) {
    let rig = Rig::new();
    let (mut neighbour, mut process) = (rig.open(), rig.open());
    let private = neighbour.create_at(HOME + PAGE, PAGE);
    neighbour.store(private, 0, &[PATTERN; 512]);
    process.is_impatient = true;
    // Handles 1 and 2 of each kind, and a descriptor of each kind, make random values hit.
    process.create_syncobj();
    let signalled: u32 =
        process.call(command::SYNCOBJ_CREATE, [0, SYNCOBJ_CREATE_SIGNALED]).unwrap();
    for flags in [0, SYNCOBJ_SYNC_FILE] {
        process.call::<()>(command::SYNCOBJ_HANDLE_TO_FD, [signalled, flags, 0, 0]).unwrap();
    }
    let exported = process.create(2 * PAGE).unwrap();
    process.call::<()>(command::PRIME_HANDLE_TO_FD, [exported, 0, 0]).unwrap();

    attempt(&mut process);
    neighbour.run(&[[STORE, HOME, 1]]);
    assert_eq!(neighbour.load(1, 0), 1);
    assert!(
        [0, 8, PAGE / 2, PAGE - 8].iter().all(|&offset| neighbour.load(private, offset) == PATTERN)
    );
}

/// Mostly values that mean something: handles, flags, sizes, pointers and GPU addresses.
fn double_word() -> impl Strategy<Value = u64> {
    prop_oneof![
        3 => Just(0),
        4 => (0..5_u64, 0..5_u64).prop_map(|(low, high)| high << 32 | low),
        2 => 0..600_u64,
        2 => (0..4_u64).prop_map(|pages| pages * PAGE),
        2 => (0..4_u64).prop_map(|pages| HOME + pages * PAGE),
        1 => (0..2 * PAGE).prop_map(|below| u64::MAX - below),
        1 => any::<u64>(),
    ]
}

fn command() -> impl Strategy<Value = u16> {
    prop_oneof![
        4 => 0x6440..0x644a_u16,
        1 => 0x6450..0x6457_u16,
        4 => 0x64bf..0x64d2_u16,
        2 => prop::sample::select(&[0x6400, 0x6409, 0x640c, 0x642d, 0x642e, 0x3e03, 0x3e04, 0x6200, 0x6202, 0x6203]),
        1 => any::<u16>(),
    ]
}

proptest! {
    #[test]
    fn random_ioctls_are_harmless(
        calls in prop::collection::vec((command(), 0..4, prop::array::uniform8(double_word()), any::<bool>()), 1..60),
    ) {
        beside_a_neighbour(|process| {
            for (command, descriptor, words, is_short) in calls {
                let descriptor = if command >> 8 == 0x64 { 0 } else { descriptor };
                let _ = match is_short {
                    true => process.call_on::<()>(descriptor, command, [words[0], words[1]]),
                    false => process.call_on::<()>(descriptor, command, words),
                };
            }
        });
    }

    #[test]
    fn damaged_submissions_are_harmless(
        changes in prop::collection::vec((any::<prop::sample::Index>(), double_word()), 1..4),
        target in double_word(),
    ) {
        beside_a_neighbour(|process| {
            let start = process.memory.len();
            let list = BoList { count: 1, entry_size: 8, entries: process.put(&[1_u32, 0]), ..BoList::default() };
            let chunks = &[
                process.chunk(CHUNK_FENCE, &[FenceChunk { handle: 1, offset: 8 }]),
                process.chunk(CHUNK_BO_HANDLES, &[list]),
                process.chunk(CHUNK_DEPENDENCIES, &[Dependency { context: 1, ..Dependency::default() }]),
                process.chunk(CHUNK_SYNCOBJ_IN, &[2_u32, 2]),
                process.chunk(CHUNK_TIMELINE_SIGNAL, &[TimelinePoint { handle: 1, flags: 0, point: 1 }]),
            ];
            let request = process.prepare(Work { packets: &[[STORE, target, 1]], chunks, ..Work::default() });
            let words = process.memory[start..].as_chunks_mut().0;
            for (index, value) in changes {
                *index.get_mut(words) = value.to_le_bytes();
            }
            let _ = process.call::<()>(command::CS, request);
        });
    }
}
