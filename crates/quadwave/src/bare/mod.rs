//! Works out a scenario for a shader that has none.

mod inputs;
mod launch;
mod uses;

use quadwave_isa::Generation;
use quadwave_loader::{Origin, Shader, Stage};

use self::inputs::Supplier;
pub(crate) use self::inputs::image;
use self::uses::Uses;
use crate::scenario::model::{self, Data, DataMap, Launch, Resource, Scenario};
use crate::scenario::names::ExportFormat;
use crate::{Error, prepare, words};

/// A scenario for a bare shader, and what was assumed to make it.
pub(crate) struct SetUp {
    pub scenario: Scenario,
    pub assumptions: Vec<String>,
}

pub(crate) fn set_up(shader: &Shader) -> Result<SetUp, Error> {
    let (abi, program) = (&shader.abi, prepare::program(shader, 0, Default::default())?);
    let own = shader.image.code().iter().find(|range| range.contains(&shader.entry.offset));
    let uses = Uses::of(&program, own.map_or(u32::MAX, |range| range.end));
    let mut supplier = Supplier { uses: &uses, resources: Default::default() };
    let (launch, inputs) = launch::choose(shader, &mut supplier);
    let mut sgprs = if abi.kernel.is_some() { DataMap::new() } else { supplier.words_behind(None) };
    sgprs.retain(|&sgpr, _| !is_supplied(shader, &launch, sgpr));

    let format = |target| match uses.exports.get(&target).or(uses.exports.get(&21)) {
        Some(true) => ExportFormat::Float16,
        _ => ExportFormat::Float32,
    };
    let is_packed =
        abi.color_formats.is_none() && uses.exports.values().any(|&is_packed| is_packed);
    let last_target = uses
        .exports
        .keys()
        .filter_map(|&it| if it == 21 { Some(1) } else { Some(it).filter(|&it| it < 8) })
        .max();
    let stated = model::Shader {
        file: Some(shader.file.clone()),
        entry: shader.entry.name.clone(),
        target: Some(shader.target.generation.to_string()),
        wave_size: Some(shader.target.wave_size.lanes() as u32),
        inputs,
        exports: is_packed.then(|| (0..=last_target.unwrap_or(0)).map(format).collect()),
        ..Default::default()
    };
    let address_high = uses.address_high.unwrap_or(0);
    let scenario = Scenario {
        resources: supplier.resources,
        address_high,
        sgprs,
        ..Scenario::new(stated, launch)
    };
    Ok(SetUp { assumptions: assumptions(shader, &scenario), scenario })
}

/// Whether the launch itself sets this SGPR.
fn is_supplied(shader: &Shader, launch: &Launch, sgpr: u32) -> bool {
    let (abi, has_descriptor) = (&shader.abi, shader.target.generation < Generation::Gfx11);
    match abi.stage {
        Some(Stage::Function) => (30..34).contains(&sgpr) || has_descriptor && sgpr < 4,
        _ if has_descriptor
            && abi.scratch_size > Some(0)
            && sgpr < u32::from(abi.first_user_sgpr).max(1) =>
        {
            true
        }
        _ => {
            matches!(launch, Launch::Dispatch(_))
                && abi.user_sgprs.is_some_and(|count| sgpr >= count.into())
        }
    }
}

fn assumptions(shader: &Shader, scenario: &Scenario) -> Vec<String> {
    let mut assumptions = Vec::new();
    let choices = [
        (shader.generation_origin, shader.target.generation.to_string(), "--target"),
        (
            shader.wave_size_origin,
            format!("wave{}", shader.target.wave_size.lanes()),
            "--wave-size",
        ),
    ];
    assumptions.extend(choices.into_iter().filter_map(|(origin, choice, flag)| match origin {
        Origin::Code => Some(format!("{choice}, judging by the code; {flag} changes it")),
        Origin::Default => Some(format!("{choice}, the default; {flag} changes it")),
        Origin::Caller | Origin::File => None,
    }));
    assumptions.push(match &scenario.launch {
        Launch::Draw(draw) => {
            let attributes = words::count(draw.vertices[0].attributes.len(), "attribute");
            let blend = if draw.blend.is_some() { ", with dual-source blending" } else { "" };
            format!(
                "a draw of one triangle with {attributes} into {}x{} pixels{blend}",
                draw.size.0, draw.size.1
            )
        }
        Launch::Wave(wave) => {
            let lanes = wave
                .exec
                .map_or("every lane on".to_owned(), |exec| format!("the coverage {exec:#x}"));
            format!(
                "one wave with {lanes}, and a ramp in {}",
                words::count(wave.vgprs.len(), "input VGPR")
            )
        }
        Launch::Dispatch(dispatch) => {
            format!("one workgroup of {:?} work-items", dispatch.group_size)
        }
    });
    assumptions.extend(
        scenario.shader.inputs.iter().map(|inputs| format!("the input VGPRs hold {inputs:?}")),
    );
    assumptions.extend(
        scenario.shader.exports.iter().map(|formats| format!("the exports are {formats:?}")),
    );
    assumptions.extend(
        scenario.sgprs.iter().map(|(sgpr, data)| format!("s{sgpr} holds {}", describe(data))),
    );
    if let Launch::Dispatch(dispatch) = &scenario.launch {
        assumptions.extend(
            dispatch
                .args
                .iter()
                .enumerate()
                .map(|(at, data)| format!("argument {at} is {}", describe(data))),
        );
    }
    for (name, resource) in &scenario.resources {
        let Resource::Buffer(buffer) = resource else { continue };
        assumptions.extend(
            buffer
                .data
                .iter()
                .map(|(offset, data)| format!("byte {offset} of {name} holds {}", describe(data))),
        );
    }
    assumptions
}

fn describe(data: &Data) -> String {
    match data {
        Data::PrimMask => "the primitive mask".to_owned(),
        Data::Descriptor(name) => format!("the descriptor of {name}"),
        Data::Address(name) => format!("the address of {name}"),
        Data::Address32(name) => format!("the low half of the address of {name}"),
        Data::Words(words) if let [word] = words[..] => word.to_string(),
        Data::Floats(floats) if let [float] = floats[..] => format!("{float:?}"),
        other => format!("{other:?}"),
    }
}
