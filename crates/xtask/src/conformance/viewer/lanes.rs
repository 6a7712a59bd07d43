//! Stepping through a wave, and following its values and its partners.

use anyhow::{Result, ensure};

use super::user::{Use, User};

pub(super) const USES: &[Use] = &[
    ("stepping", step),
    ("a DPP source", follow_a_moved_value),
    ("formats", read_formats),
    ("lanes that are only read", see_every_lane_that_is_read),
    ("a workgroup", follow_a_workgroup),
    ("a late wave at a barrier", see_who_waited),
    ("a long wave", walk_a_long_wave),
    ("source lines", read_source_lines),
    ("samples", see_samples),
];

const WHITE: &str = "v_mov_b32 v2, 1.0\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm";

fn step(user: &mut User) -> Result<()> {
    user.view("shaders/store-between-derivatives.ron")?;
    user.shows("#listing", "shaders/store-between-derivatives.ron:")?;
    user.evaluate(
        "document.querySelectorAll('.lane, #vectors tr').forEach((it) => (it.dataset.old = ''))",
    )?;
    user.press("ArrowDown")?;
    user.shows(".row.chosen.changed", "*wqms_wqm_b32 exec_lo, exec_loLHHH")?;
    let rebuilt = user.evaluate("document.querySelectorAll('#grid .lane:not([data-old]), #vectors tr:not([data-old])').length")?;
    ensure!(rebuilt == 0, "a step makes {rebuilt} cells and rows anew");
    user.select("format", "hex")?;
    user.press("ArrowUp")?;
    user.shows(".row.chosen", "exec_loLhhh")?;
    user.press("ArrowDown")?;
    user.is_at(0, 1, 0)?;
    ensure!(
        user.evaluate("document.getElementById('format').value")? == "hex",
        "an arrow changed the format"
    );
    user.view("shaders/store-between-derivatives.ron#wave=0&step=4&lane=1")?;
    user.shows(".row.chosen", "buffer_store_b32")?;
    user.shows(".row.chosen .picked[data-lane='1']", "h")
}

/// In the second trip lane 0 reads lane 1, whose value is from step 10. Its own is from step 16.
fn follow_a_moved_value(user: &mut User) -> Result<()> {
    user.view("cases/finding-in-loop.ron#wave=0&step=18&lane=0")?;
    user.shows(".row.chosen .lane.source[data-lane='1']", "H")?;
    user.shows("#vectors th", "v1[from]")?;
    user.click("#vectors tr.chosen td:last-child a", "8.0")?;
    user.is_at(0, 10, 1)?;
    user.evaluate("history.back()")?;
    user.is_at(0, 18, 0)?;
    user.press("]")?;
    user.is_at(0, 27, 0)?;
    user.shows("#runs", "trip 3 of 4")
}

fn read_formats(user: &mut User) -> Result<()> {
    let code = "v_add_nc_u32 v1, v0, v0\nv_add_f32 v2, v0, v0\nv_mov_b32 v3, v2\nv_pk_add_f16 v4, v0, v0\n\
        v_cvt_f64_i32 v[6:7], v0\ns_endpgm";
    let launch = "Wave(exec: 0xf, vgprs: {0: Words([1, 0x3f800000, 0x3c00, 0xffffffff])})";
    user.pages.save(
        "formats.ron",
        format!("(shader: (stage: Compute, code: {code:?}), launch: {launch})"),
    )?;
    user.view("formats.ron")?;
    let results = [
        ["2", "2130706432", "30720", "4294967294"],
        ["2.8026e-45", "2.0", "4.30479e-41", "NaN"],
        ["2.8026e-45", "2.0", "4.30479e-41", "NaN"],
        ["1.1921e-7 | 0.0", "0.0 | 3.75", "2.0 | 0.0", "NaN | NaN"],
        ["1.0", "1.065353216e9", "15360.0", "-1.0"],
    ];
    for (step, expected) in results.into_iter().enumerate() {
        let shown = user.texts("#vectors td:nth-child(3)")?;
        ensure!(shown == expected, "step {step} writes {shown:?}");
        user.press("ArrowDown")?;
    }
    Ok(())
}

