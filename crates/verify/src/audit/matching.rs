//! Finds the machine operations that implement one lane's accesses and barriers.
//!
//! Compilers merge, split, widen and delete accesses, so they are paired byte by byte. If both
//! sides read or write a byte equally often, the nth access of one is the nth of the other.
//! Otherwise that byte pairs nothing.

use std::collections::{HashMap, HashSet};

use quadwave_ir::{AccessMode, LaneAccess, OrderEvent, OrderedOp, SharedAccess, SharedSpace};
use quadwave_wave::{AccessKind, MemoryAccess, Space};

use super::recording::{MachineOp, OpKind};

/// A byte of memory. All bytes of variables count as one, since their addresses differ.
type Byte = (SharedSpace, Option<u64>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Read(Byte),
    Write(Byte),
    BarrierSignal,
    BarrierWait,
}

/// The first and the last machine operation that an event of the IR is paired with.
#[derive(Clone, Copy)]
pub(super) struct Paired {
    pub first: usize,
    pub last: usize,
}

/// The indices of the events and of the machine operations that have one key.
#[derive(Default)]
struct Users {
    events: Vec<usize>,
    ops: Vec<usize>,
    has_movable_load: bool,
}

pub(super) fn space_of(access: &MemoryAccess) -> SharedSpace {
    if access.space == Space::Lds { SharedSpace::Lds } else { SharedSpace::Global }
}

fn bytes(place: &LaneAccess) -> impl Iterator<Item = Byte> {
    (0..u64::from(place.size)).map(|byte| (place.space, place.address.map(|first| first + byte)))
}

pub(super) fn places(access: &SharedAccess, lane: u8) -> impl Iterator<Item = &LaneAccess> {
    access.places.iter().filter(move |place| place.lane == lane)
}

/// For each event, the machine operations that it is paired with in `lane`.
pub(super) fn pair(events: &[OrderEvent], ops: &[MachineOp], lane: u8) -> Vec<Option<Paired>> {
    let (mut users, mut known) = (HashMap::<Key, Users>::new(), HashSet::new());
    for (index, event) in events.iter().enumerate().filter(|(_, own)| own.lanes >> lane & 1 != 0) {
        match &event.op {
            OrderedOp::Access(access) => {
                let key = if access.mode == AccessMode::Load { Key::Read } else { Key::Write };
                for byte in places(access, lane).flat_map(bytes) {
                    known.insert(byte);
                    let users = users.entry(key(byte)).or_default();
                    users.events.push(index);
                    users.has_movable_load |= access.is_movable;
                }
            }
            OrderedOp::BarrierSignal => {
                users.entry(Key::BarrierSignal).or_default().events.push(index)
            }
            OrderedOp::BarrierWait => users.entry(Key::BarrierWait).or_default().events.push(index),
            OrderedOp::Fence(_) => {}
        }
    }
    for (index, op) in ops.iter().enumerate().filter(|(_, op)| op.exec.contains(lane.into())) {
        let mut add = |key| users.get_mut(&key).into_iter().for_each(|users| users.ops.push(index));
        match &op.kind {
            OpKind::BarrierSignal => add(Key::BarrierSignal),
            OpKind::BarrierWait => add(Key::BarrierWait),
            _ => {}
        }
        for access in op.accesses().iter().filter(|access| access.lane == Some(lane)) {
            let key = if access.kind == AccessKind::Read { Key::Read } else { Key::Write };
            for address in access.address..access.address + u64::from(access.size) {
                let byte = (space_of(access), Some(address));
                add(key(if known.contains(&byte) { byte } else { (byte.0, None) }));
            }
        }
    }
    let mut paired = vec![None; events.len()];
    let is_sure = |users: &&Users| users.events.len() == users.ops.len() && !users.has_movable_load;
    for users in users.values().filter(is_sure) {
        for (&event, &op) in users.events.iter().zip(&users.ops) {
            let Paired { first, last } =
                paired[event].get_or_insert(Paired { first: op, last: op });
            (*first, *last) = (op.min(*first), op.max(*last));
        }
    }
    paired
}

/// How a machine operation accesses the bytes of `place`, in any lane, if it may.
pub(super) fn overlap(op: &MachineOp, place: &LaneAccess) -> Option<AccessKind> {
    let overlaps = |access: &&MemoryAccess| {
        let is_near = |start: u64| {
            start < access.address + u64::from(access.size)
                && access.address < start + u64::from(place.size)
        };
        space_of(access) == place.space && place.address.is_none_or(is_near)
    };
    op.accesses().iter().find(overlaps).map(|access| access.kind)
}
