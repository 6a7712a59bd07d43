//! The terms P0, P10 and P20 that a pixel wave interpolates its attributes from.

use std::array::from_fn;

use half::f16;
use quadwave_wave::Attribute;

use crate::job::pixel::{AttributeSource, PixelAttribute, PixelShader, SpriteChannel};
use crate::mesh::Mesh;
use crate::raster::primitive::Primitive;

impl PixelShader {
    /// One more than the number of the last parameter that an attribute reads.
    pub(crate) fn parameters_read(&self) -> usize {
        use AttributeSource::*;
        let end = |attribute: &PixelAttribute| match attribute.source {
            Interpolated(number) | Flat(number) | PerVertex(number) | PerPrimitive(number) => {
                number as usize + 1
            }
            Constant(_) | PointCoordinates => 0,
        };
        self.attributes.iter().map(end).max().unwrap_or(0)
    }

    /// A bit for each attribute that holds pairs of 16-bit floats.
    pub(super) fn packed_half_attributes(&self) -> u32 {
        let numbered = (0..32).zip(&self.attributes);
        numbered.map(|(number, attribute)| u32::from(attribute.packed_halves) << number).sum()
    }

    /// The terms of each attribute for one primitive.
    #[inline]
    pub(super) fn terms(
        &self,
        mesh: &Mesh,
        primitive: &Primitive,
    ) -> impl Iterator<Item = Attribute> {
        self.attributes.iter().map(move |attribute| {
            let constant = |value| [value, [0.0; 4], [0.0; 4]];
            let values = |number| primitive.vertices.map(|row| mesh.parameter(row, number));
            let mut terms = match attribute.source {
                AttributeSource::Interpolated(number) if attribute.packed_halves => {
                    half_differences(values(number))
                }
                AttributeSource::Interpolated(number) => differences(values(number)),
                AttributeSource::PerVertex(number) => values(number),
                AttributeSource::Flat(number) => {
                    constant(mesh.parameter(primitive.provoking_vertex, number))
                }
                AttributeSource::PerPrimitive(number) => {
                    constant(mesh.parameter(primitive.own_row, number))
                }
                AttributeSource::Constant(value) if attribute.packed_halves => {
                    constant(value.map(in_both_halves))
                }
                AttributeSource::Constant(value) => constant(value),
                AttributeSource::PointCoordinates => {
                    [[0.0; 4], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]
                }
            };
            if attribute.point_sprite && primitive.is_point {
                self.replace_with_sprite(&mut terms, attribute.packed_halves);
            }
            terms
        })
    }

    /// Across a point, I runs from left to right and J from top to bottom.
    fn replace_with_sprite(&self, terms: &mut Attribute, packed_halves: bool) {
        for (channel, source) in self.sprite_channels.into_iter().enumerate() {
            let sprite = match source {
                SpriteChannel::Zero => [0.0, 0.0, 0.0],
                SpriteChannel::One => [1.0, 0.0, 0.0],
                SpriteChannel::S => [0.0, 1.0, 0.0],
                SpriteChannel::T if self.sprite_top_is_one => [1.0, 0.0, -1.0],
                SpriteChannel::T => [0.0, 0.0, 1.0],
                SpriteChannel::Unchanged => continue,
            };
            for (term, value) in terms.iter_mut().zip(sprite) {
                term[channel] = if packed_halves { in_both_halves(value) } else { value };
            }
        }
    }
}

/// P0, P10 and P20 of an attribute, from its value at each vertex.
#[inline]
pub(crate) fn differences([p0, p1, p2]: [[f32; 4]; 3]) -> Attribute {
    let from_p0 = |p: [f32; 4]| from_fn(|channel| p[channel] - p0[channel]);
    [p0, from_p0(p1), from_p0(p2)]
}

/// The same for an attribute whose words each hold two 16-bit floats.
fn half_differences([p0, p1, p2]: [[f32; 4]; 3]) -> Attribute {
    let halves = |words: [f32; 4]| bytemuck::cast::<_, [u16; 8]>(words).map(f16::from_bits);
    let from_p0 = |p: [f32; 4]| {
        let (p, p0) = (halves(p), halves(p0));
        bytemuck::cast::<[u16; 8], _>(from_fn(|half| (p[half] - p0[half]).to_bits()))
    };
    [p0, from_p0(p1), from_p0(p2)]
}

/// A word that holds a value as a 16-bit float twice.
fn in_both_halves(value: f32) -> f32 {
    f32::from_bits(u32::from(f16::from_f32(value).to_bits()) * 0x1_0001)
}
