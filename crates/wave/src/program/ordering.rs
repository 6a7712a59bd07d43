//! Finds the instructions through which workgroups may talk to each other. Each waits for its
//! wave's turn in launch order, so that no result depends on the host's threads.

use quadwave_isa::{Body, CacheAction, CacheLevel, Chip, Class, Instruction, Op, Segment, Target};

use crate::located::Located;
use crate::memory;

// Bits of `cache_policy`.
const GLC: u8 = 1;
const DLC: u8 = 4;
const SCOPE: u8 = 3 << 3;
const SCOPE_DEV: u8 = 2 << 3;

/// Sets `takes_turn` on the instructions that need it, and returns whether there are any.
///
/// A program `is_partial` if its waves may run other programs too, whose atomics need not commute
/// with its own.
pub(super) fn mark(instructions: &mut [Located], target: Target, is_partial: bool) -> bool {
    let chip = target.chip();
    let all = || instructions.iter().map(|at| &at.instruction);
    // Primitive-ordered shading begins with this wait, and gfx11's transform feedback with GDS.
    let waits = |instruction: &Instruction| {
        instruction.op() == Op::S_WAIT_EVENT || matches!(instruction.info().class, Class::Gds(_))
    };
    // A load can see another workgroup's store only if it bypasses the nearest cache, or if that
    // cache is invalidated. Such a load may be polling, and would spin for ever if the writer were
    // not running.
    let (writes, invalidates) = (all().any(writes_global), all().any(invalidates_for_device));
    let may_poll = |instruction: &Instruction| {
        writes
            && global_load_policy(instruction)
                .is_some_and(|policy| invalidates || skips_cache(policy, chip))
    };
    let is_ordered = all().any(|instruction| waits(instruction) || may_poll(instruction))
        || memory::order_matters(all())
        || is_partial && all().any(memory::is_global_atomic);
    // With transform feedback, a launcher holds waves at their stores to LDS, by the same turn.
    let has_streamout = all().any(reserves_streamout);
    for at in instructions.iter_mut().filter(|_| is_ordered) {
        let instruction = &at.instruction;
        at.takes_turn = waits(instruction)
            || may_poll(instruction)
            || memory::is_global_atomic(instruction)
            || has_streamout && writes_lds(instruction);
    }
    is_ordered
}

fn reserves_streamout(instruction: &Instruction) -> bool {
    matches!(instruction.op(), Op::DS_ADD_GS_REG_RTN | Op::GLOBAL_ATOMIC_ORDERED_ADD_B64)
}

fn writes_lds(instruction: &Instruction) -> bool {
    matches!(instruction.body, Body::Lds(_)) && instruction.info().writes_memory()
}

/// The cache policy of an instruction that may reach global memory.
fn global_policy(instruction: &Instruction) -> Option<u8> {
    match &instruction.body {
        Body::ScalarMemory(access) => Some(access.cache_policy),
        Body::Buffer(access) => Some(access.cache_policy),
        Body::Flat(access) if access.segment != Segment::Scratch => Some(access.cache_policy),
        Body::Image(access) => Some(access.cache_policy),
        _ => None,
    }
}

fn global_load_policy(instruction: &Instruction) -> Option<u8> {
    global_policy(instruction).filter(|_| instruction.info().is_load())
}

fn writes_global(instruction: &Instruction) -> bool {
    global_policy(instruction).is_some() && instruction.info().writes_memory()
}

fn skips_cache(policy: u8, chip: &Chip) -> bool {
    policy & if chip.has_cache_scopes { SCOPE } else { GLC | DLC } != 0
}

/// Whether the instruction invalidates a cache so that other workgroups' stores become visible.
/// `buffer_gl0_inv` and the narrower scopes do not count: they follow ordinary barriers.
fn invalidates_for_device(instruction: &Instruction) -> bool {
    let Class::Cache(cache) = instruction.info().class else { return false };
    matches!(cache.action, CacheAction::Invalidate | CacheAction::WriteBackInvalidate)
        && match cache.level {
            CacheLevel::L0 => false,
            CacheLevel::Scalar | CacheLevel::L1 => true,
            CacheLevel::ByScope => {
                global_policy(instruction).is_some_and(|policy| policy & SCOPE >= SCOPE_DEV)
            }
        }
}
