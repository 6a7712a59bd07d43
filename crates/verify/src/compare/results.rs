//! Compares what a function returns.

use quadwave_ir::{Outcome, Type};
use quadwave_tools::Finished;
use quadwave_wave::{LaneMask, Wave};

use super::comparison::{Comparison, ResultLocation};
use crate::abi::layout::{Layout, ResultSlot, Slot};

impl Comparison {
    pub(super) fn returned(&mut self, layout: &Layout, finished: &Finished, outcome: &Outcome) {
        if layout.results.is_empty() && !layout.convention.is_called() {
            return;
        }
        let (wave, live) = (&finished.wave, LaneMask::new(outcome.live));
        let on = if finished.returned { wave.exec() } else { LaneMask::NONE };
        // A pixel shader may return with its helper lanes enabled; a function must restore EXEC
        // exactly.
        let judged =
            if layout.convention.is_called() { wave.coverage() | on } else { wave.coverage() };
        for lane in judged.lanes().filter(|&lane| live.contains(lane) != on.contains(lane)) {
            self.differ(
                ResultLocation::Survival(lane),
                Some(live.contains(lane).into()),
                Some(on.contains(lane).into()),
            );
        }
        for (number, result) in layout.results.iter().enumerate() {
            let of_lane =
                |lane| outcome.returned.get(&lane).and_then(|scalars| scalars.get(number)).copied();
            // An SGPR holds the first active lane's value, so it is defined only if all lanes
            // agree.
            let is_shared = matches!(result.slot, Slot::Sgpr(_));
            let differs = |&lane: &usize| of_lane(lane) != live.lanes().next().and_then(of_lane);
            let is_open = is_shared && outcome.returned.keys().any(differs);
            for lane in (live & on).lanes().take(if is_shared { 1 } else { 64 }) {
                let Some(mut scalar) = of_lane(lane).filter(|_| !is_open) else {
                    self.undefined += 1;
                    continue;
                };
                let (function, mut bits) = (layout.function, result.bits);
                let has = |name| {
                    matches!(function.result, Type::Int(_)) && function.result_attributes.has(name)
                };
                if has("signext") || has("zeroext") {
                    let unused = if has("signext") { 128 - bits } else { 0 };
                    bits = bits.next_multiple_of(32);
                    scalar.bits = ((scalar.bits << unused) as i128 >> unused) as u128
                        & u128::MAX >> (128 - bits);
                }
                self.count(scalar);
                let parts = Vec::from_iter(
                    (0..(result.shift + bits).div_ceil(32).min(4))
                        .map(|part| word(wave, result, part, lane)),
                );
                let whole =
                    parts.iter().rev().fold(0, |high, part| high << 32 | u128::from(part.1));
                let mask = u128::MAX >> (128 - bits) << result.shift;
                if scalar.allows((whole & mask) >> result.shift) {
                    continue;
                }
                let wanted = whole & !mask | scalar.bits << result.shift;
                for (part, (location, actual)) in parts.into_iter().enumerate() {
                    let expected = (wanted >> (32 * part)) as u32;
                    if expected != actual {
                        self.differ(location, Some(expected), Some(actual));
                    }
                }
            }
        }
    }
}

/// The location and value of word `part` of a result in one lane.
fn word(wave: &Wave, result: &ResultSlot, part: u32, lane: usize) -> (ResultLocation, u32) {
    match result.slot {
        Slot::Sgpr(first) => {
            (ResultLocation::Sgpr(first + part as u8), wave.sgpr(first + part as u8))
        }
        Slot::Vgpr(first) => {
            let register = first + part as u8;
            (ResultLocation::Vgpr { register, lane }, wave.vgpr(register)[lane])
        }
        Slot::Stack(first) => {
            let offset = first + 4 * part;
            (ResultLocation::Stack { offset, lane }, wave.scratch(offset, lane))
        }
        Slot::Absent => unreachable!("only an argument can be absent"),
    }
}
