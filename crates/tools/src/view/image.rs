//! Pictures as a page shows them.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use quadwave_device::{DataFormat, NumFormat};
use quadwave_pipeline::Picture;

use crate::execution::JobOutput;
use crate::picture::file::{self, FileType};
use crate::picture::pixel_for;

/// The greatest width and height of a thumbnail.
const THUMBNAIL: (u32, u32) = (80, 56);

/// RGBA, top row first.
pub(super) struct Image {
    pub size: (u32, u32),
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// A draw's first colour target with no alpha, or else its depth in grey.
    pub(super) fn of_output(output: &JobOutput) -> Option<Self> {
        let JobOutput::Frame(frame) = output else { return None };
        match frame.colors.iter().flatten().next() {
            Some(color) => Some(Self::of_color(color)),
            None => frame.depth.as_ref().map(|depth| {
                Self::from_fn(depth.size(), |x, y| {
                    let [depth, ..] = depth.pixel(x, y);
                    file::to_bytes([depth, depth, depth, 1.0])
                })
            }),
        }
    }

    fn of_color(picture: &Picture) -> Self {
        let (size, format) = (picture.size(), picture.format());
        let is_as_in_png = format.layout == DataFormat::Rgba8
            && matches!(format.numeric, NumFormat::Unorm | NumFormat::Srgb);
        let mut image = match is_as_in_png {
            true => Self { size, pixels: picture.bytes().as_chunks().0.to_vec() },
            false => {
                Self::from_fn(size, |x, y| file::to_bytes(pixel_for(picture, FileType::Png, x, y)))
            }
        };
        image.pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
        image
    }

    fn from_fn(size: (u32, u32), pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let places = (0..size.1).flat_map(|y| (0..size.0).map(move |x| (x, y)));
        Self { size, pixels: places.map(|(x, y)| pixel(x, y)).collect() }
    }

    fn row(&self, y: u32) -> &[[u8; 4]] {
        &self.pixels[y as usize * self.size.0 as usize..][..self.size.0 as usize]
    }

    /// A PNG as a `data:` address.
    pub(super) fn to_url(&self) -> String {
        let mut bytes = Vec::new();
        file::write_png(&mut bytes, self.size, &self.pixels).expect("a picture has pixels");
        format!("data:image/png;base64,{}", STANDARD.encode(bytes))
    }

    /// Each of its pixels is the mean of four of the picture's.
    pub(super) fn thumbnail(&self) -> Self {
        let (width, height) = self.size;
        let step = width.div_ceil(THUMBNAIL.0).max(height.div_ceil(THUMBNAIL.1));
        Self::from_fn((width.div_ceil(step), height.div_ceil(step)), |x, y| {
            let at =
                |own: u32, quarter: u32, size: u32| (own * step + quarter * step / 4).min(size - 1);
            let samples = [(1, 1), (3, 1), (1, 3), (3, 3)]
                .map(|(across, down)| self.row(at(y, down, height))[at(x, across, width) as usize]);
            let sum =
                |channel: usize| samples.iter().map(|own| u32::from(own[channel])).sum::<u32>();
            std::array::from_fn(|channel| (sum(channel) / 4) as u8)
        })
    }

    /// A rectangle that holds every pixel that differs from a picture of the same size, after its
    /// top left corner.
    pub(super) fn changes_since(&self, earlier: &Self) -> ((u32, u32), Self) {
        let span = |length: u32, differs: &dyn Fn(u32) -> bool| -> Range<u32> {
            let first = (0..length).find(|&at| differs(at)).unwrap_or(0);
            first..1 + (first..length).rfind(|&at| differs(at)).unwrap_or(first)
        };
        let rows = span(self.size.1, &|y| self.row(y) != earlier.row(y));
        let columns = span(self.size.0, &|x| {
            rows.clone().any(|y| self.row(y)[x as usize] != earlier.row(y)[x as usize])
        });
        let size = (columns.len() as u32, rows.len() as u32);
        let pixel = |x, y| self.row(rows.start + y)[(columns.start + x) as usize];
        ((columns.start, rows.start), Self::from_fn(size, pixel))
    }
}
