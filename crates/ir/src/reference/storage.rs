//! Memory as the IR sees it: with undefined bytes, and with races between lanes.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_device::Memory;
use rustc_hash::FxHashMap;

use super::aliasing::Aliasing;
pub(super) use super::objects::{Address, Space};
use super::objects::{Objects, Owner};
use crate::{Scalar, Tolerance};

/// The LDS and scratch that a function may reach by address, and what they hold at first.
#[derive(Clone, Debug, Default)]
pub struct LocalMemory {
    /// The bytes of each object in LDS.
    pub lds_objects: Vec<Range<u32>>,
    /// By byte offset: runs of words.
    pub lds: BTreeMap<u32, Vec<u32>>,
    /// The bytes of each object on the caller's stack.
    pub stack_objects: Vec<Range<u32>>,
    /// By byte offset: one word for each lane.
    pub stack: BTreeMap<u32, Vec<u32>>,
}

/// Memory outside the buffers that a caller can read afterwards.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LocalSpace {
    /// LDS.
    Lds,
    /// The scratch of this lane.
    Stack(usize),
    /// The variable with this name.
    Variable(String),
}

/// One scalar in such memory.
#[derive(Clone, Debug)]
pub struct LocalStore {
    /// Which memory.
    pub memory: LocalSpace,
    /// In bytes.
    pub offset: u64,
    /// In bytes.
    pub size: usize,
    /// What is allowed there.
    pub value: Scalar,
}

impl LocalMemory {
    fn byte(&self, (space, address): Address) -> Option<u8> {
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

/// One byte.
#[derive(Clone, Copy, Default)]
struct ByteState {
    /// The scalar that was last stored over it, the scalar's size, and this byte's place in it.
    stored: Option<(Scalar, usize, usize)>,
    /// The lanes that have read and written it since the last barrier.
    readers: u64,
    writers: u64,
    /// An instruction has stored it, and an invariant load has read it.
    was_written: bool,
    is_invariant: bool,
}

pub(super) struct Storage<'a> {
    pub memory: &'a Memory,
    local: &'a LocalMemory,
    cells: FxHashMap<Address, ByteState>,
    pub objects: Objects,
    pub aliasing: Aliasing,
    pub ignores_races: bool,
}

const CHANGED_INVARIANT: &str = "memory that is loaded as constant is also stored to";

impl<'a> Storage<'a> {
    pub(super) fn new(memory: &'a Memory, local: &'a LocalMemory) -> Self {
        let mut objects = Objects::default();
        local.lds_objects.iter().for_each(|bytes| objects.add_callers(Space::Lds, bytes));
        local.stack_objects.iter().for_each(|bytes| objects.add_callers(Space::Scratch(0), bytes));
        let (cells, aliasing) = Default::default();
        Self { memory, local, cells, objects, aliasing, ignores_races: false }
    }

    pub(super) fn is_valid(&self, place: Address, size: usize) -> bool {
        self.objects.holding(place, size as u64).is_some()
            || place.0 == Space::Global && self.memory.writable(place.1, size).is_ok()
    }

    /// The bytes of the object or buffer that holds this place.
    pub(super) fn extent(&self, place: Address) -> Option<Range<u64>> {
        self.objects.holding(place, 1).map(|it| it.bytes.clone()).or_else(|| {
            let region = self.memory.find(place.1).filter(|_| place.0 == Space::Global)?.0;
            Some(region.address()..region.address() + region.size())
        })
    }

    /// Makes one lane's bytes of an object undefined.
    pub(super) fn forget(&mut self, space: Space, bytes: Range<u64>) {
        if bytes.end - bytes.start < self.cells.len() as u64 {
            for address in bytes {
                self.cells.remove(&(space, address));
            }
        } else {
            self.cells.retain(|place, _| place.0 != space || !bytes.contains(&place.1));
        }
    }

    /// Copies bytes with their doubts, as `byval` does.
    pub(super) fn copy(&mut self, from: Address, to: Address, size: u64) {
        for offset in 0..size {
            let source = (from.0, from.1 + offset);
            let stored = self.cells.get(&source).and_then(|cell| cell.stored);
            let stored = stored.or_else(|| Some((self.local.byte(source)?.into(), 1, 0)));
            self.cells.insert((to.0, to.1 + offset), ByteState { stored, ..ByteState::default() });
        }
    }

