//! The system registers that a compute wave starts with (RDNA3 and RDNA4 guides, 3.5.3.4 and 3.5.4).

use quadwave_isa::{Chip, slot};

use super::grid::Shape;
use crate::group::Member;
use crate::job::compute::{ComputeInputs, Dispatch};
use crate::launch::first_lanes;

/// The launch state that does not depend on a workgroup's ID.
pub(super) struct ComputeLayout<'a> {
    dispatch: &'a Dispatch,
    chip: &'static Chip,
    /// The SGPR of each axis of the workgroup's ID.
    group_id_sgprs: [Option<u8>; 3],
    group_info_sgpr: Option<u8>,
    scratch_offset_sgpr: Option<u8>,
    /// The waves of each shape of workgroup.
    waves: Vec<Vec<WaveItems>>,
}

/// The work-items of one wave.
struct WaveItems {
    lanes: u64,
    /// The VGPRs from v0 that hold their IDs, with a word for each lane in use.
    vgprs: Vec<Vec<u32>>,
}

impl<'a> ComputeLayout<'a> {
    pub(super) fn new(dispatch: &'a Dispatch) -> Self {
        let (inputs, target) = (dispatch.inputs, dispatch.shader.target);
        let chip = target.chip();
        let mut free_sgprs = inputs.user_sgprs..slot::VCC;
        let mut take = |enabled: bool| enabled.then(|| free_sgprs.next()).flatten();
        let waves_of = |shape| {
            let ids = dispatch.item_ids(shape);
            let waves = ids.chunks(target.wave_size.lanes());
            waves.map(|ids| WaveItems::new(ids, inputs, chip)).collect()
        };
        Self {
            dispatch,
            chip,
            // An ID in TTMP registers leaves no gap among the SGPRs.
            group_id_sgprs: inputs
                .group_id
                .map(|enabled| take(enabled && !chip.has_architected_sgprs)),
            group_info_sgpr: take(inputs.group_info),
            scratch_offset_sgpr: take(inputs.scratch && !chip.has_architected_flat_scratch),
            waves: dispatch.shapes().map(waves_of).collect(),
        }
    }

    pub(super) fn wave_count(&self, shape: Shape) -> usize {
        self.waves[shape].len()
    }

    /// Launches the waves of the workgroup with this ID.
    pub(super) fn launch(&self, members: &mut [Member], id: [u32; 3], shape: Shape) {
        let wave_count = members.len() as u32;
        for ((member, items), index) in members.iter_mut().zip(&self.waves[shape]).zip(0u32..) {
            member.launch_lanes(items.lanes);
            for (vgpr, words) in (0..).zip(&items.vgprs) {
                member.preset_vgpr(vgpr, items.lanes)[..words.len()].copy_from_slice(words);
            }
            member.preset_shader_sgprs(&self.dispatch.shader, 0);
            // Each wave has scratch of its own, so its offset is zero.
            let others = [
                (self.scratch_offset_sgpr, 0),
                (self.group_info_sgpr, self.group_info(index, wave_count)),
            ];
            for (sgpr, word) in self.group_id_sgprs.into_iter().zip(id).chain(others) {
                if let Some(sgpr) = sgpr {
                    member.preset_sgpr(sgpr, word);
                }
            }
            if self.chip.has_architected_sgprs {
                // The y and z parts of the ID are loaded together, if either is enabled.
                let has_yz = self.dispatch.inputs.group_id[1..].contains(&true);
                if has_yz {
                    member.preset_sgpr(slot::TTMP + 7, id[2] << 16 | id[1]);
                }
                member.preset_sgpr(slot::TTMP + 8, u32::from(has_yz) << 30 | index << 25);
                member.preset_sgpr(slot::TTMP + 9, id[0]);
            }
        }
    }

    /// The word that TG_SIZE_EN asks for, in the wave with this index in its workgroup.
    fn group_info(&self, index: u32, wave_count: u32) -> u32 {
        let first_wave = u32::from(index == 0 && self.chip.tg_size_has_first_wave) << 31;
        let wave_id = if self.chip.tg_size_has_wave_id { index << 20 } else { 0 };
        // Without ordered append, its term is the wave's index, as Mesa relies on before gfx10.3.
        let ordered_append_term = index << 6;
        first_wave | wave_id | ordered_append_term | wave_count
    }
}

impl WaveItems {
    fn new(ids: &[[u32; 3]], inputs: ComputeInputs, chip: &Chip) -> Self {
        let axes = 0..usize::from(inputs.item_id_dimensions);
        let vgprs = if chip.has_packed_tid {
            let pack = |id: &[u32; 3]| axes.clone().map(|axis| id[axis] << (10 * axis)).sum();
            vec![ids.iter().map(pack).collect()]
        } else {
            axes.map(|axis| ids.iter().map(|id| id[axis]).collect()).collect()
        };
        Self { lanes: first_lanes(ids.len()), vgprs }
    }
}
