//! The issue ports of a SIMD.

use quadwave_isa::Pipe;

use crate::control::Control;

/// A port accepts one instruction a cycle from all the waves of a SIMD together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(crate) enum Port {
    Vector,
    /// Vector instructions that take several passes.
    Slow,
    Scalar,
    Branch,
    Memory,
    Barrier,
    /// Waits, hints and messages. Every wave can issue one in the same cycle.
    Sequencer,
}

pub(crate) const PORTS: &[Port] = <Port as strum::VariantArray>::VARIANTS;

impl Port {
    pub(crate) fn of(pipe: Pipe, control: Control, passes: u64) -> Self {
        match pipe {
            _ if matches!(control, Control::Signal | Control::Barrier) => Self::Barrier,
            Pipe::Scalar | Pipe::ScalarMemory => Self::Scalar,
            Pipe::VectorMemory | Pipe::Lds | Pipe::LdsDirect | Pipe::Export => Self::Memory,
            Pipe::Branch => Self::Branch,
            Pipe::Control | Pipe::Message => Self::Sequencer,
            Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix => {
                if passes > 1 {
                    Self::Slow
                } else {
                    Self::Vector
                }
            }
        }
    }

    /// Whether instructions on this port use neither the bus nor the barriers, which SIMDs share.
    pub(crate) fn is_private(self) -> bool {
        !matches!(self, Self::Memory | Self::Barrier)
    }
}
