//! The inputs that the search may change, and how a scenario comes to hold a new value.

use crate::bare::data::{self, Field};
use crate::model::{Data, Dispatch, Draw, Image, Launch, Resource, Scenario};
use crate::names::Format;

/// The most workgroups of a guess. A dispatch has to run all those before the one that is wanted.
const GROUPS: u32 = 4096;

/// The most pixels of a guess, over all its targets, and along one side.
const PIXELS: u32 = 1 << 22;
const SIDE: u32 = 4096;

/// Where a word of guessed memory lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Region {
    Buffer(String),
    /// The explicit arguments of a kernel.
    Arguments,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Sgpr(u8),
    Vgpr {
        number: u8,
        lane: usize,
    },
    Memory {
        region: Region,
        /// The byte offset that the traced lane loaded, then those of the other lanes.
        offsets: Vec<u32>,
        field: Field,
    },
    Attribute {
        number: usize,
        channel: usize,
    },
    /// One channel of every texel.
    Texel {
        image: String,
        channel: usize,
        /// What the traced lane read, for the channels that stay.
        color: [u32; 4],
        is_sampled: bool,
    },
    /// The float position of the traced pixel along an axis.
    Position(usize),
    /// The traced pixel's integer position, with y in the upper half.
    PackedPosition,
    Depth,
    FrontFace,
    /// The work-item's ID along an axis, and the largest that it can be.
    ItemId {
        axis: usize,
        largest: u32,
    },
    /// The three IDs in ten bits each.
    PackedItemId {
        largest: [u32; 3],
    },
    GroupId(usize),
    /// gfx12's `ttmp7`: y, and z in the upper half.
    PackedGroupId,
    GroupCount(usize),
}

/// Which lanes get a new value, where each lane has its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LaneScope {
    TracedLane,
    AllLanes,
}

impl Input {
    /// Whether changing the input changes the size or shape of the launch, which costs more than
    /// new data.
    pub(super) fn is_system_value(&self) -> bool {
        !matches!(
            self,
            Self::Sgpr(_)
                | Self::Vgpr { .. }
                | Self::Memory { .. }
                | Self::Attribute { .. }
                | Self::Texel { .. }
        )
    }

    /// The nearest value to `bits` that the hardware can give this input.
    pub(super) fn possible(&self, bits: u32) -> u32 {
        let float = Some(f32::from_bits(bits)).filter(|float| float.is_finite()).unwrap_or(0.0);
        let halves =
            |limit: u32| (bits >> 16).min(limit - 1) << 16 | (bits & 0xffff).min(limit - 1);
        match *self {
            Self::Sgpr(_) | Self::Vgpr { .. } | Self::Texel { .. } => bits,
            Self::Memory { field, .. } => field.loaded(bits),
            Self::Attribute { .. } => float.to_bits(),
            Self::Position(_) => (float.clamp(0.0, (SIDE - 1) as f32).floor() + 0.5).to_bits(),
            Self::PackedPosition => halves(SIDE),
            Self::Depth => float.clamp(0.0, 1.0).to_bits(),
            // Its two values depend on the driver, and any change means the other one.
            Self::FrontFace => bits,
            Self::ItemId { largest, .. } => bits.min(largest),
            Self::PackedItemId { largest } => {
                (0..3).map(|axis| item_id(bits, axis).min(largest[axis]) << (10 * axis)).sum()
            }
            Self::GroupId(_) => bits.min(GROUPS - 1),
            Self::PackedGroupId => halves(GROUPS),
            Self::GroupCount(_) => bits.clamp(1, GROUPS),
        }
    }

