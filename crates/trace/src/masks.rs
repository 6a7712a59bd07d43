//! Tracks lane masks through the scalar registers: whether each is an exact, whole-quad or
//! whole-wave mask, and which instruction cleared each of its bits.

use std::collections::HashMap;
use std::sync::Arc;

use quadwave_isa::{
    AluKind, Body, Class, Gate, Location, Op, Operand, Salu, SaveExec, ScalarAlu, VectorAlu, slot,
};
use quadwave_wave::{LaneMask, Located, Wave};

/// Which lanes a mask may hold, as LLVM's SIWholeQuadMode distinguishes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// Live lanes only.
    #[default]
    Exact,
    /// WQM: live lanes and the helper lanes of their quads.
    WholeQuad,
    /// WWM: any lane.
    WholeWave,
}

/// One execution of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepId {
    /// How many instructions the wave had executed before it.
    pub step: usize,
    /// The instruction's index in the program.
    pub instruction: usize,
}

/// When and why a bit of a mask became zero.
#[derive(Clone, Copy, Default)]
struct Cleared {
    /// The step that first cleared the bit, in this register or in a mask that it was derived from.
    cause: StepId,
    /// The step at which the bit became zero in this register.
    when: StepId,
}

/// What is known about 32 bits of a scalar register.
#[derive(Clone, Default)]
struct MaskInfo {
    mode: Option<Mode>,
    /// The mode of the mask that this one is the complement of.
    complement_of: Option<Mode>,
    /// For each bit, why it is clear. Only masks derived from the launch mask have a history.
    history: Option<Arc<[Cleared; 32]>>,
}

/// One 32-bit word of a source operand, as it was before the instruction.
struct Input {
    bits: u32,
    mask: MaskInfo,
    slot: Option<u8>,
}

/// What is known about the lane masks of one wave.
#[derive(Default)]
pub struct MaskTracker {
    slots: Vec<MaskInfo>,
    /// Masks that `v_writelane_b32` spilled, by VGPR and lane.
    spilled: HashMap<(u8, u32), MaskInfo>,
    /// The scalar registers and SCC before the present instruction.
    old: Vec<u32>,
    old_scc: bool,
    /// For each half of the wave, the tracked mask that last became empty. An early exit tests such
    /// a mask and then sets EXEC to the constant 0, which inherits this history.
    emptied: [MaskInfo; 2],
    /// The number of the present program's first instruction.
    first: usize,
}

impl MaskTracker {
    /// The state at launch: EXEC is the launch mask, and nothing else is known.
    pub fn at_launch() -> Self {
        let mut slots = vec![MaskInfo::default(); slot::COUNT];
        let launch = MaskInfo {
            mode: Some(Mode::Exact),
            complement_of: None,
            history: Some(Arc::default()),
        };
        slots[usize::from(slot::EXEC)..].fill(launch);
        Self { slots, ..Self::default() }
    }

    /// The wave enters a program whose instructions are numbered from `first`.
    pub fn enter_program(&mut self, first: usize) {
        self.first = first;
    }

    pub(crate) fn mode(&self) -> Mode {
        self.slots[usize::from(slot::EXEC)].mode.unwrap_or_default()
    }

    /// Updates `losses`, the covered lanes that will export nothing, each with the step that
    /// cleared its bit of EXEC. Lanes in `kept` are removed, and the other covered lanes are added.
    pub fn note_losses(&self, kept: LaneMask, wave: &Wave, losses: &mut Vec<(usize, StepId)>) {
        losses.retain(|loss| !kept.contains(loss.0));
        for lane in (wave.coverage() & !kept).lanes() {
            if let Some(history) = &self.slots[usize::from(slot::EXEC) + lane / 32].history
                && losses.iter().all(|loss| loss.0 != lane)
            {
                losses.push((lane, history[lane % 32].cause));
            }
        }
    }

    /// Must be called before each instruction.
    pub fn before(&mut self, wave: &Wave) {
        self.old.clear();
        self.old.extend((0..slot::COUNT).map(|slot| wave.sgpr(slot as u8)));
        self.old_scc = wave.scc();
    }

