//! The registers that a trace shows.

use quadwave_isa::{Chip, Operand, Registers, Special, parse_register, register_name};
use quadwave_report::{Error, words};
use quadwave_trace::RegisterSample;
use serde::Serialize;

use crate::workload::Workload;

/// The chosen registers, with a range of VGPRs split into single ones.
#[derive(Default)]
pub(super) struct ShownRegisters {
    pub operands: Vec<Operand>,
    /// Each operand's name, and the letter of its format.
    names: Vec<(String, Option<char>)>,
}

/// What a chosen register held.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct RegisterValue {
    pub name: String,
    /// Each lane of a VGPR, or each word of scalar registers.
    pub words: Vec<u32>,
    #[serde(skip)]
    format: Option<char>,
}

impl ShownRegisters {
    pub(super) fn parse(workload: &Workload, names: &[String]) -> Result<Self, Error> {
        let (mut shown, chip) = (Self::default(), workload.program.target().chip());
        for text in names.iter().map(|text| text.trim()) {
            let formats = ['f', 'i', 'u', 'x'].into_iter();
            let suffixed = formats
                .filter_map(|letter| {
                    Some((text.strip_suffix(letter)?.strip_suffix(':')?, Some(letter)))
                })
                .next();
            let (name, format) = suffixed.unwrap_or((text, None));
            let operands = match parse_register(name, chip) {
                Ok(Operand::Vector(vgprs)) => vgprs
                    .indices()
                    .map(|vgpr| Operand::Vector(Registers { first: vgpr as u8, count: 1 }))
                    .collect(),
                Ok(operand @ (Operand::Scalar(_) | Operand::Special(Special::Scc))) => {
                    vec![operand]
                }
                Ok(_) => {
                    return Err(Error::usage(format!(
                        "cannot show `{name}`, which is no register"
                    )));
                }
                Err(error) => return Err(Error::usage(format!("cannot show `{name}`: {error}"))),
            };
            for operand in operands {
                shown.names.push((shown_name(operand, chip), format));
                shown.operands.push(operand);
            }
        }
        Ok(shown)
    }

    pub(super) fn contents(&self, samples: &[RegisterSample]) -> Vec<RegisterValue> {
        let contents = |sample: &RegisterSample| {
            let (name, format) = self.names[sample.register].clone();
            RegisterValue { name, words: sample.words.clone(), format }
        };
        samples.iter().map(contents).collect()
    }
}

/// A register's name in a trace. SCC is the only special operand that can be shown.
pub(crate) fn shown_name(register: Operand, chip: &'static Chip) -> String {
    register_name(register, chip)
        .filter(|_| !matches!(register, Operand::Special(_)))
        .unwrap_or("scc".to_owned())
}

impl RegisterValue {
    pub(super) fn is_vector(&self) -> bool {
        self.words.len() >= 32
    }

    pub(super) fn format_word(&self, word: u32) -> String {
        match self.format {
            Some('f') => words::short_float(f32::from_bits(word)),
            Some('i') => (word as i32).to_string(),
            Some('u') => word.to_string(),
            None if self.is_vector() => words::word(word),
            _ => format!("{word:#010x}"),
        }
    }
}
