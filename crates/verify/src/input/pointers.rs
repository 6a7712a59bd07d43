//! Creates the resources and objects that an input's pointers and descriptors lead to.

use std::collections::BTreeMap;

use quadwave_ir::{FloatFormat, Function, InputPath, InputUse, Inputs, Type};
use quadwave_memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use quadwave_scenario::model::{Data, DataMap, Resource};
use quadwave_scenario::prepare::data::words_of;

use super::bindings;
use super::test_input::TestInput;
use super::values::Values;

/// How many bytes are filled in an LDS object, and in a stack object.
const FILLED_LDS: u32 = 4096;
const FILLED_STACK: u32 = 128;

/// The bytes before the pointer in a buffer that is given its own address.
const BEFORE: u32 = 1024;

/// A test input under construction.
pub(super) struct InputBuilder<'a> {
    pub function: &'a Function,
    pub inputs: &'a Inputs,
    pub values: Values<'a>,
    pub input: TestInput,
    /// How many bytes at the start of each buffer are filled.
    pub filled: u32,
    /// Buffers lie far apart and across multiples of 4 GiB, and their pointers are no more aligned
    /// than the IR says.
    pub scatters: bool,
    /// The addresses of a function that a pointer may call, and of one that it may chain to.
    pub callees: [Option<u64>; 2],
    /// How many LDS objects and stack objects have been allocated.
    pub lds_objects: usize,
    pub stack_objects: usize,
}

