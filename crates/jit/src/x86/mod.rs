//! The compiler for x86-64 with AVX2.
//!
//! While compiled code runs, `rdi` points at the register file and `r10` at the lane masks, `r8`
//! is the allowance, and `r9` and `r11` are the next and the last place for a mark. `rax`, `rcx`,
//! `rdx`, `rsi` and every vector register are free for use.

#![allow(clippy::useless_conversion, reason = "`dynasm!` converts each register's number")]

macro_rules! asm {
    ($code:expr; $($text:tt)*) => {{
        #[allow(unused_imports, reason = "only some instructions have labels")]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        let assembler = &mut $code.assembler;
        dynasmrt::dynasm!(assembler; .arch x64; $($text)*);
    }};
}

mod code;
mod graph;
mod guards;
mod layout;
mod scalar;
mod schedule;
mod vector;

use dynasmrt::ExecutableBuffer;
use quadwave_simd::RegisterFile;

use crate::{Conditions, MicroOp, Path};

/// A program as the host's machine code.
pub struct Compiled {
    code: ExecutableBuffer,
    /// For each step.
    entries: Vec<Entry>,
    conditions: Conditions,
}

/// The way into the block that begins at a step. It is all zero if none does.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// That of the function that enters it.
    offset: u32,
    /// The step after it.
    end: u32,
}

/// What the code keeps in registers, between its runs.
#[repr(C)]
struct Context {
    allowance: i64,
    next_mark: *mut u32,
    last_mark: *mut u32,
}

type Enter = unsafe extern "sysv64" fn(*mut RegisterFile, *mut Context) -> u32;

impl Compiled {
    /// `None` if the host lacks the instructions, or lets no program make code.
    pub fn new(steps: &[MicroOp], conditions: Conditions) -> Option<Self> {
        // That level includes FMA and BMI.
        conditions.simd.level().as_avx2()?;
        let (code, entries) = layout::compile(steps, conditions);
        Some(Self { code: code.finish()?, entries, conditions })
    }

    /// The step after the block that begins at this one, or zero if none does.
    #[inline]
    pub fn block_end(&self, step: usize) -> usize {
        self.entries[step].end as usize
    }

    /// Runs from a step, and returns the first that is left to the interpreter.
    ///
    /// A jump is left to it unless the index of the instruction after the jump is below `allowance`.
    /// A jump that is taken adds its distance in instructions to `allowance`.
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
        let (room, length) = match &mut path {
            Some(path) => (&mut path.words[..], path.length),
            None => (&mut [0; Path::MARK][..], Path::MARK),
        };
        let (last, first) = (room.len() - Path::MARK, room.as_mut_ptr());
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
