//! Says in words what a guess assumes.

use quadwave_loader::Shader;
use quadwave_report::words;

use super::data;
use crate::model::{Data, Launch, Resource, Scenario, Vec4};

/// The most values of one entry that are listed.
const LISTED: usize = 4;

/// One statement for each thing that the file does not say.
pub(crate) fn of(shader: &Shader, guess: &Scenario) -> Vec<String> {
    let mut assumptions = shader.assumptions.clone();
    assumptions.push(launch(shader, &guess.launch));
    let stated = &guess.shader;
    assumptions
        .extend(stated.inputs.iter().map(|inputs| format!("the input VGPRs hold {inputs:?}")));
    assumptions.extend(stated.exports.iter().map(|formats| format!("the exports are {formats:?}")));
    assumptions
        .extend(guess.sgprs.iter().map(|(sgpr, data)| format!("s{sgpr} holds {}", describe(data))));
    match &guess.launch {
        Launch::Dispatch(dispatch) => {
            let mut offset = shader.abi.kernel.as_ref().map_or(0, |kernel| kernel.arguments_offset);
            for data in &dispatch.args {
                assumptions
                    .push(format!("byte {offset} of the arguments holds {}", describe(data)));
                offset += 4 * data::length(data, &guess.resources);
            }
        }
        Launch::Draw(draw) => {
            let masks = draw.targets.iter().map(|(&number, target)| (number, &target.write_mask));
            for (number, mask) in [(0, &draw.write_mask)].into_iter().chain(masks) {
                assumptions.extend(
                    mask.iter().map(|mask| format!("target {number} stores only `{mask}`")),
                );
            }
            let at_vertices =
                |number: usize| [0, 1, 2].map(|vertex| draw.vertices[vertex].attributes[number]);
            let attributes = (0..draw.vertices[0].attributes.len()).map(at_vertices);
            assumptions.extend(constant_channels(attributes));
        }
        Launch::Wave(wave) => {
            let changed = wave.vgprs.iter().filter(|(_, data)| matches!(data, Data::Words(_)));
            assumptions
                .extend(changed.map(|(vgpr, data)| format!("v{vgpr} holds {}", describe(data))));
            assumptions.extend(constant_channels(wave.attributes.iter().copied()));
        }
    }
    for (name, resource) in &guess.resources {
        match resource {
            Resource::Buffer(buffer) => assumptions.extend(
                buffer
                    .data
                    .iter()
                    .map(|(at, data)| format!("byte {at} of {name} holds {}", describe(data))),
            ),
            Resource::Image(image) if let Some(texels @ Data::Words(_)) = image.data.get(&0) => {
                assumptions.push(format!("{name} has one colour, and holds {}", describe(texels)));
            }
            _ => {}
        }
    }
    assumptions
}

fn launch(shader: &Shader, launch: &Launch) -> String {
    match launch {
        Launch::Draw(draw) => {
            let attributes = words::count(draw.vertices[0].attributes.len(), "attribute");
            let blend = if draw.blend.is_some() { ", with dual-source blending" } else { "" };
            let (width, height) = draw.size;
            format!("a draw of one triangle with {attributes} into {width}x{height} pixels{blend}")
        }
        Launch::Wave(wave) => {
            let lanes =
                wave.exec.map_or("every lane on".into(), |exec| format!("the coverage {exec:#x}"));
            let vgprs = words::count(wave.vgprs.len(), "input VGPR");
            format!("one wave with {lanes}, and a ramp in {vgprs}")
        }
        Launch::Dispatch(dispatch) => {
            let groups = match dispatch.groups {
                [1, 1, 1] => "one workgroup".to_owned(),
                groups => format!("{groups:?} workgroups"),
            };
            let origin = if shader.abi.group_size.is_some() {
                ", the size that the file states"
            } else {
                ""
            };
            format!("{groups} of {:?} work-items{origin}", dispatch.group_size)
        }
    }
}

/// The channels of attributes that are the same at all three vertices.
fn constant_channels(attributes: impl Iterator<Item = [Vec4; 3]>) -> Vec<String> {
    let mut statements = Vec::new();
    for (number, vertices) in attributes.enumerate() {
        for (channel, letter) in "xyzw".chars().enumerate() {
            let [a, b, c] = vertices.map(|vertex| vertex[channel].to_bits());
            if a == b && a == c {
                statements.push(format!("attr{number}.{letter} is {} everywhere", words::word(a)));
            }
        }
    }
    statements
}

fn describe(data: &Data) -> String {
    let list = |values: Vec<String>, count: usize| {
        let rest = if count > LISTED { format!(", ... ({count} words)") } else { String::new() };
        values.join(", ") + &rest
    };
    match data {
        Data::PrimMask => "the primitive mask".to_owned(),
        Data::Descriptor(name) => format!("the descriptor of {name}"),
        Data::Address(name) => format!("the address of {name}"),
        Data::Address32(name) => format!("the low half of the address of {name}"),
        Data::Words(all) => {
            list(all.iter().take(LISTED).map(|&word| words::word(word)).collect(), all.len())
        }
        Data::Floats(all) => {
            list(all.iter().take(LISTED).map(|float| format!("{float:?}")).collect(), all.len())
        }
        other => format!("{other:?}"),
    }
}
