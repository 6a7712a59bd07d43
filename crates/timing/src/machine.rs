//! Machine files: the parameters of the model, each with its provenance. The format calls them
//! `figures`.

use std::collections::BTreeMap;
use std::ops::Index;

use quadwave_isa::Chip;
use serde::Deserialize;

use crate::param::{MAX_QUEUE_DEPTH, Param};

const FORMAT: u32 = 1;

/// A parameter's value, and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename = "Source")]
enum SourcedValue {
    /// From recordings or published measurements of this generation.
    Measured(u32),
    /// From AMD's guides or a compiler's model.
    Documented(u32),
    /// A guess, or another generation's number.
    Assumed(u32),
}

impl SourcedValue {
    fn value(self) -> u32 {
        let (Self::Measured(value) | Self::Documented(value) | Self::Assumed(value)) = self;
        value
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    target: String,
    figures: BTreeMap<Param, SourcedValue>,
}

/// A value for every parameter of the model. Index it with a [`Param`].
#[derive(Clone, Debug)]
pub struct Machine {
    /// The chip that it models.
    pub chip: &'static Chip,
    values: [u64; Param::ALL.len()],
    sources: BTreeMap<Param, SourcedValue>,
}

impl Machine {
    /// The model in a chip's own machine file.
    pub fn built_in(chip: &Chip) -> Self {
        Self::parse(chip.machine_file).expect("the built-in files are valid")
    }

    /// Reads a machine file. A parameter that it leaves out keeps its built-in value. An error is a
    /// line number, if one line is to blame, and a message.
    pub fn parse(text: &str) -> Result<Self, (Option<usize>, String)> {
        let read = |text| {
            ron::from_str::<File>(text)
                .map_err(|error| (Some(error.span.start.line), error.code.to_string()))
        };
        let file = read(text)?;
        if file.format != FORMAT {
            return Err((
                None,
                format!("this is format {}, but this release reads format {FORMAT}", file.format),
            ));
        }
        let chip = Chip::named(&file.target).map_err(|error| (None, error.to_string()))?;
        let mut sources = read(chip.machine_file)?.figures;
        sources.extend(file.figures);
        let mut values = [0; Param::ALL.len()];
        for (&param, source) in &sources {
            let value = source.value();
            let (name, range): (&str, _) = (param.into(), range(param));
            if !range.contains(&value) {
                let line = text
                    .lines()
                    .position(|line| line.trim_start().starts_with(&format!("{name}:")));
                return Err((
                    line.map(|index| index + 1),
                    format!(
                        "`{name}` must be from {} to {}, not {value}",
                        range.start(),
                        range.end()
                    ),
                ));
            }
            values[param as usize] = value.into();
        }
        Ok(Self { chip, values, sources })
    }

    /// Whether a parameter's value is a guess.
    pub fn assumes(&self, param: Param) -> bool {
        matches!(self.sources[&param], SourcedValue::Assumed(_))
    }
}

/// The values of a parameter that the model can work with.
fn range(param: Param) -> std::ops::RangeInclusive<u32> {
    use Param::*;
    match param {
        ComputeUnits => 1..=512,
        Simds => 1..=8,
        WaveSlots | ScalarQueue | VectorQueue | SlowQueue | MemoryQueue | MaskQueue | MaskStage => {
            1..=MAX_QUEUE_DEPTH as u32
        }
        Vgprs | LdsBytes | L0Bytes => 1..=1 << 20,
        L2Bytes => 1..=1 << 28,
        LineBytes => 16..=4096,
        MatrixQueue => 1..=16,
        LdsBanks => 1..=64,
        Interlocks | SinglePass => 0..=1,
        VgprGranule | IssueInterval | Wave64Passes | Shift64Passes | MultiplyPasses
        | TranscendentalPasses | DoublePasses | MatrixPasses | Matrix8Passes | Matrix4Passes => {
            1..=256
        }
        _ => 0..=60_000,
    }
}

impl Index<Param> for Machine {
    type Output = u64;

    #[inline(always)]
    fn index(&self, param: Param) -> &u64 {
        &self.values[param as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_chips_file_names_that_chip_and_sets_every_parameter() {
        for &chip in Chip::ALL {
            let file: File = ron::from_str(chip.machine_file).unwrap();
            assert_eq!(Vec::from_iter(file.figures.into_keys()), Param::ALL, "{chip}");
            assert_eq!(Machine::built_in(chip).chip, chip);
        }
    }
}
