//! Counters, waits and delays: what orders an instruction against earlier ones.

use crate::{Body, Counter, Generation, Instruction, Operand, Pipe, Segment};

/// An instruction does not start until `counter` is at most `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// A counter that the generation has.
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
    /// The counters that it increments.
    pub fn counters(&self, generation: impl Into<Generation>) -> Vec<Counter> {
        let generation = generation.into();
        let name = self.opcode.operation;
        let memory = |returns: bool| {
            let stores = name.contains("_store") || name.contains("_atomic");
            let writes_back = name.starts_with("global_wb");
            if !returns && (stores || writes_back) { Counter::Store } else { Counter::Load }
        };
        let counters: &[Counter] = match &self.body {
            Body::Scalar(_) if name.starts_with("s_sendmsg") => &[Counter::Scalar],
            Body::Scalar(_) if name == "s_get_barrier_state" => &[Counter::Scalar],
            Body::Scalar(_) if name == "s_barrier_signal_isfirst" => &[Counter::Scalar],
            Body::ScalarMemory(_) if name.contains("prefetch") => &[],
            Body::ScalarMemory(_) => &[Counter::Scalar],
            Body::Parameter(_) if self.pipe() == Pipe::LdsDirect => &[Counter::Export],
            Body::Scalar(_) | Body::Vector(_) | Body::Dual(_) | Body::Parameter(_) => &[],
            Body::Export(_) => &[Counter::Export],
            Body::Lds(_) if name == "ds_nop" => &[],
            Body::Lds(_) => &[Counter::Lds],
            Body::Buffer(_) if name.ends_with("_inv") || name.contains("wbinv") => &[],
            Body::Buffer(access) => &[memory(access.returns)],
            Body::Flat(access) if access.segment == Segment::Flat => {
                &[memory(access.destination.is_some()), Counter::Lds]
            }
            Body::Flat(access) => &[memory(access.destination.is_some())],
            Body::Image(_) if name.contains("_bvh") => &[Counter::Bvh],
            Body::Image(access) if access.sampler.is_some() || name == "image_msaa_load" => {
                &[Counter::Sample]
            }
            Body::Image(access) => &[memory(access.returns)],
        };
        counters.iter().map(|counter| counter.on(generation)).collect()
    }

    /// The counters that it waits for, VINTERP's `wait_exp` included.
    pub fn waits(&self, generation: impl Into<Generation>) -> Vec<Wait> {
        let generation = generation.into();
        use Counter::{Bvh, Export, Lds, Load, Sample, Scalar, Store};
        let (value, register) = match &self.body {
            Body::Scalar(alu) => match alu.sources[0] {
                Some((Operand::Scalar(registers), _)) => (alu.immediate, Some(registers.first)),
                _ => (alu.immediate, None),
            },
            Body::Vector(alu) => (alu.wait_exp.unwrap_or(u8::MAX).into(), None),
            _ => return Vec::new(),
        };
        let counts: &[(Counter, u16)] = match self.opcode.operation {
            "s_waitcnt" if generation >= Generation::Gfx11 => {
                &[(Load, value >> 10), (Export, value), (Lds, value >> 4)]
            }
            "s_waitcnt" => {
                &[(Load, value & 15 | value >> 14 << 4), (Export, value >> 4), (Lds, value >> 8)]
            }
            "s_waitcnt_vmcnt" | "s_wait_loadcnt" => &[(Load, value)],
            "s_waitcnt_vscnt" | "s_wait_storecnt" => &[(Store, value)],
            "s_waitcnt_lgkmcnt" | "s_wait_dscnt" => &[(Lds, value)],
            "s_waitcnt_expcnt" | "s_wait_expcnt" => &[(Export, value)],
            "s_wait_samplecnt" => &[(Sample, value)],
            "s_wait_bvhcnt" => &[(Bvh, value)],
            "s_wait_kmcnt" => &[(Scalar, value)],
            "s_wait_loadcnt_dscnt" => &[(Load, value >> 8), (Lds, value)],
            "s_wait_storecnt_dscnt" => &[(Store, value >> 8), (Lds, value)],
            "s_wait_idle" => &Counter::ALL.map(|counter| (counter, 0)),
            _ if matches!(self.body, Body::Vector(_)) => &[(Export, value)],
            _ => &[],
        };
        // gfx12 runs the old combined wait as `s_wait_idle`, whatever its operand.
        let idle = generation == Generation::Gfx12 && self.opcode.operation == "s_waitcnt";
        let all = Counter::ALL.map(|counter| (counter, 0));
        let wait = |&(counter, bits): &(Counter, u16)| {
            let maximum = counter.maximum(generation);
            let count = bits as u8 & maximum;
            (count < maximum && counter.on(generation) == counter).then_some(Wait {
                counter,
                count,
                register,
            })
        };
        if idle { &all } else { counts }.iter().filter_map(wait).collect()
    }

    /// The fields of `s_delay_alu`.
    pub fn delay(&self) -> Option<Delay> {
        let value = self.immediate_of("s_delay_alu")?;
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

    /// The fields of `s_waitcnt_depctr` and `s_wait_alu`, or the like waits of a parameter load.
    pub fn depctr(&self, generation: impl Into<Generation>) -> Option<Depctr> {
        let generation = generation.into();
        if let (Body::Parameter(load), Pipe::LdsDirect) = (&self.body, self.pipe()) {
            return Some(Depctr {
                va_vdst: Some(load.wait_va_vdst).filter(|&count| count < 15),
                vm_vsrc: (generation == Generation::Gfx12 && load.wait_vm_vsrc == 0).then_some(0),
                ..Depctr::default()
            });
        }
        let value = self.immediate_of("s_waitcnt_depctr")?;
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

    /// The unit that runs it.
    pub fn pipe(&self) -> Pipe {
        let name = self.opcode.operation;
        match &self.body {
            Body::Scalar(_) => scalar_pipe(&name["s_".len()..]),
            Body::Vector(_) => vector_pipe(&name["v_".len()..]),
            Body::Parameter(_) if name.starts_with("lds_") => Pipe::LdsDirect,
            Body::Dual(_) | Body::Parameter(_) => Pipe::Vector,
            Body::ScalarMemory(_) => Pipe::ScalarMemory,
            Body::Buffer(_) | Body::Flat(_) | Body::Image(_) => Pipe::VectorMemory,
            Body::Lds(_) => Pipe::Lds,
            Body::Export(_) => Pipe::Export,
        }
    }

    fn immediate_of(&self, operation: &str) -> Option<u16> {
        match &self.body {
            Body::Scalar(alu) if self.opcode.operation == operation => Some(alu.immediate),
            _ => None,
        }
    }
}

fn scalar_pipe(name: &str) -> Pipe {
    match name.split('_').next().unwrap_or(name) {
        "branch" | "cbranch" | "setpc" | "swappc" | "call" | "rfe" | "endpgm" | "subvector" => {
            Pipe::Branch
        }
        "sendmsg" | "sendmsghalt" | "ttracedata" => Pipe::Message,
        "wait" | "waitcnt" | "delay" | "nop" | "clause" | "barrier" | "sleep" | "wakeup"
        | "setprio" | "sethalt" | "setkill" | "trap" | "icache" | "code" | "version"
        | "incperflevel" | "decperflevel" => Pipe::Control,
        _ if name.contains("prefetch") => Pipe::Control,
        _ => Pipe::Scalar,
    }
}

fn vector_pipe(name: &str) -> Pipe {
    let name = name.strip_prefix("s_").unwrap_or(name);
    match name.split('_').next().unwrap_or(name) {
        "wmma" | "swmmac" => Pipe::Matrix,
        _ if name.contains("f64") => Pipe::Double,
        "rcp" | "rsq" | "sqrt" | "log" | "exp" | "sin" | "cos" => Pipe::Transcendental,
        _ => Pipe::Vector,
    }
}
