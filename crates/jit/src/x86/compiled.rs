//! Compiled code, and the call into it.

use dynasmrt::ExecutableBuffer;
use quadwave_simd::RegisterFile;

use super::code::Context;
use super::layout::{self, Entry};
use crate::conditions::Conditions;
use crate::micro_op::MicroOp;
use crate::path::Path;

/// A program as the host's machine code.
pub struct Compiled {
    code: ExecutableBuffer,
    /// One entry for each step.
    entries: Vec<Entry>,
    conditions: Conditions,
}

type Enter = unsafe extern "sysv64" fn(*mut RegisterFile, *mut Context) -> u32;

impl Compiled {
    /// `None` if the host lacks AVX2, or forbids executable memory.
    pub fn new(steps: &[MicroOp], conditions: Conditions) -> Option<Self> {
        // The AVX2 level includes FMA and BMI.
        conditions.simd.level().as_avx2()?;
        let (code, entries) = layout::compile(steps, conditions);
        Some(Self { code: code.finish()?, entries, conditions })
    }

    /// The step after the block that begins at `step`, or zero if no block begins there.
    #[inline]
    pub fn block_end(&self, step: usize) -> usize {
        self.entries[step].end as usize
    }

    /// Runs from `step`, and returns the first step that is left to the interpreter.
    ///
    /// `allowance` holds the wave's instruction budget in a form that only jumps must update: the
    /// index of the current instruction plus the number of instructions left. A taken jump adds its
    /// signed distance, so a loop lowers it. A jump is left to the interpreter if the budget ends
    /// there: if the index of the instruction after it is not below `allowance`.
    #[inline]
    pub fn run(
        &self,
        step: usize,
        registers: &mut RegisterFile,
        allowance: &mut i64,
        mut path: Option<&mut Path>,
    ) -> usize {
        let entry = self.entries[step].offset as usize;
        if entry == 0 || registers.mode != self.conditions.mode {
            return step;
        }
        // With no path, a buffer that is already full makes code that records marks leave at once.
        let (buffer, length) = match &mut path {
            Some(path) => (&mut path.words[..], path.length),
            None => (&mut [0; Path::MAX_MARK_WORDS][..], Path::MAX_MARK_WORDS),
        };
        let (last, first) = (buffer.len() - Path::MAX_MARK_WORDS, buffer.as_mut_ptr());
        let mut context = Context {
            allowance: *allowance,
            next_mark: first.wrapping_add(length),
            last_mark: first.wrapping_add(last),
        };
        // SAFETY: a function of this type lies at `entry`, and the host has its instructions.
        // Each address in the register file comes from `code::place`, which checks it, plus at
        // most a lane number. A mark is written only up to `last_mark`.
        #[allow(unsafe_code, reason = "there is no other way to call new code")]
        let reached = unsafe {
            let enter = std::mem::transmute::<*const u8, Enter>(self.code.as_ptr().add(entry));
            enter(registers, &raw mut context)
        };
        *allowance = context.allowance;
        if let Some(path) = path {
            path.length = (context.next_mark.addr() - first.addr()) / size_of::<u32>();
        }
        reached as usize
    }
}
