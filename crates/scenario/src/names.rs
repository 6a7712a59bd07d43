//! The plain names that a scenario may use.

use quadwave_device as device;
use quadwave_pipeline as pipeline;
use serde::{Deserialize, Serialize};

macro_rules! names {
    ($($name:ident { $($variant:ident),* $(,)? })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name { $($variant),* }
    )*};
}

/// Names that stand for the variants of the same spelling in an inner crate. They are listed again
/// so that a change there cannot change the file format.
macro_rules! mirrored_names {
    ($($home:ident::$name:ident { $($variant:ident),* $(,)? })*) => {$(
        names! { $name { $($variant),* } }

        impl From<$name> for $home::$name {
            fn from(name: $name) -> Self {
                match name {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    )*};
}

names! {
    Stage { Pixel, Compute, Vertex }
    Input {
        PerspSample, PerspCenter, PerspCentroid, PerspPullModel, LinearSample, LinearCenter,
        LinearCentroid, LineStipple, PosX, PosY, PosZ, PosW, FrontFace, Ancillary, SampleCoverage,
        PosFixedPt,
    }
    Format {
        R8Unorm, R8Snorm, R8Uscaled, R8Sscaled, R8Uint, R8Sint, R8Srgb,
        Rg8Unorm, Rg8Snorm, Rg8Uscaled, Rg8Sscaled, Rg8Uint, Rg8Sint, Rg8Srgb,
        Rgba8Unorm, Rgba8Snorm, Rgba8Uscaled, Rgba8Sscaled, Rgba8Uint, Rgba8Sint, Rgba8Srgb,
        R16Unorm, R16Snorm, R16Uscaled, R16Sscaled, R16Uint, R16Sint, R16Float,
        Rg16Unorm, Rg16Snorm, Rg16Uscaled, Rg16Sscaled, Rg16Uint, Rg16Sint, Rg16Float,
        Rgba16Unorm, Rgba16Snorm, Rgba16Uscaled, Rgba16Sscaled, Rgba16Uint, Rgba16Sint, Rgba16Float,
        R32Uint, R32Sint, R32Float, Rg32Uint, Rg32Sint, Rg32Float,
        Rgb32Uint, Rgb32Sint, Rgb32Float, Rgba32Uint, Rgba32Sint, Rgba32Float,
        Rgb10A2Unorm, Rgb10A2Snorm, Rgb10A2Uscaled, Rgb10A2Sscaled, Rgb10A2Uint, Rgb10A2Sint,
        R2Gba10Unorm, R2Gba10Snorm, R2Gba10Uint, R2Gba10Sint,
        Rg11B10Float, R10Gb11Float, Rgb9E5Float, R5G6B5Unorm, Rgb5A1Unorm, R1Gba5Unorm, Rgba4Unorm,
    }
}

mirrored_names! {
    pipeline::ExportFormat {
        Float32, Float32R, Float32Rg, Float32Ra, Float16, Unorm16, Snorm16, Uint16, Sint16,
    }
    device::ImageKind { D1, D2, D3, Cube, D1Array, D2Array }
    device::Filter { Nearest, Linear }
    device::AddressMode { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge }
    device::Border { TransparentBlack, OpaqueBlack, OpaqueWhite }
    device::Compare { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always }
    pipeline::BlendFactor {
        Zero, One, SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor, SrcAlpha,
        OneMinusSrcAlpha, DstAlpha, OneMinusDstAlpha, ConstantColor, OneMinusConstantColor,
        ConstantAlpha, OneMinusConstantAlpha, SrcAlphaSaturate, Src1Color, OneMinusSrc1Color,
        Src1Alpha, OneMinusSrc1Alpha,
    }
    pipeline::BlendOp { Add, Subtract, ReverseSubtract, Min, Max }
}

impl From<Format> for device::Format {
    fn from(name: Format) -> Self {
        Self::from_name(&format!("{name:?}")).expect("every format's name is the device's")
    }
}

impl Input {
    /// Every input, in the order of its bit in SPI_PS_INPUT_ADDR.
    pub const ALL: [Self; 16] = {
        use Input::*;
        [
            PerspSample,
            PerspCenter,
            PerspCentroid,
            PerspPullModel,
            LinearSample,
            LinearCenter,
            LinearCentroid,
            LineStipple,
            PosX,
            PosY,
            PosZ,
            PosW,
            FrontFace,
            Ancillary,
            SampleCoverage,
            PosFixedPt,
        ]
    };
}
