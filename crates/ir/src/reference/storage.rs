//! Memory as the IR sees it: with undefined bytes, and with races between lanes.

use std::cell::RefCell;
use std::ops::Range;

use quadwave_memory::AddressSpace;
use rustc_hash::FxHashMap;

use super::aliasing::Aliasing;
use super::launch::LocalMemory;
use super::meter::Meter;
use super::objects::{Address, Objects, Owner, Space};
use super::outcome::{InexactStore, LdsVariable, LocalSpace, LocalStore};
use super::races::{History, Races};
use crate::scalar::{Scalar, Tolerance};

impl LocalMemory {
    fn byte(&self, Address { space, offset: address }: Address) -> Option<u8> {
        let address = u32::try_from(address).ok()?;
        let word = match space {
            Space::Global => None,
            Space::Lds => {
                let (start, words) = self.lds.range(..=address).next_back()?;
                words.get((address - start) as usize / 4)
            }
            Space::Scratch(lane) => self.stack.get(&(address & !3))?.get(lane),
        };
        Some(word?.to_le_bytes()[address as usize % 4])
    }
}

/// What is known about one byte of memory.
#[derive(Clone, Copy, Default)]
struct ByteState {
    /// The last store that covered this byte.
    stored: Option<StoredByte>,
    /// The lanes that have read the byte, and those that have written it, in the storage's `epoch`.
    readers: u64,
    writers: u64,
    epoch: u32,
    history: History,
    /// An instruction, as opposed to an initialiser, has written the byte.
    was_written: bool,
    /// An invariant load has read the byte.
    is_invariant: bool,
}

impl ByteState {
    /// The lanes that have read the byte in `epoch`, and those that have written it.
    fn lanes(&self, epoch: u32) -> (u64, u64) {
        if self.epoch == epoch { (self.readers, self.writers) } else { (0, 0) }
    }

    fn enter(&mut self, epoch: u32) -> &mut Self {
        ((self.readers, self.writers), self.epoch) = (self.lanes(epoch), epoch);
        self
    }
}

/// One byte of a stored scalar.
#[derive(Clone, Copy, PartialEq)]
struct StoredByte {
    scalar: Scalar,
    /// The scalar's size in bytes.
    size: usize,
    /// Which of the scalar's bytes this is.
    index: usize,
}

/// One lane's non-atomic store of one scalar.
pub(super) struct LaneStore {
    pub lane: usize,
    pub place: Address,
    /// In bytes.
    pub size: usize,
    pub scalar: Scalar,
}

/// The stores of one instruction to one byte.
struct ByteWriters<'a> {
    lanes: u64,
    first: &'a LaneStore,
    /// Every store has the address and value of the first.
    agree: bool,
}

pub(super) struct Storage<'a> {
    pub memory: &'a AddressSpace,
    local: &'a LocalMemory,
    cells: FxHashMap<Address, ByteState>,
    pub objects: Objects,
    pub aliasing: Aliasing,
    pub ignores_races: bool,
    /// What the run has cost so far, as a [`Meter`] counts it.
    pub work: u64,
    /// How many times the lanes have synchronised.
    epoch: u32,
    /// Set if several waves run.
    pub races: Option<Races>,
    /// If set, accesses outside global memory's regions are allowed, and are listed here.
    pub unmapped: Option<RefCell<Vec<Range<u64>>>>,
}

const CHANGED_INVARIANT: &str = "memory that is loaded as constant is also stored to";

impl<'a> Storage<'a> {
    pub(super) fn new(memory: &'a AddressSpace, local: &'a LocalMemory) -> Self {
        let mut objects = Objects::default();
        local.lds_objects.iter().for_each(|bytes| objects.add_caller_object(Space::Lds, bytes));
        local
            .stack_objects
            .iter()
            .for_each(|bytes| objects.add_caller_object(Space::Scratch(0), bytes));
        let (cells, aliasing) = Default::default();
        Self {
            memory,
            local,
            cells,
            objects,
            aliasing,
            ignores_races: false,
            work: 0,
            epoch: 0,
            races: None,
            unmapped: None,
        }
    }

    pub(super) fn is_valid(&self, place: Address, size: usize) -> bool {
        self.objects.holding(place, size as u64).is_some()
            || place.space == Space::Global && self.memory.writable(place.offset, size).is_ok()
    }

    /// The address range of the object or buffer that contains `place`.
    pub(super) fn extent(&self, place: Address) -> Option<Range<u64>> {
        self.objects.holding(place, 1).map(|object| object.bytes.clone()).or_else(|| {
            let region = self.memory.find(place.offset).filter(|_| place.space == Space::Global)?.0;
            Some(region.address()..region.address() + region.size())
        })
    }

