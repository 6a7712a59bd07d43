//! The registers and parameters that a pixel wave starts with.

use std::array::from_fn;

use fearless_simd::dispatch;
use quadwave_loader::PixelInputs;
use quadwave_wave::{Program, SimdLevel};

use super::front_face::FrontFaceForm;
use crate::group::Member;
use crate::raster::{Primitive, Quad, QuadPosition, Scene};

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
    FrontFace(FrontFaceForm),
    SampleCoverage,
    PackedPosition,
    /// The line stipple coordinate of a triangle; and layer 0, sample 0.
    Zero,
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
        &[Zero],
        &[X],
        &[Y],
        &[Z],
        &[W],
        &[FrontFace(FrontFaceForm::Sign)],
        &[Zero],
        &[SampleCoverage],
        &[PackedPosition],
    ]
};

/// The input VGPRs that are filled.
pub(super) struct InputLayout(Vec<(u8, Term)>);

impl InputLayout {
    pub(super) fn new(PixelInputs { address, enabled }: PixelInputs, program: &Program) -> Self {
        let allotted = (0..16).filter(|bit| address >> bit & 1 != 0).flat_map(|bit| {
            TERMS[bit].iter().map(move |&term| (enabled >> bit & 1 != 0).then_some(term))
        });
        let filled = |(vgpr, term)| match term? {
            Term::FrontFace(_) => {
                Some((vgpr, Term::FrontFace(FrontFaceForm::expected_by(program, vgpr))))
            }
            term => Some((vgpr, term)),
        };
        Self((0..).zip(allotted).filter_map(filled).collect())
    }

    /// Fills every lane of the quads, helpers included.
    pub(super) fn fill(&self, member: &mut Member, scene: &Scene, quads: &[Quad], simd: SimdLevel) {
        let lanes = u64::MAX >> (64 - 4 * quads.len());
        dispatch!(simd.level(), _simd => for &(vgpr, term) in &self.0 {
            term.fill(member.preset_vgpr(vgpr, lanes).as_chunks_mut().0, scene, quads);
        });
    }
}

impl Term {
    #[inline(always)]
    fn fill(self, row: &mut [[u32; 4]], scene: &Scene, quads: &[Quad]) {
        let each = Filler { row, scene, quads };
        let divide = |a: [f64; 4], b: [f64; 4]| from_fn(|lane| a[lane] / b[lane]);
        let centre = |coordinate: u32| (coordinate as f32 + 0.5).to_bits();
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
            Self::X => each.lane(|quad, lane| centre(quad.pixel(lane).0)),
            Self::Y => each.lane(|quad, lane| centre(quad.pixel(lane).1)),
            Self::FrontFace(form) => {
                each.lane(|quad, _| form.word(scene.primitive(quad.primitive).front_facing));
            }
            Self::SampleCoverage => each.lane(|quad, lane| (quad.coverage >> lane & 1).into()),
            Self::PackedPosition => each.lane(|quad, lane| {
                let (x, y) = quad.pixel(lane);
                y << 16 | x
            }),
            Self::Zero => each.lane(|_, _| 0),
        }
    }
}

/// A loop over a wave's quads, compiled once for each term so that a quad's lanes vectorise.
struct Filler<'a> {
    row: &'a mut [[u32; 4]],
    scene: &'a Scene,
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
    fn plane(self, value: impl Fn(&Primitive, QuadPosition) -> [f64; 4]) {
        for (words, &quad) in self.row.iter_mut().zip(self.quads) {
            let primitive = self.scene.primitive(quad.primitive);
            *words = value(primitive, primitive.locate(quad)).map(|it| (it as f32).to_bits());
        }
    }
}

/// The primitive mask of a wave: bit 15 + q says that quad q begins a new primitive. Parameters
/// begin at offset zero.
pub(super) fn primitive_mask(quads: &[Quad]) -> u32 {
    let pairs = (16..).zip(quads.windows(2));
    pairs.map(|(bit, pair)| u32::from(pair[0].primitive != pair[1].primitive) << bit).sum()
}
