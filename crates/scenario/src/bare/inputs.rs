//! Gives each input that the code uses a value or a resource.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_isa::ImageKind as Dimension;

use super::input_source::InputSource;
use super::uses::summary::{Use, Uses};
use crate::fields::Extent;
use crate::model::{Buffer, Data, DataMap, Image, Resource, Sampler};
use crate::names::{AddressMode, Filter, Format, ImageKind};

const BUFFER_BYTES: u64 = 1 << 18;

/// The size of a buffer whose `num_records` the code reads, most likely to loop over it.
const MEASURED_BUFFER_BYTES: u64 = 512;

/// The value of an integer input: small enough for a loop count, and aligned for a byte offset.
pub(super) const INTEGER: u32 = 4;
pub(super) const FLOAT: f32 = 0.75;

/// Makes data for inputs, and collects the resources that the data refers to.
pub(super) struct InputBuilder<'a> {
    pub uses: &'a Uses,
    pub resources: BTreeMap<String, Resource>,
}

impl InputBuilder<'_> {
    /// The data of the words behind `pointer` or, with `None`, of the SGPRs, by word index.
    pub(super) fn words_behind(&mut self, pointer: Option<&InputSource>) -> DataMap {
        let limit = if pointer.is_some() { (BUFFER_BYTES / 4) as u32 } else { 102 };
        self.words_within(pointer, 0..limit)
    }

    /// As [`words_behind`](Self::words_behind), but only the entries that lie wholly within a range
    /// of words.
    pub(super) fn words_within(
        &mut self,
        pointer: Option<&InputSource>,
        range: Range<u32>,
    ) -> DataMap {
        let inputs =
            self.uses.inputs.iter().filter(|(source, _)| source.pointer.as_deref() == pointer);
        let (mut map, mut free) = (DataMap::new(), range.start);
        for (source, &used_as) in inputs {
            let words = match used_as {
                Use::Pointer => 2,
                Use::Buffer { .. } | Use::Sampler => 4,
                Use::Image { .. } => 8,
                _ => 1,
            };
            if source.index >= free && source.index.saturating_add(words) <= range.end {
                map.insert(source.index, self.data(source, used_as));
                free = source.index + words;
            }
        }
        map
    }

    pub(super) fn data(&mut self, source: &InputSource, used_as: Use) -> Data {
        match used_as {
            Use::Integer => Data::Words(vec![INTEGER]),
            Use::Index => Data::Words(vec![0]),
            Use::Float => Data::Floats(vec![FLOAT]),
            Use::PrimMask if source.pointer.is_none() => Data::PrimMask,
            Use::PrimMask => Data::Words(vec![0]),
            Use::HalfPointer => Data::Address32(self.buffer(source, BUFFER_BYTES, None)),
            Use::Pointer => Data::Address(self.buffer(source, BUFFER_BYTES, None)),
            Use::Buffer { is_indexed } => {
                let records = InputSource { index: source.index + 2, ..source.clone() };
                let is_measured = self.uses.counts.contains(&records);
                let size = if is_measured { MEASURED_BUFFER_BYTES } else { BUFFER_BYTES };
                Data::Descriptor(self.buffer(source, size, is_indexed.then_some(16)))
            }
            Use::Sampler => {
                let (filter, address) = (Some(Filter::Linear), Some(AddressMode::Repeat));
                let sampler = Sampler { filter, mip_filter: filter, address, ..Sampler::default() };
                Data::Descriptor(self.add("sampler", Resource::Sampler(sampler)))
            }
            Use::Image { dimension, holds_integers } => Data::Descriptor(
                self.add("image", Resource::Image(image(dimension, holds_integers))),
            ),
        }
    }

    fn buffer(&mut self, pointer: &InputSource, size: u64, stride: Option<u32>) -> String {
        let data: DataMap = self
            .words_within(Some(pointer), 0..(size / 4) as u32)
            .into_iter()
            .map(|(word, data)| (4 * word, data))
            .collect();
        let kind = if data.is_empty() { "buffer" } else { "table" };
        self.add(
            kind,
            Resource::Buffer(Buffer {
                address: None,
                size: Some(size),
                stride,
                format: None,
                data,
            }),
        )
    }

    fn add(&mut self, kind: &str, resource: Resource) -> String {
        let name = format!(
            "{kind}{}",
            self.resources.keys().filter(|name| name.starts_with(kind)).count()
        );
        self.resources.insert(name.clone(), resource);
        name
    }
}

/// An image of eight texels a side, filled with varied values.
pub fn image(dimension: Dimension, holds_integers: bool) -> Image {
    let (kind, size, layers) = match dimension {
        Dimension::D1 => (ImageKind::D1, [8, 1, 1], 1),
        Dimension::D1Array => (ImageKind::D1Array, [8, 1, 1], 4),
        Dimension::D2 | Dimension::D2Msaa => (ImageKind::D2, [8, 8, 1], 1),
        Dimension::D2Array | Dimension::D2MsaaArray => (ImageKind::D2Array, [8, 8, 1], 4),
        Dimension::D3 => (ImageKind::D3, [8, 8, 8], 1),
        Dimension::Cube => (ImageKind::Cube, [8, 8, 1], 6),
    };
    let (samples, levels) = if dimension.is_multisampled() { (4, 1) } else { (1, 4) };
    let level_texels =
        |level: u32| size.iter().map(|side: &u32| (side >> level).max(1)).product::<u32>();
    let count = (0..levels).map(level_texels).sum::<u32>() * layers * samples;
    Image {
        kind: Some(kind),
        format: Some(if holds_integers { Format::R32Uint } else { Format::Rgba8Unorm }),
        size: Some(Extent(size)),
        layers: (layers > 1).then_some(layers),
        levels: Some(levels),
        samples: (samples > 1).then_some(samples),
        data: [(0, Data::Ramp { step: 0x2b47_1d65, count })].into(),
        ..Image::default()
    }
}
