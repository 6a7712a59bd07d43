//! Picture files: PNG, OpenEXR, and `.f32` (rows of little-endian RGBA floats).

use std::io::{self, Cursor};
use std::path::Path;

use exr::prelude::{ReadChannels, ReadLayers, SpecificChannels, Vec2, WritableImage};
use quadwave_device::{DataFormat, Format, NumFormat};
use quadwave_report::{Error, files};

use super::limits;

/// The kind of a picture file, which its extension gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    /// 8 or 16 bits a channel.
    Png,
    /// OpenEXR.
    Exr,
    /// `.f32`.
    Floats,
}

impl FileType {
    /// The type that the extension names.
    pub fn of(path: &Path) -> Result<Self, &'static str> {
        match files::extension(path).as_str() {
            "png" => Ok(Self::Png),
            "exr" => Ok(Self::Exr),
            "f32" => Ok(Self::Floats),
            _ => Err("a picture's name must end in .png, .exr or .f32"),
        }
    }
}

/// The pixels of a file, top row first.
pub struct Raster {
    /// Width and height.
    pub size: (u32, u32),
    /// How `bytes` holds each pixel.
    pub format: Format,
    /// The rows, with no padding.
    pub bytes: Vec<u8>,
}

impl Raster {
    /// `size` is needed only for `.f32`, which has no header.
    pub fn read(path: &Path, size: Option<(u32, u32)>) -> Result<Self, String> {
        let read = || {
            let kind = FileType::of(path)?;
            let bytes = files::read(path, limits::PICTURE_BYTES).map_err(|e| e.to_string())?;
            match kind {
                FileType::Png => decode_png(&bytes),
                FileType::Exr => decode_exr(&bytes),
                FileType::Floats => decode_floats(bytes, size),
            }
        };
        read().map_err(|cause| files::unreadable(path, cause))
    }

    /// The colour of a pixel inside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        let size = self.format.size();
        let start = (y as usize * self.size.0 as usize + x as usize) * size;
        decode_texel(self.format, &self.bytes[start..start + size])
    }
}

/// The colour that one texel's bytes stand for.
pub fn decode_texel(format: Format, bytes: &[u8]) -> [f32; 4] {
    let mut texel = [0; 16];
    texel[..bytes.len()].copy_from_slice(bytes);
    format.decode_color(u128::from_le_bytes(texel))
}

fn decode_png(file: &[u8]) -> Result<Raster, String> {
    let invalid = |error: png::DecodingError| format!("not a valid PNG file: {error}");
    let mut decoder = png::Decoder::new(Cursor::new(file));
    // The decoder then gives grey or colour, with alpha, at 8 or 16 bits.
    decoder.set_transformations(png::Transformations::ALPHA);
    let header = decoder.read_header_info().map_err(invalid)?;
    let (size, is_deep) = (header.size(), header.bit_depth == png::BitDepth::Sixteen);
    let format =
        Format::new(if is_deep { DataFormat::Rgba16 } else { DataFormat::Rgba8 }, NumFormat::Unorm);
    limits::check_decoded_size(size.0, size.1, format.size() as u64)?;
    let mut reader = decoder.read_info().map_err(invalid)?;
    let mut bytes = vec![0; size.0 as usize * size.1 as usize * format.size()];
    let is_grey = reader.next_frame(&mut bytes).map_err(invalid)?.color_type.samples() == 2;
    if is_deep {
        let samples = bytes.as_chunks_mut::<2>().0;
        samples.iter_mut().for_each(|sample| sample.swap(0, 1));
        if is_grey {
            spread_grey(samples);
        }
    } else if is_grey {
        spread_grey(&mut bytes);
    }
    Ok(Raster { size, format, bytes })
}

/// Turns the pairs of grey and alpha in the first half into red, green, blue and alpha.
fn spread_grey<T: Copy>(samples: &mut [T]) {
    for pixel in (0..samples.len() / 4).rev() {
        let (grey, alpha) = (samples[2 * pixel], samples[2 * pixel + 1]);
        samples[4 * pixel..][..4].copy_from_slice(&[grey, grey, grey, alpha]);
    }
}

fn decode_exr(file: &[u8]) -> Result<Raster, String> {
    let invalid = |error: exr::error::Error| format!("not a valid OpenEXR file: {error}");
    let sides = |size: Vec2<usize>| (size.0 as u32, size.1 as u32);
    for header in exr::meta::MetaData::read_from_buffered(file, false).map_err(invalid)?.headers {
        let (width, height) = sides(header.layer_size);
        limits::check_decoded_size(width, height, 16)?;
    }
    let blank = |size: Vec2<usize>, _: &_| Raster {
        size: sides(size),
        format: Format::RGBA32_FLOAT,
        bytes: vec![0; size.area() * 16],
    };
    let set = |raster: &mut Raster, Vec2(x, y): Vec2<usize>, color: (f32, f32, f32, f32)| {
        let start = (y * raster.size.0 as usize + x) * 16;
        let color = <[f32; 4]>::from(color).map(f32::to_le_bytes);
        raster.bytes[start..start + 16].copy_from_slice(color.as_flattened());
    };
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .rgba_channels(blank, set)
        .first_valid_layer()
        .all_attributes()
        .pedantic()
        .from_buffered(Cursor::new(file));
    Ok(image.map_err(invalid)?.layer_data.channel_data.pixels)
}

fn decode_floats(bytes: Vec<u8>, size: Option<(u32, u32)>) -> Result<Raster, String> {
    let (width, height) = size.ok_or("a .f32 file has no header, so it needs `size`")?;
    let (needed, held) = (u64::from(width) * u64::from(height) * 16, bytes.len() as u64);
    if held != needed {
        return Err(format!("it holds {held} bytes, but {width}x{height} pixels take {needed}"));
    }
    Ok(Raster { size: (width, height), format: Format::RGBA32_FLOAT, bytes })
}

/// Writes a picture. A PNG has 8 bits a channel, clamped and rounded.
pub(crate) fn write(
    path: &Path,
    (width, height): (u32, u32),
    pixel: &(dyn Fn(u32, u32) -> [f32; 4] + Sync),
) -> Result<(), Error> {
    let kind = FileType::of(path).map_err(|cause| Error::in_file(path, cause))?;
    let mut pixels = (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y)));
    files::write_atomically(path, |out| match kind {
        FileType::Png => write_png(out, (width, height), &Vec::from_iter(pixels.map(to_bytes))),
        FileType::Exr => {
            let channels = SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| {
                <(f32, f32, f32, f32)>::from(pixel(x as u32, y as u32))
            });
            let size = (width as usize, height as usize);
            let mut file = Cursor::new(Vec::new());
            let image = exr::image::Image::from_channels(size, channels);
            image.write().to_buffered(&mut file).map_err(io::Error::other)?;
            out.write_all(file.get_ref())
        }
        FileType::Floats => {
            pixels.try_for_each(|color| out.write_all(color.map(f32::to_le_bytes).as_flattened()))
        }
    })
}

pub(crate) fn write_png(
    out: &mut dyn io::Write,
    (width, height): (u32, u32),
    pixels: &[[u8; 4]],
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}

/// A colour as a PNG holds it.
pub fn to_bytes(color: [f32; 4]) -> [u8; 4] {
    (Format::RGBA8_UNORM.encode_color(color) as u32).to_le_bytes()
}
