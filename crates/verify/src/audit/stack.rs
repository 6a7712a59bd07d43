//! Holds code to its own part of the stack: above its caller's frame, and below an outside callee's.

use std::ops::Range;

use quadwave_isa::{Branch, Class};
use quadwave_wave::{AccessKind, Effects, Located, MemoryAccess, Space, Wave};

use super::trial::Trial;

const STACK_POINTER: u8 = 32;

/// The least alignment of the stack pointer at a call, in bytes.
const ALIGNMENT: u32 = 16;

/// Watches one wave's stores to scratch and its calls.
#[derive(Clone, Default)]
pub(super) struct StackWatch {
    /// The end of the caller's frame, and the objects in it that the function was given.
    callers_top: u64,
    given: Vec<Range<u32>>,
    /// What the stack pointer counts for each byte of a lane's stack.
    scale: u32,
    /// How many bytes above the stack pointer may hold a call's arguments. `None` if the function
    /// frees stack, so that any store may lie there.
    argument_bytes: Option<u32>,
    /// The end of the function's highest store since its last call.
    highest: u64,
    /// The call that the wave has just made.
    call: Option<usize>,
    /// The first instruction that breaks a rule, and how.
    pub breach: Option<(usize, String)>,
}

impl StackWatch {
    pub(super) fn new(trial: &Trial) -> Self {
        let (layout, boundary) = (trial.layout, trial.boundary);
        let objects = trial.launch.local_memory.stack_objects.iter().cloned();
        let result = layout.result_memory.iter().map(|(_, bytes)| bytes.clone());
        Self {
            callers_top: if layout.convention.is_called() {
                layout.stack_pointer.into()
            } else {
                0
            },
            given: objects.chain(result).collect(),
            scale: boundary.stack_scale,
            argument_bytes: (!trial.mentions("llvm.stackrestore")).then_some(boundary.stack_bytes),
            ..Self::default()
        }
    }

    /// Follows an instruction that `wave` has executed. It may be the function's own, or that of a
    /// stand-in for an outside function.
    pub(super) fn follow(
        &mut self,
        at: &Located,
        wave: &Wave,
        effects: &Effects,
        [is_own, is_outside]: [bool; 2],
    ) {
        if let Some(call) = self.call.take() {
            if is_outside {
                self.refuse(call, self.outside_call(wave));
            }
            self.highest = 0;
        }
        for access in &effects.accesses {
            if access.space == Space::Scratch && access.kind != AccessKind::Read {
                self.refuse(at.index, self.stray_store(access));
                if is_own {
                    self.highest = self.highest.max(access.address + u64::from(access.size));
                }
            }
        }
        if matches!(at.instruction.info().class, Class::Branch(Branch::SwapPc | Branch::Call)) {
            self.call = Some(at.index);
        }
    }

    fn refuse(&mut self, instruction: usize, message: Option<String>) {
        self.breach = self.breach.take().or(message.map(|message| (instruction, message)));
    }

    fn stray_store(&self, access: &MemoryAccess) -> Option<String> {
        let is_given = || self.given.iter().any(|own| own.contains(&(access.address as u32)));
        (access.address < self.callers_top && !is_given()).then(|| {
            let depth = self.callers_top - access.address;
            format!("this store lands in the caller's frame, {depth} bytes below the stack pointer")
        })
    }

    fn outside_call(&self, wave: &Wave) -> Option<String> {
        let top = u64::from(wave.sgpr(STACK_POINTER) / self.scale);
        let what = if top < self.callers_top {
            "lies in the caller's frame".to_owned()
        } else if !wave.sgpr(STACK_POINTER).is_multiple_of(ALIGNMENT * self.scale) {
            format!("is not aligned to {ALIGNMENT} bytes")
        } else if self.highest > top + u64::from(self.argument_bytes?) {
            format!("lets the callee overwrite what the function stored below {:#x}", self.highest)
        } else {
            return None;
        };
        Some(format!("at this call, the stack pointer {top:#x} {what}"))
    }
}