impl InputBuilder<'_> {
    /// Creates the resource for the input at `place`, and for each descriptor or pointer that the
    /// function loads from it. Returns the handle to pass.
    pub(super) fn handle(&mut self, place: &InputPath, input_use: &InputUse) -> Data {
        let size =
            if *input_use == InputUse::Pointer(3) { FILLED_LDS } else { bindings::BUFFER_BYTES };
        let table = self.table(place, size);
        match *input_use {
            InputUse::Pointer(3) => return Data::Words(vec![self.lds_object(Some(place), table)]),
            InputUse::Pointer(5) if let Some(address) = self.stack_object(place) => {
                return Data::Words(vec![address]);
            }
            InputUse::Callee { is_chained } => {
                return pointer(self.callees[usize::from(is_chained)].unwrap_or(0));
            }
            _ => {}
        }
        let path: String = place.offsets.iter().map(|offset| format!("+{offset}")).collect();
        let name = format!("arg-{}{path}", self.function.parameters[place.parameter].name);
        let is_table = !table.is_empty();
        let mut resource = self.resource(Some(place), input_use, table);
        let mut handle = bindings::handle(input_use, &name);
        if let (Some(Resource::Buffer(buffer)), InputUse::Pointer(0 | 1 | 4), true) =
            (&mut resource, input_use, self.scatters)
        {
            let (start, skew) = self.address(place, is_table);
            buffer.address = Some(start - u64::from(BEFORE));
            buffer.size = buffer.size.map(|size| size + u64::from(2 * BEFORE));
            buffer.data = std::mem::take(&mut buffer.data)
                .into_iter()
                .map(|(offset, data)| (BEFORE + (skew & !3) + offset, data))
                .collect();
            buffer.data.insert(BEFORE - 256, self.contents(Some(place), 256));
            handle = pointer(start + u64::from(skew));
        }
        self.input.resources.extend(resource.map(|resource| (name, resource)));
        handle
    }

    /// Whether the function loads descriptors or pointers through the input at `place`.
    pub(super) fn is_table(&self, place: &InputPath) -> bool {
        self.inputs.uses.iter().any(|(inner, input_use)| {
            inner.parameter == place.parameter && inner != place && *input_use != InputUse::Offset
        })
    }

    /// The handles that the function loads through the input at `place`, which has `size` bytes.
    fn table(&mut self, place: &InputPath, size: u32) -> DataMap {
        let (mut table, mut end) = (DataMap::new(), 0);
        for (inner, input_use) in &self.inputs.uses {
            if let Some((&offset, path)) = inner.offsets.split_last()
                && (inner.parameter, path) == (place.parameter, &place.offsets[..])
                && *input_use != InputUse::Offset
                && offset.is_multiple_of(4)
                && (end..size - 32).contains(&offset)
            {
                let handle = self.handle(inner, input_use);
                table.extend(
                    (end < offset)
                        .then(|| (end, Data::Words(vec![0; (offset - end) as usize / 4]))),
                );
                end = offset + 4 * length(&handle, &self.input.resources);
                table.insert(offset, handle);
            }
        }
        table
    }

    /// An address for the next buffer that has all the alignment that the IR may ask for, and how far
    /// past it the pointer lies.
    fn address(&mut self, place: &InputPath, is_table: bool) -> (u64, u32) {
        let (random, inputs) = (&mut self.values.random, self.inputs);
        let stated = self.function.parameters[place.parameter].attributes.alignment.unwrap_or(1);
        let alignment = inputs.memory.alignment.max(stated).clamp(16, 1 << 16);
        let boundary = (random.u64(..6) << 12 | (2 * self.input.resources.len() as u64 + 5)) << 32;
        let distance = if random.u8(..3) > 0 {
            alignment << random.u32(..5)
        } else {
            random.u64(1..1 << 15) << 16
        };
        let claimed = inputs
            .pointees
            .get(place)
            .filter(|_| !is_table)
            .map_or(16, |pointee| pointee.alignment.max(stated));
        let claimed = if alignment > 16 { 16 } else { claimed.clamp(1, 16) as u32 };
        (boundary - distance, claimed * random.u32(..16 / claimed))
    }

    /// A flat pointer to a new object in LDS, or to the one on the caller's stack if that is still free.
    pub(super) fn local_pointer(&mut self, place: &InputPath, is_private: bool) -> Option<Data> {
        if !is_private {
            let table = self.table(place, FILLED_LDS);
            return Some(pointer(SHARED_APERTURE + u64::from(self.lds_object(Some(place), table))));
        }
        let address = bindings::stack_objects(self.function).last()?.start;
        (!self.input.stack.contains_key(&address)).then(|| {
            self.fill_stack(place, address);
            pointer(PRIVATE_APERTURE + u64::from(address))
        })
    }

    /// Fills an object in LDS, and returns its address.
    pub(super) fn lds_object(&mut self, place: Option<&InputPath>, table: DataMap) -> u32 {
        let address = bindings::lds_address(self.lds_objects);
        self.lds_objects += 1;
        if self.input.lds.contains_key(&address) {
            self.input.has_odd_pointers = true;
        } else {
            let data = if table.is_empty() {
                [(0, self.contents(place, FILLED_LDS))].into()
            } else {
                table
            };
            self.input.lds.extend(data.into_iter().map(|(offset, data)| (address + offset, data)));
        }
        address
    }

    /// Fills an object on the caller's stack and returns its address. `None` for an entry point,
    /// which has no caller.
    fn stack_object(&mut self, place: &InputPath) -> Option<u32> {
        let number =
            self.stack_objects.checked_rem(bindings::pointers_to(self.function, 5).min(16))?;
        let address = bindings::stack_objects(self.function)[number].start;
        self.stack_objects += 1;
        self.fill_stack(place, address);
        Some(address)
    }

    fn fill_stack(&mut self, place: &InputPath, address: u32) {
        let element = Some(self.element(Some(place)))
            .filter(|element| element.bits() == 32)
            .unwrap_or(Type::Int(32));
        for (position, offset) in (address..address + FILLED_STACK).step_by(4).enumerate() {
            let column = self.values.column(&element, position, false);
            self.input.stack.insert(offset, column.into_iter().map(|bits| bits as u32).collect());
        }
    }

    /// Creates a resource. A buffer holds `table` if that has any handles, and otherwise random data.
    pub(super) fn resource(
        &mut self,
        place: Option<&InputPath>,
        input_use: &InputUse,
        table: DataMap,
    ) -> Option<Resource> {
        let mut resource = bindings::empty_resource(input_use)?;
        if let Resource::Buffer(buffer) = &mut resource {
            buffer.data = if table.is_empty() {
                [(0, self.contents(place, self.filled))].into()
            } else {
                table
            };
        }
        Some(resource)
    }

    /// Chooses what one object holds. It is mostly a type that the function loads from it.
    fn element(&mut self, place: Option<&InputPath>) -> Type {
        let own = place
            .and_then(|place| self.inputs.pointees.get(place))
            .filter(|pointee| !pointee.elements.is_empty());
        let random = &mut self.values.random;
        // Unoptimised code loads its pointers from the stack, and their halves are large numbers.
        let is_wanted =
            |element: &&Type| own.is_some() || !self.values.is_tame || !element.is_pointer();
        let elements = &own.unwrap_or(&self.inputs.memory).elements;
        let loaded = random.choice(Vec::from_iter(elements.iter().filter(is_wanted)));
        let other =
            if random.u8(..8) == 0 { Type::Float(FloatFormat::Float) } else { Type::Int(32) };
        loaded
            .filter(|element| {
                element.bits().is_multiple_of(8)
                    && element.bits().is_power_of_two()
                    && random.u8(..16) > 0
            })
            .cloned()
            .unwrap_or(other)
    }

    /// Random contents of `size` bytes. Values that a load's metadata excludes are avoided in seven
    /// inputs out of eight.
    pub(super) fn contents(&mut self, place: Option<&InputPath>, size: u32) -> Data {
        let restricted = place.and_then(|place| self.inputs.restricted_loads.get(place));
        let restricted =
            restricted.filter(|(loaded, _)| loaded.bits() > 0 && self.values.random.u8(..8) > 0);
        let element =
            restricted.map_or_else(|| self.element(place), |(loaded, _)| loaded.element().clone());
        let (stride, mut bytes) = (element.size() as usize, Vec::new());
        for position in place.map_or(0, |place| place.parameter).. {
            let mut column = self.values.column(&element, position, false);
            restricted
                .iter()
                .for_each(|(_, attributes)| self.values.conform(&element, attributes, &mut column));
            column.iter().for_each(|bits| bytes.extend_from_slice(&bits.to_le_bytes()[..stride]));
            if bytes.len() >= size as usize {
                break;
            }
        }
        Data::Words(words_of(&bytes[..size as usize]))
    }
}

fn pointer(address: u64) -> Data {
    Data::Words(vec![address as u32, (address >> 32) as u32])
}

/// The length of a handle in words.
fn length(handle: &Data, resources: &BTreeMap<String, Resource>) -> u32 {
    match handle {
        Data::Descriptor(name) if matches!(resources.get(name), Some(Resource::Image(_))) => 8,
        Data::Descriptor(_) => 4,
        Data::Address(_) => 2,
        Data::Words(words) => words.len() as u32,
        _ => 1,
    }
}
