//! The colours of an image, and the formats that hold them.

use ::spirv::ImageFormat;
use quadwave_device::Format;
use quadwave_tools::picture::file::Raster;

use crate::spirv::types::Number;

/// The formats that GLSL can declare, each with its `VkFormat` and our own name for it.
#[rustfmt::skip]
const FORMATS: [(ImageFormat, i32, &str); 39] = {
    use ImageFormat::*;
    [
        (R8, 9, "R8Unorm"), (R8Snorm, 10, "R8Snorm"), (R8ui, 13, "R8Uint"), (R8i, 14, "R8Sint"),
        (Rg8, 16, "Rg8Unorm"), (Rg8Snorm, 17, "Rg8Snorm"), (Rg8ui, 20, "Rg8Uint"),
        (Rg8i, 21, "Rg8Sint"), (Rgba8, 37, "Rgba8Unorm"), (Rgba8Snorm, 38, "Rgba8Snorm"),
        (Rgba8ui, 41, "Rgba8Uint"), (Rgba8i, 42, "Rgba8Sint"), (Rgb10A2, 64, "Rgb10A2Unorm"),
        (Rgb10a2ui, 68, "Rgb10A2Uint"), (R16, 70, "R16Unorm"), (R16Snorm, 71, "R16Snorm"),
        (R16ui, 74, "R16Uint"), (R16i, 75, "R16Sint"), (R16f, 76, "R16Float"),
        (Rg16, 77, "Rg16Unorm"), (Rg16Snorm, 78, "Rg16Snorm"), (Rg16ui, 81, "Rg16Uint"),
        (Rg16i, 82, "Rg16Sint"), (Rg16f, 83, "Rg16Float"), (Rgba16, 91, "Rgba16Unorm"),
        (Rgba16Snorm, 92, "Rgba16Snorm"), (Rgba16ui, 95, "Rgba16Uint"), (Rgba16i, 96, "Rgba16Sint"),
        (Rgba16f, 97, "Rgba16Float"), (R32ui, 98, "R32Uint"), (R32i, 99, "R32Sint"),
        (R32f, 100, "R32Float"), (Rg32ui, 101, "Rg32Uint"), (Rg32i, 102, "Rg32Sint"),
        (Rg32f, 103, "Rg32Float"), (Rgba32ui, 107, "Rgba32Uint"), (Rgba32i, 108, "Rgba32Sint"),
        (Rgba32f, 109, "Rgba32Float"), (R11fG11fB10f, 122, "Rg11B10Float"),
    ]
};

#[derive(Clone, Copy)]
pub(super) struct TexelFormat {
    /// A `VkFormat`.
    pub vulkan: i32,
    pub own: Format,
}

impl TexelFormat {
    pub(super) fn declared(format: ImageFormat) -> Option<Self> {
        let &(_, vulkan, name) = FORMATS.iter().find(|row| row.0 == format)?;
        Some(Self { vulkan, own: Format::from_name(name)? })
    }

    /// The one that holds a picture file's texels exactly.
    pub(super) fn of_file(format: Format) -> Option<Self> {
        Self::declared(FORMATS.iter().find(|row| row.2 == format.to_string())?.0)
    }

    /// Four channels of 32 bits.
    pub(super) fn widest(number: Number) -> Self {
        let format = match number {
            Number::Float => ImageFormat::Rgba32f,
            Number::Signed => ImageFormat::Rgba32i,
            Number::Unsigned | Number::Bool => ImageFormat::Rgba32ui,
        };
        Self::declared(format).expect("the table has these")
    }
}

/// One level of an image, with its layers or slices one after another.
pub(super) struct Texels {
    /// The width, the height, and the number of layers or slices.
    size: [u32; 3],
    colors: Vec<[f32; 4]>,
}

impl Texels {
    /// `color` gets each texel's position.
    pub(super) fn new(size: [u32; 3], color: impl Fn([u32; 3]) -> [f32; 4]) -> Self {
        let [width, height, depth] = size;
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        let positions = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
        Self { size, colors: positions.map(color).collect() }
    }

    /// Layers lie one below another in the picture, which repeats if it has too few. A row that is
    /// wider than the picture goes on in its next.
    pub(super) fn of_picture(picture: &Raster, size: [u32; 3], is_flipped: bool) -> Self {
        let (width, height) = picture.size;
        Self::new(size, |[x, y, z]| {
            let row = z * size[1] + if is_flipped { size[1] - 1 - y } else { y };
            picture.pixel(x % width, (row + x / width) % height)
        })
    }

    /// The next level, by a box filter. Slices are halved too, and layers are not.
    pub(super) fn halved(&self, has_slices: bool) -> Option<Self> {
        let [width, height, depth] = self.size;
        let depth_step = 1 + u32::from(has_slices);
        let size = [width / 2, height / 2, depth / depth_step].map(|side| side.max(1));
        let at = |x: u32, y: u32, z: u32| {
            let row = z.min(depth - 1) * height + y.min(height - 1);
            self.colors[row as usize * width as usize + x.min(width - 1) as usize]
        };
        let average = |[x, y, z]: [u32; 3]| {
            let (mut sum, count) = ([0.0; 4], 4 * depth_step);
            for corner in 0..count {
                let color =
                    at(2 * x + corner % 2, 2 * y + corner / 2 % 2, depth_step * z + corner / 4);
                sum.iter_mut().zip(color).for_each(|(sum, part)| *sum += part / count as f32);
            }
            sum
        };
        (size != self.size).then(|| Self::new(size, average))
    }

    /// For a format of integers, each channel is multiplied by `scale` and rounded.
    pub(super) fn encode(&self, format: Format, scale: f32) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.colors.len() * format.size());
        for &color in &self.colors {
            let color =
                if format.is_integer() { color.map(|part| (part * scale).round()) } else { color };
            bytes.extend_from_slice(&format.encode_color(color).to_le_bytes()[..format.size()]);
        }
        bytes
    }
}
