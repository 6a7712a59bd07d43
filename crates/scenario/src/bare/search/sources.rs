//! Tells which registers and bytes of a launch hold inputs that the search may change.

use quadwave_isa::slot;
use quadwave_loader::{ArgumentKind, HiddenArgument, Kernel, UserData};
use quadwave_memory::ADDRESS_MASK;
use quadwave_pipeline::Job;
use quadwave_wave::Wave;

use super::input::{Input, Region};
use crate::bare::{arguments, data, launch};
use crate::model::{Launch, Resource, Scenario};
use crate::names::Input as PixelInput;
use crate::prepare::Prepared;

/// The most work-items that a workgroup can have.
const GROUP_SIZE: u32 = 1024;

pub(super) struct InputMap<'a> {
    prepared: &'a Prepared<'a>,
    scenario: &'a Scenario,
    /// Each buffer's first address, with its name, in rising order.
    buffers: Vec<(u64, &'a str)>,
}

impl<'a> InputMap<'a> {
    pub(super) fn new(prepared: &'a Prepared<'a>) -> Self {
        let addresses = prepared.resources.addresses();
        let mut buffers: Vec<_> = addresses.map(|(name, at)| (at & ADDRESS_MASK, name)).collect();
        buffers.sort_unstable();
        Self { prepared, scenario: &prepared.scenario.model, buffers }
    }

    /// The scalar slots that hold an input at launch.
    pub(super) fn sgprs(&self) -> Vec<(u8, Input)> {
        let guessed = self.scenario.sgprs.iter().filter(|(_, data)| data::is_numeric(data));
        let mut inputs: Vec<_> =
            guessed.map(|(&sgpr, _)| (sgpr as u8, Input::Sgpr(sgpr as u8))).collect();
        let (abi, chip) = (&self.prepared.abi, self.prepared.workload.program.target().chip());
        inputs.extend(abi.user_data.iter().filter_map(|(&sgpr, data)| match *data {
            UserData::WorkgroupCount(axis) => Some((sgpr, Input::GroupCount(axis))),
            _ => None,
        }));
        match (&self.scenario.launch, abi.user_sgprs) {
            (Launch::Dispatch(_), _) if chip.has_architected_sgprs => inputs.extend([
                (slot::TTMP + 9, Input::GroupId(0)),
                (slot::TTMP + 7, Input::PackedGroupId),
            ]),
            (Launch::Dispatch(_), Some(first)) => {
                let axes = (0..3).filter(|&axis| abi.compute.is_none_or(|it| it.group_id[axis]));
                inputs.extend((first..slot::VCC).zip(axes.map(Input::GroupId)));
            }
            _ => {}
        }
        inputs
    }

    /// The VGPRs that hold an input at launch.
    pub(super) fn vgprs(&self, lane: usize) -> Vec<(u8, Input)> {
        match self.prepared.workload.launch() {
            Job::Wave(wave) => wave
                .vgprs
                .iter()
                .map(|&(number, _)| (number, Input::Vgpr { number, lane }))
                .collect(),
            Job::Dispatch(_) => {
                let abi = &self.prepared.abi;
                let most = abi.kernel.as_ref().and_then(|kernel| kernel.max_group_size);
                let size = abi.group_size.unwrap_or([most.unwrap_or(GROUP_SIZE); 3]);
                let largest = size.map(|items| items.clamp(1, GROUP_SIZE) - 1);
                if self.prepared.workload.program.target().chip().has_packed_tid {
                    return vec![(0, Input::PackedItemId { largest })];
                }
                let axes = abi.compute.map_or(3, |system| system.item_id_dimensions.min(3));
                let id = |axis: usize| Input::ItemId { axis, largest: largest[axis] };
                (0..axes).map(|vgpr| (vgpr, id(vgpr.into()))).collect()
            }
            Job::Draw(draw) => {
                let input = |(vgpr, pixel_input)| {
                    let input = match pixel_input? {
                        PixelInput::PosX => Input::Position(0),
                        PixelInput::PosY => Input::Position(1),
                        PixelInput::PosZ => Input::Depth,
                        PixelInput::FrontFace => Input::FrontFace,
                        PixelInput::PosFixedPt => Input::PackedPosition,
                        _ => return None,
                    };
                    Some((vgpr, input))
                };
                let Some(pixel) = &draw.pixel else { return Vec::new() };
                let (address, enabled) = (pixel.inputs.address, pixel.inputs.enabled);
                let inputs =
                    launch::input_of_each_vgpr(quadwave_loader::PixelInputs { address, enabled });
                (0..).zip(inputs).filter_map(input).collect()
            }
            Job::Clear(_) => Vec::new(),
        }
    }

