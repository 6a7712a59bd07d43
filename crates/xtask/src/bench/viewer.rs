//! Measures how fast the viewer opens a large frame, and how fast it steps.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::browser::{BROWSERS, Browser};
use crate::outside::{built_program, output_of, project};

/// The most milliseconds to open a page, and between the steps of a key that repeats 30 times a second.
const OPEN_MS: f64 = 2000.0;
const STEP_MS: f64 = 1000.0 / 30.0;
const ROUNDS: usize = 3;

/// Presses a key in each frame, and gives the mean milliseconds for which a step stays on screen.
const HOLD_KEY: &str = "new Promise((done) => {
    const [first, steps] = [performance.now(), new Set()];
    const press = () => {
        steps.add(document.querySelector('.row.chosen .number').textContent);
        if (steps.size === 150) return done((performance.now() - first) / steps.size);
        document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown', bubbles: true }));
        requestAnimationFrame(press);
    };
    press();
})";

/// A wave64 in which each step has several vector operands, whose lanes all differ.
const WAVE64: &str = r#"(
    shader: (stage: Compute, wave_size: 64, code: "
        v_cvt_f32_u32 v1, v0
        v_sqrt_f32 v2, v1
        s_mov_b32 s9, 2000
    again:
        v_fma_f32 v3, v1, v2, v1
        v_add_f32 v2, v3, v2 row_ror:3
        v_fract_f32 v2, v2
        v_fma_f32 v1, v2, v2, v1
        s_sub_u32 s9, s9, 1
        s_cbranch_scc0 again
        s_endpgm
    "),
    launch: Dispatch(groups: (1, 1, 1), group_size: (64, 1, 1)),
)"#;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A release build of this tree's command, to save compiling it.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let program =
        args.program.clone().map_or_else(|| built_program("release"), Ok)?.canonicalize()?;
    let folder = tempfile::tempdir()?;
    make_pages(&program, folder.path())?;
    let url = |name: &str| format!("file://{}", folder.path().join(name).display());
    println!("| Browser | Opening 500 draws | A step of a wave64 |\n|---|---|---|");
    let mut is_met = true;
    for name in BROWSERS {
        let (mut browser, mut least) = (Browser::start(name)?, [f64::MAX; 2]);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            browser.open(&url("frame.html"))?;
            browser.shows(".launch.chosen .cycles", "cycles")?;
            least[0] = least[0].min(start.elapsed().as_secs_f64() * 1e3);
            browser.open(&url("wave64.html"))?;
            least[1] = least[1]
                .min(browser.evaluate(HOLD_KEY)?.as_f64().context("the page gave no time")?);
        }
        println!("| {name} | {:.0} ms | {:.1} ms |", least[0], least[1]);
        is_met &= least[0] <= OPEN_MS && least[1] <= STEP_MS;
    }
    ensure!(is_met, "the targets are {OPEN_MS} ms and {STEP_MS:.0} ms");
    Ok(())
}

fn make_pages(program: &Path, folder: &Path) -> Result<()> {
    let source = project().join("crates/xtask/material/viewer/draws.c");
    output_of(
        Command::new("cc").arg(source).args(["-o", "draws", "-lEGL", "-lGL"]).current_dir(folder),
    )
    .context("the frame needs Debian's libegl-dev and libgl-dev")?;
    std::fs::write(folder.join("wave64.ron"), WAVE64)?;
    for arguments in [
        "exec --capture frame.qwc -- ./draws",
        "view frame.qwc -o frame.html",
        "view wave64.ron -o wave64.html",
    ] {
        let start = Instant::now();
        output_of(Command::new(program).args(arguments.split(' ')).current_dir(folder))?;
        println!("`quadwave {arguments}` took {:.1} s", start.elapsed().as_secs_f64());
    }
    println!("frame.html has {:.1} MB", folder.join("frame.html").metadata()?.len() as f64 / 1e6);
    Ok(())
}
