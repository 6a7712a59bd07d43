//! The shape and texels of a scenario's image.

use quadwave_device::{Format, ImageDescriptor, ImageKind, NumFormat};
use quadwave_report::{Error, files};
use quadwave_tools::picture::file::{FileType, Raster, decode_texel};
use quadwave_tools::picture::limits::PICTURE_SIDE;

use crate::model::Image;
use crate::outline::ValuePath;
use crate::text::ScenarioText;
use crate::{limits, names};

/// An image whose size is known, so that it can be refused before its texels are made.
pub(super) struct ImageSource<'a> {
    pub descriptor: ImageDescriptor,
    source: &'a ScenarioText,
    stated: &'a Image,
    place: &'a ValuePath,
    /// The pixels of a PNG or OpenEXR file.
    picture: Option<Raster>,
}

impl<'a> ImageSource<'a> {
    pub(super) fn new(
        source: &'a ScenarioText,
        stated: &'a Image,
        place: &'a ValuePath,
    ) -> Result<Self, Error> {
        if stated.file.is_some() && stated.texels.is_some() {
            return Err(source.error(&place.field("texels"), "give `file` or `texels`, not both"));
        }
        let kind = stated.file.as_deref().and_then(|file| FileType::of(file).ok());
        let picture =
            stated.file.as_ref().filter(|_| matches!(kind, Some(FileType::Png | FileType::Exr)));
        let picture = picture.map(|file| Raster::read(&source.resolve(file), None)).transpose();
        let picture = picture.map_err(|cause| source.error(&place.field("file"), cause))?;
        let is_raw = stated.file.is_some() && kind.is_none();
        let descriptor = describe(stated, picture.as_ref(), is_raw);
        let descriptor = descriptor.map_err(|cause| source.error(place, cause))?;
        Ok(Self { descriptor, source, stated, place, picture })
    }

    /// Every level's bytes, or none for an image that starts as zero.
    pub(super) fn texels(self) -> Result<Vec<u8>, Error> {
        let (source, format) = (self.source, self.descriptor.format);
        let (field, bytes) = match (self.picture, &self.stated.file, &self.stated.texels) {
            (Some(picture), ..) => ("file", convert(picture, format)),
            (None, Some(file), _) => {
                let file = source.resolve(file);
                let bytes = files::read(&file, limits::MEMORY_BYTES).map_err(|error| {
                    source.error(&self.place.field("file"), files::unreadable(&file, error))
                });
                ("file", bytes?)
            }
            (None, None, Some(colors)) => ("texels", encode(colors.iter().copied(), format)),
            (None, None, None) => return Ok(Vec::new()),
        };
        complete(bytes, &self.descriptor)
            .map_err(|cause| source.error(&self.place.field(field), cause))
    }
}

fn describe(
    stated: &Image,
    picture: Option<&Raster>,
    is_raw: bool,
) -> Result<ImageDescriptor, String> {
    let format = match (stated.format, picture) {
        (Some(format), _) => format.into(),
        (None, Some(picture)) => picture.format,
        (None, None) if is_raw => return Err("a file of raw texels needs `format`".into()),
        (None, None) => Format::RGBA32_FLOAT,
    };
    let layers =
        stated.layers.unwrap_or(if stated.kind == Some(names::ImageKind::Cube) { 6 } else { 1 });
    let [width, height, depth] = match (stated.size, picture) {
        (Some(size), _) => size.0,
        (None, Some(picture)) => [picture.size.0, picture.size.1 / layers.max(1), 1],
        (None, None) => return Err("this image needs `size`".into()),
    };
    if width.max(height) > PICTURE_SIDE {
        let limit = PICTURE_SIDE;
        return Err(format!(
            "a size of {width}x{height} is past the limit of {limit} texels a side"
        ));
    }
    if depth != 1 && layers != 1 {
        return Err("an image has depth or layers, not both".into());
    }
    if let Some(picture) = picture.filter(|picture| picture.size.0 != width) {
        return Err(format!("the picture is {} pixels wide, not {width}", picture.size.0));
    }
    let samples = stated.samples.unwrap_or(1);
    let kind = match stated.kind {
        Some(kind) => kind.into(),
        None if depth > 1 => ImageKind::D3,
        None if stated.layers.is_some() => ImageKind::D2Array,
        None => ImageKind::D2,
    };
    let kind = match kind {
        ImageKind::D2 if samples > 1 => ImageKind::D2Msaa,
        ImageKind::D2Array if samples > 1 => ImageKind::D2MsaaArray,
        kind => kind,
    };
    let descriptor = ImageDescriptor {
        levels: stated.levels.unwrap_or(1),
        samples,
        ..ImageDescriptor::new(kind, format, [width, height, depth * layers])
    };
    descriptor.validate().map_err(|error| error.to_string())?;
    Ok(descriptor)
}

