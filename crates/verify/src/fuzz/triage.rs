//! Decides which failures are worth reducing. One takes as long as judging a hundred shaders, and a
//! common bug would take up the whole campaign.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};

use crate::reduce::Symptom;

/// The symptom, the rarest trait, and whether GlobalISel and `-O0` were used.
pub(super) type FailureSignature = (Symptom, &'static str, bool, bool);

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
    /// Reductions that led to a known group. A new group halves it.
    repeats: u64,
    /// Failures since the last reduction. The square of `repeats` are skipped.
    skipped: u64,
}

impl Triage {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("another thread panicked")
    }

    pub(super) fn count(&self, shaders: u64) {
        self.state().shaders += shaders;
    }

    /// A new look is always reduced. Known ones share what is left of the square root of the shaders so far.
    pub(super) fn admits(&self, signature: &FailureSignature) -> bool {
        let state = &mut *self.state();
        if matches!(signature.0, Symptom::Crash(_)) {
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
