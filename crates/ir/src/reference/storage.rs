//! Memory as the IR sees it: with undefined bytes, and with races between lanes.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_device::Memory;
use rustc_hash::FxHashMap;

use crate::{Doubt, Scalar};

/// LDS from here on belongs to the function's arguments. Its variables lie below.
const ARGUMENT_LDS: Range<u64> = 0x8000..0x1_0000;

/// Variables in the device's memory lie far from any buffer.
const VARIABLES: u64 = 0x7000_0000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Space {
    Global,
    Lds,
    /// That of this lane.
    Scratch(usize),
}

pub(super) type Address = (Space, u64);

/// One byte.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// The scalar that was last stored over it, the scalar's size, and this byte's place in it.
    stored: Option<(Scalar, usize, usize)>,
    /// The lanes that have read and written it since the last barrier.
    readers: u64,
    writers: u64,
}

pub(super) struct Storage<'a> {
    pub memory: &'a Memory,
    cells: FxHashMap<Address, Cell>,
    /// The variables and stack slots, with the lane of scratch left out.
    objects: Vec<(Space, Range<u64>)>,
    pub variables: BTreeMap<String, u64>,
    pub ignores_races: bool,
}

impl<'a> Storage<'a> {
    /// With no variables in LDS, the function may use all of it by address.
    pub(super) fn new(memory: &'a Memory, has_lds_variables: bool) -> Self {
        let start = if has_lds_variables { ARGUMENT_LDS.start } else { 0 };
        Self {
            memory,
            cells: FxHashMap::default(),
            objects: vec![(Space::Lds, start..ARGUMENT_LDS.end)],
            variables: BTreeMap::new(),
            ignores_races: false,
        }
    }

    pub(super) fn allocate(&mut self, space: Space, size: u64) -> Option<u64> {
        let (first, limit) = match space {
            Space::Global => (VARIABLES, VARIABLES + (1 << 24)),
            Space::Lds => (256, ARGUMENT_LDS.start),
            Space::Scratch(_) => (256, 1 << 20),
        };
        let start = self.objects[1..]
            .iter()
            .filter(|it| it.0 == space)
            .map(|it| (it.1.end + 1).next_multiple_of(256))
            .max()
            .unwrap_or(first);
        self.objects.push((space, start..start.checked_add(size).filter(|&end| end <= limit)?));
        Some(start)
    }

    pub(super) fn is_valid(&self, (space, address): Address, size: usize) -> bool {
        let kind = if let Space::Scratch(_) = space { Space::Scratch(0) } else { space };
        let holds = |object: &(Space, Range<u64>)| {
            object.0 == kind
                && object.1.start <= address
                && address.saturating_add(size as u64) <= object.1.end
        };
        self.objects.iter().any(holds)
            || space == Space::Global && self.memory.writable(address, size).is_ok()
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
        let (mut bits, mut doubt) = (0, Doubt::None);
        for at in 0..size {
            let place = (space, address + at as u64);
            let mut initial = [0];
            let is_initial =
                self.is_shared(place) && self.memory.read(place.1, &mut initial).is_ok();
            let cell = self.cells.entry(place).or_default();
            let (byte, own) = match cell.stored {
                Some((scalar, length, within))
                    if scalar.doubt == Doubt::None || (length, within) == (size, at) =>
                {
                    ((scalar.bits >> (8 * within)) as u8, scalar.doubt)
                }
                None if is_initial => (initial[0], Doubt::None),
                // An atomic has to act on the machine's LDS, which begins as zeros.
                None if space == Space::Lds && lane.is_none() => (0, Doubt::None),
                _ => (0, Doubt::Undefined),
            };
            let is_racy =
                lane.is_some_and(|(lane, _)| cell.writers != 0 && cell.writers >> lane & 1 == 0);
            cell.readers |=
                lane.map_or(0, |(lane, is_live)| u64::from(is_live && !self.ignores_races) << lane);
            bits |= u128::from(byte) << (8 * at);
            doubt = if is_racy || at > 0 && own != doubt { Doubt::Undefined } else { own };
        }
        Scalar { bits, doubt }
    }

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
        let others = |byte: &Address, of: fn(&Cell) -> u64| {
            self.cells.get(byte).map_or(0, of) & !writers[byte].0 != 0
        };
        let is_ordered = !writers.keys().any(|byte| others(byte, |cell| cell.readers));
        let values: Vec<_> = stores
            .iter()
            .map(|it| bytes(it).all(|byte| writers[&byte].1 && !others(&byte, |cell| cell.writers)))
            .collect();
        for (store, is_agreed) in stores.iter().zip(values) {
            self.put(store.1, store.2, if is_agreed { store.3 } else { Scalar::UNDEFINED });
        }
        writers
            .into_iter()
            .filter(|_| !self.ignores_races)
            .for_each(|(byte, writers)| self.cells.entry(byte).or_default().writers |= writers.0);
        is_ordered
    }

    /// Whether a lane other than these has made a plain access since the last barrier.
    pub(super) fn is_contested(&self, place: Address, lanes: u64) -> bool {
        self.cells.get(&place).is_some_and(|cell| (cell.readers | cell.writers) & !lanes != 0)
    }

    /// Whether another lane has stored a byte, or what was stored is not certain.
    pub(super) fn is_unsettled(&self, place: Address, lane: usize) -> bool {
        self.cells.get(&place).is_some_and(|cell| {
            cell.writers & !(1 << lane) != 0
                || cell.stored.is_some_and(|it| it.0.doubt != Doubt::None)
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
        let is_exact = |cell: &Cell| cell.stored.is_some_and(|it| it.0.doubt == Doubt::None);
        self.cells.iter().filter(|(place, cell)| is_exact(cell) && self.is_shared(**place)).count()
    }

    pub(super) fn doubtful(&self) -> Vec<(u64, usize, Scalar)> {
        let doubtful = |(&place, cell): (&Address, &Cell)| {
            let (scalar, size, within) =
                cell.stored.filter(|it| it.0.doubt != Doubt::None && self.is_shared(place))?;
            let start = place.1 - within as u64;
            let is_whole = (0..size).all(|at| {
                self.cells[&(place.0, start + at as u64)].stored == Some((scalar, size, at))
            });
            if is_whole {
                (within == 0).then_some((start, size, scalar))
            } else {
                Some((place.1, 1, Scalar::UNDEFINED))
            }
        };
        let mut runs: Vec<_> = self.cells.iter().filter_map(doubtful).collect();
        runs.sort_by_key(|run| run.0);
        runs
    }
}
