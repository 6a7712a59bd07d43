//! Finds the primitives that lie over one pixel, with those that the rasteriser rejects.
//!
//! The mesh is rasterised again and again, with one more step switched off each time, from the last
//! step to the first. A primitive that then appears was rejected by that step.

use std::collections::BTreeMap;

use super::pack::Packer;
use super::scene::Scene;
use crate::error::NO_PANIC;
use crate::history::{PixelLog, PrimitiveHistory, Rejection, VertexHistory};
use crate::job::draw::Draw;
use crate::job::raster::{Raster, Rect, Viewport};
use crate::mesh::{Mesh, PrimitiveType, VertexOutputs};
use crate::quad::BAND_ROWS;

/// The history of a pixel in a scene that has been drawn. `first_number` is that of its first
/// primitive within the draw.
pub(crate) fn history(
    scene: &Scene,
    log: &PixelLog,
    size: (u32, u32),
    first_number: u64,
) -> Vec<PrimitiveHistory> {
    let mut found = Found { first_number, primitives: BTreeMap::new() };
    for (index, tests) in log.tests.lock().expect(NO_PANIC).drain(..) {
        found.entry(scene, index, None).tests.push(tests);
    }
    for fragment in log.fragments.lock().expect(NO_PANIC).drain(..) {
        found.entry(scene, fragment.primitive, None).fragments.push(fragment);
    }
    let mut covering = Vec::from_iter(covering(scene, log.pixel).into_iter().map(|index| {
        found.entry(scene, index, None);
        scene.mesh_index(index)
    }));

    let mut relaxed = Relaxed { draw: scene.draw.clone(), mesh: scene.mesh, pixel: log.pixel };
    for step in STEPS {
        if !relaxed.switch_off(step) {
            continue;
        }
        let probe = Scene::new(&relaxed.draw, relaxed.mesh, size, &mut 0.0);
        covering.sort_unstable();
        let mut rejected = self::covering(&probe, log.pixel);
        rejected.retain(|&index| covering.binary_search(&probe.mesh_index(index)).is_err());
        for index in rejected {
            let rejection = match step {
                Rejection::Scissor(_) => Rejection::Scissor(scissor_of(scene, &probe, index)),
                step => step,
            };
            found.entry(&probe, index, Some(rejection));
            covering.push(probe.mesh_index(index));
        }
    }
    found.primitives.into_values().collect()
}

/// The histories so far, by index in the mesh.
struct Found {
    first_number: u64,
    primitives: BTreeMap<usize, PrimitiveHistory>,
}

impl Found {
    fn entry(
        &mut self,
        scene: &Scene,
        index: u32,
        rejection: Option<Rejection>,
    ) -> &mut PrimitiveHistory {
        let own = scene.mesh_index(index);
        let history = self.primitives.entry(own).or_insert_with(|| PrimitiveHistory {
            number: self.first_number + own as u64,
            kind: match scene.mesh.primitive_type() {
                PrimitiveType::Point => "point",
                PrimitiveType::Line => "line",
                PrimitiveType::Triangle => "triangle",
                PrimitiveType::Rectangle => "rectangle",
            },
            vertices: vertices(scene.mesh, own),
            layer: scene.primitive(index).layer,
            rejection: None,
            tests: Vec::new(),
            fragments: Vec::new(),
        });
        history.rejection = history.rejection.or(rejection);
        history
    }
}

fn vertices(mesh: Mesh, index: usize) -> Vec<VertexHistory> {
    let rows =
        mesh.primitive(index).vertices.into_iter().take(mesh.primitive_type().vertex_count());
    let vertex = |row| {
        let VertexOutputs { position, origin, .. } = mesh.outputs(row);
        VertexHistory { position, origin }
    };
    rows.map(vertex).collect()
}

