//! Every scenario in `shaders/` passes, and its messages and traces stay as they were reviewed.

use quadwave::{FINDING_KINDS, Options, Scenario, TraceOptions, Verdict};

fn open(name: &str) -> Scenario {
    Scenario::open(format!("shaders/{name}.ron"), &Options::default()).unwrap()
}

#[test]
fn every_example_passes() {
    let files =
        walkdir::WalkDir::new("shaders").into_iter().map(|entry| entry.unwrap().into_path());
    let scenarios: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "ron")).collect();
    assert!(scenarios.len() > FINDING_KINDS.len());
    for file in scenarios {
        let report = Scenario::open(&file, &Options::default()).unwrap().check().unwrap();
        assert_eq!(report.verdict(), Verdict::Pass, "{}: {report}", file.display());
    }
}

#[test]
fn each_kind_of_finding_tells_its_story() {
    for kind in FINDING_KINDS {
        let report = open(&format!("findings/{kind}")).check().unwrap();
        assert_eq!(Vec::from_iter(report.findings().iter().map(|finding| finding.kind())), [kind]);
        insta::assert_snapshot!(kind, report.render(false));
    }
}

#[test]
fn a_trace_shows_roles_modes_sources_and_registers() {
    let mut options = TraceOptions::default();
    options.registers = vec!["v1".into(), "s0".into()];
    insta::assert_snapshot!(open("demote-against-kill").trace(&options).unwrap());
}

#[test]
fn a_wide_trace_fits_120_columns() {
    let text = open("reduction-wave64").trace(&TraceOptions::default()).unwrap().to_string();
    assert!(text.lines().all(|line| line.len() <= 120));
    insta::assert_snapshot!(text);
}

#[test]
fn a_pixel_is_explained() {
    let explain = |pixel| open("demo").explain(pixel, &TraceOptions::default()).unwrap();
    insta::assert_snapshot!(format!(
        "{}\n{}\n{}",
        explain((9, 5)),
        explain((6, 5)),
        explain((8, 0))
    ));
}

#[test]
fn the_readme_shows_a_real_trace() {
    let trace =
        open("store-between-derivatives").trace(&TraceOptions::default()).unwrap().to_string();
    let table = trace.split("\n\n").nth(1).unwrap();
    assert!(include_str!("../README.md").contains(table), "{table}");
}
