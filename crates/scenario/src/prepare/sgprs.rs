//! The SGPRs that every wave starts with.

use std::collections::BTreeMap;

use quadwave_isa::{AluKind, Body, Operand, ScalarAlu};
use quadwave_loader::{Abi, Shader, Stage, UserData};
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
    let (model, place) = (&scenario.model, ValuePath::top("user_data"));
    if !model.user_data.is_empty() && abi.user_data.is_empty() {
        let cause = "the shader has no PAL user-data map; set its `sgprs` instead";
        return Err(scenario.source.error(&place, cause));
    }
    let reader = DataReader::of(scenario, resources);
    let room = format!("there are {USER_DATA_WORDS} words of user data");
    let user_data = by_word(reader, &model.user_data, &place, USER_DATA_WORDS, &room)?;
    let stated = by_sgpr(reader, &model.sgprs, &ValuePath::top("sgprs"))?;
    let groups = match &model.launch {
        Launch::Dispatch(dispatch) => Some(dispatch.groups),
        Launch::Draw(_) | Launch::Wave(_) => None,
    };
    let mut sgprs = implied(&scenario.shader, abi, program, groups, &user_data, resources);
    sgprs.extend(stated);
    Ok(sgprs.into_iter().collect())
}

/// The SGPRs that a driver or a caller sets for the shader in `file`. The tables that they point to
/// are added to `resources`. `groups` is the size of the grid, if the launch is a dispatch, and
/// `user_data` has PAL's user-data entries by number.
pub fn implied(
    file: &Shader,
    abi: &Abi,
    program: &Program,
    groups: Option<[u32; 3]>,
    user_data: &BTreeMap<u8, Sgpr>,
    resources: &mut Resources,
) -> BTreeMap<u8, Sgpr> {
    let offset = groups.is_none().then(|| scratch_offset(file, program)).flatten();
    let mut sgprs = BTreeMap::from_iter(offset.map(|sgpr| (sgpr, Sgpr::Word(0))));
    sgprs.extend(for_the_stack(file, abi, resources));
    sgprs.extend(from_user_data(abi, groups, user_data, resources));
    if abi.stage == Some(Stage::Pixel) {
        sgprs.extend(abi.user_sgprs.map(|after_the_users| (after_the_users, Sgpr::PrimMask)));
    }
    sgprs
}

/// Before gfx11, an SGPR after a shader's arguments holds its wave's offset into scratch. No
/// metadata says which, but the prologue adds it to the descriptor.
fn scratch_offset(shader: &Shader, program: &Program) -> Option<u8> {
    let has_one = !program.target().chip().has_architected_flat_scratch
        && shader.abi.scratch_size > Some(0)
        && shader.abi.stage != Some(Stage::Function);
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
fn for_the_stack(file: &Shader, abi: &Abi, resources: &mut Resources) -> BTreeMap<u8, Sgpr> {
    let (target, stated) = (file.target, &file.abi);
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
pub fn by_sgpr(
    reader: DataReader,
    map: &DataMap,
    place: &ValuePath,
) -> Result<BTreeMap<u8, Sgpr>, Error> {
    let count = u32::from(reader.context.target.chip().sgpr_count);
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
        let refused = |cause: String| Err(reader.context.source.error(&place, cause));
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

/// The SGPRs that PAL's user-data map fills from `entries`.
fn from_user_data(
    abi: &Abi,
    groups: Option<[u32; 3]>,
    entries: &BTreeMap<u8, Sgpr>,
    resources: &mut Resources,
) -> BTreeMap<u8, Sgpr> {
    let entry = |number: u32| entries.get(&u8::try_from(number).ok()?).copied();
    let mut sgprs = BTreeMap::new();
    for (&sgpr, &source) in &abi.user_data {
        match (source, groups) {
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
            (UserData::WorkgroupCounts, Some(groups)) => {
                let address = resources.add_table("the workgroup counts", &groups);
                let halves = [address as u32, (address >> 32) as u32];
                sgprs.extend((sgpr..).zip(halves.map(Sgpr::Word)));
            }
            (UserData::WorkgroupCount(axis), Some(groups)) => {
                sgprs.insert(sgpr, Sgpr::Word(groups[axis]));
            }
            _ => {}
        }
    }
    sgprs
}