    /// Must be called after each instruction. `step` counts the instructions executed before it.
    pub fn after(&mut self, step: usize, at: &Located, wave: &Wave) {
        let (now, op) = (StepId { step, instruction: self.first + at.index }, at.instruction.op());
        let writes = at.instruction.writes(wave.target());
        let writes_scalars = writes.iter().any(|location| matches!(location, Location::Scalar(_)));
        if !writes_scalars && op != Op::V_WRITELANE_B32 {
            return;
        }
        let results = match &at.instruction.body {
            Body::Scalar(alu) => self.scalar(now, op, alu, wave),
            Body::Vector(alu) => self.vector(now, op, alu, wave),
            _ => Vec::new(),
        };
        for written in writes {
            let Location::Scalar(slots) = written else { continue };
            for index in slots.indices() {
                let result = results
                    .iter()
                    .find(|result| usize::from(result.0) == index)
                    .map(|result| result.1.clone());
                let mut mask = result.unwrap_or_default();
                if index >= slot::EXEC.into() {
                    mask = self.as_exec(now, index as u8, mask, wave);
                }
                if mask.history.is_some() && wave.sgpr(index as u8) == 0 && !wave.scc() {
                    self.emptied[index - slots.indices().start] = mask.clone();
                }
                self.slots[index] = mask;
            }
        }
    }

    fn input(&self, operand: Operand, half: u8) -> Input {
        match operand {
            Operand::Scalar(slots) if half < slots.count => self.slot(slots.first + half),
            Operand::Integer(-1) => Input {
                bits: u32::MAX,
                mask: MaskInfo { mode: Some(Mode::WholeWave), ..MaskInfo::default() },
                slot: None,
            },
            _ => Input { bits: 0, mask: MaskInfo::default(), slot: None },
        }
    }

    fn slot(&self, slot: u8) -> Input {
        Input {
            bits: self.old[usize::from(slot)],
            mask: self.slots[usize::from(slot)].clone(),
            slot: Some(slot),
        }
    }

    fn scalar(&self, now: StepId, op: Op, alu: &ScalarAlu, wave: &Wave) -> Vec<(u8, MaskInfo)> {
        let (kind, rewrites_exec, saves_old) = match op.class() {
            Class::Salu(Salu { kind, .. }) => (kind, false, false),
            Class::SaveExec(SaveExec { logic, saves_old }) => {
                (AluKind::Logic(logic), true, saves_old)
            }
            // The result of anything else is not a known mask.
            _ => return Vec::new(),
        };
        let inverted =
            if let AluKind::Logic(logic) = kind { logic.inverts_inputs } else { [false; 2] };
        let mut results = Vec::new();
        for half in 0..1 + u8::from(op.info().is_64_bit()) {
            let source =
                |number: usize| alu.sources[number].map(|source| self.input(source.0, half));
            let exec = slot::EXEC + half;
            let named = if let Some(Operand::Scalar(slots)) = alu.destination {
                Some(slots.first + half)
            } else {
                None
            };
            let (Some(first), Some(target)) =
                (source(0), if rewrites_exec { Some(exec) } else { named })
            else {
                continue;
            };
            let inputs =
                [Some(first), if rewrites_exec { Some(self.slot(exec)) } else { source(1) }];
            // A complemented operand clears bits, but passes on neither mode nor history.
            let positive =
                inputs.into_iter().zip(inverted).filter(|&(_, is_inverted)| !is_inverted);
            let mut inputs: Vec<_> = positive.filter_map(|(input, _)| input).collect();
            let combine =
                |gate, inputs: &[Input]| combine(now, gate, inputs, target, wave.sgpr(target));
            let is_all = |input: &Input| input.slot.is_none() && input.bits == u32::MAX;
            let mask = match kind {
                AluKind::Move => inputs.swap_remove(0).mask,
                AluKind::Select => inputs.swap_remove(usize::from(!self.old_scc)).mask,
                AluKind::WholeQuad => MaskInfo {
                    mode: inputs[0].mask.mode.max(Some(Mode::WholeQuad)),
                    ..inputs.swap_remove(0).mask
                },
                AluKind::Not => complement(&inputs[0].mask),
                AluKind::Logic(logic) if !logic.inverts_result => {
                    match inputs.iter().position(is_all) {
                        Some(all) if logic.gate == Gate::Xor => complement(&inputs[1 - all].mask),
                        _ => combine(logic.gate, &inputs),
                    }
                }
                _ => continue,
            };
            results.push((target, mask.clone()));
            let saved = if saves_old { self.slot(exec).mask } else { mask };
            results.extend(named.filter(|_| rewrites_exec).map(|named| (named, saved)));
        }
        results
    }

