//! What every kind of launch is given, and what it gives back.

use std::ops::AddAssign;
use std::sync::OnceLock;

use quadwave_device::Lds;
use quadwave_wave::{Program, Stop};

/// A program, and the state that each of its waves starts with.
#[derive(Clone)]
pub struct Launch<'a> {
    /// What the waves run.
    pub program: &'a Program,
    /// The user SGPRs, by number. They override a kernel's own.
    pub sgprs: Vec<(u8, Sgpr)>,
    /// The MODE register.
    pub mode: u32,
    /// Bytes of LDS for each workgroup.
    pub lds_size: u32,
    /// Bytes of scratch for each lane.
    pub scratch_size: u32,
    /// The most instructions that one wave may execute.
    pub budget: u64,
    /// Decides what the registers that nothing sets hold.
    pub garbage_seed: u64,
    /// Receives the LDS of a dispatch's first workgroup when that ends.
    pub first_lds: Option<&'a OnceLock<Lds>>,
    /// Told how many parts of the launch are done, and how many there are.
    pub progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
}

impl<'a> Launch<'a> {
    /// A launch with no SGPRs, LDS or scratch, which keeps denormals.
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            sgprs: Vec::new(),
            mode: 0xf0,
            lds_size: 0,
            scratch_size: 0,
            budget: 1 << 24,
            garbage_seed: 0,
            first_lds: None,
            progress: None,
        }
    }
}

/// What a launch puts in an SGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sgpr {
    /// The same word in every wave.
    Word(u32),
    /// Which of the wave's quads begin a primitive, laid out for M0.
    PrimMask,
}

/// Sums over the waves of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Waves launched.
    pub waves: u64,
    /// Instructions executed, counted once for a wave.
    pub instructions: u64,
    /// Lanes that began switched on: covered pixels or work-items.
    pub covered_lanes: u64,
    /// Uncovered lanes of the quads of pixel waves.
    pub helper_lanes: u64,
    /// Waves that returned to an epilog. Nothing that they left in registers is drawn.
    pub returned_waves: u64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.waves += other.waves;
        self.instructions += other.instructions;
        self.covered_lanes += other.covered_lanes;
        self.helper_lanes += other.helper_lanes;
        self.returned_waves += other.returned_waves;
    }
}

/// Why a launch has no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The launch asks for something impossible, and no wave ran.
    #[error("{0}")]
    Invalid(String),
    /// A wave could not finish. What memory holds afterwards depends on the threads.
    #[error("wave {} stopped at instruction {}", .0.wave, .0.position)]
    Stopped(Box<Stopped>),
}

/// Refuses a launch unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The first wave in launch order that could not finish.
#[derive(Debug)]
pub struct Stopped {
    /// Its number in launch order.
    pub wave: u64,
    /// Its workgroup, in a dispatch.
    pub group: Option<[u32; 3]>,
    /// The pixel of each lane, in a draw.
    pub pixels: Vec<(u32, u32)>,
    /// The index of the instruction that it stopped at.
    pub position: usize,
    /// `OutOfFuel`, `Fault` or `Unsupported`.
    pub stop: Stop,
}
