//! The registers that a compute wave starts with.

use quadwave_device::{Access, Memory};
use quadwave_isa::{Generation, slot};
use quadwave_loader::{ComputeRegisters, Kernel, KernelSgprs};
use quadwave_wave::scratch_descriptor;

use super::{Dispatch, arguments, coordinates, product};
use crate::group::Member;
use crate::{Error, Launch, Sgpr};

/// What is the same in every workgroup.
pub(super) struct Registers {
    generation: Generation,
    user_sgprs: Vec<(u8, u32)>,
    /// The SGPR of each part of the workgroup's ID.
    group_id: [Option<u8>; 3],
    group_info: Option<u8>,
    /// gfx12 loads the y and z parts of the ID together, if either is asked for.
    loads_group_yz: bool,
    /// For each wave, its lanes and its first VGPRs.
    waves: Vec<(u64, Vec<Vec<u32>>)>,
}

impl Registers {
    pub(super) fn new(
        dispatch: &Dispatch,
        launch: &Launch,
        memory: &mut Memory,
    ) -> Result<Self, Error> {
        let (abi, target) = (&dispatch.abi, launch.program.target());
        let mut user_sgprs = match &abi.kernel {
            Some(kernel) => (0..).zip(kernel_sgprs(dispatch, kernel, launch, memory)?).collect(),
            None => Vec::new(),
        };
        let word = |value| if let Sgpr::Word(word) = value { word } else { 0 };
        user_sgprs.extend(launch.sgprs.iter().map(|&(slot, value)| (slot, word(value))));
        let after_last =
            user_sgprs.iter().map(|sgpr| sgpr.0 + 1).max().unwrap_or(abi.first_user_sgpr);
        let all =
            ComputeRegisters { group_id: [true; 3], item_id_dimensions: 3, ..Default::default() };
        let system = abi.compute.unwrap_or(all);
        let mut free = abi.user_sgprs.unwrap_or(after_last)..slot::VCC;
        let mut take = |wanted: bool| wanted.then(|| free.next()).flatten();
        // gfx12 has the ID in trap temporaries, and leaves no gap for it (RDNA4 guide, 3.5.3.4).
        let group_id =
            system.group_id.map(|wanted| take(wanted && target.generation < Generation::Gfx12));
        let group_info = take(system.group_info);
        user_sgprs.extend(
            take(system.scratch && target.generation < Generation::Gfx11).map(|offset| (offset, 0)),
        );
        let loads_group_yz = system.group_id[1] || system.group_id[2];

        let (items, lanes) = (product(dispatch.group_size) as u64, target.wave_size.lanes());
        let wave = |first: u64| {
            let ids: Vec<_> = (first..items)
                .take(lanes)
                .map(|item| coordinates(item, dispatch.group_size))
                .collect();
            let axes = 0..usize::from(system.item_id_dimensions);
            let vgprs = match target.generation >= Generation::Gfx11 {
                true => vec![
                    ids.iter()
                        .map(|id| axes.clone().map(|axis| id[axis] << (10 * axis)).sum())
                        .collect(),
                ],
                false => axes.map(|axis| ids.iter().map(|id| id[axis]).collect()).collect(),
            };
            (u64::MAX >> (64 - ids.len()), vgprs)
        };
        let waves = (0..items).step_by(lanes).map(wave).collect();
        Ok(Self {
            generation: target.generation,
            user_sgprs,
            group_id,
            group_info,
            loads_group_yz,
            waves,
        })
    }

    /// The word that TG_SIZE_EN asks for, in the wave with this index in its workgroup.
    fn group_info_word(&self, index: u32) -> u32 {
        // Without ordered append, its term is the wave's index, as Mesa relies on before gfx10.3.
        let (first_wave, common) =
            (u32::from(index == 0) << 31, index << 6 | self.waves.len() as u32);
        match self.generation {
            Generation::Gfx9 => first_wave | common,
            Generation::Gfx10 | Generation::Gfx11 => first_wave | index << 20 | common,
            Generation::Gfx12 => common,
        }
    }

    pub(super) fn set_up(&self, members: &mut [Member], id: [u32; 3]) {
        for ((member, (lanes, vgprs)), index) in members.iter_mut().zip(&self.waves).zip(0u32..) {
            member.launch_items(*lanes);
            for (vgpr, words) in (0..).zip(vgprs) {
                member.preset_vgpr(vgpr, *lanes)[..words.len()].copy_from_slice(words);
            }
            let ids = self.group_id.into_iter().zip(id).filter_map(|(slot, id)| Some((slot?, id)));
            let info = self.group_info.map(|slot| (slot, self.group_info_word(index)));
            for (slot, word) in self.user_sgprs.iter().copied().chain(ids).chain(info) {
                member.preset_sgpr(slot, word);
            }
            if self.generation == Generation::Gfx12 {
                if self.loads_group_yz {
                    member.preset_sgpr(slot::TTMP + 7, id[2] << 16 | id[1]);
                }
                member.preset_sgpr(
                    slot::TTMP + 8,
                    u32::from(self.loads_group_yz) << 30 | index << 25,
                );
                member.preset_sgpr(slot::TTMP + 9, id[0]);
            }
        }
    }
}

/// Maps what the user SGPRs of a kernel point at, and returns them.
fn kernel_sgprs(
    dispatch: &Dispatch,
    kernel: &Kernel,
    launch: &Launch,
    memory: &mut Memory,
) -> Result<Vec<u32>, Error> {
    let mut map = |name, bytes: &[u8]| {
        memory.map(name, bytes, Access::ReadOnly).map_err(|error| Error::Invalid(error.to_string()))
    };
    let queue = map("the queue", bytemuck::cast_slice(&arguments::queue()))?;
    let segment = map("the kernel's arguments", &dispatch.segment(kernel, launch, queue)?)?;
    let packet =
        map("the dispatch packet", bytemuck::cast_slice(&dispatch.packet(launch, segment)))?;
    let pointer = |address: u64| vec![address as u32, (address >> 32) as u32];
    let words = |sgprs: &KernelSgprs| match sgprs {
        KernelSgprs::PrivateSegmentBuffer => scratch_descriptor(launch.program.target()).into(),
        KernelSgprs::DispatchPointer => pointer(packet),
        KernelSgprs::QueuePointer => pointer(queue),
        KernelSgprs::ArgumentsPointer => pointer(segment),
        KernelSgprs::DispatchId | KernelSgprs::FlatScratchInit => pointer(0),
        KernelSgprs::PrivateSegmentSize => vec![launch.scratch_size],
    };
    Ok(kernel.user_sgprs.iter().flat_map(words).collect())
}
