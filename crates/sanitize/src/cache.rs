//! Keeps what is known about each program from one launch to the next.

use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use quadwave_wave::Program;
use rustc_hash::FxHashMap;

use crate::analysis::ProgramAnalysis;
use crate::hazard::{self, Hazards};
use crate::rules::mark_watched;

/// The most searches for hazards that are remembered for one program.
const MOST_SEARCHES: usize = 16;

/// What the launches of a program have in common. It lets go of programs that nothing else holds.
#[derive(Default)]
pub struct AnalysisCache {
    /// By the host address of the program, which each entry keeps alive.
    programs: Mutex<FxHashMap<usize, Arc<KnownProgram>>>,
}

pub(crate) struct KnownProgram {
    pub analysis: ProgramAnalysis,
    code_hash: OnceLock<u64>,
    /// By which instructions were executed.
    hazards: Mutex<FxHashMap<Vec<bool>, Hazards>>,
}

impl AnalysisCache {
    pub(crate) fn get(&self, program: &Arc<Program>) -> Arc<KnownProgram> {
        let (mut programs, key) = (lock(&self.programs), Arc::as_ptr(program).addr());
        if let Some(known) = programs.get(&key) {
            return Arc::clone(known);
        }
        programs.retain(|_, known| Arc::strong_count(&known.analysis.program) > 1);
        let analysis = ProgramAnalysis::with_rules(program, mark_watched);
        let (code_hash, hazards) = Default::default();
        let known = Arc::new(KnownProgram { analysis, code_hash, hazards });
        programs.insert(key, Arc::clone(&known));
        known
    }
}

impl KnownProgram {
    /// Equal for copies of the code, wherever a driver has put them.
    pub(crate) fn code_hash(&self) -> u64 {
        *self.code_hash.get_or_init(|| {
            let (program, mut hasher) = (&self.analysis.program, DefaultHasher::new());
            program.instructions().iter().for_each(|at| hasher.write(program.encoding(at.index)));
            hasher.finish()
        })
    }

    /// The hazards among the `executed` instructions. A program is always a callee, or never.
    pub(crate) fn hazards(&self, executed: Vec<bool>, is_callee: bool) -> Hazards {
        let mut searches = lock(&self.hazards);
        if searches.len() == MOST_SEARCHES && !searches.contains_key(&executed) {
            searches.clear();
        }
        let search = |executed: &Vec<bool>| hazard::search(&self.analysis, executed, is_callee);
        searches.entry(executed).or_insert_with_key(search).clone()
    }
}

/// The maps are valid between any two of their updates, so a panic elsewhere does no harm.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
