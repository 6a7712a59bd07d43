//! What one lane asks of an image.

/// Where a load, store or atomic goes. Parts that the image does not have are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TexelAddress {
    /// x, y, and then z or the layer. A cube's layer is its face plus six times the cube's number.
    pub coordinates: [u32; 3],
    /// The mip level, counted from the descriptor's base level.
    pub level: u32,
    /// The sample of a multisampled texel.
    pub sample: u32,
}

/// The derivatives of the three coordinates along the screen's x, and then along its y.
pub type Gradients = [[f32; 3]; 2];

/// Where a sample's level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lod {
    /// The shader states the level.
    Explicit(f32),
    /// From derivatives, which the shader supplies or `Image::quad_gradients` computes.
    Gradients(Gradients),
}

impl Default for Lod {
    fn default() -> Self {
        Self::Explicit(0.0)
    }
}

/// What one lane supplies to a sample or gather. Parts that the image does not have are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampleRequest {
    /// x, y, and then z or the layer. For a cube, x and y run from 1 to 2, and the last is the face
    /// plus eight times the cube's number.
    pub coordinates: [f32; 3],
    /// The level of detail.
    pub lod: Lod,
    /// Added to the LOD.
    pub bias: f32,
    /// The lower bound on the LOD that a `_cl` instruction supplies.
    pub min_lod: Option<f32>,
    /// The texel offsets: signed six-bit fields at bits 0, 8 and 16.
    pub offsets: u32,
    /// The reference of a `_c` instruction. Each texel is compared with it, and gives 1 or 0.
    pub reference: Option<f32>,
}
