//! Keeps decoded and compiled programs from one launch to the next.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quadwave_isa::Target;
use quadwave_memory::AddressSpace;

use crate::caveat::CaveatHit;
use crate::code::{CodeAddress, Linkage, ProgramError};
use crate::program::Program;
use crate::settings::Settings;

/// The most programs that a cache holds.
const MAX_PROGRAMS: usize = 4096;
/// By default, the most instructions in all of them. Each takes a few hundred bytes of host memory.
const DEFAULT_CAPACITY: usize = 1 << 19;

/// Programs by the address of their code.
///
/// Drivers free shaders and reuse their addresses, so every lookup compares the code in memory with
/// the words that were decoded. When the cache is full, the least recently used programs go.
///
/// A program's caveats record the hits of every launch that has shared it.
pub struct ProgramCache {
    /// The most recently used entry is last.
    entries: Mutex<Vec<Arc<Entry>>>,
    /// In instructions.
    capacity: usize,
}

#[derive(PartialEq)]
struct Key {
    code: CodeAddress,
    linkage: Linkage,
    target: Target,
    settings: Settings,
}

struct Entry {
    key: Key,
    program: Arc<Program>,
    /// For a continuation, the entry address of the launched program that last jumped to it.
    reached_from: AtomicU64,
    /// Set by every lookup, and cleared by `recent_hits`. Such entries are at the end of the list.
    was_used: AtomicBool,
}

impl Default for ProgramCache {
    fn default() -> Self {
        Self::with_capacity(DEFAULT_CAPACITY)
    }
}

impl ProgramCache {
    /// A cache that holds programs of up to `instructions` instructions in all. The latest program
    /// is kept whatever its length.
    pub fn with_capacity(instructions: usize) -> Self {
        Self { entries: Mutex::default(), capacity: instructions }
    }

    /// The program that a launch at `code` runs, as `memory` holds it now.
    pub fn get(
        &self,
        memory: &AddressSpace,
        code: &CodeAddress,
        target: Target,
        settings: Settings,
    ) -> Result<Arc<Program>, ProgramError> {
        let linkage = if code.file.is_some() { Linkage::File } else { Linkage::Launched };
        let key = Key { code: code.clone(), linkage, target, settings };
        Ok(Arc::clone(&self.get_or_decode(memory, key)?.program))
    }

    /// The hit caveats of the programs that were used since the last call. A hit may date from an
    /// earlier launch, because compiled code no longer records one that is already known.
    pub fn recent_hits(&self) -> Vec<CaveatHit> {
        let entries = self.lock();
        let used = entries.iter().rev().take_while(|entry| entry.was_used.swap(false, Relaxed));
        let hits = used.map(|entry| &entry.program).flat_map(|program| {
            program.caveats().iter().filter(|caveat| caveat.was_hit()).map(|caveat| CaveatHit {
                opcode: program.instructions()[caveat.instruction].instruction.opcode,
                inexactness: caveat.inexactness,
            })
        });
        hits.collect()
    }

    /// The program in which a wave of `from` continues when it jumps to `code`.
    pub(crate) fn continuation(
        &self,
        memory: &AddressSpace,
        code: &CodeAddress,
        from: &Program,
    ) -> Result<Arc<Program>, ProgramError> {
        let (target, settings, linkage) = (from.target(), from.settings(), Linkage::Continuation);
        let entry =
            self.get_or_decode(memory, Key { code: code.clone(), linkage, target, settings })?;
        entry.reached_from.store(from.address_of(from.entry), Relaxed);
        Ok(Arc::clone(&entry.program))
    }

    /// The programs that waves launched in `first` have jumped to, by address.
    pub fn continuations_of(&self, first: &Program) -> Vec<Arc<Program>> {
        let from = first.address_of(first.entry);
        let mut entries = self.lock().clone();
        entries.retain(|entry| {
            entry.program.is_continuation() && entry.reached_from.load(Relaxed) == from
        });
        entries.sort_by_key(|entry| entry.key.code.entry);
        entries.iter().map(|entry| Arc::clone(&entry.program)).collect()
    }

    /// Comparing and decoding happen outside the lock, so that threads do not wait for each other.
    fn get_or_decode(&self, memory: &AddressSpace, key: Key) -> Result<Arc<Entry>, ProgramError> {
        if let Some(entry) = self.touch(&key).filter(|entry| entry.program.fetched.are_in(memory)) {
            return Ok(entry);
        }
        let program = Program::fetch(memory, &key.code, key.linkage, key.target, key.settings)?;
        let (program, reached_from) = (Arc::new(program), AtomicU64::default());
        Ok(self.insert(Arc::new(Entry { key, program, reached_from, was_used: true.into() })))
    }

    /// Finds an entry, and marks it as the most recently used.
    fn touch(&self, key: &Key) -> Option<Arc<Entry>> {
        let mut entries = self.lock();
        let index = entries.iter().rposition(|entry| entry.key == *key)?;
        entries[index].was_used.store(true, Relaxed);
        entries[index..].rotate_left(1);
        entries.last().cloned()
    }

    /// Returns the entry to use, which is another thread's if that decoded the same code first.
    fn insert(&self, new: Arc<Entry>) -> Arc<Entry> {
        let mut entries = self.lock();
        if let Some(index) = entries.iter().rposition(|entry| entry.key == new.key) {
            if entries[index].program.fetched == new.program.fetched {
                return Arc::clone(&entries[index]);
            }
            entries.remove(index);
        }
        let mut instructions = new.program.instructions().len();
        let fits = |entry: &&Arc<Entry>| {
            instructions += entry.program.instructions().len();
            instructions <= self.capacity
        };
        let kept = entries.iter().rev().take(MAX_PROGRAMS - 1).take_while(fits).count();
        let evicted = entries.len() - kept;
        entries.drain(..evicted);
        entries.push(Arc::clone(&new));
        new
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Entry>>> {
        // The list is valid between any two of its updates, so a panic elsewhere does no harm.
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
