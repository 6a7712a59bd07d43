//! How registers are set, and what they decode to.

use quadwave_device::{Compare, Format};
use quadwave_isa::{GFX1030, GFX1100};
use quadwave_pipeline::{AttributeSource, BlendFactor, Draw, Job, Rect, Sgpr, StencilOp};
use quadwave_pm4::{LaunchKind, Severity};

use crate::queue::{CHIPS, DATA, Queue, TARGET};
use crate::scene::{INITIATOR, color_info, compute, graphics, rgba8};
use crate::stream::*;

/// The draw that the usual scene decodes to after some more packets.
fn decoded(queue: &mut Queue, change: impl FnOnce(Stream, &Queue) -> Stream) -> Draw {
    let stream = change(graphics(queue), queue).draw_triangle();
    let Some(Job::Draw(draw)) = queue.jobs(&stream).pop() else { panic!() };
    *draw
}

#[test]
fn registers_are_set_in_pairs_loaded_and_modified() {
    let mut queue = Queue::new(&GFX1100);
    queue.write(DATA, &[7]);
    let draw = decoded(&mut queue, |stream, _| {
        stream
            .packet(SET_SH_REG_PAIRS, &[0xd, 5, 0xc, 4]) // SPI_SHADER_USER_DATA_PS_1 and 0
            .packet(LOAD_SH_REG_INDEX, &[DATA, 0, 0xd, 1])
            // CB_BLEND_RED and CB_BLEND_ALPHA
            .packet(
                SET_CONTEXT_REG_PAIRS_PACKED,
                &[2, 0x108 << 16 | 0x105, 0x3f80_0000, 0x4000_0000],
            )
            .packet(CONTEXT_REG_RMW, &[0x8e, 0b0110, 0b0100]) // CB_TARGET_MASK
    });
    let sgprs = [(0, Sgpr::Word(4)), (1, Sgpr::Word(7)), (2, Sgpr::PrimMask)];
    assert_eq!(draw.pixel.unwrap().shader.sgprs, sgprs);
    assert_eq!(draw.targets.blend_constants, [1.0, 0.0, 0.0, 2.0]);
    assert_eq!(draw.targets.colors[0].unwrap().write_mask, Some(0b1101));
}

#[test]
fn clear_state_resets_context_registers_alone() {
    let mut queue = Queue::new(&GFX1100);
    let multisampled = Stream::new().set(0x28be0, &[2]).set(0x28ffc, &[1]);
    queue.run(&multisampled.set(0x30928, &[5]).packet(CLEAR_STATE, &[0]));
    let draw = decoded(&mut queue, |stream, _| stream);
    let quadwave_pipeline::Geometry::Shaded(input, _) = draw.geometry else { panic!() };
    assert_eq!(input.index_offset, 5);
    assert!(draw.raster.lines.diamond_exit, "PA_SC_LINE_CNTL has a default");
}

#[test]
fn scissors_intersect_and_exclude_their_far_edges() {
    for mut queue in CHIPS.map(Queue::new) {
        let draw = decoded(&mut queue, |stream, queue| {
            let corner = queue.pick([0x9_0020, 0x9_0020, 0x8_001f]);
            stream.set(0x28a48, &[2]).set(0x28250, &[0x1_0008, corner])
        });
        assert_eq!(
            draw.raster.viewports[0].scissor,
            Rect { left: 8, top: 1, right: 32, bottom: 4 }
        );
    }
}

#[test]
fn blend_factors_have_each_chips_codes() {
    for mut queue in CHIPS.map(Queue::new) {
        let draw = decoded(&mut queue, |stream, queue| {
            stream.set(0x28780, &[1 << 30 | 5 << 8 | queue.pick([19, 17, 17])])
        });
        let blend = draw.targets.colors[0].unwrap().blend.unwrap();
        assert_eq!(blend.color.src, BlendFactor::ConstantAlpha);
        assert_eq!((blend.color.dst, blend.alpha), (BlendFactor::OneMinusSrcAlpha, blend.color));
    }
}

#[test]
fn exports_are_numbered_without_gaps() {
    for mut queue in CHIPS.map(Queue::new) {
        let draw = decoded(&mut queue, |stream, queue| {
            stream
                .set(queue.pick([0x28238, 0x28238, 0x28850]), &[0xf00f, 0xf00f])
                .set(queue.pick([0x28714, 0x28714, 0x28654]), &[0x99])
                .set(queue.pick([0x28d14, 0x28d14, 0x28ccc]), &[DATA >> 8]) // CB_COLOR3_BASE
                .set(queue.pick([0x28d24, 0x28d24, 0x28ecc]), &[rgba8(queue) | 1 << 11])
        });
        let fourth = draw.targets.colors[3].unwrap();
        assert_eq!((fourth.export, fourth.components), (1, [2, 1, 0, 3]));
        assert_eq!(fourth.view.surface.address, u64::from(DATA));
    }
}

