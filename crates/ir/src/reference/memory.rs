//! Loads, stores and atomics through pointers, and the parts of them that the buffer and image
//! intrinsics share.

use smallvec::{ToSmallVec, smallvec};

use super::lane_mask::{has, lanes};
use super::objects::{Address, Owner, Space};
use super::outcome::{ExecResult, Halt, UNMAPPED};
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::storage::LaneStore;
use super::{arithmetic, fat_pointer, plain, pointer};
use crate::bits::ones;
use crate::module::{Operand, Value};
use crate::outside::Outside;
use crate::scalar::{LaneValue, Scalar, Tolerance, regroup};
use crate::types::Type;

const STORE_TO_CONSTANT: &str = "a lane stores to a `constant` variable";

/// The most bytes of an `alloca` whose size is not a constant.
const MAX_DYNAMIC_ALLOCA: u64 = 4096;

/// Flat addresses below this are taken for null with an offset.
const NULL_PAGE: u64 = 1 << 20;

/// The atomics whose order does not change what they leave in memory.
const COMMUTATIVE: [&str; 11] =
    ["add", "sub", "and", "or", "xor", "min", "max", "smin", "smax", "umin", "umax"];

/// The byte offset and size of each element. A vector whose elements are not whole bytes is stored
/// as one integer.
fn pieces(leaf: &Type) -> impl Iterator<Item = (u64, usize)> {
    let (count, size) = match (leaf.bits().is_multiple_of(8), leaf.stored_size() as usize) {
        (true, _) => (leaf.count(), leaf.bits() as usize / 8),
        (false, bytes @ ..=16) => (1, bytes),
        (false, bytes) => (bytes, 1),
    };
    (0..count).map(move |index| ((index * size) as u64, size))
}

/// One lane's part of an atomic instruction.
pub(super) struct AtomicUpdate {
    pub lane: usize,
    pub place: Address,
    pub data: LaneValue,
    /// The value that a compare-and-swap expects.
    pub expected: Option<Scalar>,
}

