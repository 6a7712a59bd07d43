//! Memory, images and output state, on every generation. The expected values are worked out by hand.

use quadwave::{Options, Scenario, Target, Verdict};

const RDNA: [Target; 3] = [Target::Gfx1030, Target::Gfx1100, Target::Gfx1200];

/// Checks gfx10's spelling of a shader, which later assemblers accept too.
#[track_caller]
fn assert_passes(targets: &[Target], code: &str, rest: &str) {
    for &target in targets {
        let mut options = Options::default();
        options.target = Some(target);
        let code = if target == Target::Gfx1200 {
            code.replace(", 0 ", ", null ").replace(" glc", " th:TH_ATOMIC_RETURN")
        } else {
            code.to_owned()
        };
        let code = if target == Target::Gfx1030 || target == Target::Gfx900 {
            code.replace("done", "done vm")
        } else {
            code
        };
        let text = format!(
            "(shader: (inputs: [PerspCenter, PosZ], code: \"{}\ns_endpgm\"), {rest})",
            code.replace("WAIT", "s_waitcnt 0")
        );
        let report = Scenario::parse(&text, &options).unwrap().check().unwrap();
        assert_eq!(report.verdict(), Verdict::Pass, "{target}: {report}");
    }
}

#[test]
fn buffers_check_ranges_and_convert_formats() {
    assert_passes(
        &[Target::Gfx900, Target::Gfx1030, Target::Gfx1100, Target::Gfx1200],
        "buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 offen
         buffer_load_sbyte v4, v0, s[0:3], 0 offen offset:1
         buffer_load_format_xy v[6:7], v1, s[4:7], 0 idxen
         WAIT",
        r#"resources: {
            "raw": Buffer(data: {0: Words([0x8001, 2, 3])}),
            "typed": Buffer(stride: 4, format: Rgba8Unorm, data: {0: Words([0xff00, 0x00ff])}),
        },
        sgprs: {0: Descriptor("raw"), 4: Descriptor("typed")},
        launch: Wave(exec: 7, vgprs: {0: Words([0, 8, 12]), 1: Words([0, 1, 2])}),
        expect: [Registers(vgprs: {2: Words([0x8001, 3, 0]), 3: Words([2, 0, 0]), 4: Words([-128, 0, 0]), 6: Floats([0, 1, 0]), 7: Floats([1, 0, 0])})]"#,
    );
}

#[test]
fn returning_atomics_take_effect_in_launch_order() {
    assert_passes(
        &[Target::Gfx1030, Target::Gfx1100],
        "v_lshl_add_u32 v1, s4, 5, v0
         v_mov_b32 v2, 1
         buffer_atomic_add v2, off, s[0:3], 0 glc
         WAIT
         v_lshlrev_b32 v2, 2, v2
         buffer_store_dword v1, v2, s[0:3], 0 offen offset:4",
        r#"resources: {"out": Buffer(size: 38404)},
        sgprs: {0: Descriptor("out")},
        launch: Dispatch(groups: (300, 1, 1), group_size: (32, 1, 1)),
        expect: [Memory(buffer: "out", data: {0: Words([9600]), 4: Ramp(step: 1, count: 9600)})]"#,
    );
}

#[test]
fn images_of_each_shape_load_their_texels() {
    for (shape, dimension, address, texel) in [
        ("kind: D1, size: (8, 1)", "1D", "v0", 3),
        ("kind: D1Array, size: (4, 1), layers: 2", "1D_ARRAY", "v[0:1]", 7),
        ("size: (4, 2, 2)", "3D", "v[0:2]", 15),
        ("size: (4, 2), layers: 2", "2D_ARRAY", "v[0:2]", 15),
        ("size: (4, 2), samples: 2", "2D_MSAA", "v[0:2]", 15),
    ] {
        assert_passes(
            &RDNA,
            &format!(
                "image_load v[4:5], {address}, s[0:7] dmask:1 dim:SQ_RSRC_IMG_{dimension} tfe\nWAIT"
            ),
            &format!(
                r#"resources: {{"i": Image({shape}, format: R32Uint, data: {{0: Ramp(step: 1, count: {})}})}},
                sgprs: {{0: Descriptor("i")}},
                launch: Wave(exec: 3, vgprs: {{0: Words([3, 99]), 1: Words([1, 0]), 2: Words([1, 0]), 5: Words([0, 0])}}),
                expect: [Registers(vgprs: {{4: Words([{texel}, 0]), 5: Words([0, 0])}})]"#,
                texel + 1
            ),
        );
    }
}

#[test]
fn gathers_offsets_comparisons_and_halves_find_their_operands() {
    assert_passes(
        &RDNA,
        "image_gather4_lz v[8:11], [v0, v0], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
         image_sample_lz_o v12, [v2, v1, v1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
         image_sample_c_lz v13, [v3, v0, v0], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
         image_sample_lz v14, v4, s[0:7], s[8:11] dmask:9 dim:SQ_RSRC_IMG_2D a16 d16
         image_get_resinfo v[16:17], v5, s[0:7] dmask:9 dim:SQ_RSRC_IMG_2D
         WAIT",
        r#"resources: {
            "i": Image(size: (2, 2), format: R32Float, data: {0: Floats([1, 2, 3, 4])}),
            "s": Sampler(filter: Linear, address: ClampToEdge, compare: Less),
        },
        sgprs: {0: Descriptor("i"), 8: Descriptor("s")},
        launch: Wave(exec: 1, vgprs: {0: Floats([0.5]), 1: Floats([0.25]), 2: Words([0x100]), 3: Floats([3.5]), 4: Words([0x34003a00]), 5: Words([0])}),
        expect: [Registers(vgprs: {
            8: Floats([3]), 9: Floats([4]), 10: Floats([2]), 11: Floats([1]), 12: Floats([3]), 13: Floats([0.25]),
            14: Words([0x3c004000]), 16: Words([2]), 17: Words([1]),
        })]"#,
    );
}

#[test]
fn images_take_stores_and_atomics() {
    assert_passes(
        &RDNA,
        "image_store v2, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
         image_atomic_umax v3, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D glc
         WAIT",
        r#"resources: {"i": Image(size: (2, 2), format: R32Uint)},
        sgprs: {0: Descriptor("i")},
        launch: Wave(exec: 3, vgprs: {0: Words([0, 1]), 1: Words([0, 1]), 2: Words([5, 6]), 3: Words([9, 1])}),
        expect: [Memory(buffer: "i", data: {0: Words([9, 0, 0, 6])}), Registers(vgprs: {3: Words([5, 6])})]"#,
    );
}

#[test]
fn depth_export_decides_which_triangle_reaches_two_targets() {
    let triangle = |z| {
        format!(
            "(position: (-1, -1, {z}, 1)), (position: (3, -1, {z}, 1)), (position: (-1, 3, {z}, 1))"
        )
    };
    assert_passes(
        &RDNA,
        "v_sub_f32 v3, 1.0, v2
         exp mrtz v3, off, off, off
         exp mrt0 v2, v2, v2, v2
         exp mrt1 v3, v3, v3, v3 done",
        &format!(
            "launch: Draw(size: (2, 2), depth: (compare: Less), write_mask: \"r\", targets: {{1: (format: Rgba8Unorm)}}, vertices: [{}, {}]),
            expect: [Depth(at: (1, 1), value: 0.25), Pixel(at: (1, 1), color: (0.75, 0, 0, 0)), Pixel(at: (0, 0), target: 1, color: (0.251, 0.251, 0.251, 0.251), tolerance: 0.0001)]",
            triangle(0.75),
            triangle(0.5)
        ),
    );
}
