//! Puts a user's shader in place of a launch's pixel or compute shader.

use std::path::Path;

use quadwave_isa::{Location as Register, Target};
use quadwave_loader::{Options, Origin, Shader, SourceLine, Stage};
use quadwave_memory::Snapshot;
use quadwave_pipeline::{Job, PixelInputs};
use quadwave_report::{Error, Location};
use quadwave_tools::LoadedProgram;
use quadwave_tools::listing::END_LABEL;
use quadwave_wave::{CodeAddress, Program, ProgramCache, Settings};

use crate::memory::CapturedMemory;

/// The most bytes of constants that are carried over from after the captured code.
const CONSTANT_BYTES: usize = 1 << 20;

/// A shader file, loaded for one launch.
pub(crate) struct Replacement {
    shader: Shader,
    /// Where its image lies.
    base: u64,
}

impl Replacement {
    /// Loads a file, and makes `job` run it. Returns the memory with the new code in it.
    pub(crate) fn install(
        file: &Path,
        options: &Options,
        job: &mut Job,
        memory: &CapturedMemory,
    ) -> Result<(Self, Snapshot), Error> {
        let no_shader = || Error::in_file(file, "the launch has no pixel shader to replace");
        let captured = job.shader().ok_or_else(no_shader)?.clone();
        let shader = load(file, options, captured.target)?;
        let program = LoadedProgram::new(&shader, 0, Settings::default())?.program;
        if let Some(last) = program.open_end() {
            let cause =
                "the code ends here with no `s_endpgm`, and the driver's epilog cannot be appended";
            return Err(
                Error::at(Location::of_instruction(&shader, last.offset), cause).inconclusive()
            );
        }
        let original = || {
            let space = memory.snapshot.instantiate();
            let program = ProgramCache::default().get(
                &space,
                &captured.code,
                captured.target,
                Settings::default(),
            );
            program.map_err(|cause| {
                Error::in_file(file, format!("cannot load the captured shader: {cause}"))
                    .inconclusive()
            })
        };
        if captured.first_shared_vgpr.is_some() && vgprs(&program) > vgprs(&*original()?) {
            let cause = "this uses more VGPRs than the captured shader, whose last ones are shared between the halves of a wave";
            return Err(Error::in_file(file, cause).inconclusive());
        }
        let constants = match shader.labels.get(END_LABEL) {
            Some(&offset) => {
                Some((offset, memory.bytes_from(end_of(&*original()?), CONSTANT_BYTES)))
            }
            None => None,
        };
        let (base, snapshot) = place(&shader, constants, captured.code.entry, memory)?;
        adapt(job, &shader, base)?;
        Ok((Self { shader, base }, snapshot))
    }

    /// The file's lines, by offsets that count from the first instruction of `program`.
    pub(crate) fn listing(self, program: &Program) -> Shader {
        let Self { shader, base } = self;
        let first = program.address_of(0).wrapping_sub(base) as u32;
        let line = |offset: u32| {
            let at = Location::of_instruction(&shader, first + offset);
            (offset, SourceLine { line: at.line(), text: at.text().to_owned() })
        };
        let listing = program.instructions().iter().map(|at| line(at.offset)).collect();
        let source_map = if first == 0 { shader.source_map.clone() } else { Default::default() };
        Shader { listing, source_map, ..shader }
    }
}

/// Reads a file for the launch's chip and, unless the file shows another, its wave size.
fn load(file: &Path, options: &Options, target: Target) -> Result<Shader, Error> {
    let options = Options { chip: Some(target.chip()), ..options.clone() };
    let shader = quadwave_loader::load_file(file, &options)?;
    let is_compiled_here =
        quadwave_report::files::extension(file) == "ll" && options.wave_size.is_none();
    if shader.target == target || shader.wave_size_origin != Origin::Default && !is_compiled_here {
        return Ok(shader);
    }
    Ok(quadwave_loader::load_file(file, &Options { wave_size: Some(target.wave_size), ..options })?)
}

/// Maps the image, with `constants` at their offset in it, and returns its address. That has the
/// upper half of the captured code's, since shaders keep only the lower half of their own addresses.
fn place(
    shader: &Shader,
    constants: Option<(u32, Vec<u8>)>,
    captured: u64,
    memory: &CapturedMemory,
) -> Result<(u64, Snapshot), Error> {
    let mut snapshot = memory.snapshot.clone();
    // Drivers fill those 4 GiB from the bottom.
    for base in (0x80..0xff).rev().map(|top| captured >> 32 << 32 | top << 24) {
        let mut region = LoadedProgram::region(shader, base);
        if let Some((offset, bytes)) = &constants {
            region.size = region.size.max(u64::from(*offset) + bytes.len() as u64);
            region.pieces.push(((*offset).into(), bytes.clone().into()));
        }
        if !memory.is_left_out(base, region.size) && snapshot.add(region).is_ok() {
            return Ok((base, snapshot));
        }
    }
    Err(Error::in_file(&shader.file, "the capture has no free addresses for this code")
        .inconclusive())
}

/// Changes the registers that a driver would set from the new shader's metadata.
fn adapt(job: &mut Job, shader: &Shader, base: u64) -> Result<(), Error> {
    let abi = &shader.abi;
    let mismatch = match (&abi.stage, &*job) {
        (Some(Stage::Kernel), _) => {
            Some("a kernel takes its arguments in another way than the launch's shader")
        }
        (Some(Stage::Pixel), Job::Dispatch(_)) => {
            Some("this is a pixel shader, but the launch is a dispatch")
        }
        _ => None,
    };
    if let Some(cause) = mismatch {
        return Err(Error::in_file(&shader.file, cause));
    }
    if let (Job::Draw(draw), Some(inputs)) = (&mut *job, abi.pixel_inputs)
        && let Some(pixel) = &mut draw.pixel
    {
        pixel.inputs = PixelInputs { address: inputs.address, enabled: inputs.enabled };
    }
    if let Some(own) = job.shader_mut() {
        own.code = CodeAddress::new(base + u64::from(shader.entry.offset));
        own.first_shared_vgpr = own.first_shared_vgpr.filter(|_| own.target == shader.target);
        own.target = shader.target;
        own.lds_size = own.lds_size.max(abi.lds_size.unwrap_or(0));
        own.scratch_size = own.scratch_size.max(abi.scratch_size.unwrap_or(0));
    }
    Ok(())
}

/// The address just past a program's last instruction.
fn end_of(program: &Program) -> u64 {
    let last = program.instructions().len() - 1;
    program.address_of(last).wrapping_add(program.instructions()[last].instruction.size.into())
}

/// One more than the highest VGPR that a program writes.
fn vgprs(program: &Program) -> usize {
    let written =
        program.instructions().iter().flat_map(|at| at.instruction.writes(program.target()));
    let ends = written.filter_map(|register| match register {
        Register::Vector(vgprs) => Some(vgprs.indices().end),
        _ => None,
    });
    ends.max().unwrap_or(0)
}
