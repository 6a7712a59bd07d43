//! Traces and explanations of draws as a driver makes them: several in a row, with an epilog.

use std::sync::Arc;

use quadwave_device::{Compare, Format, Surface};
use quadwave_isa::{GFX1100, Target, WaveSize, assemble};
use quadwave_memory::{Access, Snapshot, SnapshotRegion};
use quadwave_pipeline::*;
use quadwave_tools::trace::{Explanation, TraceOptions, explain_draws, trace};
use quadwave_tools::{Invocation, Listings, RunSettings, Workload};
use quadwave_trace::Role;
use quadwave_wave::CodeAddress;
use serde_json::{Value, json};

/// The addresses of the shader, its epilog, two colour targets, depth and stencil.
const REGIONS: [u64; 6] = [0x10000, 0x20000, 0x30000, 0x40000, 0x50000, 0x60000];
const PIXEL: (u32, u32) = (1, 0);

/// Demotes the lanes in s1, and leaves the colour s0 to the epilog.
const SHADER: &str = "\
s_mov_b32 s4, exec_lo
s_wqm_b32 exec_lo, exec_lo
s_and_not1_b32 s4, s4, s1
v_mov_b32 v2, s0
v_mov_b32 v2, v2 quad_perm:[1,0,3,2]
s_mov_b64 s[2:3], 0x20000
s_setpc_b64 s[2:3]";
const EPILOG: &str = "s_mov_b32 exec_lo, s4\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm";

fn target() -> Target {
    Target::new(&GFX1100, WaveSize::W32)
}

fn view(region: usize, format: Format) -> SurfaceView {
    Surface::packed(REGIONS[region], format, 4, 4).into()
}

/// A front-facing triangle over a 4x4 target, which passes if it is farther than what is there.
fn draw(grey: f32, depth: f32, change: impl FnOnce(&mut Draw)) -> Draw {
    let vertex = |[x, y]: [f32; 2]| Vertex { position: [x, y, depth, 1.0], attributes: Vec::new() };
    let vertices = [[-1.0, -1.0], [-1.0, 3.0], [3.0, -1.0]].map(vertex);
    let mut shader = Shader::new(CodeAddress::new(REGIONS[0]), target());
    shader.sgprs = vec![(0, Sgpr::Word(grey.to_bits())), (1, Sgpr::Word(0))];
    let mut draw =
        Draw::new((4, 4), Geometry::Triangles(vertices.into()), PixelShader::new(shader));
    draw.targets.colors[0] = Some(ColorTarget::new(view(2, Format::RGBA32_FLOAT), 0));
    let (view, compare) = (view(4, Format::R32_FLOAT), Compare::Greater);
    draw.targets.depth = Some(DepthTarget { view, compare, write: true, bounds: None });
    change(&mut draw);
    draw
}

fn demote_lane_1(draw: &mut Draw) {
    draw.pixel.as_mut().unwrap().shader.sgprs.push((1, Sgpr::Word(2)));
}

fn stencil(draw: &mut Draw, compare: Compare) {
    let face = StencilFace {
        compare,
        reference: 7,
        compare_mask: 0xff,
        write_mask: 0xff,
        operand: 1,
        fail: StencilOp::AddClamp,
        depth_fail: StencilOp::Keep,
        pass: StencilOp::Keep,
    };
    let view = view(5, Format::R8_UINT);
    draw.targets.stencil = Some(StencilTarget { view, front: face, back: face });
}

