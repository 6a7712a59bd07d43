//! Inputs that are likely to show a mask bug.

use std::collections::BTreeMap;

use fastrand::Rng;
use quadwave_ir::{Datum, Demand, Function, Inputs, Place, Type};

use super::abi::Convention;
use super::holes::Mended;
use super::supply;
use crate::scenario::model::{Data, DataMap, Resource};

/// How many words of each buffer are filled.
const FILLED: u32 = 512;

/// One wave's inputs.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub coverage: u64,
    pub arguments: Vec<Argument>,
    pub resources: BTreeMap<String, Resource>,
    pub attributes: Vec<[[f32; 4]; 3]>,
    pub garbage_seed: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// The scalars of each lane.
    Values(Vec<Datum>),
    /// A descriptor or an address, and what each lane adds to that of the lane before.
    Handle(Data, u32),
}

pub(super) struct Generator<'a> {
    pub function: &'a Function,
    pub convention: Convention,
    pub inputs: Inputs,
    pub mended: &'a Mended,
    pub lanes: usize,
    /// The workgroup size that the code was compiled for, or else the largest.
    pub group_sizes: std::ops::RangeInclusive<usize>,
}

impl Generator<'_> {
    /// The same case for the same number.
    pub(super) fn case(&self, number: u64) -> Case {
        let (random, mut resources) = (&mut Rng::with_seed(number), BTreeMap::new());
        for (name, demand) in &self.mended.resources {
            resources
                .extend(self.resource(random, demand, DataMap::new()).map(|it| (name.clone(), it)));
        }
        let arguments = (0..self.function.parameters.len())
            .map(|it| self.argument(random, it, number % 16 == 15, &mut resources))
            .collect();
        let attribute = |_| [(); 3].map(|()| [(); 4].map(|()| random.i32(-16..32) as f32 / 16.0));
        let attributes = (0..self.inputs.attributes).map(attribute).collect();
        Case {
            coverage: self.coverage(random),
            arguments,
            resources,
            attributes,
            garbage_seed: number,
        }
    }

    fn coverage(&self, random: &mut Rng) -> u64 {
        let first = |count: usize| u64::MAX >> (64 - count);
        if self.convention == Convention::Kernel {
            let sizes = [
                *self.group_sizes.start(),
                *self.group_sizes.end(),
                random.usize(self.group_sizes.clone()),
            ];
            return first(sizes[random.usize(..3)]);
        }
        let quads =
            (0..16).fold(0, |mask, quad| mask | if random.bool() { 0xf << (4 * quad) } else { 0 });
        // Many bugs show only if every live lane agrees on something, so small masks are common.
        let quad = if random.bool() { 0 } else { 4 * random.usize(..self.lanes / 4) };
        let mask = match random.u8(..14) {
            0 => u64::MAX,
            1 | 8 | 9 => 1 << (quad + random.usize(..4)),
            10..13 => {
                1 << (quad + random.usize(..4)) | 1 << ((quad + random.usize(..8)) % self.lanes)
            }
            2 | 13 => random.u64(..16) << quad,
            3 => quads,
            4 => random.u64(..) & random.u64(..) & quads,
            5 => random.u64(..) & quads,
            _ => random.u64(..),
        } & first(self.lanes);
        if mask == 0 { 1 << random.usize(..self.lanes) } else { mask }
    }

    fn argument(
        &self,
        random: &mut Rng,
        number: usize,
        lanes_agree: bool,
        resources: &mut BTreeMap<String, Resource>,
    ) -> Argument {
        let (parameter, place) =
            (&self.function.parameters[number], Place { parameter: number, offsets: Vec::new() });
        let is_uniform =
            lanes_agree || parameter.has("inreg") || self.convention == Convention::Kernel;
        let demand = match (self.inputs.demands.get(&place), &parameter.value_type) {
            (None, Type::Pointer(space)) => Some(Demand::Pointer(*space)),
            (demand, _) => demand.cloned(),
        };
        if let Some(demand) = demand.as_ref().filter(|it| **it != Demand::Offset) {
            let spreads =
                !is_uniform && matches!(demand, Demand::Pointer(0..8)) && random.u8(..4) > 0;
            return Argument::Handle(
                self.handle(random, &place, demand, resources),
                if spreads { 64 } else { 0 },
            );
        }
        let mut lanes = vec![Datum::new(); self.lanes];
        for (leaf, _) in parameter.value_type.leaves() {
            for _ in 0..leaf.count() {
                let column = self.column(random, leaf.element(), demand.is_some(), is_uniform);
                lanes.iter_mut().zip(column).for_each(|(lane, bits)| lane.push(bits.into()));
            }
        }
        Argument::Values(lanes)
    }

    /// Makes the resource for a place, and those that it leads to.
    fn handle(
        &self,
        random: &mut Rng,
        place: &Place,
        demand: &Demand,
        resources: &mut BTreeMap<String, Resource>,
    ) -> Data {
        let mut handles = DataMap::new();
        for (inner, demand) in &self.inputs.demands {
            if let Some((&offset, path)) = inner.offsets.split_last()
                && (inner.parameter, path) == (place.parameter, &place.offsets[..])
                && *demand != Demand::Offset
                && offset.is_multiple_of(4)
                && offset < supply::BUFFER_BYTES - 32
                && handles
                    .last_key_value()
                    .is_none_or(|(&last, data)| last + 4 * length(data, resources) <= offset)
            {
                handles.insert(offset, self.handle(random, inner, demand, resources));
            }
        }
        let path: String = place.offsets.iter().map(|offset| format!("+{offset}")).collect();
        let name = format!("arg-{}{path}", self.function.parameters[place.parameter].name);
        let mut data = DataMap::new();
        let mut start = 0;
        for (offset, handle) in handles {
            data.extend(
                (start < offset)
                    .then(|| (start, Data::Words(vec![0; (offset - start) as usize / 4]))),
            );
            start = offset + 4 * length(&handle, resources);
            data.insert(offset, handle);
        }
        resources.extend(self.resource(random, demand, data).map(|it| (name.clone(), it)));
        supply::handle(demand, &name, place.parameter)
    }

    /// A table keeps the data that it is given. Anything else is filled at random.
    fn resource(&self, random: &mut Rng, demand: &Demand, table: DataMap) -> Option<Resource> {
        let mut resource = supply::empty_resource(demand)?;
        if let Resource::Buffer(buffer) = &mut resource {
            let holds_floats = random.u8(..8) < if self.inputs.loads_floats { 7 } else { 1 };
            let element =
                if holds_floats { Type::Float(quadwave_ir::Real::Float) } else { Type::Int(32) };
            let rows = (0..FILLED as usize / self.lanes)
                .flat_map(|_| self.column(random, &element, false, false));
            let words = Data::Words(rows.map(|it| it as u32).collect());
            buffer.data = if table.is_empty() { [(0, words)].into() } else { table };
        }
        Some(resource)
    }

    /// One scalar for each lane.
    fn column(
        &self,
        random: &mut Rng,
        element: &Type,
        is_offset: bool,
        is_uniform: bool,
    ) -> Vec<u128> {
        let (style, lanes) = (random.u8(..8), self.lanes);
        let pair = [(); 2].map(|()| self.scalar(random, element));
        let step = [1, 4, 16, 16, 16, 32][random.usize(..6)];
        let bits = |lane: usize| match style {
            _ if is_offset && is_uniform => step * u128::from(style % 3),
            _ if is_uniform => pair[0],
            0..6 if is_offset => step * lane as u128,
            0 => pair[0],
            1 | 2 => pair[usize::from(random.bool())],
            3 => pair[usize::from(random.u8(..12) == 0)],
            4 => element.real().map_or(lane as u128, |real| real.encode(lane as f64 / 8.0 - 1.0)),
            5 | 6 if element.real().is_none() && random.u8(..3) == 0 => random.u128(..),
            _ => self.scalar(random, element),
        };
        (0..lanes)
            .map(bits)
            .map(|bits| bits & u128::MAX.unbounded_shr(128 - element.bits()))
            .collect()
    }

    /// Often a constant that the function compares with, or a neighbour of one.
    fn scalar(&self, random: &mut Rng, element: &Type) -> u128 {
        let (kind, nudge) = (random.u8(..32), [-1, 0, 0, 1][random.usize(..4)]);
        if let Some(real) = element.real() {
            let known = random.choice(&self.inputs.floats).filter(|_| kind < 12);
            return real.encode(match (known, kind) {
                (Some(&bits), _) => f64::from_bits(bits) + f64::from(nudge) / 4.0,
                (_, 12) => [f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0][random.usize(..4)],
                (_, 13..20) => random.i32(-8..=16).into(),
                _ => f64::from(random.i32(-48..=80)) / 32.0,
            });
        }
        match (random.choice(&self.inputs.integers).filter(|_| kind < 14), kind) {
            (Some(&known), _) => known.wrapping_add(nudge.into()) as u128,
            (_, 14 | 15) => random.u128(..),
            (_, 16) => random.i128(-4..0) as u128,
            (_, 17..22) => random.u128(..64),
            _ => random.u128(..6),
        }
    }
}

/// In words.
fn length(handle: &Data, resources: &BTreeMap<String, Resource>) -> u32 {
    match handle {
        Data::Descriptor(name) if matches!(resources.get(name), Some(Resource::Image(_))) => 8,
        Data::Descriptor(_) => 4,
        Data::Address(_) => 2,
        _ => 1,
    }
}
