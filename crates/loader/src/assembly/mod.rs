//! Assembly files: labels, directives and instructions.

mod directive;
mod dump;
mod finish;
mod line;

use std::collections::BTreeMap;

use quadwave_isa::{
    Expr, FixupKind, Generation, MAX_INSTRUCTIONS, Target, TooLong, WaveSize, assemble,
};

use self::dump::Remark;
use self::line::Line;
use crate::error::{Loaded, Problem};
use crate::link::{self, Contents, Section};
use crate::metadata::Metadata;
use crate::object::{self, Object};
use crate::read::{LISTING_LINES, MAX_BYTES, check_lines, too_large};
use crate::{Options, Origin};

const NOP: u32 = 0xbf80_0000;
const CODE_END: u32 = 0xbf9f_0000;

pub(crate) fn object(text: &str, first_line: u32, options: &Options) -> Loaded<Object> {
    check_lines(text, LISTING_LINES)?;
    let text = line::without_block_comments(text);
    let mut lines = line::lines(&text, first_line);
    let dumped = dump::choose(&lines, options)?.map(|chosen| {
        lines = chosen.lines;
        (chosen.name, chosen.stage)
    });
    check_length(&lines)?;
    let triple =
        lines.iter().find(|line| matches!(line.words().0, ".amdgcn_target" | ".amd_amdgpu_isa"));
    let chip = triple.and_then(|line| Some(&line.code[line.code.find("gfx")?..]));
    let chip = chip.map(|chip| chip.split(['"', ':', '+']).next().unwrap_or(chip));
    let mut generation =
        object::generation(chip, options).map_err(|problem| match triple.zip(chip) {
            Some((line, chip)) => line.problem(chip, problem.cause),
            None => problem,
        })?;
    if generation.1 == Origin::Default
        && let Some(shown) = dump::generation(&lines)
    {
        generation = (shown, Origin::Code);
    }
    let attempt = |wave_size| {
        Assembler::new(Target { generation: generation.0, wave_size }).run(&lines, generation.1)
    };
    let mut object = match attempt(options.wave_size.unwrap_or(generation.0.default_wave_size())) {
        Err(narrow) if options.wave_size.is_none() && generation.0 > Generation::Gfx9 => {
            // The size that reads further is the one that was meant.
            let reach =
                |problem: &Problem| problem.location.as_ref().map_or(u32::MAX, |at| at.line);
            let wide = attempt(WaveSize::W64)
                .map_err(|wide| if reach(&wide) > reach(&narrow) { wide } else { narrow })?;
            Object { wave_size: Some(WaveSize::W64), ..wide }
        }
        result => result?,
    };
    object.metadata.is_mesa = triple.is_some_and(|line| line.code.contains("mesa3d"));
    if let Some((name, stage)) = dumped {
        object.labels.insert(name.clone(), 0);
        (object.functions, object.metadata.stage) = (vec![(0, name)], Some(stage));
    }
    Ok(object)
}

/// Counting first is much quicker than assembling up to the limit.
fn check_length(lines: &[Line]) -> Loaded<()> {
    let mut count = 0_usize;
    for &(mut line) in lines {
        count = count.saturating_add(match dump::remark(&line) {
            Some(Remark::Repeat(times)) => times,
            Some(_) => 0,
            None => {
                while line.take_label().is_some() {}
                usize::from(line.code.starts_with(char::is_alphabetic))
            }
        });
        if count > MAX_INSTRUCTIONS {
            return Err(line.invalid(line.code, TooLong));
        }
    }
    Ok(())
}

/// A section's index and an offset into it.
type Place = (usize, usize);

/// A field that waits for the layout.
struct Fixup<'a> {
    place: Place,
    /// Bytes of data, or `None` for a branch.
    size: Option<usize>,
    expr: Expr,
    line: Line<'a>,
    text: &'a str,
}

/// Where data goes.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Section(usize),
    Config,
    /// Debug information and notes.
    Nowhere,
}

