//! Splits what `RADV_DEBUG=shaders` or radeonsi's `AMD_DEBUG` prints into shaders.

use std::collections::BTreeMap;

use super::shader::{Context, Dump};
use crate::abi::Stage;
use crate::assembly::annotation;
use crate::assembly::annotation::Annotation;
use crate::assembly::line::Line;
use crate::error::LoadResult;
use crate::shader::Driver;

/// The first words of `radv_get_shader_name`, `si_get_shader_name` and the names of shader parts.
#[rustfmt::skip]
const TITLES: &[&str] = &[
    "Pixel", "Compute", "Vertex", "Tessellation", "Geometry", "GS", "Mesh", "Task", "Ray", "Closest",
    "Intersection", "Any", "Miss", "Callable", "Trap", "Fragment", "Raytracing", "Unknown",
];

const HEADINGS: &[&str] =
    &["shader: MESA_SHADER_", "After RA:", "ACO shader stage:", "SHADER KEY", "*** SHADER "];

/// The stage that a line such as `Pixel Shader` or `Vertex Shader as VS:` names, in lower case.
fn title(line: &Line) -> Option<String> {
    let (first, rest) = line.words();
    let is_title = TITLES.contains(&first)
        && ["Shader", "shader", "prolog", "epilog", "handler"]
            .iter()
            .any(|word| rest.contains(word));
    is_title.then(|| first.to_ascii_lowercase())
}

fn is_heading(line: &Line) -> bool {
    HEADINGS.iter().any(|heading| line.code.starts_with(heading)) || title(line).is_some()
}

fn begins_listing(line: &Line) -> bool {
    line.code == "disasm:" || annotation::is_shader_part(line)
}

pub(super) fn shaders<'a>(lines: &'a [Line<'a>]) -> LoadResult<Vec<Dump<'a>>> {
    let Some(first_heading) = lines.iter().find(|line| is_heading(line)) else {
        return Ok(Vec::new());
    };
    let mut shaders: Vec<Dump> = Vec::new();
    // Mesa 22 prints the NIR of every stage before the first listing.
    let mut nirs = BTreeMap::new();
    // The index of the latest shader of each stage, and the stage that the latest title named.
    let (mut newest, mut stage) = (BTreeMap::new(), String::new());
    let mut context = Context::default();
    for section in lines.chunk_by(|_, next| !is_heading(next)) {
        let (heading, named) = (section[0].code, title(&section[0]));
        stage = named.clone().unwrap_or(stage);
        if let Some(name) = heading.strip_prefix("shader: MESA_SHADER_") {
            nirs.insert(name.to_ascii_lowercase().replace("fragment", "pixel"), section);
        } else if heading == "SHADER KEY" {
            context.key = section;
        } else if let Some(shader) = newest.get(&stage).map(|&at: &usize| &mut shaders[at]) {
            match heading {
                "*** SHADER CONFIG ***" => shader.context.config = section,
                "*** SHADER STATS ***" => shader.context.statistics = section,
                _ => {}
            }
        }
        let lists_arguments = |line: &Line| {
            line.code.ends_with("= p_startpgm") || line.code.starts_with("define amdgpu_")
        };
        if let Some(at) = section.iter().position(lists_arguments) {
            context.earlier_ir = std::mem::replace(&mut context.ir, &section[at..]);
        }
        if let Some(listing) = listing(section) {
            let name = named.filter(|_| section.iter().any(begins_listing));
            let nir = name.as_ref().and_then(|name| nirs.remove(name)).unwrap_or_default();
            newest.extend(name.clone().map(|name| (name, shaders.len())));
            shaders.push(shader(name, listing, Context { nir, ..std::mem::take(&mut context) }));
        }
    }
    if shaders.is_empty() {
        let cause = "this dump of Mesa's has no disassembly; RADV_DEBUG=shaders or \
                     AMD_DEBUG=ps,cs,asm prints it";
        return Err(first_heading.invalid(first_heading.code, cause));
    }
    Ok(shaders)
}

/// The assembly listing in a section. It ends at an empty line, after which the application may
/// print its own messages. Foreign text inside it is kept, so that the assembler reports it.
fn listing<'a>(section: &'a [Line<'a>]) -> Option<&'a [Line<'a>]> {
    let start = section.iter().position(begins_listing).or_else(|| {
        // With no title, the listing starts with the code around the first encoding.
        let encoded = section.iter().position(Line::has_encoding)?;
        let is_code = |line: &&Line| line.looks_like_instruction() || line.code.starts_with("BB");
        Some(encoded - section[..encoded].iter().rev().take_while(is_code).count())
    })?;
    let is_code = |line: &Line| {
        line.has_encoding()
            || line.looks_like_instruction()
            || begins_listing(line)
            || matches!(annotation::of(line), Some(Annotation::Constants(_, words)) if is_data(words))
    };
    let last = section.iter().rposition(is_code).unwrap_or(start).max(start);
    let more = section[last..].iter().take_while(|line| !line.whole.trim().is_empty()).count();
    Some(&section[start..last + more])
}

fn is_data(words: &str) -> bool {
    words.bytes().all(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace())
}

fn shader<'a>(name: Option<String>, lines: &[Line<'a>], context: Context<'a>) -> Dump<'a> {
    let stage = name.as_deref().map(|name| match name {
        "pixel" => Stage::Pixel,
        "compute" => Stage::Compute,
        other => Stage::Unsupported(other.to_owned()),
    });
    Dump {
        driver: if annotation::is_shader_part(&lines[0]) { Driver::Radeonsi } else { Driver::Radv },
        name: name.unwrap_or_else(|| "untitled".to_owned()),
        stage,
        lines: lines.to_vec(),
        chip: None,
        wave_size: None,
        context,
    }
}

/// Fails on a dump without machine code. ACO prints only its own IR, or nothing, if Mesa's LLVM is
/// missing or does not know the chip.
pub(super) fn require_disassembly(shader: &Dump) -> LoadResult<()> {
    let is_excuse = |line: &&Line| {
        line.code.starts_with("Shader disassembly is not supported")
            || line.code == "clrxdisasm not found"
    };
    match shader.lines.iter().find(is_excuse) {
        Some(line) => Err(line.invalid(
            line.code,
            "this Mesa could not disassemble the shader, so the dump has no machine code; use a \
             Mesa that is built with an LLVM that knows the chip",
        )),
        None => Ok(()),
    }
}
