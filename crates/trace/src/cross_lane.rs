//! The reads that an instruction makes in other lanes.

use quadwave_isa::{Body, Operand};
use quadwave_wave::{Effects, LaneMask, Located, Wave, derivative_inputs};

/// Why lanes read each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossLaneKind {
    /// DPP, a permlane, a swizzle or a permute.
    Move,
    /// `v_readlane_b32` or `v_readfirstlane_b32`.
    Scalar,
    /// The implicit derivatives of a sample.
    Derivative,
    /// The second half of a dual-source export.
    DualSource,
}

/// One register read across lanes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CrossLaneRead {
    /// The kind of instruction that reads.
    pub kind: CrossLaneKind,
    /// The VGPR that is read.
    pub register: u8,
    /// Pairs of a reading lane and a lane that it asked for.
    pub reads: Vec<(u8, u8)>,
    /// The reading lanes that got the value. For the others, the source lane was off.
    pub served: LaneMask,
}

/// The cross-lane reads of an instruction that has just run.
pub fn cross_lane_reads(at: &Located, wave: &Wave, effects: &Effects) -> Vec<CrossLaneRead> {
    let cross_lane = |kind, register, sources: &dyn Fn(u8) -> Vec<u8>, readers: LaneMask| {
        let pairs =
            |lane: usize| sources(lane as u8).into_iter().map(move |from| (lane as u8, from));
        CrossLaneRead {
            kind,
            register,
            reads: readers.lanes().flat_map(pairs).collect(),
            served: readers,
        }
    };
    match (&at.instruction.body, &effects.movement, effects.lane_read) {
        (_, Some(moved), _) => {
            let source = |lane: u8| Vec::from_iter(moved.from[usize::from(lane)]);
            vec![CrossLaneRead {
                served: moved.fetched,
                ..cross_lane(CrossLaneKind::Move, moved.register, &source, effects.exec)
            }]
        }
        (Body::Vector(alu), _, Some(lane)) => match alu.sources[0].map(|source| source.operand) {
            Some(Operand::Vector(vgprs)) => vec![cross_lane(
                CrossLaneKind::Scalar,
                vgprs.first,
                &|_| vec![lane],
                LaneMask::only(lane.into()),
            )],
            _ => Vec::new(),
        },
        (Body::Image(_), ..) => {
            let corners = |lane: u8| (0..3).map(|corner| lane & !3 | corner).collect();
            let inputs = derivative_inputs(&at.instruction, wave).into_iter();
            inputs
                .map(|vgpr| cross_lane(CrossLaneKind::Derivative, vgpr, &corners, effects.exec))
                .collect()
        }
        (Body::Export(export), ..) if matches!(export.target, 21 | 22) => {
            let pixels =
                effects.exec & LaneMask::new(0x5555_5555_5555_5555 << (export.target - 21));
            let enabled = (0..4)
                .filter(|word| export.enabled >> word & 1 != 0)
                .map(|word| export.sources[word]);
            enabled
                .map(|vgpr| {
                    cross_lane(CrossLaneKind::DualSource, vgpr, &|lane| vec![lane ^ 1], pixels)
                })
                .collect()
        }
        _ => Vec::new(),
    }
}
