//! From a capture's launches to a lane. `tests/command/captures.rs` says what the launches do.

use anyhow::{Result, ensure};

use super::user::{Use, User};
use crate::outside::project;

pub(super) const USES: &[Use] = &[
    ("from a frame to a lane", |user| {
        user.view("shaders/format-1.qwc")?;
        go_from_a_frame_to_a_lane(user)
    }),
    ("from a served frame to a lane", |user| {
        let server = user.pages.serve("shaders/format-1.qwc")?;
        user.open(&server.url)?;
        go_from_a_frame_to_a_lane(user)
    }),
    ("a capture's text", read_markup_as_text),
];

fn go_from_a_frame_to_a_lane(user: &mut User) -> Result<()> {
    let mut faulty = 0;
    for launch in 0..6 {
        let report = user.pages.json(&format!("check shaders/format-1.qwc --launch {launch}"))?;
        faulty += usize::from(
            ["failures", "findings", "unknowns"].iter().any(|list| !report[list][0].is_null()),
        );
    }
    user.shows("#tally", &format!("6 launches, {faulty} with problems"))?;
    user.shows(".launch.chosen", "3 draw")?;
    user.shows(".launch[data-launch='2'] .cycles", "cycles")?;
    user.shows(".launch[data-launch='2'] .thumbnail", "")?;
    user.wait("document.querySelector('.launch[data-launch=\"2\"] img').naturalWidth === 64")?;

    user.click_pixel((5, 1))?;
    user.shows("#fragments li:first-child", "launch 3")?;
    user.shows("#fragments li:last-child", "overwritten")?;
    user.click("#fragments li:last-child a", "wave")?;
    user.shows("#to-launch", "launch 2")?;
    user.shows("#listing", "launch 2 pixel shader")?;
    user.shows("#vectors tr.chosen", "5,1")?;
    user.press("Escape")?;
    user.shows(".launch.chosen", "2 draw")?;

    user.select("order", "problems")?;
    ensure!(user.texts(".launch")?.len() == faulty, "launches with no problem are listed");
    user.click(".launch", "memory fault")?;
    user.click("#problems a", "memory fault")?;
    user.shows(".chosen ~ .mark", "memory fault")?;
    user.shows(".row.chosen .picked.faulty", "L")
}

/// The capture's name reaches the title, the listing, a problem's place and the commands.
fn read_markup_as_text(user: &mut User) -> Result<()> {
    let name = "<img\tsrc=x\tonerror=alert(1)><!--<script>.qwc";
    user.pages.save(name, std::fs::read(project().join("shaders/format-1.qwc"))?)?;
    user.view(name)?;
    user.shows("#title", name)?;
    user.click(".launch", "memory fault")?;
    user.click("#problems a", "memory fault")?;
    user.shows("#listing", name)?;
    user.shows("#problems .note", name)?;
    let foreign = user.evaluate("document.querySelectorAll('img:not([src^=data])').length")?;
    ensure!(foreign == 0, "the name became markup");
    Ok(())
}
