//! Records the first wave's fences, barriers and shared accesses, so that machine code can be held to
//! their order.

use super::lane_mask::lanes;
use super::objects::{Address, Owner, Space};
use super::pointer;
use super::state::WaveState;
use super::step::Step;
use super::storage::LaneStore;
use crate::module::Function;
use crate::ordering::{
    AccessMode, LaneAccess, OrderEvent, OrderedOp, Ordering, SharedAccess, SharedSpace,
};
use crate::scalar::Tolerance;
use crate::types::Type;

const MOST_EVENTS: usize = 1 << 13;

/// The ID of the workgroup's own barrier, as the `i32` of a signal and the `i16` of a wait.
const WORKGROUP_BARRIER: [u128; 2] = [0xffff_ffff, 0xffff];

impl WaveState<'_> {
    /// Records `step`, if it is a fence, a barrier or an access through a pointer.
    pub(super) fn log_order(&mut self, step: &Step) {
        if !self.reference.orders_memory || self.place.number != 0 {
            return;
        }
        let instruction = step.instruction;
        let is_own_barrier = || WORKGROUP_BARRIER.contains(&step.scalar(0, 0).bits);
        match (instruction.is_intrinsic, &instruction.opcode[..]) {
            (false, "fence") => self.log(step, OrderedOp::Fence(instruction.ordering)),
            (false, "load") => {
                self.log_access(step, AccessMode::Load, 0, &instruction.explicit_type)
            }
            (false, "store") => {
                self.log_access(step, AccessMode::Store, 1, &instruction.operands[0].value_type);
            }
            (false, "atomicrmw" | "cmpxchg") => {
                self.log_access(step, AccessMode::Update, 0, &instruction.operands[1].value_type);
            }
            (true, "s.barrier") => {
                self.log(step, OrderedOp::BarrierSignal);
                self.log(step, OrderedOp::BarrierWait);
            }
            (true, "s.barrier.signal") if is_own_barrier() => {
                self.log(step, OrderedOp::BarrierSignal);
            }
            (true, "s.barrier.wait") if is_own_barrier() => self.log(step, OrderedOp::BarrierWait),
            _ => {}
        }
    }

    /// Notes the LDS variable that `stores` write, and records them if an intrinsic makes them.
    pub(super) fn log_stores(&mut self, step: &Step, stores: &[LaneStore]) {
        let to_lds = stores.iter().find(|store| {
            store.place.space == Space::Lds && store.scalar.tolerance != Tolerance::Undefined
        });
        if let Some(object) = to_lds.and_then(|store| self.storage.objects.holding(store.place, 1))
            && let Owner::Variable(name) = &object.owner
            // Dynamic LDS has no name, and the launch gives it its size.
&& !name.is_empty()
&& !self.outcome.order_log.written_lds_variables.contains_key(name)
        {
            let size = object.bytes.end - object.bytes.start;
            self.outcome.order_log.written_lds_variables.insert(name.clone(), size);
        }
        if self.reference.orders_memory && step.instruction.is_intrinsic {
            let place = |store: &LaneStore| self.shared(store.lane, store.place, store.size as u32);
            let access = SharedAccess {
                mode: AccessMode::Store,
                ordering: Ordering::default(),
                is_volatile: false,
                is_movable: false,
                places: stores.iter().filter_map(place).collect(),
            };
            self.log(step, OrderedOp::Access(access));
        }
    }

    fn log_access(&mut self, step: &Step, mode: AccessMode, operand: usize, value_type: &Type) {
        let instruction = step.instruction;
        let pointer_type = &instruction.operands[operand].value_type;
        // Buffer pointers become intrinsics, which have no ordering of their own.
        if !matches!(pointer_type, Type::Pointer(0 | 1 | 3 | 4 | 6)) {
            return;
        }
        let place = |lane| {
            let place = pointer::place(pointer_type, step.scalar(operand, lane), lane)?;
            self.shared(lane, place, value_type.stored_size() as u32)
        };
        let has_noalias = |function: &&Function| {
            function.parameters.iter().any(|parameter| parameter.has("noalias"))
        };
        let is_constant = matches!(pointer_type, Type::Pointer(4 | 6));
        let is_invariant = instruction.annotations.as_ref().is_some_and(|own| own.is_invariant);
        let is_fixed = is_constant || is_invariant;
        let access = SharedAccess {
            mode,
            ordering: if is_fixed { Ordering::default() } else { instruction.ordering },
            is_volatile: instruction.has("volatile") && !is_fixed,
            is_movable: mode == AccessMode::Load
                && (is_fixed || self.calls.iter().any(has_noalias)),
            places: lanes(step.active & self.live).filter_map(place).collect(),
        };
        self.log(step, OrderedOp::Access(access));
    }

    /// One lane's access, unless it is to scratch or to the runtime's structures.
    fn shared(&self, lane: usize, place: Address, size: u32) -> Option<LaneAccess> {
        let space = match place.space {
            Space::Global => SharedSpace::Global,
            Space::Lds => SharedSpace::Lds,
            Space::Scratch(_) => return None,
        };
        let address = match self.storage.objects.holding(place, 1).map(|object| &object.owner) {
            None | Some(Owner::Caller) => Some(place.offset),
            Some(Owner::Variable(_)) => None,
            Some(_) => return None,
        };
        Some(LaneAccess { lane: lane as u8, space, address, size })
    }

    fn log(&mut self, step: &Step, op: OrderedOp) {
        if self.place.number != 0 {
            return;
        }
        let (lanes, log) = (step.active & self.live, &mut self.outcome.order_log);
        if matches!(&op, OrderedOp::Access(access) if access.places.is_empty()) {
            return;
        }
        log.is_truncated |= log.events.len() == MOST_EVENTS;
        if !log.is_truncated {
            log.events.push(OrderEvent { op, lanes, span: step.instruction.span.clone() });
        }
    }
}
