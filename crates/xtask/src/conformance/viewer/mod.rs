//! Uses the viewer in Chromium and in Firefox, as a user would.

mod frames;
mod lanes;
mod layout;
mod pixels;
mod problems;
mod user;

use anyhow::{Context, Result};

use self::user::{Pages, Use, User};
use super::harness::tally;
use crate::browser::{BROWSERS, Browser, LAPTOP};

pub(super) fn run() -> Result<()> {
    let pages = Pages::new()?;
    let uses = [lanes::USES, layout::USES, pixels::USES, problems::USES, frames::USES].concat();
    let outcomes = std::thread::scope(|scope| {
        let threads = BROWSERS.map(|name| {
            let (pages, uses) = (&pages, &uses);
            scope.spawn(move || try_in(name, pages, uses))
        });
        threads
            .into_iter()
            .map(|thread| thread.join().expect("no use panics"))
            .collect::<Result<Vec<_>>>()
    });
    tally("uses of the viewer work", outcomes?.into_iter().flatten().collect())
}

fn try_in(name: &str, pages: &Pages, uses: &[Use]) -> Result<Vec<Result<()>>> {
    let (browser, is_first) = (Browser::start(name).context(name.to_owned())?, name == BROWSERS[0]);
    let mut user = User { browser, pages, stride: if is_first { 1 } else { 7 } };
    let attempt = |(what, try_use): &Use| {
        user.browser.resize(LAPTOP)?;
        try_use(&mut user).with_context(|| format!("{what}, in {name}"))
    };
    // The browsers start from opposite ends, so each makes half of the pages.
    Ok(match is_first {
        true => uses.iter().map(attempt).collect(),
        false => uses.iter().rev().map(attempt).collect(),
    })
}
