//! The directives that compilers write.

use std::slice::Iter;

use quadwave_isa::Expr;

use super::assembler::{Assembler, Fixup, Output};
use super::line;
use super::line::Line;
use crate::error::{Cause, LoadResult, Problem};
use crate::link::{Section, SectionContents};
use crate::metadata::descriptor::{Descriptor, LEGACY_HEADER_SIZE};

const NOP: u32 = 0xbf80_0000;

/// Directives that change neither code nor data.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    ".globl", ".global", ".local", ".weak", ".hidden", ".protected", ".internal",
    ".ident", ".addrsig", ".addrsig_sym", ".amdgcn_target", ".amd_amdgpu_isa", ".amdgpu_lds",
    ".amdhsa_code_object_version", ".hsa_code_object_version", ".hsa_code_object_isa",
    ".no_dead_strip", ".extern",
];

fn parse(text: &str, line: &Line) -> LoadResult<Expr> {
    Expr::parse(text).map_err(|error| line.invalid_at(text, error.span, error.message))
}

fn unquoted(name: &str) -> &str {
    name.trim_matches('"')
}

/// Consumes and returns the lines up to the `.end_` directive that matches `opening`.
fn block<'a>(opening: &Line, rest: &mut Iter<Line<'a>>) -> LoadResult<Vec<Line<'a>>> {
    let end = format!(".end_{}", &opening.words().0[1..]);
    let lines = rest.as_slice();
    let length = rest.position(|line| line.code == end);
    Ok(lines[..length.ok_or_else(|| Problem::invalid(format!("`{end}` is missing")))?].to_vec())
}

impl<'a> Assembler<'a> {
    pub(super) fn directive(
        &mut self,
        line: Line<'a>,
        rest: &mut Iter<Line<'a>>,
    ) -> LoadResult<()> {
        let (name, operands) = line.words();
        match (name, &line::arguments(operands)[..]) {
            _ if IGNORED.contains(&name) || name.starts_with(".cfi_") => {}
            (".text" | ".data" | ".bss" | ".rodata", []) => self.switch(name, ""),
            (".file", _) => {
                if let Some((number, strings)) = operands.split_once([' ', '\t'])
                    && let Ok(number) = number.parse()
                {
                    self.line_table.file(number, &leading_strings(strings));
                }
            }
            (".loc", _) => self.line_table.loc(operands),
            (".hsatext", []) => self.switch(".text", ""),
            (".section" | ".pushsection", [section, flags @ ..]) => {
                self.pushed_outputs.extend((name == ".pushsection").then_some(self.output));
                self.switch(unquoted(section), flags.first().unwrap_or(&""))
            }
            (".popsection", []) => {
                let pushed = self.pushed_outputs.pop();
                self.output = pushed.ok_or_else(|| Problem::invalid("no section was pushed"))?;
            }
            (".previous", []) => std::mem::swap(&mut self.output, &mut self.previous_output),
            (".text" | ".data" | ".bss" | ".rodata" | ".subsection", [_, ..]) => {
                return Err(Cause::Unsupported("a subsection".to_owned()).into());
            }
            (".end", []) => *rest = [].iter(),
            (".amdgpu_hsa_kernel", [name]) => self.functions.push(unquoted(name)),
            (".amd_amdgpu_pal_metadata", _) => {
                let number = line.number;
                self.assumptions.push(format!("PAL's registers in line {number} do not matter"));
            }
            (".type", [name, kind]) => {
                self.functions.extend(kind.ends_with("function").then_some(unquoted(name)))
            }
            (".size", [name, _]) => {
                self.ends.extend(self.place().map(|end| (unquoted(name), end)));
                self.line_table.current = None;
            }
            (".set" | ".equ" | ".equiv", [name, value]) => self.set(unquoted(name), value, line)?,
            (".amdhsa_kernel", [kernel]) => {
                self.kernel(unquoted(kernel), &block(&line, rest)?)?;
                self.emit(&[0], 64)?;
            }
            (".amd_kernel_code_t", _) => {
                let here: Vec<_> =
                    self.labels.iter().filter(|label| Some(*label.1) == self.place()).collect();
                let function = here.iter().find(|label| self.functions.contains(label.0));
                let kernel = *(function.or(here.first()))
                    .ok_or_else(|| Problem::invalid("this needs the kernel's label before it"))?
                    .0;
                self.kernel(kernel, &block(&line, rest)?)?;
                self.emit(&[0], LEGACY_HEADER_SIZE)?;
                self.labels.extend(self.place().map(|entry| (kernel, entry)));
            }
            (".amdgpu_metadata" | ".amdgpu_pal_metadata", _) => {
                let yaml: Vec<_> = block(&line, rest)?.iter().map(|line| line.whole).collect();
                let options = serde_saphyr::options! { strict_booleans: true };
                self.metadata.document = serde_saphyr::from_str_with_options(
                    &yaml.join("\n").replace("!str ", "!!str "),
                    options,
                )
                .map_err(|error| Problem::invalid(format!("the metadata is damaged: {error}")))?;
            }
            (".amd_amdgpu_hsa_metadata", _) => drop(block(&line, rest)?),
            (".comm" | ".lcomm", [name, size, ..]) => {
                let outputs = (self.output, self.previous_output);
                self.switch(".bss", "");
                self.align(256, &[0])?;
                self.label(unquoted(name), line)?;
                self.emit(&[0], self.count(size, &line)?)?;
                (self.output, self.previous_output) = outputs;
            }
            _ if self.output == Output::Nowhere => {}
            (_, arguments) => self.data(name, arguments, line)?,
        }
        Ok(())
    }

