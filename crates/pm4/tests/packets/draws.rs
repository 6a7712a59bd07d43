//! The packets that draw.

use quadwave_isa::GFX1100;
use quadwave_pipeline::{Geometry, IndexBuffer, Job, Sgpr, VertexInput};
use quadwave_pm4::LaunchKind;

use crate::queue::{CHIPS, DATA, Queue, TARGET};
use crate::scene::{BASE_VERTEX, ORANGE, graphics};
use crate::stream::*;

/// Each draw's vertex input, and the user SGPRs of its vertex shader.
fn inputs(queue: &mut Queue, stream: &Stream) -> Vec<(VertexInput, Vec<Sgpr>)> {
    let input = |job| {
        let Job::Draw(draw) = job else { panic!() };
        let Geometry::Shaded(input, vertex) = draw.geometry else { panic!() };
        let user = vertex.shader.sgprs.iter().filter(|(number, _)| *number >= 8);
        (*input, user.map(|&(_, value)| value).collect())
    };
    queue.jobs(stream).into_iter().map(input).collect()
}

#[test]
fn a_triangle_is_drawn_and_its_samples_are_counted() {
    for mut queue in CHIPS.map(Queue::new) {
        let dump = queue.pick([0x115, 0x139, 0x139]);
        queue.run(
            &graphics(&queue)
                .draw_triangle()
                .set(queue.pick([0x28004, 0x28004, 0x28060]), &[1 << 8]) // DB_COUNT_CONTROL
                .packet(EVENT_WRITE, &[dump, DATA, 0])
                .draw_triangle()
                .packet(EVENT_WRITE, &[dump, DATA + 8, 0]),
        );
        assert_eq!(queue.read::<256>(TARGET), [ORANGE; 256], "{}", queue.chip);
        assert_eq!(queue.read(TARGET + 1024), [0]);
        assert_eq!(queue.read(DATA), [0, 1 << 31, 256, 1 << 31, 0, 1 << 31, 0, 1 << 31]);
        assert_eq!(queue.reports(), [(0, LaunchKind::Draw, 5), (1, LaunchKind::Draw, 5)]);
    }
}

#[test]
fn an_indirect_draw_passes_its_base_vertex() {
    let mut queue = Queue::new(&GFX1100);
    queue.run(
        &graphics(&queue)
            .set(BASE_VERTEX, &[1000])
            .write(DATA + 16, &[3, 1, 0, 0])
            .packet(SET_BASE, &[1, DATA, 0])
            .packet(DRAW_INDIRECT, &[16, (BASE_VERTEX - 0xb000) / 4, 0, 2]),
    );
    assert_eq!(queue.read::<256>(TARGET), [ORANGE; 256]);
}

#[test]
fn indexed_draws_bound_their_buffer_and_mask_the_restart_index() {
    let mut queue = Queue::new(&GFX1100);
    let stream = graphics(&queue)
        .set(0x3092c, &[1]) // GE_MULTI_PRIM_IB_RESET_EN
        .set(0x2840c, &[!0])
        .packet(NUM_INSTANCES, &[2])
        .packet(DRAW_INDEX_2, &[9, DATA, 0, 6, 0])
        .set(0x3090c, &[2]) // VGT_INDEX_TYPE
        .packet(INDEX_BASE, &[DATA, 0])
        .packet(DRAW_INDEX_OFFSET_2, &[9, 4, 3, 0]);
    let [(first, _), (second, _)] = &inputs(&mut queue, &stream)[..] else { panic!() };
    let address = u64::from(DATA);
    assert_eq!((first.count, first.instances), (6, 2));
    assert_eq!(
        first.indices,
        Some(IndexBuffer { address, index_size: 2, length: 9, restart: Some(0xffff) })
    );
    assert_eq!(
        second.indices,
        Some(IndexBuffer { address: address + 4, index_size: 1, length: 5, restart: Some(0xff) })
    );
}

#[test]
fn a_multi_draw_reads_its_count_and_numbers_its_draws() {
    let mut queue = Queue::new(&GFX1100);
    let commands = [[3, 1, 0, 10, 20, 0], [0, 1, 0, 0, 0, 0], [6, 2, 4, 11, 21, 0], [9; 6]];
    queue.write(DATA, &commands.concat());
    queue.write(DATA + 0x100, &[3]);
    let vertex = (BASE_VERTEX - 0xb000) / 4;
    let control = 3 << 30 | (vertex + 1);
    let stream = graphics(&queue)
        .packet(SET_BASE, &[1, DATA, 0])
        .packet(INDEX_BASE, &[TARGET, 0])
        .packet(INDEX_BUFFER_SIZE, &[7])
        .packet(
            DRAW_INDEX_INDIRECT_MULTI,
            &[0, vertex, vertex + 2, control, 4, DATA + 0x100, 0, 24, 0],
        );
    let [(_, first_sgprs), (last, last_sgprs)] = &inputs(&mut queue, &stream)[..] else { panic!() };
    assert_eq!(first_sgprs, &[10, 0, 20].map(Sgpr::Word));
    assert_eq!(last_sgprs, &[11, 2, 21].map(Sgpr::Word));
    let indices = last.indices.unwrap();
    assert_eq!((last.count, last.instances), (6, 2));
    assert_eq!((indices.address, indices.length), (u64::from(TARGET) + 8, 3));
}
