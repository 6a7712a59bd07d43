//! The execution mode that mask policies give each instruction of IR.

use std::fmt;
use std::path::Path;

use quadwave_ir::{Function, Module};
use quadwave_report::{Error, Location};
use quadwave_scenario::Options;

use crate::policy::Policy;
use crate::request;

/// One function under one or more policies. It prints as a table.
#[derive(Clone, Debug)]
pub struct Modes {
    /// The function's name, without the `@`.
    pub function: String,
    /// The lines of the function's definition.
    pub rows: Vec<ModesRow>,
    /// The name of each policy.
    pub policies: Vec<String>,
}

/// One line of IR.
#[derive(Clone, Debug)]
pub struct ModesRow {
    /// The line's number in the file, from 1.
    pub line: usize,
    /// The line's text.
    pub text: String,
    /// One decision for each policy. Empty if the line has no instruction.
    pub modes: Vec<Decision>,
}

/// What one policy does with one instruction.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The policy.
    pub policy: String,
    /// The instruction's mode, such as `exact`, `WQM` or `NoMask`.
    pub mode: &'static str,
    /// The preceding mode, if the mode changes here.
    pub from: Option<&'static str>,
    /// The reason for the mode, unless the instruction only inherits it.
    pub reason: Option<String>,
}

/// Analyses each function of a file of IR, or the one that [`Options::entry`] names.
pub fn modes(
    file: impl AsRef<Path>,
    options: &Options,
    policies: &[Policy],
) -> Result<Vec<Modes>, Error> {
    let (file, wanted) = (file.as_ref(), options.entry.as_deref());
    let text = request::read(file, options, wanted)?;
    let module = Module::parse(&text);
    let (lines, ends) = (
        Vec::from_iter(text.lines()),
        Vec::from_iter(text.match_indices('\n').map(|(offset, _)| offset)),
    );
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
            for assignment in policy.plan(function).assignments(&line_of) {
                let modes = &mut rows[line_of(assignment.span.start) - first].modes;
                modes.truncate(number);
                modes.push(Decision {
                    policy: policy.to_string(),
                    mode: assignment.mode.into(),
                    from: assignment.after.map(Into::into),
                    reason: assignment.reason,
                });
            }
        }
        Ok(Modes {
            function: function.name.clone(),
            rows,
            policies: policies.iter().map(Policy::to_string).collect(),
        })
    };
    module
        .functions
        .iter()
        .filter(|function| request::is_wanted(function, wanted))
        .map(analyse)
        .collect()
}

impl fmt::Display for Modes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell = |decision: &Decision| {
            format!("{} {}", if decision.from.is_some() { '*' } else { ' ' }, decision.mode)
        };
        let width = |(number, policy): (usize, &String)| {
            self.rows
                .iter()
                .filter_map(|row| row.modes.get(number))
                .map(|decision| cell(decision).len())
                .fold(policy.len() + 2, usize::max)
        };
        let widths = Vec::from_iter(self.policies.iter().enumerate().map(width));
        let mut print = |line: &str, cells: Vec<String>, text: &str| {
            let padded = widths
                .iter()
                .enumerate()
                .map(|(at, width)| format!("{:width$} ", cells.get(at).map_or("", |cell| cell)));
            writeln!(f, "{}", format!("{line:>4} {} {text}", String::from_iter(padded)).trim_end())
        };
        print("line", self.policies.iter().map(|policy| format!("  {policy}")).collect(), "")?;
        for ModesRow { line, text, modes } in &self.rows {
            print(&line.to_string(), modes.iter().map(cell).collect(), text)?;
            for Decision { policy, mode, from, reason } in
                modes.iter().filter(|decision| decision.reason.is_some())
            {
                let (policy, from) = (
                    Some(format!("{policy}: ")).filter(|_| modes.len() > 1),
                    from.map(|from| format!("{from} -> ")),
                );
                let [policy, from, reason] =
                    [policy, from, reason.clone()].map(Option::unwrap_or_default);
                print("", Vec::new(), &format!("      ; {policy}{from}{mode}, because {reason}"))?;
            }
        }
        Ok(())
    }
}