/// The scene's indices of the primitives that cover a sample of the pixel.
fn covering(scene: &Scene, pixel @ (_, y): (u32, u32)) -> Vec<u32> {
    let (band, mut indices) = ((y / BAND_ROWS) as usize, Vec::new());
    if band < scene.band_count() {
        let mut packer = Packer::new(scene, band, 64, None);
        while let Some(quads) = packer.next_wave() {
            let covers = |lane: usize, coverage: u8| coverage >> lane & 1 != 0;
            let own = quads
                .iter()
                .filter(|quad| quad.lane_at(pixel).is_some_and(|lane| covers(lane, quad.coverage)));
            indices.extend(own.map(|quad| quad.primitive));
        }
    }
    indices
}

/// The scissor that `scene` has for a primitive of `probe`.
fn scissor_of(scene: &Scene, probe: &Scene, index: u32) -> Rect {
    let viewport = probe.mesh.outputs(probe.primitive(index).provoking_vertex).viewport;
    let viewports = &scene.draw.raster.viewports;
    viewports.get(usize::from(viewport)).unwrap_or(&viewports[0]).scissor
}

/// From the last step of the pipeline to the first.
const STEPS: [Rejection; 10] = [
    // The probes do not know where a strip is in its pattern, so the stipple goes first.
    Rejection::Stipple,
    Rejection::SampleMask,
    Rejection::ClipRects,
    Rejection::Scissor(Rect { left: 0, top: 0, right: 0, bottom: 0 }),
    Rejection::BackFace,
    Rejection::FrontFace,
    Rejection::DepthClip,
    Rejection::UserClip,
    Rejection::CullDistance,
    Rejection::RasterizerDiscard,
];

/// A draw and a mesh with some steps switched off.
struct Relaxed<'a> {
    draw: Draw,
    mesh: Mesh<'a>,
    pixel: (u32, u32),
}

impl Relaxed<'_> {
    /// Returns whether the step could have rejected the pixel.
    fn switch_off(&mut self, step: Rejection) -> bool {
        use std::mem::{replace, take};
        let Raster {
            viewports, clip, discard, front, back, lines, clip_rects, multisample, ..
        } = &mut self.draw.raster;
        let (clip_distances, cull_distances) = match &mut self.mesh {
            Mesh::Shaded { clip_distances, cull_distances, .. } => (clip_distances, cull_distances),
            Mesh::Given(_) => (&mut 0, &mut 0),
        };
        match step {
            Rejection::Stipple => lines.stipple.take().is_some(),
            Rejection::SampleMask => replace(&mut multisample.masks, [u8::MAX; 4]) != [u8::MAX; 4],
            Rejection::ClipRects => clip_rects.take().is_some(),
            Rejection::Scissor(_) => {
                viewports.iter_mut().fold(false, |any, viewport| widen(viewport, self.pixel) | any)
            }
            Rejection::BackFace => take(&mut back.culled),
            Rejection::FrontFace => take(&mut front.culled),
            Rejection::DepthClip => {
                let were_off =
                    replace(&mut clip.near_disabled, true) & replace(&mut clip.far_disabled, true);
                !were_off && !clip.disabled
            }
            Rejection::UserClip => {
                !take(&mut clip.user_planes).is_empty() | (take(clip_distances) != 0)
            }
            Rejection::CullDistance => take(cull_distances) != 0,
            Rejection::RasterizerDiscard => take(discard),
        }
    }
}

/// Moves a scissor over the pixel, if the viewport holds it. Drivers also use the scissor to end
/// the viewport, which is no rejection to a user. Returns whether the scissor moved.
fn widen(viewport: &mut Viewport, pixel @ (x, y): (u32, u32)) -> bool {
    let Viewport { scale, offset, .. } = *viewport;
    let holds = |axis: usize, at: u32| (at as f32 + 0.5 - offset[axis]).abs() <= scale[axis].abs();
    let is_moved = !viewport.scissor.contains(pixel) && holds(0, x) && holds(1, y);
    if is_moved {
        viewport.scissor = Rect { left: x, top: y, right: x + 1, bottom: y + 1 };
    }
    is_moved
}