    fn is_shared(&self, (space, address): Address) -> bool {
        space == Space::Global && self.memory.find(address).is_some()
    }

    /// With a lane, it is a plain load, which may not see what other lanes stored.
    pub(super) fn load(
        &mut self,
        (space, address): Address,
        size: usize,
        lane: Option<(usize, bool)>,
    ) -> Scalar {
        let (mut bits, mut tolerance) = (0, Tolerance::None);
        let object = self.objects.holding((space, address), size as u64);
        let is_invariant = self.aliasing.check((space, address), size, object, false);
        for at in 0..size {
            let place = (space, address + at as u64);
            let mut initial = [0];
            let is_initial =
                self.is_shared(place) && self.memory.read(place.1, &mut initial).is_ok();
            let cell = self.cells.entry(place).or_default();
            cell.is_invariant |= is_invariant;
            if is_invariant && cell.was_written {
                self.aliasing.violation = Some(CHANGED_INVARIANT);
            }
            let (byte, own) = match cell.stored {
                Some((scalar, length, within))
                    if scalar.tolerance == Tolerance::None || (length, within) == (size, at) =>
                {
                    ((scalar.bits >> (8 * within)) as u8, scalar.tolerance)
                }
                None if is_initial => (initial[0], Tolerance::None),
                None if let Some(byte) = self.local.byte(place) => (byte, Tolerance::None),
                // An atomic has to act on the machine's LDS, which begins as zeros.
                None if space == Space::Lds && lane.is_none() => (0, Tolerance::None),
                _ => (0, Tolerance::Undefined),
            };
            let is_racy =
                lane.is_some_and(|(lane, _)| cell.writers != 0 && cell.writers >> lane & 1 == 0);
            cell.readers |=
                lane.map_or(0, |(lane, is_live)| u64::from(is_live && !self.ignores_races) << lane);
            bits |= u128::from(byte) << (8 * at);
            tolerance =
                if is_racy || at > 0 && own != tolerance { Tolerance::Undefined } else { own };
        }
        Scalar { bits, tolerance }
    }

    /// An instruction's store of one scalar.
    pub(super) fn write(&mut self, place: Address, size: usize, scalar: Scalar) {
        self.aliasing.check(place, size, self.objects.holding(place, size as u64), true);
        self.put(place, size, scalar);
        for address in place.1..place.1 + size as u64 {
            let cell = self.cells.entry((place.0, address)).or_default();
            cell.was_written = true;
            if cell.is_invariant {
                self.aliasing.violation = Some(CHANGED_INVARIANT);
            }
        }
    }

    /// Sets what memory holds, as an initialiser does.
    pub(super) fn put(&mut self, (space, address): Address, size: usize, scalar: Scalar) {
        for at in 0..size {
            self.cells.entry((space, address + at as u64)).or_default().stored =
                Some((scalar, size, at));
        }
        if self.is_shared((space, address)) {
            self.memory
                .write(address, &scalar.bits.to_le_bytes()[..size])
                .expect("the place was checked");
        }
    }

    /// The plain stores of one instruction. Where lanes disagree, the bytes become undefined.
    /// Returns `false` if a lane that does not store there has read one of the bytes.
    pub(super) fn store(&mut self, stores: &[(usize, Address, usize, Scalar)]) -> bool {
        let bytes = |&(_, (space, address), size, _): &(usize, Address, usize, Scalar)| {
            (address..address + size as u64).map(move |it| (space, it))
        };
        let mut writers: FxHashMap<Address, (u64, bool, (u64, Scalar))> = FxHashMap::default();
        for store in stores {
            for byte in bytes(store) {
                let entry = writers.entry(byte).or_insert((0, true, (store.1.1, store.3)));
                (entry.0, entry.1) =
                    (entry.0 | 1 << store.0, entry.1 && entry.2 == (store.1.1, store.3));
            }
        }
        let others = |byte: &Address, of: fn(&ByteState) -> u64| {
            self.cells.get(byte).map_or(0, of) & !writers[byte].0 != 0
        };
        let is_ordered = !writers.keys().any(|byte| others(byte, |cell| cell.readers));
        let values: Vec<_> = stores
            .iter()
            .map(|it| bytes(it).all(|byte| writers[&byte].1 && !others(&byte, |cell| cell.writers)))
            .collect();
        for (store, is_agreed) in stores.iter().zip(values) {
            self.write(store.1, store.2, if is_agreed { store.3 } else { Scalar::UNDEFINED });
        }
        writers
            .into_iter()
            .filter(|_| !self.ignores_races)
            .for_each(|(byte, writers)| self.cells.entry(byte).or_default().writers |= writers.0);
        is_ordered
    }

