//! The address equations of multisampled surfaces, in which `s` is the sample's number.
//!
//! They were measured as those of one sample were.

use super::tiling::AddrConfig::{self, Gfx1030, Gfx1100, Gfx1200};

/// How the modes of one family order the samples within a block.
pub(super) struct SampleEquations {
    /// Each `SW_MODE` that uses these equations. One with smaller blocks uses only their low bits.
    pub modes: &'static [(AddrConfig, u8)],
    /// For 2, 4 and 8 samples, the [lines](super::equations::Equations::lines) of each texel size.
    pub lines: [&'static [&'static str]; 3],
}

pub(super) const SAMPLE_EQUATIONS: &[SampleEquations] = &[
    SampleEquations {
        modes: &[(Gfx1030, 24)],
        lines: [
            &[
                "s0 x0 y0 x1 y1 x2 y2 x3 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 y3 x6 x7^y7 x6^y6",
                "s0 x0 y0 x1 y1 x2 y2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x6^y7 x6^y6",
                "s0 x0 y0 x1 y1 x2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x6^y2^y7 x6^y6",
            ],
            &[
                "s0 s1 x0 y0 x1 y1 x2 y2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x6^y7 x6^y6",
                "s0 s1 x0 y0 x1 y1 x2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x7^y2^y6 x6^y6",
                "s0 s1 x0 y0 x1 y1 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x2^x6^y7 x6^y2^y6",
            ],
            &[
                "s0 s1 s2 x0 y0 x1 y1 x2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x6^y2^y7 x6^y6",
                "s0 s1 s2 x0 y0 x1 y1 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x2^x6^y7 x6^y2^y6",
                "s0 s1 s2 x0 y0 x1 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y2^y7 x3 y3 x6^y1^y7 x2^x6^y6",
            ],
        ],
    },
    SampleEquations {
        modes: &[(Gfx1030, 27)],
        lines: [
            &[
                "x0 x1 x2 x3 y0 y1 y2 y3 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 x6 y7 x7^y8^s0 x6^y6^z0",
                "x0 x1 x2 y0 y1 y2 x3 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 y3 x6 x7^y7^s0 x6^y6^z0",
                "x0 x1 y0 y1 x2 y2 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 x3 y3 x6^y7^s0 x6^y6^z0",
                "x0 y0 x1 x2 y1 x8^y4^y8 x4^y4^z2 x7^y5^z1 x5^y7^z0 y2 x3 x6^y3 x6^y6^s0",
                "x0 y0 x1 y1 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7^s0 x2 x3 x6^y3 x6^y2^y6",
            ],
            &[
                "x0 x1 x2 x3 y0 y1 y2 y3 x8^y4^y8 x4^y4^z2 x7^y5^z1 x5^y7^z0 x6 x7^s0 x8^y7^s1 x6^y6^z3",
                "x0 x1 x2 y0 y1 y2 x3 x8^y4^y8 x4^y4^z2 x7^y5^z1 x5^y7^z0 y3 x7^s0 x8^y6^s1 x6^y6^z3",
                "x0 x1 y0 y1 x2 y2 x8^y4^y8 x4^y4^z2 x7^y5^z1 x5^y7^z0 x3 y3 x6^y7^s0 x6^y6^s1",
                "x0 y0 x1 x2 y1 x8^y4^y8 x4^y4^z1 x7^y5^s1 x5^y7^z0 y2 x3 x6^y3 x6^y6^s0",
                "x0 y0 x1 y1 x8^y4^y8 x4^y4^z0 x7^y5^s1 x5^y7^s0 x2 x3 x6^y3 x6^y2^y6",
            ],
            &[
                "x0 x1 x2 x3 y0 y1 y2 y3 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7^z3 x6^s0 y7^s1 x7^y8^s2 x6^y6^z2",
                "x0 x1 x2 y0 y1 y2 x3 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7^z2 y3 x6^s0 x7^y7^s1 x6^y6^s2",
                "x0 x1 y0 y1 x2 y2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7^s2 x3 y3 x6^y7^s0 x6^y6^s1",
                "x0 y0 x1 x2 y1 x8^y4^y8 x4^y4^z0 x7^y5^s2 x5^y7^s1 y2 x3 x6^y3 x6^y6^s0",
                "x0 y0 x1 y1 x8^y4^y8 x4^y4^s2 x7^y5^s1 x5^y7^s0 x2 x3 x6^y3 x6^y2^y6",
            ],
        ],
    },
    SampleEquations {
        modes: &[(Gfx1100, 24), (Gfx1100, 27)],
        lines: [
            &[
                "s0 x0 y0 x1 y1 x2 y2 x3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y3 y7 x6^y7",
                "s0 x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x6^y7",
                "s0 x0 y0 x1 y1 x2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x6^y2^y7",
                "s0 x0 y0 x1 y1 x9^y4^y9 x4^y4^z2 x8^y5^z1 x5^y8^z0 x7^y2^y6 x3 y3 x2^x6^y7",
                "s0 x0 y0 x1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y1^y8 x7^y2^y6 x3 y3 x2^x6^y7",
            ],
            &[
                "s0 s1 x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x6^y7",
                "s0 s1 x0 y0 x1 y1 x2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y2^y6 x3 y3 x6^y7",
                "s0 s1 x0 y0 x1 y1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y2^y6 x3 y3 x2^x6^y7",
                "s0 s1 x0 y0 x1 x9^y4^y9 x4^y4^z1 x8^y1^y5 x5^y8^z0 x7^y2^y6 x3 y3 x2^x6^y7",
                "s0 s1 x0 y0 x9^y4^y9 x4^y4^z0 x8^y1^y5 x1^x5^y8 x7^y2^y6 x3 y3 x2^x6^y7",
            ],
            &[
                "s0 s1 s2 x0 y0 x1 y1 x2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x6^y2^y7",
                "s0 s1 s2 x0 y0 x1 y1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y2^y6 x3 y3 x2^x6^y7",
                "s0 s1 s2 x0 y0 x1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x2^x5^y8 x7^y2^y6 x3 y3 x6^y1^y7",
                "s0 s1 s2 x0 y0 x9^y4^y9 x4^y4^z0 x8^y1^y5 x1^x5^y8 x7^y2^y6 x3 y3 x2^x6^y7",
                "s0 s1 s2 x0 x9^y4^y9 x4^y0^y4 x8^y1^y5 x1^x5^y8 x7^y2^y6 x3 y3 x2^x6^y7",
            ],
        ],
    },
    SampleEquations {
        modes: &[(Gfx1100, 28), (Gfx1100, 31)],
        lines: [
            &[
                "s0 x0 y0 x1 y1 x2 y2 x3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y3 x7 x9^y7 x8^y8 x6^y7",
                "s0 x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x7^y8 x8^y7 x6^y7",
                "s0 x0 y0 x1 y1 x2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y2 x3 x8^y3 x7^y7 x6^y7",
                "s0 x0 y0 x1 y1 x9^y4^y9 x4^y4^z3 x8^y5^z2 x5^y8^z1 x7^y6^z0 x2 y2 x7^y3 x3^y7 x6^y7^z4",
                "s0 x0 y0 x1 x9^y4^y9 x4^y4^z3 x8^y5^z2 x5^y8^z1 x7^y6^z0 x2 x3 x8^y3 x7^y2^y7 x6^y1^y7",
            ],
            &[
                "s0 s1 x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x7^y8 x8^y7 x6^y7",
                "s0 s1 x0 y0 x1 y1 x2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y2 x3 x8^y3 x7^y7 x6^y7",
                "s0 s1 x0 y0 x1 y1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x2 y2 x7^y3 x3^y7 x6^y7",
                "s0 s1 x0 y0 x1 x9^y4^y9 x4^y4^z2 x8^y5^z1 x5^y8^z0 x7^y1^y6 x2 x3 x8^y3 x7^y2^y7 x6^y7^z3",
                "s0 s1 x0 y0 x9^y4^y9 x4^y4^z2 x8^y5^z1 x5^y8^z0 x7^y1^y6 x3 y3 x2^x8^y7 x7^y2^y8 x1^x6^y7",
            ],
            &[
                "s0 s1 s2 x0 y0 x1 y1 x2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y2 x3 x8^y3 x7^y7 x6^y7",
                "s0 s1 s2 x0 y0 x1 y1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x2 y2 x7^y3 x3^y7 x6^y7",
                "s0 s1 s2 x0 y0 x1 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x2 x3 x8^y3 x7^y1^y7 x6^y2^y7",
                "s0 s1 s2 x0 y0 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8^z2 x7^y1^y6 x3 y3 x2^x8^y7 x7^y2^y8 x1^x6^y7",
                "s0 s1 s2 x0 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y0^y8 x7^y1^y6 x3 y2 x8^y3^y8 x2^x9^y7 x1^x6^y7",
            ],
        ],
    },
    SampleEquations {
        modes: &[(Gfx1200, 1), (Gfx1200, 2), (Gfx1200, 3), (Gfx1200, 4)],
        lines: [
            &[
                "s0 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7 y7 x8",
                "s0 x0 y0 x1 y1 x2 y2 y3 x3 y4 x4 y5 x5 y6 x6 y7 x7",
                "s0 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7",
                "s0 x0 y0 x1 y1 y2 x2 y3 x3 y4 x4 y5 x5 y6 x6",
                "s0 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6",
            ],
            &[
                "s0 s1 x0 y0 x1 y1 x2 y2 y3 x3 y4 x4 y5 x5 y6 x6 y7 x7",
                "s0 s1 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7",
                "s0 s1 x0 y0 x1 y1 y2 x2 y3 x3 y4 x4 y5 x5 y6 x6",
                "s0 s1 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6",
                "s0 s1 x0 y0 y1 x1 y2 x2 y3 x3 y4 x4 y5 x5",
            ],
            &[
                "s0 s1 s2 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7",
                "s0 s1 s2 x0 y0 x1 y1 y2 x2 y3 x3 y4 x4 y5 x5 y6 x6",
                "s0 s1 s2 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6",
                "s0 s1 s2 x0 y0 y1 x1 y2 x2 y3 x3 y4 x4 y5 x5",
                "s0 s1 s2 x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5",
            ],
        ],
    },
];
