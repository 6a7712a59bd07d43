//! One queue's command processor: the loop that fetches packets and hands each to its family.

use std::mem;

use quadwave_isa::Chip;
use quadwave_memory::AddressSpace;

use crate::cause::{Cause, malformed, unsupported};
use crate::error::Error;
use crate::gpu::{Gpu, UnknownChip};
use crate::launch::{Launch, Launcher};
use crate::opcode::Opcode;
use crate::packet::{Body, Header};
use crate::packets::counters::Counters;
use crate::packets::launch::{self, Bases, IndirectDraws};
use crate::packets::predicate::Predicate;
use crate::packets::wait::{self, Condition, Wait};
use crate::packets::{set, streamout, transfer};
use crate::registers::file::RegisterFile;
use crate::registers::geometry::{VGT_INDEX_TYPE, VGT_NUM_INSTANCES};
use crate::registers::space::Space;
use crate::request::{LaunchKind, Request};
use crate::stream::{IndirectBuffer, Stream};

/// How many packets one call of [`Processor::advance`] may take.
const PACKETS_PER_CALL: usize = 4096;

/// A transfer of more bytes than this ends a call of [`Processor::advance`].
const LARGE_TRANSFER: usize = 1 << 16;

/// The kind of hardware queue that a processor serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ring {
    /// It runs draws and dispatches.
    Graphics,
    /// It runs only dispatches.
    Compute,
}

/// Where a processor stands after [`Processor::advance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The submission has ended, and all its writes are done.
    Finished,
    /// There is more to do. The caller may first change mappings, serve another queue or give up.
    Paused,
    /// Nothing more can happen until the host or another queue writes to memory.
    Blocked(Wait),
}

/// What a packet leaves for the loop to do.
enum Effect {
    None,
    Pause,
    Block(Condition),
    Launch(Request),
}

impl From<()> for Effect {
    fn from((): ()) -> Self {
        Self::None
    }
}

impl From<Option<Condition>> for Effect {
    fn from(unmet: Option<Condition>) -> Self {
        unmet.map_or(Self::None, Self::Block)
    }
}

impl From<Request> for Effect {
    fn from(request: Request) -> Self {
        Self::Launch(request)
    }
}

/// What is left of the packet that was fetched last.
enum Unfinished {
    /// It was blocked, and runs again with the same body.
    Blocked(Header),
    Draws(IndirectDraws),
}

/// The command processor of one queue. Its state lasts from one submission to the next.
pub struct Processor {
    gpu: Gpu,
    ring: Ring,
    registers: RegisterFile,
    bases: Bases,
    predicate: Predicate,
    counters: Counters,
    stream: Stream,
    /// The words after the header of the packet that was fetched last.
    body: Vec<u32>,
    unfinished: Option<Unfinished>,
}

impl Processor {
    /// An idle queue, in the state that the kernel's driver leaves it in.
    pub fn new(chip: &'static Chip, ring: Ring) -> Result<Self, UnknownChip> {
        let gpu = Gpu::new(chip)?;
        let mut registers = RegisterFile::new(gpu.encoding.map);
        if gpu.encoding.has_clear_state {
            registers.clear_context();
        }
        registers.write_register_of(VGT_NUM_INSTANCES, 1);
        Ok(Self {
            gpu,
            ring,
            registers,
            bases: Bases::default(),
            predicate: Predicate::default(),
            counters: Counters::new(gpu, ring == Ring::Graphics),
            stream: Stream::default(),
            body: Vec::new(),
            unfinished: None,
        })
    }

    /// Begins a submission, and drops what is left of the one before.
    pub fn submit(&mut self, buffers: &[IndirectBuffer]) {
        self.stream = Stream::new(buffers);
        self.unfinished = None;
    }

    /// Runs packets up to the end of the next launch, a wait that is not met, or a bounded amount
    /// of work. It never sleeps. An error ends the submission.
    pub fn advance(
        &mut self,
        memory: &AddressSpace,
        launcher: &mut dyn Launcher,
    ) -> Result<Progress, Error> {
        self.run(memory, launcher).inspect_err(|_| self.submit(&[]))
    }

