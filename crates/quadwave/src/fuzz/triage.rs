//! Decides which failures are worth reducing. One takes as long as judging fifty shaders, and a
//! common bug would take up the whole campaign.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use crate::reduce::Symptom;

/// After this many reductions with nothing new, one more failure is skipped between two.
const PATIENCE: u64 = 2;

/// The symptom, the rarest trait, and whether GlobalISel and `-O0` were used.
pub(super) type Look = (Symptom, &'static str, bool, bool);

#[derive(Default)]
pub(super) struct Triage(Mutex<BTreeMap<Look, History>>);

#[derive(Default)]
struct History {
    groups: BTreeSet<String>,
    /// Reductions that led to a known group. A new group halves it.
    repeats: u64,
    skipped: u64,
}

impl Triage {
    pub(super) fn admits(&self, look: &Look) -> bool {
        let mut all = self.0.lock().expect("another thread panicked");
        let Some(history) = all.get_mut(look).filter(|_| matches!(look.0, Symptom::Wrong(..)))
        else {
            return true;
        };
        let is_due = history.skipped >= history.repeats / PATIENCE;
        history.skipped = if is_due { 0 } else { history.skipped + 1 };
        is_due
    }

    pub(super) fn note(&self, look: Look, group: &str) {
        let mut all = self.0.lock().expect("another thread panicked");
        let history = all.entry(look).or_default();
        history.repeats = if history.groups.insert(group.to_owned()) {
            history.repeats / 2
        } else {
            history.repeats + 1
        };
    }
}
