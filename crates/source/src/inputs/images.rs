//! Makes the images and texel buffers that a shader reads and writes.

use std::iter::successors;
use std::path::PathBuf;

use ::spirv::{Decoration, Dim, ImageFormat};
use quadwave_device::{Format, NumFormat};
use quadwave_report::Error;
use quadwave_tools::picture::file::Raster;
use quadwave_tools::picture::limits::PICTURE_SIDE;

use super::binder::Binder;
use super::defaults;
use super::given::Given;
use super::texels::{TexelFormat, Texels};
use crate::plan::{Buffer, Image, View};
use crate::spirv::interface::Variable;
use crate::spirv::types::{ImageType, Number};

/// The width and height of a default texture, and its layers or slices if it has them.
pub(super) const DEFAULT_SIDE: u32 = 32;
const DEFAULT_LAYERS: u32 = 4;
const MOST_LAYERS: u32 = 2048;

pub(super) fn read(given: &Given<PathBuf>) -> Result<Raster, Error> {
    Raster::read(&given.value, None).map_err(|cause| Error::at(given.place.clone(), cause))
}

fn view(image: ImageType) -> View {
    match (image.dim, image.is_array) {
        (Dim::Dim1D | Dim::DimBuffer, false) => View::D1,
        (Dim::Dim1D, true) => View::D1Array,
        (Dim::Dim3D, _) => View::D3,
        (Dim::DimCube, false) => View::Cube,
        (Dim::DimCube, true) => View::CubeArray,
        (_, false) => View::D2,
        (_, true) => View::D2Array,
    }
}

/// The width, height and layers of an image whose layers lie one below another in a picture.
fn size_from_picture(image: ImageType, (width, height): (u32, u32)) -> Result<[u32; 3], String> {
    let stacked = height.is_multiple_of(width).then_some(height / width);
    let size = match (view(image), stacked) {
        _ if image.is_multisampled => return Err("is multisampled, so it takes no picture".into()),
        _ if image.dim == Dim::DimBuffer => [width * height, 1, 1],
        (View::D1, _) => [width, 1, 1],
        (View::D1Array, _) => [width, 1, height],
        (View::D2, _) | (View::D2Array | View::D3, None) => [width, height, 1],
        (View::D2Array | View::D3, Some(layers)) => [width, width, layers],
        (_, Some(1 | 6)) => [width, width, 6],
        (View::CubeArray, Some(faces)) if faces.is_multiple_of(6) => [width, width, faces],
        _ => return Err("is a cube, so it takes a square picture, or six one below another".into()),
    };
    match size[1] <= PICTURE_SIDE && size[2] <= MOST_LAYERS {
        true => Ok(size),
        false => Err(format!("is past the limit of {PICTURE_SIDE} rows or {MOST_LAYERS} layers")),
    }
}

/// `stored` is the format of the picture that the image gets.
fn format_for(image: ImageType, stored: Format) -> TexelFormat {
    let natural = match image.number {
        Number::Float if image.is_shadow => TexelFormat::declared(ImageFormat::R32f),
        Number::Float if !image.is_storage => TexelFormat::of_file(stored),
        _ => None,
    };
    TexelFormat::declared(image.format).or(natural).unwrap_or(TexelFormat::widest(image.number))
}

impl Binder<'_> {
    /// Adds an image or a texel buffer to the plan, and returns its index among those.
    pub(super) fn add_image(
        &mut self,
        variable: &Variable,
        name: &str,
        image: ImageType,
        given: Option<&Given<PathBuf>>,
    ) -> Result<usize, Error> {
        let picture = given.map(read).transpose()?;
        let stored = picture.as_ref().map_or(Format::RGBA8_UNORM, |picture| picture.format);
        let format = format_for(image, stored);
        let size = match given.zip(picture.as_ref()) {
            Some((given, picture)) => {
                size_from_picture(image, picture.size).map_err(|why| given.error(why))?
            }
            None => self.default_size(image),
        };
        self.reserve(name, size.map(u64::from).iter().product::<u64>() * format.own.size() as u64)?;
        let texels = match &picture {
            Some(picture) => {
                Texels::of_picture(picture, size, self.flips_textures && image.dim == Dim::Dim2D)
            }
            None => self.default_texels(variable, name, image, size),
        };
        // An integer image gets the integers that a PNG stores.
        let is_png = stored.numeric == NumFormat::Unorm;
        let scale = if is_png { ((1u32 << (2 * stored.size())) - 1) as f32 } else { 1.0 };
        if image.dim == Dim::DimBuffer {
            let (names, mut bytes) = (vec![name.into()], texels.encode(format.own, scale));
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            let format = Some(format.vulkan);
            self.plan.buffers.push(Buffer { names, bytes, pointers: Vec::new(), format });
            return Ok(self.plan.buffers.len() - 1);
        }
        let (view, [width, height, count]) = (view(image), size);
        let has_levels = !image.is_storage && image.dim != Dim::DimRect;
        let next = |level: &Texels| has_levels.then(|| level.halved(view == View::D3))?;
        let levels = successors((!image.is_multisampled).then_some(texels), next);
        let levels = levels.map(|level| level.encode(format.own, scale).into()).collect();
        let (depth, layers) = if view == View::D3 { (count, 1) } else { (1, count) };
        let size = [width, height, depth];
        self.plan.images.push(Image { view, format: format.vulkan, size, layers, levels });
        Ok(self.plan.images.len() - 1)
    }

    fn default_size(&self, image: ImageType) -> [u32; 3] {
        // These are read at the positions of pixels or invocations.
        let (width, height) =
            match image.is_storage || image.is_multisampled || image.dim == Dim::DimRect {
                true => {
                    (self.defaults.size.0.min(PICTURE_SIDE), self.defaults.size.1.min(PICTURE_SIDE))
                }
                false => (DEFAULT_SIDE, DEFAULT_SIDE),
            };
        match view(image) {
            _ if image.dim == Dim::DimBuffer => {
                [self.defaults.array_length().min(u32::MAX.into()) as u32, 1, 1]
            }
            View::D1 => [width, 1, 1],
            View::D1Array => [width, 1, DEFAULT_LAYERS],
            View::D2 => [width, height, 1],
            View::D2Array | View::D3 => [width, height, DEFAULT_LAYERS],
            View::Cube | View::CubeArray => [width, width, 6],
        }
    }

    fn default_texels(
        &mut self,
        variable: &Variable,
        name: &str,
        image: ImageType,
        size: [u32; 3],
    ) -> Texels {
        let is_unread = self.interface.decoration(variable.id, Decoration::NonReadable).is_some();
        let is_black = is_unread || image.is_multisampled;
        if variable.is_used {
            let contents = if is_black { "all zero" } else { "a chequered gradient" };
            let sides = size.iter().enumerate().filter(|&(at, &side)| at < 2 || side > 1);
            let sides = Vec::from_iter(sides.map(|(_, side)| side.to_string())).join("x");
            self.assumed.statements.push(format!("{name} is {contents}, of {sides} texels"));
        }
        self.assumed.inputs.extend((!is_unread).then_some((variable.id, None)));
        Texels::new(size, |position| {
            let at = [0, 1, 2].map(|axis| (position[axis] as f32 + 0.5) / size[axis] as f32);
            if is_black { [0.0; 4] } else { defaults::texel(self.defaults.guess, at) }
        })
    }
}
