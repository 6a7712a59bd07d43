//! What the sanitizer works out once for a program, and shares between threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use quadwave_isa::{Body, Class, Instruction, Op};
use quadwave_wave::{Located, Program};

use crate::async_op::loads_into_lds;
use crate::block::BasicBlock;
use crate::info::{InstrInfo, changes_memory};

/// Bounds the memory of cached blocks. Code without a block is checked one instruction at a time,
/// with the same result.
const MOST_BLOCKS: usize = 1 << 16;

/// A program's per-instruction tables, which all launches of it share.
pub(crate) struct ProgramAnalysis {
    pub(crate) program: Arc<Program>,
    pub(crate) infos: Vec<InstrInfo>,
    /// How many VGPRs need a shadow. No instruction uses a higher one.
    pub(crate) vgprs: usize,
    /// Some instruction writes LDS or global memory, or a caller's or callee's may.
    pub(crate) has_stores: bool,
    pub(crate) has_global_stores: bool,
    /// The program indexes VGPRs at run time, as `v_movrels_b32` does.
    pub(crate) indexes: bool,
    /// Running a wave twice is harmless, since it has no barrier and writes no memory. That
    /// allows the clean-path cache.
    pub(crate) is_repeatable: bool,
    /// The block that begins at each instruction, once a wave has asked for it.
    blocks: Vec<OnceLock<Box<BasicBlock>>>,
    block_count: AtomicUsize,
}

impl ProgramAnalysis {
    /// `mark_watched` notes in each instruction's info which rules watch it.
    pub(crate) fn with_rules(
        program: &Arc<Program>,
        mark_watched: fn(&Instruction, &mut InstrInfo),
    ) -> Self {
        let instructions = || program.instructions().iter().map(|at| &at.instruction);
        let info_of = |instruction| {
            let mut info = InstrInfo::new(instruction, program.target());
            mark_watched(instruction, &mut info);
            info
        };
        let mut infos: Vec<_> = instructions().map(info_of).collect();
        for index in 0..infos.len() {
            infos[index].is_overfetch =
                is_overfetch(&program.instructions()[index..], &infos[index..]);
        }
        let indexes = instructions().any(|instruction| {
            instruction.info().indexes_vgprs() || instruction.op() == Op::S_SET_GPR_IDX_ON
        });
        // A gfx9 image instruction names only the first VGPR of its address, so leave room for
        // three more.
        let named = infos
            .iter()
            .filter_map(|info| info.touches().vgprs().last())
            .max()
            .map_or(0, |last| usize::from(last) + 4);
        let stores = || instructions().filter(|instruction| changes_memory(instruction));
        let has_barrier =
            instructions().any(|instruction| matches!(instruction.info().class, Class::Barrier(_)));
        let is_in_call = program.may_jump_out()
            && (program.is_continuation()
                || instructions().any(|instruction| instruction.op() == Op::S_SWAPPC_B64));
        let has_stores = is_in_call || stores().next().is_some();
        let is_shared = has_stores || has_barrier || program.has_ordered_atomics();
        Self {
            program: Arc::clone(program),
            is_repeatable: program.settings().fast_paths && !is_shared && !indexes,
            vgprs: if indexes { 256 } else { named.min(256) },
            has_stores,
            has_global_stores: is_in_call
                || stores().any(|instruction| {
                    !matches!(instruction.body, Body::Lds(_)) && !loads_into_lds(instruction)
                }),
            indexes,
            blocks: infos.iter().map(|_| OnceLock::new()).collect(),
            block_count: AtomicUsize::new(0),
            infos,
        }
    }

    /// The longest skippable block that begins at instruction `first`, which may be empty. `None`
    /// once the cache is full.
    #[inline]
    pub(crate) fn block_at(&self, first: usize) -> Option<&BasicBlock> {
        let cell = &self.blocks[first];
        let build = || match self.indexes {
            true => Box::default(),
            false => BasicBlock::starting_at(&self.program, &self.infos, first).into(),
        };
        let has_room = || self.block_count.fetch_add(1, Relaxed) < MOST_BLOCKS;
        cell.get().or_else(|| has_room().then(|| cell.get_or_init(build))).map(Box::as_ref)
    }
}

/// Whether the first instruction is a load whose result goes straight to `v_alignbyte_b32`. Mesa
/// loads data of unknown alignment so, from the address rounded down and with a word to spare.
fn is_overfetch(instructions: &[Located], infos: &[InstrInfo]) -> bool {
    /// How far a scheduler may move a load from its use.
    const LOOKAHEAD: usize = 256;
    let [first_word, _, ..] = *infos[0].vector_writes else { return false };
    if !instructions[0].instruction.info().is_load() {
        return false;
    }
    let mut later = instructions.iter().zip(infos).skip(1).take(LOOKAHEAD);
    let user = later.find(|(_, info)| info.vector_reads.contains(&first_word));
    user.is_some_and(|(at, _)| at.instruction.op() == Op::V_ALIGNBYTE_B32)
}
