//! Primitive assembly: topologies, indices, restart and the provoking vertex.

use quadwave_pipeline::*;

use crate::gpu::*;

/// Vertices that zigzag between the top and bottom of the target, with their number from 1 as red.
fn zigzag(step: f32, count: u8) -> Vec<Record> {
    let vertex = |n: u8| at(step * f32::from(n / 2), 8.0 * f32::from(n % 2)).red(f32::from(n + 1));
    (0..count).map(vertex).collect()
}

/// Counter-clockwise corners of the target, with their number from 1 as red.
fn square() -> [Record; 4] {
    [at(0.0, 0.0), at(0.0, 8.0).red(2.0), at(8.0, 8.0).red(3.0), at(8.0, 0.0).red(4.0)]
}

/// The flat-shaded, back-culled picture with the first and with the last vertex provoking.
fn flat(topology: Topology, records: &[Record]) -> [[String; 8]; 2] {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(topology, records);
    read(&mut draw, AttributeSource::Flat(0));
    accumulate(&mut draw);
    draw.raster.back.culled = true;
    [false, true].map(|is_last| {
        draw.raster.provoking_vertex_is_last = is_last;
        gpu.render(&draw)
    })
}

/// The fourth row of each picture of [`flat`].
fn flat_rows(topology: Topology, records: &[Record]) -> [String; 2] {
    flat(topology, records).map(|picture| picture[3].clone())
}

/// Puts an adjacent vertex, which must not be drawn, after each one.
fn with_adjacent(records: &[Record]) -> Vec<Record> {
    records.iter().flat_map(|&record| [record, at(3.0, 3.0).red(9.0)]).collect()
}

#[test]
fn strips_keep_their_winding_and_provoking_vertex() {
    let (strip, expected) = (zigzag(4.0, 6), ["11223344", "33445566"]);
    assert_eq!(flat_rows(Topology::TriangleStrip, &strip), expected);
    assert_eq!(flat_rows(Topology::TriangleStripAdjacency, &with_adjacent(&strip)), expected);
    assert_eq!(flat_rows(Topology::QuadStrip, &strip), ["11113333", "44446666"]);
}

#[test]
fn lists_drop_an_incomplete_primitive() {
    let (list, expected) = (zigzag(4.0, 5), ["11......", "33......"]);
    assert_eq!(flat_rows(Topology::TriangleList, &list), expected);
    assert_eq!(flat_rows(Topology::TriangleListAdjacency, &with_adjacent(&list)), expected);
}

#[test]
fn fans_quads_and_polygons_have_their_own_provoking_vertices() {
    assert_eq!(flat_rows(Topology::TriangleFan, &square()), ["22233333", "33344444"]);
    assert_eq!(flat_rows(Topology::QuadList, &square()), ["11111111", "44444444"]);
    assert_eq!(flat_rows(Topology::Polygon, &square()), ["11111111", "11111111"]);
}

#[test]
fn line_topologies_join_the_right_vertices() {
    let corners =
        [at(0.5, 0.5), at(3.5, 0.5).red(2.0), at(3.5, 3.5).red(3.0), at(0.5, 3.5).red(4.0)];
    let [first, last] = flat(Topology::LineLoop, &corners);
    assert_eq!(first, rows("1112.... 4..2.... 4..2.... 4333...."));
    assert_eq!(last, rows("2223.... 1..3.... 1..3.... 1444...."));
    let first = |topology| flat(topology, &corners)[0].clone();
    assert_eq!(first(Topology::LineStrip), rows("1112.... ...2.... ...2.... .333...."));
    assert_eq!(first(Topology::LineList), rows("111..... ........ ........ .333...."));
    for topology in [Topology::LineListAdjacency, Topology::LineStripAdjacency] {
        assert_eq!(first(topology), rows("...2.... ...2.... ...2...."));
    }
}

#[test]
fn a_rectangle_implies_its_fourth_corner() {
    let mut gpu = Gpu::new();
    let corners = [at(1.0, 1.0).red(0.0), at(1.0, 3.0).red(4.0), at(5.0, 1.0).red(8.0)];
    let mut draw = gpu.draw(Topology::RectList, &corners);
    let expected = rows("........ .2468... .468a...");
    assert_eq!(gpu.render(&draw), expected);

    // As radeonsi's blits have it: positions in pixels, and no viewport or clipping.
    let pixels = [[1.0, 1.0], [1.0, 3.0], [5.0, 1.0]];
    let moved =
        |(corner, [x, y]): (Record, [f32; 2])| Record { position: [x, y, 0.0, 1.0], ..corner };
    let corners: Vec<_> = corners.into_iter().zip(pixels).map(moved).collect();
    *vertex_state(&mut draw) = gpu.vertex_shader(&corners, "");
    (draw.raster.positions_are_divided, draw.raster.clip.disabled) = (true, true);
    (draw.raster.viewports[0].scale, draw.raster.viewports[0].offset) = ([1.0; 3], [0.0; 3]);
    assert_eq!(gpu.render(&draw), expected);
}

#[test]
fn indices_of_each_size_restart_strips() {
    for index_size in [1, 2, 4] {
        let (mut gpu, restart) = (Gpu::new(), u32::MAX >> (32 - 8 * index_size));
        let mut draw = gpu.draw(Topology::TriangleStrip, &zigzag(2.0, 10));
        let indices = [0, 1, 2, restart, 4, 5, 6, 7].map(u32::to_le_bytes);
        let bytes = Vec::from_iter(indices.iter().flat_map(|index| &index[..index_size]).copied());
        let (address, index_size) = (gpu.map(&bytes), index_size as u8);
        let buffer = IndexBuffer { address, index_size, length: 8, restart: Some(restart) };
        let input = input_state(&mut draw);
        (input.indices, input.count, input.index_offset) = (Some(buffer), 8, 2);
        read(&mut draw, AttributeSource::Flat(0));
        draw.raster.back.culled = true;
        assert_eq!(gpu.render(&draw)[3], "..3...78");
    }
}

#[test]
fn indices_beyond_the_buffer_are_zero() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(0.5, 0.5), at(1.5, 0.5)]);
    let buffer = IndexBuffer { address: gpu.map(&[1u32]), index_size: 4, length: 1, restart: None };
    (input_state(&mut draw).indices, input_state(&mut draw).count) = (Some(buffer), 4);
    accumulate(&mut draw);
    assert_eq!(gpu.top_row(&draw), "31......");
}

#[test]
fn polygon_modes_leave_out_diagonals() {
    let mut gpu = Gpu::new();
    let corners = [at(0.5, 0.5), at(0.5, 3.5), at(3.5, 3.5), at(3.5, 0.5)];
    for (topology, is_last) in
        [Topology::QuadList, Topology::Polygon].map(|t| [(t, false), (t, true)]).concat()
    {
        let mut draw = gpu.draw(topology, &corners);
        accumulate(&mut draw);
        draw.raster.provoking_vertex_is_last = is_last;
        draw.raster.front.polygon_mode = PolygonMode::Lines;
        assert_eq!(gpu.render(&draw), rows("1111.... 1..1.... 1..1.... 1111...."));
        draw.raster.front.polygon_mode = PolygonMode::Points;
        assert_eq!(gpu.render(&draw), rows("1..1.... ........ ........ 1..1...."));
        vertex_state(&mut draw).edge_flags = false;
        assert_eq!(gpu.run(&draw).passed_samples, 6);
    }
}
