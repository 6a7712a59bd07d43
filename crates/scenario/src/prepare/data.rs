//! The bytes that a scenario's data stands for.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_isa::{Chip, Target};
use quadwave_memory::Contents;
use quadwave_report::{Error, files};

use super::layout::Resources;
use crate::limits;
use crate::model::{Data, DataMap, Resource};
use crate::outline::ValuePath;
use crate::scenario::Scenario;
use crate::text::ScenarioText;

/// What is needed to interpret data, before any resource has an address.
#[derive(Clone, Copy)]
pub struct DataContext<'a> {
    /// Locates errors, and resolves the paths of files.
    pub source: &'a ScenarioText,
    /// The resources that data may name.
    pub stated: &'a BTreeMap<String, Resource>,
    /// Decides the layout of descriptors, and how many registers and lanes there are.
    pub target: Target,
}

impl<'a> DataContext<'a> {
    pub(crate) fn of(scenario: &'a Scenario) -> Self {
        Self {
            source: &scenario.source,
            stated: &scenario.model.resources,
            target: scenario.shader.target,
        }
    }
}

/// Turns data into bytes, or gives an error at the right line.
#[derive(Clone, Copy)]
pub struct DataReader<'a> {
    /// Where the data comes from.
    pub context: DataContext<'a>,
    /// Its layout, for addresses and descriptors.
    pub resources: &'a Resources,
}

impl<'a> DataReader<'a> {
    pub(crate) fn of(scenario: &'a Scenario, resources: &'a Resources) -> Self {
        Self { context: DataContext::of(scenario), resources }
    }

    /// The bytes of the data at `place`.
    pub fn contents(self, data: &Data, place: &ValuePath) -> Result<Contents, Error> {
        let source = self.context.source;
        let refused = |cause: String| source.error(place, cause);
        let find = |name| self.resources.find(name).map_err(refused);
        let address = |name| {
            find(name)?
                .address
                .ok_or_else(|| refused(format!("the sampler `{name}` has no address")))
        };
        Ok(match data {
            Data::Words(words) => Contents::of_words(words),
            Data::Floats(floats) => Contents::of_words(bytemuck::cast_slice(floats)),
            &Data::Ramp { step, count } => Contents::Ramp { step, count },
            Data::File(file) => {
                let file = source.resolve(file);
                let bytes = files::read(&file, limits::MEMORY_BYTES);
                bytes.map_err(|error| refused(files::unreadable(&file, error)))?.into()
            }
            Data::Descriptor(name) => Contents::of_words(&find(name)?.descriptor),
            Data::Address(name) => address(name)?.to_le_bytes().to_vec().into(),
            Data::Address32(name) => Contents::of_words(&[address(name)? as u32]),
            Data::PrimMask => return Err(refused("only an SGPR can hold `PrimMask`".into())),
        })
    }

    /// The data as at most `most` words. `room` explains that limit in the error for more.
    pub fn words(
        self,
        data: &Data,
        place: &ValuePath,
        most: usize,
        room: &str,
    ) -> Result<Vec<u32>, Error> {
        let count = length(self.context, data, place)?.div_ceil(4);
        if count > most as u64 {
            let cause = format!("{count} words do not fit: {room}");
            return Err(self.context.source.error(place, cause));
        }
        Ok(words_of(&self.contents(data, place)?.to_bytes()))
    }

    /// The words of a VGPR's lanes, for each entry of a map.
    pub(crate) fn vgprs(
        self,
        map: &DataMap,
        place: &ValuePath,
    ) -> Result<Vec<(u8, Vec<u32>)>, Error> {
        let lanes = self.context.target.wave_size.lanes();
        let entry = |(&number, data)| {
            let place = place.number(number);
            let past_the_end = |_| self.context.source.error(&place, "the last VGPR is v255");
            let vgpr = u8::try_from(number).map_err(past_the_end)?;
            Ok((vgpr, self.words(data, &place, lanes, &format!("a VGPR has {lanes} lanes"))?))
        };
        map.iter().map(entry).collect()
    }

