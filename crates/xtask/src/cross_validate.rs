//! Cross-validates the cycle model's fitted figures by program, and lists those that few programs
//! support.
//!
//! Each program in turn is left out. Every measured figure is then fitted again to the other
//! programs, among its value and the two beside it. If they cannot tell, it gets a wrong value.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use quadwave_isa::{Chip, Instruction, Target, WaveSize};
use quadwave_timing::{Machine, Param, RecordedWave, Replay};
use rayon::prelude::*;
use serde::Deserialize;

use crate::outside::{output_of, shared};
use crate::recordings::{family, names, scorer};

#[derive(Deserialize)]
struct Trace {
    target: String,
    wave_size: u32,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    waves: Vec<Wave>,
}

#[derive(Deserialize)]
struct Wave {
    slot: u64,
    start: Option<u64>,
    issue: Vec<(u32, Option<u64>)>,
}

struct Kernel {
    name: String,
    /// Kernels that differ only in a hash, a count or the chip are one program.
    program: String,
    machine: &'static Machine,
    target: Target,
    code: Vec<(u32, Instruction)>,
    task: Vec<Vec<RecordedWave>>,
    recorded: Vec<Run>,
}

/// The shares of gaps and of stalls that are exact, and the error in cycles, as the scorer has them.
type Score = [f64; 3];

/// A step of one from a figure's built-in value.
type Change = (Param, i64);

impl Kernel {
    fn load(name: &str) -> Result<Self> {
        let folder = shared("timing")?.join(name);
        let trace: Trace = serde_json::from_slice(&std::fs::read(folder.join("trace.json"))?)?;
        let task: Trace =
            serde_json::from_slice(&output_of(scorer()?.arg("--task").arg(&folder))?)?;
        let chip = Chip::named(&trace.target)?;
        let wave_size = WaveSize::from_lanes(trace.wave_size);
        let options =
            quadwave_loader::Options { chip: Some(chip), wave_size, ..Default::default() };
        let shader = quadwave_loader::load_file(&folder.join("code.s"), &options)?;
        let (bytes, mut code, mut offset) = (shader.image.bytes(), Vec::new(), 0);
        while offset < bytes.len() {
            let decoded = quadwave_isa::decode(&bytes[offset..], shader.target).ok();
            let size = decoded.as_ref().map_or(4, |instruction| instruction.size.into());
            code.extend(decoded.map(|instruction| (offset as u32, instruction)));
            offset += size;
        }
        let wave = |Wave { slot, start, issue }| RecordedWave { age: (start, slot), issue };
        let variant = regex_lite::Regex::new(r"^\w+/|(_[0-9a-f]{4}|_[np]?\d+)$")?;
        Ok(Self {
            name: name.into(),
            program: variant.replace_all(name, "").into(),
            machine: Machine::built_in(chip, Some(&trace.target)),
            target: shader.target,
            code,
            task: task
                .runs
                .into_iter()
                .map(|run| run.waves.into_iter().map(wave).collect())
                .collect(),
            recorded: trace.runs,
        })
    }

    fn score(&self, changes: &[Change]) -> Score {
        let machine = changes.iter().fold(self.machine.clone(), |machine, &(param, step)| {
            let value = u32::try_from(machine[param] as i64 + step).ok();
            let value = value.filter(|value| param.range().contains(value));
            value.map_or_else(|| machine.clone(), |value| machine.with(param, value))
        });
        let replay = Replay::new(&machine, self.target, &self.code);
        // Of all gaps and then of stalls: how many are exact, and how many there are.
        let (mut counts, mut error, mut cycles) = ([[0.0; 2]; 2], 0.0, 0.0);
        for (task, recorded) in self.task.iter().zip(&self.recorded) {
            let (predicted, mut excess) =
                (replay.predict(task).expect("it is this code's task"), 0.0);
            for ((asked, wave), predicted) in task.iter().zip(&recorded.waves).zip(predicted) {
                for step in (1..predicted.len()).filter(|&step| asked.issue[step].1.is_none()) {
                    let [now, before] =
                        [step, step - 1].map(|step| wave.issue[step].1.unwrap_or(0) as f64);
                    let (real, model) =
                        (now - before, predicted[step] as f64 - predicted[step - 1] as f64);
                    for [exact, all] in &mut counts[..1 + usize::from(real > 1.0)] {
                        (*exact, *all) = (*exact + f64::from(real == model), *all + 1.0);
                    }
                    (excess, cycles) = (excess + model - real, cycles + real);
                }
            }
            error += excess.abs();
        }
        let [gaps, stalls] = counts.map(|[exact, all]| exact / all);
        [gaps, stalls, error / cycles]
    }
}

pub(crate) fn run() -> Result<()> {
    let load = |name: &String| Kernel::load(name).context(name.clone());
    let kernels = names()?.par_iter().map(load).collect::<Result<Vec<_>>>()?;
    let score_all = |changes: &[Change]| {
        Vec::from_par_iter(kernels.par_iter().map(|kernel| kernel.score(changes)))
    };
    let fitted = score_all(&[]);
    let is_measured =
        |param: &&Param| kernels.iter().any(|kernel| kernel.machine.has_measured(**param));
    // For each change that moves a score, what each program gains in exact gaps.
    let mut gains = BTreeMap::<Change, BTreeMap<&str, f64>>::new();
    for &param in Param::ALL.iter().filter(is_measured) {
        let mut moved = BTreeSet::new();
        for change in [(param, -1), (param, 1)] {
            for ((kernel, new), old) in kernels.iter().zip(score_all(&[change])).zip(&fitted) {
                if (new[0], new[2]) != (old[0], old[2]) {
                    *gains.entry(change).or_default().entry(&kernel.program).or_default() +=
                        new[0] - old[0];
                    moved.insert((&kernel.name[..5], &kernel.program));
                }
            }
        }
        let programs = |chip| moved.iter().filter(|(own, _)| *own == chip).count();
        let (name, [older, newer]) = (<&str>::from(param), ["gfx11", "gfx12"].map(programs));
        println!("{name:28} moves {older:3} programs of gfx11 and {newer} of gfx12");
    }
    let held_out = Vec::from_par_iter(kernels.par_iter().map(|kernel| {
        let mut best = BTreeMap::<Param, (f64, i64)>::new();
        for (&(param, step), by_program) in &gains {
            let others = by_program.iter().filter(|(program, _)| **program != kernel.program);
            let gain: f64 = others.map(|(_, gain)| gain).sum();
            if gain >= best.get(&param).map_or(0.0, |best| best.0) {
                best.insert(param, (gain, step));
            }
        }
        kernel.score(&Vec::from_iter(best.into_iter().map(|(param, (_, step))| (param, step))))
    }));
    for own in BTreeSet::from_iter(kernels.iter().map(|kernel| family(&kernel.name))) {
        let members = || (0..kernels.len()).filter(|&index| family(&kernels[index].name) == own);
        let [fitted, held_out] = [&fitted, &held_out].map(|scores| {
            let means = [0, 1, 2].map(|figure| {
                let all = Vec::from_iter(
                    members().map(|index| scores[index][figure]).filter(|x| !x.is_nan()),
                );
                format!("{:.1}", 100.0 * all.iter().sum::<f64>() / all.len() as f64)
            });
            means.join(" / ")
        });
        let programs = BTreeSet::from_iter(members().map(|index| &kernels[index].program)).len();
        println!("{own:18} {programs:3} programs  fitted {fitted:18}  cross-validated {held_out}");
    }
    Ok(())
}
