//! Opening on a failure or a finding.

use anyhow::{Context, Result, ensure};

use super::user::{Use, User};
use crate::outside::project;

pub(super) const USES: &[Use] = &[
    ("a finding in a loop", see_the_one_trip),
    ("a race", follow_a_race),
    ("each kind of finding", see_each_kind),
    ("the miscompiles", see_each_miscompile),
];

/// Each mark in the page, as its step and label.
const MARKS: &str = "[...document.querySelectorAll('#problems .open div:has(> a[href*=step])')].map((it) => it.textContent)";

fn see_the_one_trip(user: &mut User) -> Result<()> {
    user.view("cases/finding-in-loop.ron")?;
    let marks = serde_json::json!([
        "step 15: switches lane 1 off",
        "step 16: this write of v1 skipped lane 1",
        "step 18: reads lane 1, which missed that write",
        "step 42: the export of lane 0 depends on the value that was read from lane 1",
    ]);
    for _ in 0..2 {
        user.is_at(0, 16, 1)?;
        user.shows(".chosen ~ .mark", "skipped lane 1")?;
        user.shows(".row.chosen .lane.faulty.off", "h")?;
        user.shows("#problems .open", "had switched it off")?;
        let shown = user.evaluate(MARKS)?;
        ensure!(shown == marks, "the marks are {shown}");
        user.reload()?;
    }
    user.press("]")?;
    user.is_at(0, 25, 1)?;
    ensure!(user.texts(".chosen ~ .mark, .chosen .faulty")?.is_empty(), "another trip is marked");
    user.press("n")?;
    user.is_at(0, 42, 1)
}

/// Only the third trip lacks the barrier between a store and the other wave's load.
fn follow_a_race(user: &mut User) -> Result<()> {
    let code = "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 128, v1\ns_mov_b32 s9, 0\nagain:\n\
        ds_store_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s9, 2\ns_cbranch_scc1 load\ns_barrier\nload:\n\
        ds_load_b32 v3, v2\ns_waitcnt lgkmcnt(0)\ns_barrier\n\
        s_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, 4\ns_cbranch_scc1 again\ns_endpgm";
    let launch = "Dispatch(groups: (1, 1, 1), group_size: (64, 1, 1))";
    user.pages.save(
        "race.ron",
        format!("(shader: (stage: Compute, wave_size: 32, code: {code:?}), launch: {launch})"),
    )?;
    user.view("race.ron")?;
    for _ in 0..2 {
        user.shows("#runs", "trip 3 of 4")?;
        user.shows(".chosen ~ .mark", "races with step")?;
        user.click("#problems .open a", "Open wave")?;
    }
    Ok(())
}

fn files_in(folder: &str, extension: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(project().join(folder))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        names.extend(name.strip_suffix(extension).map(|stem| format!("{folder}/{stem}")));
    }
    names.sort();
    ensure!(!names.is_empty(), "{folder} has no {extension} files");
    Ok(names)
}

fn see_each_kind(user: &mut User) -> Result<()> {
    for name in files_in("shaders/findings", ".ron")?.into_iter().step_by(user.stride) {
        user.view(&format!("{name}.ron"))?;
        let labels = user.texts(".chosen ~ .mark")?;
        // A label is a clause, never the name of a role.
        let is_worded =
            |label: &String| label.split(' ').count() > 3 && !label.contains("the finding");
        ensure!(!labels.is_empty() && labels.iter().all(is_worded), "{name} opens on {labels:?}");
    }
    Ok(())
}

fn see_each_miscompile(user: &mut User) -> Result<()> {
    for name in files_in("shaders/miscompiles", ".ll")?.into_iter().step_by(user.stride) {
        user.view(&format!("{name}.ll --asm {name}.s"))?;
        see_a_miscompile(user).context(name)?;
    }
    Ok(())
}

fn see_a_miscompile(user: &mut User) -> Result<()> {
    let [verdict, instruction, label, lane, message] = [
        "#verdict",
        ".row.chosen .text",
        ".chosen ~ .mark",
        ".row.chosen .picked",
        "#problems .open .message",
    ]
    .map(|selector| {
        user.texts(selector).ok().and_then(|texts| texts.into_iter().next()).unwrap_or_default()
    });
    ensure!(verdict == "fail" && !lane.is_empty(), "it shows `{verdict}` and the lane `{lane}`");
    ensure!(
        !label.is_empty() && !instruction.contains("s_endpgm"),
        "it opens on `{instruction}`: `{label}`"
    );
    if message.contains("differs from the IR") {
        ensure!(
            label.contains("the IR gives") && label.contains("the machine"),
            "a value is missing: {label}"
        );
        let kinds: &[&str] = match () {
            () if label.contains("export") => &["exp"],
            () if label.contains("byte") => &["store", "atomic"],
            () => &[""],
        };
        ensure!(
            kinds.iter().any(|kind| instruction.contains(kind)),
            "`{label}` is at `{instruction}`"
        );
    }
    match label.strip_prefix("▲ lane ").and_then(|rest| rest.split(',').next()) {
        Some(lane) => user.shows(&format!(".row.chosen .picked.faulty[data-lane='{lane}']"), ""),
        None => Ok(()),
    }
}