/// A workload for each draw, which starts from what the one before it left.
fn launches(draws: Vec<Draw>) -> Vec<Workload> {
    let code = |text: &str| -> Vec<u8> {
        text.lines().flat_map(|line| assemble(line, target(), &|_| None).unwrap().bytes).collect()
    };
    let mut contents = vec![code(SHADER), code(EPILOG)];
    contents.resize(REGIONS.len(), vec![0; 256]);
    let launch = |(number, draw): (u64, Draw)| {
        let mut memory = Snapshot::default();
        for (address, bytes) in REGIONS.into_iter().zip(std::mem::take(&mut contents)) {
            let (size, pieces) = (bytes.len() as u64, vec![(0, bytes.into())]);
            let (name, access) = ("buffer".into(), Access::ReadWrite);
            memory.add(SnapshotRegion { name, address, size, access, pieces }).unwrap();
        }
        let listings = Arc::new(Listings::new(format!("\u{1b}[2J launch {number}")));
        let settings = RunSettings {
            budget: 1000,
            garbage_seed: 0,
            clock: 0,
            machine: None,
            card: None,
            progress: None,
        };
        let (job, invocation) = (Job::Draw(draw.into()), Invocation::default());
        let mut workload =
            Workload::of_driver(job, memory, listings, invocation, settings).unwrap();
        workload.names.launch = Some(number);
        let after = workload.execute(None).unwrap().memory;
        contents = after.regions().iter().map(|region| region.to_bytes()).collect();
        workload
    };
    (0..).zip(draws).map(launch).collect()
}

fn explain(draws: Vec<Draw>) -> Explanation {
    explain_draws(launches(draws).into_iter().map(Ok), PIXEL, &TraceOptions::default()).unwrap()
}