    /// Makes one lane's bytes of an object undefined.
    pub(super) fn forget(&mut self, space: Space, bytes: Range<u64>) {
        if bytes.end - bytes.start < self.cells.len() as u64 {
            for address in bytes {
                self.cells.remove(&space.at(address));
            }
        } else {
            self.cells.retain(|place, _| place.space != space || !bytes.contains(&place.offset));
        }
    }

    /// Copies bytes together with their tolerances, as `byval` does.
    pub(super) fn copy(&mut self, from: Address, to: Address, size: u64) {
        for offset in 0..size {
            let source = from.plus(offset);
            let stored = self.cells.get(&source).and_then(|cell| cell.stored);
            let stored = stored.or_else(|| {
                Some(StoredByte { scalar: self.local.byte(source)?.into(), size: 1, index: 0 })
            });
            self.cells.insert(to.plus(offset), ByteState { stored, ..ByteState::default() });
        }
    }

    /// Whether the address lies in a buffer or image of the launch, as opposed to an object of the
    /// interpreter.
    fn is_shared(&self, Address { space, offset: address }: Address) -> bool {
        space == Space::Global && self.memory.find(address).is_some()
    }

    /// Loads `size` bytes. For a non-atomic load, `lane` has the reading lane and whether it is
    /// live, and bytes that only other lanes have written since the last barrier are undefined.
    pub(super) fn load(
        &mut self,
        Address { space, offset: address }: Address,
        size: usize,
        lane: Option<(usize, bool)>,
    ) -> Scalar {
        self.work += Meter::LOADED_BYTE * size as u64;
        let (mut bits, mut tolerance) = (0, Tolerance::None);
        let object = self.objects.holding(space.at(address), size as u64);
        let is_invariant = self.aliasing.check(space.at(address), size, object, false);
        let is_runtime = object.is_some_and(|object| object.owner == Owner::Runtime);
        let mut initial = [0; 16];
        let is_initial = space == Space::Global
            && object.is_none()
            && self.memory.read(address, &mut initial[..size]).is_ok();
        for (at, &initial) in initial[..size].iter().enumerate() {
            let place = space.at(address + at as u64);
            let cell = self.cells.entry(place).or_default().enter(self.epoch);
            let races =
                self.races.as_mut().filter(|_| !matches!(space, Space::Scratch(_)) && !is_runtime);
            let meets_wave =
                races.is_some_and(|races| races.read(&mut cell.history, lane.is_none()));
            cell.is_invariant |= is_invariant;
            if is_invariant && cell.was_written {
                self.aliasing.violation = Some(CHANGED_INVARIANT);
            }
            let (byte, own) = match cell.stored {
                Some(stored @ StoredByte { scalar, index, .. })
                    if scalar.tolerance == Tolerance::None
                        || (stored.size, index) == (size, at) =>
                {
                    ((scalar.bits >> (8 * index)) as u8, scalar.tolerance)
                }
                None if is_initial => (initial, Tolerance::None),
                None if let Some(byte) = self.local.byte(place) => (byte, Tolerance::None),
                // An atomic on uninitialised LDS sees zeros, as it does in the executor.
                None if space == Space::Lds && lane.is_none() => (0, Tolerance::None),
                _ => (0, Tolerance::Undefined),
            };
            let is_racy = meets_wave
                || lane.is_some_and(|(lane, _)| cell.writers != 0 && cell.writers >> lane & 1 == 0);
            cell.readers |=
                lane.map_or(0, |(lane, is_live)| u64::from(is_live && !self.ignores_races) << lane);
            bits |= u128::from(byte) << (8 * at);
            tolerance =
                if is_racy || at > 0 && own != tolerance { Tolerance::Undefined } else { own };
        }
        Scalar { bits, tolerance }
    }

    /// Stores one scalar for an instruction, and checks the access against alias promises.
    pub(super) fn write(&mut self, place: Address, size: usize, mut scalar: Scalar) {
        self.aliasing.check(place, size, self.objects.holding(place, size as u64), true);
        self.work += Meter::STORED_BYTE * size as u64;
        let given = scalar;
        for index in 0..size {
            let cell = self.cells.entry(place.plus(index as u64)).or_default();
            cell.was_written = true;
            if cell.is_invariant {
                self.aliasing.violation = Some(CHANGED_INVARIANT);
            }
            let races = self.races.as_mut().filter(|_| !matches!(place.space, Space::Scratch(_)));
            if races.is_some_and(|races| races.write(&mut cell.history))
                && cell.stored != Some(StoredByte { scalar: given, size, index })
            {
                scalar = Scalar::UNDEFINED;
            }
        }
        self.put(place, size, scalar);
    }

