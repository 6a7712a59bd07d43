//! Conditional rendering: SET_PREDICATION decides whether predicated packets run.

use quadwave_memory::AddressSpace;

use super::occlusion::{COUNTER_STRIDE, COUNTER_WRITTEN};
use super::wait::Condition;
use crate::cause::{Cause, malformed};
use crate::packet::{Body, bit, bits, wide};

/// The outcome of the last SET_PREDICATION.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Predicate {
    /// Whether a query so far counted a sample or overflowed, or the value was not zero. CONTINUE
    /// adds to it.
    holds: bool,
    /// Whether a query had no result yet, and the driver chose to draw rather than wait.
    undecided: bool,
    skips: bool,
}

fn read64(memory: &AddressSpace, address: u64) -> Result<u64, Cause> {
    let mut words = [0; 2];
    memory.read_words(address, &mut words)?;
    Ok(wide(words[0], words[1]))
}

impl Predicate {
    /// Whether predicated packets are skipped.
    pub(crate) fn skips(self) -> bool {
        self.skips
    }

    /// SET_PREDICATION. Returns a condition, and changes nothing, if it must wait for a query.
    pub(crate) fn set(
        &mut self,
        body: Body,
        render_backends: u32,
        memory: &AddressSpace,
    ) -> Result<Option<Condition>, Cause> {
        let [control, low, high] = body.exactly()?;
        let (mut draws_if_it_holds, waits, continues) =
            (bit(control, 8), !bit(control, 12), bit(control, 31));
        let address = wide(low & !3, high);
        let mut next = if continues { *self } else { Self::default() };
        match bits(control, 18, 16) {
            0 => {
                *self = Self::default();
                return Ok(None);
            }
            1 => {
                for backend in 0..u64::from(render_backends) {
                    let begin = address.wrapping_add(backend * COUNTER_STRIDE);
                    let end = begin.wrapping_add(8);
                    let (first, last) = (read64(memory, begin)?, read64(memory, end)?);
                    if last & COUNTER_WRITTEN != 0 {
                        next.holds |= first | COUNTER_WRITTEN != last;
                    } else if waits {
                        return Ok(Some(Condition::at_least(end, last, COUNTER_WRITTEN)));
                    } else {
                        next.undecided = true;
                    }
                }
            }
            2 => {
                // "Visible" now means that transform feedback did not overflow.
                draws_if_it_holds = !draws_if_it_holds;
                let [begin, end] = [0, 16].map(|offset| address.wrapping_add(offset));
                let lost = |counts: u64| {
                    let written = read64(memory, counts.wrapping_add(8))?;
                    Ok::<_, Cause>(read64(memory, counts)?.wrapping_sub(written))
                };
                let last = read64(memory, end)?;
                if last & COUNTER_WRITTEN != 0 {
                    next.holds |= lost(begin)? != lost(end)?;
                } else if waits {
                    return Ok(Some(Condition::at_least(end, last, COUNTER_WRITTEN)));
                } else {
                    next.undecided = true;
                }
            }
            3 => next.holds |= read64(memory, address)? != 0,
            4 => {
                let mut word = [0];
                memory.read_words(address, &mut word)?;
                next.holds |= word != [0];
            }
            other => return Err(malformed!("PRED_OP {other} is reserved")),
        }
        *self = Self { skips: !next.undecided && next.holds != draws_if_it_holds, ..next };
        Ok(None)
    }
}