    /// Changes the input from `old` to `new`. None if the scenario cannot hold that.
    pub(super) fn assign(
        &self,
        scenario: &mut Scenario,
        [old, new]: [u32; 2],
        scope: LaneScope,
    ) -> Option<()> {
        let Scenario { sgprs, resources, launch, .. } = scenario;
        match (self, launch) {
            (&Self::Sgpr(sgpr), _) => data::set_word(sgprs.get_mut(&sgpr.into())?, 0, |_| new)?,
            (&Self::Vgpr { number, lane }, Launch::Wave(wave)) => {
                let vgpr = wave.vgprs.get_mut(&number.into())?;
                let lanes = match scope {
                    LaneScope::TracedLane => lane..lane + 1,
                    LaneScope::AllLanes => 0..data::length(vgpr, resources) as usize,
                };
                lanes.into_iter().try_for_each(|lane| data::set_word(vgpr, lane, |_| new))?;
            }
            (Self::Memory { region, offsets, field }, launch) => {
                let count = if scope == LaneScope::AllLanes { offsets.len() } else { 1 };
                for &offset in &offsets[..count] {
                    let update = |word| field.stored(word, offset, new);
                    match (region, &mut *launch) {
                        (Region::Buffer(name), _) => {
                            data::set_buffer_word(resources, name, offset & !3, update)?;
                        }
                        (Region::Arguments, Launch::Dispatch(Dispatch { args, .. })) => {
                            let (argument, word) = data::find_argument(args, resources, offset)?;
                            data::set_word(&mut args[argument], word, update)?;
                        }
                        (Region::Arguments, _) => return None,
                    }
                }
            }
            (&Self::Attribute { number, channel }, Launch::Draw(draw)) => {
                for vertex in &mut draw.vertices {
                    vertex.attributes.get_mut(number)?[channel] = f32::from_bits(new);
                }
            }
            (&Self::Attribute { number, channel }, Launch::Wave(wave)) => {
                for vertex in wave.attributes.get_mut(number)? {
                    vertex[channel] = f32::from_bits(new);
                }
            }
            (Self::Texel { image, channel, color, is_sampled }, _) => {
                let Resource::Image(image) = resources.get_mut(image)? else { return None };
                fill_channel(image, *color, *is_sampled, *channel, new)?;
            }
            (&Self::Position(axis), Launch::Draw(draw)) => {
                translate(draw, axis, f32::from_bits(new) - f32::from_bits(old))?;
            }
            (Self::PackedPosition, Launch::Draw(draw)) => {
                let along = |bits: u32, axis: usize| f32::from((bits >> (16 * axis)) as u16);
                (0..2).try_for_each(|axis| {
                    translate(draw, axis, along(new, axis) - along(old, axis))
                })?;
            }
            (Self::Depth, Launch::Draw(draw)) => {
                draw.vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.position[2] = f32::from_bits(new));
            }
            (Self::FrontFace, Launch::Draw(draw)) => {
                if old != new {
                    draw.vertices.swap(1, 2);
                }
            }
            (&Self::ItemId { axis, .. }, Launch::Dispatch(dispatch)) => {
                include_item(dispatch, axis, new);
            }
            (Self::PackedItemId { .. }, Launch::Dispatch(dispatch)) => {
                (0..3).for_each(|axis| include_item(dispatch, axis, item_id(new, axis)));
            }
            (&Self::GroupId(axis), Launch::Dispatch(dispatch)) => {
                set_groups(dispatch, axis, dispatch.groups[axis].max(new + 1))?;
            }
            (Self::PackedGroupId, Launch::Dispatch(dispatch)) => {
                set_groups(dispatch, 1, dispatch.groups[1].max((new & 0xffff) + 1))?;
                set_groups(dispatch, 2, dispatch.groups[2].max((new >> 16) + 1))?;
            }
            (&Self::GroupCount(axis), Launch::Dispatch(dispatch)) => {
                set_groups(dispatch, axis, new)?;
            }
            _ => return None,
        }
        Some(())
    }
}

fn item_id(packed: u32, axis: usize) -> u32 {
    packed >> (10 * axis) & 0x3ff
}

/// Grows the workgroup until it has this ID along `axis`. If it grows in y or z, it shrinks in x to
/// keep about the same size.
fn include_item(dispatch: &mut Dispatch, axis: usize, id: u32) {
    let size = &mut dispatch.group_size;
    if id < size[axis] {
        return;
    }
    let items: u32 = size.iter().product();
    size[axis] = id + 1;
    if axis > 0 {
        size[0] = (items / (size[1] * size[2])).max(1);
    }
}

fn set_groups(dispatch: &mut Dispatch, axis: usize, count: u32) -> Option<()> {
    dispatch.groups[axis] = count;
    let groups: u64 = dispatch.groups.into_iter().map(u64::from).product();
    (groups <= GROUPS.into()).then_some(())
}

/// Moves the triangle by whole pixels, and the far edge of the picture with it.
fn translate(draw: &mut Draw, axis: usize, pixels: f32) -> Option<()> {
    let side = if axis == 0 { &mut draw.size.0 } else { &mut draw.size.1 };
    let (old, new) = (*side as f32, (*side as f32 + pixels).max(8.0));
    *side = new as u32;
    for vertex in &mut draw.vertices {
        let moved = (vertex.position[axis] + 1.0) * old / 2.0 + pixels;
        vertex.position[axis] = moved * 2.0 / new - 1.0;
    }
    (draw.size.0 * draw.size.1 <= PIXELS / (1 + draw.targets.len() as u32)).then_some(())
}

/// Gives every texel one colour, in a format that keeps all 32 bits of a channel.
fn fill_channel(
    image: &mut Image,
    mut color: [u32; 4],
    is_sampled: bool,
    channel: usize,
    value: u32,
) -> Option<()> {
    let data = image.data.get_mut(&0)?;
    // Atomics need the format of one channel.
    let channels = if image.format == Some(Format::R32Uint) { 1 } else { 4 };
    let texels = match data {
        Data::Ramp { count, .. } => *count as usize,
        Data::Words(words) => {
            color[..channels].copy_from_slice(&words[..channels]);
            words.len() / channels
        }
        _ => return None,
    };
    color[channel] = value;
    *data = Data::Words(color[..channels].repeat(texels));
    if image.format == Some(Format::Rgba8Unorm) || is_sampled && channels == 4 {
        image.format = Some(if is_sampled { Format::Rgba32Float } else { Format::Rgba32Uint });
    }
    Some(())
}
