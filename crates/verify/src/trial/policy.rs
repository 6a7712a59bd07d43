//! Compares a run under a mask policy with the reference interpreter, on one input.

use quadwave_ir::{GARBAGE, Halt, MaskPlan, Outcome, Scalar, Tolerance};
use quadwave_memory::AddressSpace;
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_wave::LaneMask;

use super::allowed::AllowedOutcomes;
use super::result;
use super::result::{Failure, TrialResult};
use crate::compare::comparison::{Comparison, ResultLocation};
use crate::request::ParsedFile;

pub(crate) fn attempt(
    file: &ParsedFile,
    plan: &MaskPlan,
    allowed: &AllowedOutcomes,
    first: (Outcome, AddressSpace),
) -> TrialResult {
    let memory = allowed.memory();
    let (masked, stop) = match plan.run(allowed.reference, allowed.launch, &memory, false).outcome {
        Ok(outcome) => (outcome, None),
        Err(Halt::Unsupported(span, cause)) => {
            return TrialResult::Inconclusive(
                Diagnostic::new(DiagnosticKind::Unsupported, cause).at(file.locate(span)),
            );
        }
        // Intel keeps running discarded lanes, whose loops need not terminate.
        Err(Halt::Endless(_))
            if plan.keeps_helpers() && first.0.live != allowed.launch.coverage =>
        {
            return TrialResult::Endless(Vec::new());
        }
        Err(Halt::Endless(_)) => (
            Outcome::default(),
            Some(Diagnostic::new(
                DiagnosticKind::Endless,
                "the IR ends, but runs on under the policy",
            )),
        ),
        Err(Halt::Undefined(span, cause)) => {
            let message = format!("the IR is defined, but under the policy {cause}");
            (
                Outcome::default(),
                Some(Diagnostic::new(DiagnosticKind::Mismatch, message).at(file.locate(span))),
            )
        }
    };
    let compare = |outcome: &Outcome, reference: &AddressSpace| {
        let mut comparison = lanes(&masked, outcome, allowed.launch.coverage);
        comparison.memory(allowed.resources.addresses(), &memory, outcome, reference);
        comparison.local_stores(&masked, outcome);
        comparison
    };
    let nearest = allowed.nearest(first, stop.is_some(), compare);
    result::conclude(file, nearest, Failure { stop, ..Failure::default() }, None)
}

/// Compares exports, return values and live lanes. An uncovered lane may export, because the
/// hardware drops its pixel.
fn lanes(masked: &Outcome, outcome: &Outcome, coverage: u64) -> Comparison {
    let (mut comparison, live) = (Comparison::default(), LaneMask::new(outcome.live));
    let word = |scalar: &Scalar| {
        if scalar.tolerance == Tolerance::Undefined { GARBAGE } else { scalar.bits as u32 }
    };
    let mut hold = |location, expected: &Scalar, actual: Option<&Scalar>| {
        comparison.count(*expected);
        if expected.tolerance != Tolerance::Undefined
            && actual.is_none_or(|actual| {
                actual.tolerance == Tolerance::Undefined || !expected.allows(actual.bits)
            })
        {
            comparison.differ(location, Some(word(expected)), actual.map(word));
        }
    };
    for (key @ &(target, word, lane), expected) in
        outcome.exports.iter().filter(|((_, _, lane), _)| live.contains(*lane))
    {
        hold(ResultLocation::Export { target, word, lane }, expected, masked.exports.get(key));
    }
    for (&lane, result) in outcome.returned.iter().filter(|(lane, _)| live.contains(**lane)) {
        for (scalar, expected) in result.iter().enumerate() {
            hold(
                ResultLocation::Result { scalar, lane },
                expected,
                masked.returned.get(&lane).and_then(|scalars| scalars.get(scalar)),
            );
        }
    }
    for (key @ &(target, own, lane), actual) in &masked.exports {
        if coverage >> lane & 1 != 0 && !outcome.exports.contains_key(key) {
            comparison.differ(
                ResultLocation::Export { target, word: own, lane },
                None,
                Some(word(actual)),
            );
        }
    }
    for lane in LaneMask::new(outcome.live ^ masked.live).lanes() {
        comparison.differ(
            ResultLocation::Survival(lane),
            Some(live.contains(lane).into()),
            Some((!live.contains(lane)).into()),
        );
    }
    comparison
}
