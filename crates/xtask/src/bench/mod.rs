//! Measures the speed targets. Machines are noisy, so nearly all are ratios taken in one go.

mod clock;
mod loads;
pub(crate) mod viewer;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::clock::side_by_side;
use crate::outside::{built_program, output_of, project, shared};

/// Each kernel, with the last argument of `native`.
const KERNELS: [(&str, &str); 4] =
    [("fma", "1600"), ("collatz", "5"), ("scan", "2000"), ("stream", "2048")];

const NATIVE_FLAGS: &str =
    "-O3 -march=native -mprefer-vector-width=512 -ffp-contract=off -fopenmp-simd";

enum Target {
    AtMost(f64),
    AtLeast(f64),
}

struct Bench {
    program: PathBuf,
    folder: tempfile::TempDir,
    missed: Vec<String>,
}

pub(crate) fn run() -> Result<()> {
    let mut bench = Bench {
        program: built_program("release")?,
        folder: tempfile::tempdir()?,
        missed: Vec::new(),
    };
    println!("| Work | Measured | Result | Target |\n|---|---|---|---|");
    bench.kernels()?;
    bench.frames()?;
    bench.scaling()?;
    ensure!(bench.missed.is_empty(), "missed: {}", bench.missed.join("; "));
    Ok(())
}

fn full_hd(case: &str) -> Result<PathBuf> {
    shared(&format!("pixel-cases/{case}/1080p.ron"))
}

fn lavapipe_ms(case: &str) -> Result<f64> {
    let printed = output_of(Command::new(shared("lavapipe/time")?).arg(case))
        .context("lavapipe needs Debian's mesa-vulkan-drivers, libvulkan-dev and glslang-tools")?;
    String::from_utf8(printed)?.trim().parse().context("lavapipe gave no time")
}

impl Bench {
    fn quadwave(&self, command: &str, scenario: &Path, threads: u32) -> Command {
        let mut quadwave = Command::new(&self.program);
        quadwave.arg(command).arg(scenario).args(["--threads", &threads.to_string()]);
        quadwave
    }

    fn save(&self, name: &str, scenario: String) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        std::fs::write(&path, scenario)?;
        Ok(path)
    }

    fn row(&mut self, work: &str, measured: &str, (result, unit): (f64, &str), target: Target) {
        let (is_met, target) = match target {
            Target::AtMost(most) => (result <= most, format!("at most {most}")),
            Target::AtLeast(least) => (result >= least, format!("at least {least}")),
        };
        println!("| {work} | {measured} | {result:.1} {unit} | {target} |");
        self.missed.extend((!is_met).then(|| work.to_owned()));
    }

    fn ratio(&mut self, work: &str, [own, other]: [f64; 2], target: Target) {
        self.row(work, &format!("{own:.0} ms, {other:.0} ms"), (own / other, "times"), target);
    }

    fn kernels(&mut self) -> Result<()> {
        let (native, mut product) = (self.folder.path().join("native"), 1.0);
        let mut gcc = Command::new("gcc");
        gcc.args(NATIVE_FLAGS.split(' ')).arg(shared("kernels/native.c")?);
        output_of(gcc.arg("-o").arg(&native).arg("-lm"))?;
        for (name, count) in KERNELS {
            let (scenario, mut baseline) =
                (shared(&format!("kernels/{name}.ron"))?, Command::new(&native));
            // The time of a run counts only if its result is right.
            output_of(&mut self.quadwave("check", &scenario, 2))?;
            baseline.args([name, "256", count]);
            let times = side_by_side([self.quadwave("run", &scenario, 1), baseline])?
                .map(|usage| usage.cpu_ms);
            self.ratio(&format!("`{name}` against native code"), times, Target::AtMost(10.0));
            product *= times[0] / times[1];
        }
        let mean = product.powf(1.0 / KERNELS.len() as f64);
        self.row("Their geometric mean", "", (mean, "times"), Target::AtMost(5.0));
        Ok(())
    }

    fn frames(&mut self) -> Result<()> {
        for case in ["heavy-mask", "heavy-tex"] {
            // The baseline reports its own time. It runs before and after quadwave's rounds, to even out noise.
            let (scenario, before) = (full_hd(case)?, lavapipe_ms(case)?);
            let [run] = side_by_side([self.quadwave("run", &scenario, 1)])?;
            let lavapipe = before.min(lavapipe_ms(case)?);
            let [time] = side_by_side([self.quadwave("time", &scenario, 1)])?;
            let work = format!("`{case}` at 1080p against lavapipe");
            self.ratio(&work, [run.cpu_ms, lavapipe], Target::AtMost(3.0));
            let timing = output_of(self.quadwave("time", &scenario, 2).arg("--json"))?;
            let count =
                serde_json::from_slice::<serde_json::Value>(&timing)?["instructions"].as_f64();
            let rate = count.context("`time` gave no count")? / time.cpu_ms / 1e3;
            let (work, measured) =
                (format!("`time` on `{case}`"), format!("{:.0} ms", time.cpu_ms));
            self.row(
                &work,
                &measured,
                (rate, "million instructions a second"),
                Target::AtLeast(5.0),
            );
        }
        let mask = full_hd("heavy-mask")?;
        let commands = [("run", 1), ("run", 2), ("check", 1)];
        let [one, two, check] =
            side_by_side(commands.map(|(verb, threads)| self.quadwave(verb, &mask, threads)))?;
        let work = "`heavy-mask`, one thread against two, by the clock";
        self.ratio(work, [one.wall_ms, two.wall_ms], Target::AtLeast(1.7));
        let work = "`check` against `run` on `heavy-mask`";
        self.ratio(work, [check.cpu_ms, one.cpu_ms], Target::AtMost(4.0));

        let [lone] =
            side_by_side([self.quadwave("check", &project().join("shaders/dual-source.ron"), 1)])?;
        self.row(
            "`check` on one wave, by the clock",
            "",
            (lone.wall_ms, "ms"),
            Target::AtMost(10.0),
        );
        Ok(())
    }

    fn scaling(&mut self) -> Result<()> {
        let kinds: [(_, fn(u32) -> _); _] = [
            ("pixels", loads::pixels),
            ("triangles", loads::triangles),
            ("workgroups", loads::workgroups),
            ("instructions", loads::instructions),
        ];
        for (kind, load) in kinds {
            let files = [self.save("large.ron", load(10)?)?, self.save("small.ron", load(1)?)?];
            let times = side_by_side(files.map(|file| self.quadwave("run", &file, 1)))?
                .map(|usage| usage.cpu_ms);
            self.ratio(&format!("Ten times the {kind}"), times, Target::AtMost(12.0));
        }
        let size = [3840, 2160];
        let [usage] =
            side_by_side([self.quadwave("run", &self.save("4k.ron", loads::mask(size)?)?, 1)])?;
        let [peak, picture] =
            [usage.peak_bytes as f64, f64::from(size[0] * size[1] * 16)].map(|bytes| bytes / 1e6);
        let (work, measured) = (
            "Peak memory at 3840x2160 against the picture",
            format!("{peak:.0} MB, {picture:.0} MB"),
        );
        self.row(work, &measured, (peak / picture, "times"), Target::AtMost(2.0));
        Ok(())
    }
}
