//! The plain names that a scenario may use.

use serde::{Deserialize, Serialize};

macro_rules! names {
    ($($name:ident { $($variant:ident),* $(,)? })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub(crate) enum $name { $($variant),* }
    )*};
}

names! {
    Stage { Pixel, Compute }
    Input {
        PerspSample, PerspCenter, PerspCentroid, PerspPullModel, LinearSample, LinearCenter,
        LinearCentroid, LineStipple, PosX, PosY, PosZ, PosW, FrontFace, Ancillary, SampleCoverage,
        PosFixedPt,
    }
    ExportFormat { Float32, Float32R, Float32Rg, Float32Ra, Float16, Unorm16, Snorm16, Uint16, Sint16 }
    Format { Rgba8Unorm, Rgba8Srgb, Rgba32Float, R32Float, R32Uint, Rgba32Uint }
    ImageKind { D1, D2, D3, Cube, D1Array, D2Array }
    Filter { Nearest, Linear }
    AddressMode { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge }
    Border { TransparentBlack, OpaqueBlack, OpaqueWhite }
    Compare { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always }
    BlendFactor { Zero, One }
    BlendOp { Add, Subtract, ReverseSubtract, Min, Max }
}

impl Input {
    /// Every input, in the order of its bit in SPI_PS_INPUT_ADDR.
    pub(crate) const ALL: [Self; 16] = {
        use Input::*;
        [
            PerspSample, PerspCenter, PerspCentroid, PerspPullModel, LinearSample, LinearCenter,
            LinearCentroid, LineStipple, PosX, PosY, PosZ, PosW, FrontFace, Ancillary,
            SampleCoverage, PosFixedPt,
        ]
    };
}