impl WaveState<'_> {
    pub(super) fn memory_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let instruction = step.instruction;
        Some(match &instruction.opcode[..] {
            _ if instruction.atomic_intrinsic().is_some() => self.atomic(step),
            "lifetime.start" | "lifetime.end" => {
                self.mark_lifetime(step);
                Ok(WaveValue::new())
            }
            _ if instruction.is_intrinsic => return None,
            "getelementptr"
                if instruction.has("inbounds")
                    && instruction.operands[0].value_type != Type::FatPointer =>
            {
                self.offset_in_bounds(step)
            }
            "alloca" => self.alloca(step),
            "load" => self.load(step),
            "store" => self.store(step).map(|()| WaveValue::new()),
            "atomicrmw" | "cmpxchg" => self.atomic(step),
            _ => return None,
        })
    }

    fn alloca(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let instruction = step.instruction;
        let is_static = instruction.operands.iter().all(|count| count.constant().is_some());
        // Every lane gets as much as the one that asks for most.
        let count = match instruction.operands.is_empty() {
            true => Some(1),
            false => lanes(step.active)
                .try_fold(0, |most: u128, lane| Some(most.max(step.scalar(0, lane).exact()?))),
        };
        let size = count
            .and_then(|count| instruction.explicit_type.size().checked_mul(count.try_into().ok()?));
        let size = size.filter(|&size| is_static || size <= MAX_DYNAMIC_ALLOCA);
        let start = size.and_then(|size| self.storage.allocate_slot(size, self.calls.len()));
        let start = start.ok_or_else(|| {
            if is_static { step.unsupported() } else { step.undefined("the stack overflows") }
        })?;
        let objects = &mut self.storage.objects;
        if let Some(slot) =
            objects.holding_mut(Space::Scratch(0).at(start)).filter(|_| instruction.has("lifetime"))
        {
            slot.dead_lanes = u64::MAX;
        }
        self.per_lane(step.lanes, |_| Ok(smallvec![Scalar::hidden(start)]))
    }

    /// Runs `lifetime.start` or `lifetime.end`. Both leave the stack slot's contents undefined.
    fn mark_lifetime(&mut self, step: &Step) {
        let Some(operand) = step.instruction.operands.last() else { return };
        for lane in lanes(step.active) {
            let slot = pointer::place(
                &operand.value_type,
                step.scalar(step.operands.len() - 1, lane),
                lane,
            );
            let slot = slot.and_then(|place| self.storage.objects.holding_mut(place));
            let Some(slot) = slot.filter(|slot| matches!(slot.owner, Owner::Frame(_))) else {
                continue;
            };
            slot.dead_lanes = slot.dead_lanes & !(1 << lane)
                | u64::from(step.instruction.calls("lifetime.end")) << lane;
            let bytes = slot.bytes.clone();
            self.storage.forget(Space::Scratch(lane), bytes);
        }
    }

    /// Runs `getelementptr inbounds`, which is poison outside its object. Only allocas and globals
    /// are checked, since the IR does not fix the size of other objects.
    fn offset_in_bounds(&self, step: &Step) -> ExecResult<WaveValue> {
        let pointer_type = step.instruction.operands[0].value_type.element();
        self.per_lane(step.lanes, |lane| {
            let operands = Vec::from_iter((0..step.operands.len()).map(|at| step.datum(at, lane)));
            let mut results = plain::compute(step.instruction, &operands)?;
            for result in results.iter_mut().filter(|result| result.tolerance == Tolerance::Hidden)
            {
                let place = pointer::place(pointer_type, *result, lane);
                if place.and_then(|place| self.storage.objects.holding(place, 0)).is_none() {
                    *result = Scalar::UNDEFINED;
                }
            }
            Ok(results)
        })
    }

    /// The address of the global `name`, which is allocated and initialised on first use.
    pub(super) fn address_of(&mut self, name: &str, user: &Operand) -> ExecResult<Scalar> {
        let global = match self.reference.module.globals.get(name) {
            Some(Ok(global)) => global,
            Some(Err(fault)) => {
                return Err(Halt::Unsupported(fault.span.clone(), fault.message.clone()));
            }
            None if self.reference.module.callee(name).is_some() => {
                let (objects, owner) =
                    (&mut self.storage.objects, Owner::Function(name.to_owned()));
                let address = objects
                    .address_of(&owner)
                    .or_else(|| objects.allocate(Space::Global, 0, owner));
                return Ok(address.map_or(Scalar::UNDEFINED, Scalar::hidden));
            }
            None => return Ok(Scalar::UNDEFINED),
        };
        // All variables in dynamic LDS have one address.
        let owner =
            Owner::Variable(if global.is_dynamic_lds() { String::new() } else { name.to_owned() });
        if let Some(address) = self.storage.objects.address_of(&owner) {
            return Ok(Scalar::hidden(address));
        }
        // Address space 3 is LDS. 0 (flat), 1 (global) and 4 (constant) are all in global memory.
        let (space, size) =
            (if global.space == 3 { Space::Lds } else { Space::Global }, global.size());
        if space == Space::Lds && self.calls.first().is_some_and(|function| function.is_called()) {
            self.note_possible_ub(
                &user.span,
                "only a kernel gives a function's LDS variables their addresses",
            );
        }
        let refusal = || {
            Halt::Unsupported(
                user.span.clone(),
                format!("`@{name}` is too large, or lies in an unsupported address space"),
            )
        };
        let address = self
            .storage
            .objects
            .allocate(space, size, owner)
            .filter(|_| matches!(global.space, 0 | 1 | 3 | 4))
            .ok_or_else(refusal)?;
        if self.launch.outside.variables.contains(name) {
            for offset in (0..size).step_by(4) {
                self.storage.put(
                    space.at(address + offset),
                    4,
                    Outside::word(offset as u32).into(),
                );
            }
        }
        if let Some(initial) = global
            .initial
            .as_ref()
            .filter(|initial| !matches!(initial.value, Value::Splat(Scalar::UNDEFINED)))
        {
            for (offset, size, scalar) in
                Self::pieces_to_store(&global.value_type, &self.constant(initial)?)
            {
                self.storage.put(space.at(address + offset), size, scalar);
            }
        }
        Ok(Scalar::hidden(address))
    }

    /// The address in a lane's pointer operand, if a value of `value_type` may be accessed there.
    fn place(
        &self,
        step: &Step,
        operand: usize,
        lane: usize,
        value_type: &Type,
    ) -> ExecResult<Address> {
        let place = self.locate(step, operand, lane, value_type.stored_size())?;
        let alignment = step
            .instruction
            .indices
            .first()
            .map_or(value_type.alignment(), |&bytes| bytes as u64)
            .clamp(1, 16);
        if place.offset.is_multiple_of(alignment) {
            Ok(place)
        } else {
            Err(step.undefined("an address is not aligned"))
        }
    }

    /// The address in a lane's pointer operand, if `size` bytes there are inside one object.
    pub(super) fn locate(
        &self,
        step: &Step,
        operand: usize,
        lane: usize,
        size: u64,
    ) -> ExecResult<Address> {
        let (pointer_type, pointer) =
            (&step.instruction.operands[operand].value_type, step.scalar(operand, lane));
        let place = match pointer_type {
            Type::FatPointer => {
                fat_pointer::place(self.launch.chip, step.datum(operand, lane), size, lane)
            }
            Type::Pointer(0 | 1 | 3..=6) => pointer::place(pointer_type, pointer, lane),
            _ => return Err(step.unsupported()),
        };
        let place = place.ok_or_else(|| step.undefined(UNMAPPED))?;
        if self.storage.is_valid(place, size as usize) {
            return Ok(place);
        }
        let could_be_mapped = place.space == Space::Global
            && pointer.tolerance == Tolerance::None
            && (matches!(pointer_type, Type::Pointer(1 | 4))
                || *pointer_type == Type::Pointer(0) && place.offset >= NULL_PAGE);
        let unmapped = self.storage.unmapped.as_ref().filter(|_| could_be_mapped);
        unmapped
            .ok_or_else(|| step.undefined(UNMAPPED))?
            .borrow_mut()
            .push(place.offset..place.offset + size);
        Ok(place)
    }

    /// Runs a load. Helper lanes may execute it too, so in a shader that uses WQM their addresses
    /// must also be valid.
    fn load(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let (value_type, mut lane_values) =
            (&step.instruction.explicit_type, vec![LaneValue::new(); self.launch.lanes]);
        // LLVM assumes that every load through a 32-bit constant pointer is uniform
        // (`isUniformMMO`).
        let mut pointers = lanes(step.lanes & self.live).map(|lane| step.scalar(0, lane));
        if step.instruction.operands[0].value_type == Type::Pointer(6)
            && pointers.next().is_some_and(|first| pointers.any(|pointer| pointer != first))
        {
            return Err(
                step.undefined("a load through a 32-bit constant pointer differs between lanes")
            );
        }
        let is_constant = matches!(step.instruction.operands[0].value_type, Type::Pointer(4 | 6));
        let was_invariant = self.storage.aliasing.is_invariant;
        self.storage.aliasing.is_invariant |= is_constant;
        for lane in lanes(step.lanes) {
            let place = match self.place(step, 0, lane, value_type) {
                Err(Halt::Undefined(..))
                    if !has(self.live, lane)
                        && !self.uses_whole_quads
                        && step.lanes == step.active =>
                {
                    continue;
                }
                place => place?,
            };
            let reader = Some((lane, has(self.live & step.active, lane)))
                .filter(|_| !step.instruction.has("atomic"));
            lane_values[lane] = self.read(value_type, |offset, _| Some(place.plus(offset)), reader);
        }
        self.storage.aliasing.is_invariant = was_invariant;
        Ok(lane_values)
    }

    /// Reads one lane's value. `locate` maps each element's offset and size to its address; an
    /// element with none reads as zero. `lane` is as for `Storage::load`.
    pub(super) fn read(
        &mut self,
        value_type: &Type,
        locate: impl Fn(u64, usize) -> Option<Address>,
        lane: Option<(usize, bool)>,
    ) -> LaneValue {
        let mut load = |(offset, size)| {
            locate(offset, size).map_or(0u32.into(), |place| self.storage.load(place, size, lane))
        };
        let mut value = LaneValue::new();
        for (leaf, start) in value_type.leaves() {
            let scalars = pieces(leaf).map(|(offset, size)| load((start + offset, size)));
            let (bits, count) = (leaf.bits(), leaf.count());
            if bits.is_multiple_of(8) {
                value.extend(scalars.map(|scalar| match scalar.tolerance {
                    Tolerance::LowBits(_) => Scalar::UNDEFINED,
                    _ => scalar,
                }));
                continue;
            }
            // A value that is not whole bytes is defined only if it was stored with this type,
            // which leaves the padding zero.
            let total = count as u32 * bits;
            let whole = scalars.last().filter(|whole| total <= 128 && whole.bits <= ones(total));
            let whole = whole.map(|whole| match whole.tolerance {
                Tolerance::LowBits(count) if count == total => whole.bits.into(),
                _ => whole,
            });
            value.extend(whole.map_or(smallvec![Scalar::UNDEFINED; count], |whole| {
                regroup(&[whole], total, bits)
            }));
        }
        value
    }

    /// Splits a value into the byte offset, size and scalar of each element to store. Padding
    /// to whole bytes is undefined.
    pub(super) fn pieces_to_store(
        value_type: &Type,
        value: &[Scalar],
    ) -> Vec<(u64, usize, Scalar)> {
        let (mut all, mut first) = (Vec::new(), 0);
        for (leaf, start) in value_type.leaves() {
            let own = value.get(first..first + leaf.count()).unwrap_or_default();
            let total = leaf.count() as u32 * leaf.bits();
            let scalars = match leaf.bits().is_multiple_of(8) {
                true => own.to_smallvec(),
                false if total <= 128 => regroup(own, leaf.bits(), total)
                    .into_iter()
                    .map(|whole| match whole.exact() {
                        Some(bits) if !total.is_multiple_of(8) => {
                            Scalar { bits, tolerance: Tolerance::LowBits(total) }
                        }
                        _ if total.is_multiple_of(8) => whole,
                        _ => Scalar::UNDEFINED,
                    })
                    .collect(),
                false => LaneValue::new(),
            };
            let scalars = scalars.into_iter().chain(std::iter::repeat(Scalar::UNDEFINED));
            all.extend(
                pieces(leaf)
                    .zip(scalars)
                    .map(|((offset, size), scalar)| (start + offset, size, scalar)),
            );
            first += leaf.count();
        }
        all
    }

    fn store(&mut self, step: &Step) -> ExecResult {
        let (value_type, mut stores) = (&step.instruction.operands[0].value_type, Vec::new());
        for lane in lanes(step.active) {
            let place = match (self.place(step, 1, lane, value_type), has(self.live, lane)) {
                (place, true) => place?,
                (Ok(place @ Address { space: Space::Scratch(_), .. }), false) => place,
                _ => continue,
            };
            let pieces = Self::pieces_to_store(value_type, step.datum(0, lane));
            stores.extend(pieces.into_iter().map(|(offset, size, scalar)| LaneStore {
                lane,
                place: place.plus(offset),
                size,
                scalar,
            }));
        }
        self.commit(step, &stores)
    }

    /// Performs the stores of one instruction, unless they race or write to a constant.
    pub(super) fn commit(&mut self, step: &Step, stores: &[LaneStore]) -> ExecResult {
        if stores.iter().any(|store| self.is_constant(store.place)) {
            return Err(step.undefined(STORE_TO_CONSTANT));
        }
        self.log_stores(step, stores);
        if self.storage.store(stores) {
            Ok(())
        } else {
            Err(step.undefined("a lane stores to a place that another reads"))
        }
    }

    fn is_constant(&self, place: Address) -> bool {
        let Some(Owner::Variable(name)) =
            self.storage.objects.holding(place, 1).map(|object| &object.owner)
        else {
            return false;
        };
        matches!(self.reference.module.globals.get(name), Some(Ok(global)) if global.is_constant)
    }

    fn atomic(&mut self, step: &Step) -> ExecResult<WaveValue> {
        let instruction = step.instruction;
        // The operands are the pointer, the expected value (`cmpxchg` only) and the data.
        let data_operand = if instruction.opcode == "cmpxchg" { 2 } else { 1 };
        let operation =
            instruction.atomic_intrinsic().or(instruction.words.last().map(|word| &word[..]));
        let value_type = &instruction.operands[data_operand].value_type;
        let update = |lane| {
            let expected = (data_operand == 2).then(|| step.scalar(1, lane));
            Ok(AtomicUpdate {
                lane,
                place: self.place(step, 0, lane, value_type)?,
                data: step.datum(data_operand, lane).to_smallvec(),
                expected,
            })
        };
        let updates = lanes(step.active & self.live).map(update).collect::<ExecResult<_>>()?;
        let mut lane_values =
            self.apply_atomics(step, operation.unwrap_or(""), value_type, updates)?;
        // `cmpxchg` also returns whether it succeeded.
        for (lane, old) in lane_values
            .iter_mut()
            .enumerate()
            .filter(|(_, old)| data_operand == 2 && !old.is_empty())
        {
            old.push(Scalar::maybe(
                old[0]
                    .exact()
                    .zip(step.scalar(1, lane).exact())
                    .map(|(old, expected)| old == expected),
            ));
        }
        Ok(lane_values)
    }

    /// Applies the atomics in lane order, or in reverse if the choices say so. Returns each lane's
    /// old value; a helper lane's is undefined.
    pub(super) fn apply_atomics(
        &mut self,
        step: &Step,
        operation: &str,
        value_type: &Type,
        mut updates: Vec<AtomicUpdate>,
    ) -> ExecResult<WaveValue> {
        if self.choices.reverses_atomics {
            updates.reverse();
        }
        let mut lane_values = vec![LaneValue::new(); self.launch.lanes];
        let analysis = self.calls.last().map(|function| &self.reference.analysis(function).1);
        let is_used = step
            .instruction
            .result
            .zip(analysis)
            .is_some_and(|(result, analysis)| analysis.is_used[result]);
        let commutes_as = COMMUTATIVE.iter().position(|name| {
            *name == operation && !is_used && step.instruction.opcode != "cmpxchg"
        });
        // Atomics of different widths carry differently.
        let width = value_type.bits().div_ceil(8).ilog2() as u8;
        let commutes_as = commutes_as.map(|index| 8 * index as u8 + width);
        self.storage.races.iter_mut().for_each(|races| races.commutes_as = commutes_as);
        for AtomicUpdate { lane, place, data, expected } in &updates {
            // The lanes that update this address, including this one.
            let rivals = updates
                .iter()
                .filter(|update| update.place == *place)
                .fold(0, |lanes, update| lanes | 1 << update.lane);
            if self.is_constant(*place) {
                return Err(step.undefined(STORE_TO_CONSTANT));
            }
            if self.storage.has_conflicting_access(*place, rivals) {
                return Err(step.undefined("an atomic meets another lane's plain access"));
            }
            self.outcome.has_contended_atomics |= rivals != 1 << lane;
            lane_values[*lane] = self.read(value_type, |offset, _| Some(place.plus(offset)), None);
            for ((offset, size, data), old) in
                Self::pieces_to_store(value_type, data).into_iter().zip(&lane_values[*lane])
            {
                let new = match expected {
                    Some(expected) => old
                        .exact()
                        .zip(expected.exact())
                        .map_or(Scalar::UNDEFINED, |(a, b)| if a == b { data } else { *old }),
                    None => {
                        arithmetic::update(operation, value_type, *old, data, rivals != 1 << lane)
                            .ok_or_else(|| step.unsupported())?
                    }
                };
                self.storage.write(place.plus(offset), size, new);
            }
        }
        self.storage.races.iter_mut().for_each(|races| races.commutes_as = None);
        Ok(lane_values)
    }
}
