//! Simplifies a failing input while it still fails.

use quadwave_report::Error;
use quadwave_scenario::model::Resource;
use quadwave_wave::LaneMask;

use crate::abi::convention::Convention;
use crate::input::test_input::{Argument, TestInput};
use crate::trial::harness::Harness;
use crate::trial::result::{Failure, TrialResult};

/// The most trials that shrinking may run.
const ATTEMPTS: usize = 200;

/// Simplifies the input while it still fails: first the lanes, then the contents of memory, then
/// the arguments.
pub(super) fn shrink(
    harness: &Harness,
    input: TestInput,
    failure: Failure,
) -> Result<(TestInput, Failure), Error> {
    let (is_kernel, is_pixel) =
        (harness.convention == Convention::Kernel, harness.convention == Convention::Pixel);
    let (function, mut best, mut attempts) = (harness.function, (input, failure), 0);
    let mut offer = |best: &mut (TestInput, Failure), change: &dyn Fn(&mut TestInput) -> bool| {
        let mut input = best.0.clone();
        if attempts < ATTEMPTS && change(&mut input) {
            attempts += 1;
            if let TrialResult::Failed(failure) = harness.attempt(&input)? {
                *best = (input, *failure);
            }
        }
        Ok::<_, Error>(())
    };
    for width in [32, 16, 8, 4, 1].into_iter().filter(|_| !is_kernel) {
        for first in (0..64).step_by(width).rev() {
            offer(&mut best, &|input| {
                let before = input.coverage;
                input.coverage &= !(u64::MAX >> (64 - width) << first);
                input.coverage != before && input.coverage != 0
            })?;
        }
    }
    for name in Vec::from_iter(best.0.resources.keys().cloned()) {
        offer(&mut best, &|input| match input.resources.get_mut(&name) {
            Some(Resource::Buffer(buffer)) if buffer.size.is_some() => {
                !std::mem::take(&mut buffer.data).is_empty()
            }
            _ => false,
        })?;
    }
    for offset in Vec::from_iter(best.0.lds.keys().copied()) {
        offer(&mut best, &|input| input.lds.remove(&offset).is_some())?;
    }
    offer(&mut best, &|input| !std::mem::take(&mut input.stack).is_empty())?;
    let covered = LaneMask::new(best.0.coverage);
    let used = if is_pixel { covered.whole_quads() } else { covered };
    for (number, parameter) in function.parameters.iter().enumerate() {
        let singles = used.lanes().map(|lane| 1 << lane);
        let parts = singles.chain([!used.bits()]).filter(|_| !is_kernel && !parameter.has("inreg"));
        for lanes in [u64::MAX].into_iter().chain(parts) {
            offer(&mut best, &|input| {
                let Argument::Values(values) = &mut input.arguments[number] else { return false };
                let chosen =
                    values.iter_mut().enumerate().filter(|(lane, _)| lanes >> lane & 1 != 0);
                chosen
                    .flat_map(|(_, scalars)| scalars)
                    .map(|scalar| std::mem::take(scalar).bits)
                    .filter(|&bits| bits != 0)
                    .count()
                    > 0
            })?;
        }
    }
    Ok(best)
}
