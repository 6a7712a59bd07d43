//! RDNA2's shared VGPRs, in which lanes `n` and `n + 32` of a wave64 have one word between them
//! (RDNA2 3.6.5). ACO uses them to shuffle across the two halves.
//!
//! The register file keeps a copy for each half, so reads need nothing special. Each write is
//! followed by a step that makes the copies equal again.

use quadwave_isa::{Body, Instruction, Location, Op, WaveSize, slot};
use quadwave_simd::spare;

use crate::merge::merge;
use crate::step::{BuildResult, StepBuilder};
use crate::stop::Stop;

/// Adds the step that follows `instruction`, if that writes a shared VGPR.
pub(crate) fn mirror_write(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    let is_wave64 = builder.target.wave_size == WaveSize::W64;
    let Some(first_shared) = builder.settings.first_shared_vgpr.filter(|_| is_wave64) else {
        return Ok(());
    };
    let shared = instruction.writes(builder.target).into_iter().find_map(|written| match written {
        Location::Vector(vgprs) => vgprs.indices().find(|&vgpr| vgpr >= first_shared.into()),
        Location::Scalar(_) | Location::Scc => None,
    });
    let Some(vgpr) = shared else { return Ok(()) };
    // The slot of the mask of the lanes that the instruction has written.
    let mask = match (instruction.op(), &instruction.body) {
        (Op::V_MOV_B32, Body::Vector(alu)) if alu.dpp.is_none() => slot::EXEC,
        (Op::V_MOV_B32 | Op::DS_BPERMUTE_B32, _) => spare::WRITE_MASK,
        _ => return Err("only moves and permutes into a shared VGPR are supported".to_owned()),
    };
    builder.action(move |wave, _| {
        let written = [mask, mask + 1].map(|slot| wave.registers.scalar(slot));
        if written[0] & written[1] != 0 {
            return Err(Stop::unsupported(
                "both halves of the wave write one word of a shared VGPR",
            ));
        }
        let (low, high) = wave.registers.vectors[vgpr].split_at_mut(32);
        merge(high, low, written[0].into());
        merge(low, high, written[1].into());
        Ok(())
    });
    Ok(())
}
