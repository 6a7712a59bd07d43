//! Turns a graph into instructions, and gives its values the host's registers.

use dynasmrt::DynamicLabel;
use quadwave_simd::Primitive::*;

use super::code::{Code, place};
use super::graph::{Graph, Id, Node, Operator};
use super::scalar::{EAX, EDX};

/// What is done with a value.
#[derive(Clone, Copy)]
pub(super) enum Use {
    /// The value is computed now, for a later use.
    Prepare,
    /// The code leaves for this label if the condition holds in any lane.
    Guard(DynamicLabel),
    /// The value is stored to this row and quarter.
    Store(u16, u8),
    /// The condition's eight bits become this byte of `edx`. Byte 0 must come first.
    Bits(u8),
    /// The value stays in its register for the next step.
    Keep,
}

/// The last operand of an instruction.
#[derive(Clone, Copy)]
enum RegisterOrMemory {
    Register(u8),
    /// A byte offset in the register file.
    File(i32),
    Constant(DynamicLabel),
}

/// Emits an instruction with a `RegisterOrMemory` operand after `$start`, and before any `$end`.
macro_rules! with_source {
    ($code:expr, $source:expr; $($start:tt)*) => { with_source!(@ $code, $source; [$($start)*] []) };
    (@ $code:expr, $source:expr; [$($start:tt)*] [$($end:tt)*]) => {
        match $source {
            RegisterOrMemory::Register(number) => asm!($code; $($start)*, Ry(number) $($end)*),
            RegisterOrMemory::File(offset) => asm!($code; $($start)*, [rdi + offset] $($end)*),
            RegisterOrMemory::Constant(label) => asm!($code; $($start)*, [=>label] $($end)*),
        }
    };
}

struct Schedule<'a> {
    code: &'a mut Code,
    nodes: &'a [Node],
    /// For each node, how many of its uses are still to come.
    uses: Vec<u32>,
    /// For each node, the AVX2 register that holds it now.
    registers: Vec<Option<u8>>,
    /// A bit for each AVX2 register that is free.
    free: u16,
    /// The operands of the instruction that is being emitted.
    in_use: Vec<Id>,
}

/// Emits the uses in order. Returns the registers of the values that are kept.
pub(super) fn emit(code: &mut Code, graph: &Graph, uses: &[(Id, Use)]) -> Vec<u8> {
    let nodes = &graph.nodes[..];
    let mut schedule = Schedule {
        code,
        nodes,
        uses: vec![0; nodes.len()],
        registers: vec![None; nodes.len()],
        free: u16::MAX,
        in_use: Vec::new(),
    };
    uses.iter().for_each(|&(id, _)| schedule.uses[id] += 1);
    for (id, node) in nodes.iter().enumerate().rev() {
        if schedule.uses[id] > 0 {
            node.operands().iter().for_each(|&operand| schedule.uses[operand] += 1);
            if let Node::Held(register) = *node {
                schedule.registers[id] = Some(register);
                schedule.free &= !(1 << register);
            }
        }
    }
    let mut kept = Vec::new();
    for &(id, usage) in uses {
        let register = schedule.register(id);
        let code = &mut *schedule.code;
        match usage {
            Use::Prepare => {}
            Use::Guard(exit) => asm!(code; vtestps Ry(register), Ry(register); jnz =>exit),
            Use::Store(row, slice) => {
                asm!(code; vmovaps [rdi + place::slice(row, slice)], Ry(register));
            }
            Use::Bits(0) => sign_bits(code, EDX, register),
            Use::Bits(slice) => {
                sign_bits(code, EAX, register);
                asm!(code; shl eax, 8 * slice as i8; or edx, eax);
            }
            Use::Keep => {
                kept.push(register);
                continue;
            }
        }
        schedule.release(id);
    }
    kept
}

