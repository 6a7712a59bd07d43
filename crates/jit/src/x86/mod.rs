//! The compiler for x86-64 with AVX2.
//!
//! While compiled code runs, `rdi` points at the register file and `r10` at `LANE_MASKS`. `r8` holds
//! the instruction allowance (see `Compiled::run`). `r9` points at the next free mark of the `Path`,
//! and `r11` at the last that fits. `rax`, `rcx`, `rdx`, `rsi` and all vector registers are scratch.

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
pub(crate) mod compiled;
mod graph;
mod guards;
mod layout;
mod scalar;
mod schedule;
mod vector;
