//! The allocations that a pointer may point into, apart from buffers.

use std::ops::Range;

/// Objects that the compiler places lie this far apart, so that no wild index reaches another.
const SPACING: u64 = 0x10_3000;

/// Where the first such object lies in LDS and scratch, and in the device's memory.
const FIRST_LOCAL: u64 = 0x1000_0000;
const FIRST_GLOBAL: u64 = 0x7000_0000_0000;

/// The most objects in one run, which keeps their addresses within 32 bits.
const MOST: u64 = 2000;

/// The most bytes in one variable, and in all live stack slots of a lane.
const LARGEST: u64 = 192 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Space {
    Global,
    Lds,
    /// That of this lane.
    Scratch(usize),
}

pub(super) type Address = (Space, u64);

impl Space {
    /// An object in scratch has the same address in every lane.
    pub(super) fn without_lane(self) -> Self {
        if let Self::Scratch(_) = self { Self::Scratch(0) } else { self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Owner {
    /// The caller, which knows its address and sees it afterwards.
    Caller,
    /// The module, under this name.
    Variable(String),
    /// The call at this depth, as an `alloca` or a `byval` argument.
    Frame(usize),
    /// The runtime, such as the dispatch packet.
    Runtime,
}

pub(super) struct Object {
    pub space: Space,
    pub bytes: Range<u64>,
    pub owner: Owner,
    /// The lanes in which it is outside its `lifetime` markers.
    pub dead_lanes: u64,
}

#[derive(Default)]
pub(super) struct Objects {
    live: Vec<Object>,
    /// How many were ever allocated. No address is used twice.
    allocated: u64,
}

impl Objects {
    pub(super) fn add_callers(&mut self, space: Space, bytes: &Range<u32>) {
        let bytes = bytes.start.into()..bytes.end.into();
        self.live.push(Object { space, bytes, owner: Owner::Caller, dead_lanes: 0 });
    }

    /// `None` if it is too large, or there are too many.
    pub(super) fn allocate(&mut self, space: Space, size: u64, owner: Owner) -> Option<u64> {
        let on_stack =
            |it: &&Object| matches!((&it.owner, &owner), (Owner::Frame(_), Owner::Frame(_)));
        let used: u64 =
            self.live.iter().filter(on_stack).map(|it| it.bytes.end - it.bytes.start).sum();
        let offset = self.allocated * SPACING;
        if size > LARGEST - used || self.allocated == MOST {
            return None;
        }
        let start = offset + if space == Space::Global { FIRST_GLOBAL } else { FIRST_LOCAL };
        self.live.push(Object { space, bytes: start..start + size, owner, dead_lanes: 0 });
        self.allocated += 1;
        Some(start)
    }

    pub(super) fn free_frame(&mut self, depth: usize) {
        self.live.retain(|it| it.owner != Owner::Frame(depth));
    }

    /// The object that holds these bytes. With a size of zero, the address may be its end.
    pub(super) fn holding(&self, place: Address, size: u64) -> Option<&Object> {
        self.live.iter().find(|it| it.holds(place, size))
    }

    pub(super) fn holding_mut(&mut self, place: Address) -> Option<&mut Object> {
        self.live.iter_mut().find(|it| it.holds(place, 0))
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        self.live.iter().filter_map(|it| {
            if let Owner::Variable(name) = &it.owner { Some(&name[..]) } else { None }
        })
    }

    pub(super) fn variable(&self, name: &str) -> Option<u64> {
        let is_named = |it: &&Object| matches!(&it.owner, Owner::Variable(own) if own == name);
        self.live.iter().find(is_named).map(|it| it.bytes.start)
    }
}

impl Object {
    fn holds(&self, (space, address): Address, size: u64) -> bool {
        self.space == space.without_lane()
            && self.bytes.start <= address
            && address.saturating_add(size) <= self.bytes.end
    }
}
