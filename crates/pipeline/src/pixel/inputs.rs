//! The system registers that a pixel wave starts with (RDNA3 guide, 3.5.3.1 and 3.5.4.1).

use std::array::from_fn;

use fearless_simd::dispatch;
use quadwave_wave::SimdLevel;

use crate::group::Member;
use crate::job::pixel::{FrontFaceForm, PixelInputs, PixelShader};
use crate::job::samples::{InputLocation, Multisample, SampleOffset};
use crate::launch::first_lanes;
use crate::quad::Quad;
use crate::raster::primitive::{Interpolants, QuadPosition};
use crate::raster::scene::Scene;

/// What one input VGPR holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Term {
    PerspectiveI,
    PerspectiveJ,
    IOverW,
    JOverW,
    OneOverW,
    LinearI,
    LinearJ,
    X,
    Y,
    Z,
    W,
    FrontFace,
    /// The layer from bit 16, and the sample number from bit 8. The shading rate is zero.
    Ancillary,
    SampleCoverage,
    PackedPosition,
    /// It is always zero. Mesa never reads it, since the rasteriser applies stipples.
    LineStipple,
}

/// The VGPRs of each bit of SPI_PS_INPUT_ADDR.
const TERMS: [&[Term]; 16] = {
    use Term::*;
    let (perspective, linear): (&[Term], &[Term]) =
        (&[PerspectiveI, PerspectiveJ], &[LinearI, LinearJ]);
    [
        perspective,
        perspective,
        perspective,
        &[IOverW, JOverW, OneOverW],
        linear,
        linear,
        linear,
        &[LineStipple],
        &[X],
        &[Y],
        &[Z],
        &[W],
        &[FrontFace],
        &[Ancillary],
        &[SampleCoverage],
        &[PackedPosition],
    ]
};

/// Where the input with this bit of SPI_PS_INPUT_ADDR is evaluated.
fn location_of(bit: usize, pixel: &PixelShader) -> InputLocation {
    match bit {
        0 | 4 => InputLocation::Sample,
        2 | 6 => InputLocation::Centroid,
        8..=11 => pixel.position_location,
        _ => InputLocation::Center,
    }
}

/// Each enabled input's VGPR, its bit of SPI_PS_INPUT_ADDR, and what it holds.
fn enabled_terms(
    PixelInputs { address, enabled }: PixelInputs,
) -> impl Iterator<Item = (u8, usize, Term)> {
    let allotted = (0..16).filter(move |bit| address >> bit & 1 != 0);
    let terms = allotted.flat_map(|bit| TERMS[bit].iter().map(move |&term| (bit, term)));
    (0..).zip(terms).filter_map(move |(vgpr, (bit, term))| {
        (enabled >> bit & 1 != 0).then_some((vgpr, bit, term))
    })
}

/// The VGPR of the FRONT_FACE input, if that is enabled.
pub(super) fn front_face_vgpr(inputs: PixelInputs) -> Option<u8> {
    enabled_terms(inputs).find(|&(.., term)| term == Term::FrontFace).map(|(vgpr, ..)| vgpr)
}

/// A pixel shader's inputs, worked out once for a draw.
pub(super) struct InputLayout {
    /// A bit for each attribute that holds pairs of 16-bit floats.
    pub packed_halves: u32,
    vgprs: Vec<(u8, Term, InputLocation)>,
    /// The words of FRONT_FACE for the back and the front.
    faces: [u32; 2],
    /// What POS_X_FLOAT and POS_Y_FLOAT add to a pixel's column and row.
    position_offset: f32,
    post_depth_coverage: bool,
}

impl InputLayout {
    pub(super) fn new(pixel: &PixelShader, multisample: &Multisample) -> Self {
        let locate = |(vgpr, bit, term)| match multisample.samples {
            1 => (vgpr, term, InputLocation::Center),
            _ => (vgpr, term, location_of(bit, pixel)),
        };
        Self {
            packed_halves: pixel.packed_half_attributes(),
            vgprs: enabled_terms(pixel.inputs).map(locate).collect(),
            faces: match pixel.front_face {
                FrontFaceForm::Sign => [-1f32, 1f32].map(f32::to_bits),
                FrontFaceForm::AllBits => [0, 1],
            },
            position_offset: if pixel.position_at_corner { 0.0 } else { 0.5 },
            post_depth_coverage: pixel.post_depth_coverage,
        }
    }

    /// Fills every lane of the quads, helpers included.
    pub(super) fn fill(&self, member: &mut Member, scene: &Scene, quads: &[Quad], simd: SimdLevel) {
        let lanes = first_lanes(4 * quads.len());
        dispatch!(simd.level(), _simd => for &(vgpr, term, location) in &self.vgprs {
            let row = member.preset_vgpr(vgpr, lanes).as_chunks_mut().0;
            term.fill(Filler { row, scene, quads, location }, self);
        });
    }

    /// The SAMPLE_COVERAGE of a lane. It describes the whole pixel, even if the lane shades one
    /// sample, and drivers mask it.
    fn sample_coverage(&self, multisample: &Multisample, quad: Quad, lane: usize) -> u8 {
        match quad.samples[lane] {
            0 => 0,
            _ if !multisample.exposes_samples => 1,
            passed if self.post_depth_coverage => passed,
            _ => quad.rasterized[lane] & multisample.masks[lane],
        }
    }
}