/// The fates in the first target, in order.
fn fates(explanation: &Explanation) -> Vec<String> {
    let json = json!(explanation);
    let lists = [&json["fragments"], &json["unshaded"]].map(|list| list.as_array().unwrap());
    let mut fragments = Vec::from_iter(lists.into_iter().flatten());
    fragments.sort_by_key(|fragment| fragment["order"].as_u64());
    fragments.iter().map(|fragment| fragment["fate"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn roles_follow_a_jump_to_the_epilog() {
    let workload = &launches(vec![draw(1.0, 0.5, demote_lane_1)])[0];
    let trace = trace(workload, &TraceOptions::default()).unwrap();
    let roles = Vec::from_iter(trace.rows().iter().map(|row| row.role(1)));
    assert_eq!(roles[..2], [Role::Live; 2]);
    assert_eq!(roles[2..], [Role::Demoted; 8]);
    let text = trace.render(false);
    assert_mentions(&text, &["pixel wave 0 of launch 0", "pixel code at 0x20000", "exp mrt0"]);
    assert!(!text.contains('\u{1b}'), "{text}");
}

#[test]
fn each_test_tells_its_values() {
    let early = |draw: &mut Draw| draw.targets.early_tests = true;
    let add = BlendEquation { src: BlendFactor::One, dst: BlendFactor::One, op: BlendOp::Add };
    let explanation = explain(vec![
        draw(0.125, 0.25, |_| {}),
        draw(0.25, 0.5, early),
        draw(1.0, 0.375, early),
        draw(1.0, 0.125, |_| {}),
        draw(1.0, 0.75, demote_lane_1),
        draw(1.0, 0.75, |draw| stencil(draw, Compare::Equal)),
        draw(1.0, 0.75, |draw| (stencil(draw, Compare::Less), early(draw)).1),
        draw(1.0, 0.75, |draw| draw.targets.depth.as_mut().unwrap().bounds = Some([0.0, 0.25])),
        draw(0.5, 0.875, |draw| {
            draw.targets.colors[0].as_mut().unwrap().blend = Some(Blend { color: add, alpha: add });
        }),
    ]);
    let expected = "overwritten written early-depth late-depth discarded late-stencil \
                    early-stencil depth-bounds blended";
    assert_eq!(fates(&explanation).join(" "), expected);
    assert_eq!(explanation.color(), Some([0.75; 4]));
    assert_mentions(
        &explanation.render(false),
        &[
            "pixel 1,0 is (0.75, 0.75, 0.75, 0.75) after launch 8: triangle 0 of launch 8 wrote",
            "its depth 0.5 passes the early test (Greater) against 0.25, and is stored",
            "its depth 0.375 fails the early test (Greater) against 0.5\n",
            "its stencil reference 7 fails the late test (Equal) against 0, and leaves 1",
            "its stencil reference 7 fails the early test (Less) against 1, and leaves 2",
            "the stored depth 0.5 fails the bounds 0.0 to 0.25",
            "demoted at line",
            "blends with the old (0.25, 0.25, 0.25, 0.25)",
        ],
    );
}

#[test]
fn primitives_that_the_rasteriser_rejects_are_found() {
    let scissor = Rect { left: 2, top: 0, right: 4, bottom: 3 };
    let explanation = explain(vec![
        draw(1.0, 0.5, |draw| draw.raster.front.culled = true),
        draw(1.0, 0.5, |draw| {
            (draw.raster.back.culled, draw.raster.front_is_clockwise) = (true, true)
        }),
        draw(1.0, 0.5, |draw| draw.raster.viewports[0].scissor = scissor),
        draw(1.0, 1.5, |_| {}),
        draw(1.0, 0.5, |draw| draw.raster.clip.user_planes.push([1.0, 0.0, 0.0, 0.0])),
        // The step that comes first is named.
        draw(1.0, 0.5, |draw| (draw.raster.discard, draw.raster.front.culled) = (true, true)),
        // A pixel outside the viewport is nowhere near the primitive.
        draw(1.0, 0.5, |draw| {
            let viewport = &mut draw.raster.viewports[0];
            (viewport.scale[0], viewport.offset[0], viewport.scissor) = (1.0, 3.0, scissor);
        }),
    ]);
    assert_eq!(fates(&explanation).join(" "), "culled culled scissored clipped clipped culled");
    let reasons = ["faces the front", "faces the back", "2x3 at 2,0", "far plane", "is off"];
    assert_mentions(&explanation.render(false), &reasons);
}

#[test]
fn targets_are_told_apart_and_a_depth_pass_joins_its_colours() {
    let other = |draw: &mut Draw| {
        draw.targets.colors[0] = Some(ColorTarget::new(view(3, Format::RGBA32_FLOAT), 0));
        draw.targets.depth = None;
    };
    let explanation = explain(vec![
        draw(0.0, 0.5, |draw| draw.targets.colors[0] = None),
        draw(1.0, 0.5, other),
        draw(0.5, 0.75, |_| {}),
        draw(0.25, 0.875, |draw| draw.targets.colors[0].as_mut().unwrap().write_mask = Some(1)),
    ]);
    assert_eq!(fates(&explanation), ["no-color", "written", "written"]);
    assert_eq!(explanation.color(), Some([0.25, 0.5, 0.5, 0.5]));
    let others: &Value = &json!(explanation)["other_targets"];
    assert_eq!((&others[0]["address"], &others[1]), (&json!(REGIONS[3]), &Value::Null));
}

#[test]
fn a_clear_of_depth_goes_with_the_frame_that_follows_it() {
    let clear = || {
        draw(0.0, 0.125, |draw| {
            draw.targets.colors[0] = None;
            draw.targets.depth.as_mut().unwrap().compare = Compare::Always;
        })
    };
    let second = |draw: &mut Draw| {
        draw.targets.colors[0] = Some(ColorTarget::new(view(3, Format::RGBA32_FLOAT), 0));
    };
    let frames = vec![clear(), draw(1.0, 0.5, |_| {}), clear(), draw(1.0, 0.5, second), clear()];
    let explanation = explain(frames);
    assert_eq!(fates(&explanation), ["no-color", "written", "no-color"]);
    assert_eq!(json!(explanation)["other_targets"].as_array().unwrap().len(), 1);
}

#[test]
fn a_long_history_is_counted_but_keeps_the_last_writer() {
    let hidden = (0..100).map(|_| draw(1.0, 0.25, |_| {}));
    let text = explain([draw(0.5, 0.5, |_| {})].into_iter().chain(hidden).collect()).render(false);
    let counted = "88 fragments of launches 1-88, which --unfold lists: 88 failed the late depth";
    assert_mentions(&text, &["triangle 0 of launch 0: written", counted]);
    assert_eq!(text.matches("what decided").count(), 2, "{text}");
}