    fn vector(&mut self, now: StepId, op: Op, alu: &VectorAlu, wave: &Wave) -> Vec<(u8, MaskInfo)> {
        let operand = |number: usize| alu.sources[number].map(|source| source.operand);
        let lane = match operand(1) {
            Some(Operand::Integer(lane)) => lane as u32,
            _ => u32::MAX,
        };
        match (op, alu.destination.map(|destination| destination.operand), operand(0)) {
            (Op::V_WRITELANE_B32, Some(Operand::Vector(vgprs)), Some(source)) => {
                self.spilled.insert((vgprs.first, lane), self.input(source, 0).mask);
                Vec::new()
            }
            (Op::V_READLANE_B32, Some(Operand::Scalar(slots)), Some(Operand::Vector(vgprs))) => {
                self.spilled
                    .get(&(vgprs.first, lane))
                    .map(|mask| (slots.first, mask.clone()))
                    .into_iter()
                    .collect()
            }
            _ => {
                let halves = 0..wave.target().wave_size.mask_dwords();
                let narrowed = |exec: u8| {
                    (exec, combine(now, Gate::And, &[self.slot(exec)], exec, wave.sgpr(exec)))
                };
                let mut results: Vec<_> =
                    halves.clone().map(|half| narrowed(slot::EXEC + half)).collect();
                if let Some(Operand::Scalar(slots)) = alu.mask_destination {
                    results.extend(halves.map(|half| {
                        (
                            slots.first + half,
                            MaskInfo { mode: Some(self.mode()), ..MaskInfo::default() },
                        )
                    }));
                }
                results
            }
        }
    }

    /// Completes a value that is written to EXEC. EXEC always has a mode and a history, even if its
    /// source has neither.
    fn as_exec(&self, now: StepId, slot: u8, mask: MaskInfo, wave: &Wave) -> MaskInfo {
        let (exec, coverage) = (wave.exec(), wave.coverage());
        let least = match () {
            () if exec.is_within(coverage) => Mode::Exact,
            () if exec.is_within(coverage.whole_quads()) => Mode::WholeQuad,
            () => Mode::WholeWave,
        };
        let sets_coverage =
            coverage != wave.launch_mask() && mask.history.is_none() && exec == coverage;
        let emptied = self.emptied[usize::from(slot - slot::EXEC)]
            .history
            .clone()
            .filter(|_| exec.is_empty());
        let narrowed =
            || combine(now, Gate::And, &[self.slot(slot)], slot, wave.sgpr(slot)).history;
        MaskInfo {
            mode: if sets_coverage { Some(Mode::Exact) } else { mask.mode.max(Some(least)) },
            complement_of: mask.complement_of,
            history: mask.history.or(emptied).or_else(narrowed),
        }
    }
}

fn complement(mask: &MaskInfo) -> MaskInfo {
    let history = mask
        .history
        .clone()
        .filter(|_| mask.complement_of.is_some() || mask.mode < Some(Mode::WholeWave));
    match mask.complement_of {
        Some(mode) => MaskInfo { mode: Some(mode), complement_of: None, history },
        None => {
            MaskInfo { mode: mask.mode.map(|_| Mode::WholeWave), complement_of: mask.mode, history }
        }
    }
}

/// What is known about `result`, which a logic operation on `inputs` wrote to the slot `target`.
fn combine(now: StepId, gate: Gate, inputs: &[Input], target: u8, result: u32) -> MaskInfo {
    let modes = inputs.iter().filter_map(|input| input.mask.mode);
    let mode = if gate == Gate::And { modes.min() } else { modes.max() };
    let copies: Vec<_> = inputs
        .iter()
        .filter(|input| input.mask.complement_of.is_none())
        .filter_map(|input| Some((input, input.mask.history.as_ref()?)))
        .collect();
    let cleared = |bit: usize| {
        let here = Cleared { cause: now, when: now };
        let mut set = copies.iter().filter(|copy| copy.0.bits >> bit & 1 != 0).peekable();
        let clear =
            copies.iter().filter(|copy| copy.0.bits >> bit & 1 == 0).map(|copy| copy.1[bit]);
        let inherited = match gate {
            _ if result >> bit & 1 != 0 => None,
            // A kill or demote clears bits of the saved live mask in place, so this step is the
            // cause.
            Gate::And
                if target < slot::EXEC && set.clone().any(|copy| copy.0.slot == Some(target)) =>
            {
                None
            }
            Gate::And => clear.min_by_key(|cleared| cleared.cause).map(|cleared| {
                if set.peek().is_some() { Cleared { when: now, ..cleared } } else { cleared }
            }),
            _ if set.peek().is_some() => None,
            _ => clear.max_by_key(|cleared| cleared.when),
        };
        inherited.unwrap_or(here)
    };
    MaskInfo {
        mode,
        complement_of: None,
        history: (!copies.is_empty()).then(|| Arc::new(std::array::from_fn(cleared))),
    }
}