    /// Stores one scalar without any checks, as an initialiser does.
    pub(super) fn put(
        &mut self,
        Address { space, offset: address }: Address,
        size: usize,
        scalar: Scalar,
    ) {
        for at in 0..size {
            self.cells.entry(space.at(address + at as u64)).or_default().stored =
                Some(StoredByte { scalar, size, index: at });
        }
        if self.is_shared(space.at(address)) && self.unmapped.is_none() {
            self.memory
                .write(address, &scalar.bits.to_le_bytes()[..size])
                .expect("the place was checked");
        }
    }

    /// Performs the non-atomic stores of one instruction. Bytes on which lanes disagree become
    /// undefined. Returns `false` on a race: a lane that does not store to a byte has read it.
    pub(super) fn store(&mut self, stores: &[LaneStore]) -> bool {
        // No other lane can reach a lane's scratch.
        if stores.iter().all(|store| matches!(store.place.space, Space::Scratch(_))) {
            stores.iter().for_each(|store| self.write(store.place, store.size, store.scalar));
            return true;
        }
        let bytes = |&LaneStore { place, size, .. }| (0..size as u64).map(move |at| place.plus(at));
        let mut writers = FxHashMap::default();
        for store in stores {
            for byte in bytes(store) {
                let ByteWriters { lanes, first, agree } = writers
                    .entry(byte)
                    .or_insert(ByteWriters { lanes: 0, first: store, agree: true });
                *lanes |= 1 << store.lane;
                *agree &= first.place == store.place && first.scalar == store.scalar;
            }
        }
        let others = |byte: &Address| {
            let (readers, earlier) =
                self.cells.get(byte).map_or((0, 0), |cell| cell.lanes(self.epoch));
            [readers, earlier].map(|lanes| lanes & !writers[byte].lanes)
        };
        let is_ordered = writers.keys().all(|byte| others(byte)[0] == 0);
        let is_defined = |byte| writers[&byte].agree && others(&byte)[1] == 0;
        let values = Vec::from_iter(stores.iter().map(|store| {
            if bytes(store).all(is_defined) { store.scalar } else { Scalar::UNDEFINED }
        }));
        for (store, value) in stores.iter().zip(values) {
            self.write(store.place, store.size, value);
        }
        if !self.ignores_races {
            for (byte, ByteWriters { lanes, .. }) in writers {
                self.cells.entry(byte).or_default().enter(self.epoch).writers |= lanes;
            }
        }
        is_ordered
    }

    /// Whether a lane outside `lanes` has accessed the byte non-atomically since the last barrier.
    pub(super) fn has_conflicting_access(&self, place: Address, lanes: u64) -> bool {
        let (readers, writers) =
            self.cells.get(&place).map_or((0, 0), |cell| cell.lanes(self.epoch));
        (readers | writers) & !lanes != 0
    }

    /// Whether a lane other than `lane` has written the byte, or its value is inexact.
    pub(super) fn is_racy_or_inexact(&self, place: Address, lane: usize) -> bool {
        self.cells.get(&place).is_some_and(|cell| {
            cell.lanes(self.epoch).1 & !(1 << lane) != 0
                || cell.stored.is_some_and(|stored| stored.scalar.tolerance != Tolerance::None)
        })
    }

    pub(super) fn has_stores_in(&self, start: u64, size: u64) -> bool {
        self.cells.iter().any(|(place, cell)| {
            cell.stored.is_some()
                && place.space == Space::Global
                && place.offset.wrapping_sub(start) < size
        })
    }

    /// Runs a barrier or fence: all earlier accesses become visible to every lane.
    pub(super) fn synchronize(&mut self) {
        self.epoch += 1;
    }

    /// Starts the workgroup with this number in launch order, whose LDS is its own.
    pub(super) fn begin_workgroup(&mut self, number: u32) {
        self.cells.retain(|place, _| place.space == Space::Global);
        self.races.iter_mut().for_each(|races| races.begin_workgroup(number));
    }

    /// Allocates a stack slot of the call at `depth`, with undefined contents.
    pub(super) fn allocate_slot(&mut self, size: u64, depth: usize) -> Option<u64> {
        let start = self.objects.allocate(Space::Scratch(0), size, Owner::Frame(depth))?;
        if self.objects.reuses_addresses() {
            (0..64).for_each(|lane| self.forget(Space::Scratch(lane), start..start + size));
        }
        Some(start)
    }