/// A picture's pixels in an image's format. Where the layouts match, the stored bits are kept, so
/// an 8-bit PNG is taken as sRGB-encoded already for an sRGB image.
fn convert(picture: Raster, format: Format) -> Vec<u8> {
    let is_float = |format: Format| format.numeric == NumFormat::Float;
    if picture.format.layout == format.layout && is_float(picture.format) == is_float(format) {
        return picture.bytes;
    }
    let texels = picture.bytes.chunks_exact(picture.format.size());
    let stored = match format.numeric {
        NumFormat::Srgb if !is_float(picture.format) => {
            Format::new(format.layout, NumFormat::Unorm)
        }
        _ => format,
    };
    encode(texels.map(|texel| decode_texel(picture.format, texel)), stored)
}

fn encode(colors: impl Iterator<Item = [f32; 4]>, format: Format) -> Vec<u8> {
    let size = format.size();
    colors
        .flat_map(|color| format.encode_color(color).to_le_bytes().into_iter().take(size))
        .collect()
}

/// Adds the smaller levels, if only the first is given.
fn complete(mut bytes: Vec<u8>, image: &ImageDescriptor) -> Result<Vec<u8>, String> {
    let (given, first, all) = (bytes.len() as u64, image.level_bytes(0), image.bytes());
    if given != all && given != first {
        let (format, size) = (image.format, image.format.size() as u64);
        let needed = match image.levels {
            1 => format!("{}", all / size),
            levels => {
                format!("{} in its first level and {} in all {levels}", first / size, all / size)
            }
        };
        return Err(format!(
            "{given} bytes make {} texels of {format}, but the image has {needed}",
            given / size
        ));
    }
    if given != all {
        for level in 1..image.levels {
            let above = &bytes[bytes.len() - image.level_bytes(level - 1) as usize..];
            bytes.extend(halve(above, image, level));
        }
    }
    Ok(bytes)
}

/// Each texel of a level is the mean of the two, four or eight above it.
fn halve(above: &[u8], image: &ImageDescriptor, level: u32) -> Vec<u8> {
    let (from, to) = (image.level_size(level - 1), image.level_size(level));
    let size = image.format.size();
    let texel = |[x, y, z]: [u32; 3]| {
        let index = (z as usize * from[1] as usize + y as usize) * from[0] as usize + x as usize;
        decode_texel(image.format, &above[index * size..][..size])
    };
    let mean = |at: [u32; 3]| {
        let mut sum = [0.0; 4];
        for corner in 0..8 {
            let color = texel(std::array::from_fn(|axis| match from[axis] == to[axis] {
                true => at[axis],
                false => 2 * at[axis] + (corner >> axis & 1),
            }));
            sum = std::array::from_fn(|channel| sum[channel] + f64::from(color[channel]));
        }
        sum.map(|sum| (sum / 8.0) as f32)
    };
    let rows = (0..to[2]).flat_map(|z| (0..to[1]).map(move |y| (y, z)));
    encode(rows.flat_map(|(y, z)| (0..to[0]).map(move |x| [x, y, z])).map(mean), image.format)
}
