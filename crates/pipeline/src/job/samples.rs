//! Where a pixel's samples lie, and how often the pixel is shaded.

/// The most samples that a pixel can have.
pub const MAX_SAMPLES: usize = 8;

/// An offset from a pixel's centre in sixteenths of a pixel, from -8 to 7, with y down.
pub type SampleOffset = [i8; 2];

/// Vulkan's standard sample locations, for 1, 2, 4 and 8 samples.
const STANDARD_POSITIONS: [&[SampleOffset]; 4] = [
    &[[0, 0]],
    &[[4, 4], [-4, -4]],
    &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
    &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
];

/// The samples of each pixel. An array of four has an entry for each pixel of a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multisample {
    /// 1, 2, 4 or 8 (MSAA_NUM_SAMPLES). Every target has as many, unless the draw is overrasterised.
    pub samples: u8,
    /// PA_SC_AA_SAMPLE_LOCS. A pixel's only sample is at its centre, whatever this says.
    pub positions: [[SampleOffset; MAX_SAMPLES]; 4],
    /// The centroid of a partly covered pixel is the first of these samples that is covered
    /// (PA_SC_CENTROID_PRIORITY).
    pub centroid_order: [u8; MAX_SAMPLES],
    /// The samples that can be covered (PA_SC_AA_MASK).
    pub masks: [u8; 4],
    /// How many lanes shade each pixel: a power of two up to `samples` (PS_ITER_SAMPLES). Lane n
    /// stands for the samples whose number modulo this is n.
    pub shaded_samples: u8,
    /// SAMPLE_COVERAGE has a bit for each sample (MSAA_EXPOSED_SAMPLES). Otherwise it is 0 or 1.
    pub exposes_samples: bool,
    /// The targets have one sample, which is drawn if any of the pixel's is covered
    /// (OVERRASTERIZATION_AMOUNT). Drivers smooth lines and polygons this way.
    pub overrasterized: bool,
}

impl Multisample {
    /// Vulkan's standard locations, shaded once for each pixel. `None` unless there are 1, 2, 4 or 8
    /// samples.
    pub fn standard(samples: u8) -> Option<Self> {
        let standard = STANDARD_POSITIONS.iter().find(|row| row.len() == samples.into())?;
        let mut positions = [[0; 2]; MAX_SAMPLES];
        positions[..standard.len()].copy_from_slice(standard);
        let mut centroid_order: [u8; MAX_SAMPLES] = std::array::from_fn(|n| n as u8 % samples);
        centroid_order.sort_by_key(|&sample| {
            let [x, y] = positions[usize::from(sample)];
            x * x + y * y
        });
        Some(Self { samples, positions: [positions; 4], centroid_order, ..Self::default() })
    }

    /// How many samples the targets have.
    pub fn stored_samples(&self) -> u8 {
        if self.overrasterized { 1 } else { self.samples }
    }

    /// A bit for each sample.
    pub(crate) fn all(&self) -> u8 {
        u8::MAX >> (8 - self.samples)
    }

    /// The samples whose coverage lets one sample of the targets be drawn.
    pub(crate) fn feeding(&self, stored_sample: usize) -> u8 {
        if self.overrasterized { self.all() } else { 1 << stored_sample }
    }
}

impl Default for Multisample {
    /// One sample, at the pixel's centre.
    fn default() -> Self {
        Self {
            samples: 1,
            positions: [[[0; 2]; MAX_SAMPLES]; 4],
            centroid_order: [0; MAX_SAMPLES],
            masks: [u8::MAX; 4],
            shaded_samples: 1,
            exposes_samples: true,
            overrasterized: false,
        }
    }
}

/// Where in its pixel an input is evaluated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputLocation {
    /// The pixel's centre, even if the primitive does not cover it.
    #[default]
    Center,
    /// A covered sample, or the centre if every sample or none is covered.
    Centroid,
    /// The lane's own sample, or the centre if one lane shades the whole pixel.
    Sample,
}

/// Turns a colour's alpha into a mask of samples (DB_ALPHA_TO_MASK).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AlphaToCoverage {
    /// For each pixel of a quad, the eighths of a sample that are added before rounding down. All
    /// are 4 without dithering.
    pub offsets: [u8; 4],
    /// The fourth channel of `mrtz`, where it is exported, replaces the first colour's alpha.
    pub reads_depth_export: bool,
}
