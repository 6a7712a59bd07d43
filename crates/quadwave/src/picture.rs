//! What a draw produced.

use std::fmt;
use std::path::Path;

use bytemuck::TransparentWrapper;
use quadwave_tools::picture::file::FileType;
use quadwave_tools::picture::{pixel_for, save};

use crate::error::Error;
use crate::internal::Internal;

/// A colour target or the depth target after a draw.
///
/// ```
/// # let scenario = quadwave::Scenario::demo(&Default::default())?;
/// # let folder = tempfile::tempdir()?;
/// let run = scenario.run()?;
/// let picture = run.picture(0).unwrap();
/// let (width, height) = picture.size();
/// assert!(picture.is_defined(width - 1, height - 1));
/// picture.save(folder.path().join("demo.png"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(TransparentWrapper)]
#[repr(transparent)]
pub struct Picture(Internal<quadwave_pipeline::Picture>);

impl Picture {
    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.0.size()
    }

    /// Red, green, blue and alpha, linear even if the target is sRGB. A channel that is
    /// [undefined](Self::is_defined) reads as NaN.
    ///
    /// # Panics
    ///
    /// If the pixel lies outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        self.assert_holds(x, y);
        pixel_for(&self.0, FileType::Floats, x, y)
    }

    /// False if a channel of the pixel was written or blended from one that the shader did not
    /// export.
    ///
    /// # Panics
    ///
    /// If the pixel lies outside the picture.
    pub fn is_defined(&self, x: u32, y: u32) -> bool {
        self.assert_holds(x, y);
        self.0.undefined(x, y) == 0
    }

    /// Writes a `.png`, `.exr` or `.f32` file, all or nothing. A PNG has 8 bits a channel, clamped
    /// and rounded; from an sRGB target it takes the stored values.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save(&self.0, path.as_ref()).map_err(Error)
    }

    fn assert_holds(&self, x: u32, y: u32) {
        let (width, height) = self.size();
        assert!(x < width && y < height, "pixel ({x}, {y}) lies outside {width}x{height}");
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size()).finish_non_exhaustive()
    }
}
