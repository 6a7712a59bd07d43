//! A draw's pictures as colours and as files.

pub mod file;
pub mod limits;

use std::path::Path;

use quadwave_device::NumFormat;
use quadwave_report::{DifferenceImage, Error};

use self::file::FileType;

/// Writes the marked copy of a picture that differs from the expected one.
pub fn save_difference(difference: &DifferenceImage, path: &Path) -> Result<(), Error> {
    let pixel = |x, y| {
        let index = y as usize * difference.size.0 as usize + x as usize;
        difference.pixels[index].map(|channel| f32::from(channel) / 255.0)
    };
    file::write(path, difference.size, &pixel)
}

/// Writes a file of the type that the path's extension names.
pub fn save(picture: &quadwave_pipeline::Picture, path: &Path) -> Result<(), Error> {
    let kind = FileType::of(path).map_err(|cause| Error::in_file(path, cause))?;
    file::write(path, picture.size(), &|x, y| pixel_for(picture, kind, x, y))
}

/// A pixel in the colour space of a kind of file. An undefined channel is NaN.
pub fn pixel_for(picture: &quadwave_pipeline::Picture, kind: FileType, x: u32, y: u32) -> [f32; 4] {
    let mut format = picture.format();
    if kind == FileType::Png && format.numeric == NumFormat::Srgb {
        format.numeric = NumFormat::Unorm;
    }
    let size = format.size();
    let start = (y as usize * picture.size().0 as usize + x as usize) * size;
    let color = file::decode_texel(format, &picture.bytes()[start..start + size]);
    let undefined = picture.undefined(x, y);
    std::array::from_fn(|c| if undefined >> c & 1 == 0 { color[c] } else { f32::NAN })
}
