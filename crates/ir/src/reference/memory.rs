//! Loads, stores and atomics through pointers, and what buffers share with them.

use quadwave_device::{ADDRESS_MASK, PRIVATE_APERTURE, SHARED_APERTURE};
use smallvec::{ToSmallVec, smallvec};

use super::control::Step;
use super::storage::{Address, Space};
use super::{Halt, Ran, Row, Wave, arithmetic, has, lanes};
use crate::module::{Operand, Value};
use crate::scalar::{Datum, ones, regroup};
use crate::{Doubt, Scalar, Type};

/// Each element's byte offset and size. Vectors of odd widths are stored as one integer.
fn pieces(value_type: &Type) -> Vec<(u64, usize)> {
    let of_leaf = |(leaf, start): (&Type, u64)| {
        let (count, size) = if leaf.bits().is_multiple_of(8) {
            (leaf.count(), leaf.bits() as usize / 8)
        } else {
            (1, leaf.stored_size().min(16) as usize)
        };
        (0..count).map(move |index| (start + (index * size) as u64, size))
    };
    value_type.leaves().into_iter().flat_map(of_leaf).collect()
}

/// What one lane does at one place with an atomic.
pub(super) struct Update {
    pub lane: usize,
    pub place: Address,
    pub data: Datum,
    /// For a compare-and-swap.
    pub expected: Option<Scalar>,
}

