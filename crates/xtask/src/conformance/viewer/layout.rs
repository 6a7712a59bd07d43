//! What fits on a laptop's screen and on a phone's.

use anyhow::{Result, ensure};

use super::user::{Use, User};

pub(super) const USES: &[Use] = &[
    ("a wave64 on a laptop", see_a_wave64),
    ("a finding in a full wave on a laptop", see_a_finding_in_a_full_wave),
    ("a phone", use_a_phone),
];

/// Fails if the page scrolls sideways, or if any step's text or lanes lie outside its box.
fn nothing_is_cut_off(user: &mut User) -> Result<()> {
    let cut = user.evaluate(
        "[document.documentElement, ...document.querySelectorAll('.step, #ruler')]
            .filter((it) => it.scrollWidth > it.clientWidth + 1 || it.matches('.step') && it.scrollHeight > it.clientHeight + 1)
            .map((it) => it.textContent.slice(0, 80))",
    )?;
    ensure!(cut == serde_json::json!([]), "these are cut off: {cut}");
    Ok(())
}

fn view_wave64(user: &mut User) -> Result<()> {
    let dpp =
        "v_add_f32_dpp v1, v0, v0 quad_perm:[1,0,3,2] row_mask:0x9 bank_mask:0xf bound_ctrl:1 fi:1";
    let code = format!("v_cvt_f32_u32 v0, v0\n{dpp}\ns_endpgm");
    let launch = "Dispatch(groups: (1, 1, 1), group_size: (64, 1, 1))";
    user.pages.save(
        "wave64.ron",
        format!("(shader: (stage: Compute, wave_size: 64, code: {code:?}), launch: {launch})"),
    )?;
    user.view("wave64.ron#wave=0&step=1&lane=63")?;
    user.is_at(0, 1, 63)?;
    user.shows(".row.chosen .text", "quad_perm:[1,0,3,2] row_mask:0x9 bound_ctrl:1 fi:1")?;
    ensure!(user.texts(".row.chosen .lane")?.len() == 64, "some lanes are out of view");
    nothing_is_cut_off(user)
}

fn see_a_wave64(user: &mut User) -> Result<()> {
    view_wave64(user)?;
    user.shows("#vectors tr.chosen td:nth-child(4)", "125.0")?;
    user.shows("#vectors tr.chosen td:last-child", "63.0")
}

fn see_a_finding_in_a_full_wave(user: &mut User) -> Result<()> {
    user.view("cases/finding-in-full-wave.ron")?;
    user.shows(".row.chosen .lane.picked.faulty", "h")?;
    user.shows(".chosen ~ .mark", "skipped lane")?;
    user.shows(".mark", "reads lane")?;
    user.shows(".text", "quad_perm:[0,0,2,2] fi:1")?;
    user.shows("#vectors tr.chosen td:last-child", "")?;
    nothing_is_cut_off(user)
}

fn use_a_phone(user: &mut User) -> Result<()> {
    user.resize((390, 800))?;
    view_wave64(user)?;
    user.view("cases/finding-in-full-wave.ron")?;
    user.shows(".chosen ~ .mark", "skipped lane")?;
    ensure!(user.texts(".row.chosen .lane")?.len() == 32, "some lanes are out of view");
    ensure!(user.texts(".step .text")?.len() >= 6, "too few instructions are in view");
    nothing_is_cut_off(user)?;
    user.view("shaders/format-1.qwc")?;
    user.shows(".launch.chosen", "3 draw")?;
    nothing_is_cut_off(user)
}
