//! The stated limits on input. `docs/limits.md` lists them.

const MIB: u64 = 1 << 20;

/// Bytes in a data file, in a picture file and its decoded pixels, in one resource, and in all resources together.
pub(crate) const MEMORY_BYTES: u64 = 1024 * MIB;

/// Resources in a scenario.
pub(crate) const RESOURCES: usize = 8192;

/// Bytes of scratch for each lane.
pub(crate) const SCRATCH_BYTES: u32 = 256 << 10;

/// Pixels along one side of a target or image, as on the hardware.
pub(crate) const PICTURE_SIDE: u32 = 16_384;

/// Pixels in all of a draw's targets together. 7680x4320 fits.
pub(crate) const PICTURE_PIXELS: u64 = 32 * MIB;

/// Instructions that one wave may execute, unless the scenario or an option says otherwise.
pub(crate) const DEFAULT_BUDGET: u64 = 20_000_000;

/// A byte count as a limit's message gives it.
pub(crate) fn in_mib(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(MIB))
}

/// Refuses a target that is empty or too large.
pub(crate) fn check_picture_size(width: u32, height: u32) -> Result<(), String> {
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

/// Refuses a picture file before it is decoded. It may be taller than an image, whose layers it stacks.
pub(crate) fn check_decoded_size(width: u32, height: u32, pixel_bytes: u64) -> Result<(), String> {
    let pixels = u64::from(width) * u64::from(height);
    let problem = if pixels == 0 {
        "has no pixels".to_owned()
    } else if width > PICTURE_SIDE {
        format!("is past the limit of {PICTURE_SIDE} pixels a side")
    } else if pixels > MEMORY_BYTES / pixel_bytes {
        format!("is past the limit of {}, at {pixel_bytes} bytes a pixel", in_mib(MEMORY_BYTES))
    } else {
        return Ok(());
    };
    Err(format!("a size of {width}x{height} {problem}"))
}
