//! Works out a scenario for a *bare* shader, which is one that comes without a scenario.
//!
//! `uses` scans the code for what each input is used as: a pointer, a descriptor, a float and so
//! on. `inputs`, `arguments` and `launch` turn that into a first *guess* at a scenario. `search`
//! then looks for further guesses that run the code which the first one missed.

mod arguments;
pub(crate) mod assumptions;
mod data;
mod flow;
mod input_source;
mod inputs;
mod launch;
pub mod pair;
pub mod random;
pub mod search;
mod uses;

use quadwave_loader::{Shader, Stage, UserData};
use quadwave_report::Error;

pub use self::data::is_numeric_at;
use self::inputs::InputBuilder;
pub use self::inputs::image;
use self::uses::summary::Uses;
use crate::model::{self, DataMap, Launch, Scenario};
use crate::names::ExportFormat;

/// The first guess at a scenario for a bare shader.
pub(crate) fn set_up(shader: &Shader) -> Result<Scenario, Error> {
    Ok(set_up_for(shader, &Uses::of(shader)?))
}

fn set_up_for(shader: &Shader, uses: &Uses) -> Scenario {
    let abi = &shader.abi;
    let mut builder = InputBuilder { uses, resources: Default::default() };
    let (launch, inputs) = launch::choose(shader, &mut builder);
    let mut sgprs = if abi.kernel.is_some() { DataMap::new() } else { builder.words_behind(None) };
    sgprs.retain(|&sgpr, _| !is_supplied(shader, &launch, sgpr));

    let format = |target| match uses.exports.get(&target).or(uses.exports.get(&21)) {
        Some(true) => ExportFormat::Float16,
        _ => ExportFormat::Float32,
    };
    let is_packed =
        abi.color_formats.is_none() && uses.exports.values().any(|&is_packed| is_packed);
    let last_target =
        uses.exports
            .keys()
            .filter_map(|&target| {
                if target == 21 { Some(1) } else { Some(target).filter(|&target| target < 8) }
            })
            .max();
    let stated = model::Shader {
        file: Some(shader.file.clone()),
        entry: shader.entry.name.clone(),
        target: Some(shader.target.chip().to_string()),
        wave_size: Some(shader.target.wave_size.lanes() as u32),
        inputs,
        exports: is_packed.then(|| (0..=last_target.unwrap_or(0)).map(format).collect()),
        ..Default::default()
    };
    let address_high = uses.address_high.unwrap_or(0);
    Scenario { resources: builder.resources, address_high, sgprs, ..Scenario::new(stated, launch) }
}

/// Whether the launch itself sets this SGPR, so that the guess must not: a function's return
/// address, stack pointer and frame pointer, a scratch descriptor, or a dispatch's system SGPRs.
fn is_supplied(shader: &Shader, launch: &Launch, sgpr: u32) -> bool {
    let (abi, has_descriptor) = (&shader.abi, !shader.target.chip().has_architected_flat_scratch);
    let counts_groups = abi.user_data.iter().any(|(&first, data)| match data {
        UserData::WorkgroupCount(_) => sgpr == u32::from(first),
        UserData::WorkgroupCounts => (0..2).contains(&sgpr.wrapping_sub(first.into())),
        _ => false,
    });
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
                && (counts_groups || abi.user_sgprs.is_some_and(|count| sgpr >= count.into()))
        }
    }
}
