//! The registers for samples and for points.

use quadwave_pipeline::{AttributeSource, Draw, Job};

use crate::queue::{CHIPS, Queue};
use crate::scene::graphics;
use crate::stream::Stream;

fn decoded(queue: &mut Queue, state: Stream) -> Draw {
    let Some(Job::Draw(draw)) = queue.jobs(&state.draw_triangle()).pop() else { panic!() };
    *draw
}

#[test]
fn a_point_gets_its_coordinates_after_its_attributes() {
    for mut queue in CHIPS.map(Queue::new) {
        let state = graphics(&queue)
            .set(0x30908, &[1]) // VGT_PRIMITIVE_TYPE
            .set(queue.pick([0x28a6c, 0x30998, 0x30998]), &[0]) // VGT_GS_OUT_PRIM_TYPE
            .set(queue.pick([0x286d8, 0x286d8, 0x28640]), &[1 << 6]); // PARAM_GEN
        let attributes = decoded(&mut queue, state).pixel.unwrap().attributes;
        assert_eq!(attributes, [AttributeSource::PointCoordinates.into()], "{}", queue.chip);
    }
}

#[test]
fn dither_offsets_run_down_the_columns_of_a_quad() {
    for mut queue in CHIPS.map(Queue::new) {
        // DB_ALPHA_TO_MASK with the offsets 3, 1, 0 and 2, and OFFSET_ROUND.
        let state = graphics(&queue).set(queue.pick([0x28b70, 0x28b70, 0x2807c]), &[0x1_8701]);
        let alpha = decoded(&mut queue, state).targets.alpha_to_coverage.unwrap();
        assert_eq!(alpha.offsets, [7, 1, 3, 5]);
    }
}

#[test]
fn sample_positions_are_signed_and_belong_to_one_pixel() {
    for mut queue in CHIPS.map(Queue::new) {
        let state = graphics(&queue)
            .set(0x28be0, &[1 << 20 | 1]) // PA_SC_AA_CONFIG
            .set(0x28a48, &[1]) // MSAA_ENABLE
            .set(0x28c08, &[0x78c4]); // PA_SC_AA_SAMPLE_LOCS_PIXEL_X1Y0_0
        let multisample = decoded(&mut queue, state).raster.multisample;
        assert_eq!(multisample.samples, 2);
        assert_eq!(multisample.positions[0][..2], [[0, 0]; 2]);
        assert_eq!(multisample.positions[1][..2], [[4, -4], [-8, 7]]);
    }
}
