//! Files with several functions.

use std::path::{Path, PathBuf};

use quadwave_isa::WaveSize;

use crate::error::Error;
use crate::object::Object;
use crate::options::Options;
use crate::shader::Shader;
use crate::{entry, read};

/// A file of machine code, from which each function can be taken as a shader.
pub struct Listing {
    pub(crate) object: Object,
    pub(crate) file: PathBuf,
    pub(crate) options: Options,
}

impl Listing {
    /// Loads a file of any supported form.
    pub fn of_file(path: &Path, options: &Options) -> Result<Self, Error> {
        let object = read::object(path, options).map_err(|problem| problem.in_file(path))?;
        Ok(Self { object, file: path.into(), options: options.clone() })
    }

    /// Whether the file defines this symbol.
    pub fn has_label(&self, name: &str) -> bool {
        self.object.labels.contains_key(name)
    }

    /// Whether the file has PAL's metadata.
    pub fn is_for_pal(&self) -> bool {
        self.object.metadata.is_for_pal()
    }

    /// The named function or, with no name, the only one. A wave size in the options overrides
    /// `wave_size`.
    pub fn shader(&self, name: Option<&str>, wave_size: Option<WaveSize>) -> Result<Shader, Error> {
        let wave_size = self.options.wave_size.or(wave_size);
        let options = Options { entry: name.map(str::to_owned), wave_size, ..self.options.clone() };
        entry::shader(&self.object, &self.file, &options)
            .map_err(|problem| problem.in_file(&self.file))
    }
}
