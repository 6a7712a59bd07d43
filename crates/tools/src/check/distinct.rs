//! Merges the findings of many launches.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use quadwave_report::{Diagnostic, words};
use quadwave_sanitize::FindingKey;

/// The most findings of one severity that are kept.
const MOST_FINDINGS: usize = 10_000;

/// The first finding of each cause, with how often it has come since.
#[derive(Default)]
pub struct DistinctFindings {
    findings: Vec<Repeated>,
    /// Indices into `findings`.
    by_cause: HashMap<FindingKey, usize>,
    /// How many warnings and errors `findings` has.
    kept: [usize; 2],
}

struct Repeated {
    first: Diagnostic,
    first_launch: u64,
    last_launch: u64,
    launches: u64,
    waves: u64,
}

impl DistinctFindings {
    /// Adds a finding of the launch with this number. Returns whether it is the first of its cause.
    pub fn add(&mut self, launch: u64, finding: &Diagnostic) -> bool {
        let Some(details) = finding.finding() else { return false };
        let waves = finding.detail("count").and_then(|count| count.as_u64()).unwrap_or(1);
        let kept = &mut self.kept[usize::from(finding.is_error())];
        match self.by_cause.entry(details.cause) {
            Entry::Occupied(known) => {
                let known = &mut self.findings[*known.get()];
                known.launches += u64::from(known.last_launch != launch);
                (known.last_launch, known.waves) = (launch, known.waves + waves);
                false
            }
            Entry::Vacant(_) if *kept == MOST_FINDINGS => false,
            Entry::Vacant(entry) => {
                *kept += 1;
                entry.insert(self.findings.len());
                let (first, first_launch, last_launch) = (finding.clone(), launch, launch);
                self.findings.push(Repeated {
                    first,
                    first_launch,
                    last_launch,
                    launches: 1,
                    waves,
                });
                true
            }
        }
    }

    /// Each with the keys `launch`, for the first that has it, and `launches`. Its `count` is that of
    /// the waves of them all.
    pub fn into_findings(self) -> Vec<Diagnostic> {
        let merge = |Repeated { first, first_launch, last_launch, launches, waves }| {
            let note = (launches > 1).then(|| {
                let waves = words::count(waves, "wave");
                format!("{launches} launches do this, in {waves}; the last is launch {last_launch}")
            });
            (first.with_notes(note).with_detail("launch", first_launch))
                .with_detail("launches", launches)
                .with_detail("count", waves)
        };
        self.findings.into_iter().map(merge).collect()
    }
}
