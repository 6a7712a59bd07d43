//! The address equations of the swizzle modes, for each [`AddrConfig`].
//!
//! They were measured by asking AMD's addrlib (in Mesa 25.0.7) where single texels lie.

use super::tiling::AddrConfig::{self, Gfx1030, Gfx1100, Gfx1200};

/// How the modes of one family order the texels within a block.
pub(super) struct Equations {
    /// Each `SW_MODE` that uses these equations. One with smaller blocks uses only their low bits.
    pub modes: &'static [(AddrConfig, u8)],
    /// A block spans several slices of a 3D image.
    pub is_thick: bool,
    /// One line for each texel size from 1 to 16 bytes; depth modes have none for 16. A line gives
    /// the address bits upwards from the texel's size, each as an XOR of coordinate bits.
    pub lines: &'static [&'static str],
}

pub(super) const EQUATIONS: &[Equations] = &[
    Equations {
        modes: &[(Gfx1030, 1), (Gfx1030, 5), (Gfx1030, 9)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 x3 y0 y1 y2 y3 y4 x4 y5 x5 y6 x6 y7 x7",
            "x0 x1 x2 y0 y1 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7",
            "x0 x1 y0 y1 y2 x2 y3 x3 y4 x4 y5 x5 y6 x6",
            "x0 y0 y1 x1 x2 y2 x3 y3 x4 y4 x5 y5 x6",
            "y0 y1 x0 x1 y2 x2 y3 x3 y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 2), (Gfx1030, 6), (Gfx1030, 10)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 y1 y0 y2 x3 y3 y4 x4 y5 x5 y6 x6 y7 x7",
            "x0 x1 x2 y0 y1 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7",
            "x0 x1 y0 y1 x2 y2 y3 x3 y4 x4 y5 x5 y6 x6",
            "x0 y0 x1 x2 y1 y2 x3 y3 x4 y4 x5 y5 x6",
            "x0 y0 x1 y1 y2 x2 y3 x3 y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 17)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 x3 y0 y1 y2 y3 x7^y4 x4^y7 x6^y5 x5^y6 y6 x6 y7 x7",
            "x0 x1 x2 y0 y1 y2 x3 x7^y3 x4^y6 x6^y4 x5^y5 y5 x6 y6 x7",
            "x0 x1 y0 y1 y2 x2 x6^y3 x3^y6 x5^y4 x4^y5 y5 x5 y6 x6",
            "x0 y0 y1 x1 x2 x6^y2 x3^y5 x5^y3 x4^y4 y4 x5 y5 x6",
            "y0 y1 x0 x1 x5^y2 x2^y5 x4^y3 x3^y4 y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 18)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 y1 y0 y2 x3 y3 x7^y4 x4^y7 x6^y5 x5^y6 y6 x6 y7 x7",
            "x0 x1 x2 y0 y1 y2 x3 x7^y3 x4^y6 x6^y4 x5^y5 y5 x6 y6 x7",
            "x0 x1 y0 y1 x2 y2 x6^y3 x3^y6 x5^y4 x4^y5 y5 x5 y6 x6",
            "x0 y0 x1 x2 y1 x6^y2 x3^y5 x5^y3 x4^y4 y4 x5 y5 x6",
            "x0 y0 x1 y1 x5^y2 x2^y5 x4^y3 x3^y4 y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 21), (Gfx1030, 25)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 x3 y0 y1 y2 y3 x7^y4^z3 x4^y7^z2 x6^y5^z1 x5^y6^z0 y6 x6 y7 x7",
            "x0 x1 x2 y0 y1 y2 x3 x7^y3^z3 x4^y6^z2 x6^y4^z1 x5^y5^z0 y5 x6 y6 x7",
            "x0 x1 y0 y1 y2 x2 x6^y3^z3 x3^y6^z2 x5^y4^z1 x4^y5^z0 y5 x5 y6 x6",
            "x0 y0 y1 x1 x2 x6^y2^z3 x3^y5^z2 x5^y3^z1 x4^y4^z0 y4 x5 y5 x6",
            "y0 y1 x0 x1 x5^y2^z3 x2^y5^z2 x4^y3^z1 x3^y4^z0 y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 22), (Gfx1030, 26)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 y1 y0 y2 x3 y3 x7^y4^z3 x4^y7^z2 x6^y5^z1 x5^y6^z0 y6 x6 y7 x7",
            "x0 x1 x2 y0 y1 y2 x3 x7^y3^z3 x4^y6^z2 x6^y4^z1 x5^y5^z0 y5 x6 y6 x7",
            "x0 x1 y0 y1 x2 y2 x6^y3^z3 x3^y6^z2 x5^y4^z1 x4^y5^z0 y5 x5 y6 x6",
            "x0 y0 x1 x2 y1 x6^y2^z3 x3^y5^z2 x5^y3^z1 x4^y4^z0 y4 x5 y5 x6",
            "x0 y0 x1 y1 x5^y2^z3 x2^y5^z2 x4^y3^z1 x3^y4^z0 y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 24)],
        is_thick: false,
        lines: &[
            "x0 y0 x1 y1 x2 y2 x3 y3 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x6 x7 x8^y7 x6^y6",
            "x0 y0 x1 y1 x2 y2 x3 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 y3 x6 x7^y7 x6^y6",
            "x0 y0 x1 y1 x2 y2 x8^y4^y8 x4^y4^z1 x7^y5^z0 x5^y7 x3 y3 x6^y7 x6^y6",
            "x0 y0 x1 y1 x2 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 y2 x3 x7^y3 x6^y6^z0",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 27)],
        is_thick: false,
        lines: &[
            "x0 x1 x2 x3 y0 y1 y2 y3 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 x6 x7 x8^y7 x6^y6^z0",
            "x0 x1 x2 y0 y1 y2 x3 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 y3 x6 x7^y7 x6^y6^z0",
            "x0 x1 y0 y1 x2 y2 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 x3 y3 x6^y7 x6^y6^z0",
            "x0 y0 x1 x2 y1 x8^y4^y8 x4^y4^z3 x7^y5^z2 x5^y7^z1 y2 x3 x7^y3 x6^y6^z0",
            "x0 y0 x1 y1 x8^y4^y8 x4^y4^z2 x7^y5^z1 x5^y7^z0 x2 x3 x6^y3 x6^y2^y6",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 2), (Gfx1100, 26), (Gfx1100, 30), (Gfx1200, 1)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 x8^y4^z4 x4^y8^z3 x7^y5^z2 x5^y7^z1 x6^y6^z0 x6 y7 x7 y8 x8",
            "x0 y0 x1 y1 x2 y2 x3 x8^y3^z4 x4^y7^z3 x7^y4^z2 x5^y6^z1 x6^y5^z0 x6 y6 x7 y7 x8",
            "x0 y0 x1 y1 x2 y2 x7^y3^z4 x3^y7^z3 x6^y4^z2 x4^y6^z1 x5^y5^z0 x5 y6 x6 y7 x7",
            "x0 y0 x1 x2 y1 x7^y2^z4 x3^y6^z3 x6^y3^z2 x4^y5^z1 x5^y4^z0 x5 y5 x6 y6 x7",
            "x0 y0 x1 y1 x6^y2^z4 x2^y6^z3 x5^y3^z2 x3^y5^z1 x4^y4^z0 x4 y5 x5 y6 x6",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 6), (Gfx1100, 10), (Gfx1200, 2), (Gfx1200, 3), (Gfx1200, 4)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 y4 x4 y5 x5 y6 x6 y7 x7 y8 x8",
            "x0 y0 x1 y1 x2 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7 y7 x8",
            "x0 y0 x1 y1 x2 y2 y3 x3 y4 x4 y5 x5 y6 x6 y7 x7",
            "x0 y0 x1 x2 y1 y2 x3 y3 x4 y4 x5 y5 x6 y6 x7",
            "x0 y0 x1 y1 y2 x2 y3 x3 y4 x4 y5 x5 y6 x6",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 18)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 y4 x4 x7^y5 x5^y7 x6^y6 x6 y7 x7",
            "x0 y0 x1 y1 x2 y2 x3 y3 x4 x7^y4 x5^y6 x6^y5 x6 y6 x7",
            "x0 y0 x1 y1 x2 y2 y3 x3 x6^y4 x4^y6 x5^y5 x5 y6 x6",
            "x0 y0 x1 x2 y1 y2 x3 x6^y3 x4^y5 x5^y4 x5 y5 x6",
            "x0 y0 x1 y1 y2 x2 x5^y3 x3^y5 x4^y4 x4 y5 x5",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 22)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 x7^y4^z3 x4^y7^z2 x6^y5^z1 x5^y6^z0",
            "x0 y0 x1 y1 x2 y2 x3 x7^y3^z3 x4^y6^z2 x6^y4^z1 x5^y5^z0",
            "x0 y0 x1 y1 x2 y2 x6^y3^z3 x3^y6^z2 x5^y4^z1 x4^y5^z0",
            "x0 y0 x1 x2 y1 x6^y2^z3 x3^y5^z2 x5^y3^z1 x4^y4^z0",
            "x0 y0 x1 y1 x5^y2^z3 x2^y5^z2 x4^y3^z1 x3^y4^z0",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 24)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x7 y7 x6^y7",
            "x0 y0 x1 y1 x2 y2 x3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y3 x7 x6^y7",
            "x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x6^y7",
            "x0 y0 x1 x2 y1 x9^y4^y9 x4^y4^z3 x8^y5^z2 x5^y8^z1 x7^y2^y6 x3 y3 x6^y7^z0",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 27)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x7 y7 x6^y7",
            "x0 y0 x1 y1 x2 y2 x3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y3 x7 x6^y7",
            "x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x6^y7",
            "x0 y0 x1 x2 y1 x9^y4^y9 x4^y4^z3 x8^y5^z2 x5^y8^z1 x7^y2^y6 x3 y3 x6^y7^z0",
            "x0 y0 x1 y1 x9^y4^y9 x4^y4^z2 x8^y5^z1 x5^y8^z0 x7^y2^y6 x3 y3 x2^x6^y7",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 28)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x7 y7 x8^y9 x9^y8 x6^y7",
            "x0 y0 x1 y1 x2 y2 x3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y3 x7 x8^y8 x9^y7 x6^y7",
            "x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x7^y8 x8^y7 x6^y7",
            "x0 y0 x1 x2 y1 x9^y4^y9 x4^y4^z4 x8^y5^z3 x5^y8^z2 x7^y6^z1 y2 x3 x8^y3 x7^y7 x6^y7^z0",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 31)],
        is_thick: false,
        lines: &[
            "x0 x1 y0 x2 y1 y2 x3 y3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x7 y7 x8^y9 x9^y8 x6^y7",
            "x0 y0 x1 y1 x2 y2 x3 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 y3 x7 x8^y8 x9^y7 x6^y7",
            "x0 y0 x1 y1 x2 y2 x9^y4^y9 x4^y4^z1 x8^y5^z0 x5^y8 x7^y6 x3 y3 x7^y8 x8^y7 x6^y7",
            "x0 y0 x1 x2 y1 x9^y4^y9 x4^y4^z4 x8^y5^z3 x5^y8^z2 x7^y6^z1 y2 x3 x8^y3 x7^y7 x6^y7^z0",
            "x0 y0 x1 y1 x9^y4^y9 x4^y4^z4 x8^y5^z3 x5^y8^z2 x7^y6^z1 x2 y2 x7^y3 x3^y7 x6^y7^z0",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 5), (Gfx1030, 9)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 z1 y1 x2 z2 y2 x3 z3 y3 x4 z4 y4 x5",
            "x0 z0 y0 z1 y1 x1 z2 y2 x2 z3 y3 x3 z4 y4 x4",
            "x0 y0 z0 y1 x1 z1 y2 x2 z2 y3 x3 z3 y4 x4",
            "x0 z0 y0 x1 z1 y1 x2 z2 y2 x3 z3 y3 x4",
            "z0 y0 x0 z1 y1 x1 z2 y2 x2 z3 y3 x3",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 17)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 z1 y1 x2 z2 y2 x3 x5^y4^z3 x4^y3^z4 x4 z4 y4 x5",
            "x0 z0 y0 z1 y1 x1 z2 y2 x2 x4^y4^z3 x3^y3^z4 x3 z4 y4 x4",
            "x0 y0 z0 y1 x1 z1 y2 x2 x4^y4^z2 x3^y3^z3 x3 z3 y4 x4",
            "x0 z0 y0 x1 z1 y1 x2 x4^y3^z2 x3^y2^z3 x3 z3 y3 x4",
            "z0 y0 x0 z1 y1 x1 x3^y3^z2 x2^y2^z3 x2 z3 y3 x3",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 21), (Gfx1030, 25)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 z1 y1 x2 z2 x6^y2^z6 x3^y5^z5 x5^y4^z3 x4^y3^z4 x4 z4 y4 x5",
            "x0 z0 y0 z1 y1 x1 z2 x5^y2^z6 x2^y5^z5 x4^y4^z3 x3^y3^z4 x3 z4 y4 x4",
            "x0 y0 z0 y1 x1 z1 x5^y2^z5 x2^y5^z4 x4^y4^z2 x3^y3^z3 x3 z3 y4 x4",
            "x0 z0 y0 x1 z1 x5^y1^z5 x2^y4^z4 x4^y3^z2 x3^y2^z3 x3 z3 y3 x4",
            "z0 y0 x0 z1 x4^y1^z5 x1^y4^z4 x3^y3^z2 x2^y2^z3 x2 z3 y3 x3",
        ],
    },
    Equations {
        modes: &[(Gfx1030, 26)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 y1 z1 x2 z2 x8^y4^y8 x4^y4 x7^y2^y5 x5^y7 z3 x3 z4 x6^y3^y6",
            "x0 z0 y0 x1 z1 y1 z2 x8^y4^y8 x4^y4 x7^y2^y5 x5^y7^z3 x2 z4 x3 x6^y3^y6",
            "x0 y0 x1 z0 y1 z1 x8^y4^y8 x4^y4 x7^y2^y5 x5^y7^z2 x2 z3 x3 x6^y3^y6",
            "x0 y0 z0 x1 z1 x8^y4^y8^z3 x4^y4 x7^y1^y5 x5^y7^z2 x2 y3 x3 x6^y2^y6",
            "x0 z0 y0 z1 x8^y4^y8^z3 x4^y1^y4 x1^x7^y5 x5^y7^z2 x2 y3 x3 x6^y2^y6",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 5), (Gfx1100, 9), (Gfx1200, 5), (Gfx1200, 6), (Gfx1200, 7)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 y1 z1 x2 z2 y2 x3 z3 y3 x4 z4 y4 x5 z5 y5",
            "x0 z0 y0 x1 z1 y1 z2 y2 x2 z3 y3 x3 z4 y4 x4 z5 y5",
            "x0 y0 x1 z0 y1 z1 y2 x2 z2 y3 x3 z3 y4 x4 z4 y5",
            "x0 y0 z0 x1 z1 y1 x2 z2 y2 x3 z3 y3 x4 z4 y4",
            "x0 z0 y0 z1 y1 x1 z2 y2 x2 z3 y3 x3 z4 y4",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 17)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 y1 z1 x2 z2 y2 x3 z3 x5^y3 x4^y4^z4 z4 y4 x5",
            "x0 z0 y0 x1 z1 y1 z2 y2 x2 z3 x4^y3 x3^y4^z4 z4 y4 x4",
            "x0 y0 x1 z0 y1 z1 y2 x2 z2 x4^y3 x3^y4^z3 z3 y4 x4",
            "x0 y0 z0 x1 z1 y1 x2 z2 x4^y2 x3^y3^z3 z3 y3 x4",
            "x0 z0 y0 z1 y1 x1 z2 x3^y2 x2^y3^z3 z3 y3 x3",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 21)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 y1 z1 x2 z2 x6^y2^z6 x3^y5^z5 x5^y4^z3 x4^y3^z4",
            "x0 z0 y0 x1 z1 y1 z2 x5^y2^z6 x2^y5^z5 x4^y4^z3 x3^y3^z4",
            "x0 y0 x1 z0 y1 z1 x5^y2^z5 x2^y5^z4 x4^y4^z2 x3^y3^z3",
            "x0 y0 z0 x1 z1 x5^y1^z5 x2^y4^z4 x4^y3^z2 x3^y2^z3",
            "x0 z0 y0 z1 x4^y1^z5 x1^y4^z4 x3^y3^z2 x2^y2^z3",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 25), (Gfx1100, 29)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 y1 z1 x2 z2 x7^y2^z7 x3^y6^z6 x6^y5^z3 x5^y3^z5 x4^y4^z4 z4 y4 x5 z5 y5",
            "x0 z0 y0 x1 z1 y1 z2 x6^y2^z7 x2^y6^z6 x5^y5^z3 x4^y3^z5 x3^y4^z4 z4 y4 x4 z5 y5",
            "x0 y0 x1 z0 y1 z1 x6^y2^z6 x2^y6^z5 x5^y5^z2 x4^y3^z4 x3^y4^z3 z3 y4 x4 z4 y5",
            "x0 y0 z0 x1 z1 x6^y1^z6 x2^y5^z5 x5^y4^z2 x4^y2^z4 x3^y3^z3 z3 y3 x4 z4 y4",
            "x0 z0 y0 z1 x5^y1^z6 x1^y5^z5 x4^y4^z2 x3^y2^z4 x2^y3^z3 z3 y3 x3 z4 y4",
        ],
    },
    Equations {
        modes: &[(Gfx1100, 26)],
        is_thick: true,
        lines: &[
            "x0 x1 z0 y0 y1 z1 x2 z2 x9^y4^y9 x4^y4 x8^y2^y5 x5^y8 x7^y3^y6 x3 z4 x6^y7^z3",
            "x0 z0 y0 x1 z1 y1 z2 x9^y4^y9 x4^y4 x8^y2^y5 x5^y8^z3 x7^y3^y6 z4 x3 x2^x6^y7",
            "x0 y0 x1 z0 y1 z1 x9^y4^y9 x4^y4 x8^y2^y5 x5^y8^z2 x7^y3^y6 z3 x3 x2^x6^y7",
            "x0 y0 z0 x1 z1 x9^y4^y9^z3 x4^y4 x8^y1^y5 x5^y8^z2 x7^y2^y6 y3 x3 x2^x6^y7",
            "x0 z0 y0 z1 x9^y4^y9^z3 x4^y1^y4 x1^x8^y5 x5^y8^z2 x7^y2^y6 y3 x3 x2^x6^y7",
        ],
    },
];
