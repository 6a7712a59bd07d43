//! The lines that disassemblers add to a listing.

use super::line::Line;

/// A line that is neither a label, a directive nor an instruction.
pub(super) enum Annotation<'a> {
    Heading,
    /// A section or a shader part begins, with labels and addresses of its own.
    Part,
    /// `0000000000000100 <main>:`
    Symbol(&'a str),
    /// A relocation line of `llvm-objdump -r`: the preceding instruction refers to this symbol.
    Relocation(&'a str),
    /// `(then repeated 3 times)`
    Repeat(usize),
    /// `[000032] 3efae148 3dcccccd`: the offset and the words of some of ACO's constant data.
    Constants(usize, &'a str),
}

/// Whether this is a heading such as radeonsi's `Shader epilog disassembly:`.
pub(super) fn is_shader_part(line: &Line) -> bool {
    line.code.starts_with("Shader ") && line.code.ends_with(" disassembly:")
}

/// The annotation that a line is, if it is one.
pub(super) fn of<'a>(line: &Line<'a>) -> Option<Annotation<'a>> {
    let (code, (first, rest)) = (line.code, line.words());
    let is_address = |text: &str| u64::from_str_radix(text, 16).is_ok();
    let bracketed = |text: &'a str| text.strip_prefix('<')?.strip_suffix(">:");
    if code.contains("file format elf") && !code.starts_with('.')
        || matches!(code, "..." | "disasm:")
    {
        Some(Annotation::Heading)
    } else if code.starts_with("Disassembly of section") || is_shader_part(line) {
        Some(Annotation::Part)
    } else if let Some(name) = bracketed(code).or(bracketed(rest).filter(|_| is_address(first))) {
        Some(Annotation::Symbol(name))
    } else if rest.starts_with("R_AMDGPU_") {
        rest.split_whitespace().nth(1).map(Annotation::Relocation)
    } else if let Some(count) = code.strip_prefix("(then repeated ") {
        count.strip_suffix(" times)")?.parse().ok().map(Annotation::Repeat)
    } else {
        Some(Annotation::Constants(first.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?, rest))
    }
}
