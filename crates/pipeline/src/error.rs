//! Why a job has no result.

use std::fmt;

use quadwave_wave::Stop;

use crate::job::shader::Stage;

/// Why a job has no result. What memory holds afterwards may depend on the threads.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The job asks for something impossible, and none of its waves ran.
    #[error("{0}")]
    Invalid(String),
    /// The job needs behaviour that is unknown or not modelled.
    #[error("{0}")]
    Unsupported(String),
    /// Fixed-function hardware could not reach its memory: code, indices, the ring or a target.
    #[error("{0}")]
    Fault(String),
    /// A wave could not finish.
    #[error("{0}")]
    Stopped(Box<Stopped>),
    /// The runner's cancel flag was set.
    #[error("the job was cancelled")]
    Cancelled,
}

/// Returns [`Error::Invalid`] with a message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The message for a lock that is poisoned.
pub(crate) const NO_PANIC: &str = "another thread panicked";

/// The first wave in launch order that could not finish.
#[derive(Debug)]
pub struct Stopped {
    /// The wave's stage.
    pub stage: Stage,
    /// The wave's number in launch order.
    pub wave: u64,
    /// The ID of its workgroup, in a dispatch.
    pub group: Option<[u32; 3]>,
    /// The pixel of each lane, in a pixel wave.
    pub pixels: Vec<(u32, u32)>,
    /// The index of the instruction that it stopped at, in the program that it was running.
    pub position: usize,
    /// The address of that instruction.
    pub address: u64,
    /// That instruction's mnemonic.
    pub instruction: String,
    /// `OutOfFuel`, `Fault` or `Unsupported`.
    pub stop: Stop,
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stage, wave, address, instruction, .. } = self;
        write!(f, "{stage} wave {wave}")?;
        if let Some([x, y, z]) = self.group {
            write!(f, " (workgroup {x},{y},{z})")?;
        }
        write!(f, " stopped at `{instruction}`, address {address:#x}: ")?;
        match &self.stop {
            Stop::Fault { lane, fault } => {
                f.write_str("memory fault")?;
                if let Some(lane) = *lane {
                    write!(f, " in lane {lane}")?;
                    if let Some((x, y)) = self.pixels.get(usize::from(lane)) {
                        write!(f, " (pixel {x},{y})")?;
                    }
                }
                write!(f, ": {fault}")
            }
            Stop::Unsupported(reason) => f.write_str(reason),
            _ => f.write_str("it has used up its instruction budget, and may never end"),
        }
    }
}