    fn run(
        &mut self,
        memory: &AddressSpace,
        launcher: &mut dyn Launcher,
    ) -> Result<Progress, Error> {
        for _ in 0..PACKETS_PER_CALL {
            let effect = self.step(memory);
            let packet = self.stream.location();
            match effect.map_err(|cause| Error::new(None, packet, cause))? {
                None => return Ok(Progress::Finished),
                Some(Effect::None) => {}
                Some(Effect::Pause) => break,
                Some(Effect::Block(condition)) => {
                    return Ok(Progress::Blocked(Wait { packet, condition }));
                }
                Some(Effect::Launch(request)) if request.is_empty() => {}
                Some(Effect::Launch(request)) => {
                    if (self.ring, request.kind()) == (Ring::Compute, LaunchKind::Draw) {
                        let cause = malformed!("a compute queue cannot draw");
                        return Err(Error::new(None, packet, cause));
                    }
                    let launch =
                        Launch { packet, request, registers: &self.registers, gpu: self.gpu };
                    let totals = launcher.launch(&launch, memory)?;
                    self.counters.count(request.kind(), totals, &self.registers);
                    streamout::advance(&mut self.registers, &totals.geometry);
                    break;
                }
            }
        }
        Ok(Progress::Paused)
    }

    /// Runs one packet, or one draw of an indirect packet. `None` is the end of the submission.
    fn step(&mut self, memory: &AddressSpace) -> Result<Option<Effect>, Cause> {
        let header = match self.unfinished.take() {
            Some(Unfinished::Draws(mut draws)) => {
                let request = draws.next(&mut self.registers, memory)?;
                self.unfinished = request.map(|_| Unfinished::Draws(draws));
                return Ok(Some(request.map_or(Effect::None, Effect::Launch)));
            }
            Some(Unfinished::Blocked(header)) => header,
            None => match self.stream.fetch(memory, &mut self.body)? {
                Some(header) => header,
                None => return Ok(None),
            },
        };
        if header.is_padding() || header.is_predicated() && self.predicate.skips() {
            return Ok(Some(Effect::None));
        }
        let opcode = header
            .opcode()
            .ok_or_else(|| unsupported!("the unknown opcode {:#04x}", header.opcode_number()))?;
        let body = mem::take(&mut self.body);
        let effect = self.execute(opcode, Body(&body), memory);
        self.body = body;
        if let Ok(Effect::Block(_)) = effect {
            self.unfinished = Some(Unfinished::Blocked(header));
        }
        effect.map(Some)
    }

