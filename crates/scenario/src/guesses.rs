//! Checks a bare shader on the further inputs that the search finds.

use std::num::NonZeroUsize;

use quadwave_isa::{Location, Operand, Registers, register_name};
use quadwave_report::{Diagnostic, Error, Report, Verdict};
use quadwave_sanitize::FindingKind;
use quadwave_tools::check::{Checked, FindingPolicy, check};
use quadwave_tools::code_coverage;

use crate::bare::search;
use crate::model::Launch;
use crate::prepare::Prepared;
use crate::scenario::Scenario;

/// The most instructions in a program that is searched. A longer one gets one guess, since the
/// search decodes a second copy of it.
const SEARCHED_INSTRUCTIONS: usize = 250_000;

/// How many of a guess's new assumptions a diagnostic repeats.
const LISTED_ASSUMPTIONS: usize = 6;

/// Adds to the report on the first guess, which ran the instructions of `ran`.
pub(crate) fn check_the_rest(
    prepared: &Prepared,
    policy: &FindingPolicy,
    mut ran: Vec<bool>,
    report: &mut Report,
) -> Result<(), Error> {
    let first = prepared.scenario;
    demote_data_dependent_races(first, report)?;
    // In a driver's dump, an unset register is often a variable that the source sets on some paths
    // only.
    if first.shader.driver.is_some() || first.options.guess.is_some_and(|number| number.get() > 1) {
        demote_skipped_writes(prepared, &ran, report);
    }
    let code = prepared.workload.program.instructions();
    let branches = code.iter().any(|at| at.instruction.info().condition().is_some());
    let is_searched = first.options.guess.is_none()
        && code.len() <= SEARCHED_INSTRUCTIONS
        && (branches || ran.contains(&false));
    let guesses = if is_searched { search::guesses(first)? } else { vec![first.model.clone()] };
    let (count, mut copy, mut incomplete) = (guesses.len(), None, Vec::new());
    for (guess, number) in guesses.into_iter().zip(1..).skip(1) {
        let scenario = copy.get_or_insert_with(|| first.clone());
        scenario.set_guess(guess);
        scenario.options.guess = NonZeroUsize::new(number);
        let scenario = &*scenario;
        let Checked { report: mut own, ran: own_ran, is_complete } =
            check(&scenario.workload()?, policy, |_, _, _| Ok(()))?;
        let is_new_code = adds_to(&own_ran, &ran);
        own.findings.retain(|finding| {
            let is_known = report.findings.iter().any(|known| known.has_cause_of(finding));
            // A race in a larger workgroup counts only if that workgroup runs code of its own.
            let is_meant = finding.finding_kind() != Some(FindingKind::Race)
                || is_new_code
                || same_groups(first, scenario);
            !is_known
                && is_meant
                && (is_complete
                    || finding.finding_kind().is_some_and(FindingKind::depends_only_on_path))
        });
        let stops = std::mem::take(&mut own.unknowns);
        demote_data_dependent_races(scenario, &mut own)?;
        demote_skipped_writes(prepared, &own_ran, &mut own);
        let explain = |diagnostic| with_guess(diagnostic, first, scenario, number);
        report.findings.extend(own.findings.into_iter().map(explain));
        add_new(&mut report.unknowns, own.unknowns.into_iter().map(explain));
        for caveat in own.caveats {
            if report.caveats.iter().all(|known| known.message() != caveat.message()) {
                report.caveats.push(caveat);
            }
        }
        match is_complete {
            true => add_ran(&mut ran, &own_ran),
            false => incomplete.push((Vec::from_iter(stops.into_iter().map(explain)), own_ran)),
        }
    }
    // A guess that did not end is dropped only if the others ran all of its code.
    let ran_to_the_end = ran.clone();
    for (stops, own_ran) in
        incomplete.into_iter().filter(|(_, own_ran)| adds_to(own_ran, &ran_to_the_end))
    {
        add_ran(&mut ran, &own_ran);
        // A trap that only a steered guess reaches is an assertion, which has refused that input.
        add_new(&mut report.unknowns, stops.into_iter().filter(|stop| !stop.is_trap()));
    }
    let coverage = code_coverage(&prepared.workload, &ran, Some(count));
    if report.verdict() == Verdict::Pass {
        report.unknowns.extend(coverage.shortfall());
    }
    report.code_coverage = Some(coverage);
    Ok(())
}

