//! Finds the instructions through which workgroups may talk to each other. Each waits for its
//! wave's turn in launch order, so that no result depends on the host's threads.

use quadwave_isa::{Body, Generation, Instruction, Segment, Target};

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
    let generation = target.generation;
    let all = || instructions.iter().map(|at| &at.instruction);
    // Primitive-ordered shading begins with this wait.
    let waits = |it: &Instruction| it.opcode.operation == "s_wait_event";
    // A load can see another workgroup's store only if it skips the nearest cache, or if that
    // cache is invalidated. A wave that polls this way would spin while its writer is not running.
    let (writes, invalidates) = (all().any(writes_global), all().any(invalidates_for_device));
    let may_poll = |it: &Instruction| {
        writes
            && global_load_policy(it)
                .is_some_and(|policy| invalidates || skips_cache(policy, generation))
    };
    let is_ordered = all().any(|it| waits(it) || may_poll(it))
        || memory::order_matters(all())
        || is_partial && all().any(memory::is_global_atomic);
    for at in instructions.iter_mut().filter(|_| is_ordered) {
        let instruction = &at.instruction;
        at.takes_turn =
            waits(instruction) || may_poll(instruction) || memory::is_global_atomic(instruction);
    }
    is_ordered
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
    global_policy(instruction).filter(|_| instruction.opcode.operation.contains("_load"))
}

fn writes_global(instruction: &Instruction) -> bool {
    let operation = instruction.opcode.operation;
    global_policy(instruction).is_some()
        && (operation.contains("_store") || operation.contains("_atomic"))
}

fn skips_cache(policy: u8, generation: Generation) -> bool {
    policy & if generation >= Generation::Gfx12 { SCOPE } else { GLC | DLC } != 0
}

/// `buffer_gl0_inv` and narrower scopes serve one workgroup, and follow ordinary barriers.
fn invalidates_for_device(instruction: &Instruction) -> bool {
    match instruction.opcode.mnemonic {
        "buffer_gl1_inv" | "buffer_wbinvl1" | "buffer_wbinvl1_vol" => true,
        "s_gl1_inv" | "s_dcache_inv" | "s_dcache_inv_vol" => true,
        "global_inv" | "global_wbinv" => {
            global_policy(instruction).is_some_and(|policy| policy & SCOPE >= SCOPE_DEV)
        }
        _ => false,
    }
}