    fn kernel(&self) -> Option<&Kernel> {
        self.prepared.abi.kernel.as_ref()
    }

    /// Where a kernel's argument segment lies, given a wave at its launch.
    pub(super) fn argument_segment(&self, wave: &Wave) -> Option<u64> {
        Some(address_in(wave, arguments::pointer_sgpr(self.kernel()?)?))
    }

    /// Where the driver's table of workgroup counts lies, given a wave at its launch.
    pub(super) fn count_table(&self, wave: &Wave) -> Option<u64> {
        let mut user_data = self.prepared.abi.user_data.iter();
        let (&first, _) = user_data.find(|(_, data)| matches!(data, UserData::WorkgroupCounts))?;
        Some(address_in(wave, first))
    }

    /// The region and byte offset of an address that holds a guessed number.
    pub(super) fn locate(&self, address: u64, segment: Option<u64>) -> Option<(Region, u32)> {
        let resources = &self.scenario.resources;
        if let (Some(segment), Launch::Dispatch(dispatch)) = (segment, &self.scenario.launch)
            && let Some(offset) = offset_from(segment, address)
            && let Some(offset) = offset.checked_sub(self.kernel()?.arguments_offset)
            && let Some((argument, _)) = data::find_argument(&dispatch.args, resources, offset)
        {
            return data::is_numeric(&dispatch.args[argument])
                .then_some((Region::Arguments, offset));
        }
        let below = self.buffers.partition_point(|&(start, _)| start <= address);
        let &(start, name) = self.buffers[..below].last()?;
        let Resource::Buffer(buffer) = &resources[name] else { return None };
        let offset = offset_from(start, address).filter(|&at| Some(at.into()) < buffer.size)?;
        data::is_numeric_at(resources, name, offset).then(|| (Region::Buffer(name.into()), offset))
    }

    /// The hidden argument at an address, if it counts workgroups.
    pub(super) fn group_count(&self, address: u64, segment: Option<u64>) -> Option<Input> {
        let offset = offset_from(segment?, address)?;
        match self.kernel()?.arguments.as_ref()?.iter().find(|it| it.offset == offset)?.kind {
            ArgumentKind::Hidden(HiddenArgument::BlockCount(axis)) => Some(Input::GroupCount(axis)),
            _ => None,
        }
    }

    /// The image whose descriptor begins with this word, which is part of its address.
    pub(super) fn image(&self, first_word: u32) -> Option<&'a str> {
        let has_descriptor = |name: &str| {
            self.prepared.resources.find(name).is_ok_and(|it| it.descriptor[0] == first_word)
        };
        let mut resources = self.scenario.resources.iter();
        resources
            .find(|(name, resource)| matches!(resource, Resource::Image(_)) && has_descriptor(name))
            .map(|(name, _)| name.as_str())
    }
}

/// The workgroup count at an address, if it lies in the table that begins at `table`.
pub(super) fn count_in_table(table: u64, address: u64) -> Option<Input> {
    let axis = offset_from(table, address & ADDRESS_MASK)? as usize / 4;
    (axis < 3).then_some(Input::GroupCount(axis))
}

fn address_in(wave: &Wave, first: u8) -> u64 {
    (u64::from(wave.sgpr(first + 1)) << 32 | u64::from(wave.sgpr(first))) & ADDRESS_MASK
}

fn offset_from(start: u64, address: u64) -> Option<u32> {
    address.checked_sub(start)?.try_into().ok()
}