fn adds_to(ran: &[bool], known: &[bool]) -> bool {
    ran.iter().zip(known).any(|(&ran, &known)| ran && !known)
}

fn add_ran(known: &mut [bool], ran: &[bool]) {
    known.iter_mut().zip(ran).for_each(|(known, ran)| *known |= ran);
}

fn add_new(known: &mut Vec<Diagnostic>, diagnostics: impl Iterator<Item = Diagnostic>) {
    for diagnostic in diagnostics {
        if known.iter().all(|known| !known.has_cause_of(&diagnostic)) {
            known.push(diagnostic);
        }
    }
}

fn same_groups(first: &Scenario, other: &Scenario) -> bool {
    match (&first.model.launch, &other.model.launch) {
        (Launch::Dispatch(first), Launch::Dispatch(other)) => first.group_size == other.group_size,
        _ => true,
    }
}

/// Notes what a later guess assumes that the first does not.
pub fn with_guess(
    diagnostic: Diagnostic,
    first: &Scenario,
    guess: &Scenario,
    number: usize,
) -> Diagnostic {
    let new = guess.assumptions.iter().filter(|assumption| !first.assumptions.contains(assumption));
    let new: Vec<_> = new.map(String::as_str).collect();
    let note = match new.split_at(new.len().min(LISTED_ASSUMPTIONS)) {
        ([], _) => format!("this is on guess {number} of the inputs"),
        (listed, []) => format!("guess {number} assumes: {}", listed.join("; ")),
        (listed, rest) => {
            format!("guess {number} assumes: {}; and {} more", listed.join("; "), rest.len())
        }
    };
    diagnostic.with_notes([note]).with_detail("guess", number)
}

/// Real data may keep apart the stores that guessed data sends to one address, so such a race
/// proves nothing.
fn demote_data_dependent_races(guess: &Scenario, report: &mut Report) -> Result<(), Error> {
    let is_race = |finding: &Diagnostic| {
        finding.finding_kind() == Some(FindingKind::Race) && finding.is_error()
    };
    let races = report.findings.iter().filter(|finding| is_race(finding));
    let mut waves: Vec<_> = races.filter_map(|race| race.wave()).collect();
    if waves.is_empty() {
        return Ok(());
    }
    waves.push(0);
    waves.sort_unstable();
    waves.dedup();
    let stores = search::data_dependent_lds_stores(guess, &waves)?;
    let is_scattered = |race: &mut Diagnostic| {
        let other = race.finding().and_then(|finding| finding.related.get("other"));
        let offsets = [race.location(), other].map(|location| location?.offset());
        is_race(race) && offsets.into_iter().flatten().any(|offset| stores.contains(&offset))
    };
    let note = "the store's address comes from guessed data, so real data may avoid this";
    let demoted = report.findings.extract_if(.., is_scattered);
    report.unknowns.extend(demoted.map(|race| race.with_notes([note.to_owned()])));
    Ok(())
}

/// Makes a finding inconclusive if the guess skipped the code that sets its unset register, since
/// real data may always run that code first.
fn demote_skipped_writes(prepared: &Prepared, ran: &[bool], report: &mut Report) {
    let (code, target) =
        (prepared.workload.program.instructions(), prepared.workload.program.target());
    let is_skipped = |finding: &mut Diagnostic| {
        let register = finding.finding().and_then(|details| details.unset_register.as_deref());
        let Some(register) = register.filter(|_| finding.is_error()) else { return false };
        let end = finding.location().and_then(|location| location.offset()).unwrap_or(0);
        let names_it = |operand| register_name(operand, target.chip()).as_deref() == Some(register);
        let one = |first: usize| Registers { first: first as u8, count: 1 };
        let holds_it = |written| match written {
            Location::Vector(vgprs) => vgprs.indices().any(|vgpr| register == format!("v{vgpr}")),
            Location::Scalar(slots) => {
                slots.indices().any(|slot| names_it(Operand::Scalar(one(slot))))
            }
            Location::Scc => false,
        };
        let skipped = code.iter().filter(|at| at.offset < end && !ran[at.index]);
        skipped.flat_map(|at| at.instruction.writes(target)).any(holds_it)
    };
    let note = "this guess skips code that writes the register, and real data may always run that";
    let demoted = report.findings.extract_if(.., is_skipped);
    report.unknowns.extend(demoted.map(|finding| finding.with_notes([note.to_owned()])));
}