    fn execute(
        &mut self,
        opcode: Opcode,
        body: Body,
        memory: &AddressSpace,
    ) -> Result<Effect, Cause> {
        use Opcode::*;
        use Space::{Context, Sh, Uconfig};
        let registers = &mut self.registers;
        Ok(match opcode {
            // Each packet ends before the next begins, and memory has no caches.
            NOP | ACQUIRE_MEM | PFP_SYNC_ME | HDP_FLUSH | PRIME_UTCL2 => Effect::None,
            // It tunes when hierarchical depth is written back.
            UPDATE_DB_SUMMARIZER_TIMEOUTS => Effect::None,

            SET_CONTEXT_REG => set::consecutive(registers, Context, body)?.into(),
            SET_SH_REG | SET_SH_REG_INDEX => set::consecutive(registers, Sh, body)?.into(),
            SET_UCONFIG_REG | SET_UCONFIG_REG_INDEX => {
                set::consecutive(registers, Uconfig, body)?.into()
            }
            SET_CONTEXT_REG_PAIRS => set::pairs(registers, Context, body)?.into(),
            SET_SH_REG_PAIRS => set::pairs(registers, Sh, body)?.into(),
            SET_UCONFIG_REG_PAIRS => set::pairs(registers, Uconfig, body)?.into(),
            SET_CONTEXT_REG_PAIRS_PACKED => set::packed_pairs(registers, Context, body)?.into(),
            SET_SH_REG_PAIRS_PACKED | SET_SH_REG_PAIRS_PACKED_N => {
                set::packed_pairs(registers, Sh, body)?.into()
            }
            CONTEXT_REG_RMW => set::modify(registers, body)?.into(),
            LOAD_CONTEXT_REG_INDEX => set::load(registers, Context, body, memory)?.into(),
            LOAD_SH_REG_INDEX => set::load(registers, Sh, body, memory)?.into(),
            CONTEXT_CONTROL => set::context_control(body)?.into(),
            CLEAR_STATE if self.gpu.encoding.has_clear_state => {
                set::clear_state(registers, body)?.into()
            }
            CLEAR_STATE => return Err(malformed!("{} has no such packet", self.gpu.chip)),
            INDEX_TYPE => set::single(registers, VGT_INDEX_TYPE::INDEX_TYPE, body)?.into(),
            NUM_INSTANCES => set::single(registers, VGT_NUM_INSTANCES, body)?.into(),

            INDIRECT_BUFFER => self.stream.branch(body)?.into(),
            COND_EXEC => self.stream.skip_if_zero(body, memory)?.into(),
            SET_PREDICATION => self.predicate.set(body, self.gpu.render_backends, memory)?.into(),
            WAIT_REG_MEM => wait::wait32(body, registers, memory)?.into(),
            WAIT_REG_MEM64 => wait::wait64(body, memory)?.into(),
            ATOMIC_MEM => wait::atomic(body, memory)?.into(),

            WRITE_DATA => transfer::write_data(body, registers, memory)?.into(),
            COPY_DATA => transfer::copy_data(body, &self.counters, registers, memory)?.into(),
            RELEASE_MEM => transfer::release_mem(body, memory)?.into(),
            DMA_DATA => match transfer::dma_data(body, memory)? {
                ..=LARGE_TRANSFER => Effect::None,
                _ => Effect::Pause,
            },
            EVENT_WRITE => self.counters.event_write(body, registers, memory)?.into(),
            EVENT_WRITE_ZPASS => self.counters.occlusion.dump(body.exactly()?, memory)?.into(),
            STRMOUT_BUFFER_UPDATE => streamout::update_buffer(body, registers, memory)?.into(),

            SET_BASE => self.bases.set_indirect(body)?.into(),
            INDEX_BASE => self.bases.set_index_address(body)?.into(),
            INDEX_BUFFER_SIZE => self.bases.set_index_count(body)?.into(),
            DISPATCH_DIRECT | DISPATCH_DIRECT_INTERLEAVED => {
                launch::dispatch_direct(registers, body)?.into()
            }
            DISPATCH_INDIRECT | DISPATCH_INDIRECT_INTERLEAVED => {
                self.bases.dispatch_indirect(registers, body, memory)?.into()
            }
            DRAW_INDEX_AUTO => launch::draw_auto(registers, body)?.into(),
            DRAW_INDEX_2 => launch::draw_indexed(registers, body)?.into(),
            DRAW_INDEX_OFFSET_2 => self.bases.draw_at_offset(registers, body)?.into(),
            DRAW_INDIRECT | DRAW_INDEX_INDIRECT => {
                let draws = self.bases.draw_indirect(body, opcode == DRAW_INDEX_INDIRECT)?;
                self.unfinished = Some(Unfinished::Draws(draws));
                Effect::None
            }
            DRAW_INDIRECT_MULTI | DRAW_INDEX_INDIRECT_MULTI => {
                let draws = self.bases.draw_multi(body, opcode != DRAW_INDIRECT_MULTI, memory)?;
                self.unfinished = Some(Unfinished::Draws(draws));
                Effect::None
            }

            SET_CONFIG_REG => return Err(unsupported!("privileged registers")),
            LOAD_CONTEXT_REG | LOAD_SH_REG | LOAD_UCONFIG_REG => {
                return Err(unsupported!("register shadowing"));
            }
            DISPATCH_MESH_DIRECT
            | DISPATCH_MESH_INDIRECT_MULTI
            | DISPATCH_TASK_STATE_INIT
            | DISPATCH_TASKMESH_GFX
            | DISPATCH_TASKMESH_DIRECT_ACE
            | DISPATCH_TASKMESH_INDIRECT_MULTI_ACE => {
                return Err(unsupported!("mesh and task shaders"));
            }
        })
    }
}