fn see_every_lane_that_is_read(user: &mut User) -> Result<()> {
    user.view("cases/whole-wave.ron#wave=0&step=3&lane=20")?;
    user.shows(".row.chosen .lane.source[data-lane='20']", ".")?;
    user.shows("#vectors tr.chosen td:last-child", "42")?;
    user.click(".step[data-step='11'] .lane[data-lane='23']", "+")?;
    user.shows(".row.chosen .lane.source[data-lane='31']", "+")
}

/// Each lane loads what the lane with its number stored in the other wave.
fn follow_a_workgroup(user: &mut User) -> Result<()> {
    user.view("cases/barrier.ron#wave=6&step=6&lane=5")?;
    user.shows("#group", "workgroup 3,0,0: waves 6 7")?;
    user.click("#vectors tr.chosen .storer", "wave 7 lane 5")?;
    user.is_at(7, 2, 5)?;
    user.click("#group a", "6")?;
    user.is_at(6, 2, 5)
}

fn see_who_waited(user: &mut User) -> Result<()> {
    let code = "v_readfirstlane_b32 s4, v0\ns_cmp_eq_u32 s4, 64\ns_cbranch_scc1 end\n\
        again:\ns_sub_u32 s4, s4, 1\ns_cbranch_scc0 again\ns_barrier\nend:\ns_endpgm";
    let launch = "Dispatch(groups: (1, 1, 1), group_size: (96, 1, 1))";
    user.pages.save(
        "late.ron",
        format!("(shader: (stage: Compute, wave_size: 32, code: {code:?}), launch: {launch})"),
    )?;
    user.view("late.ron#wave=0&step=5")?;
    user.shows("#barrier div", "wave 0 waits about")?;
    user.shows("#barrier div", "wave 1 arrives last, after 69 steps")?;
    user.shows("#barrier div", "wave 2 has ended")?;
    user.click("#barrier a", "wave 1")?;
    user.is_at(1, 69, 0)
}

fn walk_a_long_wave(user: &mut User) -> Result<()> {
    let code = "s_mov_b32 s9, 10000\nagain:\nv_mov_b32 v1, s9\ns_sub_u32 s9, s9, 1\ns_cmp_lg_u32 s9, 0\ns_cbranch_scc1 again\ns_endpgm";
    user.pages.save("long.ron", format!("(shader: (code: {code:?}), launch: Wave(exec: 1))"))?;
    user.view("long.ron")?;
    user.press("End")?;
    user.is_at(0, 40_001, 0)?;
    ensure!(
        user.evaluate("document.querySelectorAll('.row').length < 50")? == true,
        "rows out of view are drawn"
    );
    Ok(())
}

/// Opens a 4x4 draw at a pixel. The triangle's edge runs down the middle of column 1.
fn view_draw(user: &mut User, name: &str, code: &str, samples: u32) -> Result<()> {
    let corners =
        ["-1, -1", "-0.25, -1", "-0.25, 99"].map(|at| format!("(position: ({at}, 0, 1))"));
    let launch =
        format!("Draw(size: (4, 4), samples: {samples}, vertices: [{}])", corners.join(", "));
    user.pages.save(&format!("{name}.s"), code)?;
    user.pages.save(
        &format!("{name}.ron"),
        format!("(shader: (file: \"{name}.s\"), launch: {launch})"),
    )?;
    user.view(&format!("{name}.ron --pixel 1,0"))
}

/// The source contains HTML markup, which the viewer must show as text.
fn read_source_lines(user: &mut User) -> Result<()> {
    let line = "a = 1.0; // </script><img src=x>";
    user.pages.save("white.frag", format!("\n{line}\ncolor = vec4(a);"))?;
    let code =
        format!(".file 1 \"white.frag\"\n.loc 1 2\n{}", WHITE.replace("exp", ".loc 1 3\nexp"));
    view_draw(user, "lines", &code, 1)?;
    user.shows("#listing", "lines.s:3")?;
    user.shows(".row.chosen .origin", line)?;
    user.shows("#origin", &format!("white.frag:2 {line}"))?;
    user.press("ArrowDown")?;
    user.shows(".row.chosen .origin", "3: color = vec4(a);")?;
    ensure!(user.evaluate("document.images.length")? == 0, "the source became markup");
    Ok(())
}

fn see_samples(user: &mut User) -> Result<()> {
    view_draw(user, "samples", WHITE, 4)?;
    user.shows("#vectors tr.chosen .samples", "●○●○")?;
    user.press("ArrowLeft")?;
    user.shows("#vectors tr.chosen .samples", "●●●●")
}
