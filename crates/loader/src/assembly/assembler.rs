//! The first pass: turns each line into bytes, labels or metadata.

use std::collections::BTreeMap;
use std::path::Path;
use std::slice::Iter;
use std::sync::Arc;

use quadwave_isa::{Assembled, Expr, FixupKind, Target};

use super::annotation::Annotation;
use super::line::Line;
use super::line_table::LineTable;
use super::original::{EncodingMismatches, OriginalEncoding, PartialInstruction};
use super::{annotation, line};
use crate::error::LoadResult;
use crate::limits::{MAX_BYTES, too_large};
use crate::link;
use crate::link::{Section, SectionContents};
use crate::metadata::raw::Metadata;
use crate::shader::Driver;

/// A section's index, and a byte offset into that section.
pub(super) type SectionOffset = (usize, usize);

/// What the dump around a listing says about it.
#[derive(Clone, Copy, Default)]
pub(super) struct ListingHints {
    pub driver: Option<Driver>,
    /// The dump states the wave size. A line whose lane masks have the other width is then a
    /// disassembler's quirk, and no reason to try the other size.
    pub is_wave_size_stated: bool,
    /// The code may join several stages, each with its own piece of the constant data.
    pub is_merged: bool,
}

/// A field whose value depends on a symbol, and is filled in after layout.
pub(super) struct Fixup<'a> {
    pub place: SectionOffset,
    /// The field's size in bytes, or `None` for a branch offset.
    pub size: Option<usize>,
    pub expr: Expr,
    pub line: Line<'a>,
    pub text: &'a str,
    pub part: usize,
}

/// An assembled instruction and its offset in a section.
pub(super) struct Placed<'a> {
    pub place: SectionOffset,
    pub size: usize,
    pub line: Line<'a>,
    /// Our own disassembly of the encoding, if the line's text could not be assembled.
    pub text: Option<String>,
    /// Present if the line has an encoding.
    pub original: Option<OriginalEncoding>,
    /// An operand is a symbol.
    pub has_fixup: bool,
    /// The file and line that the last `.loc` named.
    pub source: Option<(Arc<Path>, u32)>,
}

/// Where assembled bytes go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Section(usize),
    Config,
    /// Sections that are dropped, such as debug information and notes.
    Nowhere,
}

