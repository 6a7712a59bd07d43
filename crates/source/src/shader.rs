//! A source shader as SPIR-V, and the workload that the driver makes of it.

use std::path::PathBuf;

use quadwave_capture::{Replay, ReplayOptions};
use quadwave_loader::{Shader, SourceMap};
use quadwave_memory::{Access, MapError, SnapshotRegion};
use quadwave_report::{Error, files};
use quadwave_tools::{Listings, Workload};

use crate::driver::{self, Submitted};
use crate::glsl::{self, Glsl, Origin};
use crate::inputs::{Bound, GUESSES, Unbound};
use crate::lines;
use crate::plan::Plan;
use crate::request::Request;
use crate::spirv::module::Module;

pub(crate) struct SourceShader {
    pub request: Request,
    module: Module,
    glsl: Option<Glsl>,
}

impl SourceShader {
    /// Reads SPIR-V, or compiles GLSL.
    pub(crate) fn open(request: Request) -> Result<Self, Error> {
        let file = &request.file;
        let (bytes, glsl) = if files::extension(file) == "spv" {
            (quadwave_loader::read_bytes(file)?, None)
        } else {
            glsl::compile(file, &request.preprocessing).map(|(bytes, glsl)| (bytes, Some(glsl)))?
        };
        let module = Module::parse(&bytes).map_err(|cause| Error::in_file(file, cause))?;
        Ok(Self { request, module, glsl })
    }

    fn error(&self, cause: impl ToString) -> Error {
        Error::in_file(&self.request.file, cause)
    }

    /// The shader's file, its includes and its textures.
    pub(crate) fn input_files(&self) -> Vec<PathBuf> {
        let own =
            self.glsl.as_ref().map_or(vec![self.request.file.clone()], |glsl| glsl.files.clone());
        let textures = self.request.inputs.textures.iter().map(|given| given.value.clone());
        own.into_iter().chain(textures).collect()
    }

    /// Gives the shader its inputs. `guess` numbers a set of defaults, from 1.
    pub(crate) fn bind(&self, guess: usize) -> Result<Bound, Error> {
        let missing = || self.error(format!("its last guess is number {}", GUESSES.len()));
        let guess = *GUESSES.get(guess - 1).ok_or_else(missing)?;
        let Request { file, entry, wave_size, inputs, .. } = &self.request;
        let (module, glsl) = (&self.module, self.glsl.as_ref());
        Unbound { file, module, glsl, entry: entry.as_deref(), wave_size: *wave_size }
            .bind(inputs, guess)
    }

    /// Has the driver compile and launch the shader. `loader` is for a listing that replaces it.
    pub(crate) fn launch(
        &self,
        plan: &Plan,
        loader: quadwave_loader::Options,
    ) -> Result<Workload, Error> {
        let Request { ref file, chip, budget, garbage_seed, .. } = self.request;
        let Submitted { capture, answer, log } = driver::submit(file, plan, chip, budget)?;
        let number = capture.launches().next_back().map_or(0, |last| last.number);
        let shader = self.request.replacement.clone();
        let loader = if shader.is_some() { loader } else { Default::default() };
        let options = ReplayOptions {
            shader,
            loader,
            budget: Some(budget),
            garbage_seed,
            ..Default::default()
        };
        let replayed = Replay::new(capture.into(), options)?.workload_of(number)?;
        let mut workload = self.with_own_listing(replayed, &log)?;
        name_buffers(&mut workload, plan, &answer.addresses).map_err(|cause| self.error(cause))?;
        let lanes = workload.wave_size();
        if plan.wave_size.is_some_and(|wanted| wanted != lanes) {
            return Err(
                self.error(format!("{} gives this shader only waves of {lanes}", answer.driver))
            );
        }
        Ok(workload)
    }

    /// A replay's workload, with code that is named after the source and has its lines.
    fn with_own_listing(&self, replayed: Workload, log: &str) -> Result<Workload, Error> {
        let (file, job) = (&self.request.file, replayed.launch().clone());
        let Workload { memory, settings, names, .. } = replayed;
        let listings = Listings::new(file.display().to_string()).into();
        let mut workload = Workload::of_driver(job, memory, listings, names.invocation, settings)?;
        workload.set_listing(if self.request.replacement.is_some() {
            Shader::clone(&names.shader)
        } else {
            let rows = lines::rows(log, &workload.names.shader).into_iter();
            let rows = Vec::from_iter(
                rows.map(|(offset, at)| (offset, at.and_then(|at| self.origin(at)))),
            );
            Shader {
                source_map: SourceMap::beside(file, &rows),
                ..Shader::clone(&workload.names.shader)
            }
        });
        Ok(workload)
    }

    /// The user's file and line, for those that the SPIR-V names.
    fn origin(&self, (file, line): Origin) -> Option<Origin> {
        match &self.glsl {
            Some(glsl) => glsl.origins.get(line.checked_sub(1)? as usize)?.clone(),
            None => Some((file, line)),
        }
    }
}

/// Makes each buffer a region of its own name and exact size, in place of the driver's whole pages.
fn name_buffers(workload: &mut Workload, plan: &Plan, addresses: &[u64]) -> Result<(), MapError> {
    for (buffer, &address) in plan.buffers.iter().zip(addresses) {
        workload.memory.remove(address);
        workload.memory.add(SnapshotRegion {
            name: buffer.names[0].clone(),
            address,
            size: buffer.bytes.len() as u64,
            access: Access::ReadWrite,
            pieces: vec![(0, buffer.linked(addresses).into())],
        })?;
        workload.names.buffers.extend(buffer.names.iter().map(|name| (name.clone(), address)));
    }
    Ok(())
}
