//! Listings of a driver's code, which has no file.
//!
//! A listing assembles again, and may be edited first: branches name labels, and addresses of the
//! constants that follow the code count from [`END_LABEL`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use quadwave_isa::{Body, Location as Register, Op, Operand, disassemble};
use quadwave_loader::{Function, Origin, Shader, SourceLine};
use quadwave_pipeline::Stage;
use quadwave_report::Location;
use quadwave_wave::{Located, Program};

/// Marks the end of the code in a listing that takes the address of what follows it.
pub const END_LABEL: &str = ".Lcaptured_data";

/// How many instructions a scheduler may put between `s_getpc_b64` and its addition.
const SEARCH_DISTANCE: usize = 256;

/// Makes each program's listing once, when it is first needed.
pub struct Listings {
    label: String,
    made: Mutex<Vec<Made>>,
}

struct Made {
    /// Dangles once the program is gone, and keeps its address from being reused.
    program: Weak<Program>,
    listing: Arc<Shader>,
}

impl Listings {
    /// `label` names the launch, as `frame.qwc launch 7` does. It begins each listing's name.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), made: Mutex::default() }
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    /// The listing of a program that a stage runs. Its image is empty.
    pub fn of(&self, stage: Stage, program: &Arc<Program>) -> Arc<Shader> {
        let known = |made: &Made| {
            (made.program.as_ptr() == Arc::as_ptr(program)).then(|| Arc::clone(&made.listing))
        };
        let found = self.made.lock().unwrap_or_else(PoisonError::into_inner).iter().find_map(known);
        found.unwrap_or_else(|| self.set(program, self.make(stage, program)))
    }

    /// Gives a program a listing, whose offsets count from the program's first instruction.
    pub fn set(&self, program: &Arc<Program>, listing: Shader) -> Arc<Shader> {
        let (program, listing) = (Arc::downgrade(program), Arc::new(listing));
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        made.retain(|made| made.program.strong_count() > 0 && !made.program.ptr_eq(&program));
        made.push(Made { program, listing: Arc::clone(&listing) });
        listing
    }

    /// Where a program's instruction with this index is.
    pub fn locate(&self, stage: Stage, program: &Arc<Program>, index: usize) -> Location {
        Location::of_instruction(&self.of(stage, program), program.instructions()[index].offset)
    }

    fn make(&self, stage: Stage, program: &Program) -> Shader {
        let source_line = |(number, Line { offset, text })| {
            Some((offset?, SourceLine { line: Some(number), text }))
        };
        Shader {
            file: format!("{} {}", self.label, name(stage, program)).into(),
            image: Default::default(),
            entry: Function { name: None, offset: program.instructions()[program.entry()].offset },
            target: program.target(),
            chip_origin: Origin::File,
            relative: None,
            wave_size_origin: Origin::File,
            labels: BTreeMap::new(),
            listing: (1..).zip(lines(stage, program)).filter_map(source_line).collect(),
            source_map: Default::default(),
            abi: Default::default(),
            driver: None,
            assumptions: Vec::new(),
        }
    }
}

/// What a program is called within its launch, such as `pixel shader`.
pub fn name(stage: Stage, program: &Program) -> String {
    match program.is_continuation() {
        true => format!("{stage} code at {:#x}", program.address_of(program.entry())),
        false => format!("{stage} shader"),
    }
}

/// One line of a listing.
pub struct Line {
    /// The instruction's offset. A label or a comment has none.
    pub offset: Option<u32>,
    /// With no indentation.
    pub text: String,
}

/// The listing of a program that was read from memory.
pub fn lines(stage: Stage, program: &Program) -> Vec<Line> {
    let instructions = program.instructions();
    let label = |offset: u32| format!(".L{offset:x}");
    let mut labelled = BTreeSet::new();
    // By index, what is printed in place of an instruction's last operand.
    let mut operands = BTreeMap::new();
    let mut reads_past_end = false;
    let end = instructions.last().map_or(0, end_of);
    for at in instructions {
        if let Some(target) = at.instruction.branch_target(at.offset) {
            labelled.insert(target);
            operands.insert(at.index, label(target));
        }
        if let Some((addition, addend)) = pc_relative_addition(program, at)
            && let Ok(distance) = u32::try_from(i64::from(end_of(at)) + addend - i64::from(end))
        {
            labelled.insert(end_of(at));
            operands.insert(addition, format!("{END_LABEL}-{}+{distance:#x}", label(end_of(at))));
            reads_past_end = true;
        }
    }

    let plain = |text| Line { offset: None, text };
    let mut lines = vec![plain(format!("; {}, {}", name(stage, program), program.target()))];
    if let entry @ 1.. = instructions[program.entry()].offset {
        labelled.insert(entry);
        lines.push(plain(format!("s_branch {}", label(entry))));
    }
    for at in instructions {
        if labelled.contains(&at.offset) {
            lines.push(plain(format!("{}:", label(at.offset))));
        }
        let mut text = instruction_text(program, at);
        if let (Some(operand), Some(space)) = (operands.get(&at.index), text.rfind(' ')) {
            text.replace_range(space + 1.., operand);
        }
        lines.push(Line { offset: Some(at.offset), text });
    }
    lines.extend(reads_past_end.then(|| plain(format!("{END_LABEL}:"))));
    lines
}

fn end_of(at: &Located) -> u32 {
    at.offset + u32::from(at.instruction.size)
}

/// The instruction as `llvm-mc` spells it or, if it has no spelling, as words.
fn instruction_text(program: &Program, at: &Located) -> String {
    let bytes = program.encoding(at.index);
    disassemble(bytes, program.target()).map_or_else(
        |_| {
            let word = |word: &[u8; 4]| format!("{:#010x}", u32::from_le_bytes(*word));
            format!(".long {}", Vec::from_iter(bytes.as_chunks().0.iter().map(word)).join(", "))
        },
        |(text, _)| text,
    )
}

/// If `getpc` is an `s_getpc_b64`: the index of the `s_add_u32` that offsets it, and the offset.
fn pc_relative_addition(program: &Program, getpc: &Located) -> Option<(usize, i64)> {
    if getpc.instruction.op() != Op::S_GETPC_B64 {
        return None;
    }
    let first_written = |at: &Located| match at.instruction.writes(program.target()).first() {
        Some(Register::Scalar(sgprs)) => Some(sgprs.first),
        _ => None,
    };
    let low_half = first_written(getpc)?;
    let mut later = program.instructions()[getpc.index + 1..].iter().take(SEARCH_DISTANCE);
    let addition = later.find(|at| first_written(at) == Some(low_half))?;
    let Body::Scalar(alu) = &addition.instruction.body else { return None };
    let addend = match alu.sources[1]?.0 {
        Operand::Literal(word) => word.cast_signed().into(),
        Operand::Integer(number) => number.into(),
        _ => return None,
    };
    (addition.instruction.op() == Op::S_ADD_U32).then_some((addition.index, addend))
}
