//! Loads the shader that a scenario names.

use std::path::PathBuf;

use quadwave_loader::Shader;
use quadwave_report::{Error, files};
use quadwave_tools::wave_size;

use crate::model;
use crate::options::Options;
use crate::outline::ValuePath;
use crate::text::ScenarioText;

pub(crate) fn load(
    source: &ScenarioText,
    stated: &model::Shader,
    options: &Options,
) -> Result<Shader, Error> {
    let place = ValuePath::top("shader");
    let chip = stated.target.as_deref().map(quadwave_isa::Chip::named).transpose();
    let chip = chip.map_err(|error| source.error(&place.field("target"), error))?;
    let wave_size = stated.wave_size.map(wave_size).transpose();
    let wave_size = wave_size.map_err(|error| source.error(&place.field("wave_size"), error))?;

    let mut chosen = options.for_loader()?;
    chosen.chip = chosen.chip.or(chip);
    chosen.wave_size = chosen.wave_size.or(wave_size);
    chosen.entry = chosen.entry.or(stated.entry.clone());

    let loaded = match (&options.shader, &stated.file, &stated.code) {
        (_, Some(_), Some(_)) => {
            return Err(source.error(&place.field("code"), "give `file` or `code`, not both"));
        }
        (Some(file), ..) => quadwave_loader::load_file(file, &chosen),
        (None, Some(file), None) => {
            let file = source.resolve(file);
            if let Err(error) = std::fs::metadata(&file) {
                return Err(source.error(&place.field("file"), files::unreadable(&file, error)));
            }
            quadwave_loader::load_file(&file, &chosen)
        }
        (None, None, Some(code)) => {
            let (file, line) = match source.first_line_of(&place.field("code"), code) {
                Some(line) => (source.path.clone(), line),
                None => (PathBuf::from(format!("{} (code)", source.path.display())), 1),
            };
            quadwave_loader::load_text(code, &file, line, &chosen)
        }
        (None, None, None) => return Err(source.error(&place, "the shader needs `file` or `code`")),
    };
    loaded.map_err(Error::from)
}