impl Schedule<'_> {
    /// Takes a free register. If there is none it flags the step, whose code is then thrown away.
    fn allocate(&mut self) -> u8 {
        if self.free == 0 {
            self.evict();
        }
        self.code.is_out_of_registers |= self.free == 0;
        let register = self.free.trailing_zeros() as u8 % 16;
        self.free &= !(1 << register);
        register
    }

    /// Frees the registers of values that can be loaded again.
    fn evict(&mut self) {
        for (id, node) in self.nodes.iter().enumerate() {
            if matches!(node, Node::Constant(_) | Node::Uniform(_)) && !self.in_use.contains(&id) {
                self.free |= self.registers[id].take().map_or(0, |register| 1 << register);
            }
        }
    }

    /// Counts one use of a node as done, and frees its register after the last.
    fn release(&mut self, id: Id) {
        self.uses[id] -= 1;
        if let Some(register) = self.registers[id].take_if(|_| self.uses[id] == 0) {
            self.free |= 1 << register;
        }
    }

    /// Where a node lies in memory, if an instruction can read it there.
    fn in_memory(&mut self, id: Id) -> Option<RegisterOrMemory> {
        match self.nodes[id] {
            _ if self.registers[id].is_some() => None,
            Node::Constant(words) => Some(RegisterOrMemory::Constant(self.code.constant(words))),
            Node::Stored(row, slice) if self.uses[id] == 1 => {
                Some(RegisterOrMemory::File(place::slice(row, slice)))
            }
            _ => None,
        }
    }

    fn source(&mut self, id: Id) -> RegisterOrMemory {
        self.in_memory(id).unwrap_or_else(|| RegisterOrMemory::Register(self.register(id)))
    }

    /// The register that holds a node, which is computed or loaded first if necessary.
    fn register(&mut self, id: Id) -> u8 {
        if let Some(register) = self.registers[id] {
            return register;
        }
        let register = match self.nodes[id] {
            Node::Apply(Operator::Each(Fused), operands) => self.fuse(operands),
            Node::Apply(operator, operands) => self.apply(id, operator, operands),
            leaf => self.load(leaf),
        };
        *self.registers[id].insert(register)
    }

    fn load(&mut self, leaf: Node) -> u8 {
        let to = self.allocate();
        let code = &mut *self.code;
        match leaf {
            Node::Stored(row, slice) => {
                asm!(code; vmovaps Ry(to), [rdi + place::slice(row, slice)])
            }
            Node::Uniform(slot) => {
                asm!(code; vpbroadcastd Ry(to), DWORD [rdi + place::scalar(slot)]);
            }
            Node::Lanes(slot, slice) => asm!(code
                ; movzx eax, BYTE [rdi + place::scalar(slot) + i32::from(slice)]
                ; shl eax, 5
                ; vmovaps Ry(to), [r10 + rax]
            ),
            Node::Constant(words) => {
                let label = code.constant(words);
                asm!(code; vmovaps Ry(to), [=>label]);
            }
            Node::Held(_) | Node::Apply(..) => unreachable!("these are not loaded"),
        }
        to
    }

    /// Emits the computed operands first, so that the loaded ones occupy no register meanwhile.
    fn prepare(&mut self, operands: &[Id]) {
        for &operand in operands.iter().filter(|&&id| matches!(self.nodes[id], Node::Apply(..))) {
            self.register(operand);
        }
        operands.clone_into(&mut self.in_use);
    }

    /// Orders two commuting operands so that one which can be read from memory is the second.
    fn commute(&mut self, a: Id, b: Id) -> (Id, Id) {
        if self.in_memory(b).is_none() && self.in_memory(a).is_some() { (b, a) } else { (a, b) }
    }

    /// Emits `a * b + c`. `vfmadd231ps` overwrites its addend, so `c` is copied unless this is its
    /// last use.
    fn fuse(&mut self, [a, b, c]: [Id; 3]) -> u8 {
        self.prepare(&[a, b, c]);
        let (a, b) = self.commute(a, b);
        let (factor, other) = (self.register(a), self.source(b));
        let sum = self.registers[c].take_if(|_| self.uses[c] == 1).unwrap_or_else(|| {
            let (addend, sum) = (self.source(c), self.allocate());
            with_source!(self.code, addend; vmovaps Ry(sum));
            sum
        });
        with_source!(self.code, other; vfmadd231ps Ry(sum), Ry(factor));
        [a, b, c].into_iter().for_each(|operand| self.release(operand));
        sum
    }

    fn apply(&mut self, id: Id, operator: Operator, [a, b, c]: [Id; 3]) -> u8 {
        let operands = self.nodes[id].operands();
        self.prepare(operands);
        let (first, last) = match operator {
            _ if operands.len() == 1 => (None, a),
            Operator::Each(Choose) => (Some(c), b),
            Operator::Each(And | Or | Xor | Plus | Times | Equals | FloatPlus | FloatTimes) => {
                let (a, b) = self.commute(a, b);
                (Some(a), b)
            }
            _ => (Some(a), b),
        };
        let condition = if operands.len() == 3 { self.register(a) } else { 0 };
        let (first, last) = (first.map_or(0, |id| self.register(id)), self.source(last));
        operands.iter().for_each(|&operand| self.release(operand));
        let to = self.allocate();
        instruction(self.code, operator, [to, first, condition], last);
        to
    }
}

