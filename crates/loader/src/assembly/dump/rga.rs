//! The listings of AMD's own compiler, as the Radeon GPU Analyzer prints them.

use quadwave_isa::WaveSize;

use super::shader::Dump;
use crate::abi::Stage;
use crate::assembly::chip::NamedChip;
use crate::assembly::line::Line;
use crate::error::LoadResult;
use crate::shader::Driver;

/// The name and the value of a line such as `wave_size(64)`.
fn property<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    let (name, value) = line.code.strip_suffix(')')?.split_once('(')?;
    let is_name =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    is_name.then_some((name, value))
}

fn is_opening(line: &Line) -> bool {
    matches!(line.words(), ("shader", name) if !name.is_empty() && !name.contains([' ', '=', ':']))
}

/// The shaders of an RGA listing, each between `shader NAME` and `end`. Empty for other text.
pub(super) fn shaders<'a>(lines: &[Line<'a>]) -> LoadResult<Vec<Dump<'a>>> {
    if !lines.iter().any(|line| property(line).is_some_and(|pair| pair.0 == "asic")) {
        return Ok(Vec::new());
    }
    let (mut shaders, mut is_open) = (Vec::new(), false);
    for line in lines.iter().filter(|line| !line.code.is_empty()) {
        if is_opening(line) || !is_open && property(line).is_some_and(|pair| pair.0 == "asic") {
            shaders.push(Dump {
                driver: Driver::Amd,
                name: "main".to_owned(),
                stage: None,
                lines: Vec::new(),
                chip: None,
                wave_size: None,
                context: Default::default(),
            });
            is_open = true;
        }
        match (shaders.last_mut().filter(|_| is_open), property(line)) {
            (None, _) if line.looks_like_instruction() => {
                return Err(line.invalid(line.code, "this is not between `shader` and `end`"));
            }
            // Tables of registers and statistics surround the code.
            (None, _) => {}
            (Some(_), _) if is_opening(line) => {}
            (Some(_), _) if line.code == "end" => is_open = false,
            (Some(shader), Some((name, value))) => set(shader, name, value, line)?,
            (Some(shader), None) => shader.lines.push(*line),
        }
    }
    Ok(shaders)
}

fn set<'a>(shader: &mut Dump<'a>, name: &str, value: &str, line: &Line<'a>) -> LoadResult<()> {
    match name {
        "asic" => shader.chip = Some(NamedChip { chip: chip(value), line: *line }),
        "wave_size" => {
            let size = value.parse().ok().and_then(WaveSize::from_lanes);
            shader.wave_size = Some(size.ok_or_else(|| line.invalid(value, "expected 32 or 64"))?);
        }
        "type" => {
            let (name, stage) = match value {
                "PS" => ("pixel", Some(Stage::Pixel)),
                "CS" => ("compute", Some(Stage::Compute)),
                "VS" => ("vertex", None),
                "GS" => ("geometry", None),
                "HS" => ("hull", None),
                other => (other, None),
            };
            shader.stage = stage.or_else(|| Some(Stage::Unsupported(name.to_owned())));
            shader.name = name.to_owned();
        }
        // The other properties are register counts, which a launch does not need.
        _ => {}
    }
    Ok(())
}

fn chip(family: &str) -> String {
    let chip = match &family.replace('.', "_")[..] {
        "SI" => "gfx6",
        "CI" => "gfx7",
        "VI" => "gfx8",
        "GFX9" => "gfx900",
        "GFX10" | "GFX10_1" => "gfx1010",
        "GFX10_3" => "gfx1030",
        "GFX11" | "GFX11_0" => "gfx1100",
        "GFX11_5" => "gfx1150",
        "GFX12" | "GFX12_0" => "gfx1200",
        _ => family,
    };
    chip.to_ascii_lowercase()
}
