//! The common form that every kind of file is read into, before an entry point is chosen.

use std::collections::BTreeMap;

use quadwave_isa::{Chip, Target, UnknownChip, WaveSize};

use crate::error::{LoadResult, Problem};
use crate::metadata::raw::Metadata;
use crate::options::Options;
use crate::shader::{Driver, Image, Origin, SourceLine};
use crate::source_map::LineRow;

/// A linked file.
pub(crate) struct Object {
    pub image: Image,
    /// The offset at which the code sections end.
    pub code_size: usize,
    pub labels: BTreeMap<String, u32>,
    /// Each function's offset and name, in ascending order of offset.
    pub functions: Vec<(u32, String)>,
    pub listing: BTreeMap<u32, SourceLine>,
    /// The compiler's line table.
    pub line_rows: Vec<LineRow>,
    /// Where the code uses a symbol that the file does not define.
    pub unresolved: Vec<(u32, String)>,
    /// Where a disassembly takes the address of something that it does not hold.
    pub missing_data: Vec<u32>,
    /// What was assumed in reading the file.
    pub assumptions: Vec<String>,
    pub metadata: Metadata,
    pub chip: &'static Chip,
    pub chip_origin: Origin,
    pub relative: Option<&'static str>,
    /// The wave size, if the listing assembles only for the one that is not the default.
    pub wave_size: Option<WaveSize>,
    /// The wave size that a listing was assembled for, or else the chip's default.
    pub working_wave_size: WaveSize,
}

impl Object {
    pub(crate) fn new(ChosenChip { chip, origin, relative }: ChosenChip) -> Self {
        Self {
            image: Image::default(),
            code_size: 0,
            labels: BTreeMap::new(),
            functions: Vec::new(),
            listing: BTreeMap::new(),
            line_rows: Vec::new(),
            unresolved: Vec::new(),
            missing_data: Vec::new(),
            assumptions: Vec::new(),
            metadata: Metadata::default(),
            chip,
            chip_origin: origin,
            relative,
            wave_size: None,
            working_wave_size: chip.default_wave_size(),
        }
    }

    pub(crate) fn target(&self, wave_size: Option<WaveSize>) -> Target {
        let wave_size = wave_size.or(self.wave_size).unwrap_or(self.working_wave_size);
        Target::new(self.chip, wave_size)
    }
}

/// Mesa's pixel and compute shaders are wave64 unless it is told otherwise.
pub(crate) fn default_wave_size(chip: &'static Chip, driver: Option<Driver>) -> WaveSize {
    match driver {
        Some(Driver::Radv | Driver::Radeonsi) => WaveSize::W64,
        Some(Driver::Amd) | None => chip.default_wave_size(),
    }
}

/// The chip that code object v2 means by its major, minor and stepping numbers.
pub(crate) fn chip_of_version(version: [u32; 3]) -> String {
    match version {
        // Each of these steppings is the preceding one's chip with XNACK on.
        [9, 0, stepping @ (1 | 3 | 5 | 7 | 13)] => format!("gfx90{:x}", stepping - 1),
        [major, minor, stepping] => format!("gfx{major}{minor}{stepping:x}"),
    }
}

/// The chip with this name, or the one that runs code for this generic processor.
pub(crate) fn chip_named(name: &str) -> Result<&'static Chip, UnknownChip> {
    let generic = Chip::ALL.iter().find(|chip| chip.generic_name == Some(name));
    generic.map_or_else(|| Chip::named(name), |&chip| Ok(chip))
}

/// A chip, and where the choice of it came from.
#[derive(Clone, Copy)]
pub(crate) struct ChosenChip {
    pub chip: &'static Chip,
    pub origin: Origin,
    /// The alias by which the file names the chip.
    pub relative: Option<&'static str>,
}

/// The chip to read a file as, given the `name` that the file states.
pub(crate) fn choose_chip(name: Option<&str>, options: &Options) -> LoadResult<ChosenChip> {
    let (chip, origin) = match (options.chip, name) {
        (Some(chip), _) => (chip, Origin::Caller),
        (None, Some(name)) => (chip_named(name).map_err(Problem::invalid)?, Origin::File),
        (None, None) => (Chip::DEFAULT, Origin::Default),
    };
    if !chip.has_wave32 && options.wave_size == Some(WaveSize::W32) {
        return Err(Problem::invalid(format!("{chip} has no wave32")));
    }
    let relative = chip.aliases.iter().copied().find(|&alias| name == Some(alias));
    Ok(ChosenChip { chip, origin, relative })
}
