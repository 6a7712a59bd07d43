//! Statistics, and the offsets and counters of transform feedback.

use quadwave_isa::{GFX1030, GFX1100, GFX1200};
use quadwave_pipeline::{Geometry, Job};

use crate::queue::{CHIPS, CODE, DATA, Queue};
use crate::scene::{INITIATOR, compute, graphics};
use crate::stream::*;

const RESULTS: u32 = DATA + 0x1000;

#[test]
fn statistics_count_between_start_and_stop() {
    for mut queue in CHIPS.map(Queue::new) {
        queue.write(RESULTS, &[7; 30]);
        queue.run(&compute(&queue).packet(DISPATCH_DIRECT, &[3, 1, 1, INITIATOR]));
        queue.run(
            &graphics(&queue)
                .packet(EVENT_WRITE, &[26])
                .draw_triangle()
                .packet(EVENT_WRITE, &[25])
                .draw_triangle()
                .packet(EVENT_WRITE, &[0x21e, RESULTS, 0]),
        );
        let counts = Vec::from_iter(queue.read::<30>(RESULTS).into_iter().step_by(2));
        assert_eq!(counts[..11], [256, 1, 1, 3, 0, 0, 1, 3, 0, 0, 24], "{}", queue.chip);
        assert_eq!(counts[11..], queue.pick([[7; 4], [0, 0, 0, 7], [0, 0, 0, 7]]));
    }
}

/// gfx1030's VS stage with nothing rasterised, and a buffer of vertices with two words each.
fn legacy_feedback(queue: &Queue, size: u32) -> Stream {
    queue.load(CODE, "s_endpgm");
    graphics(queue)
        .set(0x28b54, &[0]) // VGT_SHADER_STAGES_EN
        .set(0xb120, &[CODE >> 8]) // SPI_SHADER_PGM_LO_VS
        .set(0x28810, &[1 << 22]) // DX_RASTERIZATION_KILL
        .set(0x28b94, &[1, 1]) // VGT_STRMOUT_CONFIG, BUFFER_CONFIG
        .set(0x28ad0, &[size, 2]) // VGT_STRMOUT_BUFFER_SIZE_0, VTX_STRIDE_0
}

#[test]
fn an_offset_is_set_advanced_stored_and_drawn() {
    let mut queue = Queue::new(&GFX1030);
    let stream = legacy_feedback(&queue, 100)
        .packet(STRMOUT_BUFFER_UPDATE, &[0, 0, 0, 4, 0])
        .draw_triangle()
        .draw_triangle()
        .packet(EVENT_WRITE, &[31])
        .packet(WAIT_REG_MEM, &[3, 0x300fc / 4, 0, 1, 1, 4])
        .packet(STRMOUT_BUFFER_UPDATE, &[0x87, RESULTS, 0, 0, 0]);
    queue.run(&stream);
    assert_eq!(queue.read(RESULTS), [4 * (4 + 12)]);

    let opaque = Stream::new().set(0x28b28, &[16, 64, 8]).packet(DRAW_INDEX_AUTO, &[0, 0x42]);
    let [Job::Draw(draw)] = &queue.jobs(&opaque)[..] else { panic!() };
    assert!(matches!(&draw.geometry, Geometry::Shaded(input, _) if input.count == 6));

    let never = Stream::new().packet(WAIT_REG_MEM, &[3, 0x300fc / 4, 0, 0, 1, 4]);
    assert!(queue.fail(&never).to_string().contains("it waits for ever"));
}

#[test]
fn a_draw_can_depend_on_an_overflow() {
    for (size, written, launches) in [(12, 2, 2), (11, 1, 3)] {
        let mut queue = Queue::new(&GFX1030);
        let stream = legacy_feedback(&queue, size)
            .packet(EVENT_WRITE, &[0x320, RESULTS, 0])
            .draw_triangle()
            .draw_triangle()
            .packet(EVENT_WRITE, &[0x320, RESULTS + 16, 0])
            .packet(SET_PREDICATION, &[2 << 16, RESULTS, 0])
            .predicated(Stream::new().draw_triangle());
        queue.run(&stream);
        assert_eq!(queue.read(RESULTS + 16), [2, 1 << 31, written, 1 << 31]);
        assert_eq!(queue.reports().len(), launches);
    }
}

#[test]
fn gds_and_its_registers_last_from_draw_to_draw() {
    let mut queue = Queue::new(&GFX1100);
    let stream = graphics(&queue)
        .set(0x28810, &[1 << 22]) // DX_RASTERIZATION_KILL
        .set(0x3108c, &[100]) // GDS_STRMOUT_DWORDS_WRITTEN_1
        .set(0xb320, &[CODE >> 8]) // SPI_SHADER_PGM_LO_ES
        .draw_triangle()
        .draw_triangle()
        .packet(COPY_DATA, &[5 << 8, 0x3108c / 4, 0, RESULTS, 0])
        .packet(COPY_DATA, &[5 << 8 | 3, 12, 0, RESULTS + 4, 0]);
    queue.load(
        CODE,
        "v_mov_b32 v1, 12
         s_movk_i32 m0, 0x100
         ds_add_gs_reg_rtn v[2:3], v1 offset:4 gds
         ds_add_u32 v1, v1 gds
         s_endpgm",
    );
    queue.run(&stream);
    assert_eq!(queue.read(RESULTS), [124, 24]);
}

#[test]
fn gfx12_continues_its_ordered_ids_only_while_they_are_enabled() {
    let mut queue = Queue::new(&GFX1200);
    let stream = graphics(&queue).set(0x309b0, &[0xffe]).draw_triangle();
    queue.run(&stream.set(0x28a98, &[0x500_0000]).draw_triangle().draw_triangle().draw_triangle());
    let [Job::Draw(draw)] = &queue.jobs(&Stream::new().draw_triangle())[..] else { panic!() };
    assert!(matches!(&draw.geometry, Geometry::Shaded(_, shader) if shader.first_ordered_id == 1));
}