    fn data(&mut self, name: &str, arguments: &[&'a str], line: Line<'a>) -> LoadResult<()> {
        let optional = |at: usize, default| match arguments.get(at) {
            Some(text) if !text.is_empty() => self.value(text, &line),
            _ => Ok(default),
        };
        let size = match (name, arguments) {
            (".byte", _) => 1,
            (".short" | ".hword" | ".2byte", _) => 2,
            (".long" | ".int" | ".4byte", _) => 4,
            (".quad" | ".8byte", _) => 8,
            (".float" | ".single" | ".double", _) => {
                return arguments.iter().try_for_each(|text| {
                    let value: f64 =
                        text.parse().map_err(|_| line.invalid(text, "expected a number"))?;
                    match name {
                        ".double" => self.emit(&value.to_le_bytes(), 1),
                        _ => self.emit(&(value as f32).to_le_bytes(), 1),
                    }
                });
            }
            (".ascii" | ".asciz" | ".string", _) => {
                return arguments.iter().try_for_each(|text| {
                    self.emit(
                        &string(text).ok_or_else(|| line.invalid(text, "expected a string"))?,
                        1,
                    )?;
                    self.emit(&[0], usize::from(name != ".ascii"))
                });
            }
            (".zero" | ".space" | ".skip", [count, ..]) => {
                return self.emit(&[optional(1, 0)? as u8], self.count(count, &line)?);
            }
            (".fill", [count, ..]) => {
                // As in GNU's assembler, only the low four bytes of the value count.
                let size = optional(1, 1)?.clamp(0, 8) as usize;
                let value = (optional(2, 0)? & 0xffff_ffff).to_le_bytes();
                return self.emit(&value[..size], self.count(count, &line)?);
            }
            (".p2align" | ".p2alignl" | ".align" | ".balign", [amount, ..]) => {
                let amount = self.count(amount, &line)?;
                let alignment = if name.starts_with(".p2") { 1 << amount.min(31) } else { amount };
                let in_code = self
                    .place()
                    .is_some_and(|place| self.sections[place.0].contents == SectionContents::Code);
                let offset = self.place().map_or(0, |place| place.1);
                let gap = offset.next_multiple_of(alignment.max(1)) - offset;
                if gap as i64 > optional(2, i64::MAX)? {
                    return Ok(());
                }
                let has_fill = arguments.get(1).is_some_and(|fill| !fill.is_empty());
                let is_words = name == ".p2alignl" || in_code && !has_fill;
                let fill = optional(1, if is_words { NOP.into() } else { 0 })?.to_le_bytes();
                return self.align(alignment.max(1), &fill[..if is_words { 4 } else { 1 }]);
            }
            _ => {
                return Err(line.invalid(
                    name,
                    format!("`{name}` is no known directive, or lacks an argument"),
                ));
            }
        };
        for &text in arguments {
            let expr = parse(text, &line)?;
            let value = self.evaluate(&expr);
            if size < 8 && value.is_some_and(|value| !(-1..=1).contains(&(value >> (8 * size - 1))))
            {
                return Err(line.invalid(text, format!("this does not fit in `{name}`")));
            }
            if let (None, Some(place)) = (value, self.place()) {
                self.fixups.push(Fixup {
                    place,
                    size: Some(size),
                    expr,
                    line,
                    text,
                    part: self.part,
                });
            } else if value.is_none() && self.output == Output::Config {
                self.late_config.push((self.metadata.config.len(), expr));
            }
            self.emit(&value.unwrap_or(0).to_le_bytes()[..size], 1)?;
        }
        Ok(())
    }

    /// Sends the output to the section with this name and these ELF flags.
    fn switch(&mut self, name: &'a str, flags: &str) {
        self.previous_output = self.output;
        let is = |prefix| name.starts_with(prefix);
        let contents = match () {
            () if is(".text")
                || is(".hsatext")
                || flags.contains('x') && flags.starts_with('"') =>
            {
                SectionContents::Code
            }
            () if is(".data") || is(".bss") || flags.contains("aw") => SectionContents::Variables,
            () if is(".rodata") || flags.starts_with("\"a") && !is(".note") => {
                SectionContents::Constants
            }
            () => {
                return self.output =
                    if name == ".AMDGPU.config" { Output::Config } else { Output::Nowhere };
            }
        };
        let index =
            self.section_names.iter().position(|&known| known == name).unwrap_or_else(|| {
                self.section_names.push(name);
                self.sections.push(Section { contents, bytes: Vec::new(), alignment: 4 });
                self.sections.len() - 1
            });
        self.output = Output::Section(index);
    }

    fn align(&mut self, alignment: usize, fill: &[u8]) -> LoadResult<()> {
        let Some((index, offset)) = self.place() else { return Ok(()) };
        let section = &mut self.sections[index];
        section.alignment = section.alignment.max(alignment.next_power_of_two() as u64);
        let gap = offset.next_multiple_of(alignment) - offset;
        self.emit(&[0], gap % fill.len())?;
        self.emit(fill, gap / fill.len())
    }

    fn evaluate(&self, expr: &Expr) -> Option<i64> {
        expr.evaluate(&|symbol| self.constant(&symbol.name)).ok()
    }

    fn value(&self, text: &str, line: &Line) -> LoadResult<i64> {
        parse(text, line)?
            .evaluate(&|symbol| self.constant(&symbol.name))
            .map_err(|error| line.invalid(text, error))
    }

    fn count(&self, text: &str, line: &Line) -> LoadResult<usize> {
        let count = u32::try_from(self.value(text, line)?);
        count
            .map(|count| count as usize)
            .map_err(|_| line.invalid(text, "this count is out of range"))
    }

    pub(super) fn set(&mut self, name: &'a str, text: &str, line: Line) -> LoadResult<()> {
        let expr = parse(text, &line)?;
        let value = self.evaluate(&expr);
        // Deferred symbols are evaluated once, after layout, so they cannot be redefined.
        if self.formulas.contains_key(name) || value.is_none() && self.constants.contains_key(name)
        {
            let cause =
                format!("changing `{name}`, whose value depends on a later symbol or a label,");
            return Err(Cause::Unsupported(cause).into());
        }
        match value {
            Some(value) => drop(self.constants.insert(name, value)),
            None => drop(self.formulas.insert(name, expr)),
        }
        Ok(())
    }

    fn kernel(&mut self, name: &'a str, lines: &[Line<'a>]) -> LoadResult<()> {
        let fields = self.kernels.entry(name).or_default();
        for line in lines.iter().filter(|line| !line.code.is_empty()) {
            let (field, value) = line.code.split_once([' ', '\t', '=']).unwrap_or((line.code, ""));
            let name = field.strip_prefix(".amdhsa_");
            if name.is_some_and(|name| !Descriptor::has_directive(name)) {
                return Err(line.invalid(field, "no supported chip's kernels have this field"));
            }
            let value = parse(value.trim_start_matches(['=', ' ', '\t']), line)?;
            fields.insert(name.unwrap_or(field), (value, *line));
        }
        Ok(())
    }
}

/// The quoted strings that text begins with.
fn leading_strings(mut text: &str) -> Vec<String> {
    let mut strings = Vec::new();
    while let Some(rest) = text.trim_start().strip_prefix('"')
        && let Some((inside, after)) = rest.split_once('"')
        && let Some(bytes) = string(&format!("\"{inside}\""))
    {
        strings.push(String::from_utf8_lossy(&bytes).into_owned());
        text = after;
    }
    strings
}

/// The bytes of a quoted string.
fn string(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (text.strip_prefix('"')?.strip_suffix('"')?, Vec::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let digits =
            escape.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let (byte, length) = match *escape.as_bytes().first()? {
            _ if digits > 0 => (u8::from_str_radix(&escape[..digits], 8).ok()?, digits),
            b'x' => (u8::from_str_radix(escape.get(1..3)?, 16).ok()?, 3),
            letter => (
                b"\x08\x0c\n\r\t\\\""[b"bfnrt\\\"".iter().position(|&known| known == letter)?],
                1,
            ),
        };
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}