    /// The words of the lanes, for each entry of a map by byte offset into `size` bytes of scratch.
    pub(crate) fn scratch(
        self,
        map: &DataMap,
        place: &ValuePath,
        size: u32,
    ) -> Result<Vec<(u32, Vec<u32>)>, Error> {
        let lanes = self.context.target.wave_size.lanes();
        let room = format!("a word of scratch has {lanes} lanes");
        let entry = |(&offset, data): (&u32, _)| {
            let place = place.number(offset);
            if !offset.is_multiple_of(4) || offset >= size {
                let cause =
                    format!("this must be a multiple of 4 below the {size} bytes of scratch");
                return Err(self.context.source.error(&place, cause));
            }
            Ok((offset, self.words(data, &place, lanes, &room)?))
        };
        map.iter().map(entry).collect()
    }

    /// The offset and bytes of each entry of a map, which must fit in `size` bytes.
    pub fn pieces(
        self,
        map: &DataMap,
        place: &ValuePath,
        size: u64,
    ) -> Result<Vec<(u64, Contents)>, Error> {
        let mut pieces = Vec::new();
        for ((&offset, data), range) in map.iter().zip(extents(self.context, map, place)?) {
            let place = place.number(offset);
            let too_long = |end| {
                let cause = format!("the data ends at byte {end}, but there are only {size}");
                self.context.source.error(&place, cause)
            };
            if range.end > size {
                return Err(too_long(range.end));
            }
            let contents = self.contents(data, &place)?;
            // The length of a pipe is known only after it is read.
            if range.start + contents.size() > size {
                return Err(too_long(range.start + contents.size()));
            }
            pieces.push((range.start, contents));
        }
        Ok(pieces)
    }
}

/// The bytes of a map that names no resource, up to the end of its data. There may be `most`.
pub fn plain_bytes(
    source: &ScenarioText,
    map: &DataMap,
    place: &ValuePath,
    most: u64,
) -> Result<Vec<u8>, Error> {
    let target = Target::new(Chip::DEFAULT, Chip::DEFAULT.default_wave_size());
    let context = DataContext { source, stated: &BTreeMap::new(), target };
    let (reader, mut bytes) =
        (DataReader { context, resources: &Resources::new(None, 0) }, Vec::new());
    for (offset, contents) in reader.pieces(map, place, most)? {
        bytes.resize(offset as usize, 0);
        bytes.extend_from_slice(&contents.to_bytes());
    }
    Ok(bytes)
}

/// Little-endian words. The last is padded with zeros.
pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    let mut words = vec![0; bytes.len().div_ceil(4)];
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    words
}

/// The bytes that each entry of a map by byte offset takes up.
pub(super) fn extents(
    context: DataContext,
    map: &DataMap,
    place: &ValuePath,
) -> Result<Vec<Range<u64>>, Error> {
    let mut extents: Vec<Range<u64>> = Vec::new();
    for (&offset, data) in map {
        let (place, start) = (place.number(offset), u64::from(offset));
        if let Some(Range { start, end }) = extents.last().filter(|earlier| earlier.end > start) {
            let cause = format!("this overlaps the data at byte {start}, which ends at {end}");
            return Err(context.source.error(&place, cause));
        }
        extents.push(start..start + length(context, data, &place)?);
    }
    Ok(extents)
}

/// The length of data in bytes, which is known before any resource has an address.
fn length(context: DataContext, data: &Data, place: &ValuePath) -> Result<u64, Error> {
    let words = match data {
        Data::Words(words) => words.len() as u64,
        Data::Floats(floats) => floats.len() as u64,
        Data::Ramp { count, .. } => u64::from(*count),
        Data::File(file) => {
            let file = context.source.resolve(file);
            let unreadable = |error| context.source.error(place, files::unreadable(&file, error));
            return Ok(std::fs::metadata(&file).map_err(unreadable)?.len());
        }
        Data::Descriptor(name) => match context.stated.get(name) {
            Some(Resource::Image(_)) => 8,
            _ => 4,
        },
        Data::Address(_) => 2,
        Data::Address32(_) | Data::PrimMask => 1,
    };
    Ok(4 * words)
}