/// Where each lane of a quad evaluates an input.
#[inline(never)]
fn offsets(multisample: &Multisample, quad: Quad, location: InputLocation) -> [SampleOffset; 4] {
    from_fn(|lane| {
        let covered = quad.rasterized[lane];
        let is_covered = |&sample: &u8| covered.unbounded_shr(sample.into()) & 1 != 0;
        let sample = match location {
            InputLocation::Sample => quad.sample_id(),
            InputLocation::Centroid if covered != multisample.all() => {
                multisample.centroid_order.into_iter().find(is_covered)
            }
            InputLocation::Center | InputLocation::Centroid => None,
        };
        sample.map_or([0, 0], |sample| multisample.positions[lane][usize::from(sample)])
    })
}

impl Term {
    #[inline(always)]
    fn fill(self, each: Filler, layout: &InputLayout) {
        let scene = each.scene;
        let divide = |a: [f64; 4], b: [f64; 4]| from_fn(|lane| a[lane] / b[lane]);
        match self {
            Self::PerspectiveI => {
                each.plane(|p, at| divide(p.i_over_w.at(at), p.one_over_w.at(at)))
            }
            Self::PerspectiveJ => {
                each.plane(|p, at| divide(p.j_over_w.at(at), p.one_over_w.at(at)))
            }
            Self::IOverW => each.plane(|p, at| p.i_over_w.at(at)),
            Self::JOverW => each.plane(|p, at| p.j_over_w.at(at)),
            Self::OneOverW => each.plane(|p, at| p.one_over_w.at(at)),
            Self::LinearI => each.plane(|p, at| p.i_over_w.at(at).map(|i| i * p.vertex_w[0])),
            Self::LinearJ => each.plane(|p, at| p.j_over_w.at(at).map(|j| j * p.vertex_w[1])),
            Self::Z => each.plane(|p, at| p.depth.at(at)),
            Self::W => each.plane(|p, at| divide([1.0; 4], p.one_over_w.at(at))),
            Self::X => each.position(0, layout.position_offset),
            Self::Y => each.position(1, layout.position_offset),
            Self::FrontFace => each.lane(|quad, _| {
                layout.faces[usize::from(scene.primitive(quad.primitive).front_facing)]
            }),
            Self::Ancillary => each.lane(|quad, _| {
                let layer = scene.primitive(quad.primitive).layer;
                u32::from(layer) << 16 | u32::from(quad.sample_id().unwrap_or(0)) << 8
            }),
            Self::SampleCoverage => each.lane(|quad, lane| {
                layout.sample_coverage(&scene.draw.raster.multisample, quad, lane).into()
            }),
            Self::PackedPosition => each.lane(|quad, lane| {
                let (x, y) = quad.pixel(lane);
                y << 16 | x
            }),
            Self::LineStipple => each.lane(|_, _| 0),
        }
    }
}

/// A loop over a wave's quads, compiled once for each term so that a quad's lanes vectorise.
struct Filler<'a> {
    row: &'a mut [[u32; 4]],
    scene: &'a Scene<'a>,
    quads: &'a [Quad],
    location: InputLocation,
}

impl Filler<'_> {
    #[inline(always)]
    fn lane(self, value: impl Fn(Quad, usize) -> u32) {
        for (words, &quad) in self.row.iter_mut().zip(self.quads) {
            *words = from_fn(|lane| value(quad, lane));
        }
    }

    /// The column or row of each lane, plus `center`, the coordinate of a centre within its pixel.
    #[inline(always)]
    fn position(self, axis: usize, center: f32) {
        for (words, &quad) in self.row.iter_mut().zip(self.quads) {
            let offsets = match self.location {
                InputLocation::Center => [[0; 2]; 4],
                location => offsets(&self.scene.draw.raster.multisample, quad, location),
            };
            *words = from_fn(|lane| {
                let pixel = <[u32; 2]>::from(quad.pixel(lane))[axis] as f32;
                (pixel + center + f32::from(offsets[lane][axis]) / 16.0).to_bits()
            });
        }
    }

    #[inline(always)]
    fn plane(self, value: impl Fn(&Interpolants, QuadPosition) -> [f64; 4]) {
        for (words, &quad) in self.row.iter_mut().zip(self.quads) {
            let interpolants = &self.scene.primitive(quad.primitive).shape.interpolants;
            let mut at = interpolants.locate(quad);
            if self.location != InputLocation::Center {
                at =
                    at.displaced(offsets(&self.scene.draw.raster.multisample, quad, self.location));
            }
            let values = value(interpolants, at);
            *words = values.map(|value| (value as f32).to_bits());
        }
    }
}

/// The primitive mask of a wave: bit 15 + q says that quad q begins a new primitive. Parameters
/// begin at offset zero.
pub(super) fn primitive_mask(quads: &[Quad]) -> u32 {
    let pairs = (16..).zip(quads.windows(2));
    pairs.map(|(bit, pair)| u32::from(pair[0].primitive != pair[1].primitive) << bit).sum()
}
