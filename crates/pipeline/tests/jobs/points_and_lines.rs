//! The coverage and attributes of points and lines.

use quadwave_pipeline::*;

use crate::gpu::*;

#[test]
fn a_point_has_the_fixed_size_or_its_clamped_own() {
    let mut gpu = Gpu::new();
    let points =
        [(2.0, 2.0), (6.0, 9.0)].map(|(x, point_size)| Record { point_size, ..at(x, 2.0) });
    let mut draw = gpu.draw(Topology::PointList, &points);
    draw.raster.points = PointState { size: [2.0, 4.0], size_range: [1.0, 4.0] };
    assert_eq!(gpu.render(&draw), rows(".11..11. .11..11. .11..11. .11..11."));
    vertex_state(&mut draw).outputs.point_size = true;
    assert_eq!(gpu.render(&draw), rows("....1111 .11.1111 .11.1111 ....1111"));
}

#[test]
fn a_point_is_clipped_by_depth_but_only_trimmed_by_the_viewport() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(-1.0, -1.0), at(4.0, 4.0).z(1.5)]);
    draw.raster.points.size = [4.0; 2];
    assert_eq!(gpu.render(&draw), rows("1......."));
}

#[test]
fn the_edge_rule_decides_a_point_between_pixels() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(1.0, 1.0)]);
    assert_eq!(gpu.render(&draw), rows("1......."));
    draw.raster.bottom_edge_rule = true;
    assert_eq!(gpu.render(&draw), rows("........ 1......."));
}

#[test]
fn sprite_coordinates_span_a_point() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(4.0, 4.0).red(5.0).w(2.0)]);
    draw.raster.points.size = [4.0; 2];
    pixel_state(&mut draw).attributes[0].point_sprite = true;
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 2, 3), [0.125, 0.375, 0.0, 1.0]);
    pixel_state(&mut draw).sprite_top_is_one = true;
    pixel_state(&mut draw).sprite_channels[0] = SpriteChannel::Unchanged;
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 2, 3), [5.0, 0.625, 0.0, 1.0]);
}

#[test]
fn generated_coordinates_are_in_z_and_w() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(4.0, 4.0).w(2.0)]);
    draw.raster.points.size = [4.0; 2];
    pixel_state(&mut draw).attributes[0] = AttributeSource::PointCoordinates.into();
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 2, 3), [0.0, 0.0, 0.125, 0.375]);
}

fn line(ends: [Record; 2], state: LineState) -> [String; 8] {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::LineList, &ends);
    draw.raster.lines = state;
    gpu.render(&draw)
}

#[test]
fn a_line_has_its_first_pixel_and_not_its_last() {
    let (left, right, plain) = (at(1.5, 0.5), at(5.5, 0.5).red(5.0), LineState::default());
    assert_eq!(line([left, right], plain), rows(".1234..."));
    assert_eq!(line([right, left], plain), rows("..2345.."));
    assert_eq!(line([left, right], LineState { last_pixel: true, ..plain }), rows(".12345.."));
    let steep = [at(0.5, 0.5), at(2.5, 6.5)];
    assert_eq!(line(steep, plain), rows("1....... 1....... .1...... .1...... .1...... ..1....."));
}

#[test]
fn the_diamond_rule_draws_the_pixels_that_a_line_leaves() {
    let (ends, plain) = ([at(1.75, 0.5), at(5.75, 0.5)], LineState::default());
    assert_eq!(line(ends, plain), rows("..1111.."));
    assert_eq!(line(ends, LineState { diamond_exit: true, ..plain }), rows(".1111..."));
}

#[test]
fn a_wide_line_is_a_parallelogram_or_a_rectangle() {
    let (ends, wide) =
        ([at(2.0, 2.0), at(5.0, 5.0)], LineState { width: 3.0, ..LineState::default() });
    let parallelogram = "........ ..1..... ..11.... ..111... ...11... ....1...";
    assert_eq!(line(ends, wide), rows(parallelogram));
    let ends = [at(2.25, 2.0), at(5.25, 5.0)];
    let rectangle = "........ ...1.... ..111... ..1111.. ...111.. ....1...";
    assert_eq!(line(ends, LineState { perpendicular_ends: true, ..wide }), rows(rectangle));
}

#[test]
fn a_clipped_line_keeps_its_attributes() {
    let ends = [at(0.5, 0.5).z(-0.3), at(8.5, 0.5).z(1.3).red(9.0)];
    assert_eq!(line(ends, LineState::default()), rows("..34567."));
}

#[test]
fn a_stipple_restarts_or_runs_on_through_a_strip() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::LineStrip, &[at(0.0, 0.5), at(3.0, 0.5), at(8.0, 0.5)]);
    for (continues, expected) in [(true, "11..11.."), (false, "11.11..1")] {
        draw.raster.lines.stipple = Some(LineStipple { pattern: 0x5555, repeat: 2, continues });
        assert_eq!(gpu.top_row(&draw), expected);
    }
}
