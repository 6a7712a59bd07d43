//! Machines: a value for each parameter of the model, with its provenance. Machine files call the
//! parameters `figures`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Index;
use std::sync::{LazyLock, OnceLock};

use quadwave_isa::Chip;
use serde::Deserialize;

use crate::param::Param;

const FORMAT: u32 = 1;

/// A parameter's value, and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename = "Source")]
enum SourcedValue {
    /// From recordings or published measurements of this generation.
    Measured(u32),
    /// From AMD's guides or specifications, or a compiler's model.
    Documented(u32),
    /// A guess, or another card's number.
    Assumed(u32),
}

impl SourcedValue {
    fn value(self) -> u32 {
        let (Self::Measured(value) | Self::Documented(value) | Self::Assumed(value)) = self;
        value
    }
}

type Figures = BTreeMap<Param, SourcedValue>;

/// A user's machine file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    target: String,
    figures: Figures,
}

/// An entry of `machines.ron`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    target: &'static str,
    card: &'static str,
    like: Option<&'static str>,
    figures: Figures,
}

/// The machine of every name of every chip, and its file once that is asked for.
static BUILT_IN: LazyLock<BTreeMap<&str, (Machine, OnceLock<String>)>> = LazyLock::new(|| {
    let entries: Vec<Entry> =
        ron::from_str(include_str!("../machines.ron")).expect("the built-in file is valid");
    let mut machines = BTreeMap::<_, Machine>::new();
    for Entry { target, card, like, figures } in entries {
        let chip = Chip::named(target).expect("each entry names a chip");
        let mut all = like.map_or(Figures::new(), |like| machines[like].lent_to(chip));
        all.extend(figures);
        machines.insert(target, Machine::new(chip, target, card, all));
    }
    for &chip in Chip::ALL {
        for name in chip.aliases {
            let (card, figures) = (machines[chip.name].card, machines[chip.name].lent_to(chip));
            machines.entry(name).or_insert_with(|| Machine::new(chip, name, card, figures));
        }
    }
    machines.into_iter().map(|(name, machine)| (name, (machine, OnceLock::new()))).collect()
});

/// A value for every parameter of the model. Index it with a [`Param`].
#[derive(Clone, Debug)]
pub struct Machine {
    /// The chip that it models.
    pub chip: &'static Chip,
    /// The chip's name, or that of the relative which it models.
    pub name: &'static str,
    /// The card whose figures it starts from.
    pub card: &'static str,
    values: [u64; Param::ALL.len()],
    sources: Figures,
}

impl Machine {
    fn new(chip: &'static Chip, name: &'static str, card: &'static str, sources: Figures) -> Self {
        let mut values = [0; Param::ALL.len()];
        sources.iter().for_each(|(&param, source)| values[param as usize] = source.value().into());
        Self { chip, name, card, values, sources }
    }

    /// The figures, as another card with `chip` inherits them.
    fn lent_to(&self, chip: &Chip) -> Figures {
        let is_kin = chip.shares_encodings_with(self.chip);
        let lend = |(&param, &source): (&Param, &SourcedValue)| {
            let holds = is_kin && !param.is_of_card();
            (param, if holds { source } else { SourcedValue::Assumed(source.value()) })
        };
        self.sources.iter().map(lend).collect()
    }

