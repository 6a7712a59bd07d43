//! Files with more than one listing in them, or with other text around it.

mod arguments;
mod launch;
mod mesa;
mod nir;
mod rga;
mod shader;

use std::collections::BTreeMap;

use quadwave_isa::Chip;

use self::shader::Dump;
use super::chip;
use super::line::Line;
use crate::abi::{Abi, Stage};
use crate::aco_lines::aco_line_rows;
use crate::error::{LoadResult, Problem};
use crate::metadata::raw::StatedAbi;
use crate::object::Object;
use crate::options::Options;
use crate::shader::Driver;

/// Picks a shader out of a dump, if the text is one.
pub(super) fn choose<'a>(lines: &'a [Line<'a>], options: &Options) -> LoadResult<Option<Dump<'a>>> {
    refuse_umr(lines)?;
    let mut shaders = rga::shaders(lines)?;
    if shaders.is_empty() {
        shaders = mesa::shaders(lines)?;
    }
    if shaders.is_empty() {
        return Ok(None);
    }
    let mut counts = BTreeMap::new();
    for shader in &mut shaders {
        let count = counts.entry(shader.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            shader.name += &count.to_string();
        }
    }
    let names: Vec<_> =
        shaders.iter().take(12).map(|shader| format!("`{}`", shader.name)).collect();
    let runs = |shader: &Dump| !matches!(shader.stage, Some(Stage::Unsupported(_)));
    let any_runs = shaders.iter().any(runs);
    shaders.retain(|shader| {
        options.entry.as_ref().map_or(runs(shader) == any_runs, |name| *name == shader.name)
    });
    let (Some(mut chosen), true) = (shaders.pop(), shaders.is_empty()) else {
        let cause = format!("name the entry; the dump's shaders are {}", names.join(", "));
        return Err(Problem::invalid(cause));
    };
    mesa::require_disassembly(&chosen)?;
    chosen.wave_size = chosen.wave_size.or_else(|| chosen.context.wave_size());
    Ok(Some(chosen))
}

impl Dump<'_> {
    /// Adds what the dump says about the shader to its assembled code.
    pub(super) fn describe(self, object: &mut Object) {
        let mut abi = Abi { stage: self.stage.clone(), ..Abi::default() };
        launch::fill(&mut abi, &self, object.chip);
        object.metadata.dumped = Some(StatedAbi { abi, wave_size: self.wave_size });
        if !self.context.earlier_ir.is_empty() {
            let [selected, allocated] = [self.context.earlier_ir, self.context.ir].map(|lines| {
                Vec::from_iter(
                    lines.iter().map(|line| line.whole).take_while(|line| !line.is_empty()),
                )
            });
            object.line_rows = aco_line_rows(&selected, &allocated, &object.listing);
        }
        object.labels.insert(self.name.clone(), 0);
        object.functions = vec![(0, self.name)];
    }
}

/// Guesses the driver of a listing with no headings, from the way that it prints encodings.
pub(super) fn driver_of(lines: &[Line], chip: &'static Chip) -> Option<Driver> {
    let has_operands = |line: &&Line| line.has_encoding() && !line.words().1.is_empty();
    let mut samples = lines.iter().filter(has_operands).take(16).peekable();
    match samples.peek().is_some() && samples.all(Line::is_in_amd_syntax) {
        true => Some(Driver::Amd),
        false => is_from_mesa(lines, chip).then_some(Driver::Radv),
    }
}

fn is_from_mesa(lines: &[Line], chip: &'static Chip) -> bool {
    let is_mesas = |line: &&Line| line.has_encoding() && line.address().is_none();
    let is_blocks_label = |line: &Line| matches!(line.code, "BB0:" | "BB0_0:");
    let mut encoded = lines.iter().filter(is_mesas).peekable();
    // Block labels are evidence even if the caller chose a chip that the encodings do not fit.
    encoded.peek().is_some() && lines.iter().any(is_blocks_label)
        || encoded.take(16).any(|line| chip::is_encoded_for(line, chip))
}

/// Fails on a wave dump of umr, which has only a few words around each wave's PC.
fn refuse_umr(lines: &[Line]) -> LoadResult<()> {
    let is_umrs = |line: &&Line| line.code.contains("pgm[") && line.code.contains("] = 0x");
    match lines.iter().find(is_umrs) {
        Some(line) => Err(line.invalid(
            line.code,
            "this is a wave dump of umr, which shows only a part of the shader; dump the whole \
             with RADV_DEBUG=shaders or AMD_DEBUG=ps,cs,asm, or keep only the instructions' text",
        )),
        None => Ok(()),
    }
}

/// Blanks the host's assembly, which `clang -S` bundles with the GPU's between marker comments.
pub(super) fn without_host_code(mut lines: Vec<Line>) -> LoadResult<Vec<Line>> {
    let (mut is_kept, mut has_device_code) = (true, false);
    for line in &mut lines {
        if let Some(target) = line.comment.strip_prefix("__CLANG_OFFLOAD_BUNDLE____START__") {
            is_kept = target.contains("amdgcn");
            if is_kept && std::mem::replace(&mut has_device_code, true) {
                let cause = "this bundle has code for several chips; compile for one";
                return Err(line.invalid(line.comment, cause));
            }
        }
        if !is_kept {
            *line = Line { whole: "", code: "", comment: "", ..*line };
        }
    }
    Ok(lines)
}

/// Blanks the symbol table of `llvm-objdump -t`, and the data that `-D` prints as instructions.
pub(super) fn without_object_data(mut lines: Vec<Line>) -> Vec<Line> {
    #[rustfmt::skip]
    const DATA_SECTIONS: &[&str] = &[
        ".AMDGPU.", ".bss", ".comment", ".data", ".debug", ".dyn", ".eh_frame", ".gnu", ".got",
        ".group", ".hash", ".llvm", ".note", ".rel", ".rodata", ".shstrtab", ".strtab", ".symtab",
    ];
    let mut is_data = false;
    for line in &mut lines {
        if let Some(section) = line.code.strip_prefix("Disassembly of section ") {
            is_data = DATA_SECTIONS.iter().any(|name| section.starts_with(name));
        }
        is_data |= line.code == "SYMBOL TABLE:";
        if is_data {
            *line = Line { whole: "", code: "", comment: "", ..*line };
        }
    }
    lines
}
