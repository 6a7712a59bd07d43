//! The stated limits on pictures. `docs/limits.md` lists them.

use quadwave_report::words;

/// Bytes in a picture file, and in its decoded pixels.
pub(super) const PICTURE_BYTES: u64 = 1 << 30;

/// Pixels along one side of a target or image, as on the hardware.
pub const PICTURE_SIDE: u32 = 16_384;

/// Pixels in all of a draw's targets together. 7680x4320 fits.
pub const PICTURE_PIXELS: u64 = 32 << 20;

/// Refuses a target that is empty or too large.
pub fn check_picture_size(width: u32, height: u32) -> Result<(), String> {
    let problem = if width == 0 || height == 0 {
        "has no pixels".to_owned()
    } else if width.max(height) > PICTURE_SIDE {
        format!("is past the limit of {PICTURE_SIDE} pixels a side")
    } else if u64::from(width) * u64::from(height) > PICTURE_PIXELS {
        format!("is past the limit of {PICTURE_PIXELS} pixels")
    } else {
        return Ok(());
    };
    Err(format!("a size of {width}x{height} {problem}"))
}

/// Refuses a picture file before it is decoded. Its height may pass an image's, since it stacks the
/// layers.
pub(super) fn check_decoded_size(width: u32, height: u32, pixel_bytes: u64) -> Result<(), String> {
    let pixels = u64::from(width) * u64::from(height);
    let problem = if pixels == 0 {
        "has no pixels".to_owned()
    } else if width > PICTURE_SIDE {
        format!("is past the limit of {PICTURE_SIDE} pixels a side")
    } else if pixels > PICTURE_BYTES / pixel_bytes {
        format!(
            "is past the limit of {}, at {pixel_bytes} bytes a pixel",
            words::mebibytes(PICTURE_BYTES)
        )
    } else {
        return Ok(());
    };
    Err(format!("a size of {width}x{height} {problem}"))
}