    fn entry(chip: &Chip, name: Option<&str>) -> &'static (Self, OnceLock<String>) {
        let own = chip.names().find(|own| name.is_some_and(|name| own.eq_ignore_ascii_case(name)));
        &BUILT_IN[own.unwrap_or(chip.name)]
    }

    /// The machine of a chip or, if `name` is one of its relatives, of that relative.
    pub fn built_in(chip: &Chip, name: Option<&str>) -> &'static Self {
        &Self::entry(chip, name).0
    }

    /// The text of a machine file with all the figures of [`built_in`](Self::built_in).
    pub fn built_in_file(chip: &Chip, name: Option<&str>) -> &'static str {
        let (Self { name, card, sources, .. }, text) = Self::entry(chip, name);
        text.get_or_init(|| {
            let mut text = format!(
                "// The cycle model of {name}, as a {card}. Times are in cycles. A figure that a \
                 copy leaves out keeps its value here.\n(\n    format: {FORMAT},\n    \
                 target: \"{name}\",\n    figures: {{\n"
            );
            for (&param, source) in sources {
                let (about, name) = (param.description(), <&str>::from(param));
                writeln!(text, "        //{about}\n        {name}: {source:?},").expect("it grows");
            }
            text + "    },\n)\n"
        })
    }

    /// Reads a machine file. A parameter that it leaves out keeps its built-in value. An error is a
    /// line number, if one line is to blame, and a message.
    pub fn parse(text: &str) -> Result<Self, (Option<usize>, String)> {
        let File { format, target, figures } = ron::from_str(text)
            .map_err(|error| (Some(error.span.start.line), error.code.to_string()))?;
        if format != FORMAT {
            let cause = format!("this is format {format}, but this release reads format {FORMAT}");
            return Err((None, cause));
        }
        let chip = Chip::named(&target).map_err(|error| (None, error.to_string()))?;
        for (&param, source) in &figures {
            let (name, range, value) = (<&str>::from(param), param.range(), source.value());
            if !range.contains(&value) {
                let is_own = |line: &str| line.trim_start().starts_with(&format!("{name}:"));
                let (least, most) = range.into_inner();
                let cause = format!("`{name}` must be from {least} to {most}, not {value}");
                return Err((text.lines().position(is_own).map(|index| index + 1), cause));
            }
        }
        let Self { name, card, mut sources, .. } = Self::built_in(chip, Some(&target)).clone();
        sources.extend(figures);
        Ok(Self::new(chip, name, card, sources))
    }

    /// The same machine with another value of one parameter, which must be in its range.
    pub fn with(&self, param: Param, value: u32) -> Self {
        let mut sources = self.sources.clone();
        sources.insert(param, SourcedValue::Assumed(value));
        Self::new(self.chip, self.name, self.card, sources)
    }

    /// Whether a parameter's value is a guess.
    pub fn assumes(&self, param: Param) -> bool {
        matches!(self.sources.get(&param), Some(SourcedValue::Assumed(_)))
    }

    /// Whether a parameter's value was fitted to measurements.
    pub fn has_measured(&self, param: Param) -> bool {
        matches!(self.sources.get(&param), Some(SourcedValue::Measured(_)))
    }

    /// How many work-group processors the compute units make up.
    pub fn processors(&self) -> u64 {
        self[Param::ComputeUnits].div_ceil(self[Param::ProcessorUnits])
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
    use quadwave_isa::{GFX1030, GFX1200};

    use super::*;

    #[test]
    fn each_chips_file_sets_every_parameter_and_reads_back() {
        for &chip in Chip::ALL {
            for name in chip.names() {
                let read = Machine::parse(Machine::built_in_file(chip, Some(name))).unwrap();
                assert_eq!((read.chip, read.name), (chip, name));
                assert_eq!(read.sources, Machine::built_in(chip, Some(name)).sources);
                assert_eq!(Vec::from_iter(read.sources.into_keys()), Param::ALL, "{name}");
            }
        }
    }

    #[test]
    fn a_relative_shares_its_generations_timing_and_not_its_cards() {
        let [large, small] =
            ["gfx1201", "gfx1200"].map(|name| Machine::built_in(&GFX1200, Some(name)));
        assert!(large.has_measured(Param::VectorLatency) && large.has_measured(Param::L2Latency));
        assert!(small.has_measured(Param::VectorLatency) && small.assumes(Param::L2Latency));
        assert!(Machine::built_in(&GFX1030, Some("gfx1036")).assumes(Param::ComputeUnits));
    }
}
