//! Uses the lane viewer in a real browser.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use quadwave::{Options, Scenario, VerifyOptions, ViewOptions};

use super::browser::Browser;
use super::harness::tally;
use crate::outside::{project, shared};

/// One way to use the viewer, with a folder for its files.
type Use = fn(&mut Browser, &Path) -> Result<()>;

pub(super) fn run() -> Result<()> {
    try_each(&[
        step_and_follow_values,
        click_a_pixel,
        walk_a_long_wave,
        read_source_lines,
        see_samples,
    ])
}

pub(super) fn run_miscompile() -> Result<()> {
    try_each(&[see_a_miscompile])
}

fn try_each(uses: &[Use]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut browser = Browser::start(&folder.path().join("profile"))?;
    tally(
        "uses of the viewer work",
        uses.iter().map(|try_use| try_use(&mut browser, folder.path())).collect(),
    )
}

fn write(folder: &Path, scenario: &Scenario, how: &ViewOptions) -> Result<PathBuf> {
    let page = folder.join("lanes.html");
    std::fs::write(&page, scenario.view(how)?)?;
    Ok(page)
}

fn step_and_follow_values(browser: &mut Browser, folder: &Path) -> Result<()> {
    let scenario = Scenario::open(
        project().join("shaders/store-between-derivatives.ron"),
        &Options::default(),
    )?;
    let page = write(folder, &scenario, &ViewOptions::default())?;
    browser.open(&page, "")?;
    browser.press("ArrowDown")?;
    browser.shows(".row.chosen.changed", "*wqms_wqm_b32 exec_lo, exec_loLHHH")?;
    browser.press("ArrowUp")?;
    browser.shows(".row.chosen", "exec_loLhhh")?;
    browser.click(".row .text", "quad_perm:[2,3,0,1]")?;
    browser.shows(".row.chosen .lane.source[data-lane='2']", "H")?;
    browser.click("#vectors tr.chosen td:last-child a", "")?;
    browser.shows(".row.chosen", "quad_perm:[1,0,3,2]")?;
    browser.evaluate("Object.assign(document.getElementById('format'), { value: 'hex' }).dispatchEvent(new Event('change'))")?;
    browser.shows("#vectors tr.chosen td:last-child", "0x")?;
    browser.open(&page, "#wave=0&step=4&lane=1")?;
    browser.shows(".row.chosen", "buffer_store_b32")?;
    browser.shows(".row.chosen .picked[data-lane='1']", "h")
}

fn click_a_pixel(browser: &mut Browser, folder: &Path) -> Result<()> {
    browser.open(
        &write(folder, &Scenario::demo(&Options::default())?, &ViewOptions::default())?,
        "",
    )?;
    browser.click("#picture", "")?;
    browser.shows("#pointed", ": wave ")?;
    let pointed =
        browser.evaluate("document.getElementById('pointed').textContent.match(/\\d+,\\d+/)[0]")?;
    browser.shows("#vectors tr.chosen", pointed.as_str().unwrap_or("no pixel"))
}

fn see_a_miscompile(browser: &mut Browser, folder: &Path) -> Result<()> {
    let case = shared("miscompiles/dual-source-without-wqm")?;
    let (mut verifying, mut how) = (VerifyOptions::default(), ViewOptions::default());
    verifying.asm = Some(case.join("bad.s"));
    how.verified =
        quadwave::verify(case.join("shader.ll"), &Options::default(), &verifying)?.functions.pop();
    let witness = how
        .verified
        .as_ref()
        .and_then(|verified| verified.counterexample.clone())
        .unwrap_or_default();
    browser.open(&write(folder, &Scenario::parse(&witness, &Options::default())?, &how)?, "")?;
    browser.shows("#verdict", "fail")?;
    browser.shows(".row.chosen .lane.faulty.off", "h")?;
    browser.shows(".row.chosen .badge", "skipped the lane")
}

/// The shader's file name contains HTML markup, which the viewer must show as text.
fn walk_a_long_wave(browser: &mut Browser, folder: &Path) -> Result<()> {
    let path = folder.join("<img src=x onerror=alert(1)><!--<script>.s");
    let code = "s_mov_b32 s9, 25000\nagain:\nv_mov_b32 v1, s9\ns_sub_u32 s9, s9, 1\ns_cmp_lg_u32 s9, 0\ns_cbranch_scc1 again\ns_endpgm";
    std::fs::write(&path, code)?;
    browser.open(
        &write(folder, &Scenario::open(&path, &Options::default())?, &ViewOptions::default())?,
        "",
    )?;
    browser.shows("#title", "<img src=x onerror=alert(1)><!--<script>.s")?;
    browser.press("End")?;
    browser.shows(".row.chosen", "s_endpgm")?;
    browser.shows("#link", "step 100001")?;
    ensure!(
        browser.evaluate("document.querySelectorAll('.row').length < 50")? == true,
        "rows out of view are drawn"
    );
    Ok(())
}

/// Opens the viewer of a 4x4 draw at a pixel. The triangle's edge runs down the middle of column 1.
fn open_draw(browser: &mut Browser, folder: &Path, code: &str, samples: u32) -> Result<()> {
    let corners =
        ["-1, -1", "-0.25, -1", "-0.25, 99"].map(|at| format!("(position: ({at}, 0, 1))"));
    let launch =
        format!("Draw(size: (4, 4), samples: {samples}, vertices: [{}])", corners.join(", "));
    std::fs::write(folder.join("draw.s"), code)?;
    std::fs::write(
        folder.join("draw.ron"),
        format!("(shader: (file: \"draw.s\"), launch: {launch})"),
    )?;
    let mut how = ViewOptions::default();
    how.pixels.push((1, 0));
    let scenario = Scenario::open(folder.join("draw.ron"), &Options::default())?;
    browser.open(&write(folder, &scenario, &how)?, "")
}

const WHITE: &str = "v_mov_b32 v2, 1.0\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm";

/// The source contains HTML markup, which the viewer must show as text.
fn read_source_lines(browser: &mut Browser, folder: &Path) -> Result<()> {
    let line = "a = 1.0; // </script><img src=x>";
    std::fs::write(folder.join("white.frag"), format!("\n{line}\ncolor = vec4(a);"))?;
    let code =
        format!(".file 1 \"white.frag\"\n.loc 1 2\n{}", WHITE.replace("exp", ".loc 1 3\nexp"));
    open_draw(browser, folder, &code, 1)?;
    browser.shows(".row.chosen .origin", line)?;
    browser.shows("#origin", &format!("white.frag:2 {line}"))?;
    browser.press("ArrowDown")?;
    browser.shows(".row.chosen .src", "3")?;
    browser.shows("#origin", "color = vec4(a);")?;
    ensure!(browser.evaluate("document.images.length")? == 0, "the source became markup");
    Ok(())
}

fn see_samples(browser: &mut Browser, folder: &Path) -> Result<()> {
    open_draw(browser, folder, WHITE, 4)?;
    browser.shows("#vectors tr.chosen .samples", "●○●○")?;
    browser.press("ArrowLeft")?;
    browser.shows("#vectors tr.chosen .samples", "●●●●")
}