    /// How many of the `most` bytes at `place` to copy as one scalar, so that its tolerance survives.
    pub(super) fn piece_size(&self, place: Address, most: u64) -> usize {
        match self.cells.get(&place).and_then(|cell| cell.stored) {
            Some(StoredByte { scalar, size, index: 0 })
                if scalar.tolerance != Tolerance::Undefined && size as u64 <= most =>
            {
                size
            }
            _ => 1,
        }
    }

    pub(super) fn exact_stores(&self) -> usize {
        let is_exact = |cell: &ByteState| {
            cell.stored.is_some_and(|stored| stored.scalar.tolerance == Tolerance::None)
        };
        self.cells.iter().filter(|(place, cell)| is_exact(cell) && self.is_shared(**place)).count()
    }

    /// The size and value of the stored scalar that begins at this byte. If a scalar was partly
    /// overwritten, each remaining byte is its own scalar.
    fn scalar_at(&self, place: Address, cell: &ByteState) -> Option<(usize, Scalar)> {
        let StoredByte { scalar, size, index: within } = cell.stored?;
        let start = place.offset - within as u64;
        let holds = |at: usize| {
            self.cells.get(&place.space.at(start + at as u64)).and_then(|cell| cell.stored)
        };
        match (0..size).all(|at| holds(at) == Some(StoredByte { scalar, size, index: at })) {
            true => (within == 0).then_some((size, scalar)),
            false => {
                Some((1, Scalar::maybe(scalar.exact().map(|bits| (bits >> (8 * within)) as u8))))
            }
        }
    }

    pub(super) fn inexact(&self) -> Vec<InexactStore> {
        let inexact = |(&place, cell): (&Address, &ByteState)| {
            cell.stored.filter(|stored| {
                stored.scalar.tolerance != Tolerance::None && self.is_shared(place)
            })?;
            self.scalar_at(place, cell).map(|(size, value)| InexactStore {
                address: place.offset,
                size,
                value,
            })
        };
        let mut runs: Vec<_> = self.cells.iter().filter_map(inexact).collect();
        runs.sort_by_key(|run| run.address);
        runs
    }

    /// The stores outside buffers and images that the caller can observe.
    pub(super) fn stored(&self, variables: &[(String, u64)]) -> Vec<LocalStore> {
        let stored = |(&place, cell): (&Address, &ByteState)| {
            let object = self.objects.holding(place, 1).filter(|_| cell.was_written)?;
            let (memory, offset) = match (&object.owner, place.space) {
                (Owner::Caller, Space::Scratch(lane)) => (LocalSpace::Stack(lane), place.offset),
                (Owner::Caller, _) => (LocalSpace::Lds, place.offset),
                (Owner::Variable(name), Space::Global)
                    if variables.iter().any(|(variable, _)| variable == name) =>
                {
                    (LocalSpace::Variable(name.clone()), place.offset - object.bytes.start)
                }
                _ => return None,
            };
            self.scalar_at(place, cell).map(|(size, value)| LocalStore {
                memory,
                offset,
                size,
                value,
            })
        };
        let mut all = Vec::from_iter(self.cells.iter().filter_map(stored));
        all.sort_by(|a, b| (&a.memory, a.offset).cmp(&(&b.memory, b.offset)));
        all
    }

    /// The contents of the written variables in LDS, apart from dynamic LDS.
    pub(super) fn lds_variables(&self) -> Vec<LdsVariable> {
        let mut all = std::collections::BTreeMap::new();
        for (&place, cell) in self.cells.iter().filter(|(place, _)| place.space == Space::Lds) {
            if let Some(object) = self.objects.holding(place, 1).filter(|_| cell.was_written)
                && matches!(&object.owner, Owner::Variable(name) if !name.is_empty())
                && let Some((size, value)) = self.scalar_at(place, cell)
            {
                let (start, end) = (object.bytes.start, object.bytes.end);
                let empty = LdsVariable { size: end - start, stores: Vec::new() };
                let (memory, offset) = (LocalSpace::Lds, place.offset - start);
                all.entry(start).or_insert(empty).stores.push(LocalStore {
                    memory,
                    offset,
                    size,
                    value,
                });
            }
        }
        all.values_mut().for_each(|own| own.stores.sort_by_key(|store| store.offset));
        all.into_values().collect()
    }
}
