//! Decides which failures are worth reducing. One reduction takes as long as verifying a hundred
//! shaders, so a common bug would otherwise use up the whole campaign.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};

use crate::symptom::Symptom;

/// What is known about a failure before it is reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FailureSignature {
    pub symptom: Symptom,
    /// The shader's rarest feature, or empty where that says nothing about the cause.
    pub shape: &'static str,
    pub uses_global_isel: bool,
    pub is_unoptimised: bool,
}

#[derive(Default)]
pub(super) struct Triage(Mutex<State>);

#[derive(Default)]
struct State {
    signatures: BTreeMap<FailureSignature, History>,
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
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("another thread panicked")
    }

    pub(super) fn count(&self, shaders: u64) {
        self.state().shaders += shaders;
    }

    /// Whether to reduce a failure. A crash or a new signature always is. Known signatures are
    /// reduced only while the number of reductions is below the square root of the number of
    /// shaders.
    pub(super) fn admits(&self, signature: &FailureSignature) -> bool {
        let state = &mut *self.state();
        if matches!(signature.symptom, Symptom::Crash(_)) {
            return true;
        }
        let has_room = state.reductions < state.shaders.isqrt();
        let is_new = !state.signatures.contains_key(signature);
        let history = state.signatures.entry(signature.clone()).or_default();
        let is_due = is_new || has_room && history.skipped >= history.repeats * history.repeats;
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
