//! Counters, waits and delays: what orders an instruction against earlier ones.

use crate::chip::generation::Generation;
use crate::{
    BarrierOp, Body, CacheAction, Chip, Class, Counter, Hint, ImageOp, Instruction, Op, Operand,
    Pipe, Segment, WaitOp,
};

/// An instruction does not start until `counter` is at most `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// A counter that the chip has.
    pub counter: Counter,
    /// Below the counter's maximum.
    pub count: u8,
    /// The scalar slot that `s_waitcnt_vscnt` and the like name, unless it is `null`. Its value
    /// takes part in the count.
    pub register: Option<u8>,
}

/// The fields of `s_delay_alu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delay {
    /// `instid0`: what the next instruction depends on.
    pub first: Dependency,
    /// `instskip`: how many instructions after the next one `second` applies. 0 is `SAME`.
    pub skip: u8,
    /// `instid1`.
    pub second: Dependency,
}

/// One `instid` of `s_delay_alu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    /// `NO_DEP`, or a reserved code.
    None,
    /// The VALU instruction 1 to 4 back.
    Valu(u8),
    /// The transcendental instruction 1 to 3 back.
    Transcendental(u8),
    /// `FMA_ACCUM_CYCLE_1`.
    FmaAccumulate,
    /// 1 to 3 cycles for an earlier scalar instruction.
    SaluCycles(u8),
}

/// The counts that `s_waitcnt_depctr` or `s_wait_alu` waits for. `None` waits for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as the assembler names them")]
pub struct Depctr {
    pub va_vdst: Option<u8>,
    pub va_sdst: Option<u8>,
    pub va_ssrc: Option<u8>,
    pub hold_cnt: Option<u8>,
    pub vm_vsrc: Option<u8>,
    pub va_vcc: Option<u8>,
    pub sa_sdst: Option<u8>,
}

impl Instruction {
    /// The counters that the instruction increments.
    pub fn counters(&self, chip: &'static Chip) -> Vec<Counter> {
        let info = self.info();
        let cache = if let Class::Cache(cache) = info.class { Some(cache.action) } else { None };
        let memory = |returns: bool| {
            let writes_back =
                matches!(cache, Some(CacheAction::WriteBack | CacheAction::WriteBackInvalidate));
            let stores = info.writes_memory() || writes_back;
            if stores && !returns { Counter::Store } else { Counter::Load }
        };
        let is_answered = matches!(
            info.class,
            Class::Message(_) | Class::Barrier(BarrierOp::GetState | BarrierOp::SignalIsFirst)
        );
        let counters: &[Counter] = match &self.body {
            Body::Scalar(_) if is_answered => &[Counter::Scalar],
            Body::ScalarMemory(_) if cache == Some(CacheAction::Prefetch) => &[],
            Body::ScalarMemory(_) => &[Counter::Scalar],
            Body::Parameter(_) if self.pipe() == Pipe::LdsDirect => &[Counter::Export],
            Body::Scalar(_) | Body::Vector(_) | Body::Dual(_) | Body::Parameter(_) => &[],
            Body::Export(_) => &[Counter::Export],
            Body::Lds(_) if info.class == Class::Hint(Hint::LdsNop) => &[],
            Body::Lds(_) => &[Counter::Lds],
            Body::Buffer(_) if cache.is_some() => &[],
            Body::Buffer(access) => &[memory(access.returns)],
            Body::Flat(access) if access.segment == Segment::Flat => {
                &[memory(access.destination.is_some()), Counter::Lds]
            }
            Body::Flat(access) => &[memory(access.destination.is_some())],
            Body::Image(_) if info.image() == Some(ImageOp::IntersectRay) => &[Counter::Bvh],
            Body::Image(access)
                if access.sampler.is_some() || info.image() == Some(ImageOp::LoadSamples) =>
            {
                &[Counter::Sample]
            }
            Body::Image(access) => &[memory(access.returns)],
        };
        counters.iter().map(|counter| counter.on(chip)).collect()
    }

