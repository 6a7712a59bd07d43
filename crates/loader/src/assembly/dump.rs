//! Listings with more than assembly in them: RADV's shader dumps and `llvm-objdump`'s output.

use quadwave_isa::{Generation, Target, assemble, decode};

use super::line::Line;
use crate::error::{Loaded, Problem};
use crate::{Options, Stage};

/// The one shader of a RADV dump that is to be assembled.
pub(super) struct Chosen<'a> {
    pub name: String,
    pub stage: Stage,
    pub lines: Vec<Line<'a>>,
}

/// Picks a shader out of a RADV dump, if the text is one. Shaders are named after their stages:
/// `pixel`, `pixel2` and so on.
pub(super) fn choose<'a>(lines: &[Line<'a>], options: &Options) -> Loaded<Option<Chosen<'a>>> {
    let mut shaders: Vec<Chosen> = Vec::new();
    for (at, pair) in lines.windows(2).enumerate() {
        if pair[1].code != "disasm:" || !pair[0].code.contains(" Shader") {
            continue;
        }
        let kind = pair[0].words().0.to_ascii_lowercase();
        let stage = match &kind[..] {
            "pixel" => Stage::Pixel,
            "compute" => Stage::Compute,
            _ => Stage::Unsupported(kind.clone()),
        };
        let earlier = shaders.iter().filter(|shader| shader.stage == stage).count();
        let name = if earlier == 0 { kind } else { format!("{kind}{}", earlier + 1) };
        let is_listing = |line: &&Line| {
            let is_indented = line.whole.starts_with(['\t', ' ']);
            line.code.is_empty()
                || is_indented
                || line.code.starts_with('[')
                || line.code.starts_with("BB") && line.code.ends_with(':')
        };
        shaders.push(Chosen {
            name,
            stage,
            lines: lines[at + 2..].iter().take_while(is_listing).copied().collect(),
        });
    }
    if shaders.is_empty() {
        return Ok(None);
    }
    let names = shaders.iter().map(|it| format!("`{}`", it.name)).collect::<Vec<_>>().join(", ");
    let runs = |shader: &Chosen| !matches!(shader.stage, Stage::Unsupported(_));
    let any_runs = shaders.iter().any(runs);
    shaders
        .retain(|it| options.entry.as_ref().map_or(runs(it) == any_runs, |name| *name == it.name));
    match shaders.len() {
        1 => Ok(shaders.pop()),
        _ => Err(Problem::invalid(format!("name the entry; the dump's shaders are {names}"))),
    }
}

/// A line that a tool adds to its listing.
pub(super) enum Remark<'a> {
    Heading,
    /// `0000000000000100 <main>:`
    Symbol(&'a str),
    /// The instruction before it refers to this symbol.
    Relocation(&'a str),
    /// `(then repeated 3 times)`
    Repeat(usize),
    /// A line of RADV's constant data.
    Constants(Vec<u8>),
}

pub(super) fn remark<'a>(line: &Line<'a>) -> Option<Remark<'a>> {
    let (code, (first, rest)) = (line.code, line.words());
    let is_address = |text: &str| u64::from_str_radix(text, 16).is_ok();
    let bracketed = |text: &'a str| text.strip_prefix('<')?.strip_suffix(">:");
    if code.contains("file format elf")
        || code.starts_with("Disassembly of section")
        || matches!(code, "..." | "disasm:")
    {
        Some(Remark::Heading)
    } else if let Some(name) = bracketed(code).or(bracketed(rest).filter(|_| is_address(first))) {
        Some(Remark::Symbol(name))
    } else if rest.starts_with("R_AMDGPU_") {
        rest.split_whitespace().nth(1).map(Remark::Relocation)
    } else if let Some(count) = code.strip_prefix("(then repeated ") {
        count.split(' ').next()?.parse().ok().map(Remark::Repeat)
    } else if is_address(first.strip_prefix('[')?.strip_suffix(']')?) {
        Line { comment: rest, ..*line }.encoding().map(Remark::Constants)
    } else {
        None
    }
}

/// The generation whose encodings most of the comments show, if there are such comments.
pub(super) fn generation(lines: &[Line]) -> Option<Generation> {
    let encoded: Vec<_> =
        lines.iter().filter_map(|line| Some((line.code, line.encoding()?))).take(200).collect();
    let matches = |generation: Generation| {
        let agrees = |(text, bytes): &&(&str, Vec<u8>)| {
            [generation.default_wave_size(), quadwave_isa::WaveSize::W64].into_iter().any(
                |wave_size| {
                    let target = Target { generation, wave_size };
                    let is_spelled =
                        decode(bytes, target).is_ok_and(|it| text.starts_with(it.opcode.mnemonic));
                    is_spelled
                        && assemble(text, target, &|_| None)
                            .is_ok_and(|it| it.bytes[..4] == bytes[..4])
                },
            )
        };
        encoded.iter().filter(agrees).count()
    };
    // The last of equals wins, and that is the default.
    let order = [Generation::Gfx12, Generation::Gfx9, Generation::Gfx10, Generation::Gfx11];
    order
        .into_iter()
        .map(|it| (it, matches(it)))
        .max_by_key(|it| it.1)
        .filter(|it| it.1 > 0)
        .map(|it| it.0)
}
