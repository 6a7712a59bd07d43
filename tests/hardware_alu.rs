//! Arithmetic, wave state and launch registers, against AMD's guides and captures of hardware.
//!
//! Each case in `hardware/alu` names its source.

use std::fs;
use std::path::{Path, PathBuf};

use quadwave::{Options, Report, Scenario, Verdict};

fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hardware/alu")
}

fn check(scenario: &str) -> Result<Report, quadwave::Error> {
    Scenario::parse(scenario, &Options::default())?.check()
}

/// The scenario's map for the registers of one file, `s` or `v`, in a list such as `v0=1f s2=0`.
fn register_map(list: &str, file: char) -> String {
    let entries =
        list.split_whitespace().filter_map(|entry| entry.strip_prefix(file)?.split_once('='));
    let entries: Vec<_> =
        entries.map(|(number, word)| format!("{number}: Words([0x{word}])")).collect();
    format!("{{{}}}", entries.join(", "))
}

/// What is wrong with a row of `instructions.txt` on one generation, if anything.
fn run_row(generation: &str, [mode, code, before, after]: [&str; 4]) -> Result<(), String> {
    let chip = match generation {
        "9" => "gfx900",
        "10" => "gfx1030",
        "11" => "gfx1100",
        "12" => "gfx1200",
        _ => panic!("{generation} is no generation"),
    };
    let code = code.replace(';', "\n");
    let [sgprs, vgprs] = ['s', 'v'].map(|file| register_map(before, file));
    let [final_sgprs, final_vgprs] = ['s', 'v'].map(|file| register_map(after, file));
    let report = check(&format!(
        "(shader: (target: \"{chip}\", stage: Compute, mode: 0x{mode}, code: \"{code}\ns_endpgm\"),
          sgprs: {sgprs},
          launch: Wave(exec: 1, vgprs: {vgprs}),
          expect: [Registers(sgprs: {final_sgprs}, vgprs: {final_vgprs})])"
    ))
    .map_err(|error| error.to_string())?;
    let is_right = match after.contains('=') {
        true => report.verdict() == Verdict::Pass,
        false => report.unknowns().iter().any(|unknown| unknown.kind() == after),
    };
    if is_right { Ok(()) } else { Err(report.to_string()) }
}

#[test]
fn instructions_give_what_their_sources_say() {
    let table = fs::read_to_string(directory().join("instructions.txt")).unwrap();
    let mut wrong = Vec::new();
    for row in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let [generations, mode, code, before, after] = cells[..] else { panic!("bad row: {row}") };
        for generation in generations.split_whitespace() {
            if let Err(problem) = run_row(generation, [mode, code, before, after]) {
                wrong.push(format!("gfx{generation}: {row}\n{problem}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn scenarios_pass() {
    let paths = fs::read_dir(directory()).unwrap().map(|entry| entry.unwrap().path());
    let scenarios: Vec<_> = paths.filter(|path| path.extension() == Some("ron".as_ref())).collect();
    assert!(!scenarios.is_empty());
    for path in scenarios {
        let report = check(&fs::read_to_string(&path).unwrap()).unwrap();
        assert_eq!(report.verdict(), Verdict::Pass, "{}: {report}", path.display());
    }
}
