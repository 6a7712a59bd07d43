//! A shader's input registers, from ACO's `p_startpgm` or from its function in LLVM IR.

use std::collections::BTreeSet;

use quadwave_isa::slot;

use super::nir::words;
use crate::assembly::line;
use crate::assembly::line::Line;

/// The consecutive input registers of one argument.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub registers: u8,
    pub is_used: bool,
}

pub(super) struct Arguments {
    pub is_from_aco: bool,
    pub sgprs: Vec<Argument>,
    /// For a pixel shader, ACO lists those that are enabled, and LLVM all sixteen.
    pub vgprs: Vec<Argument>,
    /// The last input SGPR that ACO copies to M0.
    pub last_copied_to_m0: Option<u8>,
}

/// An argument's SSA name, whether it is in SGPRs, and its size in registers.
type Declared<'a> = (&'a str, bool, u8);

impl Arguments {
    /// Reads the argument list from the first line of `ir`, and finds their uses in the other
    /// lines.
    pub(super) fn of(ir: &[Line]) -> Option<Self> {
        let (first, body) = ir.split_first()?;
        let definitions = first.code.strip_suffix("= p_startpgm");
        let declared: Vec<_> = match definitions {
            Some(list) => {
                // gfx12's workgroup IDs are listed too, in trap registers.
                let is_input = |text: &&str| first_sgpr(text).is_none_or(|sgpr| sgpr < slot::VCC);
                list.split(',').filter(is_input).map(of_aco).collect::<Option<_>>()?
            }
            None => {
                let list = first.code.split_once('(')?.1.rsplit_once(')')?.0;
                line::arguments(list).into_iter().map(of_llvm).collect::<Option<_>>()?
            }
        };
        let body = body.iter().take_while(|line| line.code != "}");
        let copied_to_m0 = |line: &Line| {
            let source = line.code.split_once(":m0 = p_parallelcopy ")?.1;
            let value = words(source).next()?;
            declared.iter().any(|argument| argument.0 == value).then(|| first_sgpr(source))?
        };
        let last_copied_to_m0 = body.clone().filter_map(copied_to_m0).max();
        let used: BTreeSet<_> = body.flat_map(|line| words(line.code)).collect();
        let of_file = |is_scalar| {
            let own = declared.iter().filter(|argument| argument.1 == is_scalar);
            own.map(|argument| Argument {
                registers: argument.2,
                is_used: used.contains(argument.0),
            })
            .collect()
        };
        Some(Self {
            is_from_aco: definitions.is_some(),
            sgprs: of_file(true),
            vgprs: of_file(false),
            last_copied_to_m0,
        })
    }

    pub(super) fn sgpr_count(&self) -> usize {
        self.sgprs.iter().map(|argument| usize::from(argument.registers)).sum()
    }
}

fn first_sgpr(text: &str) -> Option<u8> {
    text.split_once(":s[")?.1.split(['-', ']']).next()?.parse().ok()
}

/// Reads `s2: %25:s[0-1]`.
fn of_aco(text: &str) -> Option<Declared<'_>> {
    let (class, rest) = text.trim().split_once(": ")?;
    let value = words(rest).find(|word| word.starts_with('%'))?;
    Some((value, class.starts_with('s'), class.get(1..)?.parse().ok()?))
}

/// Reads `<2 x i32> inreg %3`.
fn of_llvm(text: &str) -> Option<Declared<'_>> {
    let registers = match text.strip_prefix('<') {
        _ if text.contains("addrspace(6)") => 1,
        _ if text.contains("addrspace") || text.starts_with("i64") => 2,
        Some(vector) => vector.split(' ').next()?.parse().ok()?,
        None => 1,
    };
    Some((text.rsplit(' ').next()?, text.contains(" inreg "), registers))
}
