//! What the checks know about a trial.

use std::ops::Range;

use quadwave_ir::{Launch, Outcome};
use quadwave_isa::{Chip, Instruction};
use quadwave_loader::Abi;
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_tools::Workload;

use crate::abi::layout::Layout;
use crate::outside::boundary::{Boundary, Passing};
use crate::outside::labels;
use crate::quote::quote;
use crate::request::ParsedFile;

/// A trial whose results agree with the IR's.
pub(crate) struct Trial<'a> {
    pub file: &'a ParsedFile<'a>,
    pub layout: &'a Layout<'a>,
    pub boundary: &'a Boundary,
    pub launch: &'a Launch,
    pub workload: &'a Workload,
    pub outcome: &'a Outcome,
    /// For each instruction, whether it ran.
    pub ran: &'a [bool],
}

impl Trial<'_> {
    pub(super) fn chip(&self) -> &'static Chip {
        self.launch.chip
    }

    pub(super) fn abi(&self) -> &Abi {
        &self.workload.names.shader.abi
    }

    pub(super) fn instruction(&self, index: usize) -> &Instruction {
        &self.workload.program.instructions()[index].instruction
    }

    /// The instructions that ran, with their indices.
    pub(super) fn executed(&self) -> impl DoubleEndedIterator<Item = (usize, &Instruction)> {
        (0..self.ran.len()).filter(|&at| self.ran[at]).map(|at| (at, self.instruction(at)))
    }

    /// Whether the function or anything else in its module calls an intrinsic with this prefix.
    pub(super) fn mentions(&self, prefix: &str) -> bool {
        let (function, module) = (self.layout.function, self.file.module);
        let is_callee = |name: &str| module.functions.iter().any(|other| other.name == name);
        function.mentions().any(|name| name.starts_with(prefix))
            || function.mentions().any(is_callee)
                && (module.functions.iter().flat_map(|other| other.mentions()))
                    .any(|name| name.starts_with(prefix))
    }

    /// A breach at an instruction of the machine code, or else at the function.
    pub(super) fn breach(
        &self,
        kind: DiagnosticKind,
        instruction: Option<usize>,
        message: String,
    ) -> Diagnostic {
        Diagnostic::new(kind, message).at(match instruction {
            Some(index) => self.workload.locate(index),
            None => self.file.locate(self.layout.function.span.clone()),
        })
    }

    /// Whether LLVM printed the listing. Its functions wait for everything but stores as they begin
    /// and end, and its callers rely on that. AMDGPUUsage asks less of code that is written by hand.
    pub(super) fn is_compiled(&self) -> bool {
        let mut labels = self.workload.names.shader.labels.range(".Lfunc_end".to_owned()..);
        labels.next().is_some_and(|(label, _)| label.starts_with(".Lfunc_end"))
    }

    /// The offsets of the function's own instructions.
    pub(super) fn own_code(&self) -> Range<u32> {
        let shader = &self.workload.names.shader;
        let own = shader.image.code().iter().find(|range| range.contains(&shader.entry.offset));
        own.cloned().unwrap_or_default()
    }

    /// The offset from which on the code stands in for outside functions.
    pub(super) fn first_stand_in(&self) -> Option<u32> {
        self.workload.names.shader.labels.get(labels::FUNCTIONS).copied()
    }

    pub(super) fn has_outside_calls(&self) -> bool {
        self.boundary.sites.values().any(|site| matches!(site, Passing::Call(..)))
    }

    /// An instruction's line and text, for a message.
    pub(super) fn quote(&self, index: usize) -> String {
        quote(&self.workload.locate(index))
    }
}
