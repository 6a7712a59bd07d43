//! Dispatches.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_isa::{GFX900, GFX1030, GFX1100, WaveSize};
use quadwave_pipeline::Job;
use quadwave_pm4::{LaunchKind, Processor, Ring, Severity};

use crate::queue::{CHIPS, CODE, DATA, Queue, ReportingExecutor, UNMAPPED};
use crate::scene::{INITIATOR, compute};
use crate::stream::*;

/// Asserts that exactly these work-items have stored their IDs.
#[track_caller]
fn assert_stored(queue: &Queue, items: std::ops::Range<u32>) {
    let expected = (0..32).map(|item| if items.contains(&item) { 100 + item } else { 0 });
    assert_eq!(queue.read::<32>(DATA).to_vec(), expected.collect::<Vec<_>>(), "{}", queue.chip);
}

#[test]
fn a_dispatch_runs_and_is_reported() {
    for mut queue in CHIPS.map(Queue::new) {
        queue.run(&compute(&queue).packet(DISPATCH_DIRECT, &[3, 1, 1, INITIATOR]));
        assert_stored(&queue, 0..24);
        assert_eq!(queue.reports(), [(0, LaunchKind::Dispatch, 3)]);
    }
}

#[test]
fn the_last_workgroup_may_be_partial() {
    for mut queue in CHIPS.map(Queue::new) {
        let stream = compute(&queue).set(0xb81c, &[3 << 16 | 8, 1 << 16 | 1, 1 << 16 | 1]);
        queue.run(&stream.packet(DISPATCH_DIRECT, &[3, 1, 1, INITIATOR | 1 << 1]));
        assert_stored(&queue, 0..19);
    }
}

#[test]
fn dimensions_may_count_work_items() {
    for items in [1, 8, 21] {
        let mut queue = Queue::new(&GFX1100);
        queue.run(&compute(&queue).packet(DISPATCH_DIRECT, &[items, 1, 1, INITIATOR | 1 << 5]));
        assert_stored(&queue, 0..items);
    }
}

#[test]
fn the_dimensions_are_ends_when_there_is_a_base() {
    let mut queue = Queue::new(&GFX1100);
    queue.run(&compute(&queue).set(0xb810, &[1, 0, 0]).packet(DISPATCH_DIRECT, &[3, 1, 1, 1]));
    assert_stored(&queue, 8..24);
}

#[test]
fn an_indirect_dispatch_reads_its_dimensions_in_either_form() {
    let by_offset = |stream: Stream| {
        stream.packet(SET_BASE, &[1, DATA + 0x100, 0]).packet(DISPATCH_INDIRECT, &[8, INITIATOR])
    };
    let by_address =
        |stream: Stream| stream.packet(DISPATCH_INDIRECT, &[DATA + 0x108, 0, INITIATOR]);
    for launch in [by_offset, by_address] {
        let mut queue = Queue::new(&GFX1100);
        queue.run(&launch(compute(&queue).write(DATA + 0x108, &[2, 1, 1])));
        assert_stored(&queue, 0..16);
    }
}

#[test]
fn an_empty_grid_is_no_launch() {
    let mut queue = Queue::new(&GFX1100);
    queue.run(&Stream::new().packet(DISPATCH_DIRECT, &[4, 0, 1, INITIATOR]));
    assert_eq!(queue.reports(), []);
}

#[test]
fn resources_are_decoded_in_each_chips_units() {
    for mut queue in CHIPS.map(Queue::new) {
        let stream = compute(&queue)
            .set(0xb830, &[0x12, 0x80])
            .set(0xb848, &[1 << 26 | 0xc0 << 12, 3 << 15 | 1])
            .set(0xb860, &[8 << 12 | 32])
            .packet(DISPATCH_DIRECT, &[1, 1, 1, INITIATOR | 1 << 15]);
        let [Job::Dispatch(dispatch)] = &queue.jobs(&stream)[..] else { panic!() };
        let shader = &dispatch.shader;
        assert_eq!(shader.code.entry, 0xffff_8000_0000_1200);
        assert_eq!(shader.target.wave_size, WaveSize::W32);
        assert_eq!((shader.mode, shader.lds_size), (1 << 23 | 0xc0, 2048));
        assert_eq!(shader.scratch_size, queue.pick([256, 64, 64]));
    }
}