impl Wave<'_> {
    pub(super) fn memory_operation(&mut self, step: &Step) -> Option<Ran<Row>> {
        let instruction = step.instruction;
        Some(match &instruction.opcode[..] {
            "fence" | "s.barrier" | "s.barrier.signal" | "s.barrier.wait" => {
                self.storage.synchronize();
                Ok(Row::new())
            }
            _ if instruction.atomic_intrinsic().is_some() => self.atomic(step),
            _ if instruction.is_intrinsic => return None,
            "alloca" => {
                let count = if step.operands.is_empty() {
                    Some(1)
                } else {
                    instruction.operands[0].constant()
                };
                let address = count.and_then(|count| {
                    self.storage.allocate(
                        Space::Scratch(0),
                        instruction.stated.size().checked_mul(count as u64)?,
                    )
                });
                address.ok_or_else(|| step.unsupported()).and_then(|it| {
                    self.row(step.lanes, |_| {
                        Ok(smallvec![Scalar { bits: it.into(), doubt: Doubt::Hidden }])
                    })
                })
            }
            "load" => self.load(step),
            "store" => self.store(step).map(|()| Row::new()),
            "atomicrmw" | "cmpxchg" => self.atomic(step),
            _ => return None,
        })
    }

    pub(super) fn address_of(&mut self, name: &str, user: &Operand) -> Ran<Scalar> {
        let hidden = |address: u64| Scalar { bits: address.into(), doubt: Doubt::Hidden };
        let Some(global) = self.reference.module.globals.get(name) else {
            return Ok(Scalar::UNDEFINED);
        };
        if let Some(&address) = self.storage.variables.get(name) {
            return Ok(hidden(address));
        }
        let (space, size) =
            (if global.space == 3 { Space::Lds } else { Space::Global }, global.value_type.size());
        let refusal = || {
            Halt::Unsupported(
                user.span.clone(),
                format!("`@{name}` is too large, or lies in an unsupported address space"),
            )
        };
        let address = self
            .storage
            .allocate(space, size)
            .filter(|_| matches!(global.space, 0 | 1 | 3 | 4) && size < 1 << 18)
            .ok_or_else(refusal)?;
        self.storage.variables.insert(name.to_owned(), address);
        if let Some(initial) = global
            .initial
            .as_ref()
            .filter(|it| !matches!(it.value, Value::Splat(Scalar::UNDEFINED)))
        {
            for ((offset, size), scalar) in
                pieces(&global.value_type).into_iter().zip(self.constant(initial)?)
            {
                self.storage.put((space, address + offset), size, scalar);
            }
        }
        Ok(hidden(address))
    }

    /// Where a lane's pointer leads, if it may access a value there.
    fn place(&self, step: &Step, operand: usize, lane: usize, value_type: &Type) -> Ran<Address> {
        let (pointer, size) = (step.scalar(operand, lane), value_type.stored_size());
        let address = pointer.bits as u64;
        let place = match step.instruction.operands[operand].value_type {
            Type::Pointer(0) if address >> 32 == SHARED_APERTURE >> 32 => {
                (Space::Lds, address & 0xffff_ffff)
            }
            Type::Pointer(0) if address >> 32 == PRIVATE_APERTURE >> 32 => {
                (Space::Scratch(lane), address & 0xffff_ffff)
            }
            Type::Pointer(0 | 1 | 4 | 6) if address <= ADDRESS_MASK => (Space::Global, address),
            Type::Pointer(3) => (Space::Lds, address),
            Type::Pointer(5) => (Space::Scratch(lane), address),
            Type::Pointer(0 | 1 | 4) => {
                return Err(step.undefined("an address lies outside every object"));
            }
            _ => return Err(step.unsupported()),
        };
        let is_known = pointer.doubt == Doubt::Hidden
            || pointer.doubt == Doubt::None && !matches!(place.0, Space::Scratch(_));
        let alignment = step
            .instruction
            .indices
            .first()
            .map_or(value_type.alignment(), |&it| it as u64)
            .clamp(1, 16);
        match is_known && self.storage.is_valid(place, size as usize) {
            true if place.1.is_multiple_of(alignment) => Ok(place),
            true => Err(step.undefined("an address is not aligned")),
            false => Err(step.undefined("an address is undefined, or lies outside every object")),
        }
    }

    /// A helper may load too, so its address must be valid as well.
    fn load(&mut self, step: &Step) -> Ran<Row> {
        let (value_type, mut row) =
            (&step.instruction.stated, vec![Datum::new(); self.launch.lanes]);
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
            row[lane] =
                self.read(value_type, |offset, _| Some((place.0, place.1 + offset)), reader);
        }
        Ok(row)
    }

    /// `locate` gives the place of each element from its offset and size. With none, it reads as zero.
    pub(super) fn read(
        &mut self,
        value_type: &Type,
        locate: impl Fn(u64, usize) -> Option<Address>,
        lane: Option<(usize, bool)>,
    ) -> Datum {
        let mut load = |(offset, size)| {
            locate(offset, size).map_or(0u32.into(), |place| self.storage.load(place, size, lane))
        };
        let scalars: Datum = pieces(value_type).into_iter().map(&mut load).collect();
        match value_type.bits() {
            bits if bits.is_multiple_of(8) => scalars,
            // Such a value is defined only if it was stored with this type, which leaves the rest zero.
            bits => {
                let total = value_type.count() as u32 * bits;
                Datum::from_iter(
                    scalars
                        .first()
                        .filter(|it| total <= 128 && it.bits <= ones(total))
                        .into_iter()
                        .flat_map(|it| regroup(&[*it], total, bits)),
                )
            }
        }
    }

    /// One lane's part of a store.
    pub(super) fn pieces_to_store(
        value_type: &Type,
        value: &[Scalar],
    ) -> Vec<(u64, usize, Scalar)> {
        let value: Datum = if value_type.bits().is_multiple_of(8) {
            value.to_smallvec()
        } else {
            smallvec![Scalar::UNDEFINED]
        };
        pieces(value_type)
            .into_iter()
            .zip(value)
            .map(|((offset, size), scalar)| (offset, size, scalar))
            .collect()
    }

    fn store(&mut self, step: &Step) -> Ran {
        let (value_type, mut stores) = (&step.instruction.operands[0].value_type, Vec::new());
        for lane in lanes(step.active) {
            let place = match (self.place(step, 1, lane, value_type), has(self.live, lane)) {
                (place, true) => place?,
                (Ok(place @ (Space::Scratch(_), _)), false) => place,
                _ => continue,
            };
            let pieces = Self::pieces_to_store(value_type, step.datum(0, lane));
            stores.extend(
                pieces.into_iter().map(|(offset, size, scalar)| {
                    (lane, (place.0, place.1 + offset), size, scalar)
                }),
            );
        }
        self.commit(step, &stores)
    }

    pub(super) fn commit(
        &mut self,
        step: &Step,
        stores: &[(usize, Address, usize, Scalar)],
    ) -> Ran {
        if self.storage.store(stores) {
            Ok(())
        } else {
            Err(step.undefined("a lane stores to a place that another reads"))
        }
    }

    fn atomic(&mut self, step: &Step) -> Ran<Row> {
        let instruction = step.instruction;
        let data = if instruction.opcode == "cmpxchg" { 2 } else { 1 };
        let operation =
            instruction.atomic_intrinsic().or(instruction.words.last().map(|it| &it[..]));
        let value_type = &instruction.operands[data].value_type;
        let update = |lane| {
            let expected = (data == 2).then(|| step.scalar(1, lane));
            Ok(Update {
                lane,
                place: self.place(step, 0, lane, value_type)?,
                data: step.datum(data, lane).to_smallvec(),
                expected,
            })
        };
        let updates = lanes(step.active & self.live).map(update).collect::<Ran<_>>()?;
        let mut row = self.apply_atomics(step, operation.unwrap_or(""), value_type, updates)?;
        for (lane, old) in row.iter_mut().enumerate().filter(|it| data == 2 && !it.1.is_empty()) {
            old.push(Scalar::maybe(
                old[0]
                    .exact()
                    .zip(step.scalar(1, lane).exact())
                    .map(|(old, expected)| old == expected),
            ));
        }
        Ok(row)
    }

    /// Returns each lane's old value. A helper gets none.
    pub(super) fn apply_atomics(
        &mut self,
        step: &Step,
        operation: &str,
        value_type: &Type,
        mut updates: Vec<Update>,
    ) -> Ran<Row> {
        if self.choices.reverses_atomics {
            updates.reverse();
        }
        let mut row = vec![Datum::new(); self.launch.lanes];
        for Update { lane, place, data, expected } in &updates {
            let rivals = updates
                .iter()
                .filter(|it| it.place == *place)
                .fold(0, |lanes, it| lanes | 1 << it.lane);
            if self.storage.is_contested(*place, rivals) {
                return Err(step.undefined("an atomic meets another lane's plain access"));
            }
            self.outcome.has_contended_atomics |= rivals != 1 << lane;
            row[*lane] = self.read(value_type, |offset, _| Some((place.0, place.1 + offset)), None);
            for ((offset, size, data), old) in
                Self::pieces_to_store(value_type, data).into_iter().zip(&row[*lane])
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
                self.storage.put((place.0, place.1 + offset), size, new);
            }
        }
        Ok(row)
    }
}
