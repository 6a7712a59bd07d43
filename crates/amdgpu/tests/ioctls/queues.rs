//! Submissions, their order, and lost contexts.

use std::time::Duration;

use quadwave_amdgpu::uapi::*;
use quadwave_amdgpu::{Errno, Incident};

use crate::rig::{AWAIT, HOME, NEVER, PAGE, Rig, STORE, Work};

#[test]
fn a_submission_writes_its_user_fence_and_busies_its_buffers() {
    let rig = Rig::new();
    let mut process = rig.open();
    let list =
        BoList { count: 1, entry_size: 8, entries: process.put(&[1_u32, 0]), ..BoList::default() };
    let chunks = &[
        process.chunk(CHUNK_FENCE, &[FenceChunk { handle: 1, offset: 32 }]),
        process.chunk(CHUNK_BO_HANDLES, &[list]),
    ];
    process.run(&[]);
    let fence =
        process.submit(Work { packets: &[[AWAIT, HOME, 1]], chunks, ..Work::default() }).unwrap();
    let idle = |deadline| GemWaitIdle { handle: 1, flags: 0, deadline };
    assert_eq!(process.call(command::WAIT_CS, WaitCs { deadline: 0, ..fence }), Ok(1_u64));
    assert_eq!(process.call(command::GEM_WAIT_IDLE, idle(0)), Ok(1_u32));
    assert_eq!(
        process.call::<()>(command::WAIT_CS, WaitCs { sequence: 3, ..fence }),
        Err(Errno::INVAL)
    );
    assert_eq!(process.load(1, 32), 0);
    process.store(1, 0, &[1]);
    assert_eq!(process.call(command::GEM_WAIT_IDLE, idle(NEVER)), Ok(0_u32));
    assert_eq!(process.load(1, 32), 2);
}

#[test]
fn queues_wait_for_each_other_through_memory() {
    let rig = Rig::new();
    let mut process = rig.open();
    let graphics =
        process.start(&[[AWAIT, HOME, 1], [STORE, HOME, 2], [AWAIT, HOME, 3], [STORE, HOME, 4]]);
    let packets = &[[STORE, HOME, 1], [AWAIT, HOME, 2], [STORE, HOME, 3]];
    process.submit(Work { packets, on_compute: true, ..Work::default() }).unwrap();
    process.finish(graphics);
    assert_eq!(process.load(1, 0), 4);
}

#[test]
fn a_dependency_holds_back_another_queue() {
    let rig = Rig::new();
    let mut process = rig.open();
    let WaitCs { queue, context, sequence, .. } =
        process.start(&[[AWAIT, HOME, 1], [STORE, HOME + 8, 1]]);
    let chunks = &[process.chunk(CHUNK_DEPENDENCIES, &[Dependency { queue, context, sequence }])];
    let packets = &[[STORE, HOME + 8, 2]];
    let dependent =
        process.submit(Work { packets, on_compute: true, chunks, ..Work::default() }).unwrap();
    // Younger work on a third queue has finished, so the dependent work has had its chance.
    let context = Some(process.create_context());
    let younger = process.submit(Work { context, ..Work::default() }).unwrap();
    process.finish(younger);
    assert_eq!(process.load(1, 8), 0);
    process.store(1, 0, &[1]);
    process.finish(dependent);
    assert_eq!(process.load(1, 8), 2);
}

#[test]
fn a_fault_loses_one_context_and_signals_its_fences() {
    let rig = Rig::new();
    let mut process = rig.open();
    process.start(&[[AWAIT, HOME, 1], [STORE, HOME + PAGE, 1]]);
    let queued = process.start(&[[STORE, HOME + 8, 1]]);
    process.store(1, 0, &[1]);
    process.finish(queued);
    assert_eq!((process.load(1, 8), process.is_lost(1)), (0, true));
    assert_eq!(process.submit(Work { on_compute: true, ..Work::default() }), Err(Errno::CANCELED));

    let context = Some(process.create_context());
    let fence = process
        .submit(Work { packets: &[[STORE, HOME + 8, 2]], context, ..Work::default() })
        .unwrap();
    process.finish(fence);
    assert_eq!((process.load(1, 8), rig.incidents()), (2, vec![]));
}

#[test]
fn an_endless_wait_loses_the_context() {
    let rig = Rig::with_wait_limit(Duration::from_millis(20));
    let mut process = rig.open();
    process.run(&[[AWAIT, HOME, 1]]);
    assert!(process.is_lost(1));
    assert_eq!(rig.incidents(), [Incident::Stalled("0x100000000 must become 1".into())]);
}

#[test]
fn a_wait_that_outlives_its_process_is_reported() {
    let rig = Rig::new();
    rig.open().start(&[[AWAIT, HOME, 1]]);
    // The older submission is dealt with before this one finishes.
    rig.open().run(&[]);
    assert_eq!(rig.incidents(), [Incident::Abandoned("0x100000000 must become 1".into())]);
}

#[test]
fn a_rejected_submission_is_explained() {
    let rig = Rig::new();
    let mut process = rig.open();
    let chunks =
        &[process.chunk(CHUNK_FENCE, &[FenceChunk { handle: 1, offset: PAGE as u32 - 4 }])];
    assert_eq!(process.submit(Work { chunks, ..Work::default() }), Err(Errno::INVAL));
    assert!(
        matches!(&rig.incidents()[..], [Incident::Rejected(why)] if why.starts_with("its user fence"))
    );
    assert_eq!(rig.gpu.submissions(), 0);
}