    /// The counters that the instruction waits for, VINTERP's `wait_exp` included.
    pub fn waits(&self, chip: &'static Chip) -> Vec<Wait> {
        use Counter::{Export, Lds, Load};
        let (value, register) = match &self.body {
            Body::Scalar(alu) => match alu.sources[0] {
                Some((Operand::Scalar(registers), _)) => (alu.immediate, Some(registers.first)),
                _ => (alu.immediate, None),
            },
            Body::Vector(alu) => (alu.wait_exp.unwrap_or(u8::MAX).into(), None),
            _ => return Vec::new(),
        };
        let idle = Counter::ALL.map(|counter| (counter, 0));
        let counts: &[(Counter, u16)] = match self.info().class {
            Class::Wait(WaitOp::Combined) => match chip.generation {
                Generation::Gfx9 | Generation::Gfx10 => &[
                    (Load, value & 15 | value >> 14 << 4),
                    (Export, value >> 4),
                    (Lds, value >> 8),
                ],
                Generation::Gfx11 => &[(Load, value >> 10), (Export, value), (Lds, value >> 4)],
                // gfx12 runs the old combined wait as `s_wait_idle`, whatever its operand.
                Generation::Gfx12 => &idle,
            },
            Class::Wait(WaitOp::One(counter)) => &[(counter, value)],
            Class::Wait(WaitOp::WithLds(counter)) => &[(counter, value >> 8), (Lds, value)],
            Class::Wait(WaitOp::Idle) => &idle,
            Class::Interpolate(_) => &[(Export, value)],
            _ => &[],
        };
        let wait = |&(counter, bits): &(Counter, u16)| {
            let maximum = counter.maximum(chip);
            let count = bits as u8 & maximum;
            (count < maximum && counter.on(chip) == counter).then_some(Wait {
                counter,
                count,
                register,
            })
        };
        counts.iter().filter_map(wait).collect()
    }

    /// The fields of `s_delay_alu`.
    pub fn delay(&self) -> Option<Delay> {
        let value = self.immediate_of(Op::S_DELAY_ALU)?;
        let dependency = |bits: u16| match bits as u8 & 15 {
            code @ 1..=4 => Dependency::Valu(code),
            code @ 5..=7 => Dependency::Transcendental(code - 4),
            8 => Dependency::FmaAccumulate,
            code @ 9..=11 => Dependency::SaluCycles(code - 8),
            _ => Dependency::None,
        };
        let skip = (value >> 4) as u8 & 7;
        Some(Delay { first: dependency(value), skip, second: dependency(value >> 7) })
    }

    /// The fields of `s_waitcnt_depctr` and `s_wait_alu`, or the same fields of a parameter load.
    pub fn depctr(&self, chip: &'static Chip) -> Option<Depctr> {
        if let (Body::Parameter(load), Pipe::LdsDirect) = (&self.body, self.pipe()) {
            return Some(Depctr {
                va_vdst: Some(load.wait_va_vdst).filter(|&count| count < 15),
                vm_vsrc: (chip.generation == Generation::Gfx12 && load.wait_vm_vsrc == 0)
                    .then_some(0),
                ..Depctr::default()
            });
        }
        let value = self.immediate_of(Op::S_WAITCNT_DEPCTR)?;
        let field = |shift: u8, mask: u8| Some((value >> shift) as u8 & mask).filter(|&n| n < mask);
        Some(Depctr {
            va_vdst: field(12, 15),
            va_sdst: field(9, 7),
            va_ssrc: field(8, 1),
            hold_cnt: field(7, 1),
            vm_vsrc: field(2, 7),
            va_vcc: field(1, 1),
            sa_sdst: field(0, 1),
        })
    }

    /// The cache policy of a memory instruction, in LLVM's `cpol` layout. Zero for any other.
    pub fn cache_policy(&self) -> u8 {
        match &self.body {
            Body::Buffer(access) => access.cache_policy,
            Body::Flat(access) => access.cache_policy,
            Body::Image(access) => access.cache_policy,
            Body::ScalarMemory(access) => access.cache_policy,
            _ => 0,
        }
    }

    /// The unit that runs the instruction.
    pub fn pipe(&self) -> Pipe {
        self.info().pipe()
    }

    fn immediate_of(&self, op: Op) -> Option<u16> {
        match &self.body {
            Body::Scalar(alu) if self.op() == op => Some(alu.immediate),
            _ => None,
        }
    }
}
