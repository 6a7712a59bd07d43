//! Reads registers of the machine code at chosen instructions, in a run of its own.

use quadwave_isa::{Operand, Part, Source};
use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_tools::Workload;
use quadwave_wave::{Located, Observer, Wave};

/// The most records of one workgroup. Only code that runs far longer than its IR makes more.
const MAX_RECORDS: usize = 1 << 18;

/// Runs `workload`, and returns what `look` makes of each wave before each instruction, with the
/// wave's number.
pub(crate) fn observe<T: Send + 'static>(
    workload: &Workload,
    look: impl Fn(&Located, &Wave) -> Option<T> + Sync,
) -> Result<Vec<(usize, T)>, Error> {
    let mut all = Vec::new();
    let recorder = || Recorder { look: &look, first_wave: 0, member: 0, records: Vec::new() };
    workload.execute(Some(Watch::new(Selection::All, recorder, |records: Vec<_>| {
        all.extend(records)
    })))?;
    Ok(all)
}

/// A source's bits in one lane, before any modifier. `None` if it is no register or constant.
pub(crate) fn source_bits(source: &Source, wave: &Wave, lane: usize) -> Option<u64> {
    let join = |high: u64, word: u32| high << 32 | u64::from(word);
    let bits = match source.operand {
        Operand::Scalar(slots) => {
            slots.indices().rev().map(|slot| wave.sgpr(slot as u8)).fold(0, join)
        }
        Operand::Vector(vgprs) => {
            vgprs.indices().rev().map(|vgpr| wave.vgpr(vgpr as u8)[lane]).fold(0, join)
        }
        other => other.constant(source.value_type)?,
    };
    Some(if source.part == Part::Word1 { bits >> 16 } else { bits })
}

struct Recorder<'a, T, F> {
    look: &'a F,
    first_wave: usize,
    member: usize,
    records: Vec<(usize, T)>,
}

impl<T, F: Fn(&Located, &Wave) -> Option<T>> Observer for Recorder<'_, T, F> {
    fn before(&mut self, at: &Located, wave: &Wave) {
        if self.records.len() < MAX_RECORDS {
            self.records.extend(
                (self.look)(at, wave).map(|record| (self.first_wave + self.member, record)),
            );
        }
    }
}

impl<T: Send + 'static, F: Fn(&Located, &Wave) -> Option<T> + Sync> Watcher for Recorder<'_, T, F> {
    type Report = Vec<(usize, T)>;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        (self.first_wave, self.member) = (start.number as usize - start.member, 0);
    }

    fn switched(&mut self, member: usize) {
        self.member = member;
    }

    fn report(&mut self) -> Option<Self::Report> {
        Some(std::mem::take(&mut self.records))
    }
}