/// `vmovmskps`, which the assembler refuses to encode for 256 bits.
fn sign_bits(code: &mut Code, to: u8, from: u8) {
    code.assembler.extend([0xc4, 0xe1 ^ (from / 8) << 5, 0x7c, 0x50, 0xc0 | to << 3 | (from % 8)]);
}

fn instruction(
    code: &mut Code,
    operator: Operator,
    [to, first, condition]: [u8; 3],
    last: RegisterOrMemory,
) {
    macro_rules! one {
        ($name:ident $($end:tt)*) => { with_source!(@ code, last; [$name Ry(to)] [$($end)*]) };
    }
    macro_rules! two {
        ($name:ident $($end:tt)*) => { with_source!(@ code, last; [$name Ry(to), Ry(first)] [$($end)*]) };
    }
    let primitive = match operator {
        Operator::Each(primitive) => primitive,
        Operator::Permute => return two!(vpermd),
        Operator::EvenProducts => return two!(vpmuludq),
        Operator::OddLanes => return one!(vmovshdup),
    };
    match primitive {
        And => two!(vpand),
        Or => two!(vpor),
        Xor => two!(vpxor),
        ShiftLeft => two!(vpsllvd),
        ShiftRight => two!(vpsrlvd),
        ShiftSigned => two!(vpsravd),
        Plus => two!(vpaddd),
        Minus => two!(vpsubd),
        Times => two!(vpmulld),
        Least => two!(vpminud),
        Greatest => two!(vpmaxud),
        LeastSigned => two!(vpminsd),
        GreatestSigned => two!(vpmaxsd),
        Equals => two!(vpcmpeqd),
        ExceedsSigned => two!(vpcmpgtd),
        Choose => two!(vblendvps, Ry(condition)),
        FloatPlus => two!(vaddps),
        FloatMinus => two!(vsubps),
        FloatTimes => two!(vmulps),
        FloatOver => two!(vdivps),
        SquareRoot => one!(vsqrtps),
        // Bits 0 and 1 of the immediate are the rounding mode, and bit 3 suppresses the inexact
        // exception.
        Nearest => one!(vroundps, 8),
        Floor => one!(vroundps, 9),
        Ceiling => one!(vroundps, 10),
        Truncated => one!(vroundps, 11),
        FloatEquals => two!(vcmpeqps),
        FloatBelow => two!(vcmpltps),
        FloatAtMost => two!(vcmpleps),
        Unordered => two!(vcmpunordps),
        AsFloat => one!(vcvtdq2ps),
        AsInteger => one!(vcvttps2dq),
        TimesHigh | Fused => unreachable!("these take several instructions"),
    }
}
