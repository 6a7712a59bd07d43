//! The system registers that a pixel wave starts with (RDNA3 guide, 3.5.3.1 and 3.5.4.1).

use std::array::from_fn;

use fearless_simd::dispatch;
use quadwave_wave::SimdLevel;

use crate::group::Member;
use crate::job::pixel::{FrontFaceForm, PixelInputs, PixelShader};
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
    /// The layer from bit 16. The fields for the sample number and shading rate are zero.
    Ancillary,
    SampleCoverage,
    PackedPosition,
    /// It is always zero. Mesa never reads it, since the rasteriser applies stipples.
    LineStipple,
}

/// The VGPRs of each bit of SPI_PS_INPUT_ADDR. With one sample in the middle of each pixel, the
/// sample, centre and centroid inputs are the same.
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

/// Each enabled input's VGPR, and what it holds.
fn enabled_terms(
    PixelInputs { address, enabled }: PixelInputs,
) -> impl Iterator<Item = (u8, Term)> {
    let allotted = (0..16).filter(move |bit| address >> bit & 1 != 0).flat_map(move |bit| {
        TERMS[bit].iter().map(move |&term| (enabled >> bit & 1 != 0).then_some(term))
    });
    (0..).zip(allotted).filter_map(|(vgpr, term)| Some((vgpr, term?)))
}

/// The VGPR of the FRONT_FACE input, if that is enabled.
pub(super) fn front_face_vgpr(inputs: PixelInputs) -> Option<u8> {
    enabled_terms(inputs).find(|&(_, term)| term == Term::FrontFace).map(|(vgpr, _)| vgpr)
}

/// A pixel shader's inputs, worked out once for a draw.
pub(super) struct InputLayout {
    /// A bit for each attribute that holds pairs of 16-bit floats.
    pub packed_halves: u32,
    vgprs: Vec<(u8, Term)>,
    /// The words of FRONT_FACE for the back and the front.
    faces: [u32; 2],
    /// What POS_X_FLOAT and POS_Y_FLOAT add to a pixel's column and row.
    position_offset: f32,
}

impl InputLayout {
    pub(super) fn new(pixel: &PixelShader) -> Self {
        Self {
            packed_halves: pixel.packed_half_attributes(),
            vgprs: enabled_terms(pixel.inputs).collect(),
            faces: match pixel.front_face {
                FrontFaceForm::Sign => [-1f32, 1f32].map(f32::to_bits),
                FrontFaceForm::AllBits => [0, 1],
            },
            position_offset: if pixel.position_at_corner { 0.0 } else { 0.5 },
        }
    }

    /// Fills every lane of the quads, helpers included.
    pub(super) fn fill(&self, member: &mut Member, scene: &Scene, quads: &[Quad], simd: SimdLevel) {
        let lanes = first_lanes(4 * quads.len());
        dispatch!(simd.level(), _simd => for &(vgpr, term) in &self.vgprs {
            term.fill(member.preset_vgpr(vgpr, lanes).as_chunks_mut().0, self, scene, quads);
        });
    }
}

impl Term {
    #[inline(always)]
    fn fill(self, row: &mut [[u32; 4]], layout: &InputLayout, scene: &Scene, quads: &[Quad]) {
        let each = Filler { row, scene, quads };
        let divide = |a: [f64; 4], b: [f64; 4]| from_fn(|lane| a[lane] / b[lane]);
        let position = |coordinate: u32| (coordinate as f32 + layout.position_offset).to_bits();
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
            Self::X => each.lane(|quad, lane| position(quad.pixel(lane).0)),
            Self::Y => each.lane(|quad, lane| position(quad.pixel(lane).1)),
            Self::FrontFace => each.lane(|quad, _| {
                layout.faces[usize::from(scene.primitive(quad.primitive).front_facing)]
            }),
            Self::Ancillary => {
                each.lane(|quad, _| u32::from(scene.primitive(quad.primitive).layer) << 16);
            }
            Self::SampleCoverage => each.lane(|quad, lane| (quad.coverage >> lane & 1).into()),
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
}

impl Filler<'_> {
    #[inline(always)]
    fn lane(self, value: impl Fn(Quad, usize) -> u32) {
        for (words, &quad) in self.row.iter_mut().zip(self.quads) {
            *words = from_fn(|lane| value(quad, lane));
        }
    }

    #[inline(always)]
    fn plane(self, value: impl Fn(&Interpolants, QuadPosition) -> [f64; 4]) {
        for (words, &quad) in self.row.iter_mut().zip(self.quads) {
            let interpolants = &self.scene.primitive(quad.primitive).shape.interpolants;
            let values = value(interpolants, interpolants.locate(quad));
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
