//! The allocations that a pointer may point into, apart from buffers.

use std::collections::BTreeSet;
use std::ops::Range;

/// The distance in bytes between allocated objects, large enough that a stray index cannot reach
/// another.
const SPACING: u64 = 0x10_3000;

/// The address of the first allocated object in LDS or scratch, and in global memory.
const FIRST_LOCAL: u64 = 0x1000_0000;
const FIRST_GLOBAL: u64 = 0x7000_0000_0000;

/// The most objects at one time, which keeps their addresses within 32 bits.
const MAX_OBJECTS: u64 = 2000;

/// The size limit in bytes for one variable, and for all of a lane's live stack slots together.
pub(super) const MAX_BYTES: u64 = 192 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Space {
    Global,
    Lds,
    /// The scratch memory of the given lane.
    Scratch(usize),
}

/// The address of one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub space: Space,
    pub offset: u64,
}

impl Address {
    /// The address `bytes` further on.
    pub(super) fn plus(self, bytes: u64) -> Self {
        self.space.at(self.offset + bytes)
    }
}

impl Space {
    pub(super) fn at(self, offset: u64) -> Address {
        Address { space: self, offset }
    }

    /// Maps every lane's scratch to that of lane 0, since a stack object has the same address in
    /// all lanes.
    pub(super) fn without_lane(self) -> Self {
        if let Self::Scratch(_) = self { Self::Scratch(0) } else { self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Owner {
    /// The caller, which chose the object's address and can read it afterwards.
    Caller,
    /// The module, as the global variable of this name.
    Variable(String),
    /// The call at this depth, as an `alloca` or a `byval` argument.
    Frame(usize),
    /// The runtime, as for the dispatch packet.
    Runtime,
    /// The function of this name, of which only the address matters.
    Function(String),
}

pub(super) struct Object {
    pub space: Space,
    pub bytes: Range<u64>,
    pub owner: Owner,
    /// The lanes in which the object is outside its `lifetime` markers.
    pub dead_lanes: u64,
}

#[derive(Default)]
pub(super) struct Objects {
    live: Vec<Object>,
    /// How many addresses were ever considered. They are reused only once they run out.
    allocated: u64,
    /// The numbers of the addresses in use, by any wave.
    taken: BTreeSet<u64>,
}

impl Objects {
    pub(super) fn add_caller_object(&mut self, space: Space, bytes: &Range<u32>) {
        let bytes = bytes.start.into()..bytes.end.into();
        self.live.push(Object { space, bytes, owner: Owner::Caller, dead_lanes: 0 });
    }

    /// Returns the new object's address, or `None` if it is too large or there are too many.
    pub(super) fn allocate(&mut self, space: Space, size: u64, owner: Owner) -> Option<u64> {
        let on_stack = |object: &&Object| {
            matches!((&object.owner, &owner), (Owner::Frame(_), Owner::Frame(_)))
        };
        let used: u64 = self
            .live
            .iter()
            .filter(on_stack)
            .map(|object| object.bytes.end - object.bytes.start)
            .sum();
        if size > MAX_BYTES - used || self.taken.len() as u64 == MAX_OBJECTS {
            return None;
        }
        while !self.taken.insert(self.allocated % MAX_OBJECTS) {
            self.allocated += 1;
        }
        let start = self.allocated % MAX_OBJECTS * SPACING
            + if space == Space::Global { FIRST_GLOBAL } else { FIRST_LOCAL };
        self.live.push(Object { space, bytes: start..start + size, owner, dead_lanes: 0 });
        self.allocated += 1;
        Some(start)
    }

    /// Whether new objects may lie where earlier ones did.
    pub(super) fn reuses_addresses(&self) -> bool {
        self.allocated > MAX_OBJECTS
    }

    pub(super) fn free_frame(&mut self, depth: usize) {
        for object in self.live.extract_if(.., |object| object.owner == Owner::Frame(depth)) {
            self.taken.remove(&((object.bytes.start - FIRST_LOCAL) / SPACING));
        }
    }

    /// Exchanges the stack slots with those of another wave.
    pub(super) fn swap_frames(&mut self, other: &mut Vec<Object>) {
        let own =
            self.live.extract_if(.., |object| matches!(object.owner, Owner::Frame(_))).collect();
        self.live.extend(std::mem::replace(other, own));
    }

    /// The address of the object with this owner, if it has been allocated.
    pub(super) fn address_of(&self, owner: &Owner) -> Option<u64> {
        self.live.iter().find(|object| object.owner == *owner).map(|object| object.bytes.start)
    }

    /// The object that contains `size` bytes at `place`. With a size of zero, `place` may be one
    /// past its end.
    pub(super) fn holding(&self, place: Address, size: u64) -> Option<&Object> {
        self.live.iter().find(|object| object.holds(place, size))
    }

    pub(super) fn holding_mut(&mut self, place: Address) -> Option<&mut Object> {
        self.live.iter_mut().find(|object| object.holds(place, 0))
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        self.live.iter().filter_map(|object| {
            if let Owner::Variable(name) = &object.owner { Some(&name[..]) } else { None }
        })
    }
}

impl Object {
    fn holds(&self, Address { space, offset: address }: Address, size: u64) -> bool {
        self.space == space.without_lane()
            && self.bytes.start <= address
            && address.saturating_add(size) <= self.bytes.end
    }
}
