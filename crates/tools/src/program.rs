//! Decodes a shader file's code where it lies in a workload's memory.

use std::fmt::Display;
use std::sync::Arc;

use quadwave_loader::Shader;
use quadwave_memory::{Access, Snapshot, SnapshotRegion};
use quadwave_report::{Error, Location};
use quadwave_wave::{CodeAddress, LoadedFile, Program, ProgramCache, Settings};

/// A decoded shader, which any number of workloads with the same code may share.
#[derive(Clone)]
pub struct LoadedProgram {
    /// How a job names the code.
    pub code: CodeAddress,
    /// The decoded code.
    pub program: Arc<Program>,
    /// A cache that gives `program` for `code`.
    pub cache: Arc<ProgramCache>,
}

impl LoadedProgram {
    /// The region that holds a shader file at `base`. The file's variables share it with the code,
    /// because one load may span them and the constants.
    pub fn region(shader: &Shader, base: u64) -> SnapshotRegion {
        let bytes = shader.image.relocated(base);
        SnapshotRegion {
            name: "the shader's code".into(),
            address: base,
            size: bytes.len() as u64,
            access: match shader.image.writable().is_empty() {
                true => Access::ReadOnly,
                false => Access::ReadWrite,
            },
            pieces: vec![(0, bytes.into())],
        }
    }

    /// Decodes a shader file whose [region](Self::region) is at `base`.
    pub fn new(shader: &Shader, base: u64, settings: Settings) -> Result<Self, Error> {
        let file = LoadedFile { base, ranges: shader.image.code().into() };
        let code = CodeAddress { entry: base + u64::from(shader.entry.offset), file: Some(file) };
        let mut memory = Snapshot::default();
        memory
            .add(Self::region(shader, base))
            .map_err(|error| Error::in_file(&shader.file, error))?;
        Self::decode(shader, &memory, code, settings)
    }

    /// Decodes the code that `memory` holds. `shader` supplies the target, and lines for errors.
    pub(crate) fn decode(
        shader: &Shader,
        memory: &Snapshot,
        code: CodeAddress,
        settings: Settings,
    ) -> Result<Self, Error> {
        let refused = |offset, cause: &dyn Display| {
            Error::at(Location::of_instruction(shader, offset), cause)
        };
        // The other regions may be large, and decoding does not read them.
        let mut code_only = Snapshot::default();
        if let Some(region) = memory.find(code.file.as_ref().map_or(code.entry, |file| file.base)) {
            code_only.add(region.clone()).expect("the region came from a snapshot");
        }
        let cache = Arc::new(ProgramCache::default());
        let program = cache.get(&code_only.instantiate(), &code, shader.target, settings);
        let program = program.map_err(|error| {
            refused(error.offset(), &format_args!("{error} (read as {})", shader.target))
        })?;
        // Only a compiler's function may stop short, for an epilog that is appended to it.
        let is_compiled = shader.entry.name.is_some() && shader.abi.stage.is_some();
        if let Some(last) = program.open_end()
            && !is_compiled
            && !shader.labels.keys().any(|label| label.contains("func_end"))
        {
            return Err(refused(
                last.offset,
                &"the code is cut off: it ends here with no `s_endpgm`",
            ));
        }
        Ok(Self { code, program, cache })
    }
}