    /// Whether a lane other than these has made a plain access since the last barrier.
    pub(super) fn has_conflicting_access(&self, place: Address, lanes: u64) -> bool {
        self.cells.get(&place).is_some_and(|cell| (cell.readers | cell.writers) & !lanes != 0)
    }

    /// Whether another lane has stored a byte, or what was stored is not certain.
    pub(super) fn is_racy_or_inexact(&self, place: Address, lane: usize) -> bool {
        self.cells.get(&place).is_some_and(|cell| {
            cell.writers & !(1 << lane) != 0
                || cell.stored.is_some_and(|it| it.0.tolerance != Tolerance::None)
        })
    }

    pub(super) fn has_stores_in(&self, start: u64, size: u64) -> bool {
        self.cells.iter().any(|(place, cell)| {
            cell.stored.is_some() && place.0 == Space::Global && place.1.wrapping_sub(start) < size
        })
    }

    /// Everything before is visible to every lane after.
    pub(super) fn synchronize(&mut self) {
        self.cells.values_mut().for_each(|cell| (cell.readers, cell.writers) = (0, 0));
    }

    pub(super) fn exact_stores(&self) -> usize {
        let is_exact =
            |cell: &ByteState| cell.stored.is_some_and(|it| it.0.tolerance == Tolerance::None);
        self.cells.iter().filter(|(place, cell)| is_exact(cell) && self.is_shared(**place)).count()
    }

    /// The scalar that begins at this byte, with its size. Each byte of a partly overwritten one stands alone.
    fn run_at(&self, place: Address, cell: &ByteState) -> Option<(usize, Scalar)> {
        let (scalar, size, within) = cell.stored?;
        let start = place.1 - within as u64;
        let holds =
            |at: usize| self.cells.get(&(place.0, start + at as u64)).and_then(|it| it.stored);
        match (0..size).all(|at| holds(at) == Some((scalar, size, at))) {
            true => (within == 0).then_some((size, scalar)),
            false => {
                Some((1, Scalar::maybe(scalar.exact().map(|bits| (bits >> (8 * within)) as u8))))
            }
        }
    }

    pub(super) fn inexact(&self) -> Vec<(u64, usize, Scalar)> {
        let inexact = |(&place, cell): (&Address, &ByteState)| {
            cell.stored.filter(|it| it.0.tolerance != Tolerance::None && self.is_shared(place))?;
            self.run_at(place, cell).map(|(size, scalar)| (place.1, size, scalar))
        };
        let mut runs: Vec<_> = self.cells.iter().filter_map(inexact).collect();
        runs.sort_by_key(|run| run.0);
        runs
    }

    /// What the caller can see outside the buffers. LDS variables end with their workgroup.
    pub(super) fn stored(&self, variables: &[(String, u64)]) -> Vec<LocalStore> {
        let stored = |(&place, cell): (&Address, &ByteState)| {
            let object = self.objects.holding(place, 1).filter(|_| cell.was_written)?;
            let (memory, offset) = match (&object.owner, place.0) {
                (Owner::Caller, Space::Scratch(lane)) => (LocalSpace::Stack(lane), place.1),
                (Owner::Caller, _) => (LocalSpace::Lds, place.1),
                (Owner::Variable(name), Space::Global)
                    if variables.iter().any(|it| it.0 == *name) =>
                {
                    (LocalSpace::Variable(name.clone()), place.1 - object.bytes.start)
                }
                _ => return None,
            };
            self.run_at(place, cell).map(|(size, value)| LocalStore { memory, offset, size, value })
        };
        let mut all = Vec::from_iter(self.cells.iter().filter_map(stored));
        all.sort_by(|a, b| (&a.memory, a.offset).cmp(&(&b.memory, b.offset)));
        all
    }
}
