//! Probe instructions, and a cache that batches the questions to `llvm-mc` about them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use quadwave_isa::encoding::{Family, Field, Fields, Form, Layout, words_of};
use quadwave_isa::{Chip, Target, WaveSize};

use crate::llvm_mc::{self, Listed, PADDING};

/// Machine code to disassemble, and the wave size to do it for.
type Question = (WaveSize, Vec<u8>);

/// Caches `llvm-mc`'s answers. A question with no cached answer gets `None` for now, and is queued.
pub(super) struct Oracle {
    pub chip: &'static Chip,
    layouts: Vec<Layout>,
    answers: RefCell<HashMap<Question, Option<Listed>>>,
    queued: RefCell<BTreeSet<Question>>,
    /// The current item has asked a question with no cached answer, so it must be run again.
    has_missed: Cell<bool>,
}

impl Oracle {
    pub(super) fn new(chip: &'static Chip) -> Self {
        let (answers, queued, has_missed) = Default::default();
        Self { chip, layouts: Layout::all(chip), answers, queued, has_missed }
    }

    /// Runs `work` on each item, asks `llvm-mc` the queued questions, and repeats for the items that
    /// lacked an answer.
    pub(super) fn settle<T>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Option<String>,
    ) -> Result<Vec<String>> {
        let mut results = vec![None; items.len()];
        let mut unsettled: Vec<_> = (0..items.len()).collect();
        while !unsettled.is_empty() {
            unsettled.retain(|&at| {
                results[at] = work(&items[at]);
                self.has_missed.take()
            });
            let queued = self.queued.take();
            for wave_size in [WaveSize::W32, WaveSize::W64] {
                let asked = queued.iter().filter(|question| question.0 == wave_size);
                let blocks: Vec<_> = asked.clone().map(|question| question.1.clone()).collect();
                let target = Target::new(self.chip, wave_size);
                let answers = llvm_mc::disassemble(&blocks, target)?;
                self.answers.borrow_mut().extend(asked.cloned().zip(answers));
            }
        }
        Ok(results.into_iter().flatten().collect())
    }

    pub(super) fn probe(&self, family: Family, number: u32) -> Option<Probe<'_>> {
        let layout = self.layout(family, Form::Plain)?;
        let wave_size = self.chip.default_wave_size();
        let probe = Probe { oracle: self, layout, fields: Fields::default(), wave_size };
        Some(probe.with(Field::Op, number))
    }

    fn layout(&self, family: Family, form: Form) -> Option<&Layout> {
        self.layouts.iter().find(|layout| (layout.family, layout.form) == (family, form))
    }
}

/// An instruction to ask about.
#[derive(Clone)]
pub(super) struct Probe<'a> {
    pub oracle: &'a Oracle,
    pub layout: &'a Layout,
    pub fields: Fields,
    pub wave_size: WaveSize,
}

impl Probe<'_> {
    pub(super) fn with(&self, field: Field, value: u32) -> Self {
        let mut probe = self.clone();
        probe.fields[field] = value;
        probe
    }

    pub(super) fn toggled(&self, field: Field, bit: u32) -> Self {
        self.with(field, self.fields[field] ^ 1 << bit)
    }

    pub(super) fn in_form(&self, form: Form) -> Option<Self> {
        Some(Self { layout: self.oracle.layout(self.layout.family, form)?, ..self.clone() })
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.layout.width(field) > 0
    }

    /// What `llvm-mc` prints for the probe. For half of a VOPD pair, only that half.
    pub(super) fn ask(&self) -> Option<Listed> {
        let family = self.layout.family;
        let mut words = self.layout.pack(&self.fields);
        let halves = [Family::VopdX, Family::VopdY];
        let half = halves.iter().position(|&half| half == family);
        if let Some(half) = half {
            // Only a whole pair decodes, so the other half is filled with `v_dual_mov_b32`.
            const MOVE: u32 = 8;
            let other = self.oracle.probe(halves[1 - half], MOVE)?;
            let partner = other.layout.pack(&other.with(Field::Vdst, 1).fields);
            (words[0], words[1]) = (words[0] | partner[0], words[1] | partner[1]);
        }
        let block = words.into_iter().take(self.layout.words).chain([PADDING]);
        let question = (self.wave_size, block.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
        let answers = self.oracle.answers.borrow();
        let Some(answer) = answers.get(&question) else {
            self.oracle.queued.borrow_mut().insert(question);
            self.oracle.has_missed.set(true);
            return None;
        };
        // An opcode number may spill into the bits that tell families apart.
        let owner = self.oracle.layouts.iter().find(|l| l.matches(&words_of(&question.1)))?;
        let mut listed = answer.clone().filter(|_| owner.family == family || half.is_some())?;
        if let Some(half) = half {
            listed.text = listed.text.split(" :: ").nth(half)?.to_owned();
        }
        Some(listed)
    }

    /// The probe's text, if `llvm-mc` finds it valid.
    pub(super) fn text(&self) -> Option<String> {
        self.ask().filter(Listed::is_valid).map(|listed| listed.text)
    }

    pub(super) fn prints(&self, part: &str) -> bool {
        self.text().is_some_and(|text| text.contains(part))
    }
}

/// The operands of a printed instruction, without the modifiers that follow them.
pub(super) fn operands(text: &str) -> Vec<&str> {
    let rest = text.split_once(' ').map_or("", |parts| parts.1);
    let (mut operands, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in rest.char_indices().chain([(rest.len(), ' ')]) {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth -= 1,
            ',' | ' ' if depth == 0 && at > start => {
                operands.push(&rest[start..at]);
                start = at + 2;
                if character == ' ' {
                    break;
                }
            }
            _ => {}
        }
    }
    operands.retain(|word| *word != "gds" && !word.starts_with("th:"));
    operands
}

/// The registers that an operand names.
#[derive(Clone, Copy)]
pub(super) struct Named {
    pub is_vector: bool,
    pub first: u32,
    pub count: u32,
    pub is_half: bool,
}

impl Named {
    pub(super) fn parse(operand: &str) -> Option<Self> {
        let numbers = operand.strip_prefix(['v', 's'])?.trim_matches(['[', ']', '.', 'l', 'h']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let (first, last) = (first.parse().ok()?, last.parse::<u32>().ok()?);
        let (is_vector, is_half) = (operand.starts_with('v'), operand.contains('.'));
        Some(Self { is_vector, first, count: last + 1 - first, is_half })
    }
}
