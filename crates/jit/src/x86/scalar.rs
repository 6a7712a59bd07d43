//! The common scalar operations. Their results are those of `quadwave-alu`.

use quadwave_isa::{WaveSize, slot};
use quadwave_simd::{Pair, Sink, Word, spare};

use super::code::{Code, place};

pub(super) const EAX: u8 = 0;
const ECX: u8 = 1;
pub(super) const EDX: u8 = 2;
const ESI: u8 = 6;

/// The registers of each word of the first source, which becomes the result, and of the second.
const FIRST: [u8; 2] = [EAX, EDX];
const SECOND: [u8; 2] = [ECX, ESI];

#[derive(Clone, Copy)]
enum Gate {
    And,
    Or,
    Xor,
}

/// The host's condition that becomes SCC.
#[derive(Clone, Copy)]
enum HostCondition {
    Equal,
    Unequal,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Overflow,
}

#[derive(Clone, Copy)]
enum ScalarOpKind {
    Move,
    Select,
    WholeQuad,
    Not,
    /// With whether it inverts its first source, its second, and its result.
    Logic(Gate, [bool; 3]),
    Add(HostCondition),
    Subtract(HostCondition),
    AddWithCarry,
    Multiply,
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    Compare(HostCondition),
}

#[derive(Clone, Copy)]
pub(super) struct Operation {
    kind: ScalarOpKind,
    words: usize,
    /// EXEC is its second source and takes its result. The destination takes the old EXEC.
    saves_exec: bool,
    /// The source that is a signed 16-bit immediate.
    short: Option<usize>,
}

impl Operation {
    pub(super) fn named(name: &str) -> Option<Self> {
        let (verb, value_type) = name.strip_prefix("s_")?.rsplit_once('_')?;
        let saving = verb.strip_suffix("_saveexec");
        let kind = match (saving.unwrap_or(verb), value_type) {
            ("mov", "b32" | "b64") | ("movk", "i32") => ScalarOpKind::Move,
            ("cselect", "b32" | "b64") => ScalarOpKind::Select,
            ("wqm", "b32" | "b64") => ScalarOpKind::WholeQuad,
            ("not", "b32" | "b64") => ScalarOpKind::Not,
            ("add" | "add_co", "u32") => ScalarOpKind::Add(HostCondition::Below),
            ("add" | "add_co", "i32") => ScalarOpKind::Add(HostCondition::Overflow),
            ("sub" | "sub_co", "u32") => ScalarOpKind::Subtract(HostCondition::Below),
            ("sub" | "sub_co", "i32") => ScalarOpKind::Subtract(HostCondition::Overflow),
            ("addc" | "add_co_ci", "u32") => ScalarOpKind::AddWithCarry,
            ("mul", "i32") => ScalarOpKind::Multiply,
            ("lshl", "b32") => ScalarOpKind::ShiftLeft,
            ("lshr", "b32") => ScalarOpKind::ShiftRight,
            ("ashr", "i32") => ScalarOpKind::ShiftSigned,
            (verb, "b32" | "b64") => logic(verb)?,
            (verb, "u32" | "i32") => ScalarOpKind::Compare(comparison(verb, value_type == "i32")?),
            _ => return None,
        };
        let short = match value_type {
            "i32" if verb == "movk" => Some(0),
            "i32" if verb.starts_with("cmpk") => Some(1),
            _ => None,
        };
        let words = 1 + usize::from(value_type == "b64");
        Some(Self { kind, words, saves_exec: saving.is_some(), short })
    }

    pub(super) fn saves_exec(self) -> bool {
        self.saves_exec
    }

    pub(super) fn emit(self, code: &mut Code, mut sources: [Pair; 2], mut sink: Sink) {
        if let Some(short) = self.short {
            sources[short] = Pair::constant((sources[short].0[0].constant as i16 as u32).into());
        }
        if self.saves_exec {
            sources[1] = Pair::slots(slot::EXEC, self.words as u8);
        }
        let has_second =
            !matches!(self.kind, ScalarOpKind::Move | ScalarOpKind::WholeQuad | ScalarOpKind::Not);
        for word in 0..self.words {
            load(code, FIRST[word], sources[0].0[word]);
            if has_second {
                load(code, SECOND[word], sources[1].0[word]);
            }
        }
        if self.saves_exec {
            self.store(code, SECOND, sink);
            sink = Sink::slots(slot::EXEC, self.words as u8);
        }
        (0..self.words).for_each(|word| self.compute(code, FIRST[word], SECOND[word]));
        if !matches!(self.kind, ScalarOpKind::Compare(_)) {
            self.store(code, FIRST, sink);
        }
        match self.kind {
            ScalarOpKind::Move | ScalarOpKind::Select | ScalarOpKind::Multiply => {}
            ScalarOpKind::Add(flag)
            | ScalarOpKind::Subtract(flag)
            | ScalarOpKind::Compare(flag) => set_scc(code, flag),
            ScalarOpKind::AddWithCarry => set_scc(code, HostCondition::Below),
            _ => {
                asm!(code; or eax, Rd(FIRST[self.words - 1]));
                set_scc(code, HostCondition::Unequal);
            }
        }
    }

