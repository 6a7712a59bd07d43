//! Compares `time` with published cycles of whole launches and of inner loops.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::harness::{program, tally};
use crate::outside::shared;

/// Each profile's chip, the offset of its inner loop, and the cycles of a trip.
const LOOPS: [(&str, u64, f64); 2] = [("gfx1030", 520, 555.3), ("gfx1100", 508, 764.7)];

pub(super) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let table = std::fs::read_to_string(shared("timing/whole-chip/launches.tsv")?)?;
    let mut errors = Vec::new();
    for row in table.lines().skip(1) {
        let fields = Vec::from_iter(row.split('\t'));
        let [kernel, _, groups, user_sgprs, _, _, median, ..] = fields[..] else { continue };
        let cycles = launch(folder.path(), kernel, groups, user_sgprs.parse()?);
        let Some(cycles) = cycles.context(kernel.to_owned())? else {
            println!("{kernel:32} cannot be run, and counts as a miss");
            errors.push(f64::INFINITY);
            continue;
        };
        let error = cycles / median.parse::<f64>()? - 1.0;
        println!("{kernel:32} {median:>6} cycles, model {cycles:>6} ({:+.0}%)", 100.0 * error);
        errors.push(error.abs());
    }
    errors.sort_by(f64::total_cmp);
    let median = *errors.get(errors.len() / 2).context("no launches")?;
    println!("median error {:.1}%", 100.0 * median);
    ensure!(median < 0.2, "the median error of the launches is 20% or more");
    tally("inner loops are within 10%", LOOPS.map(|own| inner_loop(folder.path(), own)).into())
}

fn time(command: impl FnOnce(&mut Command) -> &mut Command) -> Result<Value> {
    let output = command(Command::new(program()?).args(["time", "--json"])).output()?;
    serde_json::from_slice(&output.stdout).context(String::from_utf8(output.stderr)?)
}

/// The model's cycles for a recorded kernel, whose arguments are the addresses of three buffers.
fn launch(folder: &Path, kernel: &str, groups: &str, user_sgprs: u32) -> Result<Option<f64>> {
    let recording = shared("timing")?.join(kernel);
    let trace: Value = serde_json::from_slice(&std::fs::read(recording.join("trace.json"))?)?;
    let (code, [x, y, z]) =
        (recording.join("code.s"), [0, 1, 2].map(|axis| &trace["workgroup_size"][axis]));
    let last_sgpr =
        if user_sgprs > 2 { format!("{}: Words([0])", user_sgprs - 1) } else { String::new() };
    let scenario = format!(
        r#"(shader: (file: {code:?}, target: {}, wave_size: {}, stage: Compute, lds_size: {}),
            resources: {{"a": Buffer(size: 1048576), "b": Buffer(size: 1048576), "c": Buffer(size: 1048576),
                "args": Buffer(size: 64, data: {{0: Address("a"), 8: Address("b"), 16: Address("c")}})}},
            sgprs: {{0: Address("args"), {last_sgpr}}},
            launch: Dispatch(groups: ({groups}, 1, 1), group_size: ({x}, {y}, {z})))"#,
        trace["target"], trace["wave_size"], trace["lds_bytes"]
    );
    let file = folder.join("launch.ron");
    std::fs::write(&file, scenario)?;
    Ok(time(|command| command.arg(&file))?["cycles"].as_f64())
}

fn inner_loop(folder: &Path, (chip, offset, published): (&str, u64, f64)) -> Result<()> {
    let machine = folder.join("machine.ron");
    let text = format!(r#"(format: 1, target: "{chip}", figures: {{compute_units: Assumed(1)}})"#);
    std::fs::write(&machine, text)?;
    let scenario = shared(&format!("timing/whole-chip/profiles/{chip}-mat-squared/launch.ron"))?;
    let timing = time(|command| command.arg(scenario).arg("--machine").arg(machine))?;
    let mut loops = timing["loops"].as_array().into_iter().flatten();
    let own =
        loops.find(|own| own["location"]["offset"] == offset).context("the loop is not hot")?;
    let [cycles, trips] = ["cycles", "count"].map(|key| own[key].as_f64().unwrap_or(f64::NAN));
    println!("{chip}: {published} cycles a trip, model {:.1}", cycles / trips);
    ensure!((cycles / trips / published - 1.0).abs() <= 0.1, "{chip}'s loop is off");
    Ok(())
}
