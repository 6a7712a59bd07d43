//! What every form of file is read into, before an entry is chosen.

use std::collections::BTreeMap;

use quadwave_isa::{Generation, Target, WaveSize};

use crate::error::{Loaded, Problem};
use crate::metadata::Metadata;
use crate::{Image, Options, Origin, SourceLine};

/// A linked file.
pub(crate) struct Object {
    pub image: Image,
    /// The code sections end here.
    pub code_size: usize,
    pub labels: BTreeMap<String, u32>,
    /// By offset.
    pub functions: Vec<(u32, String)>,
    pub listing: BTreeMap<u32, SourceLine>,
    /// Where the code uses a symbol that the file does not define.
    pub unresolved: Vec<(u32, String)>,
    pub metadata: Metadata,
    pub generation: (Generation, Origin),
    /// The only size that a listing assembles for, if it is not the default.
    pub wave_size: Option<WaveSize>,
}

impl Object {
    pub(crate) fn new(generation: (Generation, Origin)) -> Self {
        Self {
            image: Image::default(),
            code_size: 0,
            labels: BTreeMap::new(),
            functions: Vec::new(),
            listing: BTreeMap::new(),
            unresolved: Vec::new(),
            metadata: Metadata::default(),
            generation,
            wave_size: None,
        }
    }

    pub(crate) fn target(&self, wave_size: Option<WaveSize>) -> Target {
        let generation = self.generation.0;
        let wave_size = wave_size.or(self.wave_size).unwrap_or(generation.default_wave_size());
        Target { generation, wave_size }
    }
}

/// The instruction set to read a file as, given the chip that it names.
pub(crate) fn generation(chip: Option<&str>, options: &Options) -> Loaded<(Generation, Origin)> {
    let chosen = match (options.generation, chip) {
        (Some(generation), _) => (generation, Origin::Caller),
        (None, Some(chip)) => (chip.parse().map_err(Problem::invalid)?, Origin::File),
        (None, None) => (Generation::Gfx11, Origin::Default),
    };
    if chosen.0 == Generation::Gfx9 && options.wave_size == Some(WaveSize::W32) {
        return Err(Problem::invalid("gfx900 has no wave32"));
    }
    Ok(chosen)
}
