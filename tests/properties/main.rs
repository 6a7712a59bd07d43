//! Properties of masks, over generated programs and coverage.

mod capture_file;
mod damage;
mod draws;
mod fast_paths;
mod program;

use program::{Detour, Program, Statement, program};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadwave::Verdict;

/// Fixed, unless `PROPTEST_RNG_SEED` asks for a campaign.
fn seeded(cases: u32) -> ProptestConfig {
    let given = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    match given.rng_seed {
        RngSeed::Random => ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), ..given },
        _ => given,
    }
}

/// A program that begins with these statements and demotes nothing, in which lane 0 is alone in its quad.
fn with_lone_pixel(mut program: Program, first: &[(Statement, Detour)]) -> Program {
    program.coverage = program.coverage & !0xf | 1;
    program.statements = first.to_vec();
    program
}

fn has(program: &Program, code: &[String], kind: &str) -> bool {
    program.check(code, 32).findings().iter().any(|finding| finding.kind() == kind)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn transitions_change_nothing(program in program(), is_wide: bool) {
        let (lanes, mut plain) = (if is_wide { 64 } else { 32 }, program.clone());
        plain.statements.iter_mut().for_each(|statement| statement.1 = Detour::None);
        prop_assert_eq!(program.run(&program.code(lanes), lanes, 1), plain.run(&plain.code(32), 32, 2));
        let report = program.check(&program.code(lanes), lanes);
        prop_assert!(report.verdict() == Verdict::Pass, "{}", report);
    }

    #[test]
    fn a_pixel_does_not_depend_on_which_neighbours_are_live(program in program(), other: u32) {
        let mut undemoted = Program { coverage: program.coverage | other, ..program.clone() };
        undemoted.statements.retain(|statement| !matches!(statement.0, Statement::Demote { .. }));
        let fuller = undemoted.run(&undemoted.code(32), 32, 0).0;
        for (lane, values) in program.run(&program.code(32), 32, 0).0 {
            prop_assert_eq!(values, fuller[&lane]);
        }
    }

    #[test]
    fn only_live_lanes_store_and_export(program in program()) {
        prop_assert_eq!(program.run(&program.code(32), 32, 0), program.model());
    }

    #[test]
    fn a_missing_return_to_whole_quads_is_caught(program in program()) {
        let mix = (Statement::Mix { to: 0, a: 0, b: 1 }, Detour::Exact);
        let program = with_lone_pixel(program, &[mix, (Statement::Derivative { to: 0, of: 0, partner: 1 }, Detour::None)]);
        prop_assume!(program.inputs[1] & 0xf_ffff != 0);
        prop_assert_ne!(program.run(&program.code_without("return"), 32, 0), program.model());
        prop_assert!(has(&program, &program.code_without("return"), "inactive-lane-read"));
    }

    #[test]
    fn a_missing_entry_to_whole_quads_is_caught(program in program(), partner in 1..3usize) {
        let program = with_lone_pixel(program, &[(Statement::Derivative { to: 0, of: 0, partner }, Detour::None)]);
        prop_assume!(program.inputs[partner] & 0xff_ffff != 0);
        prop_assert_ne!(program.run(&program.code_without("enter"), 32, 0), program.model());
        prop_assert!(has(&program, &program.code_without("enter"), "inactive-lane-read"));
    }

    #[test]
    fn a_missing_switch_to_exact_is_caught(program in program()) {
        let program = with_lone_pixel(program, &[(Statement::Store(0), Detour::None)]);
        prop_assert_ne!(program.run(&program.code_without("exact"), 32, 0), program.model());
        prop_assert!(has(&program, &program.code_without("exact"), "helper-side-effect"));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    /// Lines are deleted at random, which leaves registers and masks unset.
    #[test]
    fn with_no_finding_garbage_changes_nothing(program in program(), deleted: [prop::sample::Index; 2]) {
        let mut code = program.code(32);
        for line in deleted {
            code.remove(line.index(code.len() - 2));
        }
        if program.check(&code, 32).verdict() == Verdict::Pass {
            prop_assert_eq!(program.run(&code, 32, 1), program.run(&code, 32, 2), "{}", code.join("\n"));
        }
    }
}