    fn compute(self, code: &mut Code, a: u8, b: u8) {
        let scc = place::scalar(spare::SCC);
        let invert = |code: &mut Code, register: u8, inverts: bool| {
            if inverts {
                asm!(code; not Rd(register));
            }
        };
        match self.kind {
            ScalarOpKind::Move => {}
            ScalarOpKind::Select => asm!(code; cmp BYTE [rdi + scc], 0; cmovz Rd(a), Rd(b)),
            ScalarOpKind::WholeQuad => asm!(code
                ; rorx Rd(b), Rd(a), 1
                ; or Rd(a), Rd(b)
                ; rorx Rd(b), Rd(a), 2
                ; or Rd(a), Rd(b)
                ; and Rd(a), 0x1111_1111
                ; imul Rd(a), Rd(a), 15
            ),
            ScalarOpKind::Not => invert(code, a, true),
            ScalarOpKind::Logic(gate, inverts) => {
                invert(code, a, inverts[0]);
                invert(code, b, inverts[1]);
                match gate {
                    Gate::And => asm!(code; and Rd(a), Rd(b)),
                    Gate::Or => asm!(code; or Rd(a), Rd(b)),
                    Gate::Xor => asm!(code; xor Rd(a), Rd(b)),
                }
                invert(code, a, inverts[2]);
            }
            ScalarOpKind::Add(_) => asm!(code; add eax, ecx),
            ScalarOpKind::Subtract(_) | ScalarOpKind::Compare(_) => asm!(code; sub eax, ecx),
            ScalarOpKind::AddWithCarry => {
                asm!(code; movzx esi, BYTE [rdi + scc]; neg esi; adc eax, ecx)
            }
            ScalarOpKind::Multiply => asm!(code; imul eax, ecx),
            ScalarOpKind::ShiftLeft => asm!(code; shlx eax, eax, ecx),
            ScalarOpKind::ShiftRight => asm!(code; shrx eax, eax, ecx),
            ScalarOpKind::ShiftSigned => asm!(code; sarx eax, eax, ecx),
        }
    }

    fn store(self, code: &mut Code, registers: [u8; 2], sink: Sink) {
        for (register, slot) in registers.into_iter().zip(sink.0).take(self.words) {
            asm!(code; mov [rdi + place::scalar(slot)], Rd(register));
        }
    }
}

fn logic(verb: &str) -> Option<ScalarOpKind> {
    let (gate, inverted) = verb.split_once("_not").unwrap_or((verb, ""));
    let (gate, inverts_result) = match gate {
        "and" | "nand" => (Gate::And, gate == "nand"),
        "or" | "nor" => (Gate::Or, gate == "nor"),
        "xor" | "xnor" => (Gate::Xor, gate == "xnor"),
        _ => return None,
    };
    matches!(inverted, "" | "0" | "1")
        .then_some(ScalarOpKind::Logic(gate, [inverted == "0", inverted == "1", inverts_result]))
}

fn comparison(verb: &str, is_signed: bool) -> Option<HostCondition> {
    let flags = match verb.strip_prefix("cmp_").or(verb.strip_prefix("cmpk_"))? {
        "eq" => [HostCondition::Equal; 2],
        "lg" => [HostCondition::Unequal; 2],
        "lt" => [HostCondition::Below, HostCondition::Less],
        "le" => [HostCondition::BelowOrEqual, HostCondition::LessOrEqual],
        "gt" => [HostCondition::Above, HostCondition::Greater],
        "ge" => [HostCondition::AboveOrEqual, HostCondition::GreaterOrEqual],
        _ => return None,
    };
    Some(flags[usize::from(is_signed)])
}

/// The slot's other bytes are always zero.
fn set_scc(code: &mut Code, flag: HostCondition) {
    let scc = place::scalar(spare::SCC);
    match flag {
        HostCondition::Equal => asm!(code; sete BYTE [rdi + scc]),
        HostCondition::Unequal => asm!(code; setne BYTE [rdi + scc]),
        HostCondition::Below => asm!(code; setb BYTE [rdi + scc]),
        HostCondition::BelowOrEqual => asm!(code; setbe BYTE [rdi + scc]),
        HostCondition::Above => asm!(code; seta BYTE [rdi + scc]),
        HostCondition::AboveOrEqual => asm!(code; setae BYTE [rdi + scc]),
        HostCondition::Less => asm!(code; setl BYTE [rdi + scc]),
        HostCondition::LessOrEqual => asm!(code; setle BYTE [rdi + scc]),
        HostCondition::Greater => asm!(code; setg BYTE [rdi + scc]),
        HostCondition::GreaterOrEqual => asm!(code; setge BYTE [rdi + scc]),
        HostCondition::Overflow => asm!(code; seto BYTE [rdi + scc]),
    }
}

pub(super) fn load(code: &mut Code, register: u8, word: Word) {
    match word.slot {
        spare::ZERO => asm!(code; mov Rd(register), word.constant as i32),
        spare::SCC => asm!(code; movzx Rd(register), BYTE [rdi + place::scalar(spare::SCC)]),
        slot => asm!(code; mov Rd(register), [rdi + place::scalar(slot)]),
    }
}

/// Sets the host's zero flag by a value.
pub(super) fn test(code: &mut Code, Pair([low, high]): Pair) {
    load(code, EAX, low);
    if high == Word::constant(0) {
        asm!(code; test eax, eax);
    } else {
        load(code, ECX, high);
        asm!(code; or eax, ecx);
    }
}

/// Puts in `rcx` the lane that is named, or else the first that is on, or else lane 0.
pub(super) fn choose_lane(code: &mut Code, named: Option<Word>, size: WaveSize) {
    let exec = place::scalar(slot::EXEC);
    match (named, size) {
        (Some(lane), _) => load(code, ECX, lane),
        (None, WaveSize::W32) => asm!(code; tzcnt ecx, [rdi + exec]),
        (None, WaveSize::W64) => asm!(code; tzcnt rcx, [rdi + exec]),
    }
    asm!(code; and ecx, size.lanes() as i32 - 1);
}
