//! The common scalar operations. Their results are those of `quadwave-alu`.

use quadwave_isa::{
    AluKind, Class, Compare, CompareType, Gate, Logic, Op, Predicate, SaveExec, WaveSize, slot,
};
use quadwave_simd::{Pair, Sink, Word, spare};

use super::code::{Code, place};

pub(super) const EAX: u8 = 0;
const ECX: u8 = 1;
pub(super) const EDX: u8 = 2;
const ESI: u8 = 6;

/// The host registers for the low and high word of each source. The result replaces the first.
const FIRST: [u8; 2] = [EAX, EDX];
const SECOND: [u8; 2] = [ECX, ESI];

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
    Logic(Logic),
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
    /// The operands' width in 32-bit words.
    words: usize,
    /// EXEC is the second source and takes the result. The destination takes the old EXEC.
    saves_exec: bool,
    /// The index of the source that is a signed 16-bit immediate, if any.
    simm16: Option<usize>,
}

impl Operation {
    /// `None` if the operation is left to the interpreter.
    pub(super) fn of(op: Op) -> Option<Self> {
        let info = op.info();
        let (kind, simm16) = match info.class {
            Class::Salu(salu) => (arithmetic(op, salu.kind)?, (op == Op::S_MOVK_I32).then_some(0)),
            Class::ScalarCompare(compare) => {
                let has_simm16 = compare.has_immediate && compare.operands == CompareType::I32;
                (ScalarOpKind::Compare(comparison(compare)?), has_simm16.then_some(1))
            }
            Class::SaveExec(SaveExec { logic, saves_old: true }) => {
                (ScalarOpKind::Logic(logic), None)
            }
            _ => return None,
        };
        let saves_exec = matches!(info.class, Class::SaveExec(_));
        Some(Self { kind, words: 1 + usize::from(info.is_64_bit()), saves_exec, simm16 })
    }

    pub(super) fn saves_exec(self) -> bool {
        self.saves_exec
    }

    pub(super) fn emit(self, code: &mut Code, mut sources: [Pair; 2], mut sink: Sink) {
        if let Some(simm16) = self.simm16 {
            sources[simm16] = Pair::constant((sources[simm16].0[0].constant as i16 as u32).into());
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
                // SCC says whether the result is nonzero.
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
            // ORs each quad's bits into its lowest, and multiplies by 15 to copy that to all four.
            ScalarOpKind::WholeQuad => asm!(code
                ; rorx Rd(b), Rd(a), 1
                ; or Rd(a), Rd(b)
                ; rorx Rd(b), Rd(a), 2
                ; or Rd(a), Rd(b)
                ; and Rd(a), 0x1111_1111
                ; imul Rd(a), Rd(a), 15
            ),
            ScalarOpKind::Not => invert(code, a, true),
            ScalarOpKind::Logic(Logic { gate, inverts_inputs, inverts_result }) => {
                invert(code, a, inverts_inputs[0]);
                invert(code, b, inverts_inputs[1]);
                match gate {
                    Gate::And => asm!(code; and Rd(a), Rd(b)),
                    Gate::Or => asm!(code; or Rd(a), Rd(b)),
                    Gate::Xor => asm!(code; xor Rd(a), Rd(b)),
                }
                invert(code, a, inverts_result);
            }
            ScalarOpKind::Add(_) => asm!(code; add eax, ecx),
            ScalarOpKind::Subtract(_) | ScalarOpKind::Compare(_) => asm!(code; sub eax, ecx),
            ScalarOpKind::AddWithCarry => {
                // `neg` sets the host's carry flag if SCC is set.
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

fn arithmetic(op: Op, family: AluKind) -> Option<ScalarOpKind> {
    Some(match (op, family) {
        (_, AluKind::Move) => ScalarOpKind::Move,
        (_, AluKind::Select) => ScalarOpKind::Select,
        (_, AluKind::WholeQuad) => ScalarOpKind::WholeQuad,
        (_, AluKind::Not) => ScalarOpKind::Not,
        (_, AluKind::Logic(logic)) => ScalarOpKind::Logic(logic),
        (Op::S_ADD_U32, _) => ScalarOpKind::Add(HostCondition::Below),
        (Op::S_ADD_I32, _) => ScalarOpKind::Add(HostCondition::Overflow),
        (Op::S_SUB_U32, _) => ScalarOpKind::Subtract(HostCondition::Below),
        (Op::S_SUB_I32, _) => ScalarOpKind::Subtract(HostCondition::Overflow),
        (Op::S_ADDC_U32, _) => ScalarOpKind::AddWithCarry,
        (Op::S_MUL_I32, _) => ScalarOpKind::Multiply,
        (Op::S_LSHL_B32, _) => ScalarOpKind::ShiftLeft,
        (Op::S_LSHR_B32, _) => ScalarOpKind::ShiftRight,
        (Op::S_ASHR_I32, _) => ScalarOpKind::ShiftSigned,
        _ => return None,
    })
}

fn comparison(compare: Compare) -> Option<HostCondition> {
    use CompareType::{I32, U32};
    Some(match (compare.predicate, compare.operands) {
        (Predicate::Eq, U32 | I32) => HostCondition::Equal,
        (Predicate::Lg, U32 | I32) => HostCondition::Unequal,
        (Predicate::Lt, U32) => HostCondition::Below,
        (Predicate::Le, U32) => HostCondition::BelowOrEqual,
        (Predicate::Gt, U32) => HostCondition::Above,
        (Predicate::Ge, U32) => HostCondition::AboveOrEqual,
        (Predicate::Lt, I32) => HostCondition::Less,
        (Predicate::Le, I32) => HostCondition::LessOrEqual,
        (Predicate::Gt, I32) => HostCondition::Greater,
        (Predicate::Ge, I32) => HostCondition::GreaterOrEqual,
        _ => return None,
    })
}

/// Writes only the low byte of SCC's slot, because its other bytes are always zero.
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

/// Sets the host's zero flag if a 64-bit value is zero.
pub(super) fn test(code: &mut Code, Pair([low, high]): Pair) {
    load(code, EAX, low);
    if high == Word::constant(0) {
        asm!(code; test eax, eax);
    } else {
        load(code, ECX, high);
        asm!(code; or eax, ecx);
    }
}

/// Puts in `rcx` the lane `named`, or else the first active lane, or else lane 0.
pub(super) fn choose_lane(code: &mut Code, named: Option<Word>, size: WaveSize) {
    let exec = place::scalar(slot::EXEC);
    match (named, size) {
        (Some(lane), _) => load(code, ECX, lane),
        (None, WaveSize::W32) => asm!(code; tzcnt ecx, [rdi + exec]),
        (None, WaveSize::W64) => asm!(code; tzcnt rcx, [rdi + exec]),
    }
    asm!(code; and ecx, size.lanes() as i32 - 1);
}