#[test]
fn a_depth_pass_has_no_pixel_shader() {
    for mut queue in CHIPS.map(Queue::new) {
        let draw = decoded(&mut queue, |stream, queue| {
            let at = |older, gfx12| queue.pick([older, older, gfx12]);
            let stream = stream
                .set(at(0x28238, 0x28850), &[0]) // CB_TARGET_MASK
                .set(at(0x28800, 0x28070), &[2 << 8 | 1 << 4 | 0b111]) // DB_DEPTH_CONTROL
                .set(at(0x2842c, 0x28074), &[5 << 4]) // DB_STENCIL_CONTROL
                .set(at(0x28430, 0x28088), &[9]) // the reference
                .set(at(0x28040, 0x28018), &[1, 1]) // DB_Z_INFO, DB_STENCIL_INFO
                .set(at(0x2801c, 0x28014), &[3 << 16 | 63]); // DB_DEPTH_SIZE_XY
            stream
                .set(at(0x28048, 0x28020), &[TARGET >> 8])
                .set(at(0x28050, 0x28028), &[TARGET >> 8])
        });
        assert!(draw.pixel.is_none());
        let (depth, stencil) = (draw.targets.depth.unwrap(), draw.targets.stencil.unwrap());
        assert_eq!((depth.compare, depth.write), (Compare::Less, true));
        let surface = depth.view.surface;
        assert_eq!((surface.format, surface.size), (Format::D16_UNORM, [64, 4, 1]));
        let face = stencil.front;
        assert_eq!(
            (face.compare, face.reference, face.pass),
            (Compare::Equal, 9, StencilOp::AddClamp)
        );
        assert_eq!(stencil.back, face);
    }
}

#[test]
fn attributes_choose_their_source() {
    use AttributeSource::*;
    let draw = decoded(&mut Queue::new(&GFX1030), |stream, _| {
        stream
            .set(0x286d4, &[1, 1 << 9 | 4]) // FLAT_SHADE_ENA; four attributes and one more
            .set(0x28644, &[3, 1 << 10 | 1, 1 << 10 | 0x22, 1 << 8 | 0x20, 4])
    });
    let sources: Vec<_> = draw.pixel.unwrap().attributes.iter().map(|input| input.source).collect();
    let constant = Constant([0.0, 0.0, 0.0, 1.0]);
    assert_eq!(sources, [Interpolated(3), Flat(1), PerVertex(2), constant, PerPrimitive(4)]);
}

#[test]
fn what_is_not_modelled_is_inconclusive_by_name() {
    let info = color_info(&Queue::new(&GFX1030));
    let cases = [
        (0x28be0, 4, "more than 8 samples (PA_SC_AA_CONFIG.MSAA_NUM_SAMPLES = 0x4)"),
        (0x28b54, 0x2014, "this mixture of stages (VGT_SHADER_STAGES_EN.LS_EN = 0x0)"),
        (0x28b54, 0x8_2030, "mesh and task shaders (VGT_SHADER_STAGES_EN.GS_FAST_LAUNCH = 0x1)"),
        (info, 0x1000_8028, "compressed surfaces (CB_COLOR0_INFO.DCC_ENABLE = 0x1)"),
        (0x28814, 1 << 30, "bit 30 of PA_SU_SC_MODE_CNTL, whose effect is unknown"),
        (0x28ffc, 1, "the unknown register 0x28ffc, which is set to 0x1"),
    ];
    for (address, value, feature) in cases {
        let mut queue = Queue::new(&GFX1030);
        let error = queue.fail(&graphics(&queue).set(address, &[value]).draw_triangle());
        assert_eq!((error.severity(), error.launch()), (Severity::Unsupported, Some(0)));
        assert!(error.to_string().ends_with(&format!("not supported: {feature}")), "{error}");
        assert_eq!(queue.reports(), [(0, LaunchKind::Draw, 0)]);
        // A dispatch does not depend on any of these.
        queue.run(&compute(&queue).packet(DISPATCH_DIRECT, &[1, 1, 1, INITIATOR]));
    }
}

#[test]
fn a_target_that_is_not_written_is_not_checked() {
    let mut queue = Queue::new(&GFX1030);
    let compressed = graphics(&queue).set(0x28cac, &[0x1000_8028]).set(0x28040, &[1 << 29 | 3]);
    queue.run(&compressed.draw_triangle());
}
