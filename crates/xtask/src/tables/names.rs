//! Finds the symbolic names of hardware registers, messages, formats and export targets.

use quadwave_isa::encoding::Field;

use super::probe::{Oracle, Probe};

/// A field value that may have a symbolic name. In `llvm-mc`'s text, the name stands between the two
/// strings of `between`.
pub(super) struct Candidate<'a> {
    kind: &'static str,
    value: u32,
    probe: Probe<'a>,
    between: [&'static str; 2],
}

impl Candidate<'_> {
    pub(super) fn line(&self) -> Option<String> {
        let text = self.probe.text()? + "$";
        let name = text.split_once(self.between[0])?.1.split_once(self.between[1])?.0;
        let is_name = name.starts_with(char::is_alphabetic);
        is_name.then(|| format!("{} {} {name}", self.kind, self.value))
    }
}

pub(super) fn candidates<'a>(oracle: &'a Oracle, rows: &[String]) -> Vec<Candidate<'a>> {
    let kinds = [
        ("hwreg", " s_getreg_b32 ", Field::Simm, 64, ["hwreg(", ","]),
        ("sendmsg", " s_sendmsg ", Field::Simm, 1024, ["sendmsg(", ")"]),
        ("version", " s_version ", Field::Simm, 256, [" ", "$"]),
        ("format", " tbuffer_load_format_x ", Field::Format, 128, ["format:[", "]"]),
        ("target", "EXP ", Field::Target, 64, [" ", " "]),
    ];
    let mut candidates = Vec::new();
    for (kind, user, field, count, between) in kinds {
        let probe = rows.iter().find(|row| row.contains(user)).and_then(|row| {
            let mut columns = row.split(' ');
            oracle.probe(columns.next()?.parse().ok()?, columns.next()?.parse().ok()?)
        });
        let values = probe.iter().flat_map(|probe| (0..count).map(move |value| (probe, value)));
        candidates.extend(values.map(|(probe, value)| Candidate {
            kind,
            value,
            probe: probe.with(field, value),
            between,
        }));
    }
    candidates
}
