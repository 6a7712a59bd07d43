//! Sync objects, timelines and sync files.

use std::sync::mpsc;

use quadwave_amdgpu::Errno;
use quadwave_amdgpu::uapi::*;

use crate::rig::{AWAIT, HOME, NEVER, Process, Rig, Work};

/// Submits work that signals a point once the home page's word `gate` is 1.
fn signal_later(
    process: &mut Process,
    handle: u32,
    point: u64,
    gate: u64,
    on_compute: bool,
) -> WaitCs {
    let chunks =
        &[process.chunk(CHUNK_TIMELINE_SIGNAL, &[TimelinePoint { handle, flags: 0, point }])];
    process
        .submit(Work { packets: &[[AWAIT, HOME + 8 * gate, 1]], on_compute, chunks, context: None })
        .unwrap()
}

#[test]
fn a_timeline_point_waits_for_all_earlier_ones() {
    let rig = Rig::new();
    let mut process = rig.open();
    let timeline = process.create_syncobj();
    process.on_timeline(command::SYNCOBJ_TIMELINE_SIGNAL, timeline, 2, 0);
    signal_later(&mut process, timeline, 4, 0, false);
    let later = signal_later(&mut process, timeline, 6, 1, true);
    process.store(1, 8, &[1]);
    process.finish(later);
    assert_eq!(process.on_timeline(command::SYNCOBJ_QUERY, timeline, 0, 0), 2);
    assert_eq!(
        process.on_timeline(command::SYNCOBJ_QUERY, timeline, 0, SYNCOBJ_QUERY_LAST_SUBMITTED),
        6
    );
    assert_eq!(process.wait(&[(timeline, 5), (timeline, 1)], 0, 0), Ok(1));
    assert_eq!(
        process.wait(&[(timeline, 5), (timeline, 1)], SYNCOBJ_WAIT_ALL, 0),
        Err(Errno::TIME)
    );
    assert_eq!(process.wait(&[(timeline, 5)], SYNCOBJ_WAIT_AVAILABLE, 0), Ok(0));
    assert_eq!(process.wait(&[(timeline, 7)], 0, NEVER), Err(Errno::INVAL));
    assert_eq!(process.wait(&[(timeline, 7)], SYNCOBJ_WAIT_FOR_SUBMIT, 0), Err(Errno::TIME));
    process.store(1, 0, &[1]);
    assert_eq!(process.wait(&[(timeline, 5)], 0, NEVER), Ok(0));
    assert_eq!(process.on_timeline(command::SYNCOBJ_QUERY, timeline, 0, 0), 6);
}

#[test]
fn a_thread_can_wait_for_a_point_that_another_submits_later() {
    let rig = Rig::new();
    let mut process = rig.open();
    let (timeline, mut other) = (process.create_syncobj(), process.clone());
    let waiter =
        std::thread::spawn(move || other.wait(&[(timeline, 3)], SYNCOBJ_WAIT_FOR_SUBMIT, NEVER));
    signal_later(&mut process, timeline, 3, 0, false);
    assert!(!waiter.is_finished());
    process.store(1, 0, &[1]);
    assert_eq!(waiter.join().unwrap(), Ok(0));
}

#[test]
fn transfers_copy_the_fence_and_resets_drop_it() {
    let rig = Rig::new();
    let mut process = rig.open();
    let [source, destination] = [(); 2].map(|()| process.create_syncobj());
    let transfer =
        SyncobjTransfer { source, destination, destination_point: 9, ..SyncobjTransfer::default() };
    assert_eq!(process.call::<()>(command::SYNCOBJ_TRANSFER, transfer), Err(Errno::INVAL));
    signal_later(&mut process, source, 0, 0, false);
    process.call::<()>(command::SYNCOBJ_TRANSFER, transfer).unwrap();
    let handles = process.put(&[source]);
    process
        .call::<()>(command::SYNCOBJ_RESET, SyncobjArray { handles, count: 1, padding: 0 })
        .unwrap();
    assert_eq!(process.wait(&[(source, 0)], 0, 0), Err(Errno::INVAL));
    assert_eq!(process.wait(&[(destination, 9)], 0, 0), Err(Errno::TIME));
    process.store(1, 0, &[1]);
    assert_eq!(process.wait(&[(destination, 9)], 0, NEVER), Ok(0));
}

#[test]
fn merged_sync_files_are_readable_when_both_are() {
    let rig = Rig::new();
    let mut process = rig.open();
    let file_of = |handle, descriptor| SyncobjHandle {
        handle,
        flags: SYNCOBJ_SYNC_FILE,
        descriptor,
        ..SyncobjHandle::default()
    };
    let [(fence, first), (_, other)] = [0, 1].map(|gate| {
        let handle = process.create_syncobj();
        let fence = signal_later(&mut process, handle, 0, gate, gate == 1);
        (
            fence,
            process
                .call::<SyncobjHandle>(command::SYNCOBJ_HANDLE_TO_FD, file_of(handle, -1))
                .unwrap()
                .descriptor,
        )
    });
    let SyncMerge { merged, .. } = process
        .call_on(first, command::SYNC_FILE_MERGE, SyncMerge { other, ..SyncMerge::default() })
        .unwrap();
    let imported = process.create_syncobj();
    process.call::<()>(command::SYNCOBJ_FD_TO_HANDLE, file_of(imported, merged)).unwrap();
    let (sender, readable) = mpsc::channel();
    rig.gpu.when_readable(&process.files[merged as usize], move || sender.send(()).unwrap());

    process.store(1, 0, &[1]);
    process.finish(fence);
    assert!(readable.try_recv().is_err());
    assert_eq!(process.wait(&[(imported, 0)], 0, 0), Err(Errno::TIME));
    process.store(1, 8, &[1]);
    readable.recv().unwrap();
    let info: SyncFileInfo =
        process.call_on(merged, command::SYNC_FILE_INFO, SyncFileInfo::default()).unwrap();
    assert_eq!((info.status, process.wait(&[(imported, 0)], 0, 0)), (1, Ok(0)));
}
