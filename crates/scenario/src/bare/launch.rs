//! Chooses a launch that gives a bare shader the VGPRs that it reads.

use quadwave_loader::{PixelInputs, Shader, Stage};

use super::arguments;
use super::inputs::{INTEGER, InputBuilder};
use super::uses::summary::Uses;
use crate::model::{self, Blend, BlendEquation, Data, Dispatch, Draw, Launch, Vertex, Wave};
use crate::names::{BlendFactor, BlendOp, Input};

/// A coverage mask that has quads with one, two, three and four covered lanes, in varied positions.
const COVERAGE: u64 = 0x5b8f_c2d9_4f63_e7a1;

/// How many VGPRs each pixel input takes, in the order of the bits of SPI_PS_INPUT_ENA.
const VGPRS: [usize; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

fn vgprs_of(inputs: &[Input]) -> usize {
    inputs.iter().map(|&input| VGPRS[input as usize]).sum()
}

/// The launch, and the pixel inputs if the file names none.
pub(super) fn choose(shader: &Shader, builder: &mut InputBuilder) -> (Launch, Option<Vec<Input>>) {
    let (abi, uses) = (&shader.abi, builder.uses);
    let needed = uses.vgprs.last_key_value().map_or(0, |last| usize::from(*last.0) + 1);
    let id_vgprs = if shader.target.chip().has_packed_tid { 1 } else { 3 };
    let group_size = abi.group_size.unwrap_or([group_items(shader, uses), 1, 1]);
    let dispatch = |args| {
        Launch::Dispatch(Dispatch { groups: [1; 3], group_size, args, ..Dispatch::default() })
    };
    let guessed = guess_inputs(uses, needed);
    let filled = |inputs: PixelInputs| {
        Vec::from_iter(
            Input::ALL.into_iter().filter(|&input| inputs.enabled >> input as u16 & 1 != 0),
        )
    };
    let stated = abi
        .pixel_inputs
        .filter(|inputs| inputs.address == inputs.enabled || needed == 0)
        .map(filled);
    // LLVM's tests declare integer arguments where the hardware gives floats. A float's bits would
    // make their loops endless, so such a shader gets one wave of small integers.
    let counts_inputs = abi.pixel_inputs.is_some()
        && (uses.has_loop || uses.prefers_integers && shader.driver.is_none())
        && uses.attributes == 0
        && uses.vgprs.values().any(|is_float| !is_float);
    let partly_covered =
        || (wave(shader, uses, Some(COVERAGE >> (64 - shader.target.wave_size.lanes()))), None);
    let is_compute = abi.stage == Some(Stage::Compute)
        || abi.stage.is_none() && uses.stores && !uses.needs_quads && uses.exports.is_empty();
    match (&abi.stage, &abi.kernel) {
        (_, Some(kernel)) => {
            (dispatch(arguments::guess(kernel, abi.lds_size.unwrap_or(0), builder)), None)
        }
        (Some(Stage::Function), _) => (wave(shader, uses, None), None),
        _ if is_compute
            && (needed <= id_vgprs || abi.group_size.is_some() && shader.driver.is_some()) =>
        {
            (dispatch(Vec::new()), None)
        }
        (Some(Stage::Compute), _) => (wave(shader, uses, None), None),
        _ if counts_inputs => partly_covered(),
        // A driver's dump states every input, so a read of any other VGPR is a finding.
        _ if stated.is_some() && shader.driver.is_some() => (draw(uses), None),
        _ if stated.is_some_and(|inputs| vgprs_of(&inputs) >= needed) => (draw(uses), None),
        _ if abi.pixel_inputs.is_none() && vgprs_of(&guessed) >= needed => {
            (draw(uses), Some(guessed))
        }
        _ if reads_only_enabled(shader, uses) => (draw(uses), None),
        _ => partly_covered(),
    }
}

/// The size of a workgroup, where the file states none.
fn group_items(shader: &Shader, uses: &Uses) -> u32 {
    match shader.abi.kernel.as_ref().and_then(|kernel| kernel.max_group_size) {
        // These are the compilers' defaults. Any other limit is the author's own launch bound.
        Some(256 | 1024) => 64,
        Some(bound) => bound.min(1024),
        // Compilers drop the barriers of a workgroup that fits one wave.
        None if shader.abi.compute.is_none() && !uses.has_barrier => {
            shader.target.wave_size.lanes() as u32
        }
        None => 64,
    }
}

/// The input that fills each VGPR of a pixel wave, from v0. `None` for a VGPR that
/// SPI_PS_INPUT_ADDR allocates but SPI_PS_INPUT_ENA does not fill.
pub(super) fn input_of_each_vgpr(inputs: PixelInputs) -> Vec<Option<Input>> {
    let allotted = (0..16).filter(|bit| inputs.address >> bit & 1 != 0);
    let filled = |bit: usize| (inputs.enabled >> bit & 1 != 0).then_some(Input::ALL[bit]);
    allotted.flat_map(|bit| vec![filled(bit); VGPRS[bit]]).collect()
}

fn reads_only_enabled(shader: &Shader, uses: &Uses) -> bool {
    let Some(inputs) = shader.abi.pixel_inputs.map(input_of_each_vgpr) else { return false };
    uses.vgprs.keys().all(|&vgpr| matches!(inputs.get(usize::from(vgpr)), Some(Some(_))))
}

/// Pixel inputs that fill `needed` VGPRs: enough barycentrics for the interpolations, then the
/// position and the other system values.
fn guess_inputs(uses: &Uses, needed: usize) -> Vec<Input> {
    use Input::*;
    let rest = [PosX, PosY, PosZ, PosW, FrontFace, Ancillary, SampleCoverage, PosFixedPt];
    let weights = uses
        .barycentrics
        .last()
        .map_or(1, |&last| usize::from(last) + 1)
        .max(needed.saturating_sub(rest.len()));
    let pairs =
        [PerspCenter, PerspCentroid, LinearCenter, LinearCentroid, PerspSample, LinearSample];
    let mut inputs: Vec<_> = pairs.into_iter().take(weights.div_ceil(2)).collect();
    inputs.sort_by_key(|&input| input as u8);
    inputs.extend(rest.into_iter().take(needed.saturating_sub(vgprs_of(&inputs))));
    inputs
}

/// An attribute's values at the three vertices. Each attribute differs from the others, and crosses
/// zero and one within the triangle. A channel that is used as an integer is zero, since a float's
/// bits would make a wild index.
fn attribute(uses: &Uses, number: usize) -> [[f32; 4]; 3] {
    let corners = [[-0.25, 0.0, 0.25, 1.0], [1.25, 0.25, 0.75, 0.0], [0.25, 1.25, 0.0, 0.5]];
    corners.map(|corner: [f32; 4]| {
        std::array::from_fn(|channel| match uses.integer_attributes.contains(&(number, channel)) {
            true => 0.0,
            false => corner[channel] + number as f32 / 16.0,
        })
    })
}

/// A write mask that leaves out the channels which the compiler left undefined, if there are any.
fn write_mask(uses: &Uses, target: u8) -> Option<String> {
    let undefined = uses.undefined_channels.get(&target).filter(|&&channels| channels != 0)?;
    let kept = "rgba".chars().enumerate().filter(|(channel, _)| undefined >> channel & 1 == 0);
    Some(kept.map(|(_, letter)| letter).collect())
}

fn draw(uses: &Uses) -> Launch {
    let positions =
        [[-0.9375, -0.8125, 0.25, 1.0], [0.875, -0.4375, 0.5, 1.0], [-0.375, 0.9375, 0.75, 1.0]];
    let vertex = |corner: usize| Vertex {
        position: positions[corner],
        attributes: (0..uses.attributes).map(|number| attribute(uses, number)[corner]).collect(),
    };
    let mixed = BlendEquation {
        src: BlendFactor::Src1Color,
        dst: BlendFactor::OneMinusSrc1Color,
        op: BlendOp::Add,
    };
    let more_targets = uses.exports.keys().filter(|target| (1..8).contains(*target));
    Launch::Draw(Draw {
        size: (10, 8),
        write_mask: write_mask(uses, 0),
        blend: uses.exports.contains_key(&21).then_some(Blend { color: mixed, alpha: mixed }),
        targets: more_targets
            .filter(|_| !uses.exports.contains_key(&21))
            .map(|&target| {
                (
                    target.into(),
                    model::ColorTarget {
                        write_mask: write_mask(uses, target),
                        ..Default::default()
                    },
                )
            })
            .collect(),
        vertices: (0..3).map(vertex).collect(),
        ..Draw::default()
    })
}

fn wave(shader: &Shader, uses: &Uses, exec: Option<u64>) -> Launch {
    let count = shader.target.wave_size.lanes() as u32;
    let ramp = |(&vgpr, &is_float): (&u8, &bool)| match is_float {
        true => {
            (vgpr.into(), Data::Floats((0..count).map(|lane| lane as f32 / 8.0 - 0.5).collect()))
        }
        false => (vgpr.into(), Data::Ramp { step: INTEGER, count }),
    };
    Launch::Wave(Wave {
        exec,
        vgprs: uses.vgprs.iter().map(ramp).collect(),
        attributes: (0..uses.attributes).map(|number| attribute(uses, number)).collect(),
        ..Wave::default()
    })
}
