//! The SGPRs that every wave starts with.

use std::collections::BTreeMap;

use quadwave_isa::{AluKind, Body, Operand, ScalarAlu};
use quadwave_loader::{Abi, Stage, UserData};
use quadwave_pipeline::Sgpr;
use quadwave_report::Error;
use quadwave_wave::{Program, RETURN_ADDRESS, scratch_descriptor};

use super::data::DataReader;
use super::layout::Resources;
use crate::model::{Data, DataMap, Launch};
use crate::outline::ValuePath;
use crate::scenario::Scenario;

/// The most words of user data that PAL has.
const USER_DATA_WORDS: u32 = 128;

/// The initial SGPRs. Those that the scenario states override those that metadata implies.
pub(super) fn resolve(
    scenario: &Scenario,
    abi: &Abi,
    program: &Program,
    resources: &mut Resources,
) -> Result<Vec<(u8, Sgpr)>, Error> {
    let mut sgprs =
        BTreeMap::from_iter(scratch_offset(scenario, program).map(|sgpr| (sgpr, Sgpr::Word(0))));
    sgprs.extend(for_the_stack(scenario, abi, resources));
    sgprs.extend(from_user_data(scenario, abi, resources)?);
    if abi.stage == Some(Stage::Pixel) {
        sgprs.extend(abi.user_sgprs.map(|after_the_users| (after_the_users, Sgpr::PrimMask)));
    }
    let stated = by_sgpr(
        DataReader { scenario, resources },
        &scenario.model.sgprs,
        &ValuePath::top("sgprs"),
    );
    sgprs.extend(stated?);
    Ok(sgprs.into_iter().collect())
}

/// Before gfx11, an SGPR after a shader's arguments holds its wave's offset into scratch. No
/// metadata says which, but the prologue adds it to the descriptor.
fn scratch_offset(scenario: &Scenario, program: &Program) -> Option<u8> {
    let (shader, target) = (&scenario.shader, program.target());
    let has_one = !target.chip().has_architected_flat_scratch
        && shader.abi.scratch_size > Some(0)
        && shader.abi.stage != Some(Stage::Function)
        && !matches!(scenario.model.launch, Launch::Dispatch(_));
    let mut own =
        program.instructions().iter().filter(|at| has_one && at.offset >= shader.entry.offset);
    match own
        .find(|at| at.instruction.info().salu().is_some_and(|salu| salu.kind == AluKind::Add))?
        .instruction
        .body
    {
        Body::Scalar(ScalarAlu { sources: [_, Some((Operand::Scalar(slots), _)), _], .. }) => {
            Some(slots.first)
        }
        _ => None,
    }
}

/// The SGPRs for the stack, which a function gets from its caller and a shader from its driver.
fn for_the_stack(scenario: &Scenario, abi: &Abi, resources: &mut Resources) -> BTreeMap<u8, Sgpr> {
    let (target, stated) = (scenario.shader.target, &scenario.shader.abi);
    let descriptor = scratch_descriptor(target);
    let needs_descriptor = !target.chip().has_architected_flat_scratch;
    let mut words = Vec::new();
    if abi.stage == Some(Stage::Function) {
        words.extend((0..).zip(descriptor).filter(|_| needs_descriptor));
        words.extend((30..).zip([RETURN_ADDRESS as u32, 0, 0, 0]));
    } else if needs_descriptor
        && abi.kernel.is_none()
        && stated.scratch_size.is_some_and(|size| size > 0)
    {
        // Pixel shaders read the first descriptor, and compute shaders the second.
        let table = resources.add_table("the driver's table", &[descriptor; 2].concat());
        words.push((0, table as u32));
        words.extend((abi.first_user_sgpr == 2).then_some((1, (table >> 32) as u32)));
    }
    words.into_iter().map(|(sgpr, word)| (sgpr, Sgpr::Word(word))).collect()
}

/// The value of each SGPR that a map fills.
pub(crate) fn by_sgpr(
    reader: DataReader,
    map: &DataMap,
    place: &ValuePath,
) -> Result<BTreeMap<u8, Sgpr>, Error> {
    let count = u32::from(reader.scenario.shader.target.chip().sgpr_count);
    by_word(reader, map, place, count, &format!("the last SGPR is s{}", count - 1))
}

fn by_word(
    reader: DataReader,
    map: &DataMap,
    place: &ValuePath,
    count: u32,
    room: &str,
) -> Result<BTreeMap<u8, Sgpr>, Error> {
    let mut words = BTreeMap::new();
    for (&first, data) in map {
        let place = place.number(first);
        let refused = |cause: String| Err(reader.scenario.source.error(&place, cause));
        if first >= count {
            return refused(room.to_owned());
        }
        if let Some((last, _)) = words.last_key_value().filter(|&(&last, _)| last >= first as u8) {
            return refused(format!("this overlaps the entry before it, which fills up to {last}"));
        }
        let values = match data {
            Data::PrimMask => vec![Sgpr::PrimMask],
            _ => {
                let values = reader.words(data, &place, (count - first) as usize, room)?;
                values.into_iter().map(Sgpr::Word).collect()
            }
        };
        words.extend((first as u8..).zip(values));
    }
    Ok(words)
}

/// The SGPRs that PAL's user-data map fills from the scenario's `user_data`.
fn from_user_data(
    scenario: &Scenario,
    abi: &Abi,
    resources: &mut Resources,
) -> Result<BTreeMap<u8, Sgpr>, Error> {
    let (stated, place) = (&scenario.model.user_data, ValuePath::top("user_data"));
    if !stated.is_empty() && abi.user_data.is_empty() {
        let cause = "the shader has no PAL user-data map; set its `sgprs` instead";
        return Err(scenario.source.error(&place, cause));
    }
    let room = format!("there are {USER_DATA_WORDS} words of user data");
    let entries =
        by_word(DataReader { scenario, resources }, stated, &place, USER_DATA_WORDS, &room)?;
    let entry = |number: u32| entries.get(&u8::try_from(number).ok()?).copied();
    let mut sgprs = BTreeMap::new();
    for (&sgpr, &source) in &abi.user_data {
        match (source, &scenario.model.launch) {
            (UserData::Entry(number), _) => sgprs.extend(entry(number).map(|value| (sgpr, value))),
            (UserData::SpillTable, _) => {
                let word = |number| match entry(number) {
                    Some(Sgpr::Word(word)) => word,
                    _ => 0,
                };
                let words: Vec<_> = (0..USER_DATA_WORDS).map(word).collect();
                sgprs.insert(
                    sgpr,
                    Sgpr::Word(resources.add_table("the spill table", &words) as u32),
                );
            }
            (UserData::WorkgroupCounts, Launch::Dispatch(dispatch)) => {
                let address = resources.add_table("the workgroup counts", &dispatch.groups);
                let halves = [address as u32, (address >> 32) as u32];
                sgprs.extend((sgpr..).zip(halves.map(Sgpr::Word)));
            }
            (UserData::WorkgroupCount(axis), Launch::Dispatch(dispatch)) => {
                sgprs.insert(sgpr, Sgpr::Word(dispatch.groups[axis]));
            }
            _ => {}
        }
    }
    Ok(sgprs)
}