#[test]
fn shared_vgprs_follow_the_private_ones() {
    let mut queue = Queue::new(&GFX1030);
    let stream = compute(&queue).set(0xb848, &[2]).set(0xb8a0, &[1]);
    let jobs = queue.jobs(&stream.packet(DISPATCH_DIRECT, &[1, 1, 1, INITIATOR]));
    assert_eq!(jobs[0].shader().unwrap().first_shared_vgpr, Some(12));
}

#[test]
fn a_fault_names_the_launch_the_packet_and_the_instruction() {
    let mut queue = Queue::new(&GFX1100);
    let dispatch = |stream: Stream| stream.packet(DISPATCH_DIRECT, &[1, 1, 1, INITIATOR]);
    let error = queue.fail(&dispatch(dispatch(compute(&queue)).set(0xb900, &[UNMAPPED])));
    assert_eq!((error.severity(), error.launch()), (Severity::Fault, Some(1)));
    let message = error.to_string();
    assert!(
        message.starts_with("launch 1 (DISPATCH_DIRECT at 0x100064): compute wave 0"),
        "{message}"
    );
    assert!(message.contains("global_store_b32") && message.contains("0x70000000"), "{message}");
    assert_eq!(queue.reports().len(), 2);
}

#[test]
fn an_endless_shader_is_inconclusive() {
    let mut queue = Queue::new(&GFX1100);
    let stream = compute(&queue).packet(DISPATCH_DIRECT, &[1, 1, 1, INITIATOR]);
    queue.load(CODE, "s_branch -1");
    let error = queue.fail(&stream);
    assert_eq!(error.severity(), Severity::Unsupported);
    assert!(error.to_string().contains("budget"), "{error}");
}

#[test]
fn new_code_at_an_old_address_is_run() {
    let mut queue = Queue::new(&GFX1100);
    let stream = compute(&queue).packet(DISPATCH_DIRECT, &[1, 1, 1, INITIATOR]);
    queue.run(&stream);
    queue.write(DATA, &[0; 8]);
    queue.load(CODE, "s_endpgm");
    queue.run(&stream);
    assert_stored(&queue, 0..0);
}

#[test]
fn a_launch_can_be_cancelled() {
    let mut queue = Queue::new(&GFX1100);
    queue.executor = ReportingExecutor::new(Arc::new(AtomicBool::new(true)));
    let error = queue.fail(&compute(&queue).packet(DISPATCH_DIRECT, &[1 << 20, 1, 1, INITIATOR]));
    assert_eq!(error.severity(), Severity::Cancelled);
}

#[test]
fn a_chip_without_a_register_map_is_refused() {
    let error = Processor::new(&GFX900, Ring::Compute).err().unwrap();
    assert!(error.to_string().contains("gfx900"));
}

#[test]
fn the_shader_clock_runs_on_from_launch_to_launch() {
    let mut queue = Queue::new(&GFX1100);
    let stream = compute(&queue).packet(DISPATCH_DIRECT, &[2, 1, 1, INITIATOR]);
    let code = format!(
        "v_mov_b32 v2, {DATA}
         v_mov_b32 v3, 0
         s_getreg_b32 s4, hwreg(29, 0, 20)
         v_mov_b32 v1, s4
         global_store_b32 v[2:3], v1, off
         s_endpgm"
    );
    queue.load(CODE, &code);
    // Each launch has two waves of six instructions, and the third reads the clock.
    for expected in [2, 14, 26] {
        queue.run(&stream);
        assert_eq!(queue.read(DATA), [expected]);
    }
}
