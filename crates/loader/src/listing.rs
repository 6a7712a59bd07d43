//! Files with several functions.

use std::path::{Path, PathBuf};

use quadwave_isa::{Chip, WaveSize};

use crate::error::Error;
use crate::object::Object;
use crate::options::Options;
use crate::shader::Shader;
use crate::{assembly, entry, read};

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

    /// The listing that `text` gives in place of this one's own. Its lines are in no file.
    pub fn with_text(&self, text: &str) -> Result<Self, Error> {
        let options = Options { chip: Some(self.chip()), ..self.options.clone() };
        let mut object =
            assembly::object(text, 1, &options).map_err(|problem| problem.in_file(&self.file))?;
        object.wave_size = object.wave_size.or(self.object.wave_size);
        object.listing.values_mut().for_each(|source| source.line = None);
        Ok(Self { object, file: self.file.clone(), options: self.options.clone() })
    }

    /// The file that the listing was read or compiled from.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The chip that the code is for.
    pub fn chip(&self) -> &'static Chip {
        self.object.chip
    }

    /// Whether the code refers to this symbol, and the file does not define it.
    pub fn lacks(&self, name: &str) -> bool {
        self.object.unresolved.iter().any(|symbol| symbol.1 == name)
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
