//! Decides which failures are worth reducing. One reduction takes as long as verifying a hundred
//! shaders, so a common bug would otherwise use up the whole campaign.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use super::trigger::{Mode, Trigger};
use crate::symptom::Symptom;

/// What is known about a failure before it is reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FailureSignature {
    pub symptom: Symptom,
    /// A guess at the cause, or empty if there is none.
    pub suspect: String,
    pub mode: Mode,
}

pub(super) struct Triage(Mutex<State>);

#[derive(Default)]
struct State {
    signatures: BTreeMap<FailureSignature, History>,
    /// What the fault of each group needs, by the name of its folder.
    groups: BTreeMap<String, Trigger>,
    shaders: u64,
    reductions: u64,
}

#[derive(Default)]
struct History {
    groups: BTreeSet<String>,
    /// How many reductions led to a known group. A new group halves the count.
    repeats: u64,
    /// Failures that were skipped since the last reduction. `repeats` squared are skipped in a row.
    skipped: u64,
}

impl Triage {
    /// Knows the groups that `out` holds already. A folder that cannot be read is no group.
    pub(super) fn resuming(out: &Path) -> Self {
        let entries = std::fs::read_dir(out).into_iter().flatten().flatten();
        let groups = entries.filter_map(|entry| {
            let trigger = Trigger::of_file(&entry.path().join("shader.ll")).ok()?;
            Some((entry.file_name().into_string().ok()?, trigger))
        });
        Self(Mutex::new(State { groups: groups.collect(), ..State::default() }))
    }

    /// Of the groups whose names end with `ending` and whose faults `program` can show, the one
    /// whose fault needs the most.
    pub(super) fn group_for(&self, program: &Trigger, ending: &str) -> Option<String> {
        let state = self.state();
        let fits =
            |(name, fault): &(&String, &Trigger)| name.ends_with(ending) && fault.is_in(program);
        let best = state.groups.iter().filter(fits).max_by_key(|(_, fault)| fault.needs().len());
        best.map(|(name, _)| name.clone())
    }

    pub(super) fn add_group(&self, name: &str, fault: Trigger) {
        self.state().groups.entry(name.to_owned()).or_insert(fault);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("another thread panicked")
    }

    pub(super) fn count(&self, shaders: u64) {
        self.state().shaders += shaders;
    }

    /// Whether to reduce a failure. A crash always is, and so is a signature that has led only to
    /// new groups. Other signatures are reduced only while the number of reductions is below the square root of the number of
    /// shaders.
    pub(super) fn admits(&self, signature: &FailureSignature) -> bool {
        let state = &mut *self.state();
        if matches!(signature.symptom, Symptom::Crash(_)) {
            return true;
        }
        let has_room = state.reductions < state.shaders.isqrt();
        let history = state.signatures.entry(signature.clone()).or_default();
        let is_due = history.repeats == 0
            || has_room && history.skipped >= history.repeats * history.repeats;
        history.skipped = if is_due { 0 } else { history.skipped + 1 };
        state.reductions += u64::from(is_due);
        is_due
    }

    /// Records that a failure with this signature was reduced into `group`.
    pub(super) fn note(&self, signature: FailureSignature, group: &str) {
        let state = &mut *self.state();
        let history = state.signatures.entry(signature).or_default();
        history.repeats = if history.groups.insert(group.to_owned()) {
            history.repeats / 2
        } else {
            history.repeats + 1
        };
    }
}