pub(super) struct Assembler<'a> {
    pub target: Target,
    pub hints: ListingHints,
    pub sections: Vec<Section>,
    pub section_names: Vec<&'a str>,
    pub output: Output,
    /// What `.previous` returns to.
    pub previous_output: Output,
    /// What `.popsection` returns to.
    pub pushed_outputs: Vec<Output>,
    size: usize,
    /// How many shader parts, or sections of `llvm-objdump`, have begun.
    pub part: usize,
    pub labels: BTreeMap<&'a str, SectionOffset>,
    /// Labels by part and name, since each part numbers its basic blocks afresh.
    pub part_labels: BTreeMap<(usize, &'a str), SectionOffset>,
    /// Labels such as `1:`, by name and line.
    pub numbered_labels: BTreeMap<(&'a str, u32), SectionOffset>,
    /// Symbols of `.set` whose value is known.
    pub constants: BTreeMap<&'a str, i64>,
    /// Symbols of `.set` whose value depends on a label or on a later symbol.
    pub formulas: BTreeMap<&'a str, Expr>,
    pub functions: Vec<&'a str>,
    /// Functions whose end `.size` marks.
    pub ends: BTreeMap<&'a str, SectionOffset>,
    pub instructions: Vec<Placed<'a>>,
    pub fixups: Vec<Fixup<'a>>,
    pub unresolved: Vec<(SectionOffset, &'a str)>,
    /// Words of `.AMDGPU.config` that depend on later symbols, by their index.
    pub late_config: Vec<(usize, Expr)>,
    /// The fields of each kernel's descriptor.
    pub kernels: BTreeMap<&'a str, BTreeMap<&'a str, (Expr, Line<'a>)>>,
    pub metadata: Metadata,
    pub line_table: LineTable,
    /// The constant data that ACO prints after the code.
    pub constant_data: Vec<u8>,
    /// The total size in bytes of the printed encodings so far.
    pub encoded_size: u64,
    pub unfinished: Option<PartialInstruction<'a>>,
    pub mismatches: EncodingMismatches,
    pub assumptions: Vec<String>,
    /// The instruction that a following `(then repeated 3 times)` repeats.
    last_instruction: Option<Line<'a>>,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(target: Target, hints: ListingHints) -> Self {
        Self {
            target,
            hints,
            sections: vec![Section {
                contents: SectionContents::Code,
                bytes: Vec::new(),
                alignment: 4,
            }],
            section_names: vec![".text"],
            output: Output::Section(0),
            previous_output: Output::Section(0),
            pushed_outputs: Vec::new(),
            size: 0,
            part: 0,
            labels: BTreeMap::new(),
            part_labels: BTreeMap::new(),
            numbered_labels: BTreeMap::new(),
            // Mesa links a compute shader's one LDS variable at zero.
            constants: hints.driver.map(|_| ("compute_lds", 0)).into_iter().collect(),
            formulas: BTreeMap::new(),
            functions: Vec::new(),
            ends: BTreeMap::new(),
            instructions: Vec::new(),
            fixups: Vec::new(),
            unresolved: Vec::new(),
            late_config: Vec::new(),
            kernels: BTreeMap::new(),
            metadata: Metadata { driver: hints.driver, ..Metadata::default() },
            line_table: LineTable::default(),
            constant_data: Vec::new(),
            encoded_size: 0,
            unfinished: None,
            mismatches: EncodingMismatches::default(),
            assumptions: Vec::new(),
            last_instruction: None,
        }
    }

    pub(super) fn read(mut self, lines: &[Line<'a>]) -> LoadResult<Self> {
        let mut rest = lines.iter();
        while let Some(&line) = rest.next() {
            self.statement(line, &mut rest).map_err(|problem| match problem.location {
                Some(_) => problem,
                None => line.problem(line.code, problem.cause),
            })?;
        }
        self.expect_whole_instructions()?;
        Ok(self)
    }

    fn statement(&mut self, mut line: Line<'a>, rest: &mut Iter<Line<'a>>) -> LoadResult<()> {
        if let Some(annotation) = annotation::of(&line) {
            return self.annotation(annotation, line);
        }
        while let Some(label) = line.take_label() {
            // Compiler Explorer hides `.type`, so only the name or the comment shows a function.
            if label.contains('(') || line.comment.strip_prefix('@') == Some(label) {
                let is_new = self.functions.last() != Some(&label);
                let is_code = rest.clone().find(|next| !next.code.is_empty());
                let is_code = is_code.is_some_and(Line::looks_like_instruction);
                self.functions.extend((is_new && is_code).then_some(label));
            }
            self.label(label, line)?;
        }
        let assignment = line::symbol(line.code)
            .and_then(|(name, rest)| Some((name, rest.trim_start().strip_prefix('=')?)));
        match assignment {
            Some((name, value)) => self.set(name, value.trim(), line),
            None if line.code.starts_with('.') => {
                self.expect_whole_instructions()?;
                self.directive(line, rest)
            }
            None if !line.code.is_empty() => self.instruction(line),
            None => {
                self.comment(line.comment);
                Ok(())
            }
        }
    }

    pub(super) fn place(&self) -> Option<SectionOffset> {
        let Output::Section(index) = self.output else { return None };
        Some((index, self.sections[index].bytes.len()))
    }

    pub(super) fn label(&mut self, name: &'a str, line: Line<'a>) -> LoadResult<()> {
        self.expect_whole_instructions()?;
        let Some(place) = self.place() else { return Ok(()) };
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            self.numbered_labels.insert((name, line.number), place);
        } else if self.part_labels.insert((self.part, name), place).is_some() {
            return Err(line.invalid(name, format!("`{name}` is defined twice")));
        } else {
            self.labels.entry(name).or_insert(place);
        }
        Ok(())
    }

    /// Appends `count` copies of `bytes`.
    pub(super) fn emit(&mut self, bytes: &[u8], count: usize) -> LoadResult<()> {
        self.size = self.size.saturating_add(bytes.len().saturating_mul(count));
        match self.output {
            _ if self.size > MAX_BYTES => return Err(too_large()),
            Output::Section(index) => self.sections[index].bytes.extend(bytes.repeat(count)),
            Output::Config => self
                .metadata
                .config
                .extend(bytes.first_chunk().map(|&word| u32::from_le_bytes(word))),
            Output::Nowhere => {}
        }
        Ok(())
    }

    pub(super) fn constant(&self, name: &str) -> Option<i64> {
        self.constants.get(name).copied().or_else(|| link::driver_symbol(name))
    }

    pub(super) fn assemble(&self, line: &Line, target: Target) -> LoadResult<Assembled> {
        quadwave_isa::assemble(line.code, target, &|name| self.constant(name))
            .map_err(|error| line.invalid_at(line.code, error.span, error.message))
    }

    fn instruction(&mut self, line: Line<'a>) -> LoadResult<()> {
        self.last_instruction = Some(line);
        if let Some(encoding) = line.encoding() {
            return self.encoded_instruction(line, encoding);
        }
        self.expect_whole_instructions()?;
        self.append(line, self.assemble(&line, self.target)?, None, None)
    }

    pub(super) fn append(
        &mut self,
        line: Line<'a>,
        code: Assembled,
        text: Option<String>,
        original: Option<OriginalEncoding>,
    ) -> LoadResult<()> {
        let place =
            self.place().filter(|place| self.sections[place.0].contents == SectionContents::Code);
        let place =
            place.ok_or_else(|| line.invalid(line.code, "an instruction belongs in `.text`"))?;
        if !place.1.is_multiple_of(4) {
            return Err(
                line.invalid(line.code, "the data before this instruction is not whole words")
            );
        }
        let (size, has_fixup) = (code.bytes.len(), code.fixup.is_some());
        let source = self.line_table.current.clone();
        self.instructions.push(Placed { place, size, line, text, original, has_fixup, source });
        self.fixups.extend(code.fixup.map(|fixup| Fixup {
            place: (place.0, place.1 + fixup.offset),
            size: (fixup.kind == FixupKind::Literal).then_some(4),
            expr: fixup.expr,
            line,
            text: line.code.get(fixup.span).unwrap_or(line.code),
            part: self.part,
        }));
        self.emit(&code.bytes, 1)
    }

    fn annotation(&mut self, annotation: Annotation<'a>, line: Line<'a>) -> LoadResult<()> {
        let no_instruction = || line.invalid(line.code, "no instruction comes before this");
        match annotation {
            Annotation::Heading => {}
            Annotation::Part => self.part += 1,
            Annotation::Symbol(name) => {
                let is_local = name.starts_with(".L")
                    || name.strip_prefix('L').is_some_and(|digits| digits.parse::<u32>().is_ok());
                self.functions.extend((!is_local).then_some(name));
                self.label(name, line)?;
            }
            Annotation::Relocation(name) => {
                let place = self.instructions.last().ok_or_else(no_instruction)?.place;
                self.unresolved.push((place, name));
            }
            Annotation::Repeat(count) => {
                let repeated = self.last_instruction.ok_or_else(no_instruction)?;
                (0..count).try_for_each(|_| self.instruction(repeated))?;
            }
            Annotation::Constants(offset, words) => {
                let expected = self.constant_data.len();
                if offset != expected {
                    let cause = format!("expected the constant data from byte {expected}");
                    return Err(line.invalid(line.words().0, cause));
                }
                for text in words.split_whitespace() {
                    let word = line::word(text);
                    let word = word.ok_or_else(|| line.invalid(text, "expected 8 hex digits"))?;
                    self.constant_data.extend(word.to_le_bytes());
                }
            }
        }
        Ok(())
    }

    /// Reads `FloatMode` and `IeeeMode` from `llc`'s comments. For most triples it states a
    /// shader's float mode nowhere else.
    fn comment(&mut self, comment: &str) {
        let field = |name| comment.strip_prefix(name)?.parse::<u32>().ok();
        let bits = field("FloatMode: ")
            .map(|mode| mode | 1 << 8)
            .or(field("IeeeMode: ").map(|ieee| ieee << 9));
        if let Some((bits, function)) = bits.zip(self.functions.last()) {
            *self.metadata.modes.entry((*function).to_owned()).or_default() |= bits;
        }
    }
}
