//! The execution mode that mask policies give each instruction of IR.

use std::fmt;
use std::path::Path;

use quadwave_ir::{Function, Module};
use quadwave_report::{Error, Location};
use quadwave_scenario::Options;
use serde::Serialize;

use crate::campaign::SearchBudget;
use crate::policy::Policy;
use crate::unit::Request;
use crate::verification;

/// One function under one or more policies. It prints as a table.
#[derive(Clone, Debug)]
pub struct Modes {
    /// Its name, without the `@`.
    pub function: String,
    /// The lines of its definition.
    pub rows: Vec<ModesRow>,
    /// The name of each policy.
    pub policies: Vec<String>,
}

/// One line of IR. It serialises as `--json` prints it.
#[derive(Clone, Debug, Serialize)]
pub struct ModesRow {
    /// Counted from 1.
    pub line: usize,
    /// As it is written.
    pub text: String,
    /// For an instruction, one for each policy.
    pub modes: Vec<Decision>,
}

/// What one policy does with one instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    /// The policy.
    pub policy: String,
    /// Such as `exact`, `WQM` or `NoMask`.
    pub mode: &'static str,
    /// The mode that it switches from, if it does.
    pub from: Option<&'static str>,
    /// Why, unless it merely has the mode of its surroundings.
    pub reason: Option<String>,
}

/// The inputs of one quad, for [`run_policy`]. What it leaves out is generated.
#[derive(Clone, Debug)]
pub struct Quad {
    /// A bit for each covered lane.
    pub coverage: u8,
    /// Parameters by name. The lanes take the values in turn.
    pub arguments: Vec<(String, Vec<f64>)>,
}

/// Analyses each function of a file of IR, or the one that [`Options::entry`] names.
pub fn modes(
    file: impl AsRef<Path>,
    options: &Options,
    policies: &[Policy],
) -> Result<Vec<Modes>, Error> {
    let (file, wanted) = (file.as_ref(), options.entry.as_deref());
    let text = verification::read(file, wanted)?;
    let module = Module::parse(&text);
    let (lines, ends) =
        (Vec::from_iter(text.lines()), Vec::from_iter(text.match_indices('\n').map(|it| it.0)));
    let line_of = |byte: usize| ends.partition_point(|&end| end < byte) + 1;
    let analyse = |function: &Function| {
        if let Some(fault) = &function.unreadable {
            return Err(Error::at(
                Location::in_text(file, &text, fault.span.clone()),
                &fault.message,
            ));
        }
        let first = line_of(function.span.start);
        let row = |line: usize| ModesRow {
            line,
            text: lines[line - 1].trim_end().to_owned(),
            modes: Vec::new(),
        };
        let mut rows =
            Vec::from_iter((first..=line_of(function.span.end).min(lines.len())).map(row));
        for (number, policy) in policies.iter().enumerate() {
            for it in policy.plan(function).assignments(&line_of) {
                let modes = &mut rows[line_of(it.span.start) - first].modes;
                modes.truncate(number);
                modes.push(Decision {
                    policy: policy.to_string(),
                    mode: it.mode.into(),
                    from: it.after.map(Into::into),
                    reason: it.reason,
                });
            }
        }
        Ok(Modes {
            function: function.name.clone(),
            rows,
            policies: policies.iter().map(Policy::to_string).collect(),
        })
    };
    module.functions.iter().filter(|it| verification::is_wanted(it, wanted)).map(analyse).collect()
}

/// Runs one quad under a policy, and returns a table of each instruction's mask and register.
pub fn run_policy(
    file: impl AsRef<Path>,
    options: &Options,
    policy: &Policy,
    quad: &Quad,
) -> Result<String, Error> {
    if !(1..16).contains(&quad.coverage) {
        return Err(Error::usage(format!(
            "a quad's coverage is from 1 to 0xf, not {:#x}",
            quad.coverage
        )));
    }
    let (file, wanted) = (file.as_ref(), options.entry.as_deref());
    let text = &verification::read(file, wanted)?;
    crate::masked::demonstrate(
        &Request { file, text, options, wanted, effort: SearchBudget::FULL },
        policy,
        quad,
    )
}

impl fmt::Display for Modes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell =
            |it: &Decision| format!("{} {}", if it.from.is_some() { '*' } else { ' ' }, it.mode);
        let width = |(number, policy): (usize, &String)| {
            self.rows
                .iter()
                .filter_map(|row| row.modes.get(number))
                .map(|it| cell(it).len())
                .fold(policy.len() + 2, usize::max)
        };
        let widths = Vec::from_iter(self.policies.iter().enumerate().map(width));
        let mut print = |line: &str, cells: Vec<String>, text: &str| {
            let padded = widths
                .iter()
                .enumerate()
                .map(|(at, width)| format!("{:width$} ", cells.get(at).map_or("", |it| it)));
            writeln!(f, "{}", format!("{line:>4} {} {text}", String::from_iter(padded)).trim_end())
        };
        print("line", self.policies.iter().map(|it| format!("  {it}")).collect(), "")?;
        for ModesRow { line, text, modes } in &self.rows {
            print(&line.to_string(), modes.iter().map(cell).collect(), text)?;
            for Decision { policy, mode, from, reason } in
                modes.iter().filter(|it| it.reason.is_some())
            {
                let (policy, from) = (
                    Some(format!("{policy}: ")).filter(|_| modes.len() > 1),
                    from.map(|it| format!("{it} -> ")),
                );
                let [policy, from, reason] =
                    [policy, from, reason.clone()].map(Option::unwrap_or_default);
                print("", Vec::new(), &format!("      ; {policy}{from}{mode}, because {reason}"))?;
            }
        }
        Ok(())
    }
}