struct Assembler<'a> {
    target: Target,
    sections: Vec<Section>,
    section_names: Vec<&'a str>,
    output: Output,
    size: usize,
    labels: BTreeMap<&'a str, Place>,
    /// Labels such as `1:`, each with its line.
    numbered_labels: Vec<(&'a str, u32, Place)>,
    /// Symbols of `.set` whose value is known.
    constants: BTreeMap<&'a str, i64>,
    /// The others.
    formulas: BTreeMap<&'a str, Expr>,
    functions: Vec<&'a str>,
    /// Functions whose end `.size` marks.
    ends: BTreeMap<&'a str, Place>,
    /// Each with its size.
    instructions: Vec<(Place, usize, Line<'a>)>,
    fixups: Vec<Fixup<'a>>,
    unresolved: Vec<(Place, &'a str)>,
    /// Words of `.AMDGPU.config` that depend on later symbols, by their index.
    late_config: Vec<(usize, Expr)>,
    /// The fields of each kernel's descriptor.
    kernels: BTreeMap<&'a str, BTreeMap<&'a str, Expr>>,
    metadata: Metadata,
    has_constant_data: bool,
}

impl<'a> Assembler<'a> {
    fn new(target: Target) -> Self {
        Self {
            target,
            sections: vec![Section { contents: Contents::Code, bytes: Vec::new(), alignment: 4 }],
            section_names: vec![".text"],
            output: Output::Section(0),
            size: 0,
            labels: BTreeMap::new(),
            numbered_labels: Vec::new(),
            constants: BTreeMap::new(),
            formulas: BTreeMap::new(),
            functions: Vec::new(),
            ends: BTreeMap::new(),
            instructions: Vec::new(),
            fixups: Vec::new(),
            unresolved: Vec::new(),
            late_config: Vec::new(),
            kernels: BTreeMap::new(),
            metadata: Metadata::default(),
            has_constant_data: false,
        }
    }

    fn run(mut self, lines: &[Line<'a>], origin: Origin) -> Loaded<Object> {
        let mut rest = lines.iter();
        while let Some(&line) = rest.next() {
            self.statement(line, &mut rest).map_err(|problem| match problem.location {
                Some(_) => problem,
                None => line.problem(line.code, problem.cause),
            })?;
        }
        self.finish(origin)
    }

    fn statement(
        &mut self,
        mut line: Line<'a>,
        rest: &mut std::slice::Iter<Line<'a>>,
    ) -> Loaded<()> {
        if let Some(remark) = dump::remark(&line) {
            return self.remark(remark, line);
        }
        while let Some(label) = line.take_label() {
            self.label(label, line)?;
        }
        let assignment = line::symbol(line.code)
            .and_then(|(name, rest)| Some((name, rest.trim_start().strip_prefix('=')?)));
        match assignment {
            Some((name, value)) => self.set(name, value.trim(), line),
            None if line.code.starts_with('.') => self.directive(line, rest),
            None if !line.code.is_empty() => self.instruction(line),
            None => {
                self.comment(line.comment);
                Ok(())
            }
        }
    }

    fn place(&self) -> Option<Place> {
        let Output::Section(index) = self.output else { return None };
        Some((index, self.sections[index].bytes.len()))
    }

    fn label(&mut self, name: &'a str, line: Line<'a>) -> Loaded<()> {
        let Some(place) = self.place() else { return Ok(()) };
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            self.numbered_labels.push((name, line.number, place));
        } else if self.labels.insert(name, place).is_some() {
            return Err(line.invalid(name, format!("`{name}` is defined twice")));
        }
        Ok(())
    }

    /// Appends `count` copies of `bytes`.
    fn emit(&mut self, bytes: &[u8], count: usize) -> Loaded<()> {
        self.size = self.size.saturating_add(bytes.len().saturating_mul(count));
        match self.output {
            _ if self.size > MAX_BYTES => return Err(too_large()),
            Output::Section(index) => self.sections[index].bytes.extend(bytes.repeat(count)),
            Output::Config => {
                self.metadata.config.extend(bytes.first_chunk().map(|&it| u32::from_le_bytes(it)))
            }
            Output::Nowhere => {}
        }
        Ok(())
    }

    fn constant(&self, name: &str) -> Option<i64> {
        self.constants.get(name).copied().or_else(|| link::driver_symbol(name))
    }

    fn instruction(&mut self, line: Line<'a>) -> Loaded<()> {
        let place = self.place().filter(|place| self.sections[place.0].contents == Contents::Code);
        let place =
            place.ok_or_else(|| line.invalid(line.code, "an instruction belongs in `.text`"))?;
        if !place.1.is_multiple_of(4) {
            return Err(
                line.invalid(line.code, "the data before this instruction is not whole words")
            );
        }
        // RADV's disassembler fails on some valid code, and then only the encoding is right.
        let encoding = line.encoding();
        let bytes = match (assemble(line.code, self.target, &|name| self.constant(name)), encoding)
        {
            (Err(_), Some(bytes))
                if line.code.starts_with("(invalid") || line.code.contains(" + ") =>
            {
                bytes
            }
            (Ok(code), Some(bytes))
                if line.code.contains("_mix")
                    && bytes.len() == 12
                    && code.bytes[..4] == bytes[..4]
                    && code.bytes[4..] != bytes[4..] =>
            {
                bytes
            }
            (Err(error), _) => return Err(line.invalid_at(line.code, error.span, error.message)),
            (Ok(code), _) => {
                self.fixups.extend(code.fixup.map(|fixup| Fixup {
                    place: (place.0, place.1 + fixup.offset),
                    size: (fixup.kind == FixupKind::Literal).then_some(4),
                    expr: fixup.expr,
                    line,
                    text: line.code.get(fixup.span).unwrap_or(line.code),
                }));
                code.bytes
            }
        };
        self.instructions.push((place, bytes.len(), line));
        self.emit(&bytes, 1)
    }

    fn remark(&mut self, remark: Remark<'a>, line: Line<'a>) -> Loaded<()> {
        match (remark, self.instructions.last().copied()) {
            (Remark::Symbol(name), _) => {
                let is_local = name.starts_with(".L")
                    || name.strip_prefix('L').is_some_and(|it| it.parse::<u32>().is_ok());
                self.functions.extend((!is_local).then_some(name));
                self.label(name, line)?;
            }
            (Remark::Relocation(name), Some((place, ..))) => self.unresolved.push((place, name)),
            (Remark::Repeat(count), Some((.., repeated))) => {
                (0..count).try_for_each(|_| self.instruction(repeated))?;
            }
            (Remark::Constants(bytes), _) => {
                // The listing leaves out the padding that instruction prefetch needs from gfx10.
                if !std::mem::replace(&mut self.has_constant_data, true)
                    && self.target.generation > Generation::Gfx9
                {
                    let words = self.size / 4;
                    self.emit(&CODE_END.to_le_bytes(), (words + 48).next_multiple_of(16) - words)?;
                }
                self.emit(&bytes, 1)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// For most triples, `llc` states a shader's float mode nowhere else.
    fn comment(&mut self, comment: &str) {
        let field = |name| comment.strip_prefix(name)?.parse::<u32>().ok();
        let bits = field("FloatMode: ")
            .map(|mode| mode | 1 << 8)
            .or(field("IeeeMode: ").map(|it| it << 9));
        if let Some((bits, function)) = bits.zip(self.functions.last()) {
            *self.metadata.modes.entry((*function).to_owned()).or_default() |= bits;
        }
    }
}
