//! Counts the verdicts of a sample, and prints them as Markdown.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use serde::Deserialize;

use super::case::{CHIPS, Case};

/// The exit status of `timeout` when the time ran out.
const TIMED_OUT: i32 = 124;

/// One line of `verify --json`.
#[derive(Deserialize)]
struct Report {
    function: String,
    verdict: Verdict,
    failures: Vec<Entry>,
    findings: Vec<Entry>,
    unknowns: Vec<Entry>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Fail,
    Inconclusive,
}

#[derive(Deserialize)]
struct Entry {
    kind: String,
    message: String,
}

/// What one run of `verify` gave.
pub(super) struct Outcome {
    reports: Vec<Report>,
    /// Why the file as a whole has no verdicts.
    trouble: Option<String>,
}

impl Outcome {
    /// `status` is `None` if a signal ended the run.
    pub(super) fn parse(status: Option<i32>, lines: &str, errors: &str) -> Result<Self> {
        let error = errors.lines().find(|line| !line.is_empty()).unwrap_or_default();
        let trouble = match status {
            Some(0 | 1 | 3) if !lines.is_empty() => None,
            Some(0 | 1 | 3) => Some(format!("no function: {error}")),
            Some(2) => Some(format!("refused: {error}")),
            Some(TIMED_OUT) => Some("timed out".to_owned()),
            _ => Some(format!("CRASHED: {error}")),
        };
        let reports = match trouble {
            None => lines.lines().map(serde_json::from_str).collect::<Result<_, _>>()?,
            Some(_) => Vec::new(),
        };
        Ok(Self { reports, trouble })
    }

    pub(super) fn needs_reading(&self) -> bool {
        self.trouble.is_some() || self.reports.iter().any(|report| report.verdict == Verdict::Fail)
    }
}

#[derive(Default)]
struct Counts {
    files: usize,
    pass: usize,
    fail: usize,
    /// By the kind of the first unknown.
    inconclusive: BTreeMap<String, usize>,
    uncompiled: usize,
}

#[derive(Default)]
pub(super) struct Summary {
    chips: BTreeMap<&'static str, Counts>,
    total: Counts,
    failures: Vec<String>,
    troubles: Vec<String>,
}

impl Counts {
    fn add(&mut self, reports: &[Report]) {
        self.files += 1;
        for report in reports {
            let kind = report.unknowns.first().map_or("unstated", |unknown| unknown.kind.as_str());
            *match report.verdict {
                Verdict::Pass => &mut self.pass,
                Verdict::Fail => &mut self.fail,
                Verdict::Inconclusive if kind == "compiler" => &mut self.uncompiled,
                Verdict::Inconclusive => self.inconclusive.entry(kind.to_owned()).or_default(),
            } += 1;
        }
    }
}

impl Summary {
    pub(super) fn add(&mut self, case: &Case, outcome: &Outcome) {
        self.chips.entry(case.chip).or_default().add(&outcome.reports);
        self.total.add(&outcome.reports);
        let place = format!("{} {}", case.file.display(), case.chip);
        self.troubles.extend(outcome.trouble.iter().map(|why| format!("{place}: {why}")));
        for report in outcome.reports.iter().filter(|report| report.verdict == Verdict::Fail) {
            let cause = report.failures.first().or(report.findings.first());
            let cause =
                cause.map(|cause| format!("{}: {}", cause.kind, cause.message)).unwrap_or_default();
            self.failures.push(format!("{place} @{}: {cause}", report.function));
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = CHIPS.iter().filter_map(|chip| Some((*chip, self.chips.get(chip)?)));
        let rows: Vec<_> = rows.chain([("All", &self.total)]).collect();
        writeln!(out, "| Chip | Files | Functions | Pass | Inconclusive | Fail | Not compiled |")?;
        writeln!(out, "|---|---|---|---|---|---|---|")?;
        for (chip, Counts { files, pass, fail, inconclusive, uncompiled }) in &rows {
            let unsure: usize = inconclusive.values().sum();
            let all = pass + fail + unsure;
            let percent = |part: usize| 100.0 * part as f64 / all.max(1) as f64;
            let (passed, failed) = (percent(*pass), percent(*fail));
            write!(out, "| {chip} | {files} | {all} | {pass} ({passed:.1}%) | {unsure} ")?;
            writeln!(out, "| {fail} ({failed:.2}%) | {uncompiled} |")?;
        }
        writeln!(out, "\nFunctions that llc cannot compile count only in the last column.\n")?;
        let names: Vec<_> = rows.iter().map(|row| row.0).collect();
        writeln!(out, "| Inconclusive | {} |", names.join(" | "))?;
        writeln!(out, "|---|{}", "---|".repeat(names.len()))?;
        for kind in self.total.inconclusive.keys() {
            let count = |counts: &Counts| counts.inconclusive.get(kind).unwrap_or(&0).to_string();
            let counts: Vec<_> = rows.iter().map(|row| count(row.1)).collect();
            writeln!(out, "| `{kind}` | {} |", counts.join(" | "))?;
        }
        for (title, lines) in
            [("Files with no verdicts", &self.troubles), ("Failures", &self.failures)]
        {
            writeln!(out, "\n{title}: {}\n", lines.len())?;
            let mut lines: Vec<_> = lines.iter().collect();
            lines.sort();
            lines.iter().try_for_each(|line| writeln!(out, "- {line}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_function_and_every_lost_file_is_counted() {
        let line = |verdict: &str, list: &str, kind: &str| {
            let mut report = json!({
                "function": "f", "verdict": verdict, "failures": [], "findings": [], "unknowns": [],
            });
            report[list] = json!([{"kind": kind, "message": "why"}]);
            format!("{report}\n")
        };
        let lines = line("pass", "findings", "hazard")
            + &line("fail", "failures", "mismatch")
            + &line("inconclusive", "unknowns", "compiler")
            + &line("inconclusive", "unknowns", "unsupported").repeat(2);
        let (mut summary, case) =
            (Summary::default(), Case { file: "a.ll".into(), chip: "gfx900" });
        for (status, lines) in [(Some(1), &lines[..]), (Some(TIMED_OUT), "{\"cut"), (None, "")] {
            summary.add(&case, &Outcome::parse(status, lines, "abort").unwrap());
        }
        let text = summary.to_string();
        for wanted in [
            "| gfx900 | 3 | 4 | 1 (25.0%) | 2 | 1 (25.00%) | 1 |",
            "| `unsupported` | 2 | 2 |",
            "- a.ll gfx900 @f: mismatch: why",
            "- a.ll gfx900: timed out",
            "- a.ll gfx900: CRASHED: abort",
        ] {
            assert!(text.contains(wanted), "no {wanted} in\n{text}");
        }
    }
}
